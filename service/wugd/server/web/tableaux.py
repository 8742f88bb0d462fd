"""Tableaux under a grammar, set out for a page and for copying."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, NamedTuple

from wugd._core import nested_tableaux
from wugd.errors import InvalidInput
from wugd.formats.writing import Scoring, comparative, drawing, markup
from wugd.frameworks import KINDS, Framework
from wugd.messages import Candidate, Prediction, Tableau, listing
from wugd.operations.grammars.tableau import TableauResult
from wugd.server.web.request import PageRequest

MAX_WORDS = 20
TOP = 12
"""Outputs for each word."""
BUDGET = 200_000
"""Candidates that a page may have generated for their marks."""
_MAX_ROWS = 100
_MAX_PARSES = 3
_MAX_COLUMNS = 9
_FRAMEWORKS = {"ot": "Optimality Theory", "hg": "Harmonic Grammar", "maxent": "MaxEnt"}


@dataclass(frozen=True)
class Evaluation:
    """A framework with a value for each constraint, which a page lets its reader change."""

    framework: Framework
    values: Mapping[str, float]
    is_comparative: bool = False

    def as_asked(self, page_request: PageRequest) -> "Evaluation":
        asked = replace(self, is_comparative=bool(page_request.text("comparative")))
        if (name := page_request.text("framework")) not in (None, self.framework.framework):
            asked = replace(asked, framework=Framework.checked({"framework": name}))
        if typed := page_request.text("values"):
            try:
                values = dict(zip(self.values, map(float, typed.split(",")), strict=True))
            except ValueError:
                names = listing(list(self.values))
                raise InvalidInput(f"give one number for each of {names}") from None
            asked = replace(asked, values=values)
        return asked

    def controls(self) -> dict[str, Any]:
        """What ranker.html needs. A framework that has only an order gets no sliders."""
        own = self.framework.framework
        names = _FRAMEWORKS | ({} if own in _FRAMEWORKS else {own: own})
        is_ordinal = {name: not (it.is_weighted or it.noise) for name, it in KINDS.items()}
        return {"frameworks": names, "is_ordinal": is_ordinal, "usual": list(self.values.items())}

    def scoring(self, constraints: Sequence[str]) -> Scoring:
        values = [self.values[name] for name in constraints]
        return Scoring(values, "hg" if self.framework.kind.is_weighted else "ot")


class Column(NamedTuple):
    name: str
    weight: str = ""
    is_unranked: bool = False
    """Whether it shares a stratum with the column before."""


@dataclass
class Row:
    output: str
    parse: str = ""
    marks: list[str] = field(default_factory=list)
    probability: float | None = None
    """It stands beside an output's first parse."""
    hand: str = ""


@dataclass
class Shown:
    input: str
    rows: list[Row]
    columns: list[Column] = field(default_factory=list)
    left_out: int = 0
    remainder: float | None = None
    idle: str = ""
    """The constraints whose columns are left out."""
    has_probabilities: bool = False
    compared: drawing.Grid | None = None
    """The comparative view, if it was asked for."""
    has_more: bool = False
    """Whether it has further candidates, which were not counted."""
    derivation: str = ""
    """The tableau of each step, as HTML."""

    def narrowed(self) -> "Shown":
        """Among many constraints, empty columns would push the telling ones off the screen."""
        if len(self.columns) > _MAX_COLUMNS:
            used = [any(marks) for marks in zip(*(row.marks for row in self.rows), strict=True)]
            pairs = list(zip(self.columns, used, strict=True))
            self.idle = listing([column.name for column, is_used in pairs if not is_used])
            self.columns, is_unranked = [], True
            for column, is_used in pairs:
                is_unranked &= column.is_unranked
                if is_used:
                    self.columns.append(column._replace(is_unranked=is_unranked))
                    is_unranked = True
            for row in self.rows:
                row.marks = list(compress(row.marks, used))
        return self

    def grid(self) -> drawing.Grid:
        """As the page shows it, for a paper."""
        if self.compared:
            return self.compared
        hidden, chance = any(row.parse for row in self.rows), self.has_probabilities
        start = 2 + hidden
        header = [["", self.input, *[""] * hidden, *(it.name for it in self.columns)]]
        header[0] += ["p"] * chance
        if any(it.weight for it in self.columns):
            header.append([*[""] * start, *(it.weight for it in self.columns), *[""] * chance])
        rows = [
            [it.hand, it.output, *[it.parse] * hidden, *it.marks]
            + ["" if it.probability is None else f"{it.probability:.3f}"] * chance
            for it in self.rows
        ]
        unranked = {start + at for at, it in enumerate(self.columns) if it.is_unranked}
        return drawing.Grid(header, rows, start, True, unranked)


def copies(shown: Iterable[Shown]) -> dict[str, str]:
    grids = [it.grid() for it in shown]
    return {format: markup.RENDERERS[format](grids) for format in ("latex", "html") if grids}


def bare(prediction: Prediction) -> Shown:
    """Without marks."""
    outcomes = sorted(prediction.candidates, key=lambda it: -it.probability)
    best = outcomes[0].probability
    rows = [
        Row(
            it.output or "∅",
            probability=it.probability,
            hand=drawing.WINNER * math.isclose(it.probability, best),
        )
        for it in outcomes
    ]
    # It comes from a subtraction, so its last digits are rounding error.
    remainder = round(prediction.remainder or 0, 12)
    return Shown(prediction.input, rows, remainder=remainder, has_probabilities=True)


def shortlisted(
    constraints: list[str], tableau: Tableau, prediction: Prediction, evaluation: Evaluation
) -> Shown:
    """The likeliest outputs and then the best of the losers, each in its best parses."""
    cost = comparative.penalty(evaluation.scoring(constraints), len(constraints))
    likely = sorted(prediction.candidates, key=lambda it: -it.probability)
    parses: dict[str, list[Candidate]] = {it.output: [] for it in likely if it.probability}
    for candidate in sorted(tableau.candidates, key=lambda it: cost(it.violations)):
        if candidate.output in parses or len(parses) < TOP:
            parses.setdefault(candidate.output, []).append(candidate)
    listed = [it for own in parses.values() for it in own[:_MAX_PARSES]]
    shown = scored(
        constraints, Tableau(input=tableau.input, candidates=listed), prediction, evaluation
    )
    shown.left_out = len(tableau.candidates) - len(shown.rows)
    return shown.narrowed()


def scored(
    constraints: list[str], tableau: Tableau, prediction: Prediction, evaluation: Evaluation
) -> Shown:
    """All its candidates in their own order, with the constraints from the strongest down."""
    shown, kind = bare(prediction), evaluation.framework.kind
    packed, scoring = nested_tableaux(constraints, [tableau]), evaluation.scoring(constraints)
    (grid,) = drawing.draw(packed, scoring)
    if evaluation.is_comparative:
        (shown.compared,) = drawing.draw(packed, replace(scoring, is_comparative=True))
    first = grid.text_columns
    # The weighted sum is a candidate's harmony only where weights count as they are.
    has_harmony = kind.is_weighted and kind.link == "identity"
    end = first + len(constraints) + has_harmony
    under = grid.header[1] if kind.is_weighted else [""] * end
    shown.columns = [
        Column(grid.header[0][k], _rounded(under[k]), k in grid.unranked) for k in range(first, end)
    ]
    shown.has_probabilities = kind.decision == "odds" or any(
        0 < (row.probability or 0) < 1 for row in shown.rows
    )
    outcomes, seen, shown.rows = {row.output: row for row in shown.rows}, set(), []
    for hand, output, *cells in grid.rows:
        row = Row(output) if output in seen else outcomes.get(output, Row(output, probability=0))
        seen.add(output)
        row.parse, row.marks = "".join(cells[: first - 2]), cells[first - 2 : end - 2]
        if has_harmony:
            row.marks[-1] = _rounded(row.marks[-1])
        if row.probability:
            # Where the ranking varies, no mark of a candidate that sometimes wins is fatal.
            row.marks = [marks.replace("!", "") for marks in row.marks]
        elif hand == drawing.WRONG_LOSER:
            row.hand = hand
        shown.rows.append(row)
    return shown


def _rounded(number: str) -> str:
    """To two decimals, or to two digits where those would hide it."""
    if not number:
        return ""
    value = float(number)
    return f"{value:z.2f}" if value == 0 or abs(value) >= 0.1 else f"{value:.2g}"


def unweighted(found: TableauResult) -> Shown:
    (tableau,) = found.contenders or found.tableaux
    rows = [
        Row(it.output or "∅", it.parse or "", [f"{n:g}" if n else "" for n in it.violations])
        for it in tableau.candidates[:_MAX_ROWS]
    ]
    columns = list(map(Column, found.constraints))
    left_out, has_more = len(tableau.candidates) - len(rows), bool(found.contenders)
    return Shown(tableau.input, rows, columns, left_out, has_more=has_more).narrowed()
