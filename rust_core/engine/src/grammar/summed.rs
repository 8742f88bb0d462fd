//! Fitting and predicting where some inputs have too many candidates to list.

use std::sync::Arc;

use super::strings::if_possible;
use super::tabulate::Tabulator;
use super::{ANY_LENGTH, CandidateDistribution, Grammar, WordList, Words};
use crate::generate::{Graph, NULL, Space};
use crate::lattice::Lattice;
use crate::lattice::strings::Strings;
use crate::segments::Symbol;
use crate::tableau::{Builder, Tableaux};
use crate::{Control, Result, invalid};

/// An input with more candidates than this gets a lattice.
const MOST_LISTED: f64 = 4096.0;
/// In a long word list smaller inputs get one too, so that about this many are listed in all …
const LISTED_IN_ALL: f64 = 2e6;
/// … but none with fewer than this.
const ALWAYS_LISTED: f64 = 64.0;

/// Up to this many cells of an automaton, a fit uses the lattice, which has exact curvatures.
const FEW_CELLS: usize = 1000;

/// All of an input's candidates.
#[derive(Clone, Debug)]
pub enum Whole {
    Lattice(Arc<Lattice>),
    Strings(Arc<Strings>),
}

impl Whole {
    /// A rough measure of the work of one pass.
    pub fn size(&self) -> usize {
        match self {
            Self::Lattice(lattice) => lattice.arc_count(),
            Self::Strings(strings) => strings.cells(),
        }
    }

    pub fn log_z(&self, weights: &[f64]) -> Result<f64> {
        match self {
            Self::Lattice(lattice) => Ok(lattice.weigh(weights)?.log_z),
            Self::Strings(strings) => Ok(strings.weigh(weights, ANY_LENGTH)?.log_z),
        }
    }
}

impl From<Lattice> for Whole {
    fn from(lattice: Lattice) -> Self {
        Self::Lattice(lattice.into())
    }
}

/// An observed input's lattice.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub input: String,
    pub whole: Whole,
    /// Each observed output, its frequency, and the paths that are heard as it.
    pub heard: Vec<(String, f64, Arc<Lattice>)>,
}

/// [`Tableaux::fingerprint`], taking in what was observed of any lattices.
pub fn fingerprint(tableaux: &Tableaux, lattices: &[Evidence]) -> String {
    let (listed, mut observed) = (tableaux.fingerprint(), Builder::default());
    if lattices.is_empty() {
        return listed;
    }
    observed.input(&listed);
    for Evidence { input, heard, .. } in lattices {
        observed.input(input);
        heard.iter().for_each(|(output, frequency, _)| observed.candidate(output, *frequency, []));
    }
    observed.so_far().fingerprint()
}

/// The exact probabilities for a tableau that lists only some outputs, and no marks.
#[derive(Clone, Debug)]
pub struct Shortlist {
    pub tableau: usize,
    pub log_probabilities: Vec<f64>,
    /// Whether it is certain that the likeliest outputs are among them.
    pub is_proven: bool,
}

pub(super) struct Likeliest {
    log_z: f64,
    /// With their log probabilities.
    pub outputs: Vec<(String, f64)>,
    is_proven: bool,
}

/// Whether the next sound always shows which arc a path takes. `sounds` has one for each arc.
fn is_deterministic(graph: &Graph, sounds: &[Option<Symbol>]) -> bool {
    (0..graph.end()).map(|node| graph.arcs(node)).all(|mut arcs| {
        let mut seen = foldhash::HashSet::default();
        arcs.len() == 1
            || arcs.all(|arc| {
                seen.insert(sounds[arc])
                    && (sounds[arc].is_some() || graph.target(arc) == graph.end())
            })
    })
}

impl Grammar {
    /// A word list for fitting: tableaux for inputs with few candidates, and lattices for the rest.
    pub fn evidence(
        &self,
        list: &WordList,
        control: &Control,
    ) -> Result<(Tableaux, Vec<Evidence>)> {
        let words = Words::Observed(list);
        self.tabulate(words, self.most_listed(words), control, |tabulator: &mut Tabulator| {
            tabulator.check_observed_base()?;
            let Some(space) = tabulator.space.take() else {
                return tabulator.write().map(|()| None);
            };
            let mut heard = Vec::new();
            for (text, graph, frequency) in tabulator.take_heard(&space) {
                if frequency > 0.0 {
                    heard.push((text, frequency, tabulator.lattice(&graph)?.into()));
                }
            }
            if heard.is_empty() {
                return Ok(None);
            }
            let strings = if_possible(self.strings(tabulator.control()))?;
            let whole = match strings.filter(|strings| strings.cells() > FEW_CELLS) {
                Some(strings) => Whole::Strings(strings),
                None => tabulator.lattice(&space.graph)?.into(),
            };
            Ok(Some(Evidence { input: tabulator.input.text.clone(), whole, heard }))
        })
    }

    /// A tableau for each input. Where candidates are too many, it has the `top` outputs under
    /// MaxEnt and any that were observed or supplied, and their probabilities come with it. So does
    /// that of an input which is one of all strings.
    pub fn shortlist(
        &self,
        words: Words,
        weights: &[f64],
        top: usize,
        control: &Control,
    ) -> Result<(Tableaux, Vec<Shortlist>)> {
        if let Some(wider) = self.widened(words)? {
            return wider.shortlist(words, weights, top, control);
        }
        self.check_weights(weights)?;
        let log_z = match words {
            Words::Inputs(inputs, own) if self.has_one_string(inputs, own) => {
                self.with_distribution((NULL, None), weights, control, |all, _| Ok(all.log_z()))?
            }
            _ => 0.0,
        };
        self.tabulate(words, self.most_listed(words), control, |tabulator: &mut Tabulator| {
            match tabulator.space.take() {
                Some(space) => tabulator.write_shortlist(&space, weights, top).map(Some),
                None if tabulator.is_one_string => tabulator.write_string(weights, log_z).map(Some),
                None => tabulator.write().map(|()| None),
            }
        })
    }

    fn has_one_string(&self, inputs: &[&str], own: &[(&str, Vec<&str>)]) -> bool {
        let bare = own.iter().filter(|(_, own)| own.is_empty()).map(|(word, _)| word);
        inputs.iter().chain(bare).any(|word| self.is_one_string(word))
    }

    pub(super) fn check_weights(&self, weights: &[f64]) -> Result<()> {
        match (weights.len(), self.names.len()) {
            (given, needed) if given == needed => Ok(()),
            (given, needed) => Err(invalid!("{given} weights were given for {needed} constraints")),
        }
    }

    fn most_listed(&self, words: Words) -> f64 {
        let share = |count: usize| (LISTED_IN_ALL / count as f64).clamp(ALWAYS_LISTED, MOST_LISTED);
        match words {
            Words::Observed(list) if list.counts_allomorphs() => f64::INFINITY,
            _ if self.generator.ignores_input() => MOST_LISTED,
            Words::Observed(list) => share(list.inputs.len()),
            Words::Inputs(inputs, own) => share(inputs.len() + own.len()),
        }
    }
}

impl Tabulator<'_> {
    fn write_string(&mut self, weights: &[f64], log_z: f64) -> Result<Shortlist> {
        self.grammar.generator.check_string(&self.input.text)?;
        self.write()?;
        let written = self.builder.so_far();
        let log = -written.marks(written.parse_count() - 1).penalty(weights) - log_z;
        Ok(Shortlist {
            tableau: self.index,
            log_probabilities: vec![log.min(0.0)],
            is_proven: true,
        })
    }

    pub fn likeliest(&mut self, space: &Space, weights: &[f64], top: usize) -> Result<Likeliest> {
        let (grammar, control) = (self.grammar, self.control());
        if grammar.ignores_input()
            && let Some(words) = if_possible(grammar.vocabulary(weights, ANY_LENGTH, control))?
        {
            let best = words.best(top, control)?.into_iter();
            let outputs = best.map(|it| (it.output, it.probability.ln())).collect();
            return Ok(Likeliest { log_z: words.log_z(), outputs, is_proven: true });
        }
        let (alphabet, lattice) = (space.alphabet, self.lattice(&space.graph)?);
        let distribution = lattice.weigh(weights)?;
        let sounds =
            space.graph.moves().iter().map(|step| alphabet.overt(&[step.pair.output]).next());
        let top = if space.is_supplied { top.max(space.sources.len()) } else { top };
        self.spend_on_arcs(top * space.graph.moves().len())?;
        let sounds = Vec::from_iter(sounds);
        let is_unambiguous = is_deterministic(&space.graph, &sounds);
        let best = distribution.best_outputs(top, &sounds, is_unambiguous, self.control())?;
        let written = best.outputs.into_iter().filter_map(|(overt, log)| {
            Some((self.output_of(space, &space.graph.heard_as(&[overt], alphabet)?), log))
        });
        Ok(Likeliest {
            log_z: distribution.log_z,
            outputs: written.collect(),
            is_proven: best.is_proven,
        })
    }

    fn write_shortlist(&mut self, space: &Space, weights: &[f64], top: usize) -> Result<Shortlist> {
        let Likeliest { log_z, outputs: best, is_proven } = self.likeliest(space, weights, top)?;
        let unheard = best.into_iter().map(|(text, log)| (text, (log, 0.0)));
        let mut outputs = indexmap::IndexMap::<_, _>::from_iter(unheard);
        for (text, graph, frequency) in self.take_heard(space) {
            let log = self.lattice(&graph)?.weigh(weights)?.log_z - log_z;
            outputs.insert(text, (log, frequency));
        }
        self.builder.input(&self.input.text);
        for (text, &(_, frequency)) in &outputs {
            self.builder.candidate(text, frequency, []);
        }
        let log_probabilities = outputs.values().map(|(log, _)| log.min(0.0)).collect();
        Ok(Shortlist { tableau: self.index, log_probabilities, is_proven })
    }

    /// The observed outputs, each once.
    fn take_heard(&mut self, space: &Space) -> Vec<(String, Graph, f64)> {
        let mut outputs = indexmap::IndexMap::new();
        for (graph, frequency) in std::mem::take(&mut self.heard) {
            outputs.entry(self.output_of(space, &graph)).or_insert((graph, 0.0)).1 += frequency;
        }
        outputs.into_iter().map(|(text, (graph, frequency))| (text, graph, frequency)).collect()
    }

    /// The one output of all paths in a part of the space.
    fn output_of(&self, space: &Space, part: &Graph) -> String {
        let mut path = Vec::new();
        part.complete(&mut path);
        self.grammar.generator.write_path(&self.input, space, part, &path)
    }
}
