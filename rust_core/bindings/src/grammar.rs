//! Compiled grammar files.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use wugd_engine::grammar::{self, Observations, WordList};

use crate::call::{Control, borrow, run};
use crate::tableaux::Tableaux;

#[pyclass(frozen, module = "wugd._core")]
pub struct Grammar(grammar::Grammar);

#[pymethods]
impl Grammar {
    #[new]
    fn new(py: Python<'_>, text: &str) -> PyResult<Self> {
        run(py, None, |_| grammar::Grammar::parse(text)).map(Self)
    }

    #[getter]
    fn constraints(&self) -> Vec<&str> {
        self.0.constraints().iter().map(|name| name.full.as_str()).collect()
    }

    #[getter]
    fn weights(&self) -> Vec<Option<f64>> {
        self.0.weights().to_vec()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    #[getter]
    fn allomorphs(&self) -> Vec<Vec<&str>> {
        self.0.allomorphs()
    }

    fn tableaux(
        &self,
        py: Python<'_>,
        inputs: Vec<PyBackedStr>,
        with_candidates: Vec<(PyBackedStr, Vec<PyBackedStr>)>,
        control: Option<&Control>,
    ) -> PyResult<Tableaux> {
        let own: Vec<_> =
            with_candidates.iter().map(|(word, own)| (&**word, borrow(own))).collect();
        run(py, control, |control| self.0.tableaux(&borrow(&inputs), &own, control)).map(Into::into)
    }

    fn observe(
        &self,
        py: Python<'_>,
        words: Words,
        own_candidates: bool,
        control: Option<&Control>,
    ) -> PyResult<Tableaux> {
        let outputs = words.outputs.as_deref().map(borrow);
        let counts: Vec<_> = words.counts.iter().map(|(name, n)| (&**name, n.clone())).collect();
        let observations = match &outputs {
            Some(outputs) => {
                Observations::Outputs { outputs, frequencies: &words.frequencies, own_candidates }
            }
            None => Observations::Allomorphs(&counts),
        };
        let inputs = borrow(&words.inputs);
        let list =
            WordList { numbering: (&words.unit, &words.numbers), inputs: &inputs, observations };
        run(py, control, |control| self.0.observe(&list, control)).map(Into::into)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Words {
    unit: String,
    numbers: Vec<usize>,
    inputs: Vec<PyBackedStr>,
    outputs: Option<Vec<PyBackedStr>>,
    frequencies: Vec<f64>,
    counts: Vec<(PyBackedStr, Vec<f64>)>,
}
