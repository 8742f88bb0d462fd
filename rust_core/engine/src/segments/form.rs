//! Candidates as rows of pairs, each a symbol of the input with one of the output.

use std::hash::{Hash, Hasher};

use super::{Correspondent, Symbol, ToneLinks};

/// How a pair takes part in an edit that spans two positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Link {
    /// Its input and output correspond.
    #[default]
    Plain,
    /// The first position of a swap, whose output is the segment that went left.
    WentLeft,
    WentRight,
    /// The first segment of a merger. It has no output here, yet it is not deleted.
    Absorbed,
    /// The second, with the output of both.
    Merged,
    /// A segment that splits, with its first output.
    Split,
    /// Its second output. It has no input here, yet it is not inserted.
    Copy,
    /// An output that faithfulness ignores, as that to the input ignores a reduplicant.
    Unrelated,
}

impl Link {
    pub const COUNT: usize = 8;
}

/// Where a pair's output comes from. A grammar that never asks leaves all but links at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub link: Link,
    /// The output's source, if that is not the pair's input; in a merger, the absorbed segment.
    pub other: Symbol,
    /// The morpheme of the source, and of an absorbed segment, counting from 1 in the word.
    pub morphemes: [u8; 2],
    /// Whether the source is the input's first segment, and its last.
    pub ends: u8,
    /// Its morpheme among those that constraints are indexed to, counting from 1.
    pub index: u16,
    /// Where the source stands in the input, counting from 1.
    pub position: u16,
    pub correspondent: Correspondent,
    pub tones: ToneLinks,
}

impl Origin {
    pub const PLAIN: Self = Self {
        link: Link::Plain,
        other: Symbol::NOTHING,
        morphemes: [0; 2],
        ends: 0,
        index: 0,
        position: 0,
        correspondent: Correspondent::NONE,
        tones: ToneLinks::NONE,
    };
    pub const FIRST: u8 = 1;
    pub const LAST: u8 = 2;
    /// Beside those, the pairs of an edit of `gen.rewrite` have this bit, and its first the next.
    pub const IN_EDIT: u8 = 4;
    pub const STARTS_EDIT: u8 = 8;
    /// On the first `#` of a candidate that no rewrite makes.
    pub const NEW_CHANGE: u8 = 16;
    /// A set of a word's morphemes is the bits of a `u16`.
    pub const MAX_MORPHEMES: usize = 16;
}

/// One position of a candidate. Inputs and outputs each stand in their own order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    pub input: Symbol,
    pub output: Symbol,
    pub origin: Origin,
}

impl Hash for Pair {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let [input, output, other] = [self.input, self.output, self.origin.other].map(|it| it.0);
        let Origin { index, morphemes, position, correspondent, .. } = self.origin;
        let (other, place) =
            (other ^ correspondent.source.0 << 4, index ^ u16::from(morphemes[0]) << 8 ^ position);
        hasher.write_u64(bytemuck::cast([input, output, other, place]));
    }
}

impl Pair {
    #[inline]
    pub fn new(input: Symbol, output: Symbol) -> Self {
        Self { input, output, origin: Origin::PLAIN }
    }

    pub fn faithful(symbol: Symbol) -> Self {
        Self::new(symbol, symbol)
    }

    pub fn inserted(output: Symbol) -> Self {
        Self::new(Symbol::NOTHING, output)
    }

    pub fn deleted(input: Symbol) -> Self {
        Self::new(input, Symbol::NOTHING)
    }

    /// The segment that the output corresponds to; in a merger, the second.
    #[inline]
    pub fn source(self) -> Symbol {
        match self.origin.link {
            Link::WentLeft | Link::WentRight | Link::Copy | Link::Unrelated => self.origin.other,
            _ => self.input,
        }
    }

    /// Each source, with a bit for its morpheme.
    pub fn sources(self) -> impl Iterator<Item = (Symbol, u16)> {
        let sources = [self.source(), self.origin.other].into_iter().zip(self.origin.morphemes);
        sources
            .filter(|&(_, number)| number > 0)
            .map(|(symbol, number)| (symbol, 1 << (number - 1)))
    }
}

/// A candidate from `#` to `#`, aligned with its input.
#[derive(Clone, Debug, Default)]
pub struct Form {
    pub output: Vec<Symbol>,
    /// As long as `output`, or empty if it is the same.
    pub input: Vec<Symbol>,
    /// Those past its end are plain.
    pub origins: Vec<Origin>,
}

impl Form {
    #[inline]
    pub fn pairs(&self) -> impl DoubleEndedIterator<Item = Pair> + ExactSizeIterator + Clone {
        let input = if self.input.is_empty() { &self.output } else { &self.input };
        input.iter().zip(&self.output).enumerate().map(|(at, (&input, &output))| Pair {
            input,
            output,
            origin: self.origins.get(at).copied().unwrap_or(Origin::PLAIN),
        })
    }

    #[inline]
    pub fn clear(&mut self) {
        self.output.clear();
        self.input.clear();
        self.origins.clear();
    }
}

impl Extend<Pair> for Form {
    #[inline]
    fn extend<I: IntoIterator<Item = Pair>>(&mut self, pairs: I) {
        let pairs = pairs.into_iter();
        self.input.reserve(pairs.size_hint().0);
        self.output.reserve(pairs.size_hint().0);
        for pair in pairs {
            if pair.origin != Origin::PLAIN {
                self.origins.resize(self.output.len(), Origin::PLAIN);
                self.origins.push(pair.origin);
            }
            self.input.push(pair.input);
            self.output.push(pair.output);
        }
    }
}

impl FromIterator<Pair> for Form {
    fn from_iter<I: IntoIterator<Item = Pair>>(pairs: I) -> Self {
        let mut form = Self::default();
        form.extend(pairs);
        form
    }
}
