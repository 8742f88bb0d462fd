//! One input's candidates under MaxEnt: the likeliest parses, and samples.

use std::sync::Arc;

use pyo3::prelude::*;
use wugd_engine::grammar::{CandidateDistribution, Choices};
use wugd_engine::{self as engine, random, too_large};

use crate::call::{Control, run};
use crate::grammar::Grammar;
use crate::predictions::MaxEnt;
use crate::tableaux::Tableaux;

#[derive(FromPyObject)]
pub enum Source<'py> {
    Grammar(Bound<'py, Grammar>),
    Tableaux(Bound<'py, Tableaux>),
}

/// A [`Source`] that may be used without the GIL.
enum Store<'a> {
    Grammar(&'a Grammar),
    Tableaux(&'a Tableaux),
}

impl Source<'_> {
    fn store(&self) -> Store<'_> {
        match self {
            Self::Grammar(grammar) => Store::Grammar(grammar.get()),
            Self::Tableaux(tableaux) => Store::Tableaux(tableaux.get()),
        }
    }
}

impl Store<'_> {
    fn with_distribution<T>(
        &self,
        (input, output): (&str, Option<&str>),
        weights: &[f64],
        control: &engine::Control,
        borrower: impl FnOnce(&dyn CandidateDistribution, Option<&Choices>) -> engine::Result<T>,
    ) -> engine::Result<T> {
        match self {
            Self::Grammar(it) => {
                it.0.with_distribution((input, output), weights, control, borrower)
            }
            Self::Tableaux(all) => {
                let tableau = Arc::new(all.selected(&[input], control)?);
                let (whole, heard) = Choices::of_tableau(tableau, output)?;
                borrower(&whole.weigh(weights)?, heard.as_ref())
            }
        }
    }
}

#[derive(IntoPyObject)]
pub struct Parse {
    output: String,
    parse: Option<String>,
    probability: f64,
    violations: Vec<f64>,
}

#[derive(IntoPyObject)]
pub struct Parses {
    log_z: f64,
    probability: Option<f64>,
    expected_violations: Vec<f64>,
    parses: Vec<Parse>,
}

/// The likeliest parses of an output or, without one, the likeliest candidates.
#[pyfunction]
pub fn best_parses(
    py: Python<'_>,
    source: Source,
    maxent: &MaxEnt,
    word: (String, Option<String>),
    top: usize,
    control: Option<&Control>,
) -> PyResult<Parses> {
    let (store, weights) = (source.store(), maxent.0.effective_weights());
    let (input, output) = (&*word.0, word.1.as_deref());
    let is_word = matches!(store, Store::Grammar(grammar) if grammar.0.is_one_string(input));
    let output = output.or(is_word.then_some(input));
    run(py, control, |control| {
        store.with_distribution((input, output), &weights, control, |whole, heard| {
            let heard = heard.map(|heard| heard.weigh(&weights)).transpose()?;
            let distribution: &dyn CandidateDistribution =
                if let Some(heard) = &heard { heard } else { whole };
            let log_z = whole.log_z();
            let mut expected_violations = vec![0.0; weights.len()];
            distribution.add_expectations(&mut expected_violations);
            let parses = distribution.best(top, control)?.into_iter().map(|choice| {
                let mut violations = vec![0.0; weights.len()];
                choice.marks.into_iter().for_each(|(k, count)| violations[k] = count);
                let parse = Some(choice.parse).filter(|label| !label.is_empty());
                Parse { output: choice.output, parse, probability: choice.probability, violations }
            });
            let probability =
                heard.is_some().then(|| (distribution.log_z() - log_z).min(0.0).exp());
            Ok(Parses { log_z, probability, expected_violations, parses: parses.collect() })
        })
    })
}

/// `count` outputs for each input, which has a random stream of its own.
#[pyfunction]
pub fn sample_outputs(
    py: Python<'_>,
    source: Source,
    maxent: &MaxEnt,
    inputs: Vec<String>,
    count: usize,
    seed: u64,
    control: Option<&Control>,
) -> PyResult<Vec<Vec<String>>> {
    const MAX_BYTES: usize = 64 << 20;
    let (store, weights) = (source.store(), maxent.0.effective_weights());
    run(py, control, |control| {
        let (mut samples, mut bytes) = (Vec::new(), 0);
        for (number, input) in inputs.iter().enumerate() {
            let (mut random, mut outputs) = (random::stream(seed, number as u64), Vec::new());
            store.with_distribution((input, None), &weights, control, |distribution, _| {
                for drawn in 0..count {
                    control.check(
                        "sampling",
                        number * count + drawn,
                        Some(inputs.len() * count),
                    )?;
                    outputs.push(distribution.sample(&mut random));
                    bytes += size_of::<String>() + outputs[drawn].len();
                    if bytes > MAX_BYTES {
                        return Err(too_large!(
                            "the samples pass {} MiB; draw fewer",
                            MAX_BYTES >> 20
                        ));
                    }
                }
                Ok(())
            })?;
            samples.push(outputs);
        }
        Ok(samples)
    })
}
