//! Online learning: one datum at a time, under any framework and any update rule.

mod alias_sampler;
mod convergence;
mod learner;
mod rules;
mod training_data;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use alias_sampler::AliasSampler;
pub use convergence::{Convergence, Status};
pub use learner::{Learner, State};
pub use rules::{Mismatch, Rule, Updater};
pub use training_data::{Speech, TrainingData};

use crate::frameworks::{Decision, Framework};
use crate::random::{self, Random};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel, too_large};

/// With these limits, no value can leave the range of `f64`.
const MAX_TRIALS: u64 = 1_000_000_000_000;
const MAX_STEP: f64 = 1e9;
const MAX_STAGES: usize = 1000;
/// The most values, over all runs and the points of their curves, that one call returns.
const MAX_VALUES_KEPT: usize = 20_000_000;

/// How a heard form gets its hidden structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Parsing {
    /// Its most harmonic parse, in the evaluation that erred (Tesar & Smolensky 2000).
    Robust,
    /// A parse drawn from the grammar, given that it produces this form (Jarosz 2013).
    Expected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Draw each datum by its frequency.
    Random,
    /// Cycle through the observed outputs, each once a pass.
    File,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Settings {
    pub rule: Rule,
    /// Whether a step is multiplied by the difference in marks.
    pub by_marks: bool,
    /// Whether every trial compares expected marks, and not those of one sample.
    pub from_expectations: bool,
    /// Whether the values' mean is put back to 0 after each update.
    pub centred: bool,
    pub parsing: Parsing,
    pub order: Order,
    pub ties_are_errors: bool,
    /// By constraint: where it starts, and what its steps are multiplied by.
    pub initial: Vec<f64>,
    pub rates: Vec<f64>,
    pub floor: Option<f64>,
    /// Constraints that fall towards 0, each by this share of the plasticity for each trial.
    pub biases: Vec<(usize, f64)>,
    /// The standard deviation of each step, as a share of the plasticity.
    pub plasticity_noise: f64,
    /// (higher, lower), kept at least `a_priori_gap` apart.
    pub a_priori: Vec<(usize, usize)>,
    pub a_priori_gap: f64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Schedule {
    /// In all. The stages share them equally.
    pub trials: u64,
    /// By stage.
    pub plasticities: Vec<f64>,
    /// How many evenly spaced points each learning curve has.
    pub checkpoints: usize,
    pub seed: u64,
    /// Runs are numbered from `first_run`, and each number has its own random stream.
    pub runs: usize,
    pub first_run: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Run {
    pub values: Vec<f64>,
    pub errors: u64,
    #[serde(flatten)]
    pub convergence: Convergence,
    pub curve: Vec<Checkpoint>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Checkpoint {
    pub trial: u64,
    /// Since the checkpoint before.
    pub errors: u64,
    pub values: Vec<f64>,
}

/// Runs learners side by side. Each runs all its trials.
pub fn learn(
    framework: &Framework,
    tableaux: &Tableaux,
    frequencies: &[f64],
    settings: &Settings,
    schedule: &Schedule,
    control: &Control,
) -> Result<Vec<Run>> {
    schedule.check(settings.initial.len())?;
    let training = TrainingData::new(framework, tableaux, frequencies, settings)?;
    let speech = training.speech(frequencies);
    let Schedule { trials, ref plasticities, .. } = *schedule;
    let quarters = 4 * plasticities.len();
    let quarters = Vec::from_iter((0..=quarters).map(|quarter| schedule.share(quarter, quarters)));
    let checkpoints = schedule.checkpoint_trials();
    let stops = BTreeSet::from_iter(quarters.iter().chain(&checkpoints).copied());

    parallel::map_long(schedule.runs, control, |run| {
        let mut learner = Learner::new(&training, &speech, schedule.stream(run));
        let (mut history, mut curve, mut errors_before) = (Vec::new(), Vec::new(), 0);
        for &stop in &stops {
            learner.follow(schedule, stop, |done| {
                let all_done = (run as u64 * trials + done) as usize;
                control.check("learning", all_done, Some(schedule.runs * trials as usize))
            })?;
            let state = &learner.state;
            history.resize(quarters.partition_point(|&quarter| quarter <= stop), state.clone());
            if checkpoints.contains(&stop) {
                let errors = state.errors - std::mem::replace(&mut errors_before, state.errors);
                curve.push(Checkpoint { trial: stop, errors, values: state.values.clone() });
            }
        }
        let convergence = Convergence::new(framework, settings, plasticities, &history);
        Ok(Run { values: learner.state.values, errors: learner.state.errors, convergence, curve })
    })
}

impl Settings {
    fn check(&self, framework: &Framework, constraints: usize) -> Result<()> {
        framework.check(&self.initial, constraints)?;
        if self.rates.len() != constraints {
            return Err(invalid!(
                "{} rates were given for {constraints} constraints",
                self.rates.len()
            ));
        }
        self.rates.iter().try_for_each(|&rate| check_step("a constraint's rate", rate))?;
        for &(constraint, bias) in &self.biases {
            check_step("a bias", if constraint < constraints { bias } else { f64::NAN })?;
        }
        check_step("the plasticity noise", self.plasticity_noise)?;
        check_step("the gap between a priori rankings", self.a_priori_gap)?;
        let floor = self.floor.unwrap_or(f64::MIN);
        if let Some(value) = self.initial.iter().find(|value| !(floor..).contains(value)) {
            return Err(invalid!("the initial value {value} is below the floor, {floor}"));
        }
        match framework.decision {
            Decision::Strata => Err(invalid!(
                "strata are not learned online; rank with the algorithm 'strata' searches for them"
            )),
            Decision::Odds if self.ties_are_errors => {
                Err(invalid!("MaxEnt samples its outputs, so it has no ties to count as errors"))
            }
            Decision::Ranking | Decision::Weighting if self.from_expectations => {
                Err(invalid!("the rule 'gradient' needs expected marks, which only MaxEnt gives"))
            }
            _ => Ok(()),
        }
    }
}

impl Schedule {
    /// The trials after which a learning curve has its points.
    pub fn checkpoint_trials(&self) -> BTreeSet<u64> {
        (1..=self.checkpoints).map(|point| self.share(point, self.checkpoints)).collect()
    }

    pub fn stream(&self, run: usize) -> Random {
        random::stream(self.seed, self.first_run.wrapping_add(run as u64))
    }

    /// The trials in the first `taken` of so many equal `parts`.
    fn share(&self, taken: usize, parts: usize) -> u64 {
        (u128::from(self.trials) * taken as u128 / parts as u128) as u64
    }

    /// Fails unless the runs can be made, and keep so many values at each checkpoint.
    pub fn check(&self, values: usize) -> Result<()> {
        let (stages, runs) = (self.plasticities.len(), self.runs);
        if stages == 0 || runs == 0 {
            return Err(invalid!("learning needs at least one plasticity and one run"));
        }
        if stages > MAX_STAGES {
            return Err(too_large!("{stages} plasticities; the limit is {MAX_STAGES}"));
        }
        if self.trials.saturating_mul(runs as u64) > MAX_TRIALS {
            return Err(too_large!("the runs together may have at most {MAX_TRIALS} trials"));
        }
        let points = self.checkpoints.saturating_add(1).saturating_mul(runs);
        if points.saturating_mul(values + 10) > MAX_VALUES_KEPT {
            return Err(too_large!(
                "{runs} runs with {} checkpoints would give more than {MAX_VALUES_KEPT} values",
                self.checkpoints
            ));
        }
        self.plasticities.iter().try_for_each(|&step| check_step("a plasticity", step))
    }
}

fn check_step(what: &str, step: f64) -> Result<()> {
    if (0.0..=MAX_STEP).contains(&step) {
        Ok(())
    } else {
        Err(invalid!("{what} must be a number from 0 to {MAX_STEP:e}, not {step}"))
    }
}
