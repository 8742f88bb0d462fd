//! Moras, and syllable weight: guessed at a syllable's start, and checked at its end.

use super::{Graph, Stage};
use crate::notation::{Fault, Gen, Parsed, Repeat, Typed, parse_items};
use crate::segments::{Alphabet, Classes, Symbol, SymbolSet};

const HEAVY: u8 = 2;
const MAX_TERMS: usize = 16;

#[derive(Debug)]
pub struct Moras {
    /// Each gives a mora to its segments, and is optional or not.
    terms: Vec<(SymbolSet, bool)>,
    alphabet: Alphabet,
}

/// A syllable so far. Optional moras that nothing could tell apart stay open, as a range.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Weight {
    is_heavy: bool,
    least: u8,
    most: u8,
}

impl Moras {
    pub fn new(source: &str, keys: &Gen, classes: &Classes) -> Parsed<Option<Self>> {
        let (inventory, mut terms) = (classes.inventory, Vec::new());
        let typed = match &keys.moras {
            Some(moras) if !keys.has_syllables() => {
                return Err(Fault::at(moras, "moras need gen.syllables"));
            }
            _ if inventory.alphabet.heavy == 0 => return Ok(None),
            Some(moras) => Typed::within(source, moras),
            None if inventory.find_feature("long").is_none() => Typed::whole("[+nucleus] [+coda]"),
            None => Typed::whole("[+nucleus] [+nucleus +long] [+coda]"),
        };
        let binding = crate::segments::Binding::lenient_if(keys.moras.is_none());
        for item in parse_items(typed)? {
            let matcher = classes.bind(&item.term, binding)?;
            if matcher.tests_edges() || item.repeat == Repeat::Any || terms.len() == MAX_TERMS {
                return Err(item.term.typed.fault(format!(
                    "moras has up to {MAX_TERMS} terms for segments, as in \"[+nucleus] [+coda]?\""
                )));
            }
            terms.push((matcher.segments, item.repeat == Repeat::Optional));
        }
        Ok(Some(Self { terms, alphabet: inventory.alphabet }))
    }

    /// Whether a segment is moraic, with the least and the most moras that it then has.
    fn choices(&self, segment: Symbol) -> impl Iterator<Item = (bool, u8, u8)> {
        let matching = self.terms.iter().filter(|term| term.0.contains(segment.index()));
        let (least, most) = matching.fold((0, 0), |it, term| (it.0 + u8::from(!term.1), it.1 + 1));
        let with = (most > 0).then_some((true, least.max(1), most));
        with.into_iter().chain((least == 0).then_some((false, 0, 0)))
    }
}

impl Stage for Moras {
    fn apply(&self, graph: &Graph, _: bool) -> Option<Graph> {
        let alphabet = self.alphabet;
        let guesses = [false, true].map(|is_heavy| Weight { is_heavy, least: 0, most: 0 });
        Graph::explore((0, None), |(node, syllable): (usize, Option<Weight>), emit| {
            for (step, target) in graph.exits(node) {
                let (segment, to) = (step.pair.output, |next| target.map(|node| (node, next)));
                if segment.is_segment() {
                    for so_far in if syllable.is_some() { syllable.as_slice() } else { &guesses } {
                        for (is_moraic, least, most) in self.choices(segment) {
                            // A heavy syllable must be able to have two, and a light one not need to.
                            let (next, heavy) = match *so_far {
                                it if it.is_heavy => (
                                    Weight { most: HEAVY.min(it.most + most), ..it },
                                    alphabet.heavy,
                                ),
                                it if it.least + least < HEAVY => {
                                    (Weight { least: it.least + least, ..it }, 0)
                                }
                                _ => continue,
                            };
                            let traits = heavy | if is_moraic { alphabet.moraic } else { 0 };
                            emit(
                                step.with_output(alphabet.with_traits(segment, traits)),
                                to(Some(next)),
                            );
                        }
                    }
                } else if segment != Symbol::SYLLABLE_EDGE && target.is_some() {
                    emit(step, to(syllable));
                } else if syllable.is_none_or(|it| !it.is_heavy || it.most == HEAVY) {
                    emit(step, to(None));
                }
            }
        })
    }

    fn fan_out(&self) -> f64 {
        if self.terms.iter().any(|term| term.1) { 4.0 } else { 2.0 }
    }

    fn obstacle(&self) -> &'static str {
        "its syllables have no weight"
    }
}
