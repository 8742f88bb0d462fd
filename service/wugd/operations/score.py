"""How well a model predicts an experiment's choices or ratings."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from wugd.errors import InvalidInput, TooLarge
from wugd.messages import Message, finite
from wugd.operations.base import Context, operation
from wugd.operations.choices import Indices
from wugd.operations.observed import Measure, Observed, WithResponses
from wugd.statistics.correlation import Correlations, Line, correlations, line

MAX_GROUPS = 5000


class ScoreRequest(WithResponses):
    group: str | None = None
    """The heading of a column that puts responses in groups, such as conditions or participants."""
    rating_scale: list[float] = Field([], max_length=2)
    """The lowest and highest rating. Ratings then run from 0 to 1, like probabilities."""
    temperature: float | None = Field(None, gt=0)
    """In place of the model's."""

    @model_validator(mode="after")
    def _has_two_ends(self) -> Self:
        ends = self.rating_scale
        if ends and not (len(ends) == 2 and 1e-100 < ends[1] - ends[0] < 1e100):
            raise ValueError("rating_scale: give the lowest rating and the highest, as 1,7")
        return self


class ScoredItem(Message):
    input: str
    output: str
    count: float
    """Its choices or ratings."""
    observed: float
    """The output's share of the choices, or its mean rating."""
    predicted: float


class ScoredGroup(Message):
    name: str
    count: float
    observed: float
    predicted: float
    by_item: Correlations
    """Within the group."""


class ScoreResult(Message):
    measure: Measure
    by_response: Correlations
    """Over the rows of the table, or over the tableaux."""
    by_item: Correlations
    """Over the items' means."""
    by_group: Correlations | None = None
    """Over the groups' means."""
    line: Line | None = None
    """Observed on predicted, by item. A slope under 1 is depolarisation."""
    log_likelihood: float | None = None
    """Of choices, unless one has probability 0."""
    groups: list[ScoredGroup] = []
    items: list[ScoredItem]
    notes: list[str] = []
    """What was assumed or left out in reading the data."""
    warnings: list[str] = []

    def rows(self) -> list[dict[str, Any]]:
        return list(map(vars, self.items))


@operation(ScoreRequest, ScoreResult, rpc="FindingsService/Score", route="POST /v1/score")
def score(request: ScoreRequest, context: Context) -> ScoreResult:
    """Correlate a model's probabilities with wug choices or ratings, by item and by group."""
    seen = request.observe(context, request.group)
    if request.rating_scale:
        seen.values = _from_0_to_1(seen, request)
    predictions = seen.model.evaluate(seen.tableaux, request.temperature, context.control)
    probabilities = predictions.probabilities
    inputs, outputs = seen.tableaux.inputs, seen.tableaux.outputs
    # Tableaux with one label are one item only if the model treats them alike.
    predicted = probabilities[seen.outputs]
    tableaux = seen.tableau_of(seen.outputs)
    labels = zip(tableaux.tolist(), seen.outputs.tolist(), predicted.tolist(), strict=True)
    items, numbers = _numbered([(inputs[t], outputs[k], p) for t, k, p in labels])
    counts, observed, expected = _means(numbers, seen.counts, seen.values, predicted)
    result = ScoreResult(
        measure=seen.measure,
        by_response=correlations(predicted, seen.values),
        by_item=correlations(expected, observed),
        line=line(expected, observed),
        items=[
            ScoredItem(input=word, output=output, count=count, observed=mean, predicted=p)
            for (word, output, p), count, mean in zip(items, counts, observed, strict=True)
        ],
        notes=request.notes,
    )
    if seen.measure == "choices":
        chosen = seen.frequencies > 0
        with np.errstate(divide="ignore"):
            total = float(seen.frequencies[chosen] @ np.log(probabilities[chosen]))
        result.log_likelihood = finite(total)
    if seen.groups:
        result.groups = _groups(seen, seen.groups, numbers, predicted)
        if not seen.covers_all_candidates:
            means = (
                [getattr(it, side) for it in result.groups] for side in ("predicted", "observed")
            )
            result.by_group = correlations(*means)
    if seen.covers_all_candidates:
        result.warnings.append(_ALL_CANDIDATES)
    if not result.by_item.pearson:
        result.warnings.append(_NOTHING)
    return result


_ALL_CANDIDATES = (
    "Every candidate was scored. An input's candidates are not independent, so the intervals are "
    "too narrow, and a group's mean says nothing; name one candidate with target."
)
_NOTHING = "A correlation needs three items or more, which differ in prediction and in response."


def _from_0_to_1(seen: Observed, request: ScoreRequest) -> NDArray[np.float64]:
    if seen.measure != "ratings":
        raise InvalidInput("rating_scale goes with ratings, and the data were read as choices")
    low, high = request.rating_scale
    if request.versus:
        low, high = low - high, high - low
    if len(outside := seen.values[(seen.values < low) | (seen.values > high)]):
        raise InvalidInput(
            f"rating_scale: the data have {outside[0]:g}, outside {low:g} to {high:g}"
        )
    return (seen.values - low) / (high - low)


def _numbered(labels: list[Any]) -> tuple[list[Any], Indices]:
    """The distinct labels in their order, and each label's place among them."""
    places: dict[Any, int] = {}
    numbers = np.array([places.setdefault(label, len(places)) for label in labels])
    return list(places), numbers


def _means(
    numbers: Indices, counts: NDArray[np.float64], *columns: NDArray[np.float64]
) -> list[list[float]]:
    """For each number, the sum of its counts and each column's mean."""
    totals = np.bincount(numbers, counts)
    return [
        totals.tolist(),
        *((np.bincount(numbers, counts * it) / totals).tolist() for it in columns),
    ]


def _groups(
    seen: Observed, labels: list[str], items: Indices, predicted: NDArray[np.float64]
) -> list[ScoredGroup]:
    names, numbers = _numbered(labels)
    if len(names) > MAX_GROUPS:
        raise TooLarge(f"group: there are {len(names):,} groups, and the limit is {MAX_GROUPS:,}")
    members = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    means = _means(numbers, seen.counts, seen.values, predicted)
    groups = []
    for name, rows, count, observed, expected in zip(names, members, *means, strict=True):
        _, own = np.unique(items[rows], return_inverse=True)
        _, *sides = _means(own, seen.counts[rows], predicted[rows], seen.values[rows])
        within = correlations(*sides)
        groups.append(
            ScoredGroup(
                name=name, count=count, observed=observed, predicted=expected, by_item=within
            )
        )
    return groups
