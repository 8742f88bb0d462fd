//! The faithful candidates: every way to choose an input's allomorphs.

use super::input::check_form;
use super::{Candidates, Input, MAX_CANDIDATES, Morpheme, Morphology};
use crate::segments::Symbol;
use crate::{Result, too_large};

impl Morphology {
    /// How many ways there are to choose.
    #[inline]
    pub fn combinations(&self, input: &Input) -> Result<usize> {
        let count: f64 = input.morphemes.iter().map(|m| self.alternatives(m) as f64).product();
        if count > MAX_CANDIDATES as f64 {
            return Err(too_large!(
                "gen.allomorphs would give it {count:.3e} candidates; the limit is {MAX_CANDIDATES}"
            ));
        }
        Ok(count as usize)
    }

    #[inline]
    fn alternatives(&self, morpheme: &Morpheme) -> usize {
        match morpheme {
            Morpheme::Written { .. } => 1,
            Morpheme::Listed(index) => self.morphemes[*index].len(),
        }
    }

    #[inline(always)]
    pub(super) fn realize<'a>(
        &'a self,
        input: &'a Input,
        at: usize,
        choice: usize,
    ) -> (&'a str, &'a [Symbol]) {
        match &input.morphemes[at] {
            Morpheme::Written { text, segments } => {
                (&input.text[text.clone()], &input.segments[segments.clone()])
            }
            Morpheme::Listed(index) => {
                let allomorph = &self.morphemes[*index][choice];
                (allomorph.text(), &allomorph.segments)
            }
        }
    }

    #[inline]
    pub(super) fn combine(&self, input: &Input, candidates: &mut Candidates) -> Result<()> {
        let (count, is_spaced) = (self.combinations(input)?, input.is_spaced());
        let alphabet = self.inventory.alphabet;
        candidates.clear();
        for number in 0..count as u32 {
            let candidate = candidates.push();
            let form = &mut candidate.form.output;
            let (mut rest, mut period) = (number, count as u32);
            for (at, morpheme) in input.morphemes.iter().enumerate() {
                let mut choice = 0;
                if let alternatives @ 2.. = self.alternatives(morpheme) {
                    // Most words have one choice, which needs no division.
                    if period == alternatives as u32 {
                        (choice, rest, period) = (rest as usize, 0, 1);
                    } else {
                        period /= alternatives as u32;
                        (choice, rest) = ((rest / period) as usize, rest % period);
                    }
                }
                let (text, segments) = self.realize(input, at, choice);
                if is_spaced && !candidate.text.is_empty() && !text.is_empty() {
                    candidate.text.push(' ');
                }
                candidate.text.push_str(text);
                form.push(if at == 0 { Symbol::WORD_EDGE } else { Symbol::MORPHEME_EDGE });
                match input.tags.get(at) {
                    None | Some(0) => form.extend_from_slice(segments),
                    Some(&tags) => {
                        form.extend(segments.iter().map(|&it| alphabet.with_traits(it, tags)));
                    }
                }
                check_form(form)?;
                candidate.choices.push(choice);
            }
            form.push(Symbol::WORD_EDGE);
        }
        // It takes two morphemes with a choice to say the same thing in two ways: a+bc and ab+c.
        if input.morphemes.iter().filter(|morpheme| self.alternatives(morpheme) > 1).count() > 1 {
            candidates.group_by_output(alphabet, |parses| {
                let is_ambiguous = parses.len() > 1;
                for candidate in parses.iter_mut().filter(|_| is_ambiguous) {
                    let choices = candidate.choices.iter().enumerate();
                    let parts: Vec<_> =
                        choices.map(|(at, &n)| self.realize(input, at, n).0).collect();
                    candidate.parse = parts.join("+");
                }
            });
        }
        Ok(())
    }
}
