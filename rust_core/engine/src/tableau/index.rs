//! Finding tableaux by their inputs' labels.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::{Builder, Marks, Tableaux};
use crate::error::{excerpt, suggestion};
use crate::{Control, Result, invalid, too_large};

/// By label, its first tableau, and whether all its tableaux offer the same candidates.
#[derive(Debug)]
pub struct Index(HashMap<String, (usize, bool)>);

impl Index {
    pub fn new(tableaux: &Tableaux) -> Self {
        let mut index = HashMap::default();
        for tableau in 0..tableaux.len() {
            let entry = index.entry(key(tableaux.input(tableau)));
            let (first, is_consistent) = entry.or_insert((tableau, true));
            *is_consistent &=
                *first == tableau || offer(tableaux, *first) == offer(tableaux, tableau);
        }
        Self(index)
    }

    /// The tableaux with these labels, from those that were indexed.
    pub fn select(
        &self,
        tableaux: &Tableaux,
        labels: &[&str],
        control: &Control,
    ) -> Result<Tableaux> {
        let mut builder = Builder::default();
        for (position, label) in labels.iter().enumerate() {
            let place = || format!("input {}, '{}'", position + 1, excerpt(label));
            let tableau = self.find(tableaux, label).map_err(|error| error.at(place()))?;
            builder.copy(tableaux, tableau);
            if builder.so_far().parse_count() + builder.so_far().mark_count() / 32 > control.budget
            {
                return Err(too_large!("these inputs have over {} candidates", control.budget));
            }
            control.check("selecting", position, Some(labels.len()))?;
        }
        builder.finish(tableaux.constraints().to_vec())
    }

    fn find(&self, tableaux: &Tableaux, label: &str) -> Result<usize> {
        match self.0.get(&key(label)) {
            Some(&(tableau, true)) => Ok(tableau),
            Some(_) => {
                Err(invalid!("several different tableaux have this label; send the one you mean"))
            }
            None => Err(invalid!(
                "the model has no grammar, so it knows only its own inputs and tableaux sent with their violations{}",
                suggestion(
                    label,
                    (0..tableaux.len().min(1000)).map(|tableau| tableaux.input(tableau))
                )
            )),
        }
    }
}

fn key(label: &str) -> String {
    label.trim().nfc().collect()
}

/// A tableau's candidates, whatever their order.
fn offer(tableaux: &Tableaux, tableau: usize) -> Vec<(&str, f64, Marks<'_>)> {
    let row = |output| {
        let label = tableaux.output(output);
        tableaux
            .parses(output)
            .map(move |p| (label, tableaux.multiplicities()[p], tableaux.marks(p)))
    };
    let mut rows: Vec<_> = tableaux.outputs(tableau).flat_map(row).collect();
    rows.sort_by_key(|row| row.0);
    rows
}
