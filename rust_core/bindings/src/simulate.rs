//! Simulations of many learners.

use pyo3::prelude::*;
use wugd_engine::simulate::{Design, Simulation, Summary};

use crate::call::{Control, run};
use crate::plain::Plain;
use crate::tableaux::Tableaux;

#[pyfunction]
pub fn simulate(
    py: Python<'_>,
    tableaux: &Tableaux,
    design: Plain<Design>,
    control: Option<&Control>,
) -> PyResult<Plain<Summary>> {
    run(py, control, |control| Simulation::new(&tableaux.inner, &design.0)?.run(control).map(Plain))
}

#[pyfunction]
pub fn simulation_seconds(
    py: Python<'_>,
    tableaux: &Tableaux,
    design: Plain<Design>,
    control: Option<&Control>,
) -> PyResult<f64> {
    run(py, control, |_| Ok(Simulation::new(&tableaux.inner, &design.0)?.seconds_per_run()))
}
