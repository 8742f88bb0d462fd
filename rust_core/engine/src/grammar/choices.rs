//! One input's candidates behind one interface, whether a tableau or a graph holds them.

use std::ops::Range;
use std::sync::Arc;

use super::strings::if_possible;
use super::tabulate::Tabulator;
use super::{ANY_LENGTH, Grammar, Words};
use crate::constraints::Mark;
use crate::error::{excerpt, suggestion};
use crate::generate::{Graph, Input, NULL, Space};
use crate::lattice::{Distribution, Lattice, Path};
use crate::random::Random;
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid};

#[derive(Debug)]
pub struct Choices<'a> {
    pub lattice: Lattice,
    store: Store<'a>,
}

#[derive(Debug)]
enum Store<'a> {
    /// The first tableau of these.
    Listed(Arc<Tableaux>),
    /// A graph, and the space that it is all or part of.
    Grown(Graph, Arc<(&'a Grammar, Input, Space)>),
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub output: String,
    pub parse: String,
    pub marks: Vec<Mark>,
    pub probability: f64,
}

/// All of an input's candidates, and those that are heard as one output, if one is asked for.
pub type WithHeard<'a> = (Choices<'a>, Option<Choices<'a>>);

/// Candidates under MaxEnt, whatever holds them.
pub trait CandidateDistribution {
    /// The logarithm of Σ exp(harmony).
    fn log_z(&self) -> f64;
    /// Adds the expected marks of each constraint.
    fn add_expectations(&self, sums: &mut [f64]);
    /// The likeliest parses first.
    fn best(&self, count: usize, control: &Control) -> Result<Vec<Choice>>;
    /// An output.
    fn sample(&self, random: &mut Random) -> String;
}

impl CandidateDistribution for (&Choices<'_>, Distribution<'_>) {
    fn log_z(&self) -> f64 {
        self.1.log_z
    }

    fn add_expectations(&self, sums: &mut [f64]) {
        self.1.add_expectations(1.0, sums);
    }

    fn best(&self, count: usize, _: &Control) -> Result<Vec<Choice>> {
        Ok(self.1.best(count).into_iter().map(|path| self.0.describe(path)).collect())
    }

    fn sample(&self, random: &mut Random) -> String {
        self.0.output(&self.1.sample(random))
    }
}

impl<'a> Choices<'a> {
    pub fn weigh(&self, weights: &[f64]) -> Result<impl CandidateDistribution> {
        Ok((self, self.lattice.weigh(weights)?))
    }

    /// Those of the first of some tableaux, where an output goes by its label.
    pub fn of_tableau(tableaux: Arc<Tableaux>, output: Option<&str>) -> Result<WithHeard<'a>> {
        if tableaux.is_empty() {
            return Err(invalid!("there is no tableau"));
        }
        let find = |label: &str| {
            let found = tableaux.outputs(0).find(|&at| tableaux.output(at) == label.trim());
            found.map(|at| tableaux.parses(at)).ok_or_else(|| {
                let hint = suggestion(label, tableaux.outputs(0).map(|at| tableaux.output(at)));
                invalid!("the output '{}' is not among the candidates{hint}", excerpt(label))
            })
        };
        let listed = |parses: Range<usize>| Self {
            lattice: Lattice::of_parses(&tableaux, parses),
            store: Store::Listed(tableaux.clone()),
        };
        Ok((listed(tableaux.rows(0)), output.map(find).transpose()?.map(listed)))
    }

    pub fn output(&self, path: &Path) -> String {
        match &self.store {
            Store::Listed(tableaux) => {
                let (mut low, mut high) = (0, tableaux.outputs(0).end);
                while high - low > 1 {
                    let middle = low.midpoint(high);
                    let is_past = tableaux.parses(middle).start > path.labels[0];
                    (low, high) = if is_past { (low, middle) } else { (middle, high) };
                }
                tableaux.output(low).to_owned()
            }
            Store::Grown(graph, whole) => {
                let (grammar, input, space) = &**whole;
                grammar.generator.write_path(input, space, graph, &path.labels)
            }
        }
    }

    pub fn describe(&self, path: Path) -> Choice {
        let parse = match &self.store {
            Store::Listed(tableaux) => tableaux.parse(path.labels[0]).to_owned(),
            Store::Grown(graph, whole) => {
                whole.0.generator.morphology.write_parse(&graph.form(&path.labels))
            }
        };
        Choice {
            output: self.output(&path),
            parse,
            marks: path.marks,
            probability: path.probability,
        }
    }
}

impl Grammar {
    /// Lends an input's candidates under some weights, with those that are heard as `output`.
    /// Among all strings, the input is only a label.
    pub fn with_distribution<T>(
        &self,
        (word, output): (&str, Option<&str>),
        weights: &[f64],
        control: &Control,
        borrower: impl FnOnce(&dyn CandidateDistribution, Option<&Choices>) -> Result<T>,
    ) -> Result<T> {
        if let Some(wider) = self.widened(Words::Inputs(&[], &[(word, Vec::from_iter(output))]))? {
            return wider.with_distribution((word, output), weights, control, borrower);
        }
        let word = if self.ignores_input() { NULL } else { word };
        if self.ignores_input()
            && let Some(words) = if_possible(self.vocabulary(weights, ANY_LENGTH, control))?
        {
            let heard = output.map(|output| {
                let place = || format!("'{}'", excerpt(output));
                self.generator.check_string(output).map_err(|error| error.at(place()))?;
                Ok(self.choices(output, None, control)?.0)
            });
            return borrower(&words, heard.transpose()?.as_ref());
        }
        let (whole, heard) = self.choices(word, output, control)?;
        borrower(&whole.weigh(weights)?, heard.as_ref())
    }

    /// Whether an input names one of all strings.
    pub fn is_one_string(&self, word: &str) -> bool {
        self.generator.is_one_string(word)
    }

    /// Under `ipa = "..."`, call it on the grammar that is [`Grammar::widened`] for the word.
    pub fn choices(
        &self,
        word: &str,
        output: Option<&str>,
        control: &Control,
    ) -> Result<WithHeard<'_>> {
        enum Found<'a> {
            Label(String),
            Grown(Box<WithHeard<'a>>),
        }
        self.generator
            .read(word, &mut Input::default())
            .map_err(|error| error.at(format!("input 1, '{}'", excerpt(word))))?;
        let close = |tabulator: &mut Tabulator| {
            let Some(space) = tabulator.space.take() else {
                tabulator.write()?;
                let candidates = tabulator.candidates.as_slice();
                let found =
                    output.map(|output| self.generator.find(output, candidates)).transpose()?;
                return Ok(found.map(|at| Found::Label(candidates[at].text.clone())));
            };
            let heard = output.map(|output| self.generator.find_in(output, &space)).transpose()?;
            let whole = Arc::new((self, std::mem::take(&mut tabulator.input), space));
            let mut grown = |graph: Graph| {
                let lattice = tabulator.lattice(&graph)?;
                Ok(Choices { lattice, store: Store::Grown(graph, whole.clone()) })
            };
            let choices = (grown(whole.2.graph.clone())?, heard.map(grown).transpose()?);
            Ok(Some(Found::Grown(choices.into())))
        };
        let (tableaux, mut found) =
            self.tabulate(Words::Inputs(&[word], &[]), 0.0, control, close)?;
        match found.pop() {
            Some(Found::Grown(choices)) => Ok(*choices),
            Some(Found::Label(label)) => Choices::of_tableau(Arc::new(tableaux), Some(&label)),
            None => Choices::of_tableau(Arc::new(tableaux), None),
        }
    }
}
