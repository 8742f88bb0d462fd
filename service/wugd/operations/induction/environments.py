"""Search a lexicon for the contexts that a grammar has missed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, count, islice
from typing import Annotated

from pydantic import Field

from wugd import _core, formats, plots
from wugd._core import Tableaux
from wugd.errors import InvalidInput, at
from wugd.frameworks import Seed
from wugd.grammar import IPA_NOTE, Corpus, Grammar
from wugd.messages import Message, Option, decoded, listing
from wugd.messages.values import toml_value
from wugd.operations.base import Context, operation
from wugd.operations.induction.contexts import (
    HOLE,
    Alphabet,
    alphabet,
    default_chart,
    default_frames,
    filled,
)
from wugd.operations.inputs.data import Upload, WithData, source_of
from wugd.operations.learning.fit import FitRequest, FitResult, fitted
from wugd.presentation import Analysis, Facts, Parts, Pictures, Shown, Table, Text, cells

_REFITTED = 30
"""At least this many contexts are refitted, since the search ranks them by an approximate gain."""


class EnvironmentsRequest(WithData):
    features: Upload = None
    """A feature chart, beside the grammar's own chart and classes. For a grammar in IPA with
    no features, the built-in ones by default."""
    frames: Annotated[
        list[Annotated[str, Field(max_length=1000)]], Option("--frame", value="RULE")
    ] = Field([], max_length=100)
    """Rules with one or two holes, written {}. By default, some that suit the grammar."""
    tier: str | None = Field(None, max_length=1000)
    """The segments that the frames see."""
    max_features: int = Field(3, ge=1, le=10)
    """The most feature values and named classes that define one class."""
    permutations: int = Field(999, ge=1, le=1_000_000)
    """How many shuffles the permutation test makes."""
    seed: Seed | None = None
    """0 by default."""
    top: int = Field(10, ge=1, le=200)
    """How many contexts to list."""
    steps: int = Field(5, ge=0, le=50)
    """The most contexts to add in turn, searching again after each."""
    alpha: float = Field(0.05, gt=0, le=1)
    """The greatest p at which a context is added."""
    sigma: float | None = Field(None, gt=0)
    """A prior's standard deviation, for every weight. By default there is none."""


class Environment(Message):
    rule: str
    features: str
    """The rule with features in place of lists of segments."""
    gain: float
    """In log likelihood, with all weights refitted."""
    weight: float
    p: float
    """Corrected for all the contexts that were tried."""
    inputs: int
    """How many inputs' candidates it tells apart."""
    line: str
    """To paste under [constraints]."""


class EnvironmentsResult(Analysis):
    contexts: list[Environment]
    """The best, each as the one addition to the grammar, by gain."""
    added: list[Environment]
    """Those that were added in turn. Each one's figures allow for those before it."""
    log_likelihood: float
    """The grammar's own, with each input counting once."""
    frames: list[str]
    tried: int
    """Contexts that differ in what they mark."""
    permutations: int
    warnings: list[str] = []

    def summary(self) -> str:
        return f"Of {cells.plural(self.tried, 'context')}, {len(self.added)} improve the grammar."

    def present(self) -> Parts:
        shown: Shown = {
            "Gain": ("gain", cells.decimals(2)),
            "Weight": ("weight", cells.decimals(2)),
            "Inputs": "inputs",
            "Corrected p": ("p", cells.p_value),
        }
        for title, found in (
            ("Best as the one addition", self.contexts),
            ("Added in turn", self.added),
        ):
            if found:
                yield Table(title, found, {title: "features", **shown})
                lines = ["To paste under [constraints]:", *(it.line for it in found)]
                yield Text("\n".join(lines), is_verbatim=True)
        yield Facts(
            {
                "Log likelihood before": self.log_likelihood,
                "Contexts tried": self.tried,
                "Permutations": self.permutations,
                "Contexts added": len(self.added),
            }
        )

    def illustrate(self) -> Pictures:
        for title, found in ("Best contexts", self.contexts), ("Contexts added", self.added):
            if gains := {it.features: it.gain for it in found}:
                yield plots.weights(gains, title=title, x_label="Gain in log likelihood")


@operation(
    EnvironmentsRequest,
    EnvironmentsResult,
    rpc="FindingsService/Environments",
    route="POST /v1/environments",
    command="environments DATA",
    positional="data grammar",
    long=True,
)
def environments(request: EnvironmentsRequest, context: Context) -> EnvironmentsResult:
    """Rank new contexts by their gain in likelihood, with a permutation test for trying so many."""
    if (corpus := request.corpus(context)) is None:
        raise InvalidInput("the search needs a grammar, and a word list to go with it")
    search = _Search.prepare(request, corpus, context)
    first = latest = search.round(corpus)
    added: list[Environment] = []
    while len(added) < request.steps and (best := latest.best(request.alpha)):
        name = next(_unused_names(corpus.grammar))
        added.append(search.named(best, name))
        corpus = corpus.under(corpus.grammar.extended({name: search.keys(best.rule)}))
        if len(added) < request.steps:
            latest = search.round(corpus)
    top = sorted((it for it, _ in first.ranked[: request.top]), key=lambda it: -it.gain)
    counts = search.core.context_counts
    return EnvironmentsResult(
        contexts=list(map(search.named, top, _unused_names(corpus.grammar))),
        added=added,
        log_likelihood=first.base.log_likelihood,
        frames=[frame for frame, tried in zip(search.frames, counts, strict=True) if tried],
        tried=sum(counts),
        permutations=request.permutations,
        notes=request.notes,
        warnings=[*search.alphabet.warnings, *_warnings(search, first, [*top, *added])],
    )


@dataclass
class _Round:
    base: FitResult
    ranked: list[tuple[Environment, float]]
    """Each with its gain less its handicap, by which they are in order."""
    shuffled: int
    inputs: int

    def best(self, alpha: float) -> Environment | None:
        return next((it for it, _ in self.ranked if it.p <= alpha), None)


@dataclass
class _Search:
    request: EnvironmentsRequest
    context: Context
    frames: list[str]
    alphabet: Alphabet
    core: "_core.EnvironmentSearch"
    unbounded: set[str]
    """The rules whose weight has no finite best value."""

    @classmethod
    def prepare(cls, request: EnvironmentsRequest, corpus: Corpus, context: Context) -> "_Search":
        grammar, chart = corpus.grammar, None
        if request.features:
            [segments] = grammar.compiled.members(["[]"])
            chart = formats.read_chart(source_of(request.features), segments)
        elif chart := default_chart(grammar):
            request.notes.append(IPA_NOTE)
        letters = alphabet(grammar, chart, request.tier, request.max_features)
        frames = list(dict.fromkeys(request.frames)) or default_frames(grammar)
        if request.tier and not request.frames:
            raise InvalidInput("tier: give the frames that it is for")
        for frame in request.frames:
            _check(frame, grammar, request.tier)
        probes = [
            filled(frame, [segment if other == hole else "[]" for other in range(holes)])
            for frame in frames
            for holes in [frame.count(HOLE)]
            for hole in range(holes)
            for segment in letters.segments
        ]
        plan: _core._SearchPlan = {
            "frames": [(frame, frame.count(HOLE)) for frame in frames],
            "segments": len(letters.segments),
            "classes": [{"segments": it.members, "terms": it.terms} for it in letters.classes],
        }
        core = corpus.environments(
            _with_rules(grammar, probes, request.tier), plan, context.control
        )
        return cls(request, context, frames, letters, core, set())

    def keys(self, rule: str) -> dict[str, str]:
        return _keys(rule, self.request.tier)

    def named(self, found: Environment, name: str) -> Environment:
        keys = [f"{k} = {toml_value(v)}" for k, v in self.keys(found.rule).items()]
        line = f"{name} = {{ {', '.join(keys)}, weight = {round(found.weight, 4)} }}"
        return found.model_copy(update={"line": line})

    def round(self, corpus: Corpus) -> _Round:
        """Search once, and refit the grammar with each of the best contexts."""
        request, control = self.request, self.context.control
        tableaux = corpus.tableaux(control)
        if not (tableaux.total_frequency and tableaux.constraints):
            raise InvalidInput(
                f"{request.data_name}: the search needs words with observed outputs, and a grammar "
                "with a constraint"
            )
        base = self._fit(tableaux)
        test: _core._SearchTest = {
            "weights": list(base.weights.values()),
            "permutations": request.permutations,
            "seed": request.seed or 0,
            "top": max(2 * request.top, _REFITTED),
        }
        found = self.core.run(tableaux, test, control)
        ranked = list(self._refitted(corpus, base, found["contexts"]))
        # Two frames can say the same thing; the smaller says it better.
        ranked.sort(key=lambda pair: -round(pair[1], 6))
        distinct: dict[object, tuple[Environment, float]] = {}
        for it, score in ranked:
            distinct.setdefault((round(it.gain, 6), it.inputs), (it, score))
        return _Round(base, list(distinct.values()), found["shuffled"], len(tableaux))

    def _refitted(
        self, corpus: Corpus, base: FitResult, contexts: "list[_core._Context]"
    ) -> Iterator[tuple[Environment, float]]:
        for it in contexts:
            frame, classes = (
                self.frames[it["frame"]],
                [self.alphabet.classes[k] for k in it["classes"]],
            )
            rule, name = (
                filled(frame, [c.term for c in classes]),
                next(_unused_names(corpus.grammar)),
            )
            grammar = corpus.grammar.extended({name: self.keys(rule)})
            tableaux = corpus.under(grammar).tableaux(self.context.control)
            fit = self._fit(tableaux)
            if not fit.converged and base.converged:
                self.unbounded.add(rule)
            if (gain := fit.log_likelihood - base.log_likelihood) > 1e-6:
                found = Environment(
                    rule=rule,
                    features=filled(frame, [c.features for c in classes]),
                    gain=gain,
                    weight=fit.weights[name],
                    p=it["p"],
                    inputs=_core.inputs_decided(tableaux)[grammar.constraints.index(name)],
                    line="",
                )
                yield found, gain - it["handicap"]

    def _fit(self, tableaux: Tableaux) -> FitResult:
        settings = {"data": tableaux, "per_input": True, "sigma": self.request.sigma}
        return decoded(fitted(FitRequest.checked(settings), self.context, lazily=True))


def _keys(rule: str, tier: str | None) -> dict[str, str]:
    return {"rule": rule, "tier": tier} if tier else {"rule": rule}


def _unused_names(grammar: Grammar) -> Iterator[str]:
    taken = set(grammar.constraints)
    return (name for number in count(1) if (name := f"Context{number}") not in taken)


def _with_rules(grammar: Grammar, rules: list[str], tier: str | None) -> Grammar:
    names = islice(_unused_names(grammar), len(rules))
    return grammar.extended({n: _keys(rule, tier) for n, rule in zip(names, rules, strict=True)})


def _check(frame: str, grammar: Grammar, tier: str | None) -> None:
    with at(f"the frame '{frame:.60}'"):
        if frame.count(HOLE) not in (1, 2):
            raise InvalidInput("it needs one or two holes, written {}, as in '*V / {} + _'")
        # The search takes a hole for one segment, in a rule that any segment can only widen.
        outside = re.sub(r"(?<!\S)\*?\{\}(?!\S)", "", frame)
        if HOLE in outside or any(
            before.count("[") > before.count("]") or before.count("{") > before.count("}")
            for before in accumulate(frame.split(HOLE)[:-1])
        ):
            raise InvalidInput("a hole stands alone between spaces, without !, ?, * or brackets")
        _with_rules(grammar, [frame.replace(HOLE, "[]")], tier)


def _warnings(search: _Search, first: _Round, listed: list[Environment]) -> Iterator[str]:
    request, counts = search.request, search.core.context_counts
    yield from first.base.warnings
    idle = [f"'{frame}'" for frame, tried in zip(search.frames, counts, strict=True) if not tried]
    if idle and (request.frames or not any(counts)):
        yield f"Whatever fills it, no input's candidates differ on {listing(idle)}."
    elif first.shuffled < 20:
        yield (
            f"The test has little power: only {first.shuffled} of {first.inputs:,} inputs could be "
            "shuffled, which takes others with the same violations and a different outcome."
        )
    if request.steps and 1 / (request.permutations + 1) > request.alpha:
        yield f"With {request.permutations} permutations, no p can be as low as {request.alpha:g}."
    if rules := [f"'{it.rule}'" for it in listed if it.rule in search.unbounded]:
        yield (
            f"With {listing(list(dict.fromkeys(rules)), most=3)} the data are separable, so the "
            "weight shown is arbitrary; a prior (sigma) gives a finite one."
        )
