"""Trials with the order of their options: jsPsych's CSV and JSON, and wugd's own export.

jsPsych records the position of the button that was pressed, which means nothing without the order
in which the options were shown. It has called that column `button_pressed`, `key_press` and
`response`, and has written a missed trial as −1, as null and as a blank.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import chain, compress, pairwise, zip_longest
from typing import NamedTuple, Self

from pydantic_core import from_json, to_json

from wugd import _core
from wugd.errors import InvalidInput, TooLarge, at
from wugd.formats.forms import form_meant
from wugd.formats.headings import Role, fold
from wugd.formats.source import Source
from wugd.formats.table import Row, Table, Unrecognised, is_number, read_table
from wugd.messages import listing, parse_json

_INPUT = ("input", "stem", "wug", "word", "item", "stimulus")
_OPTIONS = ("options", "choices", "optionorder", "buttons", "order")
_ONE_OPTION = re.compile(r"(?:option|choice)(\d{1,2})|(\d{1,2})(?:st|nd|rd|th)option")
_LABEL = ("choice", "optionchosen", "chosen", "responselabel")
_POSITION = ("response", "buttonpressed", "keypress", "responses")
_OF_TRIALS = (*_INPUT, *_OPTIONS, *_LABEL, *_POSITION, "trialtype")
_PARTICIPANT = ("participant", "participantid", "subject", "subjectid", "runid")
_MISSING = {"", "null", "undefined", "NA", "N/A", "#N/A", "NaN", '"'}
_UNANSWERED = _MISSING | {"-1", "-1.0", "-1,0", "−1"}
# The plugins whose response is no choice of a form.
_OTHER_TYPES = re.compile("slider|likert|instructions|fullscreen|preload")
_TRUTH = {"true": "1", "1.0": "1", "false": "0", "0.0": "0"}
_MAX_CELLS = 100_000_000
TOO_MANY_CELLS = "it has more cells than the header; put quotes round any that holds a separator"
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_BETWEEN_OPTIONS = re.compile(r"[ ']*[,;|][ ']*")

Options = tuple[str, ...]


class Trial(NamedTuple):
    input: str
    options: Options
    """In the order shown. A typed answer has none."""
    choice: str | None
    """None if the trial was missed."""


@dataclass(frozen=True)
class Records:
    """A file's rows, as columns under their folded headings."""

    unit: str
    numbers: Sequence[int]
    columns: dict[str, Sequence[str]]

    @classmethod
    def read(cls, source: Source) -> Self:
        with at(source.name):
            if not source.is_workbook and re.match(rb"\s*\[\s*[{\]]", source.utf8):
                return cls._of_json(parse_json(source.utf8))
        return read_table(source, cls.of_table)

    @classmethod
    def _of_json(cls, rows: list[object]) -> Self:
        trials = [row for row in rows if isinstance(row, dict)]
        if len(trials) < len(rows):
            raise InvalidInput("it should be a list with one object for each trial")
        columns: dict[str, list[str]] = {}
        for number, trial in enumerate(trials):
            for key, value in trial.items():
                if (heading := _folded(key)) not in columns:
                    _check_size(len(columns) + 1, len(trials))
                    columns[heading] = [""] * len(trials)
                columns[heading][number] = _text(value)
        return cls("trial", range(1, len(trials) + 1), dict(columns))

    @classmethod
    def of_table(cls, table: Table, others: Iterable[str] | None = None) -> Self:
        """If `others` are named, any column but those and the trials' own may be left empty."""
        if (header := header_of(table)) is None:
            raise Unrecognised(
                "it needs a column for the word, headed input, stem or stimulus, and one for the "
                "answer, headed choice, response or button_pressed"
            )
        word = next(cell for cell in header.cells if fold(cell) in _INPUT)
        folded = list(map(fold, header.cells))
        wanted = {*_OF_TRIALS, *single_options(folded), *map(fold, others or ())}
        read = [k for k, heading in enumerate(folded) if others is None or heading in wanted]
        roles = header.roles(dict.fromkeys(read, Role.INPUT))
        # Where another header stands, some cell that is read holds a heading.
        signs = {word} if others is None else set(filter(None, header.cells))
        with suppress(InvalidInput):
            lines, labels, _ = table.sheet.columns(header.end, roles, header.cells)
            if all(map(signs.isdisjoint, labels)):
                columns: dict[str, Sequence[str]] = dict.fromkeys(folded, ())
                columns.update(zip(map(folded.__getitem__, read), labels, strict=True))
                return cls("line", lines, columns)
        return cls._of_rows(table, header, word)

    @classmethod
    def _of_rows(cls, table: Table, header: Row, word: str) -> Self:
        """For cells of several lines, and for files that were pasted together with their headers,
        perhaps in different orders. `word` is a heading that each header has."""
        rows = [row for row in table.sheet.rows() if row[0] >= header.line]
        starts = [k for k, (_, _, cells) in enumerate(rows) if word in cells and _is_header(cells)]
        lines, columns = list[int](), dict[str, list[str]]()
        for start, end in pairwise([*starts, len(rows)]):
            width = len(rows[start][2])
            if long := next((line for line, _, it in rows[start:end] if any(it[width:])), None):
                raise InvalidInput(f"line {long}: {TOO_MANY_CELLS}")
            _check_size(len(columns.keys() | map(fold, rows[start][2])), len(rows))
            block = zip_longest(*(cells[:width] for _, _, cells in rows[start:end]), fillvalue="")
            for heading, cells in {fold(own[0]): own[1:] for own in block}.items():
                column = columns.setdefault(heading, [])
                column += [""] * (len(lines) - len(column))
                column += cells
            lines += [line for line, _, _ in rows[start + 1 : end]]
        filled_up = {name: own + [""] * (len(lines) - len(own)) for name, own in columns.items()}
        return cls("line", lines, dict(filled_up))

    def __len__(self) -> int:
        return len(self.numbers)

    def keeping(self, is_kept: list[bool]) -> Self:
        if all(is_kept):
            return self
        columns = {name: list(compress(own, is_kept)) for name, own in self.columns.items()}
        return replace(self, numbers=list(compress(self.numbers, is_kept)), columns=dict(columns))

    def headed(self, option: str, heading: str) -> Sequence[str]:
        if fold(heading) not in self.columns:
            known = listing([f"'{name:.40}'" for name in self.columns if name])
            raise Unrecognised(
                f"{option}: no column is headed '{heading:.60}'; its headings are {known}"
            )
        return self.columns[fold(heading)]

    def where(self, heading: str, cell: str) -> Self:
        column = self.headed("where", heading)
        alike = {own for own in set(column) if is_alike(own, cell)}
        return self.keeping([own in alike for own in column])

    def first(self, *headings: str, missing: set[str] = _MISSING) -> Sequence[str]:
        """In each row, the first of these cells that is not missing."""
        found: Sequence[str] = [""] * len(self)
        for column in filter(None, map(self.columns.get, headings)):
            if not any(found) and missing.intersection(column) <= {""}:
                found = column
            else:
                pairs = zip(found, column, strict=True)
                found = [earlier or ("" if cell in missing else cell) for earlier, cell in pairs]
        return found

    def participants(self) -> Sequence[str]:
        return self.first(*_PARTICIPANT)

    def trials(
        self, options: Sequence[str] = (), keys: Sequence[str] = ()
    ) -> tuple[Self, list[Trial]]:
        """The rows that are trials, and what they say.

        `options` is the order shown, for rows that lack one. `keys` has each position's key.
        """
        kinds = self.columns.get("trialtype", ())
        asked = self.keeping([not _is_other(kind) for kind in kinds])
        filled = {name for name, own in asked.columns.items() if not _MISSING.issuperset(own)}
        headings = [heading for heading in _INPUT if heading in filled]
        if not headings:
            raise InvalidInput("no trial has a word, under input, stem or stimulus")
        # An item may be known by its number, beside the word.
        heading = min(headings, key=lambda it: all(map(is_number, filter(None, asked.first(it)))))
        singles = [asked.columns[name] for name in single_options(filled)]
        orders = zip(*singles, strict=True) if singles else asked.first(*_OPTIONS)
        labels = asked.first(*_LABEL, missing={""})
        responses = asked.first(*_POSITION, missing=_UNANSWERED)
        if "keypress" in filled:
            pairs = zip(responses, asked.columns["keypress"], strict=True)
            responses = [_key(given) if keys and given == code else given for given, code in pairs]
        is_markup = heading == "stimulus"
        # Instructions have a stimulus too. Where options are recorded, they offer no choice.
        needs_options = is_markup and bool(singles or filled.intersection(_OPTIONS))
        usual, pressed = tuple(options), tuple(key.strip().casefold() for key in keys)
        listed = cache(options_in)

        def decode(word: str, order: Sequence[str], label: str, response: str) -> Trial | None:
            word, shown = _plain(word) if is_markup else _nfc(word), listed(order)
            label = "" if label in _MISSING and label not in shown else _nfc(label)
            is_page = needs_options and len(shown) < 2 and not label and response[:1] != "{"
            if not word or is_page:
                return None
            shown = shown or usual
            return Trial(word, shown, _choice(word, shown, label, response, pressed))

        found: list[Trial | None] = []
        try:
            found += map(cache(decode), asked.first(heading), orders, labels, responses)
        except InvalidInput as error:
            raise InvalidInput(f"{self.unit} {asked.numbers[len(found)]}: {error}") from None
        return asked.keeping(list(map(bool, found))), list(filter(None, found))


def is_alike(cell: str, wanted: str) -> bool:
    """In any case. A data frame gives TRUE and FALSE as 1 and 0."""
    first, second = (_TRUTH.get(it, it) for it in (cell.casefold(), wanted.strip().casefold()))
    return first == second


def header_of(table: Table) -> Row | None:
    return next((row for row in table.head if _is_header(row.cells)), None)


def has_orders(table: Table, header: Row) -> bool:
    """Whether its first rows list the forms that were offered, and not the points of a scale."""
    folded = list(map(fold, header.cells))
    singles = [folded.index(heading) for heading in single_options(folded)]
    lists = [folded.index(heading) for heading in _OPTIONS if heading in folded]
    orders = chain.from_iterable(
        [tuple(map(row.cell, singles)), *map(row.cell, lists)] for row in table.below(header)
    )
    with suppress(InvalidInput):
        return any(len(it) > 1 and not any(map(is_number, it)) for it in map(options_in, orders))
    return True


def _check_size(columns: int, rows: int) -> None:
    """Ragged rows are filled up, which could take far more room than the file does."""
    if columns * rows > _MAX_CELLS:
        raise TooLarge(f"its rows times its columns pass the limit of {_MAX_CELLS:,} cells")


def _is_header(cells: list[str]) -> bool:
    headings = set(map(fold, cells))
    return not headings.isdisjoint(_INPUT) and not headings.isdisjoint(_LABEL + _POSITION)


def single_options(headings: Iterable[str]) -> list[str]:
    matches = filter(None, map(_ONE_OPTION.fullmatch, headings))
    return [match[0] for match in sorted(matches, key=lambda it: int(it[1] or it[2]))]


_nfc = partial(unicodedata.normalize, "NFC")
_folded = lru_cache(1024)(fold)
_is_other = lru_cache(1024)(_OTHER_TYPES.search)


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else to_json(value).decode()


def _key(code: str) -> str:
    """jsPsych 6 gave a key by its number."""
    return chr(int(code)) if code.isdecimal() and int(code[:9]) in range(32, 127) else code


def options_in(order: Sequence[str]) -> Options:
    """From one cell that lists them, or from a cell for each."""
    if not isinstance(order, str):
        # R writes NA where a trial had fewer options. Beside just one other, it is a form.
        present = [option for option in order if option not in _MISSING]
        return tuple(map(_plain, filter(None, order) if len(present) == 1 else present))
    if order.startswith("["):
        with suppress(ValueError):
            return tuple(_plain(_text(option)) for option in from_json(order))
    if '"' in order:
        raise InvalidInput(f'the options should be a list, as ["nak", "nek"], not {order!r:.80}')
    parts = _BETWEEN_OPTIONS.split(_plain(order).removeprefix("[").removesuffix("]").strip(" '"))
    return tuple(parts) if len(parts) > 1 else ()


def _choice(word: str, shown: Options, label: str, response: str, keys: Options) -> str | None:
    if not response or (label and not shown):
        return _option(label, word, shown) if label else None
    if (position := _position(response, keys)) is None:
        return _option(label, word, shown) if label else _written(response, word, shown)
    if not shown:
        raise InvalidInput(
            f"the response {response} is a position, but the order in which the options were "
            "shown is not recorded; save it with each trial as `options`, or give --options if it "
            "never changed"
        )
    if position >= len(shown):
        raise InvalidInput(
            f"the response {response} is no position among {len(shown)} options, which count from "
            "0; if it is a key, say with --keys which option each key chose"
        )
    if label and _option(label, word, shown) != shown[position]:
        raise InvalidInput(
            f"the response {response} means '{shown[position]}', but the choice is '{label}'"
        )
    return shown[position]


@lru_cache(1024)
def _position(response: str, keys: Options) -> int | None:
    if response.casefold() in keys:
        return keys.index(response.casefold())
    number = _core.cell_number(response)
    if number is not None and (number < 0 or not number.is_integer()):
        raise InvalidInput(f"the response {response} is no position")
    return None if number is None else int(number)


def _written(response: str, word: str, shown: Options) -> str | None:
    """A response that is no position. A survey's one answer is unwrapped."""
    if response.startswith("{"):
        with suppress(ValueError):
            (answer,) = from_json(response).values()
            response = _text(answer)
    if response in _MISSING:
        return None
    # One letter is more likely a key than an affix.
    is_key = len(response) == 1 and response not in shown
    return _option(_nfc(response), word, shown, is_key)


def _option(answer: str, word: str, shown: Options, is_key: bool = False) -> str:
    if not shown:
        return answer
    if is_key or (meant := form_meant(answer, word, shown)) is None:
        raise InvalidInput(
            f"'{answer:.60}' is not one of the options, {listing(shown)}; if it is a key, say "
            "with --keys which option each key chose"
        )
    return meant


def _plain(markup: str) -> str:
    """What jsPsych showed, without the tags that styled it."""
    if "<" in markup or "&" in markup:
        markup = html.unescape(_TAG.sub("", markup)).strip()
    return _nfc(markup)
