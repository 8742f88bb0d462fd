"""A result's tables as a file: whole for programs, and rounded for a paper."""

from collections.abc import Sequence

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


def further_tables(tables: Sequence[Table], format: writing.Format) -> list[writing.Columns]:
    return [_columns(table, format) for table in tables if table.data()]


def _columns(table: Table, format: writing.Format) -> writing.Columns:
    if format not in writing.TYPESET or not table.shown:
        return table.data()
    return {
        heading: list(map(Numeral if is_numeric else str, column))
        for heading, column, is_numeric in zip(*table.grid(), strict=True)
    }
