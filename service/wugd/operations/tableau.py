"""Candidates and their violations, for any words."""

from wugd._core import Tableaux
from wugd.errors import InvalidInput, TooLarge
from wugd.messages import Encoded, Message, Tableau
from wugd.operations.base import Context, operation
from wugd.operations.data import WithGrammar

_MAX_CELLS = 100_000_000


class TableauRequest(WithGrammar):
    inputs: list[str] = []
    tableaux: list[Tableau] = []
    """Inputs that bring their own candidates. Their tableaux follow those of `inputs`."""

    def generate(self, context: Context) -> Tableaux:
        grammar = self.load_grammar(context)
        if grammar is None:
            raise InvalidInput("give grammar or grammar_text")
        return grammar.tableaux(self.inputs, self.tableaux, context.control)


class TableauResult(Message):
    constraints: list[str]
    tableaux: list[Tableau]


@operation(TableauRequest, TableauResult, rpc="GrammarService/Tableau", route="POST /v1/tableau")
def tableau(request: TableauRequest, context: Context) -> Encoded[TableauResult]:
    """Generate each input's candidates and count their violations."""
    tableaux = request.generate(context)
    if (cells := tableaux.candidate_count * len(tableaux.constraints)) > _MAX_CELLS:
        raise TooLarge(f"these tableaux have {cells:,} cells; the limit is {_MAX_CELLS:,}")
    fields = {"constraints": tableaux.constraints}
    return Encoded(TableauResult, fields, "tableaux", tableaux.json, tableaux.protobuf)
