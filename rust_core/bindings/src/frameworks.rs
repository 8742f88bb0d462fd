//! Evaluation under any framework.

use pyo3::prelude::*;
use wugd_engine::frameworks::{Framework, Sampling, acceptability, bounding};
use wugd_engine::notation::{Typed, parse_ranking};
use wugd_engine::too_large;

use crate::call::{BRIEF, Control, raise, run};
use crate::plain::Plain;
use crate::predictions::Predictions;
use crate::tableaux::Tableaux;

/// A framework with a value for each constraint.
#[pyclass(frozen, module = "wugd._core")]
pub struct Evaluator {
    pub framework: Framework,
    pub values: Vec<f64>,
    pub sampling: Sampling,
}

impl Evaluator {
    pub fn parts(&self) -> (&Framework, &[f64], Sampling) {
        (&self.framework, &self.values, self.sampling)
    }
}

#[pymethods]
impl Evaluator {
    #[new]
    fn new(
        framework: Plain<Framework>,
        values: Vec<f64>,
        samples: Option<usize>,
        seed: u64,
    ) -> PyResult<Self> {
        framework.0.check(&values, values.len()).map_err(raise)?;
        Ok(Self { framework: framework.0, values, sampling: Sampling { samples, seed } })
    }

    fn evaluate(
        &self,
        py: Python<'_>,
        tableaux: &Tableaux,
        control: Option<&Control>,
    ) -> PyResult<Predictions> {
        let found = run(py, control, |control| {
            if control.budget <= BRIEF && self.framework.may_take_long(&tableaux.inner) {
                return Err(too_large!("sampling or counting rankings needs a larger budget"));
            }
            self.framework.evaluate(&self.values, &tableaux.inner, self.sampling, control)
        })?;
        Ok(Predictions::evaluated(tableaux.inner.clone(), found))
    }

    fn pairwise_acceptability(
        &self,
        py: Python<'_>,
        tableaux: &Tableaux,
        control: Option<&Control>,
    ) -> PyResult<Vec<(f64, f64)>> {
        run(py, control, |control| {
            acceptability::pairwise(
                &self.framework,
                &self.values,
                &tableaux.inner,
                self.sampling,
                control,
            )
        })
    }
}

/// The names in a ranking such as `A >> B, C`, by stratum from the highest.
#[pyfunction]
pub fn split_ranking(text: &str) -> PyResult<Vec<Vec<&str>>> {
    let strata = parse_ranking(Typed::whole(text)).map_err(|fault| raise(fault.locate(text)))?;
    Ok(strata.iter().map(|stratum| stratum.iter().map(|name| name.text).collect()).collect())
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
) -> PyResult<Vec<(Vec<usize>, bool)>> {
    let found = run(py, control, |control| bounding::bounding(&tableaux.inner, control))?;
    Ok(found.into_iter().map(|parse| (parse.bounded_by, parse.wins_in_hg)).collect())
}
