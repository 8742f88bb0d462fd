"""Covariates and rating scales, as the numbers that the engine takes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wugd._core import cell_number
from wugd.errors import InvalidInput, TooLarge, at
from wugd.formats.further_columns import Column, numbers_in
from wugd.messages import listing
from wugd.operations.inputs.candidates import numbered
from wugd.operations.learning.hierarchical.trials import Trials

_MAX_CATEGORIES = 100
_MAX_STEPS = 101
# Beside more distinct numbers than this, a word is a slip and not a category.
_FEW_NUMBERS = 10


class Covariate(NamedTuple):
    """A number, or one level of a category."""

    column: str
    level: str | None
    reference: float | str
    values: NDArray[np.float64]
    """By trial, measured from the reference."""


def covariates_in(column: Column, reference: str | None, trials: Trials) -> Iterator[Covariate]:
    heading, (levels, places) = column.heading, numbered(column.cells)
    words = [level for level in levels if cell_number(level) is None]
    if words and len(levels) - len(words) > _FEW_NUMBERS:
        line = f" line {trials.lines[column.cells.index(words[0])]}:" if trials.lines else ""
        raise InvalidInput(
            f"{trials.name}:{line} {heading} holds numbers, and '{words[0]:.60}' is none"
        )
    if len(levels) < 2:
        raise InvalidInput(f"covariate: {heading} is '{levels[0]:.60}' in every row")
    if not words:
        with at(f"{trials.name}: {heading}"):
            values = np.array(numbers_in(levels, trials.decimal))[places]
        centre = cell_number(reference) if reference else np.average(values, weights=trials.counts)
        if centre is None:
            raise InvalidInput(f"reference: {heading} holds numbers, and '{reference:.60}' is none")
        if max(abs(centre), abs(values).max()) > 1e30:
            raise InvalidInput(f"covariate: the numbers of {heading} must be under 1e30 in size")
        yield Covariate(heading, None, float(centre), values - centre)
        return
    if len(levels) > _MAX_CATEGORIES:
        raise TooLarge(
            f"covariate: {heading} has {len(levels):,} categories, and the limit is "
            f"{_MAX_CATEGORIES}; try --slope {heading}"
        )
    alike = [it for it in levels if reference is None or it.casefold() == reference.casefold()]
    if not alike:
        raise InvalidInput(
            f"reference: {heading} has no level '{reference:.60}'; it has {listing(levels)}"
        )
    first = reference if reference in levels else alike[0]
    for place, level in enumerate(levels):
        if level != first:
            yield Covariate(heading, level, first, (places == place).astype(float))


def steps_of(ratings: list[float], notes: list[str]) -> tuple[list[float], NDArray[np.uint32]]:
    """The ratings that occur, and each one's place among them."""
    scale, steps = np.unique(np.array(ratings, float), return_inverse=True)
    if len(scale) < 2:
        raise InvalidInput(f"rating: every rating is {scale[0]:g}, so there is nothing to fit")
    if len(scale) > _MAX_STEPS:
        raise InvalidInput(
            f"rating: there are {len(scale):,} different ratings, and a scale has at most "
            f"{_MAX_STEPS} steps; give single ratings and not means, or round them"
        )
    gaps = np.diff(scale)
    if not (scale % 1).any() and gaps.min() == 1 < gaps.max() < _MAX_STEPS:
        unused = [f"{it:g}" for it in np.setdiff1d(np.arange(scale[0], scale[-1]), scale)]
        notes.append(f"Unused steps of the scale, merged with their neighbours: {listing(unused)}.")
    return scale.tolist(), steps.astype(np.uint32)
