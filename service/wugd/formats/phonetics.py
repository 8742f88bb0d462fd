"""Tables of phonetic facts: each sound's cues, and maps of difficulty."""

from itertools import repeat
from typing import Any

from wugd.errors import InvalidInput
from wugd.formats.columns import Columns
from wugd.formats.headings import HEADINGS, Role, fold
from wugd.formats.labels import one_spelling
from wugd.formats.source import Source
from wugd.formats.table import Row, Table, Unrecognised, drop_totals, is_number, read_table

_LABELS = ("segment", "context", "group")
_CUES = ("prototype", "mean")
_NUMBERS = ("spread", "frequency")


def read_sounds(source: Source) -> dict[int, dict[str, Any]]:
    """By line, a sound's fields. Each cue has a column whose heading starts with its field."""
    return read_table(source, _sounds)


def _sounds(table: Table) -> dict[int, dict[str, Any]]:
    header = next((row for row in table.head if "segment" in map(fold, row.cells)), None)
    if header is None:
        raise Unrecognised("it needs a header, with the columns segment and prototype")
    fields: dict[int, str] = {}
    for column, heading in enumerate(map(fold, header.cells)):
        field = next((it for it in _CUES if heading.startswith(it)), heading)
        if field in _CUES or (field in _LABELS + _NUMBERS and field not in fields.values()):
            fields[column] = field
        elif heading and heading not in HEADINGS["notes"]:
            known = ", ".join(_LABELS + _CUES + _NUMBERS)
            raise table.fault(header.line, column, f"the columns are {known}, each once")
    roles = {k: Role.INPUT if field in _LABELS else Role.NUMBER for k, field in fields.items()}
    lines, labels, numbers = _columns(table, header, roles)
    served = {it: [k for k in fields if fields[k] == it] for it in fields.values()}
    Columns(table, header).report(served)
    columns = sorted(fields, key=lambda column: roles[column] == Role.NUMBER)
    sounds: dict[int, dict[str, Any]] = {line: {} for line in lines}
    read: list[list[Any]] = [*labels, *numbers]
    for column, cells in zip(columns, read, strict=True):
        for sound, cell in zip(sounds.values(), cells, strict=True):
            if cell is not None and fields[column] in _CUES:
                sound.setdefault(fields[column], []).append(cell)
            elif cell not in (None, ""):
                sound[fields[column]] = cell
    return sounds


def read_difficulty(source: Source) -> dict[tuple[str, ...], float]:
    """Columns of labels, and then one of numbers or else several, whose headings are labels too."""
    return read_table(source, _difficulty)


def _difficulty(table: Table) -> dict[tuple[str, ...], float]:
    header = _header_of_map(table)
    headings, rows = list(map(fold, header.cells)), table.below(header)
    filled = sorted({k for row in rows for k, cell in enumerate(row.cells) if cell})
    filled = [k for k in filled if fold(header.cell(k)) not in HEADINGS["notes"]]
    if "difficulty" in headings:
        numeric = [headings.index("difficulty")]
    else:
        numeric = [k for k in filled if any(is_number(row.cell(k)) for row in rows)]
        # Labels may be numbers too, as those of tones are.
        numeric = numeric[numeric == filled :]
    labelled = [k for k in filled if k not in numeric]
    if not numeric or not labelled or (len(numeric) > 1 and not all(map(header.cell, numeric))):
        raise InvalidInput("it needs a header, with `difficulty` or a label above each number")
    roles = dict.fromkeys(labelled, Role.INPUT) | dict.fromkeys(numeric, Role.NUMBER)
    lines, labels, numbers = _columns(table, header, roles)
    Columns(table, header).report({"labels": labelled, "difficulty": numeric})
    found: dict[tuple[str, ...], float] = {}
    for row, line in enumerate(lines):
        own = [column[row] for column in labels]
        if "" in own:
            raise table.fault(line, labelled[own.index("")], "this row has no label")
        for column, values in zip(numeric, numbers, strict=True):
            cell = (*own, *(header.cell(column).split() if len(numeric) > 1 else ()))
            if cell in found or len(cell) != len(next(iter(found), cell)):
                cause = "is listed twice" if cell in found else "differs in its number of values"
                raise table.fault(line, column, f"'{' '.join(cell):.60}' {cause}")
            if (value := values[row]) is not None:
                found[cell] = value
    return found


def _header_of_map(table: Table) -> Row:
    """It has no cells if there is none."""
    header = Row(0, table.start, [])
    for row in table.head:
        if sum(map(bool, row.cells)) < 2:
            header = header._replace(line=row.line, end=row.end)
        elif any(map(is_number, row.cells)):
            return header
        elif "difficulty" in map(fold, row.cells):
            return row
        else:
            header = row
    raise Unrecognised("a map of difficulty has labels, and then numbers")


def _columns(
    table: Table, header: Row, roles: dict[int, Role]
) -> tuple[list[int], list[list[str]], list[list[float | None]]]:
    """Without a row of totals, and with one spelling for each word."""
    lines, labels, numbers = table.sheet.columns(header.end, header.roles(roles), header.cells)
    counts = [[it or 0.0 for it in column] for column in numbers if column and column[-1]]
    drop_totals(lines, labels[0], counts, None, [*labels[1:], *numbers])
    return lines, [list(one_spelling(column, repeat(1), [])) for column in labels], numbers
