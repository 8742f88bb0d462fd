//! Drawing a chain's words given that they pass a filter, exactly and without replacement.
//!
//! Each step is weighted by the probability of all the ways to finish inside the cell, so a rare
//! cell costs no more than a common one, and an empty cell is known to be empty.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::chain::{Chain, Link};
use super::pattern_filter::{Moves, PatternFilter};
use crate::random::{Random, pick};
use crate::segments::Symbol;
use crate::{Control, Result, too_large};

/// All that matters about the beginning of a word.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Place {
    chain: u32,
    filter: u32,
    length: u8,
}

/// For the beginnings of words that were taken out: what is left behind each link.
pub type Taken = HashMap<Vec<Symbol>, Vec<f64>>;

pub struct Urn {
    lengths: RangeInclusive<u8>,
    max_states: usize,
    moves: Moves,
    /// The probability of finishing inside the cell.
    masses: HashMap<Place, f64>,
    /// What no batch may draw.
    pub barred: Taken,
}

impl Urn {
    pub fn new(
        chain: &Chain,
        mut filter: PatternFilter,
        lengths: RangeInclusive<u8>,
        max_states: usize,
        control: &Control,
    ) -> Result<Self> {
        let (moves, masses, barred) = Default::default();
        let mut urn = Self { lengths, max_states, moves, masses, barred };
        urn.weigh(chain, &mut filter, Place::default(), control)?;
        urn.masses.retain(|_, mass| *mass > 0.0);
        urn.masses.shrink_to_fit();
        Ok(Self { moves: filter.moves, ..urn })
    }

    fn weigh(
        &mut self,
        chain: &Chain,
        filter: &mut PatternFilter,
        place: Place,
        control: &Control,
    ) -> Result<f64> {
        if let Some(&mass) = self.masses.get(&place) {
            return Ok(mass);
        }
        if self.masses.len() % 4096 == 4095 {
            control.check("weighing words", self.masses.len(), None)?;
            if self.masses.len() + filter.moves.len() > self.max_states {
                return Err(too_large!(
                    "its words need over {} states; lower order or longest, or use fewer cells or \
                     simpler patterns",
                    self.max_states
                ));
            }
        }
        let mut mass = 0.0;
        for link in &chain.0[place.chain as usize] {
            if let Some(next) = self.follow(place, link, filter.next(place.filter, link.symbol)) {
                let is_open = link.symbol.is_segment();
                let rest = if is_open { self.weigh(chain, filter, next, control)? } else { 1.0 };
                mass += link.probability * rest;
            }
        }
        self.masses.insert(place, mass);
        Ok(mass)
    }

    fn follow(&self, place: Place, link: &Link, filter: Option<u32>) -> Option<Place> {
        let fits = match link.symbol.is_segment() {
            true => place.length < *self.lengths.end(),
            false => self.lengths.contains(&place.length),
        };
        fits.then_some(Place { chain: link.next, filter: filter?, length: place.length + 1 })
    }

    /// Where a link leads, and the probability of the cell's words that take it.
    fn behind(&self, place: Place, link: &Link) -> Option<(Place, f64)> {
        let next = self.follow(place, link, *self.moves.get(&(place.filter, link.symbol))?)?;
        let rest = if link.symbol.is_segment() { *self.masses.get(&next)? } else { 1.0 };
        Some((next, link.probability * rest))
    }

    /// By link, what is left of the words that begin with `prefix`.
    fn odds(&self, chain: &Chain, taken: &Taken, prefix: &[Symbol], place: Place) -> Vec<f64> {
        taken.get(prefix).or_else(|| self.barred.get(prefix)).cloned().unwrap_or_else(|| {
            let links = chain.0[place.chain as usize].iter();
            links.map(|link| self.behind(place, link).map_or(0.0, |it| it.1)).collect()
        })
    }

    /// The probability of all the words that can still be drawn.
    pub fn mass(&self, chain: &Chain, taken: &Taken) -> f64 {
        self.odds(chain, taken, &[], Place::default()).iter().sum()
    }

    pub fn draw(&self, chain: &Chain, taken: &Taken, random: &mut Random) -> Option<Vec<Symbol>> {
        let (mut word, mut place) = (Vec::new(), Place::default());
        loop {
            let link = &chain.0[place.chain as usize]
                [pick(&self.odds(chain, taken, &word, place), random)?];
            if !link.symbol.is_segment() {
                return Some(word);
            }
            word.push(link.symbol);
            place = self.behind(place, link)?.0;
        }
    }

    /// Takes a word out, if it is in the cell. Sums are made anew, since subtracting would leave
    /// rounding where there should be nothing.
    pub fn take(&self, chain: &Chain, taken: &mut Taken, word: &[Symbol]) -> Option<()> {
        let (mut path, mut place) = (Vec::with_capacity(word.len() + 1), Place::default());
        for symbol in word.iter().chain([&Symbol::WORD_EDGE]) {
            let links = &chain.0[place.chain as usize];
            let at = links.binary_search_by_key(symbol, |link| link.symbol).ok()?;
            let next = self.behind(place, &links[at])?.0;
            path.push((std::mem::replace(&mut place, next), at, links[at].probability));
        }
        let mut left = 0.0;
        for (length, &(place, at, probability)) in path.iter().enumerate().rev() {
            let mut odds = self.odds(chain, taken, &word[..length], place);
            odds[at] = probability * left;
            left = odds.iter().sum();
            taken.insert(word[..length].to_vec(), odds);
        }
        Some(())
    }
}
