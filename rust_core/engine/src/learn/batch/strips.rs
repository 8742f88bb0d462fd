//! The layout that the kernels read: eight contests side by side, one in each vector lane.
//!
//! Marks are kept relative to a reference candidate, which then needs no row of its own. A *row*
//! holds one rival of each contest, as a *strip* of eight marks for each constraint that any of
//! them violates. Dense data thus cost one operation per eight marks, and sparse data skip zeros.

use std::ops::{Range, Sub};

use crate::simd::{LANES, Lanes};
use crate::tableau::{Spans, Tableaux};

/// One term of the loss: `tokens` × ln Σ e^harmony over `parses`.
#[derive(Clone, Debug)]
pub struct Contest {
    pub parses: Range<usize>,
    pub reference: usize,
    /// Negative for the parses of one observed output, whose sum is the likelihood's numerator.
    pub tokens: f64,
    /// Whether it is an eighth of a long contest, which has a block to itself.
    pub is_part: bool,
}

impl Contest {
    pub fn new(parses: Range<usize>, tokens: f64) -> Self {
        Self { reference: parses.start, parses, tokens, is_part: false }
    }

    /// One part for each lane. They share the reference and the tokens.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let Range { start, end } = self.parses;
        let cut = move |lane| start + (end - start) * lane / LANES;
        let (reference, tokens) = (self.reference, self.tokens / LANES as f64);
        (0..LANES).map(move |lane| Self {
            parses: cut(lane)..cut(lane + 1),
            reference,
            tokens,
            is_part: true,
        })
    }

    fn rival_count(&self) -> usize {
        self.parses.len() - usize::from(self.parses.contains(&self.reference))
    }
}

/// A stored mark. A byte serves for small whole numbers, and moves an eighth of the memory.
pub trait Mark: Copy + Default + PartialEq + Into<f64> + Sub<Output = Self> + Send + Sync {
    fn narrow(count: f64) -> Self;
}

impl Mark for i8 {
    #[inline(always)]
    fn narrow(count: f64) -> Self {
        count as i32 as Self
    }
}

impl Mark for f64 {
    #[inline(always)]
    fn narrow(count: f64) -> Self {
        count
    }
}

/// One thread's share of the contests.
#[derive(Clone, Debug, Default)]
pub struct Chunk<M> {
    /// By block of eight contests.
    pub tokens: Vec<Lanes>,
    pub rows_of_block: Spans,
    /// How many blocks, from the first, hold the parts of one contest each.
    pub pooled_blocks: usize,
    /// By row: its place in `offsets`, and its strips.
    offset_of_row: Vec<u32>,
    strips_of_row: Spans,
    /// Added to harmony: ln multiplicity, or −∞ in a lane that has no rival left.
    offsets: Vec<Lanes>,
    /// By strip.
    constraints: Vec<u32>,
    marks: Vec<[M; LANES]>,
}

#[derive(Clone, Copy)]
pub struct Row<'a, M> {
    pub offset: &'a Lanes,
    pub constraints: &'a [u32],
    pub marks: &'a [[M; LANES]],
}

impl<M: Mark> Row<'_, M> {
    #[inline(always)]
    pub fn strips(self) -> impl Iterator<Item = (usize, Lanes)> {
        self.constraints.iter().zip(self.marks).map(|(&k, marks)| (k as usize, Lanes::widen(marks)))
    }
}

impl<M: Mark> Chunk<M> {
    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_, M> {
        let strips = self.strips_of_row.get(row);
        Row {
            offset: &self.offsets[self.offset_of_row[row] as usize],
            constraints: &self.constraints[strips.clone()],
            marks: &self.marks[strips],
        }
    }

    /// Rows and strips.
    pub fn size(&self) -> (usize, usize) {
        (self.strips_of_row.len(), self.marks.len())
    }

    /// The parse in each lane of each row of a block.
    pub fn rivals(block: &[Contest]) -> impl Iterator<Item = [Option<usize>; LANES]> {
        let rows = block.iter().map(Contest::rival_count).max().unwrap_or(0);
        (0..rows).map(move |row| {
            std::array::from_fn(|lane| {
                let Contest { parses, reference, .. } = block.get(lane)?;
                let parse = parses.start + row;
                let is_past_reference = (parses.start..=parse).contains(reference);
                Some(parse + usize::from(is_past_reference)).filter(|&parse| parse < parses.end)
            })
        })
    }

    pub fn pack(tableaux: &Tableaux, contests: &[Contest]) -> Self {
        let mut chunk = Self { offsets: vec![Lanes::ZERO], ..Self::default() };
        let width = tableaux.constraints().len();
        let (mut references, mut rivals) = (Scatter::<M>::new(width), Scatter::new(width));
        let multiplicities = tableaux.multiplicities();
        for block in contests.chunks(LANES) {
            let mut tokens = Lanes::ZERO;
            for (lane, contest) in block.iter().enumerate() {
                tokens.0[lane] = contest.tokens;
                references.put(tableaux, contest.reference, lane);
            }
            for parses in Self::rivals(block) {
                let mut offset = Lanes::splat(f64::NEG_INFINITY);
                for (lane, contest) in block.iter().enumerate() {
                    // An idle lane repeats its reference, so that its marks cancel.
                    rivals.put(tableaux, parses[lane].unwrap_or(contest.reference), lane);
                    if let Some(parse) = parses[lane] {
                        let (ours, theirs) =
                            (multiplicities[parse], multiplicities[contest.reference]);
                        offset.0[lane] = if ours == theirs { 0.0 } else { (ours / theirs).ln() };
                    }
                }
                chunk.push_row(offset, &mut rivals, &references);
            }
            references.drain(&[], |_, _| ());
            chunk.pooled_blocks += usize::from(block[0].is_part);
            chunk.tokens.push(tokens);
            chunk.rows_of_block.push(chunk.offset_of_row.len());
        }
        chunk
    }

    #[inline]
    fn push_row(&mut self, offset: Lanes, rivals: &mut Scatter<M>, references: &Scatter<M>) {
        rivals.drain(&references.present, |k, marks| {
            let relative = std::array::from_fn(|lane| marks[lane] - references.marks[k][lane]);
            if relative != [M::default(); LANES] {
                self.constraints.push(k as u32);
                self.marks.push(relative);
            }
        });
        self.strips_of_row.push(self.marks.len());
        if self.offsets.last() != Some(&offset) {
            self.offsets.push(offset);
        }
        self.offset_of_row.push(self.offsets.len() as u32 - 1);
    }
}

/// Eight candidates' marks by constraint, with a bit for each constraint that has any.
struct Scatter<M> {
    marks: Vec<[M; LANES]>,
    present: Vec<u64>,
}

impl<M: Mark> Scatter<M> {
    fn new(width: usize) -> Self {
        Self { marks: vec![Default::default(); width], present: vec![0; width.div_ceil(64)] }
    }

    #[inline(always)]
    fn put(&mut self, tableaux: &Tableaux, parse: usize, lane: usize) {
        for (k, count) in tableaux.marks(parse).iter() {
            self.marks[k][lane] = M::narrow(count);
            self.present[k / 64] |= 1 << (k % 64);
        }
    }

    /// Empties the strips that are present here or in `also`, in rising order.
    #[inline(always)]
    fn drain(&mut self, also: &[u64], mut take: impl FnMut(usize, [M; LANES])) {
        for (word, present) in self.present.iter_mut().enumerate() {
            let mut bits = std::mem::take(present) | also.get(word).unwrap_or(&0);
            while bits != 0 {
                let k = 64 * word + bits.trailing_zeros() as usize;
                take(k, std::mem::take(&mut self.marks[k]));
                bits &= bits - 1;
            }
        }
    }
}
