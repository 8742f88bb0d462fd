"""Frequency matching and the rival frameworks, after Hayes's lecture.

The claims are the lecture's and those of the papers that it cites: Ernestus & Baayen (2003) on
Dutch, and Becker, Ketrez & Nevins on Turkish. The tableaux are reconstructions, with real counts
for those two languages.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from statistics import correlation, fmean

import wugd
from wugd import plots
from wugd.errors import InvalidInput
from wugd.formats import Source
from wugd.plots import Interval, Picture
from wugd.studies import Figure, Setting, case, exactly, near, table

TURKISH_WUGS = "wug/kuzum99__turkish_testing.txt"


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    yield from _strata()
    yield from _bounding(setting.seed)
    yield from _dutch()
    if wugs := setting.file(TURKISH_WUGS, "The Turkish wug test"):
        yield from _turkish(wugs)


def _strata() -> Iterator[Figure]:
    data = case("sashi-variable")
    stratifications = product(range(len(data.constraints)), repeat=len(data.constraints))
    grammars = (wugd.evaluate(data, values, framework="strata") for values in stratifications)
    rates = {Fraction(table(g.predictions)["sha", "sa"]).limit_denominator(1000) for g in grammars}
    name = "Anttila's strata: every possible P(/sha/ → sa)"
    yield exactly(
        name, ", ".join(map(str, sorted(rates))), "0, 1/3, 1/2, 1", note="0.8 is out of reach"
    )


def _bounding(seed: int) -> Iterator[Figure | Picture]:
    grammars = [
        ("MaxEnt, weights 1", "maxent", 1, (0.297, 0.297, 0.297, 0.109)),
        ("Stochastic OT, equal values", "stochastic-ot", 100, (0.5, 0.5, 0, 0)),
        ("Noisy HG, weights 10", "noisy-hg", 10, (0.5, 0.5, 0, 0)),
    ]
    rows = []
    for name, framework, weight, targets in grammars:
        rates = table(
            wugd.evaluate(case("bounding"), weight, framework=framework, seed=seed).predictions
        )
        for ((_, output), rate), target in zip(rates.items(), targets, strict=True):
            rows.append(Interval(label=output, value=rate, group=name))
            published = None if output != "bounded" else "above 0" if target else 0
            yield near(
                f"{name}: P({output})", rate, target, 0.01 if target else 0, published=published
            )
    yield Picture(title="A harmonically bounded candidate", x_label="Probability", intervals=rows)
    light = wugd.evaluate(case("bounding"), 1, framework="noisy-hg", seed=seed)
    rate, note = table(light.predictions)["in", "bounded"], "noise can make a weight negative"
    yield near("Noisy HG, weights 1: P(bounded)", rate, 0.017, 0.01, note=note)


def _dutch() -> Iterator[Figure]:
    rates = table(wugd.fit(case("dutch"), predictions=True).predictions)
    published = {"P": "mostly voiceless", "F": "mostly voiced"}
    for final, target in zip("PTSFX", (0.087, 0.248, 0.335, 0.699, 0.969), strict=True):
        name = f"Dutch, MaxEnt: P(voiced) for {final}"
        yield near(name, rates[final, "voiced"], target, published=published.get(final))


def _turkish(wugs: Source) -> Iterator[Figure | Picture]:
    data, (cells, human) = case("turkish"), _turkish_items(wugs)
    vowels, free = data.constraints[13:], dict.fromkeys(data.constraints, 10.0)
    fit = partial(wugd.fit, data, predictions=True)
    learners = [
        ("free", fit(sigma=free), (0.796, 0.203, 0.227)),
        ("disfavoured", fit(sigma=free | dict.fromkeys(vowels, 0.1)), (0.832, 0.064, -0.037)),
        ("removed", fit(sigma=free, fixed=dict.fromkeys(vowels, 0)), (0.829, 0.010, -0.067)),
    ]

    def gaps(rates: list[float]) -> Iterator[tuple[str, float]]:
        for stop, one, other in ("t", "high", "nonhigh"), ("ch", "back", "front"):
            items = [(cell.split("-"), rate) for cell, rate in zip(cells, rates, strict=True)]
            a, b = ([r for cell, r in items if {stop, kind} <= {*cell}] for kind in (one, other))
            yield f"{stop}, {one} − {other}", fmean(a) - fmean(b)

    for (gap, value), target in zip(gaps(human), (0.044, -0.056), strict=True):
        yield near(f"Turkish, speakers: {gap}", value, target, 0.01, published="no vowel effect")
    for name, learned, targets in learners:
        fitted = table(learned.predictions)
        rates = [fitted[cell, "alternate"] for cell in cells]
        title = f"Turkish wugs, vowel constraints {name}"
        stops = [cell.partition("-")[0] for cell in cells]
        yield plots.observed_predicted(
            human, rates, groups=stops, title=title, x_label="Model", y_label="Speakers"
        )
        measures = [("r with speakers", correlation(rates, human)), *gaps(rates)]
        for (measure, value), target in zip(measures, targets, strict=True):
            yield near(f"Turkish, vowel constraints {name}: {measure}", value, target, 0.01)


def _turkish_items(wugs: Source) -> tuple[list[str], list[float]]:
    """Each wug's cell of the lexicon, and how often speakers alternated it."""
    cells, rates = [], []
    for number, line in enumerate(wugs.text().strip().splitlines(), 1):
        try:
            *segments, rate = line.split()
            vowels = [segment for segment in segments if segment in "aeiouyøɯ"]
            stop = {"p": "p", "t": "t", "k": "k", "ʧ": "ch"}[segments[-1]]
            size = "poly" if len(vowels) > 1 else "CVC" if segments[-2] in vowels else "CVCC"
            height = "high" if vowels[-1] in "iɯuy" else "nonhigh"
            cells.append(f"{stop}-{size}-{height}-{'back' if vowels[-1] in 'aɯuo' else 'front'}")
            rates.append(float(rate))
        except (LookupError, ValueError):
            raise InvalidInput(
                f"{wugs.name}: line {number} is not a Turkish wug and a rate"
            ) from None
    if len(cells) != 72:
        raise InvalidInput(f"{wugs.name}: it has {len(cells)} wugs, and the experiment had 72")
    return cells, rates
