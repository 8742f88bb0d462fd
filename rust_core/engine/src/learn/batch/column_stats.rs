//! One vectorised pass for all that does not depend on the weights.

use std::iter::StepBy;
use std::ops::Range;

use super::kernels::totals;
use super::loss_terms::LossTerm;
use super::strips::{Chunk, Mark, Row};
use crate::simd::{Kernel, LANES, Lanes, keep_lanes};

/// What the data say of one constraint, relative to each tableau's reference candidate.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// A typical difference in marks; 0 if there is none.
    pub scale: f64,
    /// Equal for constraints that make the same distinctions.
    pub fingerprint: f64,
}

pub(super) fn add_up(pieces: impl IntoIterator<Item = Vec<f64>>) -> Vec<f64> {
    let add = |mut total: Vec<f64>, piece: Vec<f64>| {
        total.iter_mut().zip(piece).for_each(|(total, part)| *total += part);
        total
    };
    pieces.into_iter().reduce(add).unwrap_or_default()
}

/// Some blocks of one chunk, and the contests that it was packed from.
pub struct ColumnStats<'a, M> {
    pub chunk: &'a Chunk<M>,
    /// Its place among the chunks.
    pub number: usize,
    pub contests: &'a [LossTerm],
    /// By parse.
    pub frequencies: &'a [f64],
    pub width: usize,
    pub blocks: StepBy<Range<usize>>,
}

/// How many sums a [`ColumnStats`] takes for each constraint.
pub const SUMS_PER_COLUMN: usize = 4;
/// Storing the sums is most of the work, so full rows are added so many at a time.
const BATCH: usize = 4;

impl<M: Mark> Kernel for ColumnStats<'_, M> {
    /// Per constraint: observed marks, Σ |marks|, Σ marks², and a fingerprint of its column. Last
    /// comes Σ frequency × offset.
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Vec<f64> {
        let mut sums = vec![[Lanes::ZERO; SUMS_PER_COLUMN]; self.width];
        let (mut offsets, mut frequencies, mut waiting) = (Lanes::ZERO, Vec::new(), Vec::new());
        let by_lane = Lanes(std::array::from_fn(|lane| scramble(usize::MAX / 2 - lane)));
        for block in self.blocks {
            let contests = self.contests.chunks(LANES).nth(block).unwrap_or_default();
            let rows = self.chunk.rows_of_block.get(block);
            frequencies.clear();
            frequencies.resize(rows.len(), Lanes::ZERO);
            for (lane, contest) in contests.iter().enumerate().filter(|it| it.1.tokens > 0.0) {
                for (rival, row) in frequencies[..contest.rival_count()].iter_mut().enumerate() {
                    row.0[lane % LANES] = self.frequencies[contest.rival(rival)];
                    keep_lanes();
                }
            }
            for (row, &frequency) in rows.zip(&frequencies) {
                let probe = by_lane * Lanes::splat(scramble(self.number.rotate_left(24) ^ row));
                let row = self.chunk.row(row);
                let offset = row.offset.map(|offset| if offset > f64::MIN { offset } else { 0.0 });
                offsets = frequency.mul_add::<FMA>(offset, offsets);
                if row.marks.len() < self.width {
                    add::<FMA, M, 1>(&mut sums, &[(row, frequency, probe)]);
                    continue;
                }
                waiting.push((row, frequency, probe));
                if let Some(batch) = waiting.first_chunk() {
                    add::<FMA, M, BATCH>(&mut sums, batch);
                    waiting.clear();
                }
            }
        }
        for row in waiting {
            add::<FMA, M, 1>(&mut sums, &[row]);
        }
        totals(sums.as_flattened().iter().chain([&offsets]))
    }
}

/// Adds rows that have the same constraints, each with its frequencies and its probe.
#[inline(always)]
fn add<const FMA: bool, M: Mark, const ROWS: usize>(
    sums: &mut [[Lanes; SUMS_PER_COLUMN]],
    rows: &[(Row<M>, Lanes, Lanes); ROWS],
) {
    let rows = *rows;
    for (strip, &k) in rows[0].0.constraints.iter().enumerate() {
        let [mut observed, mut size, mut square, mut print] = sums[k as usize];
        for (row, frequency, probe) in &rows {
            let marks = Lanes::widen(&row.marks[strip]);
            observed = marks.mul_add::<FMA>(*frequency, observed);
            size = size + marks.map(f64::abs);
            square = marks.mul_add::<FMA>(marks, square);
            print = marks.mul_add::<FMA>(*probe, print);
        }
        sums[k as usize] = [observed, size, square, print];
        keep_lanes();
    }
}

/// A number between 1 and 2 with no simple relation to its neighbours'.
#[inline(always)]
pub fn scramble(index: usize) -> f64 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    f64::from_bits(1f64.to_bits() | (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 12)
}
