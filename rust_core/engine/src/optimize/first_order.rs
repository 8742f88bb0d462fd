//! L-BFGS and conjugate gradient, preconditioned by the Hessian's diagonal.

use std::collections::VecDeque;

use super::{Minimum, Point, Search, Stop, difference, dot};
use crate::Result;
use crate::simd::{Kernel, axpy, dispatch, largest};

/// A diagonal underrates the way left along a narrow valley, so its verdict is trusted less.
const TRUST: f64 = 1e-4;

/// How a method turns steepest descent into a better direction.
pub(super) trait Steering: Default {
    /// How far the line search must flatten the slope.
    const FLATNESS: f64;

    /// `inverse` is the preconditioner, and 0 for coordinates that a bound holds.
    fn direction(&mut self, gradient: &[f64], inverse: &[f64]) -> Vec<f64>;

    fn moved(&mut self, step: Vec<f64>, gradient_change: Vec<f64>);
}

pub(super) fn minimize<S: Steering>(
    search: &Search,
    mut point: Point,
    max_iterations: usize,
) -> Result<Minimum> {
    let mut steering = S::default();
    let mut diagonal = search.objective.diagonal(&point.x)?;
    let least_curvatures = search.objective.least_curvatures();
    // How far the point has moved since the diagonal was taken, and since the last restart.
    let (mut drift, mut is_restarted) = (0.0, true);
    let mut iterations = 0;
    let stop = loop {
        search.control.check("fitting", iterations, None)?;
        let inverse = preconditioner(search, &point, &diagonal);
        let mut steepest = descent(&point.gradient, &inverse);
        // No valley is flatter than the least curvature, which leaves less to distrust.
        for ((step, own), least) in steepest.iter_mut().zip(&diagonal).zip(least_curvatures) {
            *step *= if TRUST * own < *least { TRUST * own / least } else { 1.0 };
        }
        let seems_done = search.is_negligible(&point, &steepest, TRUST);
        if drift > if seems_done { 0.1 } else { 1.0 } {
            (diagonal, drift) = (search.objective.diagonal(&point.x)?, 0.0);
            continue;
        }
        if seems_done {
            break Stop::Converged;
        }
        if iterations == max_iterations {
            break Stop::IterationLimit;
        }
        let direction = steering.direction(&point.gradient, &inverse);
        match search.descend(&point, &direction, S::FLATNESS)? {
            Some(next) => {
                let step = difference(&next.x, &point.x);
                drift += search.length(&step);
                steering.moved(step, difference(&next.gradient, &point.gradient));
                (point, is_restarted) = (next, false);
                iterations += 1;
            }
            None if is_restarted => break search.stop_without_step(&point, &steepest),
            None => (steering, is_restarted) = (S::default(), true),
        }
    };
    Ok(Minimum { point, iterations, stop })
}

/// Where the function is flat, the steps that other coordinates suggest would be magnified without
/// limit, so each coordinate gets a share of the steepest one's damping.
fn preconditioner(search: &Search, point: &Point, diagonal: &[f64]) -> Vec<f64> {
    const SHARE: f64 = 1e-2;
    let (free, scales, reach) = (search.free(point), &search.problem.scales, search.reach.get());
    let each = point.gradient.iter().zip(scales).zip(&free);
    let in_units =
        each.clone().map(|((slope, scale), &free)| f64::from(free) * slope.abs() / scale);
    let shared = SHARE * largest(&Vec::from_iter(in_units)) / reach;
    let inverse = |(((slope, scale), &free), own): (((&f64, &f64), &bool), &f64)| {
        let damping = (slope.abs() / reach + shared * scale) * scale + f64::MIN_POSITIVE;
        f64::from(free) / (own + damping)
    };
    each.zip(diagonal).map(inverse).collect()
}

fn descent(gradient: &[f64], inverse: &[f64]) -> Vec<f64> {
    gradient.iter().zip(inverse).map(|(slope, inverse)| -slope * inverse).collect()
}

/// It works on the coordinates that are free.
#[derive(Default)]
pub(super) struct Lbfgs {
    /// Newest first.
    history: VecDeque<Move>,
}

struct Move {
    step: Vec<f64>,
    /// Of the gradient.
    change: Vec<f64>,
    curvature: f64,
}

impl Steering for Lbfgs {
    const FLATNESS: f64 = 0.9;

    fn direction(&mut self, gradient: &[f64], inverse: &[f64]) -> Vec<f64> {
        dispatch(TwoLoops { history: &self.history, gradient, inverse })
    }

    fn moved(&mut self, step: Vec<f64>, gradient_change: Vec<f64>) {
        // A long history spares a few steps, but not as many as it costs once it leaves the cache.
        let memory = (100_000 / step.len().max(1)).clamp(4, 20);
        self.history.truncate(memory - 1);
        let curvature = dot(&step, &gradient_change);
        self.history.push_front(Move { step, change: gradient_change, curvature });
    }
}

/// Nocedal's recursion. With many coordinates and little data, it takes longer than the gradient.
struct TwoLoops<'a> {
    history: &'a VecDeque<Move>,
    gradient: &'a [f64],
    inverse: &'a [f64],
}

impl Kernel for TwoLoops<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Vec<f64> {
        let is_free = Vec::from_iter(self.inverse.iter().map(|&inverse| f64::from(inverse > 0.0)));
        let (mut rest, mut scratch) = (self.gradient.to_vec(), vec![0.0; is_free.len()]);
        let mut used = Vec::with_capacity(self.history.len());
        for Move { step, change, curvature: whole } in self.history {
            let step_if_free = multiply(&is_free, step, &mut scratch);
            let curvature = dot(step_if_free, change);
            if curvature > 1e-8 * whole.abs() {
                let share = dot(step_if_free, &rest) / curvature;
                axpy(&mut rest, -share, change);
                used.push((step, change, curvature, share));
            }
        }
        let mut direction = descent(&rest, self.inverse);
        if let Some((_, change, curvature, _)) = used.first() {
            let scale = curvature / dot(multiply(self.inverse, change, &mut scratch), change);
            direction.iter_mut().for_each(|d| *d *= scale);
        }
        for (step, change, curvature, share) in used.into_iter().rev() {
            let factor = -share - dot(change, &direction) / curvature;
            axpy(&mut direction, factor, multiply(&is_free, step, &mut scratch));
        }
        direction
    }
}

#[inline(always)]
fn multiply<'a>(a: &[f64], b: &[f64], products: &'a mut [f64]) -> &'a [f64] {
    for ((product, a), b) in products.iter_mut().zip(a).zip(b) {
        *product = a * b;
    }
    products
}

/// Hestenes and Stiefel's rule, which needs only the last step, whatever its length.
#[derive(Default)]
pub(super) struct ConjugateGradient {
    last: Option<(Vec<f64>, Vec<f64>)>,
}

impl Steering for ConjugateGradient {
    const FLATNESS: f64 = 0.1;

    fn direction(&mut self, gradient: &[f64], inverse: &[f64]) -> Vec<f64> {
        let mut direction = descent(gradient, inverse);
        if let Some((step, change)) = &self.last {
            let has_hit_bound = step.iter().zip(inverse).any(|(&s, &i)| s != 0.0 && i == 0.0);
            let beta = -dot(&direction, change) / dot(step, change);
            let keeps_descending = beta * dot(gradient, step) < -0.5 * dot(gradient, &direction);
            if !has_hit_bound && beta > 0.0 && beta.is_finite() && keeps_descending {
                axpy(&mut direction, beta, step);
            }
        }
        direction
    }

    fn moved(&mut self, step: Vec<f64>, gradient_change: Vec<f64>) {
        self.last = Some((step, gradient_change));
    }
}
