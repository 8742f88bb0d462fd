//! Compiled grammar files.

use std::borrow::Cow;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use serde::Deserialize;
use wugd_engine::frameworks::Decision;
use wugd_engine::grammar::{self, Observations, Selection, WordList, Words};
use wugd_engine::lattice::Order;
use wugd_engine::{self as engine, too_large};

use crate::call::{BRIEF, Control, borrow, run};
use crate::frameworks::Evaluator;
use crate::predictions::{MaxEnt, Predictions};
use crate::tableaux::Tableaux;

#[pyclass(frozen, module = "wugd._core")]
pub struct Grammar(pub grammar::Grammar);

/// A candidate's positions, and the (constraint, position, count) of each of its marks.
type Explanation = (Vec<String>, Vec<(usize, usize, f64)>);

/// Whether an input's tableau leaves out candidates, and its label for each output asked for.
type Selected = (bool, Vec<Option<String>>);

#[pymethods]
impl Grammar {
    #[new]
    fn new(py: Python<'_>, text: &str, lexicon: Option<Vec<(String, String)>>) -> PyResult<Self> {
        run(py, None, |_| {
            let grammar = grammar::Grammar::parse(text)?;
            let Some(lexicon) = &lexicon else { return Ok(grammar) };
            grammar.with_lexicon(&Vec::from_iter(
                lexicon.iter().map(|(word, form)| (&**word, &**form)),
            ))
        })
        .map(Self)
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
    fn framework(&self) -> Option<&str> {
        self.0.framework()
    }

    #[getter]
    fn inputs(&self) -> Vec<String> {
        self.0.inputs().to_vec()
    }

    #[getter]
    fn ranking(&self) -> Option<&str> {
        self.0.ranking()
    }

    #[getter]
    fn ranking_values(&self) -> Option<Vec<Option<f64>>> {
        self.0.ranking_values()
    }

    #[getter]
    fn fixed_rankings(&self) -> Vec<(usize, usize)> {
        self.0.fixed_rankings().to_vec()
    }

    #[getter]
    fn has_derivations(&self) -> bool {
        self.0.has_derivations()
    }

    #[getter]
    fn levels(&self) -> Vec<&str> {
        self.0.levels().iter().map(|level| level.name.as_str()).collect()
    }

    #[getter]
    fn waits_for_morphemes(&self) -> bool {
        self.0.waits_for_morphemes()
    }

    fn ranked_as(&self, py: Python<'_>, ranking: &str, keep_framework: bool) -> PyResult<String> {
        run(py, None, |_| self.0.ranked_as(ranking, keep_framework))
    }

    #[getter]
    fn has_bases(&self) -> bool {
        self.0.has_bases()
    }

    fn evaluated_by(&self, py: Python<'_>, evaluator: &Evaluator) -> PyResult<Self> {
        run(py, None, |_| self.0.evaluated_by(&evaluator.framework, &evaluator.values)).map(Self)
    }

    fn indexed_to(&self, py: Python<'_>, words: Vec<PyBackedStr>) -> PyResult<String> {
        run(py, None, |_| Ok(self.0.indexed_to(&borrow(&words))))
    }

    fn text_for(&self, py: Python<'_>, words: Given) -> PyResult<Option<String>> {
        run(py, None, |_| words.lend(|words| Ok(self.0.source_for(words))))
    }

    #[getter]
    fn has_open_inventory(&self) -> bool {
        self.0.inventory().open.is_some()
    }

    #[getter]
    fn segments(&self) -> Vec<&str> {
        self.0.inventory().segments().map(|(symbol, _)| self.0.segment_name(symbol)).collect()
    }

    #[getter]
    fn is_faithfulness(&self) -> Vec<bool> {
        self.0.is_faithfulness().to_vec()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    #[getter]
    fn mistake(&self) -> Option<&str> {
        self.0.mistake()
    }

    #[getter]
    fn allomorphs(&self) -> Vec<Vec<&str>> {
        self.0.allomorphs()
    }

    #[getter]
    fn rewrites(&self) -> bool {
        self.0.generator().rewrites()
    }

    #[getter]
    fn may_need_lattices(&self) -> bool {
        self.0.may_need_lattices()
    }

    #[getter]
    fn ignores_input(&self) -> bool {
        self.0.ignores_input()
    }

    #[getter]
    fn waits_for_data(&self) -> bool {
        self.0.waits_for_data()
    }

    #[getter]
    fn allomorph_segments(&self) -> Vec<Vec<Vec<&str>>> {
        self.0.allomorph_segments()
    }

    fn is_one_string(&self, word: &str) -> bool {
        self.0.is_one_string(word)
    }

    fn class_terms(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        run(py, None, |_| self.0.class_terms())
    }

    fn members(&self, py: Python<'_>, terms: Vec<PyBackedStr>) -> PyResult<Vec<Vec<String>>> {
        run(py, None, |_| self.0.members(&borrow(&terms)))
    }

    fn attested_in(&self, py: Python<'_>, words: Table) -> PyResult<String> {
        run(py, None, |_| words.lend(|list| self.0.attested_in(list)))
    }

    fn tableaux(
        &self,
        py: Python<'_>,
        words: Given,
        control: Option<&Control>,
    ) -> PyResult<Tableaux> {
        let listed = run(py, control, |control| {
            words.lend(|words| match words {
                Words::Inputs(inputs, own) => self.0.tableaux(inputs, own, control),
                Words::Observed(list) => self.0.observe(list, control),
            })
        });
        listed.map(Into::into)
    }

    /// The tableaux of a request that is `{"inputs": [...]}` and no more; `None` for any other.
    fn tableaux_of_json(
        &self,
        py: Python<'_>,
        request: &[u8],
        control: Option<&Control>,
    ) -> PyResult<Option<Tableaux>> {
        #[derive(Deserialize)]
        struct Word<'a>(#[serde(borrow)] Cow<'a, str>);
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Plain<'a> {
            #[serde(borrow)]
            inputs: Vec<Word<'a>>,
        }
        // serde would take an array for a struct too.
        let text = str::from_utf8(request).ok().filter(|text| text.starts_with('{'));
        let Some(Ok(Plain { inputs })) = text.map(serde_json::from_str) else { return Ok(None) };
        let inputs: Vec<_> = inputs.iter().map(|word| &*word.0).collect();
        run(py, control, |control| self.0.tableaux(&inputs, &[], control)).map(|it| Some(it.into()))
    }

    fn evidence(
        &self,
        py: Python<'_>,
        words: Table,
        control: Option<&Control>,
    ) -> PyResult<Tableaux> {
        let (listed, lattices) =
            run(py, control, |control| words.lend(|list| self.0.evidence(list, control)))?;
        Ok(Tableaux::beside(listed, lattices))
    }

    fn contenders(
        &self,
        py: Python<'_>,
        words: Given,
        plan: Plan,
        control: Option<&Control>,
    ) -> PyResult<(Tableaux, Vec<Selected>)> {
        let Plan { most_listed, evaluator, with_losers, without_entailed, asked } = plan;
        let order = evaluator.map(|it| Order::of(&it.get().framework, &it.get().values));
        // In MaxEnt every candidate has a chance.
        let most_listed = if order == Some(None) { usize::MAX } else { most_listed };
        let order = &order.flatten().unwrap_or(Order::Bounding);
        let selection =
            Selection { most_listed, order, with_losers, without_entailed, asked: &borrow(&asked) };
        let (tableaux, selected) = run(py, control, |control| {
            words.lend(|words| self.0.contenders(words, selection, control))
        })?;
        Ok((tableaux.into(), selected.into_iter().map(|it| (it.is_partial, it.asked)).collect()))
    }

    fn evaluate(
        &self,
        py: Python<'_>,
        words: Given,
        evaluator: &Evaluator,
        most_listed: usize,
        control: Option<&Control>,
    ) -> PyResult<Predictions> {
        let Evaluator { framework, values, sampling } = evaluator;
        let (tableaux, found, partial) = run(py, control, |control| {
            let may_take_long = framework.noise > 0.0 || framework.decision == Decision::Strata;
            if control.budget <= BRIEF && may_take_long {
                return Err(too_large!("sampling or counting rankings needs a larger budget"));
            }
            let grammar = (framework, &values[..], *sampling);
            words.lend(|words| self.0.evaluate(words, grammar, most_listed, control))
        })?;
        Ok(Predictions { partial, ..Predictions::evaluated(Arc::new(tableaux), found) })
    }

    fn explain(
        &self,
        py: Python<'_>,
        words: Given,
        control: Option<&Control>,
    ) -> PyResult<Vec<Explanation>> {
        let (_, explanations) =
            run(py, control, |control| words.lend(|words| self.0.explain(words, control)))?;
        let plain = explanations.into_iter().map(|grammar::Explanation { positions, marks }| {
            (positions, marks.iter().map(|it| (it.constraint, it.position, it.count)).collect())
        });
        Ok(plain.collect())
    }

    fn predict(
        &self,
        py: Python<'_>,
        words: Given,
        maxent: &MaxEnt,
        top: usize,
        control: Option<&Control>,
    ) -> PyResult<Predictions> {
        run(py, control, |control| {
            let weights = maxent.0.effective_weights();
            let (tableaux, shortlists) =
                words.lend(|words| self.0.shortlist(words, &weights, top, control))?;
            let mut logs = maxent.0.log_probabilities(&tableaux, control)?;
            for list in &shortlists {
                logs[tableaux.outputs(list.tableau)].copy_from_slice(&list.log_probabilities);
            }
            let partial = shortlists.iter().map(|list| list.tableau).collect();
            let unproven =
                shortlists.iter().filter(|list| !list.is_proven).map(|list| list.tableau).collect();
            Ok(Predictions { partial, unproven, ..Predictions::new(Arc::new(tableaux), logs) })
        })
    }
}

/// A [`Selection`], whose order is an evaluator's, or else harmonic bounding.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Plan {
    most_listed: usize,
    evaluator: Option<Py<Evaluator>>,
    with_losers: bool,
    without_entailed: bool,
    asked: Vec<PyBackedStr>,
}

/// Inputs and then inputs with their own candidates, or a word list.
#[derive(FromPyObject)]
pub enum Given {
    Inputs(Vec<PyBackedStr>, Vec<(PyBackedStr, Vec<PyBackedStr>)>),
    Observed(Table),
}

impl Given {
    pub fn lend<T>(&self, borrower: impl FnOnce(Words) -> engine::Result<T>) -> engine::Result<T> {
        match self {
            Self::Inputs(inputs, with_candidates) => {
                let own = with_candidates.iter().map(|(word, own)| (&**word, borrow(own)));
                borrower(Words::Inputs(&borrow(inputs), &own.collect::<Vec<_>>()))
            }
            Self::Observed(table) => table.lend(|list| borrower(Words::Observed(list))),
        }
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Table {
    unit: String,
    numbers: Vec<usize>,
    inputs: Vec<PyBackedStr>,
    outputs: Option<Vec<PyBackedStr>>,
    frequencies: Vec<f64>,
    counts: Vec<(PyBackedStr, Vec<f64>)>,
    own_candidates: bool,
}

impl Table {
    pub fn lend<T>(
        &self,
        borrower: impl FnOnce(&WordList) -> engine::Result<T>,
    ) -> engine::Result<T> {
        let Self { frequencies, own_candidates, .. } = self;
        let outputs = self.outputs.as_deref().map(borrow);
        let counts: Vec<_> = self.counts.iter().map(|(name, n)| (&**name, n.clone())).collect();
        let observations = match &outputs {
            Some(outputs) => {
                Observations::Outputs { outputs, frequencies, own_candidates: *own_candidates }
            }
            None => Observations::Allomorphs(&counts),
        };
        let inputs = borrow(&self.inputs);
        borrower(&WordList {
            numbering: (&self.unit, &self.numbers),
            inputs: &inputs,
            observations,
        })
    }
}
