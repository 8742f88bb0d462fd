//! Minimising Laplace's objective.
//!
//! Far from the optimum, steps use the average-information matrix, and near it BFGS. The Hessian,
//! from differences of the gradient, then confirms the optimum and gives the errors. It is needed
//! even without them: the objective is even in each SD, so its gradient is 0 wherever an SD is.

use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Mat, Side};

use super::design::NO_VARIATION;
use super::laplace::Laplace;
use crate::optimize::{Stop, difference};
use crate::simd::dot;
use crate::{Control, Result, invalid, parallel};

/// Newton decrements: where BFGS takes over, where the Hessian is taken, and where the search ends.
const NEAR: f64 = 3.0;
const CLOSE: f64 = 1e-5;
const CONVERGED: f64 = 1e-7;
/// With few trials the information misjudges the decrement, so BFGS takes over after this many.
const MOST_FAR_STEPS: usize = 15;
/// The search also ends if it gains less than this from one Hessian to the next.
const VALLEY: f64 = 1e-6;
/// The mode's decrement, when differences of the gradient are to be taken.
const EXACT_MODE: f64 = 1e-13;
/// The longest step in a weight and in an entry of Λ, per typical mark.
const LONGEST_STEP: (f64, f64) = (4.0, 1.0);
/// An eigenvalue of the scaled Hessian that is nearer to 0 than this is taken for 0.
const FLAT: f64 = 1e-6;
/// With a variance above this per typical mark, the data leave a parameter free.
const UNDETERMINED: f64 = 1e4;
/// Above this many rows, threads share the Hessian's columns.
const SHARED_ROWS: usize = 1000;
const STAGE: &str = "fitting";

pub struct Covariance {
    pub matrix: Mat<f64>,
    pub is_determined: Vec<bool>,
}

pub struct Found {
    pub point: Vec<f64>,
    pub value: f64,
    pub covariance: Option<Covariance>,
    pub iterations: usize,
    pub stop: Stop,
}

struct Search<'a, 'b> {
    laplace: &'b mut Laplace<'a>,
    point: Vec<f64>,
    value: f64,
    gradient: Vec<f64>,
    /// How exactly the mode was found.
    tolerance: f64,
    curvature: Mat<f64>,
    iterations: usize,
}

/// Leaves `laplace` at the optimum.
pub fn minimize(laplace: &mut Laplace, errors: bool, control: &Control) -> Result<Found> {
    let (design, point, tolerance) = (laplace.likelihood.design, laplace.point.clone(), 1.0);
    let (value, gradient) = laplace.evaluate(&point, tolerance).ok_or_else(overflow)?;
    let curvature = laplace.information(&gradient);
    let mut search =
        Search { laplace, point, value, gradient, tolerance, curvature, iterations: 0 };
    let limit = design.model.settings.max_iterations.min(1000);
    let (mut is_far, mut since_hessian, mut failures) = (true, 0, 0);
    // The covariance, and how far the point has moved since it was taken, in standard errors.
    let mut checked: Option<(Covariance, f64)> = None;
    let mut at_hessian = f64::INFINITY;
    let stop = loop {
        control.check(STAGE, search.iterations, None)?;
        let (step, decrement) = search.direction();
        let is_checked = checked.as_ref().is_some_and(|(_, moved)| *moved < 0.01);
        let sds = || design.rows().map(|row| search.point[row.parameters.end - 1].abs());
        let may_be_saddle = sds().any(|sd| sd < 0.1);
        // An SD that is on its way to 0 must get near enough to be reported as 0.
        let is_settled = !sds().any(|sd| (NO_VARIATION..0.02).contains(&sd));
        if decrement < if is_settled { CONVERGED } else { CONVERGED / 1000.0 }
            && (is_checked || !errors && !may_be_saddle)
        {
            break Stop::Converged;
        }
        if search.iterations >= limit {
            break Stop::IterationLimit;
        }
        let is_close = decrement < CLOSE && !is_checked && (errors || may_be_saddle);
        if is_close || since_hessian > 10 + search.point.len() {
            let hessian = search.hessian(control)?;
            let (positive, covariance) = examine(&hessian);
            (search.curvature, since_hessian, is_far) = (positive, 0, false);
            let has_moved = search.leave_saddle(&hessian)?;
            checked = (!has_moved).then_some((covariance, 0.0));
            // Where a correlated SD is 0, the optimum is a curved valley with no slope along it.
            if !has_moved && at_hessian - search.value < VALLEY && search.direction().1 < 1e-3 {
                break Stop::Converged;
            }
            at_hessian = search.value;
            continue;
        }
        let before = (search.point.clone(), search.gradient.clone());
        search.iterations += 1;
        since_hessian += usize::from(!is_far);
        if !search.advance(&step, decrement)? {
            failures += 1;
            // Rounding hides a gain this small, or the curvature is wrong.
            if is_checked || failures > 3 {
                break if decrement < 1e-4 { Stop::Converged } else { Stop::Stalled };
            }
            since_hessian = usize::MAX;
            continue;
        }
        checked.iter_mut().for_each(|(_, moved)| *moved += decrement.sqrt());
        is_far &= decrement > NEAR && search.iterations < MOST_FAR_STEPS;
        if is_far {
            search.curvature = search.laplace.information(&search.gradient);
        } else {
            search.update_bfgs(&before.0, &before.1);
        }
    };
    let covariance = checked.filter(|_| errors && stop == Stop::Converged).map(|it| it.0);
    let Search { point, value, iterations, .. } = search;
    Ok(Found { point, value, covariance, iterations, stop })
}

fn overflow() -> crate::Error {
    invalid!("the harmonies overflow; try smaller marks, covariates or fixed weights")
}

impl Search<'_, '_> {
    /// Whether a bound holds the parameter.
    fn is_held(&self, at: usize) -> bool {
        self.laplace.prior.parameters[at].is_bounded
            && self.point[at] <= 0.0
            && self.gradient[at] > 0.0
    }

    /// The Newton step within the bounds, and its decrement. Whenever the way to the model's
    /// optimum meets a bound, that parameter stays there and the rest are solved again.
    fn direction(&self) -> (Vec<f64>, f64) {
        let count = self.point.len();
        let mut free: Vec<usize> = (0..count).filter(|&at| !self.is_held(at)).collect();
        let mut step = vec![0.0; count];
        while !free.is_empty() {
            let slope = |at: usize| self.gradient[at] + dot(self.curvature.col_as_slice(at), &step);
            let downhill = Mat::from_fn(free.len(), 1, |i, _| -slope(free[i]));
            // The ridge keeps an undetermined direction still.
            let factors = (0..12).find_map(|attempt| {
                let ridge = 1e-10 * 30_f64.powi(attempt);
                let mut part = submatrix(&self.curvature, &free);
                (0..free.len()).for_each(|i| part[(i, i)] += ridge * (1.0 + part[(i, i)].abs()));
                part.llt(Side::Lower).ok()
            });
            let change = factors.map_or_else(|| downhill.clone(), |it| it.solve(&downhill));
            let reach = |(i, &at): (usize, &usize)| {
                let (room, change) = (self.point[at] + step[at], change[(i, 0)]);
                let is_blocked =
                    self.laplace.prior.parameters[at].is_bounded && room + change < 0.0;
                is_blocked.then_some((room.max(0.0) / -change, i))
            };
            let blocked =
                free.iter().enumerate().filter_map(reach).min_by(|a, b| a.0.total_cmp(&b.0));
            let share = blocked.map_or(1.0, |it| it.0);
            free.iter().enumerate().for_each(|(i, &at)| step[at] += share * change[(i, 0)]);
            let Some((_, i)) = blocked else { break };
            let at = free.remove(i);
            step[at] = -self.point[at];
        }
        let decrement = -dot(&step, &self.gradient);
        (step, decrement)
    }

    /// Goes along `step` as far as it helps, if it does.
    fn advance(&mut self, step: &[f64], decrement: f64) -> Result<bool> {
        let (prior, fixed) = (self.laplace.prior, self.laplace.likelihood.layout.predictors.len());
        let longest = |at: usize| match at < fixed {
            true => LONGEST_STEP.0,
            false => LONGEST_STEP.1.max(self.point[at].abs() / 2.0),
        };
        let mut length = (0..step.len()).map(|at| longest(at) / step[at].abs()).fold(1.0, f64::min);
        let tolerance = if decrement < 1e-3 { EXACT_MODE } else { (1e-4 * decrement).min(0.1) };
        for _ in 0..20 {
            let moved = |(at, x): (usize, &f64)| {
                let x = x + length * step[at];
                if prior.parameters[at].is_bounded { x.max(0.0) } else { x }
            };
            let point: Vec<f64> = self.point.iter().enumerate().map(moved).collect();
            let found = prior.allows(&point).then(|| self.laplace.evaluate(&point, tolerance));
            let noise = 1e-13 * self.value.abs();
            if let Some((value, gradient)) = found.flatten()
                && value < self.value - 1e-4 * length * decrement + noise
            {
                (self.point, self.value, self.gradient) = (point, value, gradient);
                self.tolerance = tolerance;
                return Ok(true);
            }
            // The value to beat may be too low, if its own mode was rough.
            if self.tolerance > tolerance.max(0.01 * length * decrement) {
                self.settle()?;
            }
            length *= 0.4;
        }
        self.settle()?;
        Ok(false)
    }

    /// Evaluates the present point again, exactly.
    fn settle(&mut self) -> Result<()> {
        let found = self.laplace.evaluate(&self.point, EXACT_MODE);
        (self.value, self.gradient) = found.ok_or_else(overflow)?;
        self.tolerance = EXACT_MODE;
        Ok(())
    }

    /// With Powell's damping, which keeps the matrix positive.
    fn update_bfgs(&mut self, point: &[f64], gradient: &[f64]) {
        let (step, change) = (difference(&self.point, point), difference(&self.gradient, gradient));
        let expected: Vec<f64> =
            (0..step.len()).map(|i| dot(self.curvature.col_as_slice(i), &step)).collect();
        let (old, new) = (dot(&step, &expected), dot(&step, &change));
        if old > 0.0 {
            let share = if new < 0.2 * old { 0.8 * old / (old - new) } else { 1.0 };
            let blend = |i: usize| share * change[i] + (1.0 - share) * expected[i];
            let new = share * new + (1.0 - share) * old;
            for (i, j) in (0..step.len()).flat_map(|j| (0..step.len()).map(move |i| (i, j))) {
                self.curvature[(i, j)] +=
                    blend(i) * blend(j) / new - expected[i] * expected[j] / old;
            }
        }
    }

    fn hessian(&mut self, control: &Control) -> Result<Mat<f64>> {
        if self.tolerance > EXACT_MODE {
            self.settle()?;
        }
        let (count, layout) = (self.point.len(), self.laplace.likelihood.layout);
        // Each piece works on a copy, so a model that is very large has only one.
        let is_shared = (SHARED_ROWS..100 * SHARED_ROWS).contains(&layout.rows())
            && layout.size - layout.main_size < 2000;
        let size = if is_shared { count.div_ceil(2) } else { count };
        let pieces = parallel::map_long_ranges(count, size, control, |columns| {
            let mut laplace = self.laplace.clone();
            let column = |at: usize| {
                control.check(STAGE, self.iterations, None)?;
                let width = 2e-4 / (1.0 + self.curvature[(at, at)].abs()).sqrt();
                let mut point = self.point.clone();
                point[at] += width;
                let gradient = laplace.gradient_near(&point, &self.laplace.mode);
                Ok(gradient.iter().zip(&self.gradient).map(|(a, b)| (a - b) / width).collect())
            };
            columns.map(column).collect::<Result<Vec<Vec<f64>>>>()
        })?;
        let columns = pieces.concat();
        let hessian = Mat::from_fn(count, count, |i, j| (columns[i][j] + columns[j][i]) / 2.0);
        if hessian.is_all_finite() { Ok(hessian) } else { Err(overflow()) }
    }

    /// Steps along the direction of most negative curvature, if there is one and it helps.
    fn leave_saddle(&mut self, hessian: &Mat<f64>) -> Result<bool> {
        let free: Vec<usize> = (0..self.point.len()).filter(|&at| !self.is_held(at)).collect();
        let part = submatrix(hessian, &free);
        if free.is_empty() || part.llt(Side::Lower).is_ok() {
            return Ok(false);
        }
        let Ok(eigen) = part.self_adjoint_eigen(Side::Lower) else { return Ok(false) };
        if eigen.S()[0] > -1e-3 {
            return Ok(false);
        }
        let mut step = vec![0.0; self.point.len()];
        free.iter().enumerate().for_each(|(i, &at)| step[at] = 0.3 * eigen.U()[(i, 0)]);
        if dot(&step, &self.gradient) > 0.0 {
            step.iter_mut().for_each(|it| *it = -*it);
        }
        let before = self.value;
        self.iterations += 1;
        Ok(self.advance(&step, 0.0)? && self.value < before - 1e-9)
    }
}

fn submatrix(matrix: &Mat<f64>, kept: &[usize]) -> Mat<f64> {
    Mat::from_fn(kept.len(), kept.len(), |i, j| matrix[(kept[i], kept[j])])
}

/// A positive matrix like the Hessian, and its inverse in the directions that are not flat.
fn examine(hessian: &Mat<f64>) -> (Mat<f64>, Covariance) {
    let count = hessian.nrows();
    let scales: Vec<f64> = (0..count).map(|i| (1.0 + hessian[(i, i)].abs()).sqrt()).collect();
    let rescale = |matrix: &Mat<f64>, power: i32| {
        Mat::from_fn(count, count, |i, j| matrix[(i, j)] * (scales[i] * scales[j]).powi(power))
    };
    let scaled = rescale(hessian, -1);
    let inverse = scaled.llt(Side::Lower).ok().map(|factors| factors.inverse());
    let (positive, inverse, flatness) = match inverse {
        Some(inverse) if (0..count).all(|i| inverse[(i, i)] < 0.01 / FLAT) => {
            (scaled, inverse, Mat::zeros(count, count))
        }
        _ => {
            let eigen = scaled.self_adjoint_eigen(Side::Lower).expect("the Hessian is finite");
            let with = |change: fn(f64) -> f64| {
                let changed = |i, j| eigen.U()[(i, j)] * change(eigen.S()[j].abs());
                Mat::from_fn(count, count, changed) * eigen.U().transpose()
            };
            let inverse = with(|value| if value > FLAT { 1.0 / value } else { 0.0 });
            (with(|value| value.max(FLAT)), inverse, with(|value| f64::from(value <= FLAT)))
        }
    };
    let matrix = rescale(&inverse, -1);
    let is_determined = |i| flatness[(i, i)] < 1e-4 && matrix[(i, i)] < UNDETERMINED;
    let is_determined = (0..count).map(is_determined).collect();
    (rescale(&positive, 1), Covariance { matrix, is_determined })
}
