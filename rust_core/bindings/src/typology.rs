//! A typology, which stays in Rust: its languages come out as the bytes of a reply.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyBytes;
use wugd_engine::frameworks::a_priori::APriori;
use wugd_engine::{tableau, typology};

use crate::call::{Control, borrow, run};
use crate::encode::languages::Languages;
use crate::grammar::Grammar;
use crate::tableaux::Tableaux;

#[pyclass(frozen, module = "wugd._core")]
pub struct Typology {
    inner: typology::Typology,
    tableaux: Arc<tableau::Tableaux>,
    is_weighted: bool,
}

#[pymethods]
impl Typology {
    #[new]
    fn new(
        py: Python<'_>,
        tableaux: &Tableaux,
        is_weighted: bool,
        a_priori: Vec<(usize, usize)>,
        merge_ties: bool,
        limit: usize,
        control: Option<&Control>,
    ) -> PyResult<Self> {
        let find =
            if is_weighted { typology::Typology::weighted } else { typology::Typology::ranked };
        let tableaux = tableaux.inner.clone();
        run(py, control, |control| {
            let a_priori = APriori::new(&a_priori, tableaux.constraints())?;
            let merged = find(&tableaux, &a_priori, limit, control)?;
            let inner = if merge_ties { merged } else { merged.split_ties(&tableaux, limit)? };
            Ok(Self { inner, tableaux, is_weighted })
        })
    }

    /// With each input's derivations as its candidates, and the number of distinct sets of outputs.
    #[staticmethod]
    fn serial(
        py: Python<'_>,
        grammar: &Grammar,
        inputs: Vec<PyBackedStr>,
        settings: (bool, Vec<(usize, usize)>, bool, usize),
        control: Option<&Control>,
    ) -> PyResult<(Self, Tableaux, usize)> {
        let (is_weighted, a_priori, merge_ties, limit) = settings;
        let (grammar, kind) = (&grammar.0, (is_weighted, merge_ties));
        let found = run(py, control, |control| {
            let a_priori = APriori::new(&a_priori, grammar.constraints())?;
            typology::SerialTypology::new(
                grammar,
                &borrow(&inputs),
                kind,
                &a_priori,
                limit,
                control,
            )
        })?;
        let derivations = Tableaux::from(found.derivations);
        let typology =
            Self { inner: found.typology, tableaux: derivations.inner.clone(), is_weighted };
        Ok((typology, derivations, found.output_sets))
    }

    fn __len__(&self) -> usize {
        self.inner.count
    }

    #[getter]
    fn contenders(&self) -> Vec<Vec<usize>> {
        self.inner.contenders.parses.clone()
    }

    #[getter]
    fn ties(&self) -> Vec<Vec<usize>> {
        self.inner.contenders.ties.clone()
    }

    #[getter]
    fn has_volumes(&self) -> bool {
        self.inner.volumes.is_some()
    }

    fn t_order(
        &self,
        py: Python<'_>,
        control: Option<&Control>,
    ) -> PyResult<Option<Vec<(usize, usize)>>> {
        run(py, control, |control| typology::t_order(&self.inner, control))
    }

    fn json<'py>(&self, py: Python<'py>, labels: Vec<String>) -> Bound<'py, PyBytes> {
        self.encode(py, &labels, |languages, out| languages.json(out))
    }

    fn protobuf<'py>(&self, py: Python<'py>, labels: Vec<String>) -> Bound<'py, PyBytes> {
        self.encode(py, &labels, |languages, out| languages.protobuf(out))
    }
}

impl Typology {
    fn encode<'py>(
        &self,
        py: Python<'py>,
        labels: &[String],
        write: fn(&Languages, &mut Vec<u8>),
    ) -> Bound<'py, PyBytes> {
        let constraints = self.tableaux.constraints().iter().map(|name| &*name.full).collect();
        let languages =
            Languages { typology: &self.inner, is_weighted: self.is_weighted, constraints, labels };
        let mut out = Vec::new();
        py.detach(|| write(&languages, &mut out));
        PyBytes::new(py, &out)
    }
}
