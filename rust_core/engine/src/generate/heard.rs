//! Reading outputs that may show syllables and feet: `(ˈpa.ta).ka`, `tf̩.tk̩t`.

use super::Morphology;
use super::input::{NULL, check_form, check_length};
use super::syllables::Syllables;
use crate::notation::{Gen, Parsed, Typed};
use crate::segments::{
    Alphabet, Classes, Hearing, MARGIN_MARK, NUCLEUS_MARK, Parts, Stress, Symbol,
};
use crate::{Result, invalid};

/// What it takes to find the syllables of a written word, where they are not its segments.
#[derive(Debug)]
pub struct Nuclei {
    /// By segment: whether it is a nucleus unless it is marked.
    pub is_vowel: Vec<bool>,
    /// By segment; empty if the grammar has no scale.
    pub sonority: Vec<Option<usize>>,
    pub longest_onset: usize,
    pub has_optional_moras: bool,
}

/// Outputs, and the alphabet that hears as much of them as they show.
#[derive(Debug)]
pub struct Heard {
    pub alphabet: Alphabet,
    pub outputs: Vec<Vec<Symbol>>,
}

impl Heard {
    pub fn has(&self, form: &[Symbol]) -> bool {
        self.outputs.iter().any(|output| self.alphabet.overt(form).eq(output.iter().copied()))
    }
}

/// One output, with its likeliest structure where it shows none.
#[derive(Default)]
struct Written {
    form: Vec<Symbol>,
    shows: Hearing,
    /// Having no dot, it may as well be dotted as not.
    is_one_syllable: bool,
}

/// A segment or the word's end, with the edges that are written before it.
#[derive(Clone, Copy, Default)]
struct Letter {
    symbol: Option<Symbol>,
    stress: Option<Stress>,
    is_nucleus: Option<bool>,
    morphemes: usize,
    ends_foot: bool,
    has_dot: bool,
    starts_foot: bool,
}

impl Nuclei {
    pub fn new(source: &str, keys: &Gen, classes: &Classes) -> Parsed<Option<Self>> {
        let (inventory, syllables) = (classes.inventory, Syllables::new(source, keys, classes)?);
        if syllables.is_none() && !(inventory.is_ipa && keys.stress.is_some()) {
            return Ok(None);
        }
        let named = ["V", "[+syl]"].iter().find_map(|it| classes.segments(Typed::whole(it)).ok());
        let vowels = match &syllables {
            Some(syllables) => named.as_ref().unwrap_or(&syllables.nucleus),
            None => &classes.syllables,
        };
        Ok(Some(Self {
            is_vowel: inventory.alphabet.plain().map(|it| vowels.contains(it.index())).collect(),
            sonority: classes.sonority(Typed::whole("")).unwrap_or_default(),
            longest_onset: syllables.as_ref().map_or(usize::MAX, Syllables::longest_onset),
            has_optional_moras: keys.moras.as_ref().is_some_and(|it| it.get_ref().contains('?')),
        }))
    }

    /// Moves each stress of a faithful form on to the next vowel.
    pub fn place_stress(&self, form: &mut [Symbol], alphabet: Alphabet) {
        let mut waiting = Stress::None;
        for symbol in form.iter_mut().filter(|it| it.is_segment()) {
            let parts = alphabet.parts(*symbol);
            waiting = if parts.stress == Stress::None { waiting } else { parts.stress };
            let is_vowel = self.is_vowel[parts.segment];
            let stress =
                if is_vowel { std::mem::replace(&mut waiting, Stress::None) } else { Stress::None };
            *symbol = alphabet.symbol(Parts { stress, ..parts });
        }
    }
}

impl Morphology {
    /// An output as a form: its segments and any `+`, between word edges.
    pub fn read_output(&self, text: &str) -> Result<Vec<Symbol>> {
        let alphabet = self.inventory.alphabet.hearing(Hearing::default());
        let mut form = self.read_written(text)?.form;
        if alphabet.has_structure() {
            form.retain(|&it| {
                it.is_segment() || it == Symbol::WORD_EDGE || it == Symbol::MORPHEME_EDGE
            });
            form.iter_mut().for_each(|symbol| *symbol = alphabet.heard(*symbol));
        }
        Ok(form)
    }

    /// An output's segments, with their stress.
    pub fn read_overt(&self, text: &str) -> Result<Vec<Symbol>> {
        Ok(self.read_output(text)?.into_iter().filter(|it| it.is_segment()).collect())
    }

    /// Whether an output is heard as this text, and as no other, under some hearing.
    pub(super) fn reads_as(&self, text: &str, form: &[Symbol], alphabet: Alphabet) -> bool {
        self.read_written(text).is_ok_and(|it| alphabet.overt(&it.form).eq(alphabet.overt(form)))
    }

    /// The outputs of one input.
    pub fn read_heard(&self, texts: &[&str]) -> Result<Heard> {
        let written = texts.iter().map(|text| self.read_written(text));
        let (written, usual) = (written.collect::<Result<Vec<_>>>()?, self.inventory.alphabet);
        let is_dotted = |it: &Written| it.shows.syllables || it.is_one_syllable;
        let syllables = written.iter().any(|it| it.shows.syllables)
            || usual.hearing.syllables && written.iter().all(is_dotted);
        let feet = written.iter().any(|it| it.shows.feet);
        let is_stressed = |it: &Symbol| it.is_segment() && usual.parts(*it).stress != Stress::None;
        let lacks_feet = |it: &Written| !it.shows.feet && it.form.iter().any(is_stressed);
        if written.iter().any(|it| syllables && !is_dotted(it) || feet && lacks_feet(it)) {
            return Err(invalid!(
                "write dots or parentheses in all the outputs of an input, or in none"
            ));
        }
        let nuclei = written.iter().all(|it| it.shows.nuclei || syllables && it.is_one_syllable);
        let alphabet = usual.hearing(Hearing { syllables, nuclei, feet });
        let outputs = written.iter().map(|it| alphabet.overt(&it.form).collect()).collect();
        Ok(Heard { alphabet, outputs })
    }

    fn read_written(&self, text: &str) -> Result<Written> {
        check_length(text)?;
        let normal = if text.trim() == NULL { String::new() } else { self.fold(text) };
        let has_feet = self.inventory.alphabet.footed != 0 && normal.contains(['(', ')']);
        let mut written =
            Written { form: Vec::with_capacity(normal.len() + 2), ..Written::default() };
        written.form.push(Symbol::WORD_EDGE);
        if self.nuclei.is_some() || has_feet {
            self.arrange(self.letters(&normal)?, &mut written)?;
        } else {
            for (position, morpheme) in normal.split('+').enumerate() {
                written.form.extend((position > 0).then_some(Symbol::MORPHEME_EDGE));
                self.spelling.read(morpheme, &mut written.form)?;
            }
        }
        written.form.push(Symbol::WORD_EDGE);
        check_form(&written.form)?;
        Ok(written)
    }

    fn letters(&self, mut rest: &str) -> Result<Vec<Letter>> {
        let (alphabet, mut letters, mut next) =
            (self.inventory.alphabet, Vec::new(), Letter::default());
        while let Some(first) = rest.chars().next() {
            let plain = self.spelling.longest_match(rest).map(|(length, it)| (length, it, None));
            let marked =
                self.marked_match(rest).filter(|it| plain.is_none_or(|plain| plain.0 < it.0));
            if let Some((length, symbols, is_nucleus)) = marked.or(plain) {
                for &symbol in symbols {
                    letters.push(Letter {
                        symbol: Some(symbol),
                        is_nucleus,
                        ..std::mem::take(&mut next)
                    });
                }
                rest = &rest[length..];
                continue;
            }
            match first {
                '+' => next.morphemes += 1,
                '.' if alphabet.has_syllables() => next.has_dot = true,
                '(' if alphabet.footed != 0 => next.starts_foot = true,
                ')' if alphabet.footed != 0 => next.ends_foot = true,
                'ˈ' if alphabet.has_stress() => next.stress = Some(Stress::Main),
                'ˌ' if alphabet.has_stress() => next.stress = Some(Stress::Secondary),
                _ => drop(self.spelling.read_one(rest, &mut Vec::new())?),
            }
            rest = &rest[first.len_utf8()..];
        }
        letters.push(next);
        Ok(letters)
    }

    /// A spelling that has the mark of a nucleus or a margin on it.
    fn marked_match(&self, text: &str) -> Option<(usize, &[Symbol], Option<bool>)> {
        let mut near =
            text.char_indices().take(16).filter(|_| self.inventory.alphabet.has_syllables());
        let (at, mark) = near.find(|&(_, c)| c == NUCLEUS_MARK || c == MARGIN_MARK)?;
        let (length, symbols) = self.spelling.longest_match(&text.replacen(mark, "", 1))?;
        (length >= at && at > 0)
            .then(|| (length + mark.len_utf8(), symbols, Some(mark == NUCLEUS_MARK)))
    }

    /// Writes edges in the order in which they are generated, and each stress on its nucleus.
    fn arrange(&self, letters: Vec<Letter>, written: &mut Written) -> Result<()> {
        let (alphabet, Written { form, shows, .. }) = (self.inventory.alphabet, &mut *written);
        let inner = letters.iter().skip(1).filter(|it| it.symbol.is_some());
        shows.syllables = inner.clone().any(|it| it.has_dot);
        shows.feet = letters.iter().any(|it| it.starts_foot || it.ends_foot);
        let (mut waiting, mut nuclei) = (None, vec![0]);
        for (at, letter) in letters.iter().enumerate() {
            let has_edge =
                letter.has_dot || letter.ends_foot || letter.starts_foot || letter.stress.is_some();
            let divides = shows.syllables && has_edge && at > 0 && letter.symbol.is_some();
            form.extend(letter.ends_foot.then_some(Symbol::FOOT_END));
            form.extend(std::iter::repeat_n(Symbol::MORPHEME_EDGE, letter.morphemes));
            form.extend(divides.then_some(Symbol::SYLLABLE_EDGE));
            form.extend(letter.starts_foot.then_some(Symbol::FOOT_START));
            nuclei.extend(divides.then_some(0));
            waiting = letter.stress.or(waiting);
            let Some(parts) = letter.symbol.map(|it| alphabet.parts(it)) else { break };
            waiting = waiting.or((parts.stress != Stress::None).then_some(parts.stress));
            let melody = parts.traits & alphabet.melody;
            let is_vowel = self.nuclei.as_ref().is_none_or(|it| it.is_vowel[parts.segment]);
            let is_nucleus = letter.is_nucleus.unwrap_or(is_vowel || melody != 0);
            let stress = waiting.take_if(|_| is_nucleus).unwrap_or(Stress::None);
            shows.nuclei |= letter.is_nucleus.is_some() && stress == Stress::None;
            nuclei.last_mut().into_iter().for_each(|count| *count += usize::from(is_nucleus));
            let traits = melody | if is_nucleus { alphabet.nucleus() } else { alphabet.onset() };
            form.push(alphabet.symbol(Parts { stress, traits, ..parts }));
        }
        if let Some(stress) = waiting {
            return Err(invalid!("{} stresses the next nucleus, and none follows", stress.sign()));
        }
        if shows.syllables {
            shows.nuclei = nuclei.iter().all(|&count| count == 1);
        }
        written.is_one_syllable = nuclei == [1] || letters.len() == 1;
        Ok(())
    }
}
