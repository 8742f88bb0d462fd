"""Finding the table in a file, with its first rows at hand for recognising the layout."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self, TypeVar

from wugd import _core
from wugd.errors import InvalidInput, at
from wugd.formats import exports
from wugd.formats.dialects import refuse_other_dialects
from wugd.formats.headings import ROLE_OF, Role, fold
from wugd.formats.source import Source

HEAD_ROWS = 50
FURTHER_SHEET = "wugd table "
"""Starts the name of a sheet that wugd wrote beside the main one. It is read only if named."""
# These stand for a missing number, and are no titles.
MISSING = ("na", "n/a", "nan", "inf", "null", "none")
_SAMPLE_BYTES = 1 << 16
DECIMAL_MARKS = {"point": ".", "comma": ",", None: None}
# Excel's hint of the separator, a code fence, or a comment. "# a b #" is a form with its edges.
_PREAMBLE = re.compile(r"sep=.?|```\w*|#+ .*[^\W\d]{3}.*")
_TOTAL = re.compile("(grand)?(total|sum)s?")

T = TypeVar("T")


class Unrecognised(InvalidInput):
    """The table is not of the kind that was looked for, as opposed to being a faulty one."""


class Row(NamedTuple):
    line: int
    end: int
    """The offset in the text at which the next row starts."""
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if 0 <= column < len(self.cells) else ""

    def roles(self, chosen: Mapping[int, Role], beyond: Role = Role.EMPTY) -> list[Role]:
        """For reading just these columns under this header. `beyond` is for those past its end."""
        width = max(len(self.cells), max(chosen) + 1)
        return [*(chosen.get(column, Role.IGNORED) for column in range(width)), beyond]

    @property
    def indent(self) -> int:
        """The column of the first cell that is not blank."""
        return next(column for column, cell in enumerate(self.cells) if cell)


@dataclass(frozen=True)
class Table:
    source: Source
    sheet_name: str | None
    sheet: _core.Sheet
    separator: str
    head: list[Row]
    """The first rows that are not blank, after any comments."""
    start: int
    """The offset at which they start."""

    @classmethod
    def split(cls, source: Source, sheet_name: str | None, text: bytes, separator: str) -> Self:
        decimal = DECIMAL_MARKS[source.decimal]
        sheet = _core.Sheet(text, separator, decimal, names_cells=sheet_name is not None)
        head, start = [Row(*row) for row in sheet.rows(HEAD_ROWS)], 0
        while head and len(head[0].cells) == 1 and _PREAMBLE.fullmatch(head[0].cells[0][:1000]):
            start = head.pop(0).end
        if sheet_name is None and _has_row_names(head):
            head[0].cells.insert(0, "")
        return cls(source, sheet_name, sheet, separator, head, start)

    def rows(self) -> list[Row]:
        """All the rows, for tables that are small by nature."""
        rows = (Row(*row) for row in self.sheet.rows() if row[1] > self.start)
        return [*self.head, *islice(rows, len(self.head), None)]

    def below(self, row: Row) -> list[Row]:
        return [other for other in self.head if other.line > row.line]

    def no_header(self, first: Row) -> Row:
        """What stands for the header of a table that has none, and starts with this row."""
        return Row(0, max([self.start, *(it.end for it in self.head if it.end < first.end)]), [])

    def rewritten(self, rows: Iterable[tuple[int, list[str]]]) -> Self:
        """The table with other cells on its lines."""
        text, reached = [], 1
        for line, cells in rows:
            quoted = ('"{}"'.format(" ".join(c.replace('"', '""').splitlines())) for c in cells)
            text += ["\n" * (line - reached), "\t".join(quoted)]
            reached = line
        return self.split(self.source, self.sheet_name, "".join(text).encode(), "\t")

    def fault(self, line: int, column: int, cause: str) -> InvalidInput:
        return InvalidInput(f"{self.sheet.place(line, column)}: {cause}")


def is_number(cell: str) -> bool:
    return _core.cell_number(cell) is not None


def _has_row_names(rows: list[Row]) -> bool:
    """R's `write.table` starts each row with its name or number, which has no heading."""
    header, *body = [row.cells for row in rows] or [[]]
    if len(header) < 2 or len(body) < 2 or not all(header) or any(map(is_number, header)):
        return False
    is_numbered = all(cells[0].isdecimal() for cells in body)
    is_matrix = all(is_number(it) for cells in body for it in cells[1:])
    is_named = is_numbered or (is_matrix and fold(header[0]) not in ROLE_OF)
    is_longer = all(len(cells) == len(header) + 1 for cells in body)
    return is_longer and is_named and len({cells[0] for cells in body}) == len(body)


def drop_totals(
    lines: list[int],
    inputs: list[str],
    counts: Sequence[list[float]],
    outputs: list[str] | None = None,
    others: Sequence[list[Any]] = (),
) -> list[str]:
    """Takes out a row whose numbers are the sums of the others, in whatever language it is
    labelled. Small numbers often add up by chance, so they need further evidence. Gives notes."""
    sums = list(map(sum, counts))
    if not any(sums):
        return []
    largest = counts[sums.index(max(sums))]
    for row in (len(lines) - 1, largest.index(max(largest))):
        if not all(math.isclose(2 * own[row], it) for own, it in zip(counts, sums, strict=True)):
            continue
        totals, label = [own[row] for own in counts if own[row]], inputs[row]
        terms = sum(len(own) - own.count(0) for own in counts) - len(totals)
        fewest = 4 if len(totals) > 1 else 3 if row == len(lines) - 1 else 10
        is_sure = not label or (terms >= fewest and math.prod(totals) >= 20)
        if outputs:
            is_sure = outputs[row] in ("", "-") or (is_sure and outputs[row] == label)
        is_called_so = _TOTAL.fullmatch(fold(label))
        if is_called_so or (is_sure and (not label or inputs.count(label) == 1)):
            note = f"Left out line {lines[row]}, whose numbers are the sums of the others."
            columns: list[list[Any]] = [lines, inputs, *counts, *filter(None, [outputs]), *others]
            for column in columns:
                del column[row]
            return [] if is_called_so else [note]
    return []


def read_table(source: Source, reader: Callable[[Table], T]) -> T:
    """What `reader` makes of the file's table, or of the one sheet that it recognises."""
    with at(source.name):
        tables = [table for table in _tables(source) if table.head]
        if not tables:
            raise InvalidInput("it is empty")
        tables = [t for t in tables if not (t.sheet_name or "").startswith(FURTHER_SHEET)] or tables
        # A sheet with one column, beside wider ones, is a page of notes.
        tables = [t for t in tables if any(len(row.cells) > 1 for row in t.head)] or tables
        outcomes = {table.sheet_name: _attempt(table, reader) for table in tables}
        found = [name for name, made in outcomes.items() if not isinstance(made, Unrecognised)]
        if len(found) > 1:
            raise InvalidInput(f"several sheets hold tables; choose with --sheet: {_list(found)}")
        outcome = outcomes[(found or list(outcomes))[0]]
        if isinstance(outcome, InvalidInput):
            raise outcome
        return outcome


def _attempt(table: Table, reader: Callable[[Table], T]) -> T | InvalidInput:
    try:
        with at(f"sheet '{table.sheet_name}'") if table.sheet_name else nullcontext():
            return reader(table)
    except InvalidInput as error:
        return error


def _tables(source: Source) -> list[Table]:
    # A place may come as a spreadsheet writes it: 'Sheet 1'!B4:I48.
    in_range, _, cells = (source.range or "").rpartition("!")
    chosen = source.sheet or in_range.strip("'")
    if source.is_workbook:
        sheets = source.sheets
        if chosen and chosen not in sheets and "!" in chosen:
            chosen, _, cells = chosen.rpartition("!")
        names = [name for name in sheets if not chosen or name.casefold() == chosen.casefold()]
        if chosen and not names:
            raise InvalidInput(f"no sheet is named '{chosen:.60}'; there are {_list(sheets)}")
        tables = [Table.split(source, name, sheets[name], "\t") for name in names]
    elif chosen:
        raise InvalidInput("it is text, not a workbook, so it has no sheets")
    else:
        refuse_other_dialects(source.utf8[:4096])
        text = source.utf8
        # The closing fence of a table that was copied from a README or a chat.
        if text[-10:].rstrip().endswith((b"\n```", b"\r```")):
            text = text.rstrip()[:-3]
        # By default, R's `write.table` puts spaces between its cells, and quotes round its text.
        if re.match(rb'"[^"\n]*"( "[^"\n]*")+\r?\n', text[:_SAMPLE_BYTES]):
            text = re.sub(rb'("[^"\n]*")| ', lambda match: match[1] or b"\t", text)
        tables = [Table.split(source, None, text, _separator(text))]
        if exports.is_ibex(text[:_SAMPLE_BYTES]):
            body = re.sub(rb'(?<![^\r\n])"?#[^\r\n]*', b"", text[:_SAMPLE_BYTES])
            rows = Table.split(source, None, text, _separator(body)).sheet.rows()
            tables = [tables[0].rewritten(exports.ibex_rows([(it[0], it[2]) for it in rows]))]
    return [_crop(table, cells) if cells else _as_long(table) for table in tables]


def _as_long(table: Table) -> Table:
    if (start := exports.qualtrics_start([row.cells for row in table.head])) is None:
        return table
    rows = exports.qualtrics_rows([row.cells for row in table.rows()[start:]])
    return table.rewritten(enumerate(rows, 1))


def _crop(table: Table, cells: str) -> Table:
    """Blank what lies outside a range, so that places in messages stay the file's own."""
    corner = r"([A-Z]{1,3})(\d{0,9})"
    match = re.fullmatch(f"{corner}:{corner}", cells.upper().replace("$", "").strip())
    if not match:
        raise InvalidInput(f"range: '{cells:.60}' is not a range of cells, such as B4:I48")
    left, right = (
        sum(26**place * (ord(letter) - 64) for place, letter in enumerate(reversed(letters)))
        for letters in (match[1], match[3])
    )
    lines = range(int(match[2] or 1), int(match[4] or 10**9) + 1)
    rows = [row for row in table.rows() if row.line in lines and len(row.cells) >= left]
    return table.rewritten((r.line, [""] * (left - 1) + r.cells[left - 1 : right]) for r in rows)


def _separator(text: bytes) -> str:
    """The separator that splits the most rows.

    Labels and numbers often hold commas, seldom semicolons and never tabs, so close calls go to
    the rarer character.
    """
    head = islice(filter(bytes.strip, text[:_SAMPLE_BYTES].splitlines()), HEAD_ROWS)
    lines = [re.sub(rb'"(?<![^\t;,]")[^"]*"', b"_", line) for line in head]
    counts = {mark: sum(mark.encode() in line for line in lines) for mark in "\t;,"}
    return next(mark for mark, count in counts.items() if count * 1.5 >= max(counts.values()))


def _list(names: Iterable[str | None]) -> str:
    return ", ".join(f"'{name}'" for name in names)
