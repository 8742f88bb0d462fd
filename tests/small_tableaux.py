"""Tableaux written out in a line, random ones, and slow, plain answers about them."""

from itertools import permutations, product

import numpy as np
from scipy.optimize import linprog
from wugd import Tableaux
from wugd._core import nested_tableaux
from wugd.messages import Candidate, Tableau


def messages(marks, frequencies=None):
    """Inputs i0, i1, … with candidates a, b, …. By default the first candidate is the winner."""
    return [
        Tableau(
            input=f"i{i}",
            candidates=[
                Candidate(
                    output=label(j),
                    violations=list(map(float, row)),
                    frequency=float(frequencies[i][j] if frequencies is not None else j == 0),
                )
                for j, row in enumerate(rows)
            ],
        )
        for i, rows in enumerate(marks)
    ]


def make(marks, frequencies=None, names=None):
    names = names or [f"C{k}" for k in range(len(marks[0][0]))]
    return nested_tableaux(names, messages(marks, frequencies))


def with_columns(tableaux, **columns):
    return Tableaux(tableaux.columns() | columns)


def label(position):
    return chr(ord("a") + position) if position < 26 else f"c{position}"


def random_marks(seed, inputs=3, candidates=4, constraints=4, values=(0, 0, 0, 1, 1, 2)):
    return np.random.default_rng(seed).choice(values, (inputs, candidates, constraints)).tolist()


def probabilities(result):
    return [c.probability for prediction in result.predictions for c in prediction.candidates]


def optimal(rows, order):
    """The candidates that are best under a total ranking."""
    profiles = [[row[k] for k in order] for row in rows]
    return [j for j, profile in enumerate(profiles) if profile == min(profiles)]


def rankings(count, a_priori=()):
    orders = permutations(range(count))
    return [o for o in orders if all(o.index(high) < o.index(low) for high, low in a_priori)]


def ot_languages(marks, a_priori=()):
    """Each language's share of all rankings, with ties shared out."""
    count, volumes = len(marks[0][0]), {}
    for order in rankings(count, a_priori):
        languages = list(product(*(optimal(rows, order) for rows in marks)))
        for language in languages:
            volumes[language] = volumes.get(language, 0) + 1 / len(languages)
    return {language: volume / len(rankings(count)) for language, volume in volumes.items()}


def lightest_total(margins):
    """The least sum of weights ≥ 1 that makes every margin ≥ 1, by SciPy, or None."""
    margins = np.array(margins, dtype=float)
    margins = margins[margins.any(axis=1)]
    found = linprog(np.ones(margins.shape[1]), -margins, -np.ones(len(margins)), bounds=(1, None))
    return found.fun if found.success else None


def margins_of(marks, language):
    pairs = zip(marks, language, strict=True)
    return [np.subtract(row, rows[winner]) for rows, winner in pairs for row in rows]
