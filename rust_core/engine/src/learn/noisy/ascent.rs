//! Levenberg's method, for a likelihood whose value and gradient may both be slightly wrong.
//!
//! A line search would take that error for a failure. Here, a step whose gain is lost in the error
//! is judged by the gradients at its two ends.

use super::likelihood::{Likelihood, Point};
use crate::frameworks::normal::NormalPoints;
use crate::optimize::{self, Hessian, Method, Objective, Problem, difference};
use crate::simd::dot;
use crate::{Control, Result};

const MOST_STEPS: usize = 300;
/// A search ends once so many steps together gain less than the likelihood's error.
const PATIENCE: usize = 20;
/// In standard deviations of the noise.
const LONGEST_STEP: f64 = 2.0;
/// These are curvatures, for one token and one standard deviation.
const FIRST_DAMPING: f64 = 1e-3;
const LEAST_DAMPING: f64 = 1e-10;
const RANKING_PENALTY: f64 = 1e4;

pub(super) struct Ascent<'a> {
    pub likelihood: &'a Likelihood<'a>,
    pub noise: f64,
    pub floor: f64,
    /// (higher, lower) pairs. Breaking one has a steep penalty.
    pub a_priori: &'a [(usize, usize)],
    /// How far apart those pairs are kept.
    pub gap: f64,
    pub control: &'a Control<'a>,
}

impl Ascent<'_> {
    /// The highest point found, and whether no step from it gains more than `tolerance`.
    pub fn climb(
        &self,
        start: Vec<f64>,
        points: &NormalPoints,
        tolerance: f64,
    ) -> Result<(Point, bool)> {
        let mut point = self.likelihood.at(start, points, self.control)?;
        let (mut damping, mut has_overshot) = (FIRST_DAMPING, false);
        let mut earlier = f64::NEG_INFINITY;
        for number in 0..MOST_STEPS {
            if number % PATIENCE == 0 {
                let height = point.log_likelihood - self.penalty(&point.values);
                if height - std::mem::replace(&mut earlier, height) < point.standard_error {
                    return Ok((point, true));
                }
            }
            let model = Model { ascent: self, from: &point, damping: damping * self.unit() };
            let values = model.best()?;
            let saved = self.penalty(&point.values) - self.penalty(&values);
            let promised = self.penalty(&point.values) - model.evaluate(&values)?.0;
            if promised <= tolerance.max(point.standard_error / 100.0) {
                if has_overshot || damping <= LEAST_DAMPING {
                    return Ok((point, true));
                }
                damping /= 100.0;
                continue;
            }
            let next = self.likelihood.at(values, points, self.control)?;
            let step = difference(&next.values, &point.values);
            let by_value = next.log_likelihood - point.log_likelihood;
            let by_slope = (dot(&point.gradient, &step) + dot(&next.gradient, &step)) / 2.0;
            let error = point.standard_error.min(next.standard_error);
            let gain =
                saved + if (by_value - by_slope).abs() < 4.0 * error { by_slope } else { by_value };
            has_overshot = gain < promised / 4.0 || gain.is_nan();
            damping = if has_overshot { damping.max(LEAST_DAMPING) * 8.0 } else { damping / 3.0 };
            if gain > 0.0 {
                point = next;
            }
        }
        Ok((point, false))
    }

    fn unit(&self) -> f64 {
        self.likelihood.tokens / self.noise.powi(2)
    }

    /// Each a priori ranking that is broken, and by how much.
    fn broken(&self, values: &[f64]) -> impl Iterator<Item = (usize, usize, f64)> {
        let pairs = self.a_priori.iter();
        pairs
            .map(|&(high, low)| (high, low, values[low] + self.gap - values[high]))
            .filter(|it| it.2 > 0.0)
    }

    fn penalty(&self, values: &[f64]) -> f64 {
        self.broken(values).map(|it| RANKING_PENALTY * self.unit() * it.2 * it.2 / 2.0).sum()
    }
}

/// The loss that is expected from a move: quadratic, but for the penalty.
struct Model<'a> {
    ascent: &'a Ascent<'a>,
    from: &'a Point,
    damping: f64,
}

impl Model<'_> {
    fn best(&self) -> Result<Vec<f64>> {
        let (Ascent { noise, floor, control, .. }, start) = (self.ascent, &self.from.values);
        let reach = LONGEST_STEP * noise;
        let problem = Problem {
            bounds: start.iter().map(|value| (floor.max(value - reach), value + reach)).collect(),
            scales: vec![noise.recip(); start.len()],
            small_step: 1e-7,
            small_gain: 1e-12,
            max_iterations: 50,
        };
        Ok(optimize::minimize(self, &problem, Method::Newton, start, control)?.point.x)
    }
}

impl Objective for Model<'_> {
    fn evaluate(&self, values: &[f64]) -> Result<(f64, Vec<f64>)> {
        let Point { gradient: rise, information, .. } = self.from;
        let step = difference(values, &self.from.values);
        let bend = |k: usize| dot(information.col_as_slice(k), &step) + self.damping * step[k];
        let bends = Vec::from_iter((0..step.len()).map(bend));
        let mut gradient = difference(&bends, rise);
        for (high, low, gap) in self.ascent.broken(values) {
            let pull = RANKING_PENALTY * self.ascent.unit() * gap;
            (gradient[high], gradient[low]) = (gradient[high] - pull, gradient[low] + pull);
        }
        Ok((dot(&bends, &step) / 2.0 - dot(rise, &step) + self.ascent.penalty(values), gradient))
    }

    fn hessian(&self, values: &[f64]) -> Result<Hessian> {
        let mut hessian = self.from.information.clone();
        (0..values.len()).for_each(|k| hessian[(k, k)] += self.damping);
        for (high, low, _) in self.ascent.broken(values) {
            for (j, k, sign) in
                [(high, high, 1.0), (low, low, 1.0), (high, low, -1.0), (low, high, -1.0)]
            {
                hessian[(j, k)] += sign * RANKING_PENALTY * self.ascent.unit();
            }
        }
        Ok(hessian.into())
    }
}
