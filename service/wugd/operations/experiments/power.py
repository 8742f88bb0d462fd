"""Power: how many participants it takes to show that a constraint has a weight."""

import math
from bisect import bisect_left
from collections.abc import Callable
from statistics import NormalDist

from pydantic import Field

from wugd import _core, plots
from wugd.errors import InvalidInput, at
from wugd.messages import Message, Names, listing
from wugd.models import Model
from wugd.models.hierarchy import Hierarchy, Variation
from wugd.operations.base import Context, operation
from wugd.operations.experiments.wugs import WithPool
from wugd.presentation import Analysis, Facts, Parts, Pictures, Shown, Table, cells

MAX_PARTICIPANTS = 1_000_000
_NORMAL = NormalDist()
# In one experiment this long, chance hardly moves the statistic.
_ENDLESS = 10**10
_BY_CHANCE = 100
# Those of published wug tests are about this large.
_USUAL_SD = 0.5
# Fewer cannot show how much they differ.
_FEWEST_VARYING = 5


class PowerRequest(WithPool):
    constraints: list[str] = []
    """Those to detect, each by itself. By default, all."""
    power: float = Field(0.8, ge=0.5, le=0.99)
    """The share of experiments that should detect one."""
    alpha: float = Field(0.05, ge=1e-9, le=0.25)
    """The level of the likelihood-ratio test."""
    runs: int = Field(1000, ge=100, le=100_000)
    """Simulated experiments of each size."""
    participant_sd: float | None = Field(None, ge=0, le=100)
    """How much each weight varies among participants. By default as the model has it, or 0.5."""
    item_sd: float | None = Field(None, ge=0, le=100)
    """How much items differ, as the SD of an intercept. By default as the model has it, or 0.5."""
    independent: bool = False
    """Assume that participants and items do not differ at all."""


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
    notes: list[str] = []
    """The variation that was assumed."""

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
    hierarchy, item_sd, notes = _variation(request, model)
    effect = None
    if hierarchy.variation or item_sd:
        from wugd.operations.experiments.design_effect import DesignEffect

        effective = {name: weight / model.temperature for name, weight in model.weights.items()}
        effect = DesignEffect(items, effective, hierarchy, item_sd, trials_each)
    fewest = _FEWEST_VARYING if hierarchy.participant else 1
    # Where weights cannot be negative, half of all null experiments give a statistic of 0.
    sides = 2 if min(model.weights.values(), default=0) < 0 else 1
    critical = _NORMAL.inv_cdf(1 - request.alpha / sides)

    def detection(k: int) -> Detection:
        def statistics(trials: int, runs: int) -> list[float]:
            return experiments.statistics(k, trials, runs, request.seed, context.control)

        def worth(participants: int) -> int:
            """In independent trials."""
            trials = participants * trials_each
            return max(round(min(effect.trials(k, participants), trials)), 1) if effect else trials

        def point(participants: int) -> PowerPoint:
            found = statistics(worth(participants), request.runs)
            share = sum(statistic > critical**2 for statistic in found) / request.runs
            error = math.sqrt(share * (1 - share) / request.runs)
            return PowerPoint(participants=participants, power=share, standard_error=error)

        # The statistic grows in step with the trials, which gives a first guess.
        (endless,) = statistics(_ENDLESS, 1)
        wanted = (critical + _NORMAL.inv_cdf(request.power)) ** 2
        needed = wanted / endless * _ENDLESS if endless > _BY_CHANCE else math.inf
        guess = bisect_left(range(MAX_PARTICIPANTS), needed, fewest, key=worth)
        curve = _bracket(point, guess, fewest, request.power) if guess < MAX_PARTICIPANTS else []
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
            "the weight is 0, too few items test it, or other constraints can do its work on them."
        )
    return PowerResult(
        constraints=found,
        trials_each=trials_each,
        power=request.power,
        alpha=request.alpha,
        warnings=warnings,
        notes=notes,
    )


def _variation(request: PowerRequest, model: Model) -> tuple[Hierarchy, float, list[str]]:
    """In units of harmony: the groupings, the SD of a further intercept by item, and notes."""
    if request.independent:
        if request.participant_sd or request.item_sd:
            raise InvalidInput("independent: it means no participant_sd and no item_sd")
        return Hierarchy(), 0, []
    known, groups, assumed = model.hierarchy or Hierarchy(), dict[str, Variation](), []
    for name, it in known.variation.items():
        is_people = name == known.participant
        if (request.participant_sd if is_people else request.item_sd) is None:
            scaled = {own: sd / model.temperature for own, sd in it.sd.items()}
            groups["participant" if is_people else name] = it.model_copy(update={"sd": scaled})
    item_sd, participant_sd = request.item_sd, request.participant_sd
    if item_sd is None and not groups.keys() - {"participant"}:
        item_sd = _USUAL_SD
        assumed.append(f"--item-sd {item_sd}")
    if participant_sd is None and "participant" not in groups:
        participant_sd = _USUAL_SD
        assumed.append(f"--participant-sd {participant_sd}")
    if participant_sd:
        groups["participant"] = Variation(levels=0, sd=dict.fromkeys(model.weights, participant_sd))
    hierarchy = Hierarchy(
        variation=groups, participant="participant" if "participant" in groups else None
    )
    note = f"Assumed {' and '.join(assumed)}. A hierarchical fit to a pilot study has its own."
    return hierarchy, item_sd or 0, [note] * bool(assumed)


def _bracket(
    point: Callable[[int], PowerPoint], guess: int, fewest: int, power: float
) -> list[PowerPoint]:
    """Sizes a quarter apart, from one that falls short to one that is enough."""
    curve = [point(guess)]
    while curve[0].power >= power and curve[0].participants > fewest:
        curve.insert(0, point(max(curve[0].participants * 4 // 5, fewest)))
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
