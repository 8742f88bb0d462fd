//! A model's predictors and parameters.
//!
//! Each predictor is divided by its typical size, so that a step of 1 in any parameter changes
//! harmonies by about 1. [`Design::estimates`] restores the user's units.

use std::ops::Range;

use super::search::Covariance;
use super::{Grouping, Model, Trials};
use crate::tableau::Tableaux;
use crate::{Result, invalid, too_large};

/// The most numbers in the predictors and their working copies: 2 GB.
pub const MAX_NUMBERS: usize = 250_000_000;
/// The Hessian takes a gradient for each parameter, and is factored at every step.
const MAX_PARAMETERS: usize = 2000;
/// A standard deviation below this, per typical mark, is reported as 0.
pub const NO_VARIATION: f64 = 1e-3;
/// The harmony of a row that only fills a lane. Its probability is exactly 0.
const ABSENT: f64 = -1e30;

/// A number for each output, and a last one for padding. For choices, it is measured from the
/// first output of the tableau.
pub type ByOutput = Vec<f64>;

pub enum Predictor {
    Weight {
        constraint: usize,
        marks: ByOutput,
    },
    Effect {
        covariate: usize,
        marks: ByOutput,
    },
    /// The first threshold, or the gap between this threshold and the one before.
    Threshold(u32),
}

/// An entry of Λ, which adds `parameter` × u of the column `from` to b of the column `to`.
#[derive(Clone, Copy)]
pub struct Entry {
    pub parameter: usize,
    pub to: usize,
    pub from: usize,
}

/// The parameters in one row of Λ. The last is on the diagonal.
pub struct Row {
    pub parameters: Range<usize>,
    pub scale: f64,
    /// How many rows are correlated, counting this one.
    pub among: usize,
}

pub struct Random {
    pub level_count: usize,
    pub columns: Range<usize>,
    pub rows: Vec<Row>,
    /// Each deviation that is reported, as a sum of columns with coefficients.
    pub terms: Vec<Vec<(usize, f64)>>,
}

pub struct Design<'a> {
    pub model: Model<'a>,
    pub tableau_of_output: Vec<u32>,
    pub offset: ByOutput,
    /// The first parameters are theirs.
    pub predictors: Vec<Predictor>,
    pub scales: Vec<f64>,
    /// What each kind of deviation adds to harmony.
    pub columns: Vec<ByOutput>,
    pub random: Vec<Random>,
    pub entries: Vec<Entry>,
    /// How many ratings each step of the scale has.
    pub step_counts: Vec<f64>,
    pub parameter_count: usize,
}

/// For each constraint, the root mean square of the marks that matter in a trial, where any do:
/// those of a rated output, or the widest difference in a tableau. It is 0 if none ever do.
pub fn typical_marks(tableaux: &Tableaux, trials: &Trials) -> Result<Vec<f64>> {
    check_trials(tableaux, trials)?;
    let mut counts = vec![0.0; tableaux.output_count()];
    for (&output, count) in trials.outputs.iter().zip(&trials.counts) {
        counts[output as usize] += count;
    }
    let width = tableaux.constraints().len();
    let mut sums = vec![(0.0, 0.0); width];
    let mut ranges = vec![(0, 0.0_f64, 0.0_f64); width];
    let mut touched = Vec::new();
    let mut add = |parses: Range<usize>, count: f64, against_zero: bool| {
        for (k, marks) in parses.clone().flat_map(|parse| tableaux.marks(parse).iter()) {
            let (seen, low, high) = ranges[k];
            if seen == 0 {
                touched.push(k);
            }
            let (low, high) = if seen == 0 { (marks, marks) } else { (low, high) };
            ranges[k] = (seen + 1, low.min(marks), high.max(marks));
        }
        for k in touched.drain(..) {
            let (seen, low, high) = std::mem::take(&mut ranges[k]);
            let has_zero = against_zero || seen < parses.len();
            let range = if has_zero { high.max(0.0) - low.min(0.0) } else { high - low };
            if range > 0.0 {
                sums[k] = (sums[k].0 + count * range * range, sums[k].1 + count);
            }
        }
    };
    for tableau in 0..tableaux.len() {
        let outputs = tableaux.outputs(tableau);
        if trials.ratings.is_some() {
            outputs.for_each(|output| add(tableaux.parses(output), counts[output], true));
        } else {
            add(tableaux.rows(tableau), counts[outputs].iter().sum(), false);
        }
    }
    Ok(sums
        .iter()
        .map(|&(sum, count)| if sum > 0.0 { (sum / count).sqrt() } else { 0.0 })
        .collect())
}

impl<'a> Design<'a> {
    pub fn new(model: Model<'a>) -> Result<Self> {
        let Model { tableaux, trials, settings, .. } = model;
        let typical = typical_marks(tableaux, trials)?;
        check(model)?;
        let mut step_counts = Vec::new();
        for (&rating, count) in trials.ratings.iter().flatten().zip(&trials.counts) {
            step_counts.resize(step_counts.len().max(rating as usize + 1), 0.0);
            step_counts[rating as usize] += count;
        }
        let tableau_of = |tableau| tableaux.outputs(tableau).map(move |_| tableau as u32);
        let mut design = Self {
            model,
            tableau_of_output: (0..tableaux.len()).flat_map(tableau_of).collect(),
            offset: Vec::new(),
            predictors: Vec::new(),
            scales: Vec::new(),
            columns: Vec::new(),
            random: Vec::new(),
            entries: Vec::new(),
            step_counts,
            parameter_count: 0,
        };

        // One more than the outputs, for padding.
        let mut harmonies = vec![vec![0.0; tableaux.output_count() + 1]; typical.len()];
        let mut offset: Vec<f64> = tableaux.multiplicities().iter().map(|it| it.ln()).collect();
        for (output, offset) in offset.iter_mut().enumerate() {
            for (k, marks) in tableaux.marks(output).iter() {
                harmonies[k][output] = -marks / settings.temperature;
                *offset += harmonies[k][output] * settings.assumptions[k].fixed.unwrap_or(0.0);
            }
        }
        offset.push(ABSENT);
        design.offset = design.relative(offset);
        let harmonies: Vec<_> = harmonies.into_iter().map(|it| design.relative(it)).collect();
        let scale = |k: usize| or_one(typical[k] / settings.temperature);
        let scaled = |k: usize, scale: f64| harmonies[k].iter().map(|it| it / scale).collect();

        for k in (0..typical.len()).filter(|&k| settings.assumptions[k].fixed.is_none()) {
            design.predictors.push(Predictor::Weight { constraint: k, marks: scaled(k, scale(k)) });
            design.scales.push(scale(k));
        }
        for effect in model.effects {
            let values = &trials.covariates[effect.covariate];
            let size = (crate::simd::dot(values, values) / values.len() as f64).sqrt();
            let scale = scale(effect.constraint) * or_one(size);
            let marks = scaled(effect.constraint, scale);
            design.predictors.push(Predictor::Effect { covariate: effect.covariate, marks });
            design.scales.push(scale);
        }
        for step in 1..design.step_counts.len() {
            design.predictors.push(Predictor::Threshold(step as u32 - 1));
            design.scales.push(1.0);
        }
        design.parameter_count = design.predictors.len();
        for grouping in model.groupings {
            let slopes = grouping.slopes.iter().map(|&k| (scaled(k, scale(k)), scale(k)));
            design.add_grouping(grouping, slopes.collect());
        }
        if design.parameter_count > MAX_PARAMETERS {
            let count = design.parameter_count;
            return Err(too_large!(
                "the model has {count} parameters, and the limit is {MAX_PARAMETERS}"
            ));
        }
        Ok(design)
    }

    fn relative(&self, mut values: ByOutput) -> ByOutput {
        let tableaux = self.model.tableaux;
        for tableau in (0..tableaux.len()).filter(|_| !self.is_rated()) {
            let own = &mut values[tableaux.outputs(tableau)];
            let first = own[0];
            own.iter_mut().for_each(|value| *value -= first);
        }
        values
    }

    pub fn is_rated(&self) -> bool {
        self.model.trials.ratings.is_some()
    }

    fn add_grouping(&mut self, grouping: &Grouping, slopes: Vec<(ByOutput, f64)>) {
        let start = self.columns.len();
        let (mut rows, mut terms) = (Vec::new(), Vec::new());
        let mut singles = Vec::new();
        if let Some(kinds) = &grouping.kinds {
            let count = if self.is_rated() { 2 } else { level_count(kinds).max(2) };
            for contrast in 0..count - 1 {
                let of_kind = |&kind: &u32| match self.is_rated() {
                    true => 1.0,
                    false => helmert(kind as usize, contrast),
                };
                self.columns.push(self.relative(kinds.iter().map(of_kind).chain([0.0]).collect()));
            }
            if count == 2 {
                singles.push((start, 1.0));
            } else {
                // The contrasts share one standard deviation, and no correlation has a meaning.
                let parameter = self.parameter_count;
                let columns = start..self.columns.len();
                self.entries.extend(columns.map(|to| Entry { parameter, to, from: to }));
                self.parameter_count += 1;
                rows.push(Row { parameters: parameter..parameter + 1, scale: 1.0, among: 1 });
                let term = |kind| (0..count - 1).map(|c| (start + c, helmert(kind, c))).collect();
                terms.extend((0..count).map(term));
            }
        }
        for (marks, scale) in slopes {
            singles.push((self.columns.len(), scale));
            self.columns.push(marks);
        }
        for (place, &(to, scale)) in singles.iter().enumerate() {
            let first = self.parameter_count;
            for &(from, _) in &singles[if grouping.correlated { 0 } else { place }..=place] {
                self.entries.push(Entry { parameter: self.parameter_count, to, from });
                self.parameter_count += 1;
            }
            let among = if grouping.correlated { singles.len() } else { 1 };
            rows.push(Row { parameters: first..self.parameter_count, scale, among });
            terms.push(vec![(to, 1.0 / scale)]);
        }
        let (level_count, columns) = (level_count(&grouping.levels), start..self.columns.len());
        self.random.push(Random { level_count, columns, rows, terms });
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.random.iter().flat_map(|random| &random.rows)
    }

    /// A predictor's value where `output` is compared with the first candidate or, for a rating,
    /// with the threshold above `step`.
    #[inline(always)]
    pub fn value(&self, predictor: &Predictor, trial: usize, output: usize, step: u32) -> f64 {
        match predictor {
            Predictor::Weight { marks, .. } => marks[output],
            Predictor::Effect { covariate, marks } => {
                marks[output] * self.model.trials.covariates[*covariate][trial]
            }
            Predictor::Threshold(threshold) => -f64::from(step >= *threshold),
        }
    }

    /// For each weight, effect and threshold, the parameters that add up to it.
    fn sums(&self) -> Vec<Range<usize>> {
        let mut sums = vec![0..0; self.model.settings.assumptions.len()];
        for (at, predictor) in self.predictors.iter().enumerate() {
            match *predictor {
                Predictor::Weight { constraint, .. } => sums[constraint] = at..at + 1,
                Predictor::Effect { .. } => sums.push(at..at + 1),
                Predictor::Threshold(step) => sums.push(at - step as usize..at + 1),
            }
        }
        sums
    }

    /// In the order of [`super::Fit::estimates`]. With `rounding`, tiny standard deviations and
    /// their correlations are 0.
    pub fn estimates(&self, point: &[f64], rounding: bool) -> Vec<f64> {
        let total = |sum: Range<usize>| sum.fold(0.0, |all, at| all + point[at] / self.scales[at]);
        let mut estimates: Vec<f64> = self.sums().into_iter().map(total).collect();
        for (estimate, assumed) in estimates.iter_mut().zip(&self.model.settings.assumptions) {
            *estimate = assumed.fixed.unwrap_or(*estimate);
        }
        let product = |a: &Row, b: &Row| {
            let (a, b) = (&point[a.parameters.clone()], &point[b.parameters.clone()]);
            a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>()
        };
        let least = if rounding { NO_VARIATION } else { 0.0 };
        let length = |row: &Row| Some(product(row, row).sqrt()).filter(|&length| length > least);
        for Random { rows, .. } in &self.random {
            estimates.extend(rows.iter().map(|row| length(row).unwrap_or(0.0) / row.scale));
            for (place, a) in rows.iter().enumerate().filter(|(_, row)| row.among > 1) {
                for b in rows[..place].iter().filter(|row| row.among > 1) {
                    let lengths = length(a).zip(length(b));
                    let correlation = lengths.map_or(0.0, |(x, y)| product(a, b) / (x * y));
                    estimates.push(correlation.clamp(-1.0, 1.0));
                }
            }
        }
        estimates
    }

    pub fn covariance(&self, found: &Covariance) -> Vec<Vec<f64>> {
        let sums = self.sums();
        let is_known =
            |sum: &Range<usize>| !sum.is_empty() && sum.clone().all(|at| found.is_determined[at]);
        let between = |a: &Range<usize>, b: &Range<usize>| {
            let pairs = a.clone().flat_map(|i| b.clone().map(move |j| (i, j)));
            let terms = pairs.map(|(i, j)| found.matrix[(i, j)] / self.scales[i] / self.scales[j]);
            if is_known(a) && is_known(b) { terms.sum() } else { f64::NAN }
        };
        sums.iter().map(|a| sums.iter().map(|b| between(a, b)).collect()).collect()
    }
}

/// Orthonormal contrasts among kinds, over √2. Independent deviations with the SD σ on these
/// give the same differences as one with the SD σ/√2 on each kind, with a column fewer.
fn helmert(kind: usize, contrast: usize) -> f64 {
    let before = (contrast + 1) as f64;
    let unit = (2.0 * before * (before + 1.0)).sqrt().recip();
    match kind.cmp(&(contrast + 1)) {
        std::cmp::Ordering::Less => unit,
        std::cmp::Ordering::Equal => -before * unit,
        std::cmp::Ordering::Greater => 0.0,
    }
}

pub fn level_count(levels: &[u32]) -> usize {
    levels.iter().max().map_or(0, |&last| last as usize + 1)
}

fn or_one(scale: f64) -> f64 {
    if scale > 0.0 { scale } else { 1.0 }
}

pub fn check_trials(tableaux: &Tableaux, trials: &Trials) -> Result<()> {
    let count = trials.outputs.len();
    let is_sound = trials.counts.len() == count
        && trials.counts.iter().all(|&count| count > 0.0 && count.is_finite())
        && level_count(&trials.outputs) <= tableaux.output_count()
        && trials.ratings.as_ref().is_none_or(|it| it.len() == count && level_count(it) <= count)
        && trials.covariates.iter().all(|values| values.len() == count);
    if !is_sound || count == 0 {
        return Err(invalid!("the trials do not match the tableaux"));
    }
    Ok(())
}

fn check(Model { tableaux, trials, groupings, effects, settings, .. }: Model) -> Result<()> {
    let (width, outputs) = (tableaux.constraints().len(), tableaux.output_count());
    if tableaux.has_hidden_structure() {
        return Err(invalid!(
            "random effects, covariates and ratings cannot be fitted with hidden structure"
        ));
    }
    let is_sound = |grouping: &Grouping| {
        grouping.levels.len() == trials.outputs.len()
            && grouping.slopes.iter().all(|&k| k < width)
            && grouping.kinds.as_ref().is_none_or(|kinds| kinds.len() == outputs)
            && (grouping.kinds.is_some() || !grouping.slopes.is_empty())
    };
    if !groupings.iter().all(is_sound)
        || effects
            .iter()
            .any(|it| it.constraint >= width || it.covariate >= trials.covariates.len())
    {
        return Err(invalid!("the model does not match the trials"));
    }
    settings.check(tableaux)?;
    let varying = |it: &Grouping| it.slopes.len() + it.kinds.as_deref().map_or(0, level_count);
    let columns = 2 * width + effects.len() + groupings.iter().map(varying).sum::<usize>();
    if columns.saturating_mul(outputs) > MAX_NUMBERS {
        return Err(too_many_numbers());
    }
    Ok(())
}

pub fn too_many_numbers() -> crate::Error {
    too_large!(
        "the trials, their candidates and the model's terms need over 2 GB; use fewer candidates \
         or terms"
    )
}
