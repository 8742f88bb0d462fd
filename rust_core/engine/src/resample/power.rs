//! Simulated experiments, each with a likelihood-ratio test of one constraint.

use super::{MergedTableaux, draw};
use crate::frameworks::maxent::{MaxEnt, log_likelihood};
use crate::learn::batch::{Assumption, Refits, Restarts, Settings};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel, random};

/// A prior this wide changes no test, and spares a separable experiment the walk to infinity.
const WIDE: f64 = 100.0;

/// Trials fall at random on some items, and a grammar answers them.
pub struct Experiments {
    pool: MergedTableaux,
    weights: Vec<f64>,
    /// By pooled output: its share of all the answers.
    shares: Vec<f64>,
}

impl Experiments {
    pub fn new(items: &Tableaux, grammar: &MaxEnt, control: &Control) -> Result<Self> {
        let logs = grammar.log_probabilities(items, control)?;
        let share = |log: &f64| log.exp() / items.len() as f64;
        let expected = items.with_frequencies(logs.iter().map(share).collect())?;
        let pool = MergedTableaux::new(&expected.into(), &[], false)?;
        Ok(Self { shares: pool.counts.clone(), pool, weights: grammar.effective_weights() })
    }

    /// For each run, twice the log likelihood that is lost by refitting without a constraint.
    pub fn statistics(
        &self,
        constraint: usize,
        trials: u64,
        runs: usize,
        seed: u64,
        control: &Control,
    ) -> Result<Vec<f64>> {
        if constraint >= self.weights.len() {
            return Err(invalid!("there are only {} constraints", self.weights.len()));
        }
        let (pooled, hazards) = (&self.pool.pooled, draw::hazards(&self.shares));
        let [with, without] = [None, Some(constraint)].map(|left_out| self.settings(left_out));
        let refits = [self.pool.refits(&with, control)?, self.pool.refits(&without, control)?];
        let expected = Vec::from_iter(self.shares.iter().map(|share| share * trials as f64));
        let starts = [&self.weights, &self.pool.fit(&expected, &without, control)?.weights];

        let pieces = parallel::map_ranges(runs, self.pool.fits_per_piece(), |piece| {
            let mut refitters = refits.each_ref().map(Refits::refitter);
            let statistic = |run| {
                control.check("simulating", run, Some(runs))?;
                let mut random = random::stream(seed, run as u64);
                let counts = Vec::from_iter(draw::multinomial(trials, &hazards, &mut random));
                let mut fit = |which: usize| -> Result<f64> {
                    let weights = refitters[which].fit(&counts, starts[which], control)?.weights;
                    let logs = MaxEnt::new(&weights, 1.0)?.log_probabilities(pooled, control)?;
                    Ok(log_likelihood(&counts, &logs))
                };
                Ok((2.0 * (fit(0)? - fit(1)?)).max(0.0))
            };
            piece.map(statistic).collect::<Result<Vec<_>>>()
        })?;
        Ok(pieces.concat())
    }

    fn settings(&self, left_out: Option<usize>) -> Settings {
        let assumption = |(k, &weight)| Assumption {
            sigma: Some(WIDE),
            fixed: (left_out == Some(k)).then_some(0.0),
            start: Some(weight),
            ..Assumption::default()
        };
        Settings {
            assumptions: self.weights.iter().enumerate().map(assumption).collect(),
            allow_negative: self.weights.iter().any(|&weight| weight < 0.0),
            temperature: 1.0,
            method: None,
            max_iterations: 1000,
            restarts: Restarts { count: Some(0), seed: 0 },
        }
    }
}
