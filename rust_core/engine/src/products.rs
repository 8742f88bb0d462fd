//! Σ factor × row × rowᵀ over many rows: the product that most of a Hessian's time goes to.

use pulp::{Simd, WithSimd};

use crate::simd::{self, Lanes};

/// So many rows at a time keep a tile's columns in the cache, and repay adding up its lanes.
pub const BATCH: usize = 32;
/// A tile's sums and the numbers that go into them just fill the sixteen registers of AVX2.
const TALL: usize = 3;
const WIDE: usize = 4;

/// Where row `k` starts in a lower triangle that is stored row by row.
#[inline(always)]
pub fn first_cell(k: usize) -> usize {
    k * (k + 1) / 2
}

/// How far apart rows of this width are stored. They hold whole tiles, and do not all begin in the
/// same set of the cache.
pub fn stride(width: usize) -> usize {
    let padded = width.max(1).next_multiple_of(WIDE);
    padded + usize::from(padded.is_multiple_of(16))
}

/// Adds at most [`BATCH`] rows' products to the lower triangle `cells`. Each lane is a row too.
pub fn add_products(cells: &mut [f64], width: usize, rows: &[Lanes], factors: &[Lanes]) {
    simd::ARCH.dispatch(Tiles { cells, width, rows, factors });
}

/// Left to itself, the compiler would vectorise across a tile, so this names the registers.
struct Tiles<'a> {
    cells: &'a mut [f64],
    width: usize,
    rows: &'a [Lanes],
    factors: &'a [Lanes],
}

impl WithSimd for Tiles<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { cells, width, rows, factors } = self;
        let (rows, parts) =
            (rows.chunks_exact(stride(width)), size_of::<Lanes>() / size_of::<S::f64s>());
        let mut scaled = [[Lanes::ZERO; TALL]; BATCH];
        let scaled = &mut scaled[..factors.len()];
        for top in (0..width).step_by(TALL) {
            let bottom = width.min(top + TALL);
            for ((scaled, row), factor) in scaled.iter_mut().zip(rows.clone()).zip(factors) {
                for (i, scaled) in scaled.iter_mut().enumerate() {
                    let marks = &row[(top + i).min(width - 1)];
                    for (at, cell) in S::as_mut_simd_f64s(&mut scaled.0).0.iter_mut().enumerate() {
                        *cell = simd.mul_f64s(part::<S>(marks, at), part::<S>(factor, at));
                    }
                }
            }
            for left in (0..bottom).step_by(WIDE) {
                let mut sums = [[simd.splat_f64s(0.0); WIDE]; TALL];
                for (ours, row) in scaled.iter().zip(rows.clone()) {
                    let theirs = &row[left..left + WIDE];
                    for at in 0..parts {
                        for (j, b) in theirs.iter().enumerate() {
                            for (sums, a) in sums.iter_mut().zip(ours) {
                                let (a, b) = (part::<S>(a, at), part::<S>(b, at));
                                sums[j] = simd.mul_add_e_f64s(a, b, sums[j]);
                            }
                        }
                    }
                }
                let mut totals = [[0.0; WIDE]; TALL];
                for (total, sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                    *total = simd.reduce_sum_f64s(*sum);
                }
                for (k, totals) in (top..bottom).zip(totals) {
                    let row = cells[first_cell(k)..first_cell(k + 1)].iter_mut().skip(left);
                    row.zip(totals).for_each(|(cell, total)| *cell += total);
                }
            }
        }
    }
}

/// As many of the lanes as one register holds.
#[inline(always)]
fn part<S: Simd>(lanes: &Lanes, at: usize) -> S::f64s {
    S::as_simd_f64s(&lanes.0).0[at]
}
