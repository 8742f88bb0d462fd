"""Adaptive items: the next ones to ask, and how many trials they save."""

import math
from collections import Counter
from itertools import islice, pairwise
from typing import Annotated, Literal

from pydantic import Field

from wugd import plots
from wugd._core import Tableaux
from wugd.errors import InvalidInput, TooLarge
from wugd.experiments.adaptive import SIGMA, Adviser
from wugd.formats import Source
from wugd.frameworks import Seed
from wugd.grammar import Grammar
from wugd.messages import Message, Names, Option, PerConstraint, listing, sent_as
from wugd.models import Model, NamedModel
from wugd.operations.base import Context, operation
from wugd.operations.experiments.wugs import MAX_TRIALS_EACH, WithPool
from wugd.operations.inputs.data import Data, WithData
from wugd.presentation import Analysis, Facts, Parts, Pictures, Table, Text, cells

_CHECKPOINTS = 40
_MAX_WEIGHT = 1_000_000
_MAX_SIMULATED = 100_000_000
_BYTES_PER_RUN = 200


class WithAim(Message):
    model: NamedModel
    """A bundled or saved name, or one version, as `L@2`."""
    rivals: Annotated[list[NamedModel], Option("--rival")] = Field([], max_length=15)
    """Models to tell it from. Without any, the aim is its own weights."""
    sigma: float = Field(SIGMA, ge=1e-3, le=1e3)
    """How far the speakers' weights may be from the model's, as a standard deviation."""

    def models(self, context: Context) -> list[Model]:
        return [context.model(model) for model in (self.model, *self.rivals)]


class NextItemsRequest(WithAim):
    items: Annotated[list[str], Option(value="FILE")] = Field(min_length=1)
    """The inputs to choose from."""
    data: Annotated[Data | Source | Tableaux | None, sent_as(Data | None, Source, Tableaux)] = None
    """Everyone's answers so far, to any inputs, as for `fit`."""
    seen: Annotated[list[str], Option(value="INPUT")] = []
    """The items that this participant has had."""
    count: int = Field(1, ge=1, le=MAX_TRIALS_EACH)
    """How many items to choose."""
    seed: Seed = 0
    """Picks among items that are equally informative."""

    def responses(self, model: Model, context: Context) -> Counter[tuple[str, str]]:
        responses = Counter[tuple[str, str]]()
        if self.data is not None:
            grammar = model.source if isinstance(model.source, Grammar) else None
            columns = WithData(data=self.data, grammar=grammar).load(context)[0].columns()
            outputs = zip(columns["outputs"], columns["frequencies"], strict=True)
            for word, size in zip(columns["inputs"], columns["outputs_per_input"], strict=True):
                responses.update({(word, it): count for it, count in islice(outputs, size)})
        return responses


class NextItemsResult(Analysis):
    items: list[str]
    """The most informative first; fewer than `count` if the pool runs out."""

    def summary(self) -> str:
        return f"Ask next: {listing(self.items)}."

    def present(self) -> Parts:
        yield Table("Items", ({"input": item} for item in self.items))
        yield Text("\n".join(self.items), is_verbatim=True)


@operation(
    NextItemsRequest,
    NextItemsResult,
    rpc="DesignService/NextItems",
    route="POST /v1/design/next",
    command="design next MODEL",
    positional="model items data",
)
def next_items(request: NextItemsRequest, context: Context) -> NextItemsResult:
    """Choose the items whose answers will say most about the weights, or tell models apart."""
    models, control = request.models(context), context.control
    responses = request.responses(models[0], context)
    # Answers to other inputs count too, so those join the pool as if they had been seen.
    others = sorted({word for word, _ in responses} - {*request.items})
    adviser = Adviser(models, [*request.items, *others], request.sigma, control)
    seen = [*request.seen, *others]
    return NextItemsResult(
        items=adviser.next(responses, seen, request.count, request.seed, control)
    )


class RehearseRequest(WithAim, WithPool):
    truth: PerConstraint | None = None
    """The speakers' weights, where they differ from the model's. By default each run draws them
    from the prior."""
    trials: int = Field(1000, ge=1, le=1_000_000)
    """Of all the participants together."""
    runs: int = Field(100, ge=1)
    """How many experiments to simulate."""

    def true_weights(self, model: Model) -> list[float] | None:
        if self.truth is None:
            return None
        if self.rivals:
            raise InvalidInput("truth: among rivals, each run takes one of the models to be true")
        given = self.truth.resolve(Names.of(model.source), "truth")
        if any(abs(weight or 0) > _MAX_WEIGHT for weight in given):
            raise InvalidInput(f"truth: a weight is within ±{_MAX_WEIGHT:,}")
        pairs = zip(given, model.weights.values(), strict=True)
        return [own if weight is None else weight for weight, own in pairs]


class ErrorPoint(Message):
    trials: int
    adaptive: float
    random: float


class RehearseResult(Analysis):
    aim: Literal["weights", "model"]
    """The error is the RMS error of the weights that the pool tests, or else the mean probability
    that is left to the wrong models."""
    trials: int
    error: float
    """After those trials with random items."""
    adaptive_trials: int | None = None
    """The trials after which adaptive items have that error, if they reach it."""
    share: float | None = None
    """`adaptive_trials` over `trials`."""
    curve: list[ErrorPoint]

    def summary(self) -> str:
        if not self.adaptive_trials:
            return "Adaptive items save no trials here."
        return f"Adaptive items need {self.share:.0%} of the trials that random ones do."

    def present(self) -> Parts:
        yield Table("Curve", self.curve)
        points = self.curve[::-1][:: max(1, len(self.curve) // 10)][::-1]
        yield Table(
            "Errors", points, {"Trials": "trials", "Adaptive": "adaptive", "Random": "random"}
        )
        needed = self.adaptive_trials
        yield Facts(
            {
                "Error": "RMS, of the weights" if self.aim == "weights" else "P(a wrong model)",
                "Random items": f"{cells.number(self.error)} after {self.trials:,} trials",
                "Adaptive items": f"the same after {needed:,}" if needed else "no sooner",
            }
        )

    def illustrate(self) -> Pictures:
        trials = [float(point.trials) for point in self.curve]
        lines = (
            plots.Curve(name=kind, x=trials, y=[getattr(it, kind) for it in self.curve])
            for kind in ("adaptive", "random")
        )
        yield plots.curves(lines, title="Choosing items", x_label="Trials", y_label="Error")


@operation(
    RehearseRequest,
    RehearseResult,
    rpc="DesignService/Rehearse",
    route="POST /v1/design/rehearse",
    command="design rehearse MODEL",
    long=True,
)
def rehearse(request: RehearseRequest, context: Context) -> RehearseResult:
    """Simulate an experiment with adaptive and with random items, and compare their errors."""
    if (total := request.trials * request.runs) > _MAX_SIMULATED:
        raise TooLarge(f"runs: that makes {total:,} trials; the limit is {_MAX_SIMULATED:,}")
    context.check_memory("runs", request.runs * _BYTES_PER_RUN)
    models = request.models(context)
    pool, trials_each = request.pool(models[0], context)
    truth = request.true_weights(models[0])
    adviser = Adviser(models, pool, request.sigma, context.control, truth)
    stops = sorted({request.trials * n // _CHECKPOINTS for n in range(_CHECKPOINTS + 1)})
    errors = adviser.compiled.rehearse(
        {"checkpoints": stops, "items": trials_each, "runs": request.runs, "seed": request.seed},
        context.control,
    )
    curve = [
        ErrorPoint(trials=trials, adaptive=adaptive, random=random)
        for trials, adaptive, random in zip(
            stops, errors["adaptive"], errors["random"], strict=True
        )
    ]
    needed = _trials_to_reach(curve, curve[-1].random)
    return RehearseResult(
        aim="model" if request.rivals else "weights",
        trials=request.trials,
        error=curve[-1].random,
        adaptive_trials=needed,
        share=None if needed is None else needed / request.trials,
        curve=curve,
    )


def _trials_to_reach(curve: list[ErrorPoint], error: float) -> int | None:
    """Where the adaptive error comes down to this for good, so that a lucky dip does not count."""
    if curve[-1].adaptive > error:
        return None
    for after, before in pairwise(reversed(curve)):
        if before.adaptive > error:
            share = (before.adaptive - error) / (before.adaptive - after.adaptive)
            return math.ceil(before.trials + share * (after.trials - before.trials))
    return None
