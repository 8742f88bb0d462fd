"""Workbooks in which harmonies and probabilities follow the weights as they are edited."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

from xlsxwriter import Workbook

from wugd._core import Tableaux, column_letters
from wugd.errors import TooLarge
from wugd.formats.table import FURTHER_SHEET
from wugd.formats.writing import delimited
from wugd.formats.writing.scored import Candidate, Scoring, candidates, exact

_Columns = Mapping[str, Sequence[str] | Sequence[float]]


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return exact(self)


class _Sheet:
    def __init__(self, book: Any) -> None:
        count = len(book.worksheets())
        self.cells = book.add_worksheet(f"{FURTHER_SHEET}{count + 1}" if count else "wugd")
        # Formatted as text, a label such as -nak stays text when it is edited, too.
        self.text = book.add_format({"num_format": "@"})
        self.heading = book.add_format({"num_format": "@", "bold": True})

    def write(self, row: int, values: Sequence[str | float], is_heading: bool = False) -> None:
        for column, value in enumerate(values):
            if not isinstance(value, str):
                failed = not math.isnan(value) and self.cells.write_number(
                    row, column, _Exact(value)
                )
            else:
                style = self.heading if is_heading else self.text
                failed = value and self.cells.write_string(row, column, value, style)
            if failed:
                raise TooLarge(
                    "a sheet holds 1,048,576 rows, 16,384 columns and 32,767 letters a cell"
                )


def _workbook(file: io.BytesIO) -> Any:
    return Workbook(file, {"in_memory": True})


def write_tables(tables: Sequence[_Columns]) -> bytes:
    with _workbook(file := io.BytesIO()) as book:
        _add_tables(book, tables)
    return file.getvalue()


def _add_tables(book: Any, tables: Sequence[_Columns]) -> None:
    """A sheet for each."""
    for columns in tables:
        sheet = _Sheet(book)
        sheet.write(0, list(columns), is_heading=True)
        for row, values in enumerate(zip(*columns.values(), strict=True), 1):
            sheet.write(row, values)
        sheet.cells.autofit()


def write_tableaux(tableaux: Tableaux, scoring: Scoring, further: Sequence[_Columns]) -> bytes:
    # A sheet is read back as this text would be, so it has the same faults.
    delimited.write_tableaux(tableaux, "tsv")
    needs, names = delimited.Needs.of(tableaux), tableaux.constraints
    is_weighted = scoring.weights is not None and scoring.framework != "ot"
    weights = scoring.weights if scoring.weights and is_weighted else [0.0] * len(names)
    blanks = [""] * len(needs.headings)
    header: list[list[Any]] = [[*needs.headings, *names, "", "Harmony", "eHarmony", "Probability"]]
    if needs.signs or tableaux.short_names != names:
        header.append([*blanks, *tableaux.short_names])
    header.append(["", "Weight", *blanks[2:], *weights])

    with _workbook(file := io.BytesIO()) as book:
        sheet = _Sheet(book)
        for line, cells in enumerate(header):
            sheet.write(line, cells, is_heading=True)
        marks = range(len(blanks), len(blanks) + len(names))
        formulas = _Formulas(sheet, len(header), marks, needs.multiplicity, scoring.temperature)
        top = len(header)
        for label, rows in candidates(tableaux, weights, scoring.temperature):
            for position, row in enumerate(rows):
                labels = ["" if position else label or "∅", row.output or "∅"]
                hidden, multiplicity = (
                    [row.parse] * needs.hidden,
                    [row.multiplicity] * needs.multiplicity,
                )
                counts = [count or "" for count in row.marks]
                sheet.write(
                    top + position, [*labels, *hidden, row.frequency, *multiplicity, *counts]
                )
            formulas.write(top, rows)
            top += len(rows)
        sheet.cells.freeze_panes(len(header), 2)
        sheet.cells.autofit()
        _add_tables(book, further)
    return file.getvalue()


class _Formulas:
    """The three columns to the right of the marks, with their values for readers that do not
    calculate."""

    def __init__(
        self, sheet: _Sheet, weights_row: int, marks: range, multiplied: bool, temperature: float
    ) -> None:
        self.cells, self.column, self.temperature = sheet.cells, marks.stop + 1, temperature
        self.first, self.last = (
            column_letters(marks.start),
            column_letters(max(marks.start, marks.stop - 1)),
        )
        self.weights = f"${self.first}${weights_row}:${self.last}${weights_row}"
        self.multiplicity = column_letters(marks.start - 1) if multiplied else None

    def write(self, top: int, rows: list[Candidate]) -> None:
        h, e = column_letters(self.column), column_letters(self.column + 1)
        first, last = top + 1, top + len(rows)
        best = max(row.harmony for row in rows)
        for line, row in enumerate(rows, first):
            harmony = f"=-SUMPRODUCT({self.weights},{self.first}{line}:{self.last}{line})"
            # Shifted by the best harmony, large weights cannot leave every candidate at 0.
            shifted = f"{h}{line}-MAX({h}${first}:{h}${last})"
            if self.temperature != 1:
                shifted = f"({shifted})/{exact(self.temperature)}"
            times = f"{self.multiplicity}{line}*" if self.multiplicity else ""
            odds = row.multiplicity * math.exp((row.harmony - best) / self.temperature)
            own = f"{e}{line}"
            if len(row.parses) > 1:
                own = f"SUM({e}{first + row.parses[0]}:{e}{first + row.parses[-1]})"
            cells = {
                harmony: row.harmony,
                f"={times}EXP({shifted})": odds,
                f"={own}/SUM({e}${first}:{e}${last})": row.probability,
            }
            for column, (formula, value) in enumerate(cells.items(), self.column):
                self.cells.write_formula(line - 1, column, formula, None, value)
