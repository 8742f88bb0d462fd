//! The loss's second derivatives: Σ tokens × the covariance of marks within each contest.

use super::kernels::{Block, Pass, Visitor, add_marks};
use super::rare::Means;
use super::strips::Mark;
use super::triangle::Triangle;
use crate::simd::{Kernel, LANES, Lanes};

/// The diagonal. It leaves out contests with negative tokens, so that it can precondition.
pub struct Variances<'a, M>(pub Pass<'a, M>);

struct Squares {
    sums: Vec<Lanes>,
    means: Vec<Lanes>,
    rare_sums: Vec<f64>,
    rare_means: Means,
}

impl<M: Mark> Kernel for Variances<'_, M> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Vec<f64> {
        let zeros = vec![Lanes::ZERO; self.0.weights.len()];
        let (rare_sums, rare_means) = (self.0.zeros(), Means::new(self.0.rare_weights.len()));
        let mut squares = Squares { sums: zeros.clone(), means: zeros, rare_sums, rare_means };
        self.0.sweep::<FMA>(&mut squares);
        self.0.by_constraint(&squares.sums, squares.rare_sums)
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
        let spread = tokens * block.rivals * per_odds * block.reference * per_odds;
        for entry in block.references {
            self.rare_sums[entry.constraint()] += spread.0[entry.lane()] * entry.count().powi(2);
        }
        for (entries, whole) in block.contests().filter(|contest| contest.1 > 0.0) {
            for entry in entries {
                let expected =
                    entry.of(block.odds) * per_odds.0[entry.lane()] * tokens.0[entry.lane()];
                self.rare_sums[entry.constraint()] += expected * entry.count().powi(2);
            }
            self.rare_means.take(block, entries, &per_odds);
            self.rare_means.found.iter().for_each(|&(k, it)| self.rare_sums[k] -= whole * it * it);
        }
    }
}

/// How the products of each candidate's marks are taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Products {
    /// Strip by strip, for eight candidates at once. Rows are left out in which every rival has
    /// less than `cutoff` of the rivals' odds.
    Dense { cutoff: f64 },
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
        let mut moments = Moments {
            products: self.1,
            triangle: Triangle::new(width),
            means: vec![Lanes::ZERO; width],
            odds: Vec::new(),
            unspent: Lanes::splat(0.5),
            strips: Vec::new(),
            marks: Vec::new(),
            violated: vec![0; width + 1],
        };
        self.0.sweep::<FMA>(&mut moments);
        moments.triangle.finish()
    }
}

struct Moments {
    products: Products,
    triangle: Triangle,
    means: Vec<Lanes>,
    odds: Vec<Lanes>,
    /// The odds, in cutoffs, of the rivals that have been passed over.
    unspent: Lanes,
    /// The means that are not 0, with their constraints.
    strips: Vec<(usize, Lanes)>,
    /// One candidate's marks, and their positions in its row.
    marks: Vec<(usize, f64)>,
    violated: Vec<usize>,
}

impl<M: Mark> Visitor<M> for Moments {
    #[inline(always)]
    fn visit<const FMA: bool>(&mut self, block: &Block<M>) {
        match (self.products, block.odds) {
            (Products::Dense { .. }, [odds]) => {
                let per_odds = Lanes::splat(1.0) / (block.reference + block.rivals);
                let variance = *odds * per_odds * block.reference * per_odds;
                let row = block.chunk.row(block.rows.start);
                return self.triangle.add_row(row, block.tokens * variance);
            }
            (Products::Dense { cutoff }, _) => self.add_rows::<FMA, M>(block, cutoff),
            (Products::Sparse { cutoff }, _) => self.add_candidates(block, cutoff),
        }
        self.subtract_means(block);
    }
}

impl Moments {
    #[inline(always)]
    fn add_rows<const FMA: bool, M: Mark>(&mut self, block: &Block<M>, cutoff: f64) {
        let per_odds = Lanes::splat(1.0) / (block.reference + block.rivals);
        let least = block.rivals * Lanes::splat(cutoff);
        for (odds, row) in block.odds.iter().zip(block.rows.clone()) {
            if odds.above(least) != 0 {
                let (row, probability) = (block.chunk.row(row), *odds * per_odds);
                add_marks::<FMA, M>(&mut self.means, row, probability);
                self.triangle.add_row(row, block.tokens * probability);
            }
        }
    }

    #[inline(always)]
    fn add_candidates<M: Mark>(&mut self, block: &Block<M>, cutoff: f64) {
        let per_odds = Lanes::splat(1.0) / (block.reference + self.thin(block, cutoff));
        for (odds, row) in self.odds.iter().zip(block.rows.clone()) {
            let (row, probability) = (block.chunk.row(row), *odds * per_odds);
            let mut lanes = probability.above(Lanes::ZERO);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                lanes &= lanes - 1;
                // Every position is written, and overwritten if its mark is 0: a branch would be
                // mispredicted.
                let (violated, mut count) = (&mut self.violated[..], 0);
                for (position, strip) in row.marks.iter().enumerate() {
                    violated[count] = position;
                    count += usize::from(strip[lane] != M::default());
                }
                let (means, probability) = (&mut self.means[..], probability.0[lane]);
                self.marks.clear();
                self.marks.extend(violated[..count].iter().map(|&position| {
                    let k = row.constraints[position] as usize;
                    let marks: f64 = row.marks[position][lane].into();
                    means[k].0[lane] += probability * marks;
                    (k, marks)
                }));
                self.triangle.add_candidate(&self.marks, block.tokens.0[lane] * probability);
            }
        }
    }

    /// Also empties them for the next block.
    #[inline(always)]
    fn subtract_means<M: Mark>(&mut self, block: &Block<M>) {
        self.strips.clear();
        let mut count = 0;
        for (k, mean) in self.means.iter_mut().enumerate() {
            let lanes = mean.map(f64::abs).above(Lanes::ZERO);
            if lanes != 0 {
                count += lanes.count_ones() as usize;
                self.strips.push((k, block.pool(std::mem::take(mean))));
            }
        }
        // Among many constraints, each contest has its own few.
        if count > self.means.len().min(3 * self.strips.len()) {
            return self.triangle.add_strips(&self.strips, Lanes::ZERO - block.tokens);
        }
        for lane in 0..LANES {
            let own = self.strips.iter().map(|(k, mean)| (*k, mean.0[lane]));
            self.marks.clear();
            self.marks.extend(own.filter(|mark| mark.1 != 0.0));
            self.triangle.add_candidate(&self.marks, -block.tokens.0[lane]);
        }
    }

    /// Takes the block's odds, with rivals under a `share` of them sampled, and gives their total.
    #[inline(always)]
    fn thin<M: Mark>(&mut self, block: &Block<M>, share: f64) -> Lanes {
        self.odds.clear();
        self.odds.extend_from_slice(block.odds);
        if share == 0.0 {
            return block.rivals;
        }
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
}
