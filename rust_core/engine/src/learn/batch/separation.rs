//! Separable data (Albert & Anderson 1984): weights can grow for ever, and the fit only improves.
//!
//! That is so if some direction of growth favours no rival over an observed output, and favours
//! some observed output over a rival.

use foldhash::HashSet;
use microlp::{ComparisonOp, OptimizationDirection};

use crate::optimize::Problem;
use crate::tableau::Tableaux;
use crate::{Control, Result};

const TOLERANCE: f64 = 1e-6;
/// A linear program over more constraints than this could take far longer than the fit.
const MAX_GANG: usize = 120;
/// Without one, a weight counts as running away once a typical mark changes the odds by e^15.
const RUNAWAY: f64 = 15.0;

/// A rival's marks less an observed output's, by position among the suspects, and scaled to at
/// most 1.
type Pair = Vec<(usize, f64)>;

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
    let mut grows = vec![false; suspects.len()];
    // Pairs that one direction settles are out of the way of the next, as in constraint demotion.
    while !pairs.is_empty() {
        control.check("checking the fit", 0, None)?;
        let mut direction = single_constraints(&pairs, &may_fall);
        if direction.iter().all(|&growth| growth == 0.0) {
            let mut involved: Vec<usize> = pairs.iter().flatten().map(|&(k, _)| k).collect();
            involved.sort_unstable();
            involved.dedup();
            if involved.len() > MAX_GANG {
                let size = |k: usize| weights[suspects[k]].abs() * problem.scales[suspects[k]];
                involved.into_iter().for_each(|k| grows[k] |= size(k) > RUNAWAY);
                break;
            }
            direction = gang(&pairs, &may_fall, control)?.unwrap_or(direction);
        }
        let before = pairs.len();
        pairs.retain(|pair| {
            let is_settled = margin(pair, &direction) > TOLERANCE;
            if is_settled {
                pair.iter().for_each(|&(k, _)| grows[k] |= direction[k].abs() > TOLERANCE);
            }
            !is_settled
        });
        if pairs.len() == before {
            break;
        }
    }
    Ok(suspects.iter().zip(grows).filter(|(_, grows)| *grows).map(|(&k, _)| k).collect())
}

fn margin(pair: &Pair, direction: &[f64]) -> f64 {
    pair.iter().map(|&(k, difference)| direction[k] * difference).sum()
}

/// The distinct pairs. Two observed outputs give a pair each way. An output with several parses
/// is asked to keep them all, so with hidden structure some separation goes unseen.
fn pairs(tableaux: &Tableaux, problem: &Problem, suspects: &[usize]) -> Vec<Pair> {
    let mut position_of = vec![None; problem.scales.len()];
    suspects.iter().enumerate().for_each(|(position, &k)| position_of[k] = Some(position));
    let (mut pairs, mut seen) = (Vec::new(), HashSet::default());
    let mut add = |rival: usize, observed: usize| {
        let differences = tableaux.marks(rival).minus(tableaux.marks(observed));
        let scaled = |(k, d): (usize, f64)| Some((position_of[k]?, d / problem.scales[k]));
        let mut pair: Pair = differences.filter_map(scaled).collect();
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
fn single_constraints(pairs: &[Pair], may_fall: &[bool]) -> Vec<f64> {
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

/// A direction in which constraints gang up, by linear programming. Only the pairs that an answer
/// breaks are added to the program, since few of them ever bind.
fn gang(pairs: &[Pair], may_fall: &[bool], control: &Control) -> Result<Option<Vec<f64>>> {
    let mut totals = vec![0.0; may_fall.len()];
    pairs.iter().flatten().for_each(|&(k, difference)| totals[k] += difference);
    let mut program = microlp::Problem::new(OptimizationDirection::Maximize);
    let add_variable = |(&total, &may_fall)| program.add_var(total, (-f64::from(may_fall), 1.0));
    let growths: Vec<_> = totals.iter().zip(may_fall).map(add_variable).collect();
    let mut unused: Vec<&Pair> = pairs.iter().collect();
    loop {
        control.check("checking the fit", 0, None)?;
        let solution = program.solve().ok().and_then(|outcome| outcome.into_solution().ok());
        let Some(solution) = solution else { return Ok(None) };
        let direction: Vec<f64> =
            growths.iter().map(|&growth| solution.var_value(growth)).collect();
        let mut margins: Vec<_> =
            unused.iter().map(|&pair| (margin(pair, &direction), pair)).collect();
        margins.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let broken = margins.partition_point(|(margin, _)| *margin < -1e-9);
        if broken == 0 {
            return Ok(Some(direction));
        }
        let (worst, rest) = margins.split_at(broken.min(50 + growths.len()));
        for (_, pair) in worst {
            let terms: Vec<_> =
                pair.iter().map(|&(k, difference)| (growths[k], difference)).collect();
            program.add_constraint(&terms, ComparisonOp::Ge, 0.0);
        }
        unused = rest.iter().map(|&(_, pair)| pair).collect();
    }
}
