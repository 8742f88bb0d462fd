//! Newton's method within bounds. Between Hessians, BFGS updates keep the last one current.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::cholesky::llt::solve;
use faer::prelude::default;
use faer::{Mat, MatMut, Par};

use super::{Minimum, Point, REACH, Search, Stop, difference, dot};
use crate::Result;

/// If this many steps have not done the job, every later one gets an exact Hessian.
const ROUGH_ITERATIONS: usize = 30;
/// How many units the point may move before an exact Hessian, or a rough one, is taken anew.
const DRIFT: (f64, f64) = (0.25, 0.5);
/// Far from the minimum a full step falls short, and going on is cheaper than another Hessian.
const FLATNESS: f64 = 0.3;
/// A Hessian that is given serves for this many steps, however long they are.
const GIVEN_ITERATIONS: usize = 6;

/// `hessian` may be empty.
pub(super) fn minimize(
    search: &Search,
    mut point: Point,
    max_iterations: usize,
    hessian: &mut Mat<f64>,
) -> Result<Minimum> {
    let mut drift_left = if hessian.nrows() == 0 { 0.0 } else { f64::INFINITY };
    let (mut is_rough, mut is_exact) = (false, false);
    let mut rough_until = if search.objective.is_smooth() { ROUGH_ITERATIONS } else { 0 };
    let mut iterations = 0;
    let stop = loop {
        search.control.check("fitting", iterations, None)?;
        let is_spent = drift_left.is_infinite() && iterations >= GIVEN_ITERATIONS;
        if drift_left <= 0.0 || iterations >= rough_until || is_spent {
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
                drift_left -= length;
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
fn extrapolate(search: &Search, mut point: Point, step: &[f64], hessian: &Mat<f64>) -> Point {
    for (k, change) in times(hessian, step).into_iter().enumerate() {
        let (low, high) = search.problem.bounds[k];
        let x = (point.x[k] + step[k]).clamp(low, high);
        point.value += (point.gradient[k] + change / 2.0) * (x - point.x[k]);
        point.gradient[k] += change;
        point.x[k] = x;
    }
    point
}

fn times(matrix: &Mat<f64>, vector: &[f64]) -> Vec<f64> {
    (0..vector.len()).map(|k| dot(matrix.col_as_slice(k), vector)).collect()
}

/// The BFGS update, unless the step contradicts the Hessian, as rounding can make it do.
fn update(hessian: &mut Mat<f64>, step: &[f64], change: &[f64]) {
    let expected = times(hessian, step);
    let (seen, foreseen) = (dot(step, change), dot(step, &expected));
    if foreseen > 0.0 && (0.01..100.0).contains(&(seen / foreseen)) {
        for column in 0..step.len() {
            let (gain, loss) = (change[column] / seen, expected[column] / foreseen);
            let cells = hessian.col_as_slice_mut(column).iter_mut().zip(change).zip(&expected);
            cells.for_each(|((cell, change), expected)| *cell += change * gain - expected * loss);
        }
    }
}

/// The step to the quadratic model's minimum within the bounds, by primal-dual active sets. If
/// they cycle, the first step serves: bent at the bounds, it still descends.
fn bounded_step(search: &Search, point: &Point, hessian: &Mat<f64>) -> Vec<f64> {
    const MAX_ROUNDS: usize = 10;
    // Per coordinate, the step to the bound that holds it.
    let mut held: Vec<_> =
        search.free(point).into_iter().map(|free| (!free).then_some(0.0)).collect();
    let mut first = None;
    for _ in 0..MAX_ROUNDS {
        let step = solve(search, point, hessian, &held);
        let change = times(hessian, &step);
        let revise = |(k, &(low, high)): (usize, &(f64, f64))| {
            let (down, up) = (low - point.x[k], high - point.x[k]);
            let slope = point.gradient[k] + change[k] + search.damping(point, k) * step[k];
            match held[k] {
                None => (step[k] < down || step[k] > up).then(|| step[k].clamp(down, up)),
                Some(to) => (to == down && slope >= 0.0 || to == up && slope <= 0.0).then_some(to),
            }
        };
        let revised: Vec<_> = search.problem.bounds.iter().enumerate().map(revise).collect();
        if revised == held {
            return step;
        }
        first.get_or_insert(step);
        held = revised;
    }
    first.unwrap_or_default()
}

/// Newton's step for the coordinates that are not held. A ridge grows until the system is positive
/// definite, so that flat directions and saddles get short steps.
fn solve(search: &Search, point: &Point, hessian: &Mat<f64>, held: &[Option<f64>]) -> Vec<f64> {
    let mut step: Vec<f64> = held.iter().map(|to| to.unwrap_or(0.0)).collect();
    let free: Vec<usize> = (0..held.len()).filter(|&k| held[k].is_none()).collect();
    let scale_of = |&k: &usize| (hessian[(k, k)].abs() + search.damping(point, k)).sqrt().recip();
    let scales: Vec<f64> = free.iter().map(scale_of).collect();
    let pull = |(&k, scale): (&usize, &f64)| {
        -(point.gradient[k] + dot(hessian.col_as_slice(k), &step)) * scale
    };
    let (size, mut solution) = (free.len(), Vec::from_iter(free.iter().zip(&scales).map(pull)));
    let mut cells = vec![0.0; size * size];
    (-6..=6).any(|power| {
        for (j, &k) in free.iter().enumerate() {
            let (ours, theirs) = (&mut cells[j * size..][..size], hessian.col_as_slice(k));
            (j..size).for_each(|i| ours[i] = theirs[free[i]] * scales[i] * scales[j]);
            ours[j] = 1.0 + 100f64.powi(power);
        }
        solve_in_place(&mut cells, &mut solution)
    });
    for ((&k, scaled), scale) in free.iter().zip(solution).zip(scales) {
        step[k] = scaled * scale;
    }
    step
}

/// Cholesky's method, on the lower triangle of `cells`. Unless they are positive definite, it
/// leaves `vector` alone and gives false.
fn solve_in_place(cells: &mut [f64], vector: &mut [f64]) -> bool {
    let (size, seq) = (vector.len(), Par::Seq);
    let mut matrix = MatMut::from_column_major_slice_mut(cells, size, size);
    let vector = MatMut::from_column_major_slice_mut(vector, size, 1);
    let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(size, seq, default()));
    let stack = MemStack::new(&mut memory);
    let factored = cholesky_in_place(matrix.as_mut(), default(), seq, stack, default());
    factored.map(|_| solve::solve_in_place(matrix.as_ref(), vector, seq, stack)).is_ok()
}
