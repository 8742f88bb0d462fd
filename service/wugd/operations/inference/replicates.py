"""What the bootstrap and the Monte Carlo test share: refits in chunks, and their summary."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field, PrivateAttr

from wugd import _core
from wugd._core import MaxEnt, Pool
from wugd.errors import TooLarge, at
from wugd.messages import Message, Names, finite, listing
from wugd.operations.base import Context
from wugd.operations.learning.settings import Refitting
from wugd.presentation import Analysis, Row, Shown, cells
from wugd.statistics.replicates import Values, ordered, quantile

MAX_WEIGHTS = 20_000_000
"""The most refits × constraints that one call holds."""
_WORK_PER_CHUNK = 30_000_000


def chunks(fits: int, work: int, constraints: int) -> list[tuple[int, int]]:
    """Runs of fits that take some tenths of a second, going by the `work` of one."""
    if fits * constraints > MAX_WEIGHTS:
        raise TooLarge(
            f"{fits:,} fits of {constraints:,} constraints are more than {MAX_WEIGHTS:,} weights"
        )
    size = max(_WORK_PER_CHUNK // max(work, 1000), 16)
    return [(start, min(start + size, fits)) for start in range(0, fits, size)]


@dataclass
class Plan:
    names: Names
    pool: Pool
    settings: "_core._FitSettings"
    source: MaxEnt | None = None
    """What simulates the data, unless they are resampled."""


class Replicating(Refitting):
    replicates: int = Field(1000, ge=1, le=10**7)
    """How many times to draw data and refit."""
    level: float = Field(0.95, gt=0, lt=1)
    """The share of the replicates that lies from `low` to `high`."""
    keep: bool = False
    """Also give every replicate's weights."""
    _plan: Plan | None = PrivateAttr(None)

    @abstractmethod
    def make_plan(self, context: Context) -> Plan: ...

    def plan(self, context: Context) -> Plan:
        self._plan = self._plan or self.make_plan(context)
        return self._plan

    def chunks(self, context: Context) -> list[tuple[int, int]]:
        plan = self.plan(context)
        bytes_per_replicate = len(plan.names.full) * (110 if self.keep else 40)
        context.check_memory("replicates", self.replicates * bytes_per_replicate)
        return chunks(self.replicates, plan.pool.size, len(plan.names.full))


class Part(Message):
    weights: bytes
    """Doubles, since JSON has no number for an unbounded or undetermined weight."""


def count(request: Replicating, context: Context) -> int:
    return len(request.chunks(context))


def part(request: Replicating, context: Context, index: int) -> Part:
    plan, numbers = request.plan(context), request.chunks(context)[index]
    with at(request.data_name):
        weights = plan.pool.replicates(plan.settings, plan.source, numbers, context.control)
    return Part(weights=weights.tobytes())


class Distribution(Message):
    """One weight over the replicates. A figure that is infinite or undetermined is absent."""

    constraint: str
    weight: float | None = None
    """Fitted to the data themselves."""
    median: float | None = None
    low: float | None = None
    high: float | None = None
    unbounded: int
    """Replicates in which it grew without bound. They rank beyond all the others."""
    undetermined: int
    """Replicates that did not determine it, which are left out."""
    values: list[float] = []
    """With `keep`, its weight in each of the other replicates."""


@dataclass
class Column:
    """One fitted constraint's weight in the data, and in each replicate."""

    name: str
    observed: float
    values: Values
    rising: Values

    def summary(self, request: Replicating) -> dict[str, Any]:
        tail, rising = (1 - request.level) / 2, self.rising
        return {
            "constraint": self.name,
            "weight": finite(self.observed),
            "median": quantile(rising, 0.5),
            "low": quantile(rising, tail),
            "high": quantile(rising, 1 - tail),
            "unbounded": int(np.isinf(rising).sum()),
            "undetermined": len(self.values) - len(rising),
            "values": self.values[np.isfinite(self.values)].tolist() if request.keep else [],
        }


def columns(request: Replicating, context: Context, parts: list[Part]) -> list[Column]:
    plan = request.plan(context)
    observed = plan.pool.estimates(plan.settings, context.control).tolist()
    table = np.frombuffer(b"".join(part.weights for part in parts)).reshape(-1, len(observed))
    # Weights that trade off are determined only when a replicate puts some at 0, so the replicates
    # that remain are no fair sample: for duplicates they would give an interval from 0 to 0.
    if (is_patchy := np.isnan(table).mean(axis=0) > (1 - request.level) / 2).any():
        is_biased = is_patchy & plan.pool.trading_off(plan.settings, context.control)
        table = np.where(is_biased, np.nan, table)
    return [
        Column(name, observed[k], table[:, k], ordered(table[:, k]))
        for k, name in enumerate(plan.names.full)
        if plan.settings["fixed"][k] is None
    ]


class Replicated(Analysis):
    replicates: int
    seed: int
    level: float
    warnings: list[str]


def common_fields(request: Replicating, found: list[Column]) -> dict[str, Any]:
    """Those of a `Replicated`."""
    asked = {"replicates": request.replicates, "seed": request.seed or 0, "level": request.level}
    return asked | {"warnings": _warnings(found), "notes": request.notes}


def _warnings(found: list[Column]) -> list[str]:
    def shares(counts: dict[str, int]) -> str:
        total = len(found[0].values)
        return listing(
            [f"{name} ({count:,} of {total:,})" for name, count in counts.items() if count]
        )

    unbounded = {it.name: int(np.isinf(it.rising).sum()) for it in found}
    undetermined = {it.name: len(it.values) - len(it.rising) for it in found}
    told = []
    if any(unbounded.values()):
        told.append(
            f"In separable replicates the weight grew without bound for {shares(unbounded)}. "
            "These count as infinite; a prior (sigma) keeps them finite."
        )
    if any(undetermined.values()):
        told.append(
            f"Replicates that do not determine a weight are left out: {shares(undetermined)}."
        )
    return told


def spread_columns(median: str, middle: str) -> Shown:
    """For rows that are `Distribution`s, under these headings."""

    def shown(row: Row, *keys: str) -> str:
        absent = "unbounded" if row["unbounded"] else ""
        texts = dict.fromkeys(cells.number(row[key]) or absent for key in keys)
        return cells.Numeral(" to ".join(texts))

    return {median: lambda row: shown(row, "median"), middle: lambda row: shown(row, "low", "high")}
