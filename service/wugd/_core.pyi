from collections.abc import Callable, Sequence
from typing import Literal, TypedDict, final

import numpy as np
from numpy.typing import NDArray

from wugd.columns import Columns

VERSION: str
BRIEF: int
"""A call with a budget of at most this many candidates keeps the GIL."""

@final
class Control:
    """A budget of candidates, a progress callback and a way to cancel from another thread.

    The callback gets the stage, the steps done and their total (or None), 20 times a second.
    """

    def __new__(
        cls,
        *,
        budget: int = ...,
        progress: Callable[[str, int, int | None], object] | None = None,
    ) -> Control: ...
    def cancel(self) -> None: ...
    @property
    def budget(self) -> int: ...

@final
class Tableaux:
    """Inputs, their candidates, and each candidate's frequency and violations. Immutable."""

    def __new__(cls, columns: Columns) -> Tableaux: ...
    def __len__(self) -> int: ...
    def columns(self) -> Columns: ...
    def select(self, labels: Sequence[str], control: Control | None) -> Tableaux: ...
    def followed_by(self, other: Tableaux) -> Tableaux: ...
    def json(self) -> bytes: ...
    def protobuf(self) -> bytes: ...
    def fingerprint(self) -> str:
        """A SHA-256 digest of the content."""
    @property
    def constraints(self) -> list[str]: ...
    @property
    def short_names(self) -> list[str]: ...
    @property
    def inputs(self) -> list[str]: ...
    @property
    def outputs(self) -> list[str]: ...
    @property
    def candidate_count(self) -> int:
        """Rows of violations: with hidden structure, parses."""
    @property
    def total_frequency(self) -> float: ...
    @property
    def frequencies(self) -> NDArray[np.float64]:
        """One per output."""
    @property
    def violations(self) -> NDArray[np.float64]:
        """Candidates × constraints."""

class _Words(TypedDict):
    unit: str
    numbers: Sequence[int]
    inputs: Sequence[str]
    outputs: Sequence[str] | None
    frequencies: Sequence[float]
    counts: Sequence[tuple[str, Sequence[float]]]

@final
class Grammar:
    def __new__(cls, text: str) -> Grammar: ...
    @property
    def constraints(self) -> list[str]: ...
    @property
    def weights(self) -> list[float | None]: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def allomorphs(self) -> list[list[str]]: ...
    def tableaux(
        self,
        inputs: Sequence[str],
        with_candidates: Sequence[tuple[str, Sequence[str]]],
        control: Control | None,
    ) -> Tableaux: ...
    def observe(self, words: _Words, own_candidates: bool, control: Control | None) -> Tableaux: ...

@final
class MaxEnt:
    def __new__(cls, weights: Sequence[float], temperature: float) -> MaxEnt: ...
    def evaluate(self, tableaux: Tableaux, control: Control | None) -> Predictions: ...

@final
class Predictions:
    @property
    def probabilities(self) -> NDArray[np.float64]: ...
    def log_likelihood(self, per_input: bool) -> float: ...
    def json(self, with_frequencies: bool) -> bytes: ...
    def protobuf(self, with_frequencies: bool) -> bytes: ...

class _FitSettings(TypedDict):
    mu: Sequence[float | None]
    sigma: Sequence[float | None]
    fixed: Sequence[float | None]
    start: Sequence[float | None]
    per_input: bool
    allow_negative: bool
    temperature: float
    method: str | None
    max_iterations: int

class _Fit(TypedDict):
    weights: list[float]
    log_likelihood: float
    objective: float
    tokens: float
    method: Literal["lbfgs", "cg", "newton"]
    iterations: int
    stopped: Literal["converged", "unbounded", "iteration_limit", "stalled"]
    findings: list[tuple[str, list[int]]]

def fit(tableaux: Tableaux, settings: _FitSettings, control: Control | None) -> _Fit: ...

@final
class Sheet:
    """UTF-8 text as rows of cells. Lines count from 1 and columns from 0."""

    def __new__(
        cls, text: bytes, separator: str, decimal: str | None = None, names_cells: bool = False
    ) -> Sheet: ...
    def rows(self, limit: int = ...) -> list[tuple[int, int, list[str]]]:
        """Each row that is not blank: its line, the offset of its end, and its cells."""
    def place(self, line: int, column: int) -> str: ...
    def columns(
        self, start: int, roles: Sequence[str], headings: Sequence[str]
    ) -> tuple[list[int], list[list[str]], list[list[float | None]]]:
        """From an offset on: the rows' lines, the columns of labels and those of numbers."""
    def tableaux(
        self, layout: object, control: Control | None = None
    ) -> tuple[Tableaux, float, bool]:
        """The tableaux, their frequency as written, and whether all marks were negative."""

def cell_number(text: str) -> float | None: ...
def column_letters(column: int) -> str: ...
def join_columns(
    columns: Sequence[Sequence[str] | NDArray[np.float64]], separator: str, quotes: bool
) -> bytes: ...
def join_tableaux(
    tableaux: Tableaux,
    separator: str,
    quotes: bool,
    *,
    hidden: bool,
    multiplicity: bool,
    repeats_input: bool,
) -> bytes: ...
def read_praat_grammar(
    text: bytes, split_at_arrow: bool, control: Control | None
) -> tuple[Tableaux, str, list[float], list[tuple[int, int]]]:
    """The tableaux, the decision strategy, the ranking values and the fixed rankings."""

def read_praat_pairs(text: bytes) -> list[tuple[int, str, str, float]]:
    """Each pair's line, input, output and frequency."""

def distribute(tableaux: Tableaux, pairs: Sequence[tuple[int, str, str, float]]) -> Tableaux: ...
