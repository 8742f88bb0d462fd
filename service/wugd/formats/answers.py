"""What one recorded answer means: a position, a key or a label, among the options shown."""

import html
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial

from pydantic_core import from_json, to_json

from wugd import _core
from wugd.errors import InvalidInput
from wugd.formats.forms import form_meant
from wugd.formats.table import is_number
from wugd.messages import listing

SIDES = ("left", "right")
NO_VALUE = {"", "null", "undefined", "NA", "N/A", "#N/A", "NaN", '"'}
KEY = re.compile(r".|(arrow)?(left|right|up|down)|space|return|enter", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_BETWEEN_OPTIONS = re.compile(r"[ ']*[,;|][ ']*")

Options = tuple[str, ...]

nfc = partial(unicodedata.normalize, "NFC")


def json_text(value: object) -> str:
    return value.strip() if isinstance(value, str) else to_json(value).decode()


def key_with_code(code: str) -> str:
    """jsPsych 6 gave a key by its number."""
    return chr(int(code)) if code.isdecimal() and int(code[:9]) in range(32, 127) else code


def options_in(order: Sequence[str]) -> Options:
    """From one cell that lists them, or from a cell for each."""
    if not isinstance(order, str):
        # R writes NA where a trial had fewer options. Beside just one other, it is a form.
        present = [option for option in order if option not in NO_VALUE]
        return tuple(map(without_tags, filter(None, order) if len(present) == 1 else present))
    if order.startswith("["):
        with suppress(ValueError):
            return tuple(without_tags(json_text(option)) for option in from_json(order))
    if '"' in order:
        raise InvalidInput(f'the options should be a list, as ["nak", "nek"], not {order!r:.80}')
    parts = _BETWEEN_OPTIONS.split(
        without_tags(order).removeprefix("[").removesuffix("]").strip(" '")
    )
    return tuple(parts) if len(parts) > 1 else ()


def choice_meant(
    word: str, shown: Options, label: str, response: str, keys: Options, is_key: bool
) -> str | None:
    if not response or (label and not shown):
        return _option(label, word, shown) if label else None
    is_side = len(shown) == 2 and not keys and response.casefold() not in map(str.casefold, shown)
    keys = SIDES if is_side and response.casefold() in SIDES else keys
    if is_side and response.casefold() in ("arrowleft", "arrowright"):
        keys = "arrowleft", "arrowright"
    if (
        is_key
        and response.casefold() not in keys
        and (KEY.fullmatch(response) or is_number(response))
    ):
        if label or (response in shown and not keys):
            return _option(label or response, word, shown)
        raise InvalidInput(
            f"the response {response} is a key; say with --keys which option each key chose"
            + ("" if shown else ", and give those options with --options")
        )
    if (position := _position(response, keys)) is None:
        # One letter is more likely a key than an affix.
        is_letter = not label and len(response) == 1 and response not in shown
        return _option(label or nfc(response), word, shown, is_letter)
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


def unwrapped(response: str, question: str | None) -> str:
    """A survey's answer to its one question or to this one, or the one key in PsychoPy's list."""
    if listed := re.fullmatch(r"""\[['"]([^'"]*)['"]\]""", response):
        return listed[1]
    try:
        answers = from_json(response) if response.startswith("{") else None
    except ValueError:
        answers = None
    if answers is None:
        return response
    if len(answers) > 1 and question not in answers:
        names = listing([f"'{name:.40}'" for name in answers])
        raise InvalidInput(f"the response answers the questions {names}; choose with --question")
    answer = json_text(answers.get(question, next(iter(answers.values()), "")))
    return "" if answer in NO_VALUE else answer


def _option(answer: str, word: str, shown: Options, is_key: bool = False) -> str:
    if not shown:
        return answer
    if is_key or (meant := form_meant(answer, word, shown)) is None:
        raise InvalidInput(
            f"'{answer:.60}' is not one of the options, {listing(shown)}; if it is a key, say "
            "with --keys which option each key chose"
        )
    return meant


def without_tags(markup: str) -> str:
    """What jsPsych showed, without the tags that styled it."""
    if "<" in markup or "&" in markup:
        markup = html.unescape(_TAG.sub("", markup)).strip()
    return nfc(markup)
