//! Finding a MaxEnt grammar's weights. The belief is the Laplace approximation to their posterior,
//! and an item gains what it is expected to take off the sum of their variances.

use std::f64::consts::FRAC_PI_8;
use std::ops::Range;

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::adaptive::{Adviser, Aim, ItemPool};
use crate::frameworks::maxent::log_sum_exp;
use crate::random::Random;
use crate::simd::dot;
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, too_large};

const MAX_CONSTRAINTS: usize = 200;
/// Scoring stops once a step would gain less log posterior than this.
const SMALL_GAIN: f64 = 1e-4;

/// A choice, by the marks that its candidates do not share, divided by the temperature.
struct Kind {
    columns: Vec<usize>,
    /// By parse, then by column.
    marks: Vec<f64>,
    log_multiplicities: Vec<f64>,
    /// By output.
    parses: Vec<Range<usize>>,
    first_answer: usize,
}

pub struct Weights {
    kinds: Vec<Kind>,
    mean: Vec<f64>,
    sigma: f64,
    /// The weights of simulated participants; otherwise each run draws them from the prior.
    truth: Option<Vec<f64>>,
    /// The constraints that some item tests.
    tested: Vec<usize>,
}

pub struct Posterior {
    weights: Vec<f64>,
    precision: Mat<f64>,
    covariance: Mat<f64>,
}

/// A kind under some weights.
#[derive(Default)]
struct Outlook {
    harmonies: Vec<f64>,
    /// By output.
    log_probabilities: Vec<f64>,
    /// By output, then by column: the gradient of its log probability.
    scores: Vec<f64>,
}

impl Kind {
    fn new(tableaux: &Tableaux, tableau: usize, temperature: f64, first_answer: usize) -> Self {
        let rows = tableaux.rows(tableau);
        let relative = |row| tableaux.marks(row).minus(tableaux.marks(rows.start));
        let mut columns = Vec::from_iter(rows.clone().flat_map(relative).map(|mark| mark.0));
        columns.sort_unstable();
        columns.dedup();
        let mut marks = vec![0.0; rows.len() * columns.len()];
        for (at, row) in rows.clone().enumerate() {
            for (k, count) in relative(row) {
                marks[at * columns.len() + columns.partition_point(|&it| it < k)] =
                    count / temperature;
            }
        }
        let own = |all: Range<usize>| all.start - rows.start..all.end - rows.start;
        let parses = tableaux.outputs(tableau).map(|output| own(tableaux.parses(output))).collect();
        let multiplicities = tableaux.multiplicities()[rows.clone()].iter();
        let log_multiplicities = multiplicities.map(|it| it.ln()).collect();
        Self { columns, marks, log_multiplicities, parses, first_answer }
    }

    fn signature(&self) -> Vec<u64> {
        let sizes = [self.columns.len(), self.parses.len()].into_iter();
        let ends = self.parses.iter().map(|parses| parses.end);
        let shape = sizes.chain(self.columns.iter().copied()).chain(ends).map(|it| it as u64);
        let numbers = self.marks.iter().chain(&self.log_multiplicities).map(|it| it.to_bits());
        shape.chain(numbers).collect()
    }

    fn row<'a>(&self, table: &'a [f64], row: usize) -> &'a [f64] {
        &table[row * self.columns.len()..][..self.columns.len()]
    }

    fn look(&self, weights: &[f64], scale: f64, outlook: &mut Outlook) {
        let Outlook { harmonies, log_probabilities, scores } = outlook;
        let penalty = |parse| -> f64 {
            self.row(&self.marks, parse)
                .iter()
                .zip(&self.columns)
                .map(|(m, &k)| m * weights[k])
                .sum()
        };
        harmonies.clear();
        harmonies.extend(
            self.log_multiplicities.iter().enumerate().map(|(i, m)| m - scale * penalty(i)),
        );
        let (log_z, width) = (log_sum_exp(harmonies), self.columns.len());
        log_probabilities.clear();
        // The last row gathers the expected marks.
        scores.clear();
        scores.resize((self.parses.len() + 1) * width, 0.0);
        let (scores, expected) = scores.split_at_mut(self.parses.len() * width);
        for (output, parses) in self.parses.iter().enumerate() {
            let log_sum = log_sum_exp(&harmonies[parses.clone()]);
            log_probabilities.push(log_sum - log_z);
            for parse in parses.clone() {
                let share = if parses.len() > 1 { (harmonies[parse] - log_sum).exp() } else { 1.0 };
                let probability = (harmonies[parse] - log_z).exp();
                for (column, marks) in self.row(&self.marks, parse).iter().enumerate() {
                    scores[output * width + column] -= share * marks;
                    expected[column] += probability * marks;
                }
            }
        }
        scores.iter_mut().zip(expected.iter().cycle()).for_each(|(score, mean)| *score += mean);
    }

    /// Adds the Fisher information of so many answers.
    fn inform(&self, outlook: &Outlook, answers: f64, precision: &mut Mat<f64>) {
        for (output, log) in outlook.log_probabilities.iter().enumerate() {
            let (score, expected) = (self.row(&outlook.scores, output), answers * log.exp());
            for (a, &k) in score.iter().zip(&self.columns) {
                let column = precision.col_as_slice_mut(k);
                score.iter().zip(&self.columns).for_each(|(b, &j)| column[j] += expected * a * b);
            }
        }
    }

    /// xᵀ M x, for a value by column.
    fn form(&self, matrix: &Mat<f64>, values: &[f64]) -> f64 {
        let pairs = || values.iter().zip(&self.columns);
        let row = |k| pairs().map(|(value, &j)| value * matrix.col_as_slice(k)[j]).sum::<f64>();
        pairs().map(|(value, &k)| value * row(k)).sum()
    }

    /// The trace of a matrix times the information of one answer.
    fn trace(&self, matrix: &Mat<f64>, outlook: &Outlook) -> f64 {
        let outputs = outlook.log_probabilities.iter().enumerate();
        outputs.map(|(at, log)| log.exp() * self.form(matrix, self.row(&outlook.scores, at))).sum()
    }

    /// Doubt about the weights evens out the odds (MacKay 1992). Otherwise an item that a wrong
    /// guess makes look certain would never be asked.
    fn moderation(&self, covariance: &Mat<f64>) -> f64 {
        let parses = 1..self.log_multiplicities.len();
        let variances = parses.map(|parse| self.form(covariance, self.row(&self.marks, parse)));
        (1.0 + variances.fold(0.0, f64::max) * FRAC_PI_8).sqrt().recip()
    }
}

impl Weights {
    /// The prior has the standard deviation `sigma` about `mean`.
    pub fn adviser(
        tableaux: &Tableaux,
        mean: Vec<f64>,
        temperature: f64,
        sigma: f64,
        truth: Option<Vec<f64>>,
        control: &Control,
    ) -> Result<Adviser<Self>> {
        let width = tableaux.constraints().len();
        if width > MAX_CONSTRAINTS {
            return Err(too_large!(
                "items adapt to at most {MAX_CONSTRAINTS} weights, not {width}"
            ));
        }
        if mean.len() != width || truth.as_ref().is_some_and(|truth| truth.len() != width) {
            return Err(invalid!("the weights are not those of the pool's {width} constraints"));
        }
        let (mut pool, mut kinds) = (ItemPool::default(), Vec::new());
        for tableau in 0..tableaux.len() {
            control.check("reading the pool", tableau, Some(tableaux.len()))?;
            let kind = Kind::new(tableaux, tableau, temperature, pool.answer_count());
            let outputs = tableaux.outputs(tableau).map(|it| tableaux.output(it).to_owned());
            if pool.add(tableaux.input(tableau), outputs.collect(), kind.signature()) {
                kinds.push(kind);
            }
        }
        let is_tested = |k: &usize| kinds.iter().any(|kind| kind.columns.contains(k));
        let tested = (0..width).filter(is_tested).collect();
        let aim = Self { kinds, mean, sigma, truth, tested };
        Adviser::new(pool, aim, "the model leaves no doubt about the answer to any item")
    }

    /// The log posterior, its gradient, and the precision at some weights.
    fn log_posterior(&self, weights: &[f64], counts: &[f64]) -> (f64, Vec<f64>, Mat<f64>) {
        let (width, pull) = (weights.len(), self.sigma.powi(-2));
        let mut gradient =
            Vec::from_iter(weights.iter().zip(&self.mean).map(|(w, m)| pull * (m - w)));
        let mut value = gradient.iter().map(|slope| -slope * slope / pull / 2.0).sum();
        let mut precision = Mat::from_fn(width, width, |j, k| if j == k { pull } else { 0.0 });
        let mut outlook = Outlook::default();
        for kind in &self.kinds {
            let counts = &counts[kind.first_answer..][..kind.parses.len()];
            let answers: f64 = counts.iter().sum();
            if answers == 0.0 {
                continue;
            }
            kind.look(weights, 1.0, &mut outlook);
            kind.inform(&outlook, answers, &mut precision);
            for (output, count) in counts.iter().enumerate() {
                value += count * outlook.log_probabilities[output];
                let score = kind.row(&outlook.scores, output).iter().zip(&kind.columns);
                score.for_each(|(slope, &k)| gradient[k] += count * slope);
            }
        }
        (value, gradient, precision)
    }
}

impl Posterior {
    /// The prior keeps the precision positive definite, unless rounding swamps it.
    fn invert(&mut self) {
        if let Ok(factor) = self.precision.llt(Side::Lower) {
            self.covariance = factor.inverse();
        }
    }
}

impl Aim for Weights {
    type Belief = Posterior;

    fn prior(&self) -> Posterior {
        let width = self.mean.len();
        let diagonal = |value| Mat::from_fn(width, width, |j, k| if j == k { value } else { 0.0 });
        let [precision, covariance] = [-2, 2].map(|power| diagonal(self.sigma.powi(power)));
        Posterior { weights: self.mean.clone(), precision, covariance }
    }

    /// Fisher scoring, from the belief's own weights. A step that loses is halved.
    fn update(&self, belief: &mut Posterior, counts: &[f64]) {
        let (mut best, mut step) = (f64::NEG_INFINITY, vec![0.0; self.mean.len()]);
        for _ in 0..200 {
            let tried = Vec::from_iter(belief.weights.iter().zip(&step).map(|(w, s)| w + s));
            let (value, gradient, precision) = self.log_posterior(&tried, counts);
            if value < best {
                step.iter_mut().for_each(|it| *it /= 2.0);
                continue;
            }
            (best, belief.weights, belief.precision) = (value, tried, precision);
            belief.invert();
            for (k, step) in step.iter_mut().enumerate() {
                *step = dot(belief.covariance.col_as_slice(k), &gradient);
            }
            if dot(&step, &gradient) < 2.0 * SMALL_GAIN {
                break;
            }
        }
    }

    /// Exact, by the Sherman–Morrison formula, for a choice between two; a bound for more.
    fn gains(&self, Posterior { weights, covariance, .. }: &Posterior) -> Vec<f64> {
        let entry = |j, k| dot(covariance.col_as_slice(j), covariance.col_as_slice(k));
        let squared = Mat::from_fn(weights.len(), weights.len(), entry);
        let mut outlook = Outlook::default();
        let gain = |kind: &Kind| {
            kind.look(weights, kind.moderation(covariance), &mut outlook);
            kind.trace(&squared, &outlook) / (1.0 + kind.trace(covariance, &outlook))
        };
        self.kinds.iter().map(gain).collect()
    }

    fn anticipate(&self, belief: &mut Posterior, kind: usize) {
        let mut outlook = Outlook::default();
        self.kinds[kind].look(&belief.weights, 1.0, &mut outlook);
        self.kinds[kind].inform(&outlook, 1.0, &mut belief.precision);
        belief.invert();
    }

    fn imagine(&self, random: &mut Random) -> (Vec<f64>, Vec<f64>) {
        let draw = |mean: &f64| mean + self.sigma * random.sample::<f64, _>(StandardNormal);
        let truth = self.truth.clone().unwrap_or_else(|| self.mean.iter().map(draw).collect());
        let (mut probabilities, mut outlook) = (Vec::new(), Outlook::default());
        for kind in &self.kinds {
            kind.look(&truth, 1.0, &mut outlook);
            probabilities.extend(outlook.log_probabilities.iter().map(|log| log.exp()));
        }
        (truth, probabilities)
    }

    fn error(&self, belief: &Posterior, truth: &[f64]) -> f64 {
        let squares = self.tested.iter().map(|&k| (belief.weights[k] - truth[k]).powi(2));
        squares.sum::<f64>() / self.tested.len() as f64
    }

    fn reported(mean_error: f64) -> f64 {
        mean_error.sqrt()
    }
}
