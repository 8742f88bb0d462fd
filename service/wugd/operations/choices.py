"""The candidates that an experiment's responses mean, as arrays."""

import re

import numpy as np
from numpy.typing import NDArray

from wugd.errors import InvalidInput, at
from wugd.experiments.matching import Matcher, allomorph_named
from wugd.formats import Responses

Indices = NDArray[np.intp]


class Candidates(Matcher):
    @property
    def starts(self) -> Indices:
        """Each tableau's first output, and then the number of outputs."""
        return np.array(self._starts, np.intp)

    def allomorph_in(self, heading: str) -> str | None:
        """The one that a heading such as `nek_rating` names."""
        if self._grammar is None:
            return None
        named = (allomorph_named(self._grammar, part) for part in re.split(r"[\W_]+", heading))
        return next(filter(None, named), None)

    def targets(self, answer: str) -> Indices:
        with at("target"):
            return self.find_all(np.arange(len(self.inputs)), [answer] * len(self.inputs), None)

    def tableaux_of(self, rows: Responses) -> Indices:
        try:
            return np.array([self.numbers[item] for item in rows.items], np.intp)
        except KeyError as error:
            (item,) = error.args
            line = rows.lines[rows.items.index(item)]
            raise InvalidInput(f"line {line}: there is no tableau for '{item:.60}'") from None

    def chosen(self, trials: Responses) -> Indices:
        return self.find_all(self.tableaux_of(trials), trials.outputs or [], trials.lines)

    def find_all(self, items: Indices, answers: list[str], lines: list[int] | None) -> Indices:
        pairs = list(zip(items.tolist(), answers, strict=True))
        found: dict[tuple[int, str], int] = {}
        try:
            for pair in dict.fromkeys(pairs):
                found[pair] = self.require(*pair)
        except InvalidInput as error:
            place = f"line {lines[pairs.index(pair)]}: " if lines else ""
            raise InvalidInput(f"{place}{error}") from None
        return np.array(list(map(found.__getitem__, pairs)), np.intp)
