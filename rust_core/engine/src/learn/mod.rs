//! Learners: from observed tableaux to weights or rankings.

pub mod batch;
pub mod derivations;
pub mod hierarchical;
pub mod noisy;
pub mod online;
pub mod ranking;

use crate::{Result, invalid};

/// Fails if there is nothing to learn from.
fn check_observed(frequencies: &[f64]) -> Result<()> {
    if frequencies.iter().any(|&frequency| frequency > 0.0) {
        Ok(())
    } else {
        Err(invalid!("no candidate has a frequency above 0, so there is nothing to learn from"))
    }
}
