"""Online learning: one datum at a time, under any framework and update rule."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean, stdev
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from wugd import _core, plots
from wugd.errors import InvalidInput, at
from wugd.formats.praat import OtGrammar
from wugd.frameworks import Framework, FrameworkName, Kind, positions
from wugd.grammar import LISTED_FOR_LEARNERS
from wugd.messages import (
    ConstraintValues,
    Encoded,
    Message,
    Names,
    Option,
    PerConstraint,
    Prediction,
    finite,
    listing,
)
from wugd.models import Model
from wugd.operations.base import Context, operation
from wugd.operations.grammars.models import Saving
from wugd.operations.grammars.predict import with_predictions
from wugd.operations.inputs.classes import Classes, bias_by_constraint
from wugd.operations.inputs.data import WithData
from wugd.operations.learned import Learned
from wugd.presentation import Facts, Parts, Pictures, Table, cells
from wugd.presentation.grammars import grammar_picture, prediction_table, value_name, weight_table

Rule = Literal[
    "gla",
    "perceptron",
    "gradient",
    "magri",
    "demotion-only",
    "edcd",
    "edcd-vacation",
    "symmetric-one",
    "symmetric-skippable",
    "weighted-uncancelled",
    "weighted-all",
    "highest-down",
    "highest-down-2012",
    "high-down",
]
Parsing = Literal["expected", "robust"]
Order = Literal["random", "file"]

# A fixed number, so that a word's prediction does not depend on the words sent with it.
SAMPLES_OF_SAVED_MODEL = 10_000
# Measured for a run or a checkpoint, with the reply.
_BYTES_PER_POINT, _BYTES_PER_WEIGHT = 2700, 80


def _as_list(value: object) -> object:
    return [value] if isinstance(value, int | float) else value


class Learner(Framework, Classes):
    """One online learner."""

    framework: FrameworkName = "stochastic-ot"
    """What turns violations into probabilities."""
    rule: Rule | None = None
    """By default `gla` for Stochastic OT, `edcd` for OT, and `perceptron` for weights."""
    trials: int = Field(40_000, ge=0, le=10**12)
    """In all. The stages share them equally, and all are run."""
    plasticity: Annotated[
        list[float], BeforeValidator(_as_list, json_schema_input_type=list[float] | float)
    ] = []
    """One per stage. By default 2, 0.2, 0.02, 0.002 for Stochastic OT."""
    plasticity_noise: float = Field(0.0, ge=0)
    """The standard deviation of each step, as a share of the plasticity."""
    initial: PerConstraint | None = None
    """Where values start: by default a Praat grammar's, or 100 for rankings and 0 for weights."""
    initial_markedness: float | None = None
    """Where markedness constraints start."""
    initial_faithfulness: float | None = None
    """Where faithfulness constraints start."""
    rates: PerConstraint | None = None
    """What each constraint's steps are multiplied by. 0 freezes it. By default 1, or its
    plasticity in a Praat grammar."""
    bias: PerConstraint | None = None
    """A lasting bias: on each trial a value falls by this share of the plasticity, down to 0. One
    number applies to every faithfulness constraint."""
    allow_negative: bool = False
    """Let weights fall below 0."""
    a_priori_gap: float | None = Field(None, ge=0)
    """How far apart fixed rankings are kept: by default 20 in Stochastic OT, and otherwise 1."""
    parsing: Parsing = "expected"
    """How an output that has several parses is interpreted."""
    ties_are_errors: Annotated[bool | None, Option("--ties-are-errors/--break-ties")] = None
    """By default, in OT and HG without noise. Otherwise ties are broken at random."""
    per_input: bool = False
    """Hear every observed input equally often."""
    temperature: float = Field(1.0, gt=0)
    """Divides every harmony."""

    @property
    def chosen_rule(self) -> Rule:
        return self.rule or _usual_rule(self.kind)

    @property
    def needs_only_contenders(self) -> bool:
        """Whether no bounded candidate can win, whatever values the learner reaches."""
        kind = self.kind
        if kind.decision == "weighting" and kind.link in ("identity", "at_least_zero"):
            return not (kind.noise or self.allow_negative)
        return kind.has_losers

    @property
    def evaluation(self) -> Framework:
        """Its framework alone. Fixed rankings bind its values, and not their evaluation."""
        return Framework(
            framework=self.framework, noise=self.noise, samples=self.samples, seed=self.seed
        )

    def take_framework(self, praat: OtGrammar | None) -> None:
        """That of a Praat grammar, unless one is named."""
        if praat and "framework" not in self.model_fields_set:
            self.framework = praat.framework

    def take_start(self, praat: OtGrammar | None, names: Names) -> None:
        """A Praat grammar's plasticities and, in its own framework, its values, where no setting
        says otherwise."""
        if praat is None:
            return

        def filled(field: str, found: dict[str, float]) -> ConstraintValues:
            given = (getattr(self, field) or ConstraintValues()).resolve(names, field)
            own = {name: it for name, it in zip(names.full, given, strict=True) if it is not None}
            return ConstraintValues(by_name=found | own)

        if praat.plasticities:
            self.rates = filled("rates", praat.plasticities)
        has_start = (self.initial_markedness, self.initial_faithfulness) != (None, None)
        if praat.is_like(self.kind) and not has_start:
            self.initial = filled("initial", praat.values)
            self.allow_negative |= min(praat.values.values(), default=0) < 0

    def setup(
        self, names: Names, order: Order = "random"
    ) -> tuple["_core._Framework", "_core._OnlineSettings"]:
        return self.evaluation.for_core(names, self.temperature), _settings(self, order, names)

    def schedule(self, runs: int, first_run: int, checkpoints: int) -> "_core._Schedule":
        if self.plasticity[:1] == [0] and any(self.plasticity):
            raise InvalidInput("plasticity: a first stage of 0 learns nothing; write 0.1, not 0,1")
        return {
            "trials": self.trials,
            "plasticities": self.plasticity or _usual_plasticity(self.kind, self.chosen_rule),
            "checkpoints": checkpoints,
            "seed": self.seed or 0,
            "runs": runs,
            "first_run": first_run,
        }


class LearnSettings(Learner):
    order: Order = "random"
    """Draw data by frequency, or cycle through the observed outputs."""
    runs: int = Field(1, ge=1, le=10**6)
    """Learners to run in parallel, each with its own random stream."""
    first_run: int = Field(0, ge=0, le=10**15)
    """The number of the first run. A run's result depends only on its number and the seed."""
    checkpoints: int = Field(0, ge=0, le=10**7)
    """How many evenly spaced points each learning curve has."""


class LearnRequest(LearnSettings, Saving, WithData):
    predictions: bool = True
    """Give the probabilities of the data under the first run's grammar."""

    def for_pictures(self) -> dict[str, Any]:
        return {} if self.checkpoints else {"checkpoints": min(100, 10_000 // self.runs)}


class Checkpoint(Message):
    trial: int
    errors: int
    """Since the checkpoint before."""
    weights: dict[str, float]


class Run(Message):
    weights: dict[str, float]
    status: Literal["settled", "unsettled", "diverged"]
    errors: int
    error_rate: float
    """In the last quarter of the last stage."""
    curve: list[Checkpoint] = []


class LearnResult(Learned):
    framework: FrameworkName
    rule: Rule
    weights: dict[str, float]
    """The first run's weights or ranking values, which the predictions and a saved model use."""
    converged: bool
    """Whether every run settled."""
    trials: int
    seed: int
    runs: list[Run]
    mean_weights: dict[str, float] = {}
    """With several runs."""
    standard_deviations: dict[str, float] = {}
    log_likelihood: float | None = None
    """With predictions, unless an observed output has probability 0."""
    samples: int | None = None
    """Evaluations per input, if the predictions were sampled."""
    noise: float = 0.0
    """The standard deviation that evaluation adds to each value."""
    warnings: list[str]
    saved: str | None = None
    """The name and version that it was saved as."""
    predictions: list[Prediction] | None = None

    def summary(self) -> str:
        found = f"{value_name(self.framework)}s after {cells.plural(self.trials, 'trial')}"
        return f"{found}{'' if self.converged else ', which had not settled in every run'}."

    def present(self) -> Parts:
        yield from prediction_table(self)
        first = self.runs[0]
        values = weight_table(self.weights, self.framework)
        if self.mean_weights:
            means, spread = self.mean_weights, self.standard_deviations
            rows = (
                {**row, "mean": means[name], "standard_deviation": spread[name]}
                for row in values.rows
                for name in [row["constraint"]]
            )
            shown = {"Constraint": "constraint", "First run": "weight", "Mean": "mean"}
            values = Table(values.title, rows, shown | {"SD": "standard_deviation"})
        yield values
        if first.curve:
            points = (
                {"trial": it.trial, "errors": it.errors}
                | {f"weight of {name}": weight for name, weight in it.weights.items()}
                for it in first.curve
            )
            columns = [(name, f"weight of {name}") for name in self.weights]
            yield Table(
                "Learning curve", points, [("Trial", "trial"), ("Errors", "errors"), *columns]
            )
        settled = sum(run.status == "settled" for run in self.runs)
        yield Facts(
            {
                "Learner": f"{self.framework} with {self.rule}",
                "Trials": f"{self.trials:,} (seed {self.seed})",
                "Settled": f"{settled} of {len(self.runs)} runs",
                "Errors at the end": f"{first.error_rate:.2%}",
                "Samples per input": self.samples,
                "Saved as": self.saved,
            }
        )

    def illustrate(self) -> Pictures:
        yield from grammar_picture(self.weights, self.framework, self.noise)
        unit = value_name(self.framework)
        if curve := self.runs[0].curve:
            trials = [float(point.trial) for point in curve]
            lines = [
                plots.Curve(name=name, x=trials, y=[point.weights[name] for point in curve])
                for name in self.weights
            ]
            caption = "The first run." if len(self.runs) > 1 else ""
            yield plots.curves(
                lines, title="Learning curves", caption=caption, x_label="Trial", y_label=unit
            )
        yield from plots.against_data(self.predictions or [])
        if spread := self.standard_deviations:
            means = self.mean_weights
            spans = {name: (it - spread[name], it + spread[name]) for name, it in means.items()}
            title, caption = f"Over {len(self.runs):,} runs", "The mean, ± one standard deviation."
            yield plots.weights(means, spans, title=title, caption=caption, x_label=unit)

    def as_asked(self, added: Mapping[str, Any]) -> Self:
        runs = [run.model_copy(update={"curve": []}) for run in self.runs]
        return self.model_copy(update={"runs": runs}) if added else self


@operation(
    LearnRequest,
    LearnResult,
    rpc="RankingService/Learn",
    route="POST /v1/learn",
    command="learn DATA",
    positional="data framework rule",
    long=True,
)
def learn(request: LearnRequest, context: Context) -> LearnResult | Encoded[LearnResult]:
    """Learn weights or ranking values from one datum at a time, as the GLA does."""
    if request.needs_only_contenders:
        tableaux, grammar, _ = request.contenders(context, LISTED_FOR_LEARNERS, "learning")
    else:
        tableaux, grammar = request.load(context)
    request.take_classes_from(grammar)
    request.a_priori = request.rankings(request.a_priori)
    names = Names.of(tableaux)
    request.take_framework(request.praat)
    request.take_start(request.praat, names)
    framework, setup = request.evaluation, request.setup(names, request.order)
    schedule = request.schedule(request.runs, request.first_run, request.checkpoints)
    points = request.runs * (1 + min(request.checkpoints, request.trials + 1))
    each = _BYTES_PER_POINT + _BYTES_PER_WEIGHT * len(names.full)
    context.check_memory("runs and checkpoints", points * each)
    with at(request.data_name):
        found = _core.learn_online(tableaux, request.per_input, *setup, schedule, context.control)

    result = _result(request, found, names, context)
    if request.praat and request.praat.leak:
        result.warnings.append("The Praat grammar has a leak, which this learner does not apply.")
    model = Model(grammar or tableaux, result.weights, request.temperature, framework=framework)
    predictions = model.evaluate(tableaux, None, context.control) if request.predictions else None
    if predictions:
        result.log_likelihood = finite(predictions.log_likelihood(request.per_input))
        result.samples = predictions.samples
    if request.save:
        training = request.training(
            LearnSettings, tableaux.fingerprint(), result.runs[0].status, result.warnings
        )
        training.seed, training.log_likelihood = result.seed, result.log_likelihood
        if framework.kind.noise:
            framework.samples = framework.samples or SAMPLES_OF_SAVED_MODEL
        model = replace(model, training=training)
    request.save_model(model, result, context)
    return with_predictions(result, predictions) if predictions else result


def _usual_rule(kind: Kind) -> Rule:
    return "perceptron" if kind.is_weighted else "gla" if kind.noise else "edcd"


def _usual_plasticity(kind: Kind, rule: Rule) -> list[float]:
    if kind.link == "exponential":
        return [0.1, 0.01, 0.001]
    if kind.is_categorical or rule in ("edcd", "edcd-vacation"):
        return [1]
    return [1, 0.1, 0.01, 0.001] if kind.is_weighted else [2, 0.2, 0.02, 0.002]


def _settings(request: Learner, order: Order, names: Names) -> "_core._OnlineSettings":
    kind, rule = request.kind, request.chosen_rule
    is_symmetric = rule in ("gla", "perceptron", "gradient")
    # Only differences matter in Exponential HG, and these are the rules that Praat centres.
    centres = is_symmetric or rule == "symmetric-skippable"
    has_floor = kind.is_weighted and kind.link == "identity" and not request.allow_negative
    gap = 20.0 if kind.noise and not kind.is_weighted else 1.0
    ties_are_errors = request.ties_are_errors
    rates = (request.rates or ConstraintValues()).resolve(names, "rates")
    return {
        "rule": "symmetric" if is_symmetric else rule,
        "by_marks": kind.is_weighted or rule == "perceptron",
        "from_expectations": rule == "gradient",
        "centred": request.framework == "exponential-hg" and centres and request.rates is None,
        "parsing": request.parsing,
        "order": order,
        "ties_are_errors": kind.is_categorical if ties_are_errors is None else ties_are_errors,
        "initial": _initial(request, names),
        "rates": [1.0 if rate is None else rate for rate in rates],
        "floor": 0.0 if has_floor else None,
        "biases": _biases(request, names),
        "plasticity_noise": request.plasticity_noise,
        "a_priori": positions(request.a_priori, names, "a_priori"),
        "a_priori_gap": gap if request.a_priori_gap is None else request.a_priori_gap,
    }


def _biases(request: Learner, names: Names) -> list[tuple[int, float]]:
    if request.bias is None:
        return []
    biases = bias_by_constraint(request.bias, names, request.is_faithfulness(names))
    return [(k, bias) for k, bias in enumerate(biases) if bias]


def _initial(request: Learner, names: Names) -> list[float]:
    """A constraint's own value, or else its class's, or else the default."""
    given = request.initial or ConstraintValues()
    own = given.resolve_own(names, "initial")
    by_class = {False: request.initial_markedness, True: request.initial_faithfulness}
    usual = 0.0 if request.kind.is_weighted else 100.0
    return [
        next(v for v in (value, by_class[is_faithfulness], given.default, usual) if v is not None)
        for value, is_faithfulness in zip(own, request.is_faithfulness(names), strict=True)
    ]


def _result(
    request: LearnRequest, found: list["_core._Run"], names: Names, context: Context
) -> LearnResult:
    def named(values: list[float]) -> dict[str, float]:
        return dict(zip(names.full, values, strict=True))

    runs = [
        Run(
            weights=named(run["values"]),
            status=run["status"],
            errors=run["errors"],
            error_rate=run["error_rate"],
            curve=[
                Checkpoint(
                    trial=point["trial"], errors=point["errors"], weights=named(point["values"])
                )
                for point in context.each("listing", run["curve"])
            ],
        )
        for run in context.each("listing", found)
    ]
    result = LearnResult(
        framework=request.framework,
        rule=request.chosen_rule,
        weights=runs[0].weights,
        converged=all(run.status == "settled" for run in runs),
        trials=request.trials,
        seed=request.seed or 0,
        runs=runs,
        noise=request.kind.noise,
        warnings=_warnings(found, names),
    )
    if len(runs) > 1:
        columns = list(zip(*(run["values"] for run in found), strict=True))
        result.mean_weights = named([fmean(column) for column in columns])
        result.standard_deviations = named([stdev(column) for column in columns])
    return result


def _warnings(found: list["_core._Run"], names: Names) -> list[str]:
    warnings = []
    for status, what in ("diverged", "diverged"), ("unsettled", "never settled"):
        if runs := [run for run in found if run["status"] == status]:
            who = "The learner" if len(found) == 1 else f"{len(runs)} of {len(found)} runs"
            rate = fmean(run["error_rate"] for run in runs)
            drifting = [names.full[k] for k in sorted({k for run in runs for k in run["drifting"]})]
            moving = f", and {listing(drifting)} kept moving one way" if drifting else ""
            warnings.append(f"{who} {what}: at the end {rate:.1%} of trials were errors{moving}.")
    return warnings
