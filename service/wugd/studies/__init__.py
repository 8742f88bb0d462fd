"""Replications: short programs on the public library, which hold no algorithm of their own.

A study is a module whose `figures(setting)` yields its figures, and whose docstring is shown with
them. `catalogue` lists them. This module has what they share.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import wugd
from wugd._core import Control, Tableaux
from wugd.downloads import Missing, download
from wugd.formats import Source
from wugd.messages import Message, Prediction


class Figure(Message):
    name: str
    value: float | str
    """A number or a string."""
    published: float | str | None = None
    """The authors' figure, if they gave one."""
    agrees: bool | None = None
    """Whether the value is the published figure, give or take 1 in its last digit, or bears out the
    published claim."""
    expected: str | None = None
    """wugd's own band for the value. Most come from an independent implementation."""
    holds: bool | None = None
    """Whether it is in that band. That says nothing about the published figure."""
    caveat: Literal["tuned", "cannot fail", "own threshold"] | None = None
    """Why it is weak evidence: settings were chosen to match it, or it follows from what was put
    in, or its band or cut-off was chosen with wugd's results in view."""
    note: str | None = None

    def compared(self) -> "Figure":
        """With `agrees`, unless the study has said. A claim in words is what the band tests."""
        if self.agrees is not None or self.published is None:
            return self
        if isinstance(self.published, str) or isinstance(self.value, str):
            return self.model_copy(update={"agrees": self.holds})
        # A count must be exact. Another number has at least two decimals, the last perhaps 0.
        is_count = self.value.is_integer() and self.published.is_integer()
        unit = 0 if is_count else 10 ** -max(len(f"{self.published:g}".partition(".")[2]), 2)
        return self.model_copy(update={"agrees": abs(self.value - self.published) <= unit})


@dataclass
class Setting:
    """What a study is given. It passes `control` to its long calls."""

    seed: int
    control: Control | None
    files: dict[str, bytes] | Path
    warnings: list[str] = field(default_factory=list)

    def seeds(self, count: int) -> list[int]:
        """One for each run."""
        return [(self.seed * count + run) % 2**63 for run in range(count)]

    def file(self, name: str, part: str, optional: bool = False) -> Source | None:
        """A data file. Without it, the result warns that this part of the study was left out.

        A folder that lacks it is an error, unless it is `optional`.
        """
        if isinstance(self.files, Path) and not optional:
            return self.need(name)
        try:
            return self.need(name)
        except Missing as error:
            self.warnings.append(f"{part} was left out: {error}.")
            return None

    def extension(
        self, part: str, run: Callable[..., Iterable[Figure]], *names: str
    ) -> Iterator[Figure]:
        """Figures that go beyond the study itself. Without their files, one figure says so."""
        try:
            sources = list(map(self.need, names))
        except Missing:
            yield Figure(name=part, value="not run", note=f"it needs {' and '.join(names)}")
        else:
            yield from run(self, *sources)

    def need(self, name: str) -> Source:
        """A data file that the study cannot do without. If it was given none, it downloads it."""
        if isinstance(self.files, Path):
            if not (path := self.files / name).exists():
                raise Missing(f"{path}: cannot read the file: No such file or directory")
            return Source.open(path)
        if name in self.files:
            return Source(self.files[name], name)
        if self.files:
            raise Missing(f"it needs the data file {name}")
        return download(name, self.control)


def case(name: str) -> Tableaux:
    """Bundled tableaux."""
    return wugd.read_tableaux(Path(wugd.__file__).parent / "examples" / "cases" / f"{name}.txt")


def table(predictions: Iterable[Prediction] | None) -> dict[tuple[str, str], float]:
    """Probabilities by input and output."""
    return {(p.input, c.output): c.probability for p in predictions or [] for c in p.candidates}


def near(name: str, value: float, target: float, tolerance: float = 0.005, **more: Any) -> Figure:
    holds = abs(value - target) <= tolerance
    return Figure(
        name=name, value=value, expected=f"{target:.8g} ± {tolerance:g}", holds=holds, **more
    )


def within(name: str, value: float, low: float, high: float, **more: Any) -> Figure:
    holds = low <= value <= high
    return Figure(name=name, value=value, expected=f"{low:g} to {high:g}", holds=holds, **more)


def above(name: str, value: float, bound: float, **more: Any) -> Figure:
    return Figure(name=name, value=value, expected=f"> {bound:g}", holds=value > bound, **more)


def below(name: str, value: float, bound: float, **more: Any) -> Figure:
    return Figure(name=name, value=value, expected=f"< {bound:g}", holds=value < bound, **more)


def exactly(name: str, value: float | str, target: float | str, **more: Any) -> Figure:
    return Figure(name=name, value=value, expected=str(target), holds=value == target, **more)
