//! The standard normal distribution, and points that cover it more evenly than random ones.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::{Arc, Mutex, PoisonError};

use crate::simd::{LANES, Lanes};

pub fn density(z: f64) -> f64 {
    libm::exp(-z * z / 2.0) / TAU.sqrt()
}

pub fn below(z: f64) -> f64 {
    libm::erfc(-z * FRAC_1_SQRT_2) / 2.0
}

/// The probability of an interval, accurate in both tails.
pub fn between(low: f64, high: f64) -> f64 {
    if low > 0.0 { below(-low) - below(-high) } else { below(high) - below(low) }
}

/// Halley's method, from Tukey's lambda approximation.
fn quantile(probability: f64) -> f64 {
    let tail = probability.min(1.0 - probability);
    let mut z = 4.91 * (libm::pow(tail, 0.14) - libm::pow(1.0 - tail, 0.14));
    let mut step = f64::INFINITY;
    while step.abs() > 1e-3 {
        let newton = (below(z) - tail) / density(z);
        step = newton / (1.0 + z * newton / 2.0);
        z -= step;
    }
    z.copysign(probability - 0.5)
}

/// Scrambled Sobol points, as normal numbers. Each SIMD lane has its own scrambling, so the lanes
/// give independent estimates, and their spread gives a standard error.
pub struct NormalPoints {
    /// In each lane: a power of two, up to 2¹⁶.
    pub count: usize,
    dimensions: Mutex<Vec<Arc<[Lanes]>>>,
}

impl NormalPoints {
    pub const fn new(count: usize) -> Self {
        Self { count, dimensions: Mutex::new(Vec::new()) }
    }

    /// By dimension and point.
    pub(super) fn dimensions(&self, width: usize) -> Vec<Arc<[Lanes]>> {
        let mut known = self.dimensions.lock().unwrap_or_else(PoisonError::into_inner);
        for dimension in known.len() as u32..width as u32 {
            let most = sobol_burley::NUM_DIMENSIONS;
            let coordinate = |point: u32, lane: usize| {
                let scrambling = dimension / most * LANES as u32 + lane as u32;
                let cell = sobol_burley::sample(point, dimension % most, scrambling);
                quantile(f64::from(cell) + f64::from(f32::EPSILON) / 2.0)
            };
            let point = |point| Lanes(std::array::from_fn(|lane| coordinate(point, lane)));
            known.push((0..self.count as u32).map(point).collect());
        }
        known[..width].to_vec()
    }
}

/// The mean of the lanes' estimates, and its standard error.
pub fn mean_and_error(estimates: Lanes) -> (f64, f64) {
    let mean = estimates.sum() / LANES as f64;
    let spread = estimates.0.iter().fold(0.0, |norm: f64, estimate| norm.hypot(estimate - mean));
    (mean, spread / ((LANES * (LANES - 1)) as f64).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quantile_inverts_the_distribution() {
        for probability in [2f64.powi(-24), 1e-5, 0.01, 0.3, 0.5, 0.8, 0.999] {
            assert!((below(quantile(probability)) / probability - 1.0).abs() < 1e-7);
        }
    }
}
