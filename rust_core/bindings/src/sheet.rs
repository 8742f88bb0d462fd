//! Delimited text, which stays in its `bytes` object while Rust reads it.

use std::io::Write;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyList};
use wugd_engine::readers::sheet::{self, Column, Dialect, Layout, Needs, Role, Style};
use wugd_engine::tableau::ConstraintName;
use wugd_engine::{Result, invalid};

use crate::call::{Control, raise, run};
use crate::tableaux::Tableaux;

#[pyclass(frozen, module = "wugd._core")]
pub struct Sheet {
    text: PyBackedBytes,
    dialect: Dialect,
}

type Columns = (Vec<usize>, Vec<Vec<String>>, Vec<Vec<Option<f64>>>);

impl Sheet {
    fn view(&self) -> sheet::Sheet<'_> {
        sheet::Sheet { text: &self.text, dialect: self.dialect }
    }
}

#[pymethods]
impl Sheet {
    #[new]
    #[pyo3(signature = (text, separator, decimal = None, names_cells = false))]
    fn new(
        text: PyBackedBytes,
        separator: char,
        decimal: Option<char>,
        names_cells: bool,
    ) -> PyResult<Self> {
        let decimal = decimal.map(|mark| mark as u8);
        let sheet =
            Self { text, dialect: Dialect { separator: separator as u8, decimal, names_cells } };
        sheet.view().check_size().map_err(raise)?;
        Ok(sheet)
    }

    #[pyo3(signature = (limit = usize::MAX))]
    fn rows(&self, py: Python<'_>, limit: usize) -> PyResult<Vec<(usize, usize, Vec<String>)>> {
        let rows = run(py, None, |_| self.view().rows(limit))?;
        Ok(rows.into_iter().map(|row| (row.line, row.end, row.cells)).collect())
    }

    fn place(&self, line: usize, column: usize) -> String {
        self.view().place(line, column)
    }

    fn columns(
        &self,
        py: Python<'_>,
        start: usize,
        roles: Vec<String>,
        headings: Vec<String>,
    ) -> PyResult<Columns> {
        let read = run(py, None, |control| {
            self.view().columns(start, &parse_roles(&roles)?, &headings, control)
        })?;
        Ok((read.lines, read.labels, read.numbers))
    }

    #[pyo3(signature = (layout, control = None))]
    fn tableaux(
        &self,
        py: Python<'_>,
        layout: PyLayout,
        control: Option<&Control>,
    ) -> PyResult<(Tableaux, f64, bool, Vec<String>, usize)> {
        let PyLayout { start, end, roles, headings, constraints, may_negate } = layout;
        let constraints =
            constraints.into_iter().map(|(full, short)| ConstraintName { full, short }).collect();
        let roles = parse_roles(&roles).map_err(raise)?;
        let layout = Layout { start, end, roles, headings, constraints, may_negate };
        let read = run(py, control, |control| self.view().tableaux(&layout, control))?;
        let sheet::Reading { written_frequency, only_negative, lone_inputs, repeats, .. } = read;
        Ok((read.tableaux.into(), written_frequency, only_negative, lone_inputs, repeats))
    }
}

#[derive(FromPyObject)]
struct PyLayout {
    start: usize,
    end: Option<usize>,
    roles: Vec<String>,
    headings: Vec<String>,
    constraints: Vec<(String, String)>,
    may_negate: bool,
}

fn parse_roles(names: &[String]) -> Result<Vec<Role>> {
    let role = |name: &String| {
        Ok(match name.as_str() {
            "ignored" => Role::Ignored,
            "empty" => Role::Empty,
            "input" => Role::Input,
            "output" => Role::Output,
            "hidden" => Role::Hidden,
            "frequency" => Role::Frequency,
            "tableau frequency" => Role::TableauFrequency,
            "multiplicity" => Role::Multiplicity,
            "marks" => Role::Marks,
            "number" => Role::Number,
            _ => return Err(invalid!("'{name}' is not the role of a column")),
        })
    };
    names.iter().map(role).collect()
}

#[pyfunction]
pub fn is_utf8(py: Python<'_>, content: &[u8]) -> bool {
    py.detach(|| str::from_utf8(content).is_ok())
}

#[pyfunction]
pub fn cell_number(text: &str) -> Option<f64> {
    sheet::number(text)
}

#[pyfunction]
pub fn column_letters(column: usize) -> String {
    sheet::column_letters(column)
}

#[derive(FromPyObject)]
pub enum PyColumn<'py> {
    Labels(Vec<String>),
    /// Before arrays, since looking for one imports NumPy.
    Listed(#[pyo3(from_py_with = listed)] Vec<f64>),
    Numbers(PyReadonlyArray1<'py, f64>),
}

fn listed(column: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    column.cast::<PyList>()?.extract()
}

#[pyfunction]
pub fn join_columns<'py>(
    py: Python<'py>,
    columns: Vec<PyColumn<'py>>,
    separator: char,
    quotes: bool,
) -> PyResult<Bound<'py, PyBytes>> {
    let mut borrowed = Vec::new();
    for column in &columns {
        borrowed.push(match column {
            PyColumn::Labels(labels) => Column::Labels(labels),
            PyColumn::Listed(numbers) => Column::Numbers(numbers),
            PyColumn::Numbers(numbers) => Column::Numbers(numbers.as_slice()?),
        });
    }
    let style = Style { separator, quotes, repeats_input: false };
    join(py, &run(py, None, |control| style.columns(&borrowed, control))?)
}

#[pyfunction]
pub fn join_tableaux<'py>(
    py: Python<'py>,
    tableaux: &Tableaux,
    separator: char,
    quotes: bool,
    repeats_input: bool,
) -> PyResult<Bound<'py, PyBytes>> {
    let style = Style { separator, quotes, repeats_input };
    join(py, &run(py, None, |control| style.tableaux(&tableaux.inner, control))?)
}

#[pyfunction]
pub fn file_needs(py: Python<'_>, tableaux: &Tableaux) -> PyResult<(bool, bool, bool, bool)> {
    let needs = run(py, None, |_| Needs::of(&tableaux.inner))?;
    Ok((needs.hidden, needs.multiplicity, needs.signs, needs.quotes))
}

fn join<'py>(py: Python<'py>, pieces: &[String]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, pieces.iter().map(String::len).sum(), |mut bytes| {
        Ok(pieces.iter().try_for_each(|piece| bytes.write_all(piece.as_bytes()))?)
    })
}
