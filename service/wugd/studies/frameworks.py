"""Frequency matching and the rival frameworks, after Hayes's lecture.

The claims are the lecture's and those of the papers that it cites: Ernestus & Baayen (2003) on
Dutch, and Becker, Ketrez & Nevins on Turkish. The tableaux are reconstructions, with real counts
for those two languages.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import wugd
from wugd.frameworks import FrameworkName
from wugd.plots import Interval, Picture
from wugd.studies import Figure, Setting, case, dutch, exactly, near, table, turkish


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    yield from _strata()
    yield from _bounding(setting.seed)
    yield from dutch.lexicon()
    if wugs := setting.file(turkish.WUGS, "The Turkish wug test"):
        yield from turkish.against_speakers(wugs)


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
    grammars: list[tuple[str, FrameworkName, float, tuple[float, ...]]] = [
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
