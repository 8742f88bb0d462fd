"""Word lists: inputs for a grammar, with or without what was observed for them."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from wugd.errors import InvalidInput
from wugd.formats.headings import Role, find_roles, fold
from wugd.formats.layout import Layout, find_layout
from wugd.formats.source import Source
from wugd.formats.table import Row, Table, is_number, read_table


@dataclass
class WordList:
    """One item per row. The long layout has `outputs` and `frequencies`, and the wide `counts`.

    A bare list has neither, but has `frequencies` if a count follows its forms.
    """

    name: str
    lines: list[int]
    inputs: list[str]
    outputs: list[str] | None = None
    frequencies: list[float] | None = None
    counts: dict[str, list[float]] | None = None
    """By allomorph, as the grammar spells it."""


def read_words(source: Source, allomorphs: Sequence[Sequence[str]] = ()) -> WordList:
    """`allomorphs` lists those of each morpheme in the grammar; they may head columns of counts."""
    if source.distribution:
        raise InvalidInput(
            f"{source.name}: a distribution goes with tableaux, not with a word list"
        )

    def read(table: Table) -> WordList:
        words = _read_wide(source.name, table, allomorphs) or _read_long(source.name, table)
        if not words.inputs:
            raise InvalidInput("it has a header but no words")
        return words

    return read_table(source, read)


def _read_wide(name: str, table: Table, allomorphs: Sequence[Sequence[str]]) -> WordList | None:
    for header in table.head:
        roles = find_roles(header.cells)
        if Role.OUTPUT in roles.values():
            return None
        if counted := _allomorph_columns(table, header, allomorphs):
            break
    else:
        return None
    below = table.below(header)
    texts = (
        [k for k, cell in enumerate(below[0].cells) if cell and not is_number(cell)]
        if below
        else []
    )
    label = next((k for k, role in roles.items() if role == Role.INPUT), texts[0] if texts else 0)
    chosen = {label: Role.INPUT} | dict.fromkeys(counted, Role.FREQUENCY)
    width = max(len(header.cells), label + 1)
    by_column = [*(chosen.get(column, Role.IGNORED) for column in range(width)), Role.EMPTY]
    lines, (inputs,), numbers = table.sheet.columns(header.end, by_column, header.cells)
    counts = [[count or 0.0 for count in column] for column in numbers]
    if len(inputs) > 1 and _ends_in_totals(inputs, counts):
        _drop_last(lines, inputs, *counts)
    _check_filled(table, lines, inputs, label, "this row has counts but no input")
    by_allomorph = dict(zip((counted[k] for k in sorted(counted)), counts, strict=True))
    return WordList(name, lines, inputs, counts=by_allomorph)


def _allomorph_columns(
    table: Table, header: Row, allomorphs: Sequence[Sequence[str]]
) -> dict[int, str]:
    """The columns that allomorphs head, if this row is such a header."""
    first = table.below(header)[:1]
    if len(header.cells) < 2 or any(map(is_number, header.cells)):
        return {}
    found: dict[int, str] = {}
    for forms in allomorphs:
        columns = {form: _column_of(form, header) for form in forms}
        present = {column: form for form, column in columns.items() if column is not None}
        if len(present) == len(columns):
            found |= present
        elif not found and any(is_number(row.cell(k)) for row in first for k in present):
            missing = ", ".join(f"'{form}'" for form in forms if form not in present.values())
            raise table.fault(
                header.line, min(present), f"there is no column of counts for {missing}"
            )
    return found


def _column_of(allomorph: str, header: Row) -> int | None:
    exact = unicodedata.normalize("NFC", allomorph) or "∅"
    if exact in header.cells:
        return header.cells.index(exact)
    return next(
        (k for k, cell in enumerate(header.cells) if cell and fold(cell) == fold(exact)), None
    )


def _ends_in_totals(inputs: list[str], counts: list[list[float]]) -> bool:
    return fold(inputs[-1]).rstrip("s") in ("total", "sum") and all(
        math.isclose(sum(column[:-1]), column[-1]) for column in counts
    )


def _drop_last(*columns: list[Any]) -> None:
    for column in columns:
        column.pop()


def _read_long(name: str, table: Table) -> WordList:
    layout = find_layout(table) or _plain_layout(table)
    if Role.HIDDEN in layout.roles:
        raise InvalidInput("a word list has no hidden structure; the grammar supplies it")
    roles = [
        Role.IGNORED if role in (Role.MARKS, Role.MULTIPLICITY) else role for role in layout.roles
    ]
    lines, labels, numbers = table.sheet.columns(layout.start, roles, layout.headings)
    label = dict(zip((r for r in roles if r in (Role.INPUT, Role.OUTPUT)), labels, strict=True))
    counted = (r for r in roles if r in (Role.FREQUENCY, Role.TABLEAU_FREQUENCY))
    number = dict(zip(counted, numbers, strict=True))
    inputs, outputs, written = label[Role.INPUT], label.get(Role.OUTPUT), number.get(Role.FREQUENCY)

    if outputs is None:
        _check_filled(table, lines, inputs, roles.index(Role.INPUT), "this row has no form")
        counts = [1.0 if count is None else count for count in written] if written else None
        return WordList(name, lines, inputs, frequencies=counts)
    if written and not outputs[-1] and _ends_in_totals(inputs, [[f or 0.0 for f in written]]):
        _drop_last(lines, *labels, *numbers)
    for row in range(1, len(inputs)):
        inputs[row] = inputs[row] or inputs[row - 1]
    _check_filled(table, lines, inputs, roles.index(Role.INPUT), "the first row has no input")
    _check_filled(table, lines, outputs, roles.index(Role.OUTPUT), "this row has no output")
    if written is not None and not layout.headings and None in written:
        cause = "other rows have a frequency, but this one has none; write 0 or 1"
        raise table.fault(lines[written.index(None)], roles.index(Role.FREQUENCY), cause)
    frequencies = [1.0] * len(lines) if written is None else [f or 0.0 for f in written]
    if totals := number.get(Role.TABLEAU_FREQUENCY):
        _share_out(inputs, frequencies, totals)
    return WordList(name, lines, inputs, outputs, frequencies)


def _plain_layout(table: Table) -> Layout:
    """Inputs and perhaps counts under a heading, or input, output and frequency by position."""
    for header in table.head:
        named = find_roles(header.cells)
        is_first = all(len(row.cells) == 1 for row in table.head if row.line < header.line)
        is_header = header is table.head[0] or len(header.cells) > 1
        if is_first and is_header and Role.INPUT in named.values() and _has_titles(header, named):
            roles = [named.get(column, Role.IGNORED) for column in range(len(header.cells))]
            return Layout("list", header, header.end, [*roles, Role.EMPTY])

    rows, start = table.head, table.start
    if (
        len(rows) > 1
        and len(rows[0].cells) == 1 < len(rows[1].cells)
        and rows[1].line > rows[0].line + 1
    ):
        rows, start = rows[1:], rows[0].end  # A title, set off by an empty line.
    first, header = min(row.indent for row in rows), Row(0, start, [])
    seconds = [row.cell(first + 1) for row in rows[1:] or rows if row.cell(first + 1)]
    roles = [Role.INPUT]
    if seconds:
        roles.append(Role.FREQUENCY if all(map(is_number, seconds)) else Role.OUTPUT)
    if Role.OUTPUT in roles and any(row.cell(first + 2) for row in rows):
        roles.append(Role.FREQUENCY)
    title = rows[0].cell(first + len(roles) - 1)
    if roles[-1] == Role.FREQUENCY and title and not is_number(title):
        header = rows[0]
    if roles == [Role.INPUT, Role.FREQUENCY] and any(row.cell(first + 2) for row in rows):
        cause = "columns of counts must be headed by the allomorphs of a morpheme in the grammar"
        raise table.fault(rows[0].line, first + 1, cause)
    beyond = Role.IGNORED if len(roles) == 3 else Role.EMPTY
    return Layout("list", header, header.end, [*[Role.EMPTY] * first, *roles, beyond])


def _has_titles(header: Row, named: dict[int, Role]) -> bool:
    """Whether all the headings are known. 'word' or 'in' could as well be the list's first word."""
    return all(k in named for k, cell in enumerate(header.cells) if cell) and header.cells != ["in"]


def _check_filled(
    table: Table, lines: list[int], cells: list[str], column: int, cause: str
) -> None:
    if "" in cells:
        raise table.fault(lines[cells.index("")], column, cause)


def _share_out(inputs: list[str], frequencies: list[float], totals: list[float | None]) -> None:
    """Scale each input's frequencies to sum to its own."""
    for _, run in groupby(range(len(inputs)), inputs.__getitem__):
        rows = list(run)
        tokens, total = sum(frequencies[row] for row in rows), totals[rows[0]]
        if tokens and total is not None:
            for row in rows:
                frequencies[row] *= total / tokens
