//! Outputs and parses as text.

use super::input::NULL;
use super::{Input, Morphology};
use crate::segments::{Form, Pair, Symbol};

impl Morphology {
    /// The spellings of a faithful candidate as they were typed, each with its number of segments.
    pub(super) fn pieces<'a>(
        &'a self,
        input: &'a Input,
        choices: &[usize],
    ) -> Vec<(&'a str, usize)> {
        let mut pieces = Vec::new();
        for (at, &choice) in choices.iter().enumerate().filter(|_| !self.spelling.spells_stress) {
            let is_typed = matches!(input.morphemes[at], super::Morpheme::Written { .. });
            let text = self.realize(input, at, choice).0;
            pieces.extend(self.spelling.pieces(text, self.fold_case && is_typed));
        }
        pieces
    }

    /// What is unchanged stays as typed. An output that would read as another gets spaces.
    pub fn write_output(&self, form: &Form, pieces: &[(&str, usize)], spaced: bool) -> String {
        let alphabet = self.inventory.alphabet;
        let name = |pair: &Pair| pair.output.is_segment().then(|| self.spelling.name(pair.output));
        let is_kept = |pair: &Pair| alphabet.heard(pair.input) == alphabet.heard(pair.output);
        let has_segment = |pair: &Pair| pair.input.is_segment() || pair.output.is_segment();
        let pairs: Vec<_> = form.pairs().filter(has_segment).collect();

        let (mut words, mut rest) = (Vec::new(), &pairs[..]);
        for &(typed, length) in pieces {
            let mut own = (0..rest.len()).filter(|&at| rest[at].input.is_segment()).take(length);
            let Some(first) = own.next() else { break };
            let end = own.last().unwrap_or(first) + 1;
            let is_unchanged = rest[first..end].iter().all(is_kept);
            words.extend(rest[..if is_unchanged { first } else { end }].iter().filter_map(name));
            words.extend(is_unchanged.then_some(typed));
            rest = &rest[end..];
        }
        words.extend(rest.iter().filter_map(name));

        let text = words.join(if spaced { " " } else { "" });
        let reads_back = |read: Vec<Symbol>| alphabet.overt(&form.output).eq(read);
        match () {
            () if words.is_empty() => NULL.to_owned(),
            () if self.read_overt(&text).is_ok_and(reads_back) => text,
            () => pairs.iter().filter_map(name).collect::<Vec<_>>().join(" "),
        }
    }

    /// A form with its alignment, feet and hidden features: `(ˈpaa[+heavy] ta) d→t ∅→a`.
    pub fn write_parse(&self, form: &Form) -> String {
        let (mut text, mut is_opening) = (String::with_capacity(4 * form.output.len()), true);
        for pair in form.pairs().filter(|pair| pair.output != Symbol::WORD_EDGE) {
            if !is_opening && pair.output != Symbol::FOOT_END {
                text.push(' ');
            }
            self.write_pair(pair, &mut text);
            is_opening = pair.output == Symbol::FOOT_START;
        }
        text
    }

    pub fn write_pair(&self, Pair { input, output }: Pair, text: &mut String) {
        let alphabet = self.inventory.alphabet;
        let segment = |symbol: Symbol| symbol.is_segment().then(|| alphabet.parts(symbol).segment);
        if input != output && (segment(input) != segment(output) || output == Symbol::NOTHING) {
            text.push_str(self.spelling.name(input));
            text.push('→');
        }
        text.push_str(self.spelling.name(output));
        if output.is_segment() && alphabet.hidden != 0 {
            for name in self.inventory.hidden_names(alphabet.parts(output).traits) {
                text.extend(["[+", name, "]"]);
            }
        }
    }
}
