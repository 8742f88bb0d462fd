"""Comparative tableaux (Prince 2002): which constraints prefer the winner to each loser."""

from collections.abc import Callable, Iterator
from itertools import groupby
from math import fsum
from typing import Literal

from wugd._core import Tableaux
from wugd.formats.writing.scored import Candidate, Scoring, candidates

Preference = Literal["W", "L", ""]


def strata(scoring: Scoring, width: int) -> list[list[int]]:
    """The constraints from the strongest down, with those of one value together."""
    values = scoring.weights or range(width, 0, -1)
    order = sorted(range(width), key=lambda k: -values[k])
    return [list(stratum) for _, stratum in groupby(order, values.__getitem__)]


def penalty(scoring: Scoring, width: int) -> Callable[[list[float]], list[float]]:
    """What sorts rows of marks from the best to the worst."""
    if weights := scoring.framework != "ot" and scoring.weights:
        return lambda marks: [fsum(n * weight for n, weight in zip(marks, weights, strict=True))]
    ranking = strata(scoring, width)
    return lambda marks: [fsum(marks[k] for k in stratum) for stratum in ranking]


def winners_and_losers(
    tableaux: Tableaux, scoring: Scoring
) -> Iterator[tuple[str, Candidate, list[Candidate]]]:
    """Each input, its winner, and its losers from the best down.

    The winner is the most frequent output in its best parse or, with no data, the best candidate.
    """
    cost = penalty(scoring, len(tableaux.constraints))
    for label, rows in candidates(tableaux):
        rows.sort(key=lambda row: cost(row.marks))
        winner = max(rows, key=lambda row: row.frequency)
        yield label, winner, [row for row in rows if row is not winner]


def preferences(winner: Candidate, loser: Candidate) -> list[Preference]:
    pairs = zip(winner.marks, loser.marks, strict=True)
    return ["W" if ours < theirs else "L" if ours > theirs else "" for ours, theirs in pairs]
