//! Feature change, insertion, deletion, metathesis, coalescence and splitting.

use super::changes::{Changes, changes};
use super::graph::Emit;
use super::{Candidate, Graph, MAX_ARCS, Move};
use crate::constraints::Environment;
use crate::notation::{Fault, Gen, Parsed, Texts, Typed};
use crate::segments::{Alphabet, Classes, Link, Origin, Pair, Parts, Symbol, SymbolSet};
use crate::{Result, too_large};

const MAX_EDITS: u16 = 1000;

#[derive(Debug)]
pub struct Edits {
    changes: Changes,
    pub(super) insertions: Vec<Symbol>,
    pub(super) deletions: SymbolSet,
    swaps: SymbolSet,
    mergers: SymbolSet,
    splits: SymbolSet,
    /// Whether the grammar has any key for an edit, and any for one of the last three.
    are_possible: bool,
    has_links: bool,
    /// The most edits of one candidate.
    pub(super) limit: Option<u16>,
    pub(super) environment: Option<Environment>,
    pub(super) alphabet: Alphabet,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    source: u32,
    position: u16,
    edits: u16,
    unfinished: Unfinished,
    /// A deletion here would only repeat the candidate that deletes first.
    follows_insertion: bool,
    /// Within a morpheme that has moved: that one of its segments was kept.
    keeps_infix: bool,
}

/// An edit whose second position is still to come.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
enum Unfinished {
    Split,
    Swap,
    Merger,
    #[default]
    None,
}

/// One position of a faithful form, and what may happen there.
#[derive(Clone, Copy)]
struct Site {
    pair: Pair,
    may_edit: bool,
    may_insert_before: bool,
    may_delete: bool,
    /// In a morpheme that has moved: whether this is its last segment.
    ends_infix: Option<bool>,
}

impl Edits {
    pub fn new(source: &str, keys: &Gen, classes: &Classes) -> Parsed<Self> {
        let (alphabet, typed) = (classes.inventory.alphabet, |text| Typed::within(source, text));
        let segments = |terms: &Option<_>| {
            let members =
                terms.as_ref().map(|terms| classes.segments(Typed::within(source, terms)));
            members.unwrap_or(Ok(SymbolSet::new()))
        };
        let alternatives = keys.change.as_ref().map(|change| Texts::each(source, change));
        let without_tones = |terms: &Option<_>| match terms {
            Some(terms) => Ok(classes.segments_and_tones(Typed::within(source, terms))?.0),
            None => Ok(SymbolSet::new()),
        };
        let inserted = without_tones(&keys.insert)?;
        let has_links = keys.swap.is_some() || keys.merge.is_some() || keys.split.is_some();
        let mut edits = Self {
            changes: changes(&alternatives.unwrap_or_default(), classes)?,
            insertions: alphabet.plain().filter(|it| inserted.contains(it.index())).collect(),
            deletions: without_tones(&keys.delete)?,
            swaps: segments(&keys.swap)?,
            mergers: segments(&keys.merge)?,
            splits: segments(&keys.split)?,
            are_possible: has_links
                || keys.change.is_some()
                || keys.insert.is_some()
                || keys.delete.is_some(),
            has_links,
            limit: keys.edits.as_ref().map(|limit| *limit.get_ref()),
            environment: None,
            alphabet,
        };
        if let Some(terms) = &keys.insert {
            if edits.insertions.is_empty() && !inserted.is_clear() {
                return Err(typed(terms).fault("insert takes segments without stress or tags"));
            }
            if keys.edits.is_none() {
                return Err(typed(terms).fault("insert needs edits, the most that a candidate has"));
            }
        }
        const NEEDS_EDITS: &str =
            "it limits change, insert, delete, swap, merge and split, and none is given";
        if let Some(limit) = &keys.edits {
            if !edits.are_possible {
                return Err(Fault::at(limit, NEEDS_EDITS));
            }
            if *limit.get_ref() > MAX_EDITS {
                return Err(Fault::at(limit, format!("edits is at most {MAX_EDITS}")));
            }
        }
        if let Some(context) = &keys.context {
            if !edits.are_possible {
                return Err(typed(context).fault(NEEDS_EDITS));
            }
            edits.environment = Some(Environment::parse(typed(context), classes)?);
        }
        Ok(edits)
    }

    #[inline]
    pub fn are_possible(&self) -> bool {
        self.are_possible
    }

    /// About how many arcs the graph has for each symbol of a form.
    pub fn arcs_per_symbol(&self) -> f64 {
        let changes = self.changes.iter().map(Vec::len).sum::<usize>() / self.changes.len();
        let deletions = usize::from(!self.deletions.is_empty());
        let links =
            [&self.swaps, &self.mergers, &self.splits].iter().filter(|it| !it.is_empty()).count();
        let layers = self.limit.map_or(1, |limit| usize::from(limit) + 1);
        let copies = 1 + deletions * usize::from(!self.insertions.is_empty());
        (layers * copies * ((1 + changes) * (1 + 2 * links) + deletions + self.insertions.len()))
            as f64
    }

    /// Every way to edit some faithful candidates.
    pub fn graph(&self, faithful: &[Candidate]) -> Option<Graph> {
        Graph::explore(Place::default(), self.next(faithful, true))
    }

    /// The ways to edit faithful candidates into these segments. If `edits` and `where` allow none,
    /// they are the ways with the fewest edits.
    pub fn alignments(&self, faithful: &[Candidate], segments: &[usize]) -> Result<Option<Graph>> {
        if let Some(generated) = self.paths_to(faithful, segments, true)? {
            return Ok(Some(generated));
        }
        let all = self.paths_to(faithful, segments, false)?;
        Ok(all.and_then(|all| all.cheapest(|pair| self.cost(pair))))
    }

    /// The edits that a pair counts for.
    pub(super) fn cost(&self, pair: Pair) -> u32 {
        let segment = |it: Symbol| it.is_segment().then(|| self.alphabet.parts(it).segment);
        let differs = |source| u32::from(segment(source) != segment(pair.output));
        match pair.origin.link {
            Link::Absorbed => 1,
            Link::Merged => differs(pair.input).min(differs(pair.origin.other)),
            link => {
                u32::from(matches!(link, Link::WentLeft | Link::Split)) + differs(pair.source())
            }
        }
    }

    fn paths_to(
        &self,
        faithful: &[Candidate],
        segments: &[usize],
        is_bounded: bool,
    ) -> Result<Option<Graph>> {
        let (next, mut tried) = (self.next(faithful, is_bounded), 0);
        let graph = Graph::explore((Place::default(), 0), |(place, done), emit| {
            next(place, &mut |step, to| {
                let output = step.pair.output;
                let fits = match to {
                    None => done == segments.len(),
                    Some(_) if !output.is_segment() => true,
                    Some(_) => segments.get(done) == Some(&self.alphabet.parts(output).segment),
                };
                tried += usize::from(fits);
                if fits && tried <= MAX_ARCS {
                    emit(step, to.map(|place| (place, done + usize::from(output.is_segment()))));
                }
            });
        });
        if tried > MAX_ARCS {
            return Err(too_large!("aligning it with the input needs over {MAX_ARCS} arcs"));
        }
        Ok(graph)
    }

    /// Unless it `is_bounded`, `edits` and `where` do not apply.
    fn next(&self, faithful: &[Candidate], is_bounded: bool) -> impl Fn(Place, &mut Emit<Place>) {
        let environment = self.environment.as_ref().filter(|_| is_bounded);
        let sites: Vec<_> = faithful.iter().map(|it| sites(it, environment)).collect();
        let limit = self.limit.filter(|_| is_bounded);
        move |place, emit| {
            if place.position > 0 {
                let sites = &sites[place.source as usize];
                return Editor { edits: self, sites, place, limit, emit }.moves();
            }
            for source in 0..sites.len() as u32 {
                let start = Move::new(Pair::faithful(Symbol::WORD_EDGE), source);
                emit(start, Some(Place { source, position: 1, ..place }));
            }
        }
    }

    /// What a segment may become, with its own stress and tags.
    pub(super) fn changed(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> {
        let parts = self.alphabet.parts(symbol);
        let targets = self.changes[parts.segment].iter();
        targets.map(move |&segment| self.alphabet.symbol(Parts { segment, ..parts }))
    }
}

/// The moves from one place.
struct Editor<'a, 'e> {
    edits: &'a Edits,
    sites: &'a [Site],
    place: Place,
    limit: Option<u16>,
    emit: &'a mut Emit<'e, Place>,
}

impl Editor<'_, '_> {
    /// Makes a move, if the candidate can afford so many more edits.
    #[inline]
    fn take(&mut self, pair: Pair, cost: u16, to: Place) {
        let edits = self.limit.map_or(0, |_| to.edits + cost);
        if self.limit.is_none_or(|limit| edits <= limit) {
            let to = (usize::from(to.position) < self.sites.len()).then_some(Place { edits, ..to });
            (self.emit)(Move::new(pair, self.place.source), to);
        }
    }

    /// Takes a pair as it is, and with each change of its output.
    fn take_with_changes(&mut self, pair: Pair, cost: u16, to: Place) {
        self.take(pair, cost, to);
        for output in self.edits.changed(pair.output) {
            self.take(Pair { output, ..pair }, cost + 1, to);
        }
    }

    fn moves(&mut self) {
        let (edits, place) = (self.edits, self.place);
        let site = self.sites[usize::from(place.position)];
        let (pair, is_segment) = (site.pair, site.pair.input.is_segment());
        let next = Place {
            position: place.position + 1,
            follows_insertion: place.follows_insertion && !is_segment,
            keeps_infix: site.ends_infix == Some(false),
            ..place
        };
        match place.unfinished {
            Unfinished::None => self.take(pair, 0, next),
            Unfinished::Swap | Unfinished::Merger if !is_segment => {
                return self.take(pair, 0, next);
            }
            _ => return self.finish(pair, Place { unfinished: Unfinished::None, ..next }),
        }
        if self.limit == Some(place.edits) {
            return;
        }
        if site.may_edit {
            for output in edits.changed(pair.input) {
                self.take(Pair { output, ..pair }, 1, next);
            }
            let empties_infix = site.ends_infix == Some(true) && !place.keeps_infix;
            if edits.deletions.contains(pair.input.index())
                && site.may_delete
                && !place.follows_insertion
                && !empties_infix
            {
                let keeps_infix = next.keeps_infix && place.keeps_infix;
                self.take(
                    Pair { output: Symbol::NOTHING, ..pair },
                    1,
                    Place { keeps_infix, ..next },
                );
            }
            if edits.has_links {
                self.begin(pair, next);
            }
        }
        if site.may_insert_before {
            let before = self.sites[usize::from(place.position) - 1].pair;
            let index = if before.input.is_segment() { before } else { pair }.origin.index;
            let origin = Origin { index, ..Origin::PLAIN };
            let next = Place { follows_insertion: !edits.deletions.is_empty(), ..place };
            for &output in &edits.insertions {
                self.take(Pair { origin, ..Pair::inserted(output) }, 1, next);
            }
        }
    }

    /// The first position of a swap, a merger or a split.
    fn begin(&mut self, first: Pair, next: Place) {
        let (edits, leaving) = (self.edits, |unfinished| Place { unfinished, ..next });
        let mut later = self.sites[usize::from(next.position)..].iter().map(|site| site.pair);
        if let Some(second) = later.find(|pair| pair.input.is_segment()) {
            let has_both =
                |set: &SymbolSet| [first, second].iter().all(|it| set.contains(it.input.index()));
            if has_both(&edits.swaps) {
                let pair = Pair { input: first.input, ..linked(second, Link::WentLeft) };
                self.take_with_changes(pair, 1, leaving(Unfinished::Swap));
            }
            if has_both(&edits.mergers) {
                let pair = Pair { output: Symbol::NOTHING, ..linked(first, Link::Absorbed) };
                self.take(pair, 1, leaving(Unfinished::Merger));
            }
        }
        if edits.splits.contains(first.input.index()) {
            self.take_with_changes(linked(first, Link::Split), 1, leaving(Unfinished::Split));
        }
    }

    /// The second position.
    fn finish(&mut self, second: Pair, next: Place) {
        let (edits, place) = (self.edits, self.place);
        let mut earlier = self.sites[..usize::from(place.position)].iter().map(|site| site.pair);
        let Some(first) = earlier.rfind(|pair| pair.input.is_segment()) else { return };
        match place.unfinished {
            Unfinished::Split => {
                let pair = Pair { input: Symbol::NOTHING, ..linked(first, Link::Copy) };
                self.take_with_changes(pair, 0, Place { unfinished: Unfinished::None, ..place });
            }
            Unfinished::Swap => {
                let pair = Pair { input: second.input, ..linked(first, Link::WentRight) };
                self.take_with_changes(pair, 0, next);
            }
            _ => {
                let origin = Origin {
                    link: Link::Merged,
                    other: first.input,
                    morphemes: [second, first].map(|it| it.origin.morphemes[0]),
                    ends: first.origin.ends | second.origin.ends,
                    ..second.origin
                };
                let with_tags = |(one, other): (Pair, Pair)| {
                    let traits = edits.alphabet.parts(other.input).traits;
                    edits.alphabet.with_melody(edits.alphabet.with_traits(one.input, traits), 0)
                };
                let copies = [(first, second), (second, first)].map(with_tags);
                let changed = copies.into_iter().flat_map(|it| edits.changed(it)).map(|it| (it, 1));
                let mut seen = Vec::new();
                for (output, cost) in copies.map(|it| (it, 0)).into_iter().chain(changed) {
                    if !seen.contains(&output) {
                        seen.push(output);
                        self.take(Pair { input: second.input, output, origin }, cost, next);
                    }
                }
            }
        }
    }
}

/// A faithful pair, as the source of one position of an edit.
fn linked(source: Pair, link: Link) -> Pair {
    Pair { origin: Origin { link, other: source.input, ..source.origin }, ..source }
}

fn sites(faithful: &Candidate, environment: Option<&Environment>) -> Vec<Site> {
    let gaps = environment.map(|environment| environment.gaps(&faithful.form.output));
    let holds =
        |left: usize, right: usize| gaps.as_ref().is_none_or(|it| it[left].0 && it[right].1);
    let (mut gap, mut previous) = (0, Symbol::NOTHING);
    let site = |pair: Pair| {
        let site = Site {
            pair,
            may_edit: pair.input.is_segment() && holds(gap, gap + 1),
            // An insertion joins the morpheme before it.
            may_insert_before: previous != Symbol::MORPHEME_EDGE && holds(gap, gap),
            may_delete: true,
            ends_infix: None,
        };
        (gap, previous) = (gap + usize::from(pair.input.is_segment()), pair.input);
        site
    };
    let mut sites: Vec<_> = faithful.form.pairs().map(site).collect();
    // Deleting all of an infix, or the segment that it passed last, would only repeat a candidate in
    // which it has moved less far.
    for infix in &faithful.infixes {
        infix.span.clone().for_each(|at| sites[at].ends_infix = Some(at + 1 == infix.span.end));
        infix.passed.into_iter().for_each(|at| sites[at].may_delete = false);
    }
    sites
}
