//! How marks vary over a lattice's paths, for eight constraints at once.
//!
//! The loops are inlined, so that [`vectorized`] compiles them for the processor in use.

use std::ops::Range;

use super::Distribution;
use crate::simd::{LANES, Lanes, keep_lanes, vectorized};

/// Some constraints' marks in each row, and those expected from each state on.
struct Expected {
    /// The vectors in one row or state.
    stride: usize,
    rows: Vec<Lanes>,
    to_come: Vec<Lanes>,
}

impl Expected {
    #[inline(always)]
    fn row(&self, row: u32) -> &[Lanes] {
        &self.rows[row as usize * self.stride..][..self.stride]
    }

    #[inline(always)]
    fn after(&self, state: usize) -> &[Lanes] {
        &self.to_come[state * self.stride..][..self.stride]
    }
}

impl Distribution<'_> {
    #[inline(always)]
    fn expected(&self, constraints: Range<usize>) -> Expected {
        let (lattice, stride) = (self.lattice, constraints.len().div_ceil(LANES));
        let mut rows = vec![Lanes::ZERO; lattice.log_multiplicities.len() * stride];
        for (number, row) in rows.chunks_mut(stride).enumerate() {
            let marks = lattice.rows.get(number).iter();
            for (k, count) in marks.filter(|mark| constraints.contains(&mark.0)) {
                let place = k - constraints.start;
                row[place / LANES].0[place % LANES] = count;
            }
        }
        let mut to_come = vec![Lanes::ZERO; (lattice.end() + 1) * stride];
        for state in (0..lattice.end()).rev() {
            let arcs = lattice.arcs_of_state.get(state);
            for part in 0..stride {
                let mut sum = Lanes::ZERO;
                for (arc, &chance) in
                    lattice.arcs[arcs.clone()].iter().zip(&self.chances[arcs.clone()])
                {
                    let marks = rows[arc.row as usize * stride + part];
                    let after = to_come[arc.target as usize * stride + part];
                    sum = sum + (marks + after) * Lanes::splat(chance);
                }
                to_come[state * stride + part] = sum;
            }
        }
        Expected { stride, rows, to_come }
    }

    /// Shows each arc's probability, and how far taking it moves the expected marks of up to eight
    /// constraints. These moves are uncorrelated, so their squares add up to the variances.
    pub fn deviations(&self, constraints: Range<usize>, visit: impl FnMut(f64, Lanes)) {
        vectorized(
            #[inline(always)]
            || self.each_deviation(constraints, visit),
        );
    }

    #[inline(always)]
    fn each_deviation(&self, constraints: Range<usize>, mut visit: impl FnMut(f64, Lanes)) {
        let (lattice, expected) = (self.lattice, self.expected(constraints));
        self.flow(
            #[inline(always)]
            |state, arc, probability| {
                if probability > 0.0 && lattice.arcs_of_state.get(state).len() > 1 {
                    let (marks, after) =
                        (expected.row(lattice.arcs[arc].row), expected.after(lattice.target(arc)));
                    visit(probability, marks[0] + after[0] - expected.after(state)[0]);
                }
            },
        );
    }

    /// Adds `factor` × A to a square matrix, where A + Aᵀ is the covariance of the marks.
    ///
    /// Each arc's marks multiply those that come after it. Arcs that share a row of marks are
    /// added up first, so that an arc costs a vector and not a matrix.
    #[inline(always)]
    pub fn add_half_covariances(&self, factor: f64, width: usize, matrix: &mut [f64]) {
        let (lattice, expected) = (self.lattice, self.expected(0..width));
        let stride = expected.stride;
        let mut uses = vec![0.0; lattice.log_multiplicities.len()];
        let mut later = vec![Lanes::ZERO; uses.len() * stride];
        self.flow(
            #[inline(always)]
            |_, arc, probability| {
                let row = lattice.arcs[arc].row as usize;
                uses[row] += probability;
                let sums = later[row * stride..][..stride].iter_mut();
                for (sum, &after) in sums.zip(expected.after(lattice.target(arc))) {
                    *sum = *sum + after * Lanes::splat(probability);
                    keep_lanes();
                }
            },
        );
        let mut partners = vec![[0.0; LANES]; stride];
        for (row, (uses, later)) in uses.into_iter().zip(later.chunks(stride)).enumerate() {
            let (own, means) = (expected.row(row as u32), expected.after(0));
            for part in 0..stride {
                partners[part] =
                    (later[part] + (own[part] - means[part]) * Lanes::splat(uses / 2.0)).0;
                keep_lanes();
            }
            for (k, count) in lattice.rows.get(row).iter() {
                let cells = matrix[k * width..][..width].iter_mut().zip(partners.as_flattened());
                cells.for_each(|(cell, partner)| *cell += factor * count * partner);
            }
        }
    }
}
