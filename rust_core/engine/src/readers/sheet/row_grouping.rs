//! Gathering rows into tableaux.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::cells::{Cell, Cursor};
use super::numbers::Numbers;
use super::{Layout, Role, Sheet};
use crate::error::excerpt;
use crate::tableau::Builder;
use crate::{Control, Error, Result, invalid};

/// The tableaux in one stretch of rows.
#[derive(Default)]
pub struct Piece {
    pub builder: Builder,
    pub written_frequency: f64,
    pub has_positive: bool,
    pub has_negative: bool,
    pub has_blank_input: bool,
    /// The rows with numbers but no candidate, which may only be totals.
    pub totals: Vec<Total>,
    /// How many rows repeated a candidate of a scattered input, and were added to it.
    pub repeats: usize,
}

pub struct Total {
    pub start: usize,
    pub frequency: f64,
    pub marks: f64,
}

#[derive(Default)]
struct Row<'a> {
    start: usize,
    input: Cow<'a, str>,
    output: Cow<'a, str>,
    hidden: Cow<'a, str>,
    frequency: Option<f64>,
    tableau_frequency: Option<f64>,
    multiplicity: Option<f64>,
    marks: Range<usize>,
}

struct Reader<'a> {
    sheet: &'a Sheet<'a>,
    layout: &'a Layout,
    numbers: &'a Numbers<'a>,
    sign: f64,
    /// By column: its constraint, if it holds marks.
    constraints: Vec<usize>,
    /// From this column on, a 0 says nothing.
    zeros_from: usize,
    has_hidden: bool,
    piece: Piece,

    /// The rows of the open tableau, and their marks.
    rows: Vec<Row<'a>>,
    marks: Vec<(usize, f64)>,
    /// Its candidates, as long as every row has named the input.
    named: HashSet<(Cow<'a, str>, Cow<'a, str>)>,
}

impl Piece {
    pub fn join(mut self, next: Self) -> Self {
        self.totals.extend(next.totals);
        Self {
            builder: Builder::concat([self.builder, next.builder]),
            written_frequency: self.written_frequency + next.written_frequency,
            has_positive: self.has_positive || next.has_positive,
            has_negative: self.has_negative || next.has_negative,
            has_blank_input: self.has_blank_input || next.has_blank_input,
            totals: self.totals,
            repeats: self.repeats + next.repeats,
        }
    }

    /// The rows of each `scattered` input make one tableau, in the place of the first.
    pub fn read(
        sheet: &Sheet,
        layout: &Layout,
        numbers: &Numbers,
        sign: f64,
        rows: Range<usize>,
        scattered: &HashSet<&str>,
        control: &Control,
    ) -> Result<Self> {
        let roles = &layout.roles;
        let count_marks = |count: &mut usize, role: &Role| {
            Some(std::mem::replace(count, *count + usize::from(*role == Role::Marks)))
        };
        let keeps_zeros = |role: &Role| !matches!(role, Role::Marks | Role::Ignored | Role::Empty);
        let mut reader = Reader {
            sheet,
            layout,
            numbers,
            sign,
            constraints: roles.iter().scan(0, count_marks).collect(),
            zeros_from: roles.iter().rposition(keeps_zeros).unwrap_or(0),
            has_hidden: roles.contains(&Role::Hidden),
            piece: Self::default(),
            rows: Vec::new(),
            marks: Vec::new(),
            named: HashSet::default(),
        };
        let (mut cursor, mut checked) = (Cursor::new(sheet, rows.start), 0);
        let mut waiting = Vec::new();
        while cursor.at < rows.end {
            if cursor.at >= checked {
                control.check("reading", cursor.at, Some(sheet.text.len()))?;
                checked = cursor.at + (1 << 20);
            }
            let row = reader.read_row(&mut cursor)?;
            if scattered.is_empty() {
                reader.add(row)?;
            } else {
                waiting.push(row);
            }
        }
        if !waiting.is_empty() {
            reader.gather(waiting, scattered)?;
        }
        reader.close()?;
        Ok(reader.piece)
    }
}

impl<'a> Reader<'a> {
    #[inline]
    fn read_row(&mut self, cursor: &mut Cursor<'a>) -> Result<Row<'a>> {
        let mut row = Row { start: cursor.at, ..Row::default() };
        row.marks.start = self.marks.len();
        while let Some(cell) = cursor.next_cell() {
            if let Err(error) = self.read_cell(&mut row, cell) {
                return Err(self.blame_cell(error, row.start, cell));
            }
            if cell.column >= self.zeros_from {
                cursor.skip_zeros();
            }
        }
        row.marks.end = self.marks.len();
        Ok(row)
    }

    #[inline(always)]
    fn read_cell(&mut self, row: &mut Row<'a>, cell: Cell<'a>) -> Result<()> {
        let role = Role::of(&self.layout.roles, cell.column);
        if role == Role::Marks {
            let count = self.numbers.marks(cell.bytes)? * self.sign;
            self.piece.has_positive |= count > 0.0;
            self.piece.has_negative |= count < 0.0;
            if count != 0.0 {
                let last = self.constraints.len() - 1;
                self.marks.push((self.constraints[cell.column.min(last)], count));
            }
            return Ok(());
        }
        let number = || role.number(self.numbers, cell).map(Some);
        match role {
            Role::Input => row.input = cell.label()?,
            Role::Output => row.output = cell.label()?,
            Role::Hidden => row.hidden = cell.label()?,
            Role::Frequency => row.frequency = number()?,
            Role::TableauFrequency => row.tableau_frequency = number()?,
            Role::Multiplicity => row.multiplicity = number()?,
            _ if cell.bytes == b"0" => {}
            _ => drop(role.skips(cell)?),
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, mut row: Row<'a>) -> Result<()> {
        if row.output.is_empty() && row.hidden.is_empty() {
            let is_total = ["total", "sum"].iter().any(|word| row.input.eq_ignore_ascii_case(word));
            let has_numbers = !row.marks.is_empty() || row.frequency.is_some_and(|f| f > 0.0);
            if has_numbers && !is_total {
                let marks = self.marks[row.marks.clone()].iter().map(|mark| mark.1).sum();
                let frequency = row.frequency.unwrap_or(0.0);
                self.piece.totals.push(Total { start: row.start, frequency, marks });
            }
            if has_numbers || row.input.is_empty() {
                self.marks.truncate(row.marks.start);
                return Ok(());
            }
        }
        if row.input.is_empty() && self.rows.is_empty() {
            return Err(self.blame(invalid!("the first row has no input"), &row, Role::Input));
        }
        if !row.input.is_empty() && !self.continues(&row) {
            self.close()?;
            self.marks.drain(..row.marks.start);
            row.marks = 0..row.marks.len();
        }
        self.piece.has_blank_input |= row.input.is_empty();
        self.rows.push(row);
        Ok(())
    }

    /// Adds rows that all name their input, and whose marks have all been read.
    fn gather(&mut self, mut rows: Vec<Row<'a>>, scattered: &HashSet<&str>) -> Result<()> {
        rows.retain(|row| !row.output.is_empty() || !row.hidden.is_empty());
        let marks = std::mem::take(&mut self.marks);
        let (mut firsts, mut candidates) = (HashMap::default(), HashMap::default());
        let mut order = Vec::new();
        for index in 0..rows.len() {
            let row = &rows[index];
            if !scattered.contains(&*row.input) {
                order.push((index, index));
                continue;
            }
            let first = *firsts.entry(row.input.clone()).or_insert(index);
            let key = (first, row.output.clone(), row.hidden.clone());
            let same = *candidates.entry(key).or_insert(index);
            if same == index {
                order.push((first, index));
                continue;
            }
            let earlier = &rows[same];
            if marks[earlier.marks.clone()] != marks[row.marks.clone()]
                || earlier.multiplicity != row.multiplicity
                || row.tableau_frequency.is_some()
            {
                let error = invalid!(
                    "the candidate '{}' of input '{}' comes again with other numbers; if it is in \
                     another tableau, give that input another name",
                    excerpt(&row.output),
                    excerpt(&row.input)
                );
                return Err(self.blame(error, row, Role::Output));
            }
            let frequencies = earlier.frequency.into_iter().chain(row.frequency);
            rows[same].frequency = frequencies.reduce(|sum, it| sum + it);
            self.piece.repeats += 1;
        }
        order.sort_unstable();
        for (_, index) in order {
            let (mut row, start) = (std::mem::take(&mut rows[index]), self.marks.len());
            self.marks.extend_from_slice(&marks[row.marks]);
            row.marks = start..self.marks.len();
            self.add(row)?;
        }
        Ok(())
    }

    /// Where every row names its input, a tableau goes on until a candidate comes again.
    fn continues(&mut self, row: &Row<'a>) -> bool {
        let key = |row: &Row<'a>| (row.output.clone(), row.hidden.clone());
        let is_candidate = !row.output.is_empty() || !row.hidden.is_empty();
        let Some(last) = self.rows.last().filter(|last| is_candidate && last.input == row.input)
        else {
            return false;
        };
        if self.named.is_empty() {
            self.named.insert(key(last));
        }
        self.named.insert(key(row))
    }

    /// Hands the open tableau to the builder.
    fn close(&mut self) -> Result<()> {
        let mut rows = std::mem::take(&mut self.rows);
        if let Some(first) = rows.first() {
            self.piece.builder.input(&first.input);
            // An input may have a row to itself.
            let is_staircase = first.output.is_empty() && first.hidden.is_empty();
            let candidates = &rows[usize::from(is_staircase)..];
            if candidates.is_empty() {
                let error = invalid!("the input '{}' has no candidates", excerpt(&first.input));
                return Err(self.blame(error, first, Role::Input));
            }
            if self.has_hidden {
                self.add_parsed(&rows, candidates, is_staircase)?;
            } else {
                let scale = self.scale(&rows, candidates.iter().filter_map(|row| row.frequency))?;
                for row in candidates {
                    self.piece.builder.output(&row.output, row.frequency.unwrap_or(0.0) * scale);
                    self.add_parse(row);
                }
            }
        }
        rows.clear();
        self.rows = rows;
        // Clearing costs as much as the set's capacity, which one huge tableau would leave high.
        self.named.clear();
        self.named.shrink_to(256);
        Ok(())
    }

    fn add_parsed(
        &mut self,
        all: &[Row],
        candidates: &[Row<'a>],
        is_staircase: bool,
    ) -> Result<()> {
        let outputs = self.group(candidates.iter())?;
        let scale = self.scale(all, outputs.iter().map(|(frequency, _)| *frequency))?;
        for (frequency, rows) in outputs {
            self.piece.builder.output(&rows[0].output, frequency * scale);
            // So may an output, above its parses.
            let is_heading = rows[0].hidden.is_empty()
                && rows[0].marks.is_empty()
                && (is_staircase || rows.get(1).is_some_and(|next| next.output.is_empty()));
            if is_heading && rows.len() == 1 {
                let error = invalid!("the output '{}' has no parse", excerpt(&rows[0].output));
                return Err(self.blame(error, rows[0], Role::Hidden));
            }
            rows[usize::from(is_heading)..].iter().for_each(|row| self.add_parse(row));
        }
        Ok(())
    }

    #[inline]
    fn add_parse(&mut self, row: &Row) {
        let marks = self.marks[row.marks.clone()].iter().copied();
        self.piece.builder.parse(&row.hidden, row.multiplicity.unwrap_or(1.0), marks);
    }

    /// Each output's frequency, which its parses may repeat, and its rows.
    fn group<'r>(
        &self,
        rows: impl Iterator<Item = &'r Row<'a>>,
    ) -> Result<Vec<(f64, Vec<&'r Row<'a>>)>> {
        let mut outputs: Vec<(Option<f64>, Vec<&Row>)> = Vec::new();
        let (mut positions, mut current) = (HashMap::default(), None);
        for row in rows {
            if !row.output.is_empty() {
                current = Some(*positions.entry(&row.output).or_insert(outputs.len()));
            }
            let Some(position) = current else {
                return Err(self.blame(invalid!("this parse has no output"), row, Role::Output));
            };
            outputs.resize_with(outputs.len().max(position + 1), Default::default);
            let (frequency, parses) = &mut outputs[position];
            self.agree(frequency, row.frequency, row, Role::Frequency, "parses of an output")?;
            parses.push(row);
        }
        Ok(outputs.into_iter().map(|(frequency, rows)| (frequency.unwrap_or(0.0), rows)).collect())
    }

    /// What to multiply frequencies by, so that they sum to the tableau's own if it has one.
    fn scale(&mut self, rows: &[Row], frequencies: impl Iterator<Item = f64>) -> Result<f64> {
        let tokens: f64 = frequencies.sum();
        self.piece.written_frequency += tokens;
        let mut total = None;
        for row in rows {
            let role = Role::TableauFrequency;
            self.agree(&mut total, row.tableau_frequency, row, role, "rows of a tableau")?;
        }
        Ok(total.filter(|_| tokens > 0.0).map_or(1.0, |total| total / tokens))
    }

    /// Takes a value that several rows may repeat.
    #[inline]
    fn agree(
        &self,
        known: &mut Option<f64>,
        value: Option<f64>,
        row: &Row,
        role: Role,
        group: &str,
    ) -> Result<()> {
        if let Some(value) = value
            && let above = *known.get_or_insert(value)
            && above != value
        {
            let error = invalid!("the {group} share one frequency, but {value} follows {above}");
            return Err(self.blame(error, row, role));
        }
        Ok(())
    }

    #[cold]
    fn blame(&self, error: Error, row: &Row, role: Role) -> Error {
        let column = self.layout.roles.iter().position(|&other| other == role).unwrap_or(0);
        self.sheet.blame(error, row.start, column, &self.layout.headings)
    }

    #[cold]
    fn blame_cell(&self, mut error: Error, row: usize, cell: Cell) -> Error {
        if self.layout.headings.get(cell.column).is_some_and(|heading| *heading == cell.text()) {
            error = invalid!("a second table starts here; choose one of them with --range");
        }
        self.sheet.blame(error, row, cell.column, &self.layout.headings)
    }
}
