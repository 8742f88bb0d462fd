//! Learning the constraints themselves.

pub mod classes;
