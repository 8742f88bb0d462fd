//! What a grammar with derivations says of some words: their outputs, or a tableau for each step.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::chain::{Ending, NEGLIGIBLE};
use super::network::LevelSelection;
use super::{Chain, Network, StepEvaluator, Target, Word, words_of};
use crate::frameworks::strata::Strata;
use crate::frameworks::{Evaluation, Framework, Sampling};
use crate::grammar::{Grammar, Level, Words};
use crate::lattice::Order;
use crate::tableau::{Builder, Tableaux};
use crate::{Control, Error, Result, invalid, parallel, too_large};

/// With more outputs than the first, a word lists only the second number, unless told how many.
const LISTED: (usize, usize) = (1000, 10);
/// Samples for each word: the least, the most, and between them the total for all words.
const SAMPLES: (usize, usize, usize) = (10_000, 100_000, 1_000_000);
/// Outside MaxEnt, a level lists at most so many losers: to predict, and to show its tableau.
const LOSERS: (usize, usize) = (100, 1000);
const MAX_SHOWN: usize = 1000;
/// A smaller remainder is only what was too unlikely to follow.
const NOTICEABLE: f64 = 1e-8;

/// The likeliest way to one output.
#[derive(Debug, Serialize)]
pub struct Derivation {
    pub input: String,
    pub output: String,
    pub probability: f64,
    pub steps: Vec<Stage>,
}

/// A step or a level, and the form that it gave.
#[derive(Debug, Serialize)]
pub struct Stage {
    pub name: String,
    pub form: String,
}

pub struct Derived {
    /// Each word's outputs, without marks.
    pub outputs: Tableaux,
    pub evaluation: Evaluation,
    /// The words whose outputs leave a remainder.
    pub partial: Vec<usize>,
    pub derivations: Vec<Derivation>,
}

/// Where one tableau stands in a word's derivation.
#[derive(Debug, Serialize)]
pub struct Shown {
    pub word: String,
    pub name: String,
    pub winners: Vec<Winner>,
    pub level: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Winner {
    pub output: String,
    /// The tableau that it leads to, if that is shown.
    pub next: Option<usize>,
}

#[derive(Clone, Copy)]
struct Plan<'a> {
    framework: &'a Framework,
    values: &'a [f64],
    /// 0 without noise.
    samples: usize,
    seed: u64,
    control: &'a Control<'a>,
}

impl Plan<'_> {
    fn follow(self, network: &mut Network) -> Result<Chain> {
        let Self { framework, values, samples, seed, control } = self;
        if samples > 0 {
            return Chain::sampled(network, (framework, values), (samples, seed), control);
        }
        let mut step_evaluator = StepEvaluator::new(framework, values)?;
        let mut chain = Chain::exact(network, &mut step_evaluator, NEGLIGIBLE, control)?;
        // An output that was observed needs its probability, however small.
        for (coarse, floor) in [(NEGLIGIBLE, 1e-24), (1e-24, 1e-60), (1e-60, 1e-300)] {
            let is_settled = |output| {
                chain.endings.get(&output).is_some_and(|it: &Ending| it.probability > 1e6 * coarse)
            };
            if !step_evaluator.has_odds() || (0..network.observed.len()).all(is_settled) {
                break;
            }
            match Chain::exact(network, &mut step_evaluator, floor, control) {
                Err(Error::TooLarge(_)) => break,
                finer => chain = finer?,
            }
        }
        match &network.obstacle {
            Some(obstacle) if chain.endings.is_empty() => Err(obstacle.clone()),
            _ => Ok(chain),
        }
    }
}

fn each_word<T: Send>(
    grammar: &Grammar,
    words: Words,
    (framework, values, sampling): (&Framework, &[f64], Sampling),
    most_listed: usize,
    control: &Control,
    work: impl Fn(&Word, &Network, Chain, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    framework.check(values, grammar.constraints().len())?;
    Strata::new(values, &framework.partial_order, grammar.constraints())?;
    let wider = grammar.widened(words)?;
    let (grammar, (fewest, most, total)) = (wider.as_ref().unwrap_or(grammar), SAMPLES);
    let words = words_of(grammar, words)?;
    let samples = match sampling.samples {
        _ if framework.noise == 0.0 => 0,
        Some(0) => return Err(invalid!("the number of samples must be at least 1")),
        Some(samples) => samples,
        None => (total / words.len().max(1)).clamp(fewest, most),
    };
    let order = |level: &Level| {
        Order::of(framework, &values[level.first..][..level.grammar.constraints().len()])
    };
    let shortlist =
        LevelSelection { most: most_listed, orders: grammar.levels().iter().map(order).collect() };
    let plan = Plan { framework, values, samples, seed: sampling.seed, control };
    parallel::map_long(words.len(), control, |at| {
        words[at].with_network(grammar, |mut network| {
            network.shortlist = shortlist.clone();
            let mut chain = plan.follow(&mut network)?;
            chain.endings.sort_by(|_, a, _, b| b.probability.total_cmp(&a.probability));
            work(&words[at], &network, chain, samples)
        })
    })
}

/// Each word's outputs, the likeliest first, and any others that were observed.
pub fn predict(
    grammar: &Grammar,
    words: Words,
    weighted: (&Framework, &[f64], Sampling),
    top: Option<usize>,
    control: &Control,
) -> Result<Derived> {
    let is_observed = matches!(words, Words::Observed(_));
    let found =
        each_word(grammar, words, weighted, LOSERS.0, control, |word, network, chain, samples| {
            let count = chain.endings.len();
            let top = top.unwrap_or(if count > LISTED.0 { LISTED.1 } else { count });
            let listed = chain.endings.keys().copied().take(top).chain(0..network.observed.len());
            let (mut builder, mut probabilities, mut derivations) =
                (Builder::default(), vec![], vec![]);
            let mut forms = HashMap::default();
            builder.input(word.text);
            for output in IndexSet::<usize>::from_iter(listed) {
                let (label, ending) = (network.write_output(output), chain.endings.get(&output));
                builder.candidate(&label, network.observed.get(output).map_or(0.0, |it| it.1), []);
                probabilities.push(ending.map_or(0.0, |it| it.probability.min(1.0)));
                let Some((path, probability)) =
                    ending.filter(|_| !is_observed).map(|it| &it.likeliest)
                else {
                    continue;
                };
                let mut steps = Vec::new();
                for (depth, &(state, row)) in path.iter().enumerate() {
                    if let std::collections::hash_map::Entry::Vacant(entry) = forms.entry(state) {
                        entry.insert(network.forms(state)?);
                    }
                    let form = network.write(state, &forms[&state][row], false);
                    steps.push(Stage { name: step_name(network, state, depth), form });
                }
                let (input, probability) = (word.text.to_owned(), *probability);
                derivations.push(Derivation { input, output: label, probability, steps });
            }
            if probabilities.is_empty() {
                builder.candidate(word.text, 0.0, []);
                probabilities.push(0.0);
            }
            Ok((builder, probabilities, derivations, samples))
        })?;
    let (mut builders, mut evaluation, mut partial) =
        (Vec::new(), Evaluation::default(), Vec::new());
    let mut derivations = Vec::new();
    for (word, (builder, probabilities, own, samples)) in found.into_iter().enumerate() {
        builders.push(builder);
        partial.extend((1.0 - probabilities.iter().sum::<f64>() > NOTICEABLE).then_some(word));
        let error =
            |p: &f64| if samples == 0 { 0.0 } else { (p * (1.0 - p) / samples as f64).sqrt() };
        evaluation.standard_errors.extend(probabilities.iter().map(error));
        evaluation.probabilities.extend(probabilities);
        evaluation.samples = samples;
        derivations.extend(own);
    }
    Ok(Derived {
        outputs: Builder::concat(builders).finish(Vec::new())?,
        evaluation,
        partial,
        derivations,
    })
}

fn step_name(network: &Network, state: usize, depth: usize) -> String {
    match network.level(state) {
        Some(level) => network.grammar.levels()[level].name.clone(),
        None => format!("step {}", depth + 1),
    }
}

/// A tableau for each step of every derivation or, with odds or noise, of the likeliest output's.
pub fn tableaux(
    grammar: &Grammar,
    words: Words,
    weighted: (&Framework, &[f64], Sampling),
    control: &Control,
) -> Result<(Tableaux, Vec<Shown>)> {
    let found =
        each_word(grammar, words, weighted, LOSERS.1, control, |word, network, mut chain, _| {
            if chain.won.is_empty() {
                let path = chain.endings.first().map_or(&[(0, 0)][..], |it| &it.1.likeliest.0);
                chain.reached.clear();
                for (depth, step) in path.iter().enumerate() {
                    chain
                        .reached
                        .entry(step.0)
                        .or_insert((depth, depth.checked_sub(1).map(|it| path[it])));
                }
                chain.won.extend(path.iter().filter(|_| !chain.endings.is_empty()));
            }
            if chain.reached.len() > MAX_SHOWN {
                let count = chain.reached.len();
                return Err(too_large!(
                    "its derivations have {count} tableaux, and at most {MAX_SHOWN} are shown"
                ));
            }
            write_tableaux(word, network, &chain)
        })?;
    let (mut builders, mut all) = (Vec::new(), Vec::new());
    for (builder, mut shown) in found {
        shown
            .iter_mut()
            .flat_map(|it| &mut it.winners)
            .flat_map(|it| &mut it.next)
            .for_each(|it| *it += all.len());
        builders.push(builder);
        all.extend(shown);
    }
    Ok((Builder::concat(builders).finish(grammar.constraints().to_vec())?, all))
}

fn write_tableaux(word: &Word, network: &Network, chain: &Chain) -> Result<(Builder, Vec<Shown>)> {
    let (mut builder, mut shown, mut labels) = (Builder::default(), Vec::new(), HashMap::default());
    for (&state, &(depth, from)) in &chain.reached {
        let name = step_name(network, state, depth);
        let level = network.level(state).map(|_| name.clone());
        let mut place = Shown { word: word.text.to_owned(), name, winners: Vec::new(), level };
        let Some(step) = network.known(state).filter(|step| !step.targets.is_empty()) else {
            return Err(network.obstacle.clone().unwrap_or(invalid!("it has no candidates")));
        };
        let (forms, mut outputs) = (network.forms(state)?, IndexMap::<String, Vec<usize>>::new());
        for (row, form) in forms.iter().enumerate() {
            outputs.entry(network.write(state, form, false)).or_default().push(row);
        }
        let input = network.write_run(state).or_else(|| labels.get(&from?).cloned());
        builder.input(input.as_deref().unwrap_or(word.text));
        for (label, rows) in outputs {
            builder.output(&label, 0.0);
            for &row in &rows {
                let parse = network.write_parse(state, &forms[row], rows.len() == 1);
                builder.parse(&parse, 1.0, step.marks.get(row).iter());
                if !chain.won.contains(&(state, row)) {
                    continue;
                }
                labels.insert((state, row), label.clone());
                if place.winners.iter().all(|it| it.output != label) {
                    let next = match step.targets[row] {
                        Target::State(next) => chain.reached.get_index_of(&next),
                        Target::Output(_) => None,
                    };
                    place.winners.push(Winner { output: label.clone(), next });
                }
            }
        }
        shown.push(place);
    }
    Ok((builder, shown))
}
