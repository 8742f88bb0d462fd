//! The syntax of grammar files: their TOML, and the patterns inside it.

mod file;
mod pattern;
mod typed;

pub use file::{ConstraintEntry, Gen, GrammarFile, Table, Text};
pub use pattern::{Item, RESERVED, Repeat, Rule, Term, TermKind, parse_rule, parse_term};
pub use typed::{Fault, Parsed, Typed};
