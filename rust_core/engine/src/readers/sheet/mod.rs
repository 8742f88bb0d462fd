//! Delimited text as rows of cells. The caller recognises the layout; the loops are here.

mod cells;
mod columns;
mod misplaced_rows;
mod numbers;
mod roles;
mod row_grouping;
mod tableaux;
mod write;

use std::ops::Range;

use memchr::memchr_iter;

use crate::error::excerpt;
use crate::{Error, Result, parallel, too_large};
use cells::Cursor;

pub use columns::Columns;
pub use numbers::number;
pub use roles::Role;
pub use tableaux::{Layout, Reading};
pub use write::{Column, Needs, Style};

pub const MAX_LINES: usize = 20_000_000;
/// Room for the most constraints, and the columns around them.
pub const MAX_COLUMNS: usize = crate::tableau::MAX_CONSTRAINTS + 100;
/// The most cells that are handed over one by one, as word lists and headers are.
pub const MAX_LISTED_CELLS: usize = 10_000_000;
/// So much text stays in the cache while each kind of line end is counted.
const COUNTED_BYTES: usize = 1 << 18;

/// How a sheet's text is to be read.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub separator: u8,
    /// `.` or `,`, if it is known which of them stands before decimals.
    pub decimal: Option<u8>,
    /// Messages say "cell D5" rather than "line 5, column 4".
    pub names_cells: bool,
}

/// UTF-8 text, with one row on a line unless a quoted cell holds a line break.
#[derive(Clone, Copy, Debug)]
pub struct Sheet<'a> {
    pub text: &'a [u8],
    pub dialect: Dialect,
}

/// A row that is not blank, without the empty cells at its end.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub line: usize,
    /// Where the next row starts in the text.
    pub end: usize,
    pub cells: Vec<String>,
}

impl Sheet<'_> {
    pub fn check_size(&self) -> Result<()> {
        let count = |piece: Range<usize>| {
            Ok(b"\n\r".map(|end| memchr_iter(end, &self.text[piece.clone()]).count()))
        };
        let length = if self.text.len() > MAX_LINES { self.text.len() } else { 0 };
        let counts = parallel::map_ranges(length, COUNTED_BYTES, count)?;
        if (0..2).any(|end| counts.iter().map(|counts| counts[end]).sum::<usize>() > MAX_LINES) {
            return Err(too_large!("it has more than {MAX_LINES} lines, which is the limit"));
        }
        Ok(())
    }

    /// The first `limit` rows.
    pub fn rows(&self, limit: usize) -> Result<Vec<Row>> {
        let (mut rows, mut cell_count) = (Vec::new(), 0);
        let (mut cursor, mut lines) = (Cursor::new(self, 0), Lines::default());
        while rows.len() < limit && cursor.at < self.text.len() {
            let (start, mut cells) = (cursor.at, Vec::new());
            while let Some(cell) = cursor.next_cell() {
                if cell.column >= MAX_COLUMNS {
                    let line = lines.reach(self.text, start);
                    return Err(too_large!("line {line} has more than {MAX_COLUMNS} columns"));
                }
                cells.resize(cell.column, String::new());
                cells.push(cell.text().into_owned());
            }
            cell_count += cells.len();
            check_listed(cell_count)?;
            if !cells.is_empty() {
                rows.push(Row { line: lines.reach(self.text, start), end: cursor.at, cells });
            }
        }
        Ok(rows)
    }

    /// A cell's place as its author would look for it. Columns count from 0.
    pub fn place(&self, line: usize, column: usize) -> String {
        if self.dialect.names_cells {
            format!("cell {}{line}", column_letters(column))
        } else {
            format!("line {line}, column {}", column + 1)
        }
    }

    /// Puts a cell's place and heading before a message, given where its row starts.
    #[cold]
    fn blame(&self, error: Error, row: usize, column: usize, headings: &[String]) -> Error {
        let place = self.place(Lines::default().reach(self.text, row), column);
        match headings.get(column).filter(|heading| !heading.is_empty()) {
            Some(heading) => error.at(format!("{place} ({})", excerpt(heading))),
            None => error.at(place),
        }
    }
}

fn check_listed(cells: usize) -> Result<()> {
    if cells > MAX_LISTED_CELLS {
        return Err(too_large!("it has more than {MAX_LISTED_CELLS} cells, which is the limit"));
    }
    Ok(())
}

/// A spreadsheet's name for a column: A for 0, AA for 26.
pub fn column_letters(column: usize) -> String {
    let before = if column < 26 { String::new() } else { column_letters(column / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

/// Counts lines, which end in CRLF, CR or LF, while a reader moves forward.
#[derive(Default)]
pub(crate) struct Lines {
    offset: usize,
    ended: usize,
}

impl Lines {
    /// The number, from 1, of the line that holds `offset`.
    pub(crate) fn reach(&mut self, text: &[u8], offset: usize) -> usize {
        let ends = memchr::memchr2_iter(b'\n', b'\r', &text[self.offset..offset]);
        self.ended += ends.filter(|at| !text[self.offset + at..].starts_with(b"\r\n")).count();
        self.offset = offset;
        self.ended + 1
    }
}

#[cfg(test)]
mod tests;
