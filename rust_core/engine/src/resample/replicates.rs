//! Fits to data that are drawn anew: from the observed units, or from a grammar.
//!
//! Weights come replicate after replicate: ±∞ if one grows without bound, and NaN if it is not
//! determined. A replicate depends only on the seed and its number.

use std::ops::Range;

use super::{MergedTableaux, Units, draw};
use crate::frameworks::maxent::MaxEnt;
use crate::learn::batch::Settings;
use crate::random::{self, Random};
use crate::{Control, Result, parallel};

impl MergedTableaux {
    /// The weights of the data themselves, in the same form.
    pub fn estimates(&self, settings: &Settings, control: &Control) -> Result<Vec<f64>> {
        let start = self.fit(&self.counts, settings, control)?.weights;
        self.replicates(settings, &start, 0..1, control, |counts, _| counts.extend(&self.counts))
    }

    /// By constraint: whether its weight trades off against others in these tableaux.
    pub fn trading_off(&self, settings: &Settings, control: &Control) -> Result<Vec<bool>> {
        let refits = self.refits(settings, control)?;
        Ok((0..settings.assumptions.len()).map(|k| refits.trades_off(k)).collect())
    }

    /// Each replicate has as many units as the data, drawn with replacement.
    pub fn bootstrap(
        &self,
        units: &Units,
        settings: &Settings,
        numbers: Range<u64>,
        control: &Control,
    ) -> Result<Vec<f64>> {
        let kinds = units.kinds(self);
        let hazards = draw::hazards(&Vec::from_iter(kinds.values().map(|&copies| copies as f64)));
        let (start, count) = (self.fit(&self.counts, settings, control)?.weights, units.count());
        self.replicates(settings, &start, numbers, control, |counts, random| {
            counts.resize(self.counts.len(), 0.0);
            for (kind, times) in kinds.keys().zip(draw::multinomial(count, &hazards, random)) {
                kind.add_to(counts, times);
            }
        })
    }

    /// Each replicate gives every tableau as many tokens as it has, chosen by `grammar`.
    pub fn simulate(
        &self,
        grammar: &MaxEnt,
        settings: &Settings,
        numbers: Range<u64>,
        control: &Control,
    ) -> Result<Vec<f64>> {
        self.check_listed("simulating the data")?;
        self.check_whole("simulating the data", "")?;
        let logs = grammar.log_probabilities(&self.pooled, control)?;
        let trial = |tableau| {
            let outputs = self.pooled.outputs(tableau);
            let odds: Vec<f64> = logs[outputs.clone()].iter().map(|log| log.exp()).collect();
            (self.counts[outputs].iter().sum::<f64>() as u64, draw::hazards(&odds))
        };
        let trials: Vec<_> = (0..self.pooled.len()).map(trial).collect();
        // The fit to the expected counts allows for the prior, the bounds and fixed weights.
        let mut expected: Vec<f64> = logs.iter().map(|log| log.exp().max(1e-6)).collect();
        for (tableau, (tokens, _)) in trials.iter().enumerate() {
            expected[self.pooled.outputs(tableau)].iter_mut().for_each(|it| *it *= *tokens as f64);
        }
        let start = self.fit(&expected, settings, control)?.weights;
        self.replicates(settings, &start, numbers, control, |counts, random| {
            for (tokens, hazards) in &trials {
                counts.extend(draw::multinomial(*tokens, hazards, random));
            }
        })
    }

    fn replicates(
        &self,
        settings: &Settings,
        start: &[f64],
        numbers: Range<u64>,
        control: &Control,
        draw: impl Fn(&mut Vec<f64>, &mut Random) + Sync,
    ) -> Result<Vec<f64>> {
        let refits = self.refits(settings, control)?;
        let total = numbers.end.saturating_sub(numbers.start) as usize;
        let pieces = parallel::map_long_ranges(total, self.fits_per_piece(), control, |piece| {
            let (mut refitter, mut counts, mut weights) = (refits.refitter(), vec![], vec![]);
            for index in piece {
                control.check("refitting", index, Some(total))?;
                counts.clear();
                let number = numbers.start + index as u64;
                draw(&mut counts, &mut random::stream(settings.restarts.seed, number));
                let has_tokens =
                    |own: &Range<usize>| counts[own.clone()].iter().any(|&it| it > 0.0);
                let is_complete = self.choices.iter().all(has_tokens);
                let refit = refitter.fit(&counts, start, control)?;
                weights.extend(refitter.estimates(refit, is_complete, control)?);
            }
            Ok(weights)
        })?;
        Ok(pieces.concat())
    }
}
