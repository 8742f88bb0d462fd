//! Newton's method within bounds. Between Hessians, BFGS updates keep the last one current.

use faer::Mat;

use super::{Hessian, Minimum, Point, REACH, Search, Stop, difference, dot, within};
use crate::Result;

/// If this many steps have not done the job, every later one gets an exact Hessian.
const ROUGH_ITERATIONS: usize = 30;
/// How many units the point may move before an exact Hessian, or a rough one, is taken anew.
const DRIFT: (f64, f64) = (0.25, 0.5);
/// Far from the minimum a full step falls short, and going on is cheaper than another Hessian.
const FLATNESS: f64 = 0.3;
/// A Hessian that is given serves for this many steps, however long they are.
const GIVEN_ITERATIONS: usize = 6;

pub(super) fn minimize(
    search: &Search,
    mut point: Point,
    max_iterations: usize,
    given: Option<&mut Hessian>,
) -> Result<Minimum> {
    let mut drift_left = if given.is_some() { f64::INFINITY } else { 0.0 };
    let mut own = Mat::new().into();
    let hessian = given.unwrap_or(&mut own);
    let (mut is_rough, mut is_exact) = (false, false);
    let mut rough_until = if search.objective.is_smooth() { ROUGH_ITERATIONS } else { 0 };
    let mut iterations = 0;
    let stop = loop {
        search.control.check("fitting", iterations, None)?;
        let is_spent = drift_left.is_infinite() && iterations >= GIVEN_ITERATIONS;
        if drift_left <= 0.0 || iterations >= rough_until || is_spent {
            // The old one's memory then serves for the new.
            hessian.local = None;
            let rough = (iterations < rough_until).then(|| search.objective.rough_hessian(&point));
            (*hessian, drift_left, is_rough) = match rough.transpose()?.flatten() {
                Some(rough) => (rough, DRIFT.1, true),
                None => (search.objective.hessian(&point.x)?, DRIFT.0, false),
            };
            is_exact = !is_rough;
        }
        let step = bounded_step(search, &point, hessian);
        if search.is_negligible(&point, &step, 1.0) {
            let length = search.length(&step);
            if length < 0.01 {
                point = extrapolate(search, point, &step, hessian);
            }
            // On a plateau, a rough Hessian's error may be all of its curvature.
            if is_rough && length > search.problem.small_step.max(0.01) {
                rough_until = iterations;
                continue;
            }
            break Stop::Converged;
        }
        if iterations == max_iterations {
            break Stop::IterationLimit;
        }
        match search.descend(&point, &step, FLATNESS)? {
            Some(next) => {
                let taken = difference(&next.x, &point.x);
                let (length, proposed) = (search.length(&taken), search.length(&step));
                // Without updates, a Hessian is soon too old to converge quickly.
                drift_left -= if hessian.local.is_some() { 10.0 * length } else { length };
                // As in Levenberg's method, damping fades while whole steps succeed.
                let factor = if length > 0.9 * proposed { 4.0 } else { 0.25 };
                search.reach.set((factor * search.reach.get()).clamp(REACH, 1e30));
                update(hessian, &taken, &difference(&next.gradient, &point.gradient));
                (point, is_exact) = (next, false);
                iterations += 1;
            }
            None if is_exact => break search.stop_without_step(&point, &step),
            None => rough_until = iterations,
        }
    };
    Ok(Minimum { point, iterations, stop })
}

/// Takes a last step, which gives several more digits and is too short to need evaluating.
fn extrapolate(search: &Search, mut point: Point, step: &[f64], hessian: &Hessian) -> Point {
    for (k, change) in hessian.times(step).into_iter().enumerate() {
        let (low, high) = search.problem.bounds[k];
        let x = within(point.x[k] + step[k], low, high);
        point.value += (point.gradient[k] + change / 2.0) * (x - point.x[k]);
        point.gradient[k] += change;
        point.x[k] = x;
    }
    point
}

/// The BFGS update, unless the step contradicts the Hessian, as rounding can make it do.
fn update(hessian: &mut Hessian, step: &[f64], change: &[f64]) {
    // It would fill the zeros between blocks.
    if hessian.local.is_some() {
        return;
    }
    let expected = hessian.times(step);
    let (seen, foreseen) = (dot(step, change), dot(step, &expected));
    if foreseen > 0.0 && (0.01..100.0).contains(&(seen / foreseen)) {
        for column in 0..step.len() {
            let (gain, loss) = (change[column] / seen, expected[column] / foreseen);
            let cells =
                hessian.dense.col_as_slice_mut(column).iter_mut().zip(change).zip(&expected);
            cells.for_each(|((cell, change), expected)| *cell += change * gain - expected * loss);
        }
    }
}

/// The step to the quadratic model's minimum within the bounds, by primal-dual active sets. If
/// they cycle, the first step serves: bent at the bounds, it still descends.
fn bounded_step(search: &Search, point: &Point, hessian: &Hessian) -> Vec<f64> {
    const MAX_ROUNDS: usize = 10;
    let dampings = Vec::from_iter((0..point.x.len()).map(|k| search.damping(point, k)));
    let mut diagonal = hessian.diagonal();
    diagonal.iter_mut().zip(&dampings).for_each(|(own, damping)| *own = own.abs() + damping);
    // For each coordinate that is not free, the step to the bound that holds it.
    let (mut is_free, mut held) = (search.free(point), vec![0.0; diagonal.len()]);
    let (bounds, mut first) = (&search.problem.bounds, None);
    for _ in 0..MAX_ROUNDS {
        let step = solve(point, hessian, &diagonal, &is_free, &held);
        let may_be_freed = is_free.iter().zip(bounds).any(|(&it, (low, high))| !it & (low < high));
        let change = if may_be_freed { hessian.times(&step) } else { vec![0.0; step.len()] };
        let mut is_settled = true;
        for (k, &(low, high)) in bounds.iter().enumerate() {
            let (down, up) = (low - point.x[k], high - point.x[k]);
            let slope = point.gradient[k] + change[k] + dampings[k] * step[k];
            let is_pressed = (step[k] == down) & (slope >= 0.0) | (step[k] == up) & (slope <= 0.0);
            let is_held = (step[k] < down) | (step[k] > up) | !is_free[k] & is_pressed;
            is_settled &= is_held != is_free[k];
            (is_free[k], held[k]) = (!is_held, f64::from(is_held) * within(step[k], down, up));
        }
        if is_settled {
            return step;
        }
        first.get_or_insert(step);
    }
    first.unwrap_or_default()
}

/// Newton's step for the coordinates that are free. A ridge grows until the system is positive
/// definite, so that flat directions and saddles get short steps.
fn solve(
    point: &Point,
    hessian: &Hessian,
    diagonal: &[f64],
    is_free: &[bool],
    held: &[f64],
) -> Vec<f64> {
    let mut slopes = point.gradient.clone();
    if held.iter().any(|&it| it != 0.0) {
        slopes.iter_mut().zip(hessian.times(held)).for_each(|(slope, change)| *slope += change);
    }
    let factor = (-6..=6).find_map(|power| {
        let ridge = 1.0 + 100f64.powi(power);
        hessian.factor(is_free, &Vec::from_iter(diagonal.iter().map(|it| it * ridge)))
    });
    match factor {
        Some(factor) => factor.solve(&mut slopes),
        None => (0..held.len()).for_each(|k| slopes[k] *= f64::from(is_free[k]) / diagonal[k]),
    }
    difference(held, &slopes)
}
