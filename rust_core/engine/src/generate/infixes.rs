//! `gen.move`: morphemes that may stand in any gap of the rest of the word.

use std::ops::Range;

use super::{Candidate, Candidates, Input};
use crate::notation::{Gen, Parsed};
use crate::segments::{Inventory, Pair, Symbol, Traits};
use crate::{Result, too_large};

const MAX_MOVABLE: usize = 2;

/// The tags of the morphemes that may move.
#[derive(Clone, Copy, Debug, Default)]
pub struct Movable(Traits);

/// A morpheme that has moved, by positions in its form.
#[derive(Clone, Debug)]
pub struct Infix {
    pub span: Range<usize>,
    /// The segment next to it that it passed last.
    pub passed: Option<usize>,
}

impl Movable {
    pub fn new(source: &str, keys: &Gen, inventory: &Inventory) -> Parsed<Self> {
        inventory.tags_of_key(source, "move", &keys.movable).map(Self)
    }

    #[inline]
    pub fn is_some(self) -> bool {
        self.0 != 0
    }

    pub fn has(self, tags: Traits) -> bool {
        self.0 & tags != 0
    }

    fn among(self, input: &Input) -> impl Iterator<Item = usize> {
        (0..input.tags.len()).filter(move |&at| input.tags[at] & self.0 != 0)
    }

    /// About how many forms each faithful one becomes.
    pub fn placements(self, input: &Input, symbols: usize) -> Result<f64> {
        match self.among(input).count() {
            count @ 0..=MAX_MOVABLE => Ok((symbols as f64).powi(count as i32)),
            count => Err(too_large!("gen.move moves at most {MAX_MOVABLE} morphemes, not {count}")),
        }
    }

    /// Follows each faithful candidate with its other placements.
    pub fn place(self, input: &Input, candidates: &mut Candidates) {
        let mut all = Vec::new();
        for faithful in candidates.as_slice() {
            all.push(faithful.clone());
            let pairs = Vec::from_iter(faithful.form.pairs());
            let morphemes =
                Vec::from_iter(pairs[1..pairs.len() - 1].split(|it| !it.input.is_segment()));
            let movable = Vec::from_iter(self.among(input).filter(|&at| !morphemes[at].is_empty()));
            let fixed = (0..morphemes.len()).filter(|at| !movable.contains(at));
            let host =
                Vec::from_iter(fixed.flat_map(|at| morphemes[at].iter().map(move |&it| (at, it))));
            let home = |morpheme: usize| host.partition_point(|it| it.0 < morpheme);
            let gaps = |morpheme: usize| (0..=host.len()).map(move |gap| (morpheme, gap));
            let placements: Vec<Vec<_>> = match movable[..] {
                [one] => gaps(one).map(|it| vec![it]).collect(),
                [one, other] => {
                    let both =
                        gaps(one).flat_map(|a| gaps(other).flat_map(move |b| [[a, b], [b, a]]));
                    both.filter(|[a, b]| a.1 <= b.1).map(Vec::from).collect()
                }
                _ => Vec::new(),
            };
            for placement in placements {
                if placement.is_sorted() && placement.iter().all(|&(it, gap)| gap == home(it)) {
                    continue;
                }
                let mut row = host.clone();
                for &(morpheme, gap) in placement.iter().rev() {
                    row.splice(gap..gap, morphemes[morpheme].iter().map(|&it| (morpheme, it)));
                }
                let moved =
                    Vec::from_iter(placement.iter().map(|&(it, gap)| (it, gap.cmp(&home(it)))));
                all.push(Candidate { choices: faithful.choices.clone(), ..assemble(&row, &moved) });
            }
        }
        candidates.replace(all);
    }
}

/// A form from segments with their morphemes, and the way that each movable one went.
fn assemble(row: &[(usize, Pair)], moved: &[(usize, std::cmp::Ordering)]) -> Candidate {
    let runs = Vec::from_iter(row.chunk_by(|a, b| a.0 == b.0));
    let (mut pairs, mut infixes) = (Vec::new(), Vec::new());
    let way = |run: usize| moved.iter().find(|it| it.0 == runs[run][0].0).map(|it| it.1);
    for (at, run) in runs.iter().enumerate() {
        pairs.push(Pair::faithful(if at == 0 { Symbol::WORD_EDGE } else { Symbol::MORPHEME_EDGE }));
        let span = pairs.len()..pairs.len() + run.len();
        pairs.extend(run.iter().map(|it| it.1));
        let passed = match way(at) {
            Some(went) if went.is_gt() => way(at - 1).is_none().then(|| span.start - 2),
            Some(went) if went.is_lt() => way(at + 1).is_none().then(|| span.end + 1),
            _ => continue,
        };
        infixes.push(Infix { span, passed });
    }
    pairs.push(Pair::faithful(Symbol::WORD_EDGE));
    Candidate {
        form: pairs.into_iter().collect(),
        infixes,
        is_reordered: true,
        ..Candidate::default()
    }
}
