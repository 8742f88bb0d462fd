//! How closely the data, and any prior, fix the fitted weights.

use super::lattices::MAX_HESSIAN_WIDTH;
use super::loss::Loss;
use super::{MAX_DENSE, Packed, Settings};
use crate::optimize::{Column, Hessian, Inverse, Objective};
use crate::simd::dot;
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid};

/// A weight with more than this share in the flat directions is not determined.
const FLAT: f64 = 1e-5;

/// The inverse of the objective's Hessian, in terms of weight / temperature.
pub struct Covariance {
    pub(super) hessian: Hessian,
    /// Among the weights that are free, with `ridges` added.
    inverse: Option<Inverse>,
    is_free: Vec<bool>,
    ridges: Vec<f64>,
    /// For each weight that is determined.
    errors: Vec<Option<f64>>,
    /// The weights that only a bound determines.
    held: Vec<usize>,
    /// How many independent combinations of the weights are determined.
    pub rank: usize,
}

/// Negligible ridges stand in for a pseudo-inverse. They leave the determined weights as they are,
/// and a ridge × its weight's variance is that weight's share in the flat directions.
pub(super) fn invert(hessian: &Hessian, is_free: &[bool], ridges: &[f64]) -> Option<Inverse> {
    let diagonal = Vec::from_iter(hessian.diagonal().iter().zip(ridges).map(|(a, b)| a + b));
    Some(hessian.factor(is_free, &diagonal)?.inverse())
}

impl Covariance {
    /// Why a fit to these data has none.
    pub fn obstacle(data: &Packed) -> Option<String> {
        if !data.lattices.have_hessian() {
            Some("the candidates are all strings, and too many for a lattice".into())
        } else if !data.lattices.allow_hessian() {
            Some(format!("the lattices are large and have over {MAX_HESSIAN_WIDTH} constraints"))
        } else {
            let cause = || format!("over {MAX_DENSE} constraints are shared among the tableaux");
            (data.dense_width() > MAX_DENSE).then(cause)
        }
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
        let (prior, bounds) = (settings.prior(), settings.problem(data).0.bounds);
        Self::within(&Loss::new(data, &prior, control), &bounds, &x).map(Some)
    }

    /// At `x`, the weights divided by the temperature.
    pub(super) fn within(loss: &Loss, bounds: &[(f64, f64)], x: &[f64]) -> Result<Self> {
        Self::of(loss.hessian(x)?, loss, bounds, x)
    }

    /// From the Hessian there.
    pub(super) fn of(
        hessian: Hessian,
        loss: &Loss,
        bounds: &[(f64, f64)],
        x: &[f64],
    ) -> Result<Self> {
        let (data, precisions) = (loss.likelihood.data, &loss.prior.precisions);
        let ridge = |(k, own): (usize, &f64)| match precisions[k] {
            0.0 => 1e-9 * data.least_frequency * data.columns[k].scale.powi(2) + 1e-11 * own.abs(),
            _ => 1e-14 * own.abs(),
        };
        let ridges = hessian.diagonal().iter().enumerate().map(ridge).collect();
        let is_free = bounds.iter().map(|(low, high)| low < high).collect();
        let (errors, held) = (Vec::new(), Vec::new());
        let mut found = Self { hessian, inverse: None, is_free, ridges, errors, held, rank: 0 };
        found.rank = found.find_errors(precisions);
        // A bound that the data press on can block a flat direction, or with hidden structure one
        // that curves downwards. The weights that it holds are then as good as fixed.
        let is_doubtful =
            |&k: &usize| x[k] <= bounds[k].0 && found.is_free[k] && found.errors[k].is_none();
        found.held = (0..x.len()).filter(is_doubtful).collect();
        if !found.held.is_empty() {
            let slopes = loss.evaluate(x)?.1;
            found.held.retain(|&k| slopes[k] > 1e-4 * data.least_frequency * data.columns[k].scale);
        }
        if !found.held.is_empty() {
            found.held.iter().for_each(|&k| found.is_free[k] = false);
            found.find_errors(precisions);
        }
        Ok(found)
    }

    /// Gives the rank.
    fn find_errors(&mut self, precisions: &[f64]) -> usize {
        self.inverse = invert(&self.hessian, &self.is_free, &self.ridges);
        let Some(variances) = self.inverse.as_ref().map(Inverse::diagonal) else {
            self.errors = vec![None; precisions.len()];
            return 0;
        };
        let error = |((variance, ridge), &precision): ((&f64, &f64), &f64)| {
            let most = if precision > 0.0 { FLAT.sqrt() } else { FLAT };
            (variance * ridge <= most && variance.is_normal()).then(|| variance.sqrt())
        };
        self.errors = variances.iter().zip(&self.ridges).zip(precisions).map(error).collect();
        let count = self.is_free.iter().filter(|&&is_free| is_free).count();
        count.saturating_sub(dot(&variances, &self.ridges).round() as usize)
    }

    /// An indexed weight that is pressed against its bound does not follow the common ones, and
    /// thousands of such make those far more certain. Each block's own weights stay free.
    pub(super) fn hold_indexed(&mut self, is_pressed: impl Fn(usize) -> bool) {
        let mut is_free = self.is_free.clone();
        let indexed = self.hessian.local.iter().flat_map(|part| &part.blocks.local);
        indexed.for_each(|&k| is_free[k] &= !is_pressed(k));
        if is_free != self.is_free
            && let Some(ours) = &mut self.inverse
            && let Some(theirs) = invert(&self.hessian, &is_free, &self.ridges)
        {
            ours.common = theirs.common;
            let each = self.errors.iter_mut().zip(ours.diagonal());
            each.for_each(|(error, variance)| *error = error.and(Some(variance.sqrt())));
        }
    }

    pub(super) fn determines(&self, k: usize) -> bool {
        self.error(k).is_some() || self.held.binary_search(&k).is_ok()
    }

    pub fn error(&self, k: usize) -> Option<f64> {
        *self.errors.get(k)?
    }

    /// One weight's covariances with some others.
    pub fn row(&self, k: usize, among: &[usize]) -> Vec<Option<f64>> {
        let column = self.column(k);
        among.iter().map(|&j| self.error(j).and(column.as_ref()).map(|it| it.at(j))).collect()
    }

    pub(super) fn column(&self, k: usize) -> Option<Column<'_>> {
        self.error(k).and(self.inverse.as_ref()).map(|inverse| inverse.column(k))
    }

    /// The common weights and those of `k`'s block, each with its correlation with `k` and its error.
    pub(super) fn correlations(&self, k: usize) -> Vec<(usize, f64, f64)> {
        let (Some(column), Some(own)) = (self.column(k), self.error(k)) else { return Vec::new() };
        let with = |j: usize| self.error(j).map(|error| (j, column.at(j) / error / own, error));
        let Some(blocks) = self.hessian.local.as_ref().map(|part| &part.blocks) else {
            return (0..self.errors.len()).filter_map(with).collect();
        };
        let block = blocks.place(k).map_or(0..0, |i| blocks.block(i));
        blocks.common.iter().chain(&blocks.local[block]).copied().filter_map(with).collect()
    }

    /// How far each weight moves for each unit that `k` is moved, at the least cost.
    pub(super) fn path(&self, k: usize) -> Vec<f64> {
        let mut path = self.unit(k);
        self.inverse.iter().filter(|_| self.is_free[k]).for_each(|it| it.factor.solve(&mut path));
        let own = path[k];
        path.iter().map(|it| Some(it / own).filter(|it| it.is_finite()).unwrap_or(0.0)).collect()
    }

    /// For a weight that is fixed: its path and its variance, were it free.
    pub(super) fn freeing(&self, k: usize) -> Option<(Vec<f64>, f64)> {
        let curvatures = self.hessian.times(&self.unit(k));
        let mut path = Vec::from_iter(curvatures.iter().map(|it| -it));
        self.inverse.as_ref()?.factor.solve(&mut path);
        path[k] = 1.0;
        let precision = dot(&curvatures, &path);
        (precision * FLAT > self.ridges[k]).then(|| (path, precision.recip()))
    }

    fn unit(&self, k: usize) -> Vec<f64> {
        (0..self.errors.len()).map(|j| f64::from(j == k)).collect()
    }
}
