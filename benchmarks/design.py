"""Wug words, power and adaptive items for the Hungarian test, in CPU time over all threads."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from time import process_time

import wugd
from wugd.experiments.adaptive import Adviser
from wugd.experiments.words import WugDesign, WugMaker

from benchmarks.timing import duration, print_header, print_row

TRIALS = 1703
# Grammar W, fitted to the published test.
W = {"Back": 3.58, "LowLocal": 1.05, "NonhighLocal": 0.95, "FrontLocal": 2.22, "DoubleFront": 1.94}
W |= {"Bilabial": 1.04, "CoronalSonorant": 0.43, "Sibilant": 0.37, "Cluster": 0.69, "LongI": 0.8}


def cpu(work: Callable[[], object], repeats: int) -> str:
    def once() -> float:
        start = process_time()
        work()
        return process_time() - start

    return duration(min(once() for _ in range(repeats)))


def main() -> None:
    model, design = wugd.load_model("hungarian"), WugDesign(bundled="hungarian")
    maker, numbers = WugMaker(model.grammar, design), count()
    pool = [wug.word for number in range(131) for wug in maker.batch(0, number)]
    adviser, answers = Adviser([model], pool), [(word, f"{word}nek") for word in pool]
    speakers = replace(model, weights={**model.weights, **W})

    print_header("Task", "CPU")
    for task, work, repeats in [
        ("Compiling the design", lambda: WugMaker(model.grammar, design), 5),
        ("A batch of 13 words", lambda: maker.batch(1, next(numbers)), 200),
        (f"The next item, after {TRIALS:,} answers", lambda: adviser.next(answers), 50),
        ("Power for one constraint", lambda: wugd.power(speakers, "Sibilant", design=design), 3),
    ]:
        print_row([task, cpu(work, repeats)])

    print()
    print_header("Aim", "Random trials", "Error", "Adaptive trials for that error", "Share")
    rival = replace(speakers, weights={**speakers.weights, "Sibilant": 0})
    for aim, asked, settings in [
        ("Weights; speakers have Grammar W", model, {"truth": W, "trials": TRIALS}),
        ("Weights; speakers drawn from the prior", model, {"trials": TRIALS}),
        ("Whether W has Sibilant", speakers, {"rivals": rival, "trials": TRIALS, "runs": 400}),
    ]:
        it = wugd.rehearse(asked, design=design, **settings)
        print_row([aim, f"{it.trials:,}", f"{it.error:.3f}", it.adaptive_trials, f"{it.share:.0%}"])


if __name__ == "__main__":
    main()
