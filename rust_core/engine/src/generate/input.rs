//! Inputs: written words read as morphemes, and set in the grammar's frame.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use crate::notation::{Gen, Parsed, Typed};
use crate::segments::{Spelling, Symbol, normalize, normalized};
use crate::{Result, invalid, too_large};

const MAX_WORD_BYTES: usize = 2000;
/// How a null allomorph is written.
const NULL: &str = "∅";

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

#[derive(Clone, Debug)]
pub enum Morpheme {
    /// Stretches of the input's text and of its segments.
    Written { text: Range<usize>, segments: Range<usize> },
    /// One of the grammar's own, with its allomorphs.
    Listed(usize),
}

/// Each morpheme, as one of the grammar's own or as segments.
pub type Key = Vec<(Option<usize>, Vec<Symbol>)>;

/// One word, read. Its buffers serve again for the next.
#[derive(Debug, Default)]
pub struct Input {
    pub text: String,
    pub segments: Vec<Symbol>,
    pub morphemes: Vec<Morpheme>,
    normal: String,
}

impl Input {
    /// Equal for two spellings of the same input.
    pub fn key(&self) -> Key {
        let key = |morpheme: &Morpheme| match morpheme {
            Morpheme::Written { segments, .. } => (None, self.segments[segments.clone()].to_vec()),
            Morpheme::Listed(index) => (Some(*index), Vec::new()),
        };
        self.morphemes.iter().map(key).collect()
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
    spelling: Spelling,
    fold_case: bool,
    /// The allomorphs of each named morpheme, then each fixed affix of the frame.
    pub morphemes: Vec<Vec<Allomorph>>,
    named: HashMap<String, usize>,
    prefixes: Vec<Morpheme>,
    suffixes: Vec<Morpheme>,
}

impl Morphology {
    pub fn new(source: &str, keys: &Gen, spelling: Spelling, fold_case: bool) -> Parsed<Self> {
        let (morphemes, named, prefixes, suffixes) = Default::default();
        let mut this = Self { spelling, fold_case, morphemes, named, prefixes, suffixes };
        for (name, allomorphs) in &keys.allomorphs {
            let index = this.add_morpheme(Typed::within(source, allomorphs))?;
            // A name is looked up as typed, in whichever normal form the word came.
            this.named.insert(name.get_ref().nfc().collect(), index);
            this.named.insert(normalized(name.get_ref()), index);
        }
        if let Some(frame) = &keys.frame {
            this.set_frame(Typed::within(source, frame))?;
        }
        Ok(this)
    }

    fn add_morpheme(&mut self, list: Typed) -> Parsed<usize> {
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
        Ok(self.morphemes.len() - 1)
    }

    fn set_frame(&mut self, frame: Typed) -> Parsed<()> {
        let parts: Vec<_> = frame.split('+').collect();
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
                None => self.add_morpheme(part).map_err(|fault| {
                    fault.of(format!("'{}' has no allomorphs, and cannot be an affix", part.text))
                })?,
            };
            let side = if at < stem { &mut self.prefixes } else { &mut self.suffixes };
            side.push(Morpheme::Listed(index));
        }
        Ok(())
    }

    pub fn has_allomorphs(&self) -> bool {
        !self.named.is_empty()
    }

    #[inline]
    pub fn read_input(&self, text: &str, input: &mut Input) -> Result<()> {
        check_length(text)?;
        input.text.clear();
        input.text.push_str(text);
        input.segments.clear();
        input.morphemes.clone_from(&self.prefixes);
        let mut offset = 0;
        for piece in text.split('+') {
            let (written, first) = (piece.trim(), input.segments.len());
            let start = offset + piece.len() - piece.trim_start().len();
            offset += piece.len() + 1;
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
        input.morphemes.extend_from_slice(&self.suffixes);
        Ok(())
    }

    /// An output as a form: its segments and any `+`, between word edges.
    pub fn read_output(&self, text: &str) -> Result<Vec<Symbol>> {
        check_length(text)?;
        let mut form = vec![Symbol::WORD_EDGE];
        if text.trim() != NULL {
            for (position, morpheme) in self.fold(text).split('+').enumerate() {
                form.extend((position > 0).then_some(Symbol::MORPHEME_EDGE));
                self.spelling.read(morpheme, &mut form)?;
            }
        }
        form.push(Symbol::WORD_EDGE);
        Ok(form)
    }

    /// A user's word in the normal form in which it is read.
    pub fn fold(&self, text: &str) -> String {
        let mut normal = String::new();
        normalize(text, self.fold_case, &mut normal);
        normal
    }
}

#[inline]
fn check_length(text: &str) -> Result<()> {
    if text.len() > MAX_WORD_BYTES {
        return Err(too_large!("a word has at most {MAX_WORD_BYTES} bytes, not {}", text.len()));
    }
    Ok(())
}
