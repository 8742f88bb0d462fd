//! The lightest weights that give winners their margins (Potts et al. 2010), by the dual simplex
//! method: minimise Σ weights, where each is at least 1 and each margin · weights is at least 1.
//!
//! Only the margins that are tight are stored, so a step costs constraints² however many there
//! are, and a solution is a warm start for any problem that adds margins to it.

use super::a_priori::APriori;
use crate::simd::vectorized;
use crate::tableau::{MarkRows, Marks};
use crate::{Control, Error, Result, invalid, too_large};

const MAX_CONSTRAINTS: usize = 2000;
/// A round of row generation looks until it has found this many times the margins that it adds.
const CHOICE: usize = 8;
const FEW_ROWS: usize = 50;
const MAX_ROUNDS: usize = 100_000;
/// A sum this small beside its terms is rounding error.
const ZERO: f64 = 1e-10;
/// How closely an answer must check out against the margins themselves.
const VERIFIED: f64 = 1e-7;

/// What holds a weight or a margin at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Bound {
    Weight(usize),
    Margin(usize),
}

impl Bound {
    fn row(&self) -> Option<usize> {
        if let Self::Margin(row) = *self { Some(row) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Simplex {
    weights: Vec<f64>,
    tight: Vec<Bound>,
    /// Column j: how each weight, and last their sum, changes as `tight[j]` loosens by 1.
    edges: Vec<f64>,
}

/// Some margins, by row, that no weights give together.
pub struct Conflict(Vec<usize>);

impl Conflict {
    /// Some of its rows that still conflict, but would not without any one of them.
    pub fn minimal(
        self,
        margins: &MarkRows,
        constraints: usize,
        control: &Control,
    ) -> Result<Vec<usize>> {
        let mut kept = self.0.clone();
        for row in self.0 {
            let others = kept.iter().copied().filter(|&other| other != row);
            if kept.contains(&row)
                && let Some(Self(fewer)) =
                    Simplex::new(constraints)?.solve(margins, others, control)?
            {
                kept = fewer;
            }
        }
        Ok(kept)
    }
}

impl Simplex {
    pub fn new(constraints: usize) -> Result<Self> {
        if constraints > MAX_CONSTRAINTS {
            return Err(too_large!(
                "{constraints} constraints; linear programming takes at most {MAX_CONSTRAINTS}"
            ));
        }
        let mut edges = vec![0.0; constraints * constraints];
        edges.iter_mut().step_by(constraints + 1).for_each(|cell| *cell = 1.0);
        edges.resize(constraints * (constraints + 1), 1.0);
        let tight = (0..constraints).map(Bound::Weight).collect();
        Ok(Self { weights: vec![1.0; constraints], tight, edges })
    }

    pub fn imprecise() -> Error {
        invalid!(
            "the weights that these marks need differ too much in size to be computed reliably"
        )
    }

    /// The weights, with any that are whole numbers but for rounding error made so.
    pub fn weights(&self) -> impl Iterator<Item = f64> {
        let is_whole = |weight: f64| (weight - weight.round()).abs() < 1e-13 * weight;
        self.weights
            .iter()
            .map(move |&weight| if is_whole(weight) { weight.round() } else { weight })
    }

    /// Whether the weights make a margin clearly positive, so that some multiple of them meets it.
    pub fn gives(&self, margin: Marks) -> bool {
        let (sum, terms) = dot(margin, &self.weights);
        sum > VERIFIED * terms
    }

    /// Meets `rows` of `margins` (loser's marks − winner's), which include any rows met before.
    pub fn solve(
        &mut self,
        margins: &MarkRows,
        rows: impl Iterator<Item = usize> + Clone,
        control: &Control,
    ) -> Result<Option<Conflict>> {
        let batch = self.weights.len().max(rows.size_hint().0 / 400).max(1);
        if rows.clone().nth(2 * batch + FEW_ROWS).is_none() {
            return self.meet(margins, rows, control);
        }
        // Row generation: few margins ever matter, so the steps look only at those that were once
        // the most broken.
        let mut working = Vec::from_iter(self.tight.iter().filter_map(Bound::row));
        for _ in 0..MAX_ROUNDS {
            control.check("solving", working.len(), None)?;
            let broken = self.broken(margins, rows.clone());
            let broken = broken.filter_map(|(bound, shortfall)| Some((shortfall, bound.row()?)));
            let mut worst = Vec::from_iter(broken.take(CHOICE * batch));
            if worst.is_empty() {
                return Ok(None);
            }
            if worst.len() > batch {
                worst.select_nth_unstable_by(batch, |a, b| b.0.total_cmp(&a.0));
            }
            working.extend(worst.iter().take(batch).map(|it| it.1));
            if let Some(conflict) = self.meet(margins, working.iter().copied(), control)? {
                return Ok(Some(conflict));
            }
        }
        Err(Self::imprecise())
    }

    fn meet(
        &mut self,
        margins: &MarkRows,
        rows: impl Iterator<Item = usize> + Clone,
        control: &Control,
    ) -> Result<Option<Conflict>> {
        let size = self.weights.len();
        let patience = 50 + 10 * size;
        let (mut slopes, mut terms) = (vec![0.0; size], vec![0.0; size]);
        for step in 1..1000 * patience {
            if step % 16 == 0 {
                control.check("solving", step, None)?;
            }
            // Bland's rule, the first broken bound, is slow but cannot cycle.
            let broken = self.broken(margins, rows.clone());
            let worst = if step > patience {
                broken.min_by_key(|(bound, ..)| *bound)
            } else {
                broken.max_by(|a, b| a.1.total_cmp(&b.1))
            };
            let Some((bound, shortfall)) = worst else { return Ok(None) };
            if !(f64::MIN_POSITIVE..f64::MAX).contains(&shortfall) {
                break;
            }
            vectorized(
                #[inline(always)]
                || self.slopes(margins, bound, &mut slopes, &mut terms),
            );
            let rises = &self.edges[size * size..];
            let cost = |j: usize| if rises[j] > ZERO { rises[j] / slopes[j] } else { 0.0 };
            let helpful = (0..size).filter(|&j| slopes[j] > 0.0).map(|j| (cost(j), j));
            let cheapest = helpful
                .min_by(|a, b| a.0.total_cmp(&b.0).then(self.tight[a.1].cmp(&self.tight[b.1])));
            match cheapest {
                Some((_, loosened)) => vectorized(
                    #[inline(always)]
                    || self.pivot(loosened, bound, shortfall, &slopes),
                ),
                None => return self.conflict(margins, bound, &slopes).map(Some),
            }
        }
        Err(Self::imprecise())
    }

    /// The bounds that the weights break, with how far they fall short.
    fn broken(
        &self,
        margins: &MarkRows,
        rows: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (Bound, f64)> {
        let weights = self
            .weights
            .iter()
            .enumerate()
            .map(|(k, &w)| (Bound::Weight(k), (w, w.abs().max(1.0))));
        let margins = rows.map(|row| (Bound::Margin(row), dot(margins.get(row), &self.weights)));
        weights
            .chain(margins)
            .filter(|&(_, (sum, terms))| !is_met(sum, terms))
            .map(|(bound, (sum, _))| (bound, 1.0 - sum))
    }

    /// How a weight or a margin changes along each edge. `terms` is room to work in.
    #[inline(always)]
    fn slopes(&self, margins: &MarkRows, of: Bound, slopes: &mut [f64], terms: &mut [f64]) {
        let size = slopes.len();
        let row = match of {
            Bound::Weight(k) => return slopes.copy_from_slice(&self.edges[k * size..][..size]),
            Bound::Margin(row) => margins.get(row),
        };
        slopes.fill(0.0);
        terms.fill(0.0);
        for (k, count) in row.iter() {
            let sums = slopes.iter_mut().zip(&mut *terms);
            for ((slope, terms), change) in sums.zip(&self.edges[k * size..][..size]) {
                *slope += count * change;
                *terms += (count * change).abs();
            }
        }
        for (slope, terms) in slopes.iter_mut().zip(&*terms) {
            *slope = if slope.abs() > ZERO * terms { *slope } else { 0.0 };
        }
    }

    #[inline(always)]
    fn pivot(&mut self, loosened: usize, tightened: Bound, shortfall: f64, slopes: &[f64]) {
        for (k, row) in self.edges.chunks_exact_mut(slopes.len()).enumerate() {
            let change = row[loosened] / slopes[loosened];
            if change == 0.0 {
                continue;
            }
            for (cell, slope) in row.iter_mut().zip(slopes) {
                let new = *cell - slope * change;
                *cell = if new.abs() > ZERO * cell.abs() { new } else { 0.0 };
            }
            row[loosened] = change;
            if let Some(weight) = self.weights.get_mut(k) {
                *weight += shortfall * change;
            }
        }
        self.tight[loosened] = tightened;
    }

    /// Checks Farkas's proof: a positive mix of these margins favours the losers on every constraint.
    fn conflict(&self, margins: &MarkRows, broken: Bound, slopes: &[f64]) -> Result<Conflict> {
        let mix = self.tight.iter().zip(slopes).map(|(&bound, slope)| (bound, -slope));
        let (mut rows, mut totals) = (Vec::new(), vec![(0.0, 0.0); slopes.len()]);
        for (bound, share) in mix.chain([(broken, 1.0)]).filter(|(_, share)| *share > 0.0) {
            if let Bound::Margin(row) = bound {
                rows.push(row);
                for (k, marks) in margins.get(row).iter() {
                    totals[k] = (totals[k].0 + share * marks, totals[k].1 + share * marks.abs());
                }
            }
        }
        rows.sort_unstable();
        let holds = !rows.is_empty() && totals.iter().all(|(sum, terms)| *sum <= VERIFIED * terms);
        if holds { Ok(Conflict(rows)) } else { Err(Self::imprecise()) }
    }
}

/// Whether a sum is at least 1, and is more than the rounding error of its terms.
#[inline]
fn is_met(sum: f64, terms: f64) -> bool {
    1.0 - sum <= (ZERO * terms).min(0.5) && sum > 4.0 * f64::EPSILON * terms
}

/// Σ weight × marks, and the sum of its terms' sizes.
#[inline]
fn dot(marks: Marks, weights: &[f64]) -> (f64, f64) {
    let terms = marks.iter().map(|(k, count)| count * weights[k]);
    terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()))
}

/// Adds the margins by which a priori rankings keep weights apart, and says how many they are.
pub fn push_dominance(margins: &mut MarkRows, a_priori: &APriori) -> usize {
    for &(higher, lower) in a_priori.pairs() {
        let mut margin = [(higher, 1.0), (lower, -1.0)];
        margin.sort_by_key(|(k, _)| *k);
        margins.push(margin);
    }
    a_priori.pairs().len()
}
