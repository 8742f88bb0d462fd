//! Separable data (Albert & Anderson 1984): weights can grow for ever, and the fit only improves.
//!
//! That is so if some direction of growth favours no rival over an observed output, and favours
//! some observed output over a rival.

use faer::Mat;
use foldhash::HashSet;

use super::MAX_NEWTON;
use crate::optimize::{self, Hessian, Method, Objective, Problem};
use crate::simd::dot;
use crate::tableau::Tableaux;
use crate::{Control, Result};

/// In a direction whose length is about 1, a margin or a growth counts if it is above the first of
/// these, and no margin may be further below 0 than the second.
const TOLERANCE: f64 = 1e-6;
const ROUNDING: f64 = 1e-10;

/// A rival's marks less an observed output's, by position among the suspects, and scaled to at
/// most 1.
type Margin = Vec<(usize, f64)>;

/// Those of `suspects` that grow in such a direction, in rising order.
pub fn unbounded(
    tableaux: &Tableaux,
    problem: &Problem,
    weights: &[f64],
    suspects: &[usize],
    control: &Control,
) -> Result<Vec<usize>> {
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let may_fall: Vec<bool> = suspects.iter().map(|&k| problem.bounds[k].0 < 0.0).collect();
    let mut pairs = pairs(tableaux, problem, suspects);
    let fitted = Vec::from_iter(suspects.iter().map(|&k| weights[k] * problem.scales[k]));
    let mut grows = vec![false; suspects.len()];
    // Pairs that one direction settles are out of the way of the next, as in constraint demotion.
    while !pairs.is_empty() {
        control.check("checking the fit", 0, None)?;
        let mut direction = single_constraints(&pairs, &may_fall);
        if direction.iter().all(|&growth| growth == 0.0) {
            direction = joint_direction(&pairs, &may_fall, &fitted, control)?;
        }
        let (before, mut needed) = (pairs.len(), Vec::new());
        pairs.retain(|pair| {
            let is_settled = margin(pair, &direction) > TOLERANCE;
            needed.extend(pair.iter().filter(|_| is_settled).map(|&(k, _)| k));
            !is_settled
        });
        with_partners(needed, &pairs, &direction).for_each(|k| grows[k] = true);
        if pairs.len() == before {
            break;
        }
    }
    Ok(suspects.iter().zip(grows).filter(|(_, grows)| *grows).map(|(&k, _)| k).collect())
}

/// Those of the `needed` constraints that move, and all that must move with them to keep the
/// margins of the `tight` pairs at 0.
fn with_partners(
    mut needed: Vec<usize>,
    tight: &[Margin],
    direction: &[f64],
) -> impl Iterator<Item = usize> {
    let moves = |k: usize| direction[k].abs() > TOLERANCE;
    let mut pairs_of = vec![Vec::new(); direction.len()];
    for pair in tight {
        pair.iter().filter(|it| moves(it.0)).for_each(|&(k, _)| pairs_of[k].push(pair));
    }
    let mut is_reached = vec![false; direction.len()];
    while let Some(k) = needed.pop() {
        if moves(k) && !std::mem::replace(&mut is_reached[k], true) {
            needed.extend(pairs_of[k].iter().copied().flatten().map(|&(j, _)| j));
        }
    }
    (0..is_reached.len()).filter(move |&k| is_reached[k])
}

fn margin(pair: &Margin, direction: &[f64]) -> f64 {
    pair.iter().map(|&(k, difference)| direction[k] * difference).sum()
}

/// The distinct pairs. Two observed outputs give a pair each way. An output with several parses
/// is asked to keep them all, so with hidden structure some separation goes unseen.
fn pairs(tableaux: &Tableaux, problem: &Problem, suspects: &[usize]) -> Vec<Margin> {
    let mut position_of = vec![None; problem.scales.len()];
    suspects.iter().enumerate().for_each(|(position, &k)| position_of[k] = Some(position));
    let (mut pairs, mut seen) = (Vec::new(), HashSet::default());
    let mut add = |rival: usize, observed: usize| {
        let differences = tableaux.marks(rival).minus(tableaux.marks(observed));
        let scaled = |(k, d): (usize, f64)| Some((position_of[k]?, d / problem.scales[k]));
        let mut pair: Margin = differences.filter_map(scaled).collect();
        let largest = pair.iter().fold(0.0, |largest, (_, d)| d.abs().max(largest));
        pair.iter_mut().for_each(|(_, d)| *d /= largest);
        let key: Vec<_> = pair.iter().map(|&(k, d)| (k, d.to_bits())).collect();
        if !pair.is_empty() && seen.insert(key) {
            pairs.push(pair);
        }
    };
    for tableau in 0..tableaux.len() {
        let observed = tableaux.outputs(tableau).filter(|&o| tableaux.frequencies()[o] > 0.0);
        let mut parses = observed.flat_map(|output| tableaux.parses(output));
        if let Some(first) = parses.next() {
            tableaux.rows(tableau).for_each(|rival| add(rival, first));
            parses.for_each(|other| add(first, other));
        }
    }
    pairs
}

/// The direction in which each constraint grows that never favours a rival.
fn single_constraints(pairs: &[Margin], may_fall: &[bool]) -> Vec<f64> {
    let mut signs = vec![(false, false); may_fall.len()];
    for &(k, difference) in pairs.iter().flatten() {
        signs[k] = (signs[k].0 | (difference > 0.0), signs[k].1 | (difference < 0.0));
    }
    let growth = |(signs, may_fall)| match (signs, may_fall) {
        ((true, false), _) => 1.0,
        ((false, true), &true) => -1.0,
        _ => 0.0,
    };
    signs.into_iter().zip(may_fall).map(growth).collect()
}

/// A direction in which constraints gang up, if the search from `start` finds one.
fn joint_direction(
    pairs: &[Margin],
    may_fall: &[bool],
    start: &[f64],
    control: &Control,
) -> Result<Vec<f64>> {
    let (mut totals, mut bounds) = (vec![0.0; may_fall.len()], vec![(0.0, 0.0); may_fall.len()]);
    for &(k, difference) in pairs.iter().flatten() {
        totals[k] += difference;
        bounds[k] = (if may_fall[k] { f64::NEG_INFINITY } else { 0.0 }, f64::INFINITY);
    }
    let (length, none) = (dot(&totals, &totals).sqrt(), vec![0.0; totals.len()]);
    if length <= ROUNDING {
        return Ok(none);
    }
    totals.iter_mut().for_each(|total| *total /= length);
    let size = dot(&totals, start);
    let start = Vec::from_iter(start.iter().map(|it| if size > 0.0 { it / size } else { 0.0 }));
    let (scales, small_gain) = (vec![1.0; start.len()], 1e-3 * ROUNDING * ROUNDING);
    let problem = Problem { bounds, scales, small_step: 0.0, small_gain, max_iterations: 3000 };
    let method = if start.len() <= MAX_NEWTON { Method::Newton } else { Method::Lbfgs };
    let found =
        optimize::minimize(&Shortfall { pairs, totals }, &problem, method, &start, control)?;
    Ok(if found.point.value <= ROUNDING * ROUNDING { found.point.x } else { none })
}

/// Half the sum of squares by which margins are under 0, and their total is under 1. It can reach 0
/// if and only if the pairs are separable. Unlike a linear program, it takes any number of weights.
struct Shortfall<'a> {
    pairs: &'a [Margin],
    totals: Vec<f64>,
}

impl Shortfall<'_> {
    fn broken(&self, direction: &[f64]) -> impl Iterator<Item = (f64, &Margin)> {
        self.pairs.iter().map(|pair| (margin(pair, direction), pair)).filter(|it| it.0 <= 0.0)
    }
}

impl Objective for Shortfall<'_> {
    fn evaluate(&self, direction: &[f64]) -> Result<(f64, Vec<f64>)> {
        let short = dot(&self.totals, direction) - 1.0;
        let mut squares = short * short;
        let mut gradient = Vec::from_iter(self.totals.iter().map(|total| short * total));
        for (margin, pair) in self.broken(direction) {
            squares += margin * margin;
            pair.iter().for_each(|&(k, difference)| gradient[k] += margin * difference);
        }
        Ok((squares / 2.0, gradient))
    }

    fn diagonal(&self, _: &[f64]) -> Result<Vec<f64>> {
        let mut squares = Vec::from_iter(self.totals.iter().map(|total| total * total));
        self.pairs.iter().flatten().for_each(|&(k, it)| squares[k] += it * it);
        Ok(squares)
    }

    fn hessian(&self, direction: &[f64]) -> Result<Hessian> {
        let (totals, size) = (&self.totals, direction.len());
        let mut hessian = Mat::from_fn(size, size, |i, j| totals[i] * totals[j]);
        for (_, pair) in self.broken(direction) {
            for &(j, other) in pair {
                pair.iter().for_each(|&(i, it)| hessian[(i, j)] += it * other);
            }
        }
        Ok(hessian.into())
    }

    /// Its curvature jumps wherever a margin passes 0.
    fn is_smooth(&self) -> bool {
        false
    }
}
