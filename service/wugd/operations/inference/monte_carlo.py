"""The Monte Carlo test: did speakers learn each constraint as strongly as a grammar has it?"""

import math
from typing import Literal

from pydantic import Field

from wugd._core import MaxEnt, Pool
from wugd.errors import InvalidInput, at
from wugd.messages import ColumnUse, Message, Names, with_gaps
from wugd.operations.base import Context, chunked_operation
from wugd.operations.grammars.evaluate import WithWeights
from wugd.operations.inference import replicates
from wugd.operations.inference.replicates import Distribution, Part, Plan, Replicating
from wugd.operations.inputs.data import WithGivenWeights
from wugd.statistics.replicates import holm, tails


class MonteCarloRequest(Replicating, WithGivenWeights):
    temperature: float | None = Field(None, gt=0)
    """Divides the weights that simulate the data. By default 1, or the saved model's."""
    _expected: dict[str, float] = {}

    def make_plan(self, context: Context) -> Plan:
        tableaux, grammar = self.load(context)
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
        return Plan(names, pool, self.fit_settings(names), source)


class Learning(Distribution):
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


class MonteCarloResult(Message):
    constraints: list[Learning]
    replicates: int
    seed: int
    level: float
    columns: list[ColumnUse] = []
    warnings: list[str]
    notes: list[str] = []
    """What was assumed or left out in reading the data."""

    def rows(self) -> list[dict[str, object]]:
        return with_gaps(map(vars, self.constraints))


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
    warnings = replicates.warnings(columns)
    if request.replicates + 1 < (needed := round(2 * len(tested) / (1 - request.level))):
        warnings.append(f"With fewer than {needed:,} replicates no weight can stand out.")
    return MonteCarloResult(
        constraints=found,
        replicates=request.replicates,
        seed=request.seed or 0,
        level=request.level,
        warnings=warnings,
        notes=request.notes,
    )
