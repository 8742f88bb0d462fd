"""Seven other ways of inducing constraints.

Every demonstration is a reconstruction. The ideas are the authors'; the settings, the toy languages
and the bands come from a later reimplementation, since the papers leave them open. Naradowsky,
Pater & Smith (2011) run on real English onsets, with settings that were tuned on Scholes's ratings;
Daland et al.'s ratings are the fair test. The map for Hayes (1999) follows his paper. The others
are Flack (2007), Boersma & Pater (2007) with Pater (2014), Moreton (2010), Pizzo (2013), and
Alderete, Tupper & Frisch (2013).

Several are reduced. Moreton's space of constraints is unbounded. Pizzo's program also makes
rewards, and starts from random weights. How Flack's listener learns its prototypes is our guess.
"""

import math
import random
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, product
from statistics import fmean, median, stdev
from typing import Literal

import wugd
from wugd import plots
from wugd.downloads import Missing
from wugd.plots import Curve, Picture
from wugd.studies import Figure, Setting, below, exactly, induction_corpora, near, within
from wugd.studies.english_onsets import english
from wugd.studies.induction_corpora import area_under_curve

RECONSTRUCTED = "reconstruction"

RAISING = '''wugd = 1
chart = """
   syl raised voice flap
aɪ +   -      0     0
ʌɪ +   +      0     0
t  -   0      -     -
d  -   0      +     -
ɾ  -   0      +     +
"""

[gen]
change = "raised"
'''
DEVOICING_AND_HARMONY = '''wugd = 1
tags = "stem"
chart = """
  syl voice back
t -   -     0
d -   +     0
e +   0     -
a +   0     +
"""

[gen]
change = "voice back"
'''
# For p t k b d g.
DIFFICULTY = {
    "post-obstruent": (7, 0, 0, 43, 50, 52),
    "initial": (10, 0, 0, 23, 27, 35),
    "post-oral-sonorant": (45, 28, 15, 10, 20, 30),
    "post-nasal": (155, 135, 107, 0, 0, 0),
}
CONTEXTS = {
    "post-obstruent": ("post-nonsonorant", "post-oral", "medial"),
    "initial": ("post-nonsonorant", "post-oral", "initial"),
    "post-oral-sonorant": ("post-sonorant", "post-oral", "medial"),
    "post-nasal": ("post-sonorant", "post-nasal", "medial"),
}
GROUNDED = {
    "post-nasal voiceless": 1.0,
    "post-obstruent voiced dorsal": 0.870,
    "post-obstruent voiced": 0.841,
    "voiceless labial": 0.633,
    "voiced dorsal": 0.608,
    "post-oral-sonorant labial": 0.581,
    "post-oral-sonorant": 0.570,
    "labial": 0.541,
    "voiced": 0.519,
}
PLACES = ("labial", "coronal", "dorsal")


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    yield from _neighbours(setting)
    for demonstration in (_confusion, _grounding, _contexts, _evolution, _templates, _network):
        for figure in demonstration(setting):
            figure.note = "; ".join(filter(None, [RECONSTRUCTED, figure.note]))
            yield figure
    yield from induction_corpora.figures(setting)


def _neighbours(setting: Setting) -> Iterator[Figure | Picture]:
    try:
        onsets, chart, scholes, items = english(setting)
    except Missing as error:
        setting.warnings.append(f"Naradowsky, Pater & Smith's learner was left out: {error}.")
        return
    rows = zip(scholes.onsets, scholes.values, strict=True)
    ratings, daland = wugd.Source("".join(f"{it}\t{value}\n" for it, value in rows)), items.means()
    runs = [
        wugd.induce_from_neighbours(
            onsets, chart, ratings=ratings, seed=seed, control=setting.control
        )
        for seed in setting.seeds(10)
    ]
    curve = {
        stages[0].trials: [stage.correlation or 0.0 for stage in stages]
        for stages in zip(*(run.curve for run in runs), strict=True)
    }
    name, note = "Naradowsky et al.", f"{RECONSTRUCTED}; the mean of 10 runs"
    for trials in 1000, 10_000:
        at_scholes = f"{name}: Scholes, r after {trials:,} trials"
        yield Figure(name=at_scholes, value=fmean(curve[trials]), note=note)
    last = curve[100_000]
    told = {"published": -0.829, "caveat": "tuned", "note": f"{note}, SD {stdev(last):.3f}"}
    yield below(f"{name}: Scholes, r after 100,000 trials", fmean(last), -0.79, **told)
    scores = (wugd.score_phonotactics(run.model, daland.onsets).scores for run in runs)
    fair = fmean(daland.r([it.penalty for it in own]) for own in scores)
    yield below(f"{name}: Daland, r", fair, -0.75, note=note)
    for closeness in 1, 2:
        other = wugd.induce_from_neighbours(
            onsets,
            chart,
            ratings=ratings,
            closeness=closeness,
            seed=setting.seed,
            control=setting.control,
        )
        at_scholes = f"{name}: Scholes, r with closeness {closeness} in place of 0.5"
        yield Figure(name=at_scholes, value=other.curve[-1].correlation or 0, note="one run")
    size = fmean(run.curve[-1].constraints for run in runs)
    yield Figure(name=f"{name}: constraints", value=size, note=note)
    yield Figure(
        name=f"{name}: what Scholes's r has lost since its best",
        value=fmean(last) - min(map(fmean, curve.values())),
        published="a decline with long training",
        agrees=fmean(last) - min(map(fmean, curve.values())) > stdev(last),
        note=f"{RECONSTRUCTED}; 0 if there is no decline",
    )
    known = wugd.read_words(onsets).inputs
    baseline = scholes.r([float(onset not in known) for onset in scholes.onsets])
    yield Figure(name="Unattested or not: Scholes, r", value=baseline, note="the baseline")
    x = [math.log10(trials) for trials in curve]
    low, y, high = ([*map(of, curve.values())] for of in (min, fmean, max))
    yield plots.curves(
        [
            Curve(name="10 learners", x=x, y=y, low=low, high=high),
            Curve(name="Unattested or not", x=x, y=[baseline] * len(x)),
        ],
        title="Error-driven induction of English onsets",
        x_label="log₁₀ trials",
        y_label="r of penalties with Scholes's ratings",
    )


def _confusion(setting: Setting) -> Iterator[Figure]:
    for language, frequency in ("French", 1), ("Cajonos Zapotec", 0):
        initial_p = {"mean": 3, "spread": 1.5, "frequency": frequency}
        sounds = [
            {"segment": stop, "context": context, "group": pair, "prototype": 4 * pair.index(stop)}
            | (initial_p if (stop, context) == ("p", "#_") else {})
            for context, pair in product(("#_", "V_V"), ("bp", "dt", "gk"))
            for stop in pair
        ]
        # Any stop that is never heard gets a ban, whatever its perception.
        caveat = None if frequency else "cannot fail"
        for prototypes, rate in ("fixed", 0.0), ("learned", 0.01):
            runs = wugd.induce_from_confusion(
                sounds, learning_rate=rate, runs=200, seed=setting.seed, control=setting.control
            )
            share = fmean(induced == ["*p/#_"] for induced in runs.constraints)
            name = f"Flack, {language}, {prototypes} prototypes: runs that induce just *#p"
            yield within(name, share, 0.9, 1, published="nearly all", caveat=caveat)


def _grounding(setting: Setting) -> Iterator[Figure]:
    stops = list(product(("voiceless", "voiced"), PLACES))
    difficulty: dict[tuple[str, ...], float] = {
        (context, *stop): value
        for context, row in DIFFICULTY.items()
        for stop, value in zip(stops, row, strict=True)
    }
    assessed = wugd.ground_constraints(difficulty, control=setting.control).constraints
    grounded = {it.name[1:]: it.effectiveness for it in assessed if it.is_grounded}
    yield exactly("Hayes: grounded constraints", len(grounded), len(GROUNDED))
    for name, target in GROUNDED.items():
        yield near(f"Hayes: effectiveness of *{name}", grounded.get(name, 0), target, 0.0005)
    by_features = {(*CONTEXTS[context], *stop): it for (context, *stop), it in difficulty.items()}
    assessed = wugd.ground_constraints(by_features, control=setting.control).constraints
    found = [it for it in assessed if it.is_grounded and it.name == "*post-sonorant voiceless"]
    yield Figure(
        name="Hayes, with contexts as features: effectiveness of *post-sonorant voiceless",
        value=found[0].effectiveness if found else "not grounded",
        published="it is grounded",
        agrees=bool(found),
        note="this gives intervocalic voicing; with four plain contexts it cannot be stated",
    )


def _contexts(setting: Setting) -> Iterator[Figure]:
    heights = {"t": "ʌɪ", "d": "aɪ", "ɾ": None, "": "aɪ"}
    words = [
        {"input": diphthong + after, "output": (height or diphthong) + after}
        for (after, height), diphthong in product(heights.items(), ("aɪ", "ʌɪ"))
    ]
    data, contexts = {"words": words}, ["_ [-voice]", "_ [+voice]", "_ [+flap]"]
    induce = partial(
        wugd.induce_from_contexts, data, wugd.Grammar(RAISING), control=setting.control
    )
    kinds: dict[str, Literal["penalties", "rewards"]]
    kinds = {"Boersma & Pater": "rewards", "Pater 2014": "penalties"}
    for authors, marks in kinds.items():
        result = induce(marks=marks, contexts=contexts)
        yield exactly(f"{authors}: the first pass without an error", len(result.curve), 8)
    weights = ", ".join(
        f"{result.weights[name]:g}" for name in sorted(result.weights, key=_as_listed)
    )
    order = "*low, before a flap, voiced, voiceless; *raised, before a flap, voiced; Ident"
    yield exactly("Pater 2014: weights", weights, "0, 4, 0, 5, 3, 0, 1, 1", note=order)
    without = induce(contexts=contexts[:2]).model.grammar
    is_possible = wugd.rank(data, grammar=without, algorithm="hg").consistent
    name = "Pater 2014: weights that work without the flap constraints"
    yield exactly(name, "some" if is_possible else "none", "none")


def _as_listed(name: str) -> tuple[bool, bool, str]:
    return name.startswith("Ident"), "+raised" in name, name


def _evolution(setting: Setting) -> Iterator[Figure]:
    medians = []
    for rule, bits, target in ("one bit", 1, 73), ("agreement", 2, 131), ("parity", 3, 245):
        forms = ["".join(form) for form in product("01", repeat=4)]
        legal, illegal = ([it for it in forms if it[:bits].count("1") % 2 == n] for n in (0, 1))
        runs = wugd.evolve_constraints(
            legal, illegal, runs=200, seed=setting.seed, control=setting.control
        )
        medians.append(runs.median or 0)
        yield near(f"Moreton, {rule}: median trials", medians[-1], target, 0.35 * target)
        yield within(f"Moreton, {rule}: runs that succeed", runs.success, 0.95, 1)
    is_rising = all(easier < harder for easier, harder in pairwise(medians))
    yield exactly("Moreton: more bits take longer", "yes" if is_rising else "no", "yes")


def _templates(setting: Setting) -> Iterator[Figure]:
    words = []
    for onset, vowel, coda in product("td", "ea", "td"):
        stem = onset + vowel + coda
        words.append({"input": f"{stem}<stem>", "output": f"{onset}{vowel}t"})
        words.append({"input": f"{stem}<stem>+e", "output": stem + vowel})
    grammar = wugd.Grammar(DEVOICING_AND_HARMONY)
    induce = partial(wugd.induce_from_templates, {"words": words}, grammar, control=setting.control)
    runs = [induce(seed=seed) for seed in setting.seeds(50)]
    name = "Pizzo, {} the vowel tier: runs that reach a pass without an error"
    yield within(name.format("with"), fmean(bool(run.converged) for run in runs), 0.9, 1)
    yield Figure(name="Pizzo: median passes", value=median(len(run.curve) for run in runs))
    flat = sum(bool(induce(seed=seed, on_tier=0).converged) for seed in setting.seeds(20))
    yield exactly(name.format("without"), flat, 0)


def _network(setting: Setting) -> Iterator[Figure]:
    features = {
        f"{place}{a}{b}": " ".join("0+"[it] for it in [*(place == other for other in PLACES), a, b])
        for place, a, b in product(PLACES, (0, 1), (0, 1))
    }
    rows = [("segment", " ".join([*PLACES, "first", "second"])), *features.items()]
    chart = wugd.Source("\n".join(map(" ".join, rows)))
    roots = list(product(features, repeat=3))
    violators = [it for it in roots if any(a[:-2] == b[:-2] for a, b in pairwise(it))]
    legal, runs = sorted({*roots} - {*violators}), []
    for seed in setting.seeds(10):
        random.Random(seed).shuffle(legal)
        known, unknown = legal[::2], legal[1::2]
        heard, tests = ([*map(" ".join, it)] for it in (known, unknown + violators))
        trained = wugd.train_network(heard, chart, tests, seed=seed, control=setting.control)
        scores = [it.score for it in trained.scores]
        good, bad = scores[: len(unknown)], scores[len(unknown) :]
        runs.append((fmean(good), fmean(bad), area_under_curve(good, bad)))
    held_out, violating, area = map(fmean, zip(*runs, strict=True))
    yield Figure(name="Alderete et al.: score of held-out legal roots", value=held_out)
    yield Figure(name="Alderete et al.: score of violators", value=violating)
    yield within("Alderete et al.: AUC", area, 0.97, 1, note="on a toy language without exceptions")
