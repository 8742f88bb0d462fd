"""Batch MaxEnt: the weights that make the data most likely."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

from wugd import _core, plots
from wugd._core import Tableaux
from wugd.errors import InvalidInput, at
from wugd.grammar import Corpus
from wugd.messages import (
    ConstraintValues,
    Encoded,
    Names,
    Prediction,
    listing,
)
from wugd.messages.derivations import UnderlyingForm
from wugd.models import Model, Training
from wugd.models.hierarchy import Hierarchy
from wugd.operations.base import Context, operation
from wugd.operations.grammars.models import Saving
from wugd.operations.grammars.predict import with_predictions
from wugd.operations.inputs.data import WithPrior
from wugd.operations.learned import Learned
from wugd.operations.learning.hierarchical import presenting
from wugd.operations.learning.hierarchical.options import Sampling, Structure, WithTrials
from wugd.operations.learning.hierarchical.results import Hierarchical
from wugd.operations.learning.listed import Stages, fit_listed
from wugd.operations.learning.settings import FitSettings, Method, PerInput
from wugd.operations.learning.uncertainty import Limits, covariance, on_demand, uncertainty
from wugd.presentation import Facts, Parts, Pictures, Row, Shown, Table, cells
from wugd.presentation.grammars import prediction_table
from wugd.presentation.statistics import ends
from wugd.statistics.information_criteria import criteria
from wugd.statistics.wald import ConfidenceInterval, Wald

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

    from wugd.operations.learning.hierarchical.structure import Plan
    from wugd.operations.learning.hierarchical.trials import Trials

_BAYESIAN_SIGMA = 5.0
_UNDERLYING_SIGMA = 10.0


class _Settings(FitSettings, PerInput):
    listed: Stages | None = None
    """Store each input's most frequent output, and fit UseListed with the rest or after them."""


class _Recorded(Sampling, Structure, _Settings):
    """What a saved hierarchical model records of its request."""


class FitRequest(Sampling, _Settings, Saving, WithPrior, WithTrials):
    predictions: bool = False
    """Also give the fitted probabilities of the data."""
    underlying_forms: bool = False
    """Take the inputs as names of morphemes, propose forms for them from the outputs, and learn
    which to use. `sigma` is then 10 by default."""

    def for_pictures(self) -> dict[str, Any]:
        added = {"predictions": not self.rating, "keep": self.bayes}
        return {name: True for name, is_needed in added.items() if is_needed > getattr(self, name)}


class FitResult(Hierarchical, Learned):
    weights: dict[str, float]
    standard_errors: dict[str, float] = {}
    """A weight that is fixed, undetermined or unbounded has none. With a prior, the posterior's."""
    intervals: dict[str, ConfidenceInterval] = {}
    """95%, for the same weights. From the profile likelihood wherever Wald's would mislead."""
    limits: dict[str, Limits] = {}
    """The same for a weight that is undetermined or unbounded, whose interval may lack an end."""
    p_values: dict[str, float] = {}
    """Against a weight of 0, and found as the interval is. One-sided unless weights are signed."""
    chi_squared: dict[str, float] = {}
    """The likelihood-ratio statistic, for each weight that needed the others to be refitted."""
    approximate: list[str] = []
    """The weights for which that would take too long. Their intervals and p are approximate."""
    wald: dict[str, Wald] = {}
    """From the standard errors alone, for comparison with other software."""
    log_likelihood: float
    objective: float
    """−log likelihood plus the prior's penalty."""
    aic: float
    aicc: float | None = None
    """Absent unless the tokens outnumber the weights by more than one."""
    bic: float
    converged: bool
    """Whether these weights are the optimum. On separable data there is none."""
    stopped: Literal["converged", "unbounded", "iteration_limit", "stalled"]
    method: Literal[Method, "nuts"]
    iterations: int
    warnings: list[str]
    start: dict[str, float] = {}
    """With hidden structure, the weights that the best fit started from."""
    objectives: list[float] = []
    """With hidden structure, the objective reached from each start in turn."""
    saved: str | None = None
    """The name and version that it was saved as."""
    predictions: list[Prediction] | None = None
    underlying_forms: list[UnderlyingForm] = []
    """If they were proposed: each morpheme's forms, the preferred first."""

    @property
    def covariance(self) -> "NDArray[float64]":
        """Of the weights, in their order. One that has no standard error has NaN."""
        matrix: NDArray[float64] = self._made("covariance")
        return matrix

    def summary(self) -> str:
        found = f"MaxEnt weights for {cells.plural(self.weights, 'constraint')}"
        doubt = "" if self.converged else " The fit did not converge."
        return f"{found}, with log likelihood {cells.number(self.log_likelihood)}.{doubt}"

    def present(self) -> Parts:
        yield from prediction_table(self)
        is_signed = any(it.boundary_p is None for it in self.wald.values())
        sides = "two" if is_signed or "allow_negative" in self.settings else "one"
        shown: Shown = {
            "Constraint": "constraint",
            "Weight": "weight",
            "Std. error": "standard_error",
            "95% interval": ends,
            f"p ({sides}-sided)": ("p", cells.p_value),
        }
        yield Table("Weights", map(self._weight_row, self.weights), shown)
        if self.underlying_forms:
            shown = {"Morpheme": "morpheme", "Form": "form", "Preference": "preference"}
            yield Table("Underlying forms", self.underlying_forms, shown)
        yield from presenting.tables(self)
        convergence = "yes" if self.converged else f"no: {self.stopped.replace('_', ' ')}"
        yield Facts(
            {
                "Log likelihood": self.log_likelihood,
                "Objective": self.objective,
                "AIC": self.aic,
                "AICc": self.aicc,
                "BIC": self.bic,
                "Converged": f"{convergence} ({self.method}, {self.iterations} iterations)",
                "Approximate intervals": listing(self.approximate, 5),
                "Starts": len(self.objectives) or None,
                "Saved as": self.saved,
            }
        )

    def _weight_row(self, name: str) -> Row:
        span = self.intervals.get(name) or self.limits.get(name)
        return {
            "constraint": name,
            "weight": self.weights[name],
            "standard_error": self.standard_errors.get(name),
            "low": span and span.low,
            "high": span and span.high,
            "p": self.p_values.get(name),
        }

    def illustrate(self) -> Pictures:
        spans = {name: (it.low, it.high) for name, it in (self.limits | self.intervals).items()}
        caption = "With 95% intervals. A hollow dot has none: see any warnings." if spans else ""
        # With no hollow dots to show it, the axis must say that the values are arbitrary.
        unit = "Weight" if spans or self.converged else "Weight, where the fit stopped"
        if self.weights:
            yield plots.weights(self.weights, spans, caption=caption, x_label=unit)
        yield from plots.against_data(self.predictions or [])
        yield from presenting.pictures(self)

    def as_asked(self, added: Mapping[str, Any]) -> Self:
        result = super().as_asked({name: it for name, it in added.items() if name != "keep"})
        if "keep" in added and self.posterior:
            result.posterior = self.posterior.without_draws()
        return result


@operation(
    FitRequest,
    FitResult,
    rpc="GrammarService/Fit",
    route="POST /v1/fit",
    command="fit DATA",
    positional="data grammar",
    long=True,
)
def fit(request: FitRequest, context: Context) -> FitResult | Encoded[FitResult]:
    """Fit MaxEnt weights to tableaux, or to a word list with its grammar."""
    return fitted(request, context, context.is_lazy)


def fitted(
    request: FitRequest, context: Context, lazily: bool = False, trials: "Trials | None" = None
) -> FitResult | Encoded[FitResult]:
    """Any `trials` stand for the request's data."""
    if request.listed and (request.is_asked_for or request.bayes or request.choices):
        raise InvalidInput("listed: it needs a plain fit to a word list")
    forms = _propose_forms(request, context) if request.underlying_forms else {}
    derives = not trials and _has_derivations(request, context)
    if not (trials or request.listed or derives):
        trials = request.load_trials(context, request.bayes)
    corpus = None if trials else request.corpus(context)
    if corpus and request.listed:
        corpus.list_forms(context.control)
    if trials:
        tableaux, grammar = trials.tableaux, trials.grammar
    elif corpus and derives:
        grammar = corpus.grammar
        tableaux = _core.nested_tableaux(grammar.constraints, [])
    elif corpus:
        tableaux, grammar = corpus.evidence(context.control), corpus.grammar
    else:
        tableaux, grammar = request.load_counted(context)
    names = Names.of(tableaux)
    request.mu, request.sigma = request.under_prior(names, request.mu, request.sigma)
    if request.bayes or forms:
        given = request.sigma or ConstraintValues()
        usual = _BAYESIAN_SIGMA if request.bayes else _UNDERLYING_SIGMA
        request.sigma = given.model_copy(update={"default": given.default or usual})
    settings = request.core_settings(names, grammar, request.per_input)
    plan, hierarchy = request.plan(trials, settings, request.bayes) if trials else None, None
    if plan and plan.has_terms:
        result, hierarchy = _hierarchical(request, plan, settings, context)
    elif corpus and derives:
        result = _derived(request, corpus, settings, context)
    else:
        result = _pooled(request, tableaux, plan, settings, context, lazily)
    if forms:
        from wugd.operations.learning.underlying import preferences

        result.underlying_forms = preferences(forms, result.weights)
    data = corpus if corpus and derives else tableaux
    result.warnings[:0] = grammar.warnings if grammar else []
    if request.prior and None in settings["sigma"]:
        free = [name for name, s in zip(names.full, settings["sigma"], strict=True) if s is None]
        result.warnings.append(f"The prior file does not list {listing(free)}: no prior applies.")
    make = partial(
        Model, grammar or tableaux, result.weights, request.temperature, hierarchy=hierarchy
    )
    context.makers["model"] = lambda: make(_training(request, data, result))
    if request.save is None and not request.predictions:
        return result
    model = make(_training(request, data, result) if request.save or context.is_lazy else None)
    predictions = None
    if request.predictions and corpus and corpus.grammar.may_need_lattices:
        predictions = model.predict_corpus(corpus, context.control)
    elif request.predictions and not result.scale:
        predictions = model.evaluate(tableaux, None, context.control)
    request.save_model(model, result, context)
    return with_predictions(result, predictions) if predictions else result


def _propose_forms(request: FitRequest, context: Context) -> Mapping[str, list[str]]:
    """Gives the request a grammar that has them."""
    from wugd.operations.learning.underlying import with_proposed_forms

    if (grammar := request.load_grammar(context)) is None:
        raise InvalidInput("underlying_forms: give a grammar, with its edits and constraints")
    grammar, forms = with_proposed_forms(grammar, request.word_list(grammar), context.control)
    request.grammar, request.grammar_text = grammar, None
    return forms


def _has_derivations(request: FitRequest, context: Context) -> bool:
    grammar = request.keep_grammar(context)
    derives = bool(grammar and grammar.has_derivations)
    is_plain = not (request.listed or request.is_asked_for or request.bayes or request.choices)
    if derives and (not is_plain or isinstance(request.data, Tableaux)):
        raise InvalidInput("a serial or stratal grammar takes only a plain fit to a word list")
    return derives


def _derived(
    request: FitRequest, corpus: Corpus, settings: "_core._FitSettings", context: Context
) -> FitResult:
    from wugd.operations.learning.derived import fit_derivations

    found, statistics, matrix = fit_derivations(corpus, settings, context.control)
    context.makers["covariance"] = matrix.copy
    notes = [*request.notes, *["The participants were pooled."] * request.has_participants()]
    return _result(found, Names(corpus.grammar.constraints), notes, statistics)


def _hierarchical(
    request: FitRequest, plan: "Plan", settings: "_core._FitSettings", context: Context
) -> tuple[FitResult, Hierarchy]:
    from wugd.operations.learning.hierarchical.fitting import fit_plan

    effect_sigma = request.sigma.default if request.sigma else None
    found = fit_plan(plan, settings, effect_sigma, request, context.control)
    result = FitResult(**found.fields)
    result.warnings[:0] = fit_warnings(found.pooled, plan.names)
    context.makers["covariance"] = found.covariance.copy
    return result, found.hierarchy


def _pooled(
    request: FitRequest,
    tableaux: Tableaux,
    plan: "Plan | None",
    settings: "_core._FitSettings",
    context: Context,
    lazily: bool,
) -> FitResult:
    names = Names.of(tableaux)
    with at(request.data_name):
        if request.listed:
            found, stages = fit_listed(tableaux, settings, request.listed, context.control)
        else:
            found = _core.fit(tableaux, settings, context.control)
            stages = [(settings, found)]

    statistics: dict[str, Any] = {
        **criteria(found["log_likelihood"], settings["fixed"].count(None), found["tokens"])
    }
    context.makers["covariance"] = partial(covariance, tableaux, stages)
    lazily = lazily and request.save is None and not request.predictions
    if plan and plan.is_clustered:
        from wugd.operations.learning.hierarchical import clustered

        fields, matrix = clustered.uncertainty(plan, settings, found, context.control)
        statistics, context.makers["covariance"], lazily = statistics | fields, matrix.copy, False
    elif not lazily:
        statistics |= uncertainty(tableaux, stages, context.control)
    result = _result(found, names, plan.notes if plan else request.notes, statistics)
    return on_demand(result, tableaux, stages) if lazily else result


def _result(
    found: "_core._Fit", names: Names, notes: list[str], statistics: dict[str, Any]
) -> FitResult:
    result = FitResult(
        weights=dict(zip(names.full, found["weights"], strict=True)),
        log_likelihood=found["log_likelihood"],
        objective=found["objective"],
        converged=found["stopped"] == "converged",
        stopped=found["stopped"],
        method=found["method"],
        iterations=found["iterations"],
        warnings=fit_warnings(found, names),
        notes=notes,
        **statistics,
    )
    if reason := found["no_errors_because"]:
        result.notes = [*result.notes, f"There are no standard errors, because {reason}."]
    if found["has_hidden_structure"]:
        result.start = dict(zip(names.full, found["start"], strict=True))
        result.objectives = found["objectives"]
    return result


_FINDINGS = {
    "never_violated": "Never violated in the observed tableaux, so the data do not determine "
    "the weight: {}.",
    "never_decisive": "{} cannot be fitted: in each tableau, all candidates violate it equally.",
    "rated_alike": "{} cannot be fitted: all the rated forms violate it equally.",
    "duplicates": "{} duplicate each other: the data determine only the sum of their weights.",
    "unbounded": "The data are separable, so the weight would grow without bound for {}. "
    "The values shown are arbitrary; a prior (sigma) gives finite ones.",
    "undetermined": "The weights of {} can trade off against each other: other values fit the "
    "data as well. A prior (sigma) chooses among them.",
}
_STOPS = {
    "iteration_limit": "The fit stopped at its limit of {} iterations, short of the optimum.",
    "stalled": "The fit stalled after {} iterations, short of the optimum; try another method.",
}


_LOCAL = (
    "With hidden structure the optimum may be only a local one, and just 1 of {} starts reached "
    "this one; more restarts may find a better."
)


def fit_warnings(found: "_core._Fit", names: Names) -> list[str]:
    warnings = [
        _FINDINGS[kind].format(listing([names.full[k] for k in constraints], most=1000))
        for kind, constraints in found["findings"]
    ]
    if stop := _STOPS.get(found["stopped"]):
        warnings.append(stop.format(found["iterations"]))
    best, *others = sorted(found["objectives"])
    margin = 1e-6 * found["tokens"]
    if found["has_hidden_structure"] and best > margin and all(o > best + margin for o in others):
        warnings.append(_LOCAL.format(1 + len(others)))
    return warnings


def _training(request: FitRequest, data: Tableaux | Corpus, result: FitResult) -> Training:
    training = request.training(
        _Recorded if result.structure else _Settings,
        data.fingerprint(),
        result.stopped,
        result.warnings,
    )
    training.log_likelihood = result.log_likelihood
    training.seed = (request.seed or 0) if len(result.objectives) > 1 or request.bayes else None
    return training
