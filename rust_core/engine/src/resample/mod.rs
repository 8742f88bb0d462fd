//! Refitting resampled data: the bootstrap, simulated experiments and cross-validation.
//!
//! Only frequencies change from one fit to the next, so tableaux are merged and packed once.

mod draw;
mod folds;
mod learner;
mod pool;
mod power;
mod replicates;
mod units;

pub use folds::{Folds, Scores};
pub use learner::Learner;
pub use pool::{MergedTableaux, outline};
pub use power::Experiments;
pub use units::{Response, Unit, Units};
