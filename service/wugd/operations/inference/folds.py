"""Cross-validation's request, and its work: learning without each fold, and predicting the fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

from pydantic import Field, PrivateAttr

from wugd import _core
from wugd._core import Folds, Pool, Tableaux
from wugd.errors import InvalidInput, at
from wugd.messages import ConstraintValues, Message, Names
from wugd.operations.base import Context
from wugd.operations.inference.replicates import chunks
from wugd.operations.inputs.units import Resampling, Unit
from wugd.operations.learning.settings import FitSettings
from wugd.operations.learning.trainer import Trainer

_USUAL_FOLDS = 10
_WORK_PER_TRIAL = 5


@dataclass
class Plan:
    tableaux: Tableaux
    pool: Pool
    participants: Sequence[str]
    folds: Folds
    is_leave_one_out: bool
    fits: "list[_core._FitSettings]"
    """One for each σ, and none for other learners."""
    chunks: list[tuple[int, int]]


class CrossValidateRequest(Resampling, Trainer):
    _USUAL_UNIT: ClassVar[Unit] = "input"

    unit: Unit | None = None
    """What is held out whole. By default the participant, if there are several, or the input."""
    folds: int | None = Field(None, ge=2, le=1000)
    """By default 10, or one for each unit if there are no more."""
    leave_one_out: bool = False
    """Make a fold of each unit."""
    in_order: bool = False
    """Deal the units to the folds in turn, and not at random."""
    sigmas: list[Annotated[float, Field(gt=0)]] = Field([], max_length=100)
    """Values of σ to try on the same folds. Constraints that `sigma` names keep their own."""
    predictions: bool = False
    """With the unit `input`, also give each one's probabilities when it was held out."""
    _plan: Plan | None = PrivateAttr(None)

    def plan(self, context: Context) -> Plan:
        self._plan = self._plan or self._make_plan(context)
        return self._plan

    def _make_plan(self, context: Context) -> Plan:
        unit = self.chosen_unit(context)
        self._check()
        self.take_classes_from(self.load_grammar(context))
        tableaux, pool, participants = self.pool(unit, context, self.family == "fit")
        if self.family != "fit":
            self.a_priori = self.rankings(self.a_priori)
        if self.family == "learn" and self.praat:
            # Values that were learned from all the data would give the held-out part away.
            praat = self.praat
            frozen = {k: praat.values[k] for k, rate in praat.plasticities.items() if not rate}
            self.take_start(replace(praat, values=frozen), Names.of(tableaux))
        if pool.units < (self.folds or 2):
            raise InvalidInput(
                f"{self.data_name}: {self.folds or 2} folds need as many {unit}s, "
                f"and there {'is' if pool.units == 1 else 'are'} {pool.units}"
            )
        count = self.folds or min(_USUAL_FOLDS, pool.units)
        each = self.leave_one_out or count == pool.units
        folds = Folds(pool, None if each else count, None if self.in_order else self.seed or 0)
        names, own = Names.of(tableaux), self.sigma
        tried = [(own or ConstraintValues()).model_copy(update={"default": s}) for s in self.sigmas]
        sigmas: Sequence[ConstraintValues | None] = [*tried] or [own] * (self.family == "fit")
        fits = [self.fit_settings(names, context, sigma=it) for it in sigmas]
        work = (
            pool.size * len(fits) or _WORK_PER_TRIAL * self.trials + 100 * tableaux.candidate_count
        )
        runs = chunks(len(folds), work, len(names.full) * max(len(fits), 1))
        return Plan(tableaux, pool, participants, folds, each, fits, runs)

    def _needs_inputs(self) -> bool:
        return self.per_input or self.predictions

    def _check(self) -> None:
        if self.leave_one_out and self.folds:
            raise InvalidInput("give folds or leave_one_out, not both")
        if self.predictions and self.unit != "input":
            raise InvalidInput(f"predictions: an input is held out more than once by {self.unit}")
        if self.sigmas and self.sigma and (self.sigma.default or self.sigma.in_order):
            raise InvalidInput(
                "sigma: beside sigmas, it may only name constraints that keep theirs"
            )
        own = FitSettings.model_fields.keys() - Trainer.model_fields.keys() | {"sigmas", "prior"}
        given = sorted(it for it in own if getattr(self, it) != type(self).model_fields[it].default)
        if given and self.family != "fit":
            raise InvalidInput(f"{given[0]}: this is for batch MaxEnt, not {self.learner_name}")


class Attempt(Message):
    """Some folds under one setting, as doubles, since JSON has no number for ln 0."""

    weights: bytes
    log_probabilities: bytes
    unsettled: int
    """The folds whose learning did not converge."""


class Part(Message):
    attempts: list[Attempt]


def count(request: CrossValidateRequest, context: Context) -> int:
    return len(request.plan(context).chunks)


def part(request: CrossValidateRequest, context: Context, index: int) -> Part:
    plan = request.plan(context)
    span = plan.chunks[index]
    with at(request.data_name):
        found = [plan.folds.fit(settings, span, context.control) for settings in plan.fits]
        if not found:
            learner = request.for_engine(Names.of(plan.tableaux))
            found = [plan.folds.learn(learner, span, context.control)]
    return Part(
        attempts=[
            Attempt(
                weights=weights.tobytes(), log_probabilities=logs.tobytes(), unsettled=unsettled
            )
            for weights, logs, unsettled in found
        ]
    )
