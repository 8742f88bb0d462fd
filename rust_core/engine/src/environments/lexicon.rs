//! The lexicon under a fitted grammar, and the shuffles that the grammar cannot detect.

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use rand::seq::SliceRandom;

use crate::frameworks::maxent::{MaxEnt, log_sum_exp};
use crate::random::Random;
use crate::tableau::Tableaux;
use crate::{Control, Result};

pub(super) struct Lexicon {
    /// By tableau: its first parse.
    pub starts: Vec<usize>,
    /// By parse: its probability.
    pub predicted: Vec<f64>,
    /// By parse: its output's observed share, divided among the parses as the grammar would.
    pub observed: Vec<f64>,
    /// Tableaux that pose the same choice, where their outcomes are not all the same.
    pub strata: Vec<Vec<usize>>,
}

impl Lexicon {
    pub fn new(tableaux: &Tableaux, weights: &[f64], control: &Control) -> Result<Self> {
        let (maxent, shares) = (MaxEnt::new(weights, 1.0)?, tableaux.frequencies_per_input());
        let (mut predicted, mut observed, mut harmonies) = (Vec::new(), Vec::new(), Vec::new());
        let (mut strata, mut choice) =
            (IndexMap::<_, Vec<usize>, FixedState>::default(), Vec::new());
        for tableau in 0..tableaux.len() {
            if tableau % 1024 == 0 {
                control.check("evaluating", tableau, Some(tableaux.len()))?;
            }
            maxent.harmonies(tableaux, tableau, &mut harmonies);
            let (log_z, first) = (log_sum_exp(&harmonies), tableaux.rows(tableau).start);
            predicted.extend(harmonies.iter().map(|harmony| (harmony - log_z).exp()));
            choice.clear();
            for output in tableaux.outputs(tableau) {
                let parses = tableaux.parses(output);
                let own = &harmonies[parses.start - first..parses.end - first];
                let log_total = log_sum_exp(own);
                observed
                    .extend(own.iter().map(|harmony| shares[output] * (harmony - log_total).exp()));
                for parse in parses {
                    let marks = tableaux.marks(parse).minus(tableaux.marks(first));
                    choice.extend(marks.flat_map(|(k, count)| [k as u64, count.to_bits()]));
                    choice.extend([u64::MAX, own.len() as u64]);
                }
            }
            if tableaux.tokens(tableau) > 0.0 {
                strata.entry(choice.clone()).or_default().push(tableau);
            }
        }
        let outcome = |tableau: usize| &shares[tableaux.outputs(tableau)];
        let varies = |all: &Vec<usize>| all.iter().any(|&other| outcome(other) != outcome(all[0]));
        let starts = (0..tableaux.len()).map(|tableau| tableaux.rows(tableau).start).collect();
        Ok(Self {
            starts,
            predicted,
            observed,
            strata: strata.into_values().filter(varies).collect(),
        })
    }

    /// Gives each tableau the outcome of one in its stratum, as the place of that one's first
    /// parse. Every constraint keeps its observed marks, so the fitted weights stay the same.
    pub fn shuffle(&self, starts: &mut [usize], random: &mut Random) {
        let mut drawn = Vec::new();
        for stratum in &self.strata {
            drawn.extend(stratum.iter().map(|&tableau| self.starts[tableau]));
            drawn.shuffle(random);
            stratum
                .iter()
                .zip(drawn.drain(..))
                .for_each(|(&tableau, start)| starts[tableau] = start);
        }
    }
}
