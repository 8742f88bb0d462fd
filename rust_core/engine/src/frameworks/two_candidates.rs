//! Contests of two candidates under noise, which need no sampling.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use super::{Decision, Framework, Link};
use crate::tableau::Marks;

/// The trapezoid rule on a Gaussian integrand errs by under 1e-9 at this step, in noise SDs.
const STEP: f64 = 0.25;
const STEPS_EACH_WAY: i32 = 34;

pub fn has_formula(framework: &Framework) -> bool {
    let kind = (framework.decision, framework.link);
    framework.noise > 0.0
        && matches!(kind, (Decision::Ranking, _) | (Decision::Weighting, Link::Identity))
}

/// The probability of each candidate, if the framework has a formula and their marks differ.
pub fn chances(
    framework: &Framework,
    values: &[f64],
    ours: Marks,
    theirs: Marks,
) -> Option<[f64; 2]> {
    if !has_formula(framework) || ours == theirs {
        return None;
    }
    let advantages: Vec<_> = theirs.minus(ours).map(|(k, marks)| (values[k], marks)).collect();
    if framework.decision == Decision::Ranking {
        return Some(highest_prefers(&advantages, framework.noise));
    }
    let mean: f64 = advantages.iter().map(|(weight, marks)| weight * marks).sum();
    let spread = advantages.iter().fold(0.0, |norm, (_, marks)| marks.hypot(norm));
    Some([mean, -mean].map(|lead| normal_below(lead / spread / framework.noise)))
}

/// The chances that the highest constraint after noise prefers ours, and theirs.
fn highest_prefers(advantages: &[(f64, f64)], noise: f64) -> [f64; 2] {
    let top = advantages.iter().map(|(value, _)| *value).fold(f64::MIN, f64::max);
    let mut chances = [0.0; 2];
    for step in -STEPS_EACH_WAY..=STEPS_EACH_WAY {
        let (mut none_above, mut rates) = (1.0, [0.0; 2]);
        for (value, marks) in advantages {
            let z = f64::from(step) * STEP + (top - value) / noise;
            let below = normal_below(z);
            none_above *= below;
            rates[usize::from(*marks < 0.0)] += (-z * z / 2.0).exp() / (2.0 * PI).sqrt() / below;
        }
        chances = [0, 1].map(|side| chances[side] + STEP * none_above * rates[side]);
    }
    chances
}

fn normal_below(z: f64) -> f64 {
    libm::erfc(-z * FRAC_1_SQRT_2) / 2.0
}
