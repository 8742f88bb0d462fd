//! Evaluation under any framework. Settings arrive, and results leave, as plain dictionaries.

use pyo3::prelude::*;
use wugd_engine::frameworks::{Evaluation, Framework, Sampling, acceptability, bounding};

use crate::call::{Control, run};
use crate::plain::Plain;
use crate::tableaux::Tableaux;

#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    tableaux: &Tableaux,
    framework: Plain<Framework>,
    values: Vec<f64>,
    sampling: Plain<Sampling>,
    control: Option<&Control>,
) -> PyResult<Plain<Evaluation>> {
    run(py, control, |control| framework.0.evaluate(&values, &tableaux.inner, sampling.0, control))
        .map(Plain)
}

#[pyfunction]
pub fn pairwise_acceptability(
    py: Python<'_>,
    tableaux: &Tableaux,
    framework: Plain<Framework>,
    values: Vec<f64>,
    sampling: Plain<Sampling>,
    control: Option<&Control>,
) -> PyResult<Vec<(f64, f64)>> {
    run(py, control, |control| {
        acceptability::pairwise(&framework.0, &values, &tableaux.inner, sampling.0, control)
    })
}

#[pyfunction]
pub fn fringes_needed(
    py: Python<'_>,
    tableaux: &Tableaux,
    cores: Vec<(f64, f64)>,
    fringes: Vec<f64>,
    control: Option<&Control>,
) -> PyResult<Vec<Option<usize>>> {
    run(py, control, |control| {
        acceptability::fringes_needed(&cores, &fringes, &tableaux.inner, control)
    })
}

#[pyfunction]
pub fn harmonic_bounding(
    py: Python<'_>,
    tableaux: &Tableaux,
    control: Option<&Control>,
) -> PyResult<Plain<Vec<bounding::Bounding>>> {
    run(py, control, |control| bounding::bounding(&tableaux.inner, control)).map(Plain)
}
