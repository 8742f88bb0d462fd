//! Solving and inverting a [`Hessian`]. The blocks are eliminated first, as L D Lᵀ, and Cholesky's
//! method then takes what is left among the common coordinates: the Schur complement.

use std::sync::Arc;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::cholesky::llt::{inverse, solve};
use faer::prelude::default;
use faer::{Mat, MatMut, MatRef, Par};

use super::hessian::{Hessian, LocalPart};
use crate::products::first_cell;
use crate::simd::{LANES, dot};

/// Of a Hessian's rows and columns for the free coordinates.
pub struct Factor {
    /// How many common coordinates there are, the places of the free ones, and the scales that
    /// give the complement a diagonal of about 1.
    width: usize,
    free: Vec<usize>,
    scales: Vec<f64>,
    lower: Vec<f64>,
    /// Here `diagonal` is D⁻¹, with 0 for what is not free, `below` is L, and `border` is L⁻¹ × it.
    local: Option<LocalPart>,
}

impl Hessian {
    /// With `diagonal` in place of its own. `None` unless it is then positive definite.
    pub fn factor(&self, is_free: &[bool], diagonal: &[f64]) -> Option<Factor> {
        let local = match &self.local {
            Some(part) => Some(part.eliminated(is_free, diagonal)?),
            None => None,
        };
        let coordinate = |i: usize| local.as_ref().map_or(i, |it| it.blocks.common[i]);
        let width = self.dense.nrows();
        let free = Vec::from_iter((0..width).filter(|&i| is_free[coordinate(i)]));
        let own = |i: usize| diagonal[coordinate(i)];
        let scales = Vec::from_iter(free.iter().map(|&i| own(i).sqrt().recip()));
        let taken = local.as_ref().map(|it| it.border.products(&it.diagonal));
        let size = free.len();
        let mut lower = vec![0.0; size * size];
        for (j, &k) in free.iter().enumerate() {
            let (ours, theirs) = (&mut lower[j * size..][..size], self.dense.col_as_slice(k));
            (j..size).for_each(|i| ours[i] = theirs[free[i]] * scales[i] * scales[j]);
            ours[j] = own(k) * scales[j] * scales[j];
            if let Some(taken) = &taken {
                let cell = |i: usize| taken[first_cell(free[i]) + k] * scales[i] * scales[j];
                (j..size).for_each(|i| ours[i] -= cell(i));
            }
        }
        let matrix = MatMut::from_column_major_slice_mut(&mut lower, size, size);
        let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(size, SEQ, default()));
        cholesky_in_place(matrix, default(), SEQ, MemStack::new(&mut memory), default()).ok()?;
        Some(Factor { width, free, scales, lower, local })
    }
}

const SEQ: Par = Par::Seq;

impl LocalPart {
    fn eliminated(&self, is_free: &[bool], diagonal: &[f64]) -> Option<Self> {
        let blocks = &self.blocks;
        let (mut reciprocals, mut below) = (vec![0.0; blocks.local.len()], self.below.clone());
        let mut border = self.border.clone();
        for (i, &k) in blocks.local.iter().enumerate() {
            let (row, mut pivot) = (blocks.row(i), diagonal[k]);
            let first = i - row.len();
            // The row holds L × D until it is complete.
            for j in 0..row.len() {
                let (theirs, ours) = (blocks.row(first + j), row.start..row.start + j);
                below[row.start + j] -= dot(&below[theirs], &below[ours]);
            }
            for (j, cell) in (first..).zip(&mut below[row]) {
                let share = if is_free[k] { *cell * reciprocals[j] } else { 0.0 };
                pivot -= share * std::mem::replace(cell, share);
                let earlier = Vec::from_iter(border.row(j));
                let ours = Arc::make_mut(&mut border).rows_with(i).iter_mut().zip(earlier);
                ours.for_each(|(cell, earlier)| cell.0[i % LANES] -= share * earlier);
            }
            if is_free[k] & (pivot <= 0.0 || pivot.is_nan()) {
                return None;
            }
            reciprocals[i] = if is_free[k] { pivot.recip() } else { 0.0 };
        }
        Some(Self { blocks: blocks.clone(), diagonal: reciprocals, below, border })
    }

    fn pairs(&self) -> impl DoubleEndedIterator<Item = (usize, usize, f64)> {
        let pairs = self.blocks.pairs.iter().zip(&self.below);
        pairs.map(|(&[i, j], &cell)| (i as usize, j as usize, cell))
    }

    /// Column `i` of L⁻¹, from there to the end of its block.
    fn inverse_column(&self, i: usize) -> Vec<f64> {
        let mut column = vec![1.0];
        for later in i + 1..self.blocks.block(i).end {
            let end = self.blocks.row(later).end;
            column.push(-dot(&self.below[end - column.len()..end], &column));
        }
        column
    }
}

impl Factor {
    /// Multiplies by the inverse. Coordinates that are not free become 0.
    pub fn solve(&self, vector: &mut [f64]) {
        let Some(part) = &self.local else { return self.solve_common(vector) };
        let [mut common, mut local] = part.split(vector);
        part.pairs().for_each(|(i, j, cell)| local[i] -= cell * local[j]);
        let scaled = Vec::from_iter(local.iter().zip(&part.diagonal).map(|(a, b)| a * b));
        part.border.add_transpose_times(-1.0, &scaled, &mut common);
        self.solve_common(&mut common);
        part.border.add_times(-1.0, &common, &mut local);
        local.iter_mut().zip(&part.diagonal).for_each(|(it, reciprocal)| *it *= reciprocal);
        part.pairs().rev().for_each(|(i, j, cell)| local[j] -= cell * local[i]);
        part.join(&common, &local, vector);
    }

    fn solve_common(&self, vector: &mut [f64]) {
        let scaled = self.free.iter().zip(&self.scales);
        let mut solution = Vec::from_iter(scaled.clone().map(|(&i, scale)| vector[i] * scale));
        let column = MatMut::from_column_major_slice_mut(&mut solution, self.free.len(), 1);
        solve::solve_in_place(self.lower(), column, SEQ, MemStack::new(&mut []));
        vector.fill(0.0);
        scaled.zip(solution).for_each(|((&i, scale), it)| vector[i] = it * scale);
    }

    fn lower(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.lower, self.free.len(), self.free.len())
    }

    pub fn inverse(self) -> Inverse {
        let size = self.free.len();
        let mut memory = MemBuffer::new(inverse::inverse_scratch::<f64>(size, SEQ));
        let (mut scaled, mut common) = (Mat::zeros(size, size), Mat::zeros(self.width, self.width));
        inverse::inverse(scaled.as_mut(), self.lower(), SEQ, MemStack::new(&mut memory));
        for (j, &b) in self.free.iter().enumerate() {
            for (i, &a) in self.free.iter().enumerate().skip(j) {
                let cell = scaled[(i, j)] * self.scales[i] * self.scales[j];
                (common[(a, b)], common[(b, a)]) = (cell, cell);
            }
        }
        Inverse { factor: self, common }
    }
}

/// Its cells are worked out on request. They are 0 for coordinates that are not free.
pub struct Inverse {
    pub factor: Factor,
    /// Among the common coordinates.
    pub common: Mat<f64>,
}

/// One column of an [`Inverse`].
pub struct Column<'a> {
    inverse: &'a Inverse,
    /// Its cells in the common rows.
    common: Vec<f64>,
    /// Its place in `local`, and its column of L⁻¹.
    own: Option<(usize, Vec<f64>)>,
}

impl Inverse {
    pub fn diagonal(&self) -> Vec<f64> {
        let common = Vec::from_iter(self.common.diagonal().column_vector().iter().copied());
        let Some(part) = &self.factor.local else { return common };
        let mut local = part.border.squares(&self.common);
        local.iter_mut().zip(&part.diagonal).for_each(|(it, own)| *it = own + *it * own * own);
        // That holds for the last in each block, and most blocks have no other.
        for (i, &k) in part.blocks.local.iter().enumerate().rev().skip(1) {
            if !part.blocks.row(i + 1).is_empty() {
                local[i] = self.column(k).at(k);
            }
        }
        let mut all = vec![0.0; part.blocks.places.len()];
        part.join(&common, &local, &mut all);
        all
    }

    pub fn column(&self, k: usize) -> Column<'_> {
        let (common, own) = match self.place(k) {
            Err(i) => (self.common.col_as_slice(i).to_vec(), None),
            Ok((part, i)) => {
                let (shares, own) = Self::parts(part, i);
                let cell = |j| dot(self.common.col_as_slice(j), &shares);
                ((0..shares.len()).map(cell).collect(), Some((i, own)))
            }
        };
        Column { inverse: self, common, own }
    }

    fn place(&self, k: usize) -> Result<(&LocalPart, usize), usize> {
        self.factor.local.as_ref().map_or(Err(k), |part| Ok((part, part.blocks.place(k)?)))
    }

    /// How a local coordinate follows each common one, and its column of L⁻¹.
    fn parts(part: &LocalPart, i: usize) -> (Vec<f64>, Vec<f64>) {
        let (own, mut shares) = (part.inverse_column(i), vec![0.0; part.blocks.common.len()]);
        for (row, factor) in (i..).zip(&own) {
            let cells = shares.iter_mut().zip(part.border.row(row));
            cells.for_each(|(share, cell)| *share -= factor * part.diagonal[row] * cell);
        }
        (shares, own)
    }
}

impl Column<'_> {
    pub fn at(&self, k: usize) -> f64 {
        let (part, i) = match self.inverse.place(k) {
            Ok(place) => place,
            Err(i) => return self.common[i],
        };
        let (shares, theirs) = Inverse::parts(part, i);
        let within = self.own.as_ref().map_or(0.0, |(j, ours)| {
            let rows = i.max(*j)..(i + theirs.len()).min(j + ours.len());
            rows.map(|row| ours[row - j] * part.diagonal[row] * theirs[row - i]).sum()
        });
        dot(&shares, &self.common) + within
    }
}
