"""Tableaux as a paper shows them, with winners and fatal marks, before any markup."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate

from wugd._core import Tableaux
from wugd.formats.writing import comparative
from wugd.formats.writing.scored import Candidate, Scoring, candidates, exact

WINNER = "☞"
WRONG_LOSER = "☹"
"""An observed winner that the grammar does not choose."""
_MOST_ASTERISKS = 10


@dataclass
class Grid:
    header: list[list[str]]
    rows: list[list[str]]
    text_columns: int
    has_hands: bool = False
    """The first column holds WINNER, WRONG_LOSER or nothing."""
    unranked: set[int] = field(default_factory=set)
    """Columns that share a stratum with the column before."""


def plain(columns: Mapping[str, Sequence[str] | Sequence[float]]) -> Grid:
    def text(cell: str | float) -> str:
        return cell if isinstance(cell, str) else "" if math.isnan(cell) else exact(cell)

    cells = [list(map(text, column)) for column in columns.values()]
    # A subclass of `str` is a number that has been rounded already.
    texts = sum(type(cell) is str for column in columns.values() for cell in column[:1])
    return Grid([list(columns)], [list(row) for row in zip(*cells, strict=True)], texts)


def draw(tableaux: Tableaux, scoring: Scoring) -> Iterator[Grid]:
    names, is_ranked = tableaux.constraints, scoring.framework == "ot"
    weights = scoring.weights or range(len(names), 0, -1)
    strata = comparative.strata(scoring, len(names))
    order = [k for stratum in strata for k in stratum]
    starts = set(accumulate(map(len, strata), initial=0))
    pooled = [at for at in range(len(names)) if is_ranked and at not in starts]
    if scoring.is_comparative:
        titles = ["Input", "Winner", "Loser", *(names[k] for k in order)]
        unranked = {3 + at for at in pooled}
        yield Grid([titles], _compared(tableaux, scoring, order), 3, False, unranked)
        return
    is_maxent = scoring.framework == "maxent"
    is_observed = is_maxent and tableaux.total_frequency > 0
    scores = [*["H"] * (not is_ranked), *["p"] * is_maxent, *["Observed"] * is_observed]
    headings = [*(names[k] for k in order), *scores]
    shown = [_number(weights[k], scoring.digits, exactly=True) for k in order]
    # Most cells hold one of a few counts.
    count = cache(_asterisks if is_ranked else lambda marks: exact(marks) if marks else "")
    for label, rows in candidates(tableaux, None if is_ranked else weights, scoring.temperature):
        hidden = any(row.parse for row in rows)
        header, text_columns = [["", label, *[""] * hidden, *headings]], 2 + hidden
        cells = [list(map(count, map(row.marks.__getitem__, order))) for row in rows]
        if is_ranked:
            winners = _mark_fatal(rows, strata, cells)
        else:
            winners = _add_scores(rows, len(scores), scoring.digits, cells)
            header.append([*[""] * text_columns, *shown, *[""] * len(scores)])
        hands = _hands(rows, winners, scoring.framework)
        body = [
            [hands[position], row.output or "∅", *[row.parse] * hidden, *cells[position]]
            for position, row in enumerate(rows)
        ]
        yield Grid(header, body, text_columns, True, {text_columns + at for at in pooled})


def _compared(tableaux: Tableaux, scoring: Scoring, order: list[int]) -> list[list[str]]:
    return [
        [label, winner.label, loser.label, *map(preferences.__getitem__, order)]
        for label, winner, losers in comparative.winners_and_losers(tableaux, scoring)
        for loser in losers
        for preferences in [comparative.preferences(winner, loser)]
    ]


def _hands(rows: list[Candidate], winners: set[int], framework: str) -> list[str]:
    hands = [WINNER if position in winners else "" for position in range(len(rows))]
    observed = {row.parses for row in rows if row.frequency}
    if (
        framework != "maxent"
        and len(observed) == 1
        and winners.isdisjoint(wanted := observed.pop())
    ):
        hands[wanted[0]] = WRONG_LOSER
    return hands


def _mark_fatal(rows: list[Candidate], strata: list[list[int]], cells: list[list[str]]) -> set[int]:
    """Put `!` in each loser's cells, and give the winners. Within a stratum, marks add up."""
    alive, first = set(range(len(rows))), 0
    for stratum in strata:
        if len(alive) == 1:
            break
        totals = {at: math.fsum(map(rows[at].marks.__getitem__, stratum)) for at in alive}
        fewest = min(totals.values())
        for position in [at for at, total in totals.items() if total > fewest]:
            alive.remove(position)
            marks, allowed = rows[position].marks, fewest
            for column, k in enumerate(stratum, first):
                if marks[k] > allowed or k == stratum[-1]:
                    cells[position][column] = _asterisks(marks[k], allowed)
                    break
                allowed -= marks[k]
        first += len(stratum)
    return alive


def _asterisks(count: float, allowed: float | None = None) -> str:
    """`!` follows the first mark beyond those `allowed`."""
    if count % 1 or not 0 <= count <= _MOST_ASTERISKS:
        return exact(count) + ("" if allowed is None else "!")
    marks = "*" * int(count)
    fatal = len(marks) if allowed is None else max(int(allowed) + 1, 1)
    return marks if allowed is None else f"{marks[:fatal]}!{marks[fatal:]}"


def _add_scores(
    rows: list[Candidate], columns: int, digits: int | None, cells: list[list[str]]
) -> set[int]:
    """Add the first `columns` of harmony, probability and frequency, and give the winners."""
    for position, row in enumerate(rows):
        # An output's probability and frequency stand beside its first parse.
        is_first = position == row.parses[0]
        shares = [_number(row.probability, digits), exact(row.frequency)] if is_first else ["", ""]
        cells[position] += [_number(row.harmony, digits), *shares][:columns]
    best = max(row.harmony for row in rows)
    return {at for at, row in enumerate(rows) if math.isclose(row.harmony, best, rel_tol=1e-14)}


def _number(value: float, digits: int | None, exactly: bool = False) -> str:
    if digits is not None:
        return f"{value:z.{digits}f}"
    # The last digits of a sum are rounding error: 3 × 1.004 is 3.012.
    return exact(value) if exactly else f"{value:z.15g}"
