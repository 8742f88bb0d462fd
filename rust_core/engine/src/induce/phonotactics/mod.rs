//! Learning which sequences of natural classes a language avoids (Hayes & Wilson 2008).
//!
//! A word's probability is MaxEnt among the strings of its length. Every expectation is an exact
//! sum over those strings, so the same words always give the same grammar.

mod corpus;
mod discover;
mod learner;
mod round;
mod search;
mod tier;
mod weights;

pub use corpus::Corpus;
use learner::Learner;
use serde::{Deserialize, Serialize};
use tier::Tier;

use super::classes::{Features, NaturalClass, Value};
use crate::{Control, Result};

/// The most segments in a word. A rule can still count them all.
pub const LONGEST: usize = 60;

/// A class, or else the word's edge.
pub type Term = Option<NaturalClass>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Selection {
    /// The most log likelihood first.
    Gain,
    /// Hayes and Wilson's: low O/E, and among those the shortest and most general.
    Accuracy,
}

/// A tier, as the chart defines it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Projection {
    /// What its segments have in common.
    pub values: Vec<Value>,
    /// Those that its classes may mention.
    pub features: Vec<usize>,
    /// The most terms in a constraint, from 1 to 3.
    pub grams: usize,
}

impl Projection {
    fn new(values: Vec<Value>, features: &Features, grams: usize) -> Self {
        Self { values, features: (0..features.count()).collect(), grams }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Settings {
    pub selection: Selection,
    /// For constraints on adjacent segments, and for those on tiers that are discovered.
    pub grams: usize,
    pub tier_grams: usize,
    pub complements: bool,
    pub sigma: f64,
    /// How far σ may be lowered once no constraint qualifies. See [`Learner::share_weight`].
    pub least_sigma: f64,
    pub min_gain: f64,
    /// The gain that each term of a constraint costs.
    pub term_cost: f64,
    /// What divides the gain of a trigram, and of a constraint with a complement.
    pub handicap: f64,
    pub max_constraints: usize,
    pub tiers: Vec<Projection>,
    /// How many more to discover at most.
    pub max_tiers: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stopped {
    /// No constraint qualifies.
    Exhausted,
    Constraints,
    /// With more, exact sums would need too many states.
    Size,
}

#[derive(Clone, Debug, Serialize)]
pub struct Constraint {
    pub tier: usize,
    pub terms: Vec<Term>,
    pub weight: f64,
    pub observed: f64,
    /// When it was chosen.
    pub expected: f64,
    pub gain: f64,
    /// The marks that the finished grammar expects.
    pub fitted: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Learned {
    /// The tier of all segments, those that were given, and those that were discovered.
    pub tiers: Vec<Projection>,
    pub constraints: Vec<Constraint>,
    /// By length: the count of words, and the logarithm of Σ exp(harmony) over all strings.
    pub lengths: Vec<f64>,
    pub log_z: Vec<f64>,
    /// Of the words, given their lengths.
    pub log_likelihood: f64,
    pub stopped: Stopped,
    pub sigma: f64,
}

pub fn learn(
    features: &Features,
    corpus: &Corpus,
    settings: &Settings,
    control: &Control,
) -> Result<Learned> {
    /// See [`Learner::grow`].
    const CAUTION: usize = 8;
    let mut projections = vec![Projection::new(Vec::new(), features, settings.grams)];
    projections.extend(settings.tiers.iter().cloned());
    // In words no longer than a constraint, nothing is out of its reach.
    if settings.max_tiers > 0 && corpus.longest() > settings.grams {
        let given: Vec<_> = projections.iter().map(|it| features.matching(&it.values)).collect();
        let found = discover::discover(features, corpus, settings, control)?.into_iter();
        projections.extend(found.filter(|it| !given.contains(&features.matching(&it.values))));
    }
    let tier = |projection| Tier::new(projection, features, settings.complements, corpus);
    let tiers = projections.into_iter().map(tier).collect::<Result<_>>()?;
    let goal = ("choosing constraints", settings.max_constraints);
    let mut learner = Learner::new(corpus, tiers, settings, goal, control);
    let stopped = learner.grow(settings.selection, settings.max_constraints, CAUTION)?;
    if stopped == Stopped::Exhausted {
        learner.share_weight(CAUTION)?;
    }
    learner.finish(stopped)
}
