"""The probabilities and likelihood of data under given weights."""

import math
from typing import Literal

from pydantic import Field

from wugd.errors import InvalidInput
from wugd.messages import Encoded, Message, Names, PerConstraint, Prediction
from wugd.models import Model
from wugd.operations.base import Context, operation
from wugd.operations.data import WithData
from wugd.operations.predict import with_predictions


class EvaluateRequest(WithData):
    weights: PerConstraint | None = None
    """By default, those in the grammar file, or of the saved model that `grammar` names."""
    framework: Literal["maxent"] = "maxent"
    temperature: float | None = Field(None, gt=0)
    """Divides every harmony. By default 1, or the saved model's."""
    per_input: bool = False
    """Scale each tableau's frequencies to sum to 1."""


class EvaluateResult(Message):
    log_likelihood: float
    predictions: list[Prediction] = []


@operation(
    EvaluateRequest, EvaluateResult, rpc="GrammarService/Evaluate", route="POST /v1/evaluate"
)
def evaluate(request: EvaluateRequest, context: Context) -> Encoded[EvaluateResult]:
    """Give each candidate's probability, and the data's log likelihood, without learning."""
    tableaux, grammar = request.load(context)
    names = Names(tableaux.constraints, tableaux.short_names)
    if request.weights is not None:
        weights = request.weights.resolve_all(names, "weights")
        model = Model(tableaux, dict(zip(names.full, weights, strict=True)))
    elif grammar is None:
        raise InvalidInput("weights: give one for each constraint")
    else:
        model = (
            context.model(request.grammar)
            if isinstance(request.grammar, str)
            else Model.of_grammar(grammar)
        )
    predictions = model.evaluate(tableaux, request.temperature, context.control)
    log_likelihood = predictions.log_likelihood(request.per_input)
    if not math.isfinite(log_likelihood):
        raise InvalidInput(
            "weights: the log likelihood is below -1.8e308, the least number there is"
        )
    return with_predictions(EvaluateResult(log_likelihood=log_likelihood), predictions)
