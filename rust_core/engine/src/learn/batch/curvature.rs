//! The loss's second derivatives: Σ tokens × the covariance of marks within each contest.

use super::kernels::{Block, Pass, Visitor, add_marks, totals};
use super::strips::{Mark, Row};
use crate::simd::{Kernel, LANES, Lanes, keep_lanes};

/// Past this many constraints, a vector for each pair of them would not fit the cache.
const WIDE: usize = 160;
/// Up to this many constraints, a long contest's rows are taken in batches, zeros and all.
const NARROW: usize = 32;
const BATCH: usize = 8;
/// Many rivals in a long contest have less than this share of the rivals' odds, and add nothing.
const NEGLIGIBLE: f64 = 1e-14;

/// The diagonal. It leaves out contests with negative tokens, so that it can precondition.
pub struct Variances<'a, M>(pub Pass<'a, M>);

struct Squares {
    sums: Vec<Lanes>,
    means: Vec<Lanes>,
}

impl<M: Mark> Kernel for Variances<'_, M> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Vec<f64> {
        let zeros = vec![Lanes::ZERO; self.0.weights.len()];
        let mut squares = Squares { sums: zeros.clone(), means: zeros };
        self.0.sweep::<FMA>(&mut squares);
        totals(squares.sums)
    }
}

impl<M: Mark> Visitor<M> for Squares {
    #[inline(always)]
    fn visit<const FMA: bool>(&mut self, block: &Block<M>) {
        let tokens = block.tokens.max(Lanes::ZERO);
        let per_odds = Lanes::splat(1.0) / (block.reference + block.rivals);
        for (odds, row) in block.odds.iter().zip(block.rows.clone()) {
            for (k, marks) in block.chunk.row(row).strips() {
                let expected = marks * (*odds * per_odds);
                self.means[k] = self.means[k] + expected;
                self.sums[k] = expected.mul_add::<FMA>(marks * tokens, self.sums[k]);
            }
        }
        for row in block.rows.clone() {
            for &k in block.chunk.row(row).constraints {
                let mean = std::mem::take(&mut self.means[k as usize]);
                let mean = if mean == Lanes::ZERO { continue } else { block.pool(mean) };
                self.sums[k as usize] = self.sums[k as usize] - mean * mean * tokens;
            }
        }
    }
}

/// How the products of each candidate's marks are taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Products {
    /// Strip by strip, for eight candidates at once.
    Dense,
    /// One candidate at a time, skipping zeros. Rivals with less than `cutoff` of the rivals' odds
    /// take turns to stand for each other. The result is still a covariance, so it stays positive,
    /// and flat wherever the true one is.
    Sparse { cutoff: f64 },
}

/// The lower triangle, row by row.
pub struct Covariances<'a, M>(pub Pass<'a, M>, pub Products);

impl<M: Mark> Kernel for Covariances<'_, M> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Vec<f64> {
        let width = self.0.weights.len();
        let cells = width * (width + 1) / 2;
        let mut moments = Moments {
            products: self.1,
            in_lanes: vec![Lanes::ZERO; if width > WIDE { 0 } else { cells }],
            summed: vec![0.0; cells],
            means: vec![Lanes::ZERO; width],
            odds: Vec::new(),
            batch: Vec::new(),
            unspent: Lanes::splat(0.5),
            strips: vec![Lanes::ZERO; width],
            present: Vec::new(),
            marks: Vec::new(),
            violated: vec![0; width + 1],
        };
        self.0.sweep::<FMA>(&mut moments);
        for (cell, lanes) in moments.summed.iter_mut().zip(moments.in_lanes) {
            *cell += lanes.sum();
        }
        moments.summed
    }
}

struct Moments {
    products: Products,
    /// The triangle, in two parts that are added at the end.
    in_lanes: Vec<Lanes>,
    summed: Vec<f64>,
    means: Vec<Lanes>,
    odds: Vec<Lanes>,
    /// By constraint, its strips in a batch of rows.
    batch: Vec<[Lanes; BATCH]>,
    /// The odds, in cutoffs, of the rivals that have been passed over.
    unspent: Lanes,
    /// By constraint, the strips whose products are to be added, and which of them are not 0.
    strips: Vec<Lanes>,
    present: Vec<usize>,
    /// One candidate's marks, and their positions in its row.
    marks: Vec<(usize, f64)>,
    violated: Vec<usize>,
}

impl<M: Mark> Visitor<M> for Moments {
    #[inline(always)]
    fn visit<const FMA: bool>(&mut self, block: &Block<M>) {
        let per_odds = Lanes::splat(1.0) / (block.reference + self.thin(block));
        if let ([odds], Products::Dense) = (&self.odds[..], self.products) {
            let variance = *odds * per_odds * block.reference * per_odds;
            return self
                .add_row::<FMA, M>(block.chunk.row(block.rows.start), block.tokens * variance);
        }
        let is_batched =
            block.is_pooled && self.products == Products::Dense && self.means.len() <= NARROW;
        if is_batched {
            self.add_in_batches::<FMA, M>(block, per_odds);
        }
        for (position, row) in block.rows.clone().enumerate().filter(|_| !is_batched) {
            let (row, probability) = (block.chunk.row(row), self.odds[position] * per_odds);
            if self.products == Products::Dense {
                add_marks::<FMA, M>(&mut self.means, row, probability);
                self.add_row::<FMA, M>(row, block.tokens * probability);
                continue;
            }
            let mut lanes: u32 =
                (0..LANES).map(|lane| u32::from(probability.0[lane] > 0.0) << lane).sum();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                self.add_candidate(row, lane, probability.0[lane], block.tokens.0[lane]);
                lanes &= lanes - 1;
            }
        }
        std::mem::swap(&mut self.means, &mut self.strips);
        for (k, mean) in self.strips.iter_mut().enumerate() {
            if *mean != Lanes::ZERO {
                *mean = block.pool(*mean);
                self.present.push(k);
            }
        }
        self.add_strips::<FMA>(Lanes::ZERO - block.tokens);
    }
}

impl Moments {
    /// Takes the block's odds, with improbable rivals sampled, and gives their total.
    #[inline(always)]
    fn thin<M>(&mut self, block: &Block<M>) -> Lanes {
        self.odds.clear();
        self.odds.extend_from_slice(block.odds);
        let Products::Sparse { cutoff: share @ f64::MIN_POSITIVE.. } = self.products else {
            return block.rivals;
        };
        let cutoff = (block.rivals * Lanes::splat(share)).max(Lanes::splat(f64::MIN_POSITIVE));
        let (per_cutoff, mut total) = (Lanes::splat(1.0) / cutoff, Lanes::ZERO);
        for odds in &mut self.odds {
            let small = odds.zip(cutoff, |odds, cutoff| if odds < cutoff { odds } else { 0.0 });
            self.unspent = self.unspent + small * per_cutoff;
            let is_taken = self.unspent.map(|unspent| if unspent >= 1.0 { 1.0 } else { 0.0 });
            self.unspent = self.unspent - is_taken;
            *odds = *odds - small + is_taken * cutoff;
            total = total + *odds;
        }
        block.pool(total)
    }

    /// Each sum is loaded and stored once for a batch of rows, in place of once for each.
    #[inline(always)]
    fn add_in_batches<const FMA: bool, M: Mark>(&mut self, block: &Block<M>, per_odds: Lanes) {
        let least = block.rivals * Lanes::splat(NEGLIGIBLE);
        let mut rows = block.odds.iter().zip(block.rows.clone()).peekable();
        self.batch.resize(self.means.len(), [Lanes::ZERO; BATCH]);
        while rows.peek().is_some() {
            let (mut probabilities, mut place) = ([Lanes::ZERO; BATCH], 0);
            self.batch.fill([Lanes::ZERO; BATCH]);
            while place < BATCH
                && let Some((odds, row)) = rows.next()
            {
                if (*odds - least).max(Lanes::ZERO).sum() > 0.0 {
                    probabilities[place] = *odds * per_odds;
                    for (k, marks) in block.chunk.row(row).strips() {
                        self.batch[k][place] = marks;
                    }
                    place += 1;
                }
            }
            for (k, marks) in self.batch.iter().enumerate() {
                let (mut scaled, mut mean) = ([Lanes::ZERO; BATCH], self.means[k]);
                for place in 0..BATCH {
                    let expected = marks[place] * probabilities[place];
                    (scaled[place], mean) = (expected * block.tokens, mean + expected);
                    keep_lanes();
                }
                self.means[k] = mean;
                for (cell, other) in
                    self.in_lanes[k * (k + 1) / 2..][..=k].iter_mut().zip(&self.batch)
                {
                    let mut sum = *cell;
                    for place in 0..BATCH {
                        sum = scaled[place].mul_add::<FMA>(other[place], sum);
                    }
                    *cell = sum;
                    keep_lanes();
                }
            }
        }
    }

    #[inline(always)]
    fn add_row<const FMA: bool, M: Mark>(&mut self, row: Row<M>, factor: Lanes) {
        for (k, marks) in row.strips() {
            self.strips[k] = marks;
        }
        self.present.extend(row.constraints.iter().map(|&k| k as usize));
        self.add_strips::<FMA>(factor);
    }

    #[inline(always)]
    fn add_candidate<M: Mark>(&mut self, row: Row<M>, lane: usize, probability: f64, tokens: f64) {
        // Every position is written, and overwritten if its mark is 0: a branch would be mispredicted.
        let (violated, mut count) = (&mut self.violated[..], 0);
        for (position, strip) in row.marks.iter().enumerate() {
            violated[count] = position;
            count += usize::from(strip[lane] != M::default());
        }
        self.marks.clear();
        for &position in &violated[..count] {
            let (k, marks) = (row.constraints[position] as usize, row.marks[position][lane].into());
            self.marks.push((k, marks));
            self.means[k].0[lane] += probability * marks;
            let cells = &mut self.summed[k * (k + 1) / 2..];
            for &(j, other) in &self.marks {
                cells[j] += tokens * probability * marks * other;
            }
        }
    }

    /// Adds the products of `strips`, and empties them.
    #[inline(always)]
    fn add_strips<const FMA: bool>(&mut self, factor: Lanes) {
        let (strips, present) = (&mut self.strips[..], &self.present[..]);
        for (position, &k) in present.iter().enumerate() {
            let (first, scaled) = (k * (k + 1) / 2, strips[k] * factor);
            if self.in_lanes.is_empty() {
                for &j in &present[..=position] {
                    self.summed[first + j] += (scaled * strips[j]).sum();
                }
            } else if 2 * present.len() > strips.len() {
                for (cell, other) in self.in_lanes[first..=first + k].iter_mut().zip(&*strips) {
                    *cell = scaled.mul_add::<FMA>(*other, *cell);
                    // Or the compiler vectorises across cells too, and spends its time shuffling.
                    keep_lanes();
                }
            } else {
                for &j in &present[..=position] {
                    let cell = &mut self.in_lanes[first + j];
                    *cell = scaled.mul_add::<FMA>(strips[j], *cell);
                }
            }
        }
        self.present.drain(..).for_each(|k| strips[k] = Lanes::ZERO);
    }
}
