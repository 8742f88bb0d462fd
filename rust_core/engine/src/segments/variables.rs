//! Variables over values, as in `[αvoice]`, `[-αplace]` and `[>αsonority]`.

use std::cmp::Ordering;

use indexmap::IndexSet;

use super::{Classes, Feature, SymbolSet};
use crate::notation::library::VARIABLES;
use crate::notation::{Parsed, Term, TermKind, Typed};

const MAX_BINDINGS: usize = 256;

/// How to read the terms of one rule.
#[derive(Clone, Copy, Debug, Default)]
pub struct Binding {
    values: [Option<usize>; VARIABLES.len()],
    /// Whether a term may match nothing, as one of the library's may in a small inventory.
    pub is_lenient: bool,
}

impl Binding {
    pub fn lenient_if(is_lenient: bool) -> Self {
        Self { is_lenient, ..Self::default() }
    }
}

pub(super) struct Variable {
    letter: usize,
    holds: fn(Ordering) -> bool,
    range: Range,
}

/// What a variable ranges over.
#[derive(PartialEq)]
enum Range {
    Binary(Feature),
    /// By segment, a number for its place or its sonority.
    Graded(Vec<Option<usize>>),
}

impl Range {
    fn count(&self) -> usize {
        match self {
            Self::Binary(_) => 2,
            Self::Graded(values) => values.iter().flatten().max().map_or(0, |most| most + 1),
        }
    }
}

impl Classes<'_> {
    /// The variable that a term has. A name that the grammar has for itself is none.
    pub(super) fn variable(&self, term: &Term) -> Parsed<Option<Variable>> {
        if !term.typed.text.contains(VARIABLES) {
            return Ok(None);
        }
        let (text, holds): (_, fn(Ordering) -> bool) = match &term.kind {
            TermKind::Name if !self.defines(term.typed.text) => match term.typed.text.as_bytes()[0]
            {
                b'>' => (term.typed.after(1), Ordering::is_gt),
                b'<' => (term.typed.after(1), Ordering::is_lt),
                _ => (term.typed, Ordering::is_eq),
            },
            TermKind::Feature { plus, name }
                if self.inventory.find_feature(name.text).is_none() =>
            {
                (*name, if *plus { Ordering::is_eq } else { Ordering::is_ne })
            }
            _ => return Ok(None),
        };
        let Some(letter) = VARIABLES.iter().position(|&it| text.text.starts_with(it)) else {
            return Ok(None);
        };
        let name = text.after(VARIABLES[letter].len_utf8());
        let range = match self.inventory.find_feature(name.text) {
            Some(feature) => Range::Binary(feature),
            None if name.text == "sonority" => Range::Graded(self.sonority(name)?),
            // β is a segment too.
            None if !name.text.starts_with(|c: char| c.is_ascii_alphabetic()) => return Ok(None),
            None => Range::Graded(self.places(name)?),
        };
        if holds(Ordering::Less) != holds(Ordering::Greater) && name.text != "sonority" {
            return Err(term.typed.fault("< and > compare sonority; any other value is -α"));
        }
        Ok(Some(Variable { letter, holds, range }))
    }

    fn places(&self, name: Typed) -> Parsed<Vec<Option<usize>>> {
        let (inventory, mut seen) = (self.inventory, IndexSet::<Vec<_>>::new());
        let features = inventory.features_named(name)?;
        let place = |symbol| {
            let parts = inventory.alphabet.parts(symbol);
            let values = Vec::from_iter(features.iter().map(|&it| inventory.value(it, parts)));
            values.iter().any(Option::is_some).then(|| seen.insert_full(values).0)
        };
        Ok(inventory.alphabet.plain().map(place).collect())
    }

    pub(super) fn matching(&self, variable: &Variable, binding: Binding) -> Option<SymbolSet> {
        let (inventory, bound) = (self.inventory, binding.values[variable.letter]?);
        let holds = |value: usize| (variable.holds)(value.cmp(&bound));
        Some(match &variable.range {
            Range::Binary(feature) => inventory.with_value(*feature, holds(1)),
            Range::Graded(values) => {
                inventory.set_of((0..values.len()).filter(|&at| values[at].is_some_and(holds)))
            }
        })
    }

    /// Every way to give values to the variables of a rule; `None` if it has none.
    pub fn bindings(&self, rule: Typed, mut terms: Vec<&Term>) -> Parsed<Option<Vec<Binding>>> {
        let mut ranges: [Option<Range>; VARIABLES.len()] = Default::default();
        while let Some(term) = terms.pop() {
            match &term.kind {
                TermKind::AllOf(members) | TermKind::AnyOf(members) => terms.extend(members),
                TermKind::Not(inner) => terms.push(inner),
                _ => {}
            }
            let Some(Variable { letter, range, .. }) = self.variable(term)? else { continue };
            match (&ranges[letter], &range) {
                (None, _) | (Some(Range::Binary(_)), Range::Binary(_)) => {}
                (Some(known), range) if known == range => {}
                _ => {
                    let cause = "this variable has values of two kinds; give each its own letter";
                    return Err(term.typed.fault(cause));
                }
            }
            ranges[letter] = Some(range);
        }
        let count: usize = ranges.iter().flatten().map(Range::count).product();
        if count > MAX_BINDINGS {
            let cause = format!("its variables have {count} bindings; the limit is {MAX_BINDINGS}");
            return Err(rule.fault(cause));
        }
        let binding = |mut number: usize| {
            let values = ranges.each_ref().map(|range| {
                let count = range.as_ref()?.count();
                let value = number % count;
                number /= count;
                Some(value)
            });
            Binding { values, is_lenient: true }
        };
        Ok(ranges.iter().any(Option::is_some).then(|| (0..count).map(binding).collect()))
    }
}
