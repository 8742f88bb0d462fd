"""Tableaux laid out as on paper, where an input heads its own block of candidates."""

import re

from wugd.formats.layout import is_mark
from wugd.formats.table import Row, Table, is_number

_HAND = re.compile(r"[☞👉→➔⇒>]|[-=]>")
# It may follow the candidate's letter, as in "a. ☞ ta". An arrow needs a space after it.
_LEADING_HAND = re.compile(rf"^(\w[.)] *)?(?:[☞👉]\ufe0f? *|(?:{_HAND.pattern}) +)")


def as_named_columns(table: Table) -> Table | None:
    """The table with a column of inputs added on the right, if it is drawn in blocks."""
    for header in table.head:
        if _opens_block(header):
            return _rewrite(table, header, header.indent)
        # The names may stand alone, above the first input's row.
        below = table.below(header)[:1]
        if below and below[0].indent == header.indent - 1 and _is_input(below[0]):
            if all(map(is_number, below[0].cells[header.indent :])):
                return _rewrite(table, header, below[0].indent)
            return None
    return None


def _is_input(row: Row) -> bool:
    label = row.cells[row.indent]
    return len(label) > 1 and label[0] == label[-1] == "/"


def _opens_block(row: Row) -> bool:
    """An input, perhaps an empty cell above the winner's flag, and then names."""
    rest = row.cells[row.indent + 1 :]
    names = rest[1:] if rest and not rest[0] else rest
    return _is_input(row) and bool(names) and not any(map(is_mark, names))


def _rewrite(table: Table, header: Row, first: int) -> Table:
    width, names = len(header.cells), header.cells[first + 1 :]
    has_flags = not names[0]
    headings = ["output", "frequency", *names[1:]] if has_flags else ["output", *names]
    added = ["input"] if has_flags else ["input", "frequency"]
    rows = [(header.line, [*[""] * first, *headings, *added])]
    label = header.cell(first)
    for row in table.rows():
        rest = row.cells[first + 1 :]
        if row.line <= header.line:
            continue
        if rest == names or (_is_input(row) and not header.cell(first)):
            label = row.cell(first)
            if len(rows) == 1 and rest != names:
                rows.append((row.line, [*[""] * (first + 1), *rest]))
        elif _opens_block(row):
            cause = f"each tableau needs the constraints of line {header.line}, in that order"
            raise table.fault(row.line, first + 1, cause)
        elif len(row.cells) > width:
            raise table.fault(row.line, len(row.cells) - 1, "this cell is under no constraint")
        elif row.cell(first) or len(rows) == 1 or not _is_ranking(row, first):
            rows.append((row.line, _candidate(row, first, width, label, has_flags)))
            label = label if not row.cell(first) else ""
    return table.rewritten(rows)


def _is_ranking(row: Row, first: int) -> bool:
    return all(map(is_number, row.cells[first + 2 :])) and not row.cell(first + 1)


def _candidate(row: Row, first: int, width: int, label: str, has_flags: bool) -> list[str]:
    cells = [row.cell(column) for column in range(width)]
    if not cells[first]:
        return cells
    # A hand points at the winner from before its label, or from a cell on either side.
    beside = [first - 1, first + 1] if has_flags else [first - 1]
    cells[first], hands = _LEADING_HAND.subn(r"\1", cells[first])
    wins = hands or any(_HAND.fullmatch(row.cell(k)) for k in beside)
    if not has_flags:
        return [*cells, label, "1" if wins else ""]
    if wins:
        cells[first + 1] = "1"
    return [*cells, label]
