//! Learning the constraints themselves.

pub mod classes;
pub mod phonotactics;
