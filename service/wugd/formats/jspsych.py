"""Answers from other programs: jsPsych's CSV and JSON, and any table with a row for each trial.

jsPsych records the position of the button that was pressed, which means nothing without the order
in which the options were shown. It has called that column `button_pressed`, `key_press` and
`response`, and has written a missed trial as −1, as null and as a blank.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from pydantic_core import from_json, to_json

from wugd import _core
from wugd.errors import InvalidInput, at
from wugd.formats.headings import fold
from wugd.formats.source import Source
from wugd.formats.table import Table, Unrecognised, read_table
from wugd.messages import building_many, listing, parse_json

_INPUT = ("input", "stem", "wug", "word", "item", "stimulus")
_OPTIONS = ("options", "choices", "optionorder", "buttons", "order")
_ONE_OPTION = re.compile(r"(?:option|choice)(\d{1,2})|(\d{1,2})(?:st|nd|rd|th)option")
_LABEL = ("choice", "optionchosen", "chosen", "responselabel")
_POSITION = ("response", "buttonpressed", "keypress", "responses")
_PARTICIPANT = ("participant", "participantid", "subject", "subjectid", "runid")
_MISSING = {"", "null", "undefined", "NA", "NaN", '"'}
# The plugins whose response is no choice of a form.
_OTHER_TYPES = re.compile("slider|likert|instructions|fullscreen|preload")

Record = tuple[str, Mapping[str, str]]
"""Its place in the file, and its cells by folded heading."""


class Answer(NamedTuple):
    participant: str
    trial: str
    input: str
    options: list[str]
    """In the order shown. Empty if they are not known."""
    choice: str | None
    """None if the trial was missed."""
    rt: float | None
    has_failed: bool = False
    """The attention checks. Only wugd's own export tells this, and the next."""
    is_running: bool = False


@dataclass
class Answers:
    answers: list[Answer] = field(default_factory=list)
    skipped: int = 0
    """Rows that are no test trials, such as instructions."""


@building_many()
def read_responses(
    source: Source, options: Sequence[str] = (), keys: Sequence[str] = ()
) -> Answers:
    """`options` is the order shown, for rows that lack one. `keys` has each position's key."""
    with at(source.name):
        is_json = not source.is_workbook and re.match(rb"\s*\[\s*[{\]]", source.utf8)
        records = _json_records(source.utf8) if is_json else None
    records = read_table(source, _table_records) if records is None else records
    with at(source.name):
        return _answers(records, list(options), [key.casefold() for key in keys])


def _json_records(text: bytes) -> list[Record]:
    rows = parse_json(text)
    if not all(isinstance(row, dict) for row in rows):
        raise InvalidInput("it should be a list with one object for each trial")
    folded = cache(fold)
    return [
        (f"trial {number}", {folded(key): _text(value) for key, value in row.items()})
        for number, row in enumerate(rows, 1)
    ]


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else to_json(value).decode()


def _table_records(table: Table) -> list[Record]:
    for header in table.head:
        headings = [fold(cell) for cell in header.cells]
        if set(headings) & set(_INPUT) and set(headings) & {*_LABEL, *_POSITION}:
            rows = (row for row in table.rows() if row.line > header.line)
            return [
                (f"line {row.line}", dict(zip(headings, row.cells, strict=False)))
                for row in rows
                # Files that were pasted together repeat their header.
                if row.cells != header.cells
            ]
    raise Unrecognised(
        "it needs a column for the word, headed input, stem or stimulus, and one for the answer, "
        "headed choice, response or button_pressed"
    )


def _answers(records: list[Record], options: list[str], keys: list[str]) -> Answers:
    filled = {
        heading for _, cells in records for heading in cells if cells[heading] not in _MISSING
    }
    words = next((heading for heading in _INPUT if heading in filled), None)
    if words is None:
        raise InvalidInput("no trial has a word, under input, stem or stimulus")
    numbered = sorted(
        (int(match[1] or match[2]), match[0]) for h in filled if (match := _ONE_OPTION.fullmatch(h))
    )
    singles = [heading for _, heading in numbered]
    # Instructions have a stimulus too. Where options are recorded, they show by offering no choice.
    needs_options = words == "stimulus" and bool(singles or filled.intersection(_OPTIONS))
    found = Answers()
    for number, (place, cells) in enumerate(records, 1):
        word = _plain(_first(cells, [words])) if words == "stimulus" else _first(cells, [words])
        with at(place):
            shown = _options(cells, singles)
            is_page = needs_options and len(shown) < 2 and not _first(cells, _LABEL)
            is_other = _OTHER_TYPES.search(cells.get("trialtype", ""))
            if not word or is_page or is_other or cells.get("kind") in ("filler", "check"):
                found.skipped += 1
                continue
            shown = shown or options
            choice = _choice(cells, word, shown, keys)
        rt = _core.cell_number(cells.get("rt", ""))
        trial = _first(cells, ("trial", "trialindex")) or str(number)
        who = _first(cells, _PARTICIPANT)
        standing = (
            cells.get("passedchecks", "").upper() in ("FALSE", "0"),
            cells.get("state") == "running",
        )
        found.answers.append(
            Answer(who, trial, _nfc(word), shown, choice, rt if rt and rt > 0 else None, *standing)
        )
    return found


def _first(cells: Mapping[str, str], headings: Iterable[str]) -> str:
    """The first of these cells that is not missing."""
    for heading in headings:
        if (cell := cells.get(heading, "")) not in _MISSING:
            return cell
    return ""


def _options(cells: Mapping[str, str], singles: list[str]) -> list[str]:
    if singles:
        return [_nfc(cells[heading]) for heading in singles if cells.get(heading)]
    text = _first(cells, _OPTIONS)
    with suppress(ValueError):
        if isinstance(listed := from_json(text), list):
            return [_plain(_text(option)) for option in listed]
    bare = text.removeprefix("[").removesuffix("]")
    parts = [part.strip(" '") for part in re.split("[,;|]", bare)]
    if '"' in bare:
        raise InvalidInput(f'the options should be a list, as ["nak", "nek"], not {text!r:.80}')
    return list(map(_plain, parts)) if len(parts) > 1 else []


def _choice(cells: Mapping[str, str], word: str, shown: list[str], keys: list[str]) -> str | None:
    label, response = cells.get("choice") or _first(cells, _LABEL), _response(cells)
    label = "" if label in _MISSING and label not in shown else label
    position = _position(response, keys, is_key_code=response == cells.get("keypress"))
    if position is None or (label and not shown):
        given = [label or response]
    elif not shown:
        raise InvalidInput(
            f"the response {response} is a position, but the order in which the options were "
            "shown is not recorded; save it with each trial as `options`, or give --options if it "
            "never changed"
        )
    elif position >= len(shown):
        raise InvalidInput(
            f"the response {response} is no position among {len(shown)} options, which count from "
            "0; if it is a key, say with --keys which option each key chose"
        )
    else:
        given = [shown[position], label]
    meant = {_option(_nfc(answer), word, shown) for answer in given if answer}
    if len(meant) > 1:
        raise InvalidInput(
            f"the response {response} means '{given[0]}', but the choice is '{label}'"
        )
    return meant.pop() if meant else None


def _response(cells: Mapping[str, str]) -> str:
    """A survey's one typed answer is unwrapped."""
    given = (cell for heading in _POSITION if (cell := _first(cells, [heading])))
    response = next((cell for cell in given if _core.cell_number(cell) != -1), "")
    if response.startswith("{"):
        with suppress(ValueError):
            (typed,) = from_json(response).values()
            return _text(typed)
    return response


def _position(response: str, keys: list[str], is_key_code: bool) -> int | None:
    number = _core.cell_number(response)
    key = chr(int(number)) if is_key_code and number and number in range(32, 127) else response
    if key.casefold() in keys:
        return keys.index(key.casefold())
    if number is not None and (number < 0 or not number.is_integer()):
        raise InvalidInput(f"the response {response} is no position")
    return None if number is None else int(number)


def _option(answer: str, word: str, shown: list[str]) -> str:
    if not shown or answer in shown:
        return answer
    meant = matching(answer, word, dict.fromkeys(shown))
    # A suffix, on a stem that changes before it. One letter is more likely a key.
    suffixed = [option for option in shown if option.endswith(answer.lstrip("-"))]
    if meant is None and len(answer) > 1 and len(suffixed) == 1:
        return suffixed[0]
    if meant is None:
        raise InvalidInput(
            f"'{answer:.60}' is not one of the options, {listing(shown)}; if it is a key, say "
            "with --keys which option each key chose"
        )
    return meant


def matching(answer: str, word: str, forms: Iterable[str]) -> str | None:
    """The one form that an answer means: itself, or else in another case or as just the affix."""
    if answer in (forms := list(forms)):
        return answer
    affix = answer.strip("-")
    spellings = {form.casefold() for form in (answer, word + affix, affix + word)}
    found = [form for form in forms if form.casefold() in spellings]
    return found[0] if len(found) == 1 else None


def _plain(markup: str) -> str:
    """What jsPsych showed, without the tags that styled it."""
    return _nfc(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", markup)).strip())


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)
