//! Tones. They have a small inventory of their own, and a bearer has the melody that it sounds with.

use unicode_normalization::UnicodeNormalization;

use super::text::is_mark;
use super::{Alphabet, Inventory, Parts, Stress, Symbol, Traits, normalized};
use crate::notation::{GrammarFile, Parsed, Typed};

/// The most tones of one bearer.
pub const MAX_LINKS: usize = 3;
/// The most tones that one `^` places.
const MAX_FLOATING: usize = 5;
/// The melodies that have one mark. Any other is written with the marks of its tones.
const MARKS: [(&str, char); 11] = [
    ("H", '\u{301}'),
    ("L", '\u{300}'),
    ("M", '\u{304}'),
    ("HL", '\u{302}'),
    ("LH", '\u{30C}'),
    ("MH", '\u{1DC4}'),
    ("LM", '\u{1DC5}'),
    ("ML", '\u{1DC6}'),
    ("HM", '\u{1DC7}'),
    ("LHL", '\u{1DC8}'),
    ("HLH", '\u{1DC9}'),
];

/// One association line, as its bearer has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ToneLink(u8);

impl ToneLink {
    /// Whether it is its tone's first link, its last, and one that the input lacks.
    pub const FIRST: u8 = 1 << 2;
    pub const LAST: u8 = 1 << 3;
    pub const ADDED: u8 = 1 << 4;

    pub fn new(tone: usize) -> Self {
        Self(tone as u8 + 1)
    }

    pub fn tone(self) -> usize {
        usize::from(self.0 & 3) - 1
    }

    pub fn with(self, flag: u8, holds: bool) -> Self {
        Self(self.0 & !flag | if holds { flag } else { 0 })
    }

    pub fn is(self, flag: u8) -> bool {
        self.0 & flag != 0
    }
}

/// A segment's links to tones, and how many of its links in the input are lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToneLinks {
    pub links: [ToneLink; MAX_LINKS],
    pub lost: u8,
}

impl ToneLinks {
    pub const NONE: Self = Self { links: [ToneLink(0); MAX_LINKS], lost: 0 };

    pub fn iter(self) -> impl Iterator<Item = ToneLink> {
        self.links.into_iter().take_while(|link| link.0 != 0)
    }
}

#[derive(Debug)]
pub struct ToneTier {
    /// The tier as a grammar file of its own, whose segments are the tones.
    pub(super) source: String,
    pub(super) file: GrammarFile,
    pub inventory: Inventory,
    /// What a bearer can sound like, by its traits. The first is empty. The next number after them
    /// stands for a `^` in an input.
    pub melodies: Vec<Vec<usize>>,
}

impl ToneTier {
    pub(super) fn new(source: &str, file: &GrammarFile) -> Parsed<Option<Box<Self>>> {
        let Some(list) = &file.generator.tones else { return Ok(None) };
        let (list, mut names) = (Typed::within(source, list), Vec::new());
        for name in list.words() {
            if !["H", "M", "L"].contains(&name.text) || names.contains(&name.text) {
                return Err(name.fault("tones lists some of H, M and L, each once, as in \"H L\""));
            }
            names.push(name.text);
        }
        if names.is_empty() {
            return Err(list.fault("tones lists some of H, M and L, as in \"H L\""));
        }
        let row = |tone: &&str| {
            let values = names.iter().map(|name| if name == tone { " +" } else { " -" });
            format!("\\n{tone}{}", String::from_iter(values))
        };
        let (header, rows) = (names.join(" "), String::from_iter(names.iter().map(row)));
        let source = format!(
            "wugd = 1\nchart = \"{header}{rows}\"\nclasses.T = \"[]\"\ngen.hidden = \"linked\""
        );
        let mut own = GrammarFile::parse(&source)?;
        own.tags.clone_from(&file.tags);
        let inventory = Inventory::new(&source, &own)?;

        let mut melodies = vec![Vec::new()];
        for at in 0.. {
            let Some(melody) = melodies.get(at).filter(|it| it.len() < MAX_LINKS).cloned() else {
                break;
            };
            let next = (0..names.len()).filter(|tone| melody.last() != Some(tone));
            melodies.extend(next.map(|tone| [&melody[..], &[tone]].concat()));
        }
        Ok(Some(Box::new(Self { source, file: own, inventory, melodies })))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.inventory.segments().map(|(_, name)| name)
    }

    /// The traits of a bearer with these tones. Like tones side by side sound as one.
    pub fn melody(&self, tones: impl IntoIterator<Item = usize>) -> Traits {
        let mut tones = Vec::from_iter(tones);
        tones.dedup();
        self.melodies.iter().position(|it| *it == tones).unwrap_or(0) as Traits
    }

    /// The traits of the symbol that stands, in an input, before a floating tone.
    pub fn floating(&self) -> Traits {
        self.melodies.len() as Traits
    }

    /// A bit for each melody of which something holds.
    pub(super) fn melodies_with(&self, holds: impl Fn(&[usize]) -> bool) -> u32 {
        self.melodies.iter().enumerate().map(|(at, it)| u32::from(holds(it)) << at).sum()
    }

    /// A tone on its tier, with the tags of a segment that `alphabet` has.
    pub fn symbol(&self, tone: usize, tags: Traits, alphabet: Alphabet) -> Symbol {
        let own = self.inventory.alphabet;
        let traits = own.tags_from(alphabet, tags);
        own.symbol(Parts { segment: tone, stress: Stress::None, traits })
    }

    pub fn is_linked(&self, symbol: Symbol) -> bool {
        let own = self.inventory.alphabet;
        symbol.is_segment() && own.parts(symbol).traits & own.hidden != 0
    }

    /// A tone of the tier, linked or floating.
    pub fn linked(&self, tone: Symbol, is_linked: bool) -> Symbol {
        let (own, parts) = (self.inventory.alphabet, self.inventory.alphabet.parts(tone));
        let traits = parts.traits & !own.hidden | if is_linked { own.hidden } else { 0 };
        own.symbol(Parts { traits, ..parts })
    }

    /// A melody's own mark, if it has one, and then the marks of its tones.
    fn marks(&self, melody: &[usize]) -> Vec<String> {
        let mark = |name: &str| MARKS.iter().find(|it| it.0 == name).map(|it| it.1);
        let names = Vec::from_iter(melody.iter().map(|&tone| self.inventory.segment_name(tone)));
        let stacked = names.iter().filter_map(|name| mark(name)).collect();
        mark(&names.concat()).map(String::from).into_iter().chain([stacked]).collect()
    }

    /// A segment's name with the mark of a melody.
    pub fn marked(&self, name: &str, melody: Traits) -> String {
        match self.melodies.get(usize::from(melody)).filter(|it| !it.is_empty()) {
            Some(melody) => {
                let name = String::from_iter(name.nfd());
                inserted(&name, mark_places(&name)[0], &self.marks(melody)[0]).nfc().collect()
            }
            None => name.to_owned(),
        }
    }

    /// Each of some spellings with each melody.
    pub(super) fn spellings(
        &self,
        plain: &[(String, Vec<Symbol>)],
        alphabet: Alphabet,
    ) -> Vec<(String, Vec<Symbol>)> {
        let mut all = Vec::new();
        for (melody, tones) in (0..).zip(&self.melodies).skip(1) {
            let mut marks = self.marks(tones);
            marks.dedup();
            for (name, symbols) in plain.iter().filter(|it| it.1.len() == 1) {
                let (toned, mut places) =
                    (alphabet.with_melody(symbols[0], melody), mark_places(name).to_vec());
                places.dedup();
                for (at, mark) in
                    places.into_iter().flat_map(|at| marks.iter().map(move |it| (at, it)))
                {
                    all.push((normalized(&inserted(name, at, mark)), vec![toned]));
                }
            }
        }
        all
    }

    /// Each run of floating tones. A tone is read as two symbols: a sign, and a bearer of the tone.
    pub(super) fn floating_spellings(
        &self,
        alphabet: Alphabet,
        fold_case: bool,
    ) -> Vec<(String, Vec<Symbol>)> {
        let mut all = Vec::new();
        let symbol = |traits| alphabet.symbol(Parts { segment: 0, stress: Stress::None, traits });
        let mut runs = vec![("^".to_owned(), Vec::new())];
        for _ in 0..MAX_FLOATING {
            let longer = |(text, symbols): &(String, Vec<Symbol>), tone: usize| {
                let name = self.inventory.segment_name(tone);
                let name = if fold_case { name.to_lowercase() } else { name.to_owned() };
                let more = [self.floating(), self.melody([tone])].map(symbol);
                (format!("{text}{name}"), [&symbols[..], &more].concat())
            };
            let tones = || 0..self.names().count();
            runs = runs.iter().flat_map(|run| tones().map(move |it| longer(run, it))).collect();
            all.extend_from_slice(&runs);
        }
        all
    }
}

/// Where a tone's mark stands in a name: after the other marks of its first letter, as it is
/// written. It is also read before them, and at the end.
fn mark_places(name: &str) -> [usize; 3] {
    let letter = name.chars().next().map_or(0, char::len_utf8);
    let ends_marks = |c: char| !is_mark(c) || super::ipa::TIES.contains(&c);
    [name[letter..].find(ends_marks).map_or(name.len(), |at| letter + at), letter, name.len()]
}

fn inserted(name: &str, at: usize, mark: &str) -> String {
    [&name[..at], mark, &name[at..]].concat()
}

/// Takes the tones out of a word in normal form.
pub(super) fn remove_tones(normal: &mut String, fold_case: bool) {
    let (names, mut is_floating) = (if fold_case { "hml" } else { "HML" }, false);
    normal.retain(|c| {
        is_floating = c == '^' || is_floating && names.contains(c);
        !is_floating && MARKS.iter().all(|it| it.1 != c)
    });
}
