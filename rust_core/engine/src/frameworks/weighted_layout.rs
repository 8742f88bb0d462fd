//! Tableaux laid out for weights: a constraint adds to the penalties of eight candidates at a time.

use std::ops::Range;

use crate::simd::{LANES, Lanes};
use crate::tableau::{Spans, Tableaux};

/// Single precision halves the memory read. A mark that needs more is the sum of several strips.
#[derive(Clone, Copy)]
struct Strip {
    constraint: u32,
    marks: [f32; LANES],
}

impl Strip {
    #[inline(always)]
    fn add_to<const FMA: bool>(&self, penalties: Lanes, weights: &[f64]) -> Lanes {
        let weight = Lanes::splat(weights[self.constraint as usize]);
        Lanes::widen(&self.marks).mul_add::<FMA>(weight, penalties)
    }
}

#[derive(Default)]
pub struct WeightedLayout {
    /// By tableau: its first panel.
    starts: Vec<usize>,
    /// By panel of eight rows: its strips.
    panels: Spans,
    strips: Vec<Strip>,
    /// By tableau: the most marks that any of its rows has in all.
    reach: Vec<f64>,
}

impl WeightedLayout {
    /// Adds a tableau. `shared` holds the marks to take from every row, by constraint.
    pub fn push(
        &mut self,
        tableaux: &Tableaux,
        tableau: usize,
        columns: &[u32],
        column_of: &[Option<usize>],
        shared: &[f64],
    ) {
        let rows = tableaux.rows(tableau);
        let mut table = vec![[0.0; LANES]; columns.len()];
        let (mut used, mut reach) = (Vec::new(), 0.0);
        self.starts.push(self.panels.len());
        for first in rows.clone().step_by(LANES) {
            for (lane, parse) in (first..rows.end).take(LANES).enumerate() {
                let mut total = 0.0;
                for (constraint, marks) in tableaux.marks(parse).iter() {
                    let Some(column) = column_of[constraint] else { continue };
                    if table[column] == [0.0; LANES] {
                        used.push(column);
                    }
                    table[column][lane] = marks - shared[constraint];
                    total += table[column][lane].abs();
                }
                reach = f64::max(reach, total);
            }
            for column in used.drain(..) {
                let mut rest = std::mem::take(&mut table[column]);
                while let marks = rest.map(|marks| marks as f32)
                    && marks != [0.0; LANES]
                {
                    self.strips.push(Strip { constraint: columns[column], marks });
                    rest = (Lanes(rest) - Lanes::widen(&marks)).0;
                }
            }
            self.panels.push(self.strips.len());
        }
        self.reach.push(reach);
    }

    /// No penalty in the tableau exceeds this times the largest weight.
    #[inline(always)]
    pub fn reach(&self, tableau: usize) -> f64 {
        self.reach[tableau]
    }

    /// Fills the panels of `penalties` that cover `rows`, with infinity outside them, and returns
    /// the least penalty.
    #[inline(always)]
    pub fn penalties<const FMA: bool>(
        &self,
        tableau: usize,
        rows: &Range<usize>,
        weights: &[f64],
        penalties: &mut [[f64; LANES]],
    ) -> f64 {
        let (start, end) = (Lanes::splat(rows.start as f64), Lanes::splat(rows.end as f64));
        let mut best = Lanes::splat(f64::NEG_INFINITY);
        for panel in covering(rows) {
            let row = Lanes(std::array::from_fn(|lane| lane as f64))
                + Lanes::splat((panel * LANES) as f64);
            let before = row.zip(start, |row, start| if row < start { f64::INFINITY } else { 0.0 });
            let after = row.zip(end, |row, end| if row >= end { f64::INFINITY } else { 0.0 });
            // Two sums, so that each addition need not wait for the one before it.
            let (mut even, mut odd) = (before, after);
            let (pairs, last) =
                self.strips[self.panels.get(self.starts[tableau] + panel)].as_chunks::<2>();
            for [first, second] in pairs {
                even = first.add_to::<FMA>(even, weights);
                odd = second.add_to::<FMA>(odd, weights);
            }
            if let [strip] = last {
                even = strip.add_to::<FMA>(even, weights);
            }
            let sum = even + odd;
            penalties[panel] = sum.0;
            best = best.max(Lanes::ZERO - sum);
        }
        -best.0.into_iter().fold(f64::NEG_INFINITY, |a, b| if a > b { a } else { b })
    }

    /// Adds `scale` × Σ odds × marks to `marks`, over the panels that cover `rows`.
    #[inline(always)]
    pub fn add_marks(
        &self,
        tableau: usize,
        rows: &Range<usize>,
        odds: &[[f64; LANES]],
        scale: f64,
        marks: &mut [f64],
    ) {
        for panel in covering(rows) {
            let shares = Lanes(odds[panel]) * Lanes::splat(scale);
            for strip in &self.strips[self.panels.get(self.starts[tableau] + panel)] {
                marks[strip.constraint as usize] += (Lanes::widen(&strip.marks) * shares).sum();
            }
        }
    }
}

/// The panels that hold some rows.
#[inline(always)]
pub fn covering(rows: &Range<usize>) -> Range<usize> {
    rows.start / LANES..rows.end.div_ceil(LANES)
}
