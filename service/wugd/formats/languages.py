"""A word list that holds several languages, told apart by a column headed `language`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from wugd.formats.columns import Columns, headers
from wugd.formats.source import Source
from wugd.formats.table import Table, Unrecognised, read_table
from wugd.formats.words import WordList, read_words

T = TypeVar("T")


def read_languages(
    source: Source, allomorphs: Sequence[Sequence[str]]
) -> tuple[dict[str, WordList], list[str]]:
    """Each language's words, in the file's order, and the notes. Without that column, none."""
    try:
        read_table(source, _header)
    except Unrecognised:
        return {}, []
    words, names = read_words(source, allomorphs), read_table(source, _names_by_line)
    rows: dict[str, list[int]] = {}
    for row, line in enumerate(words.lines):
        rows.setdefault(names[line], []).append(row)
    return {name: _select(words, own) for name, own in rows.items()}, words.notes


def _header(table: Table) -> Columns:
    found = next((it for it in islice(headers(table), 2) if it.every("language")), None)
    if found is None or found.width < 2:
        raise Unrecognised("no column is headed 'language'")
    return found


def _names_by_line(table: Table) -> dict[int, str]:
    """A blank cell repeats the name above it."""
    found = _header(table)
    header, column = found.header, found.every("language")[0]
    names, name = {}, ""
    for row in table.rows():
        if row.line > header.line:
            if not (name := row.cell(column) or name):
                raise table.fault(row.line, column, "the first row names no language")
            names[row.line] = name
    found.report({"language": [column]}, adding=True)
    return names


def _select(words: WordList, rows: list[int]) -> WordList:
    def own(column: list[T]) -> list[T]:
        return [column[row] for row in rows]

    if trials := words.trials:
        kept = set(rows)
        trials = replace(
            trials.keeping([row in kept for row in range(len(trials.lines))]), notes=[]
        )
    return WordList(
        words.name,
        own(words.lines),
        own(words.inputs),
        words.outputs and own(words.outputs),
        words.frequencies and own(words.frequencies),
        words.counts and {form: own(counts) for form, counts in words.counts.items()},
        trials=trials,
    )
