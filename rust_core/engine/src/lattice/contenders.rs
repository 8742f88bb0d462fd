//! The paths that nothing beats, found without listing the others.
//!
//! From the last state to the first, each keeps the rows of marks of its unbeaten ways to the end.

use std::ops::Range;

use foldhash::HashSet;
use indexmap::IndexSet;

use super::order::{Order, ROUNDING};
use super::{Lattice, Path};
use crate::constraints::Mark;
use crate::generate::MAX_CANDIDATES;
use crate::tableau::Spans;
use crate::{Control, Result, too_large};

/// The most marks that the states of one lattice may keep.
const MAX_CELLS: usize = 50_000_000;
/// This many comparisons of rows count as one candidate of the budget.
const COMPARISONS_PER_CANDIDATE: usize = 64;
/// Under weights, only the best few rows are tried as bounds. A row that is kept needlessly
/// loses in the tableau.
const RIVALS_BY_WEIGHT: usize = 4;
/// Only so many losers are tried as a part of another.
const MOST_PARTS: usize = 256;
/// Rows are padded to a multiple of this, so that comparing them uses whole vectors.
const PADDING: usize = 8;

/// An [`Order`] on dense rows, with a column for each constraint that the lattice marks.
struct Columns {
    /// By constraint. Higher strata come first, and a pooled stratum has one column.
    column_of: Vec<Option<usize>>,
    width: usize,
    /// By column: where its stratum ends.
    ends: Vec<usize>,
    /// By column, if the order goes by weights.
    weights: Vec<f64>,
    noise: f64,
}

impl Columns {
    fn new(lattice: &Lattice, order: &Order) -> Self {
        let rows = (0..lattice.log_multiplicities.len()).map(|row| lattice.rows.get(row));
        let mut marked = Vec::from_iter(rows.flat_map(|row| row.iter()).map(|mark| mark.0));
        marked.sort_unstable();
        marked.dedup();
        let mut column_of = vec![None; marked.last().map_or(0, |last| last + 1)];
        let (values, are_pooled) = match order {
            Order::Strata { values, are_pooled } => (&values[..], *are_pooled),
            _ => (&[][..], false),
        };
        let value = |constraint: usize| values.get(constraint).map_or(0.0, |value| value + 0.0);
        marked.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
        let mut ends = Vec::new();
        for stratum in marked.chunk_by(|&a, &b| value(a) == value(b)) {
            for (at, &constraint) in stratum.iter().enumerate() {
                column_of[constraint] = Some(ends.len() + if are_pooled { 0 } else { at });
            }
            let end = ends.len() + if are_pooled { 1 } else { stratum.len() };
            ends.resize(end, end);
        }
        let width = ends.len().max(1).next_multiple_of(PADDING);
        let (weights, noise) = match order {
            Order::Weights { weights, noise } => {
                (marked.iter().map(|&constraint| weights[constraint]).collect(), *noise)
            }
            _ => (Vec::new(), 0.0),
        };
        Self { column_of, width, ends, weights, noise }
    }

    fn add(&self, row: &mut [i32], marks: impl IntoIterator<Item = Mark>) {
        for (constraint, count) in marks {
            if let Some(&Some(column)) = self.column_of.get(constraint) {
                row[column] += count as i32;
            }
        }
    }

    fn penalty(&self, row: &[i32]) -> f64 {
        self.weights.iter().zip(row).map(|(weight, &count)| weight * f64::from(count)).sum()
    }

    /// Whether `a` beats `b`, a different row that sorts after it.
    #[inline]
    fn beats(&self, a: &[i32], b: &[i32]) -> bool {
        let is_no_worse = |a: &[i32], b: &[i32]| {
            a.iter().zip(b).fold(0, |signs, (ours, theirs)| signs | (theirs - ours)) >= 0
        };
        if !self.weights.is_empty() {
            let (mut margin, mut size, mut squares) = (0.0, 0.0, 0.0);
            for ((weight, ours), theirs) in self.weights.iter().zip(a).zip(b) {
                let excess = f64::from(theirs - ours);
                margin += weight * excess;
                size += (weight * excess).abs();
                squares += excess * excess;
            }
            margin > self.noise * f64::sqrt(squares) + ROUNDING * size
        } else if self.ends.first() == self.ends.last() {
            is_no_worse(a, b)
        } else {
            let first = a.iter().zip(b).position(|(ours, theirs)| ours != theirs).unwrap_or(0);
            is_no_worse(&a[first..self.ends[first]], &b[first..self.ends[first]])
        }
    }
}

/// An arc, and the entry of its target that the path goes on with.
type Way = (u32, u32);

/// The rows that are kept, of all states. Entry 0 is the end's.
struct Entries {
    columns: Columns,
    rows: Vec<i32>,
    ways: Vec<Way>,
    ways_of_entry: Spans,
    /// By entry: how many paths have its marks, and the one entry that beats it, if any.
    counts: Vec<f64>,
    beaten_by: Vec<Option<u32>>,
    comparisons: usize,
}

impl Entries {
    fn row(&self, entry: usize) -> &[i32] {
        &self.rows[entry * self.columns.width..][..self.columns.width]
    }

    /// Keeps those of a state's rows that fewer than `depth` others beat.
    fn merge(&mut self, rows: &[i32], offers: &mut [(f64, usize, Way)], depth: usize) {
        let (first, width) = (self.counts.len(), self.columns.width);
        let row = |at: usize| &rows[at..at + width];
        let rivals = if self.columns.weights.is_empty() { usize::MAX } else { RIVALS_BY_WEIGHT };
        offers.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| row(a.1).cmp(row(b.1))));
        for twins in offers.chunk_by(|a, b| row(a.1) == row(b.1)) {
            let own = row(twins[0].1);
            let kept = self.rows[first * width..].chunks_exact(width).take(rivals);
            self.comparisons += kept.len();
            let mut bounds = (first..).zip(kept).filter(|(_, kept)| self.columns.beats(kept, own));
            let bound = bounds.next().map(|(entry, _)| entry as u32);
            if bound.is_none() || depth > 1 && bounds.next().is_none() {
                self.rows.extend_from_slice(own);
                self.ways.extend(twins.iter().map(|offer| offer.2));
                self.ways_of_entry.push(self.ways.len());
                self.counts.push(twins.iter().map(|it| self.counts[it.2.1 as usize]).sum());
                self.beaten_by.push(bound);
            }
        }
    }

    /// The arcs of each path that has an entry's marks.
    fn paths(&self, entry: usize, mut visit: impl FnMut(&[usize])) {
        let (mut arcs, mut untried) = (Vec::new(), vec![self.ways_of_entry.get(entry)]);
        while let Some(ways) = untried.last_mut() {
            let Some((arc, next)) = ways.next().map(|way| self.ways[way]) else {
                untried.pop();
                continue;
            };
            arcs.truncate(untried.len() - 1);
            arcs.push(arc as usize);
            match next {
                0 => visit(&arcs),
                _ => untried.push(self.ways_of_entry.get(next as usize)),
            }
        }
    }
}

impl Lattice {
    /// Every path that no other beats, in the order of their labels. With them come those that
    /// only one of `winners` beats, which show a learner what makes each winner better.
    pub fn contenders(
        &self,
        order: &Order,
        winners: &[Path],
        control: &Control,
    ) -> Result<Vec<Path>> {
        let (entries, start) =
            self.sweep(order, if winners.is_empty() { 1 } else { 2 }, control)?;
        let dense = |path: &Path| {
            let mut row = vec![0; entries.columns.width];
            entries.columns.add(&mut row, path.marks.iter().copied());
            row
        };
        let winners = Vec::from_iter(winners.iter().map(dense));
        let is_winner = |entry: u32| winners.iter().any(|it| it == entries.row(entry as usize));
        let kept = Vec::from_iter(start.filter(|&it| entries.beaten_by[it].is_none_or(is_winner)));
        if kept.iter().map(|&entry| entries.counts[entry]).sum::<f64>() > MAX_CANDIDATES as f64 {
            return Err(too_large!("over {MAX_CANDIDATES} of its candidates could win or tie"));
        }
        let mut paths = Vec::new();
        for entry in kept {
            entries.paths(entry, |arcs| paths.push(self.path(arcs, 0.0)));
        }
        paths.sort_unstable_by(|a, b| a.labels.cmp(&b.labels));
        Ok(paths)
    }

    /// The entries of all states, and which of them are the first state's.
    fn sweep(
        &self,
        order: &Order,
        depth: usize,
        control: &Control,
    ) -> Result<(Entries, Range<usize>)> {
        let columns = Columns::new(self, order);
        let mut entries = Entries {
            rows: vec![0; columns.width],
            columns,
            ways: Vec::new(),
            ways_of_entry: Spans::default(),
            counts: vec![1.0],
            beaten_by: vec![None],
            comparisons: 0,
        };
        entries.ways_of_entry.push(0);
        let mut of_state = vec![0..1; self.end() + 1];
        let (mut rows, mut offers) = (Vec::new(), Vec::new());
        let most_comparisons = control.budget.saturating_mul(COMPARISONS_PER_CANDIDATE);
        for state in (0..self.end()).rev() {
            rows.clear();
            offers.clear();
            for arc in self.arcs_of_state.get(state) {
                for next in of_state[self.target(arc)].clone() {
                    let at = rows.len();
                    rows.extend_from_slice(entries.row(next));
                    entries.columns.add(&mut rows[at..], self.marks(arc).iter());
                    let penalty = entries.columns.penalty(&rows[at..]);
                    offers.push((penalty, at, (arc as u32, next as u32)));
                }
                if entries.rows.len() + rows.len() > MAX_CELLS
                    || entries.comparisons + offers.len() * offers.len() / 64 > most_comparisons
                {
                    return Err(too_large!(
                        "too many of its candidates could win to compare them all"
                    ));
                }
            }
            let first = entries.counts.len();
            entries.merge(&rows, &mut offers, depth);
            of_state[state] = first..entries.counts.len();
            if state % 256 == 255 || offers.len() > 1000 {
                control.check("comparing candidates", 0, None)?;
            }
        }
        Ok((entries, of_state.swap_remove(0)))
    }
}

/// Drops each loser whose difference from the winner is the sum of two smaller ones, as that of two
/// edits far apart is.
pub fn drop_entailed(paths: &mut Vec<Path>, winner: &Path) {
    let marked = paths.iter().chain([winner]).flat_map(|path| &path.marks).map(|mark| mark.0);
    let marked = IndexSet::<usize>::from_iter(marked);
    let difference = |path: &Path| {
        let mut row = vec![0; marked.len()];
        for (path, sign) in [(path, 1), (winner, -1)] {
            for (constraint, count) in &path.marks {
                row[marked.get_index_of(constraint).unwrap_or(0)] += sign * *count as i32;
            }
        }
        row
    };
    let size = |row: &[i32]| row.iter().map(|count| count.abs()).sum::<i32>();
    let rows = Vec::from_iter(paths.iter().map(difference));
    let all = HashSet::from_iter(rows.iter().map(Vec::as_slice));
    let mut smallest_first = Vec::from_iter(0..rows.len());
    smallest_first.sort_by_cached_key(|&at| size(&rows[at]));
    let (mut is_kept, mut parts, mut rest) = (vec![false; rows.len()], Vec::new(), Vec::new());
    for at in smallest_first {
        let (row, own) = (&rows[at], size(&rows[at]));
        let mut smaller = parts.iter().take(MOST_PARTS).filter(|&&(_, size)| size < own);
        is_kept[at] = !smaller.any(|&(part, _): &(&Vec<i32>, i32)| {
            rest.clear();
            rest.extend(row.iter().zip(part).map(|(whole, part)| whole - part));
            size(&rest) < own && all.contains(&rest[..])
        });
        parts.extend(is_kept[at].then_some((row, own)));
    }
    let mut is_kept = is_kept.into_iter();
    paths.retain(|_| is_kept.next().unwrap_or(true));
}
