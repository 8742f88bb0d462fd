//! Reading written words as segments, by longest match.

use unicode_normalization::UnicodeNormalization;

use super::text::is_mark;
use super::{Inventory, Symbol, normalized};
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
}

impl Spelling {
    pub fn new(source: &str, file: &GrammarFile, inventory: &Inventory) -> Parsed<Self> {
        let mut entries: Vec<_> =
            inventory.segments().map(|(symbol, name)| (normalized(name), vec![symbol])).collect();
        let plain = Self::of(&entries);
        for (written, reading) in &file.spelling {
            let written = Typed::within(source, written);
            if written.text.is_empty() || written.text.contains(|c: char| c.is_whitespace()) {
                return Err(written.fault("a spelling is one or more letters, without spaces"));
            }
            let segments = plain.read_typed(Typed::within(source, reading))?;
            entries.push((normalized(written.text), segments));
        }
        Ok(Self::of(&entries))
    }

    fn of(entries: &[(String, Vec<Symbol>)]) -> Self {
        let (mut column_of, mut columns) = ([0; 256], 1);
        for byte in entries.iter().flat_map(|(written, _)| written.bytes()) {
            if column_of[usize::from(byte)] == 0 {
                column_of[usize::from(byte)] = columns as u8;
                columns += 1;
            }
        }
        let mut trie =
            Self { column_of, columns, children: vec![0; columns], readings: vec![None] };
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
            if let Some((length, reading)) = self.longest_match(rest) {
                reading.iter().for_each(|&segment| segments.push(segment));
                rest = &rest[length..];
            } else if rest.starts_with(char::is_whitespace) {
                rest = rest.trim_start();
            } else {
                return Err(unknown_symbol(rest));
            }
        }
        Ok(())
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
    fn longest_match(&self, text: &str) -> Option<(usize, &[Symbol])> {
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
fn unknown_symbol(rest: &str) -> Error {
    let marks = rest.chars().skip(1).take_while(|&c| is_mark(c)).take(8);
    let symbol: String = rest.chars().take(1).chain(marks).nfc().collect();
    let points: Vec<_> = symbol.chars().map(|c| format!("U+{:04X}", u32::from(c))).collect();
    let hint = match symbol.as_str() {
        "." | "," | ";" | "-" | "_" | "|" => {
            "; if it is a separator, put spaces between segments and + between morphemes"
        }
        _ if symbol.chars().any(char::is_uppercase) => "; case matters unless fold_case = true",
        _ => "",
    };
    invalid!("unknown segment '{symbol}' ({}){hint}", points.join(" "))
}
