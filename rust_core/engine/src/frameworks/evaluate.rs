//! The probability of every output under any framework: exact where it can be, and else sampled.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::contests::Contests;
use super::evaluator::Evaluator;
use super::maxent::MaxEnt;
use super::rare_outputs::RareOutputs;
use super::strata::Strata;
use super::{Decision, Framework, two_candidates};
use crate::error::excerpt;
use crate::simd::{self, Kernel};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel, random};

const FEW_PAIRS: usize = 100;
const SAMPLES_PER_CHECK: usize = 1024;
const MOST_SAMPLES: usize = 100_000;
const FEWEST_SAMPLES: usize = 1000;
/// Unless told how many samples to draw, take under a second: this many, times the marks sampled.
const SAMPLED_MARKS: usize = 400_000_000;
/// Drawing noise is half of sampling. From so many tableaux on, up to so much is drawn once for all.
const SHARED_NOISE: (usize, usize) = (8, 1 << 21);
/// The stream that every tableau draws.
const STREAM: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub struct Sampling {
    /// Evaluations per tableau.
    pub samples: Option<usize>,
    pub seed: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// By output.
    pub probabilities: Vec<f64>,
    /// By output; 0 where the probability is exact.
    pub standard_errors: Vec<f64>,
    /// Evaluations per sampled tableau; 0 if none was sampled.
    pub samples: usize,
}

impl Framework {
    /// Whether evaluating may take far longer than reading the marks once.
    pub fn may_take_long(&self, tableaux: &Tableaux) -> bool {
        let has_formula =
            two_candidates::has_formula(self) && tableaux.parse_count() <= FEW_PAIRS * 2;
        let is_pair = |tableau| tableaux.rows(tableau).len() <= 2;
        self.decision == Decision::Strata
            || (self.noise > 0.0 && !(has_formula && (0..tableaux.len()).all(is_pair)))
    }

    /// Every tableau draws the same stream, so that its result does not depend on the others.
    pub fn evaluate(
        &self,
        values: &[f64],
        tableaux: &Tableaux,
        sampling: Sampling,
        control: &Control,
    ) -> Result<Evaluation> {
        self.check(values, tableaux.constraints().len())?;
        if self.decision == Decision::Odds && self.noise == 0.0 {
            let weights: Vec<f64> = values.iter().map(|&value| self.link.weight(value)).collect();
            let logs =
                MaxEnt::new(&weights, self.temperature)?.log_probabilities(tableaux, control)?;
            let probabilities: Vec<f64> = logs.into_iter().map(f64::exp).collect();
            let standard_errors = vec![0.0; probabilities.len()];
            return Ok(Evaluation { probabilities, standard_errors, samples: 0 });
        }
        let work = tableaux.mark_count() + 40 * tableaux.len();
        let samples = match sampling.samples {
            Some(0) => return Err(invalid!("the number of samples must be at least 1")),
            Some(samples) => samples,
            None => (SAMPLED_MARKS / work.max(1)).clamp(FEWEST_SAMPLES, MOST_SAMPLES),
        };
        let strata = (self.decision == Decision::Strata)
            .then(|| Strata::new(values, &self.partial_order, tableaux.constraints()))
            .transpose()?;
        let normals = self.shared_noise(tableaux, samples, sampling.seed);
        let draws = Draws { samples, seed: sampling.seed, normals: &normals };
        let rare = (self.noise > 0.0).then(|| RareOutputs::new(values, self.noise));
        let piece_size = if self.noise > 0.0 { tableaux.len().div_ceil(256) } else { 256 };
        let pieces = parallel::map_long_ranges(tableaux.len(), piece_size, control, |piece| {
            let contests = Contests::new(self, tableaux, piece.clone());
            let (mut evaluator, mut found) = (Evaluator::new(&contests), Evaluation::default());
            for (contest, tableau) in piece.enumerate() {
                let check = || control.check("evaluating", tableau, Some(tableaux.len()));
                check()?;
                let (shares, drawn) = if let Some(strata) = &strata {
                    let place = || format!("input '{}'", excerpt(tableaux.input(tableau)));
                    (strata.shares(&contests, contest, check).map_err(|e| e.at(place()))?, 0)
                } else {
                    evaluator.shares_by(contest, values, draws, check)?
                };
                found.add(tableaux, tableau, &shares, drawn);
                if let Some(rare) = &rare {
                    let first = found.probabilities.len() - tableaux.outputs(tableau).len();
                    let own =
                        (&mut found.probabilities[first..], &mut found.standard_errors[first..]);
                    rare.refine(&contests, (contest, tableau), drawn, own, control)?;
                }
            }
            Ok(found)
        })?;
        Ok(pieces.into_iter().fold(Evaluation::default(), |mut all, piece| {
            all.probabilities.extend(piece.probabilities);
            all.standard_errors.extend(piece.standard_errors);
            all.samples = all.samples.max(piece.samples);
            all
        }))
    }

    fn shared_noise(&self, tableaux: &Tableaux, samples: usize, seed: u64) -> Vec<f64> {
        let contested = (0..tableaux.len()).filter(|&tableau| tableaux.rows(tableau).len() > 2);
        let is_shared = self.noise > 0.0
            && self.decision != Decision::Odds
            && contested.count() >= SHARED_NOISE.0;
        let count = samples.saturating_mul(tableaux.constraints().len()).min(SHARED_NOISE.1);
        let normals = random::stream(seed, STREAM).sample_iter(StandardNormal);
        normals.take(if is_shared { count } else { 0 }).collect()
    }
}

#[derive(Clone, Copy)]
struct Draws<'a> {
    samples: usize,
    seed: u64,
    /// The stream's first normal numbers, if they have been drawn ahead.
    normals: &'a [f64],
}

impl Evaluator<'_> {
    /// Numbers in proportion to the chances of a contest's rows, and how many samples they took.
    pub fn shares(
        &mut self,
        contest: usize,
        values: &[f64],
        samples: usize,
        seed: u64,
        check: impl Fn() -> Result<()>,
    ) -> Result<(Vec<f64>, usize)> {
        self.shares_by(contest, values, Draws { samples, seed, normals: &[] }, check)
    }

    fn shares_by(
        &mut self,
        contest: usize,
        values: &[f64],
        draws: Draws,
        check: impl Fn() -> Result<()>,
    ) -> Result<(Vec<f64>, usize)> {
        let contests = self.contests;
        let (framework, marks) = (contests.framework, |row| contests.marks(contest, row));
        if contests.rows(contest).len() == 2
            && let Some(chances) = two_candidates::chances(framework, values, marks(0), marks(1))
        {
            return Ok((chances.to_vec(), 0));
        }
        let is_certain = framework.noise == 0.0 || contests.columns(contest).is_empty();
        let draws = Draws { samples: if is_certain { 0 } else { draws.samples }, ..draws };
        Ok((
            simd::dispatch(WinCounter { evaluator: self, contest, values, draws, check })?,
            draws.samples,
        ))
    }
}

impl Evaluation {
    /// Adds a tableau's outputs, from the shares of its rows.
    fn add(&mut self, tableaux: &Tableaux, tableau: usize, shares: &[f64], samples: usize) {
        let (first, total) = (tableaux.rows(tableau).start, shares.iter().sum::<f64>());
        for output in tableaux.outputs(tableau) {
            let share = tableaux.parses(output).map(|parse| shares[parse - first]).sum::<f64>();
            let probability = (share / total).min(1.0);
            let variance = probability * (1.0 - probability) / samples as f64;
            self.probabilities.push(probability);
            self.standard_errors.push(if samples == 0 { 0.0 } else { variance.sqrt() });
        }
        self.samples = self.samples.max(samples);
    }
}

/// How often each row of a contest wins. With no samples to draw, its odds, or its multiplicity if
/// it wins.
struct WinCounter<'a, 'j, C> {
    evaluator: &'j mut Evaluator<'a>,
    contest: usize,
    values: &'j [f64],
    draws: Draws<'j>,
    check: C,
}

impl<C: Fn() -> Result<()>> WinCounter<'_, '_, C> {
    /// The wins under noise that was drawn ahead. None if there is too little of it, or if a tie
    /// needs a lot from the stream, which would put the rest out of step.
    #[inline(always)]
    fn replay<const FMA: bool>(&mut self) -> Option<Result<Vec<f64>>> {
        let Self { evaluator, contest, values, draws, check } = self;
        let (rows, width) =
            (evaluator.contests.rows(*contest), evaluator.contests.columns(*contest).len());
        let normals =
            draws.normals.get(..draws.samples.checked_mul(width).filter(|&it| it > 0)?)?;
        let mut wins = vec![0.0; rows.len()];
        for (sample, normals) in (1..).zip(normals.chunks_exact(width)) {
            let mut normals = normals.iter();
            evaluator.open_with(*contest, values, || normals.next().copied().unwrap_or(0.0));
            let &[winner] = evaluator.best::<FMA>(rows.clone()) else { return None };
            wins[winner] += 1.0;
            if sample % SAMPLES_PER_CHECK == 0
                && let Err(cancelled) = check()
            {
                return Some(Err(cancelled));
            }
        }
        Some(Ok(wins))
    }
}

impl<C: Fn() -> Result<()>> Kernel for WinCounter<'_, '_, C> {
    type Output = Result<Vec<f64>>;

    #[inline(always)]
    fn run<const FMA: bool>(mut self) -> Self::Output {
        if let Some(wins) = self.replay::<FMA>() {
            return wins;
        }
        let Self { evaluator, contest, values, draws: Draws { samples, seed, .. }, check } = self;
        let contests = evaluator.contests;
        let rows = contests.rows(contest);
        let (mut wins, mut random) = (vec![0.0; rows.len()], random::stream(seed, STREAM));
        if samples == 0 {
            evaluator.open(contest, values, &mut random);
            if contests.framework.decision == Decision::Odds {
                return Ok(evaluator.odds::<FMA>(rows).to_vec());
            }
            for &row in evaluator.best::<FMA>(rows.clone()) {
                wins[row] = contests.multiplicity(contest, row);
            }
        }
        for sample in 1..=samples {
            evaluator.open(contest, values, &mut random);
            wins[evaluator.choose::<FMA>(rows.clone(), &mut random)] += 1.0;
            if sample % SAMPLES_PER_CHECK == 0 {
                check()?;
            }
        }
        Ok(wins)
    }
}
