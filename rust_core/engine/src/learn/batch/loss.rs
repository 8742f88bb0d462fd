//! The objective of a MaxEnt fit: −log likelihood plus the prior's penalty.

use faer::Mat;

use super::packed::{Packed, Share};
use crate::optimize::Objective;
use crate::{Control, Result};

/// A Gaussian prior on one weight, which costs precision × (weight − mean)² / 2.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gaussian {
    pub mean: f64,
    /// 1/σ², and 0 for no prior.
    pub precision: f64,
}

pub fn penalty(prior: &[Gaussian], weights: &[f64]) -> f64 {
    let cost = |(prior, weight): (&Gaussian, &f64)| prior.precision * (weight - prior.mean).powi(2);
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
            *slope += prior.precision * (weight - prior.mean);
        }
        Ok((loss + penalty(self.prior, weights), gradient))
    }

    fn diagonal(&self, weights: &[f64]) -> Result<Vec<f64>> {
        let variances = self.data.diagonal(self.share, weights, self.control)?;
        Ok(variances.iter().zip(self.prior).map(|(v, prior)| v + prior.precision).collect())
    }

    fn hessian(&self, weights: &[f64]) -> Result<Mat<f64>> {
        let mut hessian = self.data.hessian(self.share, weights, self.control)?;
        self.prior.iter().enumerate().for_each(|(k, prior)| hessian[(k, k)] += prior.precision);
        Ok(hessian)
    }

    /// The sample's correlations, with the variances of all the data, which the sample would get
    /// badly wrong for rare constraints.
    fn rough_hessian(&self, weights: &[f64]) -> Result<Option<Mat<f64>>> {
        /// Up to this many constraints, the exact Hessian costs about two passes.
        const FEW: usize = 16;
        /// Keeps constraints that happen to coincide in the sample from looking inseparable.
        const SHRINKAGE: f64 = 0.99;
        let sample = self.data.sample.as_ref();
        let Some(sample) = sample.filter(|_| self.share.stride == 1 && weights.len() > FEW) else {
            return Ok(None);
        };
        let sampled = self.data.hessian(sample, weights, self.control)?;
        let variances = self.data.diagonal(self.share, weights, self.control)?;
        let rescale =
            |k| if sampled[(k, k)] > 0.0 { (variances[k] / sampled[(k, k)]).sqrt() } else { 0.0 };
        let scales: Vec<f64> = (0..weights.len()).map(rescale).collect();
        Ok(Some(Mat::from_fn(weights.len(), weights.len(), |i, j| match i == j {
            true => variances[i] + self.prior[i].precision,
            false => sampled[(i, j)] * scales[i] * scales[j] * SHRINKAGE,
        })))
    }
}
