//! Tableaux with a probability for each output.

use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use wugd_engine::frameworks::maxent;
use wugd_engine::tableau;

use crate::call::{Control, raise, run};
use crate::encode;
use crate::tableaux::Tableaux;

#[pyclass(frozen, module = "wugd._core")]
pub struct MaxEnt(maxent::MaxEnt);

#[pymethods]
impl MaxEnt {
    #[new]
    fn new(weights: Vec<f64>, temperature: f64) -> PyResult<Self> {
        maxent::MaxEnt::new(&weights, temperature).map(Self).map_err(raise)
    }

    fn evaluate(
        &self,
        py: Python<'_>,
        tableaux: &Tableaux,
        control: Option<&Control>,
    ) -> PyResult<Predictions> {
        let logs = run(py, control, |control| self.0.log_probabilities(&tableaux.inner, control))?;
        Ok(Predictions { tableaux: tableaux.inner.clone(), log_probabilities: logs })
    }
}

#[pyclass(frozen, module = "wugd._core")]
pub struct Predictions {
    pub tableaux: Arc<tableau::Tableaux>,
    /// By output.
    pub log_probabilities: Vec<f64>,
}

#[pymethods]
impl Predictions {
    #[getter]
    fn probabilities<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_iter(py, self.log_probabilities.iter().map(|log| log.exp()))
    }

    fn log_likelihood(&self, per_input: bool) -> f64 {
        let shares = per_input.then(|| self.tableaux.frequencies_per_input());
        let frequencies = shares.as_deref().unwrap_or(self.tableaux.frequencies());
        maxent::log_likelihood(frequencies, &self.log_probabilities)
    }

    fn json<'py>(&self, py: Python<'py>, with_frequencies: bool) -> Bound<'py, PyBytes> {
        encode::bytes(py, &self.tableaux, |out| {
            encode::json::predictions(self, with_frequencies, out)
        })
    }

    fn protobuf<'py>(&self, py: Python<'py>, with_frequencies: bool) -> Bound<'py, PyBytes> {
        encode::bytes(py, &self.tableaux, |out| {
            encode::protobuf::predictions(self, with_frequencies, out)
        })
    }
}
