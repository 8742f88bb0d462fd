"""A model's probabilities for any inputs: the call that a live experiment makes."""

from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from wugd import examples, plots
from wugd._core import BRIEF, Predictions, Tableaux
from wugd.errors import InvalidInput, TooLarge
from wugd.grammar import Grammar
from wugd.messages import Encoded, Lazy, M, Message, Option, Prediction, Tableau, sent_as
from wugd.messages.derivations import Derivation
from wugd.models import Model, NamedModel
from wugd.models.hierarchy import MeanRating
from wugd.operations.base import Context, operation
from wugd.operations.inputs.ranking import RankingText
from wugd.presentation import BaseResult, Parts, Pictures, Table, cells
from wugd.presentation.derivations import derivation_pictures, derivation_table
from wugd.presentation.grammars import prediction_table

Label = Annotated[str, BeforeValidator(lambda it: str(it) if type(it) in (int, float) else it)]


class PredictRequest(Message):
    model: NamedModel
    """A bundled or saved name, or one version, as `L@2`."""
    inputs: list[str] = Field(default_factory=list)
    """Words; for a model without a grammar, the labels of its own inputs. By default, those
    of its grammar file or its tableaux."""
    tableaux: Annotated[
        list[Tableau] | Tableaux, sent_as(list[Tableau], Tableaux), Option(value="FILE")
    ] = Field(default_factory=list)
    """Inputs that bring their own candidates, with or without violations. They follow `inputs`."""
    temperature: float | None = Field(None, gt=0)
    """In place of the model's."""
    top: int | None = Field(None, ge=1, le=1000)
    """List only this many outputs for each input. By default all; if they are very many, 10 in
    MaxEnt, and otherwise those that can win."""
    participant: Label | None = None
    """For a hierarchical model, who answers. For one that it does not know, it averages."""
    given: Annotated[dict[str, Label], Option(value="COLUMN=VALUE")] = Field(
        default_factory=dict, max_length=200
    )
    """Likewise, the level of another grouping, or the value of a covariate."""
    ranking: RankingText = None
    """In place of the model's ranking or weights: all the constraints, highest first."""

    def load(self, context: Context) -> Model:
        if self.ranking is None:
            return context.model(self.model)
        if context.control and context.control.budget <= BRIEF:
            raise TooLarge("compiling a ranking needs a larger budget")
        # A bundled grammar need have no weights of its own.
        if isinstance(self.model, str) and self.model in examples.NAMES:
            return Model.of_ranking(examples.grammar(self.model), self.ranking, self.model)
        model = context.model(self.model)
        return Model.of_ranking(model.source, self.ranking, model.name)


class PredictResult(Lazy, BaseResult):
    model: str
    version: int | None = None
    """The saved version that answered."""
    predictions: list[Prediction]
    ratings: list[MeanRating] | None = None
    """For a model that was fitted to ratings, each output's mean."""
    derivations: list[Derivation] | None = None
    """For a serial or stratal grammar, the likeliest way to each output."""

    def summary(self) -> str:
        return f"The predictions of {self.model} for {cells.plural(self.predictions, 'input')}."

    def present(self) -> Parts:
        if self.ratings:
            yield Table(
                "Ratings",
                self.ratings,
                {"Input": "input", "Output": "output", "Mean rating": "predicted"},
            )
        yield from prediction_table(self)
        yield from derivation_table(self.derivations or [])

    def illustrate(self) -> Pictures:
        yield from derivation_pictures(self.derivations or [])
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
    model = request.load(context)
    is_given = request.tableaux or "inputs" in request.model_fields_set
    inputs = request.inputs if is_given else model.source.inputs
    given = request.given
    if request.participant is not None:
        given = given | {"participant": request.participant}
    if request.given and not model.hierarchy:
        raise InvalidInput(f"given: {model.name} has no groupings or covariates")
    if model.has_derivations and not isinstance(request.tableaux, Tableaux):
        predictions, derivations = model.derive(
            inputs, request.tableaux, request.temperature, request.top, context.control
        )
        result = result_of(model, predictions)
        result.fields["derivations"] = derivations
        return result
    if isinstance(request.tableaux, Tableaux):
        if request.inputs:
            raise InvalidInput("give a file of tableaux or inputs, not both")
        model = model.on(request.tableaux)
        predictions = model.evaluate(request.tableaux, request.temperature, context.control, given)
    else:
        predictions = model.predict(
            inputs,
            request.tableaux,
            request.temperature,
            request.top,
            context.control,
            given,
        )
    if request.top:
        predictions = predictions.top(request.top)
    result = result_of(model, predictions)
    if model.hierarchy and model.hierarchy.scale:
        ratings = model.ratings(_rated(request, inputs, model, context), request.temperature, given)
        result.fields["ratings"] = [it.model_dump(exclude_none=True) for it in ratings]
    return result


def _rated(request: PredictRequest, inputs: list[str], model: Model, context: Context) -> Tableaux:
    if isinstance(request.tableaux, Tableaux):
        return request.tableaux
    if isinstance(model.source, Grammar) and model.source.compiled.ignores_input:
        own = [Tableau.checked({"input": it, "candidates": [it]}) for it in inputs]
        return model.tableaux((), own + request.tableaux, context.control)
    return model.tableaux(inputs, request.tableaux, context.control)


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
