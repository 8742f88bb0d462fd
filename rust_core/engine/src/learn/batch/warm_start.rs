//! Cheap first steps towards the optimum.

use super::loss::{Likelihood, Loss};
use crate::Result;
use crate::optimize::{self, Method, Objective, Problem};

/// On large data, a rough fit to a sample takes the first, long steps cheaply.
pub fn warm_start(
    loss: &Loss,
    problem: &Problem,
    method: Method,
    start: Vec<f64>,
) -> Result<Vec<f64>> {
    let Loss { likelihood: Likelihood { data, control, .. }, prior } = *loss;
    if !data.indexed().is_empty() {
        return indexed_start(loss, problem, start);
    }
    let Some(share) = &data.sample else { return Ok(start) };
    // A weak prior of its own, since a sample may be separable where the whole is not.
    let steady = |k: usize| {
        let (own, bias) = (prior.precisions[k] * share.part, prior.biases[k] * share.part);
        let weak = data.least_frequency * (problem.scales[k] / 3.0).powi(2);
        if own > weak { (prior.means[k], own, bias) } else { (start[k], weak, bias) }
    };
    let prior = &(0..start.len()).map(steady).collect();
    let loss = Loss { likelihood: Likelihood { data, share, control }, prior };
    let rough = Problem { small_step: 0.2, max_iterations: 20, ..problem.clone() };
    Ok(optimize::minimize(&loss, &rough, method, &start, control)?.point.x)
}

/// Newton's method would approach an indexed weight by one typical mark a step. This goes at once
/// to the log odds of its word, as if that had two candidates that were equally likely.
fn indexed_start(loss: &Loss, problem: &Problem, start: Vec<f64>) -> Result<Vec<f64>> {
    let each = start.iter().zip(&problem.bounds);
    let start = Vec::from_iter(each.map(|(x, &(low, high))| x.clamp(low, high)));
    let ((value, slopes), curvatures) = (loss.evaluate(&start)?, loss.diagonal(&start)?);
    let (data, mut moved) = (loss.likelihood.data, start.clone());
    for &k in data.indexed() {
        let ((low, high), scale) = (problem.bounds[k], problem.scales[k]);
        let smoothed = 2.0 * (curvatures[k] + loss.prior.precisions[k]) + f64::MIN_POSITIVE;
        let share = (slopes[k] * scale / smoothed).clamp(-0.995, 0.995);
        moved[k] = (start[k] - ((1.0 + share) / (1.0 - share)).ln() / scale).clamp(low, high);
    }
    Ok(if loss.evaluate(&moved)?.0 < value { moved } else { start })
}
