//! Many learners of one language, alone or in chains, and how near to it they come.
//!
//! A run is a chain of generations. The first hears the language, and each later one hears the
//! same inputs, equally often, with the outputs of the learner before it. Learnability is the case
//! of one generation.

mod scores;

use std::collections::{BTreeMap, BTreeSet};

use rand::Rng;
use serde::{Deserialize, Serialize};

pub use scores::{Moments, Scores};

use crate::frameworks::Framework;
use crate::frameworks::evaluator::Evaluator;
use crate::learn::online::{Learner, Schedule, Settings, Speech, TrainingData};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel, too_large};
use scores::Target;

const SCORES: usize = 4;
const MAX_GENERATIONS: usize = 100_000;
/// Rough costs on one core, by which a simulation is cut into chunks.
const SECONDS_PER_TRIAL: f64 = 10e-9;
const SECONDS_PER_MARK: f64 = 0.3e-9;
const SECONDS_PER_NOISY_VALUE: f64 = 4e-9;
const SECONDS_PER_TABLEAU_SCORED: f64 = 300e-9;

#[derive(Clone, Debug, Deserialize)]
pub struct Design {
    pub framework: Framework,
    pub settings: Settings,
    /// What each generation goes through. Its checkpoints are where learners are scored.
    pub schedule: Schedule,
    pub per_input: bool,
    pub generations: usize,
    /// Evaluations per input, where a learner's probabilities must be sampled.
    pub samples: usize,
    /// The inputs that scores are taken on; all the observed ones if there are none.
    pub scored: Vec<String>,
    /// Whether to list the languages that the runs end with.
    pub lists_endings: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// By checkpoint of a generation.
    pub trials: Vec<u64>,
    /// By generation and then by checkpoint.
    pub points: Vec<Scores<Moments>>,
    /// The scored inputs, and the language's own most frequent output for each.
    pub inputs: Vec<String>,
    pub original: Vec<String>,
    /// The last learners' likeliest outputs for those inputs, with the number of runs.
    pub endings: Vec<(Vec<String>, usize)>,
}

pub struct Simulation<'a> {
    design: &'a Design,
    training: TrainingData<'a>,
    frequencies: Vec<f64>,
    speech: Speech,
    target: Target<'a>,
    checkpoints: BTreeSet<u64>,
}

impl<'a> Simulation<'a> {
    pub fn new(tableaux: &'a Tableaux, design: &'a Design) -> Result<Self> {
        let Design { framework, settings, schedule, generations, .. } = design;
        if *generations == 0 || schedule.checkpoints == 0 || design.samples == 0 {
            return Err(invalid!("a simulation needs a generation, a checkpoint and a sample"));
        }
        if *generations > MAX_GENERATIONS {
            return Err(too_large!("{generations} generations; the limit is {MAX_GENERATIONS}"));
        }
        schedule.check(SCORES * generations)?;
        let frequencies = tableaux.counted(design.per_input).into_owned();
        let training = TrainingData::new(framework, tableaux, &frequencies, settings)?;
        Ok(Self {
            design,
            speech: training.speech(&frequencies),
            target: Target::new(tableaux, &training.observed, &design.scored)?,
            checkpoints: schedule.checkpoint_trials(),
            training,
            frequencies,
        })
    }

    /// A guess at the time of one run. It depends on the design and the tableaux alone.
    pub fn seconds_per_run(&self) -> f64 {
        let Design { framework, schedule, generations, samples, .. } = self.design;
        let tableaux = self.training.contests.tableaux;
        let (noisy_values, samples) = match framework.noise > 0.0 {
            true => (tableaux.constraints().len(), *samples),
            false => (0, 1),
        };
        let noise = noisy_values as f64 * SECONDS_PER_NOISY_VALUE;
        let trial = SECONDS_PER_TRIAL + self.speech.marks_per_trial * SECONDS_PER_MARK + noise;
        let inputs = self.training.observed.len() as f64;
        let sample = tableaux.mark_count() as f64 * SECONDS_PER_MARK + inputs * noise;
        let scoring = samples as f64 * sample + inputs * SECONDS_PER_TABLEAU_SCORED;
        let generation = schedule.trials as f64 * trial + self.checkpoints.len() as f64 * scoring;
        *generations as f64 * generation
    }

    pub fn run(&self, control: &Control) -> Result<Summary> {
        let runs =
            parallel::map_long(self.design.schedule.runs, control, |run| self.chain(run, control))?;
        let mut points = vec![Scores::default(); self.design.generations * self.checkpoints.len()];
        let mut endings = BTreeMap::new();
        for (scores, ending) in runs {
            points.iter_mut().zip(scores).for_each(|(point, scores)| point.add(scores));
            if self.design.lists_endings {
                *endings.entry(ending).or_insert(0) += 1;
            }
        }
        Ok(Summary {
            trials: self.checkpoints.iter().copied().collect(),
            points,
            inputs: self.target.inputs(),
            original: self.target.spell(&self.target.likeliest(&self.frequencies)),
            endings: endings.iter().map(|(it, &runs)| (self.target.spell(it), runs)).collect(),
        })
    }

    /// A run's scores, and its last learner's likeliest outputs.
    fn chain(&self, run: usize, control: &Control) -> Result<(Vec<Scores<f64>>, Vec<usize>)> {
        let Design { schedule, generations, lists_endings, .. } = self.design;
        let check = || control.check("simulating", run, Some(schedule.runs));
        let (mut random, mut evaluator) =
            (schedule.stream(run), Evaluator::new(&self.training.contests));
        let (mut scores, mut rates) = (Vec::new(), vec![0.0; self.frequencies.len()]);
        for generation in 0..*generations {
            // Scoring samples from its own stream, so that checkpoints do not change the learner.
            let seed = random.clone().next_u64();
            let inherited = (generation > 0).then(|| self.speech_at(&rates));
            let speech = inherited.as_ref().unwrap_or(&self.speech);
            let mut learner = Learner::new(&self.training, speech, random);
            for &trial in &self.checkpoints {
                check()?;
                learner.follow(schedule, trial, |_| check())?;
                self.find_rates(&mut evaluator, &learner.state.values, seed, &mut rates, check)?;
                scores.push(self.target.score(&rates));
            }
            random = learner.into_stream();
        }
        Ok((scores, if *lists_endings { self.target.likeliest(&rates) } else { Vec::new() }))
    }

    /// Sets each observed input's outputs to their probabilities under some values.
    fn find_rates(
        &self,
        evaluator: &mut Evaluator,
        values: &[f64],
        seed: u64,
        rates: &mut [f64],
        check: impl Fn() -> Result<()>,
    ) -> Result<()> {
        let tableaux = self.training.contests.tableaux;
        for (contest, &tableau) in self.training.observed.iter().enumerate() {
            let (shares, _) =
                evaluator.shares(contest, values, self.design.samples, seed, &check)?;
            let (first, total) = (tableaux.rows(tableau).start, shares.iter().sum::<f64>());
            for output in tableaux.outputs(tableau) {
                let share = tableaux.parses(output).map(|parse| shares[parse - first]).sum::<f64>();
                rates[output] = share / total;
            }
        }
        Ok(())
    }

    /// The speech of a learner whose outputs have these probabilities.
    fn speech_at(&self, rates: &[f64]) -> Speech {
        let mut frequencies = rates.to_vec();
        let all: f64 = self.frequencies.iter().sum();
        for &tableau in &self.training.observed {
            let outputs = self.training.contests.tableaux.outputs(tableau);
            let share = self.frequencies[outputs.clone()].iter().sum::<f64>() / all;
            frequencies[outputs].iter_mut().for_each(|rate| *rate *= share);
        }
        self.training.speech(&frequencies)
    }
}
