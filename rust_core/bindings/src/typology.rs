//! A typology, which stays in Rust: its languages come out only when they are asked for.

use pyo3::prelude::*;
use wugd_engine::frameworks::a_priori::APriori;
use wugd_engine::typology;

use crate::call::{Control, run};
use crate::tableaux::Tableaux;

#[pyclass(frozen, module = "wugd._core")]
pub struct Typology(typology::Typology);

#[pymethods]
impl Typology {
    #[new]
    fn new(
        py: Python<'_>,
        tableaux: &Tableaux,
        weighted: bool,
        a_priori: Vec<(usize, usize)>,
        merge_ties: bool,
        limit: usize,
        control: Option<&Control>,
    ) -> PyResult<Self> {
        let find = if weighted { typology::Typology::weighted } else { typology::Typology::ranked };
        run(py, control, |control| {
            let a_priori = APriori::new(&a_priori, tableaux.inner.constraints())?;
            let merged = find(&tableaux.inner, &a_priori, limit, control)?;
            Ok(Self(if merge_ties { merged } else { merged.split_ties(&tableaux.inner, limit)? }))
        })
    }

    fn __len__(&self) -> usize {
        self.0.count
    }

    fn contenders(&self) -> Vec<Vec<Vec<usize>>> {
        let typology::Contenders { of_tableau, parses } = &self.0.contenders;
        (0..of_tableau.len()).map(|tableau| parses[of_tableau.get(tableau)].to_vec()).collect()
    }

    fn winners(&self) -> Vec<Vec<usize>> {
        let fields = &self.0.contenders.of_tableau;
        let place = |(tableau, &winner): (usize, &u32)| winner as usize - fields.get(tableau).start;
        let winners = |language| self.0.language(language).iter().enumerate().map(place).collect();
        (0..self.0.count).map(winners).collect()
    }

    fn grammars(&self) -> Vec<&[f64]> {
        (0..self.0.count).map(|language| self.0.grammar(language)).collect()
    }

    fn volumes(&self) -> Option<&[f64]> {
        self.0.volumes.as_deref()
    }

    fn t_order(
        &self,
        py: Python<'_>,
        control: Option<&Control>,
    ) -> PyResult<Option<Vec<(usize, usize)>>> {
        run(py, control, |control| typology::t_order(&self.0, control))
    }
}
