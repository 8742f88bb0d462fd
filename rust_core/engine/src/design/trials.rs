//! Simulated experiments, with adaptive items and with random ones.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::adaptive::{Adviser, Aim, best};
use crate::random::{self, Random, pick};
use crate::{Control, Result, parallel};

#[derive(Debug, Deserialize)]
pub struct Rehearsal {
    /// The numbers of trials after which the error is measured, in rising order.
    pub checkpoints: Vec<usize>,
    /// The trials of one participant, who gets no item twice.
    pub items: usize,
    pub runs: usize,
    pub seed: u64,
}

/// The error at each checkpoint.
#[derive(Debug, Serialize)]
pub struct Curves {
    pub adaptive: Vec<f64>,
    pub random: Vec<f64>,
}

impl<A: Aim> Adviser<A> {
    /// The two ways of choosing meet the same truths.
    pub fn rehearse(&self, plan: &Rehearsal, control: &Control) -> Result<Curves> {
        let zeros = vec![0.0; plan.checkpoints.len()];
        let add = |mut sums: [Vec<f64>; 2], errors: [Vec<f64>; 2]| {
            let pairs = sums.iter_mut().flatten().zip(errors.iter().flatten());
            pairs.for_each(|(sum, error)| *sum += error / plan.runs as f64);
            sums
        };
        let means = parallel::fold(plan.runs, [zeros.clone(), zeros], add, |run| {
            let mut random = random::stream(plan.seed, run as u64);
            let world = self.aim.imagine(&mut random);
            let check = || control.check("simulating", run, Some(plan.runs));
            let mut errors = |adapts| self.errors(plan, adapts, &world, &mut random, check);
            Ok([errors(true)?, errors(false)?])
        })?;
        let [adaptive, random] = means.map(|curve| curve.into_iter().map(A::reported).collect());
        Ok(Curves { adaptive, random })
    }

    fn errors(
        &self,
        plan: &Rehearsal,
        adapts: bool,
        (truth, probabilities): &(Vec<f64>, Vec<f64>),
        random: &mut Random,
        check: impl Fn() -> Result<()>,
    ) -> Result<Vec<f64>> {
        let Self { pool, aim } = self;
        let (mut belief, mut counts) = (aim.prior(), vec![0.0; pool.answer_count()]);
        let (mut errors, mut left, mut done) = (Vec::new(), Vec::new(), 0);
        let mut order = Vec::from_iter(0..pool.len());
        for &checkpoint in &plan.checkpoints {
            for trial in std::mem::replace(&mut done, checkpoint)..checkpoint {
                check()?;
                let turn = trial % plan.items.clamp(1, pool.len());
                let kind = if adapts {
                    if turn == 0 {
                        left = pool.members.iter().map(Vec::len).collect();
                    }
                    aim.update(&mut belief, &counts);
                    best(&aim.gains(&belief), &mut left).unwrap_or(0)
                } else {
                    order.swap(turn, random.random_range(turn..pool.len()));
                    pool.kind(order[turn])
                };
                let answers = pool.answers[kind].clone();
                counts[answers.start + pick(&probabilities[answers], random).unwrap_or(0)] += 1.0;
            }
            aim.update(&mut belief, &counts);
            errors.push(aim.error(&belief, truth));
        }
        Ok(errors)
    }
}
