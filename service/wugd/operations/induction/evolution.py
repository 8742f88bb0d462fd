"""Constraints that are parts of forms, and breed (Moreton 2010)."""

import math
from collections import Counter
from statistics import fmean, median
from unicodedata import normalize

from pydantic import Field

from wugd import _core
from wugd.errors import InvalidInput
from wugd.formats.words import read_labelled
from wugd.frameworks import Seed
from wugd.messages import Message
from wugd.operations.base import Context, operation
from wugd.operations.induction.induced import check_lengths
from wugd.operations.inputs.data import NeededFile, source_of
from wugd.presentation import Analysis, Facts, Parts, Table, cells


class EvolveConstraintsRequest(Message):
    legal: NeededFile
    """A list of forms of one length, with spaces between their symbols or one letter for each."""
    illegal: NeededFile
    """The forms to reject, of the same length."""
    population: int = Field(50, ge=1, le=100_000)
    """How many constraints there are at a time."""
    mutation: float = Field(0.1, ge=0, le=1)
    """The chance that a slot of a new constraint is drawn afresh."""
    trials: int = Field(5000, ge=0, le=10**10)
    """The most in a run."""
    runs: int = Field(1, ge=1)
    """How many learners to simulate."""
    seed: Seed = 0
    """For the random numbers. The same seed gives the same result."""


class Evolution(Message):
    trials: int | None = None
    """Until every legal form beat every illegal one. Absent if they never did."""


class EvolveConstraintsResult(Analysis):
    runs: list[Evolution]
    success: float
    """The share of the runs that sorted the forms."""
    median: float | None = None
    """Of the trials, unless half the runs failed."""
    constraints: dict[str, int]
    """The first run's last population, with `_` for any symbol, and the copies of each."""

    def summary(self) -> str:
        return f"The forms were sorted in {self.success:.0%} of {cells.plural(self.runs, 'run')}."

    def present(self) -> Parts:
        rows = ({"constraint": name, "copies": n} for name, n in self.constraints.items())
        yield Table("Constraints", rows, {"Constraint": "constraint", "Copies": "copies"})
        yield Facts({"Median trials": cells.exact(self.median)})


@operation(
    EvolveConstraintsRequest,
    EvolveConstraintsResult,
    rpc="InductionService/EvolveConstraints",
    route="POST /v1/induce/evolution",
    command="induce evolution LEGAL ILLEGAL",
    long=True,
)
def evolve_constraints(
    request: EvolveConstraintsRequest, context: Context
) -> EvolveConstraintsResult:
    """Breed constraints, which are parts of forms, until they sort the forms (Moreton 2010)."""
    lists = [read_labelled(source_of(it)) for it in (request.legal, request.illegal)]
    good, bad = ([*map(_symbols, it.forms)] for it in lists)
    check_lengths(zip(lists, [good, bad], strict=True))
    if both := {*good} & {*bad}:
        raise InvalidInput(f"'{' '.join(min(both)):.60}' is both legal and illegal")
    slots = [sorted({*values}) for values in zip(*good, *bad, strict=True)]
    bytes_per_run = 1200 + request.population * (120 + 25 * len(slots))
    context.check_memory("runs and population", request.runs * bytes_per_run)
    numbers = [{symbol: n for n, symbol in enumerate(slot)} for slot in slots]
    legal, illegal = ([[*map(dict.__getitem__, numbers, it)] for it in own] for own in (good, bad))
    settings = request.model_dump(exclude={"legal", "illegal"})
    runs = _core.evolve_constraints(legal, illegal, [*map(len, slots)], settings, context.control)
    trials = [run["trials"] for run in runs]
    middle = median(math.inf if it is None else it for it in trials)
    population = Counter(
        " ".join("_" if it is None else slot[it] for slot, it in zip(slots, own, strict=True))
        for own in runs[0]["constraints"]
    )
    return EvolveConstraintsResult(
        runs=[Evolution(trials=it) for it in trials],
        success=fmean(it is not None for it in trials),
        median=middle if middle <= request.trials else None,
        constraints=dict(population.most_common()),
    )


def _symbols(form: str) -> tuple[str, ...]:
    parts = normalize("NFC", form).split()
    return tuple(parts if len(parts) > 1 else parts[0])
