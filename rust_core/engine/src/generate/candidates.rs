//! One input's candidates, in buffers that serve again for the next input.

use foldhash::HashMap;

use crate::segments::{Alphabet, Form, Symbol};

#[derive(Clone, Debug, Default)]
pub struct Candidate {
    /// The output as shown. What is unchanged stays as typed, since spelling does not invert.
    pub text: String,
    /// Its hidden structure, where the output has more than one parse.
    pub parse: String,
    pub form: Form,
    /// Which allomorph each morpheme took; empty for a candidate that was supplied.
    pub choices: Vec<usize>,
    /// Whether it is another parse of the output before it.
    pub shares_output: bool,
}

#[derive(Debug, Default)]
pub struct Candidates {
    buffers: Vec<Candidate>,
    used: usize,
}

impl Candidates {
    #[inline]
    pub fn as_slice(&self) -> &[Candidate] {
        &self.buffers[..self.used]
    }

    #[inline]
    pub fn clear(&mut self) {
        self.used = 0;
    }

    /// A new, empty candidate.
    #[inline]
    pub fn push(&mut self) -> &mut Candidate {
        if self.used == self.buffers.len() {
            self.buffers.push(Candidate::default());
        }
        self.used += 1;
        let candidate = &mut self.buffers[self.used - 1];
        candidate.text.clear();
        candidate.parse.clear();
        candidate.form.clear();
        candidate.choices.clear();
        candidate.shares_output = false;
        candidate
    }

    pub fn replace(&mut self, candidates: Vec<Candidate>) {
        *self = Self { used: candidates.len(), buffers: candidates };
    }

    pub fn take(&mut self) -> Vec<Candidate> {
        self.buffers.drain(..std::mem::take(&mut self.used)).collect()
    }

    /// Brings together the candidates that sound alike, and lets `name` write their labels.
    pub fn group_by_output(&mut self, alphabet: Alphabet, mut name: impl FnMut(&mut [Candidate])) {
        let mut outputs = Vec::<Vec<Candidate>>::new();
        let mut position_of = HashMap::<Vec<Symbol>, usize>::default();
        for candidate in self.take() {
            let heard = alphabet.overt(&candidate.form.output).collect();
            let position = *position_of.entry(heard).or_insert(outputs.len());
            outputs.resize_with(outputs.len().max(position + 1), Vec::new);
            outputs[position].push(candidate);
        }
        for parses in &mut outputs {
            parses[1..].iter_mut().for_each(|candidate| candidate.shares_output = true);
            name(parses);
        }
        self.replace(outputs.into_iter().flatten().collect());
    }
}
