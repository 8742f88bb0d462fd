//! Learning phonotactics, and scoring and drawing words.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use wugd_engine as engine;
use wugd_engine::bits::members;
use wugd_engine::grammar::Listed;
use wugd_engine::induce::classes::{Features, Value};
use wugd_engine::induce::phonotactics::{self, Corpus, Learned, Settings, Strings};

use crate::call::{Control, borrow, run};
use crate::grammar::Grammar;
use crate::plain::Plain;

/// Words, and their lines in a file.
#[derive(FromPyObject)]
pub struct Words(Vec<PyBackedStr>, Vec<usize>);

impl Words {
    pub fn lend<T>(&self, borrower: impl FnOnce(Listed) -> engine::Result<T>) -> engine::Result<T> {
        borrower(Listed { words: &borrow(&self.0), lines: &self.1 })
    }
}

/// `chart` is a grammar that has only a chart.
#[pyfunction]
pub fn learn_phonotactics(
    py: Python<'_>,
    chart: &Grammar,
    words: Words,
    counts: Vec<f64>,
    settings: Plain<Settings>,
    control: Option<&Control>,
) -> PyResult<Plain<Learned>> {
    run(py, control, |control| {
        let features = Features::new(&chart.0.inventory().chart)?;
        let corpus = words.lend(|words| Corpus::read(&chart.0, words, &counts, control))?;
        phonotactics::learn(&features, &corpus, &settings.0, control).map(Plain)
    })
}

/// Each class's feature values, and its rows of the chart.
#[pyfunction]
pub fn natural_classes(py: Python<'_>, chart: &Grammar) -> PyResult<Vec<(Vec<Value>, Vec<usize>)>> {
    run(py, None, |_| {
        let features = Features::new(&chart.0.inventory().chart)?;
        let classes =
            features.natural_classes(features.all, &Vec::from_iter(0..features.count()))?;
        Ok(classes.into_iter().map(|it| (it.values, members(it.members).collect())).collect())
    })
}

/// Each word with spaces between its segments, which are named as in the grammar.
#[pyfunction]
pub fn segment_words(
    py: Python<'_>,
    grammar: &Grammar,
    words: Words,
    control: Option<&Control>,
) -> PyResult<Vec<String>> {
    run(py, control, |control| {
        let mut spaced = Vec::new();
        words.lend(|words| {
            grammar.0.read_each(words, control, |_, segments| {
                let names = segments.iter().map(|&symbol| grammar.0.segment_name(symbol));
                spaced.push(Vec::from_iter(names).join(" "));
                Ok(())
            })
        })?;
        Ok(spaced)
    })
}

#[derive(Default, IntoPyObject)]
pub struct Scores {
    penalties: Vec<f64>,
    lengths: Vec<usize>,
    /// If they were asked for: by word, each mark's segment, constraint and count.
    marks: Vec<Vec<(usize, (usize, f64))>>,
}

#[pyfunction]
pub fn score_words(
    py: Python<'_>,
    grammar: &Grammar,
    weights: Vec<f64>,
    words: Words,
    explain: bool,
    control: Option<&Control>,
) -> PyResult<Scores> {
    run(py, control, |control| {
        let mut scores = Scores::default();
        words.lend(|words| {
            grammar.0.mark_each(words, control, |segments, marks| {
                let add = |sum: f64, &(k, count): &(usize, f64)| sum + weights[k] * count;
                scores.penalties.push(marks.iter().fold(0.0, add));
                scores.lengths.push(segments.len());
                scores.marks.extend(explain.then(|| grammar.0.place_marks(segments)));
            })
        })?;
        Ok(scores)
    })
}

/// By length from 0, the logarithm of Σ exp(harmony) over its words.
#[pyfunction]
pub fn word_sums(py: Python<'_>, grammar: &Grammar, weights: Vec<f64>) -> PyResult<Vec<f64>> {
    run(py, None, |_| Ok(Strings::new(&grammar.0, &weights)?.log_z))
}

#[pyfunction]
pub fn sample_words(
    py: Python<'_>,
    grammar: &Grammar,
    weights: Vec<f64>,
    count: usize,
    lengths: [usize; 2],
    seed: u64,
    control: Option<&Control>,
) -> PyResult<Vec<String>> {
    run(py, control, |control| {
        Strings::new(&grammar.0, &weights)?.sample(count, lengths, seed, control)
    })
}
