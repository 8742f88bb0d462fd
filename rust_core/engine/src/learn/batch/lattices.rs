//! The part of the loss that comes from inputs with too many candidates to list.

use std::ops::Range;
use std::sync::Arc;

use super::column_stats::scramble;
use super::column_stats::{Column, add_up};
use crate::grammar::{ANY_LENGTH, Evidence, Whole};
use crate::lattice::strings::Strings;
use crate::lattice::{Distribution, Lattice};
use crate::simd::{LANES, Lanes, vectorized};
use crate::{Control, Result, parallel, too_large};

const ARCS_PER_PIECE: usize = 20_000;
const MAX_PIECES: usize = 32;
const FEWEST_SAMPLED: usize = 300;
const MAX_STRIDE: usize = 16;
/// Up to this many constraints a Hessian costs only a few gradients, however many words there are.
const NEWTON_WIDTH: usize = 50;
/// With more, the most arcs × constraints² that one may cost, if every step is to have one.
const MAX_HESSIAN_WORK: f64 = 1e9;
/// Up to this many constraints, one Hessian takes no longer than a fit without any.
pub const MAX_HESSIAN_WIDTH: usize = 300;

#[derive(Clone, Debug, Default)]
pub struct Lattices {
    /// Each adds tokens × log Z to the loss. An observed output's tokens are negative.
    terms: Vec<(f64, Arc<Lattice>)>,
    /// One more such term, where the candidates are all strings and too many for a lattice.
    strings: Option<(f64, Arc<Strings>)>,
    pieces: Vec<Range<usize>>,
    arcs: usize,
    width: usize,
}

impl Lattices {
    pub fn new(evidence: &[Evidence], width: usize, per_input: bool) -> Self {
        Self::of_every(1, evidence, width, per_input)
    }

    /// Some inputs that stand for all, if there are many.
    pub fn sample(evidence: &[Evidence], width: usize, per_input: bool) -> Option<Self> {
        let stride = (evidence.len() / FEWEST_SAMPLED.max(10 * width)).min(MAX_STRIDE);
        let has_strings = evidence.iter().any(|it| matches!(it.whole, Whole::Strings(_)));
        (stride > 2 && !has_strings).then(|| Self::of_every(stride, evidence, width, per_input))
    }

    fn of_every(stride: usize, evidence: &[Evidence], width: usize, per_input: bool) -> Self {
        let (mut terms, mut strings) = (Vec::new(), None);
        for Evidence { whole, heard, .. } in evidence.iter().step_by(stride) {
            let tokens: f64 = heard.iter().map(|(_, frequency, _)| frequency).sum();
            let unit = if per_input { tokens } else { 1.0 } / stride as f64;
            match whole {
                Whole::Lattice(lattice) => terms.push((tokens / unit, lattice.clone())),
                Whole::Strings(all) => strings = Some((tokens / unit, all.clone())),
            }
            terms
                .extend(heard.iter().map(|(_, frequency, part)| (-frequency / unit, part.clone())));
        }
        let arcs: usize = terms.iter().map(|(_, lattice)| lattice.arc_count()).sum();
        let (mut pieces, mut start, mut size) = (Vec::new(), 0, 0);
        for (at, (_, lattice)) in terms.iter().enumerate() {
            size += lattice.arc_count();
            if size >= ARCS_PER_PIECE.max(arcs / MAX_PIECES) || at + 1 == terms.len() {
                pieces.push(start..at + 1);
                (start, size) = (at + 1, 0);
            }
        }
        Self { terms, strings, pieces, arcs, width }
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// Those of the observed outputs.
    pub fn frequencies(&self) -> impl Iterator<Item = f64> {
        self.terms.iter().filter(|term| term.0 < 0.0).map(|term| -term.0)
    }

    pub fn have_hidden_structure(&self) -> bool {
        self.terms.iter().any(|(tokens, lattice)| *tokens < 0.0 && !lattice.has_one_path())
    }

    /// The automaton of all strings gives none.
    pub fn have_hessian(&self) -> bool {
        self.strings.is_none()
    }

    /// Whether one is affordable, for standard errors.
    pub fn allow_hessian(&self) -> bool {
        self.suit_newton() || self.have_hessian() && self.width <= MAX_HESSIAN_WIDTH
    }

    pub fn arc_count(&self) -> usize {
        self.arcs + self.strings.as_ref().map_or(0, |(_, strings)| strings.cells())
    }

    pub fn suit_newton(&self) -> bool {
        let work = self.arcs as f64 * (self.width as f64).powi(2);
        self.have_hessian() && (self.width <= NEWTON_WIDTH || work <= MAX_HESSIAN_WORK)
    }

    /// Whether some candidate violates a constraint.
    pub fn violate(&self, constraint: usize) -> bool {
        self.terms.iter().any(|(_, lattice)| lattice.violates(constraint))
    }

    /// Whether the candidates are all strings, and no heard word violates a constraint.
    pub fn is_never_heard(&self, constraint: usize) -> bool {
        self.strings.is_some() && !self.violate(constraint)
    }

    /// A gain that rounding would hide in the sums over all strings.
    pub fn rounding_error(&self) -> f64 {
        self.strings.as_ref().map_or(0.0, |(tokens, _)| 1e-10 * tokens)
    }

    /// Adds what the lattices say of each constraint to what the tableaux say.
    pub fn add_column_stats(&self, columns: &mut [Column], control: &Control) -> Result<()> {
        /// A smaller difference in expected marks is rounding.
        const LEAST: f64 = 1e-9;
        let stats = |tokens, distribution: &Distribution, sums: &mut [f64]| {
            if tokens < 0.0 {
                return;
            }
            let (columns, arcs) = sums.split_at_mut(3 * self.width);
            let before = arcs[0] as usize;
            for block in self.blocks() {
                let ([mut size, mut square, mut fingerprint], mut arc) = ([Lanes::ZERO; 3], before);
                distribution.deviations(
                    block.clone(),
                    #[inline(always)]
                    |_, moved| {
                        let moved = moved.map(|it| if it.abs() > LEAST { it } else { 0.0 });
                        arc += 1;
                        size = size + moved.map(f64::abs);
                        square = square + moved * moved;
                        fingerprint = fingerprint + moved * Lanes::splat(scramble(arc));
                    },
                );
                for (lane, sums) in columns.as_chunks_mut::<3>().0[block].iter_mut().enumerate() {
                    sums.iter_mut()
                        .zip([size, square, fingerprint])
                        .for_each(|(sum, it)| *sum += it.0[lane]);
                }
                arcs[0] = arc as f64;
            }
        };
        let sums = self.sum(&vec![0.0; self.width], 3 * self.width + 1, control, stats)?;
        for (column, &[size, square, fingerprint]) in columns.iter_mut().zip(sums.as_chunks().0) {
            column.scale = column.scale.max(if size > 0.0 { square / size } else { 0.0 });
            column.fingerprint += fingerprint;
        }
        if let Some((_, strings)) = &self.strings {
            // Under uneven weights, only duplicates have the same expectation.
            let uneven = Vec::from_iter((0..self.width).map(|k| scramble(k) / self.width as f64));
            for (column, marks) in columns.iter_mut().zip(strings.weigh(&uneven, ANY_LENGTH)?.marks)
            {
                (column.scale, column.fingerprint) = (f64::from(marks != 0.0), marks);
            }
        }
        Ok(())
    }

    /// Σ tokens × expected marks by constraint, then Σ tokens × log Z.
    pub fn expectations(&self, weights: &[f64], control: &Control) -> Result<Vec<f64>> {
        let mut sums =
            self.sum(weights, self.width + 1, control, |tokens, distribution, sums| {
                distribution.add_expectations(tokens, sums);
                sums[self.width] += tokens * distribution.log_z;
            })?;
        if let Some((tokens, strings)) = &self.strings {
            match strings.weigh(weights, ANY_LENGTH) {
                Ok(all) => {
                    let terms = sums.iter_mut().zip(all.marks.iter().chain([&all.log_z]));
                    terms.for_each(|(sum, term)| *sum += tokens * term);
                }
                // A trial step has gone too far.
                Err(_) => sums[self.width] = f64::INFINITY,
            }
        }
        Ok(sums)
    }

    pub fn variances(&self, weights: &[f64], control: &Control) -> Result<Vec<f64>> {
        // Strings have no hidden structure, so what was heard adds nothing.
        if let Some((tokens, strings)) = &self.strings {
            let each = strings.rough_variances(&strings.weigh(weights, ANY_LENGTH)?);
            return Ok(each.into_iter().map(|variance| tokens * variance).collect());
        }
        self.sum(weights, self.width, control, |tokens, distribution, sums| {
            for block in self.blocks() {
                let mut squares = Lanes::ZERO;
                distribution.deviations(
                    block.clone(),
                    #[inline(always)]
                    |probability, moved| {
                        squares = squares + moved * moved * Lanes::splat(probability);
                    },
                );
                sums[block].iter_mut().zip(squares.0).for_each(|(sum, it)| *sum += tokens * it);
            }
        })
    }

    /// The lower triangle, row by row.
    pub fn covariances(&self, weights: &[f64], control: &Control) -> Result<Vec<f64>> {
        if !self.have_hessian() {
            return Err(too_large!("this needs a Hessian, and the grammar has too many strings"));
        }
        let width = self.width;
        let half = self.sum(weights, width * width, control, |tokens, distribution, sums| {
            vectorized(
                #[inline(always)]
                || distribution.add_half_covariances(tokens, width, sums),
            );
        })?;
        let cells = (0..width).flat_map(|i| (0..=i).map(move |j| (i, j)));
        Ok(cells.map(|(i, j)| half[i * width + j] + half[j * width + i]).collect())
    }

    /// The constraints, a vector at a time.
    fn blocks(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.width).step_by(LANES).map(|start| start..self.width.min(start + LANES))
    }

    fn sum(
        &self,
        weights: &[f64],
        length: usize,
        control: &Control,
        add: impl Fn(f64, &Distribution, &mut [f64]) + Sync,
    ) -> Result<Vec<f64>> {
        let pieces = parallel::map(self.pieces.len(), |piece| {
            let mut sums = vec![0.0; length];
            control.check("fitting", 0, None)?;
            for (tokens, lattice) in &self.terms[self.pieces[piece].clone()] {
                add(*tokens, &lattice.weigh(weights)?, &mut sums);
            }
            Ok(sums)
        })?;
        Ok(add_up(pieces))
    }
}
