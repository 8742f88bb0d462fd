//! Learning the constraints themselves.

pub mod classes;
mod perceptron;

pub mod alternations;
pub mod paradigms;
pub mod phonotactics;

pub mod confusion;
pub mod evolution;
pub mod grounding;
pub mod neighbours;
pub mod network;
pub mod templates;
