//! From aligned pairs to the changes of `gen.rewrite`.

use std::cmp::Reverse;

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};

use super::{Base, Settings};
use crate::generate::{Aligner, MAX_EDITS_PER_CHANGE, Rewrites, Scratch};
use crate::notation::Typed;
use crate::segments::{Classes, Symbol};
use crate::{Control, Result};

type Map<K, V> = IndexMap<K, V, FixedState>;

/// A change with fewer pairs may owe its being to an ambiguous alignment.
const RARE: f64 = 10.0;
/// An infix that is this common, at three depths, may stand anywhere.
const MOBILE: usize = 20;

/// Where one pair has an edit.
#[derive(Clone, Copy)]
struct Occurrence {
    /// Which old and new segments it has.
    kind: usize,
    /// On the left and on the right.
    vowels: [usize; 2],
    is_at_edge: [bool; 2],
    is_next_to_vowel: [bool; 2],
}

/// How the places of one kind of edit are told, inside the word.
struct Anchor {
    /// The side whose vowels are counted.
    side: Option<usize>,
    is_next_to_vowel: [bool; 2],
}

pub struct Writer<'a> {
    pub classes: &'a Classes<'a>,
    pub vowel: &'a str,
    pub consonant: &'a str,
}

impl Writer<'_> {
    pub fn segments(&self, symbols: &[Symbol]) -> String {
        let inventory = self.classes.inventory;
        let name = |&it: &Symbol| inventory.segment_name(inventory.alphabet.parts(it).segment);
        if symbols.is_empty() {
            "∅".into()
        } else {
            Vec::from_iter(symbols.iter().map(name)).join(" ")
        }
    }

    /// `sides` are read outwards.
    pub fn context(sides: [Vec<String>; 2]) -> String {
        let [mut terms, right] = sides;
        if terms.is_empty() && right.is_empty() {
            return String::new();
        }
        terms.reverse();
        terms.push("_".into());
        terms.extend(right);
        format!(" / {}", terms.join(" "))
    }

    fn place(&self, at: &Occurrence, anchor: &Anchor, is_vocalic: bool) -> String {
        let (mut sides, gap) = ([Vec::new(), Vec::new()], format!("{}*", self.consonant));
        if let Some(side) = [1, 0].into_iter().find(|&it| at.is_at_edge[it] && !is_vocalic) {
            sides[side].push("#".to_owned());
            return Self::context(sides);
        }
        for (side, terms) in sides.iter_mut().enumerate() {
            let is_adjacent = anchor.is_next_to_vowel[side] && !is_vocalic;
            if anchor.side == Some(side) {
                terms.extend((0..at.vowels[side]).flat_map(|_| [gap.clone(), self.vowel.into()]));
                terms.extend([gap.clone(), "#".to_owned()]);
                terms.drain(..usize::from(is_adjacent));
            } else if is_adjacent {
                terms.push(self.vowel.to_owned());
            }
        }
        Self::context(sides)
    }

    pub fn compile(&self, changes: &[String]) -> Result<Rewrites> {
        let typed = Vec::from_iter(changes.iter().map(|it| Typed::whole(it)));
        Rewrites::new(&typed, self.classes).map_err(|fault| crate::invalid!("{}", fault.cause))
    }
}

/// The side from which the edits are at the most uniform depth, and by how much.
fn uniformity(occurrences: &[&Occurrence]) -> [(usize, usize); 2] {
    [0, 1].map(|side| {
        let mut counts = Map::<usize, usize>::default();
        occurrences.iter().for_each(|it| *counts.entry(it.vowels[side]).or_default() += 1);
        (counts.values().map(|n| n * n).sum(), counts.len())
    })
}

/// The changes, the most frequent first, and the pairs that could not be aligned.
pub fn find(
    bases: &[Base],
    writer: &Writer,
    settings: &Settings,
    control: &Control,
) -> Result<(Vec<String>, Vec<usize>)> {
    let mut aligner = Aligner::new(writer.classes.inventory);
    let (mut kinds, mut pairs) = (IndexSet::<_, FixedState>::default(), Vec::new());
    for (done, base) in bases.iter().enumerate() {
        control.check("aligning", done, Some(bases.len()))?;
        for form in &base.forms {
            let (word, mut edits, mut changed) = (&base.word[..], Vec::new(), 0);
            for (old, new) in aligner.differences(word, &form.output) {
                let vowels =
                    |part: &[Symbol]| part.iter().filter(|&&it| aligner.is_vowel(it)).count();
                let sides = [&word[..old.start], &word[old.end..]];
                changed += old.len();
                edits.push(Occurrence {
                    kind: kinds.insert_full((&word[old], &form.output[new])).0,
                    vowels: sides.map(vowels),
                    is_at_edge: sides.map(<[_]>::is_empty),
                    is_next_to_vowel: [sides[0].last(), sides[1].first()]
                        .map(|it| it.is_some_and(|&it| aligner.is_vowel(it))),
                });
            }
            pairs.push((base, form, edits, changed == word.len()));
        }
    }

    let is_vocalic = Vec::from_iter(kinds.iter().map(|(old, new)| {
        !old.is_empty() && !new.is_empty() && old.iter().chain(*new).all(|&it| aligner.is_vowel(it))
    }));
    let mut inner = vec![Vec::new(); kinds.len()];
    for edit in pairs.iter().flat_map(|pair| &pair.2) {
        if is_vocalic[edit.kind] || edit.is_at_edge == [false; 2] {
            inner[edit.kind].push(edit);
        }
    }
    let replacing = (0..kinds.len()).filter(|&kind| !kinds[kind].0.is_empty());
    let [left, right] = uniformity(&Vec::from_iter(replacing.flat_map(|it| inner[it].clone())));
    let usual = usize::from(right.0 >= left.0);
    let anchors = Vec::from_iter(inner.iter().zip(&kinds).map(|(own, (old, _))| {
        let sides = uniformity(own);
        let is_other =
            sides[1 - usual].0 > sides[usual].0 * 3 / 2 + 4 * usize::from(!old.is_empty());
        let side = if is_other { 1 - usual } else { usual };
        let is_mobile = old.is_empty() && own.len() >= MOBILE && sides[side].1 >= 3;
        let is_next_to_vowel = [0, 1].map(|side| own.iter().all(|it| it.is_next_to_vowel[side]));
        Anchor { side: (!is_mobile).then_some(side), is_next_to_vowel }
    }));

    // Each edit's text, and whether it changes the stem.
    let (mut edits, mut numbers) = (Map::<String, bool>::default(), Map::default());
    let mut changes = Map::<Vec<usize>, (f64, Vec<usize>)>::default();
    for (pair, (_, form, own, _)) in pairs.iter().enumerate() {
        let mut number = |at: &Occurrence| {
            let depth = anchors[at.kind].side.map(|side| at.vowels[side]);
            *numbers.entry((at.kind, depth, at.is_at_edge)).or_insert_with(|| {
                let ((old, new), is_vocalic) = (kinds[at.kind], is_vocalic[at.kind]);
                let place = writer.place(at, &anchors[at.kind], is_vocalic);
                let is_small = old.len() == 1 && new.len() <= 1;
                let is_inside = !old.is_empty() && at.is_at_edge == [false; 2];
                let text = format!("{} > {}{place}", writer.segments(old), writer.segments(new));
                edits.insert_full(text, is_vocalic || is_small || is_inside).0
            })
        };
        let change = changes.entry(own.iter().map(&mut number).collect()).or_default();
        change.0 += form.weight;
        change.1.push(pair);
    }
    let mut unaligned = Vec::new();
    changes.retain(|change, (_, own)| {
        let is_suppletive = own.len() == 1 && pairs[own[0]].3;
        let is_deep = |edit: &usize| edits.get_index(*edit).is_some_and(|it| it.0.len() > 120);
        let is_kept =
            !is_suppletive && change.len() <= MAX_EDITS_PER_CHANGE && !change.iter().any(is_deep);
        unaligned.extend(own.iter().filter(|_| !is_kept).map(|&pair| pairs[pair].1.row));
        is_kept
    });
    changes.sort_by(|a, one, b, other| other.0.total_cmp(&one.0).then(a.len().cmp(&b.len())));
    changes.truncate(settings.max_changes);

    let write = |change: &Vec<usize>| {
        let texts = change.iter().filter_map(|&it| edits.get_index(it)).map(|it| it.0.as_str());
        if change.is_empty() { "∅ > ∅".to_owned() } else { Vec::from_iter(texts).join(" ; ") }
    };
    let rewrites = writer.compile(&Vec::from_iter(changes.keys().map(write)))?;
    let (mut is_needed, mut scratch) = (Vec::new(), Scratch::default());
    for (number, (weight, own)) in changes.values().enumerate() {
        let mut is_first = *weight >= RARE;
        for &(base, form, ..) in own.iter().map(|&pair| &pairs[pair]) {
            if !is_first {
                rewrites.apply(&base.word, &mut scratch, |change, _, output| {
                    is_first |= change == Some(number) && output == form.output;
                })?;
            }
        }
        is_needed.push(is_first);
    }
    let mut is_needed = is_needed.into_iter();
    changes.retain(|_, _| is_needed.next() == Some(true));
    let combined = combinations(&changes, |edit| edits[edit], settings.combinations);
    unaligned.sort_unstable();
    Ok((changes.keys().chain(&combined).map(write).collect(), unaligned))
}

/// The likeliest unseen pairings of a change in the stem with affixes that go with several such.
fn combinations(
    changes: &Map<Vec<usize>, (f64, Vec<usize>)>,
    is_in_stem: impl Fn(usize) -> bool,
    most: usize,
) -> Vec<Vec<usize>> {
    let (mut stems, mut affixes) = (Map::<_, usize>::default(), Map::<_, usize>::default());
    let mut seen = IndexSet::<_, FixedState>::default();
    for (change, (_, pairs)) in changes {
        let (stem, affix): (Vec<_>, Vec<_>) = change.iter().partition(|&&it| is_in_stem(it));
        if !stem.is_empty() && seen.insert((stem.clone(), affix.clone())) {
            *stems.entry(stem).or_default() += pairs.len();
            *affixes.entry(affix).or_default() += 1;
        }
    }
    let mut unseen = Vec::new();
    for (affix, partners) in affixes.iter().filter(|it| *it.1 >= 2) {
        for (stem, count) in &stems {
            if stem.len() + affix.len() <= MAX_EDITS_PER_CHANGE
                && !seen.contains(&(stem.clone(), affix.clone()))
            {
                unseen.push((Reverse(count * partners), [&stem[..], affix].concat()));
            }
        }
    }
    unseen.sort();
    unseen.into_iter().take(most).map(|it| it.1).collect()
}
