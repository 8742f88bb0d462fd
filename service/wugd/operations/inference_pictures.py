"""The pictures of tests, comparisons and resampling."""

import math
from collections.abc import Iterator, Sequence
from functools import singledispatch

from wugd import plots
from wugd.messages import Message, listing
from wugd.operations.inference.bootstrap import BootstrapResult
from wugd.operations.inference.compare import CompareResult
from wugd.operations.inference.cross_validate import CrossValidateResult
from wugd.operations.inference.monte_carlo import MonteCarloResult
from wugd.operations.inference.selection import DropOneResult, StepwiseResult
from wugd.operations.inference.varbrul import VarbrulResult
from wugd.plots import Curve, Picture
from wugd.plots.messages import MAX_ROWS
from wugd.plots.predictions import against_data

_MAX_HISTOGRAMS = 15
_MAX_FOLDS_APART = 20


@singledispatch
def pictures(result: Message) -> Iterator[Picture]:
    yield from ()


def _rows(
    rows: Sequence[dict[str, object]], baseline: float = 0, **words: str
) -> Iterator[Picture]:
    """Those that have a value, in their own order."""
    shown, told = [row for row in rows if row["value"] is not None], [words.get("caption", "")]
    if lacking := [str(row["label"]) for row in rows if row["value"] is None]:
        told.append(f"There is no value for {listing(list(dict.fromkeys(lacking)), most=5)}.")
    if len(shown) > MAX_ROWS:
        told.append(f"Only the first {MAX_ROWS} of {len(shown):,} are shown.")
    if shown:
        words["caption"] = " ".join(told).strip()
        yield Picture.checked({**words, "intervals": shown[:MAX_ROWS], "baseline": baseline})


@pictures.register
def _bootstrap(result: BootstrapResult) -> Iterator[Picture]:
    rows: list[dict[str, object]] = [
        {"label": it.constraint, "value": it.weight, "low": it.low, "high": it.high}
        for it in result.constraints
    ]
    caption = f"With {100 * result.level:g}% intervals from the bootstrap by {result.unit}."
    yield from _rows(rows, title="Weights", x_label="Weight", caption=caption)


@pictures.register
def _monte_carlo(result: MonteCarloResult) -> Iterator[Picture]:
    rows: list[dict[str, object]] = []
    for it in result.constraints:
        ends = {"low": it.low, "high": it.high}
        rows.append({"label": it.constraint, "value": it.median, "group": "Simulated", **ends})
        rows.append({"label": it.constraint, "value": it.weight, "group": "Observed"})
    caption = f"The median and the middle {100 * result.level:g}% of the simulated weights."
    yield from _rows(
        rows, title="Observed and simulated weights", x_label="Weight", caption=caption
    )
    kept = [it for it in result.constraints if it.values]
    for it in sorted(kept, key=lambda it: it.p or 1)[:_MAX_HISTOGRAMS]:
        marks = {} if it.weight is None else {"Observed": it.weight}
        caption = f"{it.verdict.capitalize()}."
        caption += f" {it.unbounded:,} unbounded weights are not shown." * bool(it.unbounded)
        yield plots.histogram(
            it.values, marks, title=it.constraint, x_label="Weight", caption=caption
        )


@pictures.register
def _cross_validation(result: CrossValidateResult) -> Iterator[Picture]:
    tried = sorted((it.sigma, it.log_likelihood) for it in result.tuning if it.log_likelihood)
    if len(tried) > 1:
        line = Curve(x=[math.log10(sigma) for sigma, _ in tried], y=[score for _, score in tried])
        yield plots.curves(
            [line], title="Tuning σ", x_label="log₁₀ σ", y_label="Held-out log likelihood"
        )
    yield from against_data(result.predictions or [])
    title, unit = f"Held out by {result.unit}", "Mean probability"
    if len(result.folds) <= _MAX_FOLDS_APART:
        rows: list[dict[str, object]] = [
            {"label": it.held_out or f"Fold {number}", "value": it.mean_probability}
            for number, it in enumerate(result.folds, 1)
        ]
        caption = "The line is the mean over all that was held out."
        yield from _rows(rows, result.mean_probability, title=title, x_label=unit, caption=caption)
    else:
        scores = [fold.mean_probability for fold in result.folds]
        marks, copies = {"All folds": result.mean_probability}, [it.copies for it in result.folds]
        yield plots.histogram(scores, marks, copies, title=title, x_label=unit, y_label="Folds")


@pictures.register
def _drop_one(result: DropOneResult) -> Iterator[Picture]:
    if rises := {it.constraint: it.aic - result.aic for it in result.tests}:
        yield plots.weights(rises, title="Without each constraint", x_label="Rise in AIC")


@pictures.register
def _stepwise(result: StepwiseResult) -> Iterator[Picture]:
    if result.weights:
        yield plots.weights(result.weights, title="The constraints selected")


@pictures.register
def _comparison(result: CompareResult) -> Iterator[Picture]:
    rows: list[dict[str, object]] = [
        {"label": it.name, "value": it.delta_aic} for it in result.models
    ]
    yield from _rows(rows, title="Models compared", x_label="AIC above the lowest")


@pictures.register
def _varbrul(result: VarbrulResult) -> Iterator[Picture]:
    rows: list[dict[str, object]] = [
        {"label": f"{group.name}: {it.name}", "value": it.weight, "low": it.low, "high": it.high}
        for group in result.groups
        for it in group.factors
    ]
    caption = f"With 95% intervals. Above 0.5, a factor favours '{result.application}'."
    yield from _rows(rows, 0.5, title="Factor weights", x_label="Factor weight", caption=caption)
