"""Which row of a table of responses is its header, and which column holds what."""

import re
from collections.abc import Mapping
from functools import partial

from wugd.errors import InvalidInput
from wugd.formats.headings import HEADINGS, Role, fold
from wugd.formats.labels import MISSING_LABELS
from wugd.formats.table import (
    MISSING,
    Row,
    Table,
    Unrecognised,
    is_number,
)
from wugd.messages import listing

_TALLIES = ("count", "counts", "n", "tokens")
USUAL = {
    "item": ("wug", "stimulus", "form", "onset"),
    "output": ("derivative",),
    "choice": ("choice", "chosen", "optionchosen", "response", "answer"),
    "count": (*_TALLIES, "frequency", "freq"),
    "rating": ("rating", "meanrating", "response", "judgment", "judgement", "acceptability"),
}
NUMBERS = ("rating", "versus", "count")
TRIALS = {"participant", "subject", "trial"}
# Numbers that are never a rating.
_COUNTERS = {"", "id", "row", "index", *TRIALS}
RATINGS_APART = "`experiment export --table ratings` gives each rating with its form"
# No heading is a spreadsheet's error, starts with a number or holds a decimal.
_NUMERIC = re.compile(r"^#[A-Z]|^\W?\d+\b|\d[.,]\d")


def find_roles(headings: list[str]) -> dict[int, Role]:
    folded, roles = list(map(fold, headings)), {}
    for role in (Role.INPUT, Role.OUTPUT):
        for word in [word for word in HEADINGS[role] if word in folded][:1]:
            roles[folded.index(word)] = role
    return roles


def counts_in(folded: list[str]) -> list[int]:
    """Beside participants, a frequency is the word's own, and a numbered trial counts once."""
    usual = USUAL["count"] if TRIALS.isdisjoint(folded) else _TALLIES * ("trial" not in folded)
    return [folded.index(word) for word in usual if word in folded]


def is_choice(heading: str, rows: list[Row], column: int) -> bool:
    """A response is a rating if it is a number."""
    is_either = heading in USUAL["rating"]
    return heading in USUAL["choice"] and not (is_either and _holds_numbers(rows, column))


def is_rating(heading: str) -> bool:
    return heading.startswith("rating") or heading.endswith(("rating", "ratings"))


def _holds_numbers(rows: list[Row], column: int) -> bool:
    cells = [row.cell(column) for row in rows if not is_missing(row.cell(column), "rating")]
    return 2 * sum(map(is_number, cells)) > len(cells)


def is_missing(cell: str, answer: str) -> bool:
    return cell in MISSING_LABELS or (answer == "rating" and cell.lower() in MISSING)


def find_header(table: Table, named: list[str]) -> tuple[Row, list[Row]]:
    """The header, which has no cells if there is none, and the first rows under it."""
    wanted = set(map(fold, named))
    wide = [row for row in table.head if sum(map(bool, row.cells)) > 1]
    if not wide:
        raise Unrecognised("it has one column; responses need items, and ratings or choices")
    headers = [row for row in wide if not any(map(is_number, row.cells))]
    usual = {word for words in USUAL.values() for word in words}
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
    return bool(cell and is_missing(cell, "rating")) or bool(_NUMERIC.search(cell))


def _known(header: Row) -> str:
    headings = listing([f"'{cell:.40}'" for cell in header.cells if cell])
    return f"its headings are {headings}" if headings else "it has no header"


def column_headed(header: Row, option: str, heading: str) -> int:
    found = [k for k, cell in enumerate(header.cells) if fold(cell) == fold(heading)]
    if len(found) != 1:
        how = "several columns are" if found else "no column is"
        raise Unrecognised(f"{option}: {how} headed '{heading:.60}'; {_known(header)}")
    return found[0]


def find_columns(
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
        found = [folded.index(word) for word in USUAL[part] if word in folded]
        return [k for k in found if k in free() and (part in NUMBERS) == holds_numbers(k)]

    def with_role(role: Role) -> list[int]:
        texts = ["" if holds_numbers(k) else cell for k, cell in enumerate(header.cells)]
        return [k for k, it in find_roles(texts).items() if it == role and k in free()]

    def settle(part: str, found: list[int]) -> None:
        if part in named and part not in columns and found:
            columns[part] = found[0]

    chosen = [k for k, word in enumerate(folded) if k in free() and is_choice(word, rows, k)]
    chosen.sort(key=lambda k: USUAL["choice"].index(folded[k]))
    settle("choice", chosen + with_role(Role.OUTPUT))
    settle("count", [k for k in headed("count") if k in counts_in(folded)])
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
        rated = [k for k in numbers if k < len(folded) and is_rating(folded[k])] or numbers
        settle("rating", headed("rating") or (rated if len(rated) == 1 else []))
    else:
        settle("rating", [k for k in numbers if k > columns["item"]])
    by_position = "rating" in columns and re.fullmatch(
        r"rating\d+", fold(header.cell(columns["rating"]))
    )
    if by_position and "option1" in folded and not named.get("output"):
        raise InvalidInput(
            f"'{header.cell(columns['rating'])}' rates whichever option stood in that place; "
            + RATINGS_APART
        )
    if answer not in columns:
        raise Unrecognised(f"name the column of {answer}s with --{answer}; {known}")
    return columns
