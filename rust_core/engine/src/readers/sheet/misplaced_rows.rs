//! Rows that have come apart from their tableau, and so would not compete with their rivals.

use foldhash::{HashMap, HashSet};
use strsim::osa_distance;

use crate::error::excerpt;
use crate::tableau::Tableaux;
use crate::{Result, invalid};

/// Longer labels are not compared letter by letter.
const LONGEST_COMPARED: usize = 200;
const DITTO_MARKS: &[&str] = &["\"", "”", "″", "〃", "''"];

/// With `is_named`, every row gave its input, and nothing else said where a tableau starts.
pub(super) fn check_together(all: &Tableaux, is_named: bool) -> Result<()> {
    let is_lone = |tableau: usize| all.rows(tableau).len() == 1;
    let outputs = |tableau: usize| all.outputs(tableau).map(|output| all.output(output));
    // What has come apart is mostly one row, or some losers that were added at the end.
    let mut suspects = HashMap::default();
    for tableau in (0..all.len()).filter(|&it| is_lone(it) || is_named && all.tokens(it) == 0.0) {
        suspects.insert(all.input(tableau), (tableau, None));
        if is_named && is_lone(tableau) {
            check_spelling(all, tableau)?;
        }
    }
    for tableau in 0..all.len() {
        let input = all.input(tableau);
        let Some((suspect, own)) = suspects.get_mut(input).filter(|it| it.0 != tableau) else {
            continue;
        };
        let own = own.get_or_insert_with(|| HashSet::from_iter(outputs(*suspect)));
        let cause = if !outputs(tableau).any(|output| own.contains(output)) {
            "stands apart from the others; sort the rows by input"
        } else if is_named && is_lone(*suspect) && !is_lone(tableau) {
            "comes a second time, without its rivals; give it one row with its whole frequency"
        } else {
            continue;
        };
        let output = excerpt(all.output(all.outputs(*suspect).start));
        return Err(invalid!("the candidate '{output}' of input '{}' {cause}", excerpt(input)));
    }
    Ok(())
}

/// Refuses a lone candidate that belongs to the tableau beside it.
fn check_spelling(all: &Tableaux, lone: usize) -> Result<()> {
    let (input, output) = (all.input(lone), all.output(all.outputs(lone).start));
    let is_home = |&tableau: &usize| {
        let other = all.input(tableau);
        // A word that really has one candidate is observed like the rest, and is nearest to it.
        let fits_there = || {
            (all.tokens(lone) > 0.0) != (all.tokens(tableau) > 0.0)
                || osa_distance(output, other) <= osa_distance(output, input)
        };
        [input, output, other].iter().all(|label| label.len() <= LONGEST_COMPARED)
            && (DITTO_MARKS.contains(&input) || is_slip(input, other) && fits_there())
            && all.outputs(tableau).all(|rival| all.output(rival) != output)
    };
    let mut beside = [lone.wrapping_sub(1), lone + 1].into_iter().filter(|&it| it < all.len());
    beside.find(is_home).map_or(Ok(()), |home| {
        Err(invalid!(
            "'{output}' is the only candidate of the input '{input}', and stands beside those of \
             '{}'; spell the input alike on all its rows, or delete this row",
            all.input(home)
        ))
    })
}

/// One letter apart. Labels such as `a` and `b`, or `word1` and `word2`, are meant to differ.
fn is_slip(one: &str, other: &str) -> bool {
    let letters = |label: &str| label.replace(|c: char| c.is_ascii_digit(), "");
    one.chars().count().max(other.chars().count()) > 2
        && letters(one) != letters(other)
        && osa_distance(&one.to_lowercase(), &other.to_lowercase()) <= 1
}
