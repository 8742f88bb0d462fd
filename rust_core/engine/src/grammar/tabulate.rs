//! From words to tableaux, on threads and within a budget.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Grammar;
use crate::constraints::Tally;
use crate::error::excerpt;
use crate::generate::{Candidates, Input};
use crate::tableau::{Builder, Tableaux};
use crate::{Control, Result, parallel, too_large};

const WORDS_PER_PIECE: usize = 1024;
/// The budget counts candidates. Each further stretch of this many bytes, or marks, counts again.
const ORDINARY_SIZE: usize = 32;

impl Grammar {
    /// A tableau for each input, then for each pair of an input and its own candidates. An empty
    /// list of candidates is generated too.
    pub fn tableaux(
        &self,
        inputs: &[&str],
        with_candidates: &[(&str, Vec<&str>)],
        control: &Control,
    ) -> Result<Tableaux> {
        self.tabulate(inputs.len() + with_candidates.len(), control, |index, tabulator| {
            let (word, own) = match inputs.get(index) {
                Some(word) => (*word, &[][..]),
                None => {
                    let (word, own) = &with_candidates[index - inputs.len()];
                    (*word, own.as_slice())
                }
            };
            let written = tabulator.open(word, own).and_then(|()| tabulator.close());
            written.map_err(|error| error.at(format!("input {}, '{}'", index + 1, excerpt(word))))
        })
    }

    /// Calls `write` for each of `count` tableaux, which it opens and closes.
    pub(super) fn tabulate(
        &self,
        count: usize,
        control: &Control,
        write: impl Fn(usize, &mut Tabulator) -> Result<()> + Sync,
    ) -> Result<Tableaux> {
        let spent = AtomicUsize::new(0);
        let pieces = parallel::map_ranges(count, WORDS_PER_PIECE, |piece| {
            let meter = Meter { control, spent: &spent, unreported: 0, done: piece.start, count };
            let mut tabulator = Tabulator::new(self, meter);
            for index in piece {
                write(index, &mut tabulator)?;
            }
            tabulator.meter.report()?;
            Ok(tabulator.builder)
        })?;
        Builder::concat(pieces).finish(self.names.clone())
    }
}

/// Writes one tableau after another.
pub(super) struct Tabulator<'a> {
    grammar: &'a Grammar,
    meter: Meter<'a>,
    builder: Builder,
    tally: Tally,
    pub input: Input,
    pub candidates: Candidates,
    /// By candidate. An output's frequency stands with its first parse.
    pub frequencies: Vec<f64>,
}

impl<'a> Tabulator<'a> {
    fn new(grammar: &'a Grammar, meter: Meter<'a>) -> Self {
        let (builder, tally, input, candidates, frequencies) = Default::default();
        Self { grammar, meter, builder, tally, input, candidates, frequencies }
    }

    /// Finds a word's candidates: its own, or generated ones if it brings none.
    #[inline]
    pub fn open(&mut self, word: &str, own: &[&str]) -> Result<()> {
        let generator = &self.grammar.generator;
        generator.morphology.read_input(word, &mut self.input)?;
        let size = |text: &str| 1 + text.len() / ORDINARY_SIZE;
        // Each supplied candidate is aligned with each generated one.
        let passes = 1 + own.iter().map(|output| size(output)).sum::<usize>();
        self.meter.spend(generator.combinations(&self.input)? * size(word) * passes)?;
        match own {
            [] => generator.generate(&self.input, &mut self.candidates)?,
            _ => generator.supply(&self.input, own, &mut self.candidates)?,
        }
        self.frequencies.clear();
        self.frequencies.resize(self.candidates.as_slice().len(), 0.0);
        Ok(())
    }

    /// Counts the candidates' marks and writes their tableau.
    #[inline]
    pub fn close(&mut self) -> Result<()> {
        self.builder.input(&self.input.text);
        for (candidate, &frequency) in self.candidates.as_slice().iter().zip(&self.frequencies) {
            if !candidate.shares_output {
                self.builder.output(&candidate.text, frequency);
            }
            let marks = self.grammar.constraints.count(&candidate.form, &mut self.tally);
            let is_listed = candidate.choices.is_empty();
            let size = (marks.len() + candidate.text.len().saturating_sub(self.input.text.len()))
                / ORDINARY_SIZE;
            self.meter.spend(size + usize::from(is_listed))?;
            self.builder.parse(&candidate.parse, 1.0, marks.iter().copied());
        }
        self.meter.done += 1;
        Ok(())
    }
}

/// One thread's share of the budget. It reports now and then, so that threads seldom meet.
struct Meter<'a> {
    control: &'a Control<'a>,
    spent: &'a AtomicUsize,
    unreported: usize,
    done: usize,
    count: usize,
}

impl Meter<'_> {
    #[inline]
    fn spend(&mut self, candidates: usize) -> Result<()> {
        self.unreported += candidates;
        if self.unreported > 1000 { self.report() } else { Ok(()) }
    }

    fn report(&mut self) -> Result<()> {
        let (amount, budget) = (std::mem::take(&mut self.unreported), self.control.budget);
        if self.spent.fetch_add(amount, Relaxed) + amount > budget {
            return Err(too_large!(
                "these inputs need over {budget} candidates; send fewer at once"
            ));
        }
        self.control.check("generating", self.done, Some(self.count))
    }
}
