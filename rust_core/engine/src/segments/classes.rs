//! Named classes, and what a term matches.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::inventory::check_name;
use super::{Gap, Inventory, Symbol, SymbolSet, normalized};
use crate::error::suggestion;
use crate::notation::{Fault, GrammarFile, Parsed, Term, TermKind, Typed, parse_term, parse_terms};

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

    pub fn is_word_edge(&self) -> bool {
        self.segments.is_clear() && (0..16).all(|gap| self.matches_gap(gap) == (gap & 1 == 1))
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
        for tag in file.tags.iter().flat_map(|tags| Typed::within(source, tags).words()) {
            let bit = inventory.tag(tag.text).unwrap_or(0);
            classes
                .define(tag, Matcher::of_segments(inventory.those(|it| it.traits & bit != 0)))?;
        }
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
        let names: HashSet<_> = waiting.iter().map(|(name, _)| normalized(name.text)).collect();
        for (name, term) in waiting.iter().filter(|(_, term)| !mentions(term, &names)) {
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

    /// The segments of any of some terms, as for a tier.
    pub fn segments(&self, terms: Typed) -> Parsed<SymbolSet> {
        let mut segments = self.inventory.set_of([]);
        for term in parse_terms(terms)? {
            let matcher = self.resolve(&term)?;
            if matcher.tests_edges() {
                return Err(term.typed.fault("expected segments here, not an edge"));
            }
            segments |= matcher.segments;
        }
        Ok(segments)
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
                let feature = self.inventory.feature(*name)?;
                let has_value = |parts| self.inventory.value(feature, parts) == Some(*plus);
                Matcher::of_segments(self.inventory.those(has_value))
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
        if self.inventory.feature(Typed::whole(name.text.trim_start_matches('-'))).is_ok() {
            hint = "; a feature needs brackets and a sign, as in [+voice]".to_owned();
        } else if hint.is_empty() && name.text.chars().count() > 1 {
            hint = "; terms are separated by spaces".to_owned();
        }
        name.fault(format!("'{}' is neither a segment nor a class{hint}", name.text))
    }
}

fn mentions(term: &Term, names: &HashSet<String>) -> bool {
    match &term.kind {
        TermKind::Name => names.contains(&normalized(term.typed.text)),
        TermKind::AllOf(terms) | TermKind::AnyOf(terms) => {
            terms.iter().any(|it| mentions(it, names))
        }
        TermKind::Not(inner) => mentions(inner, names),
        TermKind::Feature { .. } | TermKind::Edge(_) => false,
    }
}

fn nonempty(matcher: Matcher, term: Typed) -> Parsed<Matcher> {
    if matcher.segments.is_clear() && !matcher.tests_edges() {
        let is_list = term.text.starts_with('[') && !term.text.contains(['+', '-', '−']);
        let hint = if is_list { "; write {a b} for any of several" } else { "" };
        return Err(term.fault(format!("no segment is in the class '{}'{hint}", term.text)));
    }
    Ok(matcher)
}
