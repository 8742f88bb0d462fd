"""The probabilities and likelihood of data under given weights."""

import math
from dataclasses import replace

from pydantic import Field

from wugd import plots
from wugd._core import Tableaux
from wugd.errors import InvalidInput
from wugd.frameworks import Framework
from wugd.grammar import Grammar
from wugd.messages import Encoded, Lazy, Names, Prediction
from wugd.models import Model
from wugd.operations.base import Context, operation
from wugd.operations.grammars.predict import with_predictions
from wugd.operations.inputs.data import WithGivenWeights
from wugd.operations.inputs.ranking import WithRanking
from wugd.presentation import Analysis, Facts, Parts, Pictures, cells
from wugd.presentation.grammars import prediction_table


class WithWeights(Framework, WithRanking, WithGivenWeights):
    """A model, grammar or Praat file with the weights gives the framework, unless one is named."""

    temperature: float | None = Field(None, gt=0)
    """Divides every harmony. By default 1, or the saved model's."""

    def load_model(self, context: Context) -> tuple[Tableaux, Model]:
        tableaux, grammar = self.load(context)
        return tableaux, self.model_for(tableaux, grammar, context)

    def model_for(
        self, source: Tableaux | Grammar, grammar: Grammar | None, context: Context
    ) -> Model:
        names = Names.of(source)
        is_own = False
        if self.ranking is not None:
            self.check_ranking(self.framework if "framework" in self.model_fields_set else None)
            model = Model.of_grammar(grammar) if grammar else Model.of_ranking(source, self.ranking)
            is_own = True
        elif praat := self.praat_weights(names):
            name = self.framework if "framework" in self.model_fields_set else praat.framework
            own = Framework(framework=name)
            model, is_own = Model(source, praat.values_for(own.kind), framework=own), True
        elif (weights := self.given_weights(names)) is not None:
            model = Model(source, dict(zip(names.full, weights, strict=True)))
        elif grammar is None:
            raise InvalidInput("weights: give one for each constraint")
        else:
            model, is_own = self.grammar_model(context) or Model.of_grammar(grammar), True
        given = self.model_fields_set & Framework.model_fields.keys()
        inherits = is_own and "framework" not in given
        usual = model.framework if inherits else Framework(framework=self.framework)
        framework = usual.model_copy(update={key: getattr(self, key) for key in given})
        temperature = self.temperature or model.temperature
        return replace(model, framework=framework, temperature=temperature)


class EvaluateRequest(WithWeights):
    per_input: bool = False
    """Scale each tableau's frequencies to sum to 1."""


class EvaluateResult(Lazy, Analysis):
    log_likelihood: float | None = None
    """Absent if an observed output has probability 0, which in MaxEnt none has."""
    samples: int | None = None
    """Evaluations per input, if probabilities were sampled."""
    predictions: list[Prediction] = []

    def summary(self) -> str:
        if self.log_likelihood is None:
            return "This grammar gives an observed output no probability."
        if not self.log_likelihood:
            return "These are the grammar's probabilities."
        return f"The data have a log likelihood of {cells.number(self.log_likelihood)}."

    def present(self) -> Parts:
        yield from prediction_table(self)
        likelihood = cells.number(self.log_likelihood) or "-inf"
        yield Facts({"Log likelihood": likelihood, "Samples per input": self.samples})

    def illustrate(self) -> Pictures:
        found = self.predictions
        yield from list(plots.against_data(found)) or plots.probabilities(found)


@operation(
    EvaluateRequest,
    EvaluateResult,
    rpc="GrammarService/Evaluate",
    route="POST /v1/evaluate",
    command="evaluate DATA",
    positional="data weights",
)
def evaluate(request: EvaluateRequest, context: Context) -> Encoded[EvaluateResult]:
    """Give each candidate's probability, and the data's log likelihood, without learning."""
    if corpus := request.corpus(context):
        model = request.model_for(corpus.grammar, corpus.grammar, context)
        predictions = model.predict_corpus(corpus, context.control)
    else:
        tableaux, model = request.load_model(context)
        predictions = model.evaluate(tableaux, None, context.control)
    result = EvaluateResult(samples=predictions.samples)
    if math.isfinite(log_likelihood := predictions.log_likelihood(request.per_input)):
        result.log_likelihood = log_likelihood
    elif model.framework.is_plain_maxent:
        raise InvalidInput(
            "weights: the log likelihood is below -1.8e308, the least number there is"
        )
    return with_predictions(result, predictions)
