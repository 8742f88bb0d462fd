//! Cross-validation: the units dealt into folds, and a grammar learned without each.

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use rand::seq::SliceRandom;

use super::units::Effect;
use super::{Learner, MergedTableaux, Response, Units, draw};
use crate::frameworks::maxent::MaxEnt;
use crate::learn::batch::Settings;
use crate::optimize::Stop;
use crate::tableau::{Builder, Tableaux};
use crate::{Control, Result, invalid, parallel, random};

/// What is left of a count after subtraction, below this share of it, is only rounding.
const ROUNDING: f64 = 1e-13;

pub struct Folds {
    pub held_out: Vec<Vec<Response>>,
    /// How many folds are just the same. In leave-one-out, an output's tokens are.
    pub copies: Vec<u64>,
}

/// For some folds in turn.
#[derive(Default)]
pub struct Scores {
    pub weights: Vec<f64>,
    /// One for each response that was held out.
    pub log_probabilities: Vec<f64>,
    /// How many were separable, or stopped short of the optimum.
    pub unsettled: usize,
}

impl Scores {
    fn add(&mut self, weights: &[f64], log_probabilities: Vec<f64>, is_settled: bool) {
        self.weights.extend(weights);
        self.log_probabilities.extend(log_probabilities);
        self.unsettled += usize::from(!is_settled);
    }
}

impl Folds {
    pub fn leave_one_out(units: &Units) -> Self {
        Self { held_out: units.responses.clone(), copies: units.copies.clone() }
    }

    /// Folds that differ by one unit at most. Without a seed, units go to each fold in turn.
    pub fn deal(units: &Units, count: usize, seed: Option<u64>) -> Result<Self> {
        let (total, folds) = (units.count(), count as u64);
        if !(2..=total).contains(&folds) {
            return Err(invalid!("{total} units cannot make {count} folds"));
        }
        let mut held_out = vec![Vec::new(); count];
        let mut add = |fold: usize, unit: usize, times: u64| {
            let scaled = |it: &Response| Response { frequency: it.frequency * times as f64, ..*it };
            held_out[fold].extend(units.responses[unit].iter().filter(|_| times > 0).map(scaled));
        };
        let mut random = seed.map(|seed| random::stream(seed, u64::MAX));
        let mut left = units.copies.clone();
        if let Some(random) = random.as_mut().filter(|_| total > left.len() as u64) {
            for fold in 0..count {
                let size = (total + folds - 1 - fold as u64) / folds;
                let taken = draw::take(&mut left, size, random);
                taken.into_iter().enumerate().for_each(|(unit, times)| add(fold, unit, times));
            }
        } else {
            let (mut order, mut dealt) = (Vec::from_iter(0..left.len()), 0);
            if let Some(random) = &mut random {
                order.shuffle(random);
            }
            for unit in order {
                for turn in 0..left[unit].min(folds) {
                    let times = (left[unit] - turn).div_ceil(folds);
                    add(((dealt + turn) % folds) as usize, unit, times);
                }
                dealt += left[unit];
            }
        }
        Ok(Self { held_out, copies: vec![1; count] })
    }

    /// A grammar is learned afresh without each fold, on a random stream of its own.
    pub fn learn(
        &self,
        pool: &MergedTableaux,
        learner: &Learner,
        folds: Range<usize>,
        control: &Control,
    ) -> Result<Scores> {
        pool.check_listed("this learner")?;
        let learned = parallel::map_long(folds.len(), control, |index| {
            control.check("learning folds", index, Some(folds.len()))?;
            let fold = folds.start + index;
            let (training, test, places) = self.split(pool, fold)?;
            let (values, is_settled) = learner.train(&training, fold as u64 + 1, control)?;
            let probabilities = learner.probabilities(&values, &test, control)?;
            let logs = Vec::from_iter(places.into_iter().map(|place| probabilities[place].ln()));
            Ok((values, logs, is_settled))
        })?;
        let mut scores = Scores::default();
        learned.into_iter().for_each(|(values, logs, it)| scores.add(&values, logs, it));
        Ok(scores)
    }

    /// The source without a fold, and a tableau for each response in the fold, with the places of
    /// their outputs.
    fn split(
        &self,
        pool: &MergedTableaux,
        fold: usize,
    ) -> Result<(Tableaux, Tableaux, Vec<usize>)> {
        let (source, mut frequencies) = (&pool.source, pool.frequencies.clone());
        let (mut test, mut places, mut last) = (Builder::default(), Vec::new(), None);
        for &Response { output, frequency } in &self.held_out[fold] {
            frequencies[output] -= frequency;
            let tableau = pool.places[output].0;
            if last.replace(tableau) != Some(tableau) {
                test.copy(source, tableau);
            }
            places.push(test.so_far().output_count() - (source.outputs(tableau).end - output));
        }
        clear_rounding(&mut frequencies, &pool.frequencies);
        let test = test.finish(source.constraints().to_vec())?;
        Ok((source.with_frequencies(frequencies)?, test, places))
    }

    /// Folds that leave the same counts behind share one fit.
    pub fn fit(
        &self,
        pool: &MergedTableaux,
        settings: &Settings,
        folds: Range<usize>,
        control: &Control,
    ) -> Result<Scores> {
        let mut effects = IndexSet::<_, RandomState>::default();
        let effect = |held: &Vec<_>| effects.insert_full(Effect::of(held, pool)).0;
        let fit_of_fold: Vec<usize> = self.held_out[folds.clone()].iter().map(effect).collect();

        let refits = pool.refits(settings, control)?;
        let is_convex = !refits.has_hidden_structure();
        let start = is_convex.then(|| pool.fit(&pool.counts, settings, control)).transpose()?;
        let per_piece = pool.fits_per_piece().min(effects.len() / 8);
        let pieces = parallel::map_long_ranges(effects.len(), per_piece, control, |piece| {
            let mut refitter = refits.refitter();
            let without = |index: usize| {
                control.check("refitting", index, Some(effects.len()))?;
                let mut counts = pool.counts.clone();
                effects[index].add_to(&mut counts, -1.0);
                clear_rounding(&mut counts, &pool.counts);
                if let Some(start) = &start {
                    let refit = refitter.fit(&counts, &start.weights, control)?;
                    if refitter.is_unique(&refit) {
                        return Ok((refit.weights, true));
                    }
                }
                // The warm start has seen the fold, and would keep what only the fold could teach.
                let fit = pool.fit(&counts, settings, control)?;
                let is_settled = fit.stop == Stop::Converged && !fit.is_unbounded();
                Ok((fit.weights, is_settled))
            };
            piece.map(without).collect::<Result<Vec<_>>>()
        })?;

        let fits = pieces.concat();
        let mut scores = Scores::default();
        for (held, fit) in self.held_out[folds].iter().zip(fit_of_fold) {
            let (weights, is_settled) = &fits[fit];
            let grammar = MaxEnt::new(weights, settings.temperature)?;
            let outputs = Vec::from_iter(held.iter().map(|response| response.output));
            scores.add(weights, pool.log_probabilities(&grammar, &outputs)?, *is_settled);
        }
        Ok(scores)
    }
}

fn clear_rounding(counts: &mut [f64], before: &[f64]) {
    let pairs = counts.iter_mut().zip(before);
    pairs.filter(|(count, before)| **count < ROUNDING * **before).for_each(|it| *it.0 = 0.0);
}
