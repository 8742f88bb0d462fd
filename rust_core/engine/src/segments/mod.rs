//! Segments, their features and classes, and how words are spelled.

mod alphabet;
mod chart;
mod classes;
mod correspondence;
mod features;
mod form;
mod inventory;
mod ipa;
mod open;
mod spelling;
mod text;
mod tones;
mod transcription;
mod variables;

pub use alphabet::{Alphabet, Hearing, Parts, Stress, Traits};
pub use classes::{Classes, Matcher};
pub use correspondence::{Correspondent, Role};
pub use features::Feature;
pub use form::{Form, Link, Origin, Pair};
pub use inventory::Inventory;
pub use open::{Found, Open};
pub use spelling::Spelling;
pub use text::{normalize, normalized};
pub use tones::{MAX_LINKS, ToneLink, ToneLinks, ToneTier};
pub use variables::Binding;

/// On a consonant that is a nucleus, and on a vowel that is not.
pub const NUCLEUS_MARK: char = '\u{329}';
pub const MARGIN_MARK: char = '\u{32F}';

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
    /// Between two syllables.
    pub const SYLLABLE_EDGE: Self = Self(4);
    /// What stands opposite an inserted or deleted segment. Rules do not see it.
    pub const NOTHING: Self = Self(5);
    const FIRST_SEGMENT: usize = 6;
    /// How each edge is written, in the order of their ids.
    pub const EDGES: [char; 5] = ['#', '+', '(', ')', '.'];

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub fn is_segment(self) -> bool {
        self.index() >= Self::FIRST_SEGMENT
    }
}

/// The edges that stand between two segments, a bit for each.
pub type Gap = u8;
/// How many different gaps there are.
pub const GAPS: Gap = 1 << Symbol::EDGES.len();
