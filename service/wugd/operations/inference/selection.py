"""Which constraints are needed: drop-one tests, and stepwise selection."""

from typing import Annotated, Literal

from pydantic import Field

from wugd import plots
from wugd.errors import TooLarge
from wugd.messages import Option
from wugd.operations.base import Context, operation
from wugd.operations.inference.subsets import (
    Criteria,
    Criterion,
    Direction,
    Modelled,
    Subset,
    Subsets,
    Subsetting,
    SubsettingTrials,
)
from wugd.presentation import Analysis, Column, Facts, Parts, Pictures, Row, Table, cells
from wugd.presentation.grammars import weight_table
from wugd.presentation.statistics import CRITERIA, LIKELIHOOD_RATIO
from wugd.statistics.likelihood_ratio import LikelihoodRatio

_MAX_DROPPED = 2000
_MAX_STEPWISE = 200


class DropOneRequest(SubsettingTrials):
    pass


class Change(LikelihoodRatio, Criteria):
    """The model after one constraint is dropped or added, and the test of that constraint."""

    constraint: str
    action: Literal["drop", "add"]


class DropOneResult(Modelled, Criteria, Analysis):
    """The criteria are those of the model with every constraint."""

    weights: dict[str, float]
    tests: list[Change]
    warnings: list[str]

    def summary(self) -> str:
        tested = [(it.p if it.boundary_p is None else it.boundary_p) for it in self.tests]
        count = cells.plural(tested, "constraint")
        return f"Of {count}, {sum(p < 0.05 for p in tested)} cannot be dropped (p < .05)."

    def present(self) -> Parts:
        yield _change_table("Tests", "(none dropped)", self, self.tests)

    def illustrate(self) -> Pictures:
        if rises := {it.constraint: it.aic - self.aic for it in self.tests}:
            yield plots.weights(rises, title="Without each constraint", x_label="Rise in AIC")


@operation(
    DropOneRequest,
    DropOneResult,
    rpc="InferenceService/DropOne",
    route="POST /v1/drop-one",
    command="drop-one DATA",
    positional="data grammar",
    long=True,
)
def drop_one(request: DropOneRequest, context: Context) -> DropOneResult:
    """Refit MaxEnt without each constraint, and test what is lost by likelihood ratio."""
    subsets = _subsets(request, context, _MAX_DROPPED)
    subsets.start_near(whole := subsets.all)
    return DropOneResult(
        **subsets.criteria(whole),
        **dict(subsets.modelled),
        weights=subsets.weights(whole),
        tests=[_change(subsets, whole, whole - {k}) for k in sorted(whole)],
        warnings=subsets.warnings(whole),
        notes=request.notes,
    )


class StepwiseRequest(Subsetting):
    criterion: Criterion = "aic"
    """The information criterion to lower."""
    direction: Direction = "both"
    """`forward` starts from no constraints, and the others from all. `both` may add one back."""
    always: Annotated[list[str], Option(value="NAME")] = Field([], max_length=_MAX_STEPWISE)
    """Constraints that stay in, whatever they add."""


class StepwiseResult(Criteria, Analysis):
    """The criteria are those of the model that was selected."""

    criterion: Criterion
    weights: dict[str, float]
    dropped: list[str]
    start: Criteria
    steps: list[Change]
    warnings: list[str]

    def summary(self) -> str:
        count = cells.plural(len(self.weights) + len(self.dropped), "constraint")
        return f"Of {count}, {len(self.weights)} were kept by {self.criterion.upper()}."

    def present(self) -> Parts:
        yield _change_table("Steps", "(start)", self.start, self.steps)
        yield weight_table(self.weights, is_main=True)
        yield Facts({"Left out": self.dropped or "none"})

    def illustrate(self) -> Pictures:
        if self.weights:
            yield plots.weights(self.weights, title="The constraints selected")


@operation(
    StepwiseRequest,
    StepwiseResult,
    rpc="InferenceService/Stepwise",
    route="POST /v1/stepwise",
    command="stepwise DATA",
    positional="data grammar",
    long=True,
)
def stepwise(request: StepwiseRequest, context: Context) -> StepwiseResult:
    """Drop or add one constraint at a time, for as long as an information criterion falls."""
    subsets = _subsets(request, context, _MAX_STEPWISE)
    always = subsets.all & {subsets.names.position(name, "always") for name in request.always}
    start = always if request.direction == "forward" else subsets.all
    terms = [Subset([k]) for k in sorted(subsets.all - always)]
    steps, current = [], start
    for reached in subsets.descend(start, terms, request.direction, request.criterion):
        steps.append(_change(subsets, current, reached))
        current = reached
    return StepwiseResult(
        **subsets.criteria(current),
        criterion=request.criterion,
        weights=subsets.weights(current),
        dropped=[subsets.names.full[k] for k in sorted(subsets.all - current)],
        start=Criteria(**subsets.criteria(start)),
        steps=steps,
        warnings=subsets.warnings(current),
        notes=request.notes,
    )


def _subsets(request: Subsetting, context: Context, most: int) -> Subsets:
    subsets = request.subsets(context)
    if len(subsets.all) > most:
        raise TooLarge(
            f"{request.data_name}: {len(subsets.all):,} constraints; the limit is {most:,}"
        )
    return subsets


def _change(subsets: Subsets, before: Subset, after: Subset) -> Change:
    [changed] = before ^ after
    return Change(
        **subsets.criteria(after),
        **dict(subsets.test(before | after, before & after)),
        constraint=subsets.names.full[changed],
        action="drop" if changed in before else "add",
    )


def _change_table(title: str, label: str, start: Criteria, changes: list[Change]) -> Table:
    def row(change: Change) -> Row:
        model = f"{change.action} {change.constraint}"
        return {"constraint": change.constraint, **vars(change), "_model": model, "_fit": change}

    def criterion(field: str) -> Column:
        return lambda row: getattr(row["_fit"], field)

    criteria = {heading: criterion(field) for heading, field in CRITERIA.items()}
    rows = [{"_model": label, "_fit": start}, *map(row, changes)]
    return Table(title, rows, {"Model": "_model", **criteria, **LIKELIHOOD_RATIO})
