//! Which fitted weights mean less than they seem to.

use foldhash::{HashMap, HashMapExt};

use super::loss::Loss;
use super::uncertainty::invert;
use super::{MAX_DENSE, separation};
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
    let columns = &loss.likelihood.data.columns;
    let is_fitted = |&k: &usize| problem.bounds[k].0 < problem.bounds[k].1;
    let mut findings =
        idle(tableaux, loss, (0..columns.len()).filter(|&k| columns[k].scale == 0.0));

    let mut first_with = HashMap::with_capacity(columns.len());
    let pair = |k: usize| {
        let key = [columns[k].fingerprint, columns[k].scale].map(f64::to_bits);
        [*first_with.entry(key).or_insert(k as u32), k as u32]
    };
    let mut pairs = Vec::from_iter((0..columns.len()).filter(is_fitted).map(pair));
    pairs.sort();
    let members = |group: &[[u32; 2]]| Vec::from_iter(group.iter().map(|pair| pair[1] as usize));
    let alike = pairs.chunk_by(|a, b| a[0] == b[0]).filter(|group| group.len() > 1);
    findings.extend(alike.map(members).map(Finding::Duplicates));

    // A prior settles its weight. Of duplicates, one stands for all.
    pairs.retain(|pair| !loss.prior.settles(pair[1] as usize));
    let mut groups = Vec::from_iter(pairs.chunk_by(|a, b| a[0] == b[0]).map(members));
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
        let unheard =
            suspects.iter().copied().filter(|&k| loss.likelihood.data.lattices.is_never_heard(k));
        unbounded.extend(unheard.filter(is_pushed));
    }
    if unbounded.is_empty() && loss.likelihood.data.lattices.is_empty() {
        unbounded = separation::unbounded(
            tableaux,
            problem,
            &minimum.point.x,
            &suspects,
            loss.likelihood.control,
        )?;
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
    let (data, point) = (loss.likelihood.data, &minimum.point);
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
        constraints.partition(|&k| is_violated[k] || loss.likelihood.data.lattices.violate(k));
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
    let (data, point) = (loss.likelihood.data, &minimum.point);
    if minimum.stop != Stop::Converged
        || data.dense_width() > MAX_DENSE
        || !data.lattices.suit_newton()
    {
        return Ok(None);
    }
    let is_held = |k: usize| {
        point.gradient[k] > 1e-4 * data.least_frequency * problem.scales[k]
            && point.x[k] == problem.bounds[k].0
    };
    let mut is_free = vec![false; point.x.len()];
    unsettled.iter().for_each(|&k| is_free[k] = !is_held(k));
    let mut flat = Vec::new();
    // Where a sample of the data has curvature, the whole has too, if the loss is convex.
    let sample = data.sample.iter().filter(|_| !data.has_hidden_structure);
    for share in sample.chain([&data.whole]).filter(|_| is_free.contains(&true)) {
        let hessian = data.hessian(share, &point.x, loss.likelihood.control)?;
        let negligible = |(own, scale): (&f64, &f64)| {
            1e-7 * data.least_frequency * scale * scale + 1e-11 * own.abs()
        };
        let ridges = Vec::from_iter(hessian.diagonal().iter().zip(&problem.scales).map(negligible));
        let Some(inverse) = invert(&hessian, &is_free, &ridges) else { return Ok(None) };
        flat = inverse.diagonal().iter().zip(ridges).map(|(a, b)| a * b).enumerate().collect();
        flat.retain(|&(_, share)| share > 1e-5);
        if flat.is_empty() {
            break;
        }
    }
    Ok(Some(flat))
}
