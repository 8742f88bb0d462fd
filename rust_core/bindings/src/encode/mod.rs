//! The long lists of replies, written as bytes without a Python object per candidate.
//!
//! The conformance tests hold these writers to the pydantic models and to the `.proto` files.

pub mod json;
pub mod languages;
pub mod protobuf;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use wugd_engine::tableau::Tableaux;

use crate::call::BRIEF;

/// What a reply says of some tableaux.
pub trait Probabilities {
    fn tableaux(&self) -> &Tableaux;
    /// The probability of the outputs that a tableau leaves out, if it may leave out any.
    fn remainder(&self, tableau: usize) -> Option<f64>;
    fn is_unproven(&self, tableau: usize) -> bool;
    fn probability(&self, output: usize) -> f64;
    fn standard_error(&self, output: usize) -> Option<f64>;
}

pub fn bytes<'py>(
    py: Python<'py>,
    tableaux: &Tableaux,
    write: impl FnOnce(&mut Vec<u8>) + Send,
) -> Bound<'py, PyBytes> {
    let mut out = Vec::with_capacity(96 * tableaux.output_count());
    if tableaux.parse_count() <= BRIEF {
        write(&mut out)
    } else {
        py.detach(|| write(&mut out))
    }
    PyBytes::new(py, &out)
}
