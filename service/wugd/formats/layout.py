"""Recognising a table of tableaux from its first rows."""

from dataclasses import dataclass, field
from itertools import takewhile

from wugd._core import cell_number
from wugd.formats.headings import COUNTS, NOTES, Role, find_roles, fold
from wugd.formats.table import Row, Table, is_number

_BY_POSITION = (Role.INPUT, Role.OUTPUT, Role.FREQUENCY)
# What a spreadsheet works out from the marks. The second kind may also name a constraint.
_COMPUTED = {"eh", "exph", "e^h", "exp(h)", "eharmony", "exp(harmony)", "predicted", "likelihood"}
_MAYBE_COMPUTED = {"h", "harmony", "p", "z", "score", "prob", "probability", *_COMPUTED}


@dataclass
class Layout:
    """How to read the rows under a header."""

    name: str
    header: Row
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
    def headings(self) -> list[str]:
        return self.header.cells

    def columns(self, *roles: Role) -> list[int]:
        return [column for column, role in enumerate(self.roles) if role in roles]


def find_layout(table: Table) -> Layout | None:
    """The first header of the surest kind: named columns, OTSoft's, or titles of any wording."""
    for recognise in (_named, _otsoft, _titled):
        for row in table.head:
            if roles := recognise(table, row):
                return _complete(table, row, roles)
    return None


def is_mark(cell: str) -> bool:
    return not cell.strip("*! ") or is_number(cell.removesuffix("!"))


def _named(table: Table, row: Row) -> dict[int, Role] | None:
    if row is not table.head[0] and any(map(is_number, row.cells)):
        return None
    roles = find_roles(row.cells)
    labels = [column for column, role in roles.items() if role in (Role.INPUT, Role.OUTPUT)]
    if len(labels) < 2:
        return None
    # Under OTSoft's header, a candidate without numbers may happen to read like headings.
    is_body = len(row.cells) == 2 and table.head[0].indent == 3
    return None if is_body else roles


def _otsoft(table: Table, row: Row) -> dict[int, Role] | None:
    """Three empty cells, then the names."""
    first = row.indent - 3
    if first < 0 or (row is not table.head[0] and all(map(is_mark, row.cells))):
        return None
    body = [other for other in table.below(row) if other.indent < row.indent]
    if body and min(other.indent for other in body) > first + 1:
        return None
    if any(other.line < row.line and _is_candidate(other, first) for other in table.head):
        return None
    return dict(enumerate(_BY_POSITION, first))


def _titled(table: Table, row: Row) -> dict[int, Role] | None:
    """Three titles in any words, then the names."""
    first = row.indent
    cells = row.cells[first:]
    if len(cells) < 4 or any(map(is_mark, cells)):
        return None
    roles = dict(enumerate(_BY_POSITION, first))
    body = [other for other in table.below(row) if other.indent < first + 3]
    if not body or not all(map(is_mark, body[0].cells[first + 2 : first + 4])):
        return None
    if all(is_mark(other.cell(first + 1)) for other in body):
        return None
    named = find_roles(row.cells)
    is_contradicted = any(roles.get(k) != role for k, role in named.items() if role != Role.IGNORED)
    return None if is_contradicted or len(body[0].cells) < first + 2 else roles


def _is_candidate(row: Row, first: int) -> bool:
    numbers = [cell for cell in row.cells[first + 2 :] if cell]
    return bool(row.cell(first + 1)) and bool(numbers) and is_mark(numbers[0])


def _complete(table: Table, header: Row, reserved: dict[int, Role]) -> Layout:
    labels = [k for k, role in reserved.items() if role in (Role.INPUT, Role.OUTPUT)]
    is_otsoft = not any(header.cell(column) for column in labels)
    under = []
    for row in table.below(header)[:2]:
        if "".join(fold(row.cell(column)) for column in labels) not in ("", "weight", "weights"):
            break
        under.append(row)
    columns = _constraint_columns(table, header, reserved, labels)
    columns = _before_computed(table, [header, *under], columns)
    columns = [k for k in columns if is_otsoft or fold(header.cell(k)) not in COUNTS]

    layout = Layout("OTSoft" if is_otsoft else "named columns", header, header.end, [])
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

    for column in layout.columns(Role.FREQUENCY):
        if (title := header.cell(column)) and column not in find_roles(header.cells):
            layout.notes.append(f"Taken for the frequencies: the column '{title:.60}'.")
    if unused := [header.cell(k) for k in layout.columns(Role.IGNORED) if header.cell(k)]:
        layout.notes.append(f"Left out, as not being constraints: {', '.join(unused):.300}.")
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
    free = [k for k in free if fold(headings[k]) not in NOTES]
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
