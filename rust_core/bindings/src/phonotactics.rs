//! Learning phonotactics, and scoring and drawing words.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use wugd_engine as engine;
use wugd_engine::bits::members;
use wugd_engine::grammar::{ANY_LENGTH, Listed};
use wugd_engine::induce::classes::{Features, Value};
use wugd_engine::induce::phonotactics::{self, Corpus, Learned, Settings};
use wugd_engine::segments::Symbol;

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
/// With `or_empty`, a word that cannot be read is empty, and no error.
#[pyfunction]
#[pyo3(signature = (grammar, words, control, or_empty=false))]
pub fn segment_words(
    py: Python<'_>,
    grammar: &Grammar,
    words: Words,
    control: Option<&Control>,
    or_empty: bool,
) -> PyResult<Vec<String>> {
    run(py, control, |control| {
        let mut spaced = vec![String::new(); words.0.len()];
        words.lend(|words| {
            let keep = |at: usize, segments: &[Symbol]| {
                let names = segments.iter().map(|&symbol| grammar.0.segment_name(symbol));
                spaced[at] = Vec::from_iter(names).join(" ");
                Ok(())
            };
            grammar.0.read_or(
                words,
                control,
                keep,
                |error| if or_empty { Ok(()) } else { Err(error) },
            )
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

/// By word, its violations of some constraints, each with a tab after it.
#[pyfunction]
pub fn tabbed_marks(
    py: Python<'_>,
    grammar: &Grammar,
    words: Words,
    constraints: Vec<usize>,
    control: Option<&Control>,
) -> PyResult<Vec<String>> {
    run(py, control, |control| {
        let (mut rows, mut counts) = (Vec::new(), vec![0.0; grammar.0.constraints().len()]);
        words.lend(|words| {
            grammar.0.mark_each(words, control, |_, marks| {
                counts.fill(0.0);
                marks.iter().for_each(|&(k, count)| counts[k] = count);
                let mut row = String::with_capacity(2 * constraints.len());
                for &k in &constraints {
                    match counts[k] {
                        0.0 => row.push('0'),
                        count => row.push_str(&count.to_string()),
                    }
                    row.push('\t');
                }
                rows.push(row);
            })
        })?;
        Ok(rows)
    })
}

/// By length from 0, the logarithm of Σ exp(harmony) over its words.
#[pyfunction]
pub fn word_sums(
    py: Python<'_>,
    grammar: &Grammar,
    weights: Vec<f64>,
    control: Option<&Control>,
) -> PyResult<Vec<f64>> {
    run(py, control, |control| {
        Ok(grammar.0.vocabulary(&weights, ANY_LENGTH, control)?.weighed.by_length.clone())
    })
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
        grammar.0.vocabulary(&weights, lengths[0]..=lengths[1], control)?.draw(count, seed, control)
    })
}
