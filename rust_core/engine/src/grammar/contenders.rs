//! Tableaux of contenders: of an input's many candidates, only those that could win.

use foldhash::HashSet;

use super::tabulate::Tabulator;
use super::{Grammar, Observations, WordList, Words};
use crate::frameworks::{Evaluation, Framework, Sampling};
use crate::generate::{Graph, MAX_CANDIDATES, Move, Space};
use crate::lattice::{Order, Path, drop_entailed};
use crate::tableau::Tableaux;
use crate::{Control, Error, Result, invalid, too_large};

/// Unless told how many samples to draw: the least and most for an input, and the total for all.
const SAMPLES: (usize, usize, usize) = (1000, 100_000, 1_000_000);
/// A lattice is given up for the list past so many arcs, and so many more for each candidate.
const ARCS: (usize, f64) = (20_000, 64.0);

/// Which candidates a tableau keeps. Observed outputs are always among them.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    /// An input with no more candidates than this keeps them all.
    pub most_listed: usize,
    pub order: &'a Order,
    /// Also the losers that nothing but an observed output beats.
    pub with_losers: bool,
    /// Leave out a loser that must lose to the observed output if two others do. That is enough to
    /// find one ranking or set of weights, but not to give probabilities.
    pub without_entailed: bool,
    /// Also these outputs, wherever they are candidates.
    pub asked: &'a [&'a str],
}

type Moves = Vec<Move>;

/// What became of one input.
#[derive(Clone, Debug, Default)]
pub struct Selected {
    /// Whether candidates were left out.
    pub is_partial: bool,
    /// The label of each output that was asked for, if the input has it.
    pub asked: Vec<Option<String>>,
}

impl Grammar {
    pub fn contenders(
        &self,
        words: Words,
        selection: Selection,
        control: &Control,
    ) -> Result<(Tableaux, Vec<Selected>)> {
        self.tabulate(words, most_listed(words, selection), control, |tabulator: &mut Tabulator| {
            let selected = tabulator.select(selection)?;
            tabulator.write().map(|()| Some(selected))
        })
    }

    /// The probabilities in any framework but MaxEnt, and the tableaux that leave out losers. Those
    /// are evaluated one by one, and keep only the outputs that win or were observed, without marks.
    pub fn evaluate(
        &self,
        words: Words,
        (framework, values, sampling): (&Framework, &[f64], Sampling),
        most_listed: usize,
        control: &Control,
    ) -> Result<(Tableaux, Evaluation, Vec<usize>)> {
        framework.check(values, self.names.len())?;
        let order =
            &Order::of(framework, values).ok_or_else(|| invalid!("MaxEnt has no losers"))?;
        let selection = Selection {
            most_listed,
            order,
            with_losers: false,
            without_entailed: false,
            asked: &[],
        };
        let most_listed = self::most_listed(words, selection);
        let (tableaux, partial) =
            self.tabulate(words, most_listed, control, |tabulator: &mut Tabulator| {
                if !tabulator.select(selection)?.is_partial {
                    return tabulator.write().map(|()| None);
                }
                let (fewest, most, total) = SAMPLES;
                let usual = (total / tabulator.count).clamp(fewest, most);
                let sampling = Sampling { samples: sampling.samples.or(Some(usual)), ..sampling };
                let found = tabulator.write_winners(framework, values, sampling)?;
                Ok(Some((tabulator.index, found)))
            })?;
        // Without marks, the partial tableaux cost nothing here.
        let mut all = framework.evaluate(values, &tableaux, sampling, control)?;
        for (tableau, found) in &partial {
            let outputs = tableaux.outputs(*tableau);
            all.probabilities[outputs.clone()].copy_from_slice(&found.probabilities);
            all.standard_errors[outputs].copy_from_slice(&found.standard_errors);
            all.samples = all.samples.max(found.samples);
        }
        Ok((tableaux, all, partial.into_iter().map(|(tableau, _)| tableau).collect()))
    }
}

fn most_listed(words: Words, selection: Selection) -> f64 {
    match words {
        // Counts of allomorphs are matched against listed candidates.
        Words::Observed(WordList { observations: Observations::Allomorphs([_, ..]), .. }) => {
            f64::INFINITY
        }
        _ => selection.most_listed as f64,
    }
}

impl Tabulator<'_> {
    /// Lists the selected candidates of the open input, if it is still a space. Supplied ones are
    /// all kept.
    pub fn select(&mut self, selection: Selection) -> Result<Selected> {
        let generator = &self.grammar.generator;
        let Some(space) = self.space.take() else {
            let listed = self.candidates.as_slice();
            let label = |text: &&str| Some(listed[generator.find(text, listed).ok()?].text.clone());
            return Ok(Selected {
                is_partial: false,
                asked: selection.asked.iter().map(label).collect(),
            });
        };
        let heard = std::mem::take(&mut self.heard);
        let asked = selection.asked.iter().map(|text| generator.find_in(text, &space).ok());
        let asked = Vec::from_iter(asked);
        let parts = heard.iter().map(|(part, frequency)| (part, *frequency));
        let parts = Vec::from_iter(parts.chain(asked.iter().flatten().map(|part| (part, 0.0))));

        let count = space.graph.path_count();
        let paths =
            match (!space.is_supplied).then(|| self.selected_paths(&space, &parts, selection)) {
                // Many conjunctions or tiers can make a lattice far larger than the list.
                Some(Err(Error::TooLarge(_))) if count <= MAX_CANDIDATES as f64 => None,
                found => found.transpose()?,
            };
        let kept = paths.as_ref().and_then(|(paths, _)| Graph::of_paths(paths));
        let is_partial = kept.is_some();
        self.list(&Space { graph: kept.unwrap_or(space.graph), ..space })?;

        let listed = self.candidates.as_slice();
        self.frequencies.clear();
        self.frequencies.resize(listed.len(), 0.0);
        let mut labels = Vec::new();
        for (at, &(part, frequency)) in parts.iter().enumerate() {
            let mut path = paths.as_ref().map_or(Vec::new(), |(_, firsts)| firsts[at].clone());
            part.complete(&mut path);
            let form = part.form(&path);
            let parse = listed.iter().position(|it| it.form.pairs().eq(form.pairs())).unwrap_or(0);
            let output = listed[..=parse].iter().rposition(|it| !it.shares_output).unwrap_or(0);
            self.frequencies[output] += frequency;
            labels.push(&listed[output].text);
        }
        let mut labels = labels.into_iter().skip(heard.len()).cloned();
        let asked = asked.iter().map(|part| part.as_ref().and_then(|_| labels.next())).collect();
        Ok(Selected { is_partial, asked })
    }

    /// The contenders of the whole space and of each part, given with its frequency; and the arcs
    /// of each part's first one.
    fn selected_paths(
        &mut self,
        space: &Space,
        parts: &[(&Graph, f64)],
        selection: Selection,
    ) -> Result<(Vec<Moves>, Vec<Vec<usize>>)> {
        let max_arcs = ARCS.0.saturating_add((ARCS.1 * space.graph.path_count()) as usize);
        let mut contenders = |graph: &Graph, winners: &[Path]| {
            let may_prune = winners.is_empty() && !self.grammar.constraints.has_rewards();
            let pruning = selection.order.pruning(graph.longest_path()).filter(|_| may_prune);
            let lattice = self.pruned_lattice(graph, pruning.as_ref(), max_arcs)?;
            let settings = &self.grammar.generator.settings;
            lattice.contenders(selection.order, winners, self.control()).map_err(
                |error| match error {
                    Error::TooLarge(cause) => {
                        too_large!("{cause}; the candidates come from {settings}")
                    }
                    other => other,
                },
            )
        };
        let (mut of_parts, mut firsts, mut winners) = (Vec::new(), Vec::new(), Vec::new());
        for &(part, frequency) in parts {
            let parses = contenders(part, &[])?;
            firsts.push(parses[0].labels.clone());
            of_parts.extend(parses.iter().map(|path| moves(part, path)));
            if selection.with_losers && frequency > 0.0 {
                winners.extend(parses);
            }
        }
        let mut paths = contenders(&space.graph, &winners)?;
        if let Some(winner) = winners.first().filter(|_| selection.without_entailed)
            && winners.iter().all(|it| it.marks == winner.marks)
        {
            drop_entailed(&mut paths, winner);
        }
        let paths = paths.iter().map(|path| moves(&space.graph, path)).collect();
        Ok((union(paths, of_parts), firsts))
    }

    /// Evaluates the listed candidates, and writes the outputs that win or were observed.
    fn write_winners(
        &mut self,
        framework: &Framework,
        values: &[f64],
        sampling: Sampling,
    ) -> Result<Evaluation> {
        if let [only, others @ ..] = self.candidates.as_slice()
            && others.iter().all(|it| it.shares_output)
        {
            self.builder.input(&self.input.text);
            self.builder.candidate(&only.text, self.frequencies[0], []);
            let (probabilities, standard_errors) = (vec![1.0], vec![0.0]);
            return Ok(Evaluation { probabilities, standard_errors, samples: 0 });
        }
        let others = std::mem::take(&mut self.builder);
        self.write()?;
        let own =
            std::mem::replace(&mut self.builder, others).finish(self.grammar.names.clone())?;
        let all = framework.evaluate(values, &own, sampling, self.control())?;
        let mut kept = Evaluation { samples: all.samples, ..Evaluation::default() };
        self.builder.input(&self.input.text);
        for (output, &frequency) in own.frequencies().iter().enumerate() {
            if frequency > 0.0 || all.probabilities[output] > 0.0 {
                self.builder.candidate(own.output(output), frequency, []);
                kept.probabilities.push(all.probabilities[output]);
                kept.standard_errors.push(all.standard_errors[output]);
            }
        }
        Ok(kept)
    }
}

fn moves(graph: &Graph, path: &Path) -> Vec<Move> {
    path.labels.iter().map(|&arc| graph.moves()[arc]).collect()
}

/// `paths`, and then those of `more` that are new.
fn union(mut paths: Vec<Vec<Move>>, mut more: Vec<Vec<Move>>) -> Vec<Vec<Move>> {
    if !more.is_empty() {
        let key = |path: &Vec<Move>| Vec::from_iter(path.iter().map(|it| (it.pair, it.source)));
        let mut seen = HashSet::from_iter(paths.iter().map(key));
        more.retain(|path| seen.insert(key(path)));
        paths.append(&mut more);
    }
    paths
}
