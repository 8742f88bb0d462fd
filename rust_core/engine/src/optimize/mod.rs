//! Minimising a smooth function within bounds. This module knows no linguistics.

mod factor;
mod first_order;
mod hessian;
mod line_search;
mod newton;

use std::cell::Cell;

pub use factor::{Column, Inverse};
use first_order::{ConjugateGradient, Lbfgs};
pub use hessian::{Blocks, Hessian, LocalPart};

use crate::simd::{dot, largest};
use crate::{Control, Result};

/// How many units a coordinate's first trial step may go, until its steps have proved safe.
const REACH: f64 = 10.0;
/// After so many steps of a first-order method, a few of Newton's finish sooner than it would.
const PATIENCE: usize = 300;

pub trait Objective {
    /// The value and the gradient.
    fn evaluate(&self, x: &[f64]) -> Result<(f64, Vec<f64>)>;

    /// The Hessian's diagonal, or a non-negative stand-in for it.
    fn diagonal(&self, x: &[f64]) -> Result<Vec<f64>> {
        Ok(self.hessian(x)?.diagonal())
    }

    fn hessian(&self, x: &[f64]) -> Result<Hessian>;

    /// An estimate of the Hessian, where one is much cheaper.
    fn rough_hessian(&self, _point: &Point) -> Result<Option<Hessian>> {
        Ok(None)
    }

    /// By coordinate, a curvature that the function has at least, if one is known.
    fn least_curvatures(&self) -> &[f64] {
        &[]
    }

    /// Whether a Hessian still serves after a short step.
    fn is_smooth(&self) -> bool {
        true
    }

    /// Whether the function is convex, and a few Hessians are affordable.
    fn can_confirm_by_hessian(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Lbfgs,
    ConjugateGradient,
    Newton,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Converged,
    IterationLimit,
    /// No step helps, although the gradient says that one should.
    Stalled,
}

impl Stop {
    pub fn name(self) -> &'static str {
        match self {
            Self::Converged => "converged",
            Self::IterationLimit => "iteration_limit",
            Self::Stalled => "stalled",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    /// Per coordinate; equal bounds fix it.
    pub bounds: Vec<(f64, f64)>,
    /// Per coordinate, a change in it times this is in units: over one unit, curvature changes
    /// by a modest factor.
    pub scales: Vec<f64>,
    /// The search has converged when Newton's step would be shorter than this many units …
    pub small_step: f64,
    /// … or would gain less than this, as on a plateau.
    pub small_gain: f64,
    pub max_iterations: usize,
}

#[derive(Clone, Debug)]
pub struct Point {
    pub x: Vec<f64>,
    pub value: f64,
    pub gradient: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Minimum {
    pub point: Point,
    pub iterations: usize,
    pub stop: Stop,
}

pub fn minimize(
    objective: &dyn Objective,
    problem: &Problem,
    method: Method,
    start: &[f64],
    control: &Control,
) -> Result<Minimum> {
    let search = Search { objective, problem, control, reach: Cell::new(REACH) };
    let point = search.point_at(start.iter().copied())?;
    let limit = problem.max_iterations;
    // A gradient cannot show how far a narrow valley runs on, and these methods crawl along one.
    // Where it can, Newton's method has the last word, which is usually that no step is left.
    let is_confirmed = objective.can_confirm_by_hessian();
    let patience = if is_confirmed { limit.min(PATIENCE) } else { limit };
    let found = match method {
        Method::Newton => return newton::minimize(&search, point, limit, None),
        Method::Lbfgs => first_order::minimize::<Lbfgs>(&search, point, patience)?,
        Method::ConjugateGradient => {
            first_order::minimize::<ConjugateGradient>(&search, point, patience)?
        }
    };
    if !is_confirmed {
        return Ok(found);
    }
    let left = limit - found.iterations;
    let confirmed = newton::minimize(&search, found.point, left, None)?;
    Ok(Minimum { iterations: found.iterations + confirmed.iterations, ..confirmed })
}

/// Newton's method from near the minimum, with a `hessian` from nearby, which it keeps current.
pub fn refine(
    objective: &dyn Objective,
    problem: &Problem,
    start: &[f64],
    hessian: &mut Hessian,
    control: &Control,
) -> Result<Minimum> {
    let search = Search { objective, problem, control, reach: Cell::new(REACH) };
    let point = search.point_at(start.iter().copied())?;
    newton::minimize(&search, point, problem.max_iterations, Some(hessian))
}

/// What all the methods share.
struct Search<'a> {
    objective: &'a dyn Objective,
    problem: &'a Problem,
    control: &'a Control<'a>,
    reach: Cell<f64>,
}

impl Search<'_> {
    /// Evaluates the nearest point within the bounds.
    fn point_at(&self, x: impl Iterator<Item = f64>) -> Result<Point> {
        let bounds = &self.problem.bounds;
        let x: Vec<_> = x.zip(bounds).map(|(x, &(low, high))| within(x, low, high)).collect();
        let (value, gradient) = self.objective.evaluate(&x)?;
        Ok(Point { x, value, gradient })
    }

    /// Per coordinate, whether it may move: a bound holds those that the gradient presses on it.
    fn free(&self, point: &Point) -> Vec<bool> {
        let is_free = |((&x, &slope), &(low, high)): ((&f64, &f64), &(f64, f64))| {
            !((x <= low) & (slope >= 0.0) | (x >= high) & (slope <= 0.0))
        };
        point.x.iter().zip(&point.gradient).zip(&self.problem.bounds).map(is_free).collect()
    }

    /// Curvature to add to a coordinate so that, where the function is nearly linear, its step
    /// stays within reach. It vanishes at the minimum.
    fn damping(&self, point: &Point, k: usize) -> f64 {
        point.gradient[k].abs() * self.problem.scales[k] / self.reach.get() + f64::MIN_POSITIVE
    }

    /// The longest component of a step, in units.
    fn length(&self, step: &[f64]) -> f64 {
        largest(&Vec::from_iter(step.iter().zip(&self.problem.scales).map(|(d, it)| d.abs() * it)))
    }

    /// Whether an estimate of the way to the minimum is negligible. A cruder estimate passes a
    /// smaller `trust`.
    fn is_negligible(&self, point: &Point, step: &[f64], trust: f64) -> bool {
        let small_gain = (self.problem.small_gain * trust).max(1e-20 * point.value.abs());
        self.length(step) <= self.problem.small_step * trust
            || dot(&point.gradient, step).abs() <= small_gain
    }

    /// Why a search ends when no step helps: it is done if the gain is lost in rounding.
    fn stop_without_step(&self, point: &Point, step: &[f64]) -> Stop {
        let is_rounding = dot(&point.gradient, step).abs() <= f64::EPSILON * point.value.abs();
        if is_rounding { Stop::Converged } else { Stop::Stalled }
    }
}

pub fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// As `clamp`, but without a test of the bounds, which would keep a loop from being vectorised.
#[inline(always)]
fn within(x: f64, low: f64, high: f64) -> f64 {
    let x = if x < low { low } else { x };
    if x > high { high } else { x }
}
