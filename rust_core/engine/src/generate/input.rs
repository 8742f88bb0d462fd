//! Inputs: written words read as morphemes, and set in the grammar's frame.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use super::OutputBase;
use super::heard::Nuclei;
use crate::error::{excerpt, suggestion};
use crate::notation::{GrammarFile, Parsed, Typed};
use crate::segments::{Hearing, Inventory, Spelling, Symbol, Traits, normalize, normalized};
use crate::{Result, invalid, too_large};

const MAX_WORD_BYTES: usize = 2000;
/// How a null allomorph is written.
pub const NULL: &str = "∅";

#[derive(Debug)]
pub struct Allomorph {
    /// As the grammar file has it.
    pub name: String,
    pub segments: Vec<Symbol>,
}

impl Allomorph {
    pub fn text(&self) -> &str {
        if self.name == NULL { "" } else { &self.name }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Morpheme {
    /// Stretches of the input's text and of its segments.
    Written { text: Range<usize>, segments: Range<usize> },
    /// One of the grammar's own, with its allomorphs.
    Listed(usize),
}

/// Equal for two spellings of the same input.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Key {
    segments: Vec<Symbol>,
    /// Which of the grammar's own each is, or where its segments end.
    morphemes: Vec<(bool, usize)>,
    tags: Vec<Traits>,
}

/// One word, read. Its buffers serve again for the next.
#[derive(Debug, Default)]
pub struct Input {
    pub text: String,
    pub segments: Vec<Symbol>,
    pub morphemes: Vec<Morpheme>,
    /// By morpheme; empty if the grammar has no tags.
    pub tags: Vec<Traits>,
    /// What its observed outputs show, where that decides which candidates are one output.
    pub hearing: Option<Hearing>,
    /// Its output base, once that is found.
    pub base: Option<OutputBase>,
    normal: String,
}

impl Input {
    pub fn key(&self) -> Key {
        let key = |morpheme: &Morpheme| match morpheme {
            Morpheme::Written { segments, .. } => (false, segments.end),
            Morpheme::Listed(index) => (true, *index),
        };
        let morphemes = self.morphemes.iter().map(key).collect();
        Key { segments: self.segments.clone(), morphemes, tags: self.tags.clone() }
    }

    /// Whether it was typed with a space after every segment, as in `h í d`.
    #[inline]
    pub fn is_spaced(&self) -> bool {
        self.text.as_bytes().contains(&b' ')
            && self.segments.len() > 1
            && self.text.split_whitespace().filter(|word| *word != "+").count()
                >= self.segments.len()
    }
}

#[derive(Debug)]
pub struct Morphology {
    pub inventory: Arc<Inventory>,
    pub spelling: Spelling,
    pub(super) fold_case: bool,
    /// The allomorphs of each named morpheme, then each fixed affix of the frame.
    pub morphemes: Vec<Vec<Allomorph>>,
    pub(super) names: Vec<String>,
    named: HashMap<String, usize>,
    pub(super) nuclei: Option<Nuclei>,
    prefixes: Vec<Morpheme>,
    suffixes: Vec<Morpheme>,
    /// The tags of the frame's prefixes, its stem and its suffixes.
    frame_tags: Vec<Traits>,
}

impl Morphology {
    pub fn new(source: &str, file: &GrammarFile, inventory: Arc<Inventory>) -> Parsed<Self> {
        let keys = &file.generator;
        let mut this = Self {
            spelling: Spelling::new(source, file, &inventory)?,
            inventory,
            fold_case: file.fold_case,
            morphemes: Vec::new(),
            names: Vec::new(),
            named: HashMap::default(),
            nuclei: None,
            prefixes: Vec::new(),
            suffixes: Vec::new(),
            frame_tags: vec![0],
        };
        for (name, allomorphs) in &keys.allomorphs {
            let index = this.add_morpheme(name.get_ref(), Typed::within(source, allomorphs))?;
            // A name is looked up as typed, in whichever normal form the word came.
            this.named.insert(name.get_ref().nfc().collect(), index);
            this.named.insert(normalized(name.get_ref()), index);
        }
        if let Some(frame) = &keys.frame {
            this.set_frame(Typed::within(source, frame))?;
        }
        Ok(this)
    }

    fn add_morpheme(&mut self, name: &str, list: Typed) -> Parsed<usize> {
        let mut allomorphs = Vec::new();
        let mut seen = HashSet::default();
        for typed in list.words() {
            let segments =
                if typed.text == NULL { Vec::new() } else { self.spelling.read_typed(typed)? };
            if !seen.insert(segments.clone()) {
                return Err(typed.fault(format!("the allomorph '{}' is listed twice", typed.text)));
            }
            allomorphs.push(Allomorph { name: typed.text.to_owned(), segments });
        }
        if allomorphs.is_empty() {
            return Err(
                list.fault(format!("a morpheme needs an allomorph; {NULL} is the null one"))
            );
        }
        self.morphemes.push(allomorphs);
        self.names.push(name.to_owned());
        Ok(self.morphemes.len() - 1)
    }

    fn set_frame(&mut self, frame: Typed) -> Parsed<()> {
        let untag = |part| {
            let Typed { text, .. } = part;
            let (bare, tags) = self.split_tags(text).map_err(|error| part.fault(error))?;
            Ok((part.slice(0..bare.len()), tags))
        };
        let parts: Vec<Typed>;
        (parts, self.frame_tags) = frame.split('+').map(untag).collect::<Parsed<_>>()?;
        let stems: Vec<_> = (0..parts.len()).filter(|&at| parts[at].text == "_").collect();
        let [stem] = stems[..] else {
            return Err(frame.fault("a frame has one _ for the stem, as in \"_+DAT\""));
        };
        for (at, part) in parts.into_iter().enumerate().filter(|(at, _)| *at != stem) {
            let index = match self.named.get(&normalized(part.text)) {
                Some(&index) => index,
                None if part.words().count() > 1 => {
                    return Err(part.fault("write a fixed affix without spaces"));
                }
                None => self.add_morpheme(part.text, part).map_err(|fault| {
                    fault.of(format!("'{}' has no allomorphs, and cannot be an affix", part.text))
                })?,
            };
            let side = if at < stem { &mut self.prefixes } else { &mut self.suffixes };
            side.push(Morpheme::Listed(index));
        }
        Ok(())
    }

    /// Replaces `segments` with those of a bare word. If it has spaces, they part all its segments.
    pub fn read_surface(
        &self,
        word: &str,
        normal: &mut String,
        segments: &mut Vec<Symbol>,
    ) -> Result<()> {
        check_length(word)?;
        normalize(word.trim(), self.fold_case, normal);
        segments.clear();
        if normal.is_empty() {
            return Err(invalid!("a word needs a segment"));
        }
        let plain = if normal.contains(char::is_whitespace) {
            normal.split_whitespace().try_for_each(|one| self.spelling.read_whole(one, segments))
        } else {
            self.spelling.read(normal, segments)
        };
        plain.or_else(|_| self.spelling.read_transcription(normal, segments))
    }

    pub fn has_allomorphs(&self) -> bool {
        !self.named.is_empty()
    }

    /// `bad<loan>` as `bad` and its tags.
    fn split_tags<'t>(&self, written: &'t str) -> Result<(&'t str, Traits)> {
        let tagged = written.strip_suffix('>').and_then(|text| text.split_once('<'));
        let Some((bare, names)) = tagged.filter(|_| self.inventory.alphabet.tags != 0) else {
            return Ok((written, 0));
        };
        let mut tags = 0;
        for name in names.split([',', ' ', '<', '>']).filter(|name| !name.is_empty()) {
            tags |= self.inventory.tag(name).ok_or_else(|| {
                let hint = suggestion(name, self.inventory.tag_names());
                invalid!("'{}' is not among the grammar's tags{hint}", excerpt(name))
            })?;
        }
        Ok((bare.trim_end(), tags))
    }

    #[inline]
    pub fn read_input(&self, text: &str, input: &mut Input) -> Result<()> {
        check_length(text)?;
        input.text.clear();
        input.text.push_str(text);
        input.segments.clear();
        input.morphemes.clone_from(&self.prefixes);
        let (has_tags, stem) = (self.inventory.alphabet.tags != 0, self.prefixes.len());
        input.tags.clear();
        if has_tags {
            input.tags.extend(&self.frame_tags[..stem]);
        }
        let mut offset = 0;
        for piece in text.split('+') {
            let (mut written, first) = (piece.trim(), input.segments.len());
            let start = offset + piece.len() - piece.trim_start().len();
            offset += piece.len() + 1;
            if has_tags {
                let tags;
                (written, tags) = self.split_tags(written)?;
                input.tags.push(tags | self.frame_tags[stem]);
            }
            if let Some(&index) = self.named.get(written) {
                input.morphemes.push(Morpheme::Listed(index));
                continue;
            }
            if written.is_empty() {
                let cause = if text.contains('+') {
                    "+ needs a morpheme on each side"
                } else {
                    "it is empty"
                };
                return Err(invalid!("{cause}"));
            }
            normalize(written, self.fold_case, &mut input.normal);
            self.spelling.read(&input.normal, &mut input.segments)?;
            let (text, segments) = (start..start + written.len(), first..input.segments.len());
            input.morphemes.push(Morpheme::Written { text, segments });
        }
        // A word that is typed with its frame, as híd+DAT, does not get it twice.
        if !input.morphemes[stem + 1..].ends_with(&self.suffixes) {
            input.morphemes.extend_from_slice(&self.suffixes);
            input.tags.extend(self.frame_tags.iter().skip(stem + 1).filter(|_| has_tags));
        }
        if stem > 0 && input.morphemes[stem..].starts_with(&self.prefixes) {
            input.morphemes.drain(..stem);
            input.tags.drain(..if has_tags { stem } else { 0 });
        }
        Ok(())
    }

    /// A user's word in the normal form in which it is read.
    pub fn fold(&self, text: &str) -> String {
        let mut normal = String::with_capacity(text.len());
        normalize(text, self.fold_case, &mut normal);
        normal
    }
}

/// Allomorphs and spellings can make a form much longer than its text.
#[inline]
pub(super) fn check_form(form: &[Symbol]) -> Result<()> {
    const MAX_SYMBOLS: usize = 10_000;
    if form.len() > MAX_SYMBOLS {
        return Err(too_large!("a word has at most {MAX_SYMBOLS} segments and edges"));
    }
    Ok(())
}

#[inline]
pub(super) fn check_length(text: &str) -> Result<()> {
    if text.len() > MAX_WORD_BYTES {
        return Err(too_large!("a word has at most {MAX_WORD_BYTES} bytes, not {}", text.len()));
    }
    Ok(())
}
