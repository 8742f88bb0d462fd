//! Restarts. With hidden structure the loss has several minima, and a search finds one near its start.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::RngExt;

use super::loss::{Likelihood, Loss};
use super::warm_start;
use crate::optimize::{self, Method, Minimum, Problem};
use crate::{Result, parallel, random};

/// Without a number, for tableaux and for lattices. Data without hidden structure need none.
const USUAL: (usize, usize) = (10, 2);
/// Random weights are uniform from 0 to this.
const SPREAD: f64 = 10.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Restarts {
    /// How many random starts follow the first. `None` takes the usual number.
    pub count: Option<usize>,
    pub seed: u64,
}

pub struct Searches {
    pub best: Minimum,
    /// Where the best one started.
    pub start: Vec<f64>,
    /// What each one reached.
    pub values: Vec<f64>,
}

impl Restarts {
    /// Searches from `first` and from random starts, until one leaves nothing to gain.
    pub(super) fn search(
        self,
        loss: &Loss,
        problem: &Problem,
        method: Method,
        first: Vec<f64>,
    ) -> Result<Searches> {
        let Likelihood { data, control, .. } = loss.likelihood;
        let usual = if data.lattices.is_empty() { USUAL.0 } else { USUAL.1 };
        let count = 1 + if data.has_hidden_structure { self.count.unwrap_or(usual) } else { 0 };
        let negligible = 1e-6 * data.least_frequency;
        // Later searches may be under way when one proves perfect. They are dropped, so that threads
        // do not change the answer.
        let perfect = AtomicUsize::new(usize::MAX);
        let searches = parallel::map_long(count, control, |number| {
            if number > perfect.load(Relaxed) {
                return Ok(None);
            }
            control.check("restarting", number, Some(count))?;
            let start = match number {
                0 => first.clone(),
                _ if data.lattices.is_empty() => self.draw(number, problem),
                _ => warm_start(loss, problem, method, self.draw(number, problem))?,
            };
            let minimum = optimize::minimize(loss, problem, method, &start, control)?;
            if minimum.point.value <= negligible {
                perfect.fetch_min(number, Relaxed);
            }
            Ok(Some((minimum, start)))
        })?;
        let kept = searches.into_iter().take(perfect.into_inner().saturating_add(1));
        let mut searches: Vec<_> = kept.flatten().collect();
        let values: Vec<f64> = searches.iter().map(|(minimum, _)| minimum.point.value).collect();
        let least = values.iter().copied().fold(f64::INFINITY, f64::min);
        let is_least = |value: &f64| *value <= least + 1e-3 * negligible + 1e-12 * least.abs();
        let (best, start) = searches.swap_remove(values.iter().position(is_least).unwrap_or(0));
        Ok(Searches { best, start, values })
    }

    fn draw(self, number: usize, problem: &Problem) -> Vec<f64> {
        let mut random = random::stream(self.seed, number as u64);
        let weight = |&(low, high): &(f64, f64)| random.random_range(0.0..SPREAD).clamp(low, high);
        problem.bounds.iter().map(weight).collect()
    }
}
