//! Learners: from observed tableaux to weights or rankings.

pub mod batch;
