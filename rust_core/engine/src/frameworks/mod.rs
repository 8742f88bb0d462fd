//! Frameworks: each turns a tableau and a value per constraint into probabilities of outputs.
//!
//! Candidates that tie share the win in proportion to their multiplicities.

pub mod a_priori;
pub mod acceptability;
pub mod bounding;
pub mod contests;
pub mod ercs;
mod evaluate;
pub mod evaluator;
mod importance;
pub mod masks;
pub mod maxent;
pub mod normal;
mod ranked_layout;
pub mod ranked_quadrature;
pub mod rare_outputs;
pub mod rivals;
pub mod simplex;
pub mod strata;
pub mod two_candidates;
mod weighted_layout;

use serde::Deserialize;

pub use evaluate::{Evaluation, Sampling};

use crate::{Result, invalid};

/// With the limit on marks, this keeps every penalty finite.
const MAX_VALUE: f64 = 1e100;
const MAX_EXPONENT: f64 = 500.0;

/// How the constraints' values pick a winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Strict domination. Constraints of equal value pool their marks (Tesar & Smolensky 2000).
    Ranking,
    /// Constraints of equal value come in every order, equally often (Anttila 1997).
    Strata,
    /// The least Σ weight × marks wins.
    Weighting,
    /// Candidates win in proportion to exp(−Σ weight × marks / temperature).
    Odds,
}

/// How a constraint's value, after noise, becomes its weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    Identity,
    AtLeastZero,
    AtLeastOne,
    Exponential,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Framework {
    pub decision: Decision,
    pub link: Link,
    /// The standard deviation of the Gaussian noise added to each value at each evaluation.
    pub noise: f64,
    pub temperature: f64,
    /// (higher, lower) pairs that hold within [`Decision::Strata`].
    pub partial_order: Vec<(usize, usize)>,
}

impl Framework {
    pub fn new(decision: Decision, noise: f64) -> Self {
        Self { decision, link: Link::Identity, noise, temperature: 1.0, partial_order: Vec::new() }
    }

    pub fn is_weighted(&self) -> bool {
        matches!(self.decision, Decision::Weighting | Decision::Odds)
    }

    /// Whether adding one number to all the values changes nothing.
    pub fn ignores_shifts(&self) -> bool {
        !self.is_weighted()
            || (self.decision, self.link) == (Decision::Weighting, Link::Exponential)
    }

    /// Whether the same values can give different winners, ties aside.
    pub fn is_stochastic(&self) -> bool {
        self.noise > 0.0 || matches!(self.decision, Decision::Strata | Decision::Odds)
    }

    /// Fails unless these values and settings can evaluate tableaux with so many constraints.
    pub fn check(&self, values: &[f64], constraints: usize) -> Result<()> {
        if values.len() != constraints {
            return Err(invalid!(
                "{} weights were given for {constraints} constraints",
                values.len()
            ));
        }
        if let Some(value) = values.iter().find(|value| !(0.0..=MAX_VALUE).contains(&value.abs())) {
            return Err(invalid!("a weight must be within ±{MAX_VALUE:e}, not {value:e}"));
        }
        if !(0.0..=MAX_VALUE).contains(&self.noise) {
            return Err(invalid!("the noise must be a number of at least 0, not {}", self.noise));
        }
        if !(self.temperature > 0.0 && self.temperature.is_finite()) {
            return Err(invalid!(
                "the temperature must be a positive number, not {}",
                self.temperature
            ));
        }
        Ok(())
    }
}

impl Link {
    /// The least weight, where lower values are raised to it.
    pub fn floor(self) -> Option<f64> {
        match self {
            Self::AtLeastZero => Some(0.0),
            Self::AtLeastOne => Some(1.0),
            Self::Identity | Self::Exponential => None,
        }
    }

    /// The weight's derivative in the value.
    fn slope(self, value: f64) -> f64 {
        match self {
            Self::Exponential => self.weight(value),
            _ => f64::from(self.floor().is_none_or(|floor| value > floor)),
        }
    }

    #[inline(always)]
    pub fn weight(self, value: f64) -> f64 {
        match self {
            Self::Identity => value,
            Self::AtLeastZero => value.max(0.0),
            Self::AtLeastOne => value.max(1.0),
            Self::Exponential => value.min(MAX_EXPONENT).exp(),
        }
    }
}
