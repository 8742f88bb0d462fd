//! Contests of two candidates under noise, which need no sampling.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use super::{Decision, Framework, Link};
use crate::tableau::Marks;

/// The trapezoid rule on a Gaussian integrand is exact to about 1e-12 at this step, in noise SDs.
const STEP: f64 = 0.25;
const STEPS_EACH_WAY: i32 = 34;

/// The probability that `ours` beats `theirs`, if the framework has a formula and they differ.
pub fn chance(framework: &Framework, values: &[f64], ours: Marks, theirs: Marks) -> Option<f64> {
    let advantages: Vec<_> = theirs.minus(ours).map(|(k, marks)| (values[k], marks)).collect();
    let noise = framework.noise;
    match (framework.decision, framework.link) {
        _ if noise == 0.0 || advantages.is_empty() => None,
        (Decision::Weighting, Link::Identity) => {
            let mean: f64 = advantages.iter().map(|(weight, marks)| weight * marks).sum();
            let spread = advantages.iter().fold(0.0, |norm, (_, marks)| marks.hypot(norm));
            Some(normal_below(mean / spread / noise))
        }
        (Decision::Ranking, _) => Some(highest_is_ours(&advantages, noise)),
        _ => None,
    }
}

/// The chance that, of the constraints with a preference, the highest after noise prefers ours.
fn highest_is_ours(advantages: &[(f64, f64)], noise: f64) -> f64 {
    let top = advantages.iter().map(|(value, _)| *value).fold(f64::MIN, f64::max);
    let (mut ours, mut all) = (0.0, 0.0);
    for step in -STEPS_EACH_WAY..=STEPS_EACH_WAY {
        let (mut none_above, mut our_rate, mut whole_rate) = (1.0, 0.0, 0.0);
        for (value, marks) in advantages {
            let z = f64::from(step) * STEP + (top - value) / noise;
            let below = normal_below(z);
            let rate = (-z * z / 2.0).exp() / (2.0 * PI).sqrt() / below;
            none_above *= below;
            whole_rate += rate;
            our_rate += if *marks > 0.0 { rate } else { 0.0 };
        }
        ours += none_above * our_rate;
        all += none_above * whole_rate;
    }
    ours / all
}

fn normal_below(z: f64) -> f64 {
    libm::erfc(-z * FRAC_1_SQRT_2) / 2.0
}
