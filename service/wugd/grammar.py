"""A grammar file, compiled."""

from collections.abc import Sequence

from wugd import _core
from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput, at
from wugd.formats import WordList
from wugd.messages import Tableau


class Grammar:
    """Generates any word's candidates and counts their violations. Immutable."""

    def __init__(self, text: str, name: str = "grammar") -> None:
        self.text = text
        self.name = name
        with at(name):
            self._compiled = _core.Grammar(text)
        self.constraints = self._compiled.constraints
        self.warnings = self._compiled.warnings
        self.allomorphs = self._compiled.allomorphs
        weights = zip(self.constraints, self._compiled.weights, strict=True)
        self.weights = {name: weight for name, weight in weights if weight is not None}
        """The weights that the file gives."""

    def __repr__(self) -> str:
        return f"<Grammar {self.name}: {len(self.constraints)} constraints>"

    def __reduce__(self) -> tuple[type["Grammar"], tuple[str, str]]:
        return Grammar, (self.text, self.name)

    def tableaux(
        self,
        inputs: Sequence[str],
        with_candidates: Sequence[Tableau] = (),
        control: Control | None = None,
    ) -> Tableaux:
        """A tableau for each input, and then for each input that brings its own candidates."""
        own = [(own.input, [c.output for c in own.candidates]) for own in with_candidates]
        return self._compiled.tableaux(inputs, own, control)

    def observe(
        self, words: WordList, own_candidates: bool = False, control: Control | None = None
    ) -> Tableaux:
        """The tableaux of a word list, with its frequencies."""
        if words.outputs is None and words.counts is None and own_candidates:
            raise InvalidInput(f"{words.name}: it lists no outputs to take as candidates")
        with at(words.name):
            return self._compiled.observe(
                {
                    "unit": "line" if words.lines else "word",
                    "numbers": words.lines or range(1, len(words.inputs) + 1),
                    "inputs": words.inputs,
                    "outputs": words.outputs,
                    "frequencies": words.frequencies or [],
                    "counts": list((words.counts or {}).items()),
                },
                own_candidates,
                control,
            )
