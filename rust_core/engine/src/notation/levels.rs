//! The `[levels]` of a stratal grammar.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use toml::Spanned;

use super::file::add_tag;
use super::{Fault, Gen, GrammarFile, Parsed, Shape, Stresses, Table, Text, Texts};

const MAX_LEVELS: usize = 8;

/// A level, whether it was written as a table or as a bare ranking.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Level {
    pub ranking: Option<Text>,
    pub weights: Table<Spanned<f64>>,
    /// The keys below may stand here instead.
    #[serde(rename = "gen")]
    nested: Option<Box<Level>>,
    #[serde(rename = "move")]
    movable: Option<Text>,
    change: Option<Spanned<Texts>>,
    insert: Option<Text>,
    delete: Option<Text>,
    swap: Option<Text>,
    merge: Option<Text>,
    split: Option<Text>,
    edits: Option<Spanned<u16>>,
    #[serde(rename = "where")]
    context: Option<Text>,
    syllables: Option<Spanned<Shape>>,
    moras: Option<Text>,
    stress: Option<Spanned<Stresses>>,
    feet: Option<Spanned<bool>>,
    heard: Option<Text>,
}

impl Level {
    /// The keys of `[gen]`, with the level's own in their place.
    fn over(self, usual: Gen) -> Gen {
        let keys = Gen {
            movable: self.movable.or(usual.movable),
            change: self.change.or(usual.change),
            insert: self.insert.or(usual.insert),
            delete: self.delete.or(usual.delete),
            swap: self.swap.or(usual.swap),
            merge: self.merge.or(usual.merge),
            split: self.split.or(usual.split),
            edits: self.edits.or(usual.edits),
            context: self.context.or(usual.context),
            syllables: self.syllables.or(usual.syllables),
            moras: self.moras.or(usual.moras),
            stress: self.stress.or(usual.stress),
            feet: self.feet.or(usual.feet),
            heard: self.heard.or(usual.heard),
            ..usual
        };
        match self.nested {
            Some(nested) => nested.over(keys),
            None => keys,
        }
    }
}

impl GrammarFile {
    /// Makes a tag of each level's name, and works out its keys of `gen`.
    pub(super) fn settle_levels(&mut self) -> Parsed<()> {
        if let Some((name, _)) = self.levels.get_index(MAX_LEVELS) {
            return Err(Fault::at(name, format!("a grammar has at most {MAX_LEVELS} levels")));
        }
        let keys = &self.generator;
        if let Some(key) =
            keys.base.as_ref().or(keys.tones.as_ref()).filter(|_| !self.levels.is_empty())
        {
            return Err(Fault::at(key, "levels do not go with base or tones"));
        }
        for (name, level) in &mut self.levels {
            let (span, level) = (level.span(), level.get_mut());
            if let Some(ranking) = level.ranking.as_mut().filter(|it| it.span().is_empty()) {
                *ranking = Spanned::new(span, std::mem::take(ranking.get_mut()));
            }
            if name.get_ref().split_whitespace().ne([name.get_ref()]) {
                return Err(Fault::at(name, "a level's name is a tag, and so is one word"));
            }
            if level
                .nested
                .as_ref()
                .is_some_and(|it| it.ranking.is_some() || !it.weights.is_empty())
            {
                return Err(Fault::at(name, "its ranking or weights go beside gen, not in it"));
            }
            add_tag(&mut self.tags, name);
            self.keys_of_levels.push(level.clone().over(self.generator.clone()));
        }
        Ok(())
    }

    /// The keys of `gen` at each level, or else the file's own.
    pub fn all_keys(&self) -> &[Gen] {
        match self.levels.is_empty() {
            true => std::slice::from_ref(&self.generator),
            false => &self.keys_of_levels,
        }
    }
}

impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct AnyLevel;

        impl<'de> Visitor<'de> for AnyLevel {
            type Value = Level;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a ranking in quotes, or a table with `ranking` or `weights`")
            }

            fn visit_str<E: de::Error>(self, ranking: &str) -> Result<Level, E> {
                let ranking = Some(Spanned::new(0..0, ranking.to_owned()));
                Ok(Level { ranking, ..Level::default() })
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Level, A::Error> {
                Level::deserialize(de::value::MapAccessDeserializer::new(table))
            }
        }

        deserializer.deserialize_any(AnyLevel)
    }
}
