//! Laplace's approximation, f(ψ) = −ln p(y | û) + ½|û|² + ½ ln det M, and its exact gradient.
//! Here û is the mode of the deviations, which moves with the parameters ψ.

use faer::Mat;

use super::Deviations;
use super::design::Design;
use super::factor::Factor;
use super::layout::Layout;
use super::likelihood::Likelihood;
use super::prior::Prior;
use super::vectors::{Column, add_scaled, inner};
use crate::simd::{Lanes, axpy, dot, vectorized_with_fma};

const MAX_NEWTON_STEPS: usize = 200;
/// Below this decrement a whole step is safe, and rounding may hide what it gains.
const TINY: f64 = 1e-7;
/// Few levels may say nothing about some entries of Λ, whose steps would then dwarf all others.
const LEAST_INFORMATION: f64 = 0.2;
/// Old factors are kept while each step shrinks the Newton decrement at least this much.
const CONTRACTION: f64 = 0.03;

#[derive(Clone)]
pub struct Laplace<'a> {
    pub likelihood: Likelihood<'a>,
    pub factor: Factor<'a>,
    pub prior: &'a Prior<'a>,
    is_factored: bool,
    pub point: Vec<f64>,
    pub mode: Vec<f64>,
    /// dû/dψ for each parameter, as of the last call of [`Self::information`].
    pub responses: Vec<Vec<f64>>,
    /// The gradient in u, and the Newton step that it calls for, negated.
    slope: Vec<f64>,
    step: Vec<f64>,
    columns: [Column; 2],
    scratch: Vec<f64>,
}

impl<'a> Laplace<'a> {
    pub fn new(design: &'a Design<'a>, layout: &'a Layout, prior: &'a Prior<'a>) -> Self {
        let (column, vector) = (vec![Lanes::ZERO; layout.rows()], vec![0.0; layout.size]);
        Self {
            likelihood: Likelihood::new(design, layout),
            factor: Factor::new(layout),
            prior,
            is_factored: false,
            point: prior.parameters.iter().map(|parameter| parameter.start).collect(),
            mode: vector.clone(),
            responses: Vec::new(),
            slope: vector.clone(),
            step: vector,
            columns: [column.clone(), column],
            scratch: Vec::new(),
        }
    }

    /// The objective and its gradient, with the mode found to a Newton decrement of `tolerance`.
    pub fn evaluate(&mut self, point: &[f64], tolerance: f64) -> Option<(f64, Vec<f64>)> {
        for ((response, new), old) in self.responses.iter().zip(point).zip(&self.point) {
            axpy(&mut self.mode, new - old, response);
        }
        self.move_to(point);
        let Some(value) = self.find_mode(tolerance) else {
            self.is_factored = false;
            self.mode.fill(0.0);
            return None;
        };
        let (change, gradient) = self.differentiate();
        Some((value + change, gradient)).filter(|(value, _)| value.is_finite())
    }

    /// The gradient at a point so near to one whose mode is known that one step finds its own.
    pub fn gradient_near(&mut self, point: &[f64], mode: &[f64]) -> Vec<f64> {
        self.move_to(point);
        self.mode.copy_from_slice(mode);
        self.conditional();
        self.newton_step();
        axpy(&mut self.mode, -1.0, &self.step);
        self.conditional();
        self.factor.update(&self.likelihood, point);
        self.differentiate().1
    }

    fn move_to(&mut self, point: &[f64]) {
        self.point.copy_from_slice(point);
        self.likelihood.set_weights(point);
    }

    fn conditional(&mut self) -> f64 {
        self.likelihood.evaluate(&self.point, &self.mode, &mut self.slope)
    }

    /// Returns the Newton decrement.
    fn newton_step(&mut self) -> f64 {
        self.step.copy_from_slice(&self.slope);
        self.factor.solve(&mut self.step);
        dot(&self.step, &self.slope)
    }

    /// Newton's method with step halving. It ends with M factored at the mode, and returns the
    /// value that one more step would reach.
    fn find_mode(&mut self, tolerance: f64) -> Option<f64> {
        let mut value = self.conditional();
        let (mut must_factor, mut previous) = (!self.is_factored, f64::INFINITY);
        for _ in 0..MAX_NEWTON_STEPS {
            let is_fresh = std::mem::take(&mut must_factor);
            if !value.is_finite() || is_fresh && !self.factor.update(&self.likelihood, &self.point)
            {
                return None;
            }
            self.is_factored = true;
            let decrement = self.newton_step();
            // With huge counts, rounding alone leaves a decrement that no step removes.
            let is_found = decrement <= tolerance || (previous / 2.0..TINY).contains(&decrement);
            if is_fresh && is_found {
                return Some(value - decrement / 2.0);
            }
            if !is_fresh && (is_found || decrement > CONTRACTION * previous) {
                must_factor = true;
                continue;
            }
            let (before, mut length) = (value, 1.0);
            axpy(&mut self.mode, -length, &self.step);
            loop {
                value = self.conditional();
                if decrement < TINY
                    || value <= before - 0.1 * length * decrement + 1e-12 * before.abs()
                {
                    break;
                }
                if length < 1e-12 {
                    return None;
                }
                length /= 2.0;
                axpy(&mut self.mode, length, &self.step);
            }
            must_factor = length < 1.0;
            previous = decrement;
        }
        None
    }

    /// The rest of the objective, and the gradient of all of it. Both allow, to first order, for
    /// the distance that is left to the mode.
    fn differentiate(&mut self) -> (f64, Vec<f64>) {
        let Self { likelihood, factor, point, scratch, .. } = self;
        let (layout, [spread, pull]) = (likelihood.layout, &mut self.columns);
        let mut gradient = vec![0.0; point.len()];

        // ½ ln det M changes with A directly, and with the harmonies through W.
        factor.invert();
        spread.fill(Lanes::ZERO);
        for (column, (scaled, solved)) in factor.scaled.iter().zip(&factor.solved).enumerate() {
            likelihood.add_half_spread(scaled, solved, spread);
            likelihood.weigh(solved, pull);
            for entry in likelihood.design.entries.iter().filter(|entry| entry.from == column) {
                gradient[entry.parameter] += inner(&layout.columns[entry.to], pull);
            }
        }
        likelihood.weigh(spread, pull);

        // The harmonies change with the mode, too: a = M⁻¹Aᵀ × the pull.
        let (mut by_level, mut adjoint) = (vec![0.0; layout.size], vec![0.0; layout.size]);
        layout.collect(pull, &mut by_level, scratch);
        likelihood.add_transposed(point, &by_level, &mut adjoint);
        let value = factor.log_determinant / 2.0 - dot(&adjoint, &self.step);
        axpy(&mut adjoint, 1.0, &self.slope);
        factor.solve(&mut adjoint);
        likelihood.scale(point, &adjoint, &mut by_level);
        by_level.iter_mut().for_each(|it| *it = -*it);
        layout.expand(&by_level, spread);
        likelihood.weigh(spread, pull);
        vectorized_with_fma(
            #[inline(always)]
            |_| add_scaled(pull, Lanes::splat(1.0), &likelihood.residuals),
        );

        for (slope, predictor) in gradient.iter_mut().zip(&layout.predictors) {
            *slope = inner(predictor, pull);
        }
        layout.collect(pull, &mut by_level, scratch);
        likelihood.add_entry_gradient(1.0, &by_level, &self.mode, &mut gradient);
        likelihood.add_entry_gradient(-1.0, &likelihood.level_residuals, &adjoint, &mut gradient);
        (value + self.prior.evaluate(point, &mut gradient), gradient)
    }

    /// The average-information matrix JᵀWJ − JᵀWAM⁻¹AᵀWJ, where J is the harmonies' derivative
    /// at a fixed u. It is positive, and close to the Hessian. This also renews the responses.
    pub fn information(&mut self, gradient: &[f64]) -> Mat<f64> {
        let Self { likelihood, factor, point, scratch, .. } = self;
        let (design, layout, weighed) =
            (likelihood.design, likelihood.layout, &mut self.columns[0]);
        let (fixed, count) = (layout.predictors.len(), point.len());
        let mut varying = vec![vec![Lanes::ZERO; layout.rows()]; count - fixed];
        let mut direct = vec![vec![0.0; layout.size]; count - fixed];
        for entry in &design.entries {
            let (to, from) = (layout.spans[entry.to].clone(), layout.spans[entry.from].clone());
            let at = entry.parameter - fixed;
            layout.expand_column(entry.to, &self.mode[from.clone()], &mut varying[at]);
            direct[at][from].copy_from_slice(&likelihood.level_residuals[to]);
        }
        let derivatives: Vec<&Column> = layout.predictors.iter().chain(&varying).collect();
        let (mut information, mut by_level) = (Mat::zeros(count, count), vec![0.0; layout.size]);
        self.responses.clear();
        for (k, derivative) in derivatives.iter().enumerate() {
            likelihood.weigh(derivative, weighed);
            layout.collect(weighed, &mut by_level, scratch);
            let mut pull = vec![0.0; layout.size];
            likelihood.add_transposed(point, &by_level, &mut pull);
            let mut response: Vec<f64> = pull.iter().map(|it| -it).collect();
            factor.solve(&mut response);
            self.responses.push(response);
            for (l, (other, response)) in derivatives.iter().zip(&self.responses).enumerate() {
                information[(k, l)] = inner(other, weighed) + dot(&pull, response);
                information[(l, k)] = information[(k, l)];
            }
            information[(k, k)] += self.prior.curvature(k, point[k]);
        }
        for (response, mut direct) in self.responses[fixed..].iter_mut().zip(direct) {
            factor.solve(&mut direct);
            axpy(response, -1.0, &direct);
        }
        // That is the information about a variance. An SD has this term too, which is all that
        // is left near 0.
        for at in design.rows().map(|row| row.parameters.end - 1).filter(|&at| point[at] != 0.0) {
            let beyond_prior = gradient[at] / point[at] - self.prior.curvature(at, point[at]);
            information[(at, at)] += beyond_prior.max(0.0);
        }
        (fixed..count).for_each(|at| information[(at, at)] += LEAST_INFORMATION);
        information
    }

    /// Each level's deviations at the last point, with their errors given the parameters.
    pub fn deviations(&self) -> Vec<Deviations> {
        let (design, layout) = (self.likelihood.design, self.likelihood.layout);
        let in_u = |term: &Vec<(usize, f64)>| -> Vec<(usize, f64)> {
            let of_column = |&(column, coefficient): &(usize, f64)| {
                let entries = design.entries.iter().filter(move |entry| entry.to == column);
                entries.map(move |entry| (entry.from, coefficient * self.point[entry.parameter]))
            };
            term.iter().flat_map(of_column).collect()
        };
        let mut all = vec![Deviations::default(); design.random.len()];
        for ((found, random), positions) in
            all.iter_mut().zip(&design.random).zip(&layout.positions)
        {
            let terms: Vec<_> = random.terms.iter().map(in_u).collect();
            for (&position, term) in
                positions.iter().flat_map(|it| std::iter::repeat(it).zip(&terms))
            {
                let (mut value, mut variance) = (0.0, 0.0);
                for &(a, x) in term {
                    value += x * self.mode[layout.spans[a].start + position];
                    let with =
                        |&(b, y): &(usize, f64)| x * y * self.factor.covariance(a, b, position);
                    variance += term.iter().map(with).sum::<f64>();
                }
                found.values.push(value);
                found.standard_errors.push(variance.max(0.0).sqrt());
            }
        }
        all
    }
}
