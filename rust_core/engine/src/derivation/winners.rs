//! Which candidates of a step win, under a grammar that holds for the whole derivation.

use std::cmp::Ordering;

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};

use super::Step;
use crate::frameworks::evaluator::TIE;
use crate::frameworks::masks::{Condition, MAX_CONSTRAINTS, Mask, Volumes};
use crate::frameworks::{Decision, Framework};
use crate::tableau::Marks;
use crate::{Result, too_large};

const MAX_VOLUME_STEPS: usize = 500_000;

/// A row, its chance, and what is then known of the grammar.
pub type Win = (usize, f64, usize);

/// One set of weights or ranking values, without noise.
///
/// Strata stand for many rankings, and each winner rules some out for the later steps. A *region*
/// is the rankings that are left. Region 0 has them all, and other frameworks never leave it.
pub struct StepEvaluator {
    decision: Decision,
    values: Vec<f64>,
    /// The constraints that conditions mention. Masks refer to places in this list.
    contested: IndexSet<usize, FixedState>,
    /// The conditions that define each, and its share of all rankings.
    regions: IndexMap<Vec<Condition>, f64, FixedState>,
}

impl StepEvaluator {
    pub fn new(framework: &Framework, values: &[f64]) -> Result<Self> {
        let (contested, regions) = Default::default();
        let mut step_evaluator =
            Self { decision: framework.decision, values: Vec::new(), contested, regions };
        step_evaluator.set(framework, values.iter().copied());
        let mut fixed = Vec::new();
        for &(higher, lower) in
            framework.partial_order.iter().filter(|it| values[it.0] == values[it.1])
        {
            fixed.push(Condition {
                winners: step_evaluator.bit(higher)?,
                losers: step_evaluator.bit(lower)?,
            });
        }
        step_evaluator.region(fixed)?;
        Ok(step_evaluator)
    }

    /// Takes other values, as noise gives them.
    pub fn set(&mut self, framework: &Framework, values: impl Iterator<Item = f64>) {
        self.values.clear();
        self.values.extend(values.map(|value| match framework.decision {
            Decision::Ranking | Decision::Strata => value,
            Decision::Weighting => framework.link.weight(value),
            Decision::Odds => framework.link.weight(value) / framework.temperature,
        }));
    }

    /// Whether every candidate has some chance.
    pub fn has_odds(&self) -> bool {
        self.decision == Decision::Odds
    }

    /// Replaces `wins` with those of a step. Rows that tie share their chance.
    pub fn winners(&mut self, step: &Step, region: usize, wins: &mut Vec<Win>) -> Result<()> {
        let (rows, marks) = (0..step.targets.len(), |row| step.marks.get(row));
        wins.clear();
        if self.has_odds() {
            wins.extend(rows.map(|row| (row, marks(row).penalty(&self.values), 0)));
            let least = wins.iter().map(|win| win.1).fold(f64::INFINITY, f64::min);
            wins.iter_mut().for_each(|win| win.1 = (least - win.1).exp());
        } else if self.decision == Decision::Strata {
            return self.winners_by_strata(step, region, wins);
        } else {
            for row in rows {
                match wins.first().map(|best| self.compare(marks(row), marks(best.0))) {
                    Some(Ordering::Greater) => continue,
                    Some(Ordering::Less) => wins.clear(),
                    _ => {}
                }
                wins.push((row, 1.0, 0));
            }
        }
        let total: f64 = wins.iter().map(|win| win.1).sum();
        wins.iter_mut().for_each(|win| win.1 /= total);
        Ok(())
    }

    /// The better is the less.
    fn compare(&self, ours: Marks, rival: Marks) -> Ordering {
        if self.decision == Decision::Weighting {
            let terms = ours.minus(rival).map(|(k, excess)| excess * self.values[k]);
            let (sum, size) = terms.fold((0.0, 0.0), |all, it| (all.0 + it, all.1 + it.abs()));
            return if f64::abs(sum) <= TIE * size { Ordering::Equal } else { sum.total_cmp(&0.0) };
        }
        let mut ceiling = f64::INFINITY;
        while let Some(top) = self.highest(ours, rival, ceiling) {
            let pooled = ours.minus(rival).filter(|it| self.values[it.0] == top);
            match pooled.map(|it| it.1).sum::<f64>().partial_cmp(&0.0) {
                Some(Ordering::Equal) | None => ceiling = top,
                Some(order) => return order,
            }
        }
        Ordering::Equal
    }

    /// The highest value, below a ceiling, of a constraint that tells two rows apart.
    fn highest(&self, ours: Marks, rival: Marks, ceiling: f64) -> Option<f64> {
        ours.minus(rival).map(|it| self.values[it.0]).filter(|&it| it < ceiling).reduce(f64::max)
    }

    /// The rival's excess of marks, in the highest stratum in which two rows differ.
    fn deciding<'a>(
        &'a self,
        ours: Marks<'a>,
        rival: Marks<'a>,
    ) -> impl Iterator<Item = (usize, f64)> {
        let top = self.highest(ours, rival, f64::INFINITY);
        rival.minus(ours).filter(move |it| Some(self.values[it.0]) == top)
    }

    fn always_beats(&self, ours: Marks, rival: Marks) -> bool {
        ours != rival && self.deciding(ours, rival).all(|it| it.1 > 0.0)
    }

    fn winners_by_strata(&mut self, step: &Step, region: usize, wins: &mut Vec<Win>) -> Result<()> {
        let marks = |row| step.marks.get(row);
        // The rows that tie, for each set of marks that no other always beats.
        let mut contenders = Vec::<Vec<usize>>::new();
        for row in 0..step.targets.len() {
            if let Some(twins) = contenders.iter_mut().find(|it| marks(it[0]) == marks(row)) {
                twins.push(row);
            } else if !contenders.iter().any(|it| self.always_beats(marks(it[0]), marks(row))) {
                contenders.retain(|it| !self.always_beats(marks(row), marks(it[0])));
                contenders.push(vec![row]);
            }
        }
        for twins in &contenders {
            let mut conditions =
                self.regions.get_index(region).map_or(Vec::new(), |it| it.0.clone());
            for rival in contenders.iter().filter(|&rival| rival != twins) {
                let mut new = Condition::default();
                for (k, excess) in Vec::from_iter(self.deciding(marks(twins[0]), marks(rival[0]))) {
                    *(if excess > 0.0 { &mut new.winners } else { &mut new.losers }) |=
                        self.bit(k)?;
                }
                new.add_to(&mut conditions);
            }
            let narrower = self.region(conditions)?;
            let chance = self.regions[narrower] / self.regions[region] / twins.len() as f64;
            wins.extend(twins.iter().filter(|_| chance > 0.0).map(|&row| (row, chance, narrower)));
        }
        Ok(())
    }

    fn bit(&mut self, constraint: usize) -> Result<Mask> {
        match self.contested.insert_full(constraint).0 {
            place @ ..MAX_CONSTRAINTS => Ok(1 << place),
            _ => Err(too_large!("over {MAX_CONSTRAINTS} unranked constraints conflict; rank some")),
        }
    }

    fn region(&mut self, mut conditions: Vec<Condition>) -> Result<usize> {
        conditions.sort_unstable();
        if let Some(known) = self.regions.get_index_of(&conditions) {
            return Ok(known);
        }
        let volume = Volumes::new(conditions.clone(), MAX_VOLUME_STEPS).of(Mask::MAX);
        let volume = volume.ok_or_else(|| {
            too_large!("counting its rankings needs over {MAX_VOLUME_STEPS} steps; split the largest stratum")
        })?;
        Ok(self.regions.insert_full(conditions, volume).0)
    }
}
