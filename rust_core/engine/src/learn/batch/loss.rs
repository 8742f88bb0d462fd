//! The objective of a MaxEnt fit: −log likelihood plus the prior's penalty.

use super::packed::{Packed, Share};
use super::prior::Prior;
use crate::optimize::{Hessian, Objective, Point};
use crate::{Control, Result};

/// −log likelihood of a share of the data.
#[derive(Clone, Copy)]
pub struct Likelihood<'a> {
    pub data: &'a Packed,
    pub share: &'a Share,
    pub control: &'a Control<'a>,
}

impl Objective for Likelihood<'_> {
    fn evaluate(&self, weights: &[f64]) -> Result<(f64, Vec<f64>)> {
        self.data.loss(self.share, weights, self.control)
    }

    fn diagonal(&self, weights: &[f64]) -> Result<Vec<f64>> {
        self.data.diagonal(self.share, weights, self.control)
    }

    fn hessian(&self, weights: &[f64]) -> Result<Hessian> {
        self.data.hessian(self.share, weights, self.control)
    }

    fn rough_hessian(&self, point: &Point) -> Result<Option<Hessian>> {
        self.data.rough_hessian(self.share, &point.x, point.value, self.control)
    }

    fn can_confirm_by_hessian(&self) -> bool {
        /// Up to this many constraints, factoring a Hessian takes hundredths of a second.
        const AFFORDABLE: usize = 1200;
        let data = self.data;
        let is_known = !data.has_hidden_structure && data.lattices.have_hessian();
        self.share.is_whole() && data.dense_width() <= AFFORDABLE && is_known
    }
}

pub struct Loss<'a> {
    pub likelihood: Likelihood<'a>,
    pub prior: &'a Prior,
}

impl<'a> Loss<'a> {
    /// On all the data.
    pub fn new(data: &'a Packed, prior: &'a Prior, control: &'a Control<'a>) -> Self {
        Self { likelihood: Likelihood { data, share: &data.whole, control }, prior }
    }

    /// At a point that has the objective's value.
    pub fn log_likelihood(&self, point: &Point) -> Result<f64> {
        let penalty = self.prior.penalty(&point.x);
        // Subtracting a penalty that dwarfs the likelihood would leave only rounding.
        let loss = match penalty > point.value / 2.0 {
            true => self.likelihood.evaluate(&point.x)?.0,
            false => point.value - penalty,
        };
        Ok(0.0 - loss.max(0.0))
    }

    fn with_prior(&self, mut hessian: Hessian) -> Hessian {
        hessian.add_to_diagonal(&self.prior.precisions);
        hessian
    }
}

impl Objective for Loss<'_> {
    fn evaluate(&self, weights: &[f64]) -> Result<(f64, Vec<f64>)> {
        let (loss, mut gradient) = self.likelihood.evaluate(weights)?;
        Ok((loss + self.prior.add_slopes(weights, &mut gradient), gradient))
    }

    fn diagonal(&self, weights: &[f64]) -> Result<Vec<f64>> {
        let variances = self.likelihood.diagonal(weights)?;
        Ok(variances.iter().zip(&self.prior.precisions).map(|(a, b)| a + b).collect())
    }

    fn hessian(&self, weights: &[f64]) -> Result<Hessian> {
        Ok(self.with_prior(self.likelihood.hessian(weights)?))
    }

    fn rough_hessian(&self, point: &Point) -> Result<Option<Hessian>> {
        Ok(self.likelihood.rough_hessian(point)?.map(|hessian| self.with_prior(hessian)))
    }

    fn least_curvatures(&self) -> &[f64] {
        &self.prior.precisions
    }

    fn can_confirm_by_hessian(&self) -> bool {
        self.likelihood.can_confirm_by_hessian()
    }
}
