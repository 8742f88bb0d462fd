//! The syntax of grammar files: their TOML, and the patterns inside it.

mod file;
mod levels;
pub mod library;
mod pattern;
mod ranking;
mod typed;
mod values;

pub use file::{ConstraintEntry, Domain, Gen, GrammarFile, Side, Stresses, Table, Text};
pub use pattern::{
    Context, Head, Item, LinkCount, RESERVED, Relation, Repeat, Rule, TemplateShape, Term,
    TermKind, parse_context, parse_items, parse_rule, parse_term, parse_terms,
};
pub use ranking::parse_ranking;
pub use typed::{Fault, Parsed, Typed};
pub use values::{Attested, Indexed, Shape, Texts};
