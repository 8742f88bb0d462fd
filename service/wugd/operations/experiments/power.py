"""Power: how many participants it takes to show that a constraint has a weight."""

import math
from collections.abc import Callable
from statistics import NormalDist

from pydantic import Field

from wugd import _core, plots
from wugd.errors import InvalidInput, at
from wugd.messages import Message, Names, listing
from wugd.operations.base import Context, operation
from wugd.operations.experiments.wugs import WithPool
from wugd.presentation import Analysis, Facts, Parts, Pictures, Shown, Table, cells

MAX_PARTICIPANTS = 1_000_000
_NORMAL = NormalDist()
# In one experiment this long, chance hardly moves the statistic.
_ENDLESS = 10**10
_BY_CHANCE = 100


class PowerRequest(WithPool):
    constraints: list[str] = []
    """Those to detect, each by itself. By default, all."""
    power: float = Field(0.8, ge=0.5, le=0.99)
    """The share of experiments that should detect one."""
    alpha: float = Field(0.05, ge=1e-9, le=0.25)
    """The level of the likelihood-ratio test."""
    runs: int = Field(1000, ge=100, le=100_000)
    """Simulated experiments of each size."""


class PowerPoint(Message):
    participants: int
    power: float
    standard_error: float


class Detection(Message):
    constraint: str
    weight: float
    participants: int | None = None
    """The fewest that give the power; absent if a million would not."""
    curve: list[PowerPoint]
    """The sizes that were simulated."""


class PowerResult(Analysis):
    constraints: list[Detection]
    trials_each: int
    power: float
    alpha: float
    warnings: list[str]

    def summary(self) -> str:
        needs = [it.participants for it in self.constraints if it.participants]
        if not needs or len(needs) < len(self.constraints):
            return "Some of these constraints cannot be detected with these items."
        return (
            f"Detecting each of these constraints takes {cells.plural(max(needs), 'participant')}."
        )

    def present(self) -> Parts:
        shown: Shown = {"Constraint": "constraint", "Weight": "weight"}
        shown["Participants"] = lambda row: row["participants"] or "–"
        yield Table("Constraints", self.constraints, shown, keeps_blanks=True)
        level = {"Power": cells.exact(self.power), "Alpha": cells.exact(self.alpha)}
        yield Facts({"Trials each": self.trials_each, **level})

    def illustrate(self) -> Pictures:
        lines = [
            plots.Curve(
                name=it.constraint, x=[p.participants for p in points], y=[p.power for p in points]
            )
            for it in self.constraints
            if (points := sorted(it.curve, key=lambda point: point.participants))
        ]
        if lines:
            yield plots.curves(lines, title="Power", x_label="Participants", y_label="Power")


@operation(
    PowerRequest,
    PowerResult,
    rpc="DesignService/Power",
    route="POST /v1/design/power",
    command="design power MODEL CONSTRAINTS",
    long=True,
)
def power(request: PowerRequest, context: Context) -> PowerResult:
    """Simulate participants from a model, and find how many it takes to detect each constraint."""
    model = context.model(request.model)
    if (maxent := model.maxent()) is None:
        raise InvalidInput(f"{model.name}: power needs a MaxEnt model without noise")
    names = Names.of(model.source)
    asked = [names.position(name, "constraints") for name in request.constraints]
    pool, trials_each = request.pool(model, context)
    with at("items"):
        items = model.tableaux(pool, (), context.control)
        experiments = _core.Experiments(items, maxent, context.control)
    # Where weights cannot be negative, half of all null experiments give a statistic of 0.
    sides = 2 if min(model.weights.values(), default=0) < 0 else 1
    critical = _NORMAL.inv_cdf(1 - request.alpha / sides)

    def detection(k: int) -> Detection:
        def statistics(trials: int, runs: int) -> list[float]:
            return experiments.statistics(k, trials, runs, request.seed, context.control)

        def point(participants: int) -> PowerPoint:
            found = statistics(participants * trials_each, request.runs)
            share = sum(statistic > critical**2 for statistic in found) / request.runs
            error = math.sqrt(share * (1 - share) / request.runs)
            return PowerPoint(participants=participants, power=share, standard_error=error)

        # The statistic grows in step with the trials, which gives a first guess.
        (endless,) = statistics(_ENDLESS, 1)
        wanted = (critical + _NORMAL.inv_cdf(request.power)) ** 2
        guess = wanted / endless * _ENDLESS / trials_each if endless > _BY_CHANCE else math.inf
        curve = _bracket(point, guess, request.power) if guess < MAX_PARTICIPANTS else []
        return Detection(
            constraint=names.full[k],
            weight=model.weights[names.full[k]],
            participants=_fewest(curve, request.power),
            curve=curve,
        )

    found = list(map(detection, dict.fromkeys(asked) or range(len(names.full))))
    warnings = []
    if hidden := [it.constraint for it in found if it.participants is None]:
        warnings.append(
            f"No number of participants up to {MAX_PARTICIPANTS:,} detects {listing(hidden)}: "
            "the weight is 0, no item tests it, or other constraints can do its work on them."
        )
    return PowerResult(
        constraints=found,
        trials_each=trials_each,
        power=request.power,
        alpha=request.alpha,
        warnings=warnings,
    )


def _bracket(point: Callable[[int], PowerPoint], guess: float, power: float) -> list[PowerPoint]:
    """Sizes a quarter apart, from one that falls short to one that is enough."""
    curve = [point(math.ceil(guess))]
    while curve[0].power >= power and curve[0].participants > 1:
        curve.insert(0, point(curve[0].participants * 4 // 5))
    while curve[-1].power < power and curve[-1].participants < MAX_PARTICIPANTS:
        curve.append(point(min(math.ceil(curve[-1].participants * 1.25), MAX_PARTICIPANTS)))
    return curve


def _fewest(curve: list[PowerPoint], power: float) -> int | None:
    enough = next((at for at, point in enumerate(curve) if point.power >= power), None)
    if not enough:
        return None if enough is None else curve[0].participants
    low, high = curve[enough - 1], curve[enough]
    share = (power - low.power) / (high.power - low.power)
    return math.ceil(low.participants + share * (high.participants - low.participants))
