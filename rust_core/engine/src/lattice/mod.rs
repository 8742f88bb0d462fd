//! Lattices: candidates as paths and marks on arcs, so that sums over all candidates take one pass.
//!
//! A tableau is the flat case, with one arc per parse. [`Lattice::of_parses`] makes it so, and
//! either store then answers through [`Distribution`]: log Z, expectations, the best, and samples.

mod best;
mod contenders;
mod distribution;
mod intersect;
mod moments;
mod order;
mod outputs;
mod rows;
pub mod strings;

use std::ops::Range;

pub use contenders::drop_entailed;
pub use distribution::Distribution;
pub use order::{Order, Pruning};
pub use outputs::BestOutputs;

use crate::constraints::{Mark, add_up};
use crate::tableau::{MarkRows, Marks, Spans, Tableaux};

/// Paths run from state 0 to the last state, through rising numbers, and every state is on one
/// unless the lattice was pruned.
#[derive(Clone, Debug, Default)]
pub struct Lattice {
    /// For each state but the last.
    arcs_of_state: Spans,
    arcs: Vec<Arc>,
    /// The few distinct rows of marks that the arcs share.
    rows: MarkRows,
    /// By row, the logarithm of how many candidates an arc with it stands for.
    log_multiplicities: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Arc {
    target: u32,
    row: u32,
    /// The arc of the graph, or the parse of the tableaux, that it came from.
    label: u32,
}

/// One candidate.
#[derive(Clone, Debug)]
pub struct Path {
    pub labels: Vec<usize>,
    pub marks: Vec<Mark>,
    pub probability: f64,
}

impl Lattice {
    /// Some consecutive parses: those of a tableau, or of one output.
    pub fn of_parses(tableaux: &Tableaux, parses: Range<usize>) -> Self {
        let mut lattice = Self::default();
        for (row, parse) in parses.enumerate() {
            lattice.arcs.push(Arc { target: 1, row: row as u32, label: parse as u32 });
            lattice.rows.push(tableaux.marks(parse).iter());
            lattice.log_multiplicities.push(tableaux.multiplicities()[parse].ln());
        }
        lattice.arcs_of_state.push(lattice.arcs.len());
        lattice
    }

    pub fn arc_count(&self) -> usize {
        self.arcs.len()
    }

    pub fn has_one_path(&self) -> bool {
        self.arcs.len() == self.end()
    }

    pub fn violates(&self, constraint: usize) -> bool {
        let mut rows = (0..self.log_multiplicities.len()).map(|row| self.rows.get(row));
        rows.any(|marks| marks.constraints.contains(&(constraint as u32)))
    }

    fn end(&self) -> usize {
        self.arcs_of_state.len()
    }

    #[inline]
    fn marks(&self, arc: usize) -> Marks<'_> {
        self.rows.get(self.arcs[arc].row as usize)
    }

    #[inline]
    fn target(&self, arc: usize) -> usize {
        self.arcs[arc].target as usize
    }

    fn path(&self, arcs: &[usize], probability: f64) -> Path {
        let mut marks = arcs.iter().flat_map(|&arc| self.marks(arc).iter()).collect();
        add_up(&mut marks);
        let labels = arcs.iter().map(|&arc| self.arcs[arc].label as usize).collect();
        Path { labels, marks, probability }
    }
}
