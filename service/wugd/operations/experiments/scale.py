"""A temperature, and multipliers for groups of constraints, that fit a model to an experiment.

With a = 1/temperature, a group's weights are multiplied by a × its multiplier. So the search is
for the weights of a small grammar whose constraints are the groups' summed penalties.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from wugd import _core, plots
from wugd._core import Control, MaxEnt, Tableaux
from wugd.errors import InvalidInput
from wugd.messages import Message, Names, Option, decoded, listing
from wugd.operations.base import Context, operation
from wugd.operations.grammars.models import Saving
from wugd.operations.inputs.observed import Observed, ResponseSettings, WithResponses
from wugd.operations.learned import Learned
from wugd.operations.learning.fit import FitRequest, FitResult, fit
from wugd.presentation import Facts, Parts, Pictures, Shown, Table, cells
from wugd.presentation.grammars import weight_table
from wugd.presentation.statistics import coefficient
from wugd.statistics.correlation import Coefficient, pearson, varies
from wugd.statistics.wald import interval, wald

Vector = NDArray[np.float64]
_LEAST, _MOST = 1e-3, 1e3
"""The range in which a correlation's best scale is sought."""


class ConstraintGroup(Message):
    name: str = Field(min_length=1)
    constraints: list[str] = Field(min_length=1)


def _groups(value: object) -> object:
    if not isinstance(value, Mapping):
        return value
    return [{"name": name, "constraints": members} for name, members in value.items()]


def _named_group(text: str) -> dict[str, object]:
    name, members = filter(None, text.split("=", 1))
    # A comma inside brackets is part of a name, as in Agree(back,local).
    names = re.split(r",(?![^(\[]*[)\]])", members)
    return {"name": name.strip(), "constraints": [member.strip() for member in names]}


class ScaleSettings(ResponseSettings):
    multipliers: Annotated[
        list[ConstraintGroup],
        Field(max_length=100),
        BeforeValidator(
            _groups, json_schema_input_type=list[ConstraintGroup] | dict[str, list[str]]
        ),
        Option("--multiplier", value="NAME=A,B,…", parse=_named_group),
    ] = []
    """The groups of constraints to fit one for. In JSON it may be lists by name."""
    by: Literal["likelihood", "correlation"] | None = None
    """What to maximise. By default the likelihood of choices, or Pearson's r with ratings."""
    keep_temperature: bool = False
    """Fit only the multipliers."""


class ScaleRequest(ScaleSettings, Saving, WithResponses):
    pass


class Agreement(Message):
    log_likelihood: float | None = None
    """Of choices."""
    correlation: float | None = None
    """Pearson's r, by response."""


class ScaleResult(Learned):
    by: Literal["likelihood", "correlation"]
    temperature: float
    overall: Coefficient
    """The same change as a multiplier of all weights: the old temperature over the new."""
    multipliers: dict[str, Coefficient]
    """Beyond the overall one. By likelihood each has an interval, and a p against 1."""
    weights: dict[str, float]
    """After the multipliers, and before the temperature."""
    before: Agreement
    after: Agreement
    saved: str | None = None
    """The name and version that it was saved as."""
    warnings: list[str] = []

    def summary(self) -> str:
        return f"By {self.by}, the best temperature is {cells.number(self.temperature)}."

    def present(self) -> Parts:
        yield weight_table(self.weights)
        fitted = [("(all constraints)", self.overall), *self.multipliers.items()]
        rows = ({"group": name, **vars(it), "_fit": it} for name, it in fitted)
        shown: Shown = {
            "Group": "group",
            f"Multiplier, by {self.by}": ("_fit", coefficient),
        }
        yield Table("Multipliers", rows, shown | {"p, against 1": ("p", cells.p_value)})
        facts = Facts({"Temperature": self.temperature})
        for label, field in ("Log likelihood", "log_likelihood"), ("Pearson's r", "correlation"):
            before, after = getattr(self.before, field), getattr(self.after, field)
            if None not in (before, after):
                facts[label] = f"{cells.number(after)}, from {cells.number(before)}"
        yield Facts(facts | {"Saved as": self.saved})

    def illustrate(self) -> Pictures:
        fitted = {"all constraints": self.overall} | self.multipliers
        yield plots.weights(
            {name: it.value for name, it in fitted.items()},
            {name: (it.low, it.high) for name, it in fitted.items()},
            baseline=1,
            title=f"Multipliers, by {self.by}",
            x_label="Multiplier",
        )
        yield plots.weights(self.weights, caption="After the multipliers, before the temperature.")


@operation(
    ScaleRequest,
    ScaleResult,
    rpc="FindingsService/Scale",
    route="POST /v1/scale",
    command="scale MODEL DATA",
    positional="model data multipliers",
    long=True,
)
def scale(request: ScaleRequest, context: Context) -> ScaleResult:
    """Fit a temperature, and multipliers for groups of constraints, to choices or ratings."""
    seen = request.observe(context)
    model, names = seen.model, [group.name for group in request.multipliers]
    by = request.by or ("likelihood" if seen.measure == "choices" else "correlation")
    if not model.framework.is_plain_maxent:
        raise InvalidInput(f"{model.name} is not plain MaxEnt, so it has no temperature to fit")
    if by == "likelihood" and seen.measure == "ratings":
        raise InvalidInput("by: ratings have no likelihood; fit them by correlation")
    group_of = _group_of(request.multipliers, seen.tableaux)
    weights = np.array(list(model.weights.values()))
    # Column 0 has the constraints that are in no group.
    loadings = np.eye(1 + len(names))[group_of] * weights[:, None] / model.temperature
    summed = _summed(seen, loadings)
    rest, *decided = _core.inputs_decided(summed)
    if idle := [name for name, count in zip(names, decided, strict=True) if not count]:
        raise InvalidInput(f"multipliers: {listing(idle)} decides nothing in these data")
    is_held = request.keep_temperature or not rest
    if is_held and not names:
        cause = "no multipliers are named" if rest else "the model's weights decide nothing here"
        raise InvalidInput(f"there is nothing to fit: {cause}")
    if is_held and not request.keep_temperature:
        request.notes.append(
            "The temperature was kept, since the groups leave nothing else to scale."
        )

    if by == "likelihood":
        scales, errors, warnings = _by_likelihood(seen, summed, loadings, is_held, context)
    else:
        (scales, warnings), errors = _by_correlation(seen, summed, is_held, context.control), {}
    if not scales[0]:
        raise InvalidInput(
            "the best temperature is infinite: the model does no better than chance on these data"
        )
    factors = np.append(1, scales[1:] / scales[0])
    result = ScaleResult(
        by=by,
        temperature=model.temperature / scales[0],
        overall=_coefficient(scales[0], errors.get(0)),
        multipliers={
            name: _coefficient(factors[k], errors.get(k)) for k, name in enumerate(names, 1)
        },
        weights=dict(zip(model.weights, weights * factors[group_of], strict=True)),
        before=_agreement(seen, summed, np.ones(len(scales)), context.control),
        after=_agreement(seen, summed, scales, context.control),
        notes=request.notes,
        warnings=warnings,
    )
    weakened = replace(model, weights=result.weights, temperature=result.temperature, training=None)
    if request.save:
        stopped = "unbounded" if warnings else "converged"
        training = request.training(ScaleSettings, summed.fingerprint(), stopped, warnings)
        training.log_likelihood = result.after.log_likelihood
        weakened = replace(weakened, training=training)
    request.save_model(weakened, result, context)
    return result


def _group_of(groups: list[ConstraintGroup], tableaux: Tableaux) -> list[int]:
    """For each constraint, its group from 1 on, or 0."""
    names, numbers = Names.of(tableaux), dict[int, int]()
    if len({group.name for group in groups}) < len(groups):
        raise InvalidInput("multipliers: two groups have the same name")
    for number, group in enumerate(groups, 1):
        for name in group.constraints:
            if numbers.setdefault(names.position(name, "multipliers"), number) != number:
                raise InvalidInput(f"multipliers: '{name}' is in two groups")
    return [numbers.get(position, 0) for position in range(len(names.full))]


def _summed(seen: Observed, loadings: Vector) -> Tableaux:
    """The tableaux with the responses' frequencies, and a constraint for each column."""
    columns = seen.tableaux.columns()
    parses, width = len(columns["marks_per_parse"]), loadings.shape[1]
    owners = np.repeat(np.arange(parses), columns["marks_per_parse"])
    constraints = np.array(columns["mark_constraints"], np.intp)
    counts = np.array(columns["mark_counts"])
    sums = np.stack([np.bincount(owners, it[constraints] * counts, parses) for it in loadings.T], 1)
    rows, groups = sums.nonzero()
    columns["constraints"] = columns["short_names"] = list(map(str, range(width)))
    columns["frequencies"] = seen.frequencies.tolist()
    columns["marks_per_parse"] = np.bincount(rows, minlength=parses).tolist()
    columns["mark_constraints"], columns["mark_counts"] = (
        groups.tolist(),
        sums[rows, groups].tolist(),
    )
    return Tableaux(columns)


def _by_likelihood(
    seen: Observed, summed: Tableaux, loadings: Vector, is_held: bool, context: Context
) -> tuple[Vector, dict[int, float], list[str]]:
    """The scales, the standard errors of the multipliers' logarithms, and any warning."""

    def fitted(data: Tableaux, **settings: object) -> FitResult:
        settings |= {"data": data, "fixed": {"0": 1} if is_held else None}
        return decoded(fit.run(FitRequest.checked(settings), context))

    best = fitted(summed, start=1)
    scales = np.array(list(best.weights.values()))
    if not best.converged or len(best.standard_errors) < np.count_nonzero(scales[is_held:]):
        return scales, {}, [_UNBOUNDED]
    # With the whole fitted grammar as the first constraint, each other weight is a relative change
    # in a multiplier, and so has the standard error of its logarithm.
    around = loadings * scales
    around[:, 0] = around.sum(axis=1)
    again = fitted(_summed(seen, around), start=[1] + [0] * (len(scales) - 1), allow_negative=True)
    return scales, {int(name): error for name, error in again.standard_errors.items()}, []


_UNBOUNDED = "The data do not settle these values: others, far away, fit as well or better."


def _by_correlation(
    seen: Observed, summed: Tableaux, is_held: bool, control: Control | None
) -> tuple[Vector, list[str]]:
    from scipy.optimize import minimize

    def scales_of(free: Vector) -> Vector:
        return np.append(1, free) if is_held else free

    def loss(free: Vector) -> float:
        return -(_agreement(seen, summed, scales_of(free), control).correlation or 0)

    start = np.ones(len(summed.constraints) - is_held)
    if not varies(seen.values):
        raise InvalidInput("a correlation needs three responses or more, which are not all alike")
    bounds = [(0 if k or is_held else _LEAST, _MOST) for k in range(len(start))]
    best = minimize(loss, start, jac="3-point", bounds=bounds, tol=1e-13)
    # A correlation often keeps rising as the temperature goes to 0 or to infinity.
    steps = [2.0, 0.5, *(1 + np.eye(len(start))[best.x > 0])] if best.x.any() else []
    is_flat = any(loss(best.x * step) < best.fun + 1e-9 for step in steps)
    return scales_of(best.x), [_UNBOUNDED] * is_flat


def _agreement(
    seen: Observed, summed: Tableaux, scales: Vector, control: Control | None
) -> Agreement:
    predictions = MaxEnt(scales.tolist(), 1).evaluate(summed, control)
    predicted = predictions.probabilities[seen.outputs]
    is_defined = varies(predicted) and varies(seen.values)
    return Agreement(
        log_likelihood=predictions.log_likelihood(False) if seen.measure == "choices" else None,
        correlation=pearson(predicted, seen.values) if is_defined else None,
    )


def _coefficient(multiplier: float, error: float | None) -> Coefficient:
    """`error` is that of its logarithm."""
    if error is None or not multiplier or error > 100:
        return Coefficient(value=multiplier)
    log = math.log(multiplier)
    ends, p = interval(log, error, True), wald(log, error, True).p
    return Coefficient(value=multiplier, low=math.exp(ends.low), high=math.exp(ends.high), p=p)
