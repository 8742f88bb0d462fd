//! Word lists: what was observed, matched to the candidates that the grammar generates.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::Grammar;
use super::tabulate::Tabulator;
use crate::error::excerpt;
use crate::generate::{Candidate, Morpheme};
use crate::tableau::Tableaux;
use crate::{Control, Error, Result, invalid};

/// Every column has one item per row.
#[derive(Debug)]
pub struct WordList<'a> {
    /// What to call a row in messages, such as "line", and each row's number.
    pub numbering: (&'a str, &'a [usize]),
    pub inputs: &'a [&'a str],
    pub observations: Observations<'a>,
}

#[derive(Debug)]
pub enum Observations<'a> {
    /// Rows with the same input make one tableau. With `own_candidates`, its outputs are the
    /// only candidates; that is also the case if the grammar generates no rivals.
    Outputs { outputs: &'a [&'a str], frequencies: &'a [f64], own_candidates: bool },
    /// Each row is a tableau, with a count for each allomorph.
    Allomorphs(&'a [(&'a str, Vec<f64>)]),
}

impl WordList<'_> {
    fn place(&self, row: usize) -> impl Fn(Error) -> Error {
        let (unit, numbers) = self.numbering;
        move |error| error.at(format!("{unit} {}, '{}'", numbers[row], excerpt(self.inputs[row])))
    }

    fn is_rectangular(&self) -> bool {
        let rows = self.inputs.len();
        self.numbering.1.len() == rows
            && match &self.observations {
                Observations::Outputs { outputs, frequencies, .. } => {
                    outputs.len() == rows && frequencies.len() == rows
                }
                Observations::Allomorphs(columns) => columns.iter().all(|c| c.1.len() == rows),
            }
    }
}

impl Grammar {
    pub fn observe(&self, list: &WordList, control: &Control) -> Result<Tableaux> {
        if !list.is_rectangular() {
            return Err(invalid!("the columns of the word list differ in length"));
        }
        match list.observations {
            Observations::Outputs { outputs, frequencies, own_candidates } => {
                let own = own_candidates || !self.generator.offers_choices();
                self.observe_outputs(list, outputs, frequencies, own, control)
            }
            Observations::Allomorphs(columns) => {
                self.tabulate(list.inputs.len(), control, |row, tabulator| {
                    let mut write = || {
                        tabulator.open(list.inputs[row], &[])?;
                        for (allomorph, counts) in columns {
                            self.observe_allomorph(allomorph, counts[row], tabulator)?;
                        }
                        tabulator.close()
                    };
                    write().map_err(list.place(row))
                })
            }
        }
    }

    fn observe_outputs(
        &self,
        list: &WordList,
        outputs: &[&str],
        frequencies: &[f64],
        own_candidates: bool,
        control: &Control,
    ) -> Result<Tableaux> {
        let mut rows_by_input = IndexMap::<String, Vec<usize>, RandomState>::default();
        for (row, input) in list.inputs.iter().enumerate() {
            let key = self.generator.morphology.fold(input.trim());
            rows_by_input.entry(key).or_default().push(row);
        }
        self.tabulate(rows_by_input.len(), control, |index, tabulator| {
            let rows = &rows_by_input[index];
            let mut own = Vec::new();
            if own_candidates {
                let mut seen = IndexSet::new();
                own.extend(rows.iter().map(|&row| outputs[row]));
                own.retain(|output| seen.insert(self.generator.morphology.fold(output)));
            }
            tabulator.open(list.inputs[rows[0]], &own).map_err(list.place(rows[0]))?;
            for &row in rows {
                let candidates = tabulator.candidates.as_slice();
                let found = self.generator.find(outputs[row], candidates);
                let observed = found.and_then(|found| add(tabulator, found, frequencies[row]));
                observed.map_err(list.place(row))?;
            }
            tabulator.close().map_err(list.place(rows[0]))
        })
    }

    fn observe_allomorph(&self, name: &str, count: f64, tabulator: &mut Tabulator) -> Result<()> {
        if count == 0.0 {
            return Ok(());
        }
        let morphemes = &self.generator.morphology.morphemes;
        let has_it = |candidate: &Candidate| {
            tabulator.input.morphemes.iter().zip(&candidate.choices).any(|(morpheme, &choice)| {
                matches!(morpheme, Morpheme::Listed(index) if morphemes[*index][choice].name == name)
            })
        };
        let candidates = tabulator.candidates.as_slice();
        let mut with_it = (0..candidates.len()).filter(|&at| has_it(&candidates[at]));
        match (with_it.next(), with_it.next()) {
            (Some(found), None) => add(tabulator, found, count),
            (None, _) => Err(invalid!(
                "no candidate has the allomorph '{name}'; does the grammar need gen.frame?"
            )),
            _ => Err(invalid!(
                "several candidates have the allomorph '{name}'; list whole outputs instead"
            )),
        }
    }
}

fn add(tabulator: &mut Tabulator, candidate: usize, frequency: f64) -> Result<()> {
    // Checked here, since a later row could hide it in the sum.
    if frequency < 0.0 {
        return Err(invalid!("the frequency {frequency} is negative"));
    }
    let earlier = tabulator.candidates.as_slice()[..=candidate].iter().rev();
    let first_parse = candidate - earlier.take_while(|parse| parse.shares_output).count();
    tabulator.frequencies[first_parse] += frequency;
    Ok(())
}
