//! Fewer rows: tableaux that pose the same choice are fitted once, with their tokens pooled.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::tableau::Tableaux;
use crate::{Result, parallel};

const PARSES_PER_PIECE: usize = 1 << 14;

/// The observed tableaux that are distinct. Each takes over the `frequencies` of its doubles,
/// and `merged` hears of each double and the tableau that took it.
pub fn distinct(
    tableaux: &Tableaux,
    frequencies: &mut [f64],
    mut merged: impl FnMut(usize, usize),
) -> Result<Vec<usize>> {
    // Whole numbers, so that penalties under them are exact and shared marks cancel.
    let probe = |k| (FixedState::default().hash_one(k) >> 24) as f64;
    let probes: Vec<f64> = (0..tableaux.constraints().len()).map(probe).collect();
    let per_piece = PARSES_PER_PIECE * tableaux.len() / tableaux.parse_count().max(1);
    let signatures = parallel::map_ranges(tableaux.len(), per_piece, |piece| {
        Ok(piece.map(|tableau| signature(tableaux, tableau, &probes)).collect::<Vec<_>>())
    })?;

    let mut first_with = HashMap::with_capacity_and_hasher(tableaux.len(), Default::default());
    let mut kept = Vec::new();
    for (tableau, signature) in signatures.into_iter().flatten().enumerate() {
        let outputs = tableaux.outputs(tableau);
        if outputs.len() == 1 || frequencies[outputs.clone()].iter().all(|&f| f == 0.0) {
            continue;
        }
        match first_with.entry(signature) {
            Entry::Occupied(first) if are_alike(tableaux, *first.get(), tableau) => {
                merged(tableau, *first.get());
                for (ours, theirs) in outputs.zip(tableaux.outputs(*first.get())) {
                    frequencies[theirs] += frequencies[ours];
                }
            }
            entry => kept.push(*entry.insert_entry(tableau).get()),
        }
    }
    Ok(kept)
}

/// Equal for tableaux that are alike, and rarely otherwise.
fn signature(tableaux: &Tableaux, tableau: usize, probes: &[f64]) -> u64 {
    let mut penalties = tableaux.rows(tableau).map(|parse| tableaux.marks(parse).penalty(probes));
    let first = penalties.next().unwrap_or(0.0);
    penalties.fold(1, |hash: u64, penalty| {
        (hash ^ (penalty - first + 0.0).to_bits())
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(26)
    })
}

/// Whether two tableaux differ only in marks that all their candidates share.
fn are_alike(tableaux: &Tableaux, a: usize, b: usize) -> bool {
    let shape = |tableau| tableaux.outputs(tableau).map(|output| tableaux.parses(output).len());
    let (ours, theirs) = (tableaux.rows(a), tableaux.rows(b));
    let multiplicities = tableaux.multiplicities();
    let pairs = || ours.clone().zip(theirs.clone());
    let relative = |parse, first| tableaux.marks(parse).minus(tableaux.marks(first));
    shape(a).eq(shape(b))
        && multiplicities[ours.clone()] == multiplicities[theirs.clone()]
        && (pairs().all(|(x, y)| tableaux.marks(x) == tableaux.marks(y))
            || pairs().skip(1).all(|(x, y)| relative(x, ours.start).eq(relative(y, theirs.start))))
}
