//! The lexicon under a fitted grammar, and the shuffles that the grammar cannot detect.

use std::cmp::Ordering;

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::frame::Frame;
use crate::frameworks::maxent::{MaxEnt, log_sum_exp};
use crate::tableau::Tableaux;
use crate::{Control, Result};

pub(super) struct Lexicon {
    /// By tableau: its first parse.
    pub starts: Vec<usize>,
    /// By parse: its probability.
    pub predicted: Vec<f64>,
    /// By parse: its output's observed share, divided among the parses as the grammar would.
    pub observed: Vec<f64>,
    pub strata: Vec<Stratum>,
}

/// Tableaux that pose the same choice, with outcomes that are not all the same. An outcome is the
/// place in `observed` of a tableau that has it.
pub(super) struct Stratum {
    pub tableaux: Vec<usize>,
    pub commonest: usize,
    /// One for each tableau that has another.
    pub exceptions: Vec<usize>,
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
        let starts: Vec<_> = (0..tableaux.len()).map(|at| tableaux.rows(at).start).collect();
        let outcome = |tableau: usize| &shares[tableaux.outputs(tableau)];
        let stratum = |mut all: Vec<usize>| {
            all.sort_by(|&a, &b| outcome(a).partial_cmp(outcome(b)).unwrap_or(Ordering::Equal));
            let usual =
                all.chunk_by(|&a, &b| outcome(a) == outcome(b)).max_by_key(|it| it.len())?[0];
            let others = all.iter().filter(|&&other| outcome(other) != outcome(usual));
            let exceptions: Vec<_> = others.map(|&other| starts[other]).collect();
            let commonest = starts[usual];
            (!exceptions.is_empty()).then_some(Stratum { tableaux: all, commonest, exceptions })
        };
        let strata = strata.into_values().filter_map(stratum).collect();
        Ok(Self { starts, predicted, observed, strata })
    }

    /// By filling: its observed marks, if each stratum had only its commonest outcome.
    pub fn regular_marks(&self, frame: &Frame) -> Vec<f64> {
        let (mut outcomes, mut marks) = (self.starts.clone(), vec![0.0; frame.filling_count]);
        for Stratum { tableaux, commonest, .. } in &self.strata {
            tableaux.iter().for_each(|&tableau| outcomes[tableau] = *commonest);
        }
        for site in &frame.sites {
            marks[site.filling as usize] +=
                self.observed[outcomes[site.tableau as usize] + site.parse as usize];
        }
        marks
    }
}
