//! Candidates as forms, for learners that write their own constraints.

use super::tabulate::Tabulator;
use super::{Grammar, WordList, Words};
use crate::segments::Form;
use crate::tableau::Tableaux;
use crate::{Control, Result};

impl Grammar {
    /// A word list's tableaux, and the form of each of their parses.
    pub fn forms(&self, list: &WordList, control: &Control) -> Result<(Tableaux, Vec<Form>)> {
        let close = |tabulator: &mut Tabulator| {
            tabulator.write()?;
            let candidates = &tabulator.candidates.as_slice()[..tabulator.frequencies.len()];
            Ok(Some(Vec::from_iter(candidates.iter().map(|it| it.form.clone()))))
        };
        let (tableaux, forms) =
            self.tabulate(Words::Observed(list), f64::INFINITY, control, close)?;
        Ok((tableaux, forms.into_iter().flatten().collect()))
    }
}
