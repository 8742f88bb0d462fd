//! `gen.base`: correspondence with the output of a simpler word (Benua 1997).
//!
//! Two segments correspond if they come from one segment of the input, or are inserted in one gap.
//! Each segment of the base is written into a path as soon as no later output could correspond to
//! it, so a path need remember only those that are out of order.

use std::ops::Range;

use super::{Generator, Graph, Input, Morpheme, Move};
use crate::notation::Relation;
use crate::segments::{Correspondent, Form, Link, Origin, Pair, Role, Symbol};
use crate::{Result, too_large};

const RELATION: Relation = Relation::OutputOutput;
/// A set of the base's segments and edges is the bits of a `u128`.
const MAX_BASE: usize = 127;

/// The morpheme that a word has and its base lacks.
#[derive(Clone, Debug)]
pub struct Affix {
    /// Counting from 1, as [`Origin`] does.
    number: u8,
    /// Those of all its allomorphs.
    positions: Range<u16>,
    /// If it starts the word, the last position of each allomorph. The base's first gap follows.
    junctions: Vec<u16>,
}

#[derive(Debug)]
pub struct OutputBase {
    affix: Affix,
    items: Vec<Item>,
    /// Whether data gave it, and not the grammar.
    pub is_observed: bool,
}

/// A segment of the base, or a `+`.
#[derive(Debug)]
struct Item {
    own: Correspondent,
    link: Link,
    source: Option<Source>,
}

/// Where an output segment comes from, by positions in the longer word's input.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    /// The second is 0, except in a merger.
    Segments([u16; 2]),
    /// The gap after a position, and how many were inserted there before it.
    Gap(u16, u16),
}

/// What a path has read of its input. All paths to a node have read the same.
#[derive(Clone, Copy, Default)]
struct Reading {
    /// The last position.
    gap: u16,
    /// The first segment of a merger that is under way.
    absorbed: u16,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    node: u32,
    /// How many items of the base are written.
    written: u8,
    /// The arc that waits for them.
    arc: Option<u32>,
    /// How many segments this gap has been given.
    inserted: u16,
    /// The later items that have a correspondent, and those that have two.
    once: u128,
    twice: u128,
}

impl Reading {
    /// Moves past a pair, and gives the source of its output.
    fn read(&mut self, pair: Pair, inserted: u16) -> Option<Source> {
        let Origin { link, position, .. } = pair.origin;
        let is_inserted = link == Link::Plain && pair.input == Symbol::NOTHING;
        if pair.input.is_segment() && link != Link::WentRight {
            self.gap = position;
        }
        match link {
            Link::Absorbed => self.absorbed = position,
            Link::Unrelated => {}
            _ if !pair.output.is_segment() => {}
            _ if is_inserted => return Some(Source::Gap(self.gap, inserted)),
            _ => return Some(Source::Segments([position, std::mem::take(&mut self.absorbed)])),
        }
        None
    }
}

/// How many segments the gap has been given after a pair.
fn inserted_after(inserted: u16, pair: Pair, source: Option<Source>) -> u16 {
    match source {
        Some(Source::Gap(..)) => inserted + 1,
        _ if pair.input.is_segment() => 0,
        _ => inserted,
    }
}

impl Generator {
    /// The input of a word's base, if it has one: the word without its outermost tagged morpheme.
    pub fn base_input(&self, input: &Input) -> Option<(Input, Affix)> {
        let (count, copy) = (input.morphemes.len(), self.reduplication.as_ref());
        let tags = |at: usize| {
            input.tags[at] | copy.filter(|it| it.is(&input.morphemes[at])).map_or(0, |it| it.tag)
        };
        let tagged = (0..count).rev().filter(|&at| count > 1 && tags(at) & self.base_tags != 0);
        let affix = tagged.min_by_key(|&at| at.min(count - 1 - at))?;

        let mut base = Input::default();
        base.text.clone_from(&input.text);
        for at in (0..count).filter(|&at| at != affix) {
            let mut morpheme = input.morphemes[at].clone();
            if let Morpheme::Written { segments, .. } = &mut morpheme {
                let start = base.segments.len();
                base.segments.extend_from_slice(&input.segments[segments.clone()]);
                *segments = start..base.segments.len();
            }
            base.morphemes.push(morpheme);
            base.tags.push(input.tags[at]);
        }
        if copy.is_some_and(|copy| base.morphemes.iter().all(|it| copy.is(it))) {
            return None;
        }
        let allomorphs = &self.positions(input)[affix];
        let positions = allomorphs.first()?.start..allomorphs.last()?.end;
        let prefixes = allomorphs.iter().filter(|it| affix == 0 && !it.is_empty());
        let junctions = prefixes.map(|it| it.end - 1).collect();
        Some((base, Affix { number: affix as u8 + 1, positions, junctions }))
    }

    /// Of the paths of a graph, the first with the fewest edits.
    pub fn most_faithful(&self, graph: &Graph) -> Form {
        let cheapest = graph.cheapest(|pair| self.cost(pair));
        let (graph, mut path) = (cheapest.as_ref().unwrap_or(graph), Vec::new());
        graph.complete(&mut path);
        graph.form(&path)
    }
}

impl OutputBase {
    /// `form` is a candidate for the input that came with `affix`.
    pub fn new(form: &Form, affix: Affix, is_observed: bool) -> Result<Self> {
        let (mut reading, mut inserted, mut morpheme) = (Reading::default(), 0, 0);
        let mut items = Vec::new();
        for mut pair in form.pairs() {
            let Origin { position, morphemes: [own, _], link, .. } = &mut pair.origin;
            *position +=
                if *position >= affix.positions.start { affix.positions.len() as u16 } else { 0 };
            morpheme = if *own > 0 { *own } else { morpheme.max(1) };
            let (link, source) = (*link, reading.read(pair, inserted));
            inserted = inserted_after(inserted, pair, source);
            if source.is_some() || pair.output == Symbol::MORPHEME_EDGE {
                let own = Correspondent::new(RELATION, Role::Kept, pair.output);
                items.push(Item { own: own.at(source.map_or(0, |_| morpheme), 0), link, source });
            }
        }
        if items.len() > MAX_BASE {
            let count = items.len();
            return Err(too_large!("gen.base allows a base {MAX_BASE} segments, not {count}"));
        }
        if let Some(first) = items.iter_mut().find(|it| it.source.is_some()) {
            first.own.ends |= Origin::FIRST;
        }
        if let Some(last) = items.iter_mut().rfind(|it| it.source.is_some()) {
            last.own.ends |= Origin::LAST;
        }
        Ok(Self { affix, items, is_observed })
    }

    /// Whether an output is part of the affix. An inserted one joins the morpheme before it.
    fn ignores(&self, source: Source) -> bool {
        let Affix { number, positions, junctions } = &self.affix;
        match source {
            Source::Segments(both) => both.iter().all(|it| *it == 0 || positions.contains(it)),
            Source::Gap(0, _) => *number == 1 && !junctions.is_empty(),
            Source::Gap(after, _) => positions.contains(&after),
        }
    }

    /// The items that an output corresponds to.
    fn matches(&self, source: Option<Source>, link: Link) -> impl Iterator<Item = usize> {
        let source = match source {
            Some(Source::Gap(after, count)) if self.affix.junctions.contains(&after) => {
                Some(Source::Gap(0, count))
            }
            other => other.filter(|&it| !self.ignores(it)),
        };
        let is_half = |link| matches!(link, Link::Split | Link::Copy);
        let fits = move |item: &Item| match source.zip(item.source) {
            // Where both words split a segment, each half has its own correspondent.
            _ if is_half(link) && is_half(item.link) && link != item.link => false,
            Some((Source::Segments(ours), Source::Segments(theirs))) => {
                ours.iter().any(|it| *it > 0 && theirs.contains(it))
            }
            both => both.is_some_and(|(ours, theirs)| ours == theirs),
        };
        (0..self.items.len()).filter(move |&at| fits(&self.items[at]))
    }

    /// The same paths, each aligned with the base.
    pub(super) fn align(&self, graph: &Graph) -> Option<Graph> {
        let mut readings = vec![Reading::default(); graph.end() + 1];
        for node in 0..graph.end() {
            for arc in graph.arcs(node) {
                let mut reading = readings[node];
                reading.read(graph.moves()[arc].pair, 0);
                readings[graph.target(arc)] = reading;
            }
        }
        // By node, the first item that some output from there on may correspond to.
        let mut open = vec![self.items.len(); graph.end() + 1];
        for node in (0..graph.end()).rev() {
            for arc in graph.arcs(node) {
                let pair = graph.moves()[arc].pair;
                let source = { readings[node] }.read(pair, 0);
                let own = self.matches(source, pair.origin.link).next().unwrap_or(usize::MAX);
                open[node] = open[node].min(own).min(open[graph.target(arc)]);
            }
        }
        Graph::explore(Place::default(), |place, emit| {
            let node = place.node as usize;
            for arc in place.arc.map_or(graph.arcs(node), |arc| arc as usize..arc as usize + 1) {
                let (step, target) = (graph.moves()[arc], graph.target(arc));
                let source = { readings[node] }.read(step.pair, place.inserted);
                let mut matches = self.matches(source, step.pair.origin.link);
                let matches = [matches.next(), matches.next()];
                let due = matches[0].map_or(open[target], |first| first.min(open[target]));
                if node > 0 && usize::from(place.written) < due {
                    let (pair, next) = self.write_item(place);
                    emit(
                        Move::new(pair, step.source),
                        Some(Place { arc: Some(arc as u32), ..next }),
                    );
                    continue;
                }
                let inserted = inserted_after(place.inserted, step.pair, source);
                let mut next = Place { node: target as u32, arc: None, inserted, ..place };
                let pair = match (source, matches) {
                    _ if step.pair.output == Symbol::WORD_EDGE => step.pair.entering(RELATION),
                    (_, [Some(first), second]) => {
                        let own =
                            self.correspond((first, second), step.pair, open[target], &mut next);
                        step.pair.with_correspondent(own)
                    }
                    (Some(source), _) if !self.ignores(source) => step.pair.with_correspondent(
                        Correspondent::new(RELATION, Role::Added, Symbol::NOTHING),
                    ),
                    _ => step.pair,
                };
                emit(Move { pair, ..step }, (target != graph.end()).then_some(next));
            }
        })
    }

    /// The next item on a pair of its own.
    fn write_item(&self, place: Place) -> (Pair, Place) {
        let (item, bit) = (&self.items[usize::from(place.written)], 1 << place.written);
        let role = match () {
            () if place.twice & bit != 0 => Role::Split,
            () if place.once & bit != 0 || item.source.is_none() => Role::Kept,
            () => Role::Lost,
        };
        let (once, twice) = (place.once & !bit, place.twice & !bit);
        (
            item.own.with_role(role).alone(),
            Place { written: place.written + 1, once, twice, ..place },
        )
    }

    /// What an output is to its one or two items. `open` is the first that a later one may have.
    fn correspond(
        &self,
        (first, second): (usize, Option<usize>),
        pair: Pair,
        open: usize,
        place: &mut Place,
    ) -> Correspondent {
        let (own, has_output) = (self.items[first].own, |at: usize| place.once >> at & 1 == 1);
        // Either word may be the one that swapped. A morpheme that has moved passes others freely.
        let swaps = |link| matches!(link, Link::WentLeft | Link::WentRight);
        let has_swapped = swaps(pair.origin.link) || swaps(self.items[first].link);
        let is_swapped = has_swapped && (first + 1..self.items.len()).any(has_output);
        let is_next = first == usize::from(place.written) && first < open && !has_output(first);
        if is_next && !is_swapped && second.is_none() {
            place.written += 1;
            return own.with_role(Role::Paired);
        }
        let bits = (1 << first) | second.map_or(0, |at| 1_u128 << at);
        place.twice |= place.once & bits;
        place.once |= bits;
        match second.map(|at| self.items[at].own) {
            Some(second) => own.merged_with(second.source).at(own.morpheme, own.ends | second.ends),
            None => own.with_role(if is_swapped { Role::Swapped } else { Role::Moved }),
        }
    }
}
