"""Candidates that compete with no data: a file of tableaux, or a grammar's for some inputs."""

from typing import Annotated

from wugd._core import Tableaux
from wugd.errors import InvalidInput
from wugd.formats import Source
from wugd.grammar import Grammar, few_for_each, words_of
from wugd.messages import sent_as
from wugd.operations.base import Context
from wugd.operations.inputs.data import Data, WithData

_Given = Annotated[Data | Source | Tableaux | None, sent_as(Data | None, Source, Tableaux)]


class WithCandidates(WithData):
    data: _Given = None  # type: ignore[assignment]
    """Tableaux with their violations or, with a grammar, a word list. Locally, a grammar may stand
    in its place."""
    inputs: list[str] = []
    """Words for the grammar, in place of `data`. By default, those of its file."""

    @property
    def data_name(self) -> str:
        return "inputs" if self.data is None else super().data_name

    def candidates(
        self, context: Context, listed_in_all: int
    ) -> tuple[Tableaux, Grammar | None, list[str]]:
        """With a warning if only the contenders of some inputs are there."""
        if self.data is not None:
            if self.inputs:
                raise InvalidInput("give data or inputs, not both")
            tableaux, grammar, partial = self.contenders(context, listed_in_all)
        elif grammar := self.load_grammar(context):
            inputs = grammar.inputs_or(self.inputs)
            most = few_for_each(listed_in_all, len(inputs))
            tableaux, partial, _ = grammar.contenders(words_of(inputs, ()), most, context.control)
        else:
            raise InvalidInput("give data, or a grammar")
        warning = (
            f"{len(partial):,} of the {len(tableaux):,} inputs have very many candidates. Those "
            "that one rival bounds can never win, and are not listed."
        )
        return tableaux, grammar, [warning] * bool(partial)
