"""Word lists: inputs for a grammar, with or without what was observed for them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from wugd.errors import InvalidInput
from wugd.formats.headings import NOTES, Role, find_roles, fold
from wugd.formats.layout import Layout, find_layout
from wugd.formats.responses import Responses, trials_in
from wugd.formats.source import Source
from wugd.formats.table import MISSING, Row, Table, ends_in_totals, is_number, read_table

# These head a column of inputs, but could as well be the first word of a list.
_WORDS = ("in", "base")
# Beside one of these, a lexicon's column `word` has its spelling, and not its sounds.
_TRANSCRIPTIONS = ("transcription", "pronunciation", "ipa", "phonemes", "segments")
# These head the words of a phonotactic list, but could as well be the first of them.
_FORMS = {"form", "wordform", "onset", "wug", "nonword", "nonce", "nonceword", "stimulus"}
_FORMS |= {f"{heading}s" for heading in _FORMS} | {"stimuli"}
# Under these headings, numbers are plainly no counts.
_NUMBERING = NOTES | {"id", "row", "language", "speaker", "participant", "subject", "trial", "year"}
_NUMBERING |= {"item", "block", "session", "age", "rt", "length", "syllables"}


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
    notes: list[str] = field(default_factory=list)
    trials: Responses | None = None
    """If its outputs are choices, which may be mere affixes: the same rows, with their options."""


@dataclass
class Forms:
    """Words as they are heard, with a count or a label for each."""

    name: str
    lines: list[int]
    forms: list[str]
    counts: list[float] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    @property
    def listed(self) -> tuple[list[str], list[int]]:
        """As the core takes them."""
        return self.forms, self.lines


def read_counted(source: Source) -> Forms:
    """A form a row, and perhaps its count."""
    words = read_table(source, lambda table: _read_words(_transcribed(_headed(table), True), ()))
    if words.outputs is not None:
        raise InvalidInput(
            f"{source.name}: line {words.lines[0]}: only a count may follow a form, not "
            f"'{words.outputs[0]:.60}'. Put spaces between segments, or choose columns with --range"
        )
    counts = words.frequencies or [1.0] * len(words.inputs)
    return Forms(source.name, words.lines, words.inputs, counts)


def read_labelled(source: Source) -> Forms:
    """A form a row, and perhaps a label, which is text even where it looks like a number."""

    def read(table: Table) -> Forms:
        header, rows = _plain_header(table := _transcribed(_headed(table), False))
        headed = [k for k, role in find_roles(header.cells).items() if role == Role.INPUT]
        if header.cells and not headed:
            # Standing above a number does not make a label a title.
            start = max((row.end for row in table.head if row.line < header.line), default=0)
            header, rows = Row(0, max(start, table.start), []), [header, *rows]
        # The UCLA learner's scored words have three rows of headings.
        while rows and rows[0].cells[:2] == header.cells[:2]:
            header, *rows = rows
        if not rows:
            raise InvalidInput("it has a header but no words")
        column = [*headed, min(row.indent for row in rows)][0]
        label = len(header.cells) - 1 if header.cells[-1:] == ["annotation"] else column + 1
        roles = header.roles({column: Role.INPUT, label: Role.INPUT}, Role.IGNORED)
        lines, (forms, labels), _ = table.sheet.columns(header.end, roles, header.cells)
        _check_filled(table, lines, forms, column, "this row has no form")
        return Forms(source.name, lines, forms, labels=labels)

    return read_table(source, read)


def _headed(table: Table) -> Table:
    """With `word` for a heading such as `form`, if the rows under it show that it is no word."""
    header = next((row for row in table.head[:2] if len(row.cells) > 1), table.head[0])
    columns = [k for k, cell in enumerate(header.cells) if fold(cell) in _FORMS]
    is_named = Role.INPUT in find_roles(header.cells).values()
    below = table.below(header)
    if is_named or not (columns and below) or any(map(is_number, header.cells)):
        return table
    column = columns[0]
    is_spaced = any(" " in row.cell(column) for row in below)
    is_titled = header.cell(column + 1) and all(is_number(row.cell(column + 1)) for row in below)
    if not (is_spaced or is_titled):
        return table
    titles = ["word" if k == column else cell for k, cell in enumerate(header.cells)]
    rows = ((row.line, row.cells) for row in table.rows() if row.line > header.line)
    return table.rewritten([(header.line, titles), *rows])


def _transcribed(table: Table, is_counted: bool) -> Table:
    """A lexicon with a column of transcriptions, cut down to those and their counts or labels."""
    for header in table.head[:3]:
        headings, roles = list(map(fold, header.cells)), find_roles(header.cells)
        # `ipa` could be a word, and a column `segments` could hold lengths.
        is_header = roles or {"orthography", "spelling", "transcription"} & {*headings}
        texts = [k for k in range(len(headings)) if not is_number(table.head[-1].cell(k))]
        forms = [k for name in _TRANSCRIPTIONS for k in texts if headings[k] == name]
        if is_header and forms:
            counts = [k for k, role in roles.items() if role == Role.FREQUENCY]
            kept = [forms[0], *(counts if is_counted else [forms[0] + 1])]
            rows = (row for row in table.rows() if row.line > header.line)
            cut = ((row.line, list(map(row.cell, kept))) for row in rows)
            titles = ["word", "count" if is_counted else "label"][: len(kept)]
            return table.rewritten([(header.line, titles), *cut])
    return table


def read_words(source: Source, allomorphs: Sequence[Sequence[str]] = ()) -> WordList:
    """`allomorphs` lists those of each morpheme in the grammar; they may head columns of counts."""
    return read_table(source, lambda table: _read_words(table, allomorphs))


def read_inputs(source: Source, allomorphs: Sequence[Sequence[str]] = ()) -> list[str]:
    """Those of a word list, whatever its numbers may mean."""
    return read_table(source, lambda it: _read_words(it, allomorphs, needs_counts=False)).inputs


def _read_words(
    table: Table, allomorphs: Sequence[Sequence[str]], needs_counts: bool = True
) -> WordList:
    name = table.source.name
    if table.source.distribution:
        raise InvalidInput("a distribution goes with tableaux, not with a word list")
    if trials := trials_in(table):
        counts = trials.counts or [1.0] * len(trials.lines)
        rows = trials.lines, trials.items, trials.outputs, counts
        return WordList(name, *rows, notes=trials.notes, trials=trials)
    words = _read_wide(name, table, allomorphs) or _read_long(
        name, table, bool(allomorphs), needs_counts
    )
    if not words.inputs:
        raise InvalidInput("it has a header but no words")
    return words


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
    if label in counted:
        raise table.fault(header.line, label, "beside the counts, a column of inputs is needed")
    chosen = {label: Role.INPUT} | dict.fromkeys(counted, Role.FREQUENCY)
    lines, (inputs,), numbers = table.sheet.columns(header.end, header.roles(chosen), header.cells)
    counts = [[count or 0.0 for count in column] for column in numbers]
    if len(inputs) > 1 and ends_in_totals(inputs, counts):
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
        columns = {form: _column_of(form, header, forms) for form in forms}
        present = {column: form for form, column in columns.items() if column is not None}
        if len(present) == len(columns):
            found |= present
        elif not found and any(is_number(row.cell(k)) for row in first for k in present):
            missing = ", ".join(f"'{form}'" for form in forms if form not in present.values())
            raise table.fault(
                header.line, min(present), f"there is no column of counts for {missing}"
            )
    return found


def _column_of(allomorph: str, header: Row, rivals: Sequence[str]) -> int | None:
    """Case and hyphens count only where they tell the morpheme's allomorphs apart."""
    heading = unicodedata.normalize("NFC", allomorph) or "∅"
    is_close = sum(fold(rival) == fold(allomorph) for rival in rivals) > 1
    key = (lambda cell: cell.strip("-")) if is_close else fold
    columns = [k for k, cell in enumerate(header.cells) if cell and key(cell) == key(heading)]
    if len(columns) > 1:
        raise InvalidInput(f"line {header.line}: two columns are headed '{allomorph}'")
    return columns[0] if columns else None


def _drop_last(*columns: list[Any]) -> None:
    for column in columns:
        column.pop()


def _read_long(name: str, table: Table, has_allomorphs: bool, needs_counts: bool) -> WordList:
    layout = find_layout(table) or _plain_layout(table, has_allomorphs)
    if list(map(fold, layout.headings[:3])) == ["word", "ur", "sr"] and not layout.constraints:
        # In `word, UR, SR`, it is the UR that a grammar reads.
        layout.roles[:2] = Role.IGNORED, Role.INPUT
    if Role.HIDDEN in layout.roles:
        raise InvalidInput("a word list has no hidden structure; the grammar supplies it")
    if needs_counts and Role.OUTPUT in layout.roles and Role.FREQUENCY not in layout.roles:
        _check_uncounted(table, layout)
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
        if counts and len(inputs) > 1 and ends_in_totals(inputs, [counts]):
            _drop_last(lines, inputs, counts)
        return WordList(name, lines, inputs, frequencies=counts)
    if written and not outputs[-1] and ends_in_totals(inputs, [[f or 0.0 for f in written]]):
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


def _check_uncounted(table: Table, layout: Layout) -> None:
    """Each row is about to count once, which is wrong if counts stand under another heading."""
    rows = table.below(layout.header)
    for column in layout.columns(Role.MARKS, Role.IGNORED):
        heading = layout.header.cell(column)
        cells = [row.cell(column).rstrip("% ") for row in rows if row.cell(column)]
        is_serial = not column and cells == [str(n) for n in range(1, len(cells) + 1)]
        if not heading or fold(heading) in _NUMBERING or is_serial:
            continue
        if cells and all(map(is_number, cells)):
            raise table.fault(
                layout.header.line,
                column,
                f"no column is headed 'frequency', but '{heading:.60}' holds numbers. Head it "
                "'frequency' if they count the words, or else 'notes'",
            )


def _plain_layout(table: Table, has_allomorphs: bool) -> Layout:
    """Forms and perhaps outputs and counts, by position as far as no heading says otherwise."""
    header, rows = _plain_header(table)
    roles = find_roles(header.cells)
    texts = [cell for row in rows for cell in row.cells if cell and not is_number(cell)]
    if not header.cells and len(rows) == 1 and len(texts) > 2:
        raise table.fault(rows[0].line, 2, "a word list has one word a line, not all in a row")
    if Role.INPUT not in roles.values():
        roles[min((row.indent for row in rows), default=0)] = Role.INPUT
    column = next(k for k, role in roles.items() if role == Role.INPUT) + 1

    def cells() -> list[str]:
        return [row.cell(column) for row in rows if row.cell(column) and column not in roles]

    if cells() and not any(map(is_number, cells())):
        roles[column], column = Role.OUTPUT, column + 1
    if any(map(is_number, cells())) and Role.FREQUENCY not in roles.values():
        roles[column], column = Role.FREQUENCY, column + 1
        if Role.OUTPUT not in roles.values() and any(map(is_number, cells())):
            if has_allomorphs:
                cause = "columns of counts must be headed by the allomorphs of one morpheme"
                raise table.fault(header.line or rows[0].line, column - 1, cause)
            roles[column - 1] = Role.IGNORED
    is_open = len(roles) > 2 or bool(cells()) or Role.IGNORED in roles.values()
    others = Role.IGNORED if header.cells or is_open else Role.EMPTY
    by_column = [roles.get(k, others) for k in range(max(len(header.cells), max(roles) + 1))]
    return Layout("list", header, header.end, [*by_column, Role.EMPTY if header.cells else others])


def _plain_header(table: Table) -> tuple[Row, list[Row]]:
    """The header, which has no cells if there is none, and the first rows under it."""
    rows, none = table.head, Row(0, table.start, [])
    if len(rows) > 1 and len(rows[0].cells) == 1 < len(rows[1].cells):
        is_set_off = rows[1].line > rows[0].line + 1
        if is_set_off or Role.INPUT in find_roles(rows[1].cells).values():
            none, rows = rows[0]._replace(line=0, cells=[]), rows[1:]
    first, *rest = rows
    is_named = Role.INPUT in find_roles(first.cells).values() and first.cells[0] not in _WORDS
    # Titles in other words show by standing above numbers.
    last, below = len(first.cells) - 1, rest[0] if rest else none
    is_titled = is_number(below.cell(last)) and below.cell(0) != first.cell(0) and last > 0
    is_titled = (
        is_titled and fold(first.cells[last]) not in MISSING and first.cells[last][0].isalpha()
    )
    if (is_named or is_titled) and not any(map(is_number, first.cells)):
        return first, rest
    return none, rows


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
