//! A symmetric matrix with a dense part, a block-diagonal part, and the border between them.
//!
//! Coordinates that each meet only a few others of their kind are *local*, and the rest *common*.
//! Time and memory then grow in proportion to the local ones, as with a weight for each word.

use std::ops::Range;
use std::sync::Arc;

use faer::Mat;

use crate::products::{self, BATCH, add_products, first_cell};
use crate::simd::{Kernel, LANES, Lanes, dispatch, dot, keep_lanes};

/// Which coordinates are local, and their blocks.
#[derive(Clone, Debug, Default)]
pub struct Blocks {
    pub common: Vec<usize>,
    /// Block after block.
    pub local: Vec<usize>,
    /// By coordinate, its place in `common` followed by `local`.
    pub places: Vec<u32>,
    /// The places in `local` of each cell below the diagonal of a block, row by row.
    pub(super) pairs: Vec<[u32; 2]>,
    /// By place in `local`: where its row of `pairs` ends.
    ends: Vec<u32>,
}

impl Blocks {
    /// `block_of` numbers each local coordinate's block, from 0.
    pub fn new(block_of: &[Option<u32>]) -> Self {
        let all = 0..block_of.len();
        let (mut local, common): (Vec<_>, Vec<_>) = all.partition(|&k| block_of[k].is_some());
        local.sort_by_key(|&k| block_of[k]);
        let (mut pairs, mut ends) = (Vec::new(), Vec::with_capacity(local.len()));
        for block in local.chunk_by(|&a, &b| block_of[a] == block_of[b]) {
            let first = ends.len() as u32;
            for i in first..first + block.len() as u32 {
                pairs.extend((first..i).map(|j| [i, j]));
                ends.push(pairs.len() as u32);
            }
        }
        let mut places = vec![0; block_of.len()];
        common.iter().chain(&local).zip(0..).for_each(|(&k, place)| places[k] = place);
        Self { common, local, places, pairs, ends }
    }

    /// A coordinate's place in `local`, or else in `common`.
    #[inline(always)]
    pub fn place(&self, k: usize) -> Result<usize, usize> {
        let place = self.places[k] as usize;
        place.checked_sub(self.common.len()).ok_or(place)
    }

    /// The `pairs` in one row, which reach from the start of its block to the diagonal.
    #[inline(always)]
    pub(super) fn row(&self, i: usize) -> Range<usize> {
        i.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[i] as usize
    }

    /// The places in `local` of the block that has place `i`.
    pub fn block(&self, i: usize) -> Range<usize> {
        let is_later = |&later: &usize| !self.row(later).is_empty();
        i - self.row(i).len()..i + 1 + (i + 1..self.local.len()).take_while(is_later).count()
    }
}

/// A row for each local coordinate and a column for each common one, eight rows side by side.
#[derive(Clone, Debug)]
pub struct Border {
    width: usize,
    stride: usize,
    cells: Vec<Lanes>,
}

impl Border {
    fn new(height: usize, width: usize) -> Self {
        let stride = products::stride(width);
        Self { width, stride, cells: vec![Lanes::ZERO; height.div_ceil(LANES) * stride] }
    }

    /// The eight rows among which row `i` is lane `i % LANES`.
    #[inline(always)]
    pub fn rows_with(&mut self, i: usize) -> &mut [Lanes] {
        &mut self.cells[i / LANES * self.stride..][..self.width]
    }

    pub(super) fn row(&self, i: usize) -> impl Iterator<Item = f64> {
        self.cells[i / LANES * self.stride..][..self.width].iter().map(move |it| it.0[i % LANES])
    }

    /// Adds `factor` × this × `common` to `local`.
    pub(super) fn add_times(&self, factor: f64, common: &[f64], local: &mut [f64]) {
        dispatch(Times(self, factor, common, local));
    }

    /// Adds `factor` × its transpose × `local` to `common`.
    pub(super) fn add_transpose_times(&self, factor: f64, local: &[f64], common: &mut [f64]) {
        dispatch(TransposeTimes(self, factor, local, common));
    }

    /// Σ factor × row × rowᵀ, as a lower triangle.
    pub(super) fn products(&self, factors: &[f64]) -> Vec<f64> {
        let factors = Vec::from_iter(factors.chunks(LANES).map(padded));
        let mut triangle = vec![0.0; first_cell(self.width)];
        for (rows, factors) in self.cells.chunks(BATCH * self.stride).zip(factors.chunks(BATCH)) {
            add_products(&mut triangle, self.width, rows, factors);
        }
        triangle
    }

    /// Each row's rowᵀ × `matrix` × row.
    pub(super) fn squares(&self, matrix: &Mat<f64>) -> Vec<f64> {
        dispatch(Squares(self, matrix))
    }
}

#[inline(always)]
fn padded(numbers: &[f64]) -> Lanes {
    let at = |lane| numbers.get(lane).copied().unwrap_or(0.0);
    Lanes(numbers.try_into().unwrap_or_else(|_| std::array::from_fn(at)))
}

#[inline(always)]
fn combine<const FMA: bool>(rows: &[Lanes], factors: &[f64]) -> Lanes {
    let mut sum = Lanes::ZERO;
    for (cell, &factor) in rows.iter().zip(factors) {
        sum = cell.mul_add::<FMA>(Lanes::splat(factor), sum);
    }
    sum
}

struct Times<'a>(&'a Border, f64, &'a [f64], &'a mut [f64]);

impl Kernel for Times<'_> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self(border, factor, common, local) = self;
        for (rows, sums) in border.cells.chunks_exact(border.stride).zip(local.chunks_mut(LANES)) {
            let found =
                combine::<FMA>(rows, common).mul_add::<FMA>(Lanes::splat(factor), padded(sums));
            sums.copy_from_slice(&found.0[..sums.len()]);
        }
    }
}

struct TransposeTimes<'a>(&'a Border, f64, &'a [f64], &'a mut [f64]);

impl Kernel for TransposeTimes<'_> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self(border, factor, local, common) = self;
        let mut sums = vec![Lanes::ZERO; border.width];
        for (rows, factors) in border.cells.chunks_exact(border.stride).zip(local.chunks(LANES)) {
            let factors = padded(factors);
            for (sum, cell) in sums.iter_mut().zip(rows) {
                *sum = cell.mul_add::<FMA>(factors, *sum);
                keep_lanes();
            }
        }
        common.iter_mut().zip(sums).for_each(|(total, sum)| *total += factor * sum.sum());
    }
}

struct Squares<'a>(&'a Border, &'a Mat<f64>);

impl Kernel for Squares<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Vec<f64> {
        let (Self(border, matrix), mut squares) = (self, Vec::new());
        for rows in border.cells.chunks_exact(border.stride) {
            let mut sum = Lanes::ZERO;
            for (k, &cell) in rows[..border.width].iter().enumerate() {
                let column = matrix.col_as_slice(k);
                let before = combine::<FMA>(rows, &column[..k]);
                let row = cell.mul_add::<FMA>(Lanes::splat(column[k]), before + before);
                sum = cell.mul_add::<FMA>(row, sum);
            }
            squares.extend(sum.0);
        }
        squares
    }
}

/// The cells in the rows of the local coordinates.
#[derive(Clone, Debug)]
pub struct LocalPart {
    pub blocks: Arc<Blocks>,
    pub diagonal: Vec<f64>,
    /// By pair.
    pub(super) below: Vec<f64>,
    pub border: Arc<Border>,
}

impl LocalPart {
    pub fn zeros(blocks: Arc<Blocks>) -> Self {
        let (height, width) = (blocks.local.len(), blocks.common.len());
        let (diagonal, below) = (vec![0.0; height], vec![0.0; blocks.pairs.len()]);
        Self { diagonal, below, border: Border::new(height, width).into(), blocks }
    }

    /// Of two places in one block.
    #[inline(always)]
    pub fn cell(&mut self, a: usize, b: usize) -> &mut f64 {
        match a.abs_diff(b) {
            0 => &mut self.diagonal[a],
            gap => &mut self.below[self.blocks.row(a.max(b)).end - gap],
        }
    }

    /// A vector's common and local coordinates.
    pub(super) fn split(&self, vector: &[f64]) -> [Vec<f64>; 2] {
        let Blocks { common, local, .. } = &*self.blocks;
        [common, local].map(|part| part.iter().map(|&k| vector[k]).collect())
    }

    pub(super) fn join(&self, common: &[f64], local: &[f64], vector: &mut [f64]) {
        self.blocks.common.iter().zip(common).for_each(|(&k, &it)| vector[k] = it);
        self.blocks.local.iter().zip(local).for_each(|(&k, &it)| vector[k] = it);
    }
}

#[derive(Clone, Debug)]
pub struct Hessian {
    /// Among the common coordinates, which are all of them if there is no local part.
    pub dense: Mat<f64>,
    pub local: Option<LocalPart>,
}

impl From<Mat<f64>> for Hessian {
    fn from(dense: Mat<f64>) -> Self {
        Self { dense, local: None }
    }
}

impl Hessian {
    pub fn diagonal(&self) -> Vec<f64> {
        let common = Vec::from_iter(self.dense.diagonal().column_vector().iter().copied());
        let Some(part) = &self.local else { return common };
        let mut all = vec![0.0; part.blocks.places.len()];
        part.join(&common, &part.diagonal, &mut all);
        all
    }

    pub fn add_to_diagonal(&mut self, added: &[f64]) {
        for i in 0..self.dense.nrows() {
            self.dense[(i, i)] += added[self.local.as_ref().map_or(i, |it| it.blocks.common[i])];
        }
        if let Some(LocalPart { blocks, diagonal, .. }) = &mut self.local {
            diagonal.iter_mut().zip(&blocks.local).for_each(|(cell, &k)| *cell += added[k]);
        }
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let dense = |vector: &[f64]| {
            Vec::from_iter((0..vector.len()).map(|k| dot(self.dense.col_as_slice(k), vector)))
        };
        let Some(part) = &self.local else { return dense(vector) };
        let [common, local] = part.split(vector);
        let mut ours = dense(&common);
        let mut theirs = Vec::from_iter(part.diagonal.iter().zip(&local).map(|(a, b)| a * b));
        for (&[i, j], cell) in part.blocks.pairs.iter().zip(&part.below) {
            theirs[i as usize] += cell * local[j as usize];
            theirs[j as usize] += cell * local[i as usize];
        }
        part.border.add_transpose_times(1.0, &local, &mut ours);
        part.border.add_times(1.0, &common, &mut theirs);
        let mut product = vec![0.0; vector.len()];
        part.join(&ours, &theirs, &mut product);
        product
    }
}
