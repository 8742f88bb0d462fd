"""Which cells `--where HEADING=VALUE` asks for."""

from collections.abc import Sequence

from wugd.errors import InvalidInput
from wugd.formats.answers import NO_VALUE
from wugd.messages import listing

_TRUTH = {"true": "1", "1.0": "1", "false": "0", "0.0": "0"}


class OrMissing(str):
    """A wanted value that a missing cell matches too."""


def alike(cells: Sequence[str], heading: str, wanted: str) -> set[str]:
    """Those of a column's cells that `--where` asks for."""
    distinct = dict.fromkeys(cells)
    found = {cell for cell in distinct if is_alike(cell, wanted)}
    if isinstance(wanted, OrMissing):
        found |= NO_VALUE.intersection(distinct)
    if distinct and not found:
        known = listing([f"'{cell:.40}'" for cell in distinct], 10)
        raise InvalidInput(f"where: no row has {heading:.60}={wanted:.60}; that column has {known}")
    return found


def is_alike(cell: str, wanted: str) -> bool:
    """In any case. A data frame gives TRUE and FALSE as 1 and 0."""
    first, second = (_TRUTH.get(it, it) for it in (cell.casefold(), wanted.strip().casefold()))
    return first == second
