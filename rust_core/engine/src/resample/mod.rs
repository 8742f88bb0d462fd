//! Refitting resampled data: the bootstrap, simulated experiments and cross-validation.
//!
//! Only frequencies change from one fit to the next, so tableaux are merged and packed once.

mod draw;
mod folds;
mod pool;
mod power;
mod replicates;
mod units;

pub use folds::{Folds, Scores};
pub use pool::Pool;
pub use power::Experiments;
pub use units::{Response, Unit, Units};

use crate::tableau::Tableaux;

/// About as many marks as a thread fits in one go, since each go copies the packing.
const MARKS_PER_PIECE: usize = 1 << 14;

fn fits_per_piece(pooled: &Tableaux) -> usize {
    MARKS_PER_PIECE / (pooled.mark_count() + pooled.parse_count()).max(256)
}
