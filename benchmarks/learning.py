"""Online learning beside Praat: the same tableaux, data and settings, in trials per CPU second."""

from collections.abc import Callable, Iterator
from statistics import geometric_mean
from time import process_time

import wugd
from parselmouth.praat import call, run
from wugd.messages import Candidate, Tableau

from benchmarks import praat
from benchmarks.baseline import make_workload
from benchmarks.timing import print_header, print_row

STAGES = [1, 0.1, 0.01, 0.001]
# Each framework's noise, and where its values start.
FRAMEWORKS = {"stochastic-ot": (2.0, 100.0), "noisy-hg": (2.0, 10.0), "maxent": (0.0, 10.0)}


def observed(tableaux: list[Tableau], frequencies: list[float]) -> list[Tableau]:
    candidates = [candidate for tableau in tableaux for candidate in tableau.candidates]
    for candidate, frequency in zip(candidates, frequencies, strict=True):
        candidate.frequency = float(frequency)
    return tableaux


def metrical_language() -> list[Tableau]:
    """The overt forms of one ranking."""
    tableaux = praat.tableaux(praat.metrics())
    ranking = [3, 10, 11, 2, 7, 9, 0, 1, 4, 5, 6, 8]
    for tableau in tableaux:
        winner = min(tableau.candidates, key=lambda c: [c.violations[k] for k in ranking])
        for candidate in tableau.candidates:
            candidate.frequency = float(candidate.output == winner.output)
    return tableaux


def grammars() -> Iterator[tuple[str, list[Tableau], int]]:
    """Each with as many trials as Praat runs in about half a second."""
    place = praat.tableaux(call("Create place assimilation grammar"))
    yield "Place assimilation", observed(place, [20, 80, 100, 0]), 1_000_000
    wolof = call("Create tongue-root grammar", "Nine", "Wolof")
    yield "Tongue root", observed(praat.tableaux(wolof), praat.rates(wolof, 1000, 2.0)), 400_000
    yield "Metrics, hidden structure", metrical_language(), 16_000
    workload = make_workload(2000, 50, 40)
    tableaux = [
        Tableau(
            input=f"in{i}",
            candidates=[Candidate(output=f"c{j}", violations=row) for j, row in enumerate(rows)],
        )
        for i, rows in enumerate(workload.violations.tolist())
    ]
    yield "2000×50×40", observed(tableaux, workload.frequencies.ravel().tolist()), 16_000


def rate(trials: int, learn: Callable[[], object]) -> float:
    def seconds() -> float:
        start = process_time()
        learn()
        return process_time() - start

    return trials / min(seconds() for _ in range(2))


def praat_rate(tableaux: list[Tableau], framework: str, trials: int) -> float:
    noise, start = FRAMEWORKS[framework]
    count = len(tableaux[0].candidates[0].violations)
    grammar = praat.grammar(tableaux, [start] * count, framework)
    settings = [
        noise,
        "Symmetric all",
        STAGES[0],
        trials // len(STAGES),
        0.1,
        len(STAGES),
        0.1,
        0,
        1,
    ]
    if tableaux[0].candidates[0].parse:
        data, command = praat.overt_forms(tableaux), ["Learn from partial outputs", 1, *settings, 0]
    else:
        data, command = praat.pairs(tableaux), ["Learn", *settings]

    def learn() -> None:
        call(grammar, "Reset all rankings", start)
        call([grammar, data], *command)

    return rate(trials, learn)


def wugd_rate(data: wugd.Tableaux, framework: str, trials: int, parsing: str) -> float:
    """The whole call, with the laying out of the tableaux."""
    noise, start = FRAMEWORKS[framework]
    settings = {"noise": noise, "initial": start, "plasticity": STAGES, "plasticity_noise": 0.1}
    settings |= {"trials": trials, "parsing": parsing, "allow_negative": True, "predictions": False}
    return rate(trials, lambda: wugd.learn(data, framework, "gla", **settings))


def main() -> None:
    run("random_initializeWithSeedUnsafelyButPredictably(7)")
    print_header("Grammar", "Framework", "Praat", "wugd", "Ratio")
    ratios = []
    for name, tableaux, trials in grammars():
        data = praat.for_wugd(tableaux)
        for framework in FRAMEWORKS:
            theirs = praat_rate(tableaux, framework, trials)
            for parsing in ["robust", "expected"] if "hidden" in name else ["robust"]:
                ours = wugd_rate(data, framework, max(4 * trials, 400_000), parsing)
                label = f"{framework}, {parsing} parsing" if "hidden" in name else framework
                print_row([name, label, f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:.1f}×"])
                ratios += [ours / theirs] if parsing == "robust" else []
    print(f"\nGeometric mean, expected parsing aside: {geometric_mean(ratios):.1f}×")


if __name__ == "__main__":
    main()
