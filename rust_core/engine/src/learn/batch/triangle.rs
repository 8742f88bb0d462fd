//! Σ factor × marks × marks, for each pair of constraints: the sums that a Hessian is made of.

use super::strips::{Mark, Row};
use crate::simd::{Lanes, keep_lanes};

/// Fairly full rows are multiplied so many at a time, zeros and all. Each sum is then loaded and
/// stored once for them all.
const BATCH: usize = 16;

pub struct Triangle {
    width: usize,
    /// The lower triangle, row by row.
    cells: Vec<f64>,
    /// By constraint, its strips in the rows that wait; their factors; and how many they are.
    batch: Vec<[Lanes; BATCH]>,
    factors: [Lanes; BATCH],
    waiting: usize,
    /// Scratch space: one constraint's products with the others, and one row's strips.
    products: Vec<Lanes>,
    strips: Vec<(usize, Lanes)>,
}

#[inline(always)]
fn first_cell(k: usize) -> usize {
    k * (k + 1) / 2
}

impl Triangle {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            cells: vec![0.0; first_cell(width)],
            batch: Vec::new(),
            factors: [Lanes::ZERO; BATCH],
            waiting: 0,
            products: vec![Lanes::ZERO; width],
            strips: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn finish<const FMA: bool>(mut self) -> Vec<f64> {
        if self.waiting > 0 {
            self.multiply_batch::<FMA>();
        }
        self.cells
    }

    #[inline(always)]
    pub fn add_row<const FMA: bool, M: Mark>(&mut self, row: Row<M>, factor: Lanes) {
        if self.is_worth_batching(row.marks.len()) {
            return self.enter::<FMA>(row.marks.len(), row.strips(), factor);
        }
        let mut strips = std::mem::take(&mut self.strips);
        strips.clear();
        strips.extend(row.strips());
        self.multiply(&strips, factor);
        self.strips = strips;
    }

    /// `strips` are in rising order of constraint.
    #[inline(always)]
    pub fn add_strips<const FMA: bool>(&mut self, strips: &[(usize, Lanes)], factor: Lanes) {
        if self.is_worth_batching(strips.len()) {
            self.enter::<FMA>(strips.len(), strips.iter().copied(), factor);
        } else {
            self.multiply(strips, factor);
        }
    }

    /// And so are `marks`.
    #[inline(always)]
    pub fn add_candidate(&mut self, marks: &[(usize, f64)], factor: f64) {
        for (position, &(k, count)) in marks.iter().enumerate() {
            let (cells, scaled) = (&mut self.cells[first_cell(k)..], factor * count);
            marks[..=position].iter().for_each(|&(j, other)| cells[j] += scaled * other);
        }
    }

    #[inline(always)]
    fn is_worth_batching(&self, strips: usize) -> bool {
        3 * strips > self.width
    }

    #[inline(always)]
    fn multiply(&mut self, strips: &[(usize, Lanes)], factor: Lanes) {
        for (position, &(k, marks)) in strips.iter().enumerate() {
            let (cells, scaled) = (&mut self.cells[first_cell(k)..], marks * factor);
            for &(j, other) in &strips[..=position] {
                cells[j] += (scaled * other).sum();
            }
        }
    }

    #[inline(always)]
    fn enter<const FMA: bool>(
        &mut self,
        count: usize,
        strips: impl Iterator<Item = (usize, Lanes)>,
        factor: Lanes,
    ) {
        if self.batch.is_empty() {
            self.batch = vec![[Lanes::ZERO; BATCH]; self.width];
        }
        let (batch, place) = (&mut self.batch[..], self.waiting % BATCH);
        if count < self.width {
            for strips in &mut *batch {
                strips[place] = Lanes::ZERO;
                keep_lanes();
            }
        }
        for (k, marks) in strips {
            batch[k][place] = marks;
        }
        (self.factors[place], self.waiting) = (factor, place + 1);
        if self.waiting == BATCH {
            self.multiply_batch::<FMA>();
        }
    }

    #[inline(always)]
    fn multiply_batch<const FMA: bool>(&mut self) {
        self.factors[std::mem::take(&mut self.waiting)..].fill(Lanes::ZERO);
        let (batch, products) = (&self.batch[..], &mut self.products[..]);
        for (k, marks) in batch.iter().enumerate() {
            let mut scaled = [Lanes::ZERO; BATCH];
            for place in 0..BATCH {
                scaled[place] = marks[place] * self.factors[place];
            }
            for (product, other) in products[..=k].iter_mut().zip(batch) {
                let (mut even, mut odd) = (scaled[0] * other[0], scaled[1] * other[1]);
                for pair in 1..BATCH / 2 {
                    even = scaled[2 * pair].mul_add::<FMA>(other[2 * pair], even);
                    odd = scaled[2 * pair + 1].mul_add::<FMA>(other[2 * pair + 1], odd);
                }
                *product = even + odd;
                // Or the compiler vectorises across cells too, and spends its time shuffling.
                keep_lanes();
            }
            // In the loop above, summing would quarter the width of its vectors.
            for (cell, product) in self.cells[first_cell(k)..].iter_mut().zip(&products[..=k]) {
                *cell += product.sum();
                keep_lanes();
            }
        }
    }
}
