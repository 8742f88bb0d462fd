//! The grammar file with more written into it: the segments and morphemes of data, or a ranking.

use indexmap::IndexMap;

use super::{Grammar, Observations, Words};
use crate::Result;
use crate::constraints::morpheme_key;
use crate::generate::{Generator, Input};
use crate::notation::{GrammarFile, Parsed, Typed};
use crate::segments::Found;

/// The frameworks that a ranking gives values to. For any other it only lists the constraints.
pub const RANKED: [&str; 2] = ["strata", "ot"];

impl Grammar {
    /// Under `ipa = "..."`, the file that also lists the segments of these words, if they have more.
    pub fn source_for(&self, words: Words) -> Option<String> {
        let (open, morphology) = (self.inventory().open.as_ref()?, &self.generator.morphology);
        let (mut found, mut input) = (Found::new(), Input::default());
        let mut scan = |texts: &[&str], is_output: bool| {
            for text in texts {
                let is_read = match is_output {
                    true => morphology.read_output(text).is_ok(),
                    false => morphology.read_input(text, &mut input).is_ok(),
                };
                if !is_read || open.is_empty() {
                    open.scan(text, is_output, &mut found);
                }
            }
        };
        match words {
            Words::Inputs(inputs, with_candidates) => {
                scan(inputs, false);
                for (word, own) in with_candidates {
                    scan(&[word], false);
                    scan(own, true);
                }
            }
            Words::Observed(list) => {
                scan(list.inputs, false);
                if let Observations::Outputs { outputs, .. } = list.observations {
                    scan(outputs, true);
                }
            }
        }
        (!found.is_empty()).then(|| open.listing(&self.source, &found))
    }

    /// The grammar that has the segments of these words, unless this one has them all.
    pub fn widened(&self, words: Words) -> Result<Option<Self>> {
        self.source_for(words).map(|source| self.with_source(&source)).transpose()
    }

    /// The grammar of another file, with this one's lexicon and evaluator.
    pub(super) fn with_source(&self, source: &str) -> Result<Self> {
        let other = Self { evaluator: self.evaluator.clone(), ..Self::parse(source)? };
        let Some(entries) = &self.lexicon.entries else { return Ok(other) };
        other.with_lexicon(&Vec::from_iter(entries.iter().map(|it| (&*it.0, &*it.1))))
    }

    /// The file with each `indexed = true` replaced by the morphemes of these words and its own.
    pub fn indexed_to(&self, words: &[&str]) -> String {
        let own = self.inputs.iter().map(String::as_str);
        // The words that cannot be read are refused, with their places, when they are used.
        let names = morphemes(&self.generator, own.chain(words.iter().copied()));
        let list = format!("[{}]", Vec::from_iter(names.iter().map(|it| quoted(it))).join(", "));
        let (mut source, mut spans) =
            (self.source.clone(), self.declared.waits_for_morphemes.clone());
        spans.sort_by_key(|span| span.start);
        spans.dedup();
        spans.into_iter().rev().for_each(|span| source.replace_range(span, &list));
        source
    }

    /// The file with this ranking in place of any that it has. A framework of weights becomes
    /// `strata`, unless it is to be kept.
    pub fn ranked_as(&self, ranking: &str, keep_framework: bool) -> Result<String> {
        let file = GrammarFile::parse(&self.source).map_err(|fault| fault.locate(&self.source))?;
        let mut changes = vec![match &file.ranking {
            Some(old) => (old.span(), quoted(ranking)),
            None => (0..0, format!("ranking = {}\n", quoted(ranking))),
        }];
        let weighted =
            file.framework.filter(|it| !keep_framework && !RANKED.contains(&it.get_ref().as_str()));
        changes.extend(weighted.map(|it| (it.span(), quoted(RANKED[0]))));
        changes.sort_by_key(|change| change.0.start);
        let mut source = self.source.clone();
        changes.into_iter().rev().for_each(|(span, text)| source.replace_range(span, &text));
        Ok(source)
    }
}

/// Refuses an input of the file that cannot be read.
pub(super) fn check_inputs(generator: &Generator, inputs: &[Typed]) -> Parsed<()> {
    let mut input = Input::default();
    inputs
        .iter()
        .try_for_each(|it| generator.read(it.text, &mut input).map_err(|error| it.fault(error)))
}

/// The different morphemes of some words, as each was first typed.
pub(super) fn morphemes<'a>(
    generator: &Generator,
    words: impl Iterator<Item = &'a str>,
) -> Vec<String> {
    let (mut input, mut names) = (Input::default(), IndexMap::new());
    for word in words {
        if generator.read(word, &mut input).is_ok() {
            for name in generator.morphology.morpheme_names(&input) {
                names.entry(morpheme_key(&name)).or_insert(name);
            }
        }
    }
    names.into_values().collect()
}

/// As a TOML string.
pub(super) fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
    format!("\"{escaped}\"")
}
