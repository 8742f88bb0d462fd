//! The likelihood of the responses, given the parameters and the deviations.
//!
//! Harmonies are Xβ + Zb, with the predictors X and the columns Z. The likelihood's curvature in
//! a trial's harmonies is W = n(diag p − ppᵀ).

use super::design::Design;
use super::layout::Layout;
use super::vectors::{Column, add_scaled, exp, ln, load, products, store, sums_by_place, whole};
use crate::simd::{LANES, Lanes, axpy, dot, keep_lanes, vectorized_with_fma};

#[derive(Clone)]
pub struct Likelihood<'a> {
    pub design: &'a Design<'a>,
    pub layout: &'a Layout,
    /// The harmonies without deviations.
    typical: Column,
    pub probabilities: Column,
    /// Expected less observed choices, which is the gradient in the harmonies.
    pub residuals: Column,
    /// Zᵀ × the residuals, which is the gradient in b.
    pub level_residuals: Vec<f64>,
    /// b = Λu.
    pub deviations: Vec<f64>,
    scratch: Vec<f64>,
}

impl<'a> Likelihood<'a> {
    pub fn new(design: &'a Design<'a>, layout: &'a Layout) -> Self {
        let (column, vector) = (vec![Lanes::ZERO; layout.rows()], vec![0.0; layout.size]);
        Self {
            design,
            layout,
            typical: column.clone(),
            probabilities: column.clone(),
            residuals: column,
            level_residuals: vector.clone(),
            deviations: vector,
            scratch: Vec::new(),
        }
    }

    pub fn set_weights(&mut self, point: &[f64]) {
        let (layout, typical) = (self.layout, &mut self.typical);
        vectorized_with_fma(
            #[inline(always)]
            |_| {
                // In pieces, so that the sums stay in the fastest cache.
                for (piece, sums) in typical.chunks_mut(128).enumerate() {
                    let rows = piece * 128..piece * 128 + sums.len();
                    sums.copy_from_slice(&layout.offset[rows.clone()]);
                    for (predictor, &weight) in layout.predictors.iter().zip(point) {
                        add_scaled(sums, Lanes::splat(weight), &predictor[rows.clone()]);
                    }
                }
            },
        );
    }

    /// −ln p(y | u) + ½|u|², and its gradient in u, at the weights that were last set.
    pub fn evaluate(&mut self, point: &[f64], u: &[f64], gradient: &mut [f64]) -> f64 {
        let mut deviations = std::mem::take(&mut self.deviations);
        self.scale(point, u, &mut deviations);
        self.residuals.copy_from_slice(&self.typical);
        self.layout.expand(&deviations, &mut self.residuals);
        self.deviations = deviations;
        let (layout, p, harmonies) = (self.layout, &mut self.probabilities, &mut self.residuals);
        let value = vectorized_with_fma(
            #[inline(always)]
            |fma| match layout.trials.is_empty() {
                true => logistic(layout, harmonies, p, fma),
                false => softmax(layout, harmonies, p, fma),
            },
        );
        layout.collect(&self.residuals, &mut self.level_residuals, &mut self.scratch);
        gradient.copy_from_slice(u);
        self.add_transposed(point, &self.level_residuals, gradient);
        value + dot(u, u) / 2.0
    }

    /// b = Λu.
    pub fn scale(&self, point: &[f64], u: &[f64], b: &mut [f64]) {
        b.fill(0.0);
        for entry in &self.design.entries {
            let (to, from) = (&self.layout.spans[entry.to], &self.layout.spans[entry.from]);
            axpy(&mut b[to.clone()], point[entry.parameter], &u[from.clone()]);
        }
    }

    /// Adds Λᵀb.
    pub fn add_transposed(&self, point: &[f64], b: &[f64], sums: &mut [f64]) {
        for entry in &self.design.entries {
            let (to, from) = (&self.layout.spans[entry.to], &self.layout.spans[entry.from]);
            axpy(&mut sums[from.clone()], point[entry.parameter], &b[to.clone()]);
        }
    }

    /// Adds the gradient of `factor` × bᵀΛu in the entries of Λ.
    pub fn add_entry_gradient(&self, factor: f64, b: &[f64], u: &[f64], gradient: &mut [f64]) {
        for entry in &self.design.entries {
            let (to, from) = (&self.layout.spans[entry.to], &self.layout.spans[entry.from]);
            gradient[entry.parameter] += factor * dot(&b[to.clone()], &u[from.clone()]);
        }
    }

    /// `weighed` = W × `column`.
    pub fn weigh(&self, column: &[Lanes], weighed: &mut [Lanes]) {
        let (p, totals) = (&self.probabilities[..], &self.layout.totals[..]);
        vectorized_with_fma(
            #[inline(always)]
            |_| {
                if self.layout.trials.is_empty() {
                    for ((result, &x), (&p, &n)) in
                        weighed.iter_mut().zip(column).zip(p.iter().zip(totals))
                    {
                        keep_lanes();
                        *result = n * p * (x - p * x);
                    }
                }
                for rows in &self.layout.trials {
                    let mean = products(&p[rows.clone()], &column[rows.clone()]);
                    for row in rows.clone() {
                        keep_lanes();
                        weighed[row] = totals[row] * p[row] * (column[row] - mean);
                    }
                }
            },
        );
    }

    /// Adds half of (a − ā)(b − b̄) for each candidate, less the same for the first candidate.
    /// The means are under the trial's probabilities.
    pub fn add_half_spread(&self, a: &[Lanes], b: &[Lanes], sums: &mut [Lanes]) {
        let (p, half) = (&self.probabilities[..], Lanes::splat(0.5));
        vectorized_with_fma(
            #[inline(always)]
            |_| {
                if self.layout.trials.is_empty() {
                    for ((sum, &p), (&a, &b)) in sums.iter_mut().zip(p).zip(a.iter().zip(b)) {
                        keep_lanes();
                        *sum = *sum + a * b * (half - p);
                    }
                }
                for rows in &self.layout.trials {
                    let mean_a = products(&p[rows.clone()], &a[rows.clone()]);
                    let mean_b = products(&p[rows.clone()], &b[rows.clone()]);
                    for row in rows.clone() {
                        keep_lanes();
                        sums[row] =
                            sums[row] + half * (a[row] * (b[row] - mean_b) - mean_a * b[row]);
                    }
                }
            },
        );
    }
}

impl Layout {
    /// Adds Zb.
    pub fn expand(&self, b: &[f64], sums: &mut [Lanes]) {
        (0..self.columns.len())
            .for_each(|c| self.expand_column(c, &b[self.spans[c].clone()], sums));
    }

    /// Adds one column of Z, times a number for each level.
    pub fn expand_column(&self, c: usize, by_level: &[f64], sums: &mut [Lanes]) {
        let column = &self.columns[c][..];
        vectorized_with_fma(
            #[inline(always)]
            |_| match self.crossed.iter().find(|crossed| crossed.column == c) {
                None => {
                    for (bundle, rows) in self.bundles.iter().enumerate() {
                        let own = load(by_level, bundle * LANES);
                        add_scaled(&mut sums[rows.clone()], own, &column[rows.clone()]);
                    }
                }
                Some(crossed) => {
                    let levels = &self.levels[crossed.side];
                    for (sum, (levels, &z)) in sums.iter_mut().zip(levels.iter().zip(column)) {
                        *sum = *sum + z * levels.gather(by_level);
                    }
                }
            },
        );
    }

    /// `sums` = Zᵀ × `values`.
    pub fn collect(&self, values: &[Lanes], sums: &mut [f64], scratch: &mut Vec<f64>) {
        vectorized_with_fma(
            #[inline(always)]
            |_| {
                for c in self.main.clone() {
                    let (column, sums) = (&self.columns[c][..], &mut sums[self.spans[c].clone()]);
                    for (bundle, rows) in self.bundles.iter().enumerate() {
                        let sum = products(&column[rows.clone()], &values[rows.clone()]);
                        store(sums, bundle * LANES, sum);
                    }
                }
                for crossed in &self.crossed {
                    let sums = &mut sums[self.spans[crossed.column].clone()];
                    let factors = (&self.columns[crossed.column][..], values);
                    let found =
                        sums_by_place(&self.levels[crossed.side], sums.len(), factors, scratch);
                    sums.iter_mut().zip(found).for_each(|(sum, found)| *sum = found);
                }
            },
        );
    }
}

/// Turns harmonies into residuals, and returns −ln p(y), where every trial has two candidates.
#[inline(always)]
fn logistic(layout: &Layout, harmonies: &mut [Lanes], p: &mut [Lanes], fma: bool) -> f64 {
    let (one, mut value) = (Lanes::splat(1.0), Lanes::ZERO);
    // Each factor of the product is at most 2, so one logarithm serves this many rows.
    const ROWS: usize = 512;
    for (piece, (harmonies, p)) in harmonies.chunks_mut(ROWS).zip(p.chunks_mut(ROWS)).enumerate() {
        let (start, mut product) = (piece * ROWS, one);
        let counts = layout.totals[start..].iter().zip(&layout.chosen[start..]);
        let rows = harmonies.iter_mut().zip(p).zip(counts).zip(&layout.is_single[start..]);
        for (((harmony, p), (&total, &chosen)), &is_single) in rows {
            keep_lanes();
            let h = *harmony;
            let odds = exp(h.map(|h| -h.abs()), fma);
            *p = h.zip(odds, |h, odds| if h > 0.0 { 1.0 } else { odds }) / (one + odds);
            *harmony = total * *p - chosen;
            value = value + (total * h.max(Lanes::ZERO) - chosen * h);
            if is_single {
                product = product * (one + total * odds);
            } else {
                value = value + total * ln(one + odds, fma);
            }
        }
        value = whole(whole(value) + ln(whole(product), fma));
    }
    value.sum()
}

/// Likewise, for any number of candidates.
#[inline(always)]
fn softmax(layout: &Layout, harmonies: &mut [Lanes], p: &mut [Lanes], fma: bool) -> f64 {
    let mut value = Lanes::ZERO;
    for rows in &layout.trials {
        let (harmonies, p) = (&mut harmonies[rows.clone()], &mut p[rows.clone()]);
        let (total, chosen) = (layout.totals[rows.start], &layout.chosen[rows.clone()]);
        let mut best = Lanes::ZERO;
        for &harmony in &*harmonies {
            keep_lanes();
            best = best.max(harmony);
        }
        let best = whole(best);
        let mut sum = exp(Lanes::ZERO - best, fma);
        for (p, &harmony) in p.iter_mut().zip(&*harmonies) {
            keep_lanes();
            *p = exp(harmony - best, fma);
            sum = sum + *p;
        }
        let sum = whole(sum);
        value = whole(value + (total * (best + ln(sum, fma)) - products(chosen, harmonies)));
        let share = Lanes::splat(1.0) / sum;
        for ((p, residual), &chosen) in p.iter_mut().zip(harmonies).zip(chosen) {
            keep_lanes();
            *p = *p * share;
            *residual = total * *p - chosen;
        }
    }
    value.sum()
}
