//! Aligning a supplied output with its input, by least edit distance.

use crate::segments::{Symbol, segments_of};

/// The edit distance from `faithful` to `output`, and `output` with the morpheme edges of
/// `faithful`. An inserted segment joins the morpheme before it.
pub fn align(faithful: &[Symbol], output: &[Symbol]) -> (u32, Vec<Symbol>) {
    let source = &faithful[1..faithful.len() - 1];
    let target: Vec<_> = segments_of(output).collect();
    let width = target.len() + 1;
    // An edge costs nothing to pass, and matches no segment.
    let deleting = |i: usize| u32::from(!source[i].is_edge());
    let pairing =
        |i: usize, j: usize| (!source[i].is_edge()).then(|| u32::from(source[i] != target[j]));

    let mut cost: Vec<u32> = (0..width as u32).collect();
    for i in 0..source.len() {
        cost.push(cost[i * width] + deleting(i));
        for j in 0..target.len() {
            let (diagonal, above) = (cost[i * width + j], cost[i * width + j + 1]);
            let least = (above + deleting(i)).min(cost[cost.len() - 1] + 1);
            cost.push(pairing(i, j).map_or(least, |price| least.min(diagonal + price)));
        }
    }

    let mut form = vec![Symbol::WORD_EDGE];
    let (mut i, mut j) = (source.len(), target.len());
    while i + j > 0 {
        let here = cost[i * width + j];
        let before = |j: usize| cost[(i - 1) * width + j];
        if i > 0
            && j > 0
            && pairing(i - 1, j - 1).is_some_and(|price| before(j - 1) + price == here)
        {
            (i, j) = (i - 1, j - 1);
            form.push(target[j]);
        } else if i > 0 && before(j) + deleting(i - 1) == here {
            i -= 1;
            form.extend(source[i].is_edge().then_some(source[i]));
        } else {
            j -= 1;
            form.push(target[j]);
        }
    }
    form.push(Symbol::WORD_EDGE);
    form.reverse();
    (cost[cost.len() - 1], form)
}
