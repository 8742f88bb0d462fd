//! Every division into syllables of a given shape.

use super::{Graph, Move, Stage};
use crate::notation::{Gen, Parsed, Repeat, Shape, Typed, parse_items};
use crate::segments::{Alphabet, Classes, Pair, Symbol, SymbolSet};

const USUAL_SHAPE: &str = "C* V C*";
const MAX_TERMS: usize = 16;

#[derive(Debug)]
pub struct Syllables {
    onset: Margin,
    pub nucleus: SymbolSet,
    coda: Margin,
    alphabet: Alphabet,
}

/// Terms that are all optional.
#[derive(Debug)]
struct Margin(Vec<(SymbolSet, Repeat)>);

/// Where a path stands, with how many of a margin's terms it has passed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Part {
    WordStart,
    Onset(u8),
    Coda(u8),
    /// An edge stands right before a segment, so that deletions round it make no duplicates.
    AfterEdge,
}

impl Margin {
    /// The first term that fits leaves the most for later segments, so no other need be tried.
    fn after(&self, passed: u8, segment: Symbol) -> Option<u8> {
        let mut terms = self.0.iter().zip(0..).skip(passed.into());
        let ((_, repeat), at) =
            terms.find(|((members, _), _)| members.contains(segment.index()))?;
        Some(at + u8::from(*repeat != Repeat::Any))
    }
}

impl Syllables {
    pub fn new(source: &str, keys: &Gen, classes: &Classes) -> Parsed<Option<Self>> {
        let Some(shape) = keys.syllables.as_ref().filter(|_| keys.has_syllables()) else {
            return Ok(None);
        };
        let text = if let Shape::Terms(terms) = shape.get_ref() { terms } else { USUAL_SHAPE };
        let typed = Typed::spanning(source, shape.span(), text);
        let (items, mut terms) = (parse_items(typed)?, Vec::new());
        if items.len() > MAX_TERMS {
            return Err(typed.fault(format!("a syllable's shape has at most {MAX_TERMS} terms")));
        }
        for item in &items {
            let matcher = classes.resolve(&item.term)?;
            if matcher.tests_edges() {
                let cause = "a shape has segments alone; an optional C is written C?";
                return Err(item.term.typed.fault(cause));
            }
            terms.push((matcher.segments, item.repeat));
        }
        let needed =
            Vec::from_iter((0..items.len()).filter(|&at| items[at].repeat == Repeat::Once));
        let [nucleus] = needed[..] else {
            return Err(typed.fault(
                "exactly one term, the nucleus, has no ? or *, as in \"C? V C?\"; \
                 the constraint Onset asks for an onset",
            ));
        };
        let coda = Margin(terms.split_off(nucleus + 1));
        let (nucleus, alphabet) = (terms.remove(nucleus).0, classes.inventory.alphabet);
        Ok(Some(Self { onset: Margin(terms), nucleus, coda, alphabet }))
    }

    pub fn longest_onset(&self) -> usize {
        let Margin(terms) = &self.onset;
        if terms.iter().any(|term| term.1 == Repeat::Any) { usize::MAX } else { terms.len() }
    }
}

impl Stage for Syllables {
    fn apply(&self, graph: &Graph, _: bool) -> Option<Graph> {
        let alphabet = self.alphabet;
        Graph::explore((0, Part::WordStart), |(node, part), emit| {
            if matches!(part, Part::Coda(_)) {
                let edge = Move::new(Pair::inserted(Symbol::SYLLABLE_EDGE), graph.source_at(node));
                emit(edge, Some((node, Part::AfterEdge)));
            }
            for (step, target) in graph.exits(node) {
                let segment = step.pair.output;
                let mut take = |role, next: Option<Part>| {
                    if let Some(to) = target.zip(next) {
                        emit(step.with_output(alphabet.with_traits(segment, role)), Some(to));
                    }
                };
                match (part, target) {
                    (Part::Coda(passed), _) if segment.is_segment() => {
                        take(alphabet.coda(), self.coda.after(passed, segment).map(Part::Coda));
                    }
                    _ if segment.is_segment() => {
                        let passed = if let Part::Onset(passed) = part { passed } else { 0 };
                        let fits = self.nucleus.contains(segment.index());
                        take(alphabet.nucleus(), fits.then_some(Part::Coda(0)));
                        take(alphabet.onset(), self.onset.after(passed, segment).map(Part::Onset));
                    }
                    (Part::AfterEdge, _) | (Part::Onset(_), None) => {}
                    _ => emit(step, target.map(|target| (target, part))),
                }
            }
        })
    }

    fn fan_out(&self) -> f64 {
        (3 + self.onset.0.len() + self.coda.0.len()) as f64
    }

    fn obstacle(&self) -> &'static str {
        "it cannot be divided into syllables of the shape in gen.syllables"
    }
}
