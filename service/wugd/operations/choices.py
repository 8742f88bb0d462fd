"""Which candidate each response of an experiment means."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from wugd import _core
from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput, at
from wugd.formats import Responses, WordList
from wugd.formats.headings import fold
from wugd.grammar import Corpus, Grammar
from wugd.messages import listing

Indices = NDArray[np.intp]


class Candidates:
    """Finds the outputs that responses name, whole or by their allomorph."""

    def __init__(
        self, tableaux: Tableaux, source: Grammar | Tableaux, control: Control | None
    ) -> None:
        self.tableaux, self.inputs, self.outputs = tableaux, tableaux.inputs, tableaux.outputs
        self.starts: Indices = np.cumsum([0, *tableaux.outputs_per_input])
        self._source, self._control = source, control
        morphemes = source.allomorphs if isinstance(source, Grammar) else []
        self._allomorphs = [allomorph for rivals in morphemes for allomorph in rivals]
        self._allomorph = cache(self._named_allomorph)
        self._by_allomorph: dict[str, Indices] = {}

    def allomorph_in(self, heading: str) -> str | None:
        """The one that a heading such as `nek_rating` names."""
        return next(filter(None, map(self._allomorph, re.split(r"[\W_]+", heading))), None)

    def targets(self, answer: str) -> Indices:
        with at("target"):
            return self.find_all(np.arange(len(self.inputs)), [answer] * len(self.inputs), None)

    def chosen(self, trials: Responses) -> Indices:
        """For trials that name their inputs. Of tableaux with one label, the first is meant."""
        numbers = {label: number for number, label in reversed(list(enumerate(self.inputs)))}
        for line, item in zip(trials.lines, trials.items, strict=True):
            if item not in numbers:
                raise InvalidInput(f"line {line}: there is no tableau for '{item:.60}'")
        items = np.array([numbers[item] for item in trials.items], np.intp)
        return self.find_all(items, trials.outputs or [], trials.lines)

    def find_all(self, items: Indices, answers: list[str], lines: list[int] | None) -> Indices:
        found: dict[tuple[int, str], int] = {}
        pairs = list(zip(items.tolist(), answers, strict=True))
        for row, pair in enumerate(pairs):
            if pair not in found:
                try:
                    found[pair] = self._find(*pair)
                except InvalidInput as error:
                    place = f"line {lines[row]}: " if lines else ""
                    raise InvalidInput(f"{place}{error}") from None
        return np.array([found[pair] for pair in pairs], np.intp)

    def _named_allomorph(self, answer: str) -> str | None:
        alike = [name for name in self._allomorphs if fold(name) == fold(answer)]
        exact = [name for name in alike if name == answer.strip("-")]
        return (exact or alike)[0] if len(exact or alike) == 1 else None

    def _find(self, tableau: int, answer: str) -> int:
        start, word = int(self.starts[tableau]), self.inputs[tableau]
        outputs = self.outputs[start : self.starts[tableau + 1]]
        if answer in outputs:
            return start + outputs.index(answer)
        if isinstance(self._source, Grammar):
            if allomorph := self._allomorph(answer):
                return int(self._with(self._source, allomorph)[tableau])
            # The grammar knows an output however it is spelled or spaced.
            flat = _core.MaxEnt([0.0] * len(self._source.constraints), 1)
            heard = _core.best_parses(self._source.compiled, flat, (word, answer), 1, self._control)
            answer = heard["parses"][0]["output"]
        if isinstance(found := _picked_out(outputs, answer), str):
            raise InvalidInput(f"'{word:.60}': {found}")
        return start + found

    def _with(self, grammar: Grammar, allomorph: str) -> Indices:
        if allomorph not in self._by_allomorph:
            counts = {allomorph: [1.0] * len(self.inputs)}
            marked = Corpus(grammar, WordList(allomorph, [], self.inputs, counts=counts))
            frequencies = marked.tableaux(self._control).frequencies
            if len(frequencies) != len(self.outputs):
                raise InvalidInput("the candidates are not the grammar's own; name a whole output")
            self._by_allomorph[allomorph] = np.flatnonzero(frequencies)
        return self._by_allomorph[allomorph]


def _picked_out(outputs: list[str], choice: str) -> int | str:
    """Which of one input's outputs a choice means, or else why that cannot be told."""
    forms, wanted = list(map(fold, outputs)), fold(choice)
    # A stem may begin as the suffix does, so each edge counts only if it tells outputs apart.
    edges = [
        [k for k, form in enumerate(forms) if has(form, wanted)]
        for has in (str.endswith, str.startswith)
    ]
    for found in (
        [k for k, output in enumerate(outputs) if output == choice],
        [k for k, form in enumerate(forms) if form == wanted],
        list({own[0] for own in edges if len(own) == 1}),
    ):
        if len(found) == 1:
            return found[0]
    candidates = listing([f"'{output:.60}'" for output in outputs], most=5)
    return f"the choice '{choice:.60}' does not pick out one of {candidates}"
