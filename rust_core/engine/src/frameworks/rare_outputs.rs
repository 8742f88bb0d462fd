//! Observed outputs that win too seldom for plain sampling. A likelihood needs their logarithms.

use super::Decision;
use super::contests::Contests;
use super::normal::{self, NormalPoints};
use super::ranked_quadrature::{Scale, Survivors};
use super::rivals::{Estimate, Rivals};
use crate::{Control, Result};

/// An output is rare if its probability is below the first, and its wins are below the second.
const RARE: (f64, f64) = (0.05, 200.0);
/// The formula for two candidates is accurate down to this probability.
const LEAST_BY_FORMULA: f64 = 1e-12;
/// The work that quadrature may take on each panel.
const QUADRATURE_WORK: usize = 20_000;
/// The marks that importance sampling may read in one tableau, with the fewest points in a lane.
const SAMPLING_WORK: (usize, usize) = (2_000_000, 8);
static POINTS: NormalPoints = NormalPoints::new(256);

/// The probability below which so many samples cannot measure an output.
pub fn rare_below(samples: usize) -> f64 {
    RARE.0.min(RARE.1 / samples as f64)
}

pub(super) struct RareOutputs<'a> {
    values: &'a [f64],
    scale: Scale,
}

impl<'a> RareOutputs<'a> {
    pub fn new(values: &'a [f64], noise: f64) -> Self {
        Self { values, scale: Scale::new(values, noise) }
    }

    /// Corrects a tableau's probabilities and standard errors, which came from so many samples.
    pub fn refine(
        &self,
        contests: &Contests,
        (contest, tableau): (usize, usize),
        samples: usize,
        (probabilities, errors): (&mut [f64], &mut [f64]),
        control: &Control,
    ) -> Result<()> {
        let outputs = contests.tableaux.outputs(tableau);
        let frequencies = &contests.tableaux.frequencies()[outputs.clone()];
        let least = if samples == 0 { LEAST_BY_FORMULA } else { rare_below(samples) };
        let is_rare = |&it: &usize| frequencies[it] > 0.0 && probabilities[it] < least;
        let rare = Vec::from_iter((0..outputs.len()).filter(is_rare));
        if rare.is_empty() {
            return Ok(());
        }
        let rows = |output| contests.tableaux.parses_within(tableau, outputs.start + output);
        if contests.framework.decision == Decision::Ranking
            && let Some(survivors) = Survivors::new(contests, contest, QUADRATURE_WORK)
        {
            let chances = survivors.integrate(&self.scale).chances;
            for (output, probability) in probabilities.iter_mut().enumerate() {
                *probability = chances[rows(output)].iter().sum::<f64>().min(1.0);
            }
            errors.fill(0.0);
            return Ok(());
        }
        let width = contests.columns(contest).len();
        let parses: usize = rare.iter().map(|&output| rows(output).len()).sum();
        let affordable = SAMPLING_WORK.0 / (parses * contests.rows(contest).len() * width).max(1);
        let count = affordable.clamp(SAMPLING_WORK.1, POINTS.count).next_power_of_two();
        let mut refined = Vec::new();
        for output in rare {
            let mut found = Estimate::zero(width);
            for row in rows(output) {
                control.check("evaluating", tableau, Some(contests.tableaux.len()))?;
                let rivals = Rivals::new(contests, contest, row, self.values);
                found.add(&rivals.estimate_rare(&POINTS, count, control)?);
            }
            if found.has_won {
                refined.push((output, normal::mean_and_error(found.chances)));
                probabilities[output] = 0.0;
            }
        }
        // The other outputs share what is left, if they can.
        let own: f64 = refined.iter().map(|(_, (chance, _))| chance).sum();
        let others: f64 = probabilities.iter().sum();
        let left = if others > 0.0 && own < 1.0 { 1.0 - own } else { others };
        let total = own + left;
        probabilities.iter_mut().for_each(|it| *it *= left / others.max(f64::MIN_POSITIVE) / total);
        for (output, (chance, error)) in refined {
            (probabilities[output], errors[output]) = (chance / total, error / total);
        }
        Ok(())
    }
}
