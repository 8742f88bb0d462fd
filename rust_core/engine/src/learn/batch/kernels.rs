//! The vectorised pass over the data, and the loss and gradient that it gives.

use std::ops::Range;

use super::strips::{Chunk, Mark, Row};
use crate::simd::{Kernel, LANES, Lanes, keep_lanes};

/// Every `stride`-th block of some chunks, at some weights.
#[derive(Clone, Copy)]
pub struct Pass<'a, M> {
    pub chunks: &'a [Chunk<M>],
    pub stride: usize,
    pub weights: &'a [f64],
}

/// A block's contests under the weights of a pass.
pub struct Block<'a, M> {
    pub chunk: &'a Chunk<M>,
    pub rows: Range<usize>,
    pub tokens: Lanes,
    /// e^(harmony − top): of each row, of the reference, and of all rows together.
    pub odds: &'a [Lanes],
    pub reference: Lanes,
    pub rivals: Lanes,
    pub top: Lanes,
    /// Whether the lanes hold the parts of one contest. Each then counts for an eighth of its
    /// tokens, and has odds eight times too large, so that a sum over rows need only be pooled.
    pub is_pooled: bool,
}

impl<M> Block<'_, M> {
    /// Each contest's own value of a sum over rows.
    #[inline(always)]
    pub fn pool(&self, sum: Lanes) -> Lanes {
        if self.is_pooled { Lanes::splat(sum.sum() / LANES as f64) } else { sum }
    }
}

/// A closure would not be compiled with the kernel's instructions, so passes are written as this.
pub trait Visitor<M> {
    fn visit<const FMA: bool>(&mut self, block: &Block<M>);
}

impl<M: Mark> Pass<'_, M> {
    #[inline(always)]
    pub fn sweep<const FMA: bool>(self, visitor: &mut impl Visitor<M>) {
        let mut buffer = Vec::new();
        for chunk in self.chunks {
            for block in (0..chunk.tokens.len()).step_by(self.stride) {
                let rows = chunk.rows_of_block.get(block);
                buffer.resize(buffer.len().max(rows.len()), Lanes::ZERO);
                let (odds, mut top) = (&mut buffer[..rows.len()], Lanes::ZERO);
                for (cell, row) in odds.iter_mut().zip(rows.clone()) {
                    *cell = harmony::<FMA, M>(chunk.row(row), self.weights);
                    top = top.max(*cell);
                }
                let (tokens, is_pooled) = (chunk.tokens[block], block < chunk.pooled_blocks);
                if is_pooled {
                    top = Lanes::splat(top.0.into_iter().fold(0.0, f64::max));
                }
                let (reference, rivals) = exponentiate::<FMA>(odds, top);
                let mut block =
                    Block { chunk, rows, tokens, odds, reference, rivals, top, is_pooled };
                if is_pooled {
                    block.rivals = block.pool(rivals);
                    block.reference = reference / Lanes::splat(LANES as f64);
                }
                visitor.visit::<FMA>(&block);
            }
        }
    }
}

/// Turns harmonies into e^(harmony − top), and gives the reference's and the rivals' total.
#[inline(always)]
fn exponentiate<const FMA: bool>(odds: &mut [Lanes], top: Lanes) -> (Lanes, Lanes) {
    if let [only] = odds {
        // One of the two is the top, and needs no exponential.
        let lesser = only.map(|harmony| -harmony.abs()).exp::<FMA>();
        *only = lesser.zip(top, |lesser, top| if top > 0.0 { 1.0 } else { lesser });
        return (lesser.zip(top, |lesser, top| if top > 0.0 { lesser } else { 1.0 }), *only);
    }
    let mut rivals = Lanes::ZERO;
    for cell in odds {
        *cell = (*cell - top).exp::<FMA>();
        rivals = rivals + *cell;
    }
    ((Lanes::ZERO - top).exp::<FMA>(), rivals)
}

#[inline(always)]
fn harmony<const FMA: bool, M: Mark>(row: Row<M>, weights: &[f64]) -> Lanes {
    // Two sums, so that each multiply-add need not wait for the one before.
    let (mut even, mut odd) = (Lanes::ZERO, Lanes::ZERO);
    let (pairs, last) = row.marks.as_chunks::<2>();
    if row.marks.len() == weights.len() {
        for ([first, second], weights) in pairs.iter().zip(weights.as_chunks::<2>().0) {
            even = Lanes::widen(first).mul_add::<FMA>(Lanes::splat(weights[0]), even);
            odd = Lanes::widen(second).mul_add::<FMA>(Lanes::splat(weights[1]), odd);
        }
    } else {
        for ([first, second], &[j, k]) in pairs.iter().zip(row.constraints.as_chunks::<2>().0) {
            even = Lanes::widen(first).mul_add::<FMA>(Lanes::splat(weights[j as usize]), even);
            odd = Lanes::widen(second).mul_add::<FMA>(Lanes::splat(weights[k as usize]), odd);
        }
    }
    if let ([marks], [.., k]) = (last, row.constraints) {
        even = Lanes::widen(marks).mul_add::<FMA>(Lanes::splat(weights[*k as usize]), even);
    }
    *row.offset - (even + odd)
}

#[inline(always)]
pub fn add_marks<const FMA: bool, M: Mark>(sums: &mut [Lanes], row: Row<M>, factor: Lanes) {
    if row.marks.len() == sums.len() {
        for (sum, marks) in sums.iter_mut().zip(row.marks) {
            *sum = Lanes::widen(marks).mul_add::<FMA>(factor, *sum);
            keep_lanes();
        }
    } else {
        for (k, marks) in row.strips() {
            sums[k] = marks.mul_add::<FMA>(factor, sums[k]);
        }
    }
}

/// [`add_marks`] twice. Storing the sums is the slow part, and two full rows do that once.
#[inline(always)]
fn add_two<const FMA: bool, M: Mark>(sums: &mut [Lanes], rows: [Row<M>; 2], factors: [Lanes; 2]) {
    if rows[0].marks.len().min(rows[1].marks.len()) < sums.len() {
        add_marks::<FMA, M>(sums, rows[0], factors[0]);
        return add_marks::<FMA, M>(sums, rows[1], factors[1]);
    }
    for ((sum, first), second) in sums.iter_mut().zip(rows[0].marks).zip(rows[1].marks) {
        let halfway = Lanes::widen(first).mul_add::<FMA>(factors[0], *sum);
        *sum = Lanes::widen(second).mul_add::<FMA>(factors[1], halfway);
        keep_lanes();
    }
}

pub fn totals<'a>(sums: impl IntoIterator<Item = &'a Lanes>) -> Vec<f64> {
    sums.into_iter().map(|lanes| lanes.sum()).collect()
}

/// Each constraint's expected marks, then Σ tokens × ln Z.
pub struct Expectations<'a, M>(pub Pass<'a, M>);

struct Expected {
    marks: Vec<Lanes>,
    log_z: Lanes,
}

impl<M: Mark> Kernel for Expectations<'_, M> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Vec<f64> {
        let mut sums =
            Expected { marks: vec![Lanes::ZERO; self.0.weights.len()], log_z: Lanes::ZERO };
        self.0.sweep::<FMA>(&mut sums);
        totals(sums.marks.iter().chain([&sums.log_z]))
    }
}

impl<M: Mark> Visitor<M> for Expected {
    #[inline(always)]
    fn visit<const FMA: bool>(&mut self, block: &Block<M>) {
        let z = block.reference + block.rivals;
        let per_odds = block.tokens / z;
        // What rounding took from z matters when the reference has nearly all of 10^15 tokens.
        let lost = block.rivals - (z - block.reference);
        let whole = if block.is_pooled { z * Lanes::splat(LANES as f64) } else { z };
        let log_z = (block.top + whole.ln::<FMA>()).mul_add::<FMA>(block.tokens, lost * per_odds);
        self.log_z = self.log_z + log_z;
        let (pairs, last) = block.odds.as_chunks::<2>();
        for (odds, row) in pairs.iter().zip(block.rows.clone().step_by(2)) {
            let rows = [block.chunk.row(row), block.chunk.row(row + 1)];
            add_two::<FMA, M>(&mut self.marks, rows, [odds[0] * per_odds, odds[1] * per_odds]);
        }
        if let [odds] = last {
            let row = block.chunk.row(block.rows.end - 1);
            add_marks::<FMA, M>(&mut self.marks, row, *odds * per_odds);
        }
    }
}
