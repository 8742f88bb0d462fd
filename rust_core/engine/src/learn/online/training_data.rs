//! What learners share: the tableaux laid out for their framework, and the speech that they hear.

use std::ops::Range;

use super::alias_sampler::AliasSampler;
use super::{Order, Settings};
use crate::Result;
use crate::frameworks::Framework;
use crate::frameworks::a_priori::APriori;
use crate::frameworks::contests::Contests;
use crate::learn::check_observed;
use crate::tableau::Tableaux;

/// What any trial costs, beside its tableau, as a number of marks.
const OVERHEAD: f64 = 20.0;

pub struct TrainingData<'a> {
    pub(super) settings: &'a Settings,
    pub contests: Contests<'a>,
    /// By contest: its tableau. Those that were never observed have none.
    pub observed: Vec<usize>,
    pub(super) a_priori: APriori,
}

/// Outputs, and how often each is heard.
pub struct Speech {
    pub(super) data: Vec<Datum>,
    pub(super) sampler: AliasSampler,
    /// Roughly, the marks that a trial reads on average.
    pub marks_per_trial: f64,
}

pub(super) struct Datum {
    pub contest: usize,
    pub parses: Range<usize>,
}

impl<'a> TrainingData<'a> {
    /// `frequencies` are by output.
    pub fn new(
        framework: &'a Framework,
        tableaux: &'a Tableaux,
        frequencies: &[f64],
        settings: &'a Settings,
    ) -> Result<Self> {
        settings.check(framework, tableaux.constraints().len())?;
        check_observed(frequencies)?;
        let is_observed =
            |&tableau: &usize| frequencies[tableaux.outputs(tableau)].iter().any(|&f| f > 0.0);
        let observed = Vec::from_iter((0..tableaux.len()).filter(is_observed));
        Ok(Self {
            settings,
            contests: Contests::new(framework, tableaux, observed.iter().copied()),
            observed,
            a_priori: APriori::new(&settings.a_priori, tableaux.constraints())?,
        })
    }

    /// `frequencies` are by output, and some output of an observed tableau has one.
    pub fn speech(&self, frequencies: &[f64]) -> Speech {
        let tableaux = self.contests.tableaux;
        let (mut data, mut odds, mut rows_heard) = (Vec::new(), Vec::new(), 0.0);
        for (contest, &tableau) in self.observed.iter().enumerate() {
            let rows = tableaux.rows(tableau);
            for output in tableaux.outputs(tableau).filter(|&output| frequencies[output] > 0.0) {
                let parses = tableaux.parses_within(tableau, output);
                let odd =
                    if self.settings.order == Order::File { 1.0 } else { frequencies[output] };
                data.push(Datum { contest, parses });
                odds.push(odd);
                rows_heard += odd * (rows.len() + 1) as f64;
            }
        }
        let marks_per_row = 1.0 + tableaux.mark_count() as f64 / tableaux.parse_count() as f64;
        let marks_per_trial = OVERHEAD + marks_per_row * rows_heard / odds.iter().sum::<f64>();
        Speech { data, sampler: AliasSampler::new(&odds), marks_per_trial }
    }
}
