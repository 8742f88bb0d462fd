//! Feature change, insertion and deletion.

use indexmap::IndexMap;

use super::graph::Emit;
use super::{Candidate, Graph, MAX_ARCS, Move};
use crate::constraints::Environment;
use crate::notation::{Fault, Gen, Parsed, Typed};
use crate::segments::{Alphabet, Classes, Feature, Inventory, Pair, Parts, Symbol, SymbolSet};
use crate::{Result, too_large};

const MAX_EDITS: u16 = 1000;

/// The default makes none.
#[derive(Debug, Default)]
pub struct Edits {
    /// By segment of the chart, the segments that it may become.
    changes: Vec<Vec<usize>>,
    insertions: Vec<Symbol>,
    deletions: SymbolSet,
    /// The most segments that a candidate may affect.
    pub limit: Option<u16>,
    environment: Option<Environment>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    source: u32,
    position: usize,
    edits: u16,
    /// A deletion here would only repeat the candidate that deletes first.
    follows_insertion: bool,
}

/// What `where` allows at one position of a form.
#[derive(Clone, Copy)]
struct Licence {
    to_edit: bool,
    to_insert_before: bool,
}

impl Edits {
    pub fn new(source: &str, keys: &Gen, classes: &Classes) -> Parsed<Self> {
        let (mut edits, alphabet) = (Self::default(), classes.inventory.alphabet);
        let typed = |text| Typed::within(source, text);
        if let Some(features) = &keys.change {
            edits.changes = changes(typed(features), classes.inventory)?;
        }
        if let Some(terms) = &keys.insert {
            let segments = classes.segments(typed(terms))?;
            edits.insertions =
                alphabet.plain().filter(|it| segments.contains(it.index())).collect();
            if edits.insertions.is_empty() {
                return Err(typed(terms).fault("insert takes segments without stress or tags"));
            }
            if keys.edits.is_none() {
                return Err(typed(terms).fault("insert needs edits, the most that a candidate has"));
            }
        }
        if let Some(terms) = &keys.delete {
            edits.deletions = classes.segments(typed(terms))?;
        }
        const NEEDS_EDITS: &str = "it limits change, insert and delete, and none is given";
        if let Some(limit) = &keys.edits {
            if !edits.are_possible() {
                return Err(Fault::at(limit, NEEDS_EDITS));
            }
            if *limit.get_ref() > MAX_EDITS {
                return Err(Fault::at(limit, format!("edits is at most {MAX_EDITS}")));
            }
            edits.limit = Some(*limit.get_ref());
        }
        if let Some(context) = &keys.context {
            if !edits.are_possible() {
                return Err(typed(context).fault(NEEDS_EDITS));
            }
            edits.environment = Some(Environment::parse(typed(context), classes)?);
        }
        Ok(edits)
    }

    pub fn are_possible(&self) -> bool {
        !(self.changes.is_empty() && self.insertions.is_empty() && self.deletions.is_empty())
    }

    /// About how many arcs the graph has for each symbol of a form.
    pub fn arcs_per_symbol(&self) -> f64 {
        let changes = self.changes.iter().map(Vec::len).sum::<usize>() / self.changes.len().max(1);
        let deletions = usize::from(!self.deletions.is_empty());
        let layers = self.limit.map_or(1, |limit| usize::from(limit) + 1);
        let copies = 1 + deletions * usize::from(!self.insertions.is_empty());
        (layers * copies * (1 + changes + deletions + self.insertions.len())) as f64
    }

    /// Every way to edit some faithful candidates.
    pub fn graph(&self, faithful: &[Candidate], alphabet: Alphabet) -> Option<Graph> {
        Graph::explore(Place::default(), self.next(faithful, alphabet))
    }

    /// The ways to edit faithful candidates into these segments. If `edits` and `where` allow none,
    /// they are the ways with the fewest edits.
    pub fn alignments(
        &self,
        faithful: &[Candidate],
        segments: &[usize],
        alphabet: Alphabet,
    ) -> Result<Option<Graph>> {
        if let Some(generated) = self.paths_to(faithful, segments, alphabet)? {
            return Ok(Some(generated));
        }
        let Self { changes, insertions, deletions, .. } = self;
        let (changes, insertions, deletions) =
            (changes.clone(), insertions.clone(), deletions.clone());
        let unbounded = Self { changes, insertions, deletions, ..Self::default() };
        let all = unbounded.paths_to(faithful, segments, alphabet)?;
        Ok(all.and_then(|all| all.cheapest(|pair| u32::from(pair.input != pair.output))))
    }

    fn paths_to(
        &self,
        faithful: &[Candidate],
        segments: &[usize],
        alphabet: Alphabet,
    ) -> Result<Option<Graph>> {
        let (next, mut tried) = (self.next(faithful, alphabet), 0);
        let graph = Graph::explore((Place::default(), 0), |(place, done), emit| {
            next(place, &mut |step, to| {
                let output = step.pair.output;
                let fits = match to {
                    None => done == segments.len(),
                    Some(_) if !output.is_segment() => true,
                    Some(_) => segments.get(done) == Some(&alphabet.parts(output).segment),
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

    fn next(&self, faithful: &[Candidate], alphabet: Alphabet) -> impl Fn(Place, &mut Emit<Place>) {
        let licences: Vec<_> = faithful.iter().map(|it| self.licences(&it.form.output)).collect();
        move |place, emit| {
            if place.position > 0 {
                let (source, at) = (place.source as usize, place.position);
                let form = &faithful[source].form.output;
                return self.moves(form, place, licences[source][at], alphabet, emit);
            }
            for source in 0..faithful.len() as u32 {
                let start = Move::new(Pair::faithful(Symbol::WORD_EDGE), source);
                emit(start, Some(Place { source, position: 1, ..place }));
            }
        }
    }

    fn moves(
        &self,
        form: &[Symbol],
        place: Place,
        licence: Licence,
        alphabet: Alphabet,
        emit: &mut Emit<Place>,
    ) {
        let mut emit = |pair, to| emit(Move::new(pair, place.source), to);
        let input = form[place.position];
        let follows_insertion = place.follows_insertion && !input.is_segment();
        let next = Place { position: place.position + 1, follows_insertion, ..place };
        emit(Pair::faithful(input), (next.position < form.len()).then_some(next));
        if self.limit == Some(place.edits) {
            return;
        }
        let edits = place.edits + u16::from(self.limit.is_some());
        if licence.to_edit {
            let (parts, next) = (alphabet.parts(input), Some(Place { edits, ..next }));
            for &segment in self.changes.get(parts.segment).into_iter().flatten() {
                emit(Pair { input, output: alphabet.symbol(Parts { segment, ..parts }) }, next);
            }
            if self.deletions.contains(input.index()) && !place.follows_insertion {
                emit(Pair::deleted(input), next);
            }
        }
        if licence.to_insert_before {
            let next =
                Some(Place { edits, follows_insertion: !self.deletions.is_empty(), ..place });
            self.insertions.iter().for_each(|&output| emit(Pair::inserted(output), next));
        }
    }

    fn licences(&self, form: &[Symbol]) -> Vec<Licence> {
        let gaps = self.environment.as_ref().map(|environment| environment.gaps(form));
        let holds =
            |left: usize, right: usize| gaps.as_ref().is_none_or(|it| it[left].0 && it[right].1);
        let (mut gap, mut previous) = (0, Symbol::NOTHING);
        let licence = |&symbol: &Symbol| {
            let licence = Licence {
                to_edit: symbol.is_segment() && holds(gap, gap + 1),
                // An insertion joins the morpheme before it.
                to_insert_before: previous != Symbol::MORPHEME_EDGE && holds(gap, gap),
            };
            (gap, previous) = (gap + usize::from(symbol.is_segment()), symbol);
            licence
        };
        form.iter().map(licence).collect()
    }
}

/// For each row of the chart, the rows that differ from it in no feature but these.
fn changes(features: Typed, inventory: &Inventory) -> Parsed<Vec<Vec<usize>>> {
    let mut columns = Vec::new();
    for name in features.words() {
        let Feature::Charted(column) = inventory.feature(name)? else {
            return Err(name.fault("change takes features of the chart"));
        };
        columns.push(column);
    }
    let mut families = IndexMap::<Vec<_>, Vec<usize>>::new();
    for (segment, row) in inventory.chart.iter().enumerate() {
        let mut others = row.clone();
        columns.iter().for_each(|&column| others[column] = None);
        families.entry(others).or_default().push(segment);
    }
    let mut changes = vec![Vec::new(); inventory.chart.len()];
    for (&segment, family) in families.values().flat_map(|it| it.iter().map(move |s| (s, it))) {
        let mut targets = IndexMap::new();
        for &target in family.iter().filter(|&&it| inventory.chart[it] != inventory.chart[segment])
        {
            if let Some(twin) = targets.insert(&inventory.chart[target], target) {
                let [from, a, b] = [segment, twin, target].map(|it| inventory.segment_name(it));
                let cause = format!("{from} could become {a} or {b}, which have the same features");
                return Err(features.fault(cause));
            }
        }
        changes[segment] = targets.into_values().collect();
    }
    if changes.iter().all(Vec::is_empty) {
        return Err(features.fault("no two rows of the chart differ in these features alone"));
    }
    Ok(changes)
}
