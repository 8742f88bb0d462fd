//! The typology of a serial grammar. Derivations grow step by step, for as long as some grammar
//! gives every step that has been chosen.

use std::rc::Rc;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::ranked::Rankings;
use super::search::Theory;
use super::search::{ALL_VOLUME_STEPS, VOLUME_STEPS};
use super::weighted::Weightings;
use super::{Contenders, MAX_WINNERS, Typology, too_many};
use crate::derivation::{Network, Step, Target, words_of};
use crate::error::excerpt;
use crate::frameworks::a_priori::APriori;
use crate::frameworks::masks::MAX_CONSTRAINTS;
use crate::grammar::{Grammar, Words};
use crate::tableau::{Builder, ConstraintName, Marks, Tableaux};
use crate::{Control, Result, invalid, too_large};

pub struct SerialTypology {
    pub typology: Typology,
    /// Each input's candidates are its derivations, without marks.
    pub derivations: Tableaux,
    /// How many languages differ in their outputs.
    pub output_sets: usize,
}

/// The depth, state and winning row of each step. Where ties are merged, it may branch.
type Trail = Vec<(usize, usize, usize)>;

/// Rows of one step with the same marks, each leading to another place.
struct Contender {
    number: usize,
    rows: Vec<(usize, Target)>,
}

/// The choices so far, and the grammars that give them.
#[derive(Clone)]
struct Partial<R> {
    region: R,
    /// The contenders chosen, and the share of the region that ties leave to these derivations.
    chosen: Vec<u32>,
    share: f64,
    /// The derivation of each input that is finished.
    finished: Vec<u32>,
    trail: Trail,
    /// The depth and state of the open input's steps, of which the first `done` have a winner.
    states: Vec<(usize, usize)>,
    done: usize,
}

struct Search<'a> {
    networks: Vec<Network<'a>>,
    inputs: &'a [&'a str],
    /// By input.
    derivations: Vec<IndexSet<Trail, FixedState>>,
    merges_ties: bool,
    limit: usize,
    control: &'a Control<'a>,
}

impl SerialTypology {
    pub fn new(
        grammar: &Grammar,
        inputs: &[&str],
        (is_weighted, merges_ties): (bool, bool),
        a_priori: &APriori,
        limit: usize,
        control: &Control,
    ) -> Result<Self> {
        let (words, width) = (Words::Inputs(inputs, &[]), grammar.constraints().len());
        if !grammar.levels().is_empty() {
            return Err(invalid!("a grammar with levels has no typology"));
        }
        if width > MAX_CONSTRAINTS {
            return Err(too_large!(
                "{width} constraints; a typology takes at most {MAX_CONSTRAINTS}"
            ));
        }
        let wider = grammar.widened(words)?;
        let grammar = wider.as_ref().unwrap_or(grammar);
        let networks = words_of(grammar, words)?.into_iter().map(|it| it.with_network(grammar, Ok));
        let mut search = Search {
            networks: networks.collect::<Result<_>>()?,
            inputs,
            derivations: vec![IndexSet::default(); inputs.len()],
            merges_ties,
            limit: limit.min(MAX_WINNERS / (inputs.len() + width).max(1)),
            control,
        };
        let none = Builder::default().finish(grammar.constraints().to_vec())?;
        let mut typology = search.languages(Rankings::new(&none, a_priori, control)?.0)?;
        if is_weighted {
            let ranked = typology;
            typology = search.languages(Weightings::new(&none, a_priori, control)?.0)?;
            typology.volumes = ranked.volumes.as_ref().map(|volumes| {
                let known =
                    HashMap::from_iter(ranked.winners.chunks(inputs.len().max(1)).zip(volumes));
                let volume = |winners| known.get(winners).map_or(0.0, |it| **it);
                typology.winners.chunks(inputs.len().max(1)).map(volume).collect()
            });
        }
        search.finish(typology, grammar.constraints())
    }
}

impl Search<'_> {
    /// Its winners are numbered within each input.
    fn languages<T: Theory>(&mut self, mut theory: T) -> Result<Typology> {
        let mut known = HashMap::<(usize, usize), Rc<[Contender]>>::default();
        let (mut typology, mut volumes, mut spent) = (Typology::default(), Vec::new(), 0);
        let (chosen, finished, trail) = Default::default();
        let region = theory.everything();
        let mut stack = vec![Partial {
            region,
            chosen,
            share: 1.0,
            finished,
            trail,
            states: vec![(0, 0)],
            done: 0,
        }];
        while let Some(mut partial) = stack.pop() {
            let input = partial.finished.len();
            if input == self.inputs.len() {
                self.control.check("finding languages", typology.count, None)?;
                typology.count += 1;
                if typology.count > self.limit {
                    return Err(too_many(self.limit));
                }
                typology.winners.extend(&partial.finished);
                theory.grammar(&partial.region, &partial.chosen, &mut typology.grammars)?;
                if spent < ALL_VOLUME_STEPS {
                    let counted = theory.volume(&partial.region, VOLUME_STEPS);
                    let (volume, steps) = counted.unwrap_or((0.0, ALL_VOLUME_STEPS));
                    volumes.push(volume * partial.share);
                    spent += steps;
                }
                continue;
            }
            let Some(&(depth, state)) = partial.states.get(partial.done) else {
                let trail = std::mem::take(&mut partial.trail);
                partial.finished.push(self.derivations[input].insert_full(trail).0 as u32);
                partial.states.truncate(1);
                stack.push(Partial { done: 0, ..partial });
                continue;
            };
            let network = &mut self.networks[input];
            let place = || format!("input {}, '{}'", input + 1, excerpt(self.inputs[input]));
            if depth == network.most_steps() {
                return Err(too_large!("some derivation has not ended after gen.steps = {depth}")
                    .at(place()));
            }
            let contenders = match known.get(&(input, state)) {
                Some(contenders) => contenders.clone(),
                None => {
                    let step = network.step(state, self.control).map_err(|it| it.at(place()))?;
                    known.entry((input, state)).or_insert(contenders(step, &mut theory)).clone()
                }
            };
            partial.done += 1;
            self.branch(&theory, partial, &contenders, &mut stack)?;
        }
        Ok(Typology { volumes: (spent < ALL_VOLUME_STEPS).then_some(volumes), ..typology })
    }

    /// Adds a branch for each way in which the latest step may go.
    fn branch<T: Theory>(
        &self,
        theory: &T,
        parent: Partial<T::Region>,
        contenders: &[Contender],
        stack: &mut Vec<Partial<T::Region>>,
    ) -> Result<()> {
        let (mut ways, mut admitted) = (Vec::new(), 0);
        let is_new = |partial: &Partial<_>, target| {
            partial.states.iter().all(|it| Target::State(it.1) != target)
        };
        for contender in contenders {
            if theory.admits(&parent.region, contender.number)? {
                admitted += 1;
                if self.merges_ties {
                    ways.push((contender.number, contender.rows.clone(), 1.0));
                    continue;
                }
                // A tie that leads back to an earlier form is no further derivation.
                let onward = contender.rows.iter().filter(|row| is_new(&parent, row.1));
                let share = 1.0 / onward.clone().count() as f64;
                ways.extend(onward.map(|&row| (contender.number, vec![row], share)));
            }
        }
        let (depth, state) = parent.states[parent.done - 1];
        let copies = std::iter::repeat_n(parent, ways.len());
        for ((contender, rows, share), mut partial) in ways.into_iter().rev().zip(copies) {
            if admitted > 1 {
                partial.region = theory.narrow(&partial.region, contender)?;
            }
            partial.chosen.push(contender as u32);
            partial.share *= share;
            for (row, target) in rows {
                partial.trail.push((depth, state, row));
                if let Target::State(next) = target
                    && is_new(&partial, target)
                {
                    partial.states.push((depth + 1, next));
                }
            }
            stack.push(partial);
        }
        Ok(())
    }

    /// Writes the derivations, and numbers them through all the inputs.
    fn finish(self, mut typology: Typology, names: &[ConstraintName]) -> Result<SerialTypology> {
        let (mut builder, mut contenders, mut outputs) =
            (Builder::default(), Contenders::default(), vec![]);
        for ((network, trails), input) in
            self.networks.iter().zip(&self.derivations).zip(self.inputs)
        {
            let (mut forms, mut labels) = (HashMap::default(), HashMap::default());
            builder.input(input);
            for trail in trails {
                let (mut layers, mut ends) = (IndexMap::<usize, IndexSet<&str>>::new(), Vec::new());
                for &(_, state, row) in trail {
                    if let std::collections::hash_map::Entry::Vacant(entry) = forms.entry(state) {
                        entry.insert(network.forms(state)?);
                    }
                    labels
                        .entry((state, row))
                        .or_insert_with(|| network.write(state, &forms[&state][row], true));
                }
                for &(depth, state, row) in trail {
                    layers.entry(depth).or_default().insert(&labels[&(state, row)]);
                    if let Some(Target::Output(output)) =
                        network.known(state).map(|it| it.targets[row])
                    {
                        ends.push(output);
                    }
                }
                let mut steps =
                    Vec::from_iter(layers.into_values().map(|it| Vec::from_iter(it).join(" ~ ")));
                steps.dedup();
                builder.candidate(&steps.join(" → "), 0.0, []);
                contenders.parses.push(vec![outputs.len()]);
                ends.sort_unstable();
                ends.dedup();
                outputs.push(ends);
            }
            contenders.of_tableau.push(outputs.len());
        }
        let mut sets = HashSet::default();
        for language in typology.winners.chunks_mut(self.inputs.len().max(1)) {
            for (input, winner) in language.iter_mut().enumerate() {
                *winner += contenders.of_tableau.get(input).start as u32;
            }
            sets.insert(Vec::from_iter(language.iter().map(|&winner| &outputs[winner as usize])));
        }
        Ok(SerialTypology {
            typology: Typology { contenders, ..typology },
            derivations: builder.finish(names.to_vec())?,
            output_sets: sets.len(),
        })
    }
}

/// The sets of marks that no other bounds.
fn contenders(step: &Step, theory: &mut impl Theory) -> Rc<[Contender]> {
    let bounds = |ours: Marks, rival: Marks| ours.minus(rival).all(|(_, excess)| excess < 0.0);
    let mut found = Vec::<(Marks, Vec<(usize, Target)>)>::new();
    for (row, &target) in step.targets.iter().enumerate() {
        let marks = step.marks.get(row);
        match found.iter_mut().find(|it| bounds(it.0, marks)) {
            Some((theirs, rows)) if *theirs == marks && rows.iter().all(|it| it.1 != target) => {
                rows.push((row, target));
            }
            Some(_) => {}
            None => {
                found.retain(|it| !bounds(marks, it.0));
                found.push((marks, vec![(row, target)]));
            }
        }
    }
    let contender = |(ours, rows): &(Marks, Vec<_>)| {
        let rivals = found.iter().map(|it| it.0).filter(|rival| rival != ours);
        Contender { number: theory.add(*ours, rivals), rows: rows.clone() }
    };
    found.iter().map(contender).collect()
}
