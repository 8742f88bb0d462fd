//! Harmonic bounding (Samek-Lodovici & Prince 1999): the candidates that no grammar lets win.

use std::ops::Range;

use super::ercs::{Erc, Ercs};
use super::simplex::Simplex;
use crate::error::excerpt;
use crate::tableau::{MarkRows, Tableaux};
use crate::{Control, Result, parallel, too_large};

/// Each candidate is compared with each of its rivals.
const MAX_COMPARISONS: usize = 200_000_000;

#[derive(Clone, Debug)]
pub struct Bounding {
    /// Rivals, by parse, of which one beats it under any ranking. None, if it can win in OT; one,
    /// if it is simply bounded; several, if collectively.
    pub bounded_by: Vec<usize>,
    pub wins_in_hg: bool,
}

/// By parse. A candidate that can only tie with its twins counts as able to win.
pub fn bounding(tableaux: &Tableaux, control: &Control) -> Result<Vec<Bounding>> {
    let constraints = tableaux.constraints().len();
    each_parse(tableaux, control, |parse, rows| {
        if let Some(rival) = simple_bound(tableaux, parse, rows.clone()) {
            return Ok(Bounding { bounded_by: vec![rival], wins_in_hg: false });
        }
        let ours = tableaux.marks(parse);
        let ercs = rows.clone().map(|rival| Erc::prefers(ours, tableaux.marks(rival)));
        let ercs = Ercs::new(constraints, ercs);
        let mut demotion = ercs.demotion();
        if demotion.succeeds() {
            return Ok(Bounding { bounded_by: Vec::new(), wins_in_hg: true });
        }
        let bounded_by: Vec<_> = demotion.conflict().iter().map(|row| rows.start + row).collect();
        let mut margins = MarkRows::default();
        let rivals = rows.map(|rival| tableaux.marks(rival)).filter(|&rival| rival != ours);
        let count = rivals.map(|rival| margins.push(rival.minus(ours))).count();
        let wins_in_hg = Simplex::new(constraints)?.solve(&margins, 0..count, control)?.is_none();
        Ok(Bounding { bounded_by, wins_in_hg })
    })
}

/// A rival that does no worse on any constraint, and better on some.
pub(crate) fn simple_bound(
    tableaux: &Tableaux,
    parse: usize,
    mut rows: Range<usize>,
) -> Option<usize> {
    let ours = tableaux.marks(parse);
    rows.find(|&rival| {
        let theirs = tableaux.marks(rival);
        ours.minus(theirs).all(|(_, excess)| excess > 0.0) && ours != theirs
    })
}

/// `compare(parse, the rows of its tableau)` for every parse.
pub(crate) fn each_parse<T: Send>(
    tableaux: &Tableaux,
    control: &Control,
    compare: impl Fn(usize, Range<usize>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let sizes = (0..tableaux.len()).map(|tableau| (tableaux.rows(tableau).len(), tableau));
    let comparisons: usize = sizes.clone().map(|(size, _)| size * size).sum();
    if let Some((size, tableau)) = sizes.max().filter(|_| comparisons > MAX_COMPARISONS) {
        return Err(too_large!(
            "comparing every candidate with its rivals takes {comparisons} comparisons, and the \
             limit is {MAX_COMPARISONS}; input '{}' has {size} candidates",
            excerpt(tableaux.input(tableau))
        ));
    }
    let pieces = parallel::map_long(tableaux.len(), control, |tableau| {
        let rows = tableaux.rows(tableau);
        let checked = |parse| {
            control.check("comparing candidates", parse, Some(tableaux.parse_count()))?;
            compare(parse, rows.clone())
        };
        rows.clone().map(checked).collect::<Result<Vec<T>>>()
    })?;
    Ok(pieces.into_iter().flatten().collect())
}
