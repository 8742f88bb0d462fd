"""Monte Carlo refits and leave-one-out, beside a loop of tuned SciPy fits timed on a sample."""

import os
from collections.abc import Callable
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import wugd
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from benchmarks.baseline import SIGMA, ScipyFit, Workload, make_workload
from benchmarks.timing import duration, print_header, print_row

REFITS, SAMPLE = 10_000, 25
# The lexicon's weights that the recorded simulations of the wug test started from.
WEIGHTS = np.array([5.39, 1.69, 1.46, 3.00, 4.04, 2.45, 1.08, 0.91, 1.73, 2.42]) / 1.5


def hungarian() -> tuple[Workload, Workload]:
    """The wug test and the lexicon or, without the data, stand-ins with as many profiles."""
    if folder := os.environ.get("WUGD_TEST_DATA"):
        wugs = wugd.read_tableaux(Path(folder) / "hungarian/connormayer__sample_hu_wug.txt")
        words = wugd.read_words(Path(folder) / "hungarian/kuzum99__Hungarian.txt", [["nak", "nek"]])
        stems = wugd.tableau("hungarian", words.inputs)
        counts = np.column_stack(list(words.counts.values()))
        return (
            Workload(wugs.violations.reshape(-1, 2, 10), wugs.frequencies.reshape(-1, 2)),
            Workload(stems.violations.reshape(-1, 2, 13), counts / counts.sum(1, keepdims=True)),
        )
    rng, made = np.random.default_rng(0), []
    for inputs, profiles, width in (1703, 60, 10), (8915, 144, 13):
        marks = make_workload(profiles, 2, width).violations[rng.integers(profiles, size=inputs)]
        made.append(Workload(marks, rng.multinomial(1, softmax(-marks.sum(2), axis=1))))
    return made[0], made[1]


def as_tableaux(work: Workload) -> wugd.Tableaux:
    return wugd.tableaux_from_arrays(work.violations, work.frequencies)


def merged(work: Workload) -> Workload:
    profiles, owners = np.unique(work.violations, axis=0, return_inverse=True)
    counts = np.zeros((len(profiles), 2))
    np.add.at(counts, owners, work.frequencies)
    return Workload(profiles, counts)


def scipy_seconds(work: Workload, typical: np.ndarray, samples: list[np.ndarray]) -> float:
    """For one fit: with its matrix ready, a warm start, and an oracle to stop it within 1e-8."""
    fit, seconds = ScipyFit(work, dense=True), []
    fit.count(typical)
    fit.run()
    fit.start = fit.weights
    for frequencies in samples:
        fit.count(frequencies)
        target, runs = fit.run() * (1 + 1e-8), []
        for _ in range(3):
            start = process_time()
            fit.run(target)
            runs.append(process_time() - start)
        seconds.append(min(runs))
    return float(np.mean(seconds))


def compare(name: str, fits: int, peers: list[float], ours: Callable[[], object]) -> None:
    runs = []
    for _ in range(4):
        start, used = perf_counter(), process_time()
        ours()
        runs.append((perf_counter() - start, process_time() - used))
    elapsed, cpu = np.min(runs, axis=0)
    ratios = [cell for it in peers for cell in (duration(fits * it), f"{fits * it / cpu:.0f}×")]
    print_row([name, duration(cpu), duration(elapsed), *ratios])


def main() -> None:
    (wugs, lexicon), rng = hungarian(), np.random.default_rng(0)

    def simulated(work: Workload) -> float:
        chances, tokens = softmax(-work.violations @ WEIGHTS, axis=1), work.frequencies.sum(1)
        samples = [rng.multinomial(tokens.astype(int), chances) for _ in range(SAMPLE)]
        return scipy_seconds(work, tokens[:, None] * chances, samples)

    def left_out(work: Workload) -> float:
        tokens = work.frequencies.sum(1, keepdims=True)
        rows = rng.choice(len(tokens), SAMPLE, p=tokens.ravel() / tokens.sum())
        kept = [1 - (np.arange(len(tokens)) == row)[:, None] / tokens for row in rows]
        return scipy_seconds(
            work, work.frequencies, [work.frequencies * np.maximum(it, 0) for it in kept]
        )

    with threadpool_limits(1):
        refit = [simulated(wugs), simulated(merged(wugs))]
        fold = [left_out(lexicon), left_out(merged(lexicon))]
    print_header("Task", "wugd", "Elapsed", "SciPy loop", "Ratio", "Merged by hand", "Ratio")
    trials, stems = as_tableaux(wugs), as_tableaux(lexicon)
    compare(
        f"{REFITS:,} Monte Carlo refits",
        REFITS,
        refit,
        lambda: wugd.monte_carlo(trials, WEIGHTS, replicates=REFITS, sigma=SIGMA),
    )
    compare(
        f"Leave-one-out, {len(stems):,} stems",
        len(stems),
        fold,
        lambda: wugd.cross_validate(stems, leave_one_out=True, sigma=SIGMA),
    )


if __name__ == "__main__":
    main()
