"""Inducing phonotactic constraints from a word list and features."""

import hashlib
from collections import defaultdict
from statistics import fmean
from typing import Annotated, Literal

from pydantic import Field

from wugd import _core
from wugd.errors import at
from wugd.formats import FeatureChart, ucla
from wugd.formats.ucla import EDGE, Ngram, Projection, Term
from wugd.formats.words import Forms
from wugd.grammar import IPA_NOTE
from wugd.messages import Message, Option
from wugd.models import Model, Training
from wugd.models.phonotactics import grammar_of, length_costs, name_of
from wugd.operations.base import Context, operation
from wugd.operations.grammars.models import Saving
from wugd.operations.induction.phonotactics.counting import Counting
from wugd.operations.induction.phonotactics.inputs import WithWords, chart_of_ipa, open_chart
from wugd.operations.inputs.data import Upload, source_of
from wugd.presentation import Analysis, Facts, Parts, Pictures, Shown, Table, cells
from wugd.presentation.grammars import grammar_picture

_MAX_GRAMS = 3
_TIERS = 3
_SIGMAS = {"gain": 3.0, "accuracy": 1.0}
_STOPS = {
    "constraints": "Learning stopped at {} constraints, and more may qualify; "
    "raise max_constraints for them.",
    "size": "Learning stopped at {} constraints: with more, exact sums would need too many "
    "states. Fewer tiers, or bigrams on them, leave more room.",
}
_TOKENS = (
    "If the counts are token frequencies, every accident of a common word looks significant; "
    "set types to count each word once."
)
_SHARED = (
    "The forms have large counts, so sigma was lowered to {:.2g}, and similar constraints share "
    "their weight. The first ones matter most. For a short grammar, set sigma to 3."
)
_NOTHING = (
    "No constraint qualified. The words may be too few, or their counts may be proportions: "
    "each is taken as a number of observations."
)


class PhonotacticSettings(Counting):
    selection: Literal["gain", "accuracy"] = "gain"
    """By likelihood gained, or by Hayes and Wilson's O/E thresholds and generality."""
    grams: int = Field(3, ge=1, le=_MAX_GRAMS)
    """The most classes in a constraint on adjacent segments."""
    complements: bool = True
    """Let one class of a constraint be all the segments outside a natural class."""
    tiers: Annotated[list[str], Option("--tier", value="FEATURES")] = Field([], max_length=32)
    """Each by the signed features of its segments, such as `-sonorant,-continuant`."""
    discover: int | None = Field(None, ge=0, le=8)
    """The most tiers to discover. By default 3; none if any is given, or with `accuracy`."""
    tier_grams: int = Field(2, ge=2, le=_MAX_GRAMS)
    """The most classes in a constraint on one of `tiers`, or on a discovered one."""
    sigma: float | None = Field(None, ge=0.01, le=100)
    """The Gaussian prior's standard deviation: by default 3, or 1 with `accuracy`. With large
    counts the default is lowered, so that similar constraints share their weight."""
    min_gain: float = Field(0.0, ge=0)
    """The least log likelihood that a constraint must promise."""
    term_cost: float = Field(2.0, ge=0, le=1e12)
    """Taken from a constraint's gain for each of its classes and edges."""
    handicap: float = Field(1.5, ge=1, le=1000)
    """Divides the gain of a trigram, and of a constraint with a complement."""
    max_constraints: int = Field(400, ge=0, le=1000)
    """Stop at this many constraints."""


class LearnPhonotacticsRequest(PhonotacticSettings, Saving, WithWords):
    features: Upload = None
    """The feature chart. By default, the words are read as IPA, with the built-in features."""
    projections: Upload = None
    """Tiers, in the UCLA learner's file."""


class InducedNgram(Message):
    name: str
    tier: str
    weight: float
    segments: list[str]
    """Those of each class in turn, with spaces between them."""
    observed: float
    """Its violations in the data."""
    expected: float
    """Those that the grammar expected before it was added."""
    gain: float
    """The log likelihood that it then promised."""
    fitted: float
    """The violations that the finished grammar expects."""


class LearnedTier(Message):
    name: str
    segments: list[str]
    discovered: bool


class LearnPhonotacticsResult(Analysis):
    constraints: list[str]
    """In the order in which they were chosen."""
    details: list[InducedNgram]
    tiers: list[LearnedTier]
    """Those that some constraint uses, beside the tier of all segments."""
    words: float
    log_likelihood: float
    """Of the words, given their lengths."""
    stopped: Literal["exhausted", "constraints", "size"]
    """Because no constraint qualified, at `max_constraints`, or at the limit of states."""
    grammar: str
    """The grammar file's text."""
    warnings: list[str]
    saved: str | None = None
    """The name and version that it was saved as."""

    @property
    def model(self) -> Model:
        return Model.parse(self.grammar, self.saved or "phonotactics")

    def summary(self) -> str:
        found = cells.plural(self.constraints, "constraint")
        return f"{found}, learned from {cells.plural(self.words, 'word')}."

    def present(self) -> Parts:
        shown: Shown = {
            "Constraint": "name",
            "Weight": ("weight", cells.decimals(3)),
            "Observed": ("observed", cells.exact),
            "Expected": ("expected", cells.decimals(1)),
            "Gain": ("gain", cells.decimals(1)),
        }
        yield Table("Constraints", self.details, shown)
        yield Facts(
            {
                **{f"Tier {tier.name}": " ".join(tier.segments) for tier in self.tiers},
                "Constraints": len(self.constraints),
                "Words": cells.exact(self.words),
                "Log likelihood": self.log_likelihood,
                "Saved as": self.saved,
            }
        )

    def illustrate(self) -> Pictures:
        yield from grammar_picture({it.name: it.weight for it in self.details}, "maxent", 0)


@operation(
    LearnPhonotacticsRequest,
    LearnPhonotacticsResult,
    rpc="PhonotacticsService/LearnPhonotactics",
    route="POST /v1/phonotactics/learn",
    command="phonotactics learn DATA",
    positional="data features",
    long=True,
)
def learn_phonotactics(
    request: LearnPhonotacticsRequest, context: Context
) -> LearnPhonotacticsResult:
    """Learn which sequences of natural classes a word list avoids, and how strongly."""
    forms = request.forms(counted=True)
    given_chart = request.features and source_of(request.features)
    chart, bare = open_chart(given_chart, forms) if given_chart else chart_of_ipa(forms)
    with at(bare.name):
        _core.natural_classes(bare.compiled)
    forms = request.counted(bare, forms, context.control)
    given = _given_tiers(request, chart)
    with at(forms.name):
        settings = _for_core(request, given, chart, forms)
        found = _core.learn_phonotactics(
            bare.compiled, forms.listed, forms.counts, settings, context.control
        )

    discovered = [
        Projection.of(chart.signed(it["values"])) for it in found["tiers"][1 + len(given) :]
    ]
    tiers = [Projection(), *given, *discovered]
    ngrams = [
        Ngram(tuple(_term(term, chart) for term in it["terms"]), tiers[it["tier"]], it["weight"])
        for it in found["constraints"]
    ]
    grammar = grammar_of(chart, ngrams, length_costs(found["lengths"], found["log_z"]))
    stop = _STOPS.get(found["stopped"], "").format(len(ngrams))
    is_asked = found["stopped"] == "constraints" and "max_constraints" in request.model_fields_set
    longer = f"Constraints have at most {_MAX_GRAMS} classes, on the tier {{}} too."
    result = LearnPhonotacticsResult(
        constraints=list(map(name_of, ngrams)),
        details=[_details(*pair, chart) for pair in zip(ngrams, found["constraints"], strict=True)],
        tiers=[
            LearnedTier(
                name=it.name, segments=_members(Term(), it, chart), discovered=it not in given
            )
            for it in tiers[1:]
            if any(ngram.tier is it for ngram in ngrams)
        ],
        words=sum(found["lengths"]),
        log_likelihood=found["log_likelihood"],
        stopped=found["stopped"],
        grammar=grammar.text,
        notes=[
            *forms.notes,
            *chart.notes,
            *request.notes,
            *[IPA_NOTE] * (not given_chart),
            *[_SHARED.format(found["sigma"])] * (found["sigma"] != settings["sigma"]),
        ],
        warnings=[
            *chart.warnings,
            *(longer.format(tier.name) for tier in given if tier.grams > _MAX_GRAMS),
            *[stop] * bool(stop and not is_asked),
            *[_TOKENS] * (bool(stop) and not is_asked and max(forms.counts) > 1),
            *[_NOTHING] * (not ngrams and not stop),
        ],
    )
    if request.save:
        training = _training(request, forms, result)
        request.save_model(Model(grammar, grammar.weights, 1.0, training), result, context)
    return result


def _given_tiers(request: LearnPhonotacticsRequest, chart: FeatureChart) -> list[Projection]:
    with at("tiers"):
        tiers = [
            Projection.of(ucla.tier_values(it, chart), request.tier_grams) for it in request.tiers
        ]
    if request.projections is not None:
        tiers += ucla.read_projections(source_of(request.projections), chart)
    return list({tier.name: tier for tier in tiers if tier.values}.values())


def _for_core(
    request: PhonotacticSettings, given: list[Projection], chart: FeatureChart, forms: Forms
) -> dict[str, object]:
    column = {name: position for position, name in enumerate(chart.names)}
    tiers = [
        {
            "values": [(column[value[1:]], value[0] == "+") for value in tier.values],
            "features": [column[it] for it in (column if tier.features is None else tier.features)],
            "grams": min(tier.grams, _MAX_GRAMS),
        }
        for tier in given
    ]
    usual = 0 if given or request.selection == "accuracy" else _TIERS
    sigma = request.sigma or _SIGMAS[request.selection]
    is_free = request.sigma is None and request.selection == "gain"
    return request.model_dump(include=set(PhonotacticSettings.model_fields)) | {
        "tiers": tiers,
        "max_tiers": usual if request.discover is None else request.discover,
        "sigma": sigma,
        "least_sigma": sigma / _repeats(forms) ** 0.5 if is_free else sigma,
    }


def _repeats(forms: Forms) -> float:
    """The mean count of a form, if the counts differ. A few forms with large counts are far less
    evidence than as many separate words, so the prior may be that much stronger."""
    totals = defaultdict[str, float](float)
    for form, count in zip(forms.forms, forms.counts, strict=True):
        totals[form] += count
    counts = [count for count in totals.values() if count > 0]
    return max(1.0, fmean(counts)) if len(set(counts)) > 1 else 1.0


def _term(found: "_core._Class | None", chart: FeatureChart) -> Term:
    return EDGE if found is None else Term(chart.signed(found["values"]), found["is_complement"])


def _members(term: Term, tier: Projection, chart: FeatureChart) -> list[str]:
    if term == EDGE:
        return ["#"]
    on_tier, inside = chart.matching(tier.values), chart.matching(term.values)
    return [it for it in chart.segments if it in on_tier and (it in inside) != term.is_complement]


def _details(ngram: Ngram, found: "_core._Ngram", chart: FeatureChart) -> InducedNgram:
    return InducedNgram(
        name=name_of(ngram),
        tier=ngram.tier.name,
        weight=ngram.weight,
        segments=[" ".join(_members(term, ngram.tier, chart)) for term in ngram.terms],
        observed=found["observed"],
        expected=found["expected"],
        gain=found["gain"],
        fitted=found["fitted"],
    )


def _training(
    request: LearnPhonotacticsRequest, forms: Forms, result: LearnPhonotacticsResult
) -> Training:
    data_hash = hashlib.sha256(repr((forms.forms, forms.counts)).encode()).hexdigest()
    training = request.training(PhonotacticSettings, data_hash, result.stopped, result.warnings)
    training.log_likelihood = result.log_likelihood
    return training
