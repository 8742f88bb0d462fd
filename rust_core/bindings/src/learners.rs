//! The learners other than batch MaxEnt.

use pyo3::prelude::*;
use wugd_engine::frameworks::Framework;
use wugd_engine::frameworks::a_priori::APriori;
use wugd_engine::learn::{noisy, online, ranking};
use wugd_engine::resample::Learner;

use crate::call::{Control, run};
use crate::plain::Plain;
use crate::tableaux::Tableaux;

#[pyfunction]
pub fn learn_online(
    py: Python<'_>,
    tableaux: &Tableaux,
    per_input: bool,
    framework: Plain<Framework>,
    settings: Plain<online::Settings>,
    schedule: Plain<online::Schedule>,
    control: Option<&Control>,
) -> PyResult<Plain<Vec<online::Run>>> {
    let tableaux = &tableaux.inner;
    let frequencies = &tableaux.counted(per_input);
    run(py, control, |control| {
        online::learn(&framework.0, tableaux, frequencies, &settings.0, &schedule.0, control)
            .map(Plain)
    })
}

#[pyfunction]
pub fn fit_noisy(
    py: Python<'_>,
    tableaux: &Tableaux,
    per_input: bool,
    framework: Plain<Framework>,
    settings: Plain<noisy::Settings>,
    control: Option<&Control>,
) -> PyResult<Plain<noisy::Fit>> {
    let tableaux = &tableaux.inner;
    let frequencies = &tableaux.counted(per_input);
    run(py, control, |control| {
        noisy::fit(&framework.0, tableaux, frequencies, &settings.0, control).map(Plain)
    })
}

#[pyfunction]
pub fn train(
    py: Python<'_>,
    tableaux: &Tableaux,
    per_input: bool,
    learner: Plain<Learner>,
    control: Option<&Control>,
) -> PyResult<(Vec<f64>, bool)> {
    run(py, control, |control| {
        let data = tableaux.inner.with_frequencies(tableaux.inner.counted(per_input).into())?;
        learner.0.train(&data, 0, control)
    })
}

#[pyfunction]
pub fn rank(
    py: Python<'_>,
    tableaux: &Tableaux,
    settings: Plain<ranking::Settings>,
    control: Option<&Control>,
) -> PyResult<Plain<ranking::Ranking>> {
    run(py, control, |control| ranking::rank(&tableaux.inner, &settings.0, control).map(Plain))
}

#[pyfunction]
pub fn ranking_posterior(
    py: Python<'_>,
    tableaux: &Tableaux,
    a_priori: Vec<(usize, usize)>,
    error_rate: f64,
    control: Option<&Control>,
) -> PyResult<Plain<Vec<ranking::bayesian::Hypothesis>>> {
    run(py, control, |control| {
        let a_priori = APriori::new(&a_priori, tableaux.inner.constraints())?;
        ranking::bayesian::posterior(&tableaux.inner, &a_priori, error_rate, control).map(Plain)
    })
}

#[pyfunction]
pub fn best_strata(
    py: Python<'_>,
    tableaux: &Tableaux,
    a_priori: Vec<(usize, usize)>,
    seed: u64,
    control: Option<&Control>,
) -> PyResult<Plain<ranking::strata::BestStrata>> {
    run(py, control, |control| {
        let a_priori = APriori::new(&a_priori, tableaux.inner.constraints())?;
        ranking::strata::search(&tableaux.inner, &a_priori, seed, control).map(Plain)
    })
}
