"""What a result's presentation is made of."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any, NamedTuple, TypeAlias

from wugd.messages import Message
from wugd.presentation.cells import Numeral, cell

Row: TypeAlias = Mapping[str, Any]
Column: TypeAlias = str | tuple[str, Callable[[Any], object]] | Callable[[Row], object]
"""A row's key; a key with what shows its value; or a function of the whole row."""
Shown: TypeAlias = dict[str, Column]
"""By heading."""
Data: TypeAlias = dict[str, list[Any]]


class Grid(NamedTuple):
    """A table as people read it."""

    header: list[str]
    columns: list[list[str]]
    numeric: list[bool]

    @property
    def rows(self) -> Iterator[tuple[str, ...]]:
        return zip(*self.columns, strict=True)


@dataclass
class Table:
    """Data frames, CSV and workbooks get its records whole, and people the columns in `shown`.

    A key that starts with _ is for `shown` alone, and so is a record with no other keys. A column
    with nothing in it is left out.
    """

    title: str
    records: Iterable[Row | Message]
    shown: Mapping[str, Column] | Sequence[tuple[str, Column]] = ()
    """By heading. With none, the table is only for files and frames."""
    is_main: bool = False
    """Whether it stands for the result in a file or a frame. By default the first table does."""
    quick_data: Callable[[], Data] | None = None
    """The same as `data` gives, without reading `records`."""
    spread: Sequence[str] = ()
    """Names for the items of each record's `violations`, which become columns of its data."""
    keeps_blanks: bool = False
    """Whether a file has a column of numbers even if it is empty, for programs that read it."""

    @cached_property
    def rows(self) -> list[Row]:
        return [vars(it) if isinstance(it, Message) else it for it in self.records]

    def data(self) -> Data:
        if self.quick_data and any((columns := self.quick_data()).values()):
            return columns
        rows = [row for row in self.rows if not all(key.startswith("_") for key in row)]
        keys = dict.fromkeys(key for row in rows for key in row if not key.startswith("_"))
        columns = {key: _filled([row.get(key) for row in rows], self.keeps_blanks) for key in keys}
        if self.spread and columns.pop("violations", None) is not None:
            lists = zip(*(row["violations"] for row in rows), strict=True)
            for name, values in zip(self.spread, lists, strict=True):
                columns[f"{name} (constraint)" if columns.get(name) else name] = list(values)
        return {key: values for key, values in columns.items() if values}

    def grid(self, most: int | None = None) -> Grid:
        rows, grid = self.rows[:most], Grid([], [], [])
        for heading, column in (
            self.shown.items() if isinstance(self.shown, Mapping) else self.shown
        ):
            cells = list(map(cell, _values(column, rows)))
            if any(cells) or not rows:
                grid.header.append(heading)
                grid.columns.append(cells)
                grid.numeric.append(any(isinstance(it, Numeral) for it in cells))
        return grid


def _values(column: Column, rows: list[Row]) -> Iterable[object]:
    if isinstance(column, str):
        return (row.get(column) for row in rows)
    if isinstance(column, tuple):
        key, show = column
        return (None if (value := row.get(key)) is None else show(value) for row in rows)
    return map(column, rows)


def _filled(column: list[Any], keeps_blanks: bool) -> list[Any]:
    """With blanks of the column's own type in its gaps. Empty unless it has plain values."""
    first = next((it for it in column if it not in (None, [])), None)
    if keeps_blanks and all(it is None for it in column):
        return [nan] * len(column)
    if isinstance(first, list) and isinstance(first[0], str):
        return [", ".join(it or []) for it in column]
    if not isinstance(first, str | int | float):
        return []
    blank = "" if isinstance(first, str) else nan
    return [blank if it is None else it for it in column]


class Facts(dict[str, object]):
    """Single values, by their labels. Those that are None or empty are left out."""

    def cells(self) -> dict[str, str]:
        return {label: text for label, value in self.items() if (text := cell(value))}


class Origin(Facts):
    """The data and the settings. A terminal leaves them out, since its command shows them."""


class Text(NamedTuple):
    """Paragraphs or, if `is_verbatim`, lines to copy or to pipe."""

    text: str
    is_verbatim: bool = False


Part: TypeAlias = Table | Facts | Text
Parts: TypeAlias = Iterator[Part]
