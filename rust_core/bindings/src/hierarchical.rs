//! Hierarchical MaxEnt.

use std::sync::Arc;

use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use wugd_engine::learn::batch;
use wugd_engine::learn::hierarchical::{self, Deviations, Effect, Fit, Loo, Model, Sampling};
use wugd_engine::tableau;

use crate::call::{Control, raise, run};
use crate::fit::Settings;
use crate::plain::Plain;
use crate::predictions::{MaxEnt, Predictions};
use crate::tableaux::Tableaux;

type Array<'py, T> = PyReadonlyArray1<'py, T>;

fn copy<T: Element + Clone>(array: &Array<T>) -> Vec<T> {
    array.as_array().to_vec()
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Grouping<'py> {
    levels: Array<'py, u32>,
    slopes: Vec<usize>,
    kinds: Option<Array<'py, u32>>,
    correlated: bool,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Terms<'py> {
    groupings: Vec<Grouping<'py>>,
    effects: Plain<Vec<Effect>>,
    sd_sigma: Option<f64>,
}

/// What a [`Model`] borrows, apart from the trials.
struct Parts(Vec<hierarchical::Grouping>, Vec<Effect>, Option<f64>, batch::Settings);

impl Parts {
    fn new(terms: Terms, settings: Settings) -> PyResult<Self> {
        let grouping = |it: Grouping| hierarchical::Grouping {
            levels: copy(&it.levels),
            slopes: it.slopes,
            kinds: it.kinds.as_ref().map(copy),
            correlated: it.correlated,
        };
        let groupings = terms.groupings.into_iter().map(grouping).collect();
        Ok(Self(groupings, terms.effects.0, terms.sd_sigma, settings.for_engine().map_err(raise)?))
    }

    fn model<'a>(&'a self, Trials { tableaux, trials }: &'a Trials) -> Model<'a> {
        let Self(groupings, effects, sd_sigma, settings) = self;
        Model { tableaux, trials, groupings, effects, settings, sd_sigma: *sd_sigma }
    }
}

#[derive(IntoPyObject)]
pub struct Posterior<'py> {
    draws: Bound<'py, PyArray1<f64>>,
    diverged: Bound<'py, PyArray1<bool>>,
    deviations: Plain<Vec<Deviations>>,
    loo: Plain<Loo>,
    log_likelihood: f64,
    objective: f64,
}

#[pyclass(frozen, module = "wugd._core")]
pub struct Trials {
    tableaux: Arc<tableau::Tableaux>,
    trials: hierarchical::Trials,
}

#[pymethods]
impl Trials {
    #[new]
    fn new(
        tableaux: &Tableaux,
        outputs: Array<u32>,
        counts: Array<f64>,
        ratings: Option<Array<u32>>,
        covariates: Vec<Array<f64>>,
    ) -> Self {
        let trials = hierarchical::Trials {
            outputs: copy(&outputs),
            counts: copy(&counts),
            ratings: ratings.as_ref().map(copy),
            covariates: covariates.iter().map(copy).collect(),
        };
        Self { tableaux: tableaux.inner.clone(), trials }
    }

    fn typical_marks(&self) -> PyResult<Vec<f64>> {
        hierarchical::typical_marks(&self.tableaux, &self.trials).map_err(raise)
    }

    fn fit(
        &self,
        py: Python<'_>,
        terms: Terms,
        settings: Settings,
        errors: bool,
        control: Option<&Control>,
    ) -> PyResult<Plain<Fit>> {
        let parts = Parts::new(terms, settings)?;
        run(py, control, |control| hierarchical::fit(parts.model(self), errors, control)).map(Plain)
    }

    fn sample<'py>(
        &self,
        py: Python<'py>,
        terms: Terms,
        settings: Settings,
        sampling: Plain<Sampling>,
        control: Option<&Control>,
    ) -> PyResult<Posterior<'py>> {
        let parts = Parts::new(terms, settings)?;
        let found = run(py, control, |control| {
            hierarchical::sample(parts.model(self), sampling.0, control)
        })?;
        Ok(Posterior {
            draws: PyArray1::from_vec(py, found.draws),
            diverged: PyArray1::from_vec(py, found.diverged),
            deviations: Plain(found.deviations),
            loo: Plain(found.loo),
            log_likelihood: found.log_likelihood,
            objective: found.objective,
        })
    }

    fn score_products<'py>(
        &self,
        py: Python<'py>,
        clusters: Array<u32>,
        maxent: &MaxEnt,
        control: Option<&Control>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let clusters = copy(&clusters);
        let products = run(py, control, |control| {
            hierarchical::score_products(
                &self.tableaux,
                &self.trials,
                &clusters,
                &maxent.0,
                control,
            )
        })?;
        Ok(PyArray1::from_vec(py, products))
    }
}

#[pyfunction]
pub fn averaged_predictions(
    py: Python<'_>,
    tableaux: &Tableaux,
    harmonies: Array<f64>,
    loadings: Array<f64>,
    control: Option<&Control>,
) -> PyResult<Predictions> {
    let (harmonies, loadings) = (copy(&harmonies), copy(&loadings));
    let logs = run(py, control, |control| {
        hierarchical::averaged(&tableaux.inner, &harmonies, &loadings, control)
    })?;
    Ok(Predictions::new(tableaux.inner.clone(), logs))
}
