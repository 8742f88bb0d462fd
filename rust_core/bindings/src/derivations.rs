//! Serial and stratal grammars, and underlying forms.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use wugd_engine::derivation::{self, Derivation, Derived, Shown};
use wugd_engine::induce::paradigms;
use wugd_engine::learn::derivations;
use wugd_engine::too_large;

use crate::call::{BRIEF, Control, raise, run};
use crate::fit::Settings;
use crate::frameworks::Evaluator;
use crate::grammar::{Given, Grammar};
use crate::plain::Plain;
use crate::predictions::Predictions;
use crate::tableaux::Tableaux;

#[pyfunction]
pub fn derive(
    py: Python<'_>,
    grammar: &Grammar,
    words: Given,
    evaluator: &Evaluator,
    top: Option<usize>,
    control: Option<&Control>,
) -> PyResult<(Predictions, Plain<Vec<Derivation>>)> {
    let Derived { outputs, evaluation, partial, derivations } = run(py, control, |control| {
        check_budget(control)?;
        words.lend(|words| derivation::predict(&grammar.0, words, evaluator.parts(), top, control))
    })?;
    let predictions = Predictions::evaluated(Arc::new(outputs), evaluation);
    Ok((Predictions { partial, ..predictions }, Plain(derivations)))
}

#[pyfunction]
pub fn step_tableaux(
    py: Python<'_>,
    grammar: &Grammar,
    words: Given,
    evaluator: &Evaluator,
    control: Option<&Control>,
) -> PyResult<(Tableaux, Plain<Vec<Shown>>)> {
    let (tableaux, shown) = run(py, control, |control| {
        check_budget(control)?;
        words.lend(|words| derivation::tableaux(&grammar.0, words, evaluator.parts(), control))
    })?;
    Ok((tableaux.into(), Plain(shown)))
}

/// Nothing tells beforehand how long a derivation takes.
fn check_budget(control: &wugd_engine::Control) -> wugd_engine::Result<()> {
    if control.budget <= BRIEF {
        Err(too_large!("derivations need a larger budget"))
    } else {
        Ok(())
    }
}

#[pyfunction]
pub fn fit_derivations(
    py: Python<'_>,
    grammar: &Grammar,
    words: Given,
    settings: Settings,
    control: Option<&Control>,
) -> PyResult<Plain<derivations::Fit>> {
    let (per_input, settings) = (settings.per_input, settings.for_engine().map_err(raise)?);
    run(py, control, |control| {
        words.lend(|words| derivations::fit(&grammar.0, words, &settings, per_input, control))
    })
    .map(Plain)
}

#[pyfunction]
pub fn surface_allomorphs(
    py: Python<'_>,
    grammar: &Grammar,
    words: Vec<(Vec<usize>, PyBackedStr)>,
    control: Option<&Control>,
) -> PyResult<Vec<Vec<String>>> {
    let words =
        Vec::from_iter(words.iter().map(|(morphemes, output)| (morphemes.clone(), &**output)));
    run(py, control, |control| paradigms::surface_allomorphs(&grammar.0, &words, control))
}
