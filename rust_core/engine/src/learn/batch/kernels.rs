//! The vectorised passes over the data: the loss with its gradient, its curvature, and a survey.

use std::ops::Range;

use super::strips::{Chunk, Contest, Mark, Row};
use crate::simd::{Kernel, LANES, Lanes};

/// Every `stride`-th block of some chunks, at some weights.
#[derive(Clone, Copy)]
pub struct Pass<'a, M> {
    pub chunks: &'a [Chunk<M>],
    pub stride: usize,
    pub weights: &'a [f64],
}

/// A block's contests under the weights of a pass.
struct Block<'a, M> {
    chunk: &'a Chunk<M>,
    rows: Range<usize>,
    tokens: Lanes,
    /// e^(harmony − top): of each row, of the reference, and of all rows together.
    odds: &'a [Lanes],
    reference: Lanes,
    rivals: Lanes,
    top: Lanes,
}

/// A closure would not be compiled with the kernel's instructions, so passes are written as this.
trait Visitor<M> {
    fn visit<const FMA: bool>(&mut self, block: &Block<M>);
}

impl<M: Mark> Pass<'_, M> {
    #[inline(always)]
    fn sweep<const FMA: bool>(self, visitor: &mut impl Visitor<M>) {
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
                let mut rivals = Lanes::ZERO;
                for cell in odds.iter_mut() {
                    *cell = (*cell - top).exp::<FMA>();
                    rivals = rivals + *cell;
                }
                let (tokens, reference) = (chunk.tokens[block], (Lanes::ZERO - top).exp::<FMA>());
                visitor.visit::<FMA>(&Block { chunk, rows, tokens, odds, reference, rivals, top });
            }
        }
    }
}

#[inline(always)]
fn harmony<const FMA: bool, M: Mark>(row: Row<M>, weights: &[f64]) -> Lanes {
    // Two sums, so that each multiply-add need not wait for the one before.
    let mut sums = [Lanes::ZERO; 2];
    let ((pairs, last), (marks, last_marks)) =
        (row.constraints.as_chunks::<2>(), row.marks.as_chunks::<2>());
    for (pair, marks) in pairs.iter().zip(marks) {
        for half in 0..2 {
            let weight = Lanes::splat(weights[pair[half] as usize]);
            sums[half] = Lanes::widen(&marks[half]).mul_add::<FMA>(weight, sums[half]);
        }
    }
    if let ([k], [marks]) = (last, last_marks) {
        sums[0] = Lanes::widen(marks).mul_add::<FMA>(Lanes::splat(weights[*k as usize]), sums[0]);
    }
    *row.offset - (sums[0] + sums[1])
}

#[inline(always)]
fn add_marks<const FMA: bool, M: Mark>(sums: &mut [Lanes], row: Row<M>, factor: Lanes) {
    for (k, marks) in row.strips() {
        sums[k] = marks.mul_add::<FMA>(factor, sums[k]);
    }
}

fn totals(sums: Vec<Lanes>) -> Vec<f64> {
    sums.into_iter().map(Lanes::sum).collect()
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
        sums.marks.push(sums.log_z);
        totals(sums.marks)
    }
}

impl<M: Mark> Visitor<M> for Expected {
    #[inline(always)]
    fn visit<const FMA: bool>(&mut self, block: &Block<M>) {
        let z = block.reference + block.rivals;
        let per_odds = block.tokens / z;
        // What rounding took from z matters when the reference has nearly all of 10^15 tokens.
        let lost = block.rivals - (z - block.reference);
        let log_z = (block.top + z.ln::<FMA>()).mul_add::<FMA>(block.tokens, lost * per_odds);
        self.log_z = self.log_z + log_z;
        for (odds, row) in block.odds.iter().zip(block.rows.clone()) {
            add_marks::<FMA, M>(&mut self.marks, block.chunk.row(row), *odds * per_odds);
        }
    }
}

/// Σ tokens × the covariance of marks: its diagonal, or its lower triangle row by row.
///
/// The diagonal leaves out contests with negative tokens, so that it can precondition.
pub struct Covariance<'a, M, const FULL: bool>(pub Pass<'a, M>);

/// Past this many constraints, a vector for each pair of them would not fit the cache.
const WIDE: usize = 160;

impl<M: Mark, const FULL: bool> Kernel for Covariance<'_, M, FULL> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Vec<f64> {
        let width = self.0.weights.len();
        let cells = if FULL { width * (width + 1) / 2 } else { width };
        let is_wide = FULL && width > WIDE;
        let mut moments = Moments::<FULL> {
            in_lanes: vec![Lanes::ZERO; if is_wide { 0 } else { cells }],
            summed: vec![0.0; if is_wide { cells } else { 0 }],
            means: vec![Lanes::ZERO; width],
            ..Moments::default()
        };
        self.0.sweep::<FMA>(&mut moments);
        if is_wide { moments.summed } else { totals(moments.in_lanes) }
    }
}

#[derive(Default)]
struct Moments<const FULL: bool> {
    in_lanes: Vec<Lanes>,
    summed: Vec<f64>,
    means: Vec<Lanes>,
    /// The strips whose products are to be added.
    constraints: Vec<u32>,
    marks: Vec<Lanes>,
}

impl<M: Mark, const FULL: bool> Visitor<M> for Moments<FULL> {
    #[inline(always)]
    fn visit<const FMA: bool>(&mut self, block: &Block<M>) {
        let tokens = if FULL { block.tokens } else { block.tokens.max(Lanes::ZERO) };
        let per_odds = Lanes::splat(1.0) / (block.reference + block.rivals);
        if let [odds] = block.odds {
            let variance = *odds * per_odds * block.reference * per_odds;
            return self.add_row::<FMA, M>(block.chunk.row(block.rows.start), tokens * variance);
        }
        for (odds, row) in block.odds.iter().zip(block.rows.clone()) {
            let (row, probability) = (block.chunk.row(row), *odds * per_odds);
            add_marks::<FMA, M>(&mut self.means, row, probability);
            self.add_row::<FMA, M>(row, tokens * probability);
        }
        self.constraints.clear();
        self.marks.clear();
        for (k, mean) in self.means.iter_mut().enumerate() {
            if *mean != Lanes::ZERO {
                self.constraints.push(k as u32);
                self.marks.push(std::mem::take(mean));
            }
        }
        self.add_products::<FMA>(Lanes::ZERO - tokens);
    }
}

impl<const FULL: bool> Moments<FULL> {
    #[inline(always)]
    fn add_row<const FMA: bool, M: Mark>(&mut self, row: Row<M>, factor: Lanes) {
        if !FULL {
            for (k, marks) in row.strips() {
                self.in_lanes[k] = (marks * factor).mul_add::<FMA>(marks, self.in_lanes[k]);
            }
            return;
        }
        self.constraints.clear();
        self.constraints.extend_from_slice(row.constraints);
        self.marks.resize(row.marks.len(), Lanes::ZERO);
        for (wide, marks) in self.marks.iter_mut().zip(row.marks) {
            *wide = Lanes::widen(marks);
        }
        self.add_products::<FMA>(factor);
    }

    #[inline(always)]
    fn add_products<const FMA: bool>(&mut self, factor: Lanes) {
        for (count, (&k, &marks)) in (1..).zip(self.constraints.iter().zip(&self.marks)) {
            let (k, scaled) = (k as usize, marks * factor);
            let (first, earlier) =
                (k * (k + 1) / 2, self.constraints[..count].iter().zip(&self.marks));
            if !FULL {
                self.in_lanes[k] = scaled.mul_add::<FMA>(marks, self.in_lanes[k]);
            } else if self.summed.is_empty() {
                let cells = &mut self.in_lanes[first..];
                for (&j, other) in earlier {
                    cells[j as usize] = scaled.mul_add::<FMA>(*other, cells[j as usize]);
                }
            } else {
                let cells = &mut self.summed[first..];
                for (&j, other) in earlier {
                    cells[j as usize] += (scaled * *other).sum();
                }
            }
        }
    }
}

/// What does not depend on the weights, from every `stride`-th block of one chunk.
pub struct Survey<'a, M> {
    pub chunk: &'a Chunk<M>,
    pub contests: &'a [Contest],
    /// By parse.
    pub frequencies: &'a [f64],
    pub width: usize,
    pub blocks: std::iter::StepBy<Range<usize>>,
}

/// How many sums a [`Survey`] takes for each constraint.
pub const SURVEYED: usize = 4;

impl<M: Mark> Kernel for Survey<'_, M> {
    /// Per constraint: observed marks, Σ |marks|, Σ marks², and a fingerprint of its column. Last
    /// comes Σ frequency × offset.
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Vec<f64> {
        let mut sums = vec![[Lanes::ZERO; SURVEYED]; self.width];
        let mut offsets = Lanes::ZERO;
        for block in self.blocks {
            let contests = self.contests.chunks(LANES).nth(block).unwrap_or_default();
            let rows = self.chunk.rows_of_block.get(block);
            for (row, parses) in rows.zip(Chunk::<M>::rivals(contests)) {
                let (row, mut frequency, mut probe) =
                    (self.chunk.row(row), Lanes::ZERO, Lanes::ZERO);
                for (lane, parse) in parses.into_iter().enumerate() {
                    if let Some(parse) = parse {
                        let is_numerator = contests[lane].tokens < 0.0;
                        frequency.0[lane] =
                            if is_numerator { 0.0 } else { self.frequencies[parse] };
                        probe.0[lane] = scramble(parse);
                    }
                }
                offsets =
                    offsets + frequency.zip(*row.offset, |f, x| if f > 0.0 { f * x } else { 0.0 });
                for (k, marks) in row.strips() {
                    let [observed, size, square, print] = &mut sums[k];
                    *observed = marks.mul_add::<FMA>(frequency, *observed);
                    *size = *size + marks.map(f64::abs);
                    *square = marks.mul_add::<FMA>(marks, *square);
                    *print = marks.mul_add::<FMA>(probe, *print);
                }
            }
        }
        let mut sums = sums.into_flattened();
        sums.push(offsets);
        totals(sums)
    }
}

/// A number between 1 and 2 with no simple relation to its neighbours'.
#[inline(always)]
fn scramble(index: usize) -> f64 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    f64::from_bits(1f64.to_bits() | (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 12)
}
