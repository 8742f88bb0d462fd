"""Tableaux as a paper shows them, with winners and fatal marks, before any markup."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby

from wugd._core import Tableaux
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
    texts = sum(isinstance(cell, str) for column in columns.values() for cell in column[:1])
    return Grid([list(columns)], [list(row) for row in zip(*cells, strict=True)], texts)


def draw(tableaux: Tableaux, scoring: Scoring) -> Iterator[Grid]:
    names, is_ranked = tableaux.constraints, scoring.framework == "ot"
    weights = scoring.weights or range(len(names), 0, -1)
    order = sorted(range(len(names)), key=lambda k: -weights[k])
    strata = [list(stratum) for _, stratum in groupby(order, weights.__getitem__)]
    is_observed = tableaux.total_frequency > 0
    for label, rows in candidates(tableaux, None if is_ranked else weights, scoring.temperature):
        hidden = any(row.parse for row in rows)
        header = [["", label, *[""] * hidden, *(names[k] for k in order)]]
        text_columns, unranked = 2 + hidden, set()
        if is_ranked:
            winners, cells = _ranked(rows, strata)
            starts = set(accumulate(map(len, strata), initial=0))
            unranked = {text_columns + at for at in range(len(names)) if at not in starts}
        else:
            winners, headings, cells = _weighted(rows, order, scoring, is_observed)
            shown = (_number(weights[k], scoring.digits, exactly=True) for k in order)
            header.append([*[""] * text_columns, *shown, *[""] * len(headings)])
            header[0] += headings
        hands = _hands(rows, winners, scoring.framework)
        body = [
            [hands[position], row.output or "∅", *[row.parse] * hidden, *cells[position]]
            for position, row in enumerate(rows)
        ]
        yield Grid(header, body, text_columns, True, unranked)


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


def _ranked(rows: list[Candidate], strata: list[list[int]]) -> tuple[set[int], list[list[str]]]:
    """The winners and the cells. Within a stratum, marks add up."""
    alive = set(range(len(rows)))
    cells: list[list[str]] = [[] for _ in rows]
    for stratum in strata:
        totals = [math.fsum(row.marks[k] for k in stratum) for row in rows]
        fewest = min(totals[position] for position in alive)
        for position, row in enumerate(rows):
            loses = position in alive and totals[position] > fewest
            allowed = fewest if loses else math.inf
            for k in stratum:
                is_fatal = allowed < math.inf and (row.marks[k] > allowed or k == stratum[-1])
                cells[position].append(_asterisks(row.marks[k], allowed if is_fatal else None))
                allowed = math.inf if is_fatal else allowed - row.marks[k]
            if loses:
                alive.remove(position)
    return alive, cells


def _asterisks(count: float, allowed: float | None) -> str:
    """`!` follows the first mark beyond those `allowed`."""
    if count % 1 or not 0 <= count <= _MOST_ASTERISKS:
        return exact(count) + ("" if allowed is None else "!")
    marks = "*" * int(count)
    fatal = len(marks) if allowed is None else max(int(allowed) + 1, 1)
    return marks if allowed is None else f"{marks[:fatal]}!{marks[fatal:]}"


def _weighted(
    rows: list[Candidate], order: list[int], scoring: Scoring, is_observed: bool
) -> tuple[set[int], list[str], list[list[str]]]:
    """The winners, the headings of the columns after the marks, and the cells."""
    best = max(row.harmony for row in rows)
    winners = {at for at, row in enumerate(rows) if math.isclose(row.harmony, best, rel_tol=1e-14)}
    is_maxent = scoring.framework == "maxent"
    headings = ["H", *["p"] * is_maxent, *["Observed"] * (is_maxent and is_observed)]
    cells = []
    for position, row in enumerate(rows):
        # An output's probability and frequency stand beside its first parse.
        of_output = [_number(row.probability, scoring.digits), exact(row.frequency)]
        scores = [
            _number(row.harmony, scoring.digits),
            *(of_output if position == row.parses[0] else ["", ""]),
        ]
        marks = (exact(row.marks[k]) if row.marks[k] else "" for k in order)
        cells.append([*marks, *scores[: len(headings)]])
    return winners, headings, cells


def _number(value: float, digits: int | None, exactly: bool = False) -> str:
    if digits is not None:
        return f"{value:z.{digits}f}"
    # The last digits of a sum are rounding error: 3 × 1.004 is 3.012.
    return exact(value) if exactly else f"{value:z.15g}"
