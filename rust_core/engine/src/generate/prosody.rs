//! Stress, feet and hidden features, laid over a graph of segments.

use super::{Graph, Move};
use crate::notation::{Fault, Gen, Parsed, Stresses};
use crate::segments::{Alphabet, Pair, Parts, Stress, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct Prosody {
    /// `None` leaves each segment the stress that it has.
    pub stresses: Option<Stresses>,
    pub alphabet: Alphabet,
}

/// Where a path stands in its foot. Edges use up no segment, so each leads to a later variant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Foot {
    Complete,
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
    pub fn new(keys: &Gen, alphabet: Alphabet) -> Parsed<Self> {
        if let Some(feet) = keys.feet.as_ref().filter(|_| keys.has_feet() && keys.stress.is_none())
        {
            return Err(Fault::at(feet, "feet need stress = \"main\" or \"secondary\""));
        }
        Ok(Self { stresses: keys.stress.as_ref().map(|stress| *stress.get_ref()), alphabet })
    }

    pub fn adds_something(self) -> bool {
        self.stresses.is_some() || self.has_hidden_structure()
    }

    pub fn has_hidden_structure(self) -> bool {
        self.alphabet.footed | self.alphabet.hidden != 0
    }

    /// About how many arcs each arc becomes.
    pub fn fan_out(self) -> f64 {
        let stresses = self.stresses.map_or(1, |it| if it == Stresses::Main { 3 } else { 5 });
        let feet = if self.alphabet.footed != 0 { 4 } else { 1 };
        f64::from((stresses * feet) << self.alphabet.hidden.count_ones())
    }

    pub fn dress(self, segmental: &Graph) -> Option<Graph> {
        let has_feet = self.alphabet.footed != 0;
        Graph::explore((0, Foot::Outside, false), |(node, foot, has_main), emit| {
            let source = segmental.moves()[segmental.arcs(node).start].source;
            let edge = |edge| Move::new(Pair::inserted(edge), source);
            match foot {
                Foot::Complete => {
                    return emit(edge(Symbol::FOOT_END), Some((node, Foot::Outside, has_main)));
                }
                Foot::Outside if has_feet => {
                    emit(edge(Symbol::FOOT_START), Some((node, Foot::Opened, has_main)));
                }
                _ => {}
            }
            for (step, target) in segmental.exits(node) {
                match target {
                    Some(target) if step.pair.output.is_segment() => {
                        self.syllables(
                            step.pair.output,
                            foot,
                            has_main,
                            |output, foot, has_main| {
                                let pair = Pair { output, ..step.pair };
                                emit(Move { pair, ..step }, Some((target, foot, has_main)));
                            },
                        );
                    }
                    Some(target) if foot != Foot::Opened => {
                        emit(step, Some((target, foot, has_main)))
                    }
                    None if foot == Foot::Outside && (has_main || self.stresses.is_none()) => {
                        emit(step, None);
                    }
                    _ => {}
                }
            }
        })
    }

    /// Each way to say a segment here, with where it leads.
    fn syllables(
        self,
        segment: Symbol,
        foot: Foot,
        has_main: bool,
        mut emit: impl FnMut(Symbol, Foot, bool),
    ) {
        let (alphabet, parts) = (self.alphabet, self.alphabet.parts(segment));
        let is_allowed = |stress: &Stress| match (self.stresses, stress) {
            (None, _) => *stress == parts.stress,
            (_, Stress::Main) => !has_main,
            (Some(stresses), Stress::Secondary) => stresses == Stresses::Secondary,
            (_, Stress::None) => true,
        };
        let footed = if foot == Foot::Outside { 0 } else { alphabet.footed };
        for stress in [Stress::Main, Stress::Secondary, Stress::None].into_iter().filter(is_allowed)
        {
            for &next in foot.after(alphabet.footed != 0 && stress != Stress::None) {
                for hidden in (0..=alphabet.hidden).filter(|bits| bits & !alphabet.hidden == 0) {
                    let traits = parts.traits | footed | hidden;
                    let symbol = alphabet.symbol(Parts { stress, traits, ..parts });
                    emit(symbol, next, has_main || stress == Stress::Main);
                }
            }
        }
    }
}
