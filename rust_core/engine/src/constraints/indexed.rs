//! Constraints with a copy for each morpheme (Pater 2010).
//!
//! A copy takes each mark whose focus has a segment of its morpheme. No automaton grows with the
//! number of copies: each pair says which morpheme it stands in.

use std::ops::Range;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::entries::Entry;
use super::{Mark, State};
use crate::notation::Indexed;
use crate::segments::{Pair, SymbolSet, normalized};

pub const MAX_MORPHEMES: usize = 65_000;

#[derive(Debug)]
pub struct Index {
    /// By [`Origin::index`](crate::segments::Origin), the constraint that is its copy.
    pub copies: HashMap<u16, usize>,
    /// The states behind a pair that hold the morphemes of the next segments on the tier.
    pub cells: Range<usize>,
    pub tier: SymbolSet,
}

impl Index {
    pub fn retreat(&self, behind: &mut [State], pair: Pair) {
        let next = &mut behind[self.cells.clone()];
        if !next.is_empty() && self.tier.contains(pair.output.index()) {
            next.rotate_right(1);
            next[0] = pair.origin.index;
        }
    }

    /// Gives a mark to the morphemes of a focus, unless they have one among `marks[first..]`.
    pub fn mark(
        &self,
        (pair, width): (Pair, usize),
        behind: &[State],
        count: f64,
        marks: &mut Vec<Mark>,
        first: usize,
    ) {
        let next = behind[self.cells.clone()].iter().take(width - 1);
        for &copy in next.chain([&pair.origin.index]).filter_map(|it| self.copies.get(it)) {
            if marks[first..].iter().all(|mark| mark.0 != copy) {
                marks.push((copy, count));
            }
        }
    }
}

/// Equal for two ways to type a morpheme's name.
pub fn morpheme_key(name: &str) -> String {
    normalized(name).replace(char::is_whitespace, "")
}

pub struct Copy<'a> {
    pub morpheme: &'a str,
    pub weight: Option<f64>,
    pub stratum: Option<usize>,
}

/// An entry's copies. One without a value of its own has weight 0, or the entry's stratum.
pub fn copies<'a>(entry: &'a Entry, of_inputs: &'a [String]) -> Vec<Copy<'a>> {
    let usual = entry.keys.weight.as_ref().map(|_| 0.0);
    let copy = |morpheme: &'a String| Copy { morpheme, weight: usual, stratum: entry.stratum };
    let listed = match entry.keys.indexed.as_ref().map(|it| it.get_ref()) {
        None | Some(Indexed::All(false)) => Vec::new(),
        Some(Indexed::All(true)) => of_inputs.iter().map(copy).collect(),
        Some(Indexed::These(morphemes)) => morphemes.iter().map(copy).collect(),
        Some(Indexed::Weighted(weights)) => weights
            .iter()
            .map(|(name, &weight)| Copy { weight: Some(weight), ..copy(name) })
            .collect(),
    };
    let ranked = entry.copies.iter().map(|(name, &at)| Copy { stratum: Some(at), ..copy(name) });
    let by_key = listed.into_iter().chain(ranked).map(|it| (morpheme_key(it.morpheme), it));
    IndexMap::<_, _>::from_iter(by_key).into_values().collect()
}
