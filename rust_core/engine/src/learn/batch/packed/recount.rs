//! Packed tableaux that take other frequencies without being packed again.

use super::{Chunks, Packed};
use crate::learn::batch::strips::Chunk;
use crate::simd::{LANES, Lanes};
use crate::tableau::{MarkRows, Tableaux};

/// How the frequencies of outputs enter a packing.
pub struct Tally {
    /// By contest: the outputs whose tokens it has, and its share of them.
    contests: Vec<(std::ops::Range<usize>, f64)>,
    /// By output: its first parse's marks and ln multiplicity, less its reference's.
    marks: MarkRows,
    offsets: Vec<f64>,
}

impl Tally {
    /// No two of `tableaux` may have been merged, and every output needs a frequency above 0.
    pub fn new(tableaux: &Tableaux, packed: &Packed) -> Self {
        let mut owners = Vec::with_capacity(tableaux.parse_count());
        for tableau in 0..tableaux.len() {
            for output in tableaux.outputs(tableau) {
                owners.extend(tableaux.parses(output).map(|_| (tableau, output)));
            }
        }
        let mut references = Vec::from_iter((0..tableaux.len()).map(|it| tableaux.rows(it).start));
        let mut contests = Vec::new();
        for contest in &packed.contests {
            let (tableau, output) = owners[contest.reference()];
            let share = if contest.is_part { 1.0 / LANES as f64 } else { 1.0 };
            if contest.tokens < 0.0 {
                contests.push((output..output + 1, -share));
            } else {
                contests.push((tableaux.outputs(tableau), share));
                references[tableau] = contest.reference();
            }
        }
        let (mut marks, mut offsets) = (MarkRows::default(), Vec::new());
        let multiplicities = tableaux.multiplicities();
        for (tableau, reference) in references.into_iter().enumerate() {
            for first in tableaux.outputs(tableau).map(|output| tableaux.parses(output).start) {
                marks.push(tableaux.marks(first).minus(tableaux.marks(reference)));
                offsets.push((multiplicities[first] / multiplicities[reference]).ln());
            }
        }
        Self { contests, marks, offsets }
    }

    /// Gives a copy of the packing these frequencies, by output.
    pub fn recount(&self, packed: &mut Packed, frequencies: &[f64]) {
        let mut tokens = self
            .contests
            .iter()
            .map(|(outputs, share)| share * frequencies[outputs.clone()].iter().sum::<f64>());
        match &mut packed.chunks {
            Chunks::Bytes(chunks) => refill(chunks, &mut tokens),
            Chunks::Floats(chunks) => refill(chunks, &mut tokens),
        }
        let whole = &mut packed.whole;
        whole.observed.fill(0.0);
        (whole.offsets, packed.tokens, packed.least_frequency) = (0.0, 0.0, f64::INFINITY);
        for (output, &frequency) in frequencies.iter().enumerate().filter(|it| *it.1 > 0.0) {
            for (k, count) in self.marks.get(output).iter() {
                whole.observed[k] += frequency * count;
            }
            whole.offsets += frequency * self.offsets[output];
            packed.tokens += frequency;
            packed.least_frequency = packed.least_frequency.min(frequency);
        }
        packed.least_frequency = packed.least_frequency.min(packed.tokens.max(1.0));
        packed.sample = None;
    }
}

fn refill<M>(chunks: &mut [Chunk<M>], tokens: &mut impl Iterator<Item = f64>) {
    for block in chunks.iter_mut().flat_map(|chunk| &mut chunk.tokens) {
        *block = Lanes(std::array::from_fn(|_| tokens.next().unwrap_or(0.0)));
    }
}
