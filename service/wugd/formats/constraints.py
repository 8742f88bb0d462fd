"""Files that say something about each constraint: priors, weights, classes, a priori rankings."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile
from operator import itemgetter
from typing import Literal

from wugd._core import cell_number
from wugd.errors import InvalidInput, at
from wugd.formats import tableaux
from wugd.formats.headings import Role, fold
from wugd.formats.layout import find_layout
from wugd.formats.source import Source
from wugd.formats.table import Row, Table, Unrecognised, is_number, read_table

Spread = Literal["sigma", "variance", "maxent-grammar-tool"]
"""What a prior's third column holds."""

_TO_SIGMA: dict[Spread, Callable[[float], float]] = {
    "sigma": float,
    "variance": math.sqrt,
    # It calls the column sigma^2, but its penalty lacks the usual factor of a half.
    "maxent-grammar-tool": lambda value: math.sqrt(value / 2),
}
_NAMES = {"constraint", "constraints", "constraintname", "name", "names"}
_MEANS = {"mu", "μ", "mean"}
_SPREADS: dict[str, Spread] = {
    **dict.fromkeys(["sigma", "σ", "sd", "stdev", "standarddeviation"], "sigma"),
    **dict.fromkeys(
        ["variance", "var", "sigma2", "sigma^2", "σ2", "σ^2", "sigmasquared"], "variance"
    ),
}
_WEIGHTS = {"weight", "weights", "w", "ranking", "rankingvalue", "value"}
_CLASSES = {
    **dict.fromkeys(["m", "mark", "markedness"], "markedness"),
    **dict.fromkeys(["f", "faith", "faithfulness", "posf"], "faithfulness"),
}


@dataclass
class Prior:
    """A Gaussian prior by constraint name, where `sigma` is the standard deviation."""

    mu: dict[str, float]
    sigma: dict[str, float]


def read_prior(source: Source, spread: Spread | None = None) -> Prior:
    """Rows of name, mean and spread. Without a heading for the last, `spread` says what it is."""
    return read_table(source, lambda table: _prior(table, spread))


def read_weights(source: Source) -> dict[str, float]:
    """Rows of name and weight, or the weights in a result, a Praat grammar or a sheet."""
    if tableaux.is_json(source):
        from wugd.formats.json_files import read_json_weights

        with at(source.name):
            return read_json_weights(source.utf8)
    if tableaux.is_praat(source):
        return tableaux.read_praat(source).values
    return read_table(source, _weights)


def read_classes(source: Source) -> dict[str, str]:
    """Each constraint's class: "markedness" or "faithfulness"."""
    return read_table(source, _classes)


def read_rankings(source: Source) -> list[tuple[str, str]]:
    """(higher, lower) pairs, from a matrix, from lines such as `A >> B`, or from Praat."""
    if tableaux.is_praat(source):
        return tableaux.read_praat(source).fixed_rankings
    return read_table(source, _rankings)


def headed_kind(source: Source) -> Literal["prior", "weights"]:
    """Which of the two a file says that it is. Bare names and numbers could be counted words."""

    def kind(table: Table) -> Literal["prior", "weights"]:
        if _headed(table, _MEANS, set(_SPREADS)):
            return "prior"
        if _headed(table, _WEIGHTS):
            return "weights"
        raise Unrecognised("it is headed neither as a prior nor as weights")

    return read_table(source, kind)


def _prior(table: Table, spread: Spread | None) -> Prior:
    table = _spaced(table, 2)
    header, columns = _headed(table, _MEANS, set(_SPREADS)) or _by_position(table, 2)
    values = _numbers(table, header, columns)
    headed = _SPREADS.get(fold(header.cell(columns[2])))
    if headed and spread and (headed == "sigma") != (spread == "sigma"):
        raise table.fault(header.line, columns[2], f"its heading says {headed}, not {spread}")
    spread = spread or headed
    if spread not in _TO_SIGMA:
        raise InvalidInput(
            "nothing says what its third column is. Head it 'sigma' or 'variance', or add "
            "--prior-spread with sigma (a standard deviation, as in maxent.ot), variance, or "
            "maxent-grammar-tool (that program's sigma^2, which acts as twice the variance)"
        )
    for line, _, width in values.values():
        if width <= 0:
            raise table.fault(int(line), columns[2], f"a prior's spread is above 0, not {width:g}")
    return Prior(
        mu={name: mean for name, (_, mean, _) in values.items()},
        sigma={name: _TO_SIGMA[spread](width) for name, (*_, width) in values.items()},
    )


def _weights(table: Table) -> dict[str, float]:
    if (layout := find_layout(table)) and layout.weights:
        return layout.weights
    # The names may run across, above one row of weights.
    if len(table.head) == 2 and not _NAMES & set(map(fold, table.head[0].cells)):
        names, values = (row.cells for row in table.head)
        across = {
            n: w for n, w in zip(names, map(cell_number, values), strict=False) if w is not None
        }
        if len(across) == len(names) == len(values) and not any(map(is_number, names)):
            return across
    table = _spaced(_without_report(table), 1)
    header, columns = _headed(table, _WEIGHTS) or _by_position(table, 1)
    weights = {name: weight for name, (_, weight) in _numbers(table, header, columns).items()}
    # PhoMEnt, which has no header, writes a penalty as a negative number.
    if not header.cells and max(weights.values()) <= 0:
        return {name: abs(weight) for name, weight in weights.items()}
    return weights


def _without_report(table: Table) -> Table:
    """The weights in another program's report, without the rest."""
    rows = list(takewhile(lambda row: row.cells[0] not in ("Input:", "Input#"), table.rows()))
    # MaxEnt Grammar Tool writes "name (mu=0.0, sigma^2=1.0E7)", and others "name: weight".
    for pattern in (r"(.+) \(mu=[^\t]*\t(\S+)", r"([^\t]+): +(-?[\d.]+)"):
        matches = [
            (row.line, re.fullmatch(pattern, table.separator.join(row.cells)[:1000]))
            for row in rows
        ]
        run = takewhile(itemgetter(1), dropwhile(lambda pair: not pair[1], matches))
        if found := [(line, list(match.groups())) for line, match in run if match]:
            return table.rewritten(found)
    return table.rewritten((row.line, row.cells) for row in rows) if rows else table


def _spaced(table: Table, count: int) -> Table:
    """Split rows that were typed with spaces, as in `No Coda 0 10`."""
    if any(len(row.cells) > 1 for row in table.head):
        return table
    return table.rewritten((row.line, row.cells[0].rsplit(maxsplit=count)) for row in table.rows())


def _headed(table: Table, *headings: set[str]) -> tuple[Row, list[int]] | None:
    """The header, and its columns: the names first, and then one for each set of headings."""
    for row in table.head:
        folded = [fold(cell) for cell in row.cells]
        found = [
            next((k for k, word in enumerate(folded) if word in words), -1)
            for words in (_NAMES, *headings)
        ]
        if found[0] < 0:
            found[0] = min(found[1:]) - 1
        if min(found) >= 0 and not any(map(is_number, row.cells)):
            return row, found
    return None


def _by_position(table: Table, count: int) -> tuple[Row, list[int]]:
    """The row before the first name with numbers, as a header that names nothing."""
    before = Row(0, table.start, [])
    for row in table.head:
        values = row.cells[row.indent + 1 :]
        is_title = len(values) != count or fold(row.cells[row.indent]) in _NAMES
        if any(map(is_number, values)) or not is_title:
            return before._replace(cells=[]), list(range(row.indent, row.indent + count + 1))
        before = row
    numbers = "its weight" if count == 1 else "its mean and its spread"
    raise Unrecognised(f"each row should have a constraint's name and then {numbers}")


def _numbers(table: Table, header: Row, columns: list[int]) -> dict[str, tuple[float, ...]]:
    """By name: the line, and the numbers in the order of `columns`."""
    name_column, *number_columns = columns
    chosen = {name_column: Role.INPUT} | dict.fromkeys(number_columns, Role.NUMBER)
    lines, (names,), numbers = table.sheet.columns(header.end, header.roles(chosen), header.cells)
    by_column = dict(zip(sorted(number_columns), numbers, strict=True))
    found: dict[str, tuple[float, ...]] = {}
    for row, (line, name) in enumerate(zip(lines, names, strict=True)):
        _check_name(table, line, name_column, name, name in found)
        found[name] = (line,)
        for column in number_columns:
            if (value := by_column[column][row]) is None:
                raise table.fault(line, column, f"a number for '{name:.60}' is missing")
            found[name] += (value,)
    if not found:
        raise InvalidInput("it has a header but no constraints")
    return found


def _check_name(table: Table, line: int, column: int, name: str, is_repeated: bool) -> None:
    if not name or is_repeated:
        cause = f"'{name:.60}' is listed twice" if name else "the constraint's name is missing"
        raise table.fault(line, column, cause)


def _classes(table: Table) -> dict[str, str]:
    table = _spaced(table, 1)
    rows = list(dropwhile(lambda row: len(row.cells) < row.indent + 2, table.rows()))
    if not any(fold(cell) in _CLASSES for row in rows[:2] for cell in row.cells[: row.indent + 2]):
        raise Unrecognised("each row should have a constraint's name and then M or F")
    first, second = rows[0].indent, rows[0].indent + 1
    name_column, column = (
        (second, first) if fold(rows[0].cell(second)) in _NAMES else (first, second)
    )
    classes: dict[str, str] = {}
    for row in rows[fold(rows[0].cell(name_column)) in _NAMES :]:
        name, written = row.cell(name_column), row.cell(column)
        _check_name(table, row.line, name_column, name, name in classes)
        if fold(written) not in _CLASSES:
            raise table.fault(row.line, column, f"a class is M or F, not '{written:.60}'")
        classes[name] = _CLASSES[fold(written)]
    return classes


def _rankings(table: Table) -> list[tuple[str, str]]:
    rows = table.rows()
    if any(re.search(">>|≫", cell) for cell in rows[0].cells):
        return [pair for row in rows for pair in _chain(table, row)]
    for position, header in enumerate(rows[:50]):
        body = rows[position + 1 :]
        first = body[0].indent if body else header.indent - 1
        names = header.cells[first + 1 :]
        are_names = names and all(names) and not any(map(is_number, names))
        if first >= 0 and are_names and body and body[0].cell(first) in names:
            return _matrix(table, header, body, first)
    raise Unrecognised(
        "a priori rankings are lines such as 'NoCoda >> Max', or a square table with the "
        "constraints across and down and 1 where the row dominates the column"
    )


def _chain(table: Table, row: Row) -> list[tuple[str, str]]:
    """`A >> B >> C`. A name may hold the file's separator, so the row is read as one line."""
    names = [name.strip() for name in re.split(">>|≫", table.separator.join(row.cells))]
    if len(names) < 2 or not all(names):
        raise table.fault(row.line, row.indent, "a ranking is written as 'NoCoda >> Max'")
    return list(pairwise(names))


def _matrix(table: Table, header: Row, body: list[Row], first: int) -> list[tuple[str, str]]:
    pairs, names = [], set(header.cells[first + 1 :])
    for row in body:
        higher = row.cell(first)
        if higher not in names:
            raise table.fault(row.line, first, f"'{higher:.60}' is not among the columns")
        for column, cell in enumerate(row.cells[first + 1 :], first + 1):
            if cell.casefold() in ("1", "1.0", "x", "yes") and header.cell(column) not in (
                "",
                higher,
            ):
                pairs.append((higher, header.cell(column)))
            elif cell not in ("", "0", "0.0"):
                cause = "only 1 may stand here, and only under another constraint's name"
                raise table.fault(row.line, column, cause)
    return pairs
