//! The chance of a candidate that seldom wins: find the least noise that lets it, and sample there.

use super::maxent::log_sum_exp;
use super::normal::NormalPoints;
use super::rivals::{Estimate, LEAST_CHANCE, Proposal, Rivals};
use super::simplex::Simplex;
use super::{Decision, Framework, Link};
use crate::simd::dot;
use crate::tableau::MarkRows;
use crate::{Control, Error, Result};

/// How many standard deviations inside the winning region to sample, in turn, until it is hit.
const DEPTHS: [f64; 4] = [0.0, 0.25, 1.0, 3.0];
/// Fewer points in a lane than this do not repay a search for a better place to sample.
const THOROUGH: usize = 32;

/// Linear inequalities on the noise, in standard deviations.
#[derive(Default)]
struct Inequalities {
    /// Of length 1.
    directions: MarkRows,
    least: Vec<f64>,
}

impl Inequalities {
    /// Requires Σ factor × noise ≥ `least`, with `depth` to spare.
    fn push(&mut self, terms: impl Iterator<Item = (usize, f64)> + Clone, least: f64, depth: f64) {
        let length = terms.clone().map(|(_, factor)| factor * factor).sum::<f64>().sqrt();
        if length > 0.0 {
            self.directions.push(terms.map(|(k, factor)| (k, factor / length)));
            self.least.push(least / length + depth);
        }
    }

    /// The shortest noise that meets them, by Hildreth's method. It need only be close.
    fn nearest(&self, width: usize) -> Vec<f64> {
        const MOST_SWEEPS: usize = 500;
        let (mut noise, mut pulls) = (vec![0.0; width], vec![0.0; self.least.len()]);
        for _ in 0..MOST_SWEEPS {
            let mut moved = 0.0;
            for (row, (least, pull)) in self.least.iter().zip(&mut pulls).enumerate() {
                let direction = self.directions.get(row);
                let step = f64::max(least - direction.penalty(&noise), -*pull);
                if step != 0.0 {
                    direction.iter().for_each(|(k, factor)| noise[k] += step * factor);
                    (*pull, moved) = (*pull + step, moved + step.abs());
                }
            }
            if moved < 1e-3 {
                break;
            }
        }
        noise
    }
}

impl Rivals<'_> {
    /// From `count` points in each lane, and a few pilot runs.
    pub fn estimate_rare(
        &self,
        points: &NormalPoints,
        count: usize,
        control: &Control,
    ) -> Result<Estimate> {
        let (width, is_thorough) = (self.values.len(), count >= THOROUGH);
        let Some((at_floor, weights)) = self.feasible_weights(control)? else {
            return Ok(Estimate::zero(width));
        };
        let proposal = |shift| self.proposal(shift, at_floor.clone());
        let pilot = |proposal: Proposal| (self.estimate(&proposal, points, count / 4), proposal);
        for depth in DEPTHS {
            let mut shifts = self.shifts(&at_floor, &weights, depth);
            if !is_thorough {
                shifts.sort_by(|a, b| dot(a, a).total_cmp(&dot(b, b)));
                let estimate = |shift| self.estimate(&proposal(shift), points, count);
                let found = shifts.into_iter().map(estimate).find(|found| found.has_won);
                return Ok(found.unwrap_or_else(|| Estimate::zero(width)));
            }
            // Sampling in the wrong place nearly always gives too little.
            let pilots = shifts.into_iter().map(proposal).map(pilot).filter(|it| it.0.has_won);
            let Some((first, tried)) = pilots.max_by(|a, b| a.0.chance().total_cmp(&b.0.chance()))
            else {
                continue;
            };
            if first.chance() < LEAST_CHANCE {
                return Ok(first);
            }
            // The mean noise among the wins is the best centre (the cross-entropy method).
            let scale = self.framework.noise / first.chance();
            let shift = first.slopes.iter().map(|slope| slope * scale).collect();
            let found = self.estimate(&Proposal { shift, ..tried }, points, count);
            return Ok(if found.has_won { found } else { first });
        }
        Ok(Estimate::zero(width))
    }

    /// Where weights cannot be negative: the columns that must be at their floor, so that rivals
    /// which cannot be beaten tie, and weights that beat the rest. None if no weights do.
    fn feasible_weights(&self, control: &Control) -> Result<Option<(Vec<bool>, Vec<f64>)>> {
        let (Framework { decision, link, .. }, width) = (self.framework, self.values.len());
        let mut at_floor = vec![false; width];
        if *decision != Decision::Weighting || *link == Link::Identity {
            return Ok(Some((at_floor, vec![1.0; width])));
        }
        loop {
            let mut margins = MarkRows::default();
            self.margins().for_each(|it| margins.push(it.iter().filter(|it| !at_floor[it.0])));
            let rows = (0..self.counts.len()).filter(|&row| !margins.get(row).counts.is_empty());
            let solved = Simplex::new(width)
                .and_then(|mut simplex| Ok((simplex.solve(&margins, rows, control)?, simplex)));
            match solved {
                Ok((None, simplex)) => return Ok(Some((at_floor, simplex.weights().collect()))),
                Ok((Some(_), _)) if *link == Link::Exponential => return Ok(None),
                Ok((Some(conflict), _)) => {
                    for row in conflict.minimal(&margins, width, control)? {
                        margins.get(row).iter().for_each(|(k, _)| at_floor[k] = true);
                    }
                }
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                // Marks that linear programming cannot take can still be sampled.
                Err(_) => return Ok(Some((at_floor, vec![1.0; width]))),
            }
        }
    }

    /// The places where the candidate's wins may be densest.
    fn shifts(&self, at_floor: &[bool], weights: &[f64], depth: f64) -> Vec<Vec<f64>> {
        match (self.framework.decision, self.framework.link) {
            (Decision::Odds, _) => vec![self.shift_for_odds()],
            (Decision::Weighting, Link::Exponential) => {
                let feasible = Vec::from_iter(weights.iter().map(|weight| weight.ln()));
                let starts = [self.values.clone(), feasible];
                starts.map(|start| self.shift_for_exponentials(start, depth)).into()
            }
            (Decision::Weighting, link) => {
                // A value below the floor must go a long way before its weight changes at all.
                let floor = link.floor().unwrap_or(f64::MIN);
                let low = self.values.iter().zip(at_floor).map(|(&value, &it)| it || value < floor);
                let mut held = vec![low.collect(), at_floor.to_vec()];
                held.dedup();
                held.iter().map(|held| self.shift_for_weights(held, depth)).collect()
            }
            _ => self.shift_for_ranking(depth).into_iter().collect(),
        }
    }

    /// With the weights that are `held` left at their floor.
    fn shift_for_weights(&self, held: &[bool], depth: f64) -> Vec<f64> {
        let Framework { link, noise, .. } = *self.framework;
        let (width, floor) = (held.len(), link.floor());
        let weight = |k: usize| floor.filter(|_| held[k]).unwrap_or(link.weight(self.values[k]));
        let weights = Vec::from_iter((0..width).map(weight));
        let mut needs = Inequalities::default();
        for margin in self.margins() {
            let free = margin.iter().filter(|it| !held[it.0]);
            needs.push(free, -margin.penalty(&weights) / noise, depth);
        }
        if let Some(floor) = floor {
            (0..width).for_each(|k| {
                needs.push([(k, 1.0)].into_iter(), (floor - weights[k]) / noise, 0.0)
            });
        }
        let mut shift = needs.nearest(width);
        for k in (0..width).filter(|&k| !held[k]) {
            shift[k] += if shift[k] > 1e-3 { (weights[k] - self.values[k]) / noise } else { 0.0 };
        }
        shift
    }

    /// Each rival's lead, as the logarithm of a ratio, is made linear about the latest point.
    fn shift_for_exponentials(&self, mut point: Vec<f64>, depth: f64) -> Vec<f64> {
        const ROUNDS: usize = 5;
        let mut shift = Vec::new();
        for _ in 0..ROUNDS {
            let mut needs = Inequalities::default();
            for margin in self.margins().filter(|it| it.counts.iter().any(|&marks| marks < 0.0)) {
                let log = |(k, marks): (usize, f64)| point[k] + marks.abs().ln();
                let [ours, theirs] = [1.0, -1.0].map(|sign| {
                    let side = margin.iter().filter(|it| it.1 * sign > 0.0).map(log);
                    log_sum_exp(&Vec::from_iter(side.chain([f64::MIN])))
                });
                let factors = Vec::from_iter(margin.iter().map(|term| {
                    let side = if term.1 > 0.0 { ours } else { theirs };
                    (term.0, (log(term) - side).exp().copysign(term.1))
                }));
                let back: f64 =
                    factors.iter().map(|&(k, it)| it * (self.values[k] - point[k])).sum();
                needs.push(
                    factors.into_iter(),
                    (theirs - ours - back) / self.framework.noise,
                    depth,
                );
            }
            shift = needs.nearest(point.len());
            point = self.moved(&shift);
        }
        shift
    }

    /// Each rival is left to the highest constraint that Recursive Constraint Demotion can use.
    fn shift_for_ranking(&self, depth: f64) -> Option<Vec<f64>> {
        let (width, mut left) = (self.values.len(), Vec::from_iter(self.margins()));
        let mut needs = Inequalities::default();
        while !left.is_empty() {
            let (mut helps, mut harms) = (vec![false; width], vec![false; width]);
            for (k, marks) in left.iter().flat_map(|margin| margin.iter()) {
                (helps[k], harms[k]) = (helps[k] || marks > 0.0, harms[k] || marks < 0.0);
            }
            let usable = (0..width).filter(|&k| helps[k] && !harms[k]);
            let higher = usable.max_by(|&a, &b| self.values[a].total_cmp(&self.values[b]))?;
            let mut is_lower = vec![false; width];
            for beaten in left.extract_if(.., |margin| margin.of(higher) > 0.0) {
                beaten.iter().for_each(|(k, marks)| is_lower[k] |= marks < 0.0);
            }
            for lower in (0..width).filter(|&k| is_lower[k]) {
                let gap = (self.values[lower] - self.values[higher]) / self.framework.noise;
                needs.push([(higher, 1.0), (lower, -1.0)].into_iter(), gap, depth);
            }
        }
        Some(needs.nearest(width))
    }

    /// The mode of the noise, given that the candidate wins, by gradient ascent.
    fn shift_for_odds(&self) -> Vec<f64> {
        const STEPS: usize = 40;
        let Framework { link, noise, temperature, .. } = *self.framework;
        let log_density = |shift: Vec<f64>| {
            let values = self.moved(&shift);
            let weights = Vec::from_iter(values.iter().map(|&it| link.weight(it) / temperature));
            let rivals = self.margins().zip(&self.counts);
            let logs = rivals.map(|(margin, count)| count.ln() - margin.penalty(&weights));
            let logs = Vec::from_iter(logs.chain([self.twins.ln()]));
            let log_z = log_sum_exp(&logs);
            let mut gradient = Vec::from_iter(shift.iter().map(|z| -z));
            for (margin, log) in self.margins().zip(logs) {
                let pull = (log - log_z).exp() * noise / temperature;
                margin
                    .iter()
                    .for_each(|(k, marks)| gradient[k] += pull * marks * link.slope(values[k]));
            }
            (-log_z - dot(&shift, &shift) / 2.0, gradient, shift)
        };
        let (mut best, mut length) = (log_density(vec![0.0; self.values.len()]), 1.0);
        for _ in 0..STEPS {
            let (height, gradient, shift) = &best;
            let steepness = dot(gradient, gradient).sqrt();
            if steepness < 0.01 {
                break;
            }
            let next = shift.iter().zip(gradient).map(|(z, slope)| z + length * slope / steepness);
            let next = log_density(next.collect());
            (best, length) =
                if next.0 > *height { (next, 1.5 * length) } else { (best, length / 3.0) };
        }
        best.2
    }
}
