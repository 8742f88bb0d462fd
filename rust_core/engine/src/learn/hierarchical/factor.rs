//! The curvature in the deviations, M = I + AᵀWA with A = ZΛ: its factors, and parts of its inverse.
//!
//! M = [D B; Bᵀ E], where D belongs to the main grouping and has a small block for each level.
//! With D = LLᵀ and G = L⁻¹B, only the Schur complement S = E − GᵀG is dense.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::{factor, inverse, solve};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::prelude::default;
use faer::{Accum, Mat, MatMut, MatRef, Par};

use super::layout::{Layout, Panel};
use super::likelihood::Likelihood;
use super::vectors::{
    Column, add_scaled, invert_factor, load, long_dot, products, set_scaled, sums_by_place,
    times_lower, times_upper, whole,
};
use crate::simd::{LANES, Lanes, axpy, keep_lanes, vectorized_with_fma};

#[derive(Clone)]
pub struct Factor<'a> {
    layout: &'a Layout,
    /// A and WA.
    pub scaled: Vec<Column>,
    weighed: Vec<Column>,
    /// L⁻¹ for each bundle.
    blocks: Vec<Lanes>,
    /// G for each panel, by columns. Its rows go by main column, then bundle, then lane.
    crossings: Vec<Vec<f64>>,
    /// The Cholesky factor of S.
    schur: Mat<f64>,
    pub log_determinant: f64,
    /// After [`Self::invert`]: AM⁻¹ at each row's own deviations, and M⁻¹'s diagonal parts.
    pub solved: Vec<Column>,
    main_inverse: Vec<Lanes>,
    crossed_inverse: Mat<f64>,
    scratch: Vec<f64>,
}

impl<'a> Factor<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let columns = vec![vec![Lanes::ZERO; layout.rows()]; layout.columns.len()];
        let blocks = vec![Lanes::ZERO; layout.bundles.len() * layout.main.len().pow(2)];
        let crossing = |panel: &Panel| vec![0.0; height(layout, panel) * panel.deviations.len()];
        let crossed = layout.size - layout.main_size;
        Self {
            layout,
            scaled: columns.clone(),
            weighed: columns.clone(),
            blocks: blocks.clone(),
            crossings: layout.panels.iter().map(crossing).collect(),
            schur: Mat::zeros(crossed, crossed),
            log_determinant: 0.0,
            solved: columns,
            main_inverse: blocks,
            crossed_inverse: Mat::zeros(crossed, crossed),
            scratch: Vec::new(),
        }
    }

    /// Factors M where the likelihood was last evaluated. False if its numbers overflow.
    pub fn update(&mut self, likelihood: &Likelihood, point: &[f64]) -> bool {
        let (layout, scaled) = (self.layout, &mut self.scaled);
        vectorized_with_fma(
            #[inline(always)]
            |_| {
                // A column's diagonal entry comes before the others.
                for entry in &likelihood.design.entries {
                    let (factor, z) =
                        (Lanes::splat(point[entry.parameter]), &layout.columns[entry.to]);
                    match entry.to == entry.from {
                        true => set_scaled(&mut scaled[entry.from], factor, z),
                        false => add_scaled(&mut scaled[entry.from], factor, z),
                    }
                }
            },
        );
        for (scaled, weighed) in self.scaled.iter().zip(&mut self.weighed) {
            likelihood.weigh(scaled, weighed);
        }
        self.log_determinant = vectorized_with_fma(
            #[inline(always)]
            |fma| self.factor_blocks(fma),
        );
        if layout.crossed.is_empty() {
            return self.log_determinant.is_finite();
        }
        vectorized_with_fma(
            #[inline(always)]
            |_| {
                self.fill_crossed();
                self.fill_crossings();
            },
        );
        self.subtract_crossings();
        let size = self.schur.nrows();
        let mut memory =
            MemBuffer::new(factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, default()));
        let stack = MemStack::new(&mut memory);
        let outcome =
            factor::cholesky_in_place(self.schur.as_mut(), default(), Par::Seq, stack, default());
        self.log_determinant += 2.0 * (0..size).map(|i| self.schur[(i, i)].ln()).sum::<f64>();
        outcome.is_ok() && self.log_determinant.is_finite()
    }

    #[inline(always)]
    fn factor_blocks(&mut self, fma: bool) -> f64 {
        let (main, q) = (self.layout.main.clone(), self.layout.main.len());
        let (scaled, weighed) = (&self.scaled[main.clone()], &self.weighed[main]);
        let mut log_determinant = Lanes::ZERO;
        for (bundle, rows) in self.layout.bundles.iter().enumerate() {
            let block = &mut self.blocks[bundle * q * q..][..q * q];
            for i in 0..q {
                for j in 0..=i {
                    block[i * q + j] =
                        products(&scaled[i][rows.clone()], &weighed[j][rows.clone()]);
                }
                block[i * q + i] = block[i * q + i] + Lanes::splat(1.0);
            }
            log_determinant = log_determinant + invert_factor(block, q, fma);
        }
        whole(log_determinant).sum()
    }

    /// The lower triangle of E.
    #[inline(always)]
    fn fill_crossed(&mut self) {
        let layout = self.layout;
        self.schur.fill(0.0);
        self.schur.diagonal_mut().fill(1.0);
        for (place, &a) in layout.crossed.iter().enumerate() {
            for &b in &layout.crossed[..=place] {
                let cells = &layout.cells[a.side][b.side];
                let factors = (&self.scaled[a.column][..], &self.weighed[b.column][..]);
                let sums =
                    sums_by_place(&cells.places, cells.pairs.len(), factors, &mut self.scratch);
                for (&(i, j), sum) in cells.pairs.iter().zip(sums) {
                    self.schur[(layout.start(a) + i as usize, layout.start(b) + j as usize)] += sum;
                }
            }
        }
    }

    #[inline(always)]
    fn fill_crossings(&mut self) {
        let (layout, q) = (self.layout, self.layout.main.len());
        for (panel, crossing) in layout.panels.iter().zip(&mut self.crossings) {
            let (height, stride) = (height(layout, panel), panel.bundles.len() * LANES);
            crossing.fill(0.0);
            for (place, bundle) in panel.bundles.clone().enumerate() {
                let rows = layout.bundles[bundle].clone();
                let block = &self.blocks[bundle * q * q..][..q * q];
                // WA becomes L⁻¹WA, so that B is never formed.
                let weighed = &mut self.weighed[layout.main.clone()];
                for i in (0..q).rev() {
                    let (before, own) = weighed.split_at_mut(i);
                    let own = &mut own[0][rows.clone()];
                    let diagonal = block[i * q + i];
                    for value in own.iter_mut() {
                        keep_lanes();
                        *value = *value * diagonal;
                    }
                    for (k, other) in before.iter().enumerate() {
                        add_scaled(own, block[i * q + k], &other[rows.clone()]);
                    }
                    for (crossed, start) in layout.crossed.iter().zip(&panel.starts) {
                        let table = &mut crossing[start * height + i * stride + place * LANES..];
                        let levels = &layout.local_levels[crossed.side][rows.clone()];
                        let other = &self.scaled[crossed.column][rows.clone()];
                        for (levels, (&a, &b)) in levels.iter().zip(own.iter().zip(other)) {
                            levels.scatter_lanes(table, height, a * b);
                        }
                    }
                }
            }
        }
    }

    fn subtract_crossings(&mut self) {
        let subtract = |from: MatMut<f64>, g: MatRef<f64>| {
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            triangular::matmul(
                from,
                lower,
                Accum::Add,
                g.transpose(),
                full,
                g,
                full,
                -1.0,
                Par::Seq,
            );
        };
        for (panel, crossing) in self.layout.panels.iter().zip(&self.crossings) {
            let width = panel.deviations.len();
            let g = MatRef::from_column_major_slice(crossing, height(self.layout, panel), width);
            if width == self.schur.nrows() {
                subtract(self.schur.as_mut(), g);
                continue;
            }
            self.scratch.clear();
            self.scratch.resize(width * width, 0.0);
            subtract(MatMut::from_column_major_slice_mut(&mut self.scratch, width, width), g);
            for (j, &to) in panel.deviations.iter().enumerate() {
                let column = self.schur.col_as_slice_mut(to);
                let terms = &self.scratch[j * width + j..(j + 1) * width];
                panel.deviations[j..].iter().zip(terms).for_each(|(&i, term)| column[i] += term);
            }
        }
    }

    /// x ← M⁻¹x.
    pub fn solve(&mut self, x: &mut [f64]) {
        let (layout, q) = (self.layout, self.layout.main.len());
        let (main, crossed) = x.split_at_mut(layout.main_size);
        let levels = layout.bundles.len() * LANES;
        let (blocks, own) = (&self.blocks, &mut self.scratch);
        let parts = |panel: &Panel| {
            let (start, end) = (panel.bundles.start * LANES, panel.bundles.end * LANES);
            (0..q).map(move |i| i * levels + start..i * levels + end)
        };
        vectorized_with_fma(
            #[inline(always)]
            |_| {
                for (bundle, block) in blocks.chunks_exact((q * q).max(1)).enumerate() {
                    times_lower(block, q, &mut main[bundle * LANES..], levels);
                }
                for (panel, crossing) in layout.panels.iter().zip(&self.crossings) {
                    own.clear();
                    parts(panel).for_each(|part| own.extend_from_slice(&main[part]));
                    for (column, &at) in crossing.chunks_exact(own.len()).zip(&panel.deviations) {
                        crossed[at] -= long_dot(column, own);
                    }
                }
                if !crossed.is_empty() {
                    let size = crossed.len();
                    let x = MatMut::from_column_major_slice_mut(crossed, size, 1);
                    solve::solve_in_place(self.schur.as_ref(), x, Par::Seq, MemStack::new(&mut []));
                }
                for (panel, crossing) in layout.panels.iter().zip(&self.crossings) {
                    own.clear();
                    own.resize(height(layout, panel), 0.0);
                    for (column, &at) in crossing.chunks_exact(own.len()).zip(&panel.deviations) {
                        axpy(own, crossed[at], column);
                    }
                    for (part, own) in parts(panel).zip(own.chunks_exact(own.len() / q)) {
                        axpy(&mut main[part], -1.0, own);
                    }
                }
                for (bundle, block) in blocks.chunks_exact((q * q).max(1)).enumerate() {
                    times_upper(block, q, &mut main[bundle * LANES..], levels);
                }
            },
        );
    }

    /// Finds M⁻¹ wherever M is not 0. Its blocks are Σ₂₂ = S⁻¹, Σ₁₂ = −L⁻ᵀGΣ₂₂, and
    /// Σ₁₁ = L⁻ᵀ(I + GΣ₂₂Gᵀ)L⁻¹.
    pub fn invert(&mut self) {
        let layout = self.layout;
        self.solved.iter_mut().for_each(|column| column.fill(Lanes::ZERO));
        self.main_inverse.fill(Lanes::ZERO);
        let size = self.schur.nrows();
        if size > 0 {
            let mut memory = MemBuffer::new(inverse::inverse_scratch::<f64>(size, Par::Seq));
            let (all, stack) = (&mut self.crossed_inverse, MemStack::new(&mut memory));
            inverse::inverse(all.as_mut(), self.schur.as_ref(), Par::Seq, stack);
            (0..size).for_each(|j| (0..j).for_each(|i| all[(i, j)] = all[(j, i)]));
        }
        let mut product = std::mem::take(&mut self.scratch);
        for (number, panel) in layout.panels.iter().enumerate() {
            let (height, width) = (height(layout, panel), panel.deviations.len());
            let at = |i: usize, j: usize| {
                self.crossed_inverse[(panel.deviations[i], panel.deviations[j])]
            };
            let part = (width < size).then(|| Mat::from_fn(width, width, at));
            product.resize(height * width, 0.0);
            matmul(
                MatMut::from_column_major_slice_mut(&mut product, height, width),
                Accum::Replace,
                MatRef::from_column_major_slice(&self.crossings[number], height, width),
                part.as_ref().unwrap_or(&self.crossed_inverse),
                1.0,
                Par::Seq,
            );
            vectorized_with_fma(
                #[inline(always)]
                |_| self.solve_crossing(number, &mut product),
            );
        }
        self.scratch = product;
        vectorized_with_fma(
            #[inline(always)]
            |_| {
                self.solve_main();
                self.solve_crossed();
            },
        );
    }

    /// From a panel's GΣ₂₂: adds Σ₁₂'s part of AM⁻¹, and leaves L⁻ᵀGΣ₂₂Gᵀ in `main_inverse`.
    #[inline(always)]
    fn solve_crossing(&mut self, number: usize, product: &mut [f64]) {
        let (layout, q) = (self.layout, self.layout.main.len());
        let (panel, crossing) = (&layout.panels[number], &self.crossings[number][..]);
        let (height, stride) = (height(layout, panel), panel.bundles.len() * LANES);
        for (place, bundle) in panel.bundles.clone().enumerate() {
            let rows = layout.bundles[bundle].clone();
            let block = &self.blocks[bundle * q * q..][..q * q];
            let inverse = &mut self.main_inverse[bundle * q * q..][..q * q];
            for (ours, theirs) in
                product.chunks_exact_mut(height).zip(crossing.chunks_exact(height))
            {
                let (ours, theirs) = (&mut ours[place * LANES..], &theirs[place * LANES..]);
                times_upper(block, q, ours, stride);
                for i in 0..q {
                    let own = load(ours, i * stride);
                    for k in 0..q {
                        keep_lanes();
                        inverse[i * q + k] = inverse[i * q + k] + own * load(theirs, k * stride);
                    }
                }
            }
            for (i, main) in layout.main.clone().enumerate() {
                for (crossed, start) in layout.crossed.iter().zip(&panel.starts) {
                    let table = &product[start * height + i * stride + place * LANES..];
                    let [x, y] =
                        self.solved.get_disjoint_mut([main, crossed.column]).expect("two columns");
                    let sums = x[rows.clone()].iter_mut().zip(&mut y[rows.clone()]);
                    let (a, b) = (&self.scaled[main], &self.scaled[crossed.column]);
                    let terms = a[rows.clone()].iter().zip(&b[rows.clone()]);
                    let levels = &layout.local_levels[crossed.side][rows.clone()];
                    for (levels, ((x, y), (&a, &b))) in levels.iter().zip(sums.zip(terms)) {
                        let between = levels.gather_lanes(table, height);
                        (*x, *y) = (*x - between * b, *y - between * a);
                    }
                }
            }
        }
    }

    /// Finishes Σ₁₁, and adds its part of AM⁻¹.
    #[inline(always)]
    fn solve_main(&mut self) {
        let (main, q) = (self.layout.main.clone(), self.layout.main.len());
        let (scaled, solved) = (&self.scaled[main.clone()], &mut self.solved[main]);
        for (bundle, rows) in self.layout.bundles.iter().enumerate() {
            let block = &self.blocks[bundle * q * q..][..q * q];
            let inverse = &mut self.main_inverse[bundle * q * q..][..q * q];
            for i in 0..q {
                let row = &mut inverse[i * q..][..q];
                for k in i..q {
                    keep_lanes();
                    row[k] = row[k] + block[k * q + i];
                }
                for j in 0..q {
                    let mut sum = Lanes::ZERO;
                    for k in j..q {
                        keep_lanes();
                        sum = sum + row[k] * block[k * q + j];
                    }
                    row[j] = sum;
                    add_scaled(&mut solved[i][rows.clone()], sum, &scaled[j][rows.clone()]);
                }
            }
        }
    }

    /// Adds Σ₂₂'s part of AM⁻¹.
    #[inline(always)]
    fn solve_crossed(&mut self) {
        let layout = self.layout;
        for &a in &layout.crossed {
            for &b in &layout.crossed {
                let (later, earlier) = if a.side >= b.side { (a, b) } else { (b, a) };
                let cells = &layout.cells[later.side][earlier.side];
                let (top, left) = (layout.start(later), layout.start(earlier));
                let at = |&(i, j): &(u32, u32)| {
                    self.crossed_inverse[(top + i as usize, left + j as usize)]
                };
                self.scratch.clear();
                self.scratch.extend(cells.pairs.iter().map(at));
                let (table, terms) =
                    (&self.scratch[..], cells.places.iter().zip(&self.scaled[b.column]));
                for (sum, (places, &term)) in self.solved[a.column].iter_mut().zip(terms) {
                    *sum = *sum + places.gather(table) * term;
                }
            }
        }
    }

    /// After [`Self::invert`], the covariance of u in two columns of a grouping, at one level.
    pub fn covariance(&self, a: usize, b: usize, position: usize) -> f64 {
        let (layout, q) = (self.layout, self.layout.main.len());
        if layout.main.contains(&a) {
            let (i, j) = (a - layout.main.start, b - layout.main.start);
            return self.main_inverse[(position / LANES * q + i) * q + j].0[position % LANES];
        }
        let at = |column: usize| layout.spans[column].start - layout.main_size + position;
        self.crossed_inverse[(at(a), at(b))]
    }
}

fn height(layout: &Layout, panel: &Panel) -> usize {
    panel.bundles.len() * layout.main.len() * LANES
}
