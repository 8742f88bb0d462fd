//! Constraints, compiled to automata that count marks in two sweeps over a form.
//!
//! A rule marks each position where a forward automaton has just matched LEFT and a backward one
//! has just matched RIGHT and FOCUS. Up to 64 rules share one pair of automata, a *bank*, so the
//! time per segment hardly grows with the number of constraints.

mod automaton;
mod pattern;

use automaton::Automaton;
use pattern::Pattern;

use crate::notation::{ConstraintEntry, Parsed, Typed};
use crate::segments::{Classes, Symbol};

/// Past this many transitions a shared automaton would no longer stay in the cache.
const BANK_TRANSITIONS: usize = 1 << 14;
/// The most transitions of all a grammar's automata together.
const MAX_TRANSITIONS: usize = 1 << 25;

#[derive(Debug, Default)]
pub struct Constraints {
    banks: Vec<Bank>,
    transitions: usize,
}

/// Consecutive rules, each with one bit of every mask.
#[derive(Debug)]
struct Bank {
    first: usize,
    rules: usize,
    forward: Automaton,
    backward: Automaton,
    /// By symbol, the rules whose tier holds it.
    on_tier: Vec<u64>,
}

/// Scratch space for [`Constraints::count`].
#[derive(Debug, Default)]
pub struct Tally {
    left_holds: Vec<u64>,
    counts: Vec<u32>,
    marks: Vec<(usize, f64)>,
}

impl Constraints {
    pub fn add(&mut self, source: &str, entry: &ConstraintEntry, classes: &Classes) -> Parsed<()> {
        let rule = Typed::within(source, &entry.rule);
        let tier = match &entry.tier {
            Some(tier) => classes.segments(Typed::within(source, tier))?,
            None => classes.inventory.all_segments(),
        };
        let pattern = Pattern::new(rule, &tier, classes)?;
        let too_intricate = || {
            rule.fault("the rule needs too large an automaton; shorten its runs of fixed length")
        };
        let bank = Bank {
            first: self.banks.last().map_or(0, |last| last.first + last.rules),
            rules: 1,
            forward: Automaton::new(&pattern.forward, &tier).ok_or_else(too_intricate)?,
            backward: Automaton::new(&pattern.backward, &tier).ok_or_else(too_intricate)?,
            on_tier: (0..tier.len()).map(|symbol| tier.contains(symbol).into()).collect(),
        };
        self.transitions += bank.forward.transition_count() + bank.backward.transition_count();
        if self.transitions > MAX_TRANSITIONS {
            return Err(too_intricate());
        }
        if self.banks.last_mut().and_then(|last| last.absorb(&bank)).is_none() {
            self.banks.push(bank);
        }
        Ok(())
    }

    /// The (constraint, marks) pairs of a form, which has its edges in it, `#` included.
    #[inline]
    pub fn count<'t>(&self, form: &[Symbol], tally: &'t mut Tally) -> &'t [(usize, f64)] {
        let Tally { left_holds, counts, marks } = tally;
        marks.clear();
        counts.resize(u64::BITS as usize, 0);
        for bank in &self.banks {
            left_holds.clear();
            let mut state = Automaton::START;
            left_holds.extend(form.iter().map(|&symbol| {
                let holds = bank.forward.matched(state) & bank.on_tier[symbol.index()];
                state = bank.forward.next(state, symbol);
                holds
            }));
            let (mut state, mut violated) = (Automaton::START, 0);
            for (&symbol, left) in form.iter().zip(left_holds.iter()).rev() {
                state = bank.backward.next(state, symbol);
                let here = left & bank.backward.matched(state);
                violated |= here;
                bits(here).for_each(|rule| counts[rule] += 1);
            }
            let take = |rule| (bank.first + rule, f64::from(std::mem::take(&mut counts[rule])));
            marks.extend(bits(violated).map(take));
        }
        marks
    }
}

impl Bank {
    /// Takes in another bank's rules, if there is room.
    fn absorb(&mut self, other: &Self) -> Option<()> {
        if self.rules + other.rules > u64::BITS as usize {
            return None;
        }
        let forward = self.forward.product(&other.forward, self.rules, BANK_TRANSITIONS)?;
        self.backward = self.backward.product(&other.backward, self.rules, BANK_TRANSITIONS)?;
        self.forward = forward;
        for (ours, theirs) in self.on_tier.iter_mut().zip(&other.on_tier) {
            *ours |= theirs << self.rules;
        }
        self.rules += other.rules;
        Some(())
    }
}

/// The positions of a mask's set bits, rising.
#[inline]
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lowest)
    })
}
