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
    pub fold_case: bool,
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
    pub list: Table,
}

/// A constraint, whether it was written as a table or as a bare rule.
#[derive(Debug, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct ConstraintEntry {
    pub rule: Text,
    pub weight: Option<Spanned<f64>>,
    pub tier: Option<Text>,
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
            let rule = &mut entry.get_mut().rule;
            if rule.span().is_empty() {
                *rule = Spanned::new(span, std::mem::take(rule.get_mut()));
            }
        }
        Ok(file)
    }
}

fn toml_fault(source: &str, error: &toml::de::Error) -> Fault {
    let span = error.span().unwrap_or_default();
    let mut cause = error.message().replace("unknown field", "unknown key");
    if source.get(span.clone()).is_some_and(|text| !text.is_ascii()) && cause.contains("key") {
        cause.push_str("; a key with letters beyond ASCII needs quotes");
    }
    Fault { span, cause }
}

impl<'de> Deserialize<'de> for ConstraintEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct RuleOrTable;

        impl<'de> Visitor<'de> for RuleOrTable {
            type Value = ConstraintEntry;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a rule in quotes, or a table with `rule`")
            }

            fn visit_str<E: de::Error>(self, rule: &str) -> Result<Self::Value, E> {
                // A visitor cannot see its own span, so `GrammarFile::parse` fills it in.
                let rule = Spanned::new(0..0, rule.to_owned());
                Ok(ConstraintEntry { rule, weight: None, tier: None })
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
                ConstraintEntry::deserialize(de::value::MapAccessDeserializer::new(table))
            }
        }

        deserializer.deserialize_any(RuleOrTable)
    }
}
