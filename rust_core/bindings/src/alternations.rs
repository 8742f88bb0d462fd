//! Learning alternations from pairs of words.

use pyo3::prelude::*;
use wugd_engine::induce::alternations::{self, Learned, Settings};

use crate::call::{Control, run};
use crate::grammar::Grammar;
use crate::phonotactics::Words;
use crate::plain::Plain;

/// `chart` is a grammar that has only segments, and the classes of vowels and consonants.
#[pyfunction]
pub fn learn_alternations(
    py: Python<'_>,
    chart: &Grammar,
    inputs: Words,
    outputs: Words,
    counts: Vec<f64>,
    settings: Plain<Settings>,
    control: Option<&Control>,
) -> PyResult<Plain<Learned>> {
    run(py, control, |control| {
        inputs.lend(|inputs| {
            outputs.lend(|outputs| {
                alternations::learn(&chart.0, [inputs, outputs], &counts, &settings.0, control)
            })
        })
    })
    .map(Plain)
}

#[pyfunction]
pub fn vowel_term(chart: &Grammar) -> Option<String> {
    alternations::vowel_term(&chart.0)
}
