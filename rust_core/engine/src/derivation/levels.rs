//! A word between two evaluations of a stratal grammar.

use std::ops::Range;

use crate::generate::{Generator, Input, Morpheme};
use crate::grammar::{Grammar, Level};
use crate::segments::{Alphabet, Form, Parts, Symbol, Traits};

/// In the alphabet of the level that is to evaluate a run of its morphemes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AtLevel {
    pub level: usize,
    run: Range<usize>,
    pieces: Vec<Piece>,
}

/// A morpheme, or a part of one that an infix has split.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Piece {
    segments: Vec<Symbol>,
    /// Which of the word's morphemes it is. That is lost once morphemes have moved.
    morpheme: Option<usize>,
    /// The level at which it enters, until it has.
    entry: Option<usize>,
}

impl AtLevel {
    pub fn first(grammar: &Grammar, word: &Input) -> Option<Self> {
        let levels = grammar.levels();
        let piece = |(at, morpheme): (usize, &Morpheme)| Piece {
            segments: match morpheme {
                Morpheme::Written { segments, .. } => word.segments[segments.clone()].to_vec(),
                Morpheme::Listed(_) => Vec::new(),
            },
            morpheme: Some(at),
            entry: levels.iter().rposition(|level| level.tag & word.tags[at] != 0).or(Some(0)),
        };
        let pieces = word.morphemes.iter().enumerate().map(piece).collect();
        let mut first = Self { level: 0, run: 0..0, pieces };
        first.respell(grammar.generator().alphabet(), alphabet(&levels[0]));
        first.next_run(levels)
    }

    /// Moves on to the next unbroken run of morphemes that have entered, at this level or a later.
    fn next_run(mut self, levels: &[Level]) -> Option<Self> {
        loop {
            let has_entered = |at: &usize| self.pieces[*at].entry.is_none_or(|it| it <= self.level);
            if let Some(start) = (self.run.end..self.pieces.len()).find(has_entered) {
                let length = (start..self.pieces.len()).take_while(has_entered).count();
                return Some(Self { run: start..start + length, ..self });
            }
            self.respell(alphabet(&levels[self.level]), alphabet(levels.get(self.level + 1)?));
            (self.level, self.run) = (self.level + 1, 0..0);
        }
    }

    fn respell(&mut self, from: Alphabet, to: Alphabet) {
        for symbol in self.pieces.iter_mut().flat_map(|piece| &mut piece.segments) {
            let parts = from.parts(*symbol);
            *symbol = to.symbol(Parts { traits: to.tags_from(from, parts.traits), ..parts });
        }
    }

    /// The run, as an input. A morpheme chooses its allomorph and its place as it enters.
    pub fn input(&self, grammar: &Grammar, word: &Input) -> Input {
        let (whole, mut input) = (grammar.generator(), Input::default());
        let names = Vec::from_iter(whole.morphology.morpheme_names(word));
        for piece in &self.pieces[self.run.clone()] {
            let (text, first) = (input.text.len(), input.segments.len());
            input.text.extend(piece.morpheme.map(|at| names[at].as_str()));
            input.segments.extend(&piece.segments);
            let entering = piece.morpheme.filter(|_| piece.entry.is_some());
            input.morphemes.push(match entering.map(|at| &word.morphemes[at]) {
                Some(listed @ Morpheme::Listed(_)) => listed.clone(),
                _ => Morpheme::Written {
                    text: text..input.text.len(),
                    segments: first..input.segments.len(),
                },
            });
            input.tags.push(self.tags_of(entering, grammar, word));
        }
        input
    }

    fn tags_of(&self, morpheme: Option<usize>, grammar: &Grammar, word: &Input) -> Traits {
        let own = alphabet(&grammar.levels()[self.level]);
        morpheme.map_or(0, |at| own.tags_from(grammar.generator().alphabet(), word.tags[at]))
    }

    /// The run as text, with `+` between its morphemes.
    pub fn label(&self, grammar: &Grammar, word: &Input) -> String {
        let morphology = &self.generator(grammar).morphology;
        let names = Vec::from_iter(morphology.morpheme_names(word));
        let text = |piece: &Piece| match piece.morpheme.filter(|_| piece.entry.is_some()) {
            Some(at) => names[at].clone(),
            None => piece.segments.iter().map(|&it| morphology.spelling.name(it)).collect(),
        };
        Vec::from_iter(self.pieces[self.run.clone()].iter().map(text)).join("+")
    }

    fn generator<'g>(&self, grammar: &'g Grammar) -> &'g Generator {
        grammar.levels()[self.level].grammar.generator()
    }

    /// The word once a candidate has taken the run's place, unless that was the last evaluation.
    pub fn after(
        &self,
        winner: &Form,
        has_moved: bool,
        grammar: &Grammar,
        word: &Input,
    ) -> Option<Self> {
        if self.level + 1 == grammar.levels().len() {
            return None;
        }
        let (generator, run) = (self.generator(grammar), &self.pieces[self.run.clone()]);
        let output = generator.as_input(winner).output;
        let morphemes = output[1..output.len() - 1].split(|&it| it == Symbol::MORPHEME_EDGE);
        let piece = |(at, segments): (usize, &[Symbol])| {
            let morpheme = run.get(at).and_then(|it| it.morpheme).filter(|_| !has_moved);
            // An inserted segment joins its morpheme.
            let tags = self.tags_of(morpheme, grammar, word);
            let tagged = segments.iter().map(|&it| generator.alphabet().with_traits(it, tags));
            Piece { segments: tagged.collect(), morpheme, entry: None }
        };
        let mut pieces = self.pieces[..self.run.start].to_vec();
        pieces.extend(morphemes.enumerate().map(piece));
        let run = self.run.start..pieces.len();
        pieces.extend_from_slice(&self.pieces[self.run.end..]);
        Self { level: self.level, run, pieces }.next_run(grammar.levels())
    }
}

fn alphabet(level: &Level) -> Alphabet {
    level.grammar.generator().alphabet()
}
