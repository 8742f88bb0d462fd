"""Candidates and their violations, for any words."""

from typing import Annotated

from wugd._core import Tableaux
from wugd.errors import InvalidInput, TooLarge
from wugd.grammar import Grammar, words_of
from wugd.messages import Encoded, Lazy, Message, Option, Tableau
from wugd.operations.base import Context, operation
from wugd.operations.inputs.data import WithGrammar
from wugd.presentation import BaseResult, Parts, Shown, Table, cells
from wugd.presentation.grammars import by_position, mark_columns

_MAX_CELLS = 100_000_000
_MAX_EXPLAINED = 20_000


class TableauRequest(WithGrammar):
    inputs: list[str] = []
    """Words; for a saved model without a grammar, the labels of its own inputs."""
    tableaux: Annotated[list[Tableau], Option(hidden=True)] = []
    """Inputs that bring their own candidates. Their tableaux follow those of `inputs`."""
    explain: bool = False
    """Also say where each mark falls."""

    def needed_grammar(self, context: Context) -> Grammar:
        grammar = self.load_grammar(context)
        if grammar is None:
            raise InvalidInput("give grammar or grammar_text")
        return grammar

    def generate(self, context: Context) -> Tableaux:
        if self.grammar_text is None and (model := self.grammar_model(context)):
            if isinstance(model.source, Tableaux):
                return model.tableaux(self.inputs, self.tableaux, context.control)
            return model.source.tableaux(self.inputs, self.tableaux, context.control)
        return self.needed_grammar(context).tableaux(self.inputs, self.tableaux, context.control)


class Mark(Message):
    constraint: str
    position: int
    """From 0, among the candidate's `positions`."""
    count: float


class Explanation(Message):
    positions: list[str]
    """A candidate's edges and segments from # to #, with what became of the input's: d→t."""
    marks: list[Mark]


class TableauResult(Lazy, BaseResult):
    constraints: list[str]
    tableaux: list[Tableau]
    explanations: list[Explanation] = []
    """If asked for: one for each candidate, through all the tableaux."""

    def summary(self) -> str:
        count = cells.plural(sum(len(it.candidates) for it in self.tableaux), "candidate")
        return f"{count} for {cells.plural(self.tableaux, 'input')}."

    def present(self) -> Parts:
        rows = [
            {"input": tableau.input, **vars(it), "_label": "" if at else tableau.input}
            for tableau in self.tableaux
            for at, it in enumerate(tableau.candidates)
        ]
        shown: Shown = {
            "Input": "_label",
            "Candidate": lambda it: it["parse"] or it["output"],
        }
        marks = mark_columns(self.constraints, [row["violations"] for row in rows])
        yield Table("Tableaux", rows, [*shown.items(), *marks], spread=self.constraints)
        for row, explanation in zip(rows, self.explanations, strict=False):
            placed: dict[str, dict[int, float]] = {name: {} for name in self.constraints}
            for mark in explanation.marks:
                placed[mark.constraint][mark.position] = mark.count
            yield by_position(f"{row['input']} → {row['output']}", explanation.positions, placed)


@operation(
    TableauRequest,
    TableauResult,
    rpc="GrammarService/Tableau",
    route="POST /v1/tableau",
    command="tableau GRAMMAR INPUTS",
)
def tableau(request: TableauRequest, context: Context) -> Encoded[TableauResult]:
    """Generate each input's candidates and count their violations."""
    tableaux = request.generate(context)
    if (cells := tableaux.candidate_count * len(tableaux.constraints)) > _MAX_CELLS:
        raise TooLarge(f"these tableaux have {cells:,} cells; the limit is {_MAX_CELLS:,}")
    fields: dict[str, object] = {"constraints": tableaux.constraints}
    if request.explain:
        if (count := tableaux.candidate_count) > _MAX_EXPLAINED:
            raise TooLarge(
                f"explain: there are {count:,} candidates; the limit is {_MAX_EXPLAINED:,}"
            )
        fields["explanations"] = _explanations(request.needed_grammar(context), request, context)
    return Encoded(TableauResult, fields, "tableaux", tableaux.json, tableaux.protobuf)


def _explanations(grammar: Grammar, request: TableauRequest, context: Context) -> list[object]:
    words, names = words_of(request.inputs, request.tableaux), grammar.constraints
    return [
        {
            "positions": positions,
            "marks": [{"constraint": names[k], "position": at, "count": n} for k, at, n in marks],
        }
        for positions, marks in grammar.compiled.explain(words, context.control)
    ]
