//! Named classes, and what a term matches.

use indexmap::IndexMap;

use super::inventory::check_name;
use super::{Gap, Inventory, Symbol, SymbolSet, normalized};
use crate::error::suggestion;
use crate::notation::{Fault, GrammarFile, Parsed, Term, TermKind, Typed, parse_term};

/// What a term matches: some segments, some gaps, or, as in `{C #}`, some of both.
#[derive(Clone, Debug)]
pub struct Matcher {
    pub segments: SymbolSet,
    /// A bit for each of the sixteen [`Gap`]s.
    gaps: u16,
}

impl Matcher {
    pub fn of_segments(segments: SymbolSet) -> Self {
        Self { segments, gaps: 0 }
    }

    pub fn matches_gap(&self, gap: Gap) -> bool {
        self.gaps >> gap & 1 == 1
    }

    pub fn tests_edges(&self) -> bool {
        self.gaps != 0
    }
}

#[derive(Debug)]
pub struct Classes<'a> {
    pub inventory: &'a Inventory,
    named: IndexMap<String, Matcher>,
}

impl<'a> Classes<'a> {
    pub fn new(source: &str, file: &GrammarFile, inventory: &'a Inventory) -> Parsed<Self> {
        let mut classes = Self { inventory, named: IndexMap::new() };
        for (name, list) in &file.segments {
            let list = Typed::within(source, list);
            let members = list.words().filter_map(|segment| inventory.segment(segment.text));
            let matcher = nonempty(Matcher::of_segments(inventory.set_of(members)), list)?;
            classes.define(Typed::within(source, name), matcher)?;
        }
        let mut waiting = Vec::new();
        for (name, term) in &file.classes {
            waiting.push((Typed::within(source, name), parse_term(Typed::within(source, term))?));
        }
        classes.define_in_any_order(waiting)?;
        Ok(classes)
    }

    /// A class may mention a later one, so each round defines those whose parts are known.
    fn define_in_any_order(&mut self, mut waiting: Vec<(Typed, Term)>) -> Parsed<()> {
        const MAX_ROUNDS: usize = 32;
        for _ in 0..MAX_ROUNDS {
            let mut later = Vec::new();
            for (name, term) in waiting {
                match self.resolve(&term) {
                    Ok(matcher) => self.define(name, matcher)?,
                    Err(_) => later.push((name, term)),
                }
            }
            waiting = later;
        }
        // What is left is circular, unless one class has a fault of its own.
        for (name, _) in &waiting {
            self.define(*name, Matcher::of_segments(self.inventory.all_segments()))?;
        }
        for (name, term) in &waiting {
            self.resolve(term).map_err(|fault| fault.of(format!("class {}", name.text)))?;
        }
        waiting.first().map_or(Ok(()), |(name, _)| {
            Err(name.fault(format!(
                "class {} is defined through itself, or through over {MAX_ROUNDS} later classes",
                name.text
            )))
        })
    }

    fn define(&mut self, name: Typed, matcher: Matcher) -> Parsed<()> {
        check_name(name)?;
        if self.inventory.segment(name.text).is_some() {
            return Err(name.fault(format!("class {} is named like a segment", name.text)));
        }
        match self.named.insert(normalized(name.text), matcher) {
            Some(_) => Err(name.fault(format!("class {} is defined twice", name.text))),
            None => Ok(()),
        }
    }

    /// A term that must pick out segments, such as a tier.
    pub fn segments(&self, term: Typed) -> Parsed<SymbolSet> {
        let matcher = self.resolve(&parse_term(term)?)?;
        if matcher.tests_edges() {
            return Err(term.fault("expected segments here, not an edge"));
        }
        Ok(matcher.segments)
    }

    pub fn resolve(&self, term: &Term) -> Parsed<Matcher> {
        let nothing = || Matcher::of_segments(self.inventory.set_of([]));
        let matcher = match &term.kind {
            TermKind::Name => match self.inventory.segment(term.typed.text) {
                Some(segment) => Matcher::of_segments(self.inventory.set_of([segment])),
                None => {
                    let class = self.named.get(&normalized(term.typed.text));
                    class.ok_or_else(|| self.unknown_name(term.typed))?.clone()
                }
            },
            TermKind::Feature { plus, name } => {
                let segments = self.inventory.with_feature(name.text, *plus).ok_or_else(|| {
                    let hint = suggestion(name.text, self.inventory.feature_names());
                    name.fault(format!("the chart has no feature '{}'{hint}", name.text))
                })?;
                Matcher::of_segments(segments.clone())
            }
            TermKind::Edge(written) => {
                let edge = Symbol::EDGES.iter().take_while(|edge| *edge != written).count();
                let with_edge = (0..16).filter(|gap| gap >> edge & 1 == 1);
                Matcher { gaps: with_edge.map(|gap| 1 << gap).sum(), ..nothing() }
            }
            TermKind::AllOf(members) => {
                let mut all = Matcher::of_segments(self.inventory.all_segments());
                for member in members {
                    all.segments &= self.resolve(member)?.segments;
                }
                all
            }
            TermKind::AnyOf(members) => {
                let mut any = nothing();
                for member in members {
                    let member = self.resolve(member)?;
                    any.segments |= member.segments;
                    any.gaps |= member.gaps;
                }
                any
            }
            TermKind::Not(inner) => match self.resolve(inner)? {
                Matcher { segments, gaps: 0 } => {
                    Matcher::of_segments(&segments ^ &self.inventory.all_segments())
                }
                Matcher { segments, gaps } if segments.is_clear() => {
                    Matcher { segments, gaps: !gaps }
                }
                _ => return Err(term.typed.fault("! applies to segments or to edges, not both")),
            },
        };
        nonempty(matcher, term.typed)
    }

    fn unknown_name(&self, name: Typed) -> Fault {
        let segments = self.inventory.segments().map(|(_, name)| name);
        let mut hint = suggestion(name.text, segments.chain(self.named.keys().map(String::as_str)));
        if self.inventory.with_feature(name.text.trim_start_matches('-'), true).is_some() {
            hint = "; a feature needs brackets and a sign, as in [+voice]".to_owned();
        } else if hint.is_empty() && name.text.chars().count() > 1 {
            hint = "; terms are separated by spaces".to_owned();
        }
        name.fault(format!("'{}' is neither a segment nor a class{hint}", name.text))
    }
}

fn nonempty(matcher: Matcher, term: Typed) -> Parsed<Matcher> {
    if matcher.segments.is_clear() && !matcher.tests_edges() {
        return Err(term.fault(format!("no segment is in the class '{}'", term.text)));
    }
    Ok(matcher)
}
