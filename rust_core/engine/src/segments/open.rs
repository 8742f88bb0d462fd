//! `ipa = "..."`: an inventory that takes in the segments of whatever words it meets.

use std::ops::Range;

use foldhash::HashSet;
use indexmap::IndexSet;
use unicode_normalization::UnicodeNormalization;

use super::classes::is_ipa_segment;
use super::tones::remove_tones;
use super::{MARGIN_MARK, NUCLEUS_MARK, ipa, normalize, normalized};
use crate::notation::{GrammarFile, Term, TermKind, Texts, Typed, parse_terms};

pub const ELLIPSES: [&str; 2] = ["...", "…"];

#[derive(Debug)]
pub struct Open {
    /// Where the file has the value of `ipa`, and the segments that it lists there.
    span: Range<usize>,
    listed: Vec<String>,
    /// The segments and spellings so far, normalized.
    known: HashSet<String>,
    /// Those of them that IPA would not read as one segment.
    irregular: Vec<String>,
    /// The names of morphemes that have allomorphs.
    morphemes: HashSet<String>,
    fold_case: bool,
    has_syllables: bool,
    has_tones: bool,
}

/// Segments that words have and the inventory lacks, as they are to be written.
pub type Found = IndexSet<String>;

impl Open {
    /// `None` unless `ipa` has `...`.
    pub(super) fn new<'a>(
        file: &GrammarFile,
        declared: impl Iterator<Item = &'a String>,
    ) -> Option<Self> {
        let list = file.ipa.as_ref()?;
        let (dots, listed): (Vec<_>, Vec<_>) =
            list.get_ref().split_whitespace().partition(|word| ELLIPSES.contains(word));
        dots.first()?;
        let spellings = file.spelling.keys().map(|key| normalized(key.get_ref()));
        let known = HashSet::from_iter(declared.cloned().chain(spellings));
        let irregular = known.iter().filter(|name| ipa::after_segment(name) != Some(""));
        Some(Self {
            span: list.span(),
            listed: listed.into_iter().map(str::to_owned).collect(),
            irregular: irregular.cloned().collect(),
            known,
            morphemes: file
                .generator
                .allomorphs
                .keys()
                .map(|it| normalized(it.get_ref()))
                .collect(),
            fold_case: file.fold_case,
            has_syllables: file.generator.has_syllables(),
            has_tones: file.generator.tones.is_some(),
        })
    }

    /// Takes in the segments of the file's own words, and those that its edits name as results.
    pub(super) fn read_file(&mut self, source: &str, file: &GrammarFile) -> Found {
        let (keys, mut found) = (&file.generator, Found::new());
        let inputs = file.inputs.iter().flat_map(|inputs| Texts::items(source, inputs));
        let words = keys.allomorphs.values().chain(&keys.frame).chain(keys.list.keys());
        let words = words.chain(file.spelling.values()).map(|it| Typed::within(source, it));
        inputs.chain(words).for_each(|word| self.scan(word.text, false, &mut found));
        keys.list.values().for_each(|outputs| self.scan(outputs.get_ref(), true, &mut found));

        let changes = file.all_keys().iter().flat_map(|keys| &keys.change);
        let changes = changes.flat_map(|change| Texts::each(source, change));
        let results = changes.filter_map(|change| change.split('>').nth(1));
        let inserted = file.all_keys().iter().flat_map(|keys| &keys.insert);
        let results = results.chain(inserted.map(|it| Typed::within(source, it)));
        let rewrites = keys.rewrite.iter().flat_map(|changes| Texts::each(source, changes));
        let edits = rewrites.flat_map(|change| change.split(';'));
        let results = results.chain(
            edits.filter_map(|edit| edit.split('/').next()?.split('>').last()?.split('→').last()),
        );
        let mut terms = Vec::from_iter(results.filter_map(|it| parse_terms(it).ok()).flatten());
        terms.reverse();
        while let Some(Term { kind, typed }) = terms.pop() {
            let is_segment = || is_ipa_segment(typed.text);
            match kind {
                TermKind::AnyOf(members) => terms.extend(members.into_iter().rev()),
                TermKind::Name if is_segment() && !file.has_class(typed.text) => {
                    self.scan(typed.text, false, &mut found);
                }
                _ => {}
            }
        }
        self.known.extend(found.iter().map(|name| normalized(name)));
        found
    }

    /// Whether it has met no segment yet.
    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// Adds a word's new segments. What is not IPA is left for the word's reader to refuse.
    pub fn scan(&self, word: &str, is_output: bool, found: &mut Found) {
        let mut normal = String::new();
        for morpheme in word.split('+') {
            let bare = morpheme.split('<').next().unwrap_or(morpheme).trim();
            if self.morphemes.contains(&normalized(bare)) {
                continue;
            }
            normalize(bare, self.fold_case, &mut normal);
            if is_output && self.has_syllables {
                normal.retain(|c| c != NUCLEUS_MARK && c != MARGIN_MARK);
            }
            if self.has_tones {
                remove_tones(&mut normal, self.fold_case);
            }
            let mut rest = normal.as_str();
            while let Some(first) = rest.chars().next() {
                let listed = self.irregular.iter().filter_map(|name| rest.strip_prefix(name));
                let ends = listed.map(ipa::after_diacritics).chain(ipa::after_segment(rest));
                let after = ends.min_by_key(|after| after.len());
                let length = after.map_or(first.len_utf8(), |after| rest.len() - after.len());
                let name;
                (name, rest) = rest.split_at(length.max(first.len_utf8()));
                if !self.known.contains(name) && ipa::features(name).is_some() {
                    found.insert(name.replace(':', "ː").nfc().collect());
                }
            }
        }
    }

    /// The grammar file, with more segments listed.
    pub fn listing(&self, source: &str, found: &Found) -> String {
        let names = Vec::from_iter(self.listed.iter().chain(found).map(String::as_str));
        let mut source = source.to_owned();
        source.replace_range(self.span.clone(), &format!("\"{} ...\"", names.join(" ")));
        source
    }
}
