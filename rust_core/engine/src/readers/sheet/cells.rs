//! Splitting text into cells. Most cells of a large tableau are empty or 0, and are passed over
//! eight bytes at a time.

use std::borrow::Cow;

use memchr::memchr;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::Sheet;
use crate::error::excerpt;
use crate::{Result, invalid};

const NO_BREAK_SPACE: &[u8] = "\u{A0}".as_bytes();

/// A cell that is not blank, without its quotes and the spaces around it.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    pub column: usize,
    pub bytes: &'a [u8],
    quoted: bool,
}

impl<'a> Cell<'a> {
    /// The text with composed accents (NFC) and plain spaces, since the other ways look the same.
    pub fn text(self) -> Cow<'a, str> {
        let mut text = str::from_utf8(self.bytes).map_or("\u{FFFD}".into(), Cow::Borrowed);
        if self.quoted && self.bytes.contains(&b'"') {
            text = text.replace("\"\"", "\"").into();
        }
        if !self.bytes.is_ascii() && (text.contains('\u{A0}') || !is_nfc(&text)) {
            text =
                text.nfc().map(|c| if c == '\u{A0}' { ' ' } else { c }).collect::<String>().into();
        }
        text
    }

    /// The text of an input or candidate. A tab or line break in one means a stray quote.
    #[inline]
    pub fn label(self) -> Result<Cow<'a, str>> {
        let text = self.text();
        check_label(&text)?;
        Ok(text)
    }
}

#[inline]
pub fn check_label(label: &str) -> Result<()> {
    if label.bytes().any(|byte| byte < b' ') {
        let shown = excerpt(label);
        return Err(invalid!("{shown:?} holds a tab, a line break or a control character"));
    }
    Ok(())
}

pub struct Cursor<'a> {
    text: &'a [u8],
    separator: u8,
    pub at: usize,
    column: usize,
}

impl<'a> Cursor<'a> {
    /// `at` is the start of a row.
    pub fn new(sheet: &Sheet<'a>, at: usize) -> Self {
        Self { text: sheet.text, separator: sheet.dialect.separator, at, column: 0 }
    }

    /// The row's next cell that is not blank. After `None`, the cursor is on the next row.
    #[inline(always)]
    pub fn next_cell(&mut self) -> Option<Cell<'a>> {
        loop {
            self.column += self.skip_repeats([self.separator; 8], 1);
            let (start, column) = (self.at, self.column);
            let (bytes, quoted) = match self.text[start..] {
                [b'0'..=b'9', next, ..] if next == self.separator => {
                    self.at += 1;
                    return Some(Cell { column, bytes: &self.text[start..=start], quoted: false });
                }
                [] => return self.end_row(0),
                [b'\r', b'\n', ..] => return self.end_row(2),
                [b'\r' | b'\n', ..] => return self.end_row(1),
                // The text's last few bytes are too few to be skipped together.
                [byte, ..] if byte == self.separator => {
                    self.at += 1;
                    self.column += 1;
                    continue;
                }
                _ => self.take_cell(),
            };
            if !bytes.is_empty() {
                return Some(Cell { column, bytes, quoted });
            }
        }
    }

    /// Passes over cells that hold just 0, from the end of a cell on.
    #[inline(always)]
    pub fn skip_zeros(&mut self) {
        let pair = [self.separator, b'0'];
        let zeros = self.skip_repeats(std::array::from_fn(|i| pair[i % 2]), 2);
        self.column += zeros;
        // The last 0 may be the start of 0.5.
        if zeros > 0 && self.text.get(self.at) != Some(&self.separator) {
            self.at -= 2;
            self.column -= 1;
        }
    }

    /// Passes over repeats of the first `period` bytes of `pattern`, and counts them.
    #[inline(always)]
    fn skip_repeats(&mut self, pattern: [u8; 8], period: usize) -> usize {
        let start = self.at;
        while let Some(word) = self.text[self.at..].first_chunk() {
            let difference = u64::from_le_bytes(*word) ^ u64::from_le_bytes(pattern);
            self.at += difference.trailing_zeros() as usize / 8 / period * period;
            if difference != 0 {
                break;
            }
        }
        (self.at - start) / period
    }

    #[inline(always)]
    fn end_row(&mut self, line_end: usize) -> Option<Cell<'a>> {
        self.at += line_end;
        self.column = 0;
        None
    }

    fn take_cell(&mut self) -> (&'a [u8], bool) {
        let rest = &self.text[self.at..];
        if let Some((inside, length)) = self.quoted(rest) {
            self.at += length;
            return (trim(inside), true);
        }
        let length = rest.iter().position(|&byte| self.ends_cell(byte)).unwrap_or(rest.len());
        self.at += length;
        (trim(&rest[..length]), false)
    }

    /// What stands between a cell's quotes, and the cell's length. A quote that does not enclose
    /// the whole cell is text: in X-SAMPA it marks stress.
    fn quoted(&self, cell: &'a [u8]) -> Option<(&'a [u8], usize)> {
        let spaces = |from: usize| cell[from..].iter().take_while(|&&byte| byte == b' ').count();
        let open = spaces(0);
        if cell.get(open) != Some(&b'"') {
            return None;
        }
        let mut close = open + 1;
        loop {
            close += memchr(b'"', &cell[close..])?;
            if cell.get(close + 1) != Some(&b'"') {
                break;
            }
            close += 2;
        }
        let end = close + 1 + spaces(close + 1);
        cell.get(end)
            .is_none_or(|&byte| self.ends_cell(byte))
            .then(|| (&cell[open + 1..close], end))
    }

    #[inline(always)]
    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }
}

#[inline]
fn trim(mut bytes: &[u8]) -> &[u8] {
    loop {
        bytes = bytes.trim_ascii();
        match bytes.strip_prefix(NO_BREAK_SPACE).or_else(|| bytes.strip_suffix(NO_BREAK_SPACE)) {
            Some(shorter) => bytes = shorter,
            None => return bytes,
        }
    }
}
