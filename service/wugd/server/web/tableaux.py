"""Tableaux with their probabilities, set out for a page."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import compress

from wugd._core import nested_tableaux
from wugd.formats.writing import Scoring, drawing
from wugd.frameworks import Kind
from wugd.messages import Candidate, Prediction, Tableau, listing
from wugd.operations.grammars.tableau import TableauResult

MAX_WORDS = 20
TOP = 12
"""Outputs for each word."""
BUDGET = 20_000
"""Candidates that a page may have generated for their marks."""
_MAX_ROWS = 100
_MAX_PARSES = 3
_MAX_COLUMNS = 9


@dataclass
class Row:
    output: str
    parse: str = ""
    marks: list[str] = field(default_factory=list)
    probability: float | None = None
    """It stands beside an output's first parse."""
    wins: bool = False


@dataclass
class Shown:
    input: str
    rows: list[Row]
    columns: list[tuple[str, str]] = field(default_factory=list)
    """Each with any weight."""
    left_out: int = 0
    remainder: float | None = None
    idle: str = ""
    """The constraints whose columns are left out."""

    def narrowed(self) -> "Shown":
        """Among many constraints, empty columns would push the telling ones off the screen."""
        if len(self.columns) > _MAX_COLUMNS:
            used = [any(marks) for marks in zip(*(row.marks for row in self.rows), strict=True)]
            pairs = zip(self.columns, used, strict=True)
            self.idle = listing([name for (name, _), is_used in pairs if not is_used])
            self.columns = list(compress(self.columns, used))
            for row in self.rows:
                row.marks = list(compress(row.marks, used))
        return self


def bare(prediction: Prediction) -> Shown:
    """Without marks."""
    outcomes = sorted(prediction.candidates, key=lambda it: -it.probability)
    best = outcomes[0].probability
    rows = [
        Row(it.output or "∅", probability=it.probability, wins=it.probability == best)
        for it in outcomes
    ]
    # It comes from a subtraction, so its last digits are rounding error.
    return Shown(prediction.input, rows, remainder=round(prediction.remainder or 0, 12))


def scored(
    found: TableauResult, predictions: list[Prediction], weights: Mapping[str, float], kind: Kind
) -> Iterator[Shown]:
    """The likeliest outputs in their best parses, with the constraints from the strongest down."""
    values = [weights[name] for name in found.constraints]
    scoring = Scoring(values, "hg" if kind.is_weighted else "ot", digits=2)
    strongest = sorted(range(len(values)), key=lambda k: -values[k])

    def best_first(candidate: Candidate) -> list[float]:
        marks = candidate.violations
        if kind.is_weighted:
            return [sum(count * weight for count, weight in zip(marks, values, strict=True))]
        return [marks[k] for k in strongest]

    for tableau, prediction in zip(found.tableaux, predictions, strict=True):
        shown = bare(prediction)
        parses: dict[str, list[Candidate]] = {row.output: [] for row in shown.rows}
        for candidate in sorted(tableau.candidates, key=best_first):
            parses.get(candidate.output or "∅", []).append(candidate)
        listed = [it for own in parses.values() for it in own[:_MAX_PARSES]]
        short = Tableau(input=tableau.input, candidates=listed)
        (grid,) = drawing.draw(nested_tableaux(found.constraints, [short]), scoring)
        first = grid.text_columns
        # The weighted sum is a candidate's harmony only where weights count as they are.
        last = -1 if kind.is_weighted and kind.link != "identity" else None
        under = grid.header[1] if kind.is_weighted else [""] * len(grid.header[0])
        shown.columns = list(zip(grid.header[0], under, strict=True))[first:last]
        firsts, shown.rows = {row.output: row for row in shown.rows}, []
        for cells in grid.rows:
            row = firsts.pop(cells[1], None) or Row(cells[1])
            row.parse, row.marks = "".join(cells[2:first]), cells[first:last]
            if row.probability:
                # Where the ranking varies, no mark of a candidate that sometimes wins is fatal.
                row.marks = [marks.replace("!", "") for marks in row.marks]
            shown.rows.append(row)
        shown.left_out = len(tableau.candidates) - len(shown.rows)
        yield shown.narrowed()


def unweighted(found: TableauResult) -> Iterator[Shown]:
    for tableau in found.tableaux:
        rows = [
            Row(it.output or "∅", it.parse or "", [f"{n:g}" if n else "" for n in it.violations])
            for it in tableau.candidates[:_MAX_ROWS]
        ]
        columns = [(name, "") for name in found.constraints]
        yield Shown(tableau.input, rows, columns, len(tableau.candidates) - len(rows)).narrowed()
