//! Sets of rankings, as the conditions that define them.

use super::Contenders;
use super::search::Theory;
use crate::bits::members;
use crate::frameworks::a_priori::APriori;
use crate::frameworks::masks::{Condition, Mask, Volumes, blocked};
use crate::tableau::{Marks, Tableaux};
use crate::{Control, Result};

pub struct Rankings {
    constraints: usize,
    a_priori: Vec<Condition>,
    /// By contender: what it needs to win.
    demands: Vec<Vec<Condition>>,
}

impl Rankings {
    pub fn new(
        tableaux: &Tableaux,
        a_priori: &APriori,
        control: &Control,
    ) -> Result<(Self, Contenders)> {
        let fixed = a_priori.pairs().iter().map(|&(high, low)| Condition::dominates(high, low));
        let a_priori = joined(&[], fixed);
        let beats = |ours, rival| Condition::prefers(tableaux.marks(ours), tableaux.marks(rival));
        let contenders = Contenders::find(tableaux, control, |ours, rivals| {
            let demands: Vec<_> = rivals.iter().map(|&rival| beats(ours, rival)).collect();
            Ok(are_consistent(&a_priori, &demands))
        })?;
        let demands = contenders.contests().map(|(ours, rivals)| {
            control.check("comparing candidates", ours, Some(tableaux.parse_count()))?;
            Ok(joined(&[], rivals.map(|rival| beats(ours, rival))))
        });
        let demands = demands.collect::<Result<_>>()?;
        Ok((Self { constraints: tableaux.constraints().len(), a_priori, demands }, contenders))
    }
}

impl Theory for Rankings {
    type Region = Vec<Condition>;

    fn everything(&self) -> Self::Region {
        self.a_priori.clone()
    }

    fn add<'m>(&mut self, ours: Marks<'m>, rivals: impl Iterator<Item = Marks<'m>>) -> usize {
        self.demands.push(joined(&[], rivals.map(|rival| Condition::prefers(ours, rival))));
        self.demands.len() - 1
    }

    fn admits(&self, region: &Self::Region, contender: usize) -> Result<bool> {
        Ok(are_consistent(region, &self.demands[contender]))
    }

    fn narrow(&self, region: &Self::Region, contender: usize) -> Result<Self::Region> {
        Ok(joined(region, self.demands[contender].iter().copied()))
    }

    fn grammar(&self, region: &Self::Region, _: &[u32], into: &mut Vec<f64>) -> Result<()> {
        let (first, mut unplaced) = (into.len(), Mask::MAX);
        into.resize(first + self.constraints, 0.0);
        while unplaced != 0 {
            unplaced = blocked(region, unplaced);
            members(unplaced).for_each(|k| into[first + k] += 1.0);
        }
        Ok(())
    }

    fn volume(&self, region: &Self::Region, steps: usize) -> Option<(f64, usize)> {
        let mut volumes = Volumes::new(region.clone(), steps);
        Some((volumes.of(Mask::MAX)?, volumes.steps()))
    }
}

/// Recursive constraint demotion, on a consistent region, until the new demands are met.
#[inline]
fn are_consistent(region: &[Condition], demands: &[Condition]) -> bool {
    let mut unplaced = Mask::MAX;
    loop {
        let demoted = blocked(demands, unplaced);
        if demoted == 0 {
            return true;
        }
        let left = demoted | blocked(region, unplaced);
        if left == unplaced {
            return false;
        }
        unplaced = left;
    }
}

/// Both sets of conditions, without those that another one entails.
#[inline]
fn joined(region: &[Condition], demands: impl Iterator<Item = Condition>) -> Vec<Condition> {
    let mut all = Vec::with_capacity(region.len() + demands.size_hint().0);
    all.extend_from_slice(region);
    for demand in demands.filter(|demand| demand.losers != 0) {
        demand.add_to(&mut all);
    }
    all
}
