//! `gen.tones`: every way to link the tones to the bearers, without crossing (Goldsmith 1976).
//!
//! A tone has a pair of its own, just before its first bearer. One that has no bearer stands just
//! before the next tone that has, or at the end, so that each candidate has one path.

use std::ops::Range;

use super::graph::Emit;
use super::{Candidate, Generator, Graph, Input, Move};
use crate::notation::{Gen, Parsed, Relation, Text, Typed};
use crate::segments::{
    Classes, Correspondent, Form, Link, MAX_LINKS, Pair, Symbol, SymbolSet, ToneLink, ToneLinks,
    ToneTier,
};
use crate::{Result, invalid, too_large};

/// A set of an input's tones and edges is the bits of a `u128`.
const MAX_TONES: usize = 127;

#[derive(Debug)]
pub struct Tones {
    bearers: SymbolSet,
    /// By segment: whether, in an input, it parts two like tones unless it has them too.
    is_vowel: Vec<bool>,
    insertions: Vec<Symbol>,
    deletions: SymbolSet,
    /// Whether adding or removing a link and deleting a tone are edits too, as in a serial step.
    counts_links: bool,
    /// The most edits, if any are spent on tones.
    limit: Option<u16>,
}

/// The tier of one faithful form.
#[derive(Clone, Debug, Default)]
pub struct InputTones {
    /// Tones, and the `+` between morphemes.
    pub symbols: Vec<Symbol>,
    /// By the position of a segment, the tones that it is linked to.
    linked: Vec<u128>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    node: u32,
    /// How many of the input's tones and edges are passed.
    passed: u8,
    edits: u16,
    /// The links of the next bearer so far. Each has its tone's place in the input, counting from 1.
    links: [(ToneLink, u8); MAX_LINKS],
    count: u8,
    last: Last,
    /// A deletion here would only repeat the candidate that deletes first.
    follows_insertion: bool,
    /// If links are counted, the tones to delete. They are chosen at the start, since their links go
    /// at no further cost.
    deleted: u128,
    /// The input's links to the first half of a merger or a split, that the second may keep.
    carried: u128,
}

/// What was written last.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Last {
    #[default]
    Segment,
    LinkedTone,
    /// A tone without a bearer, or an edge of the tier.
    Other,
}

impl Tones {
    pub fn new(source: &str, keys: &Gen, classes: &Classes) -> Parsed<Option<Self>> {
        let Some(tier) = &classes.tones else { return Ok(None) };
        let tones = |terms: &Option<Text>| match terms {
            Some(terms) => Ok(classes.segments_and_tones(Typed::within(source, terms))?.1),
            None => Ok(SymbolSet::new()),
        };
        let (inserted, alphabet) = (tones(&keys.insert)?, tier.inventory.alphabet);
        let vowels =
            classes.segments(Typed::whole("V")).unwrap_or_else(|_| classes.syllables.clone());
        let edits = keys.edits.as_ref().map(|it| *it.get_ref());
        Ok(Some(Self {
            bearers: classes.syllables.clone(),
            is_vowel: classes
                .inventory
                .alphabet
                .plain()
                .map(|it| vowels.contains(it.index()))
                .collect(),
            insertions: alphabet.plain().filter(|it| inserted.contains(it.index())).collect(),
            deletions: tones(&keys.delete)?,
            counts_links: keys.is_serial(),
            limit: match keys.is_serial() {
                true => edits.or(Some(1)),
                false => edits.filter(|_| !inserted.is_clear()),
            },
        }))
    }
}

impl InputTones {
    pub fn link(&mut self, position: u16, tone: usize) {
        let position = usize::from(position);
        self.linked.resize(self.linked.len().max(position + 1), 0);
        // Too many tones are refused before any is used.
        self.linked[position] |= 1_u128.checked_shl(tone as u32).unwrap_or(0);
    }

    fn linked_to(&self, position: u16) -> u128 {
        self.linked.get(usize::from(position)).copied().unwrap_or(0)
    }

    /// Each link's position and tone.
    pub fn links(&self) -> impl Iterator<Item = (u16, u16)> {
        let tones = || 0..self.symbols.len().min(MAX_TONES) as u16;
        let of_position = move |(position, &all): (u16, &u128)| {
            tones().filter(move |tone| all >> tone & 1 == 1).map(move |tone| (position, tone))
        };
        (0..).zip(&self.linked).flat_map(of_position)
    }

    /// The same, once the segments of its form have the positions from 1 on.
    pub fn renumbered(&self, form: &Form) -> Self {
        let segments = form.pairs().filter(|it| it.output.is_segment());
        let linked =
            std::iter::once(0).chain(segments.map(|it| self.linked_to(it.origin.position)));
        Self { symbols: self.symbols.clone(), linked: linked.collect() }
    }

    /// The tones of an output, whose segments have the positions from 1 on.
    pub(super) fn of_form(form: &Form, tier: &ToneTier) -> Self {
        let (mut tones, mut position) = (Self::default(), 0);
        // The linked tones, and how many of them have met their first bearer.
        let (mut linked, mut begun) = (Vec::new(), 0_usize);
        for pair in form.pairs() {
            let own = pair.origin.correspondent;
            if own.is_in(Relation::Tones) && own.second != Symbol::NOTHING {
                linked.extend(tier.is_linked(own.second).then_some(tones.symbols.len()));
                tones.symbols.push(own.second);
            }
            position += u16::from(pair.output.is_segment());
            for link in pair.origin.tones.iter() {
                begun += usize::from(link.is(ToneLink::FIRST));
                linked[..begun].last().into_iter().for_each(|&tone| tones.link(position, tone));
            }
        }
        tones
    }
}

impl Generator {
    /// The tones of an input with some allomorphs. Like marks on successive vowels of a morpheme are
    /// one tone.
    pub(super) fn input_tones(
        &self,
        input: &Input,
        choices: &[usize],
        positions: &[Vec<Range<u16>>],
    ) -> InputTones {
        let (mut tones, alphabet) = (InputTones::default(), self.alphabet());
        let Some((stage, tier)) = self.tones.as_ref().zip(self.tier()) else { return tones };
        for (at, &choice) in choices.iter().enumerate() {
            tones.symbols.extend((at > 0).then_some(Symbol::MORPHEME_EDGE));
            let tags = input.tags.get(at).copied().unwrap_or(0);
            let (mut position, mut open, mut is_floating) =
                (positions[at][choice].start, None, false);
            for &symbol in self.morphology.realize(input, at, choice).1 {
                let parts = alphabet.parts(symbol);
                let Some(melody) = tier.melodies.get(usize::from(parts.traits & alphabet.melody))
                else {
                    is_floating = true;
                    continue;
                };
                if std::mem::take(&mut is_floating) {
                    tones
                        .symbols
                        .extend(melody.iter().map(|&tone| tier.symbol(tone, tags, alphabet)));
                    open = None;
                    continue;
                }
                for &tone in melody {
                    if open.replace(tone) != Some(tone) {
                        tones.symbols.push(tier.linked(tier.symbol(tone, tags, alphabet), true));
                    }
                    tones.link(position, tones.symbols.len() - 1);
                }
                open = open.filter(|_| !(melody.is_empty() && stage.is_vowel[parts.segment]));
                position += 1;
            }
        }
        tones
    }

    /// Each path of a graph, with each way to link its tones.
    pub(super) fn associate(&self, graph: Graph, sources: &[Candidate]) -> Result<Graph> {
        let Some((stage, tier)) = self.tones.as_ref().zip(self.tier()) else { return Ok(graph) };
        let most = sources.iter().map(|it| it.tones.symbols.len()).max().unwrap_or(0);
        if most > MAX_TONES {
            return Err(too_large!("gen.tones allows a word {MAX_TONES} tones, not {most}"));
        }
        let limit = stage.limit;
        // A bearer's tones are each the input's next, a later one, or inserted.
        let choices = (1 + stage.insertions.len() + most.min(3)).pow(2) * 4;
        let layers = limit.map_or(1, |limit| usize::from(limit) + 1);
        let bearers =
            graph.moves().iter().filter(|it| stage.bearers.contains(it.pair.output.index()));
        let size = graph.moves().len() * (1 + stage.insertions.len()) + bearers.count() * choices;
        let deletions = limit.filter(|_| stage.counts_links && !stage.deletions.is_clear());
        let sets =
            deletions.map_or(0.0, |it| (most as f64).powi(it.into()).min((most as f64).exp2()));
        self.check_arcs(size as f64 * (((1 + most) * layers) as f64 + sets))?;

        let linked = Graph::explore(Place::default(), |place, emit| {
            let node = place.node as usize;
            let exits = || graph.exits(node);
            let source = graph.source_at(node);
            let input = &sources[source as usize].tones;
            let mut linker = Linker { generator: self, stage, tier, input, source, limit, emit };
            for (step, target) in exits() {
                if node == 0 {
                    linker.input = &sources[step.source as usize].tones;
                    linker.start(step, target, place, 0);
                } else {
                    linker.segment(step, target, place);
                }
            }
            let has_bearer = exits().any(|it| stage.bearers.contains(it.0.pair.output.index()));
            if has_bearer || exits().any(|it| it.1.is_none()) {
                linker.tones(place, has_bearer);
            }
        });
        linked.ok_or_else(|| invalid!("it has no candidates"))
    }
}

/// The moves from one place.
struct Linker<'a, 'e> {
    generator: &'a Generator,
    stage: &'a Tones,
    tier: &'a ToneTier,
    input: &'a InputTones,
    source: u32,
    /// The most edits, if any are spent on tones.
    limit: Option<u16>,
    emit: &'a mut Emit<'e, Place>,
}

impl Linker<'_, '_> {
    fn take(&mut self, step: Move, cost: u32, to: Place, target: Option<usize>) {
        let edits = self.limit.map_or(0, |_| to.edits + cost as u16);
        if self.limit.is_none_or(|limit| edits <= limit) {
            let to = Place { node: target.unwrap_or(0) as u32, edits, ..to };
            (self.emit)(step, target.and(Some(to)));
        }
    }

    fn write(&mut self, (input, output): (Symbol, Symbol), cost: u32, to: Place) {
        let step = Move::new(Correspondent::of_tone(input, output).alone(), self.source);
        self.take(step, cost, to, Some(to.node as usize));
    }

    /// The start of the word, with each further choice of tones to delete, from one on.
    fn start(&mut self, step: Move, target: Option<usize>, place: Place, first: usize) {
        self.segment(step, target, place);
        let (input, may_delete) =
            (self.input, self.stage.counts_links && Some(place.edits) < self.limit);
        for at in (first..input.symbols.len()).filter(|_| may_delete) {
            if self.stage.deletions.contains(input.symbols[at].index()) {
                let place =
                    Place { edits: place.edits + 1, deleted: place.deleted | 1 << at, ..place };
                self.start(step, target, place, at + 1);
            }
        }
    }

    /// The input's next tone or edge, or an inserted tone.
    fn tones(&mut self, place: Place, has_bearer: bool) {
        let (stage, passed) = (self.stage, usize::from(place.passed));
        let next = Place { passed: place.passed + 1, last: Last::Other, ..place };
        match self.input.symbols.get(passed) {
            Some(&edge @ Symbol::MORPHEME_EDGE) => self.write((edge, edge), 0, next),
            Some(&tone) => {
                let kept = Place { follows_insertion: false, ..next };
                let is_chosen = place.deleted >> passed & 1 == 1;
                if !is_chosen {
                    self.keep((tone, tone), next.passed, kept, has_bearer);
                }
                let is_free = !stage.counts_links && stage.deletions.contains(tone.index());
                if (is_chosen || is_free) && !place.follows_insertion {
                    self.write((tone, Symbol::NOTHING), 0, next);
                }
            }
            None => {}
        }
        // An insertion joins the morpheme before it.
        if self.input.symbols[..passed].last() != Some(&Symbol::MORPHEME_EDGE) {
            let next = Place {
                follows_insertion: !stage.deletions.is_clear(),
                last: Last::Other,
                ..place
            };
            for &tone in &stage.insertions {
                self.keep((Symbol::NOTHING, tone), 0, next, has_bearer);
            }
        }
    }

    /// A tone of the output, linked to the next bearer or floating.
    fn keep(&mut self, (input, tone): (Symbol, Symbol), number: u8, to: Place, has_bearer: bool) {
        let (tier, cost) = (self.tier, u32::from(input == Symbol::NOTHING));
        if has_bearer && usize::from(to.count) < MAX_LINKS {
            let mut linked = Place { count: to.count + 1, last: Last::LinkedTone, ..to };
            let link = ToneLink::new(tier.inventory.alphabet.parts(tone).segment);
            linked.links[usize::from(to.count)] = (link.with(ToneLink::FIRST, true), number);
            self.write((input, tier.linked(tone, true)), cost, linked);
        }
        self.write((input, tier.linked(tone, false)), cost, to);
    }

    /// One of the graph's own moves.
    fn segment(&mut self, step: Move, target: Option<usize>, place: Place) {
        let is_bearer = self.stage.bearers.contains(step.pair.output.index());
        let fits = match target {
            None => place.count == 0 && usize::from(place.passed) == self.input.symbols.len(),
            Some(_) => place.last == Last::Segment || is_bearer && place.last == Last::LinkedTone,
        };
        if !fits {
            return;
        }
        let links = &place.links[..if is_bearer { usize::from(place.count) } else { 0 }];
        let bit = |number: u8| 1_u128 << number >> 1;
        let (link, has) = (step.pair.origin.link, links.iter().fold(0, |all, it| all | bit(it.1)));
        let own = self.input.linked_to(step.pair.origin.position);
        let (had, lost, carried) = match link {
            Link::Absorbed => (0, 0, own),
            Link::Merged => (own | place.carried, (own | place.carried) & !has, 0),
            Link::Split => (own, 0, own & !has),
            Link::Copy => (own, place.carried & !has, 0),
            _ => (own, own & !has, place.carried),
        };

        let mut tones = ToneLinks { lost: lost.count_ones() as u8, ..ToneLinks::NONE };
        for (slot, &(line, number)) in tones.links.iter_mut().zip(links) {
            let is_added = had & bit(number) == 0 && link != Link::Unrelated;
            *slot = line.with(ToneLink::LAST, true).with(ToneLink::ADDED, is_added);
        }
        let mut pair = step.pair;
        if pair.output.is_segment() {
            let melody = self.tier.melody(tones.iter().map(ToneLink::tone));
            pair.output = self.generator.alphabet().with_melody(pair.output, melody);
        }
        let mut cost = if self.limit.is_some() { self.generator.cost(step.pair) } else { 0 };
        if self.stage.counts_links {
            cost += tones.iter().filter(|it| it.is(ToneLink::ADDED)).count() as u32;
            // A link goes at no further cost with its tone or its bearer.
            cost += if is_bearer { (lost & !place.deleted).count_ones() } else { 0 };
        }
        let with = |tones| Move { pair: with_links(pair, tones), ..step };
        let next = Place { last: Last::Segment, carried, ..place };
        let Some(&(last, number)) = links.last() else {
            return self.take(with(tones), cost, next, target);
        };
        let mut next = Place { links: Default::default(), count: 0, ..next };
        self.take(with(tones), cost, next, target);

        // The last tone may go on to the next bearer.
        let slot = &mut tones.links[links.len() - 1];
        *slot = slot.with(ToneLink::LAST, false);
        (next.links[0], next.count) = ((last.with(ToneLink::FIRST, false), number), 1);
        self.take(with(tones), cost, next, target);
    }
}

/// What a serial step spends on tones. Once a tone is deleted, lost links are taken to be its own.
pub(super) fn serial_edits(pairs: &[Pair]) -> u32 {
    let tones =
        pairs.iter().map(|it| it.origin.correspondent).filter(|it| it.is_in(Relation::Tones));
    let deleted = tones.clone().filter(|it| it.second == Symbol::NOTHING).count();
    let inserted = tones.filter(|it| it.source == Symbol::NOTHING).count();
    let links = pairs.iter().filter(|it| it.output.is_segment()).map(|it| it.origin.tones);
    let added = links.clone().flat_map(ToneLinks::iter).filter(|it| it.is(ToneLink::ADDED)).count();
    let lost = links.filter(|_| deleted == 0).map(|it| usize::from(it.lost)).sum::<usize>();
    (deleted + inserted + added + lost) as u32
}

fn with_links(mut pair: Pair, tones: ToneLinks) -> Pair {
    pair.origin.tones = tones;
    pair
}
