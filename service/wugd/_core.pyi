from collections.abc import Callable
from typing import final

import numpy as np
from numpy.typing import NDArray

from wugd.columns import Columns

VERSION: str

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

@final
class Tableaux:
    """Inputs, their candidates, and each candidate's frequency and violations. Immutable."""

    def __new__(cls, columns: Columns) -> Tableaux: ...
    def __len__(self) -> int: ...
    def columns(self) -> Columns: ...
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
