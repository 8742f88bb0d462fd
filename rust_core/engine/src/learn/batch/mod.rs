//! Batch MaxEnt: the weights that maximise likelihood, less a Gaussian prior's penalty.

mod approximation;
mod column_stats;
mod curvature;
mod diagnose;
mod kernels;
mod lattices;
mod loss;
mod loss_terms;
mod merge;
mod packed;
mod prior;
mod profile;
mod rare;
mod refit;
mod restarts;
mod separation;
mod strips;
mod structure;
mod submodels;
mod transpose;
mod triangle;
mod uncertainty;
mod warm_start;

pub use diagnose::Finding;
use loss::Loss;
pub use merge::distinct;
pub use packed::Packed;
pub(super) use prior::Prior;
pub use profile::{Basis, Interval, intervals};
pub use refit::{Refits, with_frequencies};
pub use restarts::Restarts;
use restarts::Searches;
pub use submodels::Submodel;
pub use uncertainty::Covariance;
use warm_start::warm_start;

use crate::optimize::{Method, Minimum, Problem, Stop};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, too_large};

/// Newton's method is the default while the dense part of the Hessian has at most this many
/// constraints, and there is no Hessian if it would have more than the second.
const MAX_NEWTON: usize = 200;
const MAX_DENSE: usize = 2000;
/// Settings stay within this factor of 1, so that no product of them overflows.
const MAX_SETTING: f64 = 1e30;

/// What is assumed of one constraint's weight.
#[derive(Clone, Copy, Debug, Default)]
pub struct Assumption {
    pub mu: f64,
    /// The prior's standard deviation, if there is a prior.
    pub sigma: Option<f64>,
    pub fixed: Option<f64>,
    pub start: Option<f64>,
    /// What each unit of weight adds to the objective, as in a bias against faithfulness.
    pub bias: f64,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub assumptions: Vec<Assumption>,
    pub allow_negative: bool,
    pub temperature: f64,
    /// `None` takes the one that suits the problem.
    pub method: Option<Method>,
    pub max_iterations: usize,
    pub restarts: Restarts,
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub weights: Vec<f64>,
    pub log_likelihood: f64,
    /// −log likelihood plus the prior's penalty.
    pub objective: f64,
    pub method: Method,
    pub iterations: usize,
    pub stop: Stop,
    pub findings: Vec<Finding>,
    /// The weights that the best search started from, and the objective that each search reached.
    pub start: Vec<f64>,
    pub objectives: Vec<f64>,
}

impl Fit {
    pub fn is_unbounded(&self) -> bool {
        self.findings.iter().any(|finding| matches!(finding, Finding::Unbounded(_)))
    }
}

/// Fits `data`, which was packed from `tableaux`.
pub fn fit(
    tableaux: &Tableaux,
    data: &Packed,
    settings: &Settings,
    control: &Control,
) -> Result<Fit> {
    settings.check(tableaux)?;
    let method = settings.method_for(data)?;
    // The search runs on weight / temperature, which is all that the likelihood depends on.
    let temperature = settings.temperature;
    let prior = settings.prior();
    let (problem, mut start) = settings.problem(data);
    let loss = Loss::new(data, &prior, control);
    if settings.assumptions.iter().all(|assumption| assumption.start.is_none()) {
        start = warm_start(&loss, &problem, method, start)?;
    }
    let Searches { best: minimum, start, values } =
        settings.restarts.search(&loss, &problem, method, start)?;
    let findings = diagnose::diagnose(tableaux, &loss, &problem, &minimum)?;

    let Minimum { point, iterations, stop } = minimum;
    let log_likelihood = loss.log_likelihood(&point)?;
    let weight = |(x, assumption): (&f64, &Assumption)| assumption.fixed.unwrap_or(x * temperature);
    Ok(Fit {
        weights: point.x.iter().zip(&settings.assumptions).map(weight).collect(),
        log_likelihood,
        objective: prior.penalty(&point.x) - log_likelihood,
        method,
        iterations,
        stop,
        findings,
        start: start.iter().zip(&settings.assumptions).map(weight).collect(),
        objectives: values,
    })
}

impl Settings {
    pub(super) fn check(&self, tableaux: &Tableaux) -> Result<()> {
        let names = tableaux.constraints();
        if names.is_empty() {
            return Err(invalid!("there are no constraints to weight"));
        }
        if self.assumptions.len() != names.len() {
            return Err(invalid!(
                "{} settings for {} constraints",
                self.assumptions.len(),
                names.len()
            ));
        }
        let positive = MAX_SETTING.recip()..=MAX_SETTING;
        if !positive.contains(&self.temperature) {
            return Err(invalid!(
                "the temperature must be from 1e-30 to 1e30, not {:?}",
                self.temperature
            ));
        }
        for (name, assumption) in names.iter().map(|name| &name.full).zip(&self.assumptions) {
            if let Some(sigma) = assumption.sigma.filter(|sigma| !positive.contains(sigma)) {
                return Err(invalid!(
                    "sigma of '{name}' must be from 1e-30 to 1e30, not {sigma:?}"
                ));
            }
            if !(0.0..=MAX_SETTING).contains(&assumption.bias) {
                return Err(invalid!("the bias of '{name}' must be from 0 to 1e30"));
            }
            if assumption.bias > 0.0 && self.allow_negative {
                return Err(invalid!("a bias would reward negative weights; do not allow them"));
            }
            let weights = [Some(assumption.mu), assumption.fixed, assumption.start];
            let is_usable = |weight: &f64| (weight / self.temperature).abs() <= MAX_SETTING;
            if let Some(weight) = weights.iter().flatten().find(|weight| !is_usable(weight)) {
                return Err(invalid!("the weight {weight:?} for '{name}' is not within ±1e30"));
            }
        }
        Ok(())
    }

    /// On weight / temperature.
    pub(super) fn prior(&self) -> Prior {
        let temperature = self.temperature;
        let gaussian = |Assumption { mu, sigma, bias, .. }: &Assumption| {
            let precision = sigma.map_or(0.0, |sigma| (temperature / sigma).powi(2));
            (mu / temperature, precision, bias * temperature)
        };
        self.assumptions.iter().map(gaussian).collect()
    }

    fn method_for(&self, data: &Packed) -> Result<Method> {
        let (width, (suits, allowed)) = (data.dense_width(), (MAX_NEWTON, MAX_DENSE));
        match self.method {
            Some(Method::Newton) if width > allowed => Err(too_large!(
                "Newton's method takes at most {allowed} constraints, not {width}; use lbfgs"
            )),
            Some(Method::Newton) if !data.lattices.suit_newton() => {
                Err(too_large!("these lattices are too large for Newton's method; use lbfgs"))
            }
            Some(method) => Ok(method),
            None if !data.lattices.suit_newton() => Ok(Method::Lbfgs),
            None if width <= suits => Ok(Method::Newton),
            None => Ok(Method::Lbfgs),
        }
    }

    /// The bounds and the start, on weight / temperature. A weight that is idle, having no effect
    /// on the likelihood, is held where the prior would have it.
    pub(super) fn bounds(&self, is_idle: impl Fn(usize) -> bool) -> (Vec<(f64, f64)>, Vec<f64>) {
        let floor = if self.allow_negative { f64::NEG_INFINITY } else { 0.0 };
        let each = self.assumptions.iter().enumerate().map(|(k, assumption)| {
            let pull = assumption.sigma.map_or(0.0, |sigma| assumption.bias * sigma * sigma);
            let fixed =
                assumption.fixed.or(is_idle(k).then_some((assumption.mu - pull).max(floor)));
            let fixed = fixed.map(|weight| weight / self.temperature);
            let start = assumption.start.unwrap_or(assumption.mu) / self.temperature;
            (fixed.map_or((floor, f64::INFINITY), |weight| (weight, weight)), start)
        });
        each.unzip()
    }

    /// The bounds and tolerances, and where to start.
    fn problem(&self, data: &Packed) -> (Problem, Vec<f64>) {
        let (bounds, starts) = self.bounds(|k| data.columns[k].scale == 0.0);
        let scales = data.columns.iter().map(|it| if it.scale == 0.0 { 1.0 } else { it.scale });
        let scales = Vec::from_iter(scales);
        let (small_gain, max_iterations) = (self.small_gain(data, &scales), self.max_iterations);
        (Problem { bounds, scales, small_step: 1e-5, small_gain, max_iterations }, starts)
    }

    /// A plateau may be left early, unless a weak prior gives it a lowest point to find.
    fn small_gain(&self, data: &Packed, scales: &[f64]) -> f64 {
        let precision = |sigma: f64, scale: f64| (self.temperature / sigma / scale).powi(2);
        let priors = self.assumptions.iter().zip(scales);
        let precisions = priors.filter_map(|(prior, &scale)| Some(precision(prior.sigma?, scale)));
        (1e-10 * precisions.fold(data.least_frequency, f64::min))
            .max(data.lattices.rounding_error())
    }
}
