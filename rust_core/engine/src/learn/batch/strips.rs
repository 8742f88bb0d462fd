//! The layout that the kernels read: eight contests side by side, one in each vector lane.
//!
//! Marks are kept relative to a reference candidate, which then needs no row of its own. A *row*
//! holds one rival of each contest, as a *strip* of eight marks for each constraint that any of
//! them violates. Dense data thus cost one operation per eight marks, and sparse data skip zeros.
//! Where rows are nearly full they have every strip, and are read without looking up constraints.
//! If some constraints are [rare](super::structure), strips go by their places among the others.

use crate::simd::{LANES, Lanes, ROUNDER};
use crate::tableau::Spans;

pub type Strip<M> = [M; LANES];

/// A stored mark. A byte serves for small whole numbers, and moves an eighth of the memory.
pub trait Mark: Copy + Default + PartialEq + Into<f64> + Send + Sync {
    fn narrow(count: f64) -> Self;

    /// `ours − theirs` in the lanes where `is_used` is 1, and whether any of that is not 0.
    fn difference(
        ours: Strip<Self>,
        theirs: Strip<Self>,
        is_used: Strip<Self>,
    ) -> (Strip<Self>, bool);
}

impl Mark for i8 {
    #[inline(always)]
    fn narrow(count: f64) -> Self {
        (count + ROUNDER).to_bits() as Self
    }

    /// As one word, whose bytes' top bits are set aside so that none borrows from the next.
    #[inline(always)]
    fn difference(
        ours: Strip<Self>,
        theirs: Strip<Self>,
        is_used: Strip<Self>,
    ) -> (Strip<Self>, bool) {
        const TOPS: u64 = u64::from_ne_bytes([0x80; LANES]);
        let [ours, theirs, is_used]: [u64; 3] = bytemuck::cast([ours, theirs, is_used]);
        let all = ((ours | TOPS) - (theirs & !TOPS)) ^ ((ours ^ !theirs) & TOPS);
        let used = all & (0xFF * is_used);
        (bytemuck::cast(used), used != 0)
    }
}

impl Mark for f64 {
    #[inline(always)]
    fn narrow(count: f64) -> Self {
        count
    }

    #[inline(always)]
    fn difference(
        ours: Strip<Self>,
        theirs: Strip<Self>,
        is_used: Strip<Self>,
    ) -> (Strip<Self>, bool) {
        let used = (Lanes(ours) - Lanes(theirs)) * Lanes(is_used);
        (used.0, used.map(f64::abs).sum() > 0.0)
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
    /// By row: its places in `offsets` and `constraints`, which it may share, and its strips.
    places: Vec<[u32; 2]>,
    strips_of_row: Spans,
    /// Added to harmony: ln multiplicity, or −∞ in a lane that has no rival left.
    offsets: Vec<Lanes>,
    constraints: Vec<u32>,
    marks: Vec<Strip<M>>,
    /// The marks of rare constraints, lane by lane in each block. Both are empty if there are none.
    pub entries: Vec<Entry<M>>,
    /// For each block, those of its rivals and then those that only its references have.
    pub entries_of_block: Spans,
}

/// A rival's marks for a rare constraint, less its reference's. Or a reference's own, in row 0.
#[derive(Clone, Copy, Debug)]
pub struct Entry<M> {
    /// Its row in the block × [`LANES`] + its lane.
    pub cell: u32,
    pub constraint: u32,
    pub count: M,
}

impl<M: Mark> Entry<M> {
    #[inline(always)]
    pub fn row(&self) -> usize {
        self.cell as usize / LANES
    }

    #[inline(always)]
    pub fn lane(&self) -> usize {
        self.cell as usize % LANES
    }

    /// Its rival's value, among those of a block's rows.
    #[inline(always)]
    pub fn of(&self, rows: &[Lanes]) -> f64 {
        rows[self.row()].0[self.lane()]
    }

    #[inline(always)]
    pub fn constraint(&self) -> usize {
        self.constraint as usize
    }

    #[inline(always)]
    pub fn count(&self) -> f64 {
        self.count.into()
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a, M> {
    pub offset: &'a Lanes,
    pub constraints: &'a [u32],
    pub marks: &'a [Strip<M>],
}

impl<M: Mark> Row<'_, M> {
    #[inline(always)]
    pub fn strips(self) -> impl Iterator<Item = (usize, Lanes)> {
        self.constraints.iter().zip(self.marks).map(|(&k, marks)| (k as usize, Lanes::widen(marks)))
    }
}

impl<M: Mark> Chunk<M> {
    pub fn with_capacity(strips: usize) -> Self {
        let (constraints, marks) = (Vec::with_capacity(strips), Vec::with_capacity(strips));
        Self { constraints, marks, ..Self::default() }
    }

    pub fn shrink_to_fit(&mut self) {
        self.constraints.shrink_to_fit();
        self.marks.shrink_to_fit();
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_, M> {
        let (marks, [offset, first]) = (&self.marks[self.strips_of_row.get(row)], self.places[row]);
        Row {
            offset: &self.offsets[offset as usize],
            constraints: &self.constraints[first as usize..][..marks.len()],
            marks,
        }
    }

    #[inline(always)]
    pub fn entries(&self, block: usize) -> [&[Entry<M>]; 2] {
        if self.entries.is_empty() {
            return [&[]; 2];
        }
        let part = |at| &self.entries[self.entries_of_block.get(at)];
        [part(2 * block), part(2 * block + 1)]
    }

    /// Rows and strips.
    pub fn size(&self) -> (usize, usize) {
        (self.places.len(), self.marks.len())
    }

    #[inline(always)]
    pub fn push_row(&mut self, row: Row<M>) {
        if self.offsets.last() != Some(row.offset) {
            self.offsets.push(*row.offset);
        }
        if !self.constraints.ends_with(row.constraints) {
            self.constraints.extend_from_slice(row.constraints);
        }
        let places = [self.offsets.len() - 1, self.constraints.len() - row.constraints.len()];
        self.places.push([places[0] as u32, places[1] as u32]);
        self.marks.extend_from_slice(row.marks);
        self.strips_of_row.push(self.marks.len());
    }
}
