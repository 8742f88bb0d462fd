//! One input's candidates, in buffers that serve again for the next input.

use foldhash::HashMap;

use crate::segments::{Symbol, segments_of};

#[derive(Clone, Debug, Default)]
pub struct Candidate {
    /// The output as shown. What is unchanged stays as typed, since spelling does not invert.
    pub text: String,
    /// Its hidden structure, where the output has more than one parse.
    pub parse: String,
    /// Segments and edges, from `#` to `#`.
    pub form: Vec<Symbol>,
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

    /// Brings together the candidates that sound alike, and labels their parses.
    pub fn group_by_output(&mut self, label: impl Fn(&Candidate) -> String) {
        let mut outputs = Vec::<Vec<Candidate>>::new();
        let mut position_of = HashMap::<Vec<Symbol>, usize>::default();
        for candidate in self.buffers.drain(..self.used) {
            let heard = segments_of(&candidate.form).collect();
            let position = *position_of.entry(heard).or_insert(outputs.len());
            outputs.resize_with(outputs.len().max(position + 1), Vec::new);
            outputs[position].push(candidate);
        }
        for parses in outputs.iter_mut().filter(|parses| parses.len() > 1) {
            for (position, candidate) in parses.iter_mut().enumerate() {
                candidate.parse = label(candidate);
                candidate.shares_output = position > 0;
            }
        }
        self.replace(outputs.into_iter().flatten().collect());
    }
}
