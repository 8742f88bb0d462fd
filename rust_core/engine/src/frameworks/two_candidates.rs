//! Contests of two candidates under noise, which need no sampling.

use super::{Decision, Framework, Link, normal};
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
    if framework.decision == Decision::Ranking {
        let advantages = theirs.minus(ours).map(|(k, marks)| (values[k], marks));
        return Some(highest_prefers(&Vec::from_iter(advantages), framework.noise));
    }
    let (lead, _) = standard_lead(theirs.minus(ours), values, framework.noise);
    Some([lead, -lead].map(normal::below))
}

/// In Noisy HG: a candidate's lead in harmony, in standard deviations, and that deviation.
/// `margin` is its rival's marks less its own.
pub fn standard_lead(
    margin: impl Iterator<Item = (usize, f64)>,
    values: &[f64],
    noise: f64,
) -> (f64, f64) {
    let add =
        |(mean, norm), (k, marks): (usize, f64)| (mean + values[k] * marks, marks.hypot(norm));
    let (mean, norm): (f64, f64) = margin.fold((0.0, 0.0), add);
    (mean / norm / noise, norm * noise)
}

/// The chances that the highest constraint after noise prefers ours, and theirs.
fn highest_prefers(advantages: &[(f64, f64)], noise: f64) -> [f64; 2] {
    let top = advantages.iter().map(|(value, _)| *value).fold(f64::MIN, f64::max);
    let mut chances = [0.0; 2];
    for step in -STEPS_EACH_WAY..=STEPS_EACH_WAY {
        let (mut none_above, mut rates) = (1.0, [0.0; 2]);
        for (value, marks) in advantages {
            let z = f64::from(step) * STEP + (top - value) / noise;
            let below = normal::below(z);
            none_above *= below;
            rates[usize::from(*marks < 0.0)] += normal::density(z) / below;
        }
        chances = [0, 1].map(|side| chances[side] + STEP * none_above * rates[side]);
    }
    chances
}
