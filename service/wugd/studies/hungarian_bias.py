"""The parts of the Hungarian study that ask where unnatural constraints come from, and how a bias
against them would show."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

import wugd
from wugd import plots
from wugd.formats.headings import Role
from wugd.formats.table import Table, read_table
from wugd.plots import Picture
from wugd.studies import Figure, Setting, near

if TYPE_CHECKING:
    from wugd.operations.inference.monte_carlo import Learning, MonteCarloResult

UNNATURAL = ["Bilabial", "CoronalSonorant", "Sibilant", "Cluster", "LongI"]
SIMULATIONS = "hungarian/connormayer__hu_500simuls_wts.txt"
CHART = "hungarian/kuzum99__features_hu.txt"
REPLICATES = 2000
# Mayer, Tan and Zuraw simulated from these weights, which are in the order of their file's columns.
THEIR_TEMPERATURE = 1.5
THEIR_WEIGHTS = {"Back": 5.39, "FrontLocal": 1.69, "NonhighLocal": 1.46, "LowLocal": 3.00}
THEIR_WEIGHTS |= {"DoubleFront": 4.04}
THEIR_WEIGHTS |= dict(zip(UNNATURAL, (2.45, 1.08, 0.91, 1.73, 2.42), strict=True))
# The chart's symbols for the vowels that spelling gives an accent.
ACCENTED = dict(zip([*"AEIOU", "oe", "OE", "ue", "UE"], "áéíóúöőüű", strict=True))
# Endings that favour -nek, as four of the five unnatural constraints are.
FRAMES = ["*B / {} + C* _", "*B / {} {} + C* _"]


def under_learning(
    setting: Setting, model: wugd.Model, wugs: wugd.Source
) -> Iterator[Figure | Picture]:
    def simulate(weights: dict[str, float], temperature: float) -> MonteCarloResult:
        found = wugd.monte_carlo(
            wugs,
            weights,
            grammar=model.grammar,
            temperature=temperature,
            replicates=REPLICATES,
            keep=True,
            seed=setting.seed,
            control=setting.control,
        )
        found.constraints = [it for it in found.constraints if it.p is not None]
        return found

    # At any other temperature, the test would mostly find that all weights are too high or low.
    best = wugd.scale(model, wugs).temperature
    yield Figure(name="Under-learning: the temperature that fits the choices best", value=best)
    tested = simulate(dict(model.weights), best)
    for it in tested.constraints:
        note = f"L gives {it.expected:.2f}; p = {it.p:.2g}, or {it.adjusted_p:.2g} among ten tests"
        yield Figure(name=f"Under-learning: {it.constraint}", value=it.verdict, note=note)
    cooler = simulate(dict(model.weights), THEIR_TEMPERATURE).constraints
    low = ", ".join(it.constraint for it in cooler if it.verdict == "under-learned")
    yield Figure(name=f"Under-learned at temperature {THEIR_TEMPERATURE}", value=low or "none")
    for picture in wugd.pictures(tested):
        if picture.intervals or picture.title in UNNATURAL:
            title = f"Under-learning: {picture.title}" if picture.histogram else "Under-learning"
            caption = f"W beside refits to tests simulated from L at temperature {best:.2f}."
            yield picture.model_copy(
                update={"title": title, "caption": f"{caption} {picture.caption}"}
            )

    if theirs := setting.file(SIMULATIONS, "The comparison with maxent.ot's simulations"):
        columns = dict(zip(THEIR_WEIGHTS, read_table(theirs, _columns), strict=True))
        for it in simulate({**model.weights, **THEIR_WEIGHTS}, THEIR_TEMPERATURE).constraints:
            if it.constraint in columns:
                yield _against_theirs(it, columns[it.constraint])


def _columns(table: Table) -> list[list[float]]:
    header, roles = table.head[0], [Role.NUMBER] * len(THEIR_WEIGHTS)
    lines, _, columns = table.sheet.columns(header.end, [*roles, Role.EMPTY], header.cells)
    if len(lines) < 2 or any(None in column for column in columns):
        raise wugd.InvalidInput(f"it should have rows of {len(roles)} weights")
    return [[weight or 0.0 for weight in column] for column in columns]


def _against_theirs(ours: Learning, theirs: list[float]) -> Figure:
    name, median = f"Simulated median of {ours.constraint}, as maxent.ot ran it", ours.median
    lower, target, upper = np.quantile(theirs, [0.25, 0.5, 0.75]).tolist()
    if median is None or ours.unbounded > REPLICATES / 100:
        note = (
            f"not compared: unbounded in {ours.unbounded} of {REPLICATES:,}; theirs is {target:.3f}"
        )
        return Figure(name=name, value="unbounded" if median is None else median, note=note)
    # A median's standard error is 0.93 of the interquartile range over √n.
    error = 0.93 * (upper - lower) * math.sqrt(1 / len(theirs) + 1 / REPLICATES)
    note = "within 3.5 standard errors of their 500 runs"
    return near(name, median, round(target, 3), round(3.5 * error, 3), note=note)


def hobbling(setting: Setting, model: wugd.Model, lexicon: wugd.Source) -> Iterator[Figure]:
    """Two opposed constraints, each expected to weigh 5, on data that are half and half."""
    even = wugd.tableaux_from_arrays(
        [[[1, 0], [0, 1]]], [[50, 50]], constraints=["Hobbled", "Free"]
    )
    plain = wugd.fit(even, mu=5, sigma=10).weights
    hobbled = wugd.fit(even, mu=[0, 5], sigma=[0.1, 10]).weights
    halved = plain | {"Hobbled": plain["Hobbled"] / 2}
    for name, weights, note in (
        ("neither is hobbled", plain, "both have μ = 5 and σ = 10"),
        ("one has μ = 0 and σ = 0.1", hobbled, "the free one follows it down"),
        ("fitted, and then one halved", halved, "the free one stays"),
    ):
        [tableau] = wugd.evaluate(even, weights).predictions
        rate = tableau.candidates[0].probability
        note += (
            f"; the other weighs {weights['Hobbled']:.2f}, and is violated {rate:.0%} of the time"
        )
        yield Figure(name=f"Hobbling, {name}: the free weight", value=weights["Free"], note=note)

    sigma = dict.fromkeys(UNNATURAL, 0.1)
    refitted = wugd.fit(
        lexicon, model.grammar, per_input=True, sigma=sigma, control=setting.control
    )
    moves = {n: refitted.weights[n] - w for n, w in model.weights.items() if n not in UNNATURAL}
    most = max(moves, key=lambda name: abs(moves[name]))
    name = "Hobbling L's unnatural constraints, σ = 0.1: the largest move of a natural weight"
    yield Figure(name=name, value=moves[most], note=f"{most}; a multiplier moves none")


def environments(
    setting: Setting, grammar: wugd.Grammar, lexicon: wugd.Source
) -> Iterator[Figure | Picture]:
    if not (source := setting.file(CHART, "The search for environments")):
        return
    chart = wugd.read_chart(source)
    rows = [[ACCENTED.get(symbol, symbol), *values] for symbol, values in chart.segments.items()]
    features = "\n".join(map("\t".join, [["segment", *chart.features], *rows]))
    # The class Sibilant would give away one of the answers.
    lines = grammar.text.splitlines(keepends=True)
    natural = "".join(line for line in lines if line.partition(" = ")[0] not in UNNATURAL)
    found = wugd.environments(
        lexicon,
        wugd.Grammar(natural, "the natural constraints"),
        features=replace(source, content=features),
        frames=FRAMES,
        steps=5,
        alpha=1,
        seed=setting.seed,
        control=setting.control,
    )
    note = f"each p is corrected for them all, by {found.permutations} permutations"
    yield Figure(name="Environments: contexts tried", value=f"{found.tried:,}", note=note)
    for step, it in enumerate(found.added, 1):
        verdict = "" if it.p <= 0.05 else ", not significant"
        classes = it.rule.removeprefix("*B / ").removesuffix(" + C* _")
        note = f"gain {it.gain:.1f}, p = {it.p:.2g}{verdict}: {classes}"
        yield Figure(name=f"Environments: step {step}", value=it.features, note=note)
    gains = {it.features: it.gain for it in found.added}
    if gains:
        caption = "Endings that favour -nek. Each gain allows for the contexts added before it."
        unit = "Gain in log likelihood"
        yield plots.weights(gains, title="Environments", caption=caption, x_label=unit)

    def fitted(without: list[str]) -> float:
        fixed = dict.fromkeys(without, 0)
        return wugd.fit(lexicon, grammar, per_input=True, fixed=fixed).log_likelihood

    whole = fitted([])
    for name in UNNATURAL:
        alone = fitted([other for other in UNNATURAL if other != name]) - found.log_likelihood
        note = f"{whole - fitted([name]):.1f} as the last of the five"
        yield Figure(name=f"Environments: the gain of {name} alone", value=alone, note=note)
