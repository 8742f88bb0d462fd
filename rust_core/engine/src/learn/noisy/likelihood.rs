//! The likelihood of data in a noisy framework, with its gradient: exact where it can be.

use std::ops::Range;

use faer::Mat;

use crate::frameworks::contests::Contests;
use crate::frameworks::normal::{self, NormalPoints};
use crate::frameworks::ranked_quadrature::{Scale, Survivors};
use crate::frameworks::rare_outputs::rare_below;
use crate::frameworks::rivals::{Estimate, LEAST_CHANCE, Rivals};
use crate::frameworks::{Decision, Framework, two_candidates};
use crate::learn::batch;
use crate::simd::{LANES, Lanes};
use crate::tableau::Tableaux;
use crate::{Control, Result, parallel};

/// The work that quadrature may take on each panel: for all tableaux, and at least for each one.
const QUADRATURE_WORK: (usize, usize) = (4_000_000, 5000);
/// In units of work, each about one operation on all the lanes.
const WORK_PER_POINT: usize = 150;
const WORK_PER_INTEGRAL: usize = 200;
const PIECES: usize = 64;

enum Method {
    /// Two candidates in Noisy HG, whose difference in harmony is normal.
    Probit,
    Quadrature(Survivors),
    Sampling,
}

struct Observed {
    method: Method,
    /// The rows and the frequency of each observed output, the most frequent first.
    outputs: Vec<(Range<usize>, f64)>,
}

pub(super) struct Likelihood<'a> {
    contests: Contests<'a>,
    observed: Vec<Observed>,
    pub tokens: f64,
}

/// The log likelihood at some values.
pub(super) struct Point {
    pub values: Vec<f64>,
    /// An output that cannot win counts as having the least probability.
    pub log_likelihood: f64,
    pub standard_error: f64,
    pub has_impossible_output: bool,
    pub gradient: Vec<f64>,
    /// The sum of each token's gradient times itself, which stands for the negative Hessian
    /// (Berndt, Hall, Hall & Hausman 1974).
    pub information: Mat<f64>,
}

impl<'a> Likelihood<'a> {
    pub fn new(
        framework: &'a Framework,
        tableaux: &'a Tableaux,
        frequencies: &[f64],
        control: &Control,
    ) -> Result<Self> {
        let mut frequencies = frequencies.to_vec();
        let chosen = batch::distinct(tableaux, &mut frequencies, |_, _| ())?;
        let contests = Contests::new(framework, tableaux, chosen.iter().copied());
        let most_work = (QUADRATURE_WORK.0 / chosen.len().max(1)).max(QUADRATURE_WORK.1);
        let observed = parallel::map(chosen.len(), |contest| {
            control.check("fitting", 0, None)?;
            let tableau = chosen[contest];
            let seen = tableaux.outputs(tableau).filter(|&it| frequencies[it] > 0.0);
            let mut outputs = Vec::from_iter(
                seen.map(|it| (contests.tableaux.parses_within(tableau, it), frequencies[it])),
            );
            outputs.sort_by(|a, b| b.1.total_cmp(&a.1));
            let is_probit = two_candidates::has_formula(framework)
                && contests.rows(contest).len() == 2
                && !contests.columns(contest).is_empty();
            let method = match framework.decision {
                Decision::Ranking => Survivors::new(&contests, contest, most_work)
                    .map_or(Method::Sampling, Method::Quadrature),
                _ if is_probit => Method::Probit,
                _ => Method::Sampling,
            };
            Ok(Observed { method, outputs })
        })?;
        let tokens = observed.iter().flat_map(|it| &it.outputs).map(|it| it.1).sum();
        Ok(Self { contests, observed, tokens })
    }

    /// A rough measure of the work of [`Self::at`], with so many points in each lane.
    pub fn work(&self, points: usize) -> usize {
        let work = |(contest, Observed { method, outputs }): (usize, &Observed)| {
            let cells = self.contests.rows(contest).len() * self.contests.columns(contest).len();
            let parses: usize = outputs.iter().map(|it| it.0.len()).sum();
            match method {
                Method::Probit => WORK_PER_POINT,
                Method::Quadrature(survivors) => {
                    survivors.work() * WORK_PER_INTEGRAL * outputs.len()
                }
                Method::Sampling => parses * points * (WORK_PER_POINT + cells),
            }
        };
        self.observed.iter().enumerate().map(work).sum()
    }

    pub fn at(&self, values: Vec<f64>, points: &NormalPoints, control: &Control) -> Result<Point> {
        let scale = Scale::new(&values, self.contests.framework.noise);
        let (count, width) = (self.observed.len(), values.len());
        let pieces =
            parallel::map_long_ranges(count, count.div_ceil(PIECES).max(1), control, |piece| {
                let estimates =
                    piece.map(|it| self.estimates(it, &values, &scale, points, control));
                estimates.collect::<Result<Vec<_>>>()
            })?;
        let (mut gradient, mut information) = (vec![0.0; width], Mat::zeros(width, width));
        let (mut log_likelihood, mut errors, mut has_impossible_output) = (0.0, Lanes::ZERO, false);
        for (contest, estimates) in pieces.into_iter().flatten().enumerate() {
            let columns = self.contests.columns(contest);
            for (found, &(_, frequency)) in estimates.iter().zip(&self.observed[contest].outputs) {
                let chance = found.chance();
                has_impossible_output |= chance < LEAST_CHANCE;
                log_likelihood += frequency * chance.clamp(LEAST_CHANCE, 1.0).ln();
                if chance < LEAST_CHANCE {
                    continue;
                }
                errors = errors + found.chances.map(|it| frequency * (it / chance - 1.0));
                let scores =
                    columns.iter().zip(&found.slopes).map(|(&k, it)| (k as usize, it / chance));
                for (k, score) in scores.clone() {
                    gradient[k] += frequency * score;
                    scores
                        .clone()
                        .for_each(|(j, it)| information[(j, k)] += frequency * score * it);
                }
            }
        }
        let standard_error = normal::mean_and_error(errors).1;
        Ok(Point {
            values,
            log_likelihood,
            standard_error,
            has_impossible_output,
            gradient,
            information,
        })
    }

    /// By observed output.
    fn estimates(
        &self,
        contest: usize,
        values: &[f64],
        scale: &Scale,
        points: &NormalPoints,
        control: &Control,
    ) -> Result<Vec<Estimate>> {
        control.check("fitting", 0, None)?;
        let Observed { method, outputs } = &self.observed[contest];
        let exact =
            |chance, slopes| Estimate { chances: Lanes::splat(chance), slopes, has_won: true };
        let outputs = outputs.iter().map(|it| &it.0);
        Ok(match method {
            Method::Probit => Vec::from_iter(outputs.map(|rows| {
                let marks = |row| self.contests.marks(contest, row);
                let margin = || marks(1 - rows.start).minus(marks(rows.start));
                let noise = self.contests.framework.noise;
                let (lead, deviation) = two_candidates::standard_lead(margin(), values, noise);
                let rate = normal::density(lead) / deviation;
                let slopes = margin().map(|(_, marks)| marks * rate);
                exact(normal::below(lead), slopes.collect())
            })),
            Method::Quadrature(survivors) => {
                let found = survivors.integrate(scale);
                Vec::from_iter(outputs.map(|rows| {
                    let chance = found.chances[rows.clone()].iter().sum();
                    exact(chance, found.slopes(rows))
                }))
            }
            Method::Sampling => self.sample(contest, values, points, control)?,
        })
    }

    /// The outputs share their points, so that the estimates add up to 1. Their errors then cancel
    /// in the likelihood, as far as the model fits.
    fn sample(
        &self,
        contest: usize,
        values: &[f64],
        points: &NormalPoints,
        control: &Control,
    ) -> Result<Vec<Estimate>> {
        let outputs = &self.observed[contest].outputs;
        let rivals = |row| Rivals::new(&self.contests, contest, row, values);
        let zero = Estimate::zero(self.contests.columns(contest).len());
        let sum = |rows: &Range<usize>, estimate: &dyn Fn(Rivals) -> Result<Estimate>| {
            rows.clone().try_fold(zero.clone(), |mut sum, row| -> Result<_> {
                control.check("fitting", 0, None)?;
                sum.add(&estimate(rivals(row))?);
                Ok(sum)
            })
        };
        let shared = rivals(outputs[0].0.start).unshifted();
        let least = rare_below(points.count * LANES);
        // The rare outputs' total, by the shared points and by their own.
        let (mut before, mut after) = (zero.clone(), zero.clone());
        let (mut estimates, mut common) = (Vec::new(), Vec::new());
        for (rows, _) in outputs {
            let mut found = sum(rows, &|it| Ok(it.estimate(&shared, points, points.count)))?;
            if found.chance() < least
                && let own = sum(rows, &|it| it.estimate_rare(points, points.count, control))?
                && own.has_won
            {
                before.add(&found);
                after.add(&own);
                found = own;
            } else {
                common.push(estimates.len());
            }
            estimates.push(found);
        }
        let [was_left, is_left] = [&before, &after].map(|it| it.chances.map(|rare| 1.0 - rare));
        if was_left.0.iter().chain(&is_left.0).all(|&left| left > 0.5) {
            for output in common {
                let found = &mut estimates[output];
                let chance = found.chance();
                let [was, is] = [&before, &after].map(|it| 1.0 - it.chance());
                for ((slope, before), after) in
                    found.slopes.iter_mut().zip(&before.slopes).zip(&after.slopes)
                {
                    *slope = (*slope + chance * (before / was - after / is)) * is / was;
                }
                found.chances = found.chances * is_left / was_left;
            }
        }
        Ok(estimates)
    }
}
