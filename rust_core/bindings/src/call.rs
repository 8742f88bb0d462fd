//! Crossing into the engine: the GIL, Ctrl-C, cancellation, progress and errors.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use wugd_engine::control::{DEFAULT_BUDGET, Progress};
use wugd_engine::{self as engine, Error};

pyo3::import_exception!(wugd.errors, InvalidInput);
pyo3::import_exception!(wugd.errors, TooLarge);
pyo3::import_exception!(wugd.errors, Cancelled);

/// Work on this many candidates is over sooner than a busy thread would hand the GIL back.
pub const BRIEF: usize = 5000;

pub fn borrow(strings: &[PyBackedStr]) -> Vec<&str> {
    strings.iter().map(|string| &**string).collect()
}

/// The Python exception for an engine error.
pub fn raise(error: Error) -> PyErr {
    match error {
        Error::Invalid(message) => InvalidInput::new_err(message),
        Error::TooLarge(message) => TooLarge::new_err(message),
        Error::Cancelled => Cancelled::new_err("the work was cancelled"),
    }
}

/// A budget of candidates, a progress callback and a way to cancel from another thread.
#[pyclass(frozen, module = "wugd._core")]
pub struct Control {
    budget: usize,
    /// Whether the work keeps the GIL, and so cannot be stopped.
    brief: bool,
    progress: Option<Py<PyAny>>,
    cancelled: AtomicBool,
}

#[pymethods]
impl Control {
    #[new]
    #[pyo3(signature = (*, budget = DEFAULT_BUDGET, progress = None, brief = false))]
    fn new(budget: usize, progress: Option<Py<PyAny>>, brief: bool) -> Self {
        Self { budget, brief, progress, cancelled: AtomicBool::new(false) }
    }

    #[getter]
    fn budget(&self) -> usize {
        self.budget
    }

    fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    fn report(&self, py: Python<'_>, stage: &str, done: u64, total: Option<u64>) -> PyResult<()> {
        if self.cancelled.load(Relaxed) {
            return Err(raise(Error::Cancelled));
        }
        match &self.progress {
            Some(callback) => callback.call1(py, (stage, done, total)).map(drop),
            None => Ok(()),
        }
    }
}

/// Runs `work` without the GIL. Ctrl-C, a cancellation or an exception in the callback stops it.
pub fn run<T: Send>(
    py: Python<'_>,
    control: Option<&Control>,
    work: impl FnOnce(&engine::Control) -> engine::Result<T> + Send,
) -> PyResult<T> {
    let is_cancelled = || control.is_some_and(|control| control.cancelled.load(Relaxed));
    if is_cancelled() {
        return Err(raise(Error::Cancelled));
    }
    let budget = control.map_or(DEFAULT_BUDGET, |control| control.budget);
    if control.is_some_and(|control| control.brief) {
        return work(&engine::Control::with_budget(budget)).map_err(raise);
    }
    let interruption = OnceLock::new();
    let watcher = |Progress { stage, done, total }| {
        let heard = Python::attach(|py| {
            py.check_signals()?;
            let callback = control.and_then(|control| control.progress.as_ref());
            callback.map(|callback| callback.call1(py, (stage, done, total)).map(drop)).transpose()
        });
        heard.map_err(|error| interruption.set(error)).is_ok() && !is_cancelled()
    };
    let result = py.detach(|| work(&engine::Control::new(budget, &watcher)));
    match interruption.into_inner() {
        Some(error) => Err(error),
        None => result.map_err(raise),
    }
}
