//! Aligning a supplied output with its input, by least edit distance.

use crate::segments::{Form, Inventory, Origin, Pair, Parts, Symbol};

/// One edit. Among alignments with as many, the fewest changed features decide.
const EDIT: u64 = 1 << 32;

/// The cost of turning `faithful` into `output`, and how they correspond. The output keeps any `+`
/// of its own, and otherwise takes the input's: an inserted segment joins the morpheme before it.
pub fn align(faithful: &Form, output: &[Symbol], inventory: &Inventory) -> (u64, Form) {
    let alphabet = inventory.alphabet;
    let source = &faithful.output[1..faithful.output.len() - 1];
    let target =
        Vec::from_iter(output.iter().filter(|it| it.is_segment()).map(|&it| alphabet.parts(it)));
    let width = target.len() + 1;
    // An edge costs nothing to pass, and matches no segment.
    let deleting = |i: usize| if source[i].is_segment() { EDIT } else { 0 };
    let pairing = |i: usize, j: usize| {
        source[i].is_segment().then(|| change_cost(alphabet.parts(source[i]), target[j], inventory))
    };

    let mut cost: Vec<u64> = (0..width as u64).map(|insertions| insertions * EDIT).collect();
    for i in 0..source.len() {
        cost.push(cost[i * width] + deleting(i));
        for j in 0..target.len() {
            let (diagonal, above) = (cost[i * width + j], cost[i * width + j + 1]);
            let least = (above + deleting(i)).min(cost[cost.len() - 1] + EDIT);
            cost.push(pairing(i, j).map_or(least, |price| least.min(diagonal + price)));
        }
    }

    let mut pairs = vec![Pair::faithful(Symbol::WORD_EDGE)];
    let (mut i, mut j) = (source.len(), target.len());
    while i + j > 0 {
        let here = cost[i * width + j];
        let before = |j: usize| cost[(i - 1) * width + j];
        if i > 0
            && j > 0
            && pairing(i - 1, j - 1).is_some_and(|price| before(j - 1) + price == here)
        {
            (i, j) = (i - 1, j - 1);
            let traits = alphabet.parts(source[i]).traits;
            let output = alphabet.symbol(Parts { traits, ..target[j] });
            pairs.push(Pair::new(source[i], output));
        } else if i > 0 && before(j) + deleting(i - 1) == here {
            i -= 1;
            let is_segment = source[i].is_segment();
            pairs.push(if is_segment {
                Pair::deleted(source[i])
            } else {
                Pair::faithful(source[i])
            });
        } else {
            j -= 1;
            pairs.push(Pair::inserted(alphabet.symbol(target[j])));
        }
    }
    pairs.push(Pair::faithful(Symbol::WORD_EDGE));
    pairs.reverse();
    let (mut origins, mut index) =
        (faithful.origins.iter(), faithful.origins.get(1).map_or(0, |it| it.index));
    for pair in &mut pairs {
        let own = (pair.input != Symbol::NOTHING).then(|| origins.next()).flatten();
        pair.origin = own.copied().unwrap_or(Origin { index, ..Origin::PLAIN });
        index = if pair.input.is_segment() { pair.origin.index } else { index };
    }
    (cost[cost.len() - 1], with_own_edges(pairs, output))
}

fn change_cost(from: Parts, to: Parts, inventory: &Inventory) -> u64 {
    let rows = inventory.chart.get(from.segment).zip(inventory.chart.get(to.segment));
    let features = rows.map_or(0, |(a, b)| a.iter().zip(b).filter(|(a, b)| a != b).count());
    u64::from(from.segment != to.segment) * EDIT
        + features as u64
        + u64::from(from.stress != to.stress)
}

/// An aligned output with any `+` that it was written with, in place of the input's.
pub fn with_own_edges(pairs: Vec<Pair>, output: &[Symbol]) -> Form {
    const EDGE: Symbol = Symbol::MORPHEME_EDGE;
    if !output.contains(&EDGE) {
        return pairs.into_iter().collect();
    }
    let (mut form, mut typed) = (Form::default(), output.iter().peekable());
    for pair in pairs {
        match pair.output {
            EDGE if typed.next_if_eq(&&EDGE).is_none() => form.extend([Pair::deleted(EDGE)]),
            EDGE | Symbol::NOTHING => form.extend([pair]),
            _ => {
                let edges = typed.by_ref().take_while(|&&symbol| symbol == EDGE);
                form.extend(edges.map(|_| Pair::inserted(EDGE)).chain([pair]));
            }
        }
    }
    form
}
