//! The search for contexts that a grammar has missed.

use pyo3::prelude::*;
use wugd_engine::environments::{self, Found, Plan, Search, Test};

use crate::call::{Control, run};
use crate::grammar::{Grammar, Table};
use crate::plain::Plain;
use crate::tableaux::Tableaux;

#[pyclass(frozen, module = "wugd._core")]
pub struct EnvironmentSearch(Search);

#[pymethods]
impl EnvironmentSearch {
    #[new]
    fn new(
        py: Python<'_>,
        probing: &Grammar,
        words: Table,
        tableaux: &Tableaux,
        plan: Plain<Plan>,
        control: Option<&Control>,
    ) -> PyResult<Self> {
        run(py, control, |control| {
            words.lend(|list| Search::new(&probing.0, list, &tableaux.inner, &plan.0, control))
        })
        .map(Self)
    }

    #[getter]
    fn context_counts(&self) -> Vec<usize> {
        self.0.context_counts()
    }

    fn run(
        &self,
        py: Python<'_>,
        tableaux: &Tableaux,
        test: Plain<Test>,
        control: Option<&Control>,
    ) -> PyResult<Plain<Found>> {
        run(py, control, |control| self.0.run(&tableaux.inner, &test.0, control).map(Plain))
    }
}

#[pyfunction]
pub fn inputs_decided(py: Python<'_>, tableaux: &Tableaux) -> Vec<usize> {
    py.detach(|| environments::decided(&tableaux.inner))
}
