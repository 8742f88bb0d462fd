"""Which column of a table serves as what, and the record of that for a result."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import starmap

from wugd.errors import InvalidInput
from wugd.formats.headings import HEADINGS, LOOSE_HEADINGS, ROLE_OF, SHARES, Role, fold
from wugd.formats.source import Source
from wugd.formats.table import MISSING, Row, Table, Unrecognised, is_number, read_table
from wugd.messages import listing
from wugd.messages.column_use import current_uses

# No heading is a spreadsheet's error, starts with a number or holds a decimal.
_NUMERIC = re.compile(r"^#[A-Z]|^\W?\d+\b|\d[.,]\d")
# Gorilla and PCIbex have a row for each event. By a heading that tells the program and one of
# events: those that are answers.
_ANSWER_EVENTS = {
    ("zonetype", "zonetype"): "response_",
    ("participantprivateid", "responsetype"): "response$",
    ("pennelementtype", "parameter"): "(Selection|Selected|Choice|PressedKey|Final)$",
}
_EVENT_ROWS = 5000
# Beside trials or tokens, these are often a property of the word.
_FREQUENCIES = {"frequency", "frequencies", "freq", "tokenfrequency"}


class Columns:
    """The columns under a row that may be a header. It has no cells if the table has none.

    The user's choice comes first: the source's `columns`, and any `named` by another option. A
    reader then finds the roles that it needs, and reports them.
    """

    def __init__(self, table: Table, header: Row, named: Mapping[str, str | None] = {}) -> None:
        self.table, self.header = table, header
        # Gorilla puts this before the experimenter's own headings.
        self.folded = [fold(cell.removeprefix("Spreadsheet: ")) for cell in header.cells]
        self.chosen = {**table.source.columns, **{role: it for role, it in named.items() if it}}
        self.roles: dict[str, int] = {}
        for role in sorted(filter(self.chosen.get, self.chosen), key="group".__eq__):
            self.roles[role] = self.headed(self.chosen[role], role)
        self.is_named = not all(fold(it) == "" or _position(it) for it in self.chosen.values())
        """Whether the user has named one of its headings, which shows it to be the header."""
        if len(self._taken) < len(serving := [role for role in self.roles if role != "group"]):
            raise InvalidInput(f"{listing(serving)} must name different columns")

    @cached_property
    def events(self) -> dict[int, re.Pattern[str]]:
        """The column of events, if only some of them are answers, and what those look like."""
        return {
            self.folded.index(heading): re.compile(pattern)
            for (sign, heading), pattern in _ANSWER_EVENTS.items()
            if sign in self.folded and heading in self.folded
        }

    @cached_property
    def rows(self) -> list[Row]:
        """The first ones under the header, by which the columns are judged."""
        for k, pattern in self.events.items():
            rows = starmap(Row, self.table.sheet.rows(_EVENT_ROWS))
            return [row for row in rows if pattern.match(row.cell(k))][: len(self.table.head)]
        return [row for row in self.table.head if row.end > self.header.end]

    @property
    def _taken(self) -> set[int]:
        """An input may also be a group; no other column serves twice."""
        return {column for role, column in self.roles.items() if role != "group"}

    def headed(self, heading: str, option: str) -> int:
        """The column with this heading in any case or, failing that, this number or role."""
        if fold(heading) == "participant" and "participant" in self.roles:
            return self.roles["participant"]
        found = [k for k, cell in enumerate(self.header.cells) if cell == heading]
        found = found or [k for k, word in enumerate(self.folded) if word == fold(heading)]
        if not found and fold(heading) == "participant" != option:
            found = self.usual("participant")[:1]
        if len(found) == 1:
            return found[0]
        if not found and 0 < (number := _position(heading)) <= self.width:
            return number - 1
        how = "several columns are" if found else "no column is"
        raise Unrecognised(f"{option}: {how} headed '{heading:.60}'; {self.known}")

    def usual(self, role: str, loose: bool = False) -> list[int]:
        """The free columns with a heading of this role, unless the user has chosen one."""
        present = set(() if role in self.chosen else self.folded)
        words = filter(present.__contains__, (LOOSE_HEADINGS if loose else HEADINGS)[role])
        found = (k for word in words for k, own in enumerate(self.folded) if own == word)
        return [k for k in found if k not in self._taken]

    def every(self, role: str) -> list[int]:
        """The user's choice, or else those with its headings, or else with its loose ones."""
        if role in self.roles:
            return [self.roles[role]]
        return self.usual(role) or self.usual(role, loose=True)

    def labels(self, columns: Iterable[int]) -> tuple[list[int], dict[int, list[str]]]:
        """The lines, and the cells of these columns alone: others may hold personal details."""
        chosen = dict.fromkeys(sorted(columns), Role.INPUT)
        roles = self.header.roles(chosen, Role.EMPTY if self.header.cells else Role.IGNORED)
        lines, labels, _ = self.table.sheet.columns(self.header.end, roles, self.header.cells)
        return lines, dict(zip(chosen, labels, strict=True))

    def find(self, role: str, accept: Callable[[int], object] = lambda _: True) -> int | None:
        """The role's column. Those with a loose heading must pass the test `accept`."""
        found = [*self.usual(role), *filter(accept, self.usual(role, loose=True))]
        if role == "input":
            # An item may be known by its number or its code, beside the word.
            found.sort(key=lambda k: self.folded[k] != "input" and self.holds_numbers(k))
        rivals = [k for k in found[1:] if self._is_rival(role, found[0], k)]
        return self.settle(role, found[:1] + rivals)

    def _is_rival(self, role: str, first: int, other: int) -> bool:
        one, two = self.folded[first], self.folded[other]
        is_word = one == "item" and two in ROLE_OF and self.holds_text(other)
        is_count = role == "frequency" and SHARES.isdisjoint((one, two)) and two in ROLE_OF
        differs = any(row.cell(first) != row.cell(other) for row in self.rows)
        return differs and (one == two or is_word or (is_count and self.holds_numbers(other)))

    def settle(self, role: str, found: Sequence[int]) -> int | None:
        """Gives the role to the one column that may have it, unless it has one already."""
        if role not in self.roles and role not in self.chosen and found:
            if len(found) > 1:
                names = listing([f"'{self.name(k):.40}'" for k in found])
                raise InvalidInput(
                    f"each of {names} may be the {role}; say which with --column {role}=HEADING"
                )
            self.roles[role] = found[0]
        return self.roles.get(role)

    def unknown(self) -> list[int]:
        """The columns that have no role, and no heading that tells what they hold."""
        known = {k for k, word in enumerate(self.folded) if word in ROLE_OF}
        known |= set(self.roles.values())
        return [k for k in range(self.width) if k not in known and not self._numbers_rows(k)]

    def texts(self) -> list[int]:
        return list(filter(self.holds_text, self.unknown()))

    def possible_counts(self) -> list[int]:
        """The unknown columns of numbers, if no column holds the frequencies."""
        if "frequency" in self.roles or "frequency" in self.chosen:
            return []
        cells = {k: self._cells(k) for k in self.unknown() if self.header.cell(k)}
        return [k for k, own in cells.items() if own and all(map(_is_count, own))]

    def find_counts(self, answer: int, factors: Sequence[int], is_usual: bool) -> int | None:
        """The column of counts, in a table that may as well have a row for each trial or token.

        Counts show by a row for each `answer` under each combination of `factors`, and a word's
        own frequency by being the same in all its rows. If nothing shows, a column of frequencies
        is taken where that `is_usual`.
        """
        if "frequency" in self.chosen:
            return self.roles.get("frequency")
        headed = [*self.usual("frequency"), *self.usual("frequency", loose=True)]
        headed = [k for k in headed if self.holds_numbers(k) and k not in (answer, *factors)]
        tallies = {*HEADINGS["frequency"], "n", "obs"} - SHARES - _FREQUENCIES
        if counts := [k for k in headed if self.folded[k] in tallies]:
            return self.settle("frequency", counts)
        unknown = [k for k in self.possible_counts() if all(map(str.isdecimal, self._cells(k)))]
        if not (doubtful := [k for k in headed + unknown if k not in (answer, *factors)]):
            return None
        words = self.every("input")[:1]
        texts = [k for k in self.texts() if "\n" not in "".join(self._cells(k))]
        keys = {*factors, *words, *texts, *self.every("participant")} - {answer}
        lines, cells = self.labels({answer, *keys, *doubtful})

        def distinct(*columns: int) -> int:
            return len(set(zip(*map(cells.__getitem__, columns), strict=True)))

        is_unique = distinct(answer, *keys) == len(lines)
        is_tabulated = is_unique and distinct(*keys) < len(lines)
        for k in doubtful:
            is_lexical = words and distinct(*words, k) == distinct(*words) < len(lines)
            is_frequency = self.folded[k] in _FREQUENCIES
            if is_lexical and not (is_tabulated or (is_frequency and is_usual)):
                continue
            is_listed = not is_lexical or self.folded[answer] in HEADINGS["output"]
            if is_frequency and (is_tabulated or (is_usual and is_listed)):
                return self.settle("frequency", [k])
            if is_frequency or is_tabulated or (is_unique and is_usual):
                raise self.uncounted(k)
        return None

    def uncounted(self, column: int) -> InvalidInput:
        heading = self.name(column)[:60]
        cause = (
            f"no column is headed 'frequency', but '{heading}' holds numbers."
            if fold(heading) not in HEADINGS["frequency"]
            else f"'{heading}' may count the rows, or be a property of their words."
        )
        return self.table.fault(
            self.header.line,
            column,
            f"{cause} If they are counts, add --column 'frequency={heading}'; if each row counts "
            "once, add --column frequency=",
        )

    def _cells(self, column: int) -> list[str]:
        cells = (row.cell(column) for row in self.rows)
        return [cell for cell in cells if cell and cell.lower() not in MISSING]

    def _numbers_rows(self, column: int) -> bool:
        """R and pandas save a first column of row numbers, without a heading."""
        cells = self._cells(column)
        is_serial = len(cells) > 1 and cells == [str(n + 1) for n in range(len(cells))]
        is_index = not self.header.cell(0) and all(map(str.isdecimal, cells))
        return column == 0 and bool(self.header.cells) and (is_serial or is_index)

    def holds_numbers(self, column: int) -> bool:
        cells = self._cells(column)
        return 2 * sum(map(is_number, cells)) > len(cells)

    def holds_text(self, column: int) -> bool:
        return any(it.strip("*! ") for it in self._cells(column)) and not self.holds_numbers(column)

    @property
    def width(self) -> int:
        return len(self.header.cells) or max((len(row.cells) for row in self.rows), default=0)

    def name(self, column: int) -> str:
        return self.header.cell(column) or f"column {column + 1}"

    @property
    def known(self) -> str:
        headings = listing([f"'{cell:.40}'" for cell in self.header.cells if cell])
        return f"its headings are {headings}" if headings else "it has no header"

    def report(self, roles: Mapping[str, Sequence[int]], adding: bool = False) -> None:
        """Record the columns that served, perhaps `adding` them to another reader's."""
        if (uses := current_uses.get()) is None:
            return
        key = self.table.source.name, id(self.table.source.content)
        served = {**(uses.get(key, {}) if adding else {})}
        for role, own in roles.items():
            served[role] = list(dict.fromkeys([*served.get(role, ()), *map(self.name, own)]))
        served.pop("left out", None)
        used = set().union(*served.values())
        filled = (self.name(k) for k in range(self.width) if self.header.cell(k) or self._cells(k))
        uses[key] = served | {"left out": [name for name in filled if name not in used]}


def headers(
    table: Table, named: Mapping[str, str | None] = {}, with_numbers: bool = False
) -> Iterator[Columns]:
    """Each of the first rows that has all the headings which the user has named. Only the very
    first may hold numbers, unless all may come `with_numbers`."""
    faults = []
    rows = table.head[:1] + [
        row for row in table.head[1:] if with_numbers or not any(map(is_number, row.cells))
    ]
    for row in rows:
        try:
            yield Columns(table, row, named)
        except Unrecognised as fault:
            faults.append((sum(bool(it) and not is_number(it) for it in row.cells), fault))
    if faults and len(faults) == len(rows):
        raise max(faults, key=lambda it: it[0])[1]


def find_header(table: Table, named: Mapping[str, str | None], *roles: str) -> Columns:
    """The first row with the headings that the user named, or else with one of these roles, or else
    with words alone. The header has no cells if there is none."""
    wide = [row for row in table.head if sum(map(bool, row.cells)) > 1]
    if not wide:
        raise Unrecognised("it has one column; responses need items, and ratings or choices")
    for found in headers(table, named):
        if found.header in wide and not any(map(is_number, found.header.cells)):
            is_known = found.is_named or any(
                found.usual(it) + found.usual(it, True) for it in roles
            )
            if is_known:
                return found
    is_body = any(
        is_number(it) or _NUMERIC.search(it) or it.lower() in MISSING for it in wide[0].cells
    )
    return Columns(table, table.no_header(wide[0]) if is_body else wide[0], named)


def has_heading(source: Source, heading: str) -> bool:
    try:
        return bool(
            read_table(replace(source, columns={"other": heading}), lambda it: next(headers(it)))
        )
    except InvalidInput:
        return False


def _position(heading: str) -> int:
    number = fold(heading).removeprefix("column")
    return int(number) if number.isdecimal() and len(number) < 9 else 0


def _is_count(cell: str) -> bool:
    return is_number(cell.rstrip("% ")) and cell[0] not in "-−"
