//! Templates that stand for one constraint per sequence of their terms.

use std::collections::BTreeSet;
use std::ops::Range;

use super::pattern::{Kind, Pattern, Step, steps};
use crate::notation::{Attested, ConstraintEntry, Fault, Item, Parsed, Repeat, Typed, parse_terms};
use crate::segments::{Binding, Classes, Hearing, Symbol, SymbolSet};
use crate::{Result, invalid, too_large};

pub const MAX_NGRAMS: usize = 5000;
const MAX_LENGTH: u8 = 8;

/// Positions among a template's terms.
type Ngram = Vec<usize>;

#[derive(Debug)]
pub struct NgramTemplate {
    terms: Vec<Term>,
    longest: usize,
    pub(super) tier: SymbolSet,
    /// Whether outputs show which segments are on the tier.
    is_tier_overt: bool,
    /// Where the grammar file says `attested = true`.
    pub waits_at: Option<Range<usize>>,
}

#[derive(Debug)]
struct Term {
    text: String,
    step: Step,
    /// What can be heard where it matches: `#`, or segments whatever their hidden structure.
    overt: SymbolSet,
}

impl NgramTemplate {
    pub(super) fn new(
        entry: &ConstraintEntry,
        typed: Typed,
        tier: SymbolSet,
        classes: &Classes,
    ) -> Parsed<Self> {
        let longest = match &entry.max {
            Some(max) if (1..=MAX_LENGTH).contains(max.get_ref()) => usize::from(*max.get_ref()),
            Some(max) => return Err(Fault::at(max, format!("max is from 1 to {MAX_LENGTH}"))),
            None => return Err(typed.fault("ngrams needs max, the length of the longest")),
        };
        let alphabet = classes.inventory.alphabet.hearing(Hearing::default());
        let mut terms = Vec::<Term>::new();
        for term in parse_terms(typed)? {
            let typed = term.typed;
            let item = Item { term, repeat: Repeat::Once };
            let step = steps(&[item], &tier, classes, Binding::default())?.remove(0);
            if step.matcher.tests_edges() && typed.text != "#" {
                return Err(typed.fault("the terms of n-grams are segments, classes and #"));
            }
            if terms.len() == MAX_NGRAMS || terms.iter().any(|other| other.text == typed.text) {
                return Err(typed.fault(format!("list each term once, and at most {MAX_NGRAMS}")));
            }
            let mut overt = SymbolSet::with_capacity(tier.len());
            let members =
                alphabet.symbols().filter(|it| step.matcher.segments.contains(it.index()));
            overt.extend(members.map(|symbol| alphabet.heard(symbol).index()));
            overt.set(Symbol::WORD_EDGE.index(), step.matcher.tests_edges());
            terms.push(Term { text: typed.text.to_owned(), step, overt });
        }
        let waits = |it: &&toml::Spanned<_>| matches!(it.get_ref(), Attested::InData(true));
        let waits_at = entry.attested.as_ref().filter(waits).map(toml::Spanned::span);
        let is_tier_overt = alphabet.symbols().any(|it| tier.contains(alphabet.heard(it).index()));
        Ok(Self { terms, longest, tier, is_tier_overt, waits_at })
    }

    /// The n-grams that the file lists, or else all of them; `None` if they are too many.
    pub(super) fn expand(&self, entry: &ConstraintEntry) -> Parsed<Option<Vec<Ngram>>> {
        if let Some(value) = &entry.attested
            && let Attested::These(texts) = value.get_ref()
        {
            let mut seen = BTreeSet::new();
            let read = |text: &String| {
                let ngram = self.read(text).filter(|ngram| seen.insert(ngram.clone()));
                let cause = format!("'{text}' is listed twice, or is no sequence of the terms");
                ngram.ok_or_else(|| Fault::at(value, cause))
            };
            return (texts.len() <= MAX_NGRAMS)
                .then(|| texts.iter().map(read).collect())
                .transpose();
        }
        let mut found = BTreeSet::new();
        let complete = self.extend(&mut Vec::new(), &|_, _| true, &mut found);
        Ok(complete.map(|()| found.into_iter().map(|(_, ngram)| ngram).collect()))
    }

    fn read(&self, text: &str) -> Option<Ngram> {
        let terms = parse_terms(Typed::whole(text)).ok()?;
        let position = |text: &str| self.terms.iter().position(|term| term.text == text);
        let ngram: Ngram = terms.iter().map(|it| position(it.typed.text)).collect::<Option<_>>()?;
        (ngram.len() <= self.longest).then_some(ngram)
    }

    /// Adds every way to go on from `ngram` with terms that fit their places, shortest first.
    fn extend(
        &self,
        ngram: &mut Ngram,
        fits: &impl Fn(usize, &Term) -> bool,
        found: &mut BTreeSet<(usize, Ngram)>,
    ) -> Option<()> {
        let is_edge = |term: usize| self.terms[term].step.matcher.tests_edges();
        let place = ngram.len();
        for term in (0..self.terms.len()).filter(|&term| fits(place, &self.terms[term])) {
            ngram.push(term);
            if !ngram.iter().all(|&term| is_edge(term)) {
                found.insert((ngram.len(), ngram.clone()));
            }
            if found.len() > MAX_NGRAMS {
                return None;
            }
            if ngram.len() < self.longest && (place == 0 || !is_edge(term)) {
                self.extend(ngram, fits, found)?;
            }
            ngram.pop();
        }
        Some(())
    }

    /// The n-grams that occur in some outputs, each from `#` to `#`.
    pub fn attested(&self, outputs: &[Vec<Symbol>]) -> Result<Vec<String>> {
        if !self.is_tier_overt {
            return Err(invalid!(
                "attested = true needs a tier that outputs show, such as the vowels"
            ));
        }
        let mut found = BTreeSet::new();
        let is_seen = |it: &&Symbol| **it == Symbol::WORD_EDGE || self.tier.contains(it.index());
        let mut windows = foldhash::HashSet::default();
        for output in outputs {
            let seen: Vec<Symbol> = output.iter().filter(is_seen).copied().collect();
            let window = |start| seen[start..seen.len().min(start + self.longest)].to_vec();
            windows.extend((0..seen.len()).map(window));
        }
        for window in windows {
            let fits = |place: usize, term: &Term| {
                window.get(place).is_some_and(|symbol| term.overt.contains(symbol.index()))
            };
            self.extend(&mut Vec::new(), &fits, &mut found)
                .ok_or_else(|| too_large!("over {MAX_NGRAMS} n-grams are attested; lower max"))?;
        }
        Ok(found.iter().map(|(_, ngram)| self.text(ngram)).collect())
    }

    pub(super) fn text(&self, ngram: &[usize]) -> String {
        ngram.iter().map(|&term| self.terms[term].text.as_str()).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn pattern(&self, ngram: &[usize]) -> Option<Pattern> {
        let focus = ngram.iter().map(|&term| self.terms[term].step.clone()).collect();
        Pattern::new(Kind::Markedness, Vec::new(), focus, Vec::new())
    }
}
