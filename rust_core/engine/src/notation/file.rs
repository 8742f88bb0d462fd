//! The keys of a grammar file.

use std::fmt;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use toml::Spanned;

use super::{Fault, Parsed, Typed};

const NOTATION_VERSION: i64 = 1;

pub type Text = Spanned<String>;
pub type Table<T = Text> = IndexMap<Text, T>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GrammarFile {
    wugd: Option<Spanned<i64>>,
    pub framework: Option<String>,
    pub fold_case: bool,
    pub tags: Option<Text>,
    pub chart: Option<Text>,
    pub segments: Table,
    pub classes: Table,
    pub spelling: Table,
    #[serde(rename = "gen")]
    pub generator: Gen,
    pub constraints: Table<Spanned<ConstraintEntry>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gen {
    pub frame: Option<Text>,
    pub allomorphs: Table,
    pub change: Option<Text>,
    pub insert: Option<Text>,
    pub delete: Option<Text>,
    pub edits: Option<Spanned<u16>>,
    #[serde(rename = "where")]
    pub context: Option<Text>,
    pub stress: Option<Spanned<Stresses>>,
    pub feet: Option<Spanned<bool>>,
    pub hidden: Option<Text>,
    pub list: Table,
    pub strings: Option<Spanned<u16>>,
}

impl Gen {
    pub fn has_feet(&self) -> bool {
        self.feet.as_ref().is_some_and(|feet| *feet.get_ref())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stresses {
    Main,
    Secondary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Domain {
    Segment,
    Morpheme,
    Word,
}

/// Which n-grams a template keeps. Fitting turns `true` into the list of those that it found.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected true, false or a list of n-grams")]
pub enum Attested {
    InData(bool),
    These(Vec<String>),
}

/// A constraint, whether it was written as a table or as a bare rule.
#[derive(Debug, Default, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct ConstraintEntry {
    pub rule: Option<Text>,
    pub rules: Option<Spanned<Vec<Text>>>,
    pub weight: Option<Spanned<f64>>,
    pub tier: Option<Text>,
    #[serde(default)]
    pub reward: bool,
    pub distance: Option<Spanned<Side>>,
    pub both: Option<Text>,
    pub within: Option<Spanned<Domain>>,
    pub ngrams: Option<Text>,
    pub max: Option<Spanned<u8>>,
    pub attested: Option<Spanned<Attested>>,
}

impl GrammarFile {
    pub fn parse(source: &str) -> Parsed<Self> {
        let mut file: Self = toml::from_str(source).map_err(|error| toml_fault(source, &error))?;
        let Some(version) = &file.wugd else {
            let cause = format!("a grammar file starts with the line: wugd = {NOTATION_VERSION}");
            return Err(Typed::whole("").fault(cause));
        };
        if *version.get_ref() != NOTATION_VERSION {
            let cause = format!("this release reads notation version {NOTATION_VERSION} only");
            return Err(Fault { span: version.span(), cause });
        }
        for entry in file.constraints.values_mut() {
            let span = entry.span();
            if let Some(rule) = entry.get_mut().rule.as_mut().filter(|r| r.span().is_empty()) {
                *rule = Spanned::new(span, std::mem::take(rule.get_mut()));
            }
        }
        Ok(file)
    }

    /// `(C)` for an optional term. It compiles, but without feet it never matches.
    pub fn stray_parentheses(&self, source: &str) -> Option<Fault> {
        const CAUSE: &str =
            "parentheses are the edges of a foot, and need gen.feet; an optional C is written C?";
        let rules = self.constraints.values().flat_map(|entry| entry.get_ref().all_rules());
        let mut patterns = rules.chain(&self.generator.context);
        let pair = patterns.find_map(|pattern| {
            let opening = pattern.get_ref().find('(')?;
            let closing = opening + pattern.get_ref()[opening..].find(')')?;
            Some(Typed::within(source, pattern).slice(opening..closing + 1))
        });
        pair.filter(|_| !self.generator.has_feet()).map(|pair| pair.fault(CAUSE))
    }
}

impl ConstraintEntry {
    /// Those of `rule` and `rules`.
    pub fn all_rules(&self) -> impl Iterator<Item = &Text> {
        self.rule.iter().chain(self.rules.iter().flat_map(Spanned::get_ref))
    }
}

/// The TOML reader's words, and ours.
const PLAINLY: &[(&str, &str)] = &[
    ("unknown field", "unknown key"),
    ("unknown variant", "unknown value"),
    ("expected u16", "expected a small whole number"),
    ("expected u8", "expected a small whole number"),
    ("expected f64", "expected a number without quotes, as 2.5"),
    ("sequence, expected a string", "list; write its items in one pair of quotes, as \"a b\""),
    ("quoted, expected literal string", "in straight quotes, as \"a b\""),
    (
        "invalid unquoted key, expected letters, numbers, `-`, `_`",
        "a name with signs or letters beyond ASCII needs quotes, as \"*Coda\" = …",
    ),
];

fn toml_fault(source: &str, error: &toml::de::Error) -> Fault {
    let reword = |cause: String, &(theirs, ours): &(&str, &str)| cause.replace(theirs, ours);
    let span = error.span().unwrap_or_default();
    let cause = match source.get(span.clone()) {
        Some(text) if text.contains('\u{A0}') => {
            "this has a no-break space; type a plain one".into()
        }
        _ => PLAINLY.iter().fold(error.message().to_owned(), reword),
    };
    Fault { span, cause }
}

impl<'de> Deserialize<'de> for ConstraintEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct RuleOrTable;

        impl<'de> Visitor<'de> for RuleOrTable {
            type Value = ConstraintEntry;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a rule in quotes, or a table with `rule` or `rules`")
            }

            fn visit_str<E: de::Error>(self, rule: &str) -> Result<Self::Value, E> {
                // A visitor cannot see its own span, so `GrammarFile::parse` fills it in.
                let rule = Some(Spanned::new(0..0, rule.to_owned()));
                Ok(ConstraintEntry { rule, ..ConstraintEntry::default() })
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
                ConstraintEntry::deserialize(de::value::MapAccessDeserializer::new(table))
            }
        }

        deserializer.deserialize_any(RuleOrTable)
    }
}
