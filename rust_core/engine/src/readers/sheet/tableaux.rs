//! The body of a table of tableaux, read on threads in pieces that each start with a new input.

use foldhash::HashSet;

use super::cells::Cursor;
use super::misplaced_rows::{check_together, scattered_inputs};
use super::numbers::Numbers;
use super::row_grouping::{Piece, Total};
use super::{Role, Sheet};
use crate::error::excerpt;
use crate::tableau::{Builder, ConstraintName, Tableaux};
use crate::{Control, Result, invalid, parallel};

const PIECE_BYTES: usize = 1 << 18;
/// OT-Help's options follow this line.
const END_OF_TABLEAUX: &[u8] = b"[end of tableaux]";

#[derive(Clone, Debug)]
pub struct Layout {
    /// Where the first row under the header starts.
    pub start: usize,
    /// Where the rows end, if something else follows them.
    pub end: Option<usize>,
    /// By column. The last goes for all further columns too.
    pub roles: Vec<Role>,
    /// By column, for messages.
    pub headings: Vec<String>,
    /// One for each column of marks, from left to right.
    pub constraints: Vec<ConstraintName>,
    /// Whether marks may be written as negative numbers, −1 being one violation.
    pub may_negate: bool,
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub tableaux: Tableaux,
    /// The sum of the outputs' frequencies as written, before tableau frequencies scale them.
    pub written_frequency: f64,
    /// Marks were written, and none of them was positive.
    pub only_negative: bool,
    /// The first few inputs that have just one candidate, as a mistyped input does.
    pub lone_inputs: Vec<String>,
    /// How many rows repeated a candidate, and had their frequency added to its own.
    pub repeats: usize,
}

impl Sheet<'_> {
    pub fn tableaux(&self, layout: &Layout, control: &Control) -> Result<Reading> {
        self.tableaux_in_pieces(layout, PIECE_BYTES, control)
    }

    pub(super) fn tableaux_in_pieces(
        &self,
        layout: &Layout,
        piece_bytes: usize,
        control: &Control,
    ) -> Result<Reading> {
        // Faults in the names need not wait for the body.
        Builder::default().finish(layout.constraints.clone())?;
        let sheet = self.before_end(layout);
        let numbers = Numbers::new(sheet, layout.start, &layout.roles);
        let cuts = sheet.cuts(layout, piece_bytes);
        let read = |sign: f64, rows, scattered: &HashSet<&str>| {
            Piece::read(&sheet, layout, &numbers, sign, rows, scattered, control)
        };
        let read_in_order = |sign: f64| -> Result<Piece> {
            parallel::fold(cuts.len() - 1, Piece::default(), Piece::join, |piece| {
                read(sign, cuts[piece]..cuts[piece + 1], &HashSet::default())
            })
        };
        let mut all = read_in_order(1.0)?;
        let only_negative = all.has_negative && !all.has_positive;
        let sign = if only_negative && layout.may_negate { -1.0 } else { 1.0 };
        if sign < 0.0 {
            drop(all);
            all = read_in_order(sign)?;
        }
        let totals = std::mem::take(&mut all.totals);
        // Without constraints it is a word list, whose inputs may well have one output each.
        if !all.has_blank_input && !layout.constraints.is_empty() {
            let scattered = scattered_inputs(all.builder.so_far());
            if !scattered.is_empty() {
                all = read(sign, layout.start..sheet.text.len(), &scattered)?;
            }
        }
        let Piece { builder, written_frequency, repeats, .. } = all;
        let tableaux = builder.finish(layout.constraints.clone())?;
        sheet.check_totals(layout, &totals, &tableaux, written_frequency)?;
        if !layout.constraints.is_empty() {
            check_together(&tableaux)?;
        }
        let lone = (0..tableaux.len()).filter(|&tableau| tableaux.rows(tableau).len() == 1);
        let lone_inputs = lone.take(4).map(|tableau| excerpt(tableaux.input(tableau))).collect();
        Ok(Reading { tableaux, written_frequency, only_negative, lone_inputs, repeats })
    }

    /// A row without a candidate holds the sum of the frequencies or, lacking that, of the marks.
    fn check_totals(
        &self,
        layout: &Layout,
        totals: &[Total],
        all: &Tableaux,
        frequency: f64,
    ) -> Result<()> {
        let is_sum = |total: &Total| {
            let marks = (0..all.parse_count()).flat_map(|parse| all.marks(parse).iter());
            let (written, sum) = match total.frequency {
                0.0 => (total.marks, marks.map(|mark| mark.1).sum()),
                written => (written, frequency),
            };
            (written - sum).abs() <= 1e-9 * sum.abs()
        };
        // A tableau's own candidate may by chance have as many as all the others.
        let is_sure = |total: &Total| {
            is_sum(total) && (all.frequencies().iter().filter(|&&it| it > 0.0).count() > 1)
        };
        let faulty = totals.first().filter(|first| !is_sure(first)).or(totals.get(1));
        faulty.map_or(Ok(()), |row| {
            let column = layout.roles.iter().position(|&role| role == Role::Output).unwrap_or(0);
            let error = invalid!("this row has numbers but no candidate; write ∅ for a null one");
            Err(self.blame(error, row.start, column, &layout.headings))
        })
    }

    fn before_end(&self, &Layout { start, end: known, .. }: &Layout) -> Self {
        let body = &self.text[start..];
        let end = memchr::memmem::find_iter(body, END_OF_TABLEAUX).find_map(|at| {
            let before = body[..at].strip_suffix(b"\"").unwrap_or(&body[..at]);
            matches!(before.last(), Some(b'\n' | b'\r')).then_some(start + before.len())
        });
        Self { text: &self.text[..known.or(end).unwrap_or(self.text.len())], ..*self }
    }

    /// Where the pieces start, and where the last one ends.
    fn cuts(&self, layout: &Layout, piece_bytes: usize) -> Vec<usize> {
        let mut cuts = vec![layout.start];
        let mut at = layout.start;
        while at < self.text.len() {
            at = self.next_input(layout, self.row_after(at, at.saturating_add(piece_bytes)));
            cuts.push(at);
        }
        cuts
    }

    /// The start of a row at or after `goal`, given the start of an earlier one.
    fn row_after(&self, row: usize, goal: usize) -> usize {
        let Some(length) = self.text.get(goal..).and_then(|t| memchr::memchr2(b'\n', b'\r', t))
        else {
            return self.text.len();
        };
        let line_end = goal + length;
        // A line break may lie inside a quoted cell, so rows with quotes are walked through.
        let mut cursor = Cursor::new(self, row);
        while cursor.at <= line_end {
            let ahead = &self.text[cursor.at..=line_end];
            let quote = memchr::memchr(b'"', ahead).unwrap_or(ahead.len());
            cursor.at += memchr::memrchr2(b'\n', b'\r', &ahead[..quote]).map_or(0, |at| at + 1);
            while cursor.next_cell().is_some() {}
        }
        cursor.at
    }

    /// The first row after `row` that is sure to open a tableau.
    fn next_input(&self, layout: &Layout, row: usize) -> usize {
        let (mut cursor, mut first) = (Cursor::new(self, row), None);
        while cursor.at < self.text.len() {
            let row = cursor.at;
            while let Some(cell) = cursor.next_cell() {
                if Role::of(&layout.roles, cell.column) == Role::Input
                    && *first.get_or_insert_with(|| cell.text()) != cell.text()
                {
                    return row;
                }
            }
        }
        self.text.len()
    }
}
