"""The pictures that suit each result."""

from collections.abc import Iterator, Mapping
from functools import singledispatch
from typing import Any

from wugd import plots
from wugd.errors import InvalidInput
from wugd.frameworks import Framework, FrameworkName
from wugd.messages import M, Message
from wugd.operations import inference_pictures
from wugd.operations.experiments.scale import ScaleResult
from wugd.operations.experiments.score import ScoreResult
from wugd.operations.grammars.evaluate import EvaluateResult
from wugd.operations.grammars.models import ShowModelResult
from wugd.operations.grammars.predict import PredictResult
from wugd.operations.induction.environments import EnvironmentsResult
from wugd.operations.inference.monte_carlo import MonteCarloRequest, MonteCarloResult
from wugd.operations.learning.fit import FitRequest, FitResult
from wugd.operations.learning.learn import LearnRequest, LearnResult
from wugd.operations.learning.rank import WITHOUT_ARGUMENTS, RankRequest, RankResult
from wugd.operations.typology.iterate import IterateResult
from wugd.operations.typology.learnability import LearnabilityResult
from wugd.plots import Curve, Picture
from wugd.plots.messages import MAX_POINTS
from wugd.plots.predictions import against_data, probabilities
from wugd.statistics.estimates import Estimate

_CHECKPOINTS = 100
_MAX_CHECKPOINTS_IN_ALL = 10_000


def pictures_of(result: Message) -> list[Picture]:
    try:
        return list(_pictures(result))
    except (LookupError, ValueError) as error:
        # A result that a caller sends back may have been cut or altered.
        raise InvalidInput(f"this result cannot be drawn: {error!s:.300}") from None


def for_pictures(request: Message) -> dict[str, Any]:
    """What else a request should ask for, so that its result has all its pictures."""
    match request:
        case FitRequest(predictions=False):
            return {"predictions": True}
        case MonteCarloRequest(keep=False):
            return {"keep": True}
        case LearnRequest(checkpoints=0):
            return {"checkpoints": min(_CHECKPOINTS, _MAX_CHECKPOINTS_IN_ALL // request.runs)}
        case RankRequest(diagram=False) if request.algorithm not in WITHOUT_ARGUMENTS:
            return {"diagram": True}
    return {}


def as_asked(result: M, added: Mapping[str, Any]) -> M:
    """The result without what only `for_pictures` asked for."""
    if "checkpoints" in added and isinstance(result, LearnResult):
        runs = [run.model_copy(update={"curve": []}) for run in result.runs]
        return result.model_copy(update={"runs": runs})
    if "keep" in added and isinstance(result, MonteCarloResult):
        bare = [it.model_copy(update={"values": []}) for it in result.constraints]
        return result.model_copy(update={"constraints": bare})
    fields = {"predictions": ["predictions"], "diagram": ["svg", "dot"]}
    return result.model_copy(update={name: None for key in added for name in fields[key]})


@singledispatch
def _pictures(result: Message) -> Iterator[Picture]:
    yield from getattr(result, "pictures", None) or inference_pictures.pictures(result)


@_pictures.register
def _fit(result: FitResult) -> Iterator[Picture]:
    ends = {name: (it.low, it.high) for name, it in result.intervals.items()}
    caption = "With 95% intervals. A hollow dot has none: see any warnings." if ends else ""
    # With no hollow dots to show it, the axis must say that the values are arbitrary.
    unit = "Weight" if ends or result.converged else "Weight, where the fit stopped"
    if result.weights:
        yield plots.weights(result.weights, ends, caption=caption, x_label=unit)
    yield from against_data(result.predictions or [])


@_pictures.register
def _evaluation(result: EvaluateResult) -> Iterator[Picture]:
    yield from list(against_data(result.predictions)) or probabilities(result.predictions)


@_pictures.register
def _prediction(result: PredictResult) -> Iterator[Picture]:
    yield from probabilities(result.predictions)


@_pictures.register
def _score(result: ScoreResult) -> Iterator[Picture]:
    observed = "Observed share" if result.measure == "choices" else "Mean rating"
    names = [it.output for it in result.items]
    if len(set(names)) < len(names):
        names = [f"{it.input} → {it.output}" for it in result.items]
    items = zip(names, result.items, strict=True)
    kinds = {
        "item": [(name, it.observed, it.predicted, it.count) for name, it in items],
        "group": [(it.name, it.observed, it.predicted, it.count) for it in result.groups],
    }
    for kind, points in kinds.items():
        if 0 < len(points) <= MAX_POINTS and (kind == "item" or result.by_group):
            labels, means, predicted, counts = zip(*points, strict=True)
            yield plots.observed_predicted(
                means,
                predicted,
                labels=labels,
                sizes=counts,
                diagonal=min(means) >= 0 and max(means) <= 1,
                title=f"{result.measure.capitalize()}, by {kind}",
                x_label="Predicted probability",
                y_label=observed,
            )


@_pictures.register
def _scale(result: ScaleResult) -> Iterator[Picture]:
    fitted = {"all constraints": result.overall} | result.multipliers
    yield plots.weights(
        {name: it.value for name, it in fitted.items()},
        {name: (it.low, it.high) for name, it in fitted.items()},
        baseline=1,
        title=f"Multipliers, by {result.by}",
        x_label="Multiplier",
    )
    yield plots.weights(result.weights, caption="After the multipliers, before the temperature.")


@_pictures.register
def _environments(result: EnvironmentsResult) -> Iterator[Picture]:
    for title, found in ("Best contexts", result.contexts), ("Contexts added", result.added):
        if gains := {it.features: it.gain for it in found}:
            yield plots.weights(gains, title=title, x_label="Gain in log likelihood")


@_pictures.register
def _ranking(result: RankResult) -> Iterator[Picture]:
    yield from _grammar(result.weights, "hg" if result.algorithm == "hg" else "strata", 0)
    yield from against_data(result.predictions or [])


@_pictures.register
def _model(result: ShowModelResult) -> Iterator[Picture]:
    yield from _grammar(result.weights, result.framework, result.noise)


@_pictures.register
def _learning(result: LearnResult) -> Iterator[Picture]:
    yield from _grammar(result.weights, result.framework, result.noise)
    unit = "Weight" if Framework(framework=result.framework).kind.is_weighted else "Ranking value"
    if curve := result.runs[0].curve:
        trials = [float(point.trial) for point in curve]
        lines = [
            Curve(name=name, x=trials, y=[point.weights[name] for point in curve])
            for name in result.weights
        ]
        caption = "The first run." if len(result.runs) > 1 else ""
        yield plots.curves(
            lines, title="Learning curves", caption=caption, x_label="Trial", y_label=unit
        )
    yield from against_data(result.predictions or [])
    if spread := result.standard_deviations:
        means = result.mean_weights
        ends = {name: (mean - spread[name], mean + spread[name]) for name, mean in means.items()}
        title, caption = f"Over {len(result.runs):,} runs", "The mean, ± one standard deviation."
        yield plots.weights(means, ends, title=title, caption=caption, x_label=unit)


def _grammar(values: dict[str, float], framework: FrameworkName, noise: float) -> Iterator[Picture]:
    if not values:
        return
    if Framework(framework=framework).kind.is_weighted:
        yield plots.weights(values)
    elif noise:
        caption = f"Each evaluation draws a value from every curve (standard deviation {noise:g})."
        yield plots.rankings(values, noise, caption=caption)
    else:
        unit = "Stratum, from the lowest" if framework == "strata" else "Ranking value"
        yield plots.weights(values, title="Ranking", x_label=unit)


@_pictures.register
def _learnability(result: LearnabilityResult) -> Iterator[Picture]:
    lines = [_curve(it.name, {p.trial: p.sse for p in it.curve}) for it in result.languages]
    yield _over_runs(lines, "Learning curves", "Trial", "Sum of squared errors")


@_pictures.register
def _chains(result: IterateResult) -> Iterator[Picture]:
    lines = [
        _curve(it.name, {p.generation: p.retention for p in it.generations})
        for it in result.languages
    ]
    yield _over_runs(lines, "Iterated learning", "Generation", "Retention")


def _curve(name: str, points: Mapping[int, Estimate]) -> Curve:
    return Curve(
        name=name,
        x=list(map(float, points)),
        y=[it.mean for it in points.values()],
        low=[it.low for it in points.values() if it.low is not None],
        high=[it.high for it in points.values() if it.high is not None],
    )


def _over_runs(lines: list[Curve], title: str, x_label: str, y_label: str) -> Picture:
    caption = "The mean over runs, with its 95% interval."
    return plots.curves(lines, title=title, caption=caption, x_label=x_label, y_label=y_label)
