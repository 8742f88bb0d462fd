"""Tables of an experiment's responses: a row for each rating or choice, or for each item's mean."""

import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress, repeat
from typing import Any, Literal, Self

from wugd.errors import InvalidInput
from wugd.formats import trial_columns
from wugd.formats.answers import Options
from wugd.formats.columns import Columns, find_header, headers
from wugd.formats.headings import Role, fold
from wugd.formats.labels import MISSING_LABELS, one_spelling
from wugd.formats.source import Source
from wugd.formats.table import MISSING, Table, Unrecognised, drop_totals, read_table
from wugd.formats.trials import Records
from wugd.formats.where import OrMissing, alike
from wugd.messages import building_many

# wugd's own experiments also export fillers, attention checks, and those who failed them.
# Someone who met no check has a blank.
_EXPORTED = {"kind": "item", "passed_checks": OrMissing("TRUE")}
_ROLES = ("input", "choice", "rating", "frequency")
_NUMBERS = ("rating", "versus", "frequency")
_RATINGS_APART = "`experiment export --table ratings` gives each rating with its form"
_MAX_NUMBER = 1e100

Named = Mapping[str, str | None]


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
    options: list[Options] | None = None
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
    named = {"input": item, "rating": rating, "versus": versus, "output": output, "group": group}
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
    named = {"input": item, "choice": choice, "group": group}
    return read_table(source, lambda table: _choices(table, named, where))


def _choices(table: Table, named: Named, where: Mapping[str, str] | None = None) -> Responses:
    if not (named.get("input") or named.get("choice")) and (found := _ordered(table, named)):
        return _read_ordered(found, where)
    return _read(table, named, "choice", where)


def trials_in(table: Table) -> Responses | None:
    """Its choices, if it has a column of them. No number but a count is then a frequency."""
    if found := _ordered(table):
        return _read_ordered(found)
    for found in headers(table):
        has_items = any(map(found.every, ("input", "participant", "trial")))
        has_outputs = "output" in found.roles or found.usual("output")
        if has_items and not has_outputs and _answers(found, "choice"):
            return _read(table, {}, "choice")
    return None


def _answers(found: Columns, role: str) -> list[int]:
    """The columns of choices, or of ratings: a response is a rating if it is a number."""
    if role in found.chosen:
        return found.every(role)
    is_rating = role == "rating"
    either = [k for k in trial_columns.responses_in(found) if found.holds_numbers(k) == is_rating]
    if not is_rating:
        return found.usual(role) or either
    rated = [k for k, word in enumerate(found.folded) if re.search("^rating|ratings?$", word)]
    headed = found.usual(role) or either or [k for k in rated if k not in found.roles.values()]
    return list(filter(found.holds_numbers, headed))


def _ordered(table: Table, named: Mapping[str, str | None] = {}) -> Columns | None:
    """The header, if its rows are trials with the options shown or from wugd's own export."""
    if (found := trial_columns.header_of(table, named)) is None:
        return None
    if not (found.every("choice") or trial_columns.responses_in(found)):
        return None
    is_ordered = {"task", "passedchecks"}.issubset(found.folded) or trial_columns.has_orders(found)
    return found if is_ordered and trial_columns.counts_in(found) is None else None


@building_many()
def _read_ordered(found: Columns, where: Mapping[str, str] | None = None) -> Responses:
    records, notes = Records.of_table(found, [*(where or _EXPORTED)]), []
    if not where and {*found.folded} >= set(map(fold, _EXPORTED)):
        where = _EXPORTED
    for heading, cell in (where or {}).items():
        before, records = len(records), records.where(heading, cell)
        notes += _left_out(before - len(records), f"without {heading}={cell}")
    records, trials = records.trials() if records else (records, [])
    answered = [trial.choice is not None for trial in trials]
    if not any(answered):
        tests = "".join(f" and {heading}={cell}" for heading, cell in (where or {}).items())
        advice = f"; {_RATINGS_APART}" if "rating1" in found.folded else ""
        raise InvalidInput(f"no row has a choice{tests}{advice}")
    rows = Responses(
        found.table.source.name,
        list(records.numbers),
        [trial.input for trial in trials],
        [trial.choice or "" for trial in trials],
        None,
        None,
        list(records.first("group", missing={""})) if "group" in found.roles else None,
        "choice" if "choice" in found.folded else "response",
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
    named = {"input": item, "group": group}
    counted = {line for own in counts.values() for line in own}
    rows = read_table(source, lambda table: _read(table, named, "input", where, counted))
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
        found = find_header(table, {}, *_ROLES)
        if "rating" not in found.roles and (_ordered(table) or _answers(found, "choice")):
            return "choice"
        if _answers(found, "rating"):
            return "rating"
        raise Unrecognised

    try:
        return read_table(source, kind)
    except InvalidInput:
        # Whichever reader is tried next reports what is wrong with the file.
        return None


def _find_columns(found: Columns, answer: str) -> dict[str, int]:
    """By role. What no heading gives goes by position: the first text, and the next numbers."""
    roles = found.roles
    if "versus" in roles and "rating" not in roles:
        raise InvalidInput("versus: name the column to subtract it from, with --rating")
    if answer != "input":
        found.settle(answer, _answers(found, answer)[: 1 + (answer == "rating")])
        found.find("output", lambda k: found.folded[k] != "form")
    if answer == "choice" and "choice" not in roles and "output" in roles:
        roles["choice"] = roles.pop("output")
    # Inputs may be numbered, though a numbered "item" usually stands beside its form.
    texts = [k for k in found.texts() if k != roles.get("group")]
    words = found.usual("input") + found.usual("input", loose=True)
    if any(found.holds_text(k) or found.folded[k] == "input" for k in words):
        found.find("input", found.holds_text)
    found.settle("input", texts if found.header.cells and answer != "rating" else texts[:1])
    if "input" not in roles and "output" in roles and "output" not in found.chosen:
        roles["input"] = roles.pop("output")
    if found.settle("input", [roles["group"]] if "group" in roles else []) is None:
        raise Unrecognised(f"it has no column of items; name one with --item ({found.known})")
    if answer == "rating":
        counts = [k for k in found.usual("frequency") if found.header.cells]
        numbers = list(filter(found.holds_numbers, found.unknown())) or counts
        if found.header.cells:
            numbers = list(filter(found.header.cell, numbers))
        else:
            numbers = [k for k in numbers if k > roles["input"]][:1]
        found.settle("rating", numbers[: len(numbers) == 1])
    if answer not in roles:
        raise Unrecognised(f"name the column of {answer}s with --{answer}; {found.known}")
    is_placed = re.fullmatch(r"rating\d+", fold(heading := found.name(roles[answer])))
    if is_placed and "option1" in found.folded and "output" not in found.chosen:
        raise InvalidInput(
            f"'{heading}' rates whichever option stood in that place; {_RATINGS_APART}"
        )
    if answer == "choice":
        trial_columns.counts_in(found, roles["choice"])
    more = {"choice": ["frequency"], "rating": ["versus", "output"]}.get(answer, [])
    return {role: roles[role] for role in ["input", answer, *more, "group"] if role in roles}


def _read(
    table: Table,
    named: Named,
    answer: str,
    where: Mapping[str, str] | None = None,
    only_lines: Container[int] | None = None,
) -> Responses:
    found = find_header(table, named, *_ROLES)
    columns = _find_columns(found, answer)
    if not where and set(map(fold, _EXPORTED)) <= set(found.folded):
        where = _EXPORTED
    tests = [(found.headed(name, "where"), name, cell) for name, cell in (where or {}).items()]
    tested, events = [test[0] for test in tests], found.events
    lines, read = found.labels({*columns.values(), *tested, *events})
    cells = {role: read[k] for role, k in columns.items()}
    served = {role: [k] for role, k in columns.items()} | {"where": tested, "event": [*events]}
    found.report(served, adding=only_lines is not None)
    is_kept = [True] * len(lines) if only_lines is None else [it in only_lines for it in lines]
    notes: list[str] = []

    def leave_out(column: list[str], is_bad: Callable[[str], bool], why: str) -> None:
        if not (bad := set(filter(is_bad, set(column)))):
            return
        rows = [row for row, cell in enumerate(column) if cell in bad and is_kept[row]]
        notes.extend(_left_out(len(rows), why))
        for row in rows:
            is_kept[row] = False

    for k, name, wanted in tests:
        unlike = set(read[k]) - alike(read[k], name, wanted)
        leave_out(read[k], unlike.__contains__, f"without {name}={wanted}")
    for k, pattern in events.items():
        leave_out(read[k], partial(_lacks, pattern), "that record no answer")
    if "question" in found.folded and "responseid" in found.folded:
        leave_out(cells["input"], "".__eq__, "whose question has no word")
    for part in filter(cells.__contains__, (answer, "versus")):
        leave_out(cells[part], partial(_is_missing, answer), f"with no {answer}")
    if has_gaps := not all(is_kept):
        lines = list(compress(lines, is_kept))
        cells = {part: list(compress(column, is_kept)) for part, column in cells.items()}
    if not lines:
        raise InvalidInput(
            f"no row has a {answer}" + "".join(f" and {k}={it}" for _, k, it in tests)
        )
    for part, name in (("input", "item"), ("output", "output"), ("group", "group")):
        if "" in cells.get(part, ()):
            line, had = lines[cells[part].index("")], "counts" if only_lines else f"a {answer}"
            raise table.fault(line, columns[part], f"this row has {had} but no {name}")
    numbers = _numbers(found, columns, lines, cells, has_gaps)
    others = [column for part, column in cells.items() if part != "input"]
    others = list({id(it): it for it in others if it is not cells["input"]}.values())
    notes += drop_totals(lines, cells["input"], list(numbers.values()), None, others)
    if "group" in cells and columns["group"] != columns["input"]:
        cells["group"] = list(one_spelling(cells["group"], repeat(1), notes))
    ratings = numbers.get("rating")
    if ratings and "versus" in numbers:
        ratings = [own - rival for own, rival in zip(ratings, numbers["versus"], strict=True)]
    return Responses(
        table.source.name,
        lines,
        cells["input"],
        cells.get("choice", cells.get("output")),
        ratings,
        numbers.get("frequency"),
        cells.get("group"),
        found.header.cell(columns[answer]),
        notes,
    )


def _lacks(pattern: re.Pattern[str], cell: str) -> bool:
    return not pattern.match(cell)


def _is_missing(answer: str, cell: str) -> bool:
    return cell in MISSING_LABELS or (answer == "rating" and cell.lower() in MISSING)


def _numbers(
    found: Columns,
    columns: Mapping[str, int],
    lines: list[int],
    cells: Mapping[str, list[str]],
    has_gaps: bool,
) -> dict[str, list[float]]:
    """The sheet reads numbers a column at a time, which settles their decimal mark."""
    table, header = found.table, found.header
    parts = dict(sorted((columns[part], part) for part in _NUMBERS if part in columns))
    if not parts:
        return {}
    chosen = {
        k: Role.FREQUENCY if part == "frequency" else Role.NUMBER for k, part in parts.items()
    }
    # Each row has an item, so with that column no row is passed over as blank.
    roles, start = header.roles(chosen | {columns["input"]: Role.INPUT}, Role.IGNORED), header.end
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
