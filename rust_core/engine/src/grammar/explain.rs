//! Where each mark falls.

use super::tabulate::Tabulator;
use super::{Grammar, Words};
use crate::tableau::Tableaux;
use crate::{Control, Result};

/// One candidate.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// Its segments and edges from `#` to `#`, with what became of the input's: `d→t`.
    pub positions: Vec<String>,
    pub marks: Vec<PlacedMark>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlacedMark {
    pub constraint: usize,
    pub position: usize,
    pub count: f64,
}

impl Grammar {
    /// Tableaux, and an explanation of each of their parses in turn.
    pub fn explain(&self, words: Words, control: &Control) -> Result<(Tableaux, Vec<Explanation>)> {
        let close = |tabulator: &mut Tabulator| tabulator.explain().map(Some);
        let (tableaux, explanations) = self.tabulate(words, f64::INFINITY, control, close)?;
        Ok((tableaux, explanations.concat()))
    }
}

impl Tabulator<'_> {
    fn explain(&mut self) -> Result<Vec<Explanation>> {
        let (grammar, first) = (self.grammar, self.builder.so_far().parse_count());
        self.write()?;
        let (use_listed, mut explanations) = (grammar.constraints.width(), Vec::new());
        for at in 0..self.candidates.as_slice().len() {
            let (form, mut marks) = (&self.candidates.as_slice()[at].form, Vec::new());
            let mut place = |position, (constraint, count)| {
                marks.push(PlacedMark { constraint, position, count });
            };
            grammar.constraints.walk(form, &mut self.tally, |position, here| {
                here.iter().for_each(|&mark| place(position, mark));
            });
            let counted = self.builder.so_far().marks(first + at).iter();
            counted.filter(|mark| mark.0 == use_listed).for_each(|mark| place(0, mark));
            let positions = form.pairs().map(|pair| {
                let mut text = String::new();
                grammar.generator.morphology.write_pair(pair, &mut text);
                text
            });
            let explanation = Explanation { positions: positions.collect(), marks };
            self.spend(explanation.positions.len() + explanation.marks.len())?;
            explanations.push(explanation);
        }
        Ok(explanations)
    }
}
