//! Inductive grounding (Hayes 1999): the constraints that fit a map of phonetic difficulty better
//! than any that is one step from them and no more complex.

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use serde::Serialize;

use crate::{Control, Result, too_large};

const MAX_CELLS: usize = 20_000;
const MAX_DIMENSIONS: usize = 8;
/// Each takes up to 2 kB. A full table of the most cells has fewer.
const MAX_CONSTRAINTS: usize = 600_000;

/// By dimension, the value that it fixes, if any.
type Constraint<'a> = Vec<Option<&'a str>>;

#[derive(Debug, Serialize)]
pub struct Assessed<'a> {
    pub values: Constraint<'a>,
    pub effectiveness: f64,
    pub is_grounded: bool,
}

/// Every constraint that bans some cell, given each cell's values and its difficulty.
pub fn assess<'a>(cells: &'a [(Vec<String>, f64)], control: &Control) -> Result<Vec<Assessed<'a>>> {
    let dimensions = cells.iter().map(|cell| cell.0.len()).max().unwrap_or(0);
    if cells.len() > MAX_CELLS || dimensions > MAX_DIMENSIONS {
        return Err(too_large!(
            "a map has at most {MAX_CELLS} cells and {MAX_DIMENSIONS} dimensions"
        ));
    }
    let mut banned = IndexMap::<Constraint, Vec<f64>, FixedState>::default();
    for fixed in 0..1 << dimensions {
        control.check("listing constraints", fixed, Some(1 << dimensions))?;
        for (values, difficulty) in cells {
            let kept =
                values.iter().enumerate().map(|(at, it)| (fixed >> at & 1 == 1).then_some(&**it));
            banned.entry(kept.collect()).or_default().push(*difficulty);
        }
        if banned.len() > MAX_CONSTRAINTS {
            return Err(too_large!(
                "the map gives over {MAX_CONSTRAINTS} constraints; use fewer dimensions or values"
            ));
        }
    }
    banned.values_mut().for_each(|difficulties| difficulties.sort_by(f64::total_cmp));
    let all = banned.first().map_or(&[][..], |(_, all)| all);
    let scores = Vec::from_iter(banned.values().map(|own| effectiveness(own, all)));

    // The constraints that differ from each other in one value share what is left without it.
    let mut families = IndexMap::<(usize, Constraint), Vec<usize>, FixedState>::default();
    for (number, constraint) in banned.keys().enumerate() {
        control.check("comparing constraints", number, Some(banned.len()))?;
        for at in (0..constraint.len()).filter(|&at| constraint[at].is_some()) {
            let mut simpler = constraint.clone();
            simpler[at] = None;
            let parent = banned.get_index_of(&simpler);
            families.entry((at, simpler)).or_insert_with(|| Vec::from_iter(parent)).push(number);
        }
    }
    let mut is_grounded = vec![true; scores.len()];
    for family in families.values() {
        let best = family.iter().map(|&it| scores[it]).fold(0.0, f64::max);
        let is_tied = family.iter().filter(|&&it| scores[it] == best).count() > 1;
        family[1..].iter().for_each(|&it| is_grounded[it] &= scores[it] == best && !is_tied);
    }
    let assessed = banned.into_keys().zip(scores).zip(is_grounded).skip(1);
    Ok(assessed
        .map(|((values, effectiveness), is_grounded)| Assessed {
            values,
            effectiveness,
            is_grounded,
        })
        .collect())
}

/// Among pairs of a banned and a permitted cell that differ, the share with the banned one harder.
fn effectiveness(banned: &[f64], all: &[f64]) -> f64 {
    let permitted =
        |holds: &dyn Fn(&f64) -> bool| all.partition_point(holds) - banned.partition_point(holds);
    let (mut harder, mut easier) = (0, 0);
    for own in banned {
        harder += permitted(&|other| other < own);
        easier += all.len() - banned.len() - permitted(&|other| other <= own);
    }
    harder as f64 / (harder + easier).max(1) as f64
}
