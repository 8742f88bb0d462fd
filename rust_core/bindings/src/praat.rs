//! Praat's grammars, and the distributions that give tableaux their frequencies.

use pyo3::prelude::*;
use wugd_engine::readers::praat::{self, ObservedPair};

use crate::call::{Control, run};
use crate::tableaux::Tableaux;

type PyPair = (usize, String, String, f64);

#[derive(IntoPyObject)]
pub struct OtGrammar {
    tableaux: Tableaux,
    strategy: String,
    leak: f64,
    rankings: Vec<f64>,
    plasticities: Vec<f64>,
    fixed_rankings: Vec<(usize, usize)>,
}

#[pyfunction]
pub fn read_praat_grammar(
    py: Python<'_>,
    text: &[u8],
    name: Option<&str>,
    split_at_arrow: bool,
    control: Option<&Control>,
) -> PyResult<OtGrammar> {
    let praat::OtGrammar { tableaux, strategy, leak, rankings, plasticities, fixed_rankings } =
        run(py, control, |control| praat::read_grammar(text, name, split_at_arrow, control))?;
    Ok(OtGrammar {
        tableaux: tableaux.into(),
        strategy,
        leak,
        rankings,
        plasticities,
        fixed_rankings,
    })
}

#[pyfunction]
pub fn read_praat_pairs(py: Python<'_>, text: &[u8], name: Option<&str>) -> PyResult<Vec<PyPair>> {
    let pairs = run(py, None, |_| praat::read_pairs(text, name))?;
    Ok(pairs.into_iter().map(|pair| (pair.line, pair.input, pair.output, pair.frequency)).collect())
}

#[pyfunction]
pub fn distribute(py: Python<'_>, tableaux: &Tableaux, pairs: Vec<PyPair>) -> PyResult<Tableaux> {
    let pair = |(line, input, output, frequency)| ObservedPair { line, input, output, frequency };
    let pairs: Vec<_> = pairs.into_iter().map(pair).collect();
    run(py, None, |_| praat::distribute(&tableaux.inner, &pairs)).map(Tableaux::from)
}
