//! What a column holds.

use super::cells::Cell;
use super::numbers::Numbers;
use crate::error::excerpt;
use crate::{Result, invalid};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ignored,
    /// A column without a heading, where a value would be lost.
    Empty,
    Input,
    Output,
    /// A parse of the output.
    Hidden,
    Frequency,
    /// The frequency of the whole tableau, to be shared among its outputs.
    TableauFrequency,
    Multiplicity,
    Marks,
    /// Any other number, such as a weight.
    Number,
}

impl Role {
    /// The last of `roles` goes for all further columns too.
    #[inline(always)]
    pub(super) fn of(roles: &[Self], column: usize) -> Self {
        roles.get(column).or(roles.last()).copied().unwrap_or(Self::Ignored)
    }

    pub(super) fn is_number(&self) -> bool {
        !matches!(self, Self::Ignored | Self::Empty | Self::Input | Self::Output | Self::Hidden)
    }

    pub(super) fn skips(self, cell: Cell) -> Result<bool> {
        if self == Self::Empty {
            return Err(invalid!(
                "'{}' stands in a column that has no heading; look for a stray separator, name \
                 the column, or leave it out with --range",
                excerpt(&cell.text())
            ));
        }
        Ok(self == Self::Ignored)
    }

    #[inline(always)]
    pub(super) fn number(self, numbers: &Numbers, cell: Cell) -> Result<f64> {
        match self {
            Self::Marks => numbers.marks(cell.bytes),
            Self::Number => numbers.number(cell.bytes),
            _ => numbers.frequency(cell.bytes),
        }
    }
}
