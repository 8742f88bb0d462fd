//! How near a learner's probabilities are to a language's.

use std::ops::Range;

use serde::Serialize;

use crate::error::excerpt;
use crate::tableau::Tableaux;
use crate::{Result, invalid};

/// Probabilities closer than this, relative to the larger, are a tie.
const TIE: f64 = 1e-12;

/// Every scored input counts once, however often it is heard.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Scores<T> {
    /// Σ (probability − share)², over all outputs.
    pub sse: T,
    /// Σ share × ln(share / probability), over all outputs.
    pub kl: T,
    /// The mean over inputs of Σ min(probability, share).
    pub retention: T,
    /// 1 if each input's likeliest output is one of its most frequent, and otherwise 0.
    pub success: T,
}

/// A running mean, and the sum of squared deviations from it (Welford 1962).
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Moments {
    #[serde(skip)]
    count: f64,
    pub mean: f64,
    pub squares: f64,
}

impl Moments {
    fn add(&mut self, value: f64) {
        let deviation = value - self.mean;
        self.count += 1.0;
        self.mean += deviation / self.count;
        self.squares += deviation * (value - self.mean);
    }
}

impl Scores<Moments> {
    pub(super) fn add(&mut self, scores: Scores<f64>) {
        self.sse.add(scores.sse);
        self.kl.add(scores.kl);
        self.retention.add(scores.retention);
        self.success.add(scores.success);
    }
}

/// The language that learners are held to.
pub(super) struct Target<'a> {
    tableaux: &'a Tableaux,
    scored: Vec<usize>,
    /// By output: its share of its input's tokens.
    shares: Vec<f64>,
    /// The scored outputs that were observed, and those that are their inputs' most frequent.
    heard: Vec<usize>,
    commonest: Vec<usize>,
}

impl<'a> Target<'a> {
    pub fn new(tableaux: &'a Tableaux, observed: &[usize], inputs: &[String]) -> Result<Self> {
        let wanted = foldhash::HashSet::from_iter(inputs.iter().map(String::as_str));
        let mut scored = observed.to_vec();
        scored.retain(|&tableau| wanted.is_empty() || wanted.contains(tableaux.input(tableau)));
        let found = foldhash::HashSet::from_iter(scored.iter().map(|&it| tableaux.input(it)));
        if let Some(input) = inputs.iter().find(|input| !found.contains(input.as_str())) {
            return Err(invalid!("scored: no output was observed for '{}'", excerpt(input)));
        }
        let shares = tableaux.frequencies_per_input();
        let outputs = scored.iter().flat_map(|&tableau| tableaux.outputs(tableau));
        let heard = outputs.filter(|&output| shares[output] > 0.0).collect();
        let mut target = Self { tableaux, scored, shares, heard, commonest: Vec::new() };
        target.commonest = target.likeliest(&target.shares);
        Ok(target)
    }

    /// `rates` are the learner's probabilities, by output.
    pub fn score(&self, rates: &[f64]) -> Scores<f64> {
        let pair = |output: usize| (rates[output], self.shares[output]);
        let heard = self.heard.iter().copied().map(pair);
        let is_right = |output: &usize| self.commonest.binary_search(output).is_ok();
        Scores {
            sse: self.outputs().flatten().map(pair).map(|(p, share)| (p - share).powi(2)).sum(),
            kl: heard.clone().map(|(p, share)| share * (share / p).ln()).sum(),
            retention: heard.map(|(p, share)| p.min(share)).sum::<f64>() / self.scored.len() as f64,
            success: f64::from(self.likeliest(rates).iter().all(is_right)),
        }
    }

    /// In order, the outputs of each scored input that have its highest rate.
    pub fn likeliest(&self, rates: &[f64]) -> Vec<usize> {
        let mut found = Vec::with_capacity(self.scored.len());
        for outputs in self.outputs() {
            let top = rates[outputs.clone()].iter().fold(0.0, |a, &b| if b > a { b } else { a });
            found.extend(outputs.filter(|&output| rates[output] >= top * (1.0 - TIE)));
        }
        found
    }

    pub fn inputs(&self) -> Vec<String> {
        self.scored.iter().map(|&tableau| self.tableaux.input(tableau).to_owned()).collect()
    }

    /// By scored input: its outputs among some that are in order, as "a" or "a ~ b".
    pub fn spell(&self, chosen: &[usize]) -> Vec<String> {
        let spell_input = |outputs: Range<usize>| {
            let [start, end] =
                [outputs.start, outputs.end].map(|bound| chosen.partition_point(|&it| it < bound));
            let own = chosen[start..end].iter().map(|&output| self.tableaux.output(output));
            // Sorted, so that languages whose files order the candidates differently compare.
            let mut labels = Vec::from_iter(own);
            labels.sort_unstable();
            labels.join(" ~ ")
        };
        self.outputs().map(spell_input).collect()
    }

    fn outputs(&self) -> impl Iterator<Item = Range<usize>> {
        self.scored.iter().map(|&tableau| self.tableaux.outputs(tableau))
    }
}
