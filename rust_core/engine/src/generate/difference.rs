//! The edits that turn one word into another: affixes, and changes inside the stem.

use std::ops::Range;

use crate::segments::{Feature, Inventory, Symbol};

/// A stretch of the input, and the stretch of the output that it becomes.
pub type Difference = (Range<usize>, Range<usize>);

// Starting an edit has a cost, so that an affix stays in one piece. It is less at an edge.
const GAP: u32 = 100;
const SUBSTITUTION: u32 = 130;
const PER_FEATURE: u32 = 4;
const START_INSIDE: u32 = 70;
const START_AT_LEFT_EDGE: u32 = 10;
const NEVER: u32 = u32::MAX / 2;

/// The chart's column that tells vowels from consonants, and the vowels' value in it.
pub fn vowel_feature(inventory: &Inventory) -> Option<(usize, bool)> {
    let named = |names: &[&str]| {
        inventory.features().find_map(|(name, feature)| match feature {
            Feature::Charted(column) if names.contains(&name.to_lowercase().as_str()) => {
                Some(column)
            }
            _ => None,
        })
    };
    let positive = named(&["syl", "syll", "syllabic"]).or(named(&["vowel", "vocalic", "voc", "v"]));
    let negative = named(&["cons", "consonantal", "consonant", "c"]);
    positive.map(|column| (column, true)).or(negative.map(|column| (column, false)))
}

/// Aligns by least cost, and never pairs a vowel with a consonant.
#[derive(Debug)]
pub struct Aligner<'a> {
    inventory: &'a Inventory,
    vowels: Option<(usize, bool)>,
    /// By lengths of input and output: the least cost outside an edit, and inside one.
    costs: Vec<[u32; 2]>,
}

impl<'a> Aligner<'a> {
    pub fn new(inventory: &'a Inventory) -> Self {
        Self { inventory, vowels: vowel_feature(inventory), costs: Vec::new() }
    }

    fn row(&self, symbol: Symbol) -> &[Option<bool>] {
        self.inventory.chart.get(self.inventory.alphabet.parts(symbol).segment).map_or(&[], |it| it)
    }

    pub fn is_vowel(&self, symbol: Symbol) -> bool {
        self.vowels.is_some_and(|(column, plus)| self.row(symbol).get(column) == Some(&Some(plus)))
    }

    fn substitution(&self, from: Symbol, to: Symbol) -> u32 {
        if self.is_vowel(from) != self.is_vowel(to) {
            return NEVER;
        }
        let features = self.row(from).iter().zip(self.row(to)).filter(|(a, b)| a != b).count();
        SUBSTITUTION + PER_FEATURE * features.min(12) as u32
    }

    /// In order. An edit in the stem is kept apart from an affix that stands next to it.
    pub fn differences(&mut self, input: &[Symbol], output: &[Symbol]) -> Vec<Difference> {
        if output.starts_with(input) {
            let suffix = (input.len()..input.len(), input.len()..output.len());
            return Vec::from_iter((input != output).then_some(suffix));
        }
        let columns = self.align(input, output);
        let (mut found, mut i, mut j) = (Vec::new(), 0, 0);
        let is_kept = |column: &[Option<Symbol>; 2]| column[0] == column[1];
        for run in columns.chunk_by(|a, b| is_kept(a) == is_kept(b)) {
            let count = |run: &[[_; 2]], side: usize| {
                run.iter().filter(|it: &&[Option<Symbol>; 2]| it[side].is_some()).count()
            };
            let at = match (i == 0, i + count(run, 0) == input.len()) {
                (_, true) => self.stem_part(run.iter()),
                (true, _) => run.len() - self.stem_part(run.iter().rev()),
                _ => 0,
            };
            for part in [&run[..at], &run[at..]].into_iter().filter(|it| !it.is_empty()) {
                let (old, new) = (i..i + count(part, 0), j..j + count(part, 1));
                (i, j) = (old.end, new.end);
                found.extend((!is_kept(&part[0])).then_some((old, new)));
            }
        }
        found
    }

    /// Of an edit at an edge, read outwards: how many columns change the stem's outer segment.
    fn stem_part<'c>(&self, mut run: impl Iterator<Item = &'c [Option<Symbol>; 2]>) -> usize {
        match run.next() {
            Some([Some(from), Some(_)]) if !self.is_vowel(*from) => 1,
            Some([Some(_), _]) => run.all(|column| column[0].is_none()).into(),
            _ => 0,
        }
    }

    fn align(&mut self, input: &[Symbol], output: &[Symbol]) -> Vec<[Option<Symbol>; 2]> {
        let (width, mut costs) = (output.len() + 1, std::mem::take(&mut self.costs));
        costs.clear();
        costs.resize((input.len() + 1) * width, [NEVER; 2]);
        costs[0] = [0, START_AT_LEFT_EDGE];
        let inside = |cell: [u32; 2]| cell[1].min(cell[0] + START_INSIDE);
        for (i, j) in (0..=input.len()).flat_map(|i| (0..width).map(move |j| (i, j))).skip(1) {
            let mut cell = [NEVER; 2];
            if i > 0 && j > 0 {
                let before = costs[(i - 1) * width + j - 1];
                if input[i - 1] == output[j - 1] {
                    cell[0] = before[0].min(before[1]);
                } else {
                    cell[1] = inside(before) + self.substitution(input[i - 1], output[j - 1]);
                }
            }
            let gaps = [(i > 0).then(|| (i - 1) * width + j), (j > 0).then(|| i * width + j - 1)];
            let least = gaps.into_iter().flatten().map(|at| inside(costs[at]) + GAP).min();
            costs[i * width + j] = [cell[0], cell[1].min(least.unwrap_or(NEVER))];
        }
        let (mut i, mut j, mut columns) = (input.len(), output.len(), Vec::new());
        let last = costs[costs.len() - 1];
        // An edit at the right edge gets back the cost of its start.
        let mut is_edit = last[1] <= last[0] + START_INSIDE;
        while i + j > 0 {
            let here = costs[i * width + j][1];
            let at = |i: usize, j: usize| costs[i * width + j];
            let is_inserted = is_edit && j > 0 && inside(at(i, j - 1)) + GAP == here;
            let is_deleted = is_edit && i > 0 && inside(at(i - 1, j)) + GAP == here;
            // Gaps go to the outer side of an edit at the left edge, and otherwise to its right.
            let is_prefixed = is_edit && i == 1 && j > 0 && input.len() > 1 && {
                let cost = self.substitution(input[0], output[j - 1]);
                input[0] != output[j - 1] && inside(at(0, j - 1)) + cost == here || is_deleted
            };
            let (takes_input, takes_output) = match () {
                () if is_inserted && !is_prefixed => (false, true),
                () => (true, !is_deleted),
            };
            (i, j) = (i - usize::from(takes_input), j - usize::from(takes_output));
            columns.push([takes_input.then(|| input[i]), takes_output.then(|| output[j])]);
            let [outside, within] = at(i, j);
            is_edit = if is_edit { within <= outside + START_INSIDE } else { within < outside };
        }
        self.costs = costs;
        columns.reverse();
        columns
    }
}
