//! The vectorised pass over the data, and the loss and gradient that it gives.

use std::ops::Range;

use super::strips::{Chunk, Entry, Mark, Row};
use crate::simd::{Kernel, LANES, Lanes, keep_lanes};

/// Every `stride`-th block of some chunks, at some weights.
#[derive(Clone, Copy)]
pub struct Pass<'a, M> {
    pub chunks: &'a [Chunk<M>],
    pub stride: usize,
    /// By place in the strips, and by constraint if some are rare.
    pub weights: &'a [f64],
    pub rare_weights: &'a [f64],
    /// In that case, the constraint at each place.
    pub common: &'a [usize],
}

/// A block's contests under the weights of a pass.
pub struct Block<'a, M> {
    pub chunk: &'a Chunk<M>,
    pub rows: Range<usize>,
    pub entries: &'a [Entry<M>],
    pub references: &'a [Entry<M>],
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

impl<M: Mark> Block<'_, M> {
    /// The entries of each contest that has any, and its tokens.
    #[inline(always)]
    pub fn contests(&self) -> impl Iterator<Item = (&[Entry<M>], f64)> {
        let parts = if self.is_pooled { LANES as f64 } else { 1.0 };
        let contests = self.entries.chunk_by(|a, b| self.is_pooled || a.lane() == b.lane());
        contests.map(move |entries| (entries, parts * self.tokens.0[entries[0].lane()]))
    }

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
    /// For sums over entries, with room for one more.
    pub fn zeros(&self) -> Vec<f64> {
        let mut zeros = Vec::with_capacity(self.rare_weights.len() + 1);
        zeros.resize(self.rare_weights.len(), 0.0);
        zeros
    }

    /// Joins sums over strips to those over entries.
    pub fn by_constraint(&self, strips: &[Lanes], mut entries: Vec<f64>) -> Vec<f64> {
        self.common.iter().zip(strips).for_each(|(&k, sum)| entries[k] = sum.sum());
        if entries.is_empty() { totals(strips) } else { entries }
    }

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
                let [entries, references] = chunk.entries(block);
                if entries.len() + references.len() > 0 {
                    top = add_entries(odds, [entries, references], self.rare_weights);
                }
                let (tokens, is_pooled) = (chunk.tokens[block], block < chunk.pooled_blocks);
                if is_pooled {
                    top = Lanes::splat(top.0.into_iter().fold(0.0, f64::max));
                }
                let (reference, rivals) = exponentiate::<FMA>(odds, top);
                let mut block = Block {
                    chunk,
                    rows,
                    entries,
                    references,
                    tokens,
                    odds,
                    reference,
                    rivals,
                    top,
                    is_pooled,
                };
                if is_pooled {
                    block.rivals = block.pool(rivals);
                    block.reference = reference / Lanes::splat(LANES as f64);
                }
                visitor.visit::<FMA>(&block);
            }
        }
    }
}

/// Gives the highest harmony that results.
#[inline(always)]
fn add_entries<M: Mark>(
    harmonies: &mut [Lanes],
    entries: [&[Entry<M>]; 2],
    weights: &[f64],
) -> Lanes {
    let (mut reference, mut top) = (Lanes::ZERO, Lanes::ZERO);
    for entry in entries[0] {
        harmonies[entry.row()].0[entry.lane()] -= weights[entry.constraint()] * entry.count();
    }
    for entry in entries[1] {
        reference.0[entry.lane()] -= weights[entry.constraint()] * entry.count();
    }
    for harmony in harmonies {
        *harmony = *harmony - reference;
        top = top.max(*harmony);
        keep_lanes();
    }
    top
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

/// The expected marks by constraint, then Σ tokens × ln Z.
pub struct Expectations<'a, M>(pub Pass<'a, M>);

struct Expected {
    marks: Vec<Lanes>,
    rare: Vec<f64>,
    log_z: Lanes,
}

impl<M: Mark> Kernel for Expectations<'_, M> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Vec<f64> {
        let (marks, rare) = (vec![Lanes::ZERO; self.0.weights.len()], self.0.zeros());
        let mut sums = Expected { marks, rare, log_z: Lanes::ZERO };
        self.0.sweep::<FMA>(&mut sums);
        let mut all = self.0.by_constraint(&sums.marks, sums.rare);
        all.push(sums.log_z.sum());
        all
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
        for entry in block.entries {
            let expected = entry.of(block.odds) * per_odds.0[entry.lane()];
            self.rare[entry.constraint()] += expected * entry.count();
        }
        for entry in block.references {
            let expected = block.rivals.0[entry.lane()] * per_odds.0[entry.lane()];
            self.rare[entry.constraint()] -= expected * entry.count();
        }
    }
}
