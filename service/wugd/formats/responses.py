"""Tables of an experiment's responses: a row for each rating or choice, or for each item's mean."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import compress

from wugd.errors import InvalidInput
from wugd.formats.headings import Role, find_roles, fold
from wugd.formats.source import Source
from wugd.formats.table import Row, Table, Unrecognised, is_number, read_table
from wugd.formats.words import MISSING
from wugd.messages import listing

_USUAL = {
    "item": ("wug", "stimulus", "form", "onset"),
    "output": ("derivative",),
    "choice": ("choice", "chosen", "optionchosen", "response", "answer"),
    "rating": ("rating", "meanrating", "response", "judgment", "judgement", "acceptability"),
}
_NUMBERS = ("rating", "versus")
# Numbers that are never a rating.
_COUNTERS = ("", "participant", "subject", "trial", "id", "row", "index")
_MAX_RATING = 1e100


@dataclass
class Responses:
    """One entry per answered row."""

    name: str
    lines: list[int]
    items: list[str]
    outputs: list[str] | None
    """What was chosen or, if the table says, which of the item's outputs was rated."""
    ratings: list[float] | None
    groups: list[str] | None
    notes: list[str] = field(default_factory=list)


def read_ratings(
    source: Source,
    *,
    item: str | None = None,
    rating: str | None = None,
    versus: str | None = None,
    output: str | None = None,
    group: str | None = None,
) -> Responses:
    """Each option is a column's heading. A rating in `versus` is subtracted, giving a preference.

    Without headings, the items are the first column of text, and the ratings the next of numbers.
    """
    named = {"item": item, "rating": rating, "versus": versus, "output": output, "group": group}
    return read_table(source, lambda table: _read(table, named, "rating"))


def read_choices(
    source: Source, *, item: str | None = None, choice: str | None = None, group: str | None = None
) -> Responses:
    """A row for each trial. Each option is a column's heading."""
    named = {"item": item, "choice": choice, "group": group}
    return read_table(source, lambda table: _read(table, named, "choice"))


def _read(table: Table, named: Mapping[str, str | None], answer: str) -> Responses:
    header, rows = _header(table, [heading for heading in named.values() if heading])
    columns = _columns(header, rows, named, answer)
    lines, cells = _labels(table, header, columns)
    answers = [cells[part] for part in (answer, "versus") if part in cells]
    missing = {cell for cell in set().union(*answers) if _is_missing(cell, answer)}
    is_answered = [missing.isdisjoint(row) for row in zip(*answers, strict=True)]
    skipped = is_answered.count(False)
    lines = list(compress(lines, is_answered))
    cells = {part: list(compress(column, is_answered)) for part, column in cells.items()}
    if not lines:
        raise InvalidInput(f"no row has a {answer}")
    for part in ("item", "output", "group"):
        if "" in cells.get(part, ()):
            line = lines[cells[part].index("")]
            raise table.fault(line, columns[part], f"this row has a {answer} but no {part}")
    return Responses(
        table.source.name,
        lines,
        cells["item"],
        cells.get("choice", cells.get("output")),
        _ratings(table, header, columns, lines, cells, skipped > 0) if "rating" in cells else None,
        cells.get("group"),
        [f"Left out {skipped:,} row{'s' * (skipped > 1)} with no {answer}."] * bool(skipped),
    )


def _is_missing(cell: str, answer: str) -> bool:
    # A chosen form may well be "na" or "nan", so only the capitals of R and Excel count there.
    return cell in ("", "NA", "N/A", "#N/A") or (answer == "rating" and cell.lower() in MISSING)


def _by_column(header: Row, chosen: Mapping[int, Role]) -> list[Role]:
    width = max(len(header.cells), max(chosen) + 1)
    beyond = Role.EMPTY if header.cells else Role.IGNORED
    return [*(chosen.get(column, Role.IGNORED) for column in range(width)), beyond]


def _labels(
    table: Table, header: Row, columns: Mapping[str, int]
) -> tuple[list[int], dict[str, list[str]]]:
    """The cells of these columns alone: the others may hold participants' personal details."""
    chosen = dict.fromkeys(sorted(columns.values()), Role.INPUT)
    lines, labels, _ = table.sheet.columns(header.end, _by_column(header, chosen), header.cells)
    by_column = dict(zip(chosen, labels, strict=True))
    return lines, {part: by_column[column] for part, column in columns.items()}


def _ratings(
    table: Table,
    header: Row,
    columns: Mapping[str, int],
    lines: list[int],
    cells: Mapping[str, list[str]],
    has_gaps: bool,
) -> list[float]:
    """The sheet reads numbers a column at a time, which settles their decimal mark."""
    parts = {columns[part]: part for part in _NUMBERS if part in columns}
    roles, start = _by_column(header, dict.fromkeys(parts, Role.NUMBER)), header.end
    if has_gaps:
        blank = [""] * len(lines)
        kept = (cells[parts[k]] if k in parts else blank for k in range(max(parts) + 1))
        rows = map(list, zip(*kept, strict=True))
        table, start = table.rewritten(zip(lines, rows, strict=True)), 0
    _, _, numbers = table.sheet.columns(start, roles, header.cells)
    by_part = {parts[k]: column for k, column in zip(sorted(parts), numbers, strict=True)}
    pairs = zip(by_part["rating"], by_part.get("versus", [0.0] * len(lines)), strict=True)
    ratings = [(own or 0.0) - (rival or 0.0) for own, rival in pairs]
    if abs(largest := max(ratings, key=abs)) > _MAX_RATING:
        cause = f"a rating is at most {_MAX_RATING:g} in size"
        raise table.fault(lines[ratings.index(largest)], columns["rating"], cause)
    return ratings


def _header(table: Table, named: list[str]) -> tuple[Row, list[Row]]:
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
    if first in headers and not any(cell and _is_missing(cell, "rating") for cell in first.cells):
        return first, table.below(first)
    start = max((row.end for row in table.head if row.line < first.line), default=table.start)
    return Row(0, start, []), wide


def _columns(
    header: Row, rows: list[Row], named: Mapping[str, str | None], answer: str
) -> dict[str, int]:
    folded = [fold(cell) for cell in header.cells]
    headings = listing([f"'{cell:.40}'" for cell in header.cells if cell])
    known = f"its headings are {headings}" if headings else "it has no header"
    columns: dict[str, int] = {}
    for part, heading in named.items():
        if heading and folded.count(fold(heading)) != 1:
            how = "several columns are" if fold(heading) in folded else "no column is"
            raise Unrecognised(f"{part}: {how} headed '{heading:.60}'; {known}")
        if heading:
            columns[part] = folded.index(fold(heading))
    if "versus" in columns and columns.get("rating", columns["versus"]) == columns["versus"]:
        raise InvalidInput("versus: name another column as the rating to subtract it from")

    def holds_numbers(column: int) -> bool:
        cells = [row.cell(column) for row in rows if not _is_missing(row.cell(column), "rating")]
        return 2 * sum(map(is_number, cells)) > len(cells)

    # An item may also be a group; no other column serves twice.
    def free() -> list[int]:
        width = max(len(row.cells) for row in [header, *rows])
        taken = {k for part, k in columns.items() if part != "group"}
        return [k for k in range(width) if k not in taken]

    def headed(part: str) -> list[int]:
        found = [folded.index(word) for word in _USUAL[part] if word in folded]
        return [k for k in found if k in free() and (part == "rating") == holds_numbers(k)]

    def with_role(role: Role) -> list[int]:
        texts = ["" if holds_numbers(k) else cell for k, cell in enumerate(header.cells)]
        return [k for k, it in find_roles(texts).items() if it == role and k in free()]

    def settle(part: str, found: list[int]) -> None:
        if part in named and part not in columns and found:
            columns[part] = found[0]

    settle("choice", headed("choice"))
    settle("output", with_role(Role.OUTPUT) + headed("output"))
    counters = [k for k, word in enumerate(folded) if word in _COUNTERS]
    texts = [k for k in free() if not holds_numbers(k) and any(row.cell(k) for row in rows)]
    texts.sort(key=lambda k: k in counters)
    settle("item", with_role(Role.INPUT) + headed("item") + texts)
    if columns.get("item") is None and "output" in columns and not named.get("output"):
        columns["item"] = columns.pop("output")
    if "item" not in columns:
        raise Unrecognised(f"it has no column of items; name one with --item ({known})")
    numbers = [k for k in free() if holds_numbers(k) and k not in counters]
    if header.cells:
        rated = [k for k in numbers if k < len(folded) and "rating" in folded[k]] or numbers
        settle("rating", headed("rating") or (rated if len(rated) == 1 else []))
    else:
        settle("rating", [k for k in numbers if k > columns["item"]])
    if answer not in columns:
        raise Unrecognised(f"name the column of {answer}s with --{answer}; {known}")
    return columns
