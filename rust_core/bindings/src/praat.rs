//! Praat's grammars, and the distributions that give tableaux their frequencies.

use pyo3::prelude::*;
use wugd_engine::readers::praat::{self, Pair};

use crate::call::{Control, run};
use crate::tableaux::Tableaux;

type PyPair = (usize, String, String, f64);
type PyGrammar = (Tableaux, String, Vec<f64>, Vec<(usize, usize)>);

#[pyfunction]
pub fn read_praat_grammar(
    py: Python<'_>,
    text: &[u8],
    split_at_arrow: bool,
    control: Option<&Control>,
) -> PyResult<PyGrammar> {
    let read = run(py, control, |control| praat::read_grammar(text, split_at_arrow, control))?;
    Ok((read.tableaux.into(), read.strategy, read.rankings, read.fixed_rankings))
}

#[pyfunction]
pub fn read_praat_pairs(py: Python<'_>, text: &[u8]) -> PyResult<Vec<PyPair>> {
    let pairs = run(py, None, |_| praat::read_pairs(text))?;
    Ok(pairs.into_iter().map(|pair| (pair.line, pair.input, pair.output, pair.frequency)).collect())
}

#[pyfunction]
pub fn distribute(py: Python<'_>, tableaux: &Tableaux, pairs: Vec<PyPair>) -> PyResult<Tableaux> {
    let pair = |(line, input, output, frequency)| Pair { line, input, output, frequency };
    let pairs: Vec<_> = pairs.into_iter().map(pair).collect();
    run(py, None, |_| praat::distribute(&tableaux.inner, &pairs)).map(Tableaux::from)
}
