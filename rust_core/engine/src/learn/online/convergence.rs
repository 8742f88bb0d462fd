//! Whether a run came to rest, judged from the second half of each stage.

use serde::Serialize;

use super::{Settings, State};
use crate::frameworks::Framework;

/// A value drifts if it moves one way by this many times what a random walk of its steps would,
const DRIFT_SDS: f64 = 5.0;
/// and by at least this share of a step per trial.
const DRIFT_RATE: f64 = 0.005;
/// A value that ends this many times further from its start than would change a grammar is lost.
const LOST: f64 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It makes no more errors or, with a stochastic grammar, its values have stopped drifting.
    Settled,
    /// It was still moving, or still erring without variation to account for that.
    Unsettled,
    /// Its values run away while its errors do not fall.
    Diverged,
}

#[derive(Clone, Debug, Serialize)]
pub struct Convergence {
    pub status: Status,
    /// In the last quarter of the last stage.
    pub error_rate: f64,
    /// The constraints that were drifting at the end.
    pub drifting: Vec<usize>,
}

impl Convergence {
    /// `history` has the state at the start, and after each quarter of each stage.
    pub(super) fn new(
        framework: &Framework,
        settings: &Settings,
        plasticities: &[f64],
        history: &[State],
    ) -> Self {
        // Values that move this far would have changed the grammar, had they been getting anywhere.
        let far = 3.0 * framework.noise.max(1.0);
        let (mut ran_away, mut drifting) = (false, Vec::new());
        for (stage, plasticity) in plasticities.iter().enumerate() {
            let [half, later, end] = [2, 3, 4].map(|quarter| &history[4 * stage + quarter]);
            let moved = |k: usize| (end.values[k] - half.values[k]).abs();
            let least = DRIFT_RATE * plasticity * (end.trials - half.trials) as f64;
            let drifts = |&k: &usize| {
                let wander = (end.travel[k] - half.travel[k]).sqrt();
                moved(k) > DRIFT_SDS * wander && moved(k) > least * settings.rates[k]
            };
            drifting = (0..end.values.len()).filter(drifts).collect();
            let [before, after] = [later.errors - half.errors, end.errors - later.errors];
            let is_stuck = after > 0 && after as f64 > 0.8 * before as f64;
            ran_away |= is_stuck && drifting.iter().any(|&k| moved(k) > far);
        }
        let [.., later, end] = history else { unreachable!("a schedule has a stage") };
        let (errors, trials) = (end.errors - later.errors, end.trials - later.trials);
        // The last stage's steps may be too small to show a drift that an earlier one began.
        let is_lost = |&k: &usize| (end.values[k] - history[0].values[k]).abs() > LOST * far;
        let lost: Vec<_> = (0..end.values.len()).filter(is_lost).collect();
        let has_diverged = !lost.is_empty() && (ran_away || errors > 0);
        if has_diverged {
            (ran_away, drifting) = (true, lost);
        }
        let status = match (drifting.is_empty(), framework.is_stochastic()) {
            _ if trials == 0 => Status::Unsettled,
            _ if errors == 0 && !has_diverged => Status::Settled,
            (true, true) => Status::Settled,
            (false, _) if ran_away => Status::Diverged,
            _ => Status::Unsettled,
        };
        drifting.retain(|_| status != Status::Settled);
        Self { status, error_rate: errors as f64 / trials.max(1) as f64, drifting }
    }
}
