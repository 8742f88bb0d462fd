//! Fitting and predicting where some inputs have too many candidates to list.

use std::sync::Arc;

use super::tabulate::Tabulator;
use super::{Grammar, WordList, Words};
use crate::generate::{Graph, Space};
use crate::lattice::Lattice;
use crate::tableau::{Builder, Tableaux};
use crate::{Control, Result, invalid};

/// An input with more candidates than this gets a lattice.
const MOST_LISTED: f64 = 4096.0;
/// In a long word list smaller inputs get one too, so that about this many are listed in all …
const LISTED_IN_ALL: f64 = 2e6;
/// … but none with fewer than this.
const ALWAYS_LISTED: f64 = 64.0;

/// An observed input's lattice.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub input: String,
    pub whole: Arc<Lattice>,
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
            let whole = tabulator.lattice(&space.graph)?.into();
            Ok(Some(Evidence { input: tabulator.input.text.clone(), whole, heard }))
        })
    }

    /// A tableau for each input. Where candidates are too many, it has the `top` outputs under
    /// MaxEnt and any that were observed or supplied, and their probabilities come with it.
    pub fn shortlist(
        &self,
        words: Words,
        weights: &[f64],
        top: usize,
        control: &Control,
    ) -> Result<(Tableaux, Vec<Shortlist>)> {
        self.check_weights(weights)?;
        self.tabulate(words, self.most_listed(words), control, |tabulator: &mut Tabulator| {
            match tabulator.space.take() {
                Some(space) => tabulator.write_shortlist(&space, weights, top).map(Some),
                None => tabulator.write().map(|()| None),
            }
        })
    }

    fn check_weights(&self, weights: &[f64]) -> Result<()> {
        match (weights.len(), self.names.len()) {
            (given, needed) if given == needed => Ok(()),
            (given, needed) => Err(invalid!("{given} weights were given for {needed} constraints")),
        }
    }

    fn most_listed(&self, words: Words) -> f64 {
        match words {
            Words::Observed(list) if list.counts_allomorphs() => f64::INFINITY,
            Words::Observed(list) if !self.generator.ignores_input() => {
                (LISTED_IN_ALL / list.inputs.len() as f64).clamp(ALWAYS_LISTED, MOST_LISTED)
            }
            _ => MOST_LISTED,
        }
    }
}

impl Tabulator<'_> {
    fn write_shortlist(&mut self, space: &Space, weights: &[f64], top: usize) -> Result<Shortlist> {
        let (generator, lattice) = (&self.grammar.generator, self.lattice(&space.graph)?);
        let (alphabet, distribution) = (generator.alphabet(), lattice.weigh(weights)?);
        let sounds =
            space.graph.moves().iter().map(|step| alphabet.overt(&[step.pair.output]).next());
        let top = if space.is_supplied { top.max(space.sources.len()) } else { top };
        self.spend_on_arcs(top * space.graph.moves().len())?;

        let mut outputs = indexmap::IndexMap::new();
        for (overt, log) in
            distribution.best_outputs(top, &sounds.collect::<Vec<_>>(), self.control())?
        {
            if let Some(graph) = space.graph.heard_as(&[overt], alphabet) {
                outputs.insert(self.output_of(space, &graph), (log, 0.0));
            }
        }
        for (text, graph, frequency) in self.take_heard(space) {
            let log = self.lattice(&graph)?.weigh(weights)?.log_z - distribution.log_z;
            outputs.insert(text, (log, frequency));
        }
        self.builder.input(&self.input.text);
        for (text, &(_, frequency)) in &outputs {
            self.builder.candidate(text, frequency, []);
        }
        let log_probabilities = outputs.values().map(|(log, _)| log.min(0.0)).collect();
        Ok(Shortlist { tableau: self.index, log_probabilities })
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
