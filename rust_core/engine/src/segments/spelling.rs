//! Reading written words as segments, by longest match.

use unicode_normalization::UnicodeNormalization;

use super::text::is_mark;
use super::{Alphabet, Hearing, Inventory, Parts, Stress, Symbol, normalize, normalized};
use crate::notation::{GrammarFile, Parsed, Typed};
use crate::{Error, Result, invalid};

/// A trie over the bytes of normalized text.
#[derive(Debug)]
pub struct Spelling {
    /// Bytes that occur in no spelling share column 0.
    column_of: [u8; 256],
    columns: usize,
    /// By node and column; 0, the root, means that there is no such child.
    children: Vec<u32>,
    readings: Vec<Option<Vec<Symbol>>>,
    pub(super) alphabet: Alphabet,
    /// How to write each segment with each stress, by [`Symbol::index`].
    names: Vec<String>,
    /// Whether the grammar has its own way to write stress, which then replaces what was typed.
    pub spells_stress: bool,
    /// What to do about a segment that it does not know.
    advice: &'static str,
}

impl Spelling {
    pub fn new(source: &str, file: &GrammarFile, inventory: &Inventory) -> Parsed<Self> {
        let mut entries: Vec<_> =
            inventory.segments().map(|(symbol, name)| (normalized(name), vec![symbol])).collect();
        let (alphabet, mut own) = (inventory.alphabet.hearing(Hearing::default()), Vec::new());
        for (tied, &segment) in &inventory.tied {
            entries.push((tied.clone(), entries[segment].1.clone()));
        }
        let toned = |plain: &[_]| {
            inventory.tones.as_ref().map_or(Vec::new(), |it| it.spellings(plain, alphabet))
        };
        entries.extend(toned(&entries));
        entries.extend(
            inventory.tones.iter().flat_map(|it| it.floating_spellings(alphabet, file.fold_case)),
        );
        let (plain, declared) = (Self::of(&entries, alphabet), entries.len());
        for (written, reading) in &file.spelling {
            let written = Typed::within(source, written);
            if written.text.is_empty() || written.text.contains(|c: char| c.is_whitespace()) {
                return Err(written.fault("a spelling is one or more letters, without spaces"));
            }
            let segments = plain.read_typed(Typed::within(source, reading))?;
            if let [symbol] = segments[..] {
                own.push((symbol, written.text));
            }
            entries.push((normalized(written.text), segments));
        }
        entries.splice(declared..declared, toned(&entries[declared..]));
        let mut spelling = Self::of(&entries, alphabet);
        spelling.name_segments(inventory, &own);
        spelling.advice = match (inventory.is_ipa, &inventory.open) {
            (false, _) => "",
            (true, None) => "; add it to ipa, or end that list with ...",
            (true, Some(_)) => "; wugd has no IPA features for it, so give it a row in a chart",
        };
        Ok(spelling)
    }

    fn name_segments(&mut self, inventory: &Inventory, own: &[(Symbol, &str)]) {
        let alphabet = self.alphabet;
        self.names = Symbol::EDGES.iter().chain(&['∅']).map(char::to_string).collect();
        let plain: Vec<_> = inventory.segments().map(|(_, name)| name).collect();
        let heard = alphabet.symbols().map(|symbol| alphabet.parts(symbol));
        let name = |it: Parts| match &inventory.tones {
            Some(tones) => {
                it.stress.sign().to_owned() + &tones.marked(plain[it.segment], it.traits)
            }
            None => format!("{}{}", it.stress.sign(), plain[it.segment]),
        };
        self.names.extend(heard.take_while(|it| it.traits <= alphabet.melody).map(name));

        let mut has_spelled_stress = vec![false; plain.len()];
        for parts in own.iter().map(|&(symbol, _)| alphabet.parts(symbol)) {
            has_spelled_stress[parts.segment] |= parts.stress != Stress::None;
        }
        self.spells_stress = has_spelled_stress.contains(&true);
        for &(symbol, written) in own.iter().rev() {
            if has_spelled_stress[alphabet.parts(symbol).segment] {
                self.names[symbol.index()] = written.to_owned();
            }
        }
    }

    /// How to write a symbol, without its traits.
    pub fn name(&self, symbol: Symbol) -> &str {
        &self.names[self.alphabet.heard(symbol).index()]
    }

    fn of(entries: &[(String, Vec<Symbol>)], alphabet: Alphabet) -> Self {
        let (mut column_of, mut columns) = ([0; 256], 1);
        for byte in entries.iter().flat_map(|(written, _)| written.bytes()) {
            if column_of[usize::from(byte)] == 0 {
                column_of[usize::from(byte)] = columns as u8;
                columns += 1;
            }
        }
        let (children, readings, names) = (vec![0; columns], vec![None], Vec::new());
        let mut trie = Self {
            column_of,
            columns,
            children,
            readings,
            alphabet,
            names,
            spells_stress: false,
            advice: "",
        };
        for (written, reading) in entries {
            let mut node = 0;
            for byte in written.bytes() {
                let cell = trie.cell(node, byte);
                if trie.children[cell] == 0 {
                    trie.children[cell] = trie.readings.len() as u32;
                    trie.readings.push(None);
                    trie.children.resize(trie.readings.len() * columns, 0);
                }
                node = trie.children[cell] as usize;
            }
            trie.readings[node] = Some(reading.clone());
        }
        trie
    }

    #[inline]
    fn cell(&self, node: usize, byte: u8) -> usize {
        node * self.columns + usize::from(self.column_of[usize::from(byte)])
    }

    /// Appends the segments of normalized text. Spaces only keep letters apart.
    #[inline]
    pub fn read(&self, normal: &str, segments: &mut Vec<Symbol>) -> Result<()> {
        let mut rest = normal;
        while !rest.is_empty() {
            rest = self.read_one(rest, segments)?;
        }
        Ok(())
    }

    /// Appends the segments of normalized text that is a single spelling.
    #[inline]
    pub fn read_whole(&self, normal: &str, segments: &mut Vec<Symbol>) -> Result<()> {
        let rest = self.read_one(normal, segments)?;
        if rest.is_empty() {
            return Ok(());
        }
        self.read(rest, segments)?;
        let typed: String = normal.nfc().collect();
        Err(invalid!("unknown segment '{typed}'; declare it, or put a space after every segment"))
    }

    /// Reads one spelling, or some spaces, and returns what follows.
    #[inline]
    pub fn read_one<'t>(&self, text: &'t str, segments: &mut Vec<Symbol>) -> Result<&'t str> {
        if let Some((length, reading)) = self.longest_match(text) {
            reading.iter().for_each(|&segment| segments.push(segment));
            Ok(&text[length..])
        } else if text.starts_with(char::is_whitespace) {
            Ok(text.trim_start())
        } else {
            self.read_stressed(text, segments)
        }
    }

    fn read_stressed<'t>(&self, text: &'t str, segments: &mut Vec<Symbol>) -> Result<&'t str> {
        let signed = [Stress::Main, Stress::Secondary]
            .into_iter()
            .find_map(|stress| Some((stress, text.strip_prefix(stress.sign())?.trim_start())));
        let Some((stress, rest)) = signed.filter(|_| self.alphabet.has_stress()) else {
            return Err(unknown_symbol(text, self.advice));
        };
        match self.longest_match(rest) {
            Some((length, [first, others @ ..])) => {
                segments
                    .push(self.alphabet.symbol(Parts { stress, ..self.alphabet.parts(*first) }));
                segments.extend(others);
                Ok(&rest[length..])
            }
            None if rest.starts_with(|c| !matches!(c, 'ˈ' | 'ˌ')) => {
                Err(unknown_symbol(rest, self.advice))
            }
            _ => Err(invalid!("{} stresses the next segment, and none follows", stress.sign())),
        }
    }

    /// Cuts a morpheme, as it was typed, into spellings, each with its number of segments.
    pub fn pieces<'t>(&self, typed: &'t str, fold_case: bool) -> Vec<(&'t str, usize)> {
        let (mut normal, mut letter) = (String::new(), String::new());
        // Where each letter, with its marks, ends in the normal text and in the typed one.
        let (mut ends, mut start) = (Vec::new(), 0);
        let letters = typed.char_indices().skip(1).filter(|&(_, c)| !is_mark(c));
        for end in letters.map(|(at, _)| at).chain([typed.len()]) {
            normalize(&typed[start..end], fold_case, &mut letter);
            normal.push_str(&letter);
            ends.push((normal.len(), end));
            start = end;
        }
        let (mut pieces, mut segments, mut rest, mut start) = (Vec::new(), Vec::new(), &*normal, 0);
        while let Ok(after) = self.read_one(rest, &mut segments) {
            rest = after;
            if let Ok(at) = ends.binary_search_by_key(&(normal.len() - rest.len()), |end| end.0) {
                if !segments.is_empty() {
                    pieces.push((typed[start..ends[at].1].trim(), segments.len()));
                }
                segments.clear();
                start = ends[at].1;
            }
            if rest.is_empty() {
                break;
            }
        }
        pieces
    }

    /// The segments of text in the grammar file itself.
    pub fn read_typed(&self, typed: Typed) -> Parsed<Vec<Symbol>> {
        let mut segments = Vec::new();
        for word in typed.words() {
            self.read(&normalized(word.text), &mut segments).map_err(|error| word.fault(error))?;
        }
        Ok(segments)
    }

    #[inline]
    pub fn longest_match(&self, text: &str) -> Option<(usize, &[Symbol])> {
        let (mut node, mut longest) = (0, None);
        for (at, byte) in text.bytes().enumerate() {
            node = self.children[self.cell(node, byte)] as usize;
            if node == 0 {
                break;
            }
            // A match must not end before a combining mark: `o` is not the start of `ő`.
            if let Some(reading) = &self.readings[node]
                && !text[at + 1..].starts_with(is_mark)
            {
                longest = Some((at + 1, reading.as_slice()));
            }
        }
        longest
    }
}

#[cold]
fn unknown_symbol(rest: &str, advice: &str) -> Error {
    let marks = rest.chars().skip(1).take_while(|&c| is_mark(c)).take(8);
    let symbol: String = rest.chars().take(1).chain(marks).nfc().collect();
    let points: Vec<_> = symbol.chars().map(|c| format!("U+{:04X}", u32::from(c))).collect();
    let hint = match symbol.as_str() {
        "." => {
            "; inputs have no syllables, and outputs need gen.syllables; if it is a separator, \
                put spaces between segments and + between morphemes"
        }
        "(" | ")" => "; only outputs have feet, and they need gen.feet",
        "," | ";" | "-" | "_" | "|" => {
            "; if it is a separator, put spaces between segments and + between morphemes"
        }
        "^" => {
            "; floating tones need gen.tones, and are written as in mba^LH, at most five at once"
        }
        "ˈ" | "ˌ" => "; stress marks need gen.stress",
        "'" | "’" => "; stress is written ˈ (U+02C8) or ˌ (U+02CC)",
        "<" | ">" => "; a tag follows its morpheme, as in bad<loan>, and is declared in `tags`",
        _ if symbol.chars().any(char::is_uppercase) => "; case matters unless fold_case = true",
        _ => advice,
    };
    invalid!("unknown segment '{symbol}' ({}){hint}", points.join(" "))
}
