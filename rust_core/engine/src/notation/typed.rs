//! Text that remembers where it was typed, so that an error can point at it.

use std::ops::Range;

use toml::Spanned;
use unicode_normalization::char::is_combining_mark;

use crate::Error;

pub type Parsed<T> = Result<T, Fault>;

/// A stretch of a grammar file, before any normalization.
#[derive(Clone, Copy, Debug)]
pub struct Typed<'a> {
    pub text: &'a str,
    start: usize,
    /// Where the whole value ends, if TOML escapes keep `text` from lining up with the file.
    escaped_until: Option<usize>,
}

impl<'a> Typed<'a> {
    /// Text that is its own source.
    pub fn whole(text: &'a str) -> Self {
        Self { text, start: 0, escaped_until: None }
    }

    /// A TOML key or string of `source`.
    pub fn within(source: &str, value: &'a Spanned<String>) -> Self {
        Self::spanning(source, value.span(), value.get_ref())
    }

    /// Text that `source` has, or stands for, within `span`.
    pub fn spanning(source: &str, span: Range<usize>, text: &'a str) -> Self {
        match source.get(span.clone()).and_then(|raw| raw.find(text)) {
            Some(quotes) => Self { text, start: span.start + quotes, escaped_until: None },
            None => Self { text, start: span.start, escaped_until: Some(span.end) },
        }
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        let shift = if self.escaped_until.is_some() { 0 } else { range.start };
        Self { text: &self.text[range], start: self.start + shift, ..self }
    }

    /// All but its first bytes.
    pub fn after(self, bytes: usize) -> Self {
        self.slice(bytes..self.text.len())
    }

    pub fn trim(self) -> Self {
        self.part(self.text.trim())
    }

    /// The pieces between separators, trimmed.
    pub fn split(self, separator: char) -> impl Iterator<Item = Self> {
        self.text.split(separator).map(move |piece| self.part(piece.trim()))
    }

    pub fn words(self) -> impl Iterator<Item = Self> {
        self.text.split_whitespace().map(move |word| self.part(word))
    }

    fn part(self, piece: &str) -> Self {
        let offset = piece.as_ptr().addr() - self.text.as_ptr().addr();
        self.slice(offset..offset + piece.len())
    }

    pub fn span(self) -> Range<usize> {
        self.start..self.escaped_until.unwrap_or(self.start + self.text.len())
    }

    pub fn fault(self, cause: impl ToString) -> Fault {
        Fault { span: self.span(), cause: cause.to_string() }
    }
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub span: Range<usize>,
    pub cause: String,
}

impl Fault {
    /// A fault in a value that is not text.
    pub fn at<T>(value: &Spanned<T>, cause: impl ToString) -> Self {
        Self { span: value.span(), cause: cause.to_string() }
    }

    /// Names the constraint, class or key in which the fault lies.
    pub fn of(self, owner: impl std::fmt::Display) -> Self {
        Self { cause: format!("{owner}: {}", self.cause), ..self }
    }

    /// The line and column, the cause, and the line as typed with the fault underlined.
    pub fn locate(self, source: &str) -> Error {
        const CONTEXT: usize = 100;
        let (before, after) = source.split_at_checked(self.span.start).unwrap_or((source, ""));
        let line = before.matches('\n').count() + 1;
        let before: Vec<char> = before.rsplit('\n').next().unwrap_or("").chars().collect();
        let after: String = after.chars().take_while(|&c| c != '\n').take(CONTEXT).collect();
        let width = |text: &str| text.chars().filter(|&c| !is_combining_mark(c)).count();
        let column = width(&String::from_iter(&before)) + 1;
        let shown = String::from_iter(&before[before.len().saturating_sub(CONTEXT)..]);
        let marked = after.get(..self.span.len()).unwrap_or(&after);
        Error::Invalid(format!(
            "line {line}, column {column}: {}\n  {}{after}\n  {}{}",
            self.cause,
            shown.replace('\t', " "),
            " ".repeat(width(&shown)),
            "^".repeat(width(marked).max(1)),
        ))
    }
}
