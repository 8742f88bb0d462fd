"""Recognising a table of tableaux from its first rows."""

from dataclasses import dataclass, field

from wugd._core import is_number
from wugd.formats.headings import COMPUTED, MAYBE_COMPUTED, Role, find_roles, fold
from wugd.formats.table import Row, Table

_BY_POSITION = (Role.INPUT, Role.OUTPUT, Role.FREQUENCY)


@dataclass
class Layout:
    """How to read the rows under a header."""

    kind: str
    header: Row
    start: int
    roles: list[Role]
    """By column. The last goes for all further columns too."""
    constraints: list[tuple[str, str]] = field(default_factory=list)
    """Full and short names."""
    may_negate: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def headings(self) -> list[str]:
        return self.header.cells


def find_layout(table: Table) -> Layout | None:
    """The first header of the surest kind: named columns, OTSoft's, or titles of any wording."""
    for recognise in (_named, _otsoft, _titled):
        for row in table.head:
            if roles := recognise(table, row):
                return _complete(table, row, roles)
    return None


def _named(table: Table, row: Row) -> dict[int, Role] | None:
    roles = find_roles(row.cells)
    is_header = row is table.head[0] or not any(map(is_number, row.cells))
    if is_header and {Role.INPUT, Role.OUTPUT} <= set(roles.values()):
        return roles
    return None


def _otsoft(table: Table, row: Row) -> dict[int, Role] | None:
    """Three empty cells, then the names."""
    first = row.indent - 3
    if first < 0 or (row is not table.head[0] and all(map(is_number, row.cells[row.indent :]))):
        return None
    body = [other for other in table.below(row) if other.indent < row.indent]
    if body and min(other.indent for other in body) > first + 1:
        return None
    if any(other.line < row.line and _is_candidate(other, first) for other in table.head):
        return None
    return dict(enumerate(_BY_POSITION, first))


def _titled(table: Table, row: Row) -> dict[int, Role] | None:
    """Three titles in any words, then the names."""
    cells, first = row.cells[row.indent :], row.indent
    below = table.below(row)
    if len(cells) < 4 or not all(cells) or any(map(_is_mark, cells)) or not below:
        return None
    if not _is_candidate(below[0], first) and below[0].indent != first + 3:
        return None
    return dict(enumerate(_BY_POSITION, first))


def _is_candidate(row: Row, first: int) -> bool:
    numbers = [cell for cell in row.cells[first + 2 :] if cell]
    return bool(row.cell(first + 1)) and bool(numbers) and _is_mark(numbers[0])


def _is_mark(cell: str) -> bool:
    return is_number(cell) or not cell.strip("*! ")


def _complete(table: Table, header: Row, reserved: dict[int, Role]) -> Layout:
    labels = [k for k, role in reserved.items() if role in (Role.INPUT, Role.OUTPUT)]
    is_otsoft = not any(header.cell(column) for column in labels)
    reserved = {k: r for k, r in find_roles(header.cells).items() if r == Role.IGNORED} | reserved
    columns, beyond = _constraint_columns(table, header, reserved, labels)
    roles = [Role.EMPTY if k > min(labels) else Role.IGNORED for k in range(len(header.cells))]
    for column, heading in enumerate(header.cells):
        if heading or (beyond == Role.IGNORED and column > max(columns, default=0)):
            roles[column] = Role.IGNORED
    for column, role in (reserved | dict.fromkeys(columns, Role.MARKS)).items():
        roles[column] = role

    layout = Layout("OTSoft" if is_otsoft else "table", header, header.end, [*roles, beyond])
    layout.may_negate = not is_otsoft
    short_names = header
    for row in table.below(header)[:2]:
        if any(row.cell(column) for column in labels) and not _is_weights(row, labels):
            break
        layout.start = row.end
        if all(is_number(row.cell(column)) for column in columns if row.cell(column)):
            layout.notes.append(f"Line {row.line} is taken to hold weights, and is left out.")
        else:
            short_names, layout.may_negate = row, False
    layout.constraints = [
        (header.cells[k], short_names.cell(k) or header.cells[k]) for k in columns
    ]

    unused = [name for name, role in zip(header.cells, roles, strict=True) if role == Role.IGNORED]
    if unused := [name for name in unused if name]:
        layout.notes.append(f"These columns are not constraints: {', '.join(unused)}.")
    if Role.FREQUENCY not in roles:
        layout.notes.append("No column is headed 'frequency', so nothing counts as observed.")
    return layout


def _is_weights(row: Row, labels: list[int]) -> bool:
    return "".join(fold(row.cell(column)) for column in labels).rstrip(":") in ("weight", "weights")


def _constraint_columns(
    table: Table, header: Row, reserved: dict[int, Role], labels: list[int]
) -> tuple[list[int], Role]:
    """The constraints, and the role of the columns beyond the header."""
    free = [k for k, heading in enumerate(header.cells) if heading and k not in reserved]
    columns = [k for k in free if k > max(labels)]
    if not columns and max(reserved) > min(labels) > 0:
        # The reserved columns come last. Columns of text before them are notes.
        below = table.below(header)
        columns = [k for k in free if k < min(labels) and all(_is_mark(r.cell(k)) for r in below)]
    for position, column in enumerate(columns):
        if _is_computed(header, column):
            return columns[:position], Role.IGNORED
    return columns, Role.EMPTY


def _is_computed(header: Row, column: int) -> bool:
    """H or P alone may be a constraint, but not when another such column follows."""
    heading, following = fold(header.cell(column)), fold(header.cell(column + 1))
    return heading in COMPUTED or (
        heading in MAYBE_COMPUTED and following in COMPUTED | MAYBE_COMPUTED
    )
