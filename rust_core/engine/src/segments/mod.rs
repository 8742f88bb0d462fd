//! Segments, their features and classes, and how words are spelled.

mod alphabet;
mod chart;
mod classes;
mod inventory;
mod spelling;
mod text;
mod transcription;

pub use alphabet::{Alphabet, Parts, Stress, Traits};
pub use classes::{Classes, Matcher};
pub use inventory::{Feature, Inventory};
pub use spelling::Spelling;
pub use text::{normalize, normalized};

/// Which symbols belong to a class, by [`Symbol::index`].
pub type SymbolSet = fixedbitset::FixedBitSet;

/// One item of a form: an edge, nothing, or a segment with its stress and traits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u16);

impl Symbol {
    pub const WORD_EDGE: Self = Self(0);
    pub const MORPHEME_EDGE: Self = Self(1);
    pub const FOOT_START: Self = Self(2);
    pub const FOOT_END: Self = Self(3);
    /// What stands opposite an inserted or deleted segment. Rules do not see it.
    pub const NOTHING: Self = Self(4);
    const FIRST_SEGMENT: usize = 5;
    /// How each edge is written, in the order of their ids.
    pub const EDGES: [char; 4] = ['#', '+', '(', ')'];

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub fn is_segment(self) -> bool {
        self.index() >= Self::FIRST_SEGMENT
    }
}

/// A symbol of the input with its correspondent in the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    pub input: Symbol,
    pub output: Symbol,
}

impl Pair {
    pub fn faithful(symbol: Symbol) -> Self {
        Self { input: symbol, output: symbol }
    }

    pub fn inserted(output: Symbol) -> Self {
        Self { input: Symbol::NOTHING, output }
    }

    pub fn deleted(input: Symbol) -> Self {
        Self { input, output: Symbol::NOTHING }
    }
}

/// A candidate from `#` to `#`, aligned with its input.
#[derive(Clone, Debug, Default)]
pub struct Form {
    pub output: Vec<Symbol>,
    /// As long as `output`, or empty if it is the same.
    pub input: Vec<Symbol>,
}

impl Form {
    pub fn pairs(&self) -> impl DoubleEndedIterator<Item = Pair> + ExactSizeIterator + Clone {
        let input = if self.input.is_empty() { &self.output } else { &self.input };
        input.iter().zip(&self.output).map(|(&input, &output)| Pair { input, output })
    }

    #[inline]
    pub fn clear(&mut self) {
        self.output.clear();
        self.input.clear();
    }
}

impl Extend<Pair> for Form {
    fn extend<I: IntoIterator<Item = Pair>>(&mut self, pairs: I) {
        let pairs = pairs.into_iter();
        self.input.reserve(pairs.size_hint().0);
        self.output.reserve(pairs.size_hint().0);
        for pair in pairs {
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

/// The edges that stand between two segments, a bit for each.
pub type Gap = u8;
