//! `gen.copy`: a reduplicant, which corresponds to the output beside it (McCarthy & Prince 1995).
//!
//! The outputs without it are listed. Each is then edited again, into the reduplicant, so that the
//! copies of one base share a small graph.

use super::edits::Edits;
use super::graph::Emit;
use super::{Candidate, Generator, Graph, Input, Morpheme, Morphology, Move};
use crate::notation::{Gen, Relation};
use crate::segments::{Correspondent, Link, Origin, Pair, Parts, Role, Symbol, Traits};
use crate::{Result, invalid};

const RELATION: Relation = Relation::BaseReduplicant;

#[derive(Debug)]
pub struct Reduplication {
    morpheme: Morpheme,
    pub(super) tag: Traits,
    /// Whether constraints ask for the stress, tone or syllables of the base.
    pub reads_structure: bool,
}

/// The reduplicant of one input.
#[derive(Clone, Copy)]
pub(super) struct Reduplicant {
    /// Its place among the input's morphemes.
    at: usize,
    is_last: bool,
    tags: Traits,
}

/// One step through a word with one base.
#[derive(Clone, Copy)]
enum Step {
    Fixed(Pair),
    /// A segment of the base, which the reduplicant may copy.
    Source {
        source: Correspondent,
        may_edit: bool,
        may_insert_before: bool,
    },
    /// The end of the reduplicant.
    End {
        may_insert_before: bool,
        may_be_empty: bool,
    },
}

struct Word {
    steps: Vec<Step>,
    source: u32,
    /// Those that its base took.
    edits: u16,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    word: u32,
    step: u32,
    /// Those within the reduplicant.
    edits: u16,
    stretch: Stretch,
    /// A deletion here would only repeat the candidate that deletes first.
    follows_insertion: bool,
}

/// Where a path stands in the stretch of the base that it copies.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stretch {
    #[default]
    Before,
    Within,
    /// After a deletion, which cannot end the stretch.
    Open,
    After,
}

impl Reduplication {
    pub(super) fn new(keys: &Gen, morphology: &Morphology) -> Option<Self> {
        let name = keys.copy.as_ref()?.get_ref();
        let index = morphology.names.iter().position(|it| it == name)?;
        let tag = morphology.inventory.tag(name)?;
        Some(Self { morpheme: Morpheme::Listed(index), tag, reads_structure: false })
    }

    pub(super) fn is(&self, morpheme: &Morpheme) -> bool {
        *morpheme == self.morpheme
    }

    pub(super) fn find(&self, input: &Input) -> Result<Option<Reduplicant>> {
        let count = input.morphemes.len();
        match Vec::from_iter((0..count).filter(|&at| self.is(&input.morphemes[at])))[..] {
            [] => Ok(None),
            [_] if count == 1 => Err(invalid!("the reduplicant has no other morpheme to copy")),
            [at] => {
                let tags = self.tag | input.tags[at];
                Ok(Some(Reduplicant { at, is_last: at + 1 == count, tags }))
            }
            ref all => Err(invalid!("gen.copy allows a word one reduplicant, not {}", all.len())),
        }
    }
}

impl Reduplicant {
    /// Takes its `+` out of a faithful form, so that edits see the word without it.
    pub(super) fn remove_from(self, faithful: &mut Candidate) {
        let form = &faithful.form;
        let mut edges =
            (0..form.output.len()).filter(|&at| form.output[at] == Symbol::MORPHEME_EDGE);
        if let Some(edge) = edges.nth(self.at.saturating_sub(1)).filter(|_| !faithful.is_reordered)
        {
            let mut pairs = Vec::from_iter(form.pairs());
            let removed = pairs.remove(edge);
            if self.at > 0 {
                // The edge after a morpheme names its allomorph, and the next one now stands there.
                pairs[edge].origin.index = removed.origin.index;
            }
            faithful.form = pairs.into_iter().collect();
        }
    }

    /// The pair before which it stands, unless it moves.
    fn home(self, pairs: &[Pair]) -> usize {
        let is_later = |pair: &Pair| usize::from(pair.origin.morphemes[0]) > self.at + 1;
        match self.at {
            0 => 1,
            _ => pairs.iter().position(is_later).unwrap_or(pairs.len() - 1),
        }
    }

    /// The other pairs before which it may stand: one for each gap of the output that leaves a base.
    fn other_places(self, pairs: &[Pair]) -> Vec<usize> {
        let segments = Vec::from_iter((0..pairs.len()).filter(|&at| pairs[at].output.is_segment()));
        let home = segments.partition_point(|&at| at < self.home(pairs));
        let gaps = if self.is_last { 1..segments.len() } else { 0..segments.len() };
        gaps.filter(|&gap| gap != home)
            .map(|gap| if gap == 0 { 1 } else { segments[gap] })
            .collect()
    }
}

impl Generator {
    /// Each path of a graph, with each reduplicant that it may have.
    pub(super) fn copy(&self, graph: &Graph, reduplicant: Reduplicant) -> Result<Graph> {
        let (length, may_move) = (graph.longest_path() as f64, self.movable.has(reduplicant.tags));
        let places = if may_move { length } else { 1.0 };
        let stages: f64 = self.stages.iter().map(|stage| stage.fan_out()).product();
        let per_symbol = 2.0 * self.edits.arcs_per_symbol() + 4.0;
        // Most bases have spent their edits, and most guesses of a stage lead nowhere.
        let layers = self.edits.limit.map_or(1.0, |limit| f64::from(limit) + 1.0);
        self.check_arcs(
            graph.path_count() * places * length * per_symbol / layers * stages.sqrt(),
        )?;

        let mut words = Vec::new();
        graph.paths(|path| {
            let pairs = Vec::from_iter(path.iter().map(|&arc| graph.moves()[arc].pair));
            let source = graph.moves()[path[0]].source;
            let edits = pairs.iter().map(|&pair| self.edits.cost(pair)).sum::<u32>() as u16;
            let others = if may_move { reduplicant.other_places(&pairs) } else { Vec::new() };
            for at in std::iter::once(reduplicant.home(&pairs)).chain(others) {
                words.push(Word { steps: self.steps(&pairs, at, reduplicant), source, edits });
            }
        });
        let copies = Graph::explore(Place::default(), |place, emit| {
            let taken =
                if place.step == 0 { 0..words.len() as u32 } else { place.word..place.word + 1 };
            for word in taken {
                let place = Place { word, ..place };
                let word = &words[word as usize];
                Copier { edits: &self.edits, word, reduplicant, emit }.moves(place);
            }
        });
        let copies = copies.ok_or_else(|| invalid!("it has no candidates"))?;
        self.check_arcs(copies.moves().len() as f64 * stages / 4.0)?;
        Ok(copies)
    }

    /// The steps of a word whose reduplicant stands before one of its pairs.
    fn steps(&self, pairs: &[Pair], at: usize, reduplicant: Reduplicant) -> Vec<Step> {
        let fixed = |&pair: &Pair| match pair.output {
            Symbol::WORD_EDGE => Step::Fixed(pair.entering(RELATION)),
            _ => Step::Fixed(pair),
        };
        let edge = |beside: Pair| {
            let is_edge = matches!(beside.output, Symbol::WORD_EDGE | Symbol::MORPHEME_EDGE);
            (!is_edge).then_some(Step::Fixed(Pair::faithful(Symbol::MORPHEME_EDGE)))
        };
        let count = |pairs: &[Pair]| pairs.iter().filter(|it| it.output.is_segment()).count();
        let output = Vec::from_iter(pairs.iter().map(|it| it.output));
        let gaps = self.edits.environment.as_ref().map(|environment| environment.gaps(&output));
        let holds =
            |left: usize, right: usize| gaps.as_ref().is_none_or(|it| it[left].0 && it[right].1);

        let (base, first) = match reduplicant.is_last {
            true => (&pairs[1..at], 0),
            false => (&pairs[at..pairs.len() - 1], count(&pairs[..at])),
        };
        let (mut gap, end) = (first, first + count(base));
        let mut steps = Vec::from_iter(pairs[..at].iter().map(fixed).chain(edge(pairs[at - 1])));
        for symbol in base.iter().map(|it| it.output).filter(|&it| it != Symbol::NOTHING) {
            if !symbol.is_segment() {
                steps.push(Step::Fixed(Correspondent::new(RELATION, Role::Kept, symbol).alone()));
                continue;
            }
            let ends = (u8::from(gap == first) * Origin::FIRST)
                | (u8::from(gap + 1 == end) * Origin::LAST);
            let source = Correspondent::new(RELATION, Role::Paired, symbol).at(1, ends);
            let (may_edit, may_insert_before) = (holds(gap, gap + 1), holds(gap, gap));
            steps.push(Step::Source { source, may_edit, may_insert_before });
            gap += 1;
        }
        // An empty reduplicant that has moved would only repeat one that has not.
        let may_be_empty = at == reduplicant.home(pairs);
        steps.push(Step::End { may_insert_before: holds(gap, gap), may_be_empty });
        steps.extend(edge(pairs[at]).into_iter().chain(pairs[at..].iter().map(fixed)));
        steps
    }

    /// Lists the candidates, to give each source in a reduplicant the structure that it got later.
    pub(super) fn copy_structure(&self, graph: &Graph, reduplicant: Reduplicant) -> Result<Graph> {
        self.check_listable(graph.path_count())?;
        let is_source = |pair: &Pair| {
            let own = pair.origin.correspondent;
            own.is_in(RELATION) && own.source.is_segment()
        };
        let mut paths = Vec::new();
        graph.paths(|path| {
            let mut moves = Vec::from_iter(path.iter().map(|&arc| graph.moves()[arc]));
            let pairs = moves.iter().map(|it| it.pair);
            let sources = pairs.clone().filter(is_source).count();
            let others =
                pairs.filter(|it| it.output.is_segment() && it.origin.link != Link::Unrelated);
            let others = Vec::from_iter(others.map(|it| it.output));
            let base =
                if reduplicant.is_last { &others[..] } else { &others[others.len() - sources..] };
            for (step, &source) in moves.iter_mut().filter(|it| is_source(&it.pair)).zip(base) {
                step.pair.origin.correspondent.source = source;
            }
            paths.push(moves);
        });
        Graph::of_paths(&paths).ok_or_else(|| invalid!("it has no candidates"))
    }
}

/// The moves through one word.
struct Copier<'a, 'e> {
    edits: &'a Edits,
    word: &'a Word,
    reduplicant: Reduplicant,
    emit: &'a mut Emit<'e, Place>,
}

impl Copier<'_, '_> {
    fn moves(&mut self, place: Place) {
        let next = Place { step: place.step + 1, follows_insertion: false, ..place };
        match self.word.steps[place.step as usize] {
            Step::Fixed(pair) => self.take(pair, 0, Place { step: next.step, ..place }),
            Step::Source { source, may_edit, may_insert_before } => {
                self.copy(source, may_edit, place, next);
                self.insert(may_insert_before, place);
            }
            Step::End { .. } if place.stretch == Stretch::Open => {}
            Step::End { may_insert_before, may_be_empty } => {
                if may_be_empty || place.stretch != Stretch::Before || place.follows_insertion {
                    self.moves(Place { word: place.word, step: next.step, ..Place::default() });
                }
                self.insert(may_insert_before, place);
            }
        }
    }

    fn copy(&mut self, source: Correspondent, may_edit: bool, place: Place, next: Place) {
        let (edits, leaving) = (self.edits, |stretch| Place { stretch, ..next });
        if place.stretch != Stretch::After {
            let changes = edits.changed(source.source).filter(|_| may_edit).map(|it| (it, 1));
            for (output, cost) in std::iter::once((source.source, 0)).chain(changes) {
                self.take(self.pair(output, source), cost, leaving(Stretch::Within));
            }
        }
        let lost = source.with_role(Role::Lost).alone();
        match place.stretch {
            Stretch::Before if !place.follows_insertion => self.take(lost, 0, next),
            Stretch::Within | Stretch::After => self.take(lost, 0, leaving(Stretch::After)),
            _ => {}
        }
        if matches!(place.stretch, Stretch::Within | Stretch::Open)
            && may_edit
            && !place.follows_insertion
            && edits.deletions.contains(source.source.index())
        {
            self.take(source.with_role(Role::Deleted).alone(), 1, leaving(Stretch::Open));
        }
    }

    fn insert(&mut self, is_allowed: bool, place: Place) {
        let added = Correspondent::new(RELATION, Role::Added, Symbol::NOTHING);
        for &output in
            self.edits.insertions.iter().filter(|_| is_allowed && place.stretch != Stretch::After)
        {
            self.take(self.pair(output, added), 1, Place { follows_insertion: true, ..place });
        }
    }

    /// A segment of the reduplicant, which has that morpheme's tags.
    fn pair(&self, segment: Symbol, correspondent: Correspondent) -> Pair {
        let (alphabet, Reduplicant { at, tags, .. }) = (self.edits.alphabet, self.reduplicant);
        let output = alphabet.symbol(Parts { traits: tags, ..alphabet.parts(segment) });
        let (link, morphemes) = (Link::Unrelated, [at as u8 + 1, 0]);
        let origin = Origin { link, other: output, morphemes, correspondent, ..Origin::PLAIN };
        Pair { origin, ..Pair::inserted(output) }
    }

    fn take(&mut self, pair: Pair, cost: u16, to: Place) {
        let edits = self.edits.limit.map_or(0, |_| to.edits + cost);
        if self.edits.limit.is_none_or(|limit| self.word.edits + edits <= limit) {
            let to = ((to.step as usize) < self.word.steps.len()).then_some(Place { edits, ..to });
            (self.emit)(Move::new(pair, self.word.source), to);
        }
    }
}
