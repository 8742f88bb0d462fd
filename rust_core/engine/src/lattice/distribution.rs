//! MaxEnt's probabilities over a lattice's paths, by forward-backward.

use std::ops::Range;

use rand::RngExt;

use super::{Lattice, Path};
use crate::random::Random;
use crate::{Result, invalid};

/// While every sum stays in this range, a term that underflows could not have counted.
const SAFE: Range<f64> = 1e-140..1e140;

/// A lattice under some weights, as a Markov chain.
#[derive(Clone, Debug)]
pub struct Distribution<'a> {
    pub(super) lattice: &'a Lattice,
    /// The logarithm of Σ exp(harmony) over all paths.
    pub log_z: f64,
    /// By arc, the probability of taking it from its state.
    pub(super) chances: Vec<f64>,
}

impl Lattice {
    /// `weights` has one per constraint, already divided by any temperature.
    pub fn weigh(&self, weights: &[f64]) -> Result<Distribution<'_>> {
        let offsets = self.log_multiplicities.iter().enumerate();
        let harmonies: Vec<f64> =
            offsets.map(|(row, offset)| offset - self.rows.get(row).penalty(weights)).collect();
        let mut chances = vec![0.0; self.arcs.len()];
        let log_z = self
            .sum_directly(&harmonies, &mut chances)
            .or_else(|| self.sum_in_logarithms(&harmonies, &mut chances))
            .ok_or_else(|| invalid!("the weights are too large: a harmony is beyond 1e308"))?;
        Ok(Distribution { lattice: self, log_z, chances })
    }

    /// The backward pass with one `exp` per row of marks, where the sums stay in range.
    fn sum_directly(&self, harmonies: &[f64], chances: &mut [f64]) -> Option<f64> {
        let factors: Vec<f64> = harmonies.iter().map(|harmony| harmony.exp()).collect();
        let mut sums = vec![1.0; self.end() + 1];
        for state in (0..self.end()).rev() {
            let (arcs, mut sum) = (self.arcs_of_state.get(state), 0.0);
            let chances = &mut chances[arcs.clone()];
            for (chance, arc) in chances.iter_mut().zip(&self.arcs[arcs]) {
                *chance = factors[arc.row as usize] * sums[arc.target as usize];
                sum += *chance;
            }
            if !SAFE.contains(&sum) {
                return None;
            }
            sums[state] = sum;
            chances.iter_mut().for_each(|chance| *chance /= sum);
        }
        Some(sums[0].ln())
    }

    fn sum_in_logarithms(&self, harmonies: &[f64], chances: &mut [f64]) -> Option<f64> {
        let mut logs = vec![0.0; self.end() + 1];
        for state in (0..self.end()).rev() {
            let (arcs, mut top) = (self.arcs_of_state.get(state), f64::NEG_INFINITY);
            let chances = &mut chances[arcs.clone()];
            for (chance, arc) in chances.iter_mut().zip(&self.arcs[arcs]) {
                *chance = harmonies[arc.row as usize] + logs[arc.target as usize];
                top = top.max(*chance);
            }
            chances.iter_mut().for_each(|chance| *chance = (*chance - top).exp());
            let sum: f64 = chances.iter().sum();
            chances.iter_mut().for_each(|chance| *chance /= sum);
            logs[state] = Some(top + sum.ln()).filter(|log| log.is_finite())?;
        }
        Some(logs[0])
    }
}

impl Distribution<'_> {
    /// The forward pass: shows each state and arc, with the probability that a path takes it.
    #[inline(always)]
    pub(super) fn flow(&self, mut visit: impl FnMut(usize, usize, f64)) {
        let lattice = self.lattice;
        let mut reach = vec![0.0; lattice.end() + 1];
        reach[0] = 1.0;
        for state in 0..lattice.end() {
            let here = reach[state];
            for arc in lattice.arcs_of_state.get(state) {
                let probability = here * self.chances[arc];
                reach[lattice.target(arc)] += probability;
                visit(state, arc, probability);
            }
        }
    }

    /// Adds `factor` × the expected marks to `sums`, by constraint.
    pub fn add_expectations(&self, factor: f64, sums: &mut [f64]) {
        let lattice = self.lattice;
        let mut by_row = vec![0.0; lattice.log_multiplicities.len()];
        self.flow(|_, arc, probability| by_row[lattice.arcs[arc].row as usize] += probability);
        for (row, uses) in by_row.into_iter().enumerate() {
            lattice.rows.get(row).iter().for_each(|(k, count)| sums[k] += factor * uses * count);
        }
    }

    pub fn sample(&self, random: &mut Random) -> Path {
        let (mut arcs, mut state, mut probability) = (Vec::new(), 0, 1.0);
        while state != self.lattice.end() {
            let (mut left, mut chosen) = (random.random::<f64>(), 0);
            for arc in self.lattice.arcs_of_state.get(state).filter(|&arc| self.chances[arc] > 0.0)
            {
                (left, chosen) = (left - self.chances[arc], arc);
                if left < 0.0 {
                    break;
                }
            }
            arcs.push(chosen);
            (state, probability) =
                (self.lattice.target(chosen), probability * self.chances[chosen]);
        }
        self.lattice.path(&arcs, probability)
    }
}
