//! Rows that stand apart from their tableau, and so would not compete with their rivals.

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
    let mut firsts = HashMap::with_capacity_and_hasher(all.len(), Default::default());
    let differs = |&tableau: &usize| {
        let first = *firsts.entry(all.input(tableau)).or_insert(tableau);
        first != tableau
            && (all.rows(first).len() != all.rows(tableau).len()
                || !candidates(first).eq(candidates(tableau)) && sorted(first) != sorted(tableau))
    };
    (0..all.len()).filter(differs).map(|tableau| all.input(tableau)).collect()
}

/// Refuses a lone candidate under a ditto mark, or apart from its input's other candidates.
pub(super) fn check_together(all: &Tableaux) -> Result<()> {
    let lone = (0..all.len()).filter(|&tableau| all.rows(tableau).len() == 1);
    let lone: HashMap<_, _> = lone.map(|tableau| (all.input(tableau), tableau)).collect();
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
