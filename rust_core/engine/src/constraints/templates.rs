//! Prosodic templates for the reduplicant, as `RED=σμμ` (McCarthy & Prince 1986).

use super::State;
use super::edges::Cells;
use crate::notation::{Parsed, Relation, TemplateShape, Typed};
use crate::segments::{Alphabet, Link, Pair, Symbol};

/// How far the output so far agrees with the template.
const BEFORE: State = 0;
const INSIDE: State = 1;
const FITS: State = 2;
const FAILS: State = 3;

#[derive(Debug)]
pub struct ProsodicTemplate {
    /// The edges that start its unit, and those that end it, a bit for each.
    starts: State,
    ends: State,
    is_heavy: Option<bool>,
    alphabet: Alphabet,
}

impl ProsodicTemplate {
    pub fn new(shape: TemplateShape, typed: Typed, alphabet: Alphabet) -> Parsed<Self> {
        let syllable = bit(Symbol::WORD_EDGE) | bit(Symbol::SYLLABLE_EDGE);
        let (starts, ends, is_heavy) = match shape {
            TemplateShape::Foot if alphabet.footed == 0 => {
                return Err(typed.fault("it needs gen.feet"));
            }
            TemplateShape::Foot => (bit(Symbol::FOOT_START), bit(Symbol::FOOT_END), None),
            _ if !alphabet.has_syllables() => return Err(typed.fault("it needs gen.syllables")),
            TemplateShape::Syllable { is_heavy } => (syllable, syllable, is_heavy),
        };
        Ok(Self { starts, ends, is_heavy, alphabet })
    }

    /// Moves the cells past a pair, and gives its marks, which fall at the word's end.
    pub fn advance(&self, [gap, progress, has_begun]: &mut Cells, pair: Pair) -> u32 {
        let output = pair.output;
        if !output.is_segment() {
            *gap |= bit(output) & (self.starts | self.ends);
            if output != Symbol::WORD_EDGE || std::mem::replace(has_begun, 1) == 0 {
                return 0;
            }
        }
        let has_weight = |is_heavy: bool| {
            (self.alphabet.parts(output).traits & self.alphabet.heavy != 0) == is_heavy
        };
        let (starts, ends) = (*gap & self.starts != 0, *gap & self.ends != 0);
        *progress = match (*progress, pair.origin.link == Link::Unrelated) {
            (BEFORE, true) if starts && self.is_heavy.is_none_or(has_weight) => INSIDE,
            (INSIDE, true) if !ends => INSIDE,
            (INSIDE, false) if ends => FITS,
            (INSIDE, _) | (_, true) => FAILS,
            (same, false) => same,
        };
        *gap = 0;
        let has_reduplicant = pair.origin.correspondent.is_in(Relation::BaseReduplicant);
        u32::from(output == Symbol::WORD_EDGE && has_reduplicant && *progress != FITS)
    }
}

fn bit(edge: Symbol) -> State {
    1 << edge.index()
}
