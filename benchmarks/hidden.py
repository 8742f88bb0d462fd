"""Batch MaxEnt with hidden structure beside vectorised SciPy, each on one core.

The languages are the winners of random rankings of Tesar and Smolensky's constraints: 62 inputs
with 15,344 parses. Both learners start from weights of 1, under a prior of σ = 10. An oracle stops
SciPy within 1e-8 of the best objective that it can reach.
"""

import os

os.environ["RAYON_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from functools import partial

import numpy as np
import wugd
from scipy.optimize import OptimizeResult, minimize
from wugd.formats import WordList
from wugd.grammar import Corpus
from wugd.studies.metrical_stress import INPUTS

from benchmarks.timing import best_seconds, duration, print_header, print_row

SIGMA = 10.0
LANGUAGES = 8
GRAMMAR = wugd.load_grammar("metrical-stress")


def language(seed: int) -> list[str]:
    ranks = np.random.default_rng(seed).permutation(len(GRAMMAR.constraints))
    model = wugd.Model(GRAMMAR, dict(zip(GRAMMAR.constraints, 10.0 ** (ranks + 1), strict=True)))
    return [p.candidates[0].output for p in wugd.predict(model, INPUTS, top=1).predictions]


class Scipy:
    """One dense matrix, with all parses and then the observed ones, summed by `reduceat`."""

    def __init__(self, tableaux: wugd.Tableaux) -> None:
        columns = tableaux.columns()
        parses = np.array(columns["parses_per_output"])
        per_input = np.add.reduceat(parses, np.cumsum([0, *columns["outputs_per_input"][:-1]]))
        is_heard = tableaux.frequencies > 0
        marks = np.vstack([tableaux.violations, tableaux.violations[np.repeat(is_heard, parses)]])
        self.marks = np.asfortranarray(marks)
        self.sizes = np.concatenate([per_input, parses[is_heard]])
        self.starts = np.cumsum([0, *self.sizes[:-1]])
        self.signs = np.repeat([1.0, -1.0], len(per_input))

    def objective(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        penalties = self.marks @ weights
        least = np.minimum.reduceat(penalties, self.starts)
        odds = np.exp(np.repeat(least, self.sizes) - penalties)
        totals = np.add.reduceat(odds, self.starts)
        expected = (odds * np.repeat(self.signs / totals, self.sizes)) @ self.marks
        loss = self.signs @ (np.log(totals) - least) + weights @ weights / (2 * SIGMA**2)
        return loss, weights / SIGMA**2 - expected

    def fit(self, target: float = -np.inf) -> float:
        def stop(intermediate_result: OptimizeResult) -> None:
            if intermediate_result.fun <= target:
                raise StopIteration

        width = self.marks.shape[1]
        options = {"ftol": 1e-15, "gtol": 1e-10, "maxcor": 20}
        bounds = [(0, None)] * width
        settings = {"jac": True, "bounds": bounds, "callback": stop, "options": options}
        return minimize(self.objective, np.ones(width), method="L-BFGS-B", **settings).fun


print_header("Language", "SciPy's objective", "wugd's", "SciPy", "wugd", "Ratio")
totals = np.zeros(2)
for seed in range(LANGUAGES):
    words = WordList("language", [], INPUTS, language(seed), [1.0] * len(INPUTS))
    tableaux = Corpus(GRAMMAR, words).tableaux()
    peer, ours = Scipy(tableaux), partial(wugd.fit, tableaux, sigma=SIGMA, start=1)
    best = peer.fit()
    seconds = np.array([best_seconds(partial(peer.fit, best * (1 + 1e-8))), best_seconds(ours)])
    totals += seconds
    objectives = f"{best:.6f}", f"{ours().objective:.6f}"
    print_row([seed, *objectives, *map(duration, seconds), f"{seconds[0] / seconds[1]:.1f}×"])
print_row(["All", "", "", *map(duration, totals), f"{totals[0] / totals[1]:.1f}×"])
