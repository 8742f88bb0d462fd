//! Tableaux from the nested form in which requests and JSON files bring them.

use std::collections::HashSet;

use indexmap::IndexMap;
use pyo3::prelude::*;
use serde::Deserialize;
use wugd_engine::error::excerpt;
use wugd_engine::tableau::{self, Builder, ConstraintName};
use wugd_engine::{Error, Result, invalid};

use crate::call::{raise, run};
use crate::tableaux::Tableaux;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "constraints and tableaux")]
struct File {
    constraints: Vec<String>,
    #[serde(default)]
    short_names: Vec<String>,
    #[serde(default)]
    weights: IndexMap<String, f64>,
    tableaux: Vec<Tableau>,
}

#[derive(Deserialize, FromPyObject)]
#[serde(deny_unknown_fields, expecting = "an input with its candidates")]
pub struct Tableau {
    input: String,
    candidates: Vec<Candidate>,
}

#[derive(Deserialize, FromPyObject)]
#[serde(deny_unknown_fields, expecting = "an output with its violations")]
struct Candidate {
    output: String,
    #[serde(default)]
    violations: Vec<f64>,
    frequency: Option<f64>,
    parse: Option<String>,
}

#[pyfunction]
pub fn nested_tableaux(constraints: Vec<String>, tableaux: Vec<Tableau>) -> PyResult<Tableaux> {
    let names = constraints.into_iter().map(ConstraintName::new).collect();
    gather(names, &tableaux).map(Tableaux::from).map_err(raise)
}

#[pyfunction]
pub fn read_json_tableaux(py: Python<'_>, text: &[u8]) -> PyResult<(Tableaux, Vec<(String, f64)>)> {
    run(py, None, |_| {
        let File { constraints, short_names, weights, tableaux } = parse(text)?;
        if tableaux.is_empty() {
            return Err(invalid!("it has no tableaux"));
        }
        if !short_names.is_empty() && short_names.len() != constraints.len() {
            return Err(invalid!("short_names: there should be one for each constraint"));
        }
        let mut names = Vec::from_iter(constraints.into_iter().map(ConstraintName::new));
        names.iter_mut().zip(short_names).for_each(|(name, short)| name.short = short);
        Ok((gather(names, &tableaux)?.into(), weights.into_iter().collect()))
    })
}

fn parse(text: &[u8]) -> Result<File> {
    serde_json::from_slice(text).map_err(|error| explain(text, &error))
}

/// A file that a program wrote has one long line, so a second reading finds the field at fault.
fn explain(text: &[u8], error: &serde_json::Error) -> Error {
    if let Err(error) = serde_json::from_slice::<serde::de::IgnoredAny>(text) {
        return invalid!("this is not JSON: {error}");
    }
    let mut reader = serde_json::Deserializer::from_slice(text);
    let cause = invalid!("{:.200}", error.to_string().replace("f64", "a number"));
    match serde_path_to_error::deserialize::<_, File>(&mut reader) {
        Err(error) if error.path().iter().len() > 0 => {
            cause.at(format!("{:.200}", error.path().to_string()))
        }
        _ => cause,
    }
}

/// Candidates with the same output become its parses.
fn gather(constraints: Vec<ConstraintName>, tableaux: &[Tableau]) -> Result<tableau::Tableaux> {
    let mut builder = Builder::default();
    for (position, Tableau { input, candidates }) in tableaux.iter().enumerate() {
        builder.input(input);
        let mut outputs = IndexMap::<&str, Vec<_>>::with_capacity(candidates.len());
        candidates.iter().for_each(|it| outputs.entry(&it.output).or_default().push(it));
        for (output, parses) in outputs {
            let place = || format!("tableaux[{position}], candidate '{}'", excerpt(output));
            check(&parses, constraints.len()).map_err(|error| error.at(place()))?;
            builder.output(output, parses.iter().find_map(|it| it.frequency).unwrap_or(0.0));
            for Candidate { parse, violations, .. } in parses {
                let marks = violations.iter().copied().enumerate();
                builder.parse(parse.as_deref().unwrap_or(""), 1.0, marks);
            }
        }
    }
    builder.finish(constraints)
}

fn check(parses: &[&Candidate], constraints: usize) -> Result<()> {
    if let Some(count) = parses.iter().map(|it| it.violations.len()).find(|&n| n != constraints) {
        return Err(invalid!("it has {count} violations for {constraints} constraints"));
    }
    let mut labels = HashSet::new();
    if parses.len() > 1 && !parses.iter().all(|it| labels.insert(&it.parse)) {
        return Err(invalid!(
            "it is listed twice; give each a different `parse` if they only sound alike"
        ));
    }
    let mut frequencies = parses.iter().filter_map(|it| it.frequency);
    if frequencies.next().is_some_and(|first| frequencies.any(|other| other != first)) {
        return Err(invalid!("its parses give it different frequencies"));
    }
    Ok(())
}
