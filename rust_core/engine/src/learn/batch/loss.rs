//! The objective of a MaxEnt fit: −log likelihood plus the prior's penalty.

use faer::Mat;

use super::packed::{Packed, Share};
use crate::optimize::{Objective, Point};
use crate::{Control, Result};

/// A Gaussian prior on one weight, which costs precision × (weight − mean)² / 2, and any bias.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gaussian {
    pub mean: f64,
    /// 1/σ², and 0 for no prior.
    pub precision: f64,
    /// The cost of each unit of weight.
    pub bias: f64,
}

pub fn penalty(prior: &[Gaussian], weights: &[f64]) -> f64 {
    let cost = |(prior, weight): (&Gaussian, &f64)| {
        prior.precision * (weight - prior.mean).powi(2) + 2.0 * prior.bias * weight
    };
    prior.iter().zip(weights).map(cost).fold(0.0, |sum, cost| sum + cost / 2.0)
}

pub struct Loss<'a> {
    pub data: &'a Packed,
    pub share: &'a Share,
    pub prior: &'a [Gaussian],
    pub control: &'a Control<'a>,
}

impl Objective for Loss<'_> {
    fn evaluate(&self, weights: &[f64]) -> Result<(f64, Vec<f64>)> {
        let (loss, mut gradient) = self.data.loss(self.share, weights, self.control)?;
        for ((slope, prior), weight) in gradient.iter_mut().zip(self.prior).zip(weights) {
            *slope += prior.precision * (weight - prior.mean) + prior.bias;
        }
        Ok((loss + penalty(self.prior, weights), gradient))
    }

    fn diagonal(&self, weights: &[f64]) -> Result<Vec<f64>> {
        let variances = self.data.diagonal(self.share, weights, self.control)?;
        Ok(variances.iter().zip(self.prior).map(|(v, prior)| v + prior.precision).collect())
    }

    fn hessian(&self, weights: &[f64]) -> Result<Mat<f64>> {
        Ok(self.with_prior(self.data.hessian(self.share, weights, self.control)?))
    }

    fn rough_hessian(&self, point: &Point) -> Result<Option<Mat<f64>>> {
        let rough = self.data.rough_hessian(self.share, &point.x, point.value, self.control)?;
        Ok(rough.map(|hessian| self.with_prior(hessian)))
    }

    fn can_confirm_by_hessian(&self) -> bool {
        /// Up to this many constraints, factoring a Hessian takes hundredths of a second.
        const AFFORDABLE: usize = 1200;
        let is_final = self.share.stride == 1;
        let is_known = !self.data.has_hidden_structure && self.data.lattices.have_hessian();
        is_final && self.prior.len() <= AFFORDABLE && is_known
    }
}

impl Loss<'_> {
    fn with_prior(&self, mut hessian: Mat<f64>) -> Mat<f64> {
        self.prior.iter().enumerate().for_each(|(k, prior)| hessian[(k, k)] += prior.precision);
        hessian
    }
}
