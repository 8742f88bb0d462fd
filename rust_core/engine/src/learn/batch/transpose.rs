//! From each candidate's list of marks to rows of strips.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::loss_terms::LossTerm;
use super::strips::{Chunk, Mark, Row, Strip};
use crate::optimize::Blocks;
use crate::simd::{Kernel, LANES, Lanes, keep_lanes};
use crate::tableau::Tableaux;

/// A tile should stay in the cache, and its rows are numbered by a byte.
const TILE_BYTES: usize = 1 << 16;
const MAX_TILE_ROWS: usize = u8::MAX as usize;
/// Marks are told their row, and constraints are looked over, so many at a time.
const WINDOW: usize = 32;

/// Makes a chunk of some contests.
pub struct Transpose<'a, M> {
    tableaux: &'a Tableaux,
    contests: &'a [LossTerm],
    has_multiplicities: bool,
    tile: Tile<'a, M>,
}

impl<'a, M: Mark> Transpose<'a, M> {
    /// Only the common constraints of any `blocks` go into strips.
    pub fn new(
        tableaux: &'a Tableaux,
        contests: &'a [LossTerm],
        blocks: Option<&'a Blocks>,
        has_multiplicities: bool,
    ) -> Self {
        let longest = contests.iter().map(LossTerm::size).max().unwrap_or(0);
        let width = blocks.map_or(tableaux.constraints().len(), |it| it.common.len());
        let tile = Tile::new(width, blocks.map(|it| &it.places[..]), longest);
        Self { tableaux, contests, has_multiplicities, tile }
    }

    /// Enough strips, unless these contests have more marks than most.
    fn capacity(&self) -> usize {
        let rows: usize = self.contests.chunks(LANES).map(row_count).sum();
        let marks = 2 * LANES * self.tableaux.mark_count() / self.tableaux.parse_count().max(1);
        rows * self.tile.width.min(marks)
    }

    #[inline(always)]
    fn add_block(&mut self, block: &[LossTerm], chunk: &mut Chunk<M>) {
        let (mut tokens, mut rivals) = (Lanes::ZERO, Lanes::ZERO);
        for (lane, contest) in block.iter().enumerate() {
            (tokens.0[lane], rivals.0[lane]) = (contest.tokens, contest.rival_count() as f64);
        }
        let count = row_count(block);
        for first in (0..count).step_by(self.tile.height) {
            let rows = first..count.min(first + self.tile.height);
            self.tile.fill(self.tableaux, block, rows.clone());
            for row in rows {
                let is_used = rivals.map(|rivals| if rivals > row as f64 { 1.0 } else { 0.0 });
                let mut offset = is_used.map(|it| if it > 0.0 { 0.0 } else { f64::NEG_INFINITY });
                if self.has_multiplicities {
                    offset = offset + self.log_multiplicities(block, row);
                }
                let (constraints, marks) = self.tile.take(row - first, is_used);
                chunk.push_row(Row { offset: &offset, constraints, marks });
            }
        }
        self.tile.forget_references();
        chunk.pooled_blocks += usize::from(block[0].is_part);
        chunk.tokens.push(tokens);
        chunk.rows_of_block.push(chunk.size().0);
    }

    fn log_multiplicities(&self, block: &[LossTerm], row: usize) -> Lanes {
        let (multiplicities, mut logs) = (self.tableaux.multiplicities(), Lanes::ZERO);
        for (log, contest) in logs.0.iter_mut().zip(block).filter(|it| row < it.1.rival_count()) {
            *log = (multiplicities[contest.rival(row)] / multiplicities[contest.reference()]).ln();
        }
        logs
    }
}

impl<M: Mark> Kernel for Transpose<'_, M> {
    type Output = Chunk<M>;

    #[inline(always)]
    fn run<const FMA: bool>(mut self) -> Chunk<M> {
        let mut chunk = Chunk::with_capacity(self.capacity());
        for block in self.contests.chunks(LANES) {
            self.add_block(block, &mut chunk);
        }
        chunk.shrink_to_fit();
        chunk
    }
}

#[inline(always)]
fn row_count(block: &[LossTerm]) -> usize {
    block.iter().map(LossTerm::rival_count).max().unwrap_or(0)
}

/// Some rows of a block, zeros and all.
struct Tile<'a, M> {
    width: usize,
    /// By constraint, if some are rare. Those have places past the width.
    places: Option<&'a [u32]>,
    height: usize,
    /// By constraint: the references' marks, and then each row's. A last cell takes rare marks.
    cells: Vec<Strip<M>>,
    /// By mark of the lane that is being filled: its row of `cells`.
    targets: Vec<u8>,
    /// The constraints that may have marks here, as flags and as a list.
    is_violated: Vec<[bool; WINDOW]>,
    violated: Vec<u32>,
    /// The row that was last taken.
    constraints: Vec<u32>,
    marks: Vec<Strip<M>>,
    /// How far the rows so far have been over three quarters full.
    fullness: isize,
}

impl<'a, M: Mark> Tile<'a, M> {
    fn new(width: usize, places: Option<&'a [u32]>, longest: usize) -> Self {
        let fitting = TILE_BYTES / size_of::<Strip<M>>() / width.max(1);
        let height = fitting.min(longest).clamp(1, MAX_TILE_ROWS);
        Self {
            width,
            places,
            height,
            cells: vec![Strip::default(); (1 + height) * width + 1],
            targets: Vec::new(),
            is_violated: vec![[false; WINDOW]; (width + 1).div_ceil(WINDOW)],
            violated: (0..width as u32).collect(),
            constraints: vec![0; width],
            marks: vec![Strip::default(); width],
            fullness: 0,
        }
    }

    /// Whether rows are to have every strip.
    #[inline(always)]
    fn is_full(&self) -> bool {
        self.fullness > 0
    }

    /// Takes some rivals of each contest, and its reference, which usually lies among them.
    #[inline(always)]
    fn fill(&mut self, tableaux: &Tableaux, block: &[LossTerm], rows: Range<usize>) {
        for (lane, contest) in block.iter().enumerate() {
            let (Range { start, end }, reference) = (contest.parses(), contest.reference());
            let first = if rows.start == 0 { start } else { contest.rival(rows.start) };
            let parses = end.min(first)..end.min(contest.rival(rows.end));
            if !parses.contains(&reference) {
                self.put(tableaux, reference..reference + 1, lane, |_| 0);
            }
            self.put(tableaux, parses, lane, |parse| {
                let row = 1 + contest.rivals_before(parse) - rows.start;
                select_unpredictable(parse == reference, 0, row)
            });
        }
        // A few constraints are quicker to visit than to list.
        if self.width > WINDOW {
            self.list_violated();
        }
    }

    /// Scatters consecutive parses' marks in one lane, each parse's in its `target` row.
    #[inline(always)]
    fn put(
        &mut self,
        tableaux: &Tableaux,
        parses: Range<usize>,
        lane: usize,
        target: impl Fn(usize) -> usize,
    ) {
        let (marks, ends) = tableaux.run(parses.clone());
        if self.targets.len() < marks.counts.len() + WINDOW {
            self.targets.resize(marks.counts.len() + WINDOW, 0);
        }
        // Each parse writes whole windows, and the next overwrites what was too much.
        let (targets, mut start) = (&mut self.targets[..], 0);
        for (parse, end) in parses.zip(ends) {
            let window = [target(parse) as u8; WINDOW];
            targets[start..][..WINDOW].copy_from_slice(&window);
            if end > start + WINDOW {
                targets[start..end].fill(window[0]);
            }
            start = end;
        }
        let (cells, is_violated) = (&mut self.cells[..], self.is_violated.as_flattened_mut());
        let width = self.width;
        let each = marks.iter().zip(&*targets);
        let Some(places) = self.places else {
            return each.for_each(|((k, count), &target)| {
                cells[usize::from(target) * width + k][lane % LANES] = M::narrow(count);
                is_violated[k] = true;
            });
        };
        for ((k, count), &target) in each {
            let k = width.min(places[k] as usize);
            let cell =
                select_unpredictable(k < width, usize::from(target) * width + k, cells.len() - 1);
            cells[cell][lane % LANES] = M::narrow(count);
            is_violated[k] = true;
        }
    }

    #[inline(always)]
    fn list_violated(&mut self) {
        let (is_full, mut count) = (self.is_full(), 0);
        self.violated.resize(self.width, 0);
        for (window, flags) in self.is_violated.iter_mut().enumerate() {
            if is_full || *flags != [false; WINDOW] {
                for (k, &flag) in (window * WINDOW..self.width).zip(&*flags) {
                    self.violated[count] = k as u32;
                    count += usize::from(flag | is_full);
                }
                *flags = [false; WINDOW];
            }
        }
        self.violated.truncate(count);
    }

    /// Empties a row, and gives its marks less the references'.
    #[inline(always)]
    fn take(&mut self, row: usize, is_used: Lanes) -> (&[u32], &[Strip<M>]) {
        let (width, is_full) = (self.width, self.is_full() && self.violated.len() == self.width);
        let (references, cells) = self.cells.split_at_mut(width);
        let cells = &mut cells[row * width..][..width];
        let (constraints, marks) = (&mut self.constraints[..width], &mut self.marks[..width]);
        let (is_used, mut count) = (std::array::from_fn(|lane| M::narrow(is_used.0[lane])), 0);
        if is_full {
            for ((strip, cell), reference) in marks.iter_mut().zip(cells).zip(&*references) {
                let is_marked;
                (*strip, is_marked) = M::difference(std::mem::take(cell), *reference, is_used);
                count += usize::from(is_marked);
                keep_lanes();
            }
        } else {
            // Every strip is written, and overwritten if it is 0: a branch would be mispredicted.
            for &k in &self.violated {
                let (ours, theirs) =
                    (std::mem::take(&mut cells[k as usize]), references[k as usize]);
                let (strip, is_marked) = M::difference(ours, theirs, is_used);
                (constraints[count], marks[count]) = (k, strip);
                count += usize::from(is_marked);
            }
        }
        self.fullness += 4 * count as isize - 3 * width as isize;
        if is_full { (&self.violated, marks) } else { (&constraints[..count], &marks[..count]) }
    }

    #[inline(always)]
    fn forget_references(&mut self) {
        let references = &mut self.cells[..];
        self.violated.iter().for_each(|&k| references[k as usize] = Strip::default());
    }
}
