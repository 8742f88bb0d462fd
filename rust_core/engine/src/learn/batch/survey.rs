//! One vectorised pass for all that does not depend on the weights.

use std::iter::StepBy;
use std::ops::Range;

use super::kernels::totals;
use super::strips::{Chunk, Contest, Mark};
use crate::simd::{Kernel, LANES, Lanes};

/// Some blocks of one chunk, and the contests that it was packed from.
pub struct Survey<'a, M> {
    pub chunk: &'a Chunk<M>,
    pub contests: &'a [Contest],
    /// By parse.
    pub frequencies: &'a [f64],
    pub width: usize,
    pub blocks: StepBy<Range<usize>>,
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
pub fn scramble(index: usize) -> f64 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    f64::from_bits(1f64.to_bits() | (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 12)
}
