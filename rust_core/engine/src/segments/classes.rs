//! Named classes, and what a term matches.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::inventory::check_name;
use super::{Binding, Feature, GAPS, Gap, Inventory, Symbol, SymbolSet, ipa, normalized};
use crate::error::suggestion;
use crate::notation::{
    Fault, GrammarFile, Parsed, Term, TermKind, Typed, library, parse_term, parse_terms,
};

const USUAL_SCALE: &str = "V > [-cons +son] > [+approx] > [+son] > []";
const MAX_SCALE: usize = 64;

/// What a term matches: some segments, some gaps, or, as in `{C #}`, some of both.
#[derive(Clone, Debug)]
pub struct Matcher {
    pub segments: SymbolSet,
    /// A bit for each of the [`Gap`]s.
    gaps: u32,
}

impl Matcher {
    pub fn of_segments(segments: SymbolSet) -> Self {
        Self { segments, gaps: 0 }
    }

    pub fn matches_gap(&self, gap: Gap) -> bool {
        self.gaps >> gap & 1 == 1
    }

    pub fn is_word_edge(&self) -> bool {
        self.segments.is_clear() && (0..GAPS).all(|gap| self.matches_gap(gap) == (gap & 1 == 1))
    }

    pub fn tests_edges(&self) -> bool {
        self.gaps != 0
    }
}

#[derive(Debug)]
pub struct Classes<'a> {
    pub inventory: &'a Inventory,
    named: IndexMap<String, Matcher>,
    /// Whether a term may match nothing, since the inventory or its values are not final.
    pub is_lenient: bool,
    /// The built-in σ, whatever the file calls so.
    pub syllables: SymbolSet,
    /// The steps of the sonority scale, each as one term, the most sonorous first.
    pub scale: Vec<String>,
    /// Those of the tier of tones.
    pub tones: Option<Box<Self>>,
}

impl<'a> Classes<'a> {
    pub fn new(source: &str, file: &GrammarFile, inventory: &'a Inventory) -> Parsed<Self> {
        let mut classes = Self::read(source, file, inventory, inventory.open.is_some())?;
        if let Some(tier) = &inventory.tones {
            classes.tones =
                Some(Self::read(&tier.source, &tier.file, &tier.inventory, false)?.into());
        }
        let own = file.sonority.as_ref().map(|scale| Typed::within(source, scale));
        for step in own.unwrap_or(Typed::whole(USUAL_SCALE)).split('>') {
            if own.is_some() {
                classes.plain_segments(step).map_err(|fault| fault.of("sonority"))?;
            }
            if classes.scale.len() == MAX_SCALE {
                return Err(step.fault(format!("a scale has at most {MAX_SCALE} steps")));
            }
            classes.scale.push(format!("{{{}}}", step.text));
        }
        Ok(classes)
    }

    /// The classes under values that are still to be overridden.
    pub(super) fn provisional(
        source: &str,
        file: &GrammarFile,
        inventory: &'a Inventory,
    ) -> Parsed<Self> {
        let classes = Self::read(source, file, inventory, true)?;
        Ok(Self { is_lenient: inventory.open.is_some(), ..classes })
    }

    fn read(
        source: &str,
        file: &GrammarFile,
        inventory: &'a Inventory,
        is_lenient: bool,
    ) -> Parsed<Self> {
        let (named, scale, syllables) = (IndexMap::new(), Vec::new(), inventory.all_segments());
        let mut classes = Self { inventory, named, is_lenient, syllables, scale, tones: None };
        classes.define_built_in(file);
        for tag in file.tags.iter().flat_map(|tags| Typed::within(source, tags).words()) {
            let bit = inventory.tag(tag.text).unwrap_or(0);
            let tagged = inventory.with_variants(|it| it.traits & bit != 0);
            classes.define(tag, Matcher::of_segments(tagged))?;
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

    fn define_built_in(&mut self, file: &GrammarFile) {
        let (inventory, mut built_in) = (self.inventory, Vec::new());
        let with =
            |name, plus| inventory.find_feature(name).map(|it| inventory.with_value(it, plus));
        if let (true, Some(vowels), Some(others)) =
            (inventory.is_ipa, with("syl", true), with("syl", false))
        {
            self.syllables.clone_from(&vowels);
            built_in.extend(
                [("V", vowels), ("C", others)].map(|it| (it.0, Matcher::of_segments(it.1))),
            );
        }
        if let Some(nuclei) = with("nucleus", true).filter(|_| inventory.alphabet.has_syllables()) {
            self.syllables = nuclei;
            let gaps =
                gaps_with(Symbol::SYLLABLE_EDGE.index()) | gaps_with(Symbol::WORD_EDGE.index());
            built_in.push((".", Matcher { segments: inventory.set_of([]), gaps }));
        }
        built_in.push(("σ", Matcher::of_segments(self.syllables.clone())));
        built_in.retain(|(name, _)| !file.has_class(name) && inventory.segment(name).is_none());
        self.named.extend(built_in.into_iter().map(|(name, matcher)| (name.to_owned(), matcher)));
    }

    /// Whether a name is that of a segment or a class.
    pub fn defines(&self, name: &str) -> bool {
        self.inventory.segment(name).is_some() || self.named.contains_key(&normalized(name))
    }

    /// By segment, its step on the scale, counting from the least sonorous.
    pub fn sonority(&self, place: Typed) -> Parsed<Vec<Option<usize>>> {
        let mut levels = vec![None; self.inventory.alphabet.plain().count()];
        let binding = Binding::lenient_if(true);
        for (level, step) in self.scale.iter().rev().enumerate() {
            let matcher = parse_term(Typed::whole(step)).and_then(|it| self.bind(&it, binding));
            let Ok(Matcher { segments, .. }) = matcher else {
                return Err(place.fault(format!(
                    "the usual scale is \"{USUAL_SCALE}\"; give your own as sonority, or use ipa"
                )));
            };
            self.members(&segments).for_each(|segment| levels[segment] = Some(level));
        }
        Ok(levels)
    }

    /// The declared segments in a set, without stress or traits.
    pub fn members(&self, set: &SymbolSet) -> impl Iterator<Item = usize> {
        let plain = self.inventory.alphabet.plain().enumerate();
        plain.filter(|(_, symbol)| set.contains(symbol.index())).map(|(segment, _)| segment)
    }

    /// The declared segments of some terms, which must not depend on stress or traits.
    pub fn plain_segments(&self, terms: Typed) -> Parsed<Vec<usize>> {
        let set = self.segments(terms)?;
        let members = Vec::from_iter(self.members(&set));
        if self.inventory.set_of(members.iter().copied()) != set {
            return Err(terms.fault("this takes segments, whatever their tags, stress or syllable"));
        }
        Ok(members)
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

    /// The classes of tones, if a term names one of them. The file's own names hide theirs, except
    /// in the library's rules.
    pub fn of_tones(&self, term: &Term, is_standard: bool) -> Option<&Self> {
        let (tones, name) = (self.tones.as_deref()?, term.typed.text);
        match &term.kind {
            TermKind::Name => {
                let is_tone = name == "T" || tones.inventory.segment(name).is_some();
                (is_tone && (is_standard || !self.defines(name))).then_some(tones)
            }
            TermKind::Feature { name, .. } => (name.text == "linked"
                && self.inventory.find_feature("linked").is_none())
            .then_some(tones),
            TermKind::AllOf(terms) | TermKind::AnyOf(terms) => {
                terms.iter().find_map(|it| self.of_tones(it, is_standard))
            }
            TermKind::Not(inner) => self.of_tones(inner, is_standard),
            TermKind::Edge(_) => None,
        }
    }

    /// The segments of any of some terms, and the tones.
    pub fn segments_and_tones(&self, terms: Typed) -> Parsed<(SymbolSet, SymbolSet)> {
        let (mut segments, mut tones) = (self.inventory.set_of([]), SymbolSet::new());
        for term in parse_terms(terms)? {
            match self.of_tones(&term, false) {
                Some(tier) => tones |= tier.segments(term.typed)?,
                None => segments |= self.segments(term.typed)?,
            }
        }
        Ok((segments, tones))
    }

    pub fn resolve(&self, term: &Term) -> Parsed<Matcher> {
        self.bind(term, Binding::default())
    }

    /// What a term matches, with these values of its variables.
    pub fn bind(&self, term: &Term, binding: Binding) -> Parsed<Matcher> {
        if let Some(variable) = self.variable(term)? {
            let segments = self.matching(&variable, binding).map(Matcher::of_segments);
            return segments.ok_or_else(|| term.typed.fault("only a rule can have a variable"));
        }
        let nothing = || Matcher::of_segments(self.inventory.set_of([]));
        let matcher = match &term.kind {
            TermKind::Name => match self.inventory.segment(term.typed.text) {
                Some(segment) => Matcher::of_segments(self.inventory.set_of([segment])),
                None => match self.named.get(&normalized(term.typed.text)) {
                    Some(class) => class.clone(),
                    None if self.inventory.open.is_some() && is_ipa_segment(term.typed.text) => {
                        nothing()
                    }
                    None => return Err(self.unknown_name(term.typed)),
                },
            },
            TermKind::Feature { plus, name } => {
                let feature = self.inventory.feature(*name)?;
                let mut segments = self.inventory.with_value(feature, *plus);
                // Only a bearer can lack a tone.
                if !plus && matches!(feature, Feature::Melody(_)) {
                    segments &= &self.syllables;
                }
                Matcher::of_segments(segments)
            }
            TermKind::Edge(written) => {
                let edge = Symbol::EDGES.iter().take_while(|edge| *edge != written).count();
                Matcher { gaps: gaps_with(edge), ..nothing() }
            }
            TermKind::AllOf(members) => {
                let mut all = Matcher::of_segments(self.inventory.all_segments());
                for member in members {
                    all.segments &= self.bind(member, binding)?.segments;
                }
                all
            }
            TermKind::AnyOf(members) => {
                let mut any = nothing();
                for member in members {
                    let member = self.bind(member, binding)?;
                    any.segments |= member.segments;
                    any.gaps |= member.gaps;
                }
                any
            }
            TermKind::Not(inner) => match self.bind(inner, binding)? {
                Matcher { segments, gaps: 0 } => {
                    Matcher::of_segments(&segments ^ &self.inventory.all_segments())
                }
                Matcher { segments, gaps } if segments.is_clear() => {
                    Matcher { segments, gaps: !gaps }
                }
                _ => return Err(term.typed.fault("! applies to segments or to edges, not both")),
            },
        };
        let is_segment =
            |it: &&Term| matches!(it.kind, TermKind::Name) && is_ipa_segment(it.typed.text);
        let is_list = |members: &[Term]| members.iter().filter(is_segment).count() > 1;
        match &term.kind {
            TermKind::AllOf(members) if self.inventory.is_ipa && is_list(members) => {
                nonempty(matcher, term.typed)
            }
            _ if self.is_lenient || binding.is_lenient => Ok(matcher),
            _ => nonempty(matcher, term.typed),
        }
    }

    fn unknown_name(&self, name: Typed) -> Fault {
        let segments = self.inventory.segments().map(|(_, name)| name);
        let classes = self.named.keys().map(String::as_str);
        let starred = library::names().filter_map(|name| name.strip_prefix('*'));
        let mut hint = suggestion(name.text, segments.chain(classes).chain(starred));
        if name.text == "." {
            hint = "; the edge of a syllable needs gen.syllables".to_owned();
        } else if name.text.strip_prefix(library::VARIABLES) == Some("")
            && !is_ipa_segment(name.text)
        {
            hint = "; a variable is joined to its feature, as in [αvoice]".to_owned();
        } else if self.inventory.alphabet.hidden != 0
            && self.named.contains_key("T")
            && self.inventory.find_feature("linked").is_some()
        {
            hint =
                " of tones; a rule with a tone reads their tier alone, and [+H] is a bearer of H"
                    .to_owned();
        } else if matches!(name.text, "T" | "H" | "M" | "L") {
            hint = "; a tone is declared in gen.tones".to_owned();
        } else if matches!(name.text, "V" | "C") {
            hint = "; declare it in [classes], or use ipa".to_owned();
        } else if self.inventory.is_ipa && is_ipa_segment(name.text) {
            hint = "; add it to ipa".to_owned();
        } else if self.inventory.feature(Typed::whole(name.text.trim_start_matches('-'))).is_ok() {
            hint = "; a feature needs brackets and a sign, as in [+voice]".to_owned();
        } else if hint.is_empty() && name.text.chars().count() > 1 {
            hint = "; terms are separated by spaces".to_owned();
        }
        name.fault(format!("'{}' is neither a segment nor a class{hint}", name.text))
    }
}

fn gaps_with(edge: usize) -> u32 {
    (0..GAPS).filter(|gap| gap >> edge & 1 == 1).map(|gap| 1 << gap).sum()
}

pub(super) fn is_ipa_segment(name: &str) -> bool {
    ipa::after_segment(&normalized(name)) == Some("")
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
