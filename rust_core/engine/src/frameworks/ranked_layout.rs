//! Tableaux laid out for strict domination: a constraint strikes out 64 candidates at a time.

use std::ops::Range;

use crate::tableau::{Spans, Tableaux};

/// The rows of one block that have the same number of marks on one constraint.
#[derive(Clone, Copy)]
struct Level {
    marks: f64,
    rows: u64,
}

#[derive(Default)]
pub struct RankedLayout {
    /// By tableau: where its first column's first block is in `cells`.
    starts: Vec<usize>,
    /// By tableau, column and block: its levels, fewest marks first.
    cells: Spans,
    levels: Vec<Level>,
    /// By cell: its first level's rows. They usually suffice, and are small enough to stay in cache.
    leaders: Vec<u64>,
}

impl RankedLayout {
    /// Adds a tableau. `column_of` gives each constraint's place among its `width` columns, if any.
    pub fn push(
        &mut self,
        tableaux: &Tableaux,
        tableau: usize,
        width: usize,
        column_of: &[Option<usize>],
    ) {
        let rows = tableaux.rows(tableau);
        let mut columns = vec![Vec::new(); width];
        for (row, parse) in rows.clone().enumerate() {
            for (constraint, marks) in tableaux.marks(parse).iter() {
                if let Some(column) = column_of[constraint] {
                    columns[column].push((row, marks));
                }
            }
        }
        self.starts.push(self.cells.len());
        for column in &columns {
            let mut marked = column.iter().peekable();
            for block in 0..rows.len().div_ceil(64) {
                let first = self.levels.len();
                let mut unmarked = block_mask(block, &(0..rows.len()));
                while let Some(&(row, marks)) = marked.next_if(|(row, _)| row / 64 == block) {
                    let bit = 1 << (row % 64);
                    unmarked ^= bit;
                    match self.levels[first..].iter_mut().find(|level| level.marks == marks) {
                        Some(level) => level.rows |= bit,
                        None => self.levels.push(Level { marks, rows: bit }),
                    }
                }
                if unmarked != 0 {
                    self.levels.push(Level { marks: 0.0, rows: unmarked });
                }
                self.levels[first..].sort_unstable_by(|a, b| a.marks.total_cmp(&b.marks));
                self.cells.push(self.levels.len());
                self.leaders.push(self.levels[first].rows);
            }
        }
    }

    #[inline(always)]
    fn cell(&self, tableau: usize, column: usize, block: usize, blocks: usize) -> &[Level] {
        &self.levels[self.cells.get(self.starts[tableau] + column * blocks + block)]
    }

    /// [`Self::narrow`] for a tableau of at most 64 rows.
    #[inline(always)]
    pub fn narrow_block(&self, tableau: usize, column: usize, alive: u64) -> u64 {
        let leaders = self.leaders[self.starts[tableau] + column] & alive;
        if leaders != 0 {
            return leaders;
        }
        let levels = self.cell(tableau, column, 0, 1).iter();
        levels.map(|level| level.rows & alive).find(|&rows| rows != 0).unwrap_or(alive)
    }

    /// Keeps the rows that do best on a column, and says how many they are.
    #[inline(always)]
    pub fn narrow(&self, tableau: usize, column: usize, alive: &mut [u64]) -> u32 {
        let (mut fewest, mut count, mut first_kept) = (f64::INFINITY, 0, 0);
        for block in 0..alive.len() {
            if alive[block] == 0 {
                continue;
            }
            let levels = self.cell(tableau, column, block, alive.len());
            let best = levels.iter().find(|level| level.rows & alive[block] != 0);
            let Some(best) = best.filter(|best| best.marks <= fewest) else {
                alive[block] = 0;
                continue;
            };
            if best.marks < fewest {
                (fewest, count, first_kept) = (best.marks, 0, block);
            }
            alive[block] &= best.rows;
            count += alive[block].count_ones();
        }
        alive[..first_kept].fill(0);
        count
    }

    /// [`Self::narrow`] on the sum of several columns.
    pub fn narrow_pooled(
        &self,
        tableau: usize,
        columns: &[usize],
        alive: &mut [u64],
        totals: &mut Vec<f64>,
    ) -> u32 {
        totals.resize(alive.len() * 64, 0.0);
        members(alive).for_each(|row| totals[row] = 0.0);
        let mut largest: f64 = 0.0;
        for (block, &rows) in alive.iter().enumerate().filter(|(_, rows)| **rows != 0) {
            for &column in columns {
                for level in self.cell(tableau, column, block, alive.len()) {
                    for row in members(&[level.rows & rows]) {
                        totals[block * 64 + row] += level.marks;
                        largest = largest.max(level.marks.abs());
                    }
                }
            }
        }
        // Fractions that add up to the same number may differ in their last bits.
        let fewest = members(alive).map(|row| totals[row]).fold(f64::INFINITY, f64::min);
        let bound = fewest + largest * columns.len() as f64 * f64::EPSILON;
        for (block, rows) in alive.iter_mut().enumerate() {
            let worse = |row: &usize| totals[block * 64 + row] > bound;
            *rows ^= members(&[*rows]).filter(worse).fold(0, |set, row| set | 1 << row);
        }
        alive.iter().map(|rows| rows.count_ones()).sum()
    }
}

/// The rows of a block that lie in a range.
#[inline(always)]
pub fn block_mask(block: usize, rows: &Range<usize>) -> u64 {
    let below = |row: usize| ((1u128 << row.saturating_sub(block * 64).min(64)) - 1) as u64;
    below(rows.end) & !below(rows.start)
}

#[inline(always)]
pub fn members(set: &[u64]) -> impl Iterator<Item = usize> + Clone {
    set.iter().enumerate().flat_map(|(block, &rows)| {
        crate::bits::members(rows.into()).map(move |row| block * 64 + row)
    })
}
