//! Wug words, power and adaptive items.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use wugd_engine::design::{self, Curves, Design, Rehearsal, Rivals, Weights};
use wugd_engine::resample;

use crate::call::{Control, borrow, run};
use crate::encode::Probabilities;
use crate::grammar::Grammar;
use crate::plain::Plain;
use crate::predictions::{MaxEnt, Predictions};
use crate::tableaux::Tableaux;

#[pyclass(frozen, module = "wugd._core")]
pub struct WugMaker(design::WugMaker);

#[pymethods]
impl WugMaker {
    #[new]
    fn new(
        py: Python<'_>,
        grammar: &Grammar,
        design: Plain<Design>,
        control: Option<&Control>,
    ) -> PyResult<Self> {
        run(py, control, |control| design::WugMaker::new(&grammar.0, design.0, control)).map(Self)
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    fn batch(
        &self,
        py: Python<'_>,
        seed: u64,
        number: u64,
        control: Option<&Control>,
    ) -> PyResult<Vec<Vec<String>>> {
        run(py, control, |control| self.0.batch(seed, number, control))
    }
}

#[pyclass(frozen, module = "wugd._core")]
pub struct Experiments(resample::Experiments);

#[pymethods]
impl Experiments {
    #[new]
    fn new(
        py: Python<'_>,
        items: &Tableaux,
        grammar: &MaxEnt,
        control: Option<&Control>,
    ) -> PyResult<Self> {
        run(py, control, |it| resample::Experiments::new(&items.inner, &grammar.0, it)).map(Self)
    }

    fn statistics(
        &self,
        py: Python<'_>,
        constraint: usize,
        trials: u64,
        runs: usize,
        seed: u64,
        control: Option<&Control>,
    ) -> PyResult<Vec<f64>> {
        run(py, control, |control| self.0.statistics(constraint, trials, runs, seed, control))
    }
}

enum Aimed {
    Weights(design::Adviser<Weights>),
    Rivals(design::Adviser<Rivals>),
}

#[pyclass(frozen, module = "wugd._core")]
pub struct Adviser(Aimed);

#[pymethods]
impl Adviser {
    #[staticmethod]
    fn for_weights(
        py: Python<'_>,
        pool: &Tableaux,
        weights: Vec<f64>,
        temperature: f64,
        sigma: f64,
        truth: Option<Vec<f64>>,
        control: Option<&Control>,
    ) -> PyResult<Self> {
        run(py, control, |control| {
            let adviser =
                Weights::adviser(&pool.inner, weights, temperature, sigma, truth, control);
            Ok(Self(Aimed::Weights(adviser?)))
        })
    }

    #[staticmethod]
    fn for_rivals(
        py: Python<'_>,
        predictions: Vec<Py<Predictions>>,
        control: Option<&Control>,
    ) -> PyResult<Self> {
        run(py, control, |control| {
            let models = predictions.iter().map(Py::get).map(|model| {
                let outputs = 0..model.tableaux.output_count();
                (&*model.tableaux, outputs.map(|output| model.probability(output)).collect())
            });
            Ok(Self(Aimed::Rivals(Rivals::adviser(&Vec::from_iter(models), control)?)))
        })
    }

    fn next(
        &self,
        py: Python<'_>,
        responses: Vec<((PyBackedStr, PyBackedStr), f64)>,
        seen: Vec<PyBackedStr>,
        count: usize,
        seed: u64,
        control: Option<&Control>,
    ) -> PyResult<Vec<&str>> {
        let responses = responses.iter().map(|((input, choice), n)| (&**input, &**choice, *n));
        let (responses, seen) = (Vec::from_iter(responses), borrow(&seen));
        run(py, control, |control| match &self.0 {
            Aimed::Weights(adviser) => adviser.next(&responses, &seen, count, seed, control),
            Aimed::Rivals(adviser) => adviser.next(&responses, &seen, count, seed, control),
        })
    }

    fn rehearse(
        &self,
        py: Python<'_>,
        plan: Plain<Rehearsal>,
        control: Option<&Control>,
    ) -> PyResult<Plain<Curves>> {
        let curves = run(py, control, |control| match &self.0 {
            Aimed::Weights(adviser) => adviser.rehearse(&plan.0, control),
            Aimed::Rivals(adviser) => adviser.rehearse(&plan.0, control),
        });
        curves.map(Plain)
    }
}
