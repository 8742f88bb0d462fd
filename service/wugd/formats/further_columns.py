"""The further columns of a table of responses: participants, other groupings and covariates."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from wugd._core import Sheet
from wugd.formats.columns import Columns, find_header
from wugd.formats.headings import Role, fold
from wugd.formats.source import Source
from wugd.formats.table import DECIMAL_MARKS, Table, read_table

_ROLES = ("input", "choice", "rating", "frequency", "participant")


class Column(NamedTuple):
    heading: str
    cells: list[str]


def read_further(
    source: Source, lines: Sequence[int], names: Collection[str], optional: Collection[str]
) -> dict[str, Column]:
    """The cells on these lines, for each name that is a heading, a number or `participant`."""

    def read(table: Table) -> dict[str, Column]:
        found, columns = _header(table), {}
        for name in names:
            own = found.every(name) if name == "participant" else fold(name) in found.folded
            if own or name not in optional:
                columns[name] = found.headed(name, "column")
        if not columns:
            return {}
        # A row with an input is never passed over as blank, so few rows are missing.
        numbers, cells = found.labels({*columns.values(), *found.every("input")[:1]})
        roles = {"participant": [k for name, k in columns.items() if name == "participant"]}
        roles["term"] = [k for k in columns.values() if k not in roles["participant"]]
        found.report(roles, adding=True)
        if numbers != lines:
            row_of = {line: row for row, line in enumerate(numbers)}
            rows = [row_of.get(line, len(numbers)) for line in lines]
            cells = {k: list(map([*own, ""].__getitem__, rows)) for k, own in cells.items()}
        return {name: Column(found.name(k), cells[k]) for name, k in columns.items()}

    return read_table(source, read)


def numbers_in(cells: Sequence[str], decimal: str | None) -> list[float]:
    """Cells that are all numbers. They are read together, which settles their decimal mark."""
    text = "\n".join(f"x\t{cell}" for cell in cells).encode()
    sheet = Sheet(text, "\t", DECIMAL_MARKS[decimal])
    _, _, (numbers,) = sheet.columns(0, [Role.INPUT, Role.NUMBER, Role.EMPTY], [])
    return [number or 0.0 for number in numbers]


def _header(table: Table) -> Columns:
    return find_header(table, {}, *_ROLES)
