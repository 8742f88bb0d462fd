//! Maximum entropy grammar (Goldwater & Johnson 2003).
//!
//! Harmony is −Σ weight × marks, and P(candidate) ∝ exp(harmony / temperature).

use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel};

const TABLEAUX_PER_PIECE: usize = 2048;

#[derive(Clone, Debug)]
pub struct MaxEnt {
    /// The weights divided by `scale`, a power of two, so that no penalty overflows.
    weights: Vec<f64>,
    scale: f64,
    temperature: f64,
}

impl MaxEnt {
    pub fn new(weights: &[f64], temperature: f64) -> Result<Self> {
        if !(temperature > 0.0 && temperature.is_finite()) {
            return Err(invalid!("the temperature must be a positive number, not {temperature}"));
        }
        if let Some(weight) = weights.iter().find(|weight| !weight.is_finite()) {
            return Err(invalid!("a weight must be a finite number, not {weight}"));
        }
        let is_huge = weights.iter().any(|weight| weight.abs() > 1e200);
        let scale = if is_huge { 2f64.powi(400) } else { 1.0 };
        Ok(Self { weights: weights.iter().map(|w| w / scale).collect(), scale, temperature })
    }

    /// The weights divided by the temperature.
    pub fn effective_weights(&self) -> Vec<f64> {
        self.weights.iter().map(|weight| weight / self.temperature * self.scale).collect()
    }

    /// The natural logarithm of each output's probability.
    pub fn log_probabilities(&self, tableaux: &Tableaux, control: &Control) -> Result<Vec<f64>> {
        let (given, needed) = (self.weights.len(), tableaux.constraints().len());
        if given != needed {
            return Err(invalid!("{given} weights were given for {needed} constraints"));
        }
        let pieces = parallel::map_ranges(tableaux.len(), TABLEAUX_PER_PIECE, |piece| {
            control.check("evaluating", piece.start, Some(tableaux.len()))?;
            let (mut logs, mut harmonies) = (Vec::with_capacity(2 * piece.len()), Vec::new());
            for tableau in piece {
                let log_probability = self.log_probability_in(tableaux, tableau, &mut harmonies);
                logs.extend(tableaux.outputs(tableau).map(log_probability));
            }
            Ok(logs)
        })?;
        Ok(pieces.concat())
    }

    /// What gives the log probability of any output of one tableau. `harmonies` is scratch space.
    #[inline]
    pub fn log_probability_in(
        &self,
        tableaux: &Tableaux,
        tableau: usize,
        harmonies: &mut Vec<f64>,
    ) -> impl Fn(usize) -> f64 {
        self.harmonies(tableaux, tableau, harmonies);
        let log_z = log_sum_exp(harmonies);
        move |output| log_sum_exp(&harmonies[tableaux.parses_within(tableau, output)]) - log_z
    }

    /// Each parse's harmony relative to the best, plus the logarithm of its multiplicity.
    pub fn harmonies(&self, tableaux: &Tableaux, tableau: usize, harmonies: &mut Vec<f64>) {
        let rows = tableaux.rows(tableau);
        harmonies.clear();
        harmonies.extend(rows.clone().map(|parse| tableaux.marks(parse).penalty(&self.weights)));
        let mut least = harmonies.iter().copied().fold(f64::INFINITY, f64::min);
        if least.abs() * self.scale > 1e4 * self.temperature {
            // Large shared marks have rounded away the small ones that decide: cancel them first.
            let best = rows.start + harmonies.iter().position(|&h| h == least).unwrap_or(0);
            for (harmony, parse) in harmonies.iter_mut().zip(rows.clone()) {
                let uncancelled = tableaux.marks(parse).minus(tableaux.marks(best));
                *harmony = uncancelled.map(|(k, count)| self.weights[k] * count).sum();
            }
            least = harmonies.iter().copied().fold(f64::INFINITY, f64::min);
        }
        for (harmony, &multiplicity) in harmonies.iter_mut().zip(&tableaux.multiplicities()[rows]) {
            *harmony = (least - *harmony) / self.temperature * self.scale;
            if multiplicity != 1.0 {
                *harmony += multiplicity.ln();
            }
        }
    }
}

/// Σ frequency × log probability. An output that was never observed adds nothing.
pub fn log_likelihood(frequencies: &[f64], log_probabilities: &[f64]) -> f64 {
    let observed = frequencies.iter().zip(log_probabilities).filter(|(f, _)| **f > 0.0);
    observed.fold(0.0, |sum, (frequency, log)| sum + frequency * log)
}

/// ln Σ e^x, exact even where one term dwarfs the rest.
#[inline]
pub fn log_sum_exp(logs: &[f64]) -> f64 {
    let top = (1..logs.len()).fold(0, |top, i| if logs[i] > logs[top] { i } else { top });
    if logs.len() == 1 || logs[top] == f64::NEG_INFINITY {
        return logs[top];
    }
    let rest = logs[..top].iter().chain(&logs[top + 1..]);
    logs[top] + rest.map(|log| (log - logs[top]).exp()).sum::<f64>().ln_1p()
}
