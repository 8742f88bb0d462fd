//! Tableaux, which stay in Rust and come out as arrays or columns on request.

use std::sync::{Arc, OnceLock};

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyBytes;
use wugd_engine::grammar::{Evidence, fingerprint, most_frequent};
use wugd_engine::learn::batch::Packed;
use wugd_engine::tableau::{self, Builder, ConstraintName, Index};
use wugd_engine::{self as engine, invalid};

use crate::call::{Control, borrow, raise, run};
use crate::encode;

#[pyclass(frozen, eq, module = "wugd._core")]
pub struct Tableaux {
    pub inner: Arc<tableau::Tableaux>,
    /// The inputs of a word list that have too many candidates to be in `inner`. Only batch fits
    /// ask for data in this form.
    pub lattices: Vec<Evidence>,
    /// By tokens and per input. Researchers fit the same data many times over.
    packed: [OnceLock<Packed>; 2],
    index: OnceLock<Index>,
}

impl Tableaux {
    pub fn beside(listed: tableau::Tableaux, lattices: Vec<Evidence>) -> Self {
        Self {
            inner: Arc::new(listed),
            lattices,
            packed: Default::default(),
            index: OnceLock::new(),
        }
    }

    pub fn selected(
        &self,
        labels: &[&str],
        control: &engine::Control,
    ) -> engine::Result<tableau::Tableaux> {
        self.index.get_or_init(|| Index::new(&self.inner)).select(&self.inner, labels, control)
    }

    pub fn packed(&self, per_input: bool, control: &engine::Control) -> engine::Result<&Packed> {
        let cell = &self.packed[usize::from(per_input)];
        if let Some(packed) = cell.get() {
            return Ok(packed);
        }
        let packed = Packed::with_lattices(&self.inner, &self.lattices, per_input, control)?;
        Ok(cell.get_or_init(|| packed))
    }
}

impl From<tableau::Tableaux> for Tableaux {
    fn from(tableaux: tableau::Tableaux) -> Self {
        Self::beside(tableaux, Vec::new())
    }
}

impl PartialEq for Tableaux {
    fn eq(&self, other: &Self) -> bool {
        self.inner == other.inner
    }
}

/// Tableaux as parallel lists: one item per constraint, tableau, output, parse or mark.
#[derive(Default, FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Columns {
    constraints: Vec<String>,
    short_names: Vec<String>,
    inputs: Vec<String>,
    outputs_per_input: Vec<usize>,
    outputs: Vec<String>,
    frequencies: Vec<f64>,
    parses_per_output: Vec<usize>,
    parses: Vec<String>,
    multiplicities: Vec<f64>,
    marks_per_parse: Vec<usize>,
    mark_constraints: Vec<u32>,
    mark_counts: Vec<f64>,
}

impl Columns {
    fn of(tableaux: &tableau::Tableaux) -> Self {
        let mut columns = Self {
            constraints: tableaux.constraints().iter().map(|name| name.full.clone()).collect(),
            short_names: tableaux.constraints().iter().map(|name| name.short.clone()).collect(),
            frequencies: tableaux.frequencies().to_vec(),
            multiplicities: tableaux.multiplicities().to_vec(),
            ..Self::default()
        };
        for tableau in 0..tableaux.len() {
            columns.inputs.push(tableaux.input(tableau).to_owned());
            columns.outputs_per_input.push(tableaux.outputs(tableau).len());
        }
        for output in 0..tableaux.output_count() {
            columns.outputs.push(tableaux.output(output).to_owned());
            columns.parses_per_output.push(tableaux.parses(output).len());
        }
        for parse in 0..tableaux.parse_count() {
            let marks = tableaux.marks(parse);
            columns.parses.push(tableaux.parse(parse).to_owned());
            columns.marks_per_parse.push(marks.counts.len());
            columns.mark_constraints.extend(marks.constraints);
            columns.mark_counts.extend(marks.counts);
        }
        columns
    }

    fn agree(&self) -> bool {
        let total =
            |counts: &[usize]| counts.iter().fold(0, |sum: usize, &n| sum.saturating_add(n));
        let alike = |lengths: &[usize]| lengths.iter().all(|&length| length == lengths[0]);
        let outputs = [self.outputs.len(), self.frequencies.len(), self.parses_per_output.len()];
        let parses = [self.parses.len(), self.multiplicities.len(), self.marks_per_parse.len()];
        let marks = [self.mark_constraints.len(), self.mark_counts.len()];
        self.constraints.len() == self.short_names.len()
            && self.inputs.len() == self.outputs_per_input.len()
            && (alike(&outputs) && outputs[0] == total(&self.outputs_per_input))
            && (alike(&parses) && parses[0] == total(&self.parses_per_output))
            && (alike(&marks) && marks[0] == total(&self.marks_per_parse))
    }

    fn build(self) -> engine::Result<tableau::Tableaux> {
        if !self.agree() {
            return Err(invalid!("the columns of the tableaux do not agree in length"));
        }
        let mut builder = Builder::default();
        let (mut outputs, mut parses) = (0..self.outputs.len(), 0..self.parses.len());
        let constraints = self.mark_constraints.iter().map(|&k| k as usize);
        let mut marks = constraints.zip(self.mark_counts);
        for (input, output_count) in self.inputs.iter().zip(self.outputs_per_input) {
            builder.input(input);
            for output in outputs.by_ref().take(output_count) {
                builder.output(&self.outputs[output], self.frequencies[output]);
                for parse in parses.by_ref().take(self.parses_per_output[output]) {
                    let row = marks.by_ref().take(self.marks_per_parse[parse]);
                    builder.parse(&self.parses[parse], self.multiplicities[parse], row);
                }
            }
        }
        let names = self.constraints.into_iter().zip(self.short_names);
        builder.finish(names.map(|(full, short)| ConstraintName { full, short }).collect())
    }
}

#[pymethods]
impl Tableaux {
    #[new]
    fn new(columns: Columns) -> PyResult<Self> {
        columns.build().map(Self::from).map_err(raise)
    }

    fn columns(&self) -> Columns {
        Columns::of(&self.inner)
    }

    fn __getnewargs__(&self) -> (Columns,) {
        (self.columns(),)
    }

    fn __len__(&self) -> usize {
        self.inner.len()
    }

    fn __repr__(&self) -> String {
        let (inputs, candidates) = (self.inner.len(), self.inner.parse_count());
        let constraints = self.inner.constraints().len();
        format!("<Tableaux: {inputs} inputs, {candidates} candidates, {constraints} constraints>")
    }

    #[getter]
    fn constraints(&self) -> Vec<&str> {
        self.inner.constraints().iter().map(|name| name.full.as_str()).collect()
    }

    #[getter]
    fn short_names(&self) -> Vec<&str> {
        self.inner.constraints().iter().map(|name| name.short.as_str()).collect()
    }

    #[getter]
    fn inputs(&self) -> Vec<&str> {
        (0..self.inner.len()).map(|tableau| self.inner.input(tableau)).collect()
    }

    #[getter]
    fn outputs(&self) -> Vec<&str> {
        (0..self.inner.output_count()).map(|output| self.inner.output(output)).collect()
    }

    #[getter]
    fn candidate_count(&self) -> usize {
        self.inner.parse_count()
    }

    #[getter]
    fn total_frequency(&self) -> f64 {
        self.inner.frequencies().iter().fold(0.0, |sum, frequency| sum + frequency)
    }

    #[getter]
    fn frequencies<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, self.inner.frequencies())
    }

    #[getter]
    fn violations<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let shape = [self.inner.parse_count(), self.inner.constraints().len()];
        let table = PyArray2::zeros(py, shape, false);
        let mut writer = table.readwrite();
        let cells = writer.as_slice_mut()?;
        for parse in 0..shape[0] {
            for (constraint, count) in self.inner.marks(parse).iter() {
                cells[parse * shape[1] + constraint] = count;
            }
        }
        Ok(table)
    }

    fn select(
        &self,
        py: Python<'_>,
        labels: Vec<PyBackedStr>,
        control: Option<&Control>,
    ) -> PyResult<Self> {
        run(py, control, |control| self.selected(&borrow(&labels), control)).map(Self::from)
    }

    #[getter]
    fn outputs_per_input(&self) -> Vec<usize> {
        (0..self.inner.len()).map(|tableau| self.inner.outputs(tableau).len()).collect()
    }

    fn with_frequencies(&self, frequencies: Vec<f64>) -> PyResult<Self> {
        self.inner.with_frequencies(frequencies).map(Self::from).map_err(raise)
    }

    fn keeping(&self, is_kept: Vec<bool>) -> PyResult<Self> {
        self.inner.keeping(&is_kept).map(Self::from).map_err(raise)
    }

    fn most_frequent(&self) -> Vec<(&str, &str)> {
        most_frequent(&self.inner, &self.lattices)
    }

    fn followed_by(&self, other: &Self) -> PyResult<Self> {
        let mut builder = Builder::default();
        for source in [&self.inner, &other.inner] {
            (0..source.len()).for_each(|tableau| builder.copy(source, tableau));
        }
        builder.finish(self.inner.constraints().to_vec()).map(Self::from).map_err(raise)
    }

    fn json<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        encode::bytes(py, &self.inner, |out| encode::json::tableaux(&self.inner, out))
    }

    fn protobuf<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        encode::bytes(py, &self.inner, |out| encode::protobuf::tableaux(&self.inner, out))
    }

    fn fingerprint(&self, py: Python<'_>) -> PyResult<String> {
        run(py, None, |_| Ok(fingerprint(&self.inner, &self.lattices)))
    }
}
