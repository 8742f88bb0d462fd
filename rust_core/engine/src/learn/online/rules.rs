//! Update rules: how values move when the learner's candidate is not the one that it heard.
//!
//! A constraint *prefers* the candidate on which it has fewer marks. Where a rule asks which is
//! highest, it means in the evaluation that made the error, noise included.

use rand::RngExt;
use serde::Deserialize;

use crate::random::Random;
use crate::tableau::Marks;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// Raise all that prefer the heard form, and lower all that prefer the learner's.
    Symmetric,
    /// The same for one constraint, picked at random from all.
    SymmetricOne,
    /// As `Symmetric`, but with no update if nothing prefers the heard form.
    SymmetricSkippable,
    /// Share one step among those raised, and one among those lowered.
    WeightedUncancelled,
    /// The same, among all the constraints that each form violates, even if the marks cancel.
    WeightedAll,
    /// Lower only the highest that prefers the learner's form.
    DemotionOnly,
    /// Lower that one, and share one step among the w that prefer the heard form.
    HighestDown,
    /// The same, but raise each by 1 / (w + 1).
    #[serde(rename = "highest-down-2012")]
    HighestDown2012,
    /// Lower the l that prefer the learner's form and are undominated; raise each of w by l / w.
    HighDown,
    /// The same, but raise each by l / (w + 1) (Magri 2012).
    Magri,
    /// Move those l to one step below the highest that prefers the heard form.
    Edcd,
    /// The same, having first moved everything below it down by l steps.
    EdcdVacation,
}

/// A mismatch between what was heard and what the learner produced.
pub struct Mismatch<'a> {
    pub heard: Marks<'a>,
    pub produced: Marks<'a>,
    /// The produced marks less the heard, where they differ: positive if the heard is preferred.
    pub contrast: &'a [(usize, f64)],
    /// By constraint: its value in that evaluation.
    pub points: &'a [f64],
}

/// The values that a rule moves.
pub struct Updater<'a> {
    pub values: &'a mut [f64],
    /// By constraint: the sum of its squared moves.
    pub travel: &'a mut [f64],
    /// By constraint: what its steps are multiplied by.
    pub rates: &'a [f64],
    pub floor: f64,
    pub step: f64,
    /// Whether a step is multiplied by the difference in marks.
    pub by_marks: bool,
    pub has_moved: bool,
}

impl Updater<'_> {
    #[inline(always)]
    pub fn set(&mut self, k: usize, value: f64) {
        let value = if value > self.floor { value } else { self.floor };
        self.travel[k] += (value - self.values[k]).powi(2);
        self.values[k] = value;
        self.has_moved = true;
    }

    /// Moves a constraint by a share of a step, in the direction of `marks`.
    #[inline(always)]
    fn nudge(&mut self, (k, marks): (usize, f64), share: f64) {
        let size = if self.by_marks { marks } else { 1f64.copysign(marks) };
        self.set(k, self.values[k] + self.step * self.rates[k] * size * share);
    }
}

impl Rule {
    #[inline(always)]
    pub fn apply(self, mismatch: &Mismatch, updater: &mut Updater, random: &mut Random) {
        let contrast = mismatch.contrast.iter().copied();
        match self {
            Self::Symmetric => contrast.for_each(|difference| updater.nudge(difference, 1.0)),
            Self::SymmetricOne => {
                let picked = random.random_range(0..updater.values.len().max(1));
                contrast.filter(|(k, _)| *k == picked).for_each(|one| updater.nudge(one, 1.0));
            }
            Self::WeightedAll => weighted_all(mismatch, updater),
            _ => self.apply_by_preference(mismatch, updater),
        }
    }

    fn apply_by_preference(self, mismatch: &Mismatch, updater: &mut Updater) {
        let point = |&(k, _): &(usize, f64)| mismatch.points[k];
        let ups = mismatch.contrast.iter().copied().filter(|(_, marks)| *marks > 0.0);
        let downs = mismatch.contrast.iter().copied().filter(|(_, marks)| *marks < 0.0);
        let offender = downs.clone().max_by(|a, b| point(a).total_cmp(&point(b)));
        if self == Self::DemotionOnly {
            return offender.into_iter().for_each(|(k, _)| updater.nudge((k, -1.0), 1.0));
        }
        // If nothing prefers the heard form, no ranking can make it win.
        let Some(pivot) = ups.clone().max_by(|a, b| point(a).total_cmp(&point(b))) else { return };
        let undominated = downs.clone().filter(|down| point(down) >= point(&pivot));
        let [w, l] = [ups.clone().count(), undominated.clone().count()].map(|count| count as f64);
        let rise = match self {
            Self::Edcd | Self::EdcdVacation => {
                return demote_below(pivot.0, downs, self == Self::EdcdVacation, updater);
            }
            Self::HighestDown | Self::HighestDown2012 => {
                offender.into_iter().for_each(|down| updater.nudge(down, 1.0));
                1.0 / if self == Self::HighestDown { w } else { w + 1.0 }
            }
            Self::HighDown | Self::Magri => {
                undominated.for_each(|down| updater.nudge(down, 1.0));
                l / if self == Self::HighDown { w } else { w + 1.0 }
            }
            Self::WeightedUncancelled => {
                let share = 1.0 / downs.clone().count() as f64;
                downs.for_each(|down| updater.nudge(down, share));
                1.0 / w
            }
            _ => {
                downs.for_each(|down| updater.nudge(down, 1.0));
                1.0
            }
        };
        ups.for_each(|up| updater.nudge(up, rise));
    }
}

fn weighted_all(Mismatch { heard, produced, .. }: &Mismatch, updater: &mut Updater) {
    if produced.counts.is_empty() {
        return;
    }
    // Rises come first, so that the floor cannot swallow a fall that a rise cancels.
    for (marks, sign) in [(produced, 1.0), (heard, -1.0)] {
        marks.iter().for_each(|mark| updater.nudge(mark, sign / marks.counts.len() as f64));
    }
}

fn demote_below(
    pivot: usize,
    downs: impl Iterator<Item = (usize, f64)> + Clone,
    vacates: bool,
    updater: &mut Updater,
) {
    let level = updater.values[pivot];
    if vacates {
        let room = downs.clone().filter(|&(k, _)| updater.values[k] >= level).count() as f64;
        for k in 0..updater.values.len() {
            if updater.values[k] < level {
                updater.nudge((k, -1.0), room);
            }
        }
    }
    for (k, _) in downs {
        if updater.values[k] >= level && updater.rates[k] > 0.0 {
            updater.set(k, level - updater.step * updater.rates[k]);
        }
    }
}
