//! Delimited text that reads back as it was written.

use std::fmt::Write;

use foldhash::HashSet;

use super::cells::check_label;
use super::misplaced_rows::{check_together, scattered_inputs};
use super::numbers::may_have_thousands_point;
use crate::error::excerpt;
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel};

const ROWS_PER_PIECE: usize = 8192;

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub separator: char,
    /// OTSoft's files have no quoting.
    pub quotes: bool,
    /// Name the input on every row, where that leaves clear which rows belong together.
    pub repeats_input: bool,
}

/// What tableaux need of a file, besides inputs, outputs, frequencies and marks.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    pub hidden: bool,
    pub multiplicity: bool,
    /// A way to say that negative marks are meant as such, since none is positive.
    pub signs: bool,
    /// Without quoting, a label that ends in a quote could close one that starts with a quote.
    pub quotes: bool,
}

impl Needs {
    /// Fails if a label could not stand in a cell.
    pub fn of(all: &Tableaux) -> Result<Self> {
        let parses = || 0..all.parse_count();
        let labels = (all.constraints().iter().flat_map(|name| [&*name.full, &*name.short]))
            .chain((0..all.len()).map(|tableau| all.input(tableau)))
            .chain((0..all.output_count()).map(|output| all.output(output)))
            .chain(parses().map(|parse| all.parse(parse)));
        let mut quotes = false;
        for label in labels {
            check_label(label)?;
            quotes |= label.ends_with('"');
        }
        let is_negative = |parse| all.marks(parse).counts.iter().all(|&count| count < 0.0);
        Ok(Self {
            hidden: all.parse_count() > all.output_count()
                || parses().any(|parse| !all.parse(parse).is_empty()),
            multiplicity: all.multiplicities().iter().any(|&multiplicity| multiplicity != 1.0),
            signs: all.mark_count() > 0 && parses().all(is_negative),
            quotes,
        })
    }
}

pub enum Column<'a> {
    Labels(&'a [String]),
    /// NaN is an empty cell.
    Numbers(&'a [f64]),
}

impl Style {
    /// Rows of equally long columns.
    pub fn columns(self, columns: &[Column], control: &Control) -> Result<Vec<String>> {
        let length = |column: &Column| match column {
            Column::Labels(labels) => labels.len(),
            Column::Numbers(numbers) => numbers.len(),
        };
        let rows = columns.first().map_or(0, length);
        if columns.iter().any(|column| length(column) != rows) {
            return Err(invalid!("the columns differ in length"));
        }
        parallel::map_ranges(rows, ROWS_PER_PIECE, |piece| {
            control.check("writing", piece.start, Some(rows))?;
            let mut text = String::new();
            for row in piece {
                for column in columns {
                    match column {
                        Column::Labels(labels) => self.label(&mut text, &labels[row]),
                        Column::Numbers(numbers) => self.number(&mut text, numbers[row]),
                    }
                }
                end_row(&mut text);
            }
            Ok(text)
        })
    }

    /// The rows under the header.
    pub fn tableaux(mut self, all: &Tableaux, control: &Control) -> Result<Vec<String>> {
        check_together(all)?;
        self.repeats_input = self.repeats_input && scattered_inputs(all).is_empty();
        let needs = Needs::of(all)?;
        let per_piece = ROWS_PER_PIECE * all.len() / all.parse_count().max(1);
        parallel::map_ranges(all.len(), per_piece, |piece| {
            control.check("writing", piece.start, Some(all.len()))?;
            let mut text = String::new();
            for tableau in piece {
                self.tableau(&mut text, all, tableau, needs)?;
            }
            Ok(text)
        })
    }

    fn tableau(
        self,
        text: &mut String,
        all: &Tableaux,
        tableau: usize,
        needs: Needs,
    ) -> Result<()> {
        let repeats_input = may_repeat_input(all, tableau)? && self.repeats_input;
        let zeros = format!("0{}", self.separator).repeat(all.constraints().len());
        let mut input = or_null(all.input(tableau));
        for output in all.outputs(tableau) {
            for parse in all.parses(output) {
                self.label(text, input);
                self.label(text, or_null(all.output(output)));
                if needs.hidden {
                    self.label(text, all.parse(parse));
                }
                self.frequency(text, all.frequencies()[output]);
                if needs.multiplicity {
                    self.frequency(text, all.multiplicities()[parse]);
                }
                let mut next = 0;
                for (constraint, count) in all.marks(parse).iter() {
                    text.push_str(&zeros[2 * next..2 * constraint]);
                    self.number(text, count);
                    next = constraint + 1;
                }
                text.push_str(&zeros[2 * next..]);
                end_row(text);
                if !repeats_input {
                    input = "";
                }
            }
        }
        Ok(())
    }

    fn label(self, text: &mut String, label: &str) {
        // After a space, which readers trim, a spreadsheet does not take -nak for a formula.
        let label = label.trim_start_matches(char::is_control);
        let space = if label.starts_with(['=', '+', '-', '@']) { " " } else { "" };
        if self.quotes && label.contains(['"', ',', ';', '\t', '\n', '\r']) {
            text.extend(["\"", space, &label.replace('"', "\"\""), "\""]);
        } else {
            text.extend([space, label]);
        }
        text.push(self.separator);
    }

    /// Among counts, 1.234 could be over a thousand, but 1.2340 cannot.
    fn frequency(self, text: &mut String, frequency: f64) {
        let start = text.len();
        self.number(text, frequency);
        if (1.0..1000.0).contains(&frequency)
            && may_have_thousands_point(&text[start..text.len() - 1])
        {
            text.insert(text.len() - 1, '0');
        }
    }

    #[inline]
    fn number(self, text: &mut String, number: f64) {
        // Both forms have the fewest digits that give the same number back.
        let _ = match number {
            0.0..=9.0 if f64::from(number as u8) == number => {
                text.write_char(char::from(b'0' + number as u8))
            }
            _ if number.is_nan() => Ok(()),
            _ if (1e-5..1e16).contains(&number.abs()) => write!(text, "{number}"),
            _ => write!(text, "{number:e}"),
        };
        text.push(self.separator);
    }
}

/// Turns the separator after the last cell into a line end.
fn end_row(text: &mut String) {
    text.pop();
    text.push('\n');
}

fn or_null(label: &str) -> &str {
    if label.is_empty() { "∅" } else { label }
}

/// Under a repeated input, a reader opens a new tableau just when a candidate comes again.
fn may_repeat_input(all: &Tableaux, tableau: usize) -> Result<bool> {
    let candidates = |tableau| {
        let of = move |output| all.parses(output).map(move |p| (all.output(output), all.parse(p)));
        all.outputs(tableau).flat_map(of)
    };
    let ours: HashSet<_> = candidates(tableau).collect();
    let runs_on = tableau + 1 < all.len()
        && all.input(tableau + 1) == all.input(tableau)
        && candidates(tableau + 1).next().is_some_and(|first| !ours.contains(&first));
    if runs_on && all.rows(tableau).len() == 1 {
        let input = excerpt(all.input(tableau));
        return Err(invalid!("two tableaux for '{input}' would be read back as one; write JSON"));
    }
    Ok(!runs_on && ours.len() == all.rows(tableau).len())
}
