//! The smaller methods of inducing constraints.

use pyo3::prelude::*;
use wugd_engine as engine;
use wugd_engine::induce::{confusion, evolution, grounding, neighbours, network, templates};

use crate::call::{Control, run};
use crate::grammar::{Grammar, Table};
use crate::phonotactics::Words;
use crate::plain::Plain;

/// `chart` is a grammar that has only a chart.
#[pyfunction]
pub fn induce_from_neighbours(
    py: Python<'_>,
    chart: &Grammar,
    words: Words,
    counts: Vec<f64>,
    tests: Words,
    settings: Plain<neighbours::Settings>,
    control: Option<&Control>,
) -> PyResult<Plain<neighbours::Learned>> {
    let inventory = chart.0.inventory();
    run(py, control, |control| {
        let rows = |words: &Words| -> engine::Result<Vec<neighbours::Word>> {
            let mut read = Vec::new();
            words.lend(|words| {
                chart.0.read_each(words, control, |_, segments| {
                    let row = |&it| inventory.alphabet.parts(it).segment as u8;
                    read.push(segments.iter().map(row).collect());
                    Ok(())
                })
            })?;
            Ok(read)
        };
        let (words, tests) = (rows(&words)?, rows(&tests)?);
        neighbours::learn(&inventory.chart, &words, &counts, &tests, &settings.0, control)
            .map(Plain)
    })
}

#[pyfunction]
pub fn induce_from_templates(
    py: Python<'_>,
    grammar: &Grammar,
    words: Table,
    settings: Plain<templates::Settings>,
    control: Option<&Control>,
) -> PyResult<Plain<templates::Learned>> {
    run(py, control, |control| {
        words.lend(|list| templates::learn(&grammar.0, list, &settings.0, control)).map(Plain)
    })
}

#[pyfunction]
pub fn induce_from_confusion(
    py: Python<'_>,
    contexts: Plain<Vec<Vec<confusion::Sound>>>,
    settings: Plain<confusion::Settings>,
    control: Option<&Control>,
) -> PyResult<Plain<Vec<Vec<Vec<confusion::Perception>>>>> {
    run(py, control, |control| confusion::listen(&contexts.0, &settings.0, control).map(Plain))
}

#[pyfunction]
pub fn ground_constraints<'py>(
    py: Python<'py>,
    cells: Vec<(Vec<String>, f64)>,
    control: Option<&Control>,
) -> PyResult<Bound<'py, PyAny>> {
    Plain(run(py, control, |control| grounding::assess(&cells, control))?).into_pyobject(py)
}

#[pyfunction]
pub fn evolve_constraints(
    py: Python<'_>,
    legal: Vec<evolution::Form>,
    illegal: Vec<evolution::Form>,
    values: Vec<usize>,
    settings: Plain<evolution::Settings>,
    control: Option<&Control>,
) -> PyResult<Plain<Vec<evolution::Run>>> {
    run(py, control, |it| evolution::evolve(&legal, &illegal, &values, &settings.0, it).map(Plain))
}

#[pyfunction]
pub fn train_network(
    py: Python<'_>,
    features: Vec<Vec<f64>>,
    roots: Vec<network::Root>,
    tests: Vec<network::Root>,
    settings: Plain<network::Settings>,
    control: Option<&Control>,
) -> PyResult<Plain<network::Trained>> {
    run(py, control, |it| network::train(&features, &roots, &tests, &settings.0, it).map(Plain))
}
