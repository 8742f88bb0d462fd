//! All strings up to a length, under constraints that are rows of classes.
//!
//! A lattice repeats its arcs at every position. One automaton serves them all, so it holds grammars
//! with hundreds of constraints and several tiers, whose lattices would be far too large.

pub(crate) mod machine;
pub(crate) mod reader;

use std::ops::RangeInclusive;

use machine::{Expectations, Machine};
pub use reader::{EDGE, MAX_SEGMENTS, Ngram, Segments};

use crate::random::Random;
use crate::{Result, invalid};

/// What underflows is below e⁻⁷⁰⁸, and the strings that go on from it cannot raise it to this.
const LOG_NEGLIGIBLE: f64 = -350.0;

/// Hears how many cells, or states times positions, an automaton has so far, and may stop it.
pub type Check<'a> = &'a dyn Fn(usize) -> Result<()>;

pub struct Strings {
    machine: Machine,
    /// By constraint: what it marks, and what a mark counts, which is −1 for a reward.
    constraints: Vec<(Marked, f64)>,
}

#[derive(Clone, Copy)]
enum Marked {
    /// By its number in the machine.
    Ngram(usize),
    /// Words of this length. In the machine, counting segments would multiply the states.
    Length(usize),
}

/// MaxEnt's probabilities for the strings of some lengths.
pub struct Weighed {
    /// The logarithm of Σ exp(harmony): over them all, and by length from 0.
    pub log_z: f64,
    pub by_length: Vec<f64>,
    /// The marks expected of a word, by constraint.
    pub marks: Vec<f64>,
    /// By length, its own harmony.
    endings: Vec<f64>,
    expectations: Expectations,
}

impl Strings {
    /// Each constraint is an n-gram, with what its marks count.
    pub fn new(
        given: Vec<(Ngram, f64)>,
        segments: usize,
        longest: usize,
        check: Check,
    ) -> Result<Self> {
        let (all, mut ngrams): (Segments, _) = ((1 << segments) - 1, Vec::new());
        let sort = |(ngram, count): (Ngram, f64)| match &ngram.terms[..] {
            [EDGE, inner @ .., EDGE] if ngram.tier == all && inner.iter().all(|&it| it == all) => {
                (Marked::Length(inner.len()), count)
            }
            _ => {
                ngrams.push(ngram);
                (Marked::Ngram(ngrams.len() - 1), count)
            }
        };
        let constraints = given.into_iter().map(sort).collect();
        Ok(Self { machine: Machine::new(&ngrams, None, segments, longest, check)?, constraints })
    }

    pub fn cells(&self) -> usize {
        self.machine.cells()
    }

    /// `weights` has one per constraint, already divided by any temperature.
    pub fn weigh(&self, weights: &[f64], lengths: RangeInclusive<usize>) -> Result<Weighed> {
        let longest = self.machine.longest;
        let of_length = |length| match length > 0 && lengths.contains(&length) {
            true => 0.0,
            false => f64::NEG_INFINITY,
        };
        let (mut own, mut endings) = (Vec::new(), Vec::from_iter((0..=longest).map(of_length)));
        if !endings.contains(&0.0) {
            return Err(invalid!(
                "it makes no word of that length; its longest have {longest} segments"
            ));
        }
        for (&(marked, count), weight) in self.constraints.iter().zip(weights) {
            match marked {
                Marked::Ngram(_) => own.push(count * weight),
                Marked::Length(length) if length <= longest => endings[length] -= count * weight,
                Marked::Length(_) => {}
            }
        }
        let sums = self.machine.sums(&own);
        let by_length = Vec::from_iter(sums.log_z.iter().zip(&endings).map(|(z, own)| z + own));
        let highest = |logs: &[f64]| logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let top = highest(&by_length);
        let log_z = top + libm::log(by_length.iter().map(|z| libm::exp(z - top)).sum());
        let shares = Vec::from_iter(by_length.iter().map(|z| libm::exp(z - log_z)));
        let expectations = self.machine.expect(sums, &shares);
        let expected = |&(marked, count): &(Marked, f64)| match marked {
            Marked::Ngram(k) => count * expectations.marks[k],
            Marked::Length(length) => count * shares.get(length).unwrap_or(&0.0),
        };
        let marks = Vec::from_iter(self.constraints.iter().map(expected));
        if log_z > highest(&endings) + LOG_NEGLIGIBLE && marks.iter().all(|it| it.is_finite()) {
            Ok(Weighed { log_z, by_length, marks, endings, expectations })
        } else {
            Err(invalid!("the weights are too large to sum over all words"))
        }
    }

    /// Close to the variance of each constraint's marks: an n-gram's are taken as independent.
    pub fn rough_variances(&self, weighed: &Weighed) -> Vec<f64> {
        let variance = |((marked, _), mean): (&(Marked, f64), &f64)| match marked {
            Marked::Ngram(_) => mean.abs(),
            Marked::Length(_) => mean.abs() * (1.0 - mean.abs()).max(0.0),
        };
        self.constraints.iter().zip(&weighed.marks).map(variance).collect()
    }

    /// A word, as rows of the chart.
    pub fn sample(&self, weighed: &Weighed, random: &mut Random) -> Vec<u8> {
        self.machine.sample(&weighed.expectations, random, |_| ())
    }

    /// Up to `count` words with their log probabilities, the likeliest first.
    pub fn best(&self, weighed: &Weighed, count: usize) -> Vec<(Vec<u8>, f64)> {
        let mut best = self.machine.best(&weighed.expectations.sums, &weighed.endings, count);
        best.iter_mut().for_each(|(_, harmony)| *harmony -= weighed.log_z);
        best
    }
}

impl std::fmt::Debug for Strings {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Strings of {} cells", self.cells())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::Error;

    #[test]
    fn building_stops_soon_after_it_is_cancelled() {
        let far_apart = |one| Ngram { tier: 15, terms: [&[one], &[15; 7][..], &[one]].concat() };
        let (ngrams, heard) = ([1, 2, 4, 8].map(|one| (far_apart(one), 1.0)), Cell::new(0));
        let check = |cells| {
            heard.set(cells);
            Err(Error::Cancelled)
        };
        assert_eq!(Strings::new(ngrams.to_vec(), 4, 20, &check).err(), Some(Error::Cancelled));
        let whole = Strings::new(ngrams.to_vec(), 4, 20, &|_| Ok(())).unwrap();
        assert!(heard.get() < whole.cells() / 50);
    }
}
