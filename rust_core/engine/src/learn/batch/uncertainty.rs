//! How closely the data, and any prior, fix the fitted weights.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};

use super::lattices::MAX_HESSIAN_WIDTH;
use super::loss::Loss;
use super::{NEWTON_CONSTRAINTS, Packed, Settings};
use crate::optimize::Objective;
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid};

/// A weight with more than this share in the flat directions is not determined.
const FLAT: f64 = 1e-5;

/// The inverse of the objective's Hessian, in terms of weight / temperature.
pub struct Covariance {
    pub(super) hessian: Mat<f64>,
    inverse: Inverse,
    /// The weights that only a bound determines.
    held: Vec<usize>,
    /// How many independent combinations of the weights are determined.
    pub rank: usize,
}

struct Inverse {
    /// By constraint: its row in `matrix`, if it has one, and its standard error, if it is determined.
    rows: Vec<Option<usize>>,
    errors: Vec<Option<f64>>,
    matrix: Mat<f64>,
    rank: usize,
}

impl Covariance {
    /// Why a fit to these data has none.
    pub fn obstacle(data: &Packed) -> Option<String> {
        let most =
            if data.lattices.allow_hessian() { NEWTON_CONSTRAINTS.1 } else { MAX_HESSIAN_WIDTH };
        if !data.lattices.have_hessian() {
            return Some("the candidates are all strings, and too many for a lattice".into());
        }
        let place = if data.lattices.allow_hessian() { "" } else { " on large lattices" };
        (data.columns.len() > most).then(|| format!("there are over {most} constraints{place}"))
    }

    /// At the optimum `weights` of a fit, unless there is an obstacle.
    pub fn at(
        tableaux: &Tableaux,
        data: &Packed,
        settings: &Settings,
        weights: &[f64],
        control: &Control,
    ) -> Result<Option<Self>> {
        settings.check(tableaux)?;
        if weights.len() != data.columns.len() {
            return Err(invalid!(
                "{} weights for {} constraints",
                weights.len(),
                data.columns.len()
            ));
        }
        if Self::obstacle(data).is_some() {
            return Ok(None);
        }
        let x: Vec<f64> = weights.iter().map(|weight| weight / settings.temperature).collect();
        Self::within(data, settings, &settings.problem(data).0.bounds, &x, control).map(Some)
    }

    /// At `x`, the weights divided by the temperature.
    pub(super) fn within(
        data: &Packed,
        settings: &Settings,
        bounds: &[(f64, f64)],
        x: &[f64],
        control: &Control,
    ) -> Result<Self> {
        let loss = Loss { data, share: &data.whole, prior: &settings.prior(), control };
        let hessian = loss.hessian(x)?;
        let fitted: Vec<usize> = (0..x.len()).filter(|&k| bounds[k].0 < bounds[k].1).collect();
        let whole = Inverse::new(&hessian, &fitted, &loss);
        let is_doubtful = |&k: &usize| x[k] <= bounds[k].0 && whole.errors[k].is_none();
        // A bound that the data press on can block a flat direction, or with hidden structure one
        // that curves downwards. The weights that it holds are then as good as fixed.
        let mut held: Vec<usize> = fitted.iter().copied().filter(is_doubtful).collect();
        if !held.is_empty() {
            let slopes = loss.evaluate(x)?.1;
            held.retain(|&k| slopes[k] > 1e-4 * data.least_frequency * data.columns[k].scale);
        }
        let rank = whole.rank;
        let free = Vec::from_iter(fitted.into_iter().filter(|k| held.binary_search(k).is_err()));
        let inverse = if held.is_empty() { whole } else { Inverse::new(&hessian, &free, &loss) };
        Ok(Self { hessian, inverse, held, rank })
    }

    pub(super) fn determines(&self, k: usize) -> bool {
        self.error(k).is_some() || self.held.binary_search(&k).is_ok()
    }

    pub fn error(&self, k: usize) -> Option<f64> {
        *self.inverse.errors.get(k)?
    }

    pub fn between(&self, a: usize, b: usize) -> Option<f64> {
        self.error(a).and(self.error(b)).and_then(|_| self.inverse.cell(a, b))
    }

    /// Each weight that has a standard error, its correlation with `k`'s, and that error.
    pub(super) fn correlations(&self, k: usize) -> impl Iterator<Item = (usize, f64, f64)> {
        (0..self.inverse.rows.len()).filter_map(move |j| {
            let error = self.error(j)?;
            Some((j, self.between(j, k)? / error / self.error(k)?, error))
        })
    }

    /// How far each weight moves for each unit that `k` is moved, at the least cost.
    pub(super) fn path(&self, k: usize) -> Vec<f64> {
        let share = |j| Some(self.inverse.cell(j, k)? / self.inverse.cell(k, k)?);
        let share = |j| share(j).filter(|it: &f64| it.is_finite()).unwrap_or(f64::from(j == k));
        (0..self.inverse.rows.len()).map(share).collect()
    }
}

impl Inverse {
    /// A negligible ridge stands in for a pseudo-inverse. It leaves the determined weights as they
    /// are, and its part in a weight's variance is that weight's share in the flat directions.
    fn new(hessian: &Mat<f64>, chosen: &[usize], loss: &Loss) -> Self {
        let Loss { data, prior, .. } = loss;
        let ridge = |&k: &usize| match prior[k].precision {
            0.0 => {
                let least = 1e-9 * data.least_frequency * data.columns[k].scale.powi(2);
                least + 1e-11 * hessian[(k, k)].abs()
            }
            _ => 1e-14 * hessian[(k, k)].abs(),
        };
        let units: Vec<f64> = chosen.iter().map(ridge).map(f64::sqrt).collect();
        let count = chosen.len();
        let scaled = Mat::from_fn(count, count, |i, j| {
            hessian[(chosen[i], chosen[j])] / units[i] / units[j] + f64::from(i == j)
        });
        let (mut rows, mut errors) = (vec![None; prior.len()], vec![None; prior.len()]);
        let Ok(shares) = scaled.llt(Side::Lower).map(|factor| factor.inverse()) else {
            return Self { rows, errors, matrix: Mat::new(), rank: 0 };
        };
        let matrix = Mat::from_fn(count, count, |i, j| shares[(i, j)] / units[i] / units[j]);
        for (i, &k) in chosen.iter().enumerate() {
            let most = if prior[k].precision > 0.0 { FLAT.sqrt() } else { FLAT };
            let is_determined = shares[(i, i)] <= most && matrix[(i, i)].is_normal();
            (rows[k], errors[k]) = (Some(i), is_determined.then(|| matrix[(i, i)].sqrt()));
        }
        let flat: f64 = (0..count).map(|i| shares[(i, i)]).sum();
        Self { rows, errors, matrix, rank: count.saturating_sub(flat.round() as usize) }
    }

    fn cell(&self, a: usize, b: usize) -> Option<f64> {
        Some(self.matrix[(self.rows[a]?, self.rows[b]?)])
    }
}
