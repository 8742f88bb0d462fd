"""A ranking that a request gives, in place of a grammar's own ranking or weights."""

from typing import Annotated

from pydantic import Field

from wugd.errors import InvalidInput
from wugd.grammar import Grammar
from wugd.messages import Option
from wugd.models import Model
from wugd.operations.base import Context
from wugd.operations.inputs.data import WithGrammar

RankingText = Annotated[str | None, Field(max_length=10_000), Option(value="'A >> B, C'")]


class WithRanking(WithGrammar):
    ranking: RankingText = None
    """All the constraints, highest first. Those between commas come in either order."""

    def load_grammar(self, context: Context) -> Grammar | None:
        grammar = super().load_grammar(context)
        return grammar.ranked(self.ranking) if grammar and self.ranking is not None else grammar

    def check_ranking(self, framework: str | None) -> None:
        """Refuses weights beside the ranking, and a framework that needs them."""
        if any(getattr(self, name, None) is not None for name in ("weights", "weights_file")):
            raise InvalidInput("give ranking or weights, not both")
        if framework not in (None, "strata", "ot"):
            raise InvalidInput(f"ranking: {framework} needs a number for each constraint")

    def grammar_model(self, context: Context) -> Model | None:
        model = super().grammar_model(context)
        if model is None or self.ranking is None:
            return model
        return Model.of_ranking(model.source, self.ranking, model.name)
