//! Designing wug tests: the words, and the order in which to ask them.

mod adaptive;
mod cell;
mod chain;
mod pattern_filter;
mod rivals;
mod spelling;
mod trials;
mod weights;
mod wugs;

pub use adaptive::{Adviser, Aim, ItemPool};
pub use rivals::Rivals;
pub use trials::{Curves, Rehearsal};
pub use weights::Weights;
pub use wugs::{Cell, Design, WugMaker};
