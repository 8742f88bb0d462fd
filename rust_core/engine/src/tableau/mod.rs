//! Tableaux: inputs, the outputs that compete for each, and the parses that carry the marks.
//!
//! An *output* is what can be heard, and has an observed frequency. A *parse* is one way to
//! produce it, with its hidden structure, its marks and a multiplicity (how many candidates it
//! stands for). Without hidden structure, each output has one parse with an empty label. Outputs
//! and parses are numbered through all the tableaux.

mod builder;
mod columns;
mod index;

use std::borrow::Cow;
use std::ops::Range;

use sha2::{Digest, Sha256};

pub use builder::{Builder, MAX_CONSTRAINTS, MAX_FREQUENCY, MAX_MARKS, checked_frequency};
pub use columns::{Labels, MarkRows, Marks, Spans};
pub use index::Index;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstraintName {
    pub full: String,
    pub short: String,
}

impl ConstraintName {
    pub fn new(name: impl Into<String>) -> Self {
        let full = name.into();
        Self { short: full.clone(), full }
    }
}

/// Validated and immutable: every tableau has an output, and every output a parse.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tableaux {
    constraints: Vec<ConstraintName>,
    inputs: Labels,
    outputs_of_tableau: Spans,
    outputs: Labels,
    frequencies: Vec<f64>,
    parses_of_output: Spans,
    parses: Labels,
    multiplicities: Vec<f64>,
    marks: MarkRows,
    has_small_whole_marks: bool,
}

impl Tableaux {
    pub fn constraints(&self) -> &[ConstraintName] {
        &self.constraints
    }

    pub fn len(&self) -> usize {
        self.outputs_of_tableau.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn output_count(&self) -> usize {
        self.frequencies.len()
    }

    pub fn parse_count(&self) -> usize {
        self.multiplicities.len()
    }

    pub fn mark_count(&self) -> usize {
        self.marks.mark_count()
    }

    /// Whether every mark, and so every difference between two, fits a signed byte.
    pub fn has_small_whole_marks(&self) -> bool {
        self.has_small_whole_marks
    }

    #[inline]
    pub fn input(&self, tableau: usize) -> &str {
        self.inputs.get(tableau)
    }

    #[inline]
    pub fn outputs(&self, tableau: usize) -> Range<usize> {
        self.outputs_of_tableau.get(tableau)
    }

    #[inline]
    pub fn output(&self, output: usize) -> &str {
        self.outputs.get(output)
    }

    /// By output.
    pub fn frequencies(&self) -> &[f64] {
        &self.frequencies
    }

    /// The sum of a tableau's frequencies.
    #[inline]
    pub fn tokens(&self, tableau: usize) -> f64 {
        self.frequencies[self.outputs(tableau)].iter().sum()
    }

    /// The tableaux that have tokens.
    pub fn observed(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&tableau| self.tokens(tableau) > 0.0)
    }

    #[inline]
    pub fn parses(&self, output: usize) -> Range<usize> {
        self.parses_of_output.get(output)
    }

    /// An output's parses, counted from the first of its tableau.
    #[inline]
    pub fn parses_within(&self, tableau: usize, output: usize) -> Range<usize> {
        let (first, parses) = (self.rows(tableau).start, self.parses(output));
        parses.start - first..parses.end - first
    }

    /// The parses of all of a tableau's outputs.
    #[inline]
    pub fn rows(&self, tableau: usize) -> Range<usize> {
        self.parses_of_output.cover(self.outputs(tableau))
    }

    #[inline]
    pub fn parse(&self, parse: usize) -> &str {
        self.parses.get(parse)
    }

    /// By parse.
    pub fn multiplicities(&self) -> &[f64] {
        &self.multiplicities
    }

    #[inline]
    pub fn marks(&self, parse: usize) -> Marks<'_> {
        self.marks.get(parse)
    }

    /// The marks of consecutive parses, end to end, and where each one's end. A loop over them all
    /// is quicker than a loop for each parse, whose length the processor cannot foresee.
    #[inline(always)]
    pub fn run(&self, parses: Range<usize>) -> (Marks<'_>, impl Iterator<Item = usize>) {
        self.marks.run(parses)
    }

    /// Whether some output has several parses.
    pub fn has_hidden_structure(&self) -> bool {
        self.parse_count() > self.output_count()
    }

    /// The frequencies, scaled so that each observed tableau counts once.
    pub fn frequencies_per_input(&self) -> Vec<f64> {
        let mut shares = self.frequencies.clone();
        for tableau in 0..self.len() {
            let tokens = self.tokens(tableau);
            if tokens > 0.0 {
                shares[self.outputs(tableau)].iter_mut().for_each(|share| *share /= tokens);
            }
        }
        shares
    }

    /// The frequencies as they count: by token, or per input.
    pub fn counted(&self, per_input: bool) -> Cow<'_, [f64]> {
        if per_input { self.frequencies_per_input().into() } else { self.frequencies().into() }
    }

    /// A SHA-256 digest of the content, whichever file or request it came from.
    pub fn fingerprint(&self) -> String {
        let mut digest = Sha256::new();
        let mut add = |label: &str, numbers: &mut dyn Iterator<Item = f64>| {
            digest.update(label);
            digest.update([0xFF]);
            numbers.for_each(|number| digest.update(number.to_le_bytes()));
        };
        for name in &self.constraints {
            add(&name.full, &mut std::iter::empty());
        }
        for tableau in 0..self.len() {
            add(self.input(tableau), &mut [self.outputs(tableau).len() as f64].into_iter());
            for output in self.outputs(tableau) {
                let parses = self.parses(output);
                let head = [self.frequencies[output], parses.len() as f64];
                add(self.output(output), &mut head.into_iter());
                for parse in parses {
                    let marks = self.marks(parse);
                    let head = [self.multiplicities[parse], marks.counts.len() as f64];
                    let body = marks.iter().flat_map(|(k, count)| [k as f64, count]);
                    add(self.parse(parse), &mut head.into_iter().chain(body));
                }
            }
        }
        digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
