//! Frameworks: each turns a tableau and a value per constraint into probabilities of outputs.

pub mod maxent;
