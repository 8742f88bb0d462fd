//! Words as dictionaries transcribe them, with marks that are no segments.

use super::ipa::TIES;
use super::text::is_mark;
use super::{Spelling, Symbol};
use crate::{Result, invalid};

/// Between segments, syllables, morphemes or words.
const BOUNDARIES: [char; 7] = ['.', '+', '-', '=', '_', '#', '‿'];
const STRESS_MARKS: [char; 2] = ['ˈ', 'ˌ'];

impl Spelling {
    /// Sets `segments` to those of a normalized word, without any slashes or brackets around it,
    /// and without the boundaries and stress marks that the grammar has no use for.
    pub fn read_transcription(&self, word: &str, segments: &mut Vec<Symbol>) -> Result<()> {
        let inside = |(open, close): (char, char)| word.strip_prefix(open)?.strip_suffix(close);
        let enclosed = [('/', '/'), ('[', ']')].into_iter().find_map(inside);
        segments.clear();
        if enclosed.is_none() && word.contains(char::is_whitespace) {
            word.split_whitespace().try_for_each(|one| self.read_spaced(one, segments))?;
        } else {
            let mut rest = self.skip_marks(enclosed.unwrap_or(word));
            while !rest.is_empty() {
                rest = self.skip_marks(self.read_one(rest, segments)?);
            }
        }
        if segments.is_empty() { Err(invalid!("a word needs a segment")) } else { Ok(()) }
    }

    fn skip_marks<'t>(&self, mut text: &'t str) -> &'t str {
        let is_unused =
            |c| BOUNDARIES.contains(&c) || STRESS_MARKS.contains(&c) && !self.alphabet.has_stress();
        while let Some(rest) = text.strip_prefix(is_unused)
            && self.longest_match(text).is_none()
        {
            text = rest;
        }
        text
    }

    /// Reads what stands between two spaces, which is at most one segment.
    fn read_spaced(&self, written: &str, segments: &mut Vec<Symbol>) -> Result<()> {
        // CLDF may write a segment as its letter, a slash and its sound.
        let sound = written.split_once('/').map(|it| it.1).filter(|sound| !sound.is_empty());
        let text = self.skip_marks(sound.unwrap_or(written));
        if text.is_empty() {
            return Ok(());
        }
        let is_known = |it: &str| self.longest_match(it).is_some_and(|found| found.0 == it.len());
        if is_known(text) {
            return self.read_whole(text, segments);
        }
        if let Some(vowel) = without_stress_digit(text).filter(|vowel| is_known(vowel)) {
            return self.read_whole(vowel, segments);
        }
        let untied = text.replace(TIES, "");
        let second = untied.char_indices().skip(1).find(|&(_, c)| !is_mark(c));
        let tied = second.map(|(at, _)| format!("{}{}{}", &untied[..at], TIES[0], &untied[at..]));
        let respelled =
            [Some(&*untied), tied.as_deref()].into_iter().flatten().find(|it| is_known(it));
        self.read_whole(respelled.unwrap_or(text), segments)
    }
}

/// ARPAbet's vowels are two capitals, and then 0, 1 or 2 for their stress.
fn without_stress_digit(text: &str) -> Option<&str> {
    matches!(text.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'2']).then(|| &text[..2])
}
