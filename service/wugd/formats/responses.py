"""Tables of an experiment's responses: a row for each rating or choice, or for each item's mean."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress, repeat
from typing import Any, Literal, Self

from wugd.errors import InvalidInput
from wugd.formats import jspsych
from wugd.formats.headings import Role, fold
from wugd.formats.labels import one_spelling
from wugd.formats.response_columns import (
    NUMBERS,
    RATINGS_APART,
    TRIALS,
    USUAL,
    column_headed,
    counts_in,
    find_columns,
    find_header,
    find_roles,
    is_choice,
    is_missing,
    is_rating,
)
from wugd.formats.source import Source
from wugd.formats.table import (
    Row,
    Table,
    Unrecognised,
    drop_totals,
    read_table,
)
from wugd.messages import building_many

# wugd's own experiments also export fillers, attention checks, and those who failed them.
_EXPORTED = {"kind": "item", "passed_checks": "TRUE"}
_MAX_NUMBER = 1e100


@dataclass
class Responses:
    """One entry per answered row."""

    name: str
    lines: list[int]
    items: list[str]
    outputs: list[str] | None
    """What was chosen or, if the table says, which of the item's outputs was rated."""
    ratings: list[float] | None
    counts: list[float] | None
    """How often each choice was made, if the rows are not single trials."""
    groups: list[str] | None
    heading: str
    """That of the ratings or choices."""
    notes: list[str] = field(default_factory=list)
    options: list[jspsych.Options] | None = None
    """Those that were shown, if the table says. A typed answer then has none."""

    def keeping(self, is_kept: list[bool]) -> Self:
        if all(is_kept):
            return self
        columns: dict[str, Any] = {
            name: list(compress(column, is_kept))
            for name, column in vars(self).items()
            if isinstance(column, list) and name != "notes"
        }
        return replace(self, **columns)


def read_ratings(
    source: Source,
    *,
    item: str | None = None,
    rating: str | None = None,
    versus: str | None = None,
    output: str | None = None,
    group: str | None = None,
    where: Mapping[str, str] | None = None,
) -> Responses:
    """Each option is a column's heading. A rating in `versus` is subtracted, giving a preference.
    Only rows are read that have the cells in `where`, which are by heading.

    Without headings, the items are the first column of text, and the ratings the next of numbers.
    """
    named = {"item": item, "rating": rating, "versus": versus, "output": output, "group": group}
    return read_table(source, lambda table: _read(table, named, "rating", where))


def read_choices(
    source: Source,
    *,
    item: str | None = None,
    choice: str | None = None,
    group: str | None = None,
    where: Mapping[str, str] | None = None,
) -> Responses:
    """A row for each trial, or with a count. The options are as for `read_ratings`."""
    named = {"item": item, "choice": choice, "count": None, "group": group}

    def read(table: Table) -> Responses:
        if not (item or choice) and _is_ordered(table):
            return _read_ordered(table, group, where)
        return _read(table, named, "choice", where)

    return read_table(source, read)


def trials_in(table: Table) -> Responses | None:
    """Its choices, if it has a column of them. No number but a count is then a frequency."""
    if _is_ordered(table):
        return _read_ordered(table)
    for row in table.head:
        folded = list(map(fold, row.cells))
        if any(is_choice(word, table.below(row), k) for k, word in enumerate(folded)):
            roles = find_roles(row.cells).values()
            has_items = Role.INPUT in roles or {*TRIALS, *USUAL["item"]}.intersection(folded)
            if has_items and Role.OUTPUT not in roles:
                return _read(table, {"item": None, "choice": None, "count": None}, "choice")
    return None


def _is_ordered(table: Table) -> bool:
    """Whether its rows are single trials, with the options shown or from wugd's own export."""
    if (header := jspsych.header_of(table)) is None:
        return False
    folded = list(map(fold, header.cells))
    is_export = {"task", "passedchecks"}.issubset(folded)
    return not counts_in(folded) and (is_export or jspsych.has_orders(table, header))


@building_many()
def _read_ordered(
    table: Table, group: str | None = None, where: Mapping[str, str] | None = None
) -> Responses:
    records, notes = jspsych.Records.of_table(table, [*(where or _EXPORTED), group or ""]), []
    if not where and records.columns.keys() >= set(map(fold, _EXPORTED)):
        where = _EXPORTED
    for heading, cell in (where or {}).items():
        before, records = len(records), records.where(heading, cell)
        notes += _left_out(before - len(records), f"without {heading}={cell}")
    records, trials = records.trials() if records else (records, [])
    answered = [trial.choice is not None for trial in trials]
    if not any(answered):
        tests = "".join(f" and {heading}={cell}" for heading, cell in (where or {}).items())
        advice = f"; {RATINGS_APART}" if "rating1" in records.columns else ""
        raise InvalidInput(f"no row has a choice{tests}{advice}")
    rows = Responses(
        table.source.name,
        list(records.numbers),
        [trial.input for trial in trials],
        [trial.choice or "" for trial in trials],
        None,
        None,
        list(records.headed("group", group)) if group else None,
        "choice" if "choice" in records.columns else "response",
        notes + _left_out(answered.count(False), "with no choice"),
        [trial.options for trial in trials],
    ).keeping(answered)
    if rows.groups and "" in rows.groups:
        line = rows.lines[rows.groups.index("")]
        raise InvalidInput(f"line {line}: this row has a choice but no group")
    rows.groups = rows.groups and list(one_spelling(rows.groups, repeat(1), rows.notes))
    return rows


def _left_out(rows: int, why: str) -> list[str]:
    return [f"Left out {rows:,} row{'s' * (rows > 1)} {why}."] if rows else []


def read_allomorph_counts(
    source: Source,
    counts: Mapping[str, Mapping[int, float]],
    *,
    item: str | None,
    group: str | None,
    where: Mapping[str, str],
) -> Responses:
    """A table with a column for each allomorph, as choices. Its `counts` are by line."""
    named = {"item": item, "group": group}
    counted = {line for own in counts.values() for line in own}
    rows = read_table(source, lambda table: _read(table, named, "item", where, counted))
    times = len(counts)
    return replace(
        rows,
        lines=rows.lines * times,
        items=rows.items * times,
        outputs=[allomorph for allomorph in counts for _ in rows.lines],
        counts=[own[line] for own in counts.values() for line in rows.lines],
        groups=rows.groups and rows.groups * times,
    )


def kind_of(source: Source) -> Literal["choice", "rating"] | None:
    """Which of the two a file's headings announce, with choices first."""

    def kind(table: Table) -> Literal["choice", "rating"]:
        if _is_ordered(table):
            return "choice"
        header, rows = find_header(table, [])
        folded = list(map(fold, header.cells))
        if any(is_choice(word, rows, column) for column, word in enumerate(folded)):
            return "choice"
        if any(word in USUAL["rating"] or is_rating(word) for word in folded):
            return "rating"
        raise Unrecognised

    try:
        return read_table(source, kind)
    except InvalidInput:
        # Whichever reader is tried next reports what is wrong with the file.
        return None


def _read(
    table: Table,
    named: Mapping[str, str | None],
    answer: str,
    where: Mapping[str, str] | None = None,
    only_lines: Container[int] | None = None,
) -> Responses:
    header, rows = find_header(table, [heading for heading in named.values() if heading])
    columns = find_columns(header, rows, named, answer)
    if not where and _EXPORTED.keys() <= set(map(str.lower, header.cells)):
        where = _EXPORTED
    tests = {f"{heading}={cell}": (heading, cell) for heading, cell in (where or {}).items()}
    tested = {test: column_headed(header, "where", heading) for test, (heading, _) in tests.items()}
    lines, cells = read_labels(table, header, columns | tested)
    is_kept = [True] * len(lines) if only_lines is None else [it in only_lines for it in lines]
    notes: list[str] = []

    def leave_out(column: list[str], is_bad: Callable[[str], bool], why: str) -> None:
        if not (bad := set(filter(is_bad, set(column)))):
            return
        rows = [row for row, cell in enumerate(column) if cell in bad and is_kept[row]]
        notes.extend(_left_out(len(rows), why))
        for row in rows:
            is_kept[row] = False

    for test, (_, wanted) in tests.items():
        leave_out(cells.pop(test), partial(_differs, wanted), f"without {test}")
    for part in filter(cells.__contains__, (answer, "versus")):
        leave_out(cells[part], partial(is_missing, answer=answer), f"with no {answer}")
    if has_gaps := not all(is_kept):
        lines = list(compress(lines, is_kept))
        cells = {part: list(compress(column, is_kept)) for part, column in cells.items()}
    if not lines:
        raise InvalidInput(f"no row has a {answer}" + "".join(f" and {test}" for test in tests))
    for part in ("item", "output", "group"):
        if "" in cells.get(part, ()):
            line, had = lines[cells[part].index("")], "counts" if only_lines else f"a {answer}"
            raise table.fault(line, columns[part], f"this row has {had} but no {part}")
    numbers = _numbers(table, header, columns, lines, cells, has_gaps)
    others = [column for part, column in cells.items() if part != "item"]
    others = list({id(it): it for it in others if it is not cells["item"]}.values())
    notes += drop_totals(lines, cells["item"], list(numbers.values()), None, others)
    if "group" in cells and columns["group"] != columns["item"]:
        cells["group"] = list(one_spelling(cells["group"], repeat(1), notes))
    ratings = numbers.get("rating")
    if ratings and "versus" in numbers:
        ratings = [own - rival for own, rival in zip(ratings, numbers["versus"], strict=True)]
    return Responses(
        table.source.name,
        lines,
        cells["item"],
        cells.get("choice", cells.get("output")),
        ratings,
        numbers.get("count"),
        cells.get("group"),
        header.cell(columns[answer]),
        notes,
    )


def _differs(wanted: str, cell: str) -> bool:
    return not jspsych.is_alike(cell, wanted)


def _by_column(header: Row, chosen: Mapping[int, Role]) -> list[Role]:
    return header.roles(chosen, Role.EMPTY if header.cells else Role.IGNORED)


def read_labels(
    table: Table, header: Row, columns: Mapping[str, int]
) -> tuple[list[int], dict[str, list[str]]]:
    """The cells of these columns alone: the others may hold participants' personal details."""
    chosen = dict.fromkeys(sorted(columns.values()), Role.INPUT)
    lines, labels, _ = table.sheet.columns(header.end, _by_column(header, chosen), header.cells)
    by_column = dict(zip(chosen, labels, strict=True))
    return lines, {part: by_column[column] for part, column in columns.items()}


def _numbers(
    table: Table,
    header: Row,
    columns: Mapping[str, int],
    lines: list[int],
    cells: Mapping[str, list[str]],
    has_gaps: bool,
) -> dict[str, list[float]]:
    """The sheet reads numbers a column at a time, which settles their decimal mark."""
    parts = dict(sorted((columns[part], part) for part in NUMBERS if part in columns))
    if not parts:
        return {}
    chosen = {k: Role.FREQUENCY if part == "count" else Role.NUMBER for k, part in parts.items()}
    # Each row has an item, so with that column no row is passed over as blank.
    roles, start = _by_column(header, chosen | {columns["item"]: Role.INPUT}), header.end
    if has_gaps:
        kept, blank = {k: cells[part] for part, k in columns.items()}, [""] * len(lines)
        rows = map(list, zip(*(kept.get(k, blank) for k in range(max(kept) + 1)), strict=True))
        table, start = table.rewritten(zip(lines, rows, strict=True)), 0
    _, _, read = table.sheet.columns(start, roles, header.cells)
    numbers = {}
    for (column, part), values in zip(parts.items(), read, strict=True):
        numbers[part] = [value or 0.0 for value in values]
        if abs(largest := max(numbers[part], key=abs)) > _MAX_NUMBER:
            cause = f"a number is at most {_MAX_NUMBER:g} in size"
            raise table.fault(lines[values.index(largest)], column, cause)
    return numbers
