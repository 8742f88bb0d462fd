"""Tableaux row by row, with their harmonies and probabilities."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from wugd._core import MaxEnt, Tableaux
from wugd.errors import InvalidInput
from wugd.formats.praat import OtGrammar
from wugd.frameworks import Basic


@dataclass(frozen=True)
class Scoring:
    """The grammar under which tableaux are shown."""

    weights: Sequence[float] | None = None
    """For OT, ranking values. Without them, the constraints are ranked from left to right."""
    framework: Basic = "ot"
    temperature: float = 1.0
    digits: int | None = None
    """Decimals in typeset numbers; by default, all."""
    praat: OtGrammar | None = None
    """The same grammar in its own framework, which Praat can hold. It may leave out its values."""
    is_comparative: bool = False
    """Whether typeset tableaux have W and L in place of marks."""


class Candidate(NamedTuple):
    output: str
    parse: str
    parses: range
    """The positions, in its tableau, of the candidates that share its output."""
    frequency: float
    multiplicity: float
    marks: list[float]
    harmony: float
    probability: float
    """Of its output."""

    @property
    def label(self) -> str:
        """Hidden structure follows its output, in angle brackets."""
        is_ambiguous = self.parse and len(self.parses) > 1
        return (self.output or "∅") + f" ⟨{self.parse}⟩" * bool(is_ambiguous)


def candidates(
    tableaux: Tableaux, weights: Sequence[float] | None = None, temperature: float = 1.0
) -> Iterator[tuple[str, list[Candidate]]]:
    """Each input with its candidates. Without weights, harmonies and probabilities are 0."""
    lists, width = tableaux.columns(), len(tableaux.constraints)
    probabilities = [0.0] * len(lists["outputs"])
    if weights is not None:
        predictions = MaxEnt(weights, temperature).evaluate(tableaux, None)
        probabilities = predictions.table(False)["probability"]
    outputs = zip(
        lists["outputs"],
        lists["parses_per_output"],
        lists["frequencies"],
        probabilities,
        strict=True,
    )
    parses = zip(lists["parses"], lists["multiplicities"], lists["marks_per_parse"], strict=True)
    marks = zip(lists["mark_constraints"], lists["mark_counts"], strict=True)
    for label, output_count in zip(lists["inputs"], lists["outputs_per_input"], strict=True):
        rows: list[Candidate] = []
        for output, parse_count, frequency, probability in islice(outputs, output_count):
            alike = range(len(rows), len(rows) + parse_count)
            for parse, multiplicity, mark_count in islice(parses, parse_count):
                row, harmony = [0.0] * width, 0.0
                for constraint, count in islice(marks, mark_count):
                    row[constraint] = count
                    harmony -= count * weights[constraint] if weights else 0.0
                if not math.isfinite(harmony):
                    raise InvalidInput(f"weights: the harmony of '{output:.60}' is beyond ±1.8e308")
                rows.append(
                    Candidate(
                        output, parse, alike, frequency, multiplicity, row, harmony, probability
                    )
                )
        yield label, rows


def exact(number: float) -> str:
    """The fewest digits that give the number back."""
    return repr(float(number) + 0.0).removesuffix(".0")
