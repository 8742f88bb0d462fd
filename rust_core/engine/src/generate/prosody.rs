//! Stress, feet and hidden features, laid over a graph of segments.

use super::{Graph, Move, Stage};
use crate::notation::{Fault, Gen, Parsed, Stresses};
use crate::segments::{Alphabet, Classes, Pair, Parts, Stress, Symbol, SymbolSet};

#[derive(Debug)]
pub struct Prosody {
    stresses: Option<Stresses>,
    /// In IPA without syllables, the vowels: other segments have no stress, and fill no foot.
    bearers: Option<SymbolSet>,
    alphabet: Alphabet,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    node: u32,
    foot: Foot,
    has_main: bool,
    /// The stress of the syllable that the next segment would continue.
    within: Option<Stress>,
}

/// Where a path stands in its foot. Edges use up no segment, so each leads to a later variant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
enum Foot {
    Complete,
    /// Closed within a graph of syllables, where the end of one must follow.
    Closed,
    Outside,
    Opened,
    NeedsHead,
    NeedsTail,
}

impl Foot {
    /// Where one more syllable may lead.
    fn after(self, is_stressed: bool) -> &'static [Self] {
        match (self, is_stressed) {
            (Self::Outside, false) => &[Self::Outside],
            (Self::Opened, true) => &[Self::Complete, Self::NeedsTail],
            (Self::Opened, false) => &[Self::NeedsHead],
            (Self::NeedsHead, true) | (Self::NeedsTail, false) => &[Self::Complete],
            _ => &[],
        }
    }
}

impl Prosody {
    pub fn new(keys: &Gen, classes: &Classes) -> Parsed<Option<Self>> {
        if let Some(feet) = keys.feet.as_ref().filter(|_| keys.has_feet() && keys.stress.is_none())
        {
            return Err(Fault::at(feet, "feet need stress = \"main\", \"secondary\" or \"any\""));
        }
        let (inventory, stresses) =
            (classes.inventory, keys.stress.as_ref().map(|it| *it.get_ref()));
        let has_bearers = inventory.is_ipa && stresses.is_some() && !keys.has_syllables();
        if let Some(heard) = keys.heard.as_ref().filter(|_| has_bearers) {
            return Err(Fault::at(heard, "over IPA segments, heard feet need gen.syllables"));
        }
        let (bearers, alphabet) =
            (has_bearers.then(|| classes.syllables.clone()), inventory.alphabet);
        Ok((stresses.is_some() || alphabet.hidden != 0).then_some(Self {
            stresses,
            bearers,
            alphabet,
        }))
    }

    /// Each way to say a segment here, with where it leads. Without `stresses`, each nucleus keeps
    /// the stress that it has.
    #[inline]
    fn segments(
        &self,
        segment: Symbol,
        place: Place,
        stresses: Option<Stresses>,
        mut emit: impl FnMut(Symbol, Place),
    ) {
        let (alphabet, parts) = (self.alphabet, self.alphabet.parts(segment));
        let is_kept =
            |stress: Stress| stress == parts.stress || parts.traits & alphabet.onset() != 0;
        let footed = if place.foot == Foot::Outside { 0 } else { alphabet.footed };
        let mut say = |stress: Stress, next: Place| {
            for hidden in (0..=alphabet.hidden).filter(|bits| bits & !alphabet.hidden == 0) {
                let traits = parts.traits | footed | hidden;
                emit(alphabet.symbol(Parts { stress, traits, ..parts }), next);
            }
        };
        if self.bearers.as_ref().is_some_and(|bearers| !bearers.contains(segment.index())) {
            if place.foot != Foot::Opened {
                say(Stress::None, place);
            }
            return;
        }
        if let Some(stress) = place.within {
            if stresses.is_some() || is_kept(stress) {
                say(stress, place);
            }
            return;
        }
        let is_allowed = |stress: &Stress| match (stresses, stress) {
            (None, _) => is_kept(*stress) && (alphabet.has_stress() || *stress == Stress::None),
            (_, Stress::Main) => !place.has_main,
            (Some(stresses), Stress::Secondary) => stresses == Stresses::Secondary,
            (_, Stress::None) => true,
        };
        let counts_mains = needs_main(stresses);
        for stress in [Stress::Main, Stress::Secondary, Stress::None].into_iter().filter(is_allowed)
        {
            let has_main = place.has_main || counts_mains && stress == Stress::Main;
            let within = alphabet.has_syllables().then_some(stress);
            for &foot in place.foot.after(alphabet.footed != 0 && stress != Stress::None) {
                say(stress, Place { foot, has_main, within, ..place });
            }
        }
    }
}

fn needs_main(stresses: Option<Stresses>) -> bool {
    stresses.is_some_and(|it| it != Stresses::Any)
}

impl Stage for Prosody {
    fn apply(&self, graph: &Graph, is_supplied: bool) -> Option<Graph> {
        let (stresses, has_feet) =
            (self.stresses.filter(|_| !is_supplied), self.alphabet.footed != 0);
        let start = Place { node: 0, foot: Foot::Outside, has_main: false, within: None };
        Graph::explore(start, |place, emit| {
            let Place { node, foot, has_main, within } = place;
            let mut edge = |edge, foot| {
                let step = Move::new(Pair::inserted(edge), graph.source_at(node as usize));
                emit(step, Some(Place { foot, ..place }));
            };
            match (foot, within) {
                (Foot::Complete, None) => return edge(Symbol::FOOT_END, Foot::Outside),
                (Foot::Complete, _) => edge(Symbol::FOOT_END, Foot::Closed),
                (Foot::Outside, None) if has_feet => edge(Symbol::FOOT_START, Foot::Opened),
                _ => {}
            }
            let is_outside = matches!(foot, Foot::Outside | Foot::Closed);
            for (step, target) in graph.exits(node as usize) {
                let Some(next) = target.map(|node| Place { node: node as u32, ..place }) else {
                    if is_outside && (has_main || !needs_main(stresses)) {
                        emit(step, None);
                    }
                    continue;
                };
                match (step.pair.output, foot) {
                    (Symbol::SYLLABLE_EDGE, Foot::Complete) => {}
                    (Symbol::SYLLABLE_EDGE, _) => {
                        let foot = if is_outside { Foot::Outside } else { foot };
                        emit(step, Some(Place { foot, within: None, ..next }));
                    }
                    (_, Foot::Closed) => {}
                    (segment, _) if segment.is_segment() => {
                        self.segments(segment, next, stresses, |it, to| {
                            emit(step.with_output(it), Some(to))
                        });
                    }
                    (_, Foot::Opened) => {}
                    _ => emit(step, Some(next)),
                }
            }
        })
    }

    fn fan_out(&self) -> f64 {
        let stresses = self.stresses.map_or(1, |it| if it == Stresses::Secondary { 5 } else { 3 });
        let feet = if self.alphabet.footed != 0 { 4 } else { 1 };
        f64::from((stresses * feet) << self.alphabet.hidden.count_ones())
    }

    fn obstacle(&self) -> &'static str {
        "it has no syllable to stress"
    }
}
