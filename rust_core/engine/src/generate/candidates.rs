//! One input's candidates, in buffers that serve again for the next input.

use foldhash::HashMap;

use super::infixes::Infix;
use super::tones::InputTones;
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
    /// Whether its morphemes have left the order in which they were typed, and those that moved.
    pub(super) is_reordered: bool,
    pub(super) infixes: Vec<Infix>,
    pub(super) tones: InputTones,
    /// The number of its output, while candidates are being grouped.
    pub(super) group: usize,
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

    pub(super) fn as_mut_slice(&mut self) -> &mut [Candidate] {
        &mut self.buffers[..self.used]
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
        candidate.infixes.clear();
        (candidate.shares_output, candidate.is_reordered) = (false, false);
        candidate
    }

    pub fn replace(&mut self, candidates: Vec<Candidate>) {
        *self = Self { used: candidates.len(), buffers: candidates };
    }

    /// Brings together the candidates that sound alike, and lets `name` write their labels.
    pub fn group_by_output(&mut self, alphabet: Alphabet, name: impl FnMut(&mut [Candidate])) {
        let mut position_of = HashMap::<Vec<Symbol>, usize>::default();
        let (mut heard, candidates) = (Vec::new(), &mut self.buffers[..self.used]);
        for candidate in &mut *candidates {
            heard.clear();
            heard.extend(alphabet.overt(&candidate.form.output));
            let (known, next) = (position_of.get(&heard).copied(), position_of.len());
            candidate.group =
                known.unwrap_or_else(|| *position_of.entry(heard.clone()).or_insert(next));
        }
        self.group(name);
    }

    /// Brings together the candidates that have the same `group`.
    pub(super) fn group(&mut self, mut name: impl FnMut(&mut [Candidate])) {
        let candidates = self.as_mut_slice();
        candidates.sort_by_cached_key(|candidate| candidate.group);
        for parses in candidates.chunk_by_mut(|a, b| a.group == b.group) {
            parses[1..].iter_mut().for_each(|candidate| candidate.shares_output = true);
            name(parses);
        }
    }
}
