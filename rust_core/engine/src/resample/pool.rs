//! Tableaux with those that pose the same choice made one.

use std::sync::Arc;

use crate::learn::batch::{self, Fit, Packed, Settings};
use crate::tableau::{Builder, Tableaux};
use crate::{Control, Result, invalid};

pub struct Pool {
    pub(super) source: Arc<Tableaux>,
    /// By the source's output.
    pub(super) frequencies: Vec<f64>,
    /// By the source's output: its tableau and, if that has tokens, its place in `pooled`.
    pub(super) places: Vec<(usize, Option<usize>)>,
    /// The distinct observed tableaux. Every output has a frequency above 0, so that it is packed.
    pub(super) pooled: Tableaux,
    /// The true frequencies of its outputs.
    pub(super) counts: Vec<f64>,
}

impl Pool {
    pub fn new(source: Arc<Tableaux>, per_input: bool) -> Result<Self> {
        let frequencies = source.counted(per_input).into_owned();
        let mut firsts = Vec::from_iter(0..source.len());
        batch::distinct(&source, &mut frequencies.clone(), |double, first| {
            firsts[double] = first;
        })?;
        let (mut builder, mut counts) = (Builder::default(), Vec::new());
        let mut places: Vec<(usize, Option<usize>)> = Vec::with_capacity(frequencies.len());
        for (tableau, first) in firsts.into_iter().enumerate() {
            let (outputs, is_observed) = (source.outputs(tableau), source.tokens(tableau) > 0.0);
            let mut start =
                (first < tableau).then(|| places[source.outputs(first).start].1).flatten();
            if is_observed && start.is_none() {
                start = Some(counts.len());
                builder.copy(&source, tableau);
                counts.resize(counts.len() + outputs.len(), 0.0);
            }
            for (position, output) in outputs.enumerate() {
                places.push((tableau, start.map(|start| start + position)));
                start.inspect(|start| counts[start + position] += frequencies[output]);
            }
        }
        if counts.is_empty() {
            return Err(invalid!(
                "there are no observations: no candidate has a frequency above 0"
            ));
        }
        // The packing measures each tableau from its most frequent output.
        let least = counts.iter().copied().filter(|&count| count > 0.0).fold(f64::MAX, f64::min);
        let positive = counts.iter().map(|count| count.max(least)).collect();
        let pooled = builder.finish(source.constraints().to_vec())?.with_frequencies(positive)?;
        Ok(Self { source, frequencies, places, pooled, counts })
    }

    /// A rough measure of the work of one fit.
    pub fn size(&self) -> usize {
        let width = self.pooled.constraints().len();
        self.pooled.mark_count() + self.pooled.parse_count() + width * width.min(200)
    }

    /// A fit like any other, from no good start.
    pub(super) fn fit(
        &self,
        counts: &[f64],
        settings: &Settings,
        control: &Control,
    ) -> Result<Fit> {
        let tableaux = self.pooled.with_frequencies(counts.to_vec())?;
        batch::fit(&tableaux, &Packed::new(&tableaux, false, control)?, settings, control)
    }

    pub(super) fn check_whole(&self, purpose: &str, advice: &str) -> Result<()> {
        const MAX_TOKENS: f64 = 1e12;
        if let Some(output) = self.frequencies.iter().position(|it| it.fract() != 0.0) {
            let input = crate::error::excerpt(self.source.input(self.places[output].0));
            return Err(invalid!(
                "{purpose} needs whole numbers of tokens, but '{input}' has a frequency of {}{advice}",
                self.frequencies[output]
            ));
        }
        if self.counts.iter().sum::<f64>() > MAX_TOKENS {
            return Err(crate::too_large!("{purpose} takes at most {MAX_TOKENS:e} tokens{advice}"));
        }
        Ok(())
    }
}
