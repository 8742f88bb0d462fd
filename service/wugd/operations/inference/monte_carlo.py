"""The Monte Carlo test: did speakers learn each constraint as strongly as a grammar has it?"""

import math
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field

from wugd import plots
from wugd._core import MaxEnt, Pool
from wugd.errors import InvalidInput, at
from wugd.messages import Names
from wugd.operations.base import Context, chunked_operation
from wugd.operations.grammars.evaluate import WithWeights
from wugd.operations.inference import replicates
from wugd.operations.inference.replicates import Part, Plan
from wugd.operations.inputs.data import WithGivenWeights
from wugd.operations.inputs.units import count_trials
from wugd.presentation import Facts, Parts, Pictures, Row, Shown, Table, cells
from wugd.statistics.replicates import holm, tails


class MonteCarloRequest(replicates.Replicating, WithGivenWeights):
    temperature: float | None = Field(None, gt=0)  # type: ignore[assignment]
    """Divides the weights that simulate the data. By default 1, or the saved model's."""
    _expected: dict[str, float] = {}

    def make_plan(self, context: Context) -> Plan:
        tableaux, grammar = self.load(context)
        if self.choices:
            tableaux, _ = count_trials(self, context, may_sum=False)
        shared = WithGivenWeights.model_fields.keys() | {"temperature"}
        given = WithWeights.checked({field: getattr(self, field) for field in shared})
        given._praat = self.praat
        model = given.model_for(tableaux, grammar, context)
        if not model.framework.is_plain_maxent:
            raise InvalidInput(
                f"{model.name}: the test compares MaxEnt weights, not {model.framework.framework}'s"
            )
        names = Names.of(tableaux)
        self._expected = {name: model.weights[name] / model.temperature for name in names.full}
        with at(self.data_name):
            pool = Pool(tableaux, False, "input", [])
        source = MaxEnt([model.weights[name] for name in names.full], model.temperature)
        return Plan(names, pool, self.fit_settings(names, context, temperature=1.0), source)

    def for_pictures(self) -> dict[str, Any]:
        return {} if self.keep else {"keep": True}


class Learning(replicates.Distribution):
    expected: float
    """The weight that simulated the data, divided by the temperature."""
    p_under: float | None = None
    """The chance of a weight this low, were speakers using the grammar."""
    p_over: float | None = None
    p: float | None = None
    """Two-sided: twice the smaller of those."""
    adjusted_p: float | None = None
    """By Holm's method, over all the constraints that are tested."""
    verdict: Literal["under-learned", "over-learned", "as expected", "undetermined"]
    """By `adjusted_p`, against 1 − `level`."""


class MonteCarloResult(replicates.Replicated):
    constraints: list[Learning]

    def summary(self) -> str:
        verdicts = [it.verdict for it in self.constraints]
        under, over = verdicts.count("under-learned"), verdicts.count("over-learned")
        count = cells.plural(verdicts, "constraint")
        return f"Of {count}: {under} under-learned and {over} over-learned."

    def present(self) -> Parts:
        shown: Shown = {
            "Constraint": "constraint",
            "Expected": "expected",
            "Fitted": "weight",
            **replicates.spread_columns("Simulated median", f"Middle {100 * self.level:g}%"),
            "p": ("p", cells.p_value),
            "Holm's p": ("adjusted_p", cells.p_value),
            "Verdict": "verdict",
        }
        yield Table("Constraints", self.constraints, shown, keeps_blanks=True)
        yield Facts({"Replicates": self.replicates})

    def illustrate(self) -> Pictures:
        rows: list[Row] = []
        for it in self.constraints:
            span = {"low": it.low, "high": it.high}
            rows.append({"label": it.constraint, "value": it.median, "group": "Simulated", **span})
            rows.append({"label": it.constraint, "value": it.weight, "group": "Observed"})
        caption = f"The median and the middle {100 * self.level:g}% of the simulated weights."
        yield from plots.listed(
            rows, title="Observed and simulated weights", x_label="Weight", caption=caption
        )
        kept = [it for it in self.constraints if it.values]
        for it in sorted(kept, key=lambda it: it.p or 1)[:_MAX_HISTOGRAMS]:
            marks = {} if it.weight is None else {"Observed": it.weight}
            caption = f"{it.verdict.capitalize()}."
            caption += f" {it.unbounded:,} unbounded weights are not shown." * bool(it.unbounded)
            yield plots.histogram(
                it.values, marks, title=it.constraint, x_label="Weight", caption=caption
            )

    def as_asked(self, added: Mapping[str, Any]) -> Self:
        bare = [it.model_copy(update={"values": []}) for it in self.constraints]
        return self.model_copy(update={"constraints": bare}) if added else self


@chunked_operation(
    MonteCarloRequest,
    MonteCarloResult,
    Part,
    count=replicates.count,
    part=replicates.part,
    rpc="InferenceService/MonteCarlo",
    route="POST /v1/monte-carlo",
    command="monte-carlo DATA",
    positional="data weights",
)
def monte_carlo(
    request: MonteCarloRequest, context: Context, parts: list[Part]
) -> MonteCarloResult:
    """Simulate an experiment from a grammar, refit, and place its real weights among those."""
    columns = replicates.columns(request, context, parts)
    found, tested = [], []
    for column in columns:
        expected = request._expected[column.name]
        found.append(Learning(**column.summary(request), expected=expected, verdict="undetermined"))
        if len(column.rising) and not math.isnan(column.observed):
            tested.append((found[-1], *tails(column.rising, column.observed)))
    p_values = [min(2 * under, 2 * over, 1.0) for _, under, over in tested]
    for (row, under, over), p, adjusted in zip(tested, p_values, holm(p_values), strict=True):
        row.p_under, row.p_over, row.p, row.adjusted_p = under, over, p, adjusted
        unusual: Literal["under-learned", "over-learned"]
        unusual = "under-learned" if under < over else "over-learned"
        row.verdict = unusual if adjusted <= 1 - request.level else "as expected"
    result = MonteCarloResult(constraints=found, **replicates.common_fields(request, columns))
    if request.replicates + 1 < (needed := round(2 * len(tested) / (1 - request.level))):
        result.warnings.append(f"With fewer than {needed:,} replicates no weight can stand out.")
    return result


_MAX_HISTOGRAMS = 15
