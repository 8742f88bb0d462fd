"""Fitting a plan by Laplace's approximation or by NUTS, and naming what the engine finds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wugd import _core
from wugd._core import Control
from wugd.errors import at
from wugd.formats.headings import HEADINGS
from wugd.messages import building_many, listing
from wugd.models import Model
from wugd.models.hierarchy import (
    INTERCEPT,
    CovariateEffect,
    Deviation,
    DeviationCorrelation,
    Hierarchy,
    MeanRating,
    Variation,
)
from wugd.operations.learning.hierarchical import posterior
from wugd.operations.learning.hierarchical.options import Sampling
from wugd.operations.learning.hierarchical.structure import Group, Plan
from wugd.statistics.information_criteria import criteria
from wugd.statistics.wald import ConfidenceInterval, interval, wald

# A standard deviation above this, per typical mark, is beyond what Laplace's approximation suits.
_WIDE = 5


@dataclass
class Estimate:
    """Numbers in the engine's order: see `parameter_names`."""

    values: list[float]
    covariance: NDArray[np.float64]
    """Of the weights, effects and thresholds. NaN for one that has no error."""
    deviations: list["_core._Deviations"]
    fields: dict[str, Any]
    """Those of the result that are known already."""
    intervals: Sequence[ConfidenceInterval] = ()
    """A posterior's."""


def parameter_names(plan: Plan) -> list[str]:
    full = plan.names.full
    names = [*full]
    for k, _, covariate in plan.effects:
        names.append(
            f"{full[k]} × {covariate.column}" + f" {covariate.level}" * bool(covariate.level)
        )
    names += [f"threshold {step:g}" for step in plan.scale[:-1]]
    for group in plan.groups.values():
        names += [f"SD of {term} by {group.name}" for term in _terms(group, plan)]
        names += [f"correlation of {a} and {b} by {group.name}" for a, b in _pairs(group, plan)]
    return names


def parameter_count(plan: Plan, settings: "_core._FitSettings") -> int:
    return len(parameter_names(plan)) - sum(it is not None for it in settings["fixed"])


def _terms(group: Group, plan: Plan) -> list[str]:
    return [INTERCEPT] * group.has_intercept + [plan.names.full[k] for k in group.slopes]


def _pairs(group: Group, plan: Plan) -> list[tuple[str, str]]:
    terms = _terms(group, plan)[group.intercept_count > 1 :] if group.is_correlated else []
    return [(first, second) for place, second in enumerate(terms) for first in terms[:place]]


def by_laplace(
    plan: Plan, settings: "_core._FitSettings", effect_sigma: float | None, control: Control | None
) -> Estimate:
    with at(plan.trials.name):
        found = plan.core.fit(plan.terms(effect_sigma), settings, True, control)
    size = len(plan.names.full) + len(plan.effects) + len(plan.scale[1:])
    covariance = np.array(found["covariance"] or np.full((size, size), np.nan))
    fields: dict[str, Any] = {
        "errors": "hierarchical" if plan.groups else "independent",
        "log_likelihood": found["log_likelihood"],
        "objective": found["objective"],
        "iterations": found["iterations"],
        "stopped": found["stopped"],
        "method": "newton",
        "warnings": [],
    }
    if found["stopped"] != "converged":
        fields["warnings"] = [
            f"The fit stopped short of the optimum after {found['iterations']} iterations. Try "
            "fewer slopes or correlations, --sd-sigma 2, or --bayes."
        ]
    return Estimate(found["estimates"], covariance, found["deviations"], fields)


def by_sampling(
    plan: Plan,
    settings: "_core._FitSettings",
    effect_sigma: float | None,
    asked: Sampling,
    control: Control | None,
) -> Estimate:
    sizes = {"chains": asked.chains, "warmup": asked.warmup, "draws": asked.draws}
    with at(plan.trials.name):
        found = plan.core.sample(
            plan.terms(effect_sigma), settings, sizes | {"seed": settings["seed"]}, control
        )
    names = parameter_names(plan)
    draws = found["draws"].reshape(-1, len(names))
    size = len(plan.names.full) + len(plan.effects) + len(plan.scale[1:])
    covariance = np.atleast_2d(np.cov(draws[:, :size].T))
    fixed = [k for k, weight in enumerate(settings["fixed"]) if weight is not None]
    covariance[fixed] = covariance[:, fixed] = np.nan
    means = draws.mean(axis=0)
    means[fixed] = draws[0, fixed]
    sampled = {name: draws[:, k] for k, name in enumerate(names) if k not in fixed}
    fields = posterior.summarise(sampled, found, asked, plan.trials.lines)
    ends = np.quantile(draws[:, :size], [0.025, 0.975], axis=0).T.tolist()
    intervals = [ConfidenceInterval(low=low, high=high) for low, high in ends]
    return Estimate(means.tolist(), covariance, found["deviations"], fields, intervals)


@building_many()
def describe(
    plan: Plan, found: Estimate, settings: "_core._FitSettings", explained: set[int]
) -> tuple[dict[str, Any], Hierarchy]:
    """The result's fields, and the model's. Other warnings have `explained` some missing errors."""
    names, signed, values = plan.names.full, settings["allow_negative"], iter(found.values)
    weights = dict(zip(names, values, strict=False))
    errors = {
        k: math.sqrt(it) for k, it in enumerate(found.covariance.diagonal().tolist()) if it > 0
    }

    def span(k: int, is_signed: bool) -> ConfidenceInterval:
        return (
            found.intervals[k]
            if found.intervals
            else interval(found.values[k], errors[k], is_signed)
        )

    known = [k for k in range(len(names)) if k in errors]
    tests = {
        names[k]: wald(weights[names[k]], errors[k], signed) for k in known if not found.intervals
    }
    hierarchy = Hierarchy(by_input=dict(_by_input(plan)))
    for place, (k, _, covariate) in enumerate(plan.effects, len(names)):
        column, level, reference, numbers = covariate
        effect = CovariateEffect(
            constraint=names[k],
            covariate=column,
            level=level,
            reference=reference,
            change=next(values),
        )
        if not isinstance(reference, str):
            effect.lowest, effect.highest = (
                float(numbers.min() + reference),
                float(numbers.max() + reference),
            )
        if place in errors:
            effect.standard_error, effect.interval = errors[place], span(place, True)
            effect.p = None if found.intervals else wald(effect.change, errors[place], True).p
            effect.covariance = float(found.covariance[k, place]) if k in errors else None
        hierarchy.effects.append(effect)
    hierarchy.scale, hierarchy.thresholds = plan.scale, list(islice(values, len(plan.scale[1:])))
    for group, deviations in zip(plan.groups.values(), found.deviations, strict=True):
        hierarchy.variation[group.name] = _variation(group, plan, weights, values)
        hierarchy.deviations[group.name] = dict(_deviations(group, plan, weights, deviations))
    hierarchy.participant = _participant(plan)

    count, responses = parameter_count(plan, settings), float(plan.trials.counts.sum())
    fields: dict[str, Any] = found.fields | criteria(
        found.fields["log_likelihood"], count, responses
    )
    fields |= {
        it: getattr(hierarchy, it)
        for it in ("variation", "deviations", "effects", "thresholds", "scale")
    }
    fields |= {
        "weights": weights,
        "standard_errors": {names[k]: errors[k] for k in known},
        "intervals": {names[k]: span(k, signed) for k in known},
        "wald": tests,
        "p_values": {name: it.reported_p for name, it in tests.items()},
        "structure": plan.structure,
        "ratings": _ratings(plan, hierarchy, weights, settings["temperature"])
        if plan.scale
        else [],
        "notes": [*plan.notes, *_on_singular(hierarchy)],
    }
    if not found.intervals and fields["stopped"] == "converged":
        explained = explained | {k for k, it in enumerate(settings["fixed"]) if it is not None}
        lacking = [k for k in range(len(found.covariance)) if k not in errors.keys() | explained]
        fields["warnings"] = list(_on_undetermined(plan, lacking))
    if not found.intervals:
        fields["warnings"] += _on_wide(plan, hierarchy, settings)
    return fields, hierarchy


def _variation(
    group: Group, plan: Plan, weights: dict[str, float], values: Iterator[float]
) -> Variation:
    intercept = next(values) if group.has_intercept else None
    sds = {plan.names.full[k]: next(values) for k in group.slopes}
    pairs = [
        DeviationCorrelation(first=a, second=b, value=next(values)) for a, b in _pairs(group, plan)
    ]
    terms = _terms(group, plan)
    matrix = np.eye(len(terms))
    for pair in pairs:
        matrix[terms.index(pair.second), terms.index(pair.first)] = pair.value
    is_flat = bool(pairs) and np.linalg.eigvalsh(matrix)[0] < 1e-5
    below = {
        it: math.erfc(weights[it] / sd / math.sqrt(2)) / 2 if sd else float(weights[it] < 0)
        for it, sd in sds.items()
    }
    return Variation.checked(
        {
            "levels": len(group.levels),
            "intercept_sd": intercept,
            "kinds": group.kinds[0] if len(group.kinds) == 1 else [],
            "kind_rule": group.kind_rule,
            "sd": sds,
            "correlations": pairs,
            "singular": bool(is_flat or 0 in (intercept, *sds.values())),
            "share_negative": below,
        }
    )


def _deviations(
    group: Group, plan: Plan, weights: dict[str, float], found: "_core._Deviations"
) -> Iterator[tuple[str, Deviation]]:
    slopes, first = [plan.names.full[k] for k in group.slopes], group.intercept_count
    typical, width = [weights[name] for name in slopes], first + len(slopes)
    values = np.reshape(found["values"], (-1, width)) + np.array([0.0] * first + typical)
    errors = np.reshape(found["standard_errors"], (-1, width)).tolist()
    for place, (level, own) in enumerate(zip(group.levels, values.tolist(), strict=True)):
        kinds = group.kinds[place % len(group.kinds)] if group.kinds else []
        spreads = dict(zip(slopes, errors[place][first:], strict=True))
        if first == 1:
            spreads[INTERCEPT] = errors[place][0]
        by_kind = [own[0] / 2, -own[0] / 2] if first == 1 else own[: len(kinds)]
        yield (
            level,
            Deviation(
                intercept=own[0] if first == 1 else None,
                intercepts=dict(zip(kinds, by_kind, strict=False)),
                weights=dict(zip(slopes, own[first:], strict=True)),
                standard_errors=spreads,
            ),
        )


def _participant(plan: Plan) -> str | None:
    return next(
        (it.name for key, it in plan.groups.items() if key in HEADINGS["participant"]), None
    )


def _by_input(plan: Plan) -> Iterator[tuple[str, dict[str, float | str]]]:
    """The columns that have one value for each input."""
    inputs, participant = plan.inputs, _participant(plan)
    columns: dict[str, Sequence[float | str]] = {
        it.name: list(map(it.levels.__getitem__, it.places.tolist()))
        for it in plan.groups.values()
        if it.name not in (participant, "output")
    }
    for _, _, (name, _, reference, values) in plan.effects:
        if isinstance(reference, str):
            columns[name] = plan.trials.column(name).cells
        else:
            columns[name] = (values + reference).tolist()
    for name, cells in columns.items():
        of_input = dict(zip(inputs, cells, strict=True))
        # Where no word recurs, a speaker's age would pass for a property of the word.
        is_shown = name in {it.name for it in plan.groups.values()} or len(of_input) < len(inputs)
        if is_shown and list(map(of_input.get, inputs)) == cells:
            yield name, of_input


def _ratings(
    plan: Plan, hierarchy: Hierarchy, weights: dict[str, float], temperature: float
) -> list[MeanRating]:
    trials, tableaux = plan.trials, plan.trials.tableaux
    general = hierarchy.model_copy(update={"deviations": {}})
    predicted = Model(tableaux, weights, temperature, hierarchy=general).ratings(tableaux, None, {})
    sums = np.bincount(trials.outputs, trials.counts * np.array(trials.ratings)).tolist()
    for it, total, count in zip(predicted, sums, tableaux.frequencies.tolist(), strict=False):
        it.observed, it.count = total / (count or 1), math.ceil(count)
    return [it for it in predicted if it.count]


def _on_singular(hierarchy: Hierarchy) -> Iterator[str]:
    places = []
    for group, it in hierarchy.variation.items():
        still = [name for name, sd in it.sd.items() if not sd]
        if still := ["the intercept"] * (it.intercept_sd == 0) + still:
            places.append(f"by {group} in {listing(still)}")
        elif it.singular:
            yield (
                f"By {group}, some deviations follow exactly from the others (a singular fit). "
                f"Leave out --correlated {group}, or try --bayes."
            )
    if places:
        yield (
            f"The data show no variation {', or '.join(places)}. An SD of 0 (a singular fit) is "
            "common, and the weights stand. --bayes shows how large it could be."
        )


def _on_undetermined(plan: Plan, lacking: list[int]) -> Iterator[str]:
    if lacking:
        names = parameter_names(plan)
        yield (
            f"The data do not determine {listing([names[k] for k in lacking], most=100)}: other "
            "values fit as well, or the best is infinite. Leave out a term, or give --sigma."
        )


def _on_wide(plan: Plan, hierarchy: Hierarchy, settings: "_core._FitSettings") -> Iterator[str]:
    marks = dict(zip(plan.names.full, plan.typical_marks, strict=True))
    for group, it in hierarchy.variation.items():
        wide = [
            name for name, sd in it.sd.items() if sd * marks[name] > _WIDE * settings["temperature"]
        ]
        if wide := ["the intercept"] * ((it.intercept_sd or 0) > _WIDE) + wide:
            yield (
                f"By {group}, the SD of {listing(wide)} is so large that Laplace's approximation "
                "may be poor. Try --bayes, or --sd-sigma 2."
            )
