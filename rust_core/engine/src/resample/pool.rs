//! Tableaux with those that pose the same choice made one.

use std::ops::Range;
use std::sync::Arc;

use crate::frameworks::maxent::MaxEnt;
use crate::grammar::Evidence;
use crate::learn::batch::{self, Fit, Packed, Refits, Settings};
use crate::tableau::{Builder, Tableaux};
use crate::{Control, Result, invalid};

/// About as many marks as a thread fits in one go, since each go copies the packing.
const MARKS_PER_PIECE: usize = 1 << 14;

pub struct MergedTableaux {
    /// The data's [`outline`].
    pub(super) source: Arc<Tableaux>,
    /// By the source's output.
    pub(super) frequencies: Vec<f64>,
    /// By the source's output: its tableau and, if that has tokens, its place in `counts`.
    pub(super) places: Vec<(usize, Option<usize>)>,
    /// The distinct observed tableaux. Every output has a frequency above 0, so that it is packed.
    pub(super) pooled: Tableaux,
    /// The lattices that the source's last tableaux stand for.
    pub(super) evidence: Vec<Evidence>,
    /// The true frequencies of the pooled outputs, and then of those heard in the lattices.
    pub(super) counts: Vec<f64>,
    /// The places in `counts` of each pooled tableau and each lattice.
    pub(super) choices: Vec<Range<usize>>,
}

/// The tableaux, and then for each lattice one that has its observed outputs, without marks.
pub fn outline(listed: &Arc<Tableaux>, evidence: &[Evidence]) -> Result<Arc<Tableaux>> {
    if evidence.is_empty() {
        return Ok(listed.clone());
    }
    let mut builder = Builder::default();
    (0..listed.len()).for_each(|tableau| builder.copy(listed, tableau));
    for Evidence { input, heard, .. } in evidence {
        builder.input(input);
        heard.iter().for_each(|(output, frequency, _)| builder.candidate(output, *frequency, []));
    }
    builder.finish(listed.constraints().to_vec()).map(Arc::new)
}

impl MergedTableaux {
    pub fn new(listed: &Arc<Tableaux>, evidence: &[Evidence], per_input: bool) -> Result<Self> {
        let source = outline(listed, evidence)?;
        let frequencies = source.counted(per_input).into_owned();
        let mut firsts = Vec::from_iter(0..source.len());
        batch::distinct(listed, &mut frequencies.clone(), |double, first| {
            firsts[double] = first;
        })?;
        let (mut builder, mut counts, mut choices) = (Builder::default(), Vec::new(), Vec::new());
        let mut places: Vec<(usize, Option<usize>)> = Vec::with_capacity(frequencies.len());
        for (tableau, first) in firsts.into_iter().enumerate() {
            let (outputs, is_observed) = (source.outputs(tableau), source.tokens(tableau) > 0.0);
            let mut start =
                (first < tableau).then(|| places[source.outputs(first).start].1).flatten();
            if is_observed && start.is_none() {
                start = Some(counts.len());
                if tableau < listed.len() {
                    builder.copy(listed, tableau);
                }
                choices.push(counts.len()..counts.len() + outputs.len());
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
        let pooled = builder.finish(source.constraints().to_vec())?;
        let positive = counts[..pooled.output_count()].iter().map(|count| count.max(least));
        let (pooled, evidence) = (pooled.with_frequencies(positive.collect())?, evidence.to_vec());
        Ok(Self { source, frequencies, places, pooled, evidence, counts, choices })
    }

    /// A rough measure of the work of one fit.
    pub fn size(&self) -> usize {
        let width = self.pooled.constraints().len();
        self.cells() + width * width.min(200)
    }

    pub(super) fn fits_per_piece(&self) -> usize {
        MARKS_PER_PIECE / self.cells().max(256)
    }

    fn cells(&self) -> usize {
        let arcs: usize = self.evidence.iter().map(|it| it.whole.size()).sum();
        self.pooled.mark_count()
            + self.pooled.parse_count()
            + arcs * self.pooled.constraints().len()
    }

    /// A fit like any other, from no good start.
    pub(super) fn fit(
        &self,
        counts: &[f64],
        settings: &Settings,
        control: &Control,
    ) -> Result<Fit> {
        let (listed, heard) = counts.split_at(self.pooled.output_count());
        let tableaux = self.pooled.with_frequencies(listed.to_vec())?;
        let evidence = batch::with_frequencies(&self.evidence, heard);
        let packed = Packed::with_lattices(&tableaux, &evidence, false, control)?;
        batch::fit(&tableaux, &packed, settings, control)
    }

    pub(super) fn refits<'a>(
        &'a self,
        settings: &'a Settings,
        control: &Control,
    ) -> Result<Refits<'a>> {
        Refits::new(&self.pooled, &self.evidence, settings, control)
    }

    /// Of some of the source's outputs. Those of one tableau should come together.
    pub fn log_probabilities(&self, grammar: &MaxEnt, outputs: &[usize]) -> Result<Vec<f64>> {
        let (source, weights) = (&self.source, grammar.effective_weights());
        let (given, needed) = (weights.len(), source.constraints().len());
        if given != needed {
            return Err(invalid!("{given} weights were given for {needed} constraints"));
        }
        let (mut logs, mut harmonies) = (Vec::new(), Vec::new());
        for run in outputs.chunk_by(|&a, &b| self.places[a].0 == self.places[b].0) {
            let tableau = self.places[run[0]].0;
            if let Some(lattice) = (tableau + self.evidence.len()).checked_sub(source.len()) {
                let Evidence { whole, heard, .. } = &self.evidence[lattice];
                let (log_z, first) = (whole.log_z(&weights)?, source.outputs(tableau).start);
                for output in run {
                    logs.push((heard[output - first].2.weigh(&weights)?.log_z - log_z).min(0.0));
                }
            } else {
                logs.extend(run.iter().copied().map(grammar.log_probability_in(
                    source,
                    tableau,
                    &mut harmonies,
                )));
            }
        }
        Ok(logs)
    }

    pub(super) fn check_listed(&self, purpose: &str) -> Result<()> {
        let refuse = |it: &Evidence| {
            let input = crate::error::excerpt(&it.input);
            Err(crate::too_large!("{purpose} needs the candidates of '{input}' in a tableau"))
        };
        self.evidence.first().map_or(Ok(()), refuse)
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
