//! Hierarchical MaxEnt: weights that vary among speakers and words, covariates, and ratings.
//!
//! In a trial, a constraint's weight is w + Σ γx + Σ b, with a deviation b for each grouping. A
//! level's deviations are b = Λu, where u is standard normal. The parameters ψ are the weights w,
//! the effects γ, the thresholds of a rating scale, and the entries of each Λ.
//!
//! [`fit`] integrates u out by Laplace's approximation, and [`sample`] draws ψ and u by NUTS.

mod average;
mod clustered;
mod design;
mod factor;
mod laplace;
mod layout;
mod likelihood;
mod loo;
mod posterior;
mod prior;
mod search;
mod vectors;

use serde::{Deserialize, Serialize};

pub use average::averaged;
pub use clustered::score_products;
use design::Design;
pub use design::typical_marks;
use laplace::Laplace;
use layout::Layout;
pub use loo::Loo;
pub use posterior::{Posterior, Sampling, sample};
use prior::Prior;

use super::batch::Settings;
use crate::tableau::Tableaux;
use crate::{Control, Result};

/// Responses. Each list has an item for each trial.
#[derive(Clone, Debug, Default)]
pub struct Trials {
    /// The output that was chosen from its tableau, or rated.
    pub outputs: Vec<u32>,
    pub counts: Vec<f64>,
    /// Steps of a scale, from 0. Every step up to the highest is used.
    pub ratings: Option<Vec<u32>>,
    pub covariates: Vec<Vec<f64>>,
}

/// A column, such as the participant, among whose levels the grammar varies.
#[derive(Clone, Debug, Default)]
pub struct Grouping {
    /// By trial, from 0.
    pub levels: Vec<u32>,
    /// The constraints whose weights vary.
    pub slopes: Vec<usize>,
    /// For a random intercept, each output's kind, from 0. Ratings ignore the kinds.
    pub kinds: Option<Vec<u32>>,
    pub correlated: bool,
}

/// A covariate that shifts a weight.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Effect {
    pub constraint: usize,
    pub covariate: usize,
    pub sigma: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub tableaux: &'a Tableaux,
    pub trials: &'a Trials,
    pub groupings: &'a [Grouping],
    pub effects: &'a [Effect],
    pub settings: &'a Settings,
    /// The scale of a half-normal prior on each standard deviation, per typical mark.
    pub sd_sigma: Option<f64>,
}

/// Level by level, the intercept and then the slopes. An intercept among two kinds is the first
/// kind's advantage in harmony. Among more kinds, it has a number for each.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Deviations {
    pub values: Vec<f64>,
    pub standard_errors: Vec<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Fit {
    /// The weights, the effects and the thresholds. Then, for each grouping, the standard
    /// deviations (the intercept's first) and the correlations below the diagonal, row by row.
    pub estimates: Vec<f64>,
    /// Of the weights, effects and thresholds. NaN for one that is fixed or undetermined.
    pub covariance: Vec<Vec<f64>>,
    pub deviations: Vec<Deviations>,
    pub log_likelihood: f64,
    pub objective: f64,
    pub iterations: usize,
    pub stopped: &'static str,
}

/// Without `errors`, the covariance is empty.
pub fn fit(model: Model, errors: bool, control: &Control) -> Result<Fit> {
    let design = Design::new(model)?;
    let layout = Layout::new(&design)?;
    let prior = Prior::new(&design, false);
    let mut laplace = Laplace::new(&design, &layout, &prior);
    let found = search::minimize(&mut laplace, errors, control)?;
    Ok(Fit {
        estimates: design.estimates(&found.point, true),
        covariance: found.covariance.map_or_else(Vec::new, |it| design.covariance(&it)),
        deviations: laplace.deviations(),
        log_likelihood: prior.penalty(&found.point) - found.value,
        objective: found.value,
        iterations: found.iterations,
        stopped: found.stop.name(),
    })
}
