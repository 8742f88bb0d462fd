//! The probability of each output: the sum over the derivations that end in it.

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::winners::Win;
use super::{Network, StepEvaluator, Target};
use crate::frameworks::Framework;
use crate::{Control, Result, random};

/// A derivation that is less likely than this is not followed.
pub const NEGLIGIBLE: f64 = 1e-12;

/// The state and the winning row of a step.
pub type Choice = (usize, usize);
pub type Path = Vec<Choice>;

#[derive(Debug, Default)]
pub struct Ending {
    pub probability: f64,
    /// The likeliest derivation, and its own probability.
    pub likeliest: (Path, f64),
}

#[derive(Debug, Default)]
pub struct Chain {
    /// By output.
    pub endings: IndexMap<usize, Ending, FixedState>,
    /// Unless it was sampled: the states in the order in which they were reached. Each has the
    /// number of steps before it, and the state and row that first led to it.
    pub reached: IndexMap<usize, (usize, Option<Choice>), FixedState>,
    /// Where candidates win or lose, the state and row of each that won.
    pub won: IndexSet<Choice, FixedState>,
}

/// All the derivations that stand at one place after so many steps.
#[derive(Clone, Copy, Default)]
struct Flow {
    total: f64,
    /// The likeliest one's probability, and its last step in the list of steps taken.
    best: f64,
    last: Option<usize>,
}

impl Chain {
    /// Follows every derivation for as long as its probability is at least `floor`.
    pub fn exact(
        network: &mut Network,
        step_evaluator: &mut StepEvaluator,
        floor: f64,
        control: &Control,
    ) -> Result<Self> {
        let (mut chain, mut taken) = (Self::default(), Vec::<(Option<usize>, usize, usize)>::new());
        let mut wins_at = IndexMap::<(usize, usize), Vec<Win>, FixedState>::default();
        let mut ended = IndexMap::<usize, Flow, FixedState>::default();
        let mut flows = IndexMap::<_, _, FixedState>::default();
        flows.insert((0, 0), Flow { total: 1.0, best: 1.0, last: None });
        for depth in 0..network.most_steps() {
            flows.retain(|_, flow| flow.total >= floor);
            if flows.is_empty() {
                break;
            }
            control.check("deriving", depth, None)?;
            network.check_room(flows.keys().map(|place| place.0))?;
            for ((state, region), flow) in std::mem::take(&mut flows) {
                let (step, from) = (network.step(state, control)?, flow.last.map(|it| taken[it]));
                chain.reached.entry(state).or_insert((depth, from.map(|it| (it.1, it.2))));
                let wins = wins_at.entry((state, region)).or_default();
                if wins.is_empty() {
                    step_evaluator.winners(step, region, wins)?;
                    chain.won.extend(
                        wins.iter().filter(|_| !step_evaluator.has_odds()).map(|it| (state, it.0)),
                    );
                    merge(wins, &step.targets);
                }
                for &(row, chance, region) in &*wins {
                    let next = match step.targets[row] {
                        Target::Output(output) => ended.entry(output).or_default(),
                        Target::State(state) => flows.entry((state, region)).or_default(),
                    };
                    next.total += flow.total * chance;
                    if flow.best * chance > next.best {
                        next.best = flow.best * chance;
                        let last = *next.last.get_or_insert(taken.len());
                        taken.resize(taken.len().max(last + 1), (None, 0, 0));
                        taken[last] = (flow.last, state, row);
                    }
                }
            }
        }
        for (output, flow) in ended.into_iter().filter(|it| it.1.total > 0.0) {
            let back = std::iter::successors(flow.last, |&step| taken[step].0);
            let mut path = Vec::from_iter(back.map(|step| (taken[step].1, taken[step].2)));
            path.reverse();
            chain
                .endings
                .insert(output, Ending { probability: flow.total, likeliest: (path, flow.best) });
        }
        Ok(chain)
    }

    /// Draws one grammar for each derivation.
    pub fn sampled(
        network: &mut Network,
        (framework, values): (&Framework, &[f64]),
        (samples, seed): (usize, u64),
        control: &Control,
    ) -> Result<Self> {
        let (mut step_evaluator, mut random) =
            (StepEvaluator::new(framework, values)?, random::stream(seed, 0));
        let mut counts = IndexMap::<Vec<Target>, (Path, usize), FixedState>::default();
        let (mut wins, mut path, mut targets) = (Vec::new(), Path::new(), Vec::new());
        for sample in 0..samples {
            if sample % 256 == 0 {
                control.check("evaluating", sample, Some(samples))?;
            }
            let noisy =
                |value: &f64| value + framework.noise * random.sample::<f64, _>(StandardNormal);
            step_evaluator.set(framework, values.iter().map(noisy));
            path.clear();
            targets.clear();
            while let Target::State(state) = *targets.last().unwrap_or(&Target::State(0))
                && path.len() < network.most_steps()
            {
                let step = network.step(state, control)?;
                step_evaluator.winners(step, 0, &mut wins)?;
                let mut lot = random.random::<f64>();
                let is_drawn = |win: &&Win| {
                    lot -= win.1;
                    lot < 0.0
                };
                let Some(&(row, ..)) = wins.iter().find(is_drawn).or(wins.last()) else { break };
                path.push((state, row));
                targets.push(step.targets[row]);
            }
            match counts.get_mut(&targets) {
                Some((_, count)) => *count += 1,
                None => drop(counts.insert(targets.clone(), (path.clone(), 1))),
            }
        }
        let mut chain = Self::default();
        for (targets, (path, count)) in counts {
            if let Some(&Target::Output(output)) = targets.last() {
                let (ending, share) =
                    (chain.endings.entry(output).or_default(), count as f64 / samples as f64);
                ending.probability += share;
                if share > ending.likeliest.1 {
                    ending.likeliest = (path, share);
                }
            }
        }
        Ok(chain)
    }
}

/// Rows that lead to one place are one step of a derivation. The likeliest stands for them all.
fn merge(wins: &mut Vec<Win>, targets: &[Target]) {
    let mut merged = IndexMap::<_, (Win, f64), FixedState>::default();
    for &win in wins.iter().filter(|win| win.1 > 0.0) {
        let (best, total) = merged.entry((targets[win.0], win.2)).or_insert((win, 0.0));
        *best = if win.1 > best.1 { win } else { *best };
        *total += win.1;
    }
    *wins = merged.into_values().map(|((row, _, region), total)| (row, total, region)).collect();
}
