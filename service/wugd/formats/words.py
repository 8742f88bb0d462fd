"""Word lists: inputs for a grammar, with or without what was observed for them."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from wugd.errors import InvalidInput, at
from wugd.formats.columns import Columns, headers
from wugd.formats.dictionaries import spaced_entries, transcription_column, variants
from wugd.formats.headings import ROLE_OF, Role, fold
from wugd.formats.layout import Layout, find_layout, find_roles
from wugd.formats.responses import Responses, trials_in
from wugd.formats.source import Source
from wugd.formats.table import MISSING, Row, Table, drop_totals, is_number, read_table
from wugd.messages import listing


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
    notes: list[str] = field(default_factory=list)

    @property
    def listed(self) -> tuple[list[str], list[int]]:
        """As the core takes them."""
        return self.forms, self.lines

    def with_variants_apart(self) -> "Forms":
        """Each pronunciation on a row of its own, with its word's count and label."""
        if "/" not in (text := "".join(self.forms)) and "[" not in text:
            return self
        apart = list(map(variants, self.forms))
        rows = [row for row, own in enumerate(apart) for _ in own]
        return replace(
            self,
            lines=[self.lines[row] for row in rows],
            forms=[form for own in apart for form in own],
            counts=self.counts and [self.counts[row] for row in rows],
            labels=self.labels and [self.labels[row] for row in rows],
        )


def _read_spaced(source: Source) -> Forms | None:
    with at(source.name):
        if not (entries := spaced_entries(source)):
            return None
    lines, spellings, forms = map(list, zip(*entries, strict=True))
    return Forms(source.name, lines, forms, [1.0] * len(forms), spellings).with_variants_apart()


def read_counted(source: Source) -> Forms:
    """A form a row, and perhaps its count."""
    if spaced := _read_spaced(source):
        return spaced
    words, pooled = read_table(
        source, lambda table: (_read_words(table, (), is_spoken=True), _pooled_languages(table))
    )
    if words.outputs is not None:
        raise InvalidInput(
            f"{source.name}: line {words.lines[0]}: only a count may follow a form, not "
            f"'{words.outputs[0]:.60}'. Put spaces between segments, or name the column of forms "
            "with --column input=HEADING"
        )
    counts = words.frequencies or [1.0] * len(words.inputs)
    forms = Forms(source.name, words.lines, words.inputs, counts, notes=words.notes + pooled)
    return forms.with_variants_apart()


def _pooled_languages(table: Table) -> list[str]:
    """A note, if the words are of several languages, as a CLDF word list's mostly are."""
    found = _plain_header(table, is_spoken=True)
    header = found.header
    for column in found.usual("language"):
        roles = header.roles({column: Role.INPUT}, Role.IGNORED)
        _, (cells,), _ = table.sheet.columns(header.end, roles, header.cells)
        if len(languages := sorted(set(cells) - {""})) > 1:
            return [f"The words of several languages are taken together: {listing(languages)}."]
    return []


def read_labelled(source: Source) -> Forms:
    """A form a row, and perhaps a label, which is text even where it looks like a number."""

    def read(table: Table) -> Forms:
        found = _plain_header(table, is_spoken=True)
        _find_transcription(found)
        header, rows, column = found.header, found.rows, found.find("input")
        if header.cells and column is None:
            # Standing above a number does not make a label a title.
            found = Columns(table, table.no_header(header))
            header, rows = found.header, found.rows
        # The UCLA learner's scored words have three rows of headings.
        while rows and rows[0].cells[:2] == header.cells[:2]:
            header, *rows = rows
        if not rows:
            raise InvalidInput("it has a header but no words")
        column = min(row.indent for row in rows) if column is None else column
        label = len(header.cells) - 1 if header.cells[-1:] == ["annotation"] else column + 1
        if not header.cells and column > rows[0].indent:
            label = rows[0].indent
        roles = header.roles({column: Role.INPUT, label: Role.INPUT}, Role.IGNORED)
        lines, texts, _ = table.sheet.columns(header.end, roles, header.cells)
        forms, labels = texts if column < label else texts[::-1]
        _check_filled(table, lines, forms, column, "this row has no form")
        found.report({"input": [column], "label": [label] * any(labels)})
        return Forms(source.name, lines, forms, labels=labels)

    return _read_spaced(source) or read_table(source, read).with_variants_apart()


def _find_transcription(found: Columns) -> bool:
    """Beside a transcription, a lexicon's column `word` has its spelling, and not its sounds."""
    if "input" in found.chosen:
        return True
    if found.find("transcription", found.holds_text) is None:
        column = transcription_column(found.rows)
        found.settle("transcription", [] if column is None else [column])
    if "transcription" in found.roles:
        found.chosen["input"], found.roles["input"] = "", found.roles.pop("transcription")
        # CLDF's `Form` is a spelling too.
        found.chosen.setdefault("output", "")
    return "input" in found.chosen


def read_words(source: Source, allomorphs: Sequence[Sequence[str]] = ()) -> WordList:
    """`allomorphs` lists those of each morpheme in the grammar; they may head columns of counts."""
    return read_table(source, lambda table: _read_words(table, allomorphs))


def read_inputs(source: Source, allomorphs: Sequence[Sequence[str]] = ()) -> list[str]:
    """Those of a word list, whatever its numbers may mean."""
    return read_table(source, lambda it: _read_words(it, allomorphs, needs_counts=False)).inputs


def _read_words(
    table: Table,
    allomorphs: Sequence[Sequence[str]],
    needs_counts: bool = True,
    is_spoken: bool = False,
) -> WordList:
    name = table.source.name
    if table.source.distribution:
        raise InvalidInput("a distribution goes with tableaux, not with a word list")
    if trials := trials_in(table):
        counts = trials.counts or [1.0] * len(trials.lines)
        rows = trials.lines, trials.items, trials.outputs, counts
        return WordList(name, *rows, notes=trials.notes, trials=trials)
    if (words := _read_wide(table, allomorphs) if allomorphs else None) is None:
        if is_spoken and _find_transcription(found := _plain_header(table, is_spoken)):
            layout = _plain_layout(found, False, has_outputs=False)
        else:
            layout = find_layout(table) or _plain_layout(
                _plain_header(table), bool(allomorphs) and needs_counts, needs_counts
            )
        words = _read_long(layout, needs_counts, is_spoken)
    if not words.inputs:
        raise InvalidInput("it has a header but no words")
    return words


def _read_wide(table: Table, allomorphs: Sequence[Sequence[str]]) -> WordList | None:
    for found in headers(table):
        header = found.header
        if found.usual("output") or "output" in found.roles:
            return None
        if counted := _allomorph_columns(table, header, allomorphs):
            break
    else:
        return None
    found.find("input", lambda k: k not in counted)
    label = found.settle("input", [k for k in found.texts() if k not in counted]) or 0
    if label in counted:
        raise table.fault(header.line, label, "beside the counts, a column of inputs is needed")
    chosen = {label: Role.INPUT} | dict.fromkeys(counted, Role.FREQUENCY)
    lines, (inputs,), numbers = table.sheet.columns(header.end, header.roles(chosen), header.cells)
    counts = [[count or 0.0 for count in column] for column in numbers]
    notes = drop_totals(lines, inputs, counts)
    _check_filled(table, lines, inputs, label, "this row has counts but no input")
    by_allomorph = dict(zip((counted[k] for k in sorted(counted)), counts, strict=True))
    found.report({"input": [label], "frequency": sorted(counted)})
    return WordList(table.source.name, lines, inputs, counts=by_allomorph, notes=notes)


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


def _read_long(layout: Layout, needs_counts: bool, is_spoken: bool) -> WordList:
    table, name = layout.found.table, layout.found.table.source.name
    if list(map(fold, layout.headings[:3])) == ["word", "ur", "sr"] and not layout.constraints:
        # In `word, UR, SR`, it is the UR that a grammar reads.
        layout.roles[:2] = Role.IGNORED, Role.INPUT
    if Role.HIDDEN in layout.roles:
        raise InvalidInput("a word list has no hidden structure; the grammar supplies it")
    if needs_counts and Role.FREQUENCY not in layout.roles:
        # Several columns beside bare inputs are a wide list's, which only a grammar can read.
        is_wide = len(doubtful := layout.found.possible_counts()) > 1 and not is_spoken
        if doubtful and (Role.OUTPUT in layout.roles or not is_wide):
            raise layout.found.uncounted(doubtful[0])
    unused = (Role.MARKS, Role.MULTIPLICITY, *[Role.FREQUENCY] * (not needs_counts))
    layout.roles = roles = [Role.IGNORED if role in unused else role for role in layout.roles]
    layout.report()
    lines, labels, numbers = table.sheet.columns(layout.start, roles, layout.headings)
    label = dict(zip((r for r in roles if r in (Role.INPUT, Role.OUTPUT)), labels, strict=True))
    counted = (r for r in roles if r in (Role.FREQUENCY, Role.TABLEAU_FREQUENCY))
    number = dict(zip(counted, numbers, strict=True))
    inputs, outputs, written = label[Role.INPUT], label.get(Role.OUTPUT), number.get(Role.FREQUENCY)

    if outputs is None:
        _check_filled(table, lines, inputs, roles.index(Role.INPUT), "this row has no form")
        counts = [1.0 if count is None else count for count in written] if written else None
        notes = drop_totals(lines, inputs, [counts] if counts else [])
        return WordList(name, lines, inputs, frequencies=counts, notes=notes)
    frequencies = [1.0] * len(lines) if written is None else [f or 0.0 for f in written]
    notes = drop_totals(lines, inputs, [frequencies] if written else [], outputs, numbers)
    for row in range(1, len(inputs)):
        inputs[row] = inputs[row] or inputs[row - 1]
    _check_filled(table, lines, inputs, roles.index(Role.INPUT), "the first row has no input")
    _check_filled(table, lines, outputs, roles.index(Role.OUTPUT), "this row has no output")
    if written is not None and not layout.headings and None in written:
        cause = "other rows have a frequency, but this one has none; write 0 or 1"
        raise table.fault(lines[written.index(None)], roles.index(Role.FREQUENCY), cause)
    if totals := number.get(Role.TABLEAU_FREQUENCY):
        _share_out(inputs, frequencies, totals)
    return WordList(name, lines, inputs, outputs, frequencies, notes=notes)


def _plain_layout(found: Columns, has_allomorphs: bool, has_outputs: bool) -> Layout:
    """Forms and perhaps outputs and counts, by position as far as no heading says otherwise."""
    table, header, rows = found.table, found.header, found.rows
    texts = [cell for row in rows for cell in row.cells if cell and not is_number(cell)]
    if not header.cells and len(rows) == 1 and len(texts) > 2 and not found.chosen:
        raise table.fault(rows[0].line, 2, "a word list has one word a line, not all in a row")
    roles = find_roles(found)
    if (first := found.roles.get("input")) is None:
        rivals = (found.every("transcription") or found.every("spelling"))[:1]
        rivals = rivals or (found.texts() if header.cells else [])
        is_pair = (
            has_outputs
            and "output" not in found.roles
            and rivals[1:] == [k + 1 for k in rivals[:1]]
        )
        indent = min((row.indent for row in rows), default=0)
        if not rivals and indent in roles:
            indent = next(filter(found.holds_text, range(found.width)), indent)
        first = found.settle("input", (rivals[:1] if is_pair else rivals) or [indent]) or 0
    roles[first], column = Role.INPUT, first + 1

    def cells(role: Role) -> list[str]:
        """The next column's, if it is free to take this role."""
        is_free = column not in roles and fold(header.cell(column)) not in ROLE_OF
        is_wanted = role not in roles.values() and role not in found.chosen
        return [row.cell(column) for row in rows if row.cell(column) and is_free and is_wanted]

    if has_outputs and cells(Role.OUTPUT) and not any(map(is_number, cells(Role.OUTPUT))):
        roles[column], column = Role.OUTPUT, column + 1
    if any(map(is_number, cells(Role.FREQUENCY))):
        roles[column], column = Role.FREQUENCY, column + 1
        if any(map(is_number, cells(Role.NUMBER))):
            if has_allomorphs and Role.OUTPUT not in roles.values():
                cause = "columns of counts must be headed by the allomorphs of one morpheme"
                raise table.fault(header.line or rows[0].line, column - 1, cause)
            if header.cells or Role.OUTPUT not in roles.values():
                roles[column - 1] = Role.IGNORED
    is_open = len(roles) > 2 or cells(Role.NUMBER) or Role.IGNORED in roles.values() or found.chosen
    others = Role.IGNORED if header.cells or is_open else Role.EMPTY
    by_column = [roles.get(k, others) for k in range(max(len(header.cells), max(roles) + 1))]
    return Layout("list", found, header.end, [*by_column, Role.EMPTY if header.cells else others])


def _plain_header(table: Table, is_spoken: bool = False) -> Columns:
    """The columns under the header, which has no cells if there is none."""
    if (named := next(headers(table))).is_named:
        return named
    first, *rest = table.head
    is_title = rest and len(first.cells) == 1 < len(rest[0].cells)
    if is_title and (rest[0].line > first.line + 1 or _is_header(Columns(table, rest[0]))):
        first = rest[0]
    found = Columns(table, first)
    is_header = _is_header(found) or (is_spoken and found.usual("transcription", loose=True))
    return found if is_header else Columns(table, table.no_header(first))


def _is_header(found: Columns) -> bool:
    header, last = found.header, found.width - 1
    known = {ROLE_OF.get(word) for word in found.folded}
    # A loose heading could as well be the first word of the list.
    loose = found.usual("input", loose=True) + found.usual("transcription", loose=True)
    is_spaced = any(
        " " in row.cell(k) for row in found.rows for k in loose if found.folded[k] != "in"
    )
    is_named = known & {"input", "transcription"} or (loose and (is_spaced or known - {None}))
    # Titles in other words show by standing above numbers.
    is_titled = last > 0 and any(
        row.cell(0) != header.cell(0) and is_number(row.cell(last)) for row in found.rows[:1]
    )
    is_titled = is_titled and found.folded[last] not in MISSING and header.cells[last][0].isalpha()
    return bool(is_named or is_titled) and not any(map(is_number, header.cells))


def _check_filled(
    table: Table, lines: list[int], cells: list[str], column: int, cause: str
) -> None:
    if "" in cells:
        raise table.fault(lines[cells.index("")], column, cause)


def _share_out(inputs: list[str], frequencies: list[float], totals: list[float | None]) -> None:
    """Scale each input's frequencies to sum to its own."""
    tokens, given = defaultdict[str, float](float), dict[str, float]()
    for word, frequency, total in zip(inputs, frequencies, totals, strict=True):
        tokens[word] += frequency
        if total is not None:
            given.setdefault(word, total)
    for row, word in enumerate(inputs):
        if tokens[word] and word in given:
            frequencies[row] *= given[word] / tokens[word]
