"""Which columns of a table of trials hold the word, the options and the answer."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain

from wugd.errors import InvalidInput
from wugd.formats.answers import (
    KEY,
    SIDES,
    options_in,
)
from wugd.formats.columns import Columns, headers
from wugd.formats.headings import LOOSE_HEADINGS, fold
from wugd.formats.table import Table, is_number

_ONE_OPTION = re.compile(r"(?:opt|option|choice|button)(\d{1,2})|(\d{1,2})(?:st|nd|rd|th)option")
_SIDE = re.compile(r"(?:opt|option|choice|button|text|word|form|label|stim)?")


def header_of(table: Table, named: Mapping[str, str | None] = {}) -> Columns | None:
    return next((it for it in headers(table, named) if inputs_in(it) and answers_in(it)), None)


def inputs_in(found: Columns) -> list[int]:
    """An item is often a code, and a stimulus a page or a recording."""
    columns = found.every("input") + found.usual("input", loose=True)
    return sorted(columns, key=lambda k: (found.folded[k] == "stimulus", found.folded[k] == "item"))


def labels_in(found: Columns) -> list[int]:
    return found.every("choice") if "choice" in found.roles else found.usual("choice")


def has_ratings(found: Columns) -> bool:
    return "rating" in found.roles or bool(found.usual("rating"))


def answers_in(found: Columns) -> list[int]:
    return labels_in(found) + responses_in(found) + found.every("rating")


def responses_in(found: Columns) -> list[int]:
    """The columns of positions, keys or typed answers. What the user calls the choice may be so."""
    if chosen := [found.roles[role] for role in ("response", "choice") if role in found.roles]:
        return chosen[:1]
    if "pennelementtype" in found.folded:
        return [k for k, word in enumerate(found.folded) if word == "value"]
    # PsychoPy heads a column with a component's name, a dot, and what it recorded.
    endings = {*LOOSE_HEADINGS["response"], "response", "rating"} - {"answer"}
    dotted = (cell.rpartition(".") for cell in found.header.cells)
    recorded = [k for k, (name, _, it) in enumerate(dotted) if name and fold(it) in endings]
    return found.usual("response") or (
        [] if found.usual("choice") else recorded or found.every("response")
    )


def counts_in(found: Columns, answer: int | None = None) -> int | None:
    """The column of counts, unless each row is one trial, as it is where they are numbered."""
    is_timed = any(cell.lower().endswith(".rt") for cell in found.header.cells)
    if "frequency" not in found.roles and (
        is_timed or any(map(found.every, ("trial", "event", "rt")))
    ):
        return None
    answer = answers_in(found)[0] if answer is None else answer
    return found.find_counts(answer, option_columns(found), not found.every("participant"))


def option_columns(found: Columns) -> list[int]:
    """Those that hold one option each, in the order shown."""
    if named := sorted(role for role in found.roles if _ONE_OPTION.fullmatch(role)):
        return [found.roles[role] for role in single_options(named)]
    if numbered := single_options(found.folded):
        return list(map(found.folded.index, numbered))
    sides = [
        k
        for side in SIDES
        for k, word in enumerate(found.folded)
        if side in word and _SIDE.fullmatch(word.replace(side, ""))
    ]
    # In a corpus, left and right are contexts.
    answers = ((row, row.cell(k)) for row in found.rows for k in answers_in(found))
    is_offered = (it in map(row.cell, sides) or KEY.fullmatch(it) for row, it in answers if it)
    is_pressed = responses_in(found) or not any(
        KEY.fullmatch(it.cell(k)) for it in found.rows for k in labels_in(found)
    )
    return sides if len(sides) == 2 and is_pressed and any(is_offered) else []


def has_orders(found: Columns) -> bool:
    """Whether its first rows list the forms that were offered, and not the points of a scale."""
    singles, lists = option_columns(found), found.every("options")
    orders = chain.from_iterable(
        [tuple(map(row.cell, singles)), *map(row.cell, lists)] for row in found.rows
    )
    with suppress(InvalidInput):
        return any(len(it) > 1 and not any(map(is_number, it)) for it in map(options_in, orders))
    return True


def single_options(headings: Iterable[str]) -> list[str]:
    matches = filter(None, map(_ONE_OPTION.fullmatch, headings))
    return [match[0] for match in sorted(matches, key=lambda it: int(it[1] or it[2]))]
