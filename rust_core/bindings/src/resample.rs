//! The bootstrap, simulated experiments and cross-validation.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use wugd_engine::invalid;
use wugd_engine::resample::{self, Response, Unit, Units};

use crate::call::{Control, raise, run};
use crate::fit::Settings;
use crate::predictions::MaxEnt;
use crate::tableaux::Tableaux;

type Numbers<'py> = Bound<'py, PyArray1<f64>>;
type Places<'py> = Bound<'py, PyArray1<usize>>;

#[pyclass(frozen, module = "wugd._core")]
pub struct Pool {
    pool: resample::Pool,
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
            let pool = resample::Pool::new(tableaux.inner.clone(), per_input)?;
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

    fn split(&self, py: Python<'_>, fold: usize) -> PyResult<(Tableaux, Tableaux, Vec<usize>)> {
        self.check(fold, fold.saturating_add(1))?;
        let (training, test, places) =
            run(py, None, |_| self.folds.split(&self.pool.get().pool, fold))?;
        Ok((training.into(), test.into(), places))
    }

    fn fit<'py>(
        &self,
        py: Python<'py>,
        settings: Settings,
        folds: (usize, usize),
        control: Option<&Control>,
    ) -> PyResult<(Numbers<'py>, Numbers<'py>, usize)> {
        self.check(folds.0, folds.1)?;
        let scores = run(py, control, |control| {
            let pool = &self.pool.get().pool;
            self.folds.fit(pool, &settings.for_engine()?, folds.0..folds.1, control)
        })?;
        Ok((
            scores.weights.into_pyarray(py),
            scores.log_probabilities.into_pyarray(py),
            scores.unsettled,
        ))
    }
}

impl Folds {
    fn check(&self, start: usize, end: usize) -> PyResult<()> {
        let folds = self.folds.held_out.get(start..end);
        folds.map(drop).ok_or_else(|| raise(invalid!("there are only {} folds", self.__len__())))
    }
}
