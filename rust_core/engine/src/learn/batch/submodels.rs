//! Fits to subsets of the constraints, each from the optimum of a subset that is much the same.

use super::loss::Loss;
use super::prior::Prior;
use super::{Covariance, Packed, Settings};
use crate::optimize::{self, Hessian, Method, Objective, Point, Problem, Stop};
use crate::simd::dot;
use crate::{Control, Result};

/// One subset's optimum, on data without hidden structure. A constraint that is left out has
/// weight 0.
#[derive(Clone)]
pub struct Submodel {
    prior: Prior,
    /// With every constraint.
    whole: Problem,
    is_kept: Vec<bool>,
    optimum: Point,
    /// There, if Newton's method suits the data.
    hessian: Option<Hessian>,
    pub log_likelihood: f64,
    pub stop: Stop,
}

impl Submodel {
    /// From a fit's `weights`, which has the constraints that `is_kept` says.
    pub fn new(
        data: &Packed,
        settings: &Settings,
        is_kept: Vec<bool>,
        weights: &[f64],
        control: &Control,
    ) -> Result<Self> {
        let (prior, whole) = (settings.prior(), settings.problem(data).0);
        let loss = Loss::new(data, &prior, control);
        let x = Vec::from_iter(weights.iter().map(|weight| weight / settings.temperature));
        let is_newton = settings.method_for(data)? == Method::Newton;
        let hessian = is_newton.then(|| loss.hessian(&x)).transpose()?;
        let (value, gradient) = loss.evaluate(&x)?;
        let optimum = Point { x, value, gradient };
        let (log_likelihood, stop) = (loss.log_likelihood(&optimum)?, Stop::Converged);
        Ok(Self { prior, whole, is_kept, optimum, hessian, log_likelihood, stop })
    }

    /// The optimum when the `changed` constraints are dropped or added. It has a Hessian of its own
    /// if `is_next`, which is to say that further fits will start from it.
    pub fn toggled(
        &self,
        data: &Packed,
        changed: &[usize],
        is_next: bool,
        control: &Control,
    ) -> Result<Self> {
        let mut other = self.clone();
        changed.iter().for_each(|&k| other.is_kept[k] ^= true);
        if changed.iter().all(|&k| self.stays_at_zero(k)) {
            return Ok(other);
        }
        let (loss, start) = (Loss::new(data, &self.prior, control), &self.optimum.x);
        let problem = Problem { bounds: other.bounds(), ..self.whole.clone() };
        let minimum = match &mut other.hessian {
            Some(hessian) => optimize::refine(&loss, &problem, start, hessian, control)?,
            None => optimize::minimize(&loss, &problem, Method::Lbfgs, start, control)?,
        };
        if is_next && other.hessian.is_some() {
            other.hessian = Some(loss.hessian(&minimum.point.x)?);
        }
        let log_likelihood = loss.log_likelihood(&minimum.point)?;
        Ok(Self { optimum: minimum.point, stop: minimum.stop, log_likelihood, ..other })
    }

    fn bounds(&self) -> Vec<(f64, f64)> {
        let each = self.whole.bounds.iter().zip(&self.is_kept);
        each.map(|(&bounds, &is_kept)| if is_kept { bounds } else { (0.0, 0.0) }).collect()
    }

    fn stays_at_zero(&self, k: usize) -> bool {
        let is_pressed = self.whole.bounds[k].0 == 0.0 && self.optimum.gradient[k] >= 0.0;
        self.optimum.x[k] == 0.0 && (self.is_kept[k] || is_pressed)
    }

    /// By constraint: the most that the log likelihood can be expected to gain if that one alone is
    /// dropped or added. A search need not fit the models that this rules out.
    ///
    /// It is the quadratic's gain, with room for curvature to change by a factor of e for every
    /// half of a typical mark that the weights move.
    pub fn most_gains(&self, data: &Packed, control: &Control) -> Result<Vec<f64>> {
        let (Point { x, gradient, .. }, scales) = (&self.optimum, &self.whole.scales);
        let Some(hessian) = &self.hessian else { return Ok(vec![f64::INFINITY; x.len()]) };
        let loss = Loss::new(data, &self.prior, control);
        let covariance = Covariance::of(hessian.clone(), &loss, &self.bounds(), x)?;
        let mut pulls = vec![0.0; x.len()];
        self.prior.add_slopes(x, &mut pulls);
        let most_gain = |k: usize| {
            let (path, variance) = match self.is_kept[k] {
                true => (covariance.path(k), covariance.error(k)?.powi(2)),
                false => covariance.freeing(k)?,
            };
            let change = if self.is_kept[k] { -x[k] } else { -gradient[k] * variance };
            let step = Vec::from_iter(path.iter().map(|share| share * change));
            let units = step.iter().zip(scales).map(|(it, scale)| 2.0 * it.abs() * scale);
            let (units, quadratic) = (units.fold(1e-3, f64::max), change * change / variance / 2.0);
            let gain = match self.is_kept[k] {
                true => -quadratic * 2.0 * ((-units).exp_m1() + units) / (units * units),
                false => (units < 1.0).then_some(quadratic / (1.0 - units))?,
            };
            // The objective's gain has the penalty's in it, which the criteria leave out.
            let sizes = Vec::from_iter(step.iter().map(|it| it.abs()));
            let each = pulls.iter().zip(&self.prior.precisions).zip(&sizes);
            let slopes = Vec::from_iter(each.map(|((pull, it), size)| pull.abs() + it * size));
            Some(gain + 2.0 * dot(&slopes, &sizes))
        };
        let gain = |k| if self.stays_at_zero(k) { Some(0.0) } else { most_gain(k) };
        Ok((0..x.len()).map(|k| gain(k).unwrap_or(f64::INFINITY)).collect())
    }
}
