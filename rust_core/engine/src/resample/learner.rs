//! The learners other than batch MaxEnt, as comparison and cross-validation need them: from data to values.

use serde::Deserialize;

use crate::frameworks::a_priori::APriori;
use crate::frameworks::{Framework, Sampling};
use crate::learn::online::{self, Schedule, Status};
use crate::learn::ranking::{self, bayesian, strata};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid};

#[derive(Debug, Deserialize)]
pub struct Learner {
    method: Method,
    /// How its grammars are evaluated.
    framework: Framework,
    samples: Option<usize>,
    seed: u64,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Method {
    Online(online::Settings, Schedule),
    Categorical(ranking::Settings),
    /// With a priori rankings, and the rate of errors.
    Bayesian(Vec<(usize, usize)>, f64),
    Strata(Vec<(usize, usize)>),
}

impl Learner {
    /// Weights or ranking values, and whether it settled on them. Each `run` has its own stream:
    /// 0 is for all the data, and the others are folds.
    pub fn train(&self, data: &Tableaux, run: u64, control: &Control) -> Result<(Vec<f64>, bool)> {
        let order = |pairs| APriori::new(pairs, data.constraints());
        Ok(match &self.method {
            Method::Online(settings, schedule) => {
                let schedule = Schedule { runs: 1, first_run: run, ..schedule.clone() };
                let heard = data.frequencies();
                let run =
                    online::learn(&self.framework, data, heard, settings, &schedule, control)?
                        .remove(0);
                (run.values, run.convergence.status == Status::Settled)
            }
            Method::Categorical(settings) => {
                let found = ranking::grammar(data, settings, control)?;
                if !found.conflict.is_empty() {
                    let advice = "; where outputs vary, most_frequent takes one for each input";
                    let advice = if settings.most_frequent { "" } else { advice };
                    let place =
                        if run > 0 { format!(" outside fold {run}") } else { String::new() };
                    return Err(invalid!("no grammar gives all the winners{place}{advice}"));
                }
                let is_weighted = found.strata.is_empty();
                let values = if is_weighted { found.weights } else { heights(&found.strata) };
                (values, found.ties.is_empty())
            }
            Method::Bayesian(a_priori, error_rate) => {
                let found = bayesian::posterior(data, &order(a_priori)?, *error_rate, control)?;
                (heights(&found[0].strata), true)
            }
            Method::Strata(a_priori) => {
                let found = strata::search(data, &order(a_priori)?, self.seed, control)?;
                (heights(&found.strata), found.is_optimal)
            }
        })
    }

    pub(super) fn probabilities(
        &self,
        values: &[f64],
        tableaux: &Tableaux,
        control: &Control,
    ) -> Result<Vec<f64>> {
        let sampling = Sampling { samples: self.samples, seed: self.seed };
        Ok(self.framework.evaluate(values, tableaux, sampling, control)?.probabilities)
    }
}

/// By constraint: its stratum, the lowest being 1.
fn heights(strata: &[Vec<usize>]) -> Vec<f64> {
    let mut heights = vec![0.0; strata.iter().map(Vec::len).sum()];
    for (below, stratum) in strata.iter().rev().enumerate() {
        stratum.iter().for_each(|&k| heights[k] = (below + 1) as f64);
    }
    heights
}
