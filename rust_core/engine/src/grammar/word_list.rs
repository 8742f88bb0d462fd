//! Word lists: what was observed, matched to the candidates that the grammar generates.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::Grammar;
use super::rewrite::quoted;
use super::tabulate::{Close, Run, Tabulator};
use crate::error::excerpt;
use crate::generate::{Candidate, Generator, Morpheme, NULL};
use crate::segments::{Hearing, Symbol};
use crate::tableau::{Tableaux, checked_frequency};
use crate::{Error, Result, invalid};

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

    pub(super) fn counts_allomorphs(&self) -> bool {
        matches!(self.observations, Observations::Allomorphs(_))
    }

    fn check_shape(&self) -> Result<()> {
        let rows = self.inputs.len();
        let is_rectangular = self.numbering.1.len() == rows
            && match &self.observations {
                Observations::Outputs { outputs, frequencies, .. } => {
                    outputs.len() == rows && frequencies.len() == rows
                }
                Observations::Allomorphs(columns) => columns.iter().all(|c| c.1.len() == rows),
            };
        is_rectangular
            .then_some(())
            .ok_or_else(|| invalid!("the columns of the word list differ in length"))
    }
}

impl Grammar {
    /// The grammar file with each `attested = true` replaced by the n-grams in these outputs.
    pub fn attested_in(&self, list: &WordList) -> Result<String> {
        list.check_shape()?;
        let Observations::Outputs { outputs, frequencies, .. } = list.observations else {
            return Err(invalid!("attested = true needs a word list with whole outputs"));
        };
        let read = |row: usize| {
            self.generator.morphology.read_output(outputs[row]).map_err(list.place(row))
        };
        let observed = (0..outputs.len()).filter(|&row| frequencies[row] > 0.0);
        let forms: Vec<Vec<Symbol>> = observed.map(read).collect::<Result<_>>()?;
        let mut source = self.source.clone();
        let mut templates: Vec<_> = self.declared.templates.iter().collect();
        templates.sort_by_key(|template| template.waits_at.as_ref().map(|span| span.start));
        for template in templates.into_iter().rev() {
            let ngrams: Vec<_> = template.attested(&forms)?.iter().map(|it| quoted(it)).collect();
            let span = template.waits_at.clone().unwrap_or_default();
            source.replace_range(span, &format!("[{}]", ngrams.join(", ")));
        }
        Ok(source)
    }
}

impl Run<'_> {
    pub(super) fn observe<T: Send>(
        &self,
        list: &WordList,
        close: impl Close<T>,
    ) -> Result<(Tableaux, Vec<T>)> {
        list.check_shape()?;
        match list.observations {
            Observations::Outputs { outputs, frequencies, own_candidates } => {
                let own = own_candidates || !self.grammar.generator.offers_choices();
                self.observe_outputs(list, outputs, frequencies, own, close)
            }
            Observations::Allomorphs(columns) => self.each(list.inputs.len(), |row, tabulator| {
                let mut write = || {
                    tabulator.open(list.inputs[row], &[])?;
                    for (allomorph, counts) in columns {
                        tabulator.observe_allomorph(allomorph, counts[row])?;
                    }
                    close(tabulator)
                };
                write().map_err(list.place(row))
            }),
        }
    }

    fn observe_outputs<T: Send>(
        &self,
        list: &WordList,
        outputs: &[&str],
        frequencies: &[f64],
        own_candidates: bool,
        close: impl Close<T>,
    ) -> Result<(Tableaux, Vec<T>)> {
        let generator = &self.grammar.generator;
        // All strings compete in one tableau, whatever the list gives as their inputs.
        let input = |row: usize| if generator.ignores_input() { NULL } else { list.inputs[row] };
        let mut rows_by_input = IndexMap::<String, Vec<usize>, RandomState>::default();
        for row in 0..list.inputs.len() {
            rows_by_input
                .entry(generator.morphology.fold(input(row).trim()))
                .or_default()
                .push(row);
        }
        self.each(rows_by_input.len(), |index, tabulator| {
            let rows = &rows_by_input[index];
            let mut own = Vec::new();
            if own_candidates {
                let mut seen = IndexSet::new();
                own.extend(rows.iter().map(|&row| outputs[row]));
                own.retain(|output| seen.insert(generator.morphology.fold(output)));
            }
            if generator.alphabet().has_structure() && !own_candidates {
                tabulator.input.hearing = hearing(generator, list, outputs, rows)?;
            }
            tabulator.open(input(rows[0]), &own).map_err(list.place(rows[0]))?;
            for &row in rows {
                tabulator.observe(outputs[row], frequencies[row]).map_err(list.place(row))?;
            }
            close(tabulator).map_err(list.place(rows[0]))
        })
    }
}

/// What an input's observed outputs show of their structure.
fn hearing(
    generator: &Generator,
    list: &WordList,
    outputs: &[&str],
    rows: &[usize],
) -> Result<Option<Hearing>> {
    let (morphology, texts) =
        (&generator.morphology, Vec::from_iter(rows.iter().map(|&row| outputs[row])));
    match morphology.read_heard(&texts) {
        Ok(heard) => Ok(Some(heard.alphabet.hearing)),
        // A row that cannot be read is refused in its turn, at its own line.
        Err(_) if texts.iter().any(|text| morphology.read_output(text).is_err()) => Ok(None),
        Err(error) => Err(list.place(rows[0])(error)),
    }
}

impl Tabulator<'_> {
    fn observe(&mut self, output: &str, frequency: f64) -> Result<()> {
        let generator = &self.grammar.generator;
        let Some(space) = &self.space else {
            return self.add(generator.find(output, self.candidates.as_slice())?, frequency);
        };
        let part = generator.find_in(output, space)?;
        self.spend_on_arcs(part.moves().len())?;
        self.heard.push((part, checked_frequency(frequency)?));
        Ok(())
    }

    fn observe_allomorph(&mut self, name: &str, count: f64) -> Result<()> {
        if count == 0.0 {
            return Ok(());
        }
        let morphemes = &self.grammar.generator.morphology.morphemes;
        let has_it = |candidate: &Candidate| {
            self.input.morphemes.iter().zip(&candidate.choices).any(|(morpheme, &choice)| {
                matches!(morpheme, Morpheme::Listed(index) if morphemes[*index][choice].name == name)
            })
        };
        let candidates = self.candidates.as_slice();
        let mut with_it = (0..candidates.len()).filter(|&at| has_it(&candidates[at]));
        match (with_it.next(), with_it.next()) {
            (Some(found), None) => self.add(found, count),
            (None, _) => Err(invalid!(
                "no candidate has the allomorph '{name}'; does the grammar need gen.frame?"
            )),
            _ => Err(invalid!(
                "several candidates have the allomorph '{name}'; list whole outputs instead"
            )),
        }
    }

    fn add(&mut self, candidate: usize, frequency: f64) -> Result<()> {
        let earlier = self.candidates.as_slice()[..=candidate].iter().rev();
        let first_parse = candidate - earlier.take_while(|parse| parse.shares_output).count();
        self.frequencies[first_parse] += checked_frequency(frequency)?;
        Ok(())
    }
}
