//! Leave-one-out cross-validation by Pareto-smoothed importance sampling (Vehtari, Gelman and
//! Gabry 2017), with Zhang and Stephens's (2009) estimate of the Pareto distribution.

use serde::Serialize;

use super::design::Design;
use super::layout::Layout;
use super::vectors::{exp, ln, whole};
use crate::simd::{self, LANES, Lanes, axpy, keep_lanes, vectorized_with_fma};
use crate::{Control, Result, parallel};

/// Above this shape, a response's estimate is unreliable.
const HIGH_SHAPE: f64 = 0.7;
/// Differences of harmony are cut here, so that sums of their exponentials stay finite.
const MAX_HARMONY: f64 = 300.0;

#[derive(Clone, Debug, Serialize)]
pub struct Loo {
    pub elpd: f64,
    pub standard_error: f64,
    pub effective_parameters: f64,
    /// The trials whose Pareto shape is high.
    pub high_k: Vec<usize>,
}

/// `series` has the draws of each parameter, and then of each deviation. A trial with a count is
/// that many responses, of which one is left out.
pub fn estimate(
    design: &Design,
    layout: &Layout,
    series: &[Vec<f64>],
    control: &Control,
) -> Result<Loo> {
    let (counts, draws) = (&design.model.trials.counts, series[0].len());
    let pieces = parallel::map_ranges(counts.len(), 64, |trials| {
        control.check("leaving out", trials.start, Some(counts.len()))?;
        let (mut ratios, mut scratch) = (vec![0.0; draws], vec![0.0; draws]);
        let of_trial = |trial: usize| {
            vectorized_with_fma(
                #[inline(always)]
                |fma| {
                    importance_ratios(
                        design,
                        layout,
                        series,
                        trial,
                        &mut ratios,
                        &mut scratch,
                        fma,
                    );
                    scratch.iter_mut().zip(&ratios).for_each(|(p, ratio)| *p = ratio.recip());
                    let within = (simd::sum(&scratch) / draws as f64).ln();
                    let (left_out, shape) = smooth(&mut ratios, fma);
                    (left_out, within, shape)
                },
            )
        };
        Ok(trials.map(of_trial).collect::<Vec<_>>())
    })?;
    let points = pieces.concat();
    let total = |of: &dyn Fn(f64, f64) -> f64| {
        points.iter().zip(counts).map(|(it, count)| count * of(it.0, it.1)).sum::<f64>()
    };
    let (responses, elpd) = (simd::sum(counts), total(&|left_out, _| left_out));
    let squares = total(&|left_out, _| (left_out - elpd / responses).powi(2));
    Ok(Loo {
        elpd,
        standard_error: (squares * responses / (responses - 1.0).max(1.0)).sqrt(),
        effective_parameters: total(&|left_out, within| within - left_out),
        high_k: (0..points.len()).filter(|&trial| points[trial].2 > HIGH_SHAPE).collect(),
    })
}

/// In each draw, the reciprocal of the response's probability.
#[inline(always)]
fn importance_ratios(
    design: &Design,
    layout: &Layout,
    series: &[Vec<f64>],
    trial: usize,
    ratios: &mut [f64],
    odds: &mut [f64],
    fma: bool,
) {
    let (model, padding) = (design.model, design.offset.len() - 1);
    let chosen = model.trials.outputs[trial] as usize;
    let rating = model.trials.ratings.as_ref().map(|ratings| ratings[trial]);
    // Each rival is an output to compare with the chosen one, or a threshold with its side.
    let rivals: Vec<(usize, u32, f64)> = match rating {
        None => {
            let outputs = model.tableaux.outputs(design.tableau_of_output[chosen] as usize);
            outputs.filter(|&it| it != chosen).map(|output| (output, 0, -1.0)).collect()
        }
        Some(rating) => {
            let above =
                (rating as usize + 1 < design.step_counts.len()).then_some((padding, rating, 1.0));
            above
                .into_iter()
                .chain(rating.checked_sub(1).map(|step| (padding, step, -1.0)))
                .collect()
        }
    };
    ratios.fill(1.0);
    for &(rival, step, sign) in &rivals {
        odds.fill(
            sign * (design.offset[chosen]
                - if rating.is_some() { 0.0 } else { design.offset[rival] }),
        );
        for (predictor, draws) in design.predictors.iter().zip(series) {
            let theirs =
                if rating.is_some() { 0.0 } else { design.value(predictor, trial, rival, step) };
            let lead = design.value(predictor, trial, chosen, step) - theirs;
            if lead != 0.0 {
                axpy(odds, sign * lead, draws);
            }
        }
        for (g, random) in design.random.iter().enumerate() {
            let position = layout.positions[g][model.groupings[g].levels[trial] as usize];
            for c in random.columns.clone() {
                let lead = design.columns[c][chosen] - design.columns[c][rival];
                if lead != 0.0 {
                    axpy(
                        odds,
                        sign * lead,
                        &series[design.parameter_count + layout.spans[c].start + position],
                    );
                }
            }
        }
        let (whole, rest) = odds.as_chunks_mut::<LANES>();
        for some in whole {
            keep_lanes();
            *some =
                exp(Lanes(*some).map(|it| if it < MAX_HARMONY { it } else { MAX_HARMONY }), fma).0;
        }
        rest.iter_mut().for_each(|it| *it = it.min(MAX_HARMONY).exp());
        match rating {
            None => axpy(ratios, 1.0, odds),
            Some(_) => ratios.iter_mut().zip(&*odds).for_each(|(ratio, odds)| *ratio *= 1.0 + odds),
        }
    }
    if let (Some(rating), 2) = (rating, rivals.len()) {
        let gaps =
            &series[design.predictors.len() + 1 - design.step_counts.len() + rating as usize];
        ratios.iter_mut().zip(gaps).for_each(|(ratio, gap)| *ratio /= -(-gap).exp_m1());
    }
}

/// The log probability of a response without its own evidence, and the Pareto shape. The largest
/// ratios give way to the quantiles of a distribution that is fitted to them.
#[inline(always)]
fn smooth(ratios: &mut [f64], fma: bool) -> (f64, f64) {
    let count = ratios.len();
    let length = (count as f64 / 5.0).min(3.0 * (count as f64).sqrt()).ceil() as usize;
    let unsmoothed = (count as f64 / simd::sum(ratios)).ln();
    if length < 5 {
        return (unsmoothed, f64::INFINITY);
    }
    // Positive numbers are in the order of their bits, which are quicker to compare.
    let (body, &mut cutoff, tail) =
        ratios.select_nth_unstable_by_key(count - length - 1, |it| it.to_bits());
    tail.sort_unstable_by_key(|it| it.to_bits());
    let excesses: Vec<f64> = tail.iter().map(|ratio| ratio - cutoff).collect();
    let Some((shape, scale)) = fit_pareto(&excesses, fma) else { return (unsmoothed, 0.0) };
    let (mut weights, mut weighted) = (simd::sum(body) + cutoff, (count - length) as f64);
    for (rank, ratio) in tail.iter().enumerate() {
        let beyond = 1.0 - (rank as f64 + 0.5) / length as f64;
        let weight = (cutoff + scale * (beyond.powf(-shape) - 1.0) / shape).min(tail[length - 1]);
        (weights, weighted) = (weights + weight, weighted + weight / ratio);
    }
    ((weighted / weights).ln(), shape)
}

/// The shape and scale for ascending numbers, unless too many of them are 0.
#[inline(always)]
fn fit_pareto(excesses: &[f64], fma: bool) -> Option<(f64, f64)> {
    let count = excesses.len() as f64;
    let (quartile, largest) =
        (excesses[(count / 4.0 + 0.5) as usize - 1], excesses[excesses.len() - 1]);
    if quartile <= 0.0 {
        return None;
    }
    let points = 30 + count.sqrt() as usize;
    let rate = |j: usize| {
        1.0 / largest + (1.0 - (points as f64 / (j as f64 + 0.5)).sqrt()) / (3.0 * quartile)
    };
    let mut grid = Vec::with_capacity(points + LANES);
    for first in (0..points).step_by(LANES) {
        let rates = Lanes(std::array::from_fn(|lane| rate((first + lane).min(points - 1))));
        let mut sums = Lanes::ZERO;
        for pair in excesses.chunks(2) {
            keep_lanes();
            let (one, second) = (Lanes::splat(1.0), Lanes::splat(*pair.get(1).unwrap_or(&0.0)));
            sums = sums + ln((one - rates * Lanes::splat(pair[0])) * (one - rates * second), fma);
        }
        for (rate, sum) in rates.0.into_iter().zip(whole(sums).0) {
            grid.push((rate, count * ((-rate * count / sum).ln() - 1.0) - sum));
        }
    }
    grid.truncate(points);
    let best = grid.iter().map(|it| it.1).fold(f64::NEG_INFINITY, f64::max);
    let add = |(sum, total): (f64, f64), &(rate, likelihood): &(f64, f64)| {
        let weight = (likelihood - best).exp();
        (sum + weight * rate, total + weight)
    };
    let (sum, total) = grid.iter().fold((0.0, 0.0), add);
    let rate = sum / total;
    let shape = excesses.iter().map(|excess| (-rate * excess).ln_1p()).sum::<f64>() / count;
    // A weak prior draws the shape towards a half.
    Some(((shape * count + 5.0) / (count + 10.0), -shape / rate)).filter(|it| it.1.is_finite())
}
