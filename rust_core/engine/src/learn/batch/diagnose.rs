//! Which fitted weights mean less than they seem to.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::loss::Loss;
use super::{NEWTON_CONSTRAINTS, separation};
use crate::Result;
use crate::optimize::{Minimum, Objective, Problem, Stop};
use crate::tableau::Tableaux;

/// Each holds the constraints concerned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// No candidate of an observed input violates them.
    NeverViolated(Vec<usize>),
    /// Within each observed tableau, all candidates violate them alike.
    NeverDecisive(Vec<usize>),
    /// They make the same distinctions, so only the sum of their weights counts.
    Duplicates(Vec<usize>),
    /// The data are separable: the likelihood keeps rising as these weights grow.
    Unbounded(Vec<usize>),
    /// Some combination of their weights has no effect on the likelihood.
    Undetermined(Vec<usize>),
}

pub fn diagnose(
    tableaux: &Tableaux,
    loss: &Loss,
    problem: &Problem,
    minimum: &Minimum,
) -> Result<Vec<Finding>> {
    let columns = &loss.data.columns;
    let is_fitted = |&k: &usize| problem.bounds[k].0 < problem.bounds[k].1;
    let mut findings =
        idle(tableaux, loss, (0..columns.len()).filter(|&k| columns[k].scale == 0.0));

    let mut alike = IndexMap::<_, Vec<usize>, RandomState>::default();
    for k in (0..columns.len()).filter(is_fitted) {
        let key = [columns[k].fingerprint, columns[k].scale].map(f64::to_bits);
        alike.entry(key).or_default().push(k);
    }
    findings.extend(alike.values().filter(|g| g.len() > 1).cloned().map(Finding::Duplicates));

    // A prior settles its weight. Of duplicates, one stands for all.
    let mut groups: Vec<_> = alike.into_values().collect();
    groups.iter_mut().for_each(|group| {
        group.retain(|&k| loss.prior[k].precision == 0.0 && loss.prior[k].bias == 0.0)
    });
    groups.retain(|group| !group.is_empty());
    groups.sort_unstable();
    let unsettled: Vec<_> = groups.iter().map(|group| group[0]).collect();
    let with_duplicates = |chosen: Vec<usize>| {
        let chosen = groups.iter().filter(|group| chosen.binary_search(&group[0]).is_ok());
        chosen.flatten().copied().collect()
    };

    let flat = flat_weights(loss, problem, minimum, &unsettled)?;
    let suspects = flat.as_ref().map_or(unsettled, |flat| flat.iter().map(|&(k, _)| k).collect());
    let mut unbounded = grow_freely(loss, minimum, &suspects)?;
    if unbounded.is_empty() {
        let is_pushed = |&k: &usize| minimum.point.x[k] > 0.0;
        let unheard = suspects.iter().copied().filter(|&k| loss.data.lattices.is_never_heard(k));
        unbounded.extend(unheard.filter(is_pushed));
    }
    if unbounded.is_empty() && loss.data.lattices.is_empty() {
        unbounded =
            separation::unbounded(tableaux, problem, &minimum.point.x, &suspects, loss.control)?;
    }
    // One that could grow but was never needed is of no concern.
    if unbounded.iter().any(|&k| minimum.point.x[k] != 0.0) {
        unbounded.retain(|&k| minimum.point.x[k] != 0.0);
    }
    let undetermined: Vec<_> =
        flat.into_iter().flatten().filter(|w| w.1 > 1e-3).map(|w| w.0).collect();
    if !unbounded.is_empty() {
        findings.push(Finding::Unbounded(with_duplicates(unbounded)));
    } else if !undetermined.is_empty() {
        findings.push(Finding::Undetermined(with_duplicates(undetermined)));
    }
    Ok(findings)
}

/// Separation cannot be read off hidden structure or lattices, so it is tried: these weights grow
/// freely if doubling them costs nothing.
fn grow_freely(loss: &Loss, minimum: &Minimum, suspects: &[usize]) -> Result<Vec<usize>> {
    let (data, point) = (loss.data, &minimum.point);
    let mut large = suspects.to_vec();
    large.retain(|&k| point.x[k].abs() * data.columns[k].scale > 1.0);
    if large.is_empty() || !data.has_hidden_structure && data.lattices.is_empty() {
        return Ok(Vec::new());
    }
    let mut doubled = point.x.clone();
    large.iter().for_each(|&k| doubled[k] *= 2.0);
    let is_free = loss.evaluate(&doubled)?.0 <= point.value + 1e-9 * data.least_frequency;
    Ok(if is_free { large } else { Vec::new() })
}

fn idle(
    tableaux: &Tableaux,
    loss: &Loss,
    constraints: impl Iterator<Item = usize>,
) -> Vec<Finding> {
    let mut constraints = constraints.peekable();
    if constraints.peek().is_none() {
        return Vec::new();
    }
    // All of a tableau's candidates have the same marks for these, so the first one tells.
    let mut is_violated = vec![false; tableaux.constraints().len()];
    for tableau in tableaux.observed() {
        tableaux
            .marks(tableaux.rows(tableau).start)
            .iter()
            .for_each(|(k, _)| is_violated[k] = true);
    }
    let (shared, never): (Vec<_>, Vec<_>) =
        constraints.partition(|&k| is_violated[k] || loss.data.lattices.violate(k));
    let never = (!never.is_empty()).then_some(Finding::NeverViolated(never));
    never
        .into_iter()
        .chain((!shared.is_empty()).then_some(Finding::NeverDecisive(shared)))
        .collect()
}

/// The weights along which the loss is flat at the minimum, each with its share, from 0 to 1, in
/// the flat directions. `None` if that cannot be told.
fn flat_weights(
    loss: &Loss,
    problem: &Problem,
    minimum: &Minimum,
    unsettled: &[usize],
) -> Result<Option<Vec<(usize, f64)>>> {
    let (data, point) = (loss.data, &minimum.point);
    if minimum.stop != Stop::Converged
        || point.x.len() > NEWTON_CONSTRAINTS.1
        || !data.lattices.suit_newton()
    {
        return Ok(None);
    }
    let is_held = |k: usize| {
        point.gradient[k] > 1e-4 * data.least_frequency * problem.scales[k]
            && point.x[k] == problem.bounds[k].0
    };
    let free: Vec<_> = unsettled.iter().copied().filter(|&k| !is_held(k)).collect();
    let mut flat = Vec::new();
    // Where a sample of the data has curvature, the whole has too.
    for share in data.sample.iter().chain([&data.whole]).filter(|_| !free.is_empty()) {
        let hessian = data.hessian(share, &point.x, loss.control)?;
        // Measured against a curvature that would be negligible, a flat weight has variance 1.
        let negligible = |&k: &usize| {
            (1e-7 * data.least_frequency * problem.scales[k].powi(2)
                + 1e-11 * hessian[(k, k)].abs())
            .sqrt()
        };
        let units: Vec<f64> = free.iter().map(negligible).collect();
        let scaled = Mat::from_fn(free.len(), free.len(), |i, j| {
            hessian[(free[i], free[j])] / units[i] / units[j] + f64::from(i == j)
        });
        let Ok(factor) = scaled.llt(Side::Lower) else { return Ok(None) };
        let variances = factor.inverse();
        flat = (0..free.len()).map(|i| (free[i], variances[(i, i)])).collect();
        flat.retain(|&(_, variance)| variance > 1e-5);
        if flat.is_empty() {
            break;
        }
    }
    Ok(Some(flat))
}
