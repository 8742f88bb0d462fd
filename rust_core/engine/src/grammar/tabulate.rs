//! From words to tableaux, on threads and within a budget.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::bases::ObservedOutputs;
use super::{Grammar, WordList};
use crate::constraints::Tally;
use crate::error::excerpt;
use crate::generate::{Candidates, Graph, Input, MAX_ARCS, Space};
use crate::lattice::{Lattice, Pruning};
use crate::tableau::{Builder, Tableaux};
use crate::{Control, Error, Result, parallel, too_large};

/// For words with a few allomorphs, and for words with a graph of candidates.
const WORDS_PER_PIECE: (usize, usize) = (1024, 16);
/// The budget counts candidates. Each further stretch of this many bytes, or marks, counts again.
const ORDINARY_SIZE: usize = 32;
/// This many arcs of a graph or lattice count as one candidate.
const ARCS_PER_CANDIDATE: usize = 4;

/// Inputs and then inputs with their own candidates, or a list of observed words.
#[derive(Clone, Copy, Debug)]
pub enum Words<'a> {
    Inputs(&'a [&'a str], &'a [(&'a str, Vec<&'a str>)]),
    Observed(&'a WordList<'a>),
}

/// What to do with each input once it is open, and anything that comes of it besides a tableau.
pub(super) trait Close<T>: Fn(&mut Tabulator) -> Result<Option<T>> + Sync {}
impl<T, F: Fn(&mut Tabulator) -> Result<Option<T>> + Sync> Close<T> for F {}

impl Grammar {
    /// A tableau for each input, then for each pair of an input and its own candidates. An empty
    /// list of candidates is generated too.
    pub fn tableaux(
        &self,
        inputs: &[&str],
        with_candidates: &[(&str, Vec<&str>)],
        control: &Control,
    ) -> Result<Tableaux> {
        self.list_all(Words::Inputs(inputs, with_candidates), control)
    }

    /// The tableaux of a word list, with its frequencies.
    pub fn observe(&self, list: &WordList, control: &Control) -> Result<Tableaux> {
        self.list_all(Words::Observed(list), control)
    }

    fn list_all(&self, words: Words, control: &Control) -> Result<Tableaux> {
        let write = |tabulator: &mut Tabulator| tabulator.write().map(|()| None::<()>);
        Ok(self.tabulate(words, f64::INFINITY, control, write)?.0)
    }

    /// Opens and closes each input. One with over `most_listed` candidates stays a space.
    pub(super) fn tabulate<T: Send>(
        &self,
        words: Words,
        most_listed: f64,
        control: &Control,
        close: impl Close<T>,
    ) -> Result<(Tableaux, Vec<T>)> {
        self.check_parallel()?;
        let wider = self.widened(words)?;
        let grammar = wider.as_ref().unwrap_or(self);
        let run = Run {
            grammar,
            observed: ObservedOutputs::new(&grammar.generator, words),
            most_listed,
            control,
            spent: AtomicUsize::new(0),
        };
        let (inputs, with_candidates) = match words {
            Words::Inputs(inputs, with_candidates) => (inputs, with_candidates),
            Words::Observed(list) => return run.observe(list, close),
        };
        run.each(inputs.len() + with_candidates.len(), |index, tabulator| {
            let (word, own) = match inputs.get(index) {
                Some(word) => (*word, &[][..]),
                None => {
                    let (word, own) = &with_candidates[index - inputs.len()];
                    (*word, own.as_slice())
                }
            };
            let written = tabulator.open(word, own).and_then(|()| close(tabulator));
            written.map_err(|error| error.at(format!("input {}, '{}'", index + 1, excerpt(word))))
        })
    }
}

/// What the threads of one call share.
pub(super) struct Run<'a> {
    pub grammar: &'a Grammar,
    observed: ObservedOutputs,
    most_listed: f64,
    control: &'a Control<'a>,
    spent: AtomicUsize,
}

impl Run<'_> {
    pub fn each<T: Send>(
        &self,
        count: usize,
        write: impl Fn(usize, &mut Tabulator) -> Result<Option<T>> + Sync,
    ) -> Result<(Tableaux, Vec<T>)> {
        let (plain, grown) = WORDS_PER_PIECE;
        let size = if self.grammar.generator.grows() { grown } else { plain };
        let join = |(all, mut extras): (Builder, Vec<T>), (builder, more): (Builder, Vec<T>)| {
            extras.extend(more);
            (Builder::concat([all, builder]), extras)
        };
        let pieces = count.div_ceil(size);
        let (builder, extras) = parallel::fold(pieces, Default::default(), join, |piece| {
            let (mut tabulator, mut extras) = (Tabulator::new(self, count), Vec::new());
            tabulator.builder.reserve(size.min(count));
            for index in piece * size..count.min((piece + 1) * size) {
                tabulator.index = index;
                extras.extend(write(index, &mut tabulator)?);
            }
            tabulator.report()?;
            Ok((tabulator.builder, extras))
        })?;
        Ok((builder.finish(self.grammar.names.clone())?, extras))
    }
}

/// Takes one input after another.
pub(super) struct Tabulator<'a> {
    pub grammar: &'a Grammar,
    run: &'a Run<'a>,
    /// Which of how many inputs is open.
    pub index: usize,
    pub count: usize,
    /// This thread reports its share of the budget now and then, so that threads seldom meet.
    unreported: usize,
    pub builder: Builder,
    pub tally: Tally,
    pub input: Input,
    pub candidates: Candidates,
    /// Whether the input is one of all strings, and so leaves out its rivals.
    pub is_one_string: bool,
    /// By candidate. An output's frequency stands with its first parse.
    pub frequencies: Vec<f64>,
    /// In place of `candidates`, where they are too many.
    pub space: Option<Space>,
    /// The observed parts of `space`, with their frequencies.
    pub heard: Vec<(Graph, f64)>,
}

impl<'a> Tabulator<'a> {
    fn new(run: &'a Run<'a>, count: usize) -> Self {
        Self {
            grammar: run.grammar,
            run,
            index: 0,
            count,
            unreported: 0,
            builder: Builder::default(),
            tally: Tally::default(),
            input: Input::default(),
            candidates: Candidates::default(),
            is_one_string: false,
            frequencies: Vec::new(),
            space: None,
            heard: Vec::new(),
        }
    }

    /// Another for the same call, with an input that is read.
    pub fn beside(&self, input: Input) -> Self {
        Self { input, index: self.index, ..Self::new(self.run, self.count) }
    }

    pub fn observed(&self) -> &'a ObservedOutputs {
        &self.run.observed
    }

    /// Finds a word's candidates: its own, or generated ones if it brings none. One of all strings
    /// is its own only candidate.
    #[inline]
    pub fn open(&mut self, word: &str, own: &[&str]) -> Result<()> {
        let generator = &self.grammar.generator;
        generator.read(word, &mut self.input)?;
        self.is_one_string = own.is_empty() && generator.is_one_string(word);
        let own = if self.is_one_string { &[word] } else { own };
        let size = |text: &str| 1 + text.len() / ORDINARY_SIZE;
        // Each supplied candidate is aligned with each generated one.
        let passes = 1 + own.iter().map(|output| size(output)).sum::<usize>();
        self.spend(generator.morphology.combinations(&self.input)? * size(word) * passes)?;
        if generator.grows() {
            self.spend_on_arcs(generator.estimate(&self.input, own)?)?;
        }
        if generator.has_bases() {
            self.find_base()?;
        }
        self.space = generator.propose(&self.input, own, &mut self.candidates)?;
        if let Some(space) = self.space.take() {
            // The estimate leaves these out.
            self.spend_on_arcs(if generator.has_relations() {
                space.graph.moves().len()
            } else {
                0
            })?;
            self.list_if_few(space)?;
        }
        self.frequencies.clear();
        self.frequencies.resize(self.candidates.as_slice().len(), 0.0);
        Ok(())
    }

    fn list_if_few(&mut self, mut space: Space) -> Result<()> {
        let (grammar, count) = (self.grammar, space.graph.path_count());
        if count > self.run.most_listed {
            grammar.note_listed(&self.input, &mut space.graph);
            self.heard.clear();
            self.space = Some(space);
            return Ok(());
        }
        self.list(&space)
    }

    /// Makes `candidates` all those of a space.
    pub fn list(&mut self, space: &Space) -> Result<()> {
        let (generator, count) = (&self.grammar.generator, space.graph.path_count());
        generator.check_listable(count)?;
        self.spend(count as usize * (2 + space.graph.longest_path() / 8))?;
        generator.enumerate(&self.input, space, &mut self.candidates);
        Ok(())
    }

    /// Counts the candidates' marks and writes their tableau.
    #[inline]
    pub fn write(&mut self) -> Result<()> {
        let grammar = self.grammar;
        let listed = grammar.lexicon.forms_of(&self.input);
        self.builder.input(&self.input.text);
        let mut is_unlisted = false;
        for at in 0..self.frequencies.len() {
            let candidate = &self.candidates.as_slice()[at];
            if !candidate.shares_output {
                self.builder.output(&candidate.text, self.frequencies[at]);
                is_unlisted = listed.is_some_and(|forms| !grammar.is_among(candidate, forms));
            }
            let marks = grammar.constraints.count(&candidate.form, &mut self.tally);
            marks.extend(is_unlisted.then_some((grammar.constraints.width(), 1.0)));
            let is_supplied = candidate.choices.is_empty();
            let size = (marks.len() + candidate.text.len().saturating_sub(self.input.text.len()))
                / ORDINARY_SIZE;
            self.builder.parse(&candidate.parse, 1.0, marks.iter().copied());
            self.spend(size + usize::from(is_supplied))?;
        }
        Ok(())
    }

    /// The lattice of the open space, or of a part of it.
    pub fn lattice(&mut self, graph: &Graph) -> Result<Lattice> {
        self.pruned_lattice(graph, None, MAX_ARCS)
    }

    pub fn pruned_lattice(
        &mut self,
        graph: &Graph,
        pruning: Option<&Pruning>,
        max_arcs: usize,
    ) -> Result<Lattice> {
        let (grammar, control) = (self.grammar, self.run.control);
        let max_arcs =
            max_arcs.min(MAX_ARCS).min(control.budget.saturating_mul(ARCS_PER_CANDIDATE));
        let lattice = Lattice::new(graph, &grammar.constraints, pruning, max_arcs, control);
        let lattice = lattice.map_err(|error| match error {
            Error::TooLarge(cause) => too_large!(
                "{cause}; the candidates come from {}, and each constraint with a long context, \
                 a tier or a conjunction multiplies their states",
                grammar.generator.settings
            ),
            other => other,
        })?;
        self.spend_on_arcs(lattice.arc_count())?;
        Ok(lattice)
    }

    pub fn control(&self) -> &Control<'_> {
        self.run.control
    }

    pub fn spend_on_arcs(&mut self, arcs: usize) -> Result<()> {
        self.spend(arcs / ARCS_PER_CANDIDATE)
    }

    #[inline]
    pub fn spend(&mut self, candidates: usize) -> Result<()> {
        self.unreported += candidates;
        if self.unreported > 1000 { self.report() } else { Ok(()) }
    }

    pub fn report(&mut self) -> Result<()> {
        let (amount, control) = (std::mem::take(&mut self.unreported), self.run.control);
        if self.run.spent.fetch_add(amount, Relaxed) + amount > control.budget {
            return Err(too_large!(
                "these inputs need over {} candidates; send fewer at once",
                control.budget
            ));
        }
        control.check("generating", self.index, Some(self.count))
    }
}
