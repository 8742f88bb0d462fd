//! How closely the data, and any prior, fix the fitted weights.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};

use super::loss::Loss;
use super::{NEWTON_CONSTRAINTS, Packed, Settings};
use crate::optimize::Objective;
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid};

/// A weight with more than this share in the flat directions is not determined.
const FLAT: f64 = 1e-5;

/// The inverse of the objective's Hessian.
pub struct Covariance {
    /// By constraint: its row in `matrix`, if its weight is fitted and determined.
    rows: Vec<Option<usize>>,
    matrix: Mat<f64>,
    /// The weights that only a bound determines.
    held: Vec<usize>,
    /// How many independent combinations of the weights are determined.
    pub rank: usize,
}

impl Covariance {
    /// At the optimum `weights` of a fit. `None` if there are too many constraints or arcs.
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
        if weights.len() > NEWTON_CONSTRAINTS.1 || !data.lattices.allow_hessian() {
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
        let hessian = data.hessian(&data.whole, x, control)?;
        let fitted: Vec<usize> = (0..x.len()).filter(|&k| bounds[k].0 < bounds[k].1).collect();
        let whole = Self::invert(&hessian, &fitted, data, settings);
        let is_doubtful = |&k: &usize| {
            x[k] <= bounds[k].0 && whole.as_ref().is_none_or(|whole| whole.rows[k].is_none())
        };
        // A bound that the data press on can block a flat direction, or with hidden structure one
        // that curves downwards. The weights that it holds are then as good as fixed.
        let mut held: Vec<usize> = fitted.iter().copied().filter(is_doubtful).collect();
        if !held.is_empty() {
            let loss = Loss { data, share: &data.whole, prior: &settings.prior(), control };
            let slopes = loss.evaluate(x)?.1;
            held.retain(|&k| slopes[k] > 1e-4 * data.least_frequency * data.columns[k].scale);
        }
        let rank = whole.as_ref().map_or(0, |whole| whole.rank);
        let free: Vec<usize> = fitted.into_iter().filter(|k| !held.contains(k)).collect();
        let found =
            if held.is_empty() { whole } else { Self::invert(&hessian, &free, data, settings) };
        let (rows, matrix) =
            found.map_or_else(|| (vec![None; x.len()], Mat::new()), |it| (it.rows, it.matrix));
        Ok(Self { rows, matrix, held, rank })
    }

    /// A negligible ridge stands in for a pseudo-inverse. It leaves the determined weights as they
    /// are, and its part in a weight's variance is that weight's share in the flat directions.
    fn invert(
        hessian: &Mat<f64>,
        chosen: &[usize],
        data: &Packed,
        settings: &Settings,
    ) -> Option<Self> {
        let prior = settings.prior();
        let ridge = |&k: &usize| match prior[k].precision {
            0.0 => {
                let least = 1e-9 * data.least_frequency * data.columns[k].scale.powi(2);
                least + 1e-11 * hessian[(k, k)].abs()
            }
            precision => 1e-14 * (precision + hessian[(k, k)].abs()),
        };
        let units: Vec<f64> = chosen.iter().map(ridge).map(f64::sqrt).collect();
        let count = chosen.len();
        let scaled = Mat::from_fn(count, count, |i, j| {
            let own = if i == j { prior[chosen[i]].precision } else { 0.0 };
            (hessian[(chosen[i], chosen[j])] + own) / units[i] / units[j] + f64::from(i == j)
        });
        let shares = scaled.llt(Side::Lower).ok()?.inverse();
        let square = settings.temperature.powi(2);
        let matrix =
            Mat::from_fn(count, count, |i, j| shares[(i, j)] / units[i] / units[j] * square);
        let mut rows = vec![None; prior.len()];
        for (i, &k) in chosen.iter().enumerate() {
            let most = if prior[k].precision > 0.0 { FLAT.sqrt() } else { FLAT };
            rows[k] = (shares[(i, i)] <= most && matrix[(i, i)].is_normal()).then_some(i);
        }
        let flat: f64 = (0..count).map(|i| shares[(i, i)]).sum();
        Some(Self {
            rows,
            matrix,
            held: Vec::new(),
            rank: count.saturating_sub(flat.round() as usize),
        })
    }

    pub(super) fn determines(&self, k: usize) -> bool {
        self.rows[k].is_some() || self.held.contains(&k)
    }

    pub fn between(&self, a: usize, b: usize) -> Option<f64> {
        Some(self.matrix[((*self.rows.get(a)?)?, (*self.rows.get(b)?)?)])
    }
}
