//! Maximum likelihood in the noisy frameworks: Stochastic OT, Noisy HG and its variants.
//!
//! Integrals that are not exact use fixed quasi-random points, and so do the starts of the search.
//! A fit therefore depends on no seed, and reports the error that is left in its likelihood.

mod ascent;
mod likelihood;

use ascent::Ascent;
use likelihood::Likelihood;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::frameworks::a_priori::APriori;
use crate::frameworks::normal::NormalPoints;
use crate::frameworks::{Decision, Framework, Link};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, random, too_large};

const MAX_CONSTRAINTS: usize = 2000;
const MOST_STARTS: usize = 24;
/// The points in each lane, and the searches that go on, in each round. The first round is rough.
const ROUNDS: [(usize, usize); 5] =
    [(32, MOST_STARTS), (256, 4), (2048, 2), (8192, 1), (32_768, 1)];
/// The most work that one step of all a round's searches may take.
const WORK_PER_STEP: usize = 1_600_000_000;
/// A log likelihood with this standard error needs no more points.
const PRECISE: f64 = 0.02;
/// Where Stochastic OT's ranking values are centred, by custom.
const MEAN_RANKING_VALUE: f64 = 100.0;

#[derive(Clone, Debug, Deserialize)]
pub struct Settings {
    /// The least value that a constraint may have.
    pub floor: Option<f64>,
    /// (higher, lower) pairs, whose values are kept `a_priori_gap` apart.
    pub a_priori: Vec<(usize, usize)>,
    pub a_priori_gap: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Fit {
    pub values: Vec<f64>,
    /// None if an observed output cannot win. The values then fit the others.
    pub log_likelihood: Option<f64>,
    /// Of the log likelihood, from numerical integration.
    pub standard_error: f64,
    pub converged: bool,
}

pub fn fit(
    framework: &Framework,
    tableaux: &Tableaux,
    frequencies: &[f64],
    settings: &Settings,
    control: &Control,
) -> Result<Fit> {
    let (Framework { decision, link, noise, .. }, width) =
        (framework, tableaux.constraints().len());
    let Settings { floor, a_priori, a_priori_gap } = settings;
    framework.check(&vec![0.0; width], width)?;
    super::check_observed(frequencies)?;
    APriori::new(a_priori, tableaux.constraints())?;
    if *noise == 0.0 || *decision == Decision::Strata {
        return Err(invalid!("this fit needs a framework with noise"));
    }
    if width > MAX_CONSTRAINTS {
        return Err(too_large!("{width} constraints; a noisy fit takes at most {MAX_CONSTRAINTS}"));
    }
    let likelihood = Likelihood::new(framework, tableaux, frequencies, control)?;
    let is_linear = framework.is_weighted() && *link == Link::Identity;
    let (floor, gap) = (floor.unwrap_or(f64::NEG_INFINITY), *a_priori_gap);
    let ascent = Ascent { likelihood: &likelihood, noise: *noise, floor, a_priori, gap, control };

    // Noisy HG's likelihood has one peak (Prékopa 1973), unless structure is hidden.
    let starts = if is_linear && !tableaux.has_hidden_structure() { 1 } else { MOST_STARTS };
    let mut starts = Vec::from_iter((0..starts).map(|number| start(framework, width, number)));
    let mut found = Vec::new();
    for (count, searches) in ROUNDS {
        let affordable = WORK_PER_STEP / (likelihood.work(count) + width.pow(3) / 8).max(1);
        if affordable == 0 && !found.is_empty() {
            break;
        }
        starts.truncate(searches.min(affordable / 32).max(1));
        let points = NormalPoints::new(count);
        let tolerance = if found.is_empty() && starts.len() > 1 { 1e-4 } else { 1e-7 };
        let climbs = starts.into_iter().map(|start| ascent.climb(start, &points, tolerance));
        found = climbs.collect::<Result<_>>()?;
        found.sort_by(|a, b| b.0.log_likelihood.total_cmp(&a.0.log_likelihood));
        if count > ROUNDS[0].0 && found[0].0.standard_error < PRECISE {
            break;
        }
        starts = found.iter().map(|it| it.0.values.clone()).collect();
    }
    let (mut best, converged) = found.swap_remove(0);
    if *decision == Decision::Ranking {
        let mean = best.values.iter().sum::<f64>() / width as f64;
        best.values.iter_mut().for_each(|value| *value += MEAN_RANKING_VALUE - mean);
    }
    Ok(Fit {
        values: best.values,
        log_likelihood: (!best.has_impossible_output).then_some(best.log_likelihood),
        standard_error: best.standard_error,
        converged,
    })
}

/// The first start has equal values, and later ones are spread ever more widely.
fn start(framework: &Framework, width: usize, number: usize) -> Vec<f64> {
    let mut random = random::stream(0, number as u64);
    let lowest = framework.link.floor().unwrap_or(0.0);
    let spread = (2.0 * number as f64).sqrt();
    let mut value = || lowest + framework.noise * (1.0 + spread * random.random::<f64>());
    (0..width).map(|_| value()).collect()
}
