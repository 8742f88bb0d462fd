"""Inducing a Harmonic Grammar's constraints from inputs and their outputs."""

import re
import tomllib
from dataclasses import replace
from itertools import accumulate, pairwise, permutations, product, starmap, takewhile
from typing import Annotated, Literal

from pydantic import Field

from wugd._core import Tableaux
from wugd.errors import InvalidInput, TooLarge, at
from wugd.frameworks import Seed
from wugd.grammar import Corpus, Grammar
from wugd.messages import Message, Option, decoded
from wugd.operations.base import Context, operation
from wugd.operations.grammars.models import Saving
from wugd.operations.induction.induced import Entry, InductionResult, Stage, plain_text, weighted
from wugd.operations.inputs.data import WithData
from wugd.operations.learning.learn import LearnRequest, learn

_MAX_CONSTRUCTED = 5000


class PassSettings(Message):
    passes: int = Field(100, ge=1, le=10_000)
    """The most passes through the data. Learning stops after one without an error."""
    rate: float = Field(1.0, gt=0, le=1e6)
    """The perceptron's step."""


class Inducing(Saving, WithData):
    def load_grammar(self, context: Context) -> Grammar | None:
        """A model's weights may not be those in its grammar's text."""
        grammar, model = super().load_grammar(context), self.grammar_model(context)
        return weighted(grammar, model.weights) if grammar and model else grammar

    def words(self, context: Context) -> Corpus:
        if (corpus := self.corpus(context)) is None:
            raise InvalidInput("induction needs a word list, and a grammar for its candidates")
        return corpus

    def finish(
        self,
        settings: type[Message],
        grammar: Grammar,
        entries: dict[str, Entry],
        weights: list[float],
        curve: list[Stage],
        context: Context,
    ) -> InductionResult:
        by_name = dict(zip([*grammar.constraints, *entries], weights, strict=True))
        new = {name: {**entry, "weight": by_name[name]} for name, entry in entries.items()}
        errors = curve[-1].errors
        unlearned = (
            f"The last of {len(curve)} passes still had {errors} errors. More passes may do, or "
            "the constraints that can be made may not be able to state the pattern."
        )
        result = InductionResult(
            weights=by_name,
            framework="hg",
            converged=not errors,
            curve=curve,
            grammar=weighted(grammar, by_name).extended(new).text,
            warnings=[unlearned] * bool(errors),
        )
        if self.save:
            data_hash = self.load(context)[0].fingerprint()
            stopped = "passes" if errors else "converged"
            training = self.training(settings, data_hash, stopped, result.warnings)
            training.seed = getattr(self, "seed", None)
            self.save_model(replace(result.model, training=training), result, context)
        return result


class TemplateSettings(PassSettings):
    tries: int = Field(10, ge=1, le=1000)
    """Constraints drawn on an error, in search of a new one against the wrong winner."""
    faithfulness: float = Field(0.5, ge=0, le=1)
    """The chance of drawing faithfulness, and not markedness."""
    tagged: float = Field(0.5, ge=0, le=1)
    """The chance of confining faithfulness to one of the grammar's tags, such as `stem`."""
    tiers: Annotated[list[str], Option("--tier", value="TERM")] = Field([], max_length=64)
    """Terms. By default the vowels, if the chart has a feature `syl`, `syll` or `syllabic`."""
    on_tier: float = Field(0.5, ge=0, le=1)
    """The chance that markedness is stated on one of the tiers."""
    width: int = Field(2, ge=1, le=5)
    """The most segments and edges in a markedness constraint."""
    keep: float = Field(0.5, gt=0, le=1)
    """The chance of keeping each of their features."""
    seed: Seed = 0
    """For the random numbers. The same seed gives the same result."""


class InduceFromTemplatesRequest(TemplateSettings, Inducing):
    pass


@operation(
    InduceFromTemplatesRequest,
    InductionResult,
    rpc="InductionService/InduceFromTemplates",
    route="POST /v1/induce/templates",
    command="induce templates DATA",
    positional="data grammar",
    long=True,
)
def induce_from_templates(request: InduceFromTemplatesRequest, context: Context) -> InductionResult:
    """On each error, write a random constraint against the wrong winner (Pizzo 2013)."""
    corpus = request.words(context)
    grammar = corpus.grammar
    vowels = [it for it in _values(grammar) if it.lower() in ("[+syl]", "[+syll]", "[+syllabic]")]
    settings = request.model_dump(include=set(TemplateSettings.model_fields))
    settings["tiers"] = request.tiers or vowels
    found = corpus.induce(settings, context.control)
    entries: dict[str, Entry] = {}
    for made in found["constraints"]:
        rule, tier = made["rule"], made["tier"]
        name = _unused(f"{rule} on {tier}" if tier else rule, grammar)
        entries[name] = {"rule": rule, "tier": tier} if tier else {"rule": rule}
    curve = [Stage(**stage) for stage in found["passes"]]
    return request.finish(TemplateSettings, grammar, entries, found["weights"], curve, context)


class ContextSettings(PassSettings):
    marks: Literal["penalties", "rewards"] = "penalties"
    """Penalise the value that was not observed (Pater 2014), or reward the one that was (Boersma &
    Pater 2007)."""
    alternating: Annotated[list[str], Option(value="FEATURE")] = Field([], max_length=64)
    """The features that constraints are about. By default those of `gen.change`."""
    contexts: Annotated[list[str], Option("--context")] = Field([], max_length=1000)
    """As in rules, such as `_ [-voice]`. By default, each feature value of the next segment."""


class InduceFromContextsRequest(ContextSettings, Inducing):
    pass


@operation(
    InduceFromContextsRequest,
    InductionResult,
    rpc="InductionService/InduceFromContexts",
    route="POST /v1/induce/contexts",
    command="induce contexts DATA",
    positional="data grammar",
    long=True,
)
def induce_from_contexts(request: InduceFromContextsRequest, context: Context) -> InductionResult:
    """Construct a constraint for each context in which a feature's value is observed."""
    corpus = request.words(context)
    grammar, entries = corpus.grammar, _constructed(request, corpus, context)
    tableaux = _most_frequent_only(
        corpus.under(grammar.extended(entries)).tableaux(context.control)
    )
    each = int((tableaux.frequencies > 0).sum())
    asked = LearnRequest.checked(
        {"data": tableaux, "framework": "hg", "order": "file", "predictions": False}
        | {"initial": [grammar.weights.get(name, 0.0) for name in tableaux.constraints]}
        | {"trials": each * request.passes, "checkpoints": request.passes}
        | {"plasticity": request.rate}
    )
    with at(request.data_name):
        (run,) = decoded(learn.run(asked, context)).runs
    passes = run.curve[: len([*takewhile(lambda it: it.errors, run.curve)]) + 1]
    size = len(tableaux.constraints)
    curve = [Stage(trials=it.trial, errors=it.errors, constraints=size) for it in passes]
    return request.finish(
        ContextSettings, grammar, entries, [*run.weights.values()], curve, context
    )


def _constructed(request: ContextSettings, corpus: Corpus, context: Context) -> dict[str, Entry]:
    grammar = corpus.grammar
    changed = tomllib.loads(plain_text(grammar)).get("gen", {}).get("change", "")
    listed = [changed] if isinstance(changed, str) else changed
    features = request.alternating or " ".join(it for it in listed if ">" not in it).split()
    if not features:
        raise InvalidInput("alternating: name a feature, since the grammar has no gen.change")
    values = _values(grammar)
    if odd := [it for it in features if not {f"[+{it}]", f"[-{it}]"} <= {*values}]:
        raise InvalidInput(f"alternating: the chart has no feature '{odd[0]:.60}' with + and -")
    contexts = [it.strip() for it in request.contexts] or [f"_ {value}" for value in values]
    # For each value in each context, what it says of the other value.
    opposites = {
        f"*[{sign}{feature}]{where}": f"*[{other}{feature}]{where}"
        for feature, (other, sign) in product(features, permutations("-+"))
        for where in ["", *(f" / {it}" for it in contexts)]
    }
    if len(opposites) > _MAX_CONSTRUCTED:
        raise TooLarge(
            f"that makes {len(opposites):,} constraints; the limit is {_MAX_CONSTRUCTED:,}"
        )
    try:
        probes = grammar.extended({_unused(it, grammar): {"rule": it} for it in opposites})
    except InvalidInput as error:
        # The fault is on no line of the user's file.
        raise InvalidInput("contexts: " + re.sub(r".*?column \d+: ", "", str(error))) from None
    marked = _marked(_most_frequent_only(corpus.under(probes).tableaux(context.control)))
    observed = [it for k, it in enumerate(opposites, len(grammar.constraints)) if k in marked]
    entries: dict[str, Entry] = {
        f"+{it[1:]}": {"rule": it, "reward": True} for it in observed if request.marks == "rewards"
    } or {opposites[it]: {"rule": opposites[it]} for it in observed}
    if not any(grammar.compiled.is_faithfulness):
        entries |= {f"Ident[{feature}]": {"rule": f"Ident[{feature}]"} for feature in features}
    return {_unused(name, grammar): entry for name, entry in entries.items()}


def _most_frequent_only(tableaux: Tableaux) -> Tableaux:
    """With only each input's most frequent output observed, since a Harmonic Grammar picks one."""
    columns = tableaux.columns()
    counts, kept = columns["frequencies"], [0.0] * len(columns["frequencies"])
    for outputs in starmap(range, pairwise([0, *accumulate(columns["outputs_per_input"])])):
        best = max(outputs, key=counts.__getitem__)
        kept[best] = float(counts[best] > 0)
    return tableaux.with_frequencies(kept)


def _marked(tableaux: Tableaux) -> set[int]:
    """The constraints that some observed output violates."""
    columns, marked = tableaux.columns(), set[int]()
    parses = [0, *accumulate(columns["parses_per_output"])]
    marks = [0, *accumulate(columns["marks_per_parse"])]
    for output, frequency in enumerate(columns["frequencies"]):
        if frequency:
            start, end = marks[parses[output]], marks[parses[output + 1]]
            marked.update(columns["mark_constraints"][start:end])
    return marked


def _values(grammar: Grammar) -> list[str]:
    """A term for each feature value that some segment has."""
    terms = [term for term in grammar.compiled.class_terms() if term.startswith("[")]
    return [term for term, some in zip(terms, grammar.compiled.members(terms), strict=True) if some]


def _unused(name: str, grammar: Grammar) -> str:
    while name in grammar.constraints:
        name += "′"
    return name
