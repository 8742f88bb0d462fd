//! The objective as a function of a few weights, while the others follow as the Hessian says.
//!
//! It is quadratic, but for a few tableaux that are taken exactly. For a rare constraint those are
//! all that is skewed, so its profile needs no pass over the rest of the data.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};

use super::Covariance;
use crate::Result;
use crate::optimize::{Hessian, Objective, Point};
use crate::simd::dot;
use crate::tableau::Tableaux;

/// Some tableaux, their frequencies by output, and the weights at the optimum.
pub struct Exact<'a> {
    pub tableaux: &'a Tableaux,
    pub chosen: &'a [u32],
    pub frequencies: &'a [f64],
    pub weights: &'a [f64],
}

pub struct Approximation {
    pub optimum: Point,
    /// There.
    pub hessian: Hessian,
    /// What is left of the value, gradient and Hessian there without the terms.
    rest: (f64, Vec<f64>, Mat<f64>),
    terms: Vec<Term>,
}

/// Tokens × ln Σ e^harmony over some parses. The loss's linear terms are part of the quadratic.
struct Term {
    tokens: f64,
    harmonies: Vec<f64>,
    /// Parse by parse, what each weight takes from its harmony.
    slopes: Vec<f64>,
}

impl Approximation {
    /// In the `chosen` weights, whose values and gradient `optimum` has.
    pub fn new(
        covariance: &Covariance,
        chosen: &[usize],
        mut optimum: Point,
        exact: &Exact,
    ) -> Option<Self> {
        let columns: Vec<_> =
            chosen.iter().map(|&k| covariance.column(k)).collect::<Option<_>>()?;
        let covariances = Mat::from_fn(chosen.len(), chosen.len(), |i, j| columns[j].at(chosen[i]));
        let hessian = Hessian::from(covariances.llt(Side::Lower).ok()?.inverse());
        let Exact { tableaux, frequencies, weights, .. } = *exact;
        let term = |tokens: f64, parses: std::ops::Range<usize>| {
            let slopes = |parse| {
                let marks = tableaux.marks(parse).iter();
                let shared =
                    columns.iter().map(|it| marks.clone().map(|(k, n)| n * it.at(k)).sum());
                hessian.times(&Vec::from_iter(shared))
            };
            let harmony = |parse: usize| {
                tableaux.multiplicities()[parse].ln() - tableaux.marks(parse).penalty(weights)
            };
            let harmonies = parses.clone().map(harmony).collect();
            Term { tokens, harmonies, slopes: parses.flat_map(slopes).collect() }
        };
        let mut terms = Vec::new();
        for tableau in exact.chosen.iter().map(|&it| it as usize) {
            let outputs = tableaux.outputs(tableau);
            terms.push(term(frequencies[outputs.clone()].iter().sum(), tableaux.rows(tableau)));
            let hidden =
                outputs.filter(|&it| frequencies[it] > 0.0 && tableaux.parses(it).len() > 1);
            terms.extend(hidden.map(|it| term(-frequencies[it], tableaux.parses(it))));
        }
        let (mut value, mut gradient) = (0.0, optimum.gradient.clone());
        let (mut curvature, step) = (hessian.dense.clone(), vec![0.0; chosen.len()]);
        for term in &terms {
            value += term.add(-1.0, &step, &mut gradient, Some(&mut curvature));
        }
        optimum.value = 0.0;
        Some(Self { optimum, hessian, rest: (value, gradient, curvature), terms })
    }

    fn at(&self, x: &[f64], mut hessian: Option<&mut Mat<f64>>) -> (f64, Vec<f64>) {
        let (value, slopes, curvature) = &self.rest;
        let step = Vec::from_iter(x.iter().zip(&self.optimum.x).map(|(x, from)| x - from));
        let slope = |k: usize| slopes[k] + dot(curvature.col_as_slice(k), &step);
        let mut gradient = Vec::from_iter((0..x.len()).map(slope));
        let mut value = value + (dot(slopes, &step) + dot(&gradient, &step)) / 2.0;
        for term in &self.terms {
            value += term.add(1.0, &step, &mut gradient, hessian.as_deref_mut());
        }
        (value, gradient)
    }
}

impl Term {
    /// Adds `sign` × its derivatives after a `step`, and gives `sign` × its value.
    fn add(
        &self,
        sign: f64,
        step: &[f64],
        gradient: &mut [f64],
        hessian: Option<&mut Mat<f64>>,
    ) -> f64 {
        let (tokens, slopes) = (sign * self.tokens, self.slopes.chunks(step.len()));
        let each = self.harmonies.iter().zip(slopes.clone());
        let mut odds = Vec::from_iter(each.map(|(harmony, slopes)| harmony - dot(slopes, step)));
        let top = odds.iter().copied().fold(f64::MIN, f64::max);
        odds.iter_mut().for_each(|it| *it = (*it - top).exp());
        let (total, mut means) = (odds.iter().sum::<f64>(), vec![0.0; step.len()]);
        for (odds, slopes) in odds.iter().zip(slopes.clone()) {
            means.iter_mut().zip(slopes).for_each(|(mean, slope)| *mean += odds / total * slope);
        }
        gradient.iter_mut().zip(&means).for_each(|(slope, mean)| *slope -= tokens * mean);
        if let Some(hessian) = hessian {
            for (odds, slopes) in odds.iter().zip(slopes) {
                for j in 0..step.len() {
                    let factor = tokens * odds / total * (slopes[j] - means[j]);
                    (0..step.len())
                        .for_each(|i| hessian[(i, j)] += factor * (slopes[i] - means[i]));
                }
            }
        }
        tokens * (top + total.ln())
    }
}

impl Objective for Approximation {
    fn evaluate(&self, x: &[f64]) -> Result<(f64, Vec<f64>)> {
        Ok(self.at(x, None))
    }

    fn hessian(&self, x: &[f64]) -> Result<Hessian> {
        let mut hessian = self.rest.2.clone();
        self.at(x, Some(&mut hessian));
        Ok(hessian.into())
    }
}
