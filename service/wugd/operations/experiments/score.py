"""How well a model predicts an experiment's choices or ratings."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from wugd import plots
from wugd.errors import InvalidInput, TooLarge
from wugd.messages import Message, Option, finite
from wugd.operations.base import Context, operation
from wugd.operations.inputs.candidates import Indices, numbered
from wugd.operations.inputs.observed import Measure, Observed, WithResponses, means
from wugd.plots.messages import MAX_POINTS
from wugd.presentation import Analysis, Facts, Parts, Pictures, Shown, Table, cells
from wugd.presentation.statistics import CORRELATIONS, coefficient
from wugd.statistics.correlation import Correlations, Line, correlations, line

MAX_GROUPS = 5000


class ScoreRequest(WithResponses):
    group: str | None = None
    """The heading of a column that puts responses in groups, such as conditions or participants."""
    rating_scale: Annotated[list[float], Option(value="LOW,HIGH")] = Field([], max_length=2)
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
    items: list[ScoredItem] = []
    """Its own means, if there are at most 12 groups, as conditions are."""


class ScoreResult(Analysis):
    measure: Measure
    by_response: Correlations
    """Over the trials or ratings or, where choices are counted, over the inputs."""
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
    warnings: list[str] = []

    def summary(self) -> str:
        if (r := self.by_item.pearson) is None:
            return f"These {self.measure} give no correlation."
        items = cells.plural(self.by_item.count, "item")
        return f"Over {items}, the model and the {self.measure} correlate at r = {r.value:.3f}."

    def present(self) -> Parts:
        yield Table("Items", self.items)
        if self.groups:
            shown: Shown = {"Group": "name", "Observed": "observed"}
            shown |= {"Predicted": "predicted", "Items": "count", **CORRELATIONS}
            yield Table("Groups", (vars(it) | vars(it.by_item) for it in self.groups), shown)
        levels = {"response": self.by_response, "item": self.by_item, "group": self.by_group}
        rows = ({"by": level, **vars(found)} for level, found in levels.items() if found)
        shown = {f"{self.measure.capitalize()}, by": "by", "Count": "count", **CORRELATIONS}
        yield Table("Correlations", rows, shown)
        yield Facts(
            {
                "Slope, by item": self.line and coefficient(self.line.slope),
                "Intercept": self.line and f"{self.line.intercept:.3f}",
                "Log likelihood": self.log_likelihood,
            }
        )

    def illustrate(self) -> Pictures:
        measure = self.measure.capitalize()
        yield from self._scatter(f"{measure}, by item", self.items)
        if self.by_group:
            yield from self._scatter(f"{measure}, by group", self.groups)
        for group in self.groups if len(self.groups) > 1 else []:
            yield from self._scatter(group.name, group.items)

    def _scatter(self, title: str, points: Sequence[ScoredItem | ScoredGroup]) -> Pictures:
        if not 0 < len(points) <= MAX_POINTS:
            return
        names = [it.name if isinstance(it, ScoredGroup) else it.output for it in points]
        if len(set(names)) < len(names):
            names = [f"{it.input} → {it.output}" for it in points if isinstance(it, ScoredItem)]
        yield plots.observed_predicted(
            [it.observed for it in points],
            [it.predicted for it in points],
            labels=names,
            sizes=[it.count for it in points],
            size_label=self.measure,
            diagonal=all(0 <= it.observed <= 1 for it in self.items),
            title=title,
            x_label="Predicted probability",
            y_label="Observed share" if self.measure == "choices" else "Mean rating",
        )


@operation(
    ScoreRequest,
    ScoreResult,
    rpc="FindingsService/Score",
    route="POST /v1/score",
    command="score MODEL DATA",
)
def score(request: ScoreRequest, context: Context) -> ScoreResult:
    """Correlate a model's probabilities with wug choices or ratings, by item and by group."""
    seen = request.observe(context, request.group)
    if request.rating_scale:
        seen.values = _from_0_to_1(seen, request)
    counted = seen.tableaux.with_frequencies(seen.frequencies.tolist())
    predictions = seen.model.evaluate(counted, request.temperature, context.control)
    probabilities = predictions.probabilities
    inputs, outputs = seen.tableaux.inputs, seen.tableaux.outputs
    predicted = probabilities[seen.outputs]
    scored, numbers = np.unique(seen.outputs, return_inverse=True)
    # Tableaux with one label are one item only if the model treats them alike.
    owners = map(inputs.__getitem__, seen.tableau_of(scored).tolist())
    labels = map(outputs.__getitem__, scored.tolist())
    items, alike = numbered(list(zip(owners, labels, probabilities[scored].tolist(), strict=True)))
    numbers, expected = alike[numbers], np.array([p for _, _, p in items])
    counts, observed = means(numbers, seen.counts, seen.values)
    rows = zip(items, counts.tolist(), observed.tolist(), strict=True)
    result = ScoreResult.checked(
        {
            "measure": seen.measure,
            "by_response": correlations(predicted, seen.values),
            "by_item": correlations(expected, observed),
            "line": line(expected, observed),
            "items": [
                {"input": word, "output": output, "count": count, "observed": mean, "predicted": p}
                for (word, output, p), count, mean in rows
            ],
            "notes": request.notes,
        }
    )
    if seen.measure == "choices":
        result.log_likelihood = finite(predictions.log_likelihood(False))
    if seen.groups:
        result.groups = _groups(seen, *seen.groups, numbers, result.items)
        if not seen.covers_all_candidates:
            sides = (
                [getattr(it, side) for it in result.groups] for side in ("predicted", "observed")
            )
            result.by_group = correlations(*sides)
    if seen.covers_all_candidates:
        result.warnings.append(_ALL_CANDIDATES)
    if not result.by_item.pearson:
        result.warnings.append(_NOTHING)
    return result


_MAX_CONDITIONS = 12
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


def _groups(
    seen: Observed, names: list[str], groups: Indices, items: Indices, scored: list[ScoredItem]
) -> list[ScoredGroup]:
    """`groups` and `items` are by response, and `scored` is by item."""
    expected = np.array([it.predicted for it in scored])
    answered, numbers = np.unique(groups, return_inverse=True)
    if len(answered) > MAX_GROUPS:
        raise TooLarge(f"group: there are {len(names):,} groups, and the limit is {MAX_GROUPS:,}")
    members = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    totals = means(numbers, seen.counts, seen.values, expected[items])
    found = []
    for group, rows, count, mean, p in zip(answered, members, *totals, strict=True):
        own, places = np.unique(items[rows], return_inverse=True)
        counts, observed = means(places, seen.counts[rows], seen.values[rows])
        within = correlations(expected[own], observed)
        found.append(
            ScoredGroup(name=names[group], count=count, observed=mean, predicted=p, by_item=within)
        )
        if len(answered) <= _MAX_CONDITIONS:
            found[-1].items = [
                scored[item].model_copy(update={"count": float(n), "observed": float(value)})
                for item, n, value in zip(own, counts, observed, strict=True)
            ]
    return found
