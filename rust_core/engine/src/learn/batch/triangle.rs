//! Σ factor × marks × marks, for each pair of constraints: the sums that a Hessian is made of.

use super::strips::{Mark, Row};
use crate::products::{BATCH, add_products, first_cell, stride};
use crate::simd::{Lanes, keep_lanes};

pub struct Triangle {
    width: usize,
    /// The lower triangle, row by row.
    cells: Vec<f64>,
    /// Fairly full rows wait here, zeros and all, to be multiplied together; and their factors.
    batch: Vec<Lanes>,
    factors: Vec<Lanes>,
    /// Scratch space for one row.
    strips: Vec<(usize, Lanes)>,
}

impl Triangle {
    pub fn new(width: usize) -> Self {
        let cells = vec![0.0; first_cell(width)];
        Self { width, cells, batch: Vec::new(), factors: Vec::new(), strips: Vec::new() }
    }

    #[inline(always)]
    pub fn finish(mut self) -> Vec<f64> {
        self.multiply_batch();
        self.cells
    }

    #[inline(always)]
    pub fn add_row<M: Mark>(&mut self, row: Row<M>, factor: Lanes) {
        if self.is_worth_batching(row.marks.len()) {
            return self.enter(row.marks.len(), row.strips(), factor);
        }
        let mut strips = std::mem::take(&mut self.strips);
        strips.clear();
        strips.extend(row.strips());
        self.multiply(&strips, factor);
        self.strips = strips;
    }

    /// `strips` are in rising order of constraint.
    #[inline(always)]
    pub fn add_strips(&mut self, strips: &[(usize, Lanes)], factor: Lanes) {
        if self.is_worth_batching(strips.len()) {
            self.enter(strips.len(), strips.iter().copied(), factor);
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
        4 * strips > self.width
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
    fn enter(&mut self, count: usize, strips: impl Iterator<Item = (usize, Lanes)>, factor: Lanes) {
        let (stride, start) = (stride(self.width), self.factors.len() * stride(self.width));
        if self.batch.len() == start {
            self.batch.resize(start + stride, Lanes::ZERO);
        }
        let row = &mut self.batch[start..][..self.width];
        if count < self.width {
            row.fill(Lanes::ZERO);
        }
        for (k, marks) in strips {
            row[k] = marks;
            keep_lanes();
        }
        self.factors.push(factor);
        if self.factors.len() == BATCH {
            self.multiply_batch();
        }
    }

    #[inline(always)]
    fn multiply_batch(&mut self) {
        if !self.factors.is_empty() {
            add_products(&mut self.cells, self.width, &self.batch, &self.factors);
        }
        self.factors.clear();
    }
}
