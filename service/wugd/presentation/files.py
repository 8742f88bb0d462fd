"""A result's tables as a file: whole for programs, and rounded for a paper."""

from collections.abc import Sequence
from math import isnan, nan

from wugd.errors import InvalidInput
from wugd.formats import writing
from wugd.presentation.cells import Numeral
from wugd.presentation.parts import Table
from wugd.presentation.result import BaseResult


def table_file(result: BaseResult, format: writing.Format, title: str | None = None) -> bytes:
    """The table with this title, or else the main one and, where there is room, the others."""
    main = result.table(title)
    if not main.data():
        raise InvalidInput("this result holds no table; write it as JSON")
    has_room = title is None and format not in ("csv", "tsv", "otsoft")
    others = [it for it in result.tables()[1:] if has_room and (it.shown or format == "xlsx")]
    return writing.write_table(_columns(main, format), format, further_tables(others, format))


def shown_table_file(table: Table, format: writing.Format) -> bytes:
    """Every digit of a table's data, with the numbers that are worked out only to be shown."""
    columns = dict(table.data())
    if not columns or format in writing.TYPESET:
        return writing.write_table(_as_shown(table), format)
    rows = [row for row in table.rows if not all(key.startswith("_") for key in row)]
    for column in dict(table.shown).values():
        key = column[0] if isinstance(column, tuple) else column
        if isinstance(key, str) and key.startswith("_") and key[1:] not in columns:
            values = [row.get(key, nan) for row in rows]
            if any(isinstance(it, float) and not isnan(it) for it in values):
                columns[key[1:]] = [nan if it is None else it for it in values]
    return writing.write_table(columns, format)


def further_tables(tables: Sequence[Table], format: writing.Format) -> list[writing.Columns]:
    return [_columns(table, format) for table in tables if table.data()]


def _columns(table: Table, format: writing.Format) -> writing.Columns:
    if format not in writing.TYPESET or not table.shown:
        return table.data()
    return _as_shown(table)


def _as_shown(table: Table) -> writing.Columns:
    return {
        heading: list(map(Numeral if is_numeric else str, column))
        for heading, column, is_numeric in zip(*table.grid(), strict=True)
    }
