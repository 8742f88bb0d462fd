//! Fewer rows: tableaux that pose the same choice are fitted once, with their tokens pooled.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::tableau::Tableaux;
use crate::{Result, parallel};

const PARSES_PER_PIECE: usize = 1 << 15;

/// The observed tableaux that are distinct. Each takes over the `frequencies` of its doubles,
/// and `merged` hears of each double and the tableau that took it.
pub fn distinct(
    tableaux: &Tableaux,
    frequencies: &mut [f64],
    merged: impl FnMut(usize, usize),
) -> Result<Vec<usize>> {
    merge(tableaux, contested(tableaux, frequencies), frequencies, merged)
}

/// [`distinct`], unless there are too few doubles to repay the search for them.
pub fn to_fit(tableaux: &Tableaux, frequencies: &mut [f64]) -> Result<Vec<usize>> {
    let chosen = contested(tableaux, frequencies);
    if has_few_doubles(tableaux, &chosen) {
        return Ok(chosen);
    }
    merge(tableaux, chosen, frequencies, |_, _| ())
}

/// The tableaux that have tokens, and a choice to make. The others' tokens are dropped.
fn contested(tableaux: &Tableaux, frequencies: &mut [f64]) -> Vec<usize> {
    let mut chosen = Vec::from_iter(0..tableaux.len());
    chosen.retain(|&tableau| match &mut frequencies[tableaux.outputs(tableau)] {
        [only] => {
            *only = 0.0;
            false
        }
        several => several.iter().sum::<f64>() > 0.0,
    });
    chosen
}

/// Of 4√n tableaux drawn at random, about 8 meet a double for each double that the average one has.
fn has_few_doubles(tableaux: &Tableaux, chosen: &[usize]) -> bool {
    let draws = 4 * chosen.len().isqrt();
    let mut signer = Signer::new(tableaux);
    let mut first_with = HashMap::with_capacity_and_hasher(draws, Default::default());
    let drawn = (0..draws).map(|draw| chosen[hash(draw) as usize % chosen.len()]);
    let mut doubles = drawn.filter(|&it| *first_with.entry(signer.sign(it)).or_insert(it) != it);
    doubles.nth(4).is_none()
}

fn merge(
    tableaux: &Tableaux,
    mut chosen: Vec<usize>,
    frequencies: &mut [f64],
    mut merged: impl FnMut(usize, usize),
) -> Result<Vec<usize>> {
    let per_piece = PARSES_PER_PIECE * tableaux.len() / tableaux.parse_count().max(1);
    let signatures = parallel::map_ranges(chosen.len(), per_piece, |piece| {
        let mut signer = Signer::new(tableaux);
        Ok(chosen[piece].iter().map(|&tableau| signer.sign(tableau)).collect::<Vec<_>>())
    })?;
    let (mut signatures, mut first_with) = (signatures.into_iter().flatten(), HashMap::default());
    chosen.retain(|&tableau| match first_with.entry(signatures.next()) {
        Entry::Occupied(first) if are_alike(tableaux, *first.get(), tableau) => {
            merged(tableau, *first.get());
            for (ours, theirs) in tableaux.outputs(tableau).zip(tableaux.outputs(*first.get())) {
                frequencies[theirs] += std::mem::take(&mut frequencies[ours]);
            }
            false
        }
        entry => {
            entry.insert_entry(tableau);
            true
        }
    });
    Ok(chosen)
}

fn hash(number: usize) -> u64 {
    FixedState::default().hash_one(number)
}

struct Signer<'a> {
    tableaux: &'a Tableaux,
    /// Weights that wrap round, so that penalties under them are exact and shared marks cancel.
    probes: Vec<u64>,
    /// The running penalty before each of a tableau's marks, and after the last.
    totals: Vec<u64>,
}

impl<'a> Signer<'a> {
    fn new(tableaux: &'a Tableaux) -> Self {
        let probes = (0..tableaux.constraints().len()).map(hash).collect();
        Self { tableaux, probes, totals: vec![0] }
    }

    /// Equal for tableaux that are alike, and rarely otherwise.
    #[inline]
    fn sign(&mut self, tableau: usize) -> u64 {
        let (marks, ends) = self.tableaux.run(self.tableaux.rows(tableau));
        let (probes, totals, mut total) = (&self.probes[..], &mut self.totals, 0);
        totals.truncate(1);
        totals.extend(marks.iter().map(move |(k, count)| {
            total = probes[k].wrapping_mul(fixed_point(count)).wrapping_add(total);
            total
        }));
        let mut before = 0;
        let mut penalties =
            ends.map(|end| totals[end].wrapping_sub(std::mem::replace(&mut before, totals[end])));
        let first = penalties.next().unwrap_or(0);
        penalties.fold(1, |hash: u64, penalty| {
            (hash ^ penalty.wrapping_sub(first)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26)
        })
    }
}

/// A count in units of 2⁻²⁰, if it is under 2³¹.
#[inline]
fn fixed_point(count: f64) -> u64 {
    const ROUNDER: f64 = (3u64 << 31) as f64;
    (count + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// Whether two tableaux differ only in marks that all their candidates share.
fn are_alike(tableaux: &Tableaux, a: usize, b: usize) -> bool {
    let shape = |tableau| tableaux.outputs(tableau).map(|output| tableaux.parses(output).len());
    let (ours, theirs) = (tableaux.rows(a), tableaux.rows(b));
    let multiplicities = tableaux.multiplicities();
    let are_equal = || {
        let [(ours, our_ends), (theirs, their_ends)] =
            [tableaux.run(ours.clone()), tableaux.run(theirs.clone())];
        our_ends.eq(their_ends) && ours.iter().zip(theirs.iter()).all(|(x, y)| x == y)
    };
    let relative = |parse, first| tableaux.marks(parse).minus(tableaux.marks(first));
    let is_shifted = |(x, y)| relative(x, ours.start).eq(relative(y, theirs.start));
    (!tableaux.has_hidden_structure() || shape(a).eq(shape(b)))
        && multiplicities[ours.clone()] == multiplicities[theirs.clone()]
        && (are_equal() || ours.clone().zip(theirs.clone()).skip(1).all(is_shifted))
}
