//! The probability of every output under any framework: exact where it can be, and else sampled.

use super::contests::Contests;
use super::judge::Judge;
use super::maxent::MaxEnt;
use super::strata::Strata;
use super::{Decision, Framework, duel};
use crate::error::excerpt;
use crate::simd::{self, Kernel};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel, random};

const FEW_DUELS: usize = 100;
const SAMPLES_PER_CHECK: usize = 1024;
const MOST_SAMPLES: usize = 100_000;
const FEWEST_SAMPLES: usize = 1000;
/// Unless told how many samples to draw, take under a second: this many, times the marks sampled.
const SAMPLED_MARKS: usize = 400_000_000;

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
        let has_formula = duel::has_formula(self) && tableaux.parse_count() <= FEW_DUELS * 2;
        let is_duel = |tableau| tableaux.rows(tableau).len() <= 2;
        self.decision == Decision::Strata
            || (self.noise > 0.0 && !(has_formula && (0..tableaux.len()).all(is_duel)))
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
        let piece_size = if self.noise > 0.0 { tableaux.len().div_ceil(256) } else { 256 };
        let pieces = parallel::map_long_ranges(tableaux.len(), piece_size, control, |piece| {
            let contests = Contests::new(self, tableaux, piece.clone());
            let (mut judge, mut found) = (Judge::new(&contests), Evaluation::default());
            for (contest, tableau) in piece.enumerate() {
                let check = || control.check("evaluating", tableau, Some(tableaux.len()));
                check()?;
                let (shares, drawn) = if let Some(strata) = &strata {
                    let place = || format!("input '{}'", excerpt(tableaux.input(tableau)));
                    (strata.shares(&contests, contest, check).map_err(|e| e.at(place()))?, 0)
                } else {
                    judge.shares(contest, values, samples, sampling.seed, check)?
                };
                found.add(tableaux, tableau, &shares, drawn);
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
}

impl Judge<'_> {
    /// Numbers in proportion to the chances of a contest's rows, and how many samples they took.
    pub fn shares(
        &mut self,
        contest: usize,
        values: &[f64],
        samples: usize,
        seed: u64,
        check: impl Fn() -> Result<()>,
    ) -> Result<(Vec<f64>, usize)> {
        let contests = self.contests;
        let (framework, marks) = (contests.framework, |row| contests.marks(contest, row));
        if contests.rows(contest).len() == 2
            && let Some(chances) = duel::chances(framework, values, marks(0), marks(1))
        {
            return Ok((chances.to_vec(), 0));
        }
        let is_certain = framework.noise == 0.0 || contests.columns(contest).is_empty();
        let samples = if is_certain { 0 } else { samples };
        Ok((simd::dispatch(Tally { judge: self, contest, values, samples, seed, check })?, samples))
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
struct Tally<'a, 'j, C> {
    judge: &'j mut Judge<'a>,
    contest: usize,
    values: &'j [f64],
    samples: usize,
    seed: u64,
    check: C,
}

impl<C: Fn() -> Result<()>> Kernel for Tally<'_, '_, C> {
    type Output = Result<Vec<f64>>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Self::Output {
        let Self { judge, contest, values, samples, seed, check } = self;
        let contests = judge.contests;
        let rows = contests.rows(contest);
        let (mut wins, mut random) = (vec![0.0; rows.len()], random::stream(seed, u64::MAX));
        if samples == 0 {
            judge.open(contest, values, &mut random);
            if contests.framework.decision == Decision::Odds {
                return Ok(judge.odds::<FMA>(rows).to_vec());
            }
            for &row in judge.best::<FMA>(rows.clone()) {
                wins[row] = contests.multiplicity(contest, row);
            }
        }
        for sample in 1..=samples {
            judge.open(contest, values, &mut random);
            wins[judge.choose::<FMA>(rows.clone(), &mut random)] += 1.0;
            if sample % SAMPLES_PER_CHECK == 0 {
                check()?;
            }
        }
        Ok(wins)
    }
}
