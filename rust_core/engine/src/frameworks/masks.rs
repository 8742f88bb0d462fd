//! Ranking conditions on at most 128 constraints, as bit masks, for counting rankings.

use foldhash::HashMap;

use crate::bits::members;
use crate::tableau::Marks;

pub type Mask = u128;
pub const MAX_CONSTRAINTS: usize = Mask::BITS as usize;

/// One of `winners` must dominate all of `losers`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition {
    pub winners: Mask,
    pub losers: Mask,
}

impl Condition {
    pub fn dominates(higher: usize, lower: usize) -> Self {
        Self { winners: 1 << higher, losers: 1 << lower }
    }

    /// Adds it to some conditions, and keeps only those that no other entails.
    #[inline]
    pub fn add_to(self, all: &mut Vec<Self>) {
        if !all.iter().any(|known| known.entails(self)) {
            all.retain(|&known| !self.entails(known));
            all.push(self);
        }
    }

    pub fn prefers(winner: Marks, loser: Marks) -> Self {
        let mut condition = Self::default();
        for (k, excess) in loser.minus(winner) {
            *(if excess > 0.0 { &mut condition.winners } else { &mut condition.losers }) |= 1 << k;
        }
        condition
    }

    #[inline]
    pub fn entails(self, other: Self) -> bool {
        self.winners & !other.winners == 0 && other.losers & !self.losers == 0
    }
}

/// The constraints that cannot come next, after all but `unplaced`: one step of recursive demotion.
#[inline]
pub fn blocked(conditions: &[Condition], unplaced: Mask) -> Mask {
    let unmet = |condition: &Condition| condition.winners & !unplaced == 0;
    conditions
        .iter()
        .fold(0, |all, condition| all | if unmet(condition) { condition.losers } else { 0 })
}

/// The share of all rankings that meet some conditions: their r-volume (Riggle 2010).
pub struct Volumes {
    conditions: Vec<Condition>,
    known: HashMap<Mask, f64>,
    limit: usize,
}

impl Volumes {
    /// Counting may take exponential time, so it gives up after `limit` sets of constraints.
    pub fn new(conditions: Vec<Condition>, limit: usize) -> Self {
        Self { conditions, known: HashMap::default(), limit }
    }

    pub fn steps(&self) -> usize {
        self.known.len()
    }

    /// The share of the orders of `unplaced` that meet the conditions, if the rest come first.
    pub fn of(&mut self, unplaced: Mask) -> Option<f64> {
        let (mut group, mut rest, mut blocked) = (0, 0, 0);
        let unmet = self.conditions.iter().filter(|unmet| unmet.winners & !unplaced == 0);
        for condition in unmet.clone() {
            rest |= condition.winners | condition.losers;
            blocked |= condition.losers;
        }
        if blocked == 0 {
            return Some(1.0);
        }
        if let Some(&volume) = self.known.get(&rest) {
            return Some(volume);
        }
        if self.known.len() >= self.limit {
            return None;
        }
        // Groups of constraints that share no condition are ordered independently.
        let mut grown: Mask = 1 << rest.trailing_zeros();
        while group != grown && grown != rest {
            group = grown;
            for involved in unmet.clone().map(|condition| condition.winners | condition.losers) {
                grown |= if involved & grown != 0 { involved } else { 0 };
            }
        }
        let volume = if grown == rest {
            let tops = members(rest & !blocked).map(|top| self.of(rest ^ 1 << top));
            tops.sum::<Option<f64>>()? / f64::from(rest.count_ones())
        } else {
            self.of(grown)? * self.of(rest ^ grown)?
        };
        self.known.insert(rest, volume);
        Some(volume)
    }
}
