"""Recognising a table of tableaux from its first rows."""

from dataclasses import dataclass, field
from itertools import takewhile

from wugd._core import cell_number
from wugd.formats.columns import Columns, headers
from wugd.formats.headings import HEADINGS, SHARES, Role, fold
from wugd.formats.table import Row, Table, is_number

_BY_POSITION = (Role.INPUT, Role.OUTPUT, Role.FREQUENCY)
_RESERVED = (*_BY_POSITION, Role.HIDDEN, Role.TABLEAU_FREQUENCY, Role.MULTIPLICITY)
_NO_CONSTRAINTS = {*HEADINGS["frequency"], *SHARES}
# What a spreadsheet works out from the marks. The second kind may also name a constraint.
_COMPUTED = {"eh", "exph", "e^h", "exp(h)", "eharmony", "exp(harmony)", "predicted", "likelihood"}
_MAYBE_COMPUTED = {"h", "harmony", "p", "z", "score", "prob", "probability", *_COMPUTED}


@dataclass
class Layout:
    """How to read the rows under a header."""

    name: str
    found: Columns
    start: int
    roles: list[Role]
    """By column. The last goes for all further columns too."""
    end: int | None = None
    constraints: list[tuple[str, str]] = field(default_factory=list)
    """Full and short names."""
    may_negate: bool = False
    """Whether −1 may stand for one violation."""
    weights: dict[str, float] = field(default_factory=dict)
    """Those in a row beside the header."""
    notes: list[str] = field(default_factory=list)

    @property
    def header(self) -> Row:
        return self.found.header

    @property
    def headings(self) -> list[str]:
        return self.header.cells

    def columns(self, *roles: Role) -> list[int]:
        return [column for column, role in enumerate(self.roles) if role in roles]

    def report(self) -> None:
        roles = {role.value: self.columns(role) for role in _RESERVED}
        self.found.report(roles | {"constraints": self.columns(Role.MARKS)})


def find_layout(table: Table) -> Layout | None:
    """The first header of the surest kind: named columns, OTSoft's, or titles of any wording."""
    for recognise in (_named, _otsoft, _titled):
        for found in headers(table, with_numbers=recognise is _otsoft):
            if roles := recognise(found):
                return _complete(found, roles)
    return None


def find_roles(found: Columns) -> dict[int, Role]:
    """The columns that are not constraints, going by their headings."""
    if found.folded[:3] == ["word", "ur", "sr"] and "input" not in found.chosen:
        # A word has several possible underlying forms, which the learner does not see.
        found.roles |= {"input": 0, "hidden": 1}
    for role in _RESERVED:
        found.find(role.value, lambda _: False)
    found.find("input", lambda k: k == 0 or found.holds_text(k))
    notes = found.usual("notes")

    def is_beside(column: int) -> bool:
        return not {column - 1, column + 1}.isdisjoint([*found.roles.values(), *notes])

    def is_last(column: int) -> bool:
        # A last p is what the spreadsheet predicts.
        return column == found.width - 1 and found.folded[column] not in _MAYBE_COMPUTED

    found.find("output", is_beside)
    found.find("frequency", lambda k: is_beside(k) or is_last(k))
    found.find("hidden", is_beside)
    return dict.fromkeys(notes, Role.IGNORED) | _settled(found)


def _settled(found: Columns) -> dict[int, Role]:
    return {k: Role(it) if it in _RESERVED else Role.IGNORED for it, k in found.roles.items()}


def is_mark(cell: str) -> bool:
    return not cell.strip("*! ") or is_number(cell.removesuffix("!"))


def _named(found: Columns) -> dict[int, Role] | None:
    table, row = found.table, found.header
    if any(map(is_number, row.cells)) and (row is not table.head[0] or found.chosen):
        return None
    roles = find_roles(found)
    if found.is_named and any(map(found.holds_numbers, found.unknown())):
        # The user need name only what is in doubt.
        lacking = [role for role in ("input", "output") if role not in found.roles]
        if len(texts := found.texts()) == len(lacking):
            found.roles |= dict(zip(lacking, texts, strict=True))
            roles |= _settled(found)
    labels = [row.cell(k) for k, role in roles.items() if role in (Role.INPUT, Role.OUTPUT)]
    if len(labels) < 2 or not (found.is_named or {"input", "output"} - found.chosen.keys()):
        return None
    # Under OTSoft's header, a candidate without numbers may happen to read like headings.
    is_body = len(row.cells) == 2 and table.head[0].indent == 3
    return None if is_body else roles


def _otsoft(found: Columns) -> dict[int, Role] | None:
    """Three empty cells, then the names."""
    table, row = found.table, found.header
    first = row.indent - 3
    if first < 0 or (row is not table.head[0] and all(map(is_mark, row.cells))):
        return None
    body = [other for other in table.below(row) if other.indent < row.indent]
    if body and min(other.indent for other in body) > first + 1:
        return None
    if any(other.line < row.line and _is_candidate(other, first) for other in table.head):
        return None
    return _by_position(found, first)


def _titled(found: Columns) -> dict[int, Role] | None:
    """Three titles in any words, then the names."""
    table, row, first = found.table, found.header, found.header.indent
    cells = row.cells[first:]
    if len(cells) < 4 or any(map(is_mark, cells)):
        return None
    body = [other for other in table.below(row) if other.indent < first + 3]
    if not body or not all(map(is_mark, body[0].cells[first + 2 : first + 4])):
        return None
    if all(is_mark(other.cell(first + 1)) for other in body):
        return None
    find_roles(found)
    return None if len(body[0].cells) < first + 2 else _by_position(found, first)


def _by_position(found: Columns, first: int) -> dict[int, Role] | None:
    """Input, output and frequency, unless a heading or the user says otherwise."""
    named = _settled(found)
    roles = {k: it for k, it in enumerate(_BY_POSITION, first) if found.chosen.get(it) != ""}
    if any(roles.get(k, Role.IGNORED) != role for k, role in named.items()):
        return None
    return roles | named if len(roles) > 2 or Role.FREQUENCY not in roles.values() else None


def _is_candidate(row: Row, first: int) -> bool:
    numbers = [cell for cell in row.cells[first + 2 :] if cell]
    return bool(row.cell(first + 1)) and bool(numbers) and is_mark(numbers[0])


def _complete(found: Columns, reserved: dict[int, Role]) -> Layout:
    table, header = found.table, found.header
    labels = [k for k, role in reserved.items() if role in (Role.INPUT, Role.OUTPUT)]
    is_otsoft = not any(header.cell(column) for column in labels)
    under = []
    for row in table.below(header)[:2]:
        if "".join(fold(row.cell(column)) for column in labels) not in ("", "weight", "weights"):
            break
        under.append(row)
    columns = _constraint_columns(table, header, reserved, labels)
    columns = _before_computed(table, [header, *under], columns)
    columns = [k for k in columns if is_otsoft or found.folded[k] not in _NO_CONSTRAINTS]

    layout = Layout("OTSoft" if is_otsoft else "named columns", found, header.end, [])
    layout.roles = _roles(table, [header, *under], reserved | dict.fromkeys(columns, Role.MARKS))
    short_names = header
    for row in under:
        layout.start = row.end
        if row.cells != header.cells and (weights := _weights(header, row, columns)):
            layout.weights = weights
        else:
            short_names = row
    above = [row for row in table.head if row.line < header.line][-1:]
    if above and not layout.weights:
        layout.weights = _weights(header, above[0], columns)
    layout.constraints = [(header.cell(k), short_names.cell(k) or header.cell(k)) for k in columns]
    layout.may_negate = not is_otsoft and short_names is header
    return layout


def _weights(header: Row, row: Row, columns: list[int]) -> dict[str, float]:
    """By name, if the row has nothing but numbers under the constraints."""
    cells = {header.cell(k): cell_number(row.cell(k)) for k in columns if row.cell(k)}
    weights = {name: weight for name, weight in cells.items() if weight is not None}
    return weights if len(weights) == len(cells) else {}


def _constraint_columns(
    table: Table, header: Row, reserved: dict[int, Role], labels: list[int]
) -> list[int]:
    """The headed columns after the reserved ones; failing that, after the labels or before them."""
    headings = header.cells
    free = [k for k, name in enumerate(headings) if name and k not in reserved]
    free = [k for k in free if fold(headings[k]) not in HEADINGS["notes"]]
    last = max(k for k, role in reserved.items() if role != Role.IGNORED)
    computed = list(
        takewhile(lambda k: fold(headings[k]) in _MAYBE_COMPUTED, (k for k in free if k > last))
    )
    columns = [k for k in free if k > last]
    if len(computed) == len(columns):
        columns = [k for k in free if k > max(labels)]
    elif len(computed) > 1 and computed[0] == last + 1 and free[0] > last:
        columns = columns[len(computed) :]
    if not columns and reserved[max(labels)] == Role.INPUT:
        # The input comes last, so the constraints precede it. Columns of text are notes.
        columns = [k for k in free if not _is_text(table.below(header), k)]
    first = {headings[k] for k in (*labels, *columns[:1]) if k < len(headings)} - {""}
    for column in columns[1:]:
        if headings[column] in first and not headings[column - 1]:
            cause = "a second table stands beside the first; choose one of them with --range"
            raise table.fault(header.line, column, cause)
    return columns


def _is_text(rows: list[Row], column: int) -> bool:
    return not any(is_mark(row.cell(column)) for row in rows)


def _before_computed(table: Table, headers: list[Row], columns: list[int]) -> list[int]:
    header = headers[0]
    # An empty column sets off the computed ones beyond doubt.
    for position, column in enumerate(columns):
        if (
            position
            and not header.cell(column - 1)
            and fold(header.cells[column]) in _MAYBE_COMPUTED
        ):
            return columns[:position]
    for position, column in enumerate(columns):
        heading = fold(header.cells[column])
        if heading in _COMPUTED or (
            heading in _MAYBE_COMPUTED and _is_computed(table, header, column)
        ):
            return columns[:position]
    return columns


def _is_computed(table: Table, header: Row, column: int) -> bool:
    """H, P or Harmony is a constraint unless its neighbour or its values say otherwise."""
    if column + 1 < len(header.cells):
        return fold(header.cells[column + 1]) in _MAYBE_COMPUTED
    is_letter = len(header.cells[column]) == 1 and len(header.cell(column - 1)) > 1
    values = [cell_number(row.cell(column)) or 0.0 for row in table.below(header)]
    return (is_letter and table.sheet_name is not None) or any(value % 1 for value in values)


def _roles(table: Table, headers: list[Row], known: dict[int, Role]) -> list[Role]:
    """A value in a column without a heading is an error, unless it is plainly outside the table."""
    used = [column for column, role in known.items() if role != Role.IGNORED]
    first, last = min(used), max(used)
    width = max(last + 1, *(len(row.cells) for row in headers))
    is_headed = [any(row.cell(column) for row in headers) for column in range(width)]
    roles = [
        known.get(k, Role.EMPTY if first < k <= last + 1 and not is_headed[k] else Role.IGNORED)
        for k in range(width)
    ]
    if width > last + 1:
        return [*roles, Role.IGNORED]
    # Remarks may stand at the right edge without a heading.
    edge = [row.cell(width) for row in table.below(headers[-1]) if row.cell(width)]
    if edge and table.sheet_name and not any(map(is_mark, edge)):
        return [*roles, Role.IGNORED]
    return [*roles, Role.EMPTY, *([Role.IGNORED] if table.sheet_name else [])]
