//! The terms of the objective that depend on the parameters alone.

use super::design::{Design, Predictor};

/// The Bayesian fit's priors on the first threshold and on each gap, as standard deviations.
const THRESHOLD_SIGMAS: (f64, f64) = (10.0, 5.0);
/// The Bayesian fit's prior on correlations is LKJ with this shape.
const LKJ_SHAPE: f64 = 2.0;

#[derive(Clone, Copy, Default)]
pub struct Parameter {
    pub start: f64,
    mean: f64,
    precision: f64,
    /// The cost of each unit.
    slope: f64,
    /// For a gap between thresholds, the ratings that fall in it.
    ratings: f64,
    /// Whether it stops at 0.
    pub is_bounded: bool,
    /// Whether it stays above 0.
    pub is_positive: bool,
}

#[derive(Clone)]
pub struct Prior<'a> {
    design: &'a Design<'a>,
    pub parameters: Vec<Parameter>,
    is_bayesian: bool,
    /// Adds −ln x for each positive parameter, so that the optimum is the mode on the log scale.
    pub has_barrier: bool,
}

impl<'a> Prior<'a> {
    pub fn new(design: &'a Design<'a>, is_bayesian: bool) -> Self {
        let (settings, counts) = (design.model.settings, &design.step_counts);
        let precision =
            |sigma: Option<f64>, scale: f64| sigma.map_or(0.0, |it| (it * scale).powi(-2));
        let threshold = |step: usize| {
            (counts[..=step].iter().sum::<f64>() / counts[step + 1..].iter().sum::<f64>()).ln()
        };
        let mut parameters = vec![Parameter::default(); design.parameter_count];
        let mut effects = design.model.effects.iter();
        for ((it, predictor), &scale) in
            parameters.iter_mut().zip(&design.predictors).zip(&design.scales)
        {
            match *predictor {
                Predictor::Weight { constraint, .. } => {
                    let assumed = settings.assumptions[constraint];
                    it.start = assumed.start.unwrap_or(assumed.mu) * scale;
                    (it.mean, it.slope) = (assumed.mu * scale, assumed.bias / scale);
                    it.precision = precision(assumed.sigma, scale);
                    if !settings.allow_negative {
                        (it.is_bounded, it.is_positive) = (!is_bayesian, is_bayesian);
                        it.start = it.start.max(if is_bayesian { 0.1 } else { 0.0 });
                    }
                }
                Predictor::Effect { .. } => {
                    it.precision = precision(effects.next().and_then(|it| it.sigma), scale);
                }
                Predictor::Threshold(0) => {
                    it.start = threshold(0);
                    it.precision = precision(is_bayesian.then_some(THRESHOLD_SIGMAS.0), 1.0);
                }
                Predictor::Threshold(step) => {
                    let step = step as usize;
                    it.start = threshold(step) - threshold(step - 1);
                    it.precision = precision(is_bayesian.then_some(THRESHOLD_SIGMAS.1), 1.0);
                    (it.ratings, it.is_positive) = (counts[step], true);
                }
            }
        }
        for row in design.rows() {
            let own = &mut parameters[row.parameters.clone()];
            own.iter_mut().for_each(|it| it.precision = precision(design.model.sd_sigma, 1.0));
            let diagonal = &mut parameters[row.parameters.end - 1];
            (diagonal.start, diagonal.is_positive) = (0.8, is_bayesian);
        }
        Self { design, parameters, is_bayesian, has_barrier: is_bayesian }
    }

    /// What Gaussian priors and biases add to the objective.
    pub fn penalty(&self, point: &[f64]) -> f64 {
        let of =
            |(it, x): (&Parameter, &f64)| it.precision * (x - it.mean).powi(2) / 2.0 + it.slope * x;
        self.parameters.iter().zip(point).map(of).sum()
    }

    pub fn allows(&self, point: &[f64]) -> bool {
        self.parameters
            .iter()
            .zip(point)
            .all(|(it, &x)| x.is_finite() && (x > 0.0 || !it.is_positive))
    }

    /// All the terms. Their gradient is added to `gradient`.
    pub fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let mut value = self.penalty(point);
        for ((it, &x), slope) in self.parameters.iter().zip(point).zip(&mut *gradient) {
            *slope += it.precision * (x - it.mean) + it.slope;
            // What a rating's probability has beyond those of its two binary responses.
            if it.ratings > 0.0 {
                value -= it.ratings * (-(-x).exp_m1()).ln();
                *slope -= it.ratings / x.exp_m1();
            }
            if it.is_positive && self.has_barrier {
                value -= x.ln();
                *slope -= 1.0 / x;
            }
        }
        // The LKJ density of the ratios of a row's entries to the diagonal one.
        for row in self.design.rows().filter(|row| self.is_bayesian && row.parameters.len() > 1) {
            let (own, diagonal) = (row.parameters.clone(), row.parameters.end - 1);
            let power = row.among as f64 + 2.0 * LKJ_SHAPE - 1.0;
            let square: f64 = point[own.clone()].iter().map(|x| x * x).sum();
            value += power * (square.sqrt() / point[diagonal]).ln();
            own.for_each(|at| gradient[at] += power * point[at] / square);
            gradient[diagonal] -= power / point[diagonal];
        }
        value
    }

    /// The second derivative in one parameter, apart from the LKJ density's.
    pub fn curvature(&self, at: usize, x: f64) -> f64 {
        let it = &self.parameters[at];
        let gap =
            if it.ratings > 0.0 { it.ratings / (2.0 * (x / 2.0).sinh()).powi(2) } else { 0.0 };
        it.precision + gap + if it.is_positive && self.has_barrier { x.powi(-2) } else { 0.0 }
    }
}
