//! A Praat text file is a stream of strings, numbers and enumerations. Other words are decoration.

use std::fmt::Display;

use unicode_normalization::UnicodeNormalization;

use crate::error::excerpt;
use crate::readers::sheet::Lines;
use crate::{Error, Result, invalid};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Text(String),
    Number(f64),
    Enumeration(String),
    /// It starts like a number or a string, but is neither.
    Broken(String),
}

pub struct Tokens<'a> {
    text: &'a [u8],
    /// The end of the last token taken.
    at: usize,
    lines: Lines,
    /// Whether other objects may follow the one that is being read.
    is_collection: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, lines: Lines::default(), is_collection: false }
    }

    /// Goes to the object of a class, and gives that class with its version. A Collection may have
    /// no such object, or several, among which `name` chooses.
    pub fn class(&mut self, expected: &str, name: Option<&str>) -> Result<Option<String>> {
        if !matches!(self.take(), Some(Token::Text(kind)) if kind.starts_with("ooTextFile")) {
            return Err(invalid!("it does not start with Praat's header, \"ooTextFile\""));
        }
        // Jarosz's files leave the class unquoted.
        if self.is_at(expected) {
            return Ok(Some(expected.to_owned()));
        }
        match self.take() {
            Some(Token::Text(class)) if is_class(&class, "Collection") => self.find(expected, name),
            Some(Token::Text(_)) if name.is_some() => {
                Err(invalid!("it is no Collection, so it has no objects to choose from"))
            }
            Some(Token::Text(class)) if is_class(&class, expected) => Ok(Some(class)),
            Some(Token::Text(class)) => {
                Err(invalid!("its Praat class is {}, not {expected}", excerpt(&class)))
            }
            _ => Err(invalid!("its Praat class is not {expected}")),
        }
    }

    /// In a Collection, an object starts with its class and its name, and then has no string.
    fn find(&mut self, expected: &str, name: Option<&str>) -> Result<Option<String>> {
        let mut found = Vec::new();
        while let Some(token) = self.take() {
            if let Token::Text(class) = token
                && is_class(&class, expected)
                && let Some((Token::Text(own), end)) = self.peek()
                && !matches!(
                    Self { at: end, ..Self::new(self.text) }.peek(),
                    Some((Token::Text(_), _))
                )
            {
                found.push((class, own, end));
            }
        }
        let names = Vec::from_iter(found.iter().take(20).map(|it| format!("'{}'", excerpt(&it.1))));
        let names = names.join(", ");
        found.retain(|it| name.is_none_or(|name| name == it.1));
        match (found.pop(), name) {
            (Some(_), _) if !found.is_empty() => Err(invalid!(
                "it holds several objects of the class {expected}: {names}; choose one, as FILE#NAME"
            )),
            (Some((class, _, start)), _) => {
                (self.at, self.is_collection) = (start, true);
                Ok(Some(class))
            }
            (None, Some(name)) if !names.is_empty() => {
                Err(invalid!("no {expected} is named '{}'; there are {names}", excerpt(name)))
            }
            (None, _) => Ok(None),
        }
    }

    pub fn enumeration(&mut self) -> Option<String> {
        let Some((Token::Enumeration(name), end)) = self.peek() else { return None };
        self.at = end;
        Some(name)
    }

    #[inline]
    pub fn next_number(&mut self) -> Option<f64> {
        if let [b' ', digit @ b'0'..=b'9', b' ' | b'\n' | b'\r', ..] = self.text[self.at..] {
            self.at += 2;
            return Some(f64::from(digit - b'0'));
        }
        let Some((Token::Number(number), end)) = self.peek() else { return None };
        self.at = end;
        Some(number)
    }

    pub fn number(&mut self, meaning: &str) -> Result<f64> {
        self.next_number().ok_or_else(|| self.fault_ahead(format!("{meaning} is missing")))
    }

    pub fn count(&mut self, things: &str) -> Result<usize> {
        match self.number(&format!("the number of {things}"))? {
            count if count >= 0.0 && count.fract() == 0.0 => Ok(count as usize),
            count => Err(self.fault_behind(format!("{count} is not a number of {things}"))),
        }
    }

    /// A constraint's number, as a position from 0.
    pub fn position(&mut self, constraints: usize) -> Result<usize> {
        match self.count("a constraint in a fixed ranking")? {
            number if (1..=constraints).contains(&number) => Ok(number - 1),
            number => Err(self.fault_behind(format!("there is no constraint {number}"))),
        }
    }

    /// The label that opens the next item of a list.
    pub fn item(&mut self, listed: usize, declared: usize, things: &str) -> Result<String> {
        let Some((Token::Text(label), end)) = self.peek() else {
            return Err(self.miscount(declared, things, listed));
        };
        self.at = end;
        Ok(label)
    }

    /// Whether this word comes next. It is only decoration, but it shows a wrong count early.
    pub fn is_at(&self, word: &str) -> bool {
        self.text[self.at..].trim_ascii_start().starts_with(word.as_bytes())
    }

    pub fn miscount(&mut self, declared: usize, things: &str, listed: impl Display) -> Error {
        self.fault_ahead(format!("it declares {declared} {things} but lists {listed}"))
    }

    pub fn end_of_list(&mut self, declared: usize, things: &str) -> Result<()> {
        match self.peek() {
            Some((Token::Text(_), _)) => Err(self.miscount(declared, things, "more")),
            _ => Ok(()),
        }
    }

    pub fn end_of_object(&mut self, declared: usize, things: &str) -> Result<()> {
        let could_be_class = |text: &str| text.starts_with(|c: char| c.is_ascii_uppercase());
        match self.peek() {
            None => Ok(()),
            Some((Token::Text(next), _)) if self.is_collection && could_be_class(&next) => Ok(()),
            Some(_) => Err(self.miscount(declared, things, "more")),
        }
    }

    /// Passes over the rest of the line, up to any string or comment, and gives it.
    pub fn skip_unquoted(&mut self) -> String {
        let rest = &self.text[self.at..];
        let length = rest.iter().position(|byte| b"\"!\n\r".contains(byte)).unwrap_or(rest.len());
        self.at += length;
        String::from_utf8_lossy(&rest[..length]).into_owned()
    }

    pub fn take(&mut self) -> Option<Token> {
        let (token, end) = self.peek()?;
        self.at = end;
        Some(token)
    }

    /// The line of the last token taken.
    pub fn line(&mut self) -> usize {
        self.lines.reach(self.text, self.at)
    }

    /// A fault in what was just read, unless a broken token comes next and is its cause.
    pub fn fault_behind(&mut self, cause: impl Into<String>) -> Error {
        if matches!(self.peek(), Some((Token::Broken(_), _))) {
            return self.fault_ahead(cause.into());
        }
        Error::Invalid(cause.into()).at(format!("line {}", self.line()))
    }

    fn fault_ahead(&mut self, mut cause: String) -> Error {
        if let Some(Token::Broken(word)) = self.take() {
            cause = format!("'{}' is neither a number nor a string in quotes", excerpt(&word));
        }
        Error::Invalid(cause).at(format!("line {}", self.line()))
    }

    /// The next token, and where it ends.
    fn peek(&self) -> Option<(Token, usize)> {
        let mut at = self.at;
        loop {
            let rest = self.text[at..].trim_ascii_start();
            at = self.text.len() - rest.len();
            let until =
                |ends: &[u8]| rest.iter().position(|b| ends.contains(b)).unwrap_or(rest.len());
            let first = *rest.first()?;
            if first == b'!' {
                at += until(b"\n\r");
                continue;
            }
            if first == b'"' {
                let (token, length) = string(rest);
                return Some((token, at + length));
            }
            let word = &rest[..until(b" \t\n\r\x0C\"!")];
            at += word.len();
            let text = || String::from_utf8_lossy(word).into_owned();
            let token = match word {
                [b'<', name @ .., b'>'] => Token::Enumeration(String::from_utf8_lossy(name).into()),
                [b'0'..=b'9' | b'-' | b'+' | b'.', ..] => match text().parse::<f64>() {
                    Ok(number) if number.is_finite() => Token::Number(number),
                    _ => Token::Broken(text()),
                },
                _ => continue,
            };
            return Some((token, at));
        }
    }
}

fn is_class(with_version: &str, class: &str) -> bool {
    with_version.split(' ').next() == Some(class)
}

/// The string that `text` starts with, in which `""` is a quote, and its length.
fn string(text: &[u8]) -> (Token, usize) {
    let mut at = 1;
    loop {
        match text[at..] {
            [b'"', b'"', ..] => at += 2,
            [b'"', ..] => {
                let label = String::from_utf8_lossy(&text[1..at]).replace("\"\"", "\"");
                // Praat breaks long constraint names over two lines.
                let label = label.replace("\r\n", " ").replace(['\n', '\r'], " ");
                let label = if label.is_ascii() { label } else { label.nfc().collect() };
                return (Token::Text(label), at + 1);
            }
            [] => {
                return (Token::Broken(String::from_utf8_lossy(&text[..at]).into()), at);
            }
            _ => at += 1,
        }
    }
}
