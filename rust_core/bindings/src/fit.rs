//! Batch MaxEnt.

use pyo3::prelude::*;
use wugd_engine::invalid;
use wugd_engine::learn::batch::{self, Assumption, Basis, Covariance, Finding, Restarts};
use wugd_engine::optimize::{Method, Stop};

use crate::call::{Control, raise, run};
use crate::tableaux::Tableaux;

const METHODS: [(&str, Method); 3] =
    [("lbfgs", Method::Lbfgs), ("cg", Method::ConjugateGradient), ("newton", Method::Newton)];

/// One value, or none, per constraint.
type PerConstraint = Vec<Option<f64>>;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    mu: PerConstraint,
    sigma: PerConstraint,
    fixed: PerConstraint,
    start: PerConstraint,
    bias: PerConstraint,
    restarts: Option<usize>,
    seed: u64,
    pub per_input: bool,
    allow_negative: bool,
    temperature: f64,
    method: Option<String>,
    max_iterations: usize,
}

#[derive(IntoPyObject)]
pub struct Fit {
    weights: Vec<f64>,
    log_likelihood: f64,
    objective: f64,
    tokens: f64,
    method: &'static str,
    iterations: usize,
    stopped: &'static str,
    findings: Vec<(&'static str, Vec<usize>)>,
    has_hidden_structure: bool,
    start: Vec<f64>,
    objectives: Vec<f64>,
    no_errors_because: Option<String>,
}

#[pyfunction]
pub fn fit(
    py: Python<'_>,
    tableaux: &Tableaux,
    settings: Settings,
    control: Option<&Control>,
) -> PyResult<Fit> {
    let (per_input, settings) = (settings.per_input, settings.for_engine().map_err(raise)?);
    run(py, control, |control| {
        let packed = tableaux.packed(per_input, control)?;
        let fit = batch::fit(&tableaux.inner, packed, &settings, control)?;
        let is_unbounded = fit.is_unbounded();
        Ok(Fit {
            weights: fit.weights,
            log_likelihood: fit.log_likelihood,
            objective: fit.objective,
            tokens: packed.tokens,
            method: METHODS.iter().find(|(_, method)| *method == fit.method).map_or("", |m| m.0),
            iterations: fit.iterations,
            stopped: match fit.stop {
                Stop::Converged | Stop::Stalled if is_unbounded => "unbounded",
                stop => stop.name(),
            },
            findings: fit.findings.into_iter().map(describe).collect(),
            has_hidden_structure: packed.has_hidden_structure,
            start: fit.start,
            objectives: fit.objectives,
            no_errors_because: Covariance::obstacle(packed),
        })
    })
}

#[derive(IntoPyObject)]
pub struct Spread {
    standard_errors: Vec<Option<f64>>,
    rank: usize,
    covariances: Vec<Vec<Option<f64>>>,
}

#[pyfunction]
pub fn covariance(
    py: Python<'_>,
    tableaux: &Tableaux,
    settings: Settings,
    weights: Vec<f64>,
    among: Vec<usize>,
    control: Option<&Control>,
) -> PyResult<Option<Spread>> {
    let (per_input, settings) = (settings.per_input, settings.for_engine().map_err(raise)?);
    run(py, control, |control| {
        let packed = tableaux.packed(per_input, control)?;
        let found = Covariance::at(&tableaux.inner, packed, &settings, &weights, control)?;
        Ok(found.map(|found| {
            let scaled = |cell: Option<f64>| Some(cell? * settings.temperature.powi(2));
            let row = |&k: &usize| found.row(k, &among).into_iter().map(scaled).collect();
            let error = |k| Some(found.error(k)? * settings.temperature);
            Spread {
                standard_errors: (0..weights.len()).map(error).collect(),
                rank: found.rank,
                covariances: among.iter().map(row).collect(),
            }
        }))
    })
}

/// A constraint, its standard error, its interval's ends, χ², and what those three rest on.
type Interval = (usize, Option<f64>, f64, f64, f64, &'static str);

#[pyfunction]
pub fn intervals(
    py: Python<'_>,
    tableaux: &Tableaux,
    settings: Settings,
    weights: Vec<f64>,
    control: Option<&Control>,
) -> PyResult<Vec<Interval>> {
    let (per_input, settings) = (settings.per_input, settings.for_engine().map_err(raise)?);
    run(py, control, |control| {
        let packed = tableaux.packed(per_input, control)?;
        let found = Covariance::at(&tableaux.inner, packed, &settings, &weights, control)?;
        let Some(covariance) = found else { return Ok(Vec::new()) };
        let errors = Vec::from_iter((0..weights.len()).map(|k| covariance.error(k)));
        let row = |(k, interval): (usize, Option<batch::Interval>)| {
            let batch::Interval { low, high, chi_squared, basis } = interval?;
            let basis = match basis {
                Basis::Quadratic => "quadratic",
                Basis::Refitted => "refitted",
                Basis::Approximate => "approximate",
            };
            let error = errors[k].map(|error| error * settings.temperature);
            Some((k, error, low, high, chi_squared, basis))
        };
        let listed = (&*tableaux.inner, &*tableaux.inner.counted(per_input));
        let intervals = batch::intervals(listed, packed, &settings, &weights, covariance, control)?;
        Ok(intervals.into_iter().enumerate().filter_map(row).collect())
    })
}

#[pyclass(frozen, module = "wugd._core")]
pub struct Submodel {
    inner: batch::Submodel,
    tableaux: Py<Tableaux>,
    per_input: bool,
}

#[pymethods]
impl Submodel {
    #[new]
    fn new(
        py: Python<'_>,
        tableaux: Py<Tableaux>,
        settings: Settings,
        is_kept: Vec<bool>,
        weights: Vec<f64>,
        control: Option<&Control>,
    ) -> PyResult<Self> {
        let (per_input, settings) = (settings.per_input, settings.for_engine().map_err(raise)?);
        let inner = run(py, control, |control| {
            let packed = tableaux.get().packed(per_input, control)?;
            batch::Submodel::new(packed, &settings, is_kept, &weights, control)
        })?;
        Ok(Self { inner, tableaux, per_input })
    }

    #[getter]
    fn log_likelihood(&self) -> f64 {
        self.inner.log_likelihood
    }

    #[getter]
    fn converged(&self) -> bool {
        self.inner.stop == Stop::Converged
    }

    fn toggled(
        &self,
        py: Python<'_>,
        changed: Vec<usize>,
        is_next: bool,
        control: Option<&Control>,
    ) -> PyResult<Self> {
        let inner = run(py, control, |control| {
            let packed = self.tableaux.get().packed(self.per_input, control)?;
            self.inner.toggled(packed, &changed, is_next, control)
        })?;
        Ok(Self { inner, tableaux: self.tableaux.clone_ref(py), per_input: self.per_input })
    }

    fn most_gains(&self, py: Python<'_>, control: Option<&Control>) -> PyResult<Vec<f64>> {
        run(py, control, |control| {
            self.inner.most_gains(self.tableaux.get().packed(self.per_input, control)?, control)
        })
    }
}

fn describe(finding: Finding) -> (&'static str, Vec<usize>) {
    match finding {
        Finding::NeverViolated(constraints) => ("never_violated", constraints),
        Finding::NeverDecisive(constraints) => ("never_decisive", constraints),
        Finding::Duplicates(constraints) => ("duplicates", constraints),
        Finding::Unbounded(constraints) => ("unbounded", constraints),
        Finding::Undetermined(constraints) => ("undetermined", constraints),
    }
}

impl Settings {
    pub fn for_engine(self) -> wugd_engine::Result<batch::Settings> {
        let method = self.method.map(|name| {
            let known = METHODS.iter().find(|(known, _)| *known == name);
            known.map(|method| method.1).ok_or_else(|| invalid!("there is no method '{name}'"))
        });
        let assume = |k: usize| {
            let of = |values: &PerConstraint| values.get(k).copied().flatten();
            Assumption {
                mu: of(&self.mu).unwrap_or(0.0),
                sigma: of(&self.sigma),
                fixed: of(&self.fixed),
                start: of(&self.start),
                bias: of(&self.bias).unwrap_or(0.0),
            }
        };
        Ok(batch::Settings {
            assumptions: (0..self.mu.len()).map(assume).collect(),
            restarts: Restarts { count: self.restarts, seed: self.seed },
            allow_negative: self.allow_negative,
            temperature: self.temperature,
            method: method.transpose()?,
            max_iterations: self.max_iterations,
        })
    }
}
