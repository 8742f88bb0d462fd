//! 95% intervals and tests of 0 that hold at a bound, on a ridge and with few tokens.
//!
//! A weight's *profile* is the least objective that the other weights can reach while it is held at
//! some value. Its interval ends where that is z²/2 above the minimum (Venzon & Moolgavkar 1988).
//! Wald's interval is the same where the objective is quadratic and no bound is in the way.

use super::approximation::{Approximation, Exact};
use super::loss::Loss;
use super::{Covariance, Packed, Settings};
use crate::optimize::{self, Hessian, Objective, Point, Problem};
use crate::tableau::Tableaux;
use crate::{Control, Result, parallel};

const Z: f64 = 1.959_963_984_540_054;
/// Standard error × typical mark bounds the skewness of the likelihood. Under this value, Wald's
/// ends are within a fifteenth of their distance from the true ones.
const MAX_SKEW: f64 = 0.2;
/// The work that all the refits together may take, in nanoseconds of a usual processor.
const MAX_WORK: f64 = 2e9;
/// How many passes over the data one weight's refits usually take, with a standard error and without.
const PASSES: (f64, f64) = (40.0, 200.0);
/// An interval has no end if it reaches this many typical marks beyond the largest weight.
const FAR: f64 = 30.0;
/// An approximation has at most this many other weights, and this many parses that are exact.
const MAX_NEIGHBOURS: usize = 30;
const MAX_EXACT: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The objective is quadratic near enough.
    Quadratic,
    /// The other weights were fitted again; for an indexed weight, perhaps only on its own tableaux.
    Refitted,
    /// It needed refits, and they would take too long.
    Approximate,
}

#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// Infinite where it has no end.
    pub low: f64,
    pub high: f64,
    /// Twice what the objective rises if the weight is 0.
    pub chi_squared: f64,
    pub basis: Basis,
}

/// By constraint, at the optimum `weights`. A weight that is not fitted has none. `data` was packed
/// from `tableaux` with these `frequencies`.
pub fn intervals(
    (tableaux, frequencies): (&Tableaux, &[f64]),
    data: &Packed,
    settings: &Settings,
    weights: &[f64],
    mut covariance: Covariance,
    control: &Control,
) -> Result<Vec<Option<Interval>>> {
    let (temperature, prior) = (settings.temperature, settings.prior());
    let problem = settings.problem(data).0;
    let problem = Problem { small_step: 0.0, small_gain: 1e-8, max_iterations: 200, ..problem };
    let loss = Loss::new(data, &prior, control);
    let x: Vec<f64> = weights.iter().map(|weight| weight / temperature).collect();
    let (value, gradient) = loss.evaluate(&x)?;
    covariance.hold_indexed(|k| x[k] <= problem.bounds[k].0 && gradient[k] > 0.0);
    let fitted = Fitted { problem, optimum: Point { x, value, gradient }, covariance, control };
    let bases = fitted.bases(data);
    let is_wanted = |k: usize| bases[k] == Some(Basis::Approximate) && data.lattices.is_empty();
    let own = own_tableaux(tableaux, &Vec::from_iter((0..bases.len()).map(is_wanted)));
    parallel::map_long(bases.len(), control, |k| {
        control.check("finding intervals", k, Some(bases.len()))?;
        let Some(mut basis) = bases[k] else { return Ok(None) };
        let exact = Exact { tableaux, chosen: &own[k], frequencies, weights: &fitted.optimum.x };
        let (low, high, chi_squared) = match (basis, fitted.covariance.error(k)) {
            (Basis::Refitted, _) => fitted.refitted(k, &loss)?,
            (_, Some(error)) => fitted.approximated(k, error, &exact)?,
            (_, None) => return Ok(None),
        };
        if fitted.is_indexed(k) && !own[k].is_empty() {
            basis = Basis::Refitted;
        }
        Ok(Some(Interval { low: low * temperature, high: high * temperature, chi_squared, basis }))
    })
}

/// For each constraint that is wanted, the observed tableaux that violate it, if they are few.
fn own_tableaux(tableaux: &Tableaux, is_wanted: &[bool]) -> Vec<Vec<u32>> {
    let mut own = vec![Vec::new(); is_wanted.len()];
    let mut parses = vec![0; is_wanted.len()];
    if !is_wanted.contains(&true) {
        return own;
    }
    for tableau in tableaux.observed() {
        let rows = tableaux.rows(tableau);
        for (k, _) in tableaux.run(rows.clone()).0.iter().filter(|mark| is_wanted[mark.0]) {
            if parses[k] <= MAX_EXACT && own[k].last() != Some(&(tableau as u32)) {
                own[k].push(tableau as u32);
                parses[k] += rows.len();
            }
        }
    }
    own.iter_mut().zip(parses).filter(|it| it.1 > MAX_EXACT).for_each(|it| it.0.clear());
    own
}

/// An interval's ends, and χ².
type Figures = (f64, f64, f64);

/// All in terms of weight / temperature.
struct Fitted<'a> {
    problem: Problem,
    optimum: Point,
    covariance: Covariance,
    control: &'a Control<'a>,
}

impl Fitted<'_> {
    /// The most skewed weights are the first to be refitted, and those without an error the last.
    /// Indexed weights come after all others, and are refitted only if they all can be.
    fn bases(&self, data: &Packed) -> Vec<Option<Basis>> {
        let is_fitted = |&(low, high): &(f64, f64)| (low < high).then_some(Basis::Quadratic);
        let mut bases: Vec<_> = self.problem.bounds.iter().map(is_fitted).collect();
        let fitted = (0..bases.len()).filter(|&k| bases[k].is_some());
        let needy =
            fitted.map(|k| (k, self.skew(k))).filter(|it| it.1.is_none_or(|it| it > MAX_SKEW));
        let (indexed, mut common): (Vec<_>, Vec<_>) = needy.partition(|it| self.is_indexed(it.0));
        common.sort_by(|a, b| b.1.unwrap_or(0.0).total_cmp(&a.1.unwrap_or(0.0)));
        let mut passes = MAX_WORK / data.work_of_step();
        for group in common.chunks(1).chain([&indexed[..]]) {
            passes -= group.iter().map(|it| it.1.map_or(PASSES.1, |_| PASSES.0)).sum::<f64>();
            let basis = if passes >= 0.0 { Basis::Refitted } else { Basis::Approximate };
            group.iter().for_each(|&(k, _)| bases[k] = Some(basis));
        }
        bases
    }

    fn is_indexed(&self, k: usize) -> bool {
        self.covariance.hessian.local.as_ref().is_some_and(|part| part.blocks.place(k).is_ok())
    }

    /// A weight takes on the skewness of another by the cube of their correlation.
    fn skew(&self, k: usize) -> Option<f64> {
        let taken = |(j, correlation, error): (usize, f64, f64)| {
            correlation.abs().powi(3) * error * self.problem.scales[j]
        };
        self.covariance.correlations(k).into_iter().map(taken).reduce(f64::max)
    }

    fn refitted(&self, k: usize, loss: &Loss) -> Result<Figures> {
        let (problem, optimum) = (self.problem.clone(), &self.optimum);
        let (hessian, path) = (&self.covariance.hessian, self.covariance.path(k));
        let profile = Profile { objective: loss, problem, optimum, hessian, k, path };
        profile.figures(self.covariance.error(k), self.control)
    }

    /// The profile of an approximation, in the weights whose bounds can be in the way and those
    /// that bear much on any tableaux that are exact.
    fn approximated(&self, k: usize, error: f64, exact: &Exact) -> Result<Figures> {
        let (Point { x, gradient, .. }, bounds) = (&self.optimum, &self.problem.bounds);
        let reach = (x[k].abs() / error).clamp(Z, 5.0);
        let mut near = self.covariance.correlations(k);
        near.retain(|&(j, correlation, error)| {
            let is_in_the_way = correlation.abs() > 0.05 && x[j] - bounds[j].0 < reach * error;
            j != k && (is_in_the_way || correlation.abs() > 0.1 && !exact.chosen.is_empty())
        });
        near.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let others = near.into_iter().take(MAX_NEIGHBOURS).map(|(j, ..)| j);
        let chosen = Vec::from_iter([k].into_iter().chain(others));
        let slope = |j: usize| if x[j] <= bounds[j].0 { gradient[j].max(0.0) } else { 0.0 };
        let pick = |values: &[f64]| Vec::from_iter(chosen.iter().map(|&j| values[j]));
        let gradient = chosen.iter().map(|&j| slope(j)).collect();
        let optimum = Point { x: pick(x), value: 0.0, gradient };
        let is_plain = chosen.len() == 1 && exact.chosen.is_empty();
        let made =
            (!is_plain).then(|| Approximation::new(&self.covariance, &chosen, optimum, exact));
        let Some(objective) = &made.flatten() else {
            let pressure = slope(k) * error;
            let high = x[k] + error * Z * Z / (pressure.hypot(Z) + pressure);
            return Ok(((x[k] - Z * error).max(bounds[k].0), high, (x[k] / error).powi(2)));
        };
        let problem = Problem {
            bounds: chosen.iter().map(|&j| bounds[j]).collect(),
            scales: pick(&self.problem.scales),
            ..self.problem
        };
        let covariances = self.covariance.row(k, &chosen).into_iter().flatten();
        let path = covariances.map(|it| it / (error * error)).collect();
        let Approximation { optimum, hessian, .. } = objective;
        Profile { objective, problem, optimum, hessian, k: 0, path }
            .figures(Some(error), self.control)
    }
}

/// The profile of coordinate `k`.
struct Profile<'a> {
    objective: &'a dyn Objective,
    problem: Problem,
    optimum: &'a Point,
    hessian: &'a Hessian,
    k: usize,
    /// How every coordinate first moves, for each unit that `k` does.
    path: Vec<f64>,
}

/// What one refit leaves to the next on the same side, so that it starts near its end.
struct WarmStart {
    path: Vec<f64>,
    hessian: Hessian,
}

impl Profile<'_> {
    fn figures(mut self, error: Option<f64>, control: &Control) -> Result<Figures> {
        let (x, floor) = (self.optimum.x[self.k], self.problem.bounds[self.k].0);
        let at_zero = match x == 0.0 {
            true => 0.0,
            false => self.rise(-x, &mut self.warm_start(), control)?.0,
        };
        let is_zero_inside = 2.0 * at_zero <= Z * Z;
        let mut end = |side: f64| {
            let outside = (side * x < 0.0 && !is_zero_inside).then_some(x.abs());
            Ok::<_, crate::Error>(x + side * self.distance(side, outside, error, control)?)
        };
        let low = if floor == 0.0 && is_zero_inside { 0.0 } else { end(-1.0)? };
        Ok((low, end(1.0)?, 2.0 * at_zero))
    }

    fn warm_start(&self) -> WarmStart {
        WarmStart { path: self.path.clone(), hessian: self.hessian.clone() }
    }

    /// How far the interval reaches on one side. It ends before any distance `outside`.
    ///
    /// This is Newton's method on √(2 × rise), which is nearly linear, kept within a bracket.
    fn distance(
        &mut self,
        side: f64,
        outside: Option<f64>,
        error: Option<f64>,
        control: &Control,
    ) -> Result<f64> {
        let units = self.optimum.x.iter().zip(&self.problem.scales).map(|(x, it)| x.abs() * it);
        let far = (FAR + units.fold(0.0, f64::max)) / self.problem.scales[self.k];
        let far = far + 10.0 * Z * error.unwrap_or(0.0);
        let (mut inside, mut outside) = (0.0, outside.unwrap_or(f64::INFINITY));
        let (mut next, mut warm) = (error.map_or(far, |error| Z * error), self.warm_start());
        for _ in 0..50 {
            let distance = match inside < next && next < outside {
                true => next.min(far),
                false if outside.is_finite() => (inside + outside) / 2.0,
                false => (4.0 * inside).min(far),
            };
            let (rise, slope) = self.rise(side * distance, &mut warm, control)?;
            let root = (2.0 * rise).sqrt();
            next = distance + (Z - root) * root / (side * slope);
            *(if root < Z { &mut inside } else { &mut outside }) = distance;
            if (Z - root).abs() < 2e-3 && (next / distance - 1.0).abs() < 0.01 {
                return Ok(next);
            }
            if inside >= far {
                return Ok(f64::INFINITY);
            }
            if outside - inside <= 1e-9 * inside {
                break;
            }
        }
        Ok(outside)
    }

    /// How far the profile is above the minimum after `k` has moved by `change`, and its slope.
    fn rise(&mut self, change: f64, warm: &mut WarmStart, control: &Control) -> Result<(f64, f64)> {
        let (from, held) = (&self.optimum.x, self.optimum.x[self.k] + change);
        if from.len() == 1 {
            let (value, gradient) = self.objective.evaluate(&[held])?;
            return Ok(((value - self.optimum.value).max(0.0), gradient[0]));
        }
        self.problem.bounds[self.k] = (held, held);
        let start = Vec::from_iter(from.iter().zip(&warm.path).map(|(x, it)| x + change * it));
        let found =
            optimize::refine(self.objective, &self.problem, &start, &mut warm.hessian, control)?;
        let Point { x, value, gradient } = found.point;
        warm.path = x.iter().zip(from).map(|(x, from)| (x - from) / change).collect();
        Ok(((value - self.optimum.value).max(0.0), gradient[self.k]))
    }
}
