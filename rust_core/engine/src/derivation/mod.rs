//! Derivations: one evaluation after another, by the steps of Harmonic Serialism or by levels.
//!
//! Both make a [`Network`] for each word: a tableau for every form reached, whose candidates lead
//! to other tableaux or end in an output. Predicting, fitting and typology know only that.

mod chain;
mod levels;
mod network;
mod predict;
mod winners;
mod words;

pub use chain::Chain;
pub use network::{MAX_FORMS, Network, Step, Target};
pub use predict::{Derivation, Derived, Shown, Stage, predict, tableaux};
pub use winners::StepEvaluator;
pub use words::{Word, words_of};
