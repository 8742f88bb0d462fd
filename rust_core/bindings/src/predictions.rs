//! Tableaux with a probability for each output.

use std::iter::repeat_n;
use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString};
use wugd_engine::frameworks::{Evaluation, maxent};
use wugd_engine::tableau;

use crate::call::{Control, raise, run};
use crate::encode::{self, Probabilities};
use crate::tableaux::Tableaux;

#[pyclass(frozen, module = "wugd._core")]
pub struct MaxEnt(pub maxent::MaxEnt);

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
        Ok(Predictions::new(tableaux.inner.clone(), logs))
    }
}

#[pyclass(frozen, module = "wugd._core")]
pub struct Predictions {
    pub tableaux: Arc<tableau::Tableaux>,
    /// By output.
    pub log_probabilities: Vec<f64>,
    /// Where probabilities were counted or sampled, and logarithms would only blur them.
    pub evaluation: Option<Evaluation>,
    /// The tableaux that list only some of their outputs, in rising order.
    pub partial: Vec<usize>,
    /// Those of them that may leave out a likelier output than one that they list.
    pub unproven: Vec<usize>,
}

impl Predictions {
    pub fn new(tableaux: Arc<tableau::Tableaux>, log_probabilities: Vec<f64>) -> Self {
        Self {
            tableaux,
            log_probabilities,
            evaluation: None,
            partial: Vec::new(),
            unproven: Vec::new(),
        }
    }

    pub fn evaluated(tableaux: Arc<tableau::Tableaux>, found: Evaluation) -> Self {
        let logs = found.probabilities.iter().map(|p| p.ln()).collect();
        Self { evaluation: Some(found), ..Self::new(tableaux, logs) }
    }
}

impl Probabilities for Predictions {
    fn tableaux(&self) -> &tableau::Tableaux {
        &self.tableaux
    }

    #[inline]
    fn remainder(&self, tableau: usize) -> Option<f64> {
        self.partial.binary_search(&tableau).ok()?;
        let listed: f64 = self.tableaux.outputs(tableau).map(|it| self.probability(it)).sum();
        Some((1.0 - listed).max(0.0))
    }

    #[inline]
    fn is_unproven(&self, tableau: usize) -> bool {
        self.unproven.binary_search(&tableau).is_ok()
    }

    #[inline]
    fn probability(&self, output: usize) -> f64 {
        match &self.evaluation {
            Some(evaluation) => evaluation.probabilities[output],
            None => self.log_probabilities[output].exp(),
        }
    }

    #[inline]
    fn standard_error(&self, output: usize) -> Option<f64> {
        let sampled = self.evaluation.as_ref().filter(|evaluation| evaluation.samples > 0);
        sampled.map(|evaluation| evaluation.standard_errors[output])
    }
}

#[pymethods]
impl Predictions {
    #[getter]
    fn probabilities<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_iter(py, (0..self.log_probabilities.len()).map(|o| self.probability(o)))
    }

    #[getter]
    fn samples(&self) -> Option<usize> {
        self.evaluation.as_ref().map(|evaluation| evaluation.samples).filter(|&count| count > 0)
    }

    fn top(&self, count: usize) -> PyResult<Self> {
        let (all, mut builder, mut kept) =
            (&*self.tableaux, tableau::Builder::default(), Vec::new());
        for tableau in 0..all.len() {
            let mut outputs: Vec<_> = all.outputs(tableau).collect();
            outputs
                .sort_by(|&a, &b| self.log_probabilities[b].total_cmp(&self.log_probabilities[a]));
            outputs.truncate(count);
            builder.input(all.input(tableau));
            outputs
                .iter()
                .for_each(|&it| builder.candidate(all.output(it), all.frequencies()[it], []));
            kept.extend(outputs);
        }
        let of_kept =
            |values: &[f64]| kept.iter().filter_map(|&it| values.get(it).copied()).collect();
        let evaluation = self.evaluation.as_ref().map(|found| Evaluation {
            probabilities: of_kept(&found.probabilities),
            standard_errors: of_kept(&found.standard_errors),
            samples: found.samples,
        });
        Ok(Self {
            tableaux: Arc::new(builder.finish(Vec::new()).map_err(raise)?),
            log_probabilities: of_kept(&self.log_probabilities),
            evaluation,
            partial: (0..all.len()).collect(),
            unproven: self.unproven.clone(),
        })
    }

    fn log_likelihood(&self, per_input: bool) -> f64 {
        maxent::log_likelihood(&self.tableaux.counted(per_input), &self.log_probabilities)
    }

    fn table<'py>(&self, py: Python<'py>, with_frequencies: bool) -> PyResult<Bound<'py, PyDict>> {
        let (tableaux, columns) = (&*self.tableaux, PyDict::new(py));
        let outputs = || 0..tableaux.output_count();
        let inputs = (0..tableaux.len()).flat_map(|tableau| {
            repeat_n(PyString::new(py, tableaux.input(tableau)), tableaux.outputs(tableau).len())
        });
        columns.set_item("input", Vec::from_iter(inputs))?;
        columns.set_item("output", Vec::from_iter(outputs().map(|it| tableaux.output(it))))?;
        columns
            .set_item("probability", Vec::from_iter(outputs().map(|it| self.probability(it))))?;
        if with_frequencies {
            columns.set_item("frequency", tableaux.frequencies())?;
        }
        if let Some(errors) =
            outputs().map(|it| self.standard_error(it)).collect::<Option<Vec<_>>>()
        {
            columns.set_item("standard_error", errors)?;
        }
        Ok(columns)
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
