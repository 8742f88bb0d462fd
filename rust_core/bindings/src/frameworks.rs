//! Evaluation under any framework.

use pyo3::prelude::*;
use wugd_engine::frameworks::{Framework, Sampling, acceptability, bounding};
use wugd_engine::too_large;

use crate::call::{BRIEF, Control, raise, run};
use crate::plain::Plain;
use crate::predictions::Predictions;
use crate::tableaux::Tableaux;

/// A framework with a value for each constraint.
#[pyclass(frozen, module = "wugd._core")]
pub struct Evaluator {
    framework: Framework,
    values: Vec<f64>,
    sampling: Sampling,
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
        let log_probabilities = found.probabilities.iter().map(|p| p.ln()).collect();
        let predictions = Predictions::new(tableaux.inner.clone(), log_probabilities);
        Ok(Predictions { evaluation: Some(found), ..predictions })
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
