"""Which candidate an answer means. Every reader of choices asks here."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate, compress, count
from typing import Self

from wugd import _core
from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput
from wugd.formats import WordList
from wugd.formats.forms import form_meant, letters
from wugd.grammar import Corpus, Grammar
from wugd.messages import listing


class Matcher:
    """An answer is an output, in any spelling that the grammar reads, or an allomorph or affix."""

    def __init__(
        self, tableaux: Tableaux, source: Grammar | Tableaux, control: Control | None
    ) -> None:
        self.tableaux, self.inputs, self.outputs = tableaux, tableaux.inputs, tableaux.outputs
        self._starts = [0, *accumulate(tableaux.outputs_per_input)]
        # Of tableaux with one label, the first is meant.
        self.numbers = dict(zip(self.inputs[::-1], count(len(self.inputs) - 1, -1)))
        self._grammar, self._control = source if isinstance(source, Grammar) else None, control
        self._with = cache(self._outputs_with)

    @classmethod
    def of(cls, source: Grammar | Tableaux, words: Iterable[str], control: Control | None) -> Self:
        """For all the candidates of these inputs."""
        inputs = list(dict.fromkeys(words))
        if isinstance(source, Tableaux):
            matcher = cls(source.select(inputs, control), source, control)
        else:
            matcher = cls(source.tableaux(inputs, (), control), source, control)
        matcher.numbers = dict(zip(inputs, count()))
        return matcher

    def candidates(self, word: str) -> list[str]:
        tableau = self.numbers[word]
        return self.outputs[self._starts[tableau] : self._starts[tableau + 1]]

    def form(self, word: str, answer: str, is_typed: bool = False) -> str | None:
        found = self.find(self.numbers[word], answer, is_typed)
        return None if found is None else self.outputs[found]

    def find(self, tableau: int, answer: str, is_typed: bool = False) -> int | None:
        """Its number among the outputs of all the tableaux."""
        start, word = self._starts[tableau], self.inputs[tableau]
        outputs = self.outputs[start : self._starts[tableau + 1]]
        if answer in outputs:
            return start + outputs.index(answer)
        if self._grammar:
            if marked := self._with(allomorph_named(self._grammar, answer)):
                return marked[tableau]
            flat = _core.MaxEnt([0.0] * len(self._grammar.constraints), 1)
            with suppress(InvalidInput):
                said = (word, answer)
                heard = _core.best_parses(self._grammar.compiled, flat, said, 1, self._control)
                answer = heard["parses"][0]["output"]
        meant = form_meant(answer, word, outputs, is_typed)
        return None if meant is None else start + outputs.index(meant)

    def require(self, tableau: int, answer: str) -> int:
        if (found := self.find(tableau, answer)) is None:
            outputs = self.outputs[self._starts[tableau] : self._starts[tableau + 1]]
            raise InvalidInput(
                f"'{self.inputs[tableau]:.60}': the choice '{answer:.60}' does not pick out one of "
                + listing([f"'{output:.60}'" for output in outputs], most=5)
            )
        return found

    def whole(self, word: str, options: Sequence[str]) -> Sequence[str]:
        """The candidates that options stand for, unless they are forms of their own."""
        if all(map(self.candidates(word).__contains__, options)):
            return options
        forms = {self.form(word, option): None for option in options}
        meant = [form for form in forms if form is not None]
        return meant if len(meant) == len(options) else options

    def _outputs_with(self, allomorph: str | None) -> list[int]:
        """Each tableau's one output that has it; nothing, if any has none or several."""
        if self._grammar and allomorph is not None:
            words = WordList("", [], self.inputs, counts={allomorph: [1.0] * len(self.inputs)})
            with suppress(InvalidInput):
                marked = Corpus(self._grammar, words).tableaux(self._control)
                if marked.outputs == self.outputs:
                    return list(compress(count(), marked.frequencies.tolist()))
        return []


def allomorph_named(grammar: Grammar, answer: str) -> str | None:
    """Case counts only where it tells allomorphs apart."""
    names, wanted = {name for rivals in grammar.allomorphs for name in rivals}, letters(answer)
    if (bare := answer.strip("-")) in names:
        return bare
    alike = [name for name in names if letters(name) == wanted]
    return alike[0] if len(alike) == 1 else None
