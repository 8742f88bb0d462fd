//! A tier's classes, and its counts of segment trigrams, from which theirs follow.

use super::corpus::Corpus;
use super::{Projection, Term};
use crate::bits::members;
use crate::induce::classes::{Features, complements};
use crate::lattice::strings::machine::Machine;
use crate::lattice::strings::reader::{History, Interner, cell, width};
use crate::lattice::strings::{Check, EDGE, Ngram, Segments};
use crate::{Result, invalid};

/// A tier's first term is the edge. The second matches anything, and pads short n-grams.
pub const EDGE_TERM: usize = 0;
pub const ANY: usize = 1;

/// Three terms of a tier, the last of which is not [`ANY`].
pub type Slots = [usize; 3];

pub struct Tier {
    pub projection: Projection,
    pub segments: Segments,
    /// Its segments and then the edge: the side of a table.
    pub side: usize,
    /// The edge twice over, the natural classes from the smallest, and then complements.
    pub terms: Vec<Term>,
    pub first_complement: usize,
    /// By term, its places along a table's side.
    pub places: Vec<Segments>,
    /// How to add up a row of counts into those of classes. Each sum is of two earlier ones, and
    /// they are numbered after the single places.
    pub additions: Vec<[u16; 2]>,
    /// By term, its sum; for a complement, that of the class that it leaves out.
    pub sums: Vec<u16>,
    /// By the two symbols before and the symbol, in words padded as ## … #. A tier without
    /// trigrams has only one value of the first.
    pub observed: Vec<f64>,
}

impl Tier {
    pub fn new(
        projection: Projection,
        features: &Features,
        has_complements: bool,
        corpus: &Corpus,
    ) -> Result<Self> {
        let segments = features.matching(&projection.values);
        if segments == 0 {
            return Err(invalid!("no segment is on the tier"));
        }
        let mut classes = features.natural_classes(segments, &projection.features)?;
        let mut others = if has_complements { complements(&classes) } else { Vec::new() };
        classes.sort_by_key(|class| class.members.count_ones());
        others.sort_by_key(|class| class.members.count_ones());
        let first_complement = classes.len() + 2;
        let terms: Vec<Term> =
            [None, None].into_iter().chain(classes.into_iter().chain(others).map(Some)).collect();

        let side = segments.count_ones() as usize + 1;
        let place = |row: usize| 1 << (segments & ((1 << row) - 1)).count_ones();
        let places_of = |term: &Term| members(matched(term)).map(place).sum();
        let mut places: Vec<Segments> = terms.iter().map(places_of).collect();
        places[ANY] = Segments::MAX >> (128 - side);
        let (additions, sums) = plan_sums(&places, first_complement, side);
        let mut tier = Self {
            projection,
            segments,
            side,
            terms,
            first_complement,
            places,
            additions,
            sums,
            observed: Vec::new(),
        };
        tier.observed = tier.count(corpus);
        Ok(tier)
    }

    /// How many symbols a term matches.
    #[inline(always)]
    pub fn size(&self, term: usize) -> u32 {
        self.places[term].count_ones()
    }

    pub fn has_trigrams(&self) -> bool {
        self.projection.grams > 2
    }

    fn blank(&self) -> Vec<f64> {
        vec![0.0; self.side.pow(if self.has_trigrams() { 3 } else { 2 })]
    }

    /// Where the counts of what follows two places begin.
    fn row(&self, [first, second]: [usize; 2]) -> usize {
        (if self.has_trigrams() { first * self.side } else { 0 } + second) * self.side
    }

    /// By column, its place, if the tier has it.
    fn places_of_columns(&self, segments: usize) -> Vec<Option<usize>> {
        let mut places = vec![None; segments + 1];
        for (place, column) in members(self.segments).chain([segments]).enumerate() {
            places[column] = Some(place);
        }
        places
    }

    fn count(&self, corpus: &Corpus) -> Vec<f64> {
        let (mut table, places) = (self.blank(), self.places_of_columns(corpus.segments));
        let edge = self.side - 1;
        for (word, count) in corpus.words() {
            let mut before = [edge; 2];
            for place in word.iter().filter_map(|&segment| places[usize::from(segment)]) {
                table[self.row(before) + place] += count;
                before = [before[1], place];
            }
            table[self.row(before) + edge] += count;
        }
        table
    }

    /// What a grammar expects in place of `observed`, exactly.
    pub fn expected(
        &self,
        ngrams: &[Ngram],
        weights: &[f64],
        corpus: &Corpus,
        check: Check,
    ) -> Result<Vec<f64>> {
        let history = History { tier: self.segments, depth: 1 + usize::from(self.has_trigrams()) };
        let machine =
            Machine::new(ngrams, Some(history), corpus.segments, corpus.longest(), check)?;
        let found = machine.expect(machine.sums(weights), &corpus.lengths);
        let is_far = self.side <= corpus.segments;
        let reader = if is_far { &machine.far } else { &machine.near };
        let rows = found.traffic[usize::from(is_far)].chunks(width(corpus.segments));
        let (mut table, places) = (self.blank(), self.places_of_columns(corpus.segments));
        for (traffic, before) in rows.zip(&reader.last_read) {
            let row = self.row(before.map(|column| places[usize::from(column)].unwrap_or(0)));
            for (column, place) in places.iter().enumerate() {
                place.iter().for_each(|place| table[row + place] += cell(traffic, column));
            }
        }
        Ok(table)
    }

    pub fn terms_of(&self, slots: Slots) -> impl Iterator<Item = &Term> {
        slots.into_iter().filter(|&term| term != ANY).map(|term| &self.terms[term])
    }

    pub fn ngram(&self, slots: Slots) -> Ngram {
        Ngram { tier: self.segments, terms: self.terms_of(slots).map(matched).collect() }
    }

    /// Lowers expected counts about as a new constraint will, whose marks each leave `share`.
    pub fn discount(&self, table: &mut [f64], slots: Slots, share: f64) {
        let side = self.side;
        // Of each pair of places: as the first two of a trigram, and as the last two.
        let pairs = |table: &[f64]| {
            let mut last = vec![0.0; side * side];
            for plane in table.chunks(side * side) {
                last.iter_mut().zip(plane).for_each(|(sum, count)| *sum += count);
            }
            (table.chunks(side).map(|row| row.iter().sum()).collect::<Vec<f64>>(), last)
        };
        let before = pairs(table);
        let [firsts, seconds, thirds] = slots.map(|term| members(self.places[term]));
        for first in firsts.take(table.len() / (side * side)) {
            for row in seconds.clone().map(|second| self.row([first, second])) {
                thirds.clone().for_each(|third| table[row + third] *= share);
            }
        }
        if !self.has_trigrams() {
            return;
        }
        // The trigrams that overlap a marked one lose as much as the pair that they share with it.
        let after = pairs(table);
        let left = |new: &[f64], old: &[f64]| -> Vec<f64> {
            new.iter().zip(old).map(|(new, old)| if *old > 0.0 { new / old } else { 1.0 }).collect()
        };
        let (mut leading, mut trailing) = (left(&after.0, &before.0), left(&after.1, &before.1));
        // No trigram overlaps another across an edge.
        for place in 0..side {
            leading[place * side + side - 1] = 1.0;
            trailing[place * side + side - 1] = 1.0;
        }
        for (pair, row) in table.chunks_mut(side).enumerate() {
            let shares = &leading[pair % side * side..];
            row.iter_mut().zip(shares).for_each(|(count, share)| *count *= share * trailing[pair]);
        }
    }
}

fn matched(term: &Term) -> Segments {
    term.as_ref().map_or(EDGE, |class| class.members)
}

/// [`Tier::additions`] and [`Tier::sums`]. A set is cut into the largest that are already summed.
fn plan_sums(
    places: &[Segments],
    first_complement: usize,
    side: usize,
) -> (Vec<[u16; 2]>, Vec<u16>) {
    let mut known: Interner<Segments> = (0..side).map(|place| 1 << place).collect();
    let mut additions = Vec::new();
    for &set in places[ANY + 1..first_complement].iter().chain([&places[ANY]]) {
        let mut inside: Vec<_> = (0..known.len()).filter(|&at| known[at] & !set == 0).collect();
        inside.sort_by_key(|&at| known[at].count_zeros());
        let mut sum = inside[0];
        for part in inside {
            if known[part] & known[sum] == 0 {
                let (larger, is_new) = known.insert_full(known[sum] | known[part]);
                additions.extend(is_new.then_some([sum as u16, part as u16]));
                sum = larger;
            }
        }
    }
    let all = places[first_complement - 1];
    let summed =
        |(term, &set): (usize, &Segments)| if term < first_complement { set } else { all ^ set };
    let sums = places.iter().enumerate().map(summed).filter_map(|set| known.get_index_of(&set));
    (additions, sums.map(|sum| sum as u16).collect())
}
