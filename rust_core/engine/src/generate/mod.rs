//! Gen: from a written word to its candidates.

mod align;
mod candidates;
mod input;

use foldhash::{HashMap, HashSet};

pub use candidates::{Candidate, Candidates};
pub use input::{Allomorph, Input, Morpheme, Morphology};

use crate::error::excerpt;
use crate::notation::{Gen, Parsed, Typed};
use crate::segments::{Symbol, segments_of};
use crate::{Result, invalid, too_large};

/// The most candidates that one input may have.
const MAX_CANDIDATES: usize = 100_000;

#[derive(Debug)]
pub struct Generator {
    pub morphology: Morphology,
    /// The candidates of each input in `gen.list`.
    listed: HashMap<input::Key, Vec<Candidate>>,
}

impl Generator {
    pub fn new(source: &str, keys: &Gen, morphology: Morphology) -> Parsed<Self> {
        let mut generator = Self { morphology, listed: HashMap::default() };
        let mut input = Input::default();
        for (word, outputs) in &keys.list {
            let (word, outputs) = (Typed::within(source, word), Typed::within(source, outputs));
            generator.morphology.read_input(word.text, &mut input).map_err(|e| word.fault(e))?;
            let candidates = generator.list(&input, outputs)?;
            if generator.listed.insert(input.key(), candidates).is_some() {
                return Err(word.fault(format!("the input '{}' is listed twice", word.text)));
            }
        }
        Ok(generator)
    }

    /// With allomorphs, a list keeps some of their combinations; alone, it supplies the outputs.
    fn list(&self, input: &Input, outputs: Typed) -> Parsed<Vec<Candidate>> {
        let mut candidates = Candidates::default();
        if self.morphology.has_allomorphs() {
            self.combine_allomorphs(input, &mut candidates).map_err(|e| outputs.fault(e))?;
            for output in outputs.words() {
                self.find(output.text, candidates.as_slice()).map_err(|e| output.fault(e))?;
            }
        }
        let texts: Vec<_> = outputs.words().map(|output| output.text).collect();
        self.supply(input, &texts, &mut candidates).map_err(|e| outputs.fault(e))?;
        Ok(candidates.as_slice().to_vec())
    }

    /// Whether inputs get any rival to their one faithful candidate.
    pub fn offers_choices(&self) -> bool {
        self.morphology.has_allomorphs() || !self.listed.is_empty()
    }

    #[inline]
    pub fn generate(&self, input: &Input, candidates: &mut Candidates) -> Result<()> {
        if !self.listed.is_empty() {
            if let Some(listed) = self.listed.get(&input.key()) {
                candidates.replace(listed.clone());
                return Ok(());
            }
            if !self.morphology.has_allomorphs() {
                return Err(invalid!(
                    "gen.list has no candidates for it; list them, or send them with it"
                ));
            }
        }
        self.combine_allomorphs(input, candidates)
    }

    /// How many ways there are to choose the input's allomorphs.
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
            Morpheme::Listed(index) => self.morphology.morphemes[*index].len(),
        }
    }

    #[inline]
    fn realize<'a>(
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
                let allomorph = &self.morphology.morphemes[*index][choice];
                (allomorph.text(), &allomorph.segments)
            }
        }
    }

    #[inline]
    fn combine_allomorphs(&self, input: &Input, candidates: &mut Candidates) -> Result<()> {
        let (count, is_spaced) = (self.combinations(input)?, input.is_spaced());
        candidates.clear();
        for number in 0..count {
            let candidate = candidates.push();
            let (mut rest, mut period) = (number, count);
            for (at, morpheme) in input.morphemes.iter().enumerate() {
                period /= self.alternatives(morpheme);
                let choice = rest / period;
                rest %= period;
                let (text, segments) = self.realize(input, at, choice);
                if is_spaced && !candidate.text.is_empty() && !text.is_empty() {
                    candidate.text.push(' ');
                }
                candidate.text.push_str(text);
                candidate.form.push(if at == 0 {
                    Symbol::WORD_EDGE
                } else {
                    Symbol::MORPHEME_EDGE
                });
                candidate.form.extend_from_slice(segments);
                candidate.choices.push(choice);
            }
            candidate.form.push(Symbol::WORD_EDGE);
        }
        // It takes two morphemes with a choice to say the same thing in two ways: a+bc and ab+c.
        if input.morphemes.iter().filter(|morpheme| self.alternatives(morpheme) > 1).count() > 1 {
            candidates.group_by_output(|candidate| {
                let choices = candidate.choices.iter().enumerate();
                let parts: Vec<_> = choices.map(|(at, &n)| self.realize(input, at, n).0).collect();
                parts.join("+")
            });
        }
        Ok(())
    }

    /// Takes an input's own candidates in place of generated ones.
    pub fn supply(
        &self,
        input: &Input,
        outputs: &[&str],
        candidates: &mut Candidates,
    ) -> Result<()> {
        if outputs.is_empty() {
            return Err(invalid!("it has no candidates"));
        }
        self.combine_allomorphs(input, candidates)?;
        let (mut supplied, mut seen) = (Vec::new(), HashSet::default());
        for &text in outputs {
            let place = || format!("candidate '{}'", excerpt(text));
            let form = self.morphology.read_output(text).map_err(|error| error.at(place()))?;
            if !seen.insert(form.clone()) {
                return Err(invalid!("another candidate has the same segments").at(place()));
            }
            let parses = self.parses_of(text, form, candidates.as_slice());
            supplied
                .extend(parses.into_iter().map(|parse| Candidate { text: text.into(), ..parse }));
        }
        candidates.replace(supplied);
        Ok(())
    }

    /// A supplied output keeps the `+` that it was typed with, or takes them from the nearest of
    /// the faithful candidates.
    fn parses_of(&self, text: &str, form: Vec<Symbol>, faithful: &[Candidate]) -> Vec<Candidate> {
        let has_one_morpheme = faithful[0].choices.len() == 1;
        if text.contains('+') || has_one_morpheme {
            return vec![Candidate { form, ..Candidate::default() }];
        }
        if let Some(first) = position(text, &form, faithful) {
            let others = faithful[first + 1..].iter().take_while(|other| other.shares_output);
            return faithful[first..=first + others.count()].to_vec();
        }
        let alignments = faithful.iter().map(|candidate| align::align(&candidate.form, &form));
        let nearest = alignments.min_by_key(|(distance, _)| *distance);
        nearest.into_iter().map(|(_, form)| Candidate { form, ..Candidate::default() }).collect()
    }

    /// The first candidate that is heard as `observed`.
    pub fn find(&self, observed: &str, candidates: &[Candidate]) -> Result<usize> {
        let form = self.morphology.read_output(observed)?;
        // Across a morpheme edge, longest match may read two letters as one segment.
        let letters = |text: &str| self.morphology.fold(text).replace([' ', '+'], "");
        let by_letters = || {
            let wanted = (!observed.contains(' ')).then(|| letters(observed))?;
            candidates.iter().position(|c| !c.shares_output && letters(&c.text) == wanted)
        };
        position(observed, &form, candidates).or_else(by_letters).ok_or_else(|| {
            let outputs = candidates.iter().filter(|candidate| !candidate.shares_output);
            let shown: Vec<_> = outputs.take(6).map(|c| excerpt(&c.text)).collect();
            let more = if candidates.len() > 6 { ", …" } else { "" };
            invalid!(
                "the output '{}' is not among the candidates ({}{more})",
                excerpt(observed),
                shown.join(", ")
            )
        })
    }
}

/// The first parse of the output that is written as `text`, or else has the segments of `form`.
fn position(text: &str, form: &[Symbol], candidates: &[Candidate]) -> Option<usize> {
    let as_typed = candidates.iter().position(|c| !c.shares_output && c.text == text);
    as_typed.or_else(|| candidates.iter().position(|c| segments_of(&c.form).eq(segments_of(form))))
}
