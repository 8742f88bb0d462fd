//! The surface allomorphs of named morphemes, from whole words.
//!
//! Each word is cut so that every piece is as like its morpheme's pieces in other words as may be.
//! The first cuts go by what a piece shares with those words as wholes.

use std::ops::Range;

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::error::excerpt;
use crate::generate::NULL;
use crate::grammar::Grammar;
use crate::segments::{Form, Inventory, Symbol};
use crate::{Control, Result, invalid, too_large};

/// A piece is compared with those of so many other words.
const COMPARED: usize = 12;
const MAX_ROUNDS: usize = 20;
const MAX_MORPHEMES: usize = 12;
const MAX_SEGMENTS: usize = 60;

struct Word<'a> {
    morphemes: &'a [usize],
    segments: Vec<Symbol>,
    pieces: Vec<Range<usize>>,
    /// Whether its output was written with `+` between its morphemes.
    is_cut: bool,
}

/// For each word, given as the numbers of its morphemes and its output, the form of each morpheme.
pub fn surface_allomorphs(
    grammar: &Grammar,
    rows: &[(Vec<usize>, &str)],
    control: &Control,
) -> Result<Vec<Vec<String>>> {
    let morphology =
        &grammar.levels().last().map_or(grammar, |it| &it.grammar).generator().morphology;
    let (mut words, mut with_morpheme) =
        (Vec::new(), HashMap::<usize, Vec<(usize, usize)>>::default());
    for (morphemes, output) in rows {
        let word = morphology.read_output(output).and_then(|form| Word::new(morphemes, &form));
        for (at, &morpheme) in morphemes.iter().enumerate() {
            with_morpheme.entry(morpheme).or_default().push((words.len(), at));
        }
        words.push(word.map_err(|error| error.at(format!("the output '{}'", excerpt(output))))?);
    }
    let inventory = &*morphology.inventory;
    for round in 0..MAX_ROUNDS {
        let mut has_changed = false;
        for number in 0..words.len() {
            control.check("finding allomorphs", number, Some(words.len()))?;
            if words[number].is_cut {
                continue;
            }
            let others = |morpheme: &usize| {
                let all = &with_morpheme[morpheme];
                let some =
                    all.iter().step_by(all.len().div_ceil(COMPARED)).filter(|it| it.0 != number);
                let mut counts = IndexMap::<(&[Symbol], bool), f64>::new();
                for (word, at) in some.clone().map(|&(word, at)| (&words[word], at)) {
                    let is_whole = round == 0 && !word.is_cut;
                    let piece = if is_whole {
                        &word.segments
                    } else {
                        &word.segments[word.pieces[at].clone()]
                    };
                    *counts.entry((piece, is_whole)).or_default() +=
                        1.0 / some.clone().count() as f64;
                }
                counts
            };
            let others = Vec::from_iter(words[number].morphemes.iter().map(others));
            let pieces = words[number].cheapest_cut(|at, piece| {
                let cost = |(&(other, is_whole), share): (&(&[Symbol], bool), &f64)| match is_whole
                {
                    true => {
                        share * (2.0 * distance(inventory, piece, other, true) - piece.len() as f64)
                    }
                    false if round == 0 => {
                        share * (distance(inventory, piece, other, false) - piece.len() as f64)
                    }
                    false => share * distance(inventory, piece, other, false),
                };
                others[at].iter().map(cost).sum()
            });
            has_changed |= pieces != words[number].pieces;
            words[number].pieces = pieces;
        }
        if !has_changed {
            break;
        }
    }
    let write = |segments: &[Symbol]| match segments {
        [] => NULL.to_owned(),
        _ => morphology
            .write_output(&Form { output: segments.to_vec(), ..Form::default() }, &[], false)
            .replace(' ', ""),
    };
    Ok(words
        .iter()
        .map(|word| word.pieces.iter().map(|it| write(&word.segments[it.clone()])).collect())
        .collect())
}

impl<'a> Word<'a> {
    fn new(morphemes: &'a [usize], form: &[Symbol]) -> Result<Self> {
        let (mut segments, mut pieces) = (Vec::new(), Vec::new());
        for piece in form[1..form.len() - 1].split(|&it| it == Symbol::MORPHEME_EDGE) {
            pieces.push(segments.len()..segments.len() + piece.len());
            segments.extend(piece);
        }
        let is_cut = pieces.len() == morphemes.len();
        if !is_cut && pieces.len() > 1 {
            return Err(invalid!(
                "it has {} parts, but its input has {}",
                pieces.len(),
                morphemes.len()
            ));
        }
        if !is_cut && (segments.len() > MAX_SEGMENTS || morphemes.len() > MAX_MORPHEMES) {
            return Err(too_large!(
                "with over {MAX_SEGMENTS} segments or {MAX_MORPHEMES} morphemes, write + between them"
            ));
        }
        Ok(Self { morphemes, segments, pieces, is_cut })
    }

    /// `cost` takes a morpheme's position and a piece. Of equal cuts, the latest wins.
    fn cheapest_cut(&self, cost: impl Fn(usize, &[Symbol]) -> f64) -> Vec<Range<usize>> {
        let (length, count) = (self.segments.len(), self.morphemes.len());
        // By morphemes and segments so far: the least cost, and where the last piece starts.
        let mut best = vec![vec![(f64::INFINITY, 0); length + 1]; count + 1];
        best[0][0].0 = 0.0;
        for at in 0..count {
            for end in if at + 1 == count { length } else { 0 }..=length {
                for start in 0..=if at == 0 { 0 } else { end } {
                    // Other things being equal, a morpheme is heard.
                    let silence = if start == end { 0.01 } else { 0.0 };
                    let total = best[at][start].0 + cost(at, &self.segments[start..end]) + silence;
                    if total <= best[at + 1][end].0 + 1e-9 {
                        best[at + 1][end] = (total, start);
                    }
                }
            }
        }
        let (mut pieces, mut end) = (vec![0..0; count], length);
        for at in (0..count).rev() {
            pieces[at] = best[at + 1][end].1..end;
            end = pieces[at].start;
        }
        pieces
    }
}

/// The edit distance to `other` or, `within` it, to its nearest stretch.
fn distance(inventory: &Inventory, piece: &[Symbol], other: &[Symbol], within: bool) -> f64 {
    let mut row = Vec::from_iter((0..=other.len()).map(|at| if within { 0.0 } else { at as f64 }));
    for ours in piece {
        let mut diagonal = row[0];
        row[0] += 1.0;
        for (at, theirs) in other.iter().enumerate() {
            let paired = diagonal + substitution(inventory, *ours, *theirs);
            diagonal = row[at + 1];
            row[at + 1] = paired.min(diagonal + 1.0).min(row[at] + 1.0);
        }
    }
    if within { row.into_iter().fold(f64::INFINITY, f64::min) } else { row[other.len()] }
}

/// For like segments it is less than an insertion's 1, so that one that alternates stays with its
/// morpheme.
fn substitution(inventory: &Inventory, one: Symbol, other: Symbol) -> f64 {
    if one == other {
        return 0.0;
    }
    let features = |it| inventory.chart.get(inventory.alphabet.parts(it).segment);
    features(one).zip(features(other)).map_or(0.7, |(ours, theirs)| {
        let differences = ours.iter().zip(theirs).filter(|(a, b)| a != b).count();
        (0.25 + 0.15 * differences as f64).min(1.5)
    })
}
