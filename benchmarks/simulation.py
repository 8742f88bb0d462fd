"""Learnability of a stress language beside NumPy, in trials per CPU second on one core."""

import os

os.environ["RAYON_NUM_THREADS"] = "1"

from collections.abc import Callable
from time import process_time

import numpy as np
import wugd
from threadpoolctl import threadpool_limits
from wugd.operations import Context
from wugd.operations.inputs.data import WithData
from wugd.studies.stress_bias import LEARNER, LENGTHS, Footing, data

from benchmarks.timing import duration, print_header, print_row

TRIALS, RATE = LEARNER["trials"], LEARNER["plasticity"]
WORDS = [Footing("trochee", "left", True).word(length) for length in LENGTHS]


class Arrays:
    """The same tableaux as dense arrays, by length."""

    def __init__(self, base: float) -> None:
        words = WithData.checked({"data": data(WORDS, base), "grammar": "ngram-stress"})
        tableaux, _ = words.load(Context())
        cuts = np.cumsum(tableaux.columns()["outputs_per_input"])[:-1]
        frequencies = np.split(tableaux.frequencies, cuts)
        self.marks = np.split(tableaux.violations, cuts)
        self.heard = [int(own.argmax()) for own in frequencies]
        self.odds = np.array([own.sum() for own in frequencies]) / tableaux.total_frequency

    def odds_of_rows(self, weights: np.ndarray, length: int) -> np.ndarray:
        penalties = weights @ self.marks[length].T
        return np.exp(penalties.min(-1, keepdims=True) - penalties)

    def sse(self, weights: np.ndarray) -> float:
        """The mean over the rows of `weights`."""
        total = 0.0
        for length, heard in enumerate(self.heard):
            errors = self.odds_of_rows(weights, length)
            errors /= errors.sum(1, keepdims=True)
            errors[:, heard] -= 1
            total += (errors**2).sum(1).mean()
        return total


def one_at_a_time(arrays: Arrays, runs: int) -> float:
    """As the algorithm is described: a loop over trials, with NumPy for each tableau."""
    random, learned = np.random.default_rng(0), np.zeros((runs, arrays.marks[0].shape[1]))
    for weights in learned:
        lengths = random.choice(len(arrays.odds), TRIALS, p=arrays.odds)
        for length, lot in zip(lengths.tolist(), random.random(TRIALS).tolist(), strict=True):
            marks, heard = arrays.marks[length], arrays.heard[length]
            if len(marks) > 1:
                totals = arrays.odds_of_rows(weights, length).cumsum()
                if (produced := totals.searchsorted(lot * totals[-1])) != heard:
                    weights += RATE * (marks[produced] - marks[heard])
    return arrays.sse(learned)


def all_at_once(arrays: Arrays, runs: int) -> float:
    """Every learner takes each trial together, grouped by the length that it hears."""
    random, weights = np.random.default_rng(0), np.zeros((runs, arrays.marks[0].shape[1]))
    bounds = arrays.odds.cumsum()[:-1]
    for _ in range(TRIALS):
        lengths = bounds.searchsorted(random.random(runs))
        for length in np.flatnonzero(np.bincount(lengths)[1:]) + 1:
            who, marks = np.flatnonzero(lengths == length), arrays.marks[length]
            totals = arrays.odds_of_rows(weights[who], length).cumsum(1)
            produced = (totals < random.random((len(who), 1)) * totals[:, -1:]).sum(1)
            weights[who] += RATE * (marks[produced] - marks[arrays.heard[length]])
    return arrays.sse(weights)


def with_wugd(base: float, runs: int) -> float:
    """The whole call, with the generating of the candidates."""
    language = {"trochees": data(WORDS, base)}
    result = wugd.learnability(language, "ngram-stress", runs=runs, checkpoints=1, **LEARNER)
    return result.languages[0].sse.mean


def timed(work: Callable[..., float], *arguments: object) -> tuple[float, float]:
    """The least CPU time of two calls, and what they give."""
    seconds = []
    for _ in range(2):
        start = process_time()
        found = work(*arguments)
        seconds.append(process_time() - start)
    return min(seconds), found


def main() -> None:
    print_header("Frequencies", "Program", "Runs", "Time", "Trials/s", "SSE", "wugd is faster by")
    for base in 4, 2:
        arrays, ours = Arrays(base), None
        for name, work, given, runs in [
            ("wugd", with_wugd, base, 200),
            ("NumPy, one learner at a time", one_at_a_time, arrays, 10),
            ("NumPy, all learners at once", all_at_once, arrays, 200),
        ]:
            seconds, sse = timed(work, given, runs)
            rate = runs * TRIALS / seconds
            ours = ours or rate
            figures = duration(seconds), f"{rate:,.0f}", f"{sse:.3f}", f"{ours / rate:.0f}×"
            print_row([f"{base}^−length", name, runs, *figures])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
