//! Rows that stand apart from their tableau, and so would not compete with their rivals.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use crate::error::excerpt;
use crate::tableau::Tableaux;
use crate::{Result, invalid};

const DITTO_MARKS: &[&str] = &["\"", "”", "″", "〃", "''"];

/// The inputs that have several tableaux, and these with different candidates. Tableaux with the
/// same candidates are trials, which are whole as they stand.
pub(super) fn scattered_inputs(all: &Tableaux) -> HashSet<&str> {
    let candidates = |tableau: usize| {
        all.outputs(tableau).flat_map(|output| {
            all.parses(output).map(move |parse| (all.output(output), all.parse(parse)))
        })
    };
    let sorted = |tableau: usize| {
        let mut labels = Vec::from_iter(candidates(tableau));
        labels.sort_unstable();
        labels
    };
    let mut firsts = HashMap::default();
    let differs = |&tableau: &usize| {
        let first = *firsts.entry(all.input(tableau)).or_insert(tableau);
        first != tableau
            && (all.rows(first).len() != all.rows(tableau).len()
                || !candidates(first).eq(candidates(tableau)) && sorted(first) != sorted(tableau))
    };
    perhaps_repeated(all).filter(differs).map(|tableau| all.input(tableau)).collect()
}

/// The tableaux whose input has a hash that another has too. Most inputs come once, and a table
/// of bits finds that several times as fast as a map of all the labels.
fn perhaps_repeated(all: &Tableaux) -> impl Iterator<Item = usize> {
    let (hasher, words) = (FixedState::default(), all.len().next_power_of_two());
    let place = move |tableau: usize| {
        let hash = hasher.hash_one(all.input(tableau)) as usize;
        ((hash >> 5) & (words - 1), 1u32 << (hash & 31))
    };
    let mut seen = vec![[0u32; 2]; words];
    for (word, bit) in (0..all.len()).map(&place) {
        let [once, twice] = &mut seen[word];
        *twice |= *once & bit;
        *once |= bit;
    }
    (0..all.len()).filter(move |&tableau| {
        let (word, bit) = place(tableau);
        seen[word][1] & bit != 0
    })
}

/// Refuses a lone candidate under a ditto mark, or apart from its input's other candidates.
pub(super) fn check_together(all: &Tableaux) -> Result<()> {
    let lone = (0..all.len()).filter(|&tableau| all.rows(tableau).len() == 1);
    let lone: HashMap<_, _> = lone.map(|tableau| (all.input(tableau), tableau)).collect();
    if lone.is_empty() {
        return Ok(());
    }
    for tableau in 0..all.len() {
        let input = all.input(tableau);
        let Some(&own) = lone.get(input) else { continue };
        let output = all.output(all.outputs(own).start);
        let cause = if DITTO_MARKS.contains(&input) {
            "has a ditto mark for its input; write the input, or leave the cell empty"
        } else if all.outputs(tableau).all(|rival| all.output(rival) != output) {
            "stands apart from the others; move it, or write the input on every row"
        } else {
            continue;
        };
        let (output, input) = (excerpt(output), excerpt(input));
        return Err(invalid!("the candidate '{output}' of input '{input}' {cause}"));
    }
    Ok(())
}
