//! Relations beside that of input and output: with a reduplicant's base, with an output base, and
//! on the tier of tones.
//!
//! A candidate stays one row of pairs. What another relation needs is noted on them, and what has no
//! segment of the output to stand on gets a pair of its own, with neither input nor output. A
//! constraint then reads each pair [`Pair::under`] its relation, as if that were the only one.

use super::{Link, Origin, Pair, Symbol};
use crate::notation::Relation;

/// What a pair is to a base. The base's segments stand in their own order, each on one pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A segment of the base, with the output that corresponds to it.
    Paired,
    /// An output that corresponds to nothing.
    Added,
    /// A segment of the base that has no correspondent.
    Lost,
    /// The same, within the stretch that a reduplicant copies, where that takes an edit.
    Deleted,
    /// A segment of the base whose correspondent stands elsewhere, or an edge.
    Kept,
    /// One that has two correspondents.
    Split,
    /// An output whose source stands elsewhere.
    Moved,
    /// The same, after it went right in a swap.
    Swapped,
    /// An output with two sources.
    Merged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Correspondent {
    /// A bit for each relation that it is part of. Only a word's edges have several.
    relations: u8,
    pub role: Role,
    pub source: Symbol,
    /// The second source of a merger. On the tier of tones, the output.
    pub second: Symbol,
    /// As in [`Origin`], but within the base.
    pub morpheme: u8,
    pub ends: u8,
}

impl Correspondent {
    pub const NONE: Self = Self {
        relations: 0,
        role: Role::Paired,
        source: Symbol::NOTHING,
        second: Symbol::NOTHING,
        morpheme: 0,
        ends: 0,
    };

    pub fn new(relation: Relation, role: Role, source: Symbol) -> Self {
        Self { relations: 1 << relation as u8, role, source, ..Self::NONE }
    }

    /// A tone or an edge of their tier, as the input has it and as the output does.
    pub fn of_tone(input: Symbol, output: Symbol) -> Self {
        Self { second: output, ..Self::new(Relation::Tones, Role::Paired, input) }
    }

    pub fn at(self, morpheme: u8, ends: u8) -> Self {
        Self { morpheme, ends, ..self }
    }

    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn merged_with(self, second: Symbol) -> Self {
        Self { role: Role::Merged, second, ..self }
    }

    #[inline]
    pub fn is_in(self, relation: Relation) -> bool {
        self.relations >> relation as u8 & 1 == 1
    }

    /// On a pair of its own.
    pub fn alone(self) -> Pair {
        Pair::faithful(Symbol::NOTHING).with_correspondent(self)
    }
}

impl Pair {
    pub fn with_correspondent(self, correspondent: Correspondent) -> Self {
        Self { origin: Origin { correspondent, ..self.origin }, ..self }
    }

    /// An edge of a word that has this relation.
    pub fn entering(self, relation: Relation) -> Self {
        let edge = Correspondent::new(relation, Role::Paired, self.output);
        let relations = edge.relations | self.origin.correspondent.relations;
        self.with_correspondent(Correspondent { relations, ..edge })
    }

    /// Whether it only carries a part of another relation.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.input == Symbol::NOTHING && self.output == Symbol::NOTHING
    }

    /// The pair with its source in a relation as its input, for a rule that reads the source or
    /// one that reads the output.
    #[inline]
    pub fn under(self, relation: Relation, reads_source: bool) -> Self {
        match relation {
            Relation::InputOutput => self,
            other => self.under_other(other, reads_source),
        }
    }

    #[inline(never)]
    fn under_other(self, relation: Relation, reads_source: bool) -> Self {
        const NOTHING: Symbol = Symbol::NOTHING;
        let own = self.origin.correspondent;
        let Correspondent { role, source, second, morpheme, ends, .. } = own;
        let (input, link, other) = match (relation, own.is_in(relation), role) {
            (Relation::Tones, true, _) => return Self::new(source, second),
            (Relation::Tones, ..) if self.output == Symbol::WORD_EDGE => return self,
            (Relation::Tones, ..) => return Self::faithful(NOTHING),
            (_, false, _) => (NOTHING, Link::Unrelated, NOTHING),
            (.., Role::Paired | Role::Added | Role::Lost | Role::Deleted) => {
                (source, Link::Plain, NOTHING)
            }
            (.., Role::Kept) => (source, Link::Absorbed, NOTHING),
            (.., Role::Split) => (source, Link::Split, NOTHING),
            (.., Role::Swapped) => (NOTHING, Link::WentRight, source),
            (.., Role::Merged) if !reads_source => (source, Link::Merged, second),
            (.., Role::Moved | Role::Merged) => (NOTHING, Link::Copy, source),
        };
        let origin = Origin { link, other, morphemes: [morpheme, 0], ends, ..Origin::PLAIN };
        Self { input, output: self.output, origin }
    }
}
