//! The Bayesian fit: the No-U-Turn sampler, in coordinates that Laplace's fit makes nearly
//! standard normal. The change of coordinates has its Jacobian, so the posterior is exact.
//!
//! The parameters are ψ̂ + Rz, where RRᵀ is their covariance. Those that must be positive then
//! pass through a softplus. A correlated row of Λ is held as its length, which is the SD, and the
//! ratios of its entries to the diagonal one.
//!
//! A deviation whose data have the precision I and the score t is about normal, given its SD σ,
//! with the variance s² = 1 / (1 + σ²I) and the mean σs²t. So u = σs²t + sv. This is the
//! non-centred form where data are few, and the centred form where they are many.

use std::collections::HashMap;

use faer::{Mat, Side};
use nuts_rs::{
    Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings,
};
use rand::RngExt;
use serde::Deserialize;

use super::design::{Design, MAX_NUMBERS};
use super::laplace::Laplace;
use super::layout::Layout;
use super::likelihood::Likelihood;
use super::loo::{self, Loo};
use super::prior::Prior;
use super::vectors::{inner, long_dot};
use super::{Deviations, Model, search};
use crate::simd::{self, axpy, dot, vectorized_with_fma};
use crate::{Control, Result, invalid, parallel, random, too_large};

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Sampling {
    pub chains: usize,
    pub warmup: usize,
    pub draws: usize,
    pub seed: u64,
}

pub struct Posterior {
    /// Chain by chain and draw by draw, the numbers of [`super::Fit::estimates`].
    pub draws: Vec<f64>,
    /// Whether each draw's trajectory diverged.
    pub diverged: Vec<bool>,
    /// Their means and standard deviations.
    pub deviations: Vec<Deviations>,
    pub loo: Loo,
    /// Laplace's, at the posterior mean.
    pub log_likelihood: f64,
    pub objective: f64,
}

pub fn sample(model: Model, sampling: Sampling, control: &Control) -> Result<Posterior> {
    let design = Design::new(model)?;
    let layout = Layout::new(&design)?;
    let (count, total) = (design.parameter_count, sampling.chains.saturating_mul(sampling.draws));
    if total.saturating_mul(count + layout.size) > MAX_NUMBERS / 2 {
        return Err(too_large!("the draws of all the deviations need over 2 GB; ask for fewer"));
    }
    if count == 0 || total == 0 {
        return Err(invalid!("there is nothing to sample: every weight is fixed"));
    }
    let mut prior = Prior::new(&design, true);
    let coordinates = Coordinates::new(Laplace::new(&design, &layout, &prior), control)?;
    prior.has_barrier = false;
    let density = Density::new(&coordinates, &prior, Likelihood::new(&design, &layout));
    let chains = parallel::map_long(sampling.chains, control, |chain| {
        run_chain(density.clone(), sampling, chain, control)
    })?;

    // By parameter or deviation, and then by draw.
    let mut series = vec![Vec::with_capacity(total); count + layout.size];
    let (mut draws, mut diverged) = (Vec::new(), Vec::new());
    for (numbers, flags) in chains {
        for draw in numbers.chunks_exact(series.len()) {
            draws.extend(design.estimates(&draw[..count], false));
            series.iter_mut().zip(draw).for_each(|(series, &number)| series.push(number));
        }
        diverged.extend(flags);
    }
    let mean: Vec<f64> = series[..count].iter().map(|it| simd::sum(it) / total as f64).collect();
    let plain = Prior::new(&design, false);
    let found = Laplace::new(&design, &layout, &plain).evaluate(&mean, 1e-9);
    let objective = found.ok_or_else(|| invalid!("the harmonies overflow"))?.0;
    Ok(Posterior {
        draws,
        diverged,
        deviations: deviations(&design, &layout, &series[count..]),
        loo: loo::estimate(&design, &layout, &series, control)?,
        log_likelihood: plain.penalty(&mean) - objective,
        objective,
    })
}

/// Each draw's parameters and deviations, end to end, and whether it diverged.
fn run_chain(
    density: Density,
    Sampling { chains, warmup, draws, seed }: Sampling,
    chain: usize,
    control: &Control,
) -> Result<(Vec<f64>, Vec<bool>)> {
    let failed = |error| invalid!("the sampler failed: {error}");
    let mut random = random::stream(seed, chain as u64);
    let mut settings =
        DiagNutsSettings { num_tune: warmup as u64, num_draws: draws as u64, ..Default::default() };
    // Correlations bend the posterior more than these coordinates undo, so they need short steps.
    let is_correlated = density.likelihood.design.rows().any(|row| row.among > 1);
    settings.adapt_options.step_size_settings.target_accept =
        if is_correlated { 0.95 } else { 0.85 };
    // Wider than the posterior, so that R-hat can show chains that do not meet.
    let start: Vec<f64> = (0..density.dim()).map(|_| random.random_range(-2.0..2.0)).collect();
    let mut reader = density.clone();
    let mut sampler =
        settings.new_chain(chain as u64, CpuMath::new(density), &mut random).map_err(failed)?;
    sampler.set_position(&start).map_err(failed)?;
    let (mut numbers, mut diverged, length) = (Vec::new(), Vec::new(), warmup + draws);
    for draw in 0..length {
        control.check("sampling", chain * length + draw, Some(chains * length))?;
        let (position, progress) = sampler.draw().map_err(failed)?;
        if draw >= warmup {
            reader.transform(&position);
            numbers.extend(&reader.point);
            let start = numbers.len();
            numbers.resize(start + reader.u.len(), 0.0);
            reader.likelihood.scale(&reader.point, &reader.u, &mut numbers[start..]);
            diverged.push(progress.diverging);
        }
    }
    Ok((numbers, diverged))
}

fn deviations(design: &Design, layout: &Layout, series: &[Vec<f64>]) -> Vec<Deviations> {
    let mut all = vec![Deviations::default(); design.random.len()];
    for ((found, random), positions) in all.iter_mut().zip(&design.random).zip(&layout.positions) {
        for (position, term) in
            positions.iter().flat_map(|it| std::iter::repeat(it).zip(&random.terms))
        {
            let mut draws = vec![0.0; series[0].len()];
            for &(column, coefficient) in term {
                axpy(&mut draws, coefficient, &series[layout.spans[column].start + position]);
            }
            let count = draws.len() as f64;
            let mean = simd::sum(&draws) / count;
            found.values.push(mean);
            found.standard_errors.push((dot(&draws, &draws) / count - mean * mean).max(0.0).sqrt());
        }
    }
    all
}

struct Coordinates {
    centre: Vec<f64>,
    root: Mat<f64>,
    /// For a positive parameter, the width of its softplus.
    widths: Vec<Option<f64>>,
    /// For each deviation, I, and t at the centre.
    precisions: Vec<f64>,
    scores: Vec<f64>,
    /// How t changes with each predictor's parameter.
    responses: Vec<Vec<f64>>,
}

impl Coordinates {
    fn new(mut laplace: Laplace, control: &Control) -> Result<Self> {
        let (design, layout) = (laplace.likelihood.design, laplace.likelihood.layout);
        let found = search::minimize(&mut laplace, true, control)?;
        let (point, count) = (found.point, design.parameter_count);
        laplace.information(&vec![0.0; count]);
        // Any root gives the right posterior. A poor one only makes the sampler slower.
        let factors = found.covariance.and_then(|it| it.matrix.llt(Side::Lower).ok());
        let mut root = factors
            .map_or_else(|| Mat::<f64>::identity(count, count) * 0.1, |it| it.L().to_owned());
        let mut centre = point.clone();
        for row in design.rows().filter(|row| row.parameters.len() > 1) {
            let (own, diagonal) = (row.parameters.clone(), row.parameters.end - 1);
            let length = dot(&point[own.clone()], &point[own.clone()]).sqrt();
            centre[own.clone()].iter_mut().for_each(|it| *it /= point[diagonal]);
            centre[diagonal] = length;
            for j in 0..count {
                let column = root.col_as_slice_mut(j);
                let longer = dot(&column[own.clone()], &point[own.clone()]) / length;
                for at in own.start..diagonal {
                    column[at] = (column[at] - centre[at] * column[diagonal]) / point[diagonal];
                }
                column[diagonal] = longer;
            }
        }
        let width = |at: usize| {
            let is_positive = laplace.prior.parameters[at].is_positive;
            is_positive.then(|| root.row(at).norm_l2() / 2.0)
        };
        let widths = (0..count).map(width).collect();
        let (mut precisions, mut scores) = (vec![0.0; layout.size], laplace.mode.clone());
        let mut responses = laplace.responses[..layout.predictors.len()].to_vec();
        for entry in design.entries.iter().filter(|entry| entry.to == entry.from) {
            let sd = point[entry.parameter];
            for (position, at) in layout.spans[entry.to].clone().enumerate() {
                let variance = laplace.factor.covariance(entry.to, entry.to, position);
                precisions[at] = (1.0 / variance - 1.0).max(0.0) / (sd * sd);
                scores[at] /= sd * variance;
                responses.iter_mut().for_each(|response| response[at] /= sd * variance);
            }
        }
        Ok(Self { centre, root, widths, precisions, scores, responses })
    }
}

#[derive(Clone)]
struct Density<'a> {
    coordinates: &'a Coordinates,
    prior: &'a Prior<'a>,
    likelihood: Likelihood<'a>,
    point: Vec<f64>,
    /// Each softplus's slope, or 1.
    slopes: Vec<f64>,
    /// For each deviation: u, t and s.
    u: Vec<f64>,
    scores: Vec<f64>,
    spreads: Vec<f64>,
    gradient: Vec<f64>,
}

impl<'a> Density<'a> {
    fn new(coordinates: &'a Coordinates, prior: &'a Prior<'a>, likelihood: Likelihood<'a>) -> Self {
        let (point, u) = (coordinates.centre.clone(), coordinates.scores.clone());
        let (slopes, gradient) = (vec![1.0; point.len()], point.clone());
        let (scores, spreads) = (u.clone(), u.clone());
        Self { coordinates, prior, likelihood, point, slopes, u, scores, spreads, gradient }
    }

    /// Sets the parameters and u. Returns the logarithm of the Jacobian, apart from that of Λ's
    /// correlated rows, which is in the prior.
    fn transform(&mut self, position: &[f64]) -> f64 {
        let Coordinates { centre, root, widths, precisions, scores, responses } = self.coordinates;
        let (design, layout) = (self.likelihood.design, self.likelihood.layout);
        let (z, v) = position.split_at(centre.len());
        let point = &mut self.point;
        point.copy_from_slice(centre);
        z.iter().enumerate().for_each(|(j, &z)| axpy(point, z, root.col_as_slice(j)));
        let mut jacobian = 0.0;
        for ((x, slope), width) in point.iter_mut().zip(&mut self.slopes).zip(widths) {
            if let Some(width) = width {
                let (y, rest) = (*x / width, (-(*x / width).abs()).exp().ln_1p());
                jacobian += y.min(0.0) - rest;
                (*x, *slope) = (width * (y.max(0.0) + rest), (y.min(0.0) - rest).exp());
            }
        }
        for row in design.rows().filter(|row| row.parameters.len() > 1) {
            let (sd, ratios) = point[row.parameters.clone()].split_last_mut().expect("a diagonal");
            *sd /= (1.0 + dot(ratios, ratios)).sqrt();
            ratios.iter_mut().for_each(|ratio| *ratio *= *sd);
        }
        vectorized_with_fma(
            #[inline(always)]
            |_| {
                self.scores.copy_from_slice(scores);
                for (k, response) in responses.iter().enumerate() {
                    axpy(&mut self.scores, point[k] - centre[k], response);
                }
                for entry in design.entries.iter().filter(|entry| entry.to == entry.from) {
                    let (sd, span) = (point[entry.parameter], layout.spans[entry.to].clone());
                    let (u, spreads) = (&mut self.u[span.clone()], &mut self.spreads[span.clone()]);
                    let given = self.scores[span.clone()]
                        .iter()
                        .zip(&v[span.clone()])
                        .zip(&precisions[span]);
                    for ((u, s), ((t, v), precision)) in u.iter_mut().zip(spreads).zip(given) {
                        *s = (1.0 + sd * sd * precision).sqrt().recip();
                        *u = *s * (sd * *s * t + v);
                    }
                }
            },
        );
        jacobian
            + self.spreads.chunks(16).map(|some| some.iter().product::<f64>().ln()).sum::<f64>()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the density overflows")]
struct Overflow;

impl LogpError for Overflow {
    fn is_recoverable(&self) -> bool {
        true
    }
}

impl HasDims for Density<'_> {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".to_owned(), self.dim() as u64)])
    }
}

impl CpuLogpFunc for Density<'_> {
    type LogpError = Overflow;
    type FlowParameters = ();
    type ExpandedVector = Vec<f64>;

    fn dim(&self) -> usize {
        self.point.len() + self.u.len()
    }

    fn logp(&mut self, position: &[f64], ascent: &mut [f64]) -> std::result::Result<f64, Overflow> {
        let jacobian = self.transform(position);
        let Coordinates { root, widths, precisions, responses, .. } = self.coordinates;
        let Self { likelihood, point, gradient, .. } = self;
        let (design, layout) = (likelihood.design, likelihood.layout);
        let (v, (in_z, in_v)) = (&position[point.len()..], ascent.split_at_mut(point.len()));

        // The negated log density and its gradient in ψ and u, and then back through `transform`.
        likelihood.set_weights(point);
        gradient.fill(0.0);
        let value =
            likelihood.evaluate(point, &self.u, in_v) + self.prior.evaluate(point, gradient);
        likelihood.add_entry_gradient(1.0, &likelihood.level_residuals, &self.u, gradient);
        vectorized_with_fma(
            #[inline(always)]
            |_| {
                for entry in design.entries.iter().filter(|entry| entry.to == entry.from) {
                    let (sd, span) = (point[entry.parameter], layout.spans[entry.to].clone());
                    let (scores, spreads) =
                        (&mut self.scores[span.clone()], &mut self.spreads[span.clone()]);
                    let given = v[span.clone()].iter().zip(&precisions[span.clone()]);
                    // The scores and spreads give way to the gradients in t and σ.
                    for (((t, s), slope), (v, precision)) in
                        scores.iter_mut().zip(&mut *spreads).zip(&mut in_v[span]).zip(given)
                    {
                        let (variance, in_u) = (*s * *s, *slope);
                        let shrinking = sd * precision * variance;
                        let moving =
                            *t * variance * (1.0 - 2.0 * sd * shrinking) - shrinking * *s * v;
                        (*slope, *t, *s) =
                            (-in_u * *s, in_u * sd * variance, in_u * moving + shrinking);
                    }
                    gradient[entry.parameter] += simd::sum(spreads);
                }
                for (slope, response) in gradient.iter_mut().zip(responses) {
                    *slope += long_dot(response, &self.scores);
                }
            },
        );
        for (slope, predictor) in gradient.iter_mut().zip(&layout.predictors) {
            *slope += inner(predictor, &likelihood.residuals);
        }
        for row in design.rows().filter(|row| row.parameters.len() > 1) {
            let (own, diagonal) = (row.parameters.clone(), row.parameters.end - 1);
            let length = dot(&point[own.clone()], &point[own.clone()]).sqrt();
            let in_length = dot(&gradient[own.clone()], &point[own.clone()]) / length;
            for at in own.start..diagonal {
                gradient[at] = point[diagonal] * (gradient[at] - in_length * point[at] / length);
            }
            gradient[diagonal] = in_length;
        }
        for ((total, slope), width) in gradient.iter_mut().zip(&self.slopes).zip(widths) {
            *total = *total * slope - width.map_or(0.0, |width| (1.0 - slope) / width);
        }
        in_z.iter_mut().enumerate().for_each(|(j, it)| *it = -dot(root.col_as_slice(j), gradient));
        Some(jacobian - value).filter(|density| density.is_finite()).ok_or(Overflow)
    }

    fn expand_vector<R: rand::Rng + ?Sized>(
        &mut self,
        _: &mut R,
        position: &[f64],
    ) -> std::result::Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}
