"""Ranking algorithms compared, after Albright's (2004) lecture.

The questions and the German tableau are the lecture's. The algorithms, VARBRUL and Pater's (2008)
case are from the papers that it cites. The other tableaux, the details of Albro's (2000) and
Hayes's (2000) models, and the held-out test that Keller and Asudeh (2002) call for are
reconstructions. Hayes gives bands to certain constraints only; here every constraint has one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING, Any

import wugd
from wugd import plots
from wugd.plots import Picture
from wugd.studies import Figure, Setting, above, below, case, exactly, near, table, within

if TYPE_CHECKING:
    from wugd.operations.learning.learn import LearnResult
    from wugd.operations.learning.rank import Algorithm

Rates = dict[tuple[str, str], float]

_BIAS = 0.003


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    def learn(name: str, **settings: Any) -> LearnResult:
        shared: dict[str, Any] = {"runs": 20, "seed": setting.seed, "control": setting.control}
        return wugd.learn(case(name), predictions=False, **shared | settings)

    yield from _restrictiveness(learn)
    yield from _allophony(learn)
    yield from _variation(learn)
    yield from _convergence(learn)
    yield from _acceptability()
    yield from _held_out()
    yield from _varbrul()


def _restrictiveness(learn: Callable[..., LearnResult]) -> Iterator[Figure]:
    heard = set(case("azba").inputs)

    def illegal(rates: Rates, low: float = 0, high: float = 1) -> str:
        forms = {output for (_, output), rate in rates.items() if low < rate <= high} - heard
        return ", ".join(sorted(forms)) or "none"

    rest = "Id-stop/Ons, Id-fric, Id-fric/Ons"
    expected: dict[Algorithm, tuple[str, str]] = {
        "rcd": (f"Agree, Id-stop, {rest} ≫ *b, *z", "absa, abza, apza, asba, az, azpa, za"),
        "bcd": (f"Agree ≫ Id-stop ≫ *b, *z ≫ {rest}", "abza"),
        "lfcd": ("Agree ≫ Id-stop/Ons ≫ *z ≫ Id-stop ≫ *b ≫ Id-fric, Id-fric/Ons", "none"),
    }
    for algorithm, (strata, forms) in expected.items():
        ranked = wugd.rank(case("azba"), algorithm)
        rich = wugd.evaluate(case("azba-richbase"), ranked.weights, framework="strata")
        name, published = f"azba, {algorithm.upper()}", "none" if algorithm == "lfcd" else "some"
        yield exactly(f"{name}: strata", _show(ranked.strata), strata)
        admitted = illegal(table(rich.predictions))
        yield exactly(f"{name}: illegal outputs", admitted, forms, published=published)
    # A bias that lasts keeps faithfulness low, but cannot favour its specific version.
    for name, start, bias, forms in (
        ("GLA", 100, None, "abza, az, za"),
        ("GLA, faithfulness from 0", 0, None, "abza"),
        ("GLA with a lasting bias", 100, _BIAS, "abza"),
        ("GLA with a lasting bias, faithfulness from 0", 0, _BIAS, "abza"),
    ):
        rates = _rates("azba-richbase", learn("azba", initial_faithfulness=start, bias=bias))
        faithful = {
            (given, output): rate for (given, output), rate in rates.items() if given == output
        }
        figure = f"azba, {name}: illegal inputs that surface over 95% of the time"
        note = f"from 5% to 95% of the time: {illegal(faithful, 0.05, 0.95)}"
        yield exactly(
            figure,
            illegal(faithful, 0.95),
            forms,
            published=None if bias else "some",
            caveat="own threshold",
            note=note,
        )


def _allophony(learn: Callable[..., LearnResult]) -> Iterator[Figure]:
    yield exactly(
        "sashi, RCD: strata", _show(wugd.rank(case("sashi")).strata), "*si ≫ *sh ≫ *s, Ident"
    )
    learned = learn("sashi")
    order = sorted(learned.mean_weights, key=learned.mean_weights.__getitem__, reverse=True)
    values = ", ".join(f"{name} {learned.mean_weights[name]:.0f}" for name in order)
    yield exactly("sashi, GLA: highest two", " ≫ ".join(order[:2]), "*si ≫ *sh", note=values)
    yield above("sashi, GLA: accuracy", _accuracy("sashi", learned), 0.99)

    name = "sashi, faithful forms only, {}: P(/sha/ → sha)"
    rate = _rates("sashi-faithful", learn("sashi-faithful"))["sha", "sha"]
    yield above(name.format("GLA"), rate, 0.99, published="it surfaces")
    expected: dict[Algorithm, float] = {"rcd": 1, "bcd": 0, "lfcd": 0}
    for algorithm, target in expected.items():
        rate = table(wugd.rank(case("sashi-faithful"), algorithm, predictions=True).predictions)[
            "sha", "sha"
        ]
        yield exactly(
            name.format(algorithm.upper()),
            rate,
            target,
            published="it surfaces" if target else None,
        )


def _variation(learn: Callable[..., LearnResult]) -> Iterator[Figure | Picture]:
    data, name = case("sashi-variable"), "sashi, 80/20"
    gradual = learn("sashi-variable")
    rate = _rates("sashi-variable", gradual)["sha", "sa"]
    caption = "The overlap of *sh and Ident gives the variation."
    yield plots.rankings(gradual.mean_weights, title=f"{name}: the GLA's ranking", caption=caption)
    yield near(f"{name}, GLA: P(/sha/ → sa)", rate, 0.8, 0.02, published=0.8)
    rate = table(wugd.fit(data, predictions=True).predictions)["sha", "sa"]
    yield near(f"{name}, MaxEnt: P(/sha/ → sa)", rate, 0.8, caveat="cannot fail")
    yield exactly(f"{name}, RCD", wugd.rank(data).outcome, "inconsistent")

    demoting = learn("sashi-variable", framework="ot", rule="edcd")
    errors = 1000 * fmean(run.error_rate for run in demoting.runs)
    yield within(f"{name}, EDCD: errors in 1,000 trials, at the end", errors, 77, 89)
    yield exactly(f"{name}, EDCD: runs that settle", _count(demoting, "settled"), 0)
    sinking = learn("sashi-variable", rule="demotion-only", plasticity=0.1, trials=100_000)
    yield below(f"{name}, demotion-only GLA: *sh", sinking.mean_weights["*sh"], -200)

    best = wugd.rank(data, "bayesian", error_rate=0.05).posterior[0]
    yield exactly(f"{name}, Bayesian: strata", _show(best.strata), "*si ≫ *sh ≫ *s, Ident")
    yield near(
        f"{name}, Bayesian: posterior of each such ranking", best.probability / best.rankings, 0.5
    )


def _convergence(learn: Callable[..., LearnResult]) -> Iterator[Figure | Picture]:
    strata = _show(wugd.rank(case("pater2008")).strata)
    yield exactly("Pater's case, RCD: strata", strata, "C1 ≫ C2 ≫ C3 ≫ C4 ≫ C5")
    settings = {"plasticity": 0.1, "trials": 100_000, "runs": 10, "checkpoints": 100}
    gla, magri = (learn("pater2008", rule=rule, **settings) for rule in ("gla", "magri"))
    for rule, learned in ("the GLA", gla), ("Magri's rule", magri):
        curves = next(picture for picture in wugd.pictures(learned) if picture.curves)
        yield curves.model_copy(update={"title": f"Pater's case under {rule}"})
    yield above("Pater's case, GLA: lowest value", min(gla.mean_weights.values()), 400)
    yield within("Pater's case, GLA: accuracy", _accuracy("pater2008", gla), 0.62, 0.73)
    diverged = _count(gla, "diverged")
    yield exactly(
        "Pater's case, GLA: runs of 10 that diverge", diverged, 10, published="it diverges"
    )
    accuracy = _accuracy("pater2008", magri)
    yield above("Pater's case, Magri's rule: accuracy", accuracy, 0.99, published="it converges")


def _acceptability() -> Iterator[Figure]:
    scores = wugd.acceptability(case("german"), {"Verb": 105, "Nom": 98, "Pro": 98})
    for score, published, target in zip(
        scores, (100, 66, 34, 0), (100, 66.25, 33.75, 0), strict=True
    ):
        name = f"Pairwise acceptability of '{score.output}', %"
        yield near(name, 100 * score.acceptability, target, 0.5, published=published)
    cores = {"*si": (20, 21), "*sh": (5, 6), "Ident": (3, 4), "*s": (0, 1)}
    grades = {(j.input, j.output): j.grade for j in wugd.bands(case("sashi"), cores)}
    for given, output, grade in ("sha", "sa", "perfect"), ("sha", "sha", "?"), ("si", "si", "*"):
        yield exactly(f"Strictness bands: /{given}/ → {output}", grades[given, output], grade)


def _held_out() -> Iterator[Figure]:
    """Keller and Asudeh (2002): a grammar should be scored on inputs that it has not seen."""
    validate = partial(wugd.cross_validate, case("azba-richbase"), unit="input", sigma=10)
    each, four = validate(leave_one_out=True), validate(folds=4, in_order=True)
    name = "azba, MaxEnt: mean probability of the right output, {}"
    yield near(name.format("on training data"), each.training.mean_probability, 0.972)
    yield near(name.format("leaving out one input"), each.mean_probability, 0.890)
    yield near(name.format("in four folds"), four.mean_probability, 0.834)
    worst = min(each.folds, key=lambda fold: fold.mean_probability)
    yield exactly(
        "azba, MaxEnt: the input that fares worst when left out", f"{worst.held_out}", "abza"
    )
    yield near("azba, MaxEnt: its probability", worst.mean_probability, 0.435)


def _varbrul() -> Iterator[Figure]:
    fit = wugd.fit(case("dutch"), predictions=True)
    rows = [
        f"{p.input},{c.output},{c.frequency}" for p in fit.predictions or [] for c in p.candidates
    ]
    tokens = wugd.Source("\n".join(["obstruent,voice,count", *rows]))
    found, name = wugd.varbrul(tokens, "voice", application="voiced"), "Dutch voicing, VARBRUL"
    weights = {it.name: it.weight or 0.0 for it in [found.input, *found.groups[0].factors]}
    expected = {"input": 0.507, "P": 0.085, "T": 0.242, "S": 0.328, "F": 0.692, "X": 0.969}
    for factor, target in expected.items():
        yield near(f"{name}: {factor} weight", weights[factor], target)
    gap = found.log_likelihood - fit.log_likelihood
    yield near(f"{name}: log likelihood less MaxEnt's", gap, 0, published="the models are the same")


def _show(strata: Sequence[Sequence[str]]) -> str:
    return " ≫ ".join(map(", ".join, strata))


def _count(learned: LearnResult, status: str) -> int:
    return sum(run.status == status for run in learned.runs)


def _rates(name: str, learned: LearnResult) -> Rates:
    """Each mapping's probability, averaged over the runs."""
    evaluate = partial(wugd.evaluate, case(name), framework="stochastic-ot", seed=learned.seed)
    tables = [table(evaluate(run.weights, samples=10_000).predictions) for run in learned.runs]
    return {mapping: fmean(rates[mapping] for rates in tables) for mapping in tables[0]}


def _accuracy(name: str, learned: LearnResult) -> float:
    return fmean(list(_rates(name, learned).values()), case(name).frequencies.tolist())
