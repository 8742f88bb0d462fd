//! Segments, their features and classes, and how words are spelled.

mod chart;
mod classes;
mod inventory;
mod spelling;
mod text;

pub use classes::{Classes, Matcher};
pub use inventory::Inventory;
pub use spelling::Spelling;
pub use text::{normalize, normalized};

/// Which symbols belong to a class, by [`Symbol::index`].
pub type SymbolSet = fixedbitset::FixedBitSet;

/// One item of a form: an edge or a segment. Edges take the first ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u16);

impl Symbol {
    pub const WORD_EDGE: Self = Self(0);
    pub const MORPHEME_EDGE: Self = Self(1);
    /// How each edge is written, in the order of their ids.
    pub const EDGES: [char; 4] = ['#', '+', '(', ')'];

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub fn is_edge(self) -> bool {
        self.index() < Self::EDGES.len()
    }
}

/// A form's segments, without its edges.
pub fn segments_of(form: &[Symbol]) -> impl Iterator<Item = Symbol> + Clone {
    form.iter().copied().filter(|symbol| !symbol.is_edge())
}

/// The edges that stand between two segments, a bit for each.
pub type Gap = u8;
