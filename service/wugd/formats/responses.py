"""Tables of an experiment's responses: a row for each rating or choice, or for each item's mean."""

import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress, repeat
from typing import Any, Literal, Self

from wugd.errors import InvalidInput
from wugd.formats import jspsych
from wugd.formats.headings import Role, find_roles, fold
from wugd.formats.labels import MISSING_LABELS, one_spelling
from wugd.formats.source import Source
from wugd.formats.table import (
    MISSING,
    Row,
    Table,
    Unrecognised,
    ends_in_totals,
    is_number,
    read_table,
)
from wugd.messages import building_many, listing

_TALLIES = ("count", "counts", "n", "tokens")
_USUAL = {
    "item": ("wug", "stimulus", "form", "onset"),
    "output": ("derivative",),
    "choice": ("choice", "chosen", "optionchosen", "response", "answer"),
    "count": (*_TALLIES, "frequency", "freq"),
    "rating": ("rating", "meanrating", "response", "judgment", "judgement", "acceptability"),
}
_NUMBERS = ("rating", "versus", "count")
_TRIALS = {"participant", "subject", "trial"}
# Numbers that are never a rating.
_COUNTERS = {"", "id", "row", "index", *_TRIALS}
# wugd's own experiments also export fillers, attention checks, and those who failed them.
_EXPORTED = {"kind": "item", "passed_checks": "TRUE"}
_RATINGS_APART = "`experiment export --table ratings` gives each rating with its form"
# No heading is a spreadsheet's error, starts with a number or holds a decimal.
_NUMERIC = re.compile(r"^#[A-Z]|^\W?\d+\b|\d[.,]\d")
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
        if any(_is_choice(word, table.below(row), k) for k, word in enumerate(folded)):
            roles = find_roles(row.cells).values()
            has_items = Role.INPUT in roles or {*_TRIALS, *_USUAL["item"]}.intersection(folded)
            if has_items and Role.OUTPUT not in roles:
                return _read(table, {"item": None, "choice": None, "count": None}, "choice")
    return None


def _is_ordered(table: Table) -> bool:
    """Whether its rows are single trials, with the options shown or from wugd's own export."""
    if (header := jspsych.header_of(table)) is None:
        return False
    folded = list(map(fold, header.cells))
    is_export = {"task", "passedchecks"}.issubset(folded)
    return not _counts_in(folded) and (is_export or jspsych.has_orders(table, header))


def _counts_in(folded: list[str]) -> list[int]:
    """Beside participants, a frequency is the word's own, and a numbered trial counts once."""
    usual = _USUAL["count"] if _TRIALS.isdisjoint(folded) else _TALLIES * ("trial" not in folded)
    return [folded.index(word) for word in usual if word in folded]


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
        advice = f"; {_RATINGS_APART}" if "rating1" in records.columns else ""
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
        if any(_is_choice(word, rows, column) for column, word in enumerate(folded)):
            return "choice"
        if any(word in _USUAL["rating"] or _is_rating(word) for word in folded):
            return "rating"
        raise Unrecognised

    try:
        return read_table(source, kind)
    except InvalidInput:
        # Whichever reader is tried next reports what is wrong with the file.
        return None


def _is_choice(heading: str, rows: list[Row], column: int) -> bool:
    """A response is a rating if it is a number."""
    is_either = heading in _USUAL["rating"]
    return heading in _USUAL["choice"] and not (is_either and _holds_numbers(rows, column))


def _is_rating(heading: str) -> bool:
    return heading.startswith("rating") or heading.endswith(("rating", "ratings"))


def _holds_numbers(rows: list[Row], column: int) -> bool:
    cells = [row.cell(column) for row in rows if not _is_missing(row.cell(column), "rating")]
    return 2 * sum(map(is_number, cells)) > len(cells)


def _read(
    table: Table,
    named: Mapping[str, str | None],
    answer: str,
    where: Mapping[str, str] | None = None,
    only_lines: Container[int] | None = None,
) -> Responses:
    header, rows = find_header(table, [heading for heading in named.values() if heading])
    columns = _columns(header, rows, named, answer)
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
        leave_out(cells[part], partial(_is_missing, answer=answer), f"with no {answer}")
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
    if numbers and len(lines) > 1 and ends_in_totals(cells["item"], list(numbers.values())):
        lines = lines[:-1]
        cells = {part: column[:-1] for part, column in cells.items()}
        numbers = {part: column[:-1] for part, column in numbers.items()}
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


def _is_missing(cell: str, answer: str) -> bool:
    return cell in MISSING_LABELS or (answer == "rating" and cell.lower() in MISSING)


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
    parts = dict(sorted((columns[part], part) for part in _NUMBERS if part in columns))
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


def find_header(table: Table, named: list[str]) -> tuple[Row, list[Row]]:
    """The header, which has no cells if there is none, and the first rows under it."""
    wanted = set(map(fold, named))
    wide = [row for row in table.head if sum(map(bool, row.cells)) > 1]
    if not wide:
        raise Unrecognised("it has one column; responses need items, and ratings or choices")
    headers = [row for row in wide if not any(map(is_number, row.cells))]
    usual = {word for words in _USUAL.values() for word in words}
    for row in headers:
        headings = set(map(fold, row.cells))
        is_usual = headings & usual or Role.INPUT in find_roles(row.cells).values()
        if wanted <= headings if wanted else is_usual:
            return row, table.below(row)
    first = wide[0]
    if first in headers and not any(map(_is_faulty_number, first.cells)):
        return first, table.below(first)
    start = max((row.end for row in table.head if row.line < first.line), default=table.start)
    return Row(0, start, []), wide


def _is_faulty_number(cell: str) -> bool:
    return bool(cell and _is_missing(cell, "rating")) or bool(_NUMERIC.search(cell))


def _known(header: Row) -> str:
    headings = listing([f"'{cell:.40}'" for cell in header.cells if cell])
    return f"its headings are {headings}" if headings else "it has no header"


def column_headed(header: Row, option: str, heading: str) -> int:
    found = [k for k, cell in enumerate(header.cells) if fold(cell) == fold(heading)]
    if len(found) != 1:
        how = "several columns are" if found else "no column is"
        raise Unrecognised(f"{option}: {how} headed '{heading:.60}'; {_known(header)}")
    return found[0]


def _columns(
    header: Row, rows: list[Row], named: Mapping[str, str | None], answer: str
) -> dict[str, int]:
    folded = [fold(cell) for cell in header.cells]
    known = _known(header)
    columns = {
        part: column_headed(header, part, heading) for part, heading in named.items() if heading
    }
    if len({k for part, k in columns.items() if part != "group"}) < len(columns.keys() - {"group"}):
        raise InvalidInput(f"{listing(list(columns))} must name different columns")
    if "versus" in columns and "rating" not in columns:
        raise InvalidInput("versus: name the column to subtract it from, with --rating")

    holds_numbers = partial(_holds_numbers, rows)

    # An item may also be a group; no other column serves twice.
    def free() -> list[int]:
        width = max(len(row.cells) for row in [header, *rows])
        taken = {k for part, k in columns.items() if part != "group"}
        return [k for k in range(width) if k not in taken]

    def headed(part: str) -> list[int]:
        found = [folded.index(word) for word in _USUAL[part] if word in folded]
        return [k for k in found if k in free() and (part in _NUMBERS) == holds_numbers(k)]

    def with_role(role: Role) -> list[int]:
        texts = ["" if holds_numbers(k) else cell for k, cell in enumerate(header.cells)]
        return [k for k, it in find_roles(texts).items() if it == role and k in free()]

    def settle(part: str, found: list[int]) -> None:
        if part in named and part not in columns and found:
            columns[part] = found[0]

    chosen = [k for k, word in enumerate(folded) if k in free() and _is_choice(word, rows, k)]
    chosen.sort(key=lambda k: _USUAL["choice"].index(folded[k]))
    settle("choice", chosen + with_role(Role.OUTPUT))
    settle("count", [k for k in headed("count") if k in _counts_in(folded)])
    settle("output", with_role(Role.OUTPUT) + headed("output"))
    counters = [k for k, word in enumerate(folded) if word in _COUNTERS]
    texts = [k for k in free() if not holds_numbers(k) and any(row.cell(k) for row in rows)]
    texts.sort(key=lambda k: k in counters or k == columns.get("group"))
    # Inputs may be numbered, though a numbered "item" usually stands beside its form.
    inputs = [k for k in free() if header.cell(k).lower() == "input"]
    settle("item", with_role(Role.INPUT) + headed("item") + inputs + texts)
    if columns.get("item") is None and "output" in columns and not named.get("output"):
        columns["item"] = columns.pop("output")
    if "item" not in columns:
        raise Unrecognised(f"it has no column of items; name one with --item ({known})")
    numbers = [k for k in free() if holds_numbers(k) and k not in counters]
    if header.cells:
        rated = [k for k in numbers if k < len(folded) and _is_rating(folded[k])] or numbers
        settle("rating", headed("rating") or (rated if len(rated) == 1 else []))
    else:
        settle("rating", [k for k in numbers if k > columns["item"]])
    by_position = "rating" in columns and re.fullmatch(
        r"rating\d+", fold(header.cell(columns["rating"]))
    )
    if by_position and "option1" in folded and not named.get("output"):
        raise InvalidInput(
            f"'{header.cell(columns['rating'])}' rates whichever option stood in that place; "
            + _RATINGS_APART
        )
    if answer not in columns:
        raise Unrecognised(f"name the column of {answer}s with --{answer}; {known}")
    return columns
