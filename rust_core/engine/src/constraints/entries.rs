//! A file's constraints in their order, from `ranking`, `[constraints]` and the library.

use indexmap::IndexMap;
use toml::Spanned;

use super::uses::{self, USE};
use crate::error::suggestion;
use crate::notation::library::{self, FAMILIES};
use crate::notation::{
    ConstraintEntry, Fault, GrammarFile, Indexed, Parsed, Text, Typed, parse_ranking, parse_rule,
};
use crate::segments::{Classes, normalized};

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: Text,
    pub keys: ConstraintEntry,
    /// Those of its keys, with the library's in place of their names.
    pub rules: Vec<RuleText>,
    /// Counting from the highest. Under a ranking, one without is only a part of conjunctions.
    pub stratum: Option<usize>,
    /// The morphemes whose copies of it the ranking places, with their strata.
    pub copies: IndexMap<String, usize>,
    /// Whether it is fixed below the entry before it, as a step of `*Margin` is.
    pub is_fixed_below: bool,
}

#[derive(Clone, Debug)]
pub struct RuleText {
    pub text: Text,
    pub is_standard: bool,
    pub is_on_syllables: bool,
}

struct Reader<'a> {
    source: &'a str,
    file: &'a GrammarFile,
    classes: &'a Classes<'a>,
}

pub fn entries(source: &str, file: &GrammarFile, classes: &Classes) -> Parsed<Vec<Entry>> {
    let (reader, mut defined) = (Reader { source, file, classes }, IndexMap::new());
    for (name, keys) in &file.constraints {
        if name.get_ref().is_empty() {
            return Err(Fault::at(name, "a constraint needs a name"));
        }
        defined.insert(name.get_ref().as_str(), reader.read(name, keys.get_ref()));
    }
    match &file.ranking {
        Some(ranking) => reader.rank(Typed::within(source, ranking), defined),
        None => Ok(defined.into_values().flatten().collect()),
    }
}

impl Reader<'_> {
    /// One entry, or one for each step of the sonority scale, or for each allomorph.
    fn read(&self, name: &Text, keys: &ConstraintEntry) -> Vec<Entry> {
        let is_bare = keys.rule.is_none() && keys.rules.is_none();
        let own_rule = (is_bare && keys.both.is_none() && keys.ngrams.is_none()).then_some(name);
        let rules = Vec::from_iter(keys.all_rules().chain(own_rule));
        let entry = |name: Text, rules: &[&Text], is_fixed_below| Entry {
            name,
            keys: keys.clone(),
            rules: rules.iter().flat_map(|rule| self.expand(rule)).collect(),
            stratum: None,
            copies: IndexMap::new(),
            is_fixed_below,
        };
        match rules[..] {
            [family] if FAMILIES.contains(&family.get_ref().trim()) && !self.is_hidden(family) => {
                let step = |text: &Text, step| {
                    Spanned::new(text.span(), format!("{}[{step}]", text.get_ref().trim()))
                };
                let steps = 1..=self.classes.scale.len();
                steps.map(|at| entry(step(name, at), &[&step(family, at)], at > 1)).collect()
            }
            [rule] if rule.get_ref().trim() == USE => {
                let ranking = self.file.ranking.as_ref().map_or("", |it| it.get_ref());
                let is_own = |rule: &String| {
                    ranking.contains(rule) || self.file.constraints.contains_key(rule.as_str())
                };
                let rules = uses::all_rules(&self.file.generator).filter(|rule| !is_own(rule));
                let rules = rules.map(|text| Spanned::new(rule.span(), text));
                rules.map(|rule| entry(rule.clone(), &[&rule], false)).collect()
            }
            _ => vec![entry(name.clone(), &rules, false)],
        }
    }

    /// `*Clash` is an ordinary rule in a file that has a class `Clash`.
    fn is_hidden(&self, rule: &Text) -> bool {
        let starred = rule.get_ref().trim().strip_prefix('*');
        starred.and_then(|it| it.split('[').next()).is_some_and(|it| self.classes.defines(it))
    }

    fn expand(&self, rule: &Text) -> Vec<RuleText> {
        let standard = library::define(rule.get_ref().trim(), &self.classes.scale);
        let Some(library::Definition { rules, is_on_syllables }) =
            standard.filter(|_| !self.is_hidden(rule))
        else {
            return vec![RuleText {
                text: rule.clone(),
                is_standard: false,
                is_on_syllables: false,
            }];
        };
        let texts =
            rules.into_iter().map(|it| Spanned::new(Typed::within(self.source, rule).span(), it));
        texts.map(|text| RuleText { text, is_standard: true, is_on_syllables }).collect()
    }

    fn rank(&self, ranking: Typed, defined: IndexMap<&str, Vec<Entry>>) -> Parsed<Vec<Entry>> {
        let mut defined: IndexMap<_, _> = defined.into_iter().map(|(k, it)| (key(k), it)).collect();
        let (mut ranked, mut copies, mut stratum) = (IndexMap::new(), Vec::new(), 0);
        for items in parse_ranking(ranking)? {
            for &item in &items {
                let name = key(item.text);
                if ranked.contains_key(&name) {
                    return Err(item.fault(format!("{} is in the ranking twice", item.text)));
                }
                let copy = item.text.strip_suffix('>').and_then(|it| it.rsplit_once('<'));
                let mut entries = match (defined.get_mut(&name), copy) {
                    (Some(entries), _) => std::mem::take(entries),
                    (None, Some((general, morpheme))) => {
                        copies.push((item, general, morpheme, stratum));
                        continue;
                    }
                    (None, None) => self.undefined(item, defined.keys())?,
                };
                if entries.iter().any(|entry| entry.is_fixed_below) && items.len() > 1 {
                    return Err(item.fault("its steps are ranked, so it stands alone between >>"));
                }
                for entry in &mut entries {
                    stratum += usize::from(entry.is_fixed_below);
                    entry.stratum = Some(stratum);
                }
                ranked.insert(name, entries);
            }
            stratum += 1;
        }
        for (item, general, morpheme, stratum) in copies {
            let Some([entry]) = ranked.get_mut(&key(general)).map(Vec::as_mut_slice) else {
                return Err(item.fault(format!("it is a copy of {general}, so rank that too")));
            };
            entry.keys.indexed.get_or_insert(Spanned::new(item.span(), Indexed::All(false)));
            if entry.copies.insert(morpheme.to_owned(), stratum).is_some() {
                return Err(item.fault(format!("{} is in the ranking twice", item.text)));
            }
        }
        let mut entries = Vec::from_iter(ranked.into_values().flatten());
        let both = entries.iter().filter_map(|entry| entry.keys.both.as_ref());
        let both = Vec::from_iter(both.map(|names| format!(" {} ", key(names.get_ref()))));
        for entry in defined.into_values().flatten() {
            let name = format!(" {} ", key(entry.name.get_ref()));
            if !both.iter().any(|names| names.starts_with(&name) || names.ends_with(&name)) {
                if !self.file.levels.is_empty() {
                    continue;
                }
                let cause = format!("the ranking lacks {}; rank it, or remove it", name.trim());
                return Err(Typed::within(self.source, &entry.name).fault(cause));
            }
            entries.push(entry);
        }
        Ok(entries)
    }

    /// An item of the ranking that is its own rule.
    fn undefined<'n>(
        &self,
        item: Typed,
        known: impl Iterator<Item = &'n String>,
    ) -> Parsed<Vec<Entry>> {
        if item.text.contains(" > ") || item.text.starts_with('{') {
            return Err(item.fault("write a ranking as in \"A >> B, C >> D\""));
        }
        let rule = Spanned::new(item.span(), item.text.to_owned());
        let mut entries = self.read(&rule, &ConstraintEntry::default());
        if !item.text.starts_with(USE)
            && !entries[0].rules[0].is_standard
            && parse_rule(item, false).is_err()
            && let hint = suggestion(item.text, known.map(String::as_str))
            && !hint.is_empty()
        {
            return Err(item.fault(format!("no constraint is named '{}'{hint}", item.text)));
        }
        for name in entries.iter_mut().map(|entry| entry.name.get_mut()) {
            *name = Vec::from_iter(name.split_whitespace()).join(" ");
        }
        Ok(entries)
    }
}

/// A ranking may break a line inside a name.
fn key(name: &str) -> String {
    Vec::from_iter(normalized(name).split_whitespace()).join(" ")
}

/// `(C)` for an optional term. It compiles, but without feet it never matches.
pub fn stray_parentheses(source: &str, file: &GrammarFile, entries: &[Entry]) -> Option<Fault> {
    const CAUSE: &str =
        "parentheses are the edges of a foot, and need gen.feet; an optional C is written C?";
    let rules = entries.iter().flat_map(|entry| &entry.rules).map(|rule| &rule.text);
    let rules = rules.filter(|rule| !rule.get_ref().trim_start().starts_with("Align"));
    let pair = rules.chain(&file.generator.context).find_map(|pattern| {
        let opening = pattern.get_ref().find('(')?;
        let closing = opening + pattern.get_ref()[opening..].find(')')?;
        Some(Typed::within(source, pattern).slice(opening..closing + 1))
    });
    pair.filter(|_| !file.generator.has_feet()).map(|pair| pair.fault(CAUSE))
}
