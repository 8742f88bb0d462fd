"""Hungarian vowel harmony, after Hayes, Zuraw, Siptár & Londe (2009): do speakers learn the
lexicon's unnatural patterns, and as strongly as its natural ones?

Grammar L is fitted to 8,915 stems, each counting once, and Grammar W to 1,703 wug choices. The data
are the authors'. Three constraints, and the methods of the under-learning test, the hobbling
demonstration and the search for environments, are reconstructions.

Not reproduced: the published weights of Rounded and RoundedLocal, and r = .569 with the two
multipliers. Unnatural constraints keep less of their weight than natural ones, in W and by the
ratings. By the likelihood of the choices they seem stronger only until FrontLocal, which speakers
weigh more than the lexicon does, has a multiplier of its own.
The search for environments brings
up clusters and labials, but neither sibilants nor coronal sonorants as a class of their own.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import TYPE_CHECKING, Any

import wugd
from wugd import plots
from wugd.plots import Picture
from wugd.studies import Figure, Setting, exactly, near
from wugd.studies.hungarian_bias import UNNATURAL, environments, hobbling, under_learning

if TYPE_CHECKING:
    from wugd.operations.experiments.score import ScoreResult
    from wugd.operations.learning.fit import FitResult

LEXICON = "hungarian/kuzum99__Hungarian.txt"
WUGS = "hungarian/connormayer__sample_hu_wug.txt"
SURVEY = "hungarian/kuzum99__HayesZurawSiptarLonde_webSurveyData.tsv"
PREFERENCE: dict[str, Any] = {
    "item": "stem",
    "rating": "nak_rating",
    "versus": "nek_rating",
    "target": "nak",
}

# The published weights of L are the bundled grammar's.
GRAMMAR_L = [4.026, 5.301, 2.979, 1.481, 1.608, 4.048, 2.447, 4.227]
GRAMMAR_L += [2.432, 1.074, 0.890, 1.745, 2.334]
# The published weight, and the reference weight and standard error.
GRAMMAR_W = {
    "Back": (3.58, 3.5805, 0.3339),
    "LowLocal": (1.05, 1.0525, 0.1689),
    "NonhighLocal": (0.95, 0.9498, 0.1701),
    "FrontLocal": (2.22, 2.2228, 0.3499),
    "DoubleFront": (1.94, 1.9393, 0.2233),
    "Bilabial": (1.04, 1.0370, 0.1930),
    "CoronalSonorant": (0.43, 0.4330, 0.1786),
    "Sibilant": (0.37, 0.3680, 0.1830),
    "Cluster": (0.69, 0.6881, 0.1465),
    "LongI": (0.80, 0.8041, 0.6313),
}
# Published and reference, for the unnatural constraints.
WALD_P = [(0, 0), (0.016, 0.015), (0.046, 0.044), (0, 0), (0.241, 0.203)]
FAILS = "the published figure does not reproduce"


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    lexicon, wugs, survey = map(setting.need, (LEXICON, WUGS, SURVEY))
    grammar, control = wugd.load_grammar("hungarian"), setting.control
    lexical = wugd.fit(lexicon, grammar, per_input=True, control=control)
    tested = wugd.fit(wugs, grammar, control=control)
    without = dict.fromkeys(UNNATURAL, 0)
    natural = wugd.fit(lexicon, grammar, per_input=True, fixed=without, control=control)
    model = wugd.Model(grammar, lexical.weights, name="L")

    yield from _grammar_l(lexical, grammar)
    yield from _grammar_w(tested, lexical)
    yield from _correlations(model, replace(model, weights=natural.weights), lexicon, wugs, survey)
    yield from _multipliers(model, wugs, survey)
    yield from under_learning(setting, model, wugs)
    yield from hobbling(setting, model, lexicon)
    yield from environments(setting, grammar, lexicon)


def _grammar_l(fit: FitResult, published: wugd.Grammar) -> Iterator[Figure | Picture]:
    for (name, weight), target in zip(fit.weights.items(), GRAMMAR_L, strict=True):
        note = FAILS if name.startswith("Rounded") else None
        yield near(
            f"L: {name}", weight, target, 0.002, published=published.weights[name], note=note
        )
    yield near("L: log likelihood", fit.log_likelihood, -186.918, 0.001)
    yield _weights(fit, "Grammar L, from the lexicon")


def _grammar_w(fit: FitResult, lexical: FitResult) -> Iterator[Figure | Picture]:
    for name, (published, target, _) in GRAMMAR_W.items():
        yield near(f"W: {name}", fit.weights[name], target, 0.002, published=published)
    undetermined = ", ".join(name for name in fit.weights if name not in fit.standard_errors)
    name, note = "W: weights that are not determined", "no wug stem violates these constraints"
    yield exactly(name, undetermined, "BackLocal, Rounded, RoundedLocal", note=note)
    yield near("W: log likelihood", fit.log_likelihood, -695.7296, 0.001)
    for name, (*_, target) in GRAMMAR_W.items():
        if name in fit.standard_errors:
            yield near(f"W: standard error of {name}", fit.standard_errors[name], target, 0.001)
    for name, (published, target) in zip(UNNATURAL, WALD_P, strict=True):
        if test := fit.wald.get(name):
            note = f"two-sided; {test.boundary_p:.2g} given that weights cannot be negative"
            yield near(
                f"W: Wald p of {name}", test.p, target, 0.001, published=published, note=note
            )
    natural = [name for name in GRAMMAR_W if name not in UNNATURAL]
    for kind, names, published in ("unnatural", UNNATURAL, 0.34), ("natural", natural, 0.63):
        kept, whole = (sum(it.weights[name] for name in names) for it in (fit, lexical))
        name = f"Share of L's {kind} weight that W keeps"
        yield Figure(name=name, value=kept / whole, published=published)
    yield _weights(fit, "Grammar W, from the wug test")
    yield plots.versus(
        {name: lexical.weights[name] for name in GRAMMAR_W},
        fit.weights,
        groups={name: "unnatural" if name in UNNATURAL else "natural" for name in GRAMMAR_W},
        title="Wug test against lexicon",
        caption="Below the diagonal, speakers give a constraint less weight than the lexicon does.",
        x_label="Weight in L",
        y_label="Weight in W",
    )


def _weights(fit: FitResult, title: str) -> Picture:
    ends = {name: (it.low, it.high) for name, it in fit.intervals.items()}
    determined = {name: fit.weights[name] for name in ends}
    return plots.weights(determined, ends, title=title, caption="With 95% intervals.")


def _correlations(
    model: wugd.Model,
    natural: wugd.Model,
    lexicon: wugd.Source,
    wugs: wugd.Source,
    survey: wugd.Source,
) -> Iterator[Figure | Picture]:
    stems = wugd.score(model, lexicon, target="nak")
    rated = wugd.score(model, survey, **PREFERENCE)
    yield _r("r, L against the lexicon's shares", stems, 0.9921, 0.992)
    yield _r("r, L against the preference score", rated, 0.5457, 0.546)
    name = "r, L without the unnatural constraints against the preference score"
    yield _r(name, wugd.score(natural, survey, **PREFERENCE), 0.5212, 0.521)

    chosen = wugd.score(model, wugs, target="nak")
    if chosen.line:
        slope = chosen.line.slope
        note = f"{slope.low:.3f} to {slope.high:.3f}; under 1, so speakers are less polarised"
        yield Figure(name="Slope of the wug choices on L", value=slope.value, note=note)
    yield from _effects({"lexicon": stems, "wug choices": chosen})
    yield _pooled(stems, "The lexicon", "Share of -nak")
    yield _pooled(chosen, "Wug choices", "Share of -nak")
    yield _pooled(rated, "Wug ratings", "Rating of -nak less that of -nek")


def _effects(scores: dict[str, ScoreResult]) -> Iterator[Figure]:
    """After a back vowel, -nak is rarer the lower the neutral vowel is, and the more there are."""
    effects = {
        "Height effect, -nak after B + i/í, é, e": ["B[ií]", "Bé", "Be"],
        "Count effect, -nak after BN, BNN": ["B[iíée]", "B[iíée]{2}"],
    }
    for (effect, endings), (data, score) in product(effects.items(), scores.items()):
        vowels = [
            re.sub("[aáoóuú]", "B", re.sub("[^aáoóuúiíéeöőüű]", "", it.input)) for it in score.items
        ]
        rates = [
            [
                it.observed
                for it, own in zip(score.items, vowels, strict=True)
                if re.search(f"{ending}$", own)
            ]
            for ending in endings
        ]
        if all(rates):
            means = list(map(fmean, rates))
            yield Figure(
                name=f"{effect}: {data}",
                value=", ".join(f"{mean:.2f}" for mean in means),
                published="it falls",
                agrees=means == sorted(means, reverse=True),
            )


def _r(name: str, score: ScoreResult, target: float, published: float) -> Figure:
    if not (r := score.by_response.pearson):
        raise wugd.InvalidInput(f"{name}: the data are too few, or all alike")
    note = f"{r.low:.4f} to {r.high:.4f}, over {score.by_response.count:,} rows" if r.low else None
    return near(name, r.value, target, 0.001, published=published, note=note)


def _pooled(score: ScoreResult, title: str, observed: str) -> Picture:
    pools = defaultdict(list)
    for item in score.items:
        pools[round(item.predicted, 9)].append(item.observed)
    picture = plots.observed_predicted(
        map(fmean, pools.values()),
        pools,
        sizes=map(len, pools.values()),
        diagonal=score.measure == "choices",
        title=title,
        caption="A point pools the stems that L treats alike, and its area shows their number.",
        x_label="P(-nak) in L",
        y_label=observed,
    )
    assert picture.scatter
    # A line through the pools would give another r than the study's, which is over responses.
    picture.scatter.trend = False
    return picture


def _multipliers(model: wugd.Model, wugs: wugd.Source, survey: wugd.Source) -> Iterator[Figure]:
    groups = {"unnatural": UNNATURAL}
    rated = wugd.scale(model, survey, groups, by="correlation", **PREFERENCE)
    overall, again = rated.overall, rated.multipliers["unnatural"]
    name = "Multiplier by correlation"
    yield near(f"{name}: all weights", overall.value, 0.558, 0.001, published=0.56)
    yield near(f"{name}: again on the unnatural", again.value, 0.699, 0.001, published=0.70)
    r = rated.after.correlation or 0
    yield near("r with those multipliers", r, 0.562, 0.001, published=0.569, note=FAILS)

    chosen = wugd.scale(model, wugs, groups, by="likelihood")
    for which, found, target in (
        ("all weights", chosen.overall, 0.507),
        ("again on the unnatural", chosen.multipliers["unnatural"], 1.251),
    ):
        note = found.low and f"{found.low:.2f} to {found.high:.2f}; p = {found.p:.2g} against 1"
        yield near(f"Multiplier by likelihood: {which}", found.value, target, 0.001, note=note)

    apart = wugd.scale(model, wugs, groups | {"FrontLocal": ["FrontLocal"]}, by="likelihood")
    found, before, after = apart.multipliers["unnatural"], chosen.after, apart.after
    note = (
        f"{found.low:.2f} to {found.high:.2f}; the log likelihood rises from "
        f"{before.log_likelihood:.1f} to {after.log_likelihood:.1f}, so the above is a confound"
    )
    name = "Multiplier by likelihood: on the unnatural, once FrontLocal has its own"
    yield Figure(name=name, value=found.value, note=note)
