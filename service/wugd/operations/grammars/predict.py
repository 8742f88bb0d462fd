"""A model's probabilities for any inputs: the call that a live experiment makes."""

from functools import partial
from typing import Annotated, Any

from pydantic import Field

from wugd import plots
from wugd._core import Predictions, Tableaux
from wugd.messages import Encoded, Lazy, M, Message, Option, Prediction, Tableau, sent_as
from wugd.models import Model, NamedModel
from wugd.operations.base import Context, operation
from wugd.presentation import BaseResult, Parts, Pictures, cells
from wugd.presentation.grammars import prediction_table


class PredictRequest(Message):
    model: NamedModel
    """A bundled or saved name, or one version, as `L@2`."""
    inputs: list[str] = Field(default_factory=list)
    """Words; for a model without a grammar, the labels of its own inputs."""
    tableaux: Annotated[
        list[Tableau] | Tableaux, sent_as(list[Tableau], Tableaux), Option(value="FILE")
    ] = Field(default_factory=list)
    """Inputs that bring their own candidates, with or without violations. They follow `inputs`."""
    temperature: float | None = Field(None, gt=0)
    """In place of the model's."""
    top: int | None = Field(None, ge=1, le=1000)
    """List only this many outputs for each input. By default all, or 10 if they are very many."""


class PredictResult(Lazy, BaseResult):
    model: str
    version: int | None = None
    """The saved version that answered."""
    predictions: list[Prediction]

    def summary(self) -> str:
        return f"The predictions of {self.model} for {cells.plural(self.predictions, 'input')}."

    def present(self) -> Parts:
        yield from prediction_table(self)

    def illustrate(self) -> Pictures:
        yield from plots.probabilities(self.predictions)


@operation(
    PredictRequest,
    PredictResult,
    rpc="GrammarService/Predict",
    route="POST /v1/models/{name}/predict",
    command="predict MODEL INPUTS",
    scope="public",
)
def predict(request: PredictRequest, context: Context) -> Encoded[PredictResult]:
    """Give each input's candidates and their probabilities. A public model needs no key."""
    model = context.model(request.model)
    if isinstance(request.tableaux, Tableaux):
        model = model.on(request.tableaux)
        predictions = model.evaluate(request.tableaux, request.temperature, context.control)
    else:
        predictions = model.predict(
            request.inputs, request.tableaux, request.temperature, request.top, context.control
        )
    if request.top:
        predictions = predictions.top(request.top)
    return result_of(model, predictions)


def result_of(model: Model, predictions: Predictions) -> Encoded[PredictResult]:
    fields = (
        {"model": model.name, "version": model.version} if model.version else {"model": model.name}
    )
    return _encoded(PredictResult, fields, predictions, with_frequencies=False)


def with_predictions(result: M, predictions: Predictions) -> Encoded[M]:
    """A result about data, with the predictions for those data beside their frequencies."""
    fields = result.model_dump(exclude={"predictions"}, exclude_none=True)
    return _encoded(type(result), fields, predictions, with_frequencies=True)


def _encoded(
    result: type[M], fields: dict[str, Any], predictions: Predictions, with_frequencies: bool
) -> Encoded[M]:
    json = partial(predictions.json, with_frequencies)
    protobuf = partial(predictions.protobuf, with_frequencies)
    table = partial(predictions.table, with_frequencies)
    return Encoded(result, fields, "predictions", json, protobuf, table)
