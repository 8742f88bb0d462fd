//! Chosen columns of a table, as word lists and constraint files need them.

use super::cells::Cursor;
use super::numbers::Numbers;
use super::{Lines, Role, Sheet, check_listed};
use crate::{Control, Result};

/// One item per row that has something in a chosen column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    pub lines: Vec<usize>,
    /// The columns of labels, from left to right.
    pub labels: Vec<Vec<String>>,
    /// The columns of numbers, from left to right.
    pub numbers: Vec<Vec<Option<f64>>>,
}

impl Sheet<'_> {
    /// Reads the rows from `start` on. Cells beyond `roles` have the last role.
    pub fn columns(
        &self,
        start: usize,
        roles: &[Role],
        headings: &[String],
        control: &Control,
    ) -> Result<Columns> {
        let numbers = Numbers::new(*self, start, roles);
        let (mut read, mut slots) = (Columns::default(), Vec::new());
        for role in roles {
            slots.push(if role.is_number() { read.numbers.len() } else { read.labels.len() });
            match role {
                Role::Ignored | Role::Empty => {}
                _ if role.is_number() => read.numbers.push(Vec::new()),
                _ => read.labels.push(Vec::new()),
            }
        }
        let (mut cursor, mut lines) = (Cursor::new(self, start), Lines::default());
        while cursor.at < self.text.len() {
            let (start, row, mut filled) = (cursor.at, read.lines.len(), false);
            while let Some(cell) = cursor.next_cell() {
                let blame = |error| self.blame(error, start, cell.column, headings);
                let role = Role::of(roles, cell.column);
                if role.skips(cell).map_err(blame)? {
                    continue;
                }
                if !std::mem::replace(&mut filled, true) {
                    check_listed((row + 1) * (read.labels.len() + read.numbers.len()))?;
                    read.lines.push(lines.reach(self.text, start));
                    read.labels.iter_mut().for_each(|column| column.push(String::new()));
                    read.numbers.iter_mut().for_each(|column| column.push(None));
                }
                let slot = slots[cell.column.min(roles.len() - 1)];
                if role.is_number() {
                    read.numbers[slot][row] = Some(role.number(&numbers, cell).map_err(blame)?);
                } else {
                    read.labels[slot][row] = cell.label().map_err(blame)?.into_owned();
                }
            }
            if filled && row % 4096 == 0 {
                control.check("reading", cursor.at, Some(self.text.len()))?;
            }
        }
        Ok(read)
    }
}
