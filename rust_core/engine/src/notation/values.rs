//! Values that a grammar file may write in more than one way.

use std::fmt;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::Spanned;

use super::{ConstraintEntry, Text, Typed};

/// One string, or a list of them.
#[derive(Clone, Debug)]
pub enum Texts {
    One(String),
    List(Vec<Text>),
}

impl Texts {
    pub fn each<'a>(source: &str, value: &'a Spanned<Self>) -> Vec<Typed<'a>> {
        match value.get_ref() {
            Self::One(text) => vec![Typed::spanning(source, value.span(), text)],
            Self::List(texts) => texts.iter().map(|text| Typed::within(source, text)).collect(),
        }
    }

    /// The words of one string, or the items of a list, which may hold spaces.
    pub fn items<'a>(source: &str, value: &'a Spanned<Self>) -> Vec<Typed<'a>> {
        let each = Self::each(source, value);
        if matches!(value.get_ref(), Self::One(_)) { each[0].words().collect() } else { each }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected true, or a shape in quotes, as \"C? V C?\"")]
pub enum Shape {
    Usual(bool),
    Terms(String),
}

/// Which n-grams a template keeps. Fitting turns `true` into the list of those that it found.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected true, false or a list of n-grams")]
pub enum Attested {
    InData(bool),
    These(Vec<String>),
}

/// Which morphemes have a copy of a constraint. Fitting turns `true` into a list.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected true, a list of morphemes, or a table of their weights")]
pub enum Indexed {
    All(bool),
    These(Vec<String>),
    Weighted(IndexMap<String, f64>),
}

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrList;

        impl<'de> Visitor<'de> for OneOrList {
            type Value = Texts;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("text in quotes, or a list of such texts")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Texts, E> {
                Ok(Texts::One(text.to_owned()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Texts, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Texts::List)
            }
        }

        deserializer.deserialize_any(OneOrList)
    }
}

/// A visitor cannot see its own span, so `GrammarFile::parse` fills in those that are left empty.
impl<'de> Deserialize<'de> for ConstraintEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct AnyEntry;

        impl<'de> Visitor<'de> for AnyEntry {
            type Value = ConstraintEntry;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a rule in quotes, a weight, or a table with `rule` or `rules`")
            }

            fn visit_str<E: de::Error>(self, rule: &str) -> Result<Self::Value, E> {
                let rule = Some(Spanned::new(0..0, rule.to_owned()));
                Ok(ConstraintEntry { rule, ..ConstraintEntry::default() })
            }

            fn visit_f64<E: de::Error>(self, weight: f64) -> Result<Self::Value, E> {
                let weight = Some(Spanned::new(0..0, weight));
                Ok(ConstraintEntry { weight, ..ConstraintEntry::default() })
            }

            fn visit_i64<E: de::Error>(self, weight: i64) -> Result<Self::Value, E> {
                self.visit_f64(weight as f64)
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
                ConstraintEntry::deserialize(de::value::MapAccessDeserializer::new(table))
            }
        }

        deserializer.deserialize_any(AnyEntry)
    }
}
