"""OTSoft files, and CSV or TSV with one header row."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from wugd import _core
from wugd._core import Tableaux
from wugd.errors import InvalidInput
from wugd.formats.layout import find_layout
from wugd.formats.source import Source
from wugd.formats.table import Table


class Needs(NamedTuple):
    hidden: bool
    multiplicity: bool
    signs: bool
    """No mark is positive, so under one header row −1 would be read as a violation."""
    quotes: bool

    @classmethod
    def of(cls, tableaux: Tableaux) -> "Needs":
        return cls(*_core.file_needs(tableaux))

    @property
    def headings(self) -> list[str]:
        hidden, multiplicity = ["Hidden"] * self.hidden, ["Multiplicity"] * self.multiplicity
        return ["Input", "Output", *hidden, "Frequency", *multiplicity]


def write_tableaux(tableaux: Tableaux, format: Literal["otsoft", "csv", "tsv"]) -> bytes:
    needs, is_otsoft = Needs.of(tableaux), format == "otsoft"
    if is_otsoft and (needs.hidden or needs.multiplicity or not tableaux.constraints):
        raise InvalidInput(
            "OTSoft's format needs constraints, and has no place for hidden structure or "
            "multiplicity; write CSV or TSV"
        )
    separator, quotes = "," if format == "csv" else "\t", needs.quotes or not is_otsoft
    blanks = [""] * len(needs.headings)
    header = [[*(blanks if is_otsoft else needs.headings), *tableaux.constraints]]
    if is_otsoft or needs.signs:
        header.append([*blanks, *tableaux.short_names])
    text = _core.join_columns(list(zip(*header, strict=True)), separator, quotes)
    text += _core.join_tableaux(tableaux, separator, quotes, not is_otsoft)

    layout = find_layout(Table.split(Source(b""), None, text, separator))
    found = len(layout.constraints) if layout else 0
    if found != len(tableaux.constraints):
        kept = {name for name, _ in layout.constraints} if layout else set()
        lost = next(name for name in tableaux.constraints if name not in kept)
        raise InvalidInput(
            f"a column headed '{lost:.60}' would not be read back as a constraint; rename it, or "
            "write JSON"
        )
    return text


def write_table(columns: Mapping[str, Sequence[str] | Sequence[float]], separator: str) -> bytes:
    cells: list[list[Any]] = [
        list(map(str, column) if column and isinstance(column[0], str) else column)
        for column in columns.values()
    ]
    header = [[heading] for heading in columns]
    return _core.join_columns(header, separator, True) + _core.join_columns(cells, separator, True)
