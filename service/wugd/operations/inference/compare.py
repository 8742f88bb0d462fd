"""Models of one set of data side by side, in one framework or in several."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import Field

from wugd import plots
from wugd._core import Predictions, Tableaux, fit_noisy, outline
from wugd.errors import InvalidInput, NotFound, at
from wugd.frameworks import FRAMEWORKS, RECIPE, FrameworkName
from wugd.grammar import Corpus
from wugd.messages import ConstraintValues, Message, Names, listing, parse_json
from wugd.models import Model, NamedModel
from wugd.operations.base import Context, operation
from wugd.operations.inference.observations import Observations
from wugd.operations.inference.subsets import (
    Modelled,
    Subset,
    Subsets,
    Subsetting,
    SubsettingTrials,
)
from wugd.operations.learning.trainer import Trainer
from wugd.presentation import Analysis, Facts, Parts, Pictures, Shown, Table, cells
from wugd.presentation.statistics import CRITERIA, LIKELIHOOD_RATIO
from wugd.statistics.information_criteria import criteria
from wugd.statistics.likelihood_ratio import LikelihoodRatio

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_PRECISE = 0.1
"""A log likelihood whose standard error is above this gets a warning."""
_LEAST_WEIGHT = 1e-12


class CompareRequest(SubsettingTrials):
    models: list[NamedModel] = Field(min_length=2, max_length=100)
    """Each is a framework to fit, as `noisy-hg`, `maxent with A, B` or `maxent without C`, or the
    name of a saved model, which is scored as it is and may have other constraints."""
    trials: int = Field(200_000, ge=1, le=10**12)
    """For `ot` and `hg`, which are learned online."""


class Contender(Message):
    name: str
    framework: FrameworkName
    parameters: int
    log_likelihood: float | None = None
    """Absent, with the criteria, if an observed output has probability 0."""
    aic: float | None = None
    aicc: float | None = None
    bic: float | None = None
    delta_aic: float | None = None
    """Above the lowest."""
    akaike_weight: float = 0
    """Its share of the evidence among these models."""
    squared_error: float | None = None
    """Σ (predicted − observed share)², over the outputs of observed inputs. Absent on lattices."""
    weights: dict[str, float]


class NestedTest(LikelihoodRatio):
    simpler: str
    fuller: str


class CompareResult(Modelled, Analysis):
    models: list[Contender]
    """In the order given."""
    best: str
    """By AIC or, if no model has one, by squared error."""
    tests: list[NestedTest]
    """Of each fitted MaxEnt model against the next larger ones that contain it."""
    warnings: list[str]

    def summary(self) -> str:
        measure = "AIC" if any(it.aic is not None for it in self.models) else "squared error"
        return f"Of {cells.plural(self.models, 'model')}, the best by {measure} is {self.best}."

    def present(self) -> Parts:
        shown: Shown = {"Model": "name", "Parameters": "parameters", **CRITERIA}
        shown |= {"ΔAIC": "delta_aic", "Akaike weight": ("akaike_weight", cells.decimals(4))}
        yield Table(
            "Models", self.models, shown | {"Squared error": "squared_error"}, keeps_blanks=True
        )
        if self.tests:
            label: Shown = {"Test": lambda row: f"{row['simpler']} against {row['fuller']}"}
            yield Table("Tests", self.tests, label | LIKELIHOOD_RATIO)
        yield Facts({"Best": self.best})

    def illustrate(self) -> Pictures:
        rows = [{"label": it.name, "value": it.delta_aic} for it in self.models]
        yield from plots.listed(rows, title="Models compared", x_label="AIC above the lowest")


@dataclass
class _Entry:
    name: str
    model: Model
    tableaux: Tableaux
    parameters: int
    warnings: list[str]
    subset: Subset | None = None
    """Its constraints, if it was fitted here in MaxEnt."""
    log_likelihood: float | None = None
    """If it is known without an evaluation of the tableaux."""
    is_learned: bool = False
    """Whether it was learned here, and not by maximum likelihood."""


@operation(
    CompareRequest,
    CompareResult,
    rpc="InferenceService/Compare",
    route="POST /v1/compare",
    command="compare DATA MODELS",
    long=True,
)
def compare(request: CompareRequest, context: Context) -> CompareResult:
    """Compare models of the same data by information criteria, and test those that are nested."""
    recipes = list(map(_recipe, request.models))
    may_sum = all(it[1].lower() == "maxent" for it in recipes if it)
    notes = [] if may_sum and all(recipes) else _keep_independent(request)
    subsets = request.subsets(context, may_sum) if any(recipes) else None
    observations = Observations(request, context)
    entries = [
        _fitted(recipe, request, subsets, context)
        if recipe and subsets
        else _saved(given, request, observations, context)
        for given, recipe in zip(request.models, recipes, strict=True)
    ]
    names = Counter(entry.name for entry in entries)
    for number, entry in enumerate(entries, 1):
        entry.name += f" {number}" * (names[entry.name] > 1)
    tokens = _tokens(entries, request.per_input)
    models = [_score(entry, tokens, request.per_input, context) for entry in entries]
    warnings = [f"{entry.name}: {warning}" for entry in entries for warning in entry.warnings]
    if learned := [entry.name for entry in entries if entry.is_learned]:
        warnings.append(
            f"For {listing(learned)} the learner does not maximise the likelihood, so a better "
            "grammar may exist."
        )
    if scored := [(model, model.aic) for model in models if model.aic is not None]:
        least = min(aic for _, aic in scored)
        total = sum(math.exp((least - aic) / 2) for _, aic in scored)
        for model, aic in scored:
            model.delta_aic, model.akaike_weight = aic - least, math.exp((least - aic) / 2) / total
    if impossible := [model.name for model in models if model.aic is None]:
        warnings.append(
            f"An observed output has probability 0 under {listing(impossible)}, which leaves no "
            "likelihood; go by the squared error."
        )
    best = min(models, key=lambda it: (it.aic is None, it.aic or 0, it.squared_error or 0))
    fitted = {entry.subset: entry.name for entry in entries if entry.subset is not None}
    tests = [
        NestedTest(simpler=name, fuller=fitted[fuller], **dict(subsets.test(fuller, simpler)))
        for simpler, name in fitted.items()
        for fuller in fitted
        if subsets
        and simpler < fuller
        and not any(simpler < between < fuller for between in fitted)
    ]
    return CompareResult(
        models=models,
        best=best.name,
        tests=tests,
        warnings=warnings,
        notes=request.notes + notes,
        **dict(subsets.modelled if subsets else Modelled()),
    )


def _keep_independent(request: CompareRequest) -> list[str]:
    """Other frameworks and saved models have a likelihood only for independent responses."""
    only = "only MaxEnt models that are fitted here"
    if request.is_asked_for:
        raise InvalidInput(f"models: random effects, covariates and ratings suit {only}")
    if request.choices and not all(map(_recipe, request.models)):
        raise InvalidInput("choices: a saved model is scored on the data themselves")
    has_participants = not request.independent and request.has_participants()
    request.independent = True
    return [
        f"Responses were treated as independent: participants can vary in {only}."
    ] * has_participants


def _recipe(given: str | Model) -> re.Match[str] | None:
    return RECIPE.fullmatch(given.strip()) if isinstance(given, str) else None


def _fitted(
    recipe: re.Match[str], request: CompareRequest, subsets: Subsets, context: Context
) -> _Entry:
    name, framework, everything = recipe[0], recipe[1].lower(), range(len(subsets.names.full))
    named = set(subsets.names.listed(recipe[3], "models")) if recipe[3] else set()
    kept = Subset(named if (recipe[2] or "").lower() == "with" else set(everything) - named)
    if framework == "maxent":
        if left := [subsets.names.full[k] for k in everything if k not in kept | subsets.all]:
            raise InvalidInput(f"models: '{name:.80}' leaves out {listing(left)}, which is fixed")
        subset = kept & subsets.all
        weights = dict.fromkeys(subsets.names.full, 0.0) | subsets.weights(subset)
        model = Model(subsets.tableaux, weights, request.temperature)
        told, log_likelihood = subsets.warnings(subset), subsets.fit(subset)["log_likelihood"]
        return _Entry(
            name, model, subsets.tableaux, subsets.parameters(subset), told, subset, log_likelihood
        )
    tableaux = subsets.tableaux.keeping([k in kept for k in everything])
    settings = (
        {"algorithm": "strata"}
        if framework == "strata"
        else {
            "framework": framework,
            "trials": request.trials,
            "allow_negative": request.allow_negative,
        }
    )
    rankings = request.rankings(None) or []
    among = [it for it in rankings if {it.higher, it.lower} <= set(tableaux.constraints)]
    trainer = Trainer.checked(settings | {"seed": request.seed, "a_priori": among or None})
    with at(name):
        entry = _trained(name, trainer, tableaux, request.per_input, context)
    if any(subsets.settings["sigma"]) or len(subsets.all) < len(everything):
        entry.warnings.append("The prior and the fixed weights apply to maxent alone.")
    return entry


def _trained(
    name: str, trainer: Trainer, tableaux: Tableaux, per_input: bool, context: Context
) -> _Entry:
    """By maximum likelihood, if the framework has a likelihood with a slope."""
    if trainer.framework == "exponential-maxent" and not trainer.a_priori:
        plain = Subsetting(data=tableaux, per_input=per_input).subsets(context)
        values = [math.log(max(it, _LEAST_WEIGHT)) for it in plain.fit(plain.all)["weights"]]
        model = trainer.model(tableaux, values)
        return _Entry(name, model, tableaux, _parameters(model), plain.warnings(plain.all))
    if not trainer.kind.noise:
        model, told = trainer.train(tableaux, per_input, context.control)
        return _Entry(name, model, tableaux, _parameters(model), told, is_learned=True)
    found = fit_noisy(tableaux, per_input, *trainer.setup(Names.of(tableaux)), context.control)
    model, log_likelihood = trainer.model(tableaux, found["values"]), found["log_likelihood"]
    entry = _Entry(name, model, tableaux, _parameters(model), [])
    entry.log_likelihood = -math.inf if log_likelihood is None else log_likelihood
    if not found["converged"]:
        entry.warnings.append("The fit stopped short of the optimum.")
    if log_likelihood is not None and (error := found["standard_error"]) > _PRECISE:
        entry.warnings.append(
            f"The log likelihood is an estimate, with standard error {error:.2f}."
        )
    return entry


def _saved(
    given: str | Model, request: CompareRequest, observations: Observations, context: Context
) -> _Entry:
    try:
        model = context.model(given)
    except (NotFound, InvalidInput) as error:
        raise type(error)(f"models: {error}; the frameworks are {listing(FRAMEWORKS)}") from None
    data, log_likelihood = observations.under(model), None
    if isinstance(data, Corpus) and model.maxent():
        predictions = model.predict_corpus(data, context.control)
        log_likelihood = predictions.log_likelihood(request.per_input)
        data = data.evidence(context.control)
    elif isinstance(data, Corpus):
        data = data.tableaux(context.control)
    return _Entry(model.label, model.on(data), data, _parameters(model), [], None, log_likelihood)


def _parameters(model: Model) -> int:
    """Where all the values can be shifted alike, there is one fewer to estimate."""
    framework = model.framework
    can_shift = not framework.kind.is_weighted or framework.framework == "exponential-hg"
    return max(len(model.weights) - _fixed(model) - can_shift, 0)


def _fixed(model: Model) -> int:
    """How many of its weights were given to its fit."""
    settings = parse_json(model.training.settings) if model.training else {}
    fixed = ConstraintValues.checked(settings.get("fixed", {}))
    return sum(it is not None for it in fixed.resolve(Names.of(model.source), "fixed"))


def _tokens(entries: list[_Entry], per_input: bool) -> float:
    """The size of the data, which all the models must share."""
    totals = (_totals(outline(entry.tableaux)) for entry in entries)
    sizes = [float((it > 0).sum() if per_input else it.sum()) for it in totals]
    if not sizes[0]:
        raise InvalidInput("data: no output has a frequency above 0, so there is nothing to score")
    for entry, size in zip(entries, sizes, strict=True):
        if not math.isclose(size, sizes[0]):
            raise InvalidInput(
                f"models: {entries[0].name} reads {sizes[0]:g} observations in the data and "
                f"{entry.name} reads {size:g}, so their likelihoods cannot be compared"
            )
    return sizes[0]


def _score(entry: _Entry, tokens: float, per_input: bool, context: Context) -> Contender:
    tableaux, model, fields = entry.tableaux, entry.model, dict[str, object]()
    log_likelihood = entry.log_likelihood
    if len(outline(tableaux)) == len(tableaux):
        predictions = model.evaluate(tableaux, None, context.control)
        fields["squared_error"] = _squared_error(tableaux, predictions)
        if log_likelihood is None:
            log_likelihood = predictions.log_likelihood(per_input)
    if log_likelihood is not None and math.isfinite(log_likelihood):
        fields |= criteria(log_likelihood, entry.parameters, tokens)
        fields["log_likelihood"] = log_likelihood
    fields |= {"name": entry.name, "parameters": entry.parameters, "weights": model.weights}
    return Contender.checked(fields | {"framework": model.framework.framework})


def _totals(tableaux: Tableaux) -> "NDArray[np.float64]":
    """The tokens of each input."""
    import numpy as np

    owners = np.repeat(np.arange(len(tableaux)), tableaux.outputs_per_input)
    return np.asarray(np.bincount(owners, tableaux.frequencies), np.float64)


def _squared_error(tableaux: Tableaux, predictions: Predictions) -> float:
    totals = _totals(tableaux).repeat(tableaux.outputs_per_input)
    seen = totals > 0
    misses = predictions.probabilities[seen] - tableaux.frequencies[seen] / totals[seen]
    return float(misses @ misses)
