"""Trials with the order of their options, as jsPsych, PsychoPy, PCIbex, Gorilla and wugd save them.

A position or a key means nothing without the order in which the options were shown. jsPsych has
written a missed trial as −1, as null and as a blank, and PsychoPy writes None.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, compress, islice, pairwise, zip_longest
from statistics import median
from typing import NamedTuple, Self

from wugd import _core
from wugd.errors import InvalidInput, TooLarge, at
from wugd.formats.answers import (
    KEY,
    NO_VALUE,
    SIDES,
    Options,
    choice_meant,
    json_text,
    key_with_code,
    nfc,
    options_in,
    unwrapped,
    without_tags,
)
from wugd.formats.columns import Columns, find_header
from wugd.formats.headings import HEADINGS, fold
from wugd.formats.source import Source
from wugd.formats.table import HEAD_ROWS, Row, Table, Unrecognised, is_number, read_table
from wugd.formats.trial_columns import (
    answers_in,
    counts_in,
    has_ratings,
    header_of,
    inputs_in,
    labels_in,
    option_columns,
    responses_in,
)
from wugd.formats.where import alike
from wugd.messages import parse_json

_ROLES = ("input", "options", "choice", "response", "event", "rating")
_UNANSWERED = NO_VALUE | {"-1", "-1.0", "-1,0", "−1", "None", "[]"}
_NO_TRIAL = re.compile("instructions|fullscreen|preload")
_SCALE = re.compile("slider|likert|rating|^Choice$")
_KEYBOARD = re.compile("keyboard-response|PressedKey")

_MAX_CELLS = 100_000_000
TOO_MANY_CELLS = "it has more cells than the header; put quotes round any that holds a separator"


class Trial(NamedTuple):
    input: str
    options: Options
    """In the order shown. A typed answer has none."""
    choice: str | None
    """None if the trial was missed."""


@dataclass(frozen=True)
class Records:
    """A file's rows, as columns."""

    found: Columns
    unit: str
    numbers: Sequence[int]
    columns: dict[int, Sequence[str]]

    @classmethod
    def read(cls, source: Source, others: Iterable[str]) -> "Records":
        """`others` are headings, of the columns that are wanted beside the trials' own."""

        def of_table(table: Table) -> Records:
            if (found := header_of(table)) is None:
                raise _no_trials(find_header(table, {}, *_ROLES))
            if (counts := counts_in(found)) is not None:
                raise InvalidInput(
                    f"'{found.name(counts):.60}' counts its rows, so they are no single trials; "
                    "give it to `fit` with --grammar, or else add --column frequency="
                )
            timed = [cell for cell in found.header.cells if cell.lower().endswith(".rt")]
            return cls.of_table(found, [*others, *timed], ("participant", "trial", "rt"))

        with at(source.name):
            if not source.is_workbook and re.match(rb"\s*\[\s*[{\]]", source.utf8):
                return cls._of_json(source, parse_json(source.utf8))
        return read_table(source, of_table)

    @classmethod
    def _of_json(cls, source: Source, rows: list[object]) -> Self:
        trials = [row for row in rows if isinstance(row, dict)]
        if len(trials) < len(rows):
            raise InvalidInput("it should be a list with one object for each trial")
        columns: dict[str, list[str]] = {}
        for number, trial in enumerate(trials):
            for key, value in trial.items():
                if key not in columns:
                    _check_size(len(columns) + 1, len(trials))
                    columns[key] = [""] * len(trials)
                columns[key][number] = json_text(value)
        found = _headed(Table.split(source, None, b"", "\t"), columns, {})
        return cls(found, "trial", range(1, len(trials) + 1), dict(enumerate(columns.values())))

    @classmethod
    def of_table(cls, found: Columns, others: Iterable[str], roles: Sequence[str] = ()) -> Self:
        """The trials' own columns, and those with the headings `others` or with these `roles`."""
        wanted = set(map(fold, others))
        read = {
            k
            for k, word in enumerate(found.folded)
            if word in wanted or fold(found.name(k)) in wanted
        }
        read.update(*map(found.every, (*_ROLES, *roles)), inputs_in(found), option_columns(found))
        read.update(responses_in(found), found.events, found.roles.values())
        # Where another header stands, some cell that is read holds a heading.
        signs = set(filter(None, found.header.cells)) - {*SIDES}
        with suppress(InvalidInput):
            lines, labels = found.labels(read)
            if all(map(signs.isdisjoint, labels.values())):
                return cls(found, "line", lines, dict(labels))
        return cls._of_rows(found)

    @classmethod
    def _of_rows(cls, found: Columns) -> Self:
        """For cells of several lines, and for files that were pasted together with their headers,
        perhaps in different orders."""
        rows = [row for row in found.table.sheet.rows() if row[0] >= found.header.line]
        word, answer = (found.name(it[0]) for it in (inputs_in(found), answers_in(found)))
        signs = {fold(answer), *HEADINGS["choice"], *HEADINGS["response"]}
        starts = [k for k, (_, _, it) in enumerate(rows) if word in it and signs & {*map(fold, it)}]
        lines, columns, names = list[int](), dict[str, list[str]](), dict[str, str]()
        for start, end in pairwise([*starts, len(rows)]):
            width = len(rows[start][2])
            if long := next((line for line, _, it in rows[start:end] if any(it[width:])), None):
                raise InvalidInput(f"line {long}: {TOO_MANY_CELLS}")
            _check_size(len(names.keys() | map(fold, rows[start][2])), len(rows))
            block = zip_longest(*(cells[:width] for _, _, cells in rows[start:end]), fillvalue="")
            for heading, cells in {
                names.setdefault(fold(it[0]), it[0]): it[1:] for it in block
            }.items():
                column = columns.setdefault(heading, [])
                column += [""] * (len(lines) - len(column))
                column += cells
            lines += [line for line, _, _ in rows[start + 1 : end]]
        for column in columns.values():
            column += [""] * (len(lines) - len(column))
        found = _headed(found.table, columns, found.chosen)
        return cls(found, "line", lines, dict(enumerate(columns.values())))

    def __len__(self) -> int:
        return len(self.numbers)

    def keeping(self, is_kept: list[bool]) -> Self:
        if all(is_kept):
            return self
        columns = {k: list(compress(own, is_kept)) for k, own in self.columns.items()}
        return replace(self, numbers=list(compress(self.numbers, is_kept)), columns=dict(columns))

    def where(self, heading: str, cell: str) -> Self:
        column = self._first("where", [self.found.headed(heading, "where")], {""})
        return self.keeping(list(map(alike(column, heading, cell).__contains__, column)))

    def headed(self, heading: str) -> Sequence[str]:
        return self._first("term", [self.found.headed(heading, "column")], {""})

    def first(self, role: str, missing: set[str] = NO_VALUE) -> Sequence[str]:
        """In each row, the first cell with this role or heading that is not missing."""
        headed = [k for k, word in enumerate(self.found.folded) if word == role]
        return self._first(role, self.found.every(role) if role in HEADINGS else headed, missing)

    def _first(self, role: str, columns: list[int], missing: set[str] = NO_VALUE) -> Sequence[str]:
        found: Sequence[str] = [""] * len(self)
        used: list[int] = []
        for k in self._filled(columns, missing):
            if not used and missing.intersection(self.columns[k]) <= {""}:
                found = self.columns[k]
            elif "" in found:
                pairs = zip(found, self.columns[k], strict=True)
                found = [earlier or ("" if cell in missing else cell) for earlier, cell in pairs]
            else:
                break
            used.append(k)
        self.found.report({role: used}, adding=True)
        return found

    def _filled(self, columns: Iterable[int], missing: set[str] = NO_VALUE) -> list[int]:
        return [k for k in columns if not missing.issuperset(self.columns[k])]

    def milliseconds(self) -> list[float | None]:
        """The response times. PsychoPy gives seconds, for each of its components."""
        found, unit = self.found, 1
        if not (columns := self._filled(found.every("rt"))):
            own = [fold(found.name(k).rpartition(".")[0]) + "rt" for k in self._responses()]
            columns = [
                k for k, word in enumerate(found.folded) if word in own and k in self.columns
            ]
        if columns and found.name(columns[0]).lower().endswith(".rt"):
            unit = 1000
        cells = self._first("rt", columns)
        times = {cell: _core.cell_number(cell.strip("[]")) or 0.0 for cell in set(cells)}
        # Whether 1,200 is above a thousand shows by the size of the other times.
        doubtful = set(filter(re.compile(r"[1-9]\d{0,2}[.,]\d{3}").fullmatch, times))
        sure = [time for cell, time in times.items() if time > 0 and cell not in doubtful]
        usual = median(sure or [1000 / unit])
        for cell in doubtful:
            is_thousands = found.table.source.decimal == ("point" if "," in cell else "comma")
            if is_thousands or (
                not found.table.source.decimal and times[cell] * math.sqrt(1000) < usual
            ):
                times[cell] = float(re.sub("[.,]", "", cell))
        scaled = {cell: round(it * unit, 9) if it > 0 else None for cell, it in times.items()}
        return list(map(scaled.__getitem__, cells))

    def _responses(self) -> list[int]:
        columns = self._filled(responses_in(self.found), _UNANSWERED)
        if len(columns) > 1 and not self.found.usual("response"):
            # A key that only goes on to the next screen is no answer.
            columns = self._filled(columns, _UNANSWERED | {"space", "return"})
            self.found.settle("response", columns)
        return columns

    def _asked(self) -> tuple[Self, Sequence[str], bool]:
        """The rows that ask about a word, those words, and whether they may be whole pages."""
        asked = self
        for k, pattern in self.found.events.items():
            asked = asked.keeping([bool(pattern.match(cell)) for cell in asked.columns[k]])
        kinds = asked.first("event")
        others = set(filter(_NO_TRIAL.search, set(kinds)))
        asked = asked.keeping([kind not in others for kind in kinds])
        if not (columns := asked._filled(inputs_in(self.found))):
            raise _no_trials(self.found) if asked else InvalidInput("no row records an answer")
        # An item may be known by its number, beside the word.
        k = min(columns, key=lambda k: all(map(is_number, set(asked.columns[k]) - NO_VALUE)))
        asked = asked.keeping([cell not in NO_VALUE for cell in asked.columns[k]])
        return asked, asked._first("input", [k]), self.found.folded[k] == "stimulus"

    def _are_rated(self, responses: Sequence[str], keys: Sequence[str]) -> list[bool]:
        """Whether each response is a point on a scale."""
        names = [self.found.name(k) for k in self._responses()]
        # Qualtrics may give an option by its code, and then there are hardly more than two.
        is_survey = "responseid" in self.found.folded and not keys
        is_scale = any(name.lower().endswith((".response", ".rating")) for name in names) or (
            is_survey and any(map(is_number, set(responses) - {"1", "2"}))
        )
        kinds = self.first("event")
        scales = {kind for kind in set(kinds) if is_scale or _SCALE.search(kind)}
        if not scales:
            return [False] * len(self)
        # Some scales have forms for their points, but not jsPsych's, whose names have a hyphen.
        given = set(responses) - {""}
        points = set() if keys else set(filter(is_number, given))
        points |= {""} if given and points == given else set()
        pairs = zip(kinds, responses, strict=True)
        return [kind in scales and ("-" in kind or response in points) for kind, response in pairs]

    def ratings(self, question: str | None = None) -> tuple[Self, list[tuple[str, float | None]]]:
        """The rows that are ratings, each with its word."""
        asked, _, is_markup = self._asked()
        if not (
            columns := asked._filled(self.found.every("rating") if has_ratings(self.found) else [])
        ):
            responses = asked._first("response", asked._responses(), _UNANSWERED)
            asked, columns = asked.keeping(asked._are_rated(responses, ())), asked._responses()
        if not asked:
            return asked, []
        rated = []
        cells = asked._first("rating", columns, NO_VALUE | {"None"})
        for number, word, cell in zip(asked.numbers, asked._asked()[1], cells, strict=True):
            with at(f"{self.unit} {number}"):
                rating = _core.cell_number(cell := unwrapped(cell, question))
                if cell and rating is None:
                    raise InvalidInput(f"the rating '{cell:.60}' is not a number")
            rated.append((without_tags(word) if is_markup else nfc(word), rating))
        return asked, rated

    def trials(
        self, options: Sequence[str] = (), keys: Sequence[str] = (), question: str | None = None
    ) -> tuple[Self, list[Trial]]:
        """The rows that are choices or typed answers, and what they say.

        `options` is the order shown, for rows that lack one. `keys` has each position's key, and
        `question` is the one to read, where a response answers several.
        """
        found = self.found
        asked, words, is_markup = self._asked()
        answering = asked._responses()
        responses = asked._first("response", answering, _UNANSWERED)
        labelled = [k for k in labels_in(found) if k not in responses_in(found)]
        if "rating" in found.roles or not (labelled or responses_in(found)):
            return asked.keeping([False] * len(asked)), []
        singles = asked._filled(option_columns(found))
        found.report({"options": singles}, adding=True)
        by_place = [asked.columns[k] for k in singles]
        orders = zip(*by_place, strict=True) if singles else asked.first("options")
        labels = asked._first("choice", labelled, {""})
        for k in answering if keys else ():
            if found.folded[k] == "keypress":
                pairs = zip(responses, asked.columns[k], strict=True)
                responses = [
                    key_with_code(given) if given == code else given for given, code in pairs
                ]
        has_options = bool(singles or asked._filled(found.every("options")))
        # Qualtrics's codes count from 1, or are the experimenter's own.
        has_keys = "responseid" in found.folded or any(
            found.name(k).lower().endswith(".keys") for k in answering
        )
        usual, pressed = tuple(options), tuple(key.strip().casefold() for key in keys)
        listed = cache(options_in)

        def decode(
            word: str, order: Sequence[str], label: str, response: str, kind: str, is_rated: bool
        ) -> Trial | None:
            word, shown = without_tags(word) if is_markup else nfc(word), listed(order)
            label = "" if label in NO_VALUE and label not in shown else nfc(label)
            is_keyboard = bool(_KEYBOARD.search(kind))
            # Instructions have a stimulus too. Where options are recorded, they offer no choice.
            is_page = (
                is_markup
                or (len(shown) == 1 and is_number(response))
                or (is_keyboard and not response)
            )
            offers_none = has_options and len(shown) < 2 and not label and response[:1] != "{"
            if not word or is_rated or (is_page and offers_none):
                return None
            # jsPsych's `choices` are then the keys that were allowed.
            are_keys = is_keyboard and not singles and all(map(KEY.fullmatch, shown))
            shown = usual if are_keys and usual else () if are_keys else shown or usual
            response = unwrapped(response, question)
            is_key = is_keyboard or has_keys
            return Trial(word, shown, choice_meant(word, shown, label, response, pressed, is_key))

        decoded: list[Trial | None] = []
        kinds, are_rated = asked.first("event"), asked._are_rated(responses, keys)
        try:
            decoded += map(cache(decode), words, orders, labels, responses, kinds, are_rated)
        except InvalidInput as error:
            raise InvalidInput(f"{self.unit} {asked.numbers[len(decoded)]}: {error}") from None
        return asked.keeping(list(map(bool, decoded))), list(filter(None, decoded))


def _headed(table: Table, columns: Mapping[str, list[str]], named: Mapping[str, str]) -> Columns:
    """Columns that stand in no sheet, as if they did."""
    rows = chain([list(columns)], islice(zip(*columns.values(), strict=True), HEAD_ROWS))
    head = [Row(line, line, list(cells)) for line, cells in enumerate(rows)]
    return Columns(replace(table, head=head), head[0], named)


def _no_trials(found: Columns) -> InvalidInput:
    role, what = ("response", "answer") if inputs_in(found) else ("input", "word")
    if inputs_in(found) and answers_in(found):
        return InvalidInput("no trial has a word; name their column with --column input=HEADING")
    return Unrecognised(
        f"it needs a column for the {what}; name it with --column {role}=HEADING ({found.known})"
    )


def _check_size(columns: int, rows: int) -> None:
    """Ragged rows are filled up, which could take far more room than the file does."""
    if columns * rows > _MAX_CELLS:
        raise TooLarge(f"its rows times its columns pass the limit of {_MAX_CELLS:,} cells")
