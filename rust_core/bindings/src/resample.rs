//! The bootstrap, simulated experiments and cross-validation.

use std::ops::Range;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use wugd_engine::invalid;
use wugd_engine::resample::{self, Learner, Response, Scores, Unit, Units};

use crate::call::{Control, raise, run};
use crate::fit::Settings;
use crate::plain::Plain;
use crate::predictions::MaxEnt;
use crate::tableaux::Tableaux;

type Numbers<'py> = Bound<'py, PyArray1<f64>>;
type Places<'py> = Bound<'py, PyArray1<usize>>;
type Scored<'py> = (Numbers<'py>, Numbers<'py>, usize);

#[pyfunction]
pub fn outline(data: &Tableaux) -> PyResult<Tableaux> {
    let outline = resample::outline(&data.inner, &data.lattices).map_err(raise)?;
    Ok(Arc::unwrap_or_clone(outline).into())
}

#[pyclass(frozen, module = "wugd._core")]
pub struct Pool {
    pool: resample::MergedTableaux,
    units: Units,
}

#[pymethods]
impl Pool {
    #[new]
    fn new(
        py: Python<'_>,
        tableaux: &Tableaux,
        per_input: bool,
        unit: &str,
        participants: Vec<Vec<usize>>,
    ) -> PyResult<Self> {
        let choices = |outputs: Vec<usize>| {
            outputs.into_iter().map(|output| Response { output, frequency: 1.0 }).collect()
        };
        let unit = match unit {
            "token" => Unit::Token,
            "input" => Unit::Input,
            _ => Unit::Participant(participants.into_iter().map(choices).collect()),
        };
        run(py, None, |_| {
            let pool =
                resample::MergedTableaux::new(&tableaux.inner, &tableaux.lattices, per_input)?;
            Ok(Self { units: Units::new(&pool, unit)?, pool })
        })
    }

    #[getter]
    fn units(&self) -> u64 {
        self.units.count()
    }

    #[getter]
    fn size(&self) -> usize {
        self.pool.size()
    }

    fn estimates<'py>(
        &self,
        py: Python<'py>,
        settings: Settings,
        control: Option<&Control>,
    ) -> PyResult<Numbers<'py>> {
        let found = run(py, control, |it| self.pool.estimates(&settings.for_engine()?, it))?;
        Ok(found.into_pyarray(py))
    }

    fn trading_off(
        &self,
        py: Python<'_>,
        settings: Settings,
        control: Option<&Control>,
    ) -> PyResult<Vec<bool>> {
        run(py, control, |it| self.pool.trading_off(&settings.for_engine()?, it))
    }

    fn replicates<'py>(
        &self,
        py: Python<'py>,
        settings: Settings,
        grammar: Option<&MaxEnt>,
        numbers: (u64, u64),
        control: Option<&Control>,
    ) -> PyResult<Numbers<'py>> {
        let found = run(py, control, |control| {
            let (settings, numbers) = (settings.for_engine()?, numbers.0..numbers.1);
            match grammar {
                Some(grammar) => self.pool.simulate(&grammar.0, &settings, numbers, control),
                None => self.pool.bootstrap(&self.units, &settings, numbers, control),
            }
        })?;
        Ok(found.into_pyarray(py))
    }
}

#[pyclass(frozen, module = "wugd._core")]
pub struct Folds {
    pool: Py<Pool>,
    folds: resample::Folds,
}

#[pymethods]
impl Folds {
    #[new]
    fn new(
        py: Python<'_>,
        pool: Py<Pool>,
        count: Option<usize>,
        seed: Option<u64>,
    ) -> PyResult<Self> {
        let units = &pool.get().units;
        let folds = run(py, None, |_| match count {
            Some(count) => resample::Folds::deal(units, count, seed),
            None => Ok(resample::Folds::leave_one_out(units)),
        })?;
        Ok(Self { pool, folds })
    }

    fn __len__(&self) -> usize {
        self.folds.held_out.len()
    }

    #[getter]
    fn copies(&self) -> Vec<u64> {
        self.folds.copies.clone()
    }

    fn responses<'py>(&self, py: Python<'py>) -> (Places<'py>, Places<'py>, Numbers<'py>) {
        let folds = self.folds.held_out.iter().enumerate();
        let all = folds.flat_map(|(fold, held)| held.iter().map(move |it| (fold, it)));
        let (folds, (outputs, frequencies)): (Vec<_>, (Vec<_>, Vec<_>)) =
            all.map(|(fold, it)| (fold, (it.output, it.frequency))).unzip();
        (folds.into_pyarray(py), outputs.into_pyarray(py), frequencies.into_pyarray(py))
    }

    fn log_probabilities<'py>(&self, py: Python<'py>, grammar: &MaxEnt) -> PyResult<Numbers<'py>> {
        let outputs = Vec::from_iter(self.folds.held_out.iter().flatten().map(|it| it.output));
        let pool = &self.pool.get().pool;
        Ok(run(py, None, |_| pool.log_probabilities(&grammar.0, &outputs))?.into_pyarray(py))
    }

    fn fit<'py>(
        &self,
        py: Python<'py>,
        settings: Settings,
        folds: (usize, usize),
        control: Option<&Control>,
    ) -> PyResult<Scored<'py>> {
        let (pool, folds) = (&self.pool.get().pool, self.checked(folds)?);
        let settings = settings.for_engine().map_err(raise)?;
        Ok(scored(py, run(py, control, |it| self.folds.fit(pool, &settings, folds, it))?))
    }

    fn learn<'py>(
        &self,
        py: Python<'py>,
        learner: Plain<Learner>,
        folds: (usize, usize),
        control: Option<&Control>,
    ) -> PyResult<Scored<'py>> {
        let (pool, folds) = (&self.pool.get().pool, self.checked(folds)?);
        Ok(scored(py, run(py, control, |it| self.folds.learn(pool, &learner.0, folds, it))?))
    }
}

impl Folds {
    fn checked(&self, (start, end): (usize, usize)) -> PyResult<Range<usize>> {
        let folds = self.folds.held_out.get(start..end).map(|_| start..end);
        folds.ok_or_else(|| raise(invalid!("there are only {} folds", self.__len__())))
    }
}

fn scored(py: Python<'_>, scores: Scores) -> Scored<'_> {
    (scores.weights.into_pyarray(py), scores.log_probabilities.into_pyarray(py), scores.unsettled)
}
