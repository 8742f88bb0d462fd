"""Phonotactic grammars as ordinary models: rows of classes, and a constraint for each length."""

import math
import re
import tomllib
from collections.abc import Iterable, Sequence

from wugd import _core
from wugd._core import Control
from wugd.errors import InvalidInput, at
from wugd.formats import FeatureChart, Source, read_chart
from wugd.formats.ucla import EDGE, Ngram, Projection, Term
from wugd.grammar import Grammar
from wugd.messages.values import toml_value
from wugd.models.model import Model

_LENGTH = re.compile(r"Length\[\d+\]")
_TERM = re.compile(r"#|(!?)\[((?: ?[-+][^\s\]]+)*)\]")
_WHOLE_WORD = re.compile(r"\*!(\[[^]]*\]) / # !\1\* _ #")
_USUAL_LONGEST = 8


def name_of(ngram: Ngram) -> str:
    name = str(ngram).replace(str(EDGE), "#").replace(str(Term()), "[]")
    return f"{name} on {ngram.tier.name}" if ngram.tier.values else name


def _rule(ngram: Ngram) -> dict[str, object]:
    tier = f"[{' '.join(ngram.tier.values)}]"
    if ngram.terms == (EDGE, EDGE):
        # A mark needs a segment to fall on, so the last of those off the tier takes it.
        return {"rule": f"*!{tier} / # !{tier}* _ #"}
    terms = (
        "#" if term == EDGE else f"{'!' * term.is_complement}[{' '.join(term.values)}]"
        for term in ngram.terms
    )
    return {"rule": "*" + " ".join(terms)} | ({"tier": tier} if ngram.tier.values else {})


def grammar_of(
    chart: FeatureChart, ngrams: Iterable[Ngram], length_costs: Sequence[float] = (), name: str = ""
) -> Grammar:
    """`length_costs` has a weight for words of each length from 1."""
    entries: dict[str, dict[str, object]] = {}
    weights: dict[str, float] = {}
    for ngram in ngrams:
        # No word is empty.
        if ngram.terms != (EDGE, EDGE) or chart.matching(ngram.tier.values) < set(chart.segments):
            entries[key := name_of(ngram)] = _rule(ngram)
            weights[key] = weights.get(key, 0.0) + ngram.weight
    for before, cost in enumerate(length_costs):
        entries[key := f"Length[{before + 1}]"] = {"rule": f"*[] / # {'[] ' * before}_ #"}
        weights[key] = cost
    lines = []
    for key, entry in entries.items():
        fields = (
            f"{k}={toml_value(value)}" for k, value in (entry | {"weight": weights[key]}).items()
        )
        lines.append(f"{toml_value(key)} = {{{', '.join(fields)}}}\n")
    strings = f"[gen]\nstrings = {len(length_costs) or _USUAL_LONGEST}\n\n[constraints]\n"
    start = chart.as_grammar().removesuffix("[constraints]\n")
    return Grammar(start + strings + "".join(lines), name or "grammar")


def length_costs(counts: Sequence[float], log_z: Sequence[float]) -> list[float]:
    """Weights that give each length its share of the words, with half a word more for each."""
    costs = [z - math.log(count + 0.5) for count, z in zip(counts[1:], log_z[1:], strict=True)]
    return [round(cost - min(costs), 3) for cost in costs]


def is_length(name: str) -> bool:
    """These constraints give each length its share of words, and are no part of a penalty."""
    return bool(_LENGTH.fullmatch(name))


def ngrams_of(model: Model) -> tuple[FeatureChart, list[Ngram]]:
    """The inverse of `grammar_of`, with the model's weights and without the lengths."""
    file = tomllib.loads(model.grammar.text.removeprefix("\ufeff"))
    if "chart" not in file or "segments" in file:
        raise InvalidInput(f"{model.name}: the UCLA learner needs a chart of all the segments")
    chart = read_chart(Source("segment " + file["chart"].strip(), model.name))
    ngrams, tiers = [], dict[tuple[str, ...], Projection]()
    for name, entry in file.get("constraints", {}).items():
        if is_length(name):
            continue
        with at(f"{model.name}: constraint {name}"):
            terms, values = _parse(entry if isinstance(entry, dict) else {"rule": entry})
        tier = Projection.of(values)
        if (named := re.search(r"[]#] on (\S+)$", name)) and values:
            is_taken = any(other.name == named[1] for other in tiers.values())
            tier = tier if is_taken else Projection(named[1], values)
        ngrams.append(Ngram(terms, tiers.setdefault(values, tier), model.weights[name]))
    return chart, ngrams


def _parse(entry: dict[str, str]) -> tuple[tuple[Term, ...], tuple[str, ...]]:
    rule, tier = entry.get("rule", ""), entry.get("tier", "[]")
    if "tier" not in entry and (whole := _WHOLE_WORD.fullmatch(rule)):
        rule, tier = "*# #", whole[1]
    is_plain = _TERM.sub("", rule).strip() == "*" and _TERM.fullmatch(tier) and tier[0] == "["
    if not is_plain or entry.keys() - {"rule", "tier", "weight"}:
        raise InvalidInput("the UCLA learner has only rows of feature matrices, as *[+nasal] [] #")

    def term(match: re.Match[str]) -> Term:
        return EDGE if match[0] == "#" else Term(_values(match[2]), bool(match[1]))

    return tuple(map(term, _TERM.finditer(rule))), _values(tier[1:-1])


def _values(text: str) -> tuple[str, ...]:
    return tuple(text.replace(",", " ").split())


def maxent_weights(model: Model) -> list[float]:
    """As they enter its probabilities."""
    if not model.framework.is_plain_maxent:
        raise InvalidInput(f"{model.name}: this needs a MaxEnt model without noise")
    return [weight / model.temperature for weight in model.weights.values()]


def log_probabilities(
    model: Model,
    words: "_core._Listed",
    control: Control | None = None,
    given_length: bool = False,
) -> list[float | None]:
    """Among all words, or among those as long. None for one that is longer than it generates."""
    compiled, weights = model.grammar.compiled, maxent_weights(model)
    with at(model.name):
        log_z = _core.word_sums(compiled, weights, control)
    if not given_length:
        highest = max(log_z)
        log_z = [highest + math.log(sum(math.exp(z - highest) for z in log_z))] * len(log_z)
    scores = _core.score_words(compiled, weights, words, False, control)
    return [
        -penalty - log_z[length] if length < len(log_z) and math.isfinite(log_z[length]) else None
        for penalty, length in zip(scores["penalties"], scores["lengths"], strict=True)
    ]


def sample_words(
    model: Model,
    count: int,
    seed: int = 0,
    shortest: int = 1,
    longest: int = 1000,
    control: Control | None = None,
) -> list[str]:
    """Independent draws, with spaces between their segments. More draws begin with the fewer."""
    compiled, weights = model.grammar.compiled, maxent_weights(model)
    with at(model.name):
        return _core.sample_words(compiled, weights, count, (shortest, longest), seed, control)
