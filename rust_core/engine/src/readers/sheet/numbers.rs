//! Numbers as people and spreadsheets write them: 0.5, 0,5, 1 234,5, −2, 1e-8.

use std::sync::OnceLock;

use super::cells::Cursor;
use super::{Role, Sheet};
use crate::error::excerpt;
use crate::tableau::checked_frequency;
use crate::{Result, invalid};

/// What may stand between thousands, besides the point or comma that is not the decimal mark.
const SPACERS: [char; 5] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\''];

/// A cell's number, for recognising layouts. In doubt, the decimal mark is the one in the cell.
pub fn number(text: &str) -> Option<f64> {
    let [point, comma] = readings(text);
    if text.contains('.') { point.or(comma) } else { comma.or(point) }
}

/// Reads the numbers of one table. Most show their own decimal mark; for those that do not, such
/// as 1,234, the table's other numbers decide.
pub struct Numbers<'a> {
    sheet: Sheet<'a>,
    start: usize,
    roles: &'a [Role],
    evidence: OnceLock<Evidence>,
}

#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    Decimal(u8),
    /// No number has decimals, and the frequencies look like counts.
    Counts,
    None,
}

impl<'a> Numbers<'a> {
    /// For the rows from `start` on.
    pub fn new(sheet: Sheet<'a>, start: usize, roles: &'a [Role]) -> Self {
        Self { sheet, start, roles, evidence: OnceLock::new() }
    }

    #[inline(always)]
    pub fn number(&self, cell: &[u8]) -> Result<f64> {
        self.read(cell, false)
    }

    #[inline(always)]
    fn read(&self, cell: &[u8], is_frequency: bool) -> Result<f64> {
        match *cell {
            [digit @ b'0'..=b'9'] => Ok(f64::from(digit - b'0')),
            _ => self.read_longer(&String::from_utf8_lossy(cell), is_frequency),
        }
    }

    pub fn frequency(&self, cell: &[u8]) -> Result<f64> {
        checked_frequency(self.read(cell, true)?).map(f64::abs)
    }

    /// A number or a row of asterisks. `!` marks a fatal violation and counts for nothing.
    #[inline(always)]
    pub fn marks(&self, cell: &[u8]) -> Result<f64> {
        if let &[digit @ b'0'..=b'9'] = cell {
            return Ok(f64::from(digit - b'0'));
        }
        if cell.iter().all(|byte| b"*! ".contains(byte)) {
            return Ok(cell.iter().filter(|&&byte| byte == b'*').count() as f64);
        }
        self.number(cell.strip_suffix(b"!").unwrap_or(cell))
    }

    fn read_longer(&self, text: &str, is_frequency: bool) -> Result<f64> {
        if !may_have_thousands_point(text)
            && let Ok(number) = text.parse::<f64>()
            && number.is_finite()
        {
            return Ok(number);
        }
        let (point, comma) = match readings(text) {
            [None, None] => return Err(invalid!("'{}' is not a number", excerpt(text))),
            [Some(point), Some(comma)] if point != comma => (point, comma),
            [Some(number), _] | [_, Some(number)] => return Ok(number),
        };
        // Semicolons come from countries where 1.234 is over a thousand.
        let looks_decimal = text.contains('.') && self.sheet.dialect.separator != b';';
        match self.evidence.get_or_init(|| self.find_evidence()) {
            Evidence::Decimal(b',') => Ok(comma),
            Evidence::Decimal(_) => Ok(point),
            Evidence::None if looks_decimal => Ok(point),
            Evidence::Counts if looks_decimal && !is_frequency => Ok(point),
            _ => Err(invalid!(
                "'{text}' could be {point} or {comma}; say which mark stands before decimals, \
                 with --decimal point or --decimal comma"
            )),
        }
    }

    fn find_evidence(&self) -> Evidence {
        if let Some(mark) = self.sheet.dialect.decimal {
            return Evidence::Decimal(mark);
        }
        let (mut cursor, mut evidence) = (Cursor::new(&self.sheet, self.start), Evidence::None);
        while cursor.at < self.sheet.text.len() {
            let Some(cell) = cursor.next_cell().filter(|cell| cell.bytes.len() > 1) else {
                continue;
            };
            match Role::of(self.roles, cell.column) {
                Role::Input | Role::Output | Role::Hidden => {}
                _ if cell.bytes.iter().any(|byte| b".,".contains(byte)) => {
                    match readings(&cell.text()) {
                        [Some(_), None] => return Evidence::Decimal(b'.'),
                        [None, Some(_)] => return Evidence::Decimal(b','),
                        _ => {}
                    }
                }
                Role::Frequency | Role::TableauFrequency => evidence = Evidence::Counts,
                _ => {}
            }
        }
        evidence
    }
}

/// Only a point before three last digits can be taken for a thousands mark.
pub fn may_have_thousands_point(text: &str) -> bool {
    text.bytes().rev().nth(3) == Some(b'.')
}

/// The value with a decimal point, and with a decimal comma.
fn readings(text: &str) -> [Option<f64>; 2] {
    [reading(text, '.', ','), reading(text, ',', '.')]
}

fn reading(text: &str, decimal: char, thousands: char) -> Option<f64> {
    let (sign, size) = text.strip_prefix(['-', '−', '–']).map_or(("", text), |size| ("-", size));
    let (whole, fraction) = size.split_once(decimal).unwrap_or((size, ""));
    let is_spacer = |c: char| c == thousands || SPACERS.contains(&c);
    let mut groups = whole.split(is_spacer);
    let first = groups.next()?;
    if first.len() < whole.len() {
        let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads = matches!(first.as_bytes(), [b'1'..=b'9', rest @ ..] if rest.len() < 3);
        if !(leads && groups.all(|group| group.len() == 3 && digits(group))) {
            return None;
        }
    }
    let point = if whole.len() < size.len() { "." } else { "" };
    let plain = format!("{sign}{}{point}{fraction}", whole.replace(is_spacer, ""));
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_shows_its_decimal_mark_unless_three_digits_follow() {
        assert_eq!(readings("0.125"), [Some(0.125), None]);
        assert_eq!(readings("−0,5"), [None, Some(-0.5)]);
        assert_eq!(readings("1,234.5"), [Some(1234.5), None]);
        assert_eq!(readings("1\u{A0}234,5"), [None, Some(1234.5)]);
        assert_eq!(readings("1.234.567"), [None, Some(1_234_567.0)]);
        assert_eq!(readings("1,09E-8"), [None, Some(1.09e-8)]);
        assert_eq!(readings("1,234"), [Some(1234.0), Some(1.234)]);
        for text in ["", "-", "--1", "nan", "inf", "1e999", "1,2,3", "1 2", "n/a", "."] {
            assert_eq!(number(text), None, "{text}");
        }
    }
}
