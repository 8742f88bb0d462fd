//! The syntax of grammar files: their TOML, and the patterns inside it.

mod file;
mod pattern;
mod typed;

pub use file::{Attested, ConstraintEntry, Domain, Gen, GrammarFile, Side, Stresses, Table, Text};
pub use pattern::{
    Context, Head, Item, RESERVED, Repeat, Rule, Term, TermKind, parse_context, parse_items,
    parse_rule, parse_term, parse_terms,
};
pub use typed::{Fault, Parsed, Typed};
