//! Learners: from observed tableaux to weights or rankings.

pub mod batch;
pub mod online;
pub mod ranking;
