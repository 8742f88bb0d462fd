//! What a program needs to write rules for a grammar, and to see where they apply.

use super::tabulate::Tabulator;
use super::{Grammar, WordList, Words};
use crate::notation::Typed;
use crate::segments::{Feature, Symbol};
use crate::{Control, Result};

/// This many marks count as one candidate of the budget.
const MARKS_PER_CANDIDATE: usize = 8;

/// A mark on one of a tableau's parses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probed {
    pub parse: u32,
    pub position: u32,
    /// Counted from the first probe.
    pub probe: u32,
}

impl Grammar {
    /// A term for each named class, and for each value of each feature in the chart.
    pub fn class_terms(&self) -> Result<Vec<String>> {
        let (file, _) = self.reread()?;
        let named = file.segments.keys().chain(file.classes.keys());
        let features = self.inventory().features().filter(|it| matches!(it.1, Feature::Charted(_)));
        let values = features.flat_map(|(name, _)| [format!("[+{name}]"), format!("[-{name}]")]);
        Ok(named.map(|name| name.get_ref().clone()).chain(values).collect())
    }

    /// Each term's segments. It has none if it is faulty, or if it depends on more than which
    /// segment it meets, as a tag or a stress does.
    pub fn members(&self, terms: &[&str]) -> Result<Vec<Vec<String>>> {
        let (inventory, (_, classes)) = (self.inventory(), self.reread()?);
        let members = |term: &str| {
            let set = classes.segments(Typed::whole(term)).ok()?;
            let all = inventory.segments().enumerate();
            let (numbers, names): (Vec<_>, Vec<_>) = all
                .filter(|(_, (symbol, _))| set.contains(symbol.index()))
                .map(|(number, (_, name))| (number, name.to_owned()))
                .unzip();
            (inventory.set_of(numbers) == set).then_some(names)
        };
        Ok(terms.iter().map(|term| members(term).unwrap_or_default()).collect())
    }

    /// The segments of each of [`Grammar::allomorphs`].
    pub fn allomorph_segments(&self) -> Vec<Vec<Vec<&str>>> {
        let morphology = &self.generator.morphology;
        let inventory = &morphology.inventory;
        let name =
            |&symbol: &Symbol| inventory.segment_name(inventory.alphabet.parts(symbol).segment);
        let morphemes = morphology.morphemes.iter().filter(|all| all.len() > 1);
        morphemes
            .map(|all| all.iter().map(|it| it.segments.iter().map(name).collect()).collect())
            .collect()
    }

    /// For each tableau of a word list, the marks of the grammar's last rules, its `probes`, in
    /// order. A tableau without observations gets none.
    pub fn probe(
        &self,
        list: &WordList,
        probes: usize,
        control: &Control,
    ) -> Result<Vec<Vec<Probed>>> {
        let first = self.constraints.width().saturating_sub(probes);
        let close = |tabulator: &mut Tabulator| {
            let mut found = Vec::new();
            let is_observed = tabulator.frequencies.iter().any(|&frequency| frequency > 0.0);
            for parse in 0..if is_observed { tabulator.frequencies.len() } else { 0 } {
                let (form, before) = (&tabulator.candidates.as_slice()[parse].form, found.len());
                tabulator.grammar.constraints.walk(
                    form,
                    &mut tabulator.tally,
                    |position, marks| {
                        let probes = marks.iter().filter_map(|mark| mark.0.checked_sub(first));
                        let (parse, position) = (parse as u32, position as u32);
                        found.extend(probes.map(|k| Probed { parse, position, probe: k as u32 }));
                    },
                );
                tabulator.spend((found.len() - before) / MARKS_PER_CANDIDATE)?;
            }
            found.sort_unstable();
            Ok(Some(found))
        };
        Ok(self.tabulate(Words::Observed(list), f64::INFINITY, control, close)?.1)
    }
}
