//! The one online loop: hear a datum, produce an output, and on a mismatch let the rule act.

use std::array::from_fn;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::rules::{Mismatch, Updater};
use super::training_data::{Datum, Speech, TrainingData};
use super::{Order, Parsing, Schedule, Settings};
use crate::Result;
use crate::frameworks::evaluator::Evaluator;
use crate::frameworks::{Decision, Framework};
use crate::random::Random;
use crate::simd::{self, Kernel};
use crate::tableau::Marks;

/// How often expected parsing evaluates afresh in the hope of producing the heard form, before it
/// settles for the robust parse.
const PARSING_ATTEMPTS: usize = 200;
/// About a millisecond's work, in marks, between looks at whether to stop.
const MARKS_PER_CHECK: f64 = 1e6;

/// What a learner has come to, and how.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub trials: u64,
    pub errors: u64,
    pub values: Vec<f64>,
    /// By constraint: the sum of its squared moves.
    pub travel: Vec<f64>,
}

pub struct Learner<'a> {
    pub state: State,
    training: &'a TrainingData<'a>,
    speech: &'a Speech,
    evaluator: Evaluator<'a>,
    random: Random,
    upcoming: [usize; 64],
    /// By datum, in MaxEnt without noise: a count of errors, and the chance of producing the datum
    /// for as long as they are no more. Most trials need nothing else.
    chances: Vec<(u64, f64)>,
    contrast: Vec<(usize, f64)>,
    /// By constraint: the points of the evaluation that erred, and room for sums of marks.
    points: Vec<f64>,
    sums: Vec<f64>,
    /// By column: the expected marks of the heard form, and of the learner's.
    expected: [Vec<f64>; 2],
}

impl<'a> Learner<'a> {
    pub fn new(training: &'a TrainingData<'a>, speech: &'a Speech, random: Random) -> Self {
        let values = training.settings.initial.clone();
        let zeros = vec![0.0; values.len()];
        let Framework { decision, noise, .. } = *training.contests.framework;
        let Settings { from_expectations, biases, .. } = training.settings;
        let moves_only_on_errors = !from_expectations && biases.is_empty();
        let has_chances = decision == Decision::Odds && noise == 0.0 && moves_only_on_errors;
        // A tableau's only candidate is certain for ever.
        let first = |datum: &Datum| match training.contests.rows(datum.contest).len() {
            1 => (u64::MAX, 1.0),
            _ => (0, 0.0),
        };
        let mut learner = Self {
            state: State { values, travel: zeros.clone(), ..State::default() },
            training,
            speech,
            evaluator: Evaluator::new(&training.contests),
            random,
            upcoming: [0; 64],
            chances: if has_chances { speech.data.iter().map(first).collect() } else { Vec::new() },
            contrast: Vec::new(),
            points: zeros.clone(),
            sums: zeros,
            expected: Default::default(),
        };
        keep_a_priori(training, &mut updater(training.settings, &mut learner.state, 0.0));
        learner
    }

    /// Goes on to a trial of the schedule. Now and then `check` hears how many are done.
    pub fn follow(
        &mut self,
        schedule: &Schedule,
        until: u64,
        check: impl Fn(u64) -> Result<()>,
    ) -> Result<()> {
        let burst = (MARKS_PER_CHECK / self.speech.marks_per_trial).max(1.0) as u64;
        for (stage, &plasticity) in schedule.plasticities.iter().enumerate() {
            let end = schedule.share(stage + 1, schedule.plasticities.len()).min(until);
            while self.state.trials < end {
                check(self.state.trials)?;
                self.train(burst.min(end - self.state.trials), plasticity);
            }
        }
        Ok(())
    }

    /// Where its stream has got to, for the next learner to go on from.
    pub fn into_stream(self) -> Random {
        self.random
    }

    fn train(&mut self, trials: u64, plasticity: f64) {
        struct Training<'l, 'a>(&'l mut Learner<'a>, u64, f64);
        impl Kernel for Training<'_, '_> {
            type Output = ();
            #[inline(always)]
            fn run<const FMA: bool>(self) {
                let Self(learner, trials, plasticity) = self;
                for _ in 0..trials {
                    learner.trial::<FMA>(plasticity);
                }
            }
        }
        simd::dispatch(Training(self, trials, plasticity));
    }

    #[inline(always)]
    fn trial<const FMA: bool>(&mut self, plasticity: f64) {
        let TrainingData { settings, contests, .. } = self.training;
        let turn = self.state.trials as usize % self.upcoming.len();
        if turn == 0 {
            self.draw_data();
            if !settings.biases.is_empty() && self.state.trials > 0 {
                self.apply_biases(plasticity * self.upcoming.len() as f64);
            }
        }
        let datum = &self.speech.data[self.upcoming[turn]];
        self.state.trials += 1;
        let Some(produced) = self.produce::<FMA>(datum, self.upcoming[turn]) else { return };
        let is_error = !datum.parses.contains(&produced);
        self.state.errors += u64::from(is_error);
        if !is_error && !settings.from_expectations {
            return;
        }
        let columns = contests.columns(datum.contest);
        columns.iter().for_each(|&k| self.points[k as usize] = self.evaluator.points()[k as usize]);
        let [heard, produced] = if settings.from_expectations {
            self.expect::<FMA>(datum);
            self.expected.each_ref().map(|counts| Marks { constraints: columns, counts })
        } else {
            [self.interpret::<FMA>(datum), produced].map(|row| contests.marks(datum.contest, row))
        };
        subtract(produced, heard, columns, &mut self.sums, &mut self.contrast);

        let mut step = plasticity;
        if settings.plasticity_noise > 0.0 {
            step *= 1.0 + settings.plasticity_noise * self.random.sample::<f64, _>(StandardNormal);
        }
        let mismatch = Mismatch { heard, produced, contrast: &self.contrast, points: &self.points };
        let mut updater = updater(settings, &mut self.state, step);
        settings.rule.apply(&mismatch, &mut updater, &mut self.random);
        if settings.centred && updater.has_moved {
            let mean = updater.values.iter().sum::<f64>() / updater.values.len() as f64;
            (0..updater.values.len()).for_each(|k| updater.set(k, updater.values[k] - mean));
        }
        keep_a_priori(self.training, &mut updater);
    }

    /// For many trials at once, so that a learner without a bias pays nothing for it.
    fn apply_biases(&mut self, step: f64) {
        let settings = self.training.settings;
        let mut updater = updater(settings, &mut self.state, step);
        for &(k, bias) in &settings.biases {
            let value = updater.values[k];
            updater.set(k, (value - step * bias * updater.rates[k]).max(value.min(0.0)));
        }
        keep_a_priori(self.training, &mut updater);
    }

    /// Drawing many at once lets their reads from memory overlap.
    fn draw_data(&mut self) {
        let Speech { data, sampler, .. } = self.speech;
        let trial = self.state.trials as usize;
        // A local copy stays in registers.
        let mut stream = self.random.clone();
        self.upcoming = match self.training.settings.order {
            Order::Random => from_fn(|_| sampler.draw(&mut stream)),
            Order::File => from_fn(|ahead| (trial + ahead) % data.len()),
        };
        self.random = stream;
    }

    /// The learner's row for the datum with this number. It may be left undrawn if it is right.
    #[inline(always)]
    fn produce<const FMA: bool>(&mut self, datum: &Datum, number: usize) -> Option<usize> {
        let State { values, errors, .. } = &self.state;
        if let Some(known) = self.chances.get_mut(number) {
            let lot = self.random.random::<f64>();
            if known.0 >= *errors && lot < known.1 {
                return None;
            }
            self.evaluator.open(datum.contest, values, &mut self.random);
            let (chance, rival) = self.evaluator.challenge::<FMA>(datum.parses.clone(), lot);
            *known = (*errors, chance);
            return rival;
        }
        self.evaluator.open(datum.contest, values, &mut self.random);
        let rows = self.training.contests.rows(datum.contest);
        if !self.training.settings.ties_are_errors {
            return Some(self.evaluator.choose::<FMA>(rows, &mut self.random));
        }
        let winners = self.evaluator.best::<FMA>(rows);
        winners.iter().copied().find(|row| !datum.parses.contains(row))
    }

    /// The parse that the learner takes the heard form to have.
    #[inline(always)]
    fn interpret<const FMA: bool>(&mut self, Datum { contest, parses }: &Datum) -> usize {
        let TrainingData { settings, contests, .. } = self.training;
        let is_expected = settings.parsing == Parsing::Expected;
        if parses.len() == 1 {
            return parses.start;
        }
        if is_expected && contests.framework.decision == Decision::Odds {
            return self.evaluator.choose::<FMA>(parses.clone(), &mut self.random);
        }
        let robust = self.evaluator.choose_best::<FMA>(parses.clone(), &mut self.random);
        if is_expected && contests.framework.noise > 0.0 {
            for _ in 0..PARSING_ATTEMPTS {
                self.evaluator.open(*contest, &self.state.values, &mut self.random);
                let row = self.evaluator.choose::<FMA>(contests.rows(*contest), &mut self.random);
                if parses.contains(&row) {
                    return row;
                }
            }
        }
        robust
    }

    #[inline(always)]
    fn expect<const FMA: bool>(&mut self, datum: &Datum) {
        let TrainingData { settings, contests, .. } = self.training;
        let heard = match settings.parsing {
            Parsing::Expected => datum.parses.clone(),
            Parsing::Robust => {
                let row = self.evaluator.choose_best::<FMA>(datum.parses.clone(), &mut self.random);
                row..row + 1
            }
        };
        let columns = contests.columns(datum.contest);
        for (rows, expected) in
            [heard, contests.rows(datum.contest)].into_iter().zip(&mut self.expected)
        {
            self.evaluator.expect::<FMA>(rows, &mut self.sums);
            expected.clear();
            expected.extend(columns.iter().map(|&k| self.sums[k as usize]));
        }
    }
}

/// Sets `contrast` to `ours − theirs` on `columns`, without the marks that cancel. Merging the two
/// lists would mispredict a branch at every mark.
#[inline(always)]
fn subtract(
    ours: Marks,
    theirs: Marks,
    columns: &[u32],
    sums: &mut [f64],
    contrast: &mut Vec<(usize, f64)>,
) {
    columns.iter().for_each(|&k| sums[k as usize] = 0.0);
    ours.iter().for_each(|(k, count)| sums[k] = count);
    theirs.iter().for_each(|(k, count)| sums[k] -= count);
    contrast.resize(columns.len(), (0, 0.0));
    let mut kept = 0;
    for &k in columns {
        contrast[kept] = (k as usize, sums[k as usize]);
        kept += usize::from(sums[k as usize] != 0.0);
    }
    contrast.truncate(kept);
}

#[inline(always)]
fn updater<'a>(settings: &'a Settings, state: &'a mut State, step: f64) -> Updater<'a> {
    Updater {
        values: &mut state.values,
        travel: &mut state.travel,
        rates: &settings.rates,
        floor: settings.floor.unwrap_or(f64::NEG_INFINITY),
        step,
        by_marks: settings.by_marks,
        has_moved: false,
    }
}

/// Lowers the lower of each fixed pair as far as it must; where it cannot, raises the higher.
#[inline(always)]
fn keep_a_priori(training: &TrainingData, updater: &mut Updater) {
    let (pairs, gap) = (training.a_priori.pairs(), training.settings.a_priori_gap);
    for &(higher, lower) in pairs {
        if updater.values[lower] > updater.values[higher] - gap && updater.rates[lower] > 0.0 {
            updater.set(lower, updater.values[higher] - gap);
        }
    }
    for &(higher, lower) in pairs.iter().rev() {
        if updater.values[lower] > updater.values[higher] - gap {
            updater.set(higher, updater.values[lower] + gap);
        }
    }
}
