"""One input's candidates, however many they are: the likeliest and, under MaxEnt, samples."""

import math
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from wugd import _core
from wugd._core import MaxEnt, Tableaux
from wugd.errors import InvalidInput, TooLarge
from wugd.frameworks import Seed
from wugd.grammar import ALL_STRINGS
from wugd.messages import Message
from wugd.models import Model, NamedModel
from wugd.models.parses import winning_parses
from wugd.operations.base import Context, operation
from wugd.presentation import BaseResult, Facts, Parts, Row, Shown, Table, cells
from wugd.presentation.grammars import mark_columns

_MAX_SAMPLES = 1_000_000


class WithModel(Message):
    model: NamedModel
    """A bundled or saved name, or one version, as `L@2`."""
    temperature: float | None = Field(None, gt=0)
    """In place of the model's."""

    def under_maxent(self, model: Model) -> tuple[_core.Grammar | Tableaux, MaxEnt]:
        if (maxent := model.maxent(self.temperature)) is None:
            raise InvalidInput(f"{model.name}: this needs a MaxEnt model without noise")
        source = model.source
        return source if isinstance(source, Tableaux) else source.compiled, maxent


class ParseRequest(WithModel):
    input: str
    """The underlying form."""
    output: str | None = None
    """What was heard. Without it, all the input's candidates compete."""
    top: int = Field(10, ge=1, le=1000)
    """How many parses to list."""


class Parse(Message):
    output: str
    parse: str | None = None
    """Its alignment, feet and hidden features."""
    probability: float
    """Given the output, if there is one."""
    violations: list[float]


class ParseResult(BaseResult):
    constraints: list[str]
    parses: list[Parse]
    """The likeliest first."""
    remainder: float
    """The probability of those that are not listed."""
    expected_violations: list[float]
    """The mean over all of them, listed or not."""
    probability: float | None = None
    """Of the output, summed over its parses."""
    log_z: float | None = None
    """In MaxEnt, the logarithm of Σ exp(harmony) over all the input's candidates."""

    def summary(self) -> str:
        return f"The likeliest {cells.plural(self.parses, 'parse')}."

    def present(self) -> Parts:
        marks = mark_columns(self.constraints, [it.violations for it in self.parses])
        means = [round(mean, 2) for mean in self.expected_violations]
        rows: list[Row] = [*map(vars, self.parses), {"_violations": means}]
        shown: Shown = {"Output": lambda row: row.get("output", "(mean)")}
        shown |= {"Parse": "parse", "Probability": "probability"}
        yield Table("Parses", rows, [*shown.items(), *marks], spread=self.constraints)
        yield Facts(
            {"Not listed": self.remainder, "P(output)": self.probability, "Log Z": self.log_z}
        )


@operation(
    ParseRequest,
    ParseResult,
    rpc="HiddenService/Parse",
    route="POST /v1/models/{name}/parse",
    command="parse MODEL INPUT OUTPUT",
    scope="predict",
)
def parse(request: ParseRequest, context: Context) -> ParseResult:
    """Give the posterior over an output's parses or, without an output, the best candidates."""
    model, word = context.model(request.model), (request.input, request.output)
    found: Mapping[str, Any]
    if model.framework.is_plain_maxent:
        found = _core.best_parses(*request.under_maxent(model), word, request.top, context.control)
    else:
        found = winning_parses(model, word, request.top, request.temperature, context.control)
    remainder = max(0.0, 1 - math.fsum(parse["probability"] for parse in found["parses"]))
    constraints = model.source.constraints
    return ParseResult.checked({"constraints": constraints, "remainder": remainder, **found})


class SampleRequest(WithModel):
    inputs: list[str] = []
    """By default, those of the grammar file. A phonotactic grammar needs none."""
    count: int = Field(1, ge=1)
    """Outputs for each input."""
    seed: Seed = 0
    """For the random numbers. The same seed gives the same result."""


class Sample(Message):
    input: str
    outputs: list[str]


class SampleResult(BaseResult):
    samples: list[Sample]

    def summary(self) -> str:
        count = sum(len(it.outputs) for it in self.samples)
        return f"{cells.plural(count, 'output')}, drawn at random."

    def present(self) -> Parts:
        rows = ({"input": it.input, "output": one} for it in self.samples for one in it.outputs)
        yield Table("Samples", rows, {"Input": "input", "Output": "output"})


@operation(
    SampleRequest,
    SampleResult,
    rpc="HiddenService/Sample",
    route="POST /v1/models/{name}/sample",
    command="sample MODEL INPUTS",
    positional="model inputs count",
    scope="predict",
)
def sample(request: SampleRequest, context: Context) -> SampleResult:
    """Draw outputs for each input, with the model's probabilities."""
    source, maxent = request.under_maxent(context.model(request.model))
    usual: list[str] = []
    if isinstance(source, _core.Grammar):
        usual = [ALL_STRINGS] if source.ignores_input else source.inputs
    if not usual and "inputs" not in request.model_fields_set:
        raise InvalidInput("inputs: give at least one; only a phonotactic grammar needs none")
    inputs = request.inputs or usual
    if (total := request.count * len(inputs)) > _MAX_SAMPLES:
        raise TooLarge(f"count: that makes {total:,} samples; the limit is {_MAX_SAMPLES:,}")
    drawn = _core.sample_outputs(
        source, maxent, inputs, request.count, request.seed, context.control
    )
    pairs = zip(inputs, drawn, strict=True)
    return SampleResult(samples=[Sample(input=word, outputs=outputs) for word, outputs in pairs])
