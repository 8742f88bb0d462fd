//! MaxEnt weights for a grammar with derivations, which are hidden: only the outputs are observed.
//!
//! The gradient comes from a forward and a backward pass over each word's network. A network may be
//! endless, so it starts with the forms near the input, and grows by those that the fitted weights
//! make likely, until there are no more. What it leaves out can only lower the likelihood.

use faer::Mat;
use rand::RngExt;
use serde::Serialize;

use super::batch::{Prior, Settings};
use crate::derivation::{Chain, Network, Step, StepEvaluator, Target, Word, words_of};
use crate::error::excerpt;
use crate::frameworks::{Decision, Framework};
use crate::grammar::{Grammar, Words};
use crate::optimize::{self, Hessian, Method, Minimum, Objective, Problem, Stop};
use crate::tableau::Builder;
use crate::{Control, Error, Result, invalid, parallel, random};

/// A word with no more forms than this has them all from the start.
const FEW_FORMS: usize = 300;
/// A form that derivations reach with this probability is added.
const LIKELY: f64 = 1e-8;
const USUAL_RESTARTS: usize = 5;
const MAX_ROUNDS: usize = 12;
/// The Hessian takes two gradients for each weight.
const MAX_HESSIAN: usize = 300;
/// Random weights are uniform from 0 to this.
const SPREAD: f64 = 5.0;

#[derive(Debug, Serialize)]
pub struct Fit {
    pub weights: Vec<f64>,
    pub log_likelihood: f64,
    pub objective: f64,
    pub tokens: f64,
    pub iterations: usize,
    pub stopped: &'static str,
    /// The weights that the best search started from, and the objective that each search reached.
    pub start: Vec<f64>,
    pub objectives: Vec<f64>,
    /// Of the objective, in the weights. Empty if they are too many.
    pub hessian: Vec<Vec<f64>>,
    /// The constraints that tell no two candidates apart.
    pub idle: Vec<usize>,
}

/// The states of a word from which an observed output can be reached. The first is the input.
struct Paths<'a> {
    /// Each with its rows that lead to another of them, or to an observed output.
    states: Vec<(&'a Step, Vec<(usize, Target)>)>,
    frequencies: Vec<f64>,
    most_steps: usize,
}

struct Loss<'a> {
    words: Vec<Paths<'a>>,
    prior: Prior,
    control: &'a Control<'a>,
}

pub fn fit(
    grammar: &Grammar,
    words: Words,
    settings: &Settings,
    per_input: bool,
    control: &Control,
) -> Result<Fit> {
    settings.check(&Builder::default().finish(grammar.constraints().to_vec())?)?;
    let mut words = words_of(grammar, words)?;
    words.iter_mut().for_each(|word| word.observed.retain(|it| it.1 > 0.0));
    words.retain(|word| !word.observed.is_empty());
    if words.is_empty() {
        return Err(invalid!("there are no observations to fit"));
    }
    let mut networks = parallel::map_long(words.len(), control, |at| {
        words[at].with_network(grammar, |mut network| {
            reach_observed(&mut network, control).map(|()| network)
        })
    })?;
    let (method, temperature) = (settings.method.unwrap_or(Method::Lbfgs), settings.temperature);
    let loss = Loss::new(&networks, settings, per_input, control);
    let (problem, first) = loss.problem(settings, &[]);
    let (mut random, mut searches) = (random::stream(settings.restarts.seed, 0), Vec::new());
    for number in 0..=settings.restarts.count.unwrap_or(USUAL_RESTARTS) {
        let draw = |&(low, high): &(f64, f64)| random.random_range(0.0..SPREAD).clamp(low, high);
        let start =
            if number == 0 { first.clone() } else { problem.bounds.iter().map(draw).collect() };
        searches.push((optimize::minimize(&loss, &problem, method, &start, control)?, start));
    }
    let objectives = Vec::from_iter(searches.iter().map(|it| it.0.point.value));
    let least = objectives.iter().copied().fold(f64::INFINITY, f64::min);
    let best = objectives.iter().position(|it| it - least <= 1e-9 * least.abs());
    let (mut minimum, start) = searches.swap_remove(best.unwrap_or(0));
    for round in 0.. {
        if !grow(&mut networks, &words, &minimum.point.x, control)? {
            break;
        }
        let (loss, before) = (Loss::new(&networks, settings, per_input, control), minimum);
        minimum = optimize::minimize(
            &loss,
            &loss.problem(settings, &[]).0,
            method,
            &before.point.x,
            control,
        )?;
        minimum.iterations += before.iterations;
        if before.point.value - minimum.point.value < 1e-9 * before.point.value.abs() {
            break;
        } else if round == MAX_ROUNDS {
            minimum.stop = Stop::Stalled;
            break;
        }
    }

    let loss = Loss::new(&networks, settings, per_input, control);
    let (idle, mut x) = (loss.idle(), minimum.point.x);
    let bounds = loss.problem(settings, &idle).0.bounds;
    idle.iter().for_each(|&k| x[k] = bounds[k].0);
    let Minimum { iterations, stop, .. } = minimum;
    let hessian = if x.len() > MAX_HESSIAN { Mat::new() } else { loss.hessian(&x)?.dense };
    let row = |a| (0..x.len()).map(|b| hessian[(a, b)] / temperature.powi(2)).collect();
    let weights = |x: &[f64]| x.iter().map(|it| it * temperature).collect();
    Ok(Fit {
        weights: weights(&x),
        log_likelihood: -loss.of_data(&x, false)?.0,
        objective: loss.evaluate(&x)?.0,
        tokens: loss.words.iter().flat_map(|word| &word.frequencies).sum(),
        iterations,
        stopped: stop.name(),
        start: weights(&start),
        objectives,
        hessian: (0..hessian.nrows()).map(row).collect(),
        idle,
    })
}

/// Makes tableaux, nearest first, until each observed output has all its shortest derivations.
fn reach_observed(network: &mut Network, control: &Control) -> Result<()> {
    let mut done = 0;
    for _ in 0..network.most_steps() {
        let layer = done..network.state_count();
        let has_all = (0..network.observed.len()).all(|output| network.reaches(output));
        if layer.is_empty() || has_all && layer.end > FEW_FORMS {
            break;
        }
        network.check_room(layer.clone())?;
        done = layer.end;
        layer.into_iter().try_for_each(|state| network.step(state, control).map(drop))?;
    }
    match (0..network.observed.len()).find(|&output| !network.reaches(output)) {
        Some(lost) => {
            Err(invalid!("no derivation ends in '{}'", excerpt(&network.observed[lost].0)))
        }
        None => Ok(()),
    }
}

/// Adds the forms that these weights make likely, and says whether there were any.
fn grow(networks: &mut [Network], words: &[Word], x: &[f64], control: &Control) -> Result<bool> {
    let (mut step_evaluator, mut has_grown) =
        (StepEvaluator::new(&Framework::new(Decision::Odds, 0.0), x)?, false);
    for (network, word) in networks.iter_mut().zip(words) {
        let count =
            |it: &Network| (0..it.state_count()).filter(|&at| it.known(at).is_some()).count();
        let before = count(network);
        if before < network.state_count() {
            let place = |error: Error| error.at(&word.place);
            Chain::exact(network, &mut step_evaluator, LIKELY, control).map_err(place)?;
            has_grown |= count(network) > before;
        }
    }
    Ok(has_grown)
}

impl<'a> Paths<'a> {
    fn new(network: &'a Network, per_input: bool) -> Self {
        let (count, observed) = (network.state_count(), network.observed.len());
        let steps = || (0..count).filter_map(|state| Some((state, network.known(state)?)));
        let (mut sources, mut open) = (vec![Vec::new(); count], Vec::new());
        for (state, step) in steps() {
            for &target in &step.targets {
                match target {
                    Target::State(next) => sources[next].push(state),
                    Target::Output(output) => open.extend((output < observed).then_some(state)),
                }
            }
        }
        let mut numbers = vec![None; count];
        while let Some(state) = open.pop() {
            numbers[state] = Some(0);
            open.append(&mut sources[state]);
        }
        numbers.iter_mut().flatten().enumerate().for_each(|(at, number)| *number = at);
        let useful = |(row, target): (usize, &Target)| match *target {
            Target::State(next) => Some((row, Target::State(numbers[next]?))),
            Target::Output(output) => (output < observed).then_some((row, *target)),
        };
        let kept = steps().filter(|(state, _)| numbers[*state].is_some());
        let total = if per_input { network.observed.iter().map(|it| it.1).sum() } else { 1.0 };
        Self {
            states: kept
                .map(|(_, it)| (it, it.targets.iter().enumerate().filter_map(useful).collect()))
                .collect(),
            frequencies: network.observed.iter().map(|it| it.1 / total).collect(),
            most_steps: network.most_steps(),
        }
    }

    /// −log likelihood. Adds its gradient to `sums` or, for a stand-in for the curvature, each
    /// constraint's variance in the tableaux that the observed outputs come through.
    fn loss(&self, x: &[f64], is_curvature: bool, sums: &mut [f64]) -> f64 {
        let chances = Vec::from_iter(self.states.iter().map(|(step, _)| softmax(step, x)));
        let (count, mut found) = (self.states.len(), vec![0.0; self.frequencies.len()]);
        // By step, the probability of standing at each state.
        let mut forward = vec![Vec::from_iter((0..count).map(|state| f64::from(state == 0)))];
        while let Some(now) = forward.last() {
            let mut next = vec![0.0; count];
            for (state, &mass) in now.iter().enumerate().filter(|it| *it.1 > 0.0) {
                for &(row, target) in &self.states[state].1 {
                    *match target {
                        Target::State(state) => &mut next[state],
                        Target::Output(output) => &mut found[output],
                    } += mass * chances[state][row];
                }
            }
            let least = found.iter().copied().fold(1.0, f64::min);
            if forward.len() == self.most_steps || next.iter().sum::<f64>() <= 1e-15 * least {
                break;
            }
            forward.push(next);
        }
        found.iter_mut().for_each(|it| *it = it.max(1e-300));
        // How often each useful row is expected to be taken, given the observed outputs.
        let mut taken = Vec::from_iter(self.states.iter().map(|it| vec![0.0; it.1.len()]));
        let mut backward = vec![0.0; count];
        for masses in forward.iter().rev() {
            let mut earlier = vec![0.0; count];
            for (state, &mass) in masses.iter().enumerate().filter(|it| *it.1 > 0.0) {
                for (&(row, target), taken) in self.states[state].1.iter().zip(&mut taken[state]) {
                    let onward = chances[state][row]
                        * match target {
                            Target::State(state) => backward[state],
                            Target::Output(output) => self.frequencies[output] / found[output],
                        };
                    earlier[state] += onward;
                    *taken += mass * onward;
                }
            }
            backward = earlier;
        }
        let mut means = vec![0.0; if is_curvature { x.len() } else { 0 }];
        for (((step, useful), taken), chances) in self.states.iter().zip(&taken).zip(&chances) {
            let visits: f64 = taken.iter().sum();
            let expected = chances.iter().enumerate().flat_map(|(row, &chance)| {
                step.marks.get(row).iter().map(move |(k, marks)| (k, marks, chance))
            });
            if is_curvature {
                means.fill(0.0);
                expected.clone().for_each(|(k, marks, chance)| means[k] += chance * marks);
                expected.for_each(|(k, marks, chance)| {
                    sums[k] += visits * chance * marks * (marks - means[k])
                });
                continue;
            }
            expected.for_each(|(k, marks, chance)| sums[k] -= visits * chance * marks);
            for (&(row, _), taken) in useful.iter().zip(taken) {
                step.marks.get(row).iter().for_each(|(k, marks)| sums[k] += taken * marks);
            }
        }
        -self.frequencies.iter().zip(found).map(|(tokens, it)| tokens * it.ln()).sum::<f64>()
    }
}

fn softmax(step: &Step, x: &[f64]) -> Vec<f64> {
    let mut chances =
        Vec::from_iter((0..step.targets.len()).map(|row| step.marks.get(row).penalty(x)));
    let least = chances.iter().copied().fold(f64::INFINITY, f64::min);
    chances.iter_mut().for_each(|it| *it = (least - *it).exp());
    let total: f64 = chances.iter().sum();
    chances.iter_mut().for_each(|it| *it /= total);
    chances
}

impl<'a> Loss<'a> {
    fn new(
        networks: &'a [Network],
        settings: &Settings,
        per_input: bool,
        control: &'a Control<'a>,
    ) -> Self {
        let words = networks.iter().map(|network| Paths::new(network, per_input)).collect();
        Self { words, prior: settings.prior(), control }
    }

    /// The bounds, which hold `idle` weights where the prior would have them, and where to start.
    fn problem(&self, settings: &Settings, idle: &[usize]) -> (Problem, Vec<f64>) {
        let (bounds, start) = settings.bounds(|k| idle.contains(&k));
        let frequencies = self.words.iter().flat_map(|word| &word.frequencies).copied();
        let small_gain = 1e-10 * frequencies.fold(f64::INFINITY, f64::min);
        let (scales, max_iterations) = (vec![1.0; bounds.len()], settings.max_iterations);
        (Problem { bounds, scales, small_step: 1e-5, small_gain, max_iterations }, start)
    }

    fn idle(&self) -> Vec<usize> {
        let mut is_idle = vec![true; self.prior.means.len()];
        for (step, _) in self.words.iter().flat_map(|word| &word.states) {
            let differences = (1..step.targets.len())
                .flat_map(|row| step.marks.get(row).minus(step.marks.get(0)));
            differences.for_each(|(k, _)| is_idle[k] = false);
        }
        (0..is_idle.len()).filter(|&k| is_idle[k]).collect()
    }

    fn of_data(&self, x: &[f64], is_curvature: bool) -> Result<(f64, Vec<f64>)> {
        self.control.check("fitting", 0, None)?;
        let pieces = parallel::map_ranges(self.words.len(), 16, |words| {
            let mut sums = vec![0.0; x.len()];
            let value: f64 =
                self.words[words].iter().map(|it| it.loss(x, is_curvature, &mut sums)).sum();
            Ok((value, sums))
        })?;
        Ok(pieces.into_iter().fold((0.0, vec![0.0; x.len()]), |(total, mut all), (value, sums)| {
            all.iter_mut().zip(sums).for_each(|(all, own)| *all += own);
            (total + value, all)
        }))
    }
}

impl Objective for Loss<'_> {
    fn evaluate(&self, x: &[f64]) -> Result<(f64, Vec<f64>)> {
        let (value, mut gradient) = self.of_data(x, false)?;
        Ok((value + self.prior.add_slopes(x, &mut gradient), gradient))
    }

    fn diagonal(&self, x: &[f64]) -> Result<Vec<f64>> {
        let variances = self.of_data(x, true)?.1;
        Ok(variances
            .into_iter()
            .zip(&self.prior.precisions)
            .map(|(it, precision)| it.max(0.0) + precision)
            .collect())
    }

    /// By central differences of the gradient.
    fn hessian(&self, x: &[f64]) -> Result<Hessian> {
        const STEP: f64 = 1e-4;
        let mut columns = Vec::new();
        for k in 0..x.len() {
            let slopes = |step: f64| {
                let mut moved = x.to_vec();
                moved[k] += step;
                self.evaluate(&moved).map(|it| it.1)
            };
            columns.push(optimize::difference(&slopes(STEP)?, &slopes(-STEP)?));
        }
        Ok(Mat::from_fn(x.len(), x.len(), |a, b| (columns[a][b] + columns[b][a]) / (4.0 * STEP))
            .into())
    }
}
