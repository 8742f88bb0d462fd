//! The keys of a grammar file.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::levels::Level;
use super::{Attested, Fault, Indexed, Parsed, Shape, Texts, Typed};

const NOTATION_VERSION: i64 = 1;

pub type Text = Spanned<String>;
pub type Table<T = Text> = IndexMap<Text, T>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GrammarFile {
    wugd: Option<Spanned<i64>>,
    pub framework: Option<Text>,
    pub ranking: Option<Text>,
    pub inputs: Option<Spanned<Texts>>,
    pub fold_case: bool,
    pub tags: Option<Text>,
    pub ipa: Option<Text>,
    pub chart: Option<Text>,
    pub features: Table,
    pub sonority: Option<Text>,
    pub segments: Table,
    pub classes: Table,
    pub spelling: Table,
    #[serde(rename = "gen")]
    pub generator: Gen,
    pub constraints: Table<Spanned<ConstraintEntry>>,
    pub levels: Table<Spanned<Level>>,
    #[serde(skip)]
    pub keys_of_levels: Vec<Gen>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gen {
    pub frame: Option<Text>,
    pub allomorphs: Table,
    #[serde(rename = "move")]
    pub movable: Option<Text>,
    pub rewrite: Option<Spanned<Texts>>,
    pub change: Option<Spanned<Texts>>,
    pub insert: Option<Text>,
    pub delete: Option<Text>,
    pub swap: Option<Text>,
    pub merge: Option<Text>,
    pub split: Option<Text>,
    pub edits: Option<Spanned<u16>>,
    #[serde(rename = "where")]
    pub context: Option<Text>,
    pub copy: Option<Text>,
    pub base: Option<Text>,
    pub tones: Option<Text>,
    pub syllables: Option<Spanned<Shape>>,
    pub moras: Option<Text>,
    pub stress: Option<Spanned<Stresses>>,
    pub feet: Option<Spanned<bool>>,
    pub hidden: Option<Text>,
    pub heard: Option<Text>,
    pub list: Table,
    pub strings: Option<Spanned<u16>>,
    pub serial: Option<Spanned<bool>>,
    pub steps: Option<Spanned<u16>>,
}

impl Gen {
    pub fn has_syllables(&self) -> bool {
        self.syllables.as_ref().is_some_and(|it| !matches!(it.get_ref(), Shape::Usual(false)))
    }

    pub fn is_serial(&self) -> bool {
        self.serial.as_ref().is_some_and(|serial| *serial.get_ref())
    }

    pub fn has_feet(&self) -> bool {
        self.feet.as_ref().is_some_and(|feet| *feet.get_ref())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stresses {
    Main,
    Secondary,
    Any,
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

/// A constraint, whether it was written as a table, a bare rule or a bare weight.
#[derive(Clone, Debug, Default, Deserialize)]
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
    pub indexed: Option<Spanned<Indexed>>,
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
        file.declare_reduplicant()?;
        for entry in file.constraints.values_mut() {
            let span = entry.span();
            if let Some(rule) = entry.get_mut().rule.as_mut().filter(|r| r.span().is_empty()) {
                *rule = Spanned::new(span, std::mem::take(rule.get_mut()));
            } else if let Some(weight) = &mut entry.get_mut().weight
                && weight.span().is_empty()
            {
                *weight = Spanned::new(span, *weight.get_ref());
            }
        }
        file.settle_levels()?;
        Ok(file)
    }

    /// The reduplicant is a tag, and a morpheme that has no segments of its own.
    fn declare_reduplicant(&mut self) -> Parsed<()> {
        let Some(name) = self.generator.copy.clone() else { return Ok(()) };
        let text = |text: String| Spanned::new(name.span(), text);
        if name.get_ref().is_empty() || !name.get_ref().chars().all(char::is_alphanumeric) {
            return Err(Fault::at(&name, "copy names the reduplicant, as in copy = \"RED\""));
        }
        if self.generator.allomorphs.insert(name.clone(), text("∅".into())).is_some() {
            return Err(Fault::at(&name, "the reduplicant has no allomorphs"));
        }
        add_tag(&mut self.tags, &name);
        Ok(())
    }

    /// Whether a name is that of one of its classes or tags.
    pub fn has_class(&self, name: &str) -> bool {
        let mut tags = self.tags.iter().flat_map(|tags| tags.get_ref().split_whitespace());
        self.classes.contains_key(name)
            || self.segments.contains_key(name)
            || tags.any(|it| it == name)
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

pub(super) fn add_tag(tags: &mut Option<Spanned<String>>, name: &Spanned<String>) {
    let tags = tags.get_or_insert(Spanned::new(name.span(), String::new())).get_mut();
    if tags.split_whitespace().all(|tag| tag != name.get_ref()) {
        tags.extend([" ", name.get_ref()]);
    }
}
