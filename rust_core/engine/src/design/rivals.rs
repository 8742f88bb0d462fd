//! Telling models apart. The belief is each one's posterior probability, and an item gains the
//! mutual information between its answer and the model.

use std::ops::Range;

use indexmap::IndexMap;
use rand::RngExt;

use super::adaptive::{Adviser, Aim, ItemPool};
use crate::frameworks::maxent::log_sum_exp;
use crate::random::Random;
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid};

/// Participants slip, so this share of answers is taken to be random. One answer then never
/// rules a categorical model out.
const LAPSE: f64 = 0.01;
/// Items are still chosen to test the leader when it is all but certain.
const LEAST_DOUBT: f64 = 1e-6;

pub struct Rivals {
    /// By model, then by answer.
    probabilities: Vec<Vec<f64>>,
    /// By model, then by kind.
    entropies: Vec<Vec<f64>>,
    answers: Vec<Range<usize>>,
}

impl Rivals {
    /// Each model gives its tableaux for the same inputs, and its probabilities by output.
    pub fn adviser(models: &[(&Tableaux, Vec<f64>)], control: &Control) -> Result<Adviser<Self>> {
        let size = models.first().map_or(0, |model| model.0.len());
        if models.iter().any(|model| model.0.len() != size) {
            return Err(invalid!("the models were not given the same pool"));
        }
        let (mut pool, mut probabilities) = (ItemPool::default(), vec![Vec::new(); models.len()]);
        for item in 0..size {
            control.check("reading the pool", item, Some(size))?;
            let mut outputs = IndexMap::<&str, Vec<f64>>::new();
            for (model, (tableaux, own)) in models.iter().enumerate() {
                for output in tableaux.outputs(item) {
                    let by_model = outputs.entry(tableaux.output(output));
                    by_model.or_insert_with(|| vec![0.0; models.len()])[model] += own[output];
                }
            }
            let signature = outputs.values().flatten().map(|it| it.to_bits()).collect();
            let labels = outputs.keys().map(|&output| output.to_owned()).collect();
            if pool.add(models[0].0.input(item), labels, signature) {
                let slip = LAPSE / outputs.len() as f64;
                for (model, all) in probabilities.iter_mut().enumerate() {
                    all.extend(outputs.values().map(|it| (1.0 - LAPSE) * it[model] + slip));
                }
            }
        }
        let answers = pool.answers.clone();
        let by_kind = |all: &Vec<f64>| {
            answers.iter().map(|own| entropy(all[own.clone()].iter().copied())).collect()
        };
        let entropies = probabilities.iter().map(by_kind).collect();
        let aim = Self { probabilities, entropies, answers };
        Adviser::new(pool, aim, "the models agree on every item, so none can tell them apart")
    }
}

fn entropy(probabilities: impl Iterator<Item = f64>) -> f64 {
    probabilities.map(|p| -p * p.ln()).sum()
}

impl Aim for Rivals {
    type Belief = Vec<f64>;

    fn prior(&self) -> Vec<f64> {
        vec![(self.probabilities.len() as f64).recip(); self.probabilities.len()]
    }

    fn update(&self, belief: &mut Vec<f64>, counts: &[f64]) {
        let log_likelihood = |own: &Vec<f64>| -> f64 {
            counts.iter().zip(own).filter(|it| *it.0 > 0.0).map(|(n, p)| n * p.ln()).sum()
        };
        let logs = Vec::from_iter(self.probabilities.iter().map(log_likelihood));
        let log_sum = log_sum_exp(&logs);
        *belief = logs.iter().map(|log| (log - log_sum).exp()).collect();
    }

    fn gains(&self, belief: &Vec<f64>) -> Vec<f64> {
        let total: f64 = belief.iter().map(|share| share.max(LEAST_DOUBT)).sum();
        let mixed = |by_model: &[Vec<f64>], at: usize| -> f64 {
            let parts = by_model.iter().zip(belief);
            parts.map(|(own, share)| own[at] * share.max(LEAST_DOUBT) / total).sum()
        };
        let gain = |(kind, answers): (usize, &Range<usize>)| {
            let mixture = answers.clone().map(|answer| mixed(&self.probabilities, answer));
            entropy(mixture) - mixed(&self.entropies, kind)
        };
        self.answers.iter().enumerate().map(gain).collect()
    }

    /// On average an answer leaves the belief where it is.
    fn anticipate(&self, _: &mut Vec<f64>, _: usize) {}

    fn imagine(&self, random: &mut Random) -> (Vec<f64>, Vec<f64>) {
        let (models, right) =
            (0..self.probabilities.len(), random.random_range(0..self.probabilities.len()));
        (models.map(|model| f64::from(model == right)).collect(), self.probabilities[right].clone())
    }

    /// The probability that is given to the wrong models.
    fn error(&self, belief: &Vec<f64>, truth: &[f64]) -> f64 {
        belief.iter().zip(truth).map(|(share, is_right)| share * (1.0 - is_right)).sum()
    }

    fn reported(mean_error: f64) -> f64 {
        mean_error
    }
}
