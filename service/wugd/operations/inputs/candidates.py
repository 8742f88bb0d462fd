"""The candidates that an experiment's responses mean, as arrays."""

import re
from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput, at
from wugd.experiments import choices
from wugd.experiments.corpus import without_unmatched_answers
from wugd.experiments.matching import Matcher, allomorph_named
from wugd.formats import Responses
from wugd.grammar import Grammar

Indices = NDArray[np.intp]
_FEW = 50
"""Answers of no more kinds than this may well be allomorphs, which are found all at once."""
Label = TypeVar("Label", bound=Hashable)


def numbered(labels: Sequence[Label]) -> tuple[list[Label], Indices]:
    """The distinct labels in their order, and each label's place among them."""
    places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    return list(places), np.fromiter(map(places.__getitem__, labels), np.intp, len(labels))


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

    def are_all(self, word: str, options: Sequence[str]) -> bool:
        """Whether these options are the input's candidates, and no others."""
        return {*self.whole(word, options)} == {*self.candidates(word)}

    def targets(self, answer: str) -> Indices:
        with at("target"):
            return self.find_all(np.arange(len(self.inputs)), [answer] * len(self.inputs), None)

    def tableaux_of(self, rows: Responses) -> Indices:
        try:
            return np.fromiter(map(self.numbers.__getitem__, rows.items), np.intp)
        except KeyError as error:
            (item,) = error.args
            line = rows.lines[rows.items.index(item)]
            raise InvalidInput(f"line {line}: there is no tableau for '{item:.60}'") from None

    def chosen(self, trials: Responses) -> Indices:
        return self.find_all(self.tableaux_of(trials), trials.outputs or [], trials.lines)

    def find_all(self, items: Indices, answers: list[str], lines: list[int] | None) -> Indices:
        texts, said = numbered(answers)
        found = np.full(len(items), -1, np.intp)
        if self._grammar and len(texts) <= _FEW:
            for number, text in enumerate(texts):
                if marked := self._with(allomorph_named(self._grammar, text)):
                    found[said == number] = np.array(marked)[items[said == number]]
        rest = np.flatnonzero(found < 0)
        pairs = items[rest] * len(texts) + said[rest]
        _, firsts, alike = np.unique(pairs, return_index=True, return_inverse=True)
        for row in np.sort(rest[firsts]).tolist():
            try:
                found[row] = self.require(int(items[row]), answers[row])
            except InvalidInput as error:
                place = f"line {lines[row]}: " if lines else ""
                raise InvalidInput(f"{place}{error}") from None
        found[rest] = found[rest[firsts]][alike]
        return found


def _with_new_changes(
    grammar: Grammar, whole: Candidates, rows: Responses, control: Control | None
) -> Candidates:
    """A form that was judged competes with the candidates, even if no rewrite makes it."""
    own: dict[str, list[str]] = {word: [] for word in whole.numbers}
    for word, answer in dict.fromkeys(zip(rows.items, rows.outputs or [], strict=False)):
        if whole.form(word, answer) is None:
            own[word] = [*(own[word] or whole.candidates(word)), answer]
    if not any(own.values()):
        return whole
    return Candidates(grammar.compiled.tableaux(((), list(own.items())), control), grammar, control)


def offered(
    source: Grammar | Tableaux, rows: Responses, control: Control | None
) -> tuple[Responses, Candidates, Indices]:
    """The rows that count, the candidates that they chose among, and each row's tableau.

    A forced choice whose options were recorded is among those alone.
    """
    is_forced = rows.options and all(rows.options)
    if not (is_forced and isinstance(source, Grammar) and source.may_need_lattices):
        whole = Candidates.of(source, rows.items, control)
        if isinstance(source, Grammar) and source.compiled.rewrites and not rows.options:
            whole = _with_new_changes(source, whole, rows, control)
        rows = without_unmatched_answers(rows, whole)
        items = whole.tableaux_of(rows)
        shown = dict.fromkeys(zip(rows.items, rows.options or [], strict=False))
        if all(not own or whole.are_all(word, own) for word, own in shown):
            return rows, whole, items
    trials, orders = numbered(list(zip(rows.items, rows.options or [], strict=True)))
    sets, places = numbered(
        [(word, tuple(sorted({*own}) or whole.candidates(word))) for word, own in trials]
    )
    return (
        rows,
        Candidates(choices.tableaux(source, sets, control), source, control),
        places[orders],
    )
