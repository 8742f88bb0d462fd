"""The tables and pictures of what a hierarchical fit adds."""

import math
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING

from wugd import plots
from wugd.models.hierarchy import INTERCEPT, CovariateEffect, Deviation
from wugd.operations.learning.hierarchical.results import PosteriorSample
from wugd.plots.messages import MAX_ROWS, Curve
from wugd.presentation import Facts, Parts, Pictures, Row, Shown, Table, cells
from wugd.presentation.statistics import ends
from wugd.statistics.wald import Z_95

if TYPE_CHECKING:
    from wugd.operations.learning.fit import FitResult

_MOST_EFFECTS = 6
_MOST_TRACES = 8
_MOST_LEVELS = 60
_TRACE_POINTS = 500


def tables(fit: "FitResult") -> Parts:
    if fit.effects:
        shown: Shown = {
            "Constraint": "constraint",
            "Covariate": "covariate",
            "Level": "level",
            "From": "_reference",
            "Change": "change",
            "Std. error": "standard_error",
            "95% interval": ends,
            "p (two-sided)": ("p", cells.p_value),
        }
        yield Table("Effects", map(_effect_row, fit.effects), shown)
    if fit.variation:
        shown = {
            "By": "grouping",
            "Levels": "levels",
            "Term": "term",
            "SD": "sd",
            "Correlation": "correlation",
            "Share below 0": ("share_negative", cells.percent),
        }
        yield Table("Variation", _variation_rows(fit), shown)
        yield Table("Deviations", _deviation_rows(fit.deviations))
    if fit.thresholds:
        steps = zip(fit.scale, fit.thresholds, strict=False)
        rows = [{"rating": step, "threshold": threshold} for step, threshold in steps]
        yield Table(
            "Thresholds", rows, {"Above": ("rating", cells.exact), "Threshold": "threshold"}
        )
        yield Table("Ratings", fit.ratings)
    if fit.posterior:
        yield from _posterior_tables(fit.posterior)
    if fit.loo:
        yield Facts(
            {
                "LOO log likelihood": f"{fit.loo.elpd:.1f} ± {fit.loo.standard_error:.1f}",
                "Effective parameters": f"{fit.loo.effective_parameters:.1f}",
                "Trials with Pareto k over 0.7": len(fit.loo.high_k),
            }
        )


def _effect_row(effect: CovariateEffect) -> Row:
    span, reference = effect.interval, effect.reference
    kept = ("constraint", "covariate", "level", "change", "standard_error", "p")
    return {key: getattr(effect, key) for key in kept} | {
        "reference": reference if isinstance(reference, str) else repr(reference),
        "_reference": reference,
        "low": span and span.low,
        "high": span and span.high,
    }


def _variation_rows(fit: "FitResult") -> Iterator[Row]:
    for group, it in fit.variation.items():
        head = {"grouping": group, "levels": it.levels}
        if it.intercept_sd is not None:
            yield head | {"term": INTERCEPT, "sd": it.intercept_sd}
        for name, sd in it.sd.items():
            yield head | {"term": name, "sd": sd, "share_negative": it.share_negative.get(name)}
        for pair in it.correlations:
            yield head | {"term": f"{pair.first} with {pair.second}", "correlation": pair.value}


def _deviation_rows(deviations: Mapping[str, Mapping[str, Deviation]]) -> Iterator[Row]:
    for group, levels in deviations.items():
        for level, it in levels.items():
            by_kind = {f"{INTERCEPT} of {kind}": value for kind, value in it.intercepts.items()}
            terms = by_kind if it.intercept is None else {INTERCEPT: it.intercept}
            for term, value in (terms | it.weights).items():
                row = {"grouping": group, "level": level, "term": term, "value": value}
                yield row | {"standard_error": it.standard_errors.get(term)}


def _posterior_tables(sample: PosteriorSample) -> Parts:
    shown: Shown = {
        "Parameter": "parameter",
        "Mean": "mean",
        "SD": "sd",
        "95% interval": ends,
        "R-hat": ("r_hat", cells.decimals(3)),
        "Bulk ESS": ("ess_bulk", cells.decimals(0)),
        "Tail ESS": ("ess_tail", cells.decimals(0)),
    }
    each = sample.parameters.items()
    rows = ({"parameter": name} | it.model_dump(exclude={"values"}) for name, it in each)
    yield Table("Posterior", rows, shown)
    if all(it.values for _, it in each):
        yield Table("Draws", [], quick_data=sample.columns)
    yield Facts({"Draws": f"{sample.chains} × {sample.draws:,}", "Divergences": sample.divergences})


def pictures(fit: "FitResult") -> Pictures:
    for group, levels in fit.deviations.items():
        yield from _own_weights(fit, group, levels)
        yield from _intercepts(fit, group, levels)
    by_pair = dict[tuple[str, str], list[CovariateEffect]]()
    for effect in fit.effects:
        by_pair.setdefault((effect.constraint, effect.covariate), []).append(effect)
    for effects in islice(by_pair.values(), _MOST_EFFECTS):
        yield from _effect(fit, effects)
    if fit.ratings:
        yield plots.observed_predicted(
            [it.observed or 0 for it in fit.ratings],
            [it.predicted for it in fit.ratings],
            labels=[it.output for it in fit.ratings],
            title="Mean ratings",
            caption="A dot for each form. Predictions leave out the form's own deviation.",
        )
    if fit.posterior:
        yield from _traces(fit.posterior)


def _spaced(values: list[float], most: int) -> list[float]:
    """Evenly spaced in rank, with both ends."""
    values, last = sorted(values), len(values) - 1
    return values if last < most else [values[round(k * last / (most - 1))] for k in range(most)]


def _own_weights(fit: "FitResult", group: str, levels: Mapping[str, Deviation]) -> Pictures:
    names = sorted(fit.variation[group].sd, key=lambda name: -fit.weights[name])[: MAX_ROWS // 6]
    most, rows = MAX_ROWS // max(len(names), 1) - 1, list[dict[str, object]]()
    for name in names:
        span = dict(fit.intervals[name]) if name in fit.intervals else {}
        rows.append({"label": name, "value": fit.weights[name], "group": "Typical", **span})
        own = _spaced([it.weights[name] for it in levels.values()], most)
        rows += [{"label": name, "value": value, "group": f"Each {group}"} for value in own]
    caption = "The typical weight has its 95% interval."
    if len(levels) > most:
        caption += f" Of {len(levels):,} levels, {most} are shown, evenly spaced in rank."
    yield from plots.listed(rows, title=f"Weights by {group}", x_label="Weight", caption=caption)


def _intercepts(fit: "FitResult", group: str, levels: Mapping[str, Deviation]) -> Pictures:
    rows = list[dict[str, object]]()
    size = {
        level: max(map(abs, [it.intercept or 0, *it.intercepts.values()]))
        for level, it in levels.items()
    }
    largest = sorted(levels, key=lambda level: -size[level])[:_MOST_LEVELS]
    for level in sorted(largest, key=lambda level: -(levels[level].intercept or 0)):
        if (value := levels[level].intercept) is None:
            by_kind = levels[level].intercepts.items()
            rows += [{"label": f"{level}: {kind}", "value": value} for kind, value in by_kind]
        else:
            reach = Z_95 * levels[level].standard_errors[INTERCEPT]
            rows.append(
                {"label": level, "value": value, "low": value - reach, "high": value + reach}
            )
    kinds = fit.variation[group].kinds
    unit = f"Harmony added to '{kinds[0]}'" if len(kinds) == 2 else "Harmony added"
    some = f"The {len(largest)} largest of {len(levels):,}." if len(largest) < len(levels) else ""
    if fit.variation[group].intercept_sd:
        yield from plots.listed(rows, title=f"Deviations by {group}", x_label=unit, caption=some)


def _effect(fit: "FitResult", effects: list[CovariateEffect]) -> Pictures:
    first = effects[0]
    name, title = first.constraint, f"{first.constraint} by {first.covariate}"

    def weight(effect: CovariateEffect, units: float) -> dict[str, float]:
        value = fit.weights[name] + effect.change * units
        if effect.standard_error is None:
            return {"value": value}
        variance = fit.standard_errors.get(name, 0) ** 2 + (effect.standard_error * units) ** 2
        reach = Z_95 * math.sqrt(max(variance + 2 * units * (effect.covariance or 0), 0))
        return {"value": value, "low": value - reach, "high": value + reach}

    if isinstance(first.reference, str):
        rows = [{"label": first.reference, **weight(first, 0)}]
        rows += [{"label": it.level or "", **weight(it, 1)} for it in effects]
        yield from plots.listed(rows, title=title, x_label="Weight", caption="With 95% intervals.")
        return
    low, high = first.lowest or 0, first.highest or 0
    x = [low + (high - low) * step / 40 for step in range(41)]
    points = [weight(first, it - first.reference) for it in x]
    y, below, above = ([it[key] for it in points if key in it] for key in ("value", "low", "high"))
    curve = Curve(x=x, y=y, low=below, high=above)
    yield plots.curves(
        [curve], title=title, x_label=first.covariate, y_label="Weight", caption="With a 95% band."
    )


def _traces(sample: PosteriorSample) -> Pictures:
    """Those of the parameters that mix worst."""
    kept = [name for name, it in sample.parameters.items() if it.values]
    step = math.ceil(sample.draws / _TRACE_POINTS)
    for name in sorted(kept, key=lambda name: sample.parameters[name].ess_bulk)[:_MOST_TRACES]:
        values, x = sample.parameters[name].values, list(map(float, range(0, sample.draws, step)))
        lines = [
            Curve(
                name=f"Chain {k + 1}",
                x=x,
                y=values[k * sample.draws : (k + 1) * sample.draws : step],
            )
            for k in range(sample.chains)
        ]
        caption = "Chains that have converged overlap, with no trend."
        yield plots.curves(lines, title=f"Trace of {name}", x_label="Draw", caption=caption)
