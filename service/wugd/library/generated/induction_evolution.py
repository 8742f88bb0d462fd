# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike
from wugd.operations.induction import evolution as _operations
from wugd.operations.induction.evolution import EvolveConstraintsResult


def evolve_constraints(
    legal: DataLike,
    illegal: DataLike,
    *,
    population: int | None = None,
    mutation: float | None = None,
    trials: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> EvolveConstraintsResult:
    """Breed constraints, which are parts of forms, until they sort the forms (Moreton 2010).

    Args:
        legal: A list of forms of one length, with spaces between their symbols or one letter
            for each.
        illegal: The forms to reject, of the same length.
        population: How many constraints there are at a time. By default 50.
        mutation: The chance that a slot of a new constraint is drawn afresh. By default 0.1.
        trials: The most in a run. By default 5,000.
        runs: How many learners to simulate. By default 1.
        seed: For the random numbers. The same seed gives the same result. By default 0.
        sheet: A workbook's sheet, if several hold tables.
        range: The cells to read, header included, such as B4:I48.
        columns: Which column has a role, by its heading or its number. Roles include input,
            output, frequency, choice, participant and rating. An empty heading means no column.
        encoding: The file's encoding, unless it is UTF-8, UTF-16 or Windows-1252.
        decimal: What stands before decimals, where no number shows whether 1,234 is above a
            thousand.
        distribution: A file of frequencies, such as Praat's PairDistribution.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.evolve_constraints, **locals())
