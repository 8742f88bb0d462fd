"""Models of one set of data side by side, in one framework or in several."""

import math
import re
from dataclasses import dataclass

from pydantic import Field

from wugd._core import Predictions, Tableaux, outline
from wugd.errors import InvalidInput, NotFound, at
from wugd.frameworks import FRAMEWORKS, RECIPE, FrameworkName
from wugd.messages import Message, Names, listing, with_gaps
from wugd.models import Model, NamedModel
from wugd.operations.base import Context, operation
from wugd.operations.inference.subsets import Subset, Subsets, Subsetting
from wugd.operations.learning.trainer import Trainer
from wugd.statistics.likelihood_ratio import LikelihoodRatio
from wugd.statistics.wald import criteria


class CompareRequest(Subsetting):
    models: list[NamedModel] = Field(min_length=2, max_length=100)
    """Each is a framework to fit, as `noisy-hg`, `maxent with A, B` or `maxent without C`, or the
    name of a saved model, which is scored as it is."""
    trials: int = Field(200_000, ge=1, le=10**12)
    """For frameworks that are learned online."""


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


class CompareResult(Message):
    models: list[Contender]
    """In the order given."""
    best: str
    """By AIC or, if no model has one, by squared error."""
    tests: list[NestedTest]
    """Of each fitted MaxEnt model against the next larger ones that contain it."""
    warnings: list[str]
    notes: list[str] = []
    """What was assumed or left out in reading the data."""

    def rows(self) -> list[dict[str, object]]:
        return with_gaps(map(vars, self.models))


@dataclass
class _Entry:
    name: str
    model: Model
    tableaux: Tableaux
    parameters: int
    warnings: list[str]
    subset: Subset | None = None
    """Its constraints, if it was fitted here by maximum likelihood."""
    is_learned: bool = False
    """Whether it was learned here in another way."""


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
    subsets = request.subsets(context, all(it and it[1].lower() == "maxent" for it in recipes))
    entries = [_entry(given, request, subsets, context) for given in request.models]
    models = [_score(entry, subsets, context) for entry in entries]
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
        if simpler < fuller and not any(simpler < between < fuller for between in fitted)
    ]
    return CompareResult(
        models=models, best=best.name, tests=tests, warnings=warnings, notes=request.notes
    )


def _recipe(given: str | Model) -> re.Match[str] | None:
    return RECIPE.fullmatch(given.strip()) if isinstance(given, str) else None


def _entry(
    given: str | Model, request: CompareRequest, subsets: Subsets, context: Context
) -> _Entry:
    if (recipe := _recipe(given)) is None:
        return _saved(given, request, subsets.tableaux, context)
    name, framework, everything = recipe[0], recipe[1].lower(), range(len(subsets.names.full))
    named = _positions(recipe[3], subsets.names) if recipe[3] else set()
    kept = Subset(named if (recipe[2] or "").lower() == "with" else set(everything) - named)
    if framework == "maxent":
        if left := [subsets.names.full[k] for k in everything if k not in kept | subsets.all]:
            raise InvalidInput(f"models: '{name:.80}' leaves out {listing(left)}, which is fixed")
        subset = kept & subsets.all
        model = Model(
            subsets.tableaux, dict.fromkeys(subsets.names.full, 0.0) | subsets.weights(subset)
        )
        return _Entry(name, model, subsets.tableaux, len(subset), subsets.warnings(subset), subset)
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
        model, warnings = trainer.train(tableaux, request.per_input, context.control)
    return _Entry(name, model, tableaux, _parameters(model), warnings, is_learned=True)


def _saved(given: str | Model, request: CompareRequest, data: Tableaux, context: Context) -> _Entry:
    try:
        model = context.model(given)
    except (NotFound, InvalidInput) as error:
        raise type(error)(f"models: {error}; the frameworks are {listing(FRAMEWORKS)}") from None
    name = model.label
    if request.load_grammar(context) and not isinstance(model.source, Tableaux):
        own = request.model_copy(update={"grammar": model.source, "grammar_text": None})
        data, _ = own.load(context)
    else:
        names = Names.of(data)
        kept = {names.position(constraint, name) for constraint in model.weights}
        data = data.keeping([k in kept for k in range(len(names.full))])
    return _Entry(name, model.on(data), data, _parameters(model), [])


def _parameters(model: Model) -> int:
    """Ranking values can all be shifted alike, which leaves one fewer to estimate."""
    return max(len(model.weights) - (not model.framework.kind.is_weighted), 0)


def _positions(text: str, names: Names) -> set[int]:
    """Of names between commas. A name may hold commas itself, so the longest that fits is taken."""
    pieces, known, found = text.split(","), {*names.full, *names.short}, set[int]()
    longest = 1 + max(name.count(",") for name in known)
    while pieces:
        joined = [",".join(pieces[:size]).strip() for size in range(1, longest + 1)]
        size = max((n for n, name in enumerate(joined, 1) if name in known), default=1)
        found.add(names.position(joined[size - 1], "models"))
        del pieces[:size]
    return found


def _score(entry: _Entry, subsets: Subsets, context: Context) -> Contender:
    tableaux, model, fields = entry.tableaux, entry.model, dict[str, object]()
    if entry.subset is not None:
        fields |= subsets.criteria(entry.subset)
    if len(outline(tableaux)) == len(tableaux):
        predictions = model.evaluate(tableaux, None, context.control)
        fields["squared_error"] = _squared_error(tableaux, predictions)
        log_likelihood = predictions.log_likelihood(subsets.settings["per_input"])
        if entry.subset is None and math.isfinite(log_likelihood):
            fields |= criteria(log_likelihood, entry.parameters, subsets.fit(Subset())["tokens"])
            fields["log_likelihood"] = log_likelihood
    fields |= {"name": entry.name, "parameters": entry.parameters, "weights": model.weights}
    return Contender.checked(fields | {"framework": model.framework.framework})


def _squared_error(tableaux: Tableaux, predictions: Predictions) -> float:
    import numpy as np

    owners = np.repeat(np.arange(len(tableaux)), tableaux.outputs_per_input)
    totals = np.bincount(owners, tableaux.frequencies)[owners]
    seen = totals > 0
    misses = predictions.probabilities[seen] - tableaux.frequencies[seen] / totals[seen]
    return float(misses @ misses)
