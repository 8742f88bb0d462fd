//! The weights under which the attested forms are likeliest. Here a positive weight favours.

use std::cell::RefCell;

use super::column::Column;
use super::search::Sums;
use super::table::Table;
use crate::optimize::{self, Hessian, Method, Objective, Problem};
use crate::simd::{LANES, Lanes, dot, vectorized};
use crate::{Control, Result, invalid};

/// No fit gets near this score of a part, and a product of a candidate's parts stays finite.
const LARGEST: f64 = 55.0;

pub struct Likelihood<'a> {
    table: &'a Table,
    /// By constraint, the parts that it marks, and what multiplies σ.
    pub columns: Vec<Column>,
    pub scales: Vec<f64>,
    pub sigma: f64,
    /// By base and by part.
    totals: Vec<f64>,
    pub observed: Vec<f64>,
    /// The last weights, and what was expected of each part under them.
    latest: RefCell<(Vec<f64>, Vec<f64>)>,
}

impl<'a> Likelihood<'a> {
    pub fn new(table: &'a Table, sigma: f64) -> Self {
        let (columns, scales, totals, observed, latest) = Default::default();
        Self { table, columns, scales, sigma, totals, observed, latest }
    }

    /// Takes as its data these weights of a base's candidates.
    pub fn observe(&mut self, forms: impl Iterator<Item = (usize, usize, f64)>) {
        self.totals = vec![0.0; self.table.attested.len()];
        self.observed = vec![0.0; self.table.reach.len()];
        for (base, candidate, weight) in forms {
            self.totals[base] += weight;
            self.table
                .parts_of(candidate)
                .iter()
                .for_each(|&it| self.observed[it as usize] += weight);
        }
        self.latest.take();
    }

    pub fn fit(&self, start: &[f64], iterations: usize, control: &Control) -> Result<Vec<f64>> {
        if start.is_empty() {
            return Ok(Vec::new());
        }
        let problem = Problem {
            bounds: vec![(-LARGEST, LARGEST); start.len()],
            scales: vec![0.2; start.len()],
            small_step: 0.0,
            small_gain: 100.0,
            max_iterations: iterations,
        };
        Ok(optimize::minimize(self, &problem, Method::Lbfgs, start, control)?.point.x)
    }

    /// By part, its score, and e to that power.
    fn scores(&self, weights: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (mut sums, length) = (vec![0.0; self.observed.len()], self.observed.len());
        let (mut scores, mut factors) = (Vec::with_capacity(length), Vec::with_capacity(length));
        vectorized(
            #[inline(always)]
            || {
                for (column, &weight) in self.columns.iter().zip(weights) {
                    column.add_to(&mut sums, weight as f32);
                }
                for block in sums.as_chunks::<LANES>().0 {
                    let block = Lanes::widen(block).map(|it| it.clamp(-LARGEST, LARGEST));
                    scores.extend(block.0);
                    factors.extend(block.exp::<false>().0);
                }
            },
        );
        (scores, factors)
    }

    /// Replaces `odds` with those of a base's candidates, and gives their sum.
    #[inline]
    fn odds(&self, base: usize, factors: &[f64], odds: &mut Vec<f64>) -> f64 {
        let product =
            |it| self.table.parts_of(it).iter().map(|&it| factors[it as usize]).product::<f64>();
        odds.clear();
        odds.extend(self.table.candidates(base).map(product));
        odds.iter().sum()
    }

    /// Shows the probabilities of the candidates of each of some bases.
    pub fn predict(
        &self,
        weights: &[f64],
        bases: impl Iterator<Item = usize>,
        mut visit: impl FnMut(usize, &[f64]),
    ) {
        let (factors, mut odds) = (self.scores(weights).1, Vec::new());
        for base in bases {
            let sum = self.odds(base, &factors, &mut odds);
            odds.iter_mut().for_each(|it| *it /= sum);
            visit(base, &odds);
        }
    }

    /// The log likelihood. It leaves the expectations in `latest`.
    fn expect(&self, weights: &[f64]) -> f64 {
        let ((scores, factors), mut odds) = (self.scores(weights), Vec::new());
        let mut expected = vec![0.0; scores.len()];
        let mut sums = vec![Lanes::splat(1.0); self.totals.len().div_ceil(LANES)];
        for (base, &total) in self.totals.iter().enumerate().filter(|it| *it.1 > 0.0) {
            let sum = self.odds(base, &factors, &mut odds);
            sums[base / LANES].0[base % LANES] = sum;
            let (share, least) = (total / sum, 1e-9 * sum);
            for (candidate, odds) in
                self.table.candidates(base).zip(&odds).filter(|it| *it.1 > least)
            {
                let parts = self.table.parts_of(candidate).iter();
                parts.for_each(|&part| expected[part as usize] += share * odds);
            }
        }
        self.latest.replace((weights.to_vec(), expected));
        let mut logs = Vec::from_iter(sums.iter().flat_map(|it| it.ln::<false>().0));
        logs.truncate(self.totals.len());
        dot(&scores, &self.observed) - dot(&logs, &self.totals)
    }

    /// By part, what the search needs.
    pub fn sums(&self, weights: &[f64]) -> Vec<Sums> {
        if self.latest.borrow().0 != weights || self.latest.borrow().1.is_empty() {
            self.expect(weights);
        }
        let latest = self.latest.borrow();
        let parts = latest.1.iter().zip(&self.observed).zip(&self.table.reach);
        let sums = |((&expected, observed), &reach): ((&f64, &f64), &f32)| {
            let variance = expected * (1.0 - expected / f64::from(reach)).max(0.0);
            [(observed - expected) as f32, variance as f32]
        };
        parts.map(sums).collect()
    }

    /// By constraint, its part of the harmony by which attested forms beat the average candidate.
    pub fn importance(&self, weights: &[f64]) -> Vec<f64> {
        let sums = self.by_constraint(self.sums(&vec![0.0; weights.len()]).iter().map(|it| it[0]));
        sums.iter().zip(weights).map(|(sum, weight)| sum * weight).collect()
    }

    /// Totals of values that are by part.
    fn by_constraint(&self, values: impl Iterator<Item = f32>) -> Vec<f64> {
        let (values, mut sums) = (Vec::from_iter(values), Vec::with_capacity(self.columns.len()));
        vectorized(
            #[inline(always)]
            || {
                for column in &self.columns {
                    sums.push(column.sum(&values));
                }
            },
        );
        sums
    }

    fn precision(&self, constraint: usize) -> f64 {
        (self.sigma * self.scales[constraint]).powi(-2)
    }
}

impl Objective for Likelihood<'_> {
    fn evaluate(&self, weights: &[f64]) -> Result<(f64, Vec<f64>)> {
        let mut value = -self.expect(weights);
        let expected = &self.latest.borrow().1;
        let excess = expected.iter().zip(&self.observed).map(|(ours, seen)| (ours - seen) as f32);
        let mut gradient = self.by_constraint(excess);
        for (k, (slope, weight)) in gradient.iter_mut().zip(weights).enumerate() {
            value += 0.5 * weight * weight * self.precision(k);
            *slope += weight * self.precision(k);
        }
        Ok((if value.is_finite() { value } else { f64::INFINITY }, gradient))
    }

    fn diagonal(&self, weights: &[f64]) -> Result<Vec<f64>> {
        let own =
            self.by_constraint(self.sums(weights).iter().map(|it| it[1])).into_iter().enumerate();
        Ok(own.map(|(k, variance)| variance + self.precision(k)).collect())
    }

    fn hessian(&self, _: &[f64]) -> Result<Hessian> {
        Err(invalid!("these weights are fitted by L-BFGS, without a Hessian"))
    }
}
