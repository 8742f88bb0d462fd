//! The engine of wugd. Each module uses only those listed before it.
//!
//! Harmony is −Σ weight × marks throughout, and logarithms are natural.

pub mod error;

pub mod bits;
pub mod control;
pub mod parallel;
pub mod random;
pub mod simd;

pub mod products;

pub mod notation;
pub mod segments;

pub mod constraints;

pub mod generate;

pub mod tableau;

pub mod lattice;

pub mod grammar;
pub mod readers;

pub mod frameworks;

pub mod derivation;

pub mod environments;
pub mod typology;

pub mod optimize;

pub mod learn;

pub mod induce;

pub mod resample;
pub mod simulate;

pub mod design;

pub use control::Control;
pub use error::{Error, Result};
