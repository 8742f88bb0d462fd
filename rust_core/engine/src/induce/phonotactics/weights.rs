//! The weights under which a corpus is likeliest, each word among those of its length.

use std::cell::RefCell;
use std::rc::Rc;

use faer::Mat;

use crate::constraints::add_up;
use crate::lattice::strings::machine::{Expectations, Machine};
use crate::optimize::{self, Hessian, Method, Objective, Problem, Stop};
use crate::{Control, Result, random};

/// A fit never gets near it, but a trial step might go on to where sums underflow.
const HEAVIEST: f64 = 60.0;

pub struct Likelihood<'a> {
    pub machine: &'a Machine,
    /// By length.
    pub words: &'a [f64],
    pub observed: Vec<f64>,
    pub variance: f64,
    pub check: &'a dyn Fn() -> Result<()>,
    pub latest: RefCell<Option<(Vec<f64>, Rc<Expectations>)>>,
}

impl Likelihood<'_> {
    /// Goes on until about `slack` in log likelihood is left to gain.
    pub fn fit(&self, mut weights: Vec<f64>, slack: f64) -> Result<Vec<f64>> {
        let problem = Problem {
            bounds: vec![(0.0, HEAVIEST); weights.len()],
            scales: vec![0.25; weights.len()],
            small_step: 0.0,
            small_gain: 2.0 * slack,
            // Past this many, Newton's method would trust the Hessian alone, which is an estimate.
            max_iterations: 29,
        };
        for _ in 0..20 {
            let found =
                optimize::minimize(self, &problem, Method::Newton, &weights, &Control::default())?;
            weights = found.point.x;
            if found.stop != Stop::IterationLimit {
                break;
            }
        }
        Ok(weights)
    }

    pub fn expectations(&self, weights: &[f64]) -> Rc<Expectations> {
        let mut latest = self.latest.borrow_mut();
        let known = latest.take().filter(|(at, _)| at == weights);
        let compute = || {
            let found = self.machine.expect(self.machine.sums(weights), self.words);
            (weights.to_vec(), Rc::new(found))
        };
        latest.insert(known.unwrap_or_else(compute)).1.clone()
    }

    pub fn log_likelihood(&self, weights: &[f64]) -> f64 {
        let found = self.expectations(weights);
        let lengths = self.words.iter().zip(&found.sums.log_z).filter(|(count, _)| **count > 0.0);
        -lengths.chain(self.observed.iter().zip(weights)).map(|(a, b)| a * b).sum::<f64>()
    }
}

impl Objective for Likelihood<'_> {
    fn evaluate(&self, weights: &[f64]) -> Result<(f64, Vec<f64>)> {
        (self.check)()?;
        let found = self.expectations(weights);
        let slope = |k: usize| self.observed[k] - found.marks[k] + weights[k] / self.variance;
        let prior = weights.iter().map(|w| w * w).sum::<f64>() / (2.0 * self.variance);
        let value = prior - self.log_likelihood(weights);
        let value = if value.is_finite() { value } else { f64::INFINITY };
        Ok((value, (0..weights.len()).map(slope).collect()))
    }

    fn diagonal(&self, weights: &[f64]) -> Result<Vec<f64>> {
        Ok(self.expectations(weights).marks.iter().map(|e| e + self.variance.recip()).collect())
    }

    /// The covariance of marks within each length, in a fixed sample of words. The exact one would
    /// take a pass for each constraint, and this only steers: the optimum is the exact gradient's.
    fn hessian(&self, weights: &[f64]) -> Result<Hessian> {
        let (found, size) = (self.expectations(weights), weights.len());
        let (mut random, mut marks) = (random::stream(0, 0), Vec::new());
        let mut products = Mat::<f64>::zeros(size, size);
        let mut by_length = vec![(0.0, vec![0.0; size]); self.words.len()];
        for _ in 0..200 + 16 * size {
            marks.clear();
            let length = self.machine.sample(&found, &mut random, |k| marks.push((k, 1.0))).len();
            add_up(&mut marks);
            by_length[length].0 += 1.0;
            for (at, &(k, count)) in marks.iter().enumerate() {
                by_length[length].1[k] += count;
                let column = products.col_as_slice_mut(k);
                marks[at..].iter().for_each(|&(other, more)| column[other] += count * more);
            }
        }
        let (mut seen, mut scales) = (vec![0.0; size], Vec::new());
        for (words, sums) in by_length.iter().filter(|(words, _)| *words > 0.0) {
            for k in 0..size {
                seen[k] += sums[k];
                let column = products.col_as_slice_mut(k).iter_mut().zip(sums).skip(k);
                column.for_each(|(cell, sum)| *cell -= sum * sums[k] / words);
            }
        }
        // A rare constraint is missed or overdrawn. Each gets a mark of its own, which fades as
        // real ones come, and is then scaled to its exact expectation.
        for k in 0..size {
            let extra = 1.0 / (1.0 + seen[k] / 10.0);
            products[(k, k)] += extra;
            scales.push((found.marks[k] / (seen[k] + extra)).sqrt());
        }
        Ok(Mat::from_fn(size, size, |i, j| {
            let prior = if i == j { self.variance.recip() } else { 0.0 };
            products[(i.max(j), i.min(j))] * scales[i] * scales[j] + prior
        })
        .into())
    }
}
