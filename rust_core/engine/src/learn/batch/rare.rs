//! The marks of rare constraints: listing them, and their part in a pass over the data.

use std::sync::Arc;

use super::column_stats::{SUMS_PER_COLUMN, scramble};
use super::kernels::{Block, Pass, Visitor, add_marks};
use super::loss_terms::LossTerm;
use super::strips::{Chunk, Entry, Mark};
use super::structure::Structure;
use crate::optimize::{Blocks, LocalPart};
use crate::simd::{Kernel, LANES, Lanes, keep_lanes};
use crate::tableau::{Marks, Tableaux};

/// Gives a chunk the rare marks of the `contests` that it was packed from, and adds them to the
/// `stats`, as [`ColumnStats`](super::column_stats::ColumnStats) would.
///
/// Where no Hessian is taken, a mark that only the reference has is listed once for all its rivals.
pub fn list<M: Mark>(
    chunk: &mut Chunk<M>,
    tableaux: &Tableaux,
    contests: &[LossTerm],
    (structure, frequencies): (&Structure, &[f64]),
    stats: &mut [[f64; SUMS_PER_COLUMN]],
) {
    let (blocks, mut references) = (&*structure.blocks, Vec::new());
    let (mut ours, mut theirs) = (Rare::default(), Rare::default());
    // By constraint, the last contest in which a rival violated it.
    let mut seen_in = vec![usize::MAX; if structure.is_block_diagonal { 0 } else { stats.len() }];
    let entry = |cell: usize, (k, count): (usize, f64)| Entry {
        cell: cell as u32,
        constraint: k as u32,
        count: M::narrow(count),
    };
    chunk.entries.reserve(contests.len());
    for (number, contest) in contests.iter().enumerate() {
        let (lane, rivals) =
            (number % LANES, (0..contest.rival_count()).map(|it| contest.rival(it)));
        let reference = theirs.of(tableaux.marks(contest.reference()), blocks);
        let may_stand_alone = !structure.is_block_diagonal && !contest.is_part;
        if may_stand_alone {
            let marks = rivals.clone().flat_map(|parse| tableaux.marks(parse).iter());
            marks.for_each(|(k, _)| seen_in[k] = number);
        }
        let is_alone = |k: usize| may_stand_alone && seen_in[k] != number;
        references.extend(reference.iter().filter(|it| is_alone(it.0)).map(|it| entry(lane, it)));
        let first = chunk.entries.len();
        for (row, parse) in rivals.enumerate() {
            let frequency = if contest.tokens > 0.0 { frequencies[parse] } else { 0.0 };
            for (k, count) in ours.of(tableaux.marks(parse), blocks).minus(reference) {
                if !is_alone(k) {
                    chunk.entries.push(entry(row * LANES + lane, (k, count)));
                }
                let terms =
                    [frequency * count, count.abs(), count * count, count * scramble(parse)];
                stats[k].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
        }
        if may_stand_alone {
            // Entries of one parse that follow each other would each wait for the last one's sum.
            chunk.entries[first..].sort_by_key(Entry::constraint);
        }
        if lane + 1 == LANES || number + 1 == contests.len() {
            chunk.entries_of_block.push(chunk.entries.len());
            chunk.entries.append(&mut references);
            chunk.entries_of_block.push(chunk.entries.len());
        }
    }
}

/// Room for one parse's rare marks.
#[derive(Default)]
struct Rare(Vec<u32>, Vec<f64>);

impl Rare {
    #[inline(always)]
    fn of(&mut self, marks: Marks, blocks: &Blocks) -> Marks<'_> {
        let (Self(constraints, counts), mut length) = (self, 0);
        if counts.len() < marks.counts.len() {
            constraints.resize(marks.counts.len(), 0);
            counts.resize(marks.counts.len(), 0.0);
        }
        for (k, count) in marks.iter() {
            (constraints[length], counts[length]) = (k as u32, count);
            length += usize::from(blocks.place(k).is_ok());
        }
        Marks { constraints: &constraints[..length], counts: &counts[..length] }
    }
}

/// Σ probability × marks in one contest, for each of its rare constraints.
pub struct Means {
    by_constraint: Vec<f64>,
    /// Those that are not 0.
    pub found: Vec<(usize, f64)>,
}

impl Means {
    pub fn new(width: usize) -> Self {
        Self { by_constraint: vec![0.0; width], found: Vec::new() }
    }

    #[inline(always)]
    pub fn take<M: Mark>(&mut self, block: &Block<M>, entries: &[Entry<M>], per_odds: &Lanes) {
        let share = if block.is_pooled { 1.0 / LANES as f64 } else { 1.0 };
        for entry in entries {
            let probability = entry.of(block.odds) * per_odds.0[entry.lane()];
            self.by_constraint[entry.constraint()] += share * probability * entry.count();
        }
        self.found.clear();
        for k in entries.iter().map(Entry::constraint) {
            let mean = std::mem::take(&mut self.by_constraint[k]);
            if mean != 0.0 {
                self.found.push((k, mean));
            }
        }
    }
}

/// The Hessian's rows for the rare constraints.
pub struct LocalCovariances<'a, M>(pub Pass<'a, M>, pub &'a Arc<Blocks>);

struct LocalMoments {
    part: LocalPart,
    rare: Means,
    /// Of the common constraints: their means, and how far one row's marks are from those.
    means: Vec<Lanes>,
    deviations: Vec<Lanes>,
}

impl<M: Mark> Kernel for LocalCovariances<'_, M> {
    type Output = LocalPart;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> LocalPart {
        let Self(pass, blocks) = self;
        let zeros = vec![Lanes::ZERO; pass.weights.len()];
        let (part, rare) = (LocalPart::zeros(blocks.clone()), Means::new(blocks.places.len()));
        let mut moments = LocalMoments { part, rare, means: zeros.clone(), deviations: zeros };
        pass.sweep::<FMA>(&mut moments);
        moments.part
    }
}

impl<M: Mark> Visitor<M> for LocalMoments {
    #[inline(always)]
    fn visit<const FMA: bool>(&mut self, block: &Block<M>) {
        if block.entries.is_empty() {
            return;
        }
        let per_odds = Lanes::splat(1.0) / (block.reference + block.rivals);
        if !self.add_aligned::<FMA, M>(block, per_odds) {
            self.add_border::<FMA, M>(block, per_odds);
            self.add_blocks(block, per_odds);
        }
    }
}

impl LocalMoments {
    /// The usual case of an indexed lexicon, if it is that: eight pairs of candidates, each with a
    /// constraint of its own, which are side by side in the border too.
    #[inline(always)]
    fn add_aligned<const FMA: bool, M: Mark>(&mut self, block: &Block<M>, per_odds: Lanes) -> bool {
        let (Ok(entries), [odds]) = (<&[_; LANES]>::try_from(block.entries), block.odds) else {
            return false;
        };
        let place = |entry: &Entry<M>| self.part.blocks.place(entry.constraint()).unwrap_or(0);
        let first = place(&entries[0]);
        let is_aligned = |(lane, entry): (usize, &Entry<M>)| {
            (entry.lane(), place(entry)) == (lane, first + lane)
        };
        if !first.is_multiple_of(LANES) || !entries.iter().enumerate().all(is_aligned) {
            return false;
        }
        let counts = Lanes(std::array::from_fn(|lane| entries[lane].count()));
        let factor = block.tokens * *odds * per_odds * block.reference * per_odds * counts;
        let squares = self.part.diagonal[first..].iter_mut().zip((factor * counts).0);
        squares.for_each(|(cell, square)| *cell += square);
        let rows = Arc::make_mut(&mut self.part.border).rows_with(first);
        add_marks::<FMA, M>(rows, block.chunk.row(block.rows.start), factor);
        true
    }

    #[inline(always)]
    fn add_border<const FMA: bool, M: Mark>(&mut self, block: &Block<M>, per_odds: Lanes) {
        self.means.fill(Lanes::ZERO);
        for (odds, row) in block.odds.iter().zip(block.rows.clone()) {
            add_marks::<FMA, M>(&mut self.means, block.chunk.row(row), *odds * per_odds);
        }
        for mean in &mut self.means {
            *mean = Lanes::ZERO - block.pool(*mean);
            keep_lanes();
        }
        let (border, mut latest) = (Arc::make_mut(&mut self.part.border), None);
        for entry in block.entries {
            if latest.replace(entry.row()) != Some(entry.row()) {
                self.deviations.copy_from_slice(&self.means);
                let row = block.chunk.row(block.rows.start + entry.row());
                add_marks::<FMA, M>(&mut self.deviations, row, Lanes::splat(1.0));
            }
            let (lane, Ok(i)) = (entry.lane(), self.part.blocks.place(entry.constraint())) else {
                continue;
            };
            let factor =
                block.tokens.0[lane] * per_odds.0[lane] * entry.of(block.odds) * entry.count();
            for (cell, deviation) in border.rows_with(i).iter_mut().zip(&self.deviations) {
                cell.0[i % LANES] += factor * deviation.0[lane];
                keep_lanes();
            }
        }
    }

    #[inline(always)]
    fn add_blocks<M: Mark>(&mut self, block: &Block<M>, per_odds: Lanes) {
        let mut add = |a: usize, b: usize, product: f64| {
            if let (Ok(i), Ok(j)) = (self.part.blocks.place(a), self.part.blocks.place(b)) {
                *self.part.cell(i, j) += product;
            }
        };
        for (entries, tokens) in block.contests() {
            for parse in entries.chunk_by(|a, b| a.cell == b.cell) {
                let lane = parse[0].lane();
                let factor = block.tokens.0[lane] * per_odds.0[lane] * parse[0].of(block.odds);
                for (at, a) in parse.iter().enumerate() {
                    for b in &parse[..=at] {
                        add(a.constraint(), b.constraint(), factor * a.count() * b.count());
                    }
                }
            }
            self.rare.take(block, entries, &per_odds);
            for (at, &(a, ours)) in self.rare.found.iter().enumerate() {
                self.rare.found[..=at].iter().for_each(|&(b, it)| add(a, b, -tokens * ours * it));
            }
        }
    }
}
