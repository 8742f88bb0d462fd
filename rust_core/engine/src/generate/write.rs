//! Outputs and parses as text.

use super::heard::Nuclei;
use super::input::NULL;
use super::write_tones::ToneWriter;
use super::{Input, Morphology};
use crate::segments::{
    Alphabet, Form, Hearing, Link, MARGIN_MARK, NUCLEUS_MARK, Pair, Parts, Role, Stress, Symbol,
};

impl Morphology {
    /// The spellings of a faithful candidate as they were typed, each with its number of segments.
    pub(super) fn pieces<'a>(
        &'a self,
        input: &'a Input,
        choices: &[usize],
    ) -> Vec<(&'a str, usize)> {
        let mut pieces = Vec::new();
        let is_respelled = self.spelling.spells_stress || self.inventory.tones.is_some();
        for (at, &choice) in choices.iter().enumerate().filter(|_| !is_respelled) {
            let is_typed = matches!(input.morphemes[at], super::Morpheme::Written { .. });
            let text = self.realize(input, at, choice).0;
            pieces.extend(self.spelling.pieces(text, self.fold_case && is_typed));
        }
        pieces
    }

    /// An output, with as much structure as `alphabet` hears.
    pub fn write_heard(
        &self,
        form: &Form,
        pieces: &[(&str, usize)],
        spaced: bool,
        alphabet: Alphabet,
    ) -> String {
        if alphabet.hearing == Hearing::default()
            && !(self.nuclei.is_some() && alphabet.has_stress())
        {
            return self.write_output(form, pieces, spaced);
        }
        let words = self.structured_words(form, pieces, alphabet);
        let text = words.join(if spaced { " " } else { "" });
        match () {
            () if words.is_empty() => NULL.to_owned(),
            () if self.reads_as(&text, &form.output, alphabet) => text,
            () => self.structured_words(form, &[], alphabet).join(" "),
        }
    }

    fn structured_words(
        &self,
        form: &Form,
        pieces: &[(&str, usize)],
        alphabet: Alphabet,
    ) -> Vec<String> {
        let mut typed = pieces
            .iter()
            .flat_map(|&(text, count)| std::iter::repeat_n((count == 1).then_some(text), count));
        // The words so far, and the segments among them since the last nucleus or edge.
        let (mut words, mut margin, mut follows_edge) = (Vec::<String>::new(), Vec::new(), true);
        for Pair { input, output, .. } in form.pairs() {
            let typed = input.is_segment().then(|| typed.next()).flatten().flatten();
            if !output.is_segment() {
                if alphabet.is_heard(output) {
                    words.push(self.spelling.name(output).to_owned());
                    margin.clear();
                    follows_edge = true;
                }
                continue;
            }
            let Parts { segment, stress, traits } = alphabet.parts(alphabet.heard(output));
            let typed = typed.filter(|_| alphabet.parts(input).segment == segment);
            let mut word = match typed {
                _ if self.spelling.spells_stress => self.spelling.name(output).to_owned(),
                Some(typed) => typed.trim_start_matches(['ˈ', 'ˌ', ' ']).to_owned(),
                None => {
                    let (stress, traits) = (Stress::None, traits & alphabet.melody);
                    self.spelling
                        .name(alphabet.symbol(Parts { segment, stress, traits }))
                        .to_owned()
                }
            };
            let is_vowel = self.nuclei.as_ref().is_none_or(|it| it.is_vowel[segment]);
            // Only what is heard may count, so that all the parses of an output are written alike.
            let is_nucleus = match alphabet.hearing.nuclei && alphabet.has_syllables() {
                true => alphabet.is_nucleus(output),
                false => is_vowel || stress != Stress::None,
            };
            if is_nucleus != is_vowel {
                let end = word.trim_end_matches(|c| c == ':' || ('ʰ'..='˿').contains(&c)).len();
                word.insert(end, if is_nucleus { NUCLEUS_MARK } else { MARGIN_MARK });
            }
            words.push(word);
            if !is_nucleus {
                margin.push(segment);
                continue;
            }
            if !self.spelling.spells_stress {
                let guess = self
                    .nuclei
                    .as_ref()
                    .filter(|_| !follows_edge)
                    .map(|it| it.onset_among(&margin));
                let start = words.len() - 1 - guess.unwrap_or(margin.len());
                words[start].insert_str(0, stress.sign());
            }
            margin.clear();
            follows_edge = false;
        }
        words
    }

    /// What is unchanged stays as typed. An output that would read as another gets spaces.
    pub fn write_output(&self, form: &Form, pieces: &[(&str, usize)], spaced: bool) -> String {
        let alphabet = self.inventory.alphabet.hearing(Hearing::default());
        let name = |pair: &Pair| pair.output.is_segment().then(|| self.spelling.name(pair.output));
        let is_kept = |pair: &Pair| alphabet.heard(pair.input) == alphabet.heard(pair.output);
        let has_segment = |pair: &Pair| pair.input.is_segment() || pair.output.is_segment();
        let mut pairs = Vec::from_iter(form.pairs());
        pairs.retain(has_segment);

        let (mut words, mut rest) = (Vec::with_capacity(pairs.len()), &pairs[..]);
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
        match () {
            () if words.is_empty() => NULL.to_owned(),
            () if self.reads_as(&text, &form.output, alphabet) => text,
            () => pairs.iter().filter_map(name).collect::<Vec<_>>().join(" "),
        }
    }

    /// A form with its alignment and structure: `(ˈpaa[+heavy] ta) d→t ∅→a`. Swapped segments are
    /// written `⇄s ⇄t`, a merger `n& &p→m`, and a split `a& &a`. What a reduplicant or a word lacks of
    /// its base is `⟨n⟩`. Tones follow the segments, and numbers link the two: `m b â₁,₂ ‖ H₁ L₂ (H)`.
    pub fn write_parse(&self, form: &Form) -> String {
        let (mut text, mut is_opening) = (String::with_capacity(4 * form.output.len()), true);
        let mut tones = ToneWriter::default();
        for pair in form.pairs().filter(|pair| pair.output != Symbol::WORD_EDGE) {
            let own = pair.origin.correspondent;
            if pair.is_empty() && !matches!(own.role, Role::Lost | Role::Deleted) {
                self.inventory.tones.iter().for_each(|tier| tones.add(own, tier));
                continue;
            }
            if !is_opening && pair.output != Symbol::FOOT_END {
                text.push(' ');
            }
            self.write_pair(pair, &mut text);
            tones.write_links(pair.origin.tones, &mut text);
            is_opening = pair.output == Symbol::FOOT_START;
        }
        tones.finish(&mut text);
        text
    }

    #[inline]
    pub fn write_pair(&self, pair: Pair, text: &mut String) {
        let (alphabet, source, output) = (self.inventory.alphabet, pair.source(), pair.output);
        let segment = |symbol: Symbol| symbol.is_segment().then(|| alphabet.parts(symbol).segment);
        if pair.is_empty() {
            return self.write_correspondent(pair.origin.correspondent, text);
        }
        match pair.origin.link {
            Link::Absorbed => return text.extend([self.spelling.name(source), "&"]),
            Link::WentLeft | Link::WentRight => text.push('⇄'),
            Link::Merged | Link::Copy => text.push('&'),
            Link::Plain | Link::Split | Link::Unrelated => {}
        }
        if source != output && (segment(source) != segment(output) || output == Symbol::NOTHING) {
            text.push_str(self.spelling.name(source));
            text.push('→');
        }
        text.push_str(self.spelling.name(output));
        if output.is_segment() && alphabet.hidden | alphabet.roles != 0 {
            let Parts { segment, traits, .. } = alphabet.parts(output);
            let is_nucleus = alphabet.is_nucleus(output);
            if alphabet.has_syllables()
                && self.nuclei.as_ref().is_some_and(|it| it.is_vowel[segment] != is_nucleus)
            {
                text.push(if is_nucleus { NUCLEUS_MARK } else { MARGIN_MARK });
            }
            for name in self.inventory.trait_names(traits & self.shown_traits(is_nucleus)) {
                text.extend(["[+", name, "]"]);
            }
        }
        text.extend((pair.origin.link == Link::Split).then_some('&'));
    }

    /// Those that nothing else in a parse tells.
    fn shown_traits(&self, is_nucleus: bool) -> u16 {
        let (alphabet, is_optional) =
            (self.inventory.alphabet, self.nuclei.as_ref().is_some_and(|it| it.has_optional_moras));
        alphabet.hidden
            | if !is_optional {
                0
            } else if is_nucleus {
                alphabet.moraic | alphabet.heavy
            } else {
                alphabet.moraic
            }
    }
}

impl Nuclei {
    /// How many of the consonants before a vowel rise in sonority, and so would be its onset.
    fn onset_among(&self, consonants: &[usize]) -> usize {
        let level = |at: usize| self.sonority.get(at).copied().flatten();
        let rising = consonants.windows(2).rev().take_while(|two| level(two[0]) < level(two[1]));
        (1 + rising.count()).min(consonants.len()).min(self.longest_onset)
    }
}
