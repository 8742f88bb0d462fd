//! The body of a table of tableaux, read on threads in pieces that each start with a new input.

use super::cells::Cursor;
use super::misplaced_rows::check_together;
use super::numbers::Numbers;
use super::row_grouping::Piece;
use super::{Role, Sheet};
use crate::error::excerpt;
use crate::tableau::{Builder, ConstraintName, Tableaux};
use crate::{Control, Result, parallel};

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
        let read = |sign: f64| -> Result<Piece> {
            parallel::fold(cuts.len() - 1, Piece::default(), Piece::join, |piece| {
                Piece::read(&sheet, layout, &numbers, sign, cuts[piece]..cuts[piece + 1], control)
            })
        };
        let mut all = read(1.0)?;
        let only_negative = all.has_negative && !all.has_positive;
        if only_negative && layout.may_negate {
            drop(all);
            all = read(-1.0)?;
        }
        let written_frequency = all.written_frequency;
        let tableaux = all.builder.finish(layout.constraints.clone())?;
        // Without constraints it is a word list, whose inputs may well have one output each.
        check_together(&tableaux, !all.has_blank_input && !layout.constraints.is_empty())?;
        let lone = (0..tableaux.len()).filter(|&tableau| tableaux.rows(tableau).len() == 1);
        let lone_inputs = lone.take(4).map(|tableau| excerpt(tableaux.input(tableau))).collect();
        Ok(Reading { tableaux, written_frequency, only_negative, lone_inputs })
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
