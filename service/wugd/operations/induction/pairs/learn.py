"""From pairs of words to a grammar file with weights."""

import hashlib
from math import log
from typing import Annotated

from pydantic import Field

from wugd import _core
from wugd.errors import InvalidInput, at
from wugd.formats import WordList
from wugd.formats.pairs import read_pairs
from wugd.formats.words import Forms
from wugd.grammar import USE_LISTED, Grammar
from wugd.messages import Option
from wugd.messages.values import toml_value
from wugd.models import Model
from wugd.operations.base import Context, operation
from wugd.operations.grammars.models import Saving
from wugd.operations.induction.pairs.report import (
    AlternationConstraint,
    IrregularPair,
    LearnAlternationsResult,
    LearnedChange,
    islands_of,
)
from wugd.operations.induction.pairs.settings import AlternationSettings
from wugd.operations.induction.phonotactics.inputs import open_chart
from wugd.operations.inputs.data import NeededFile, Upload, source_of

NEW_CHANGE = "*NewChange"
_STRESS = '''
# A stress mark is a segment among the vowels, so that contexts see which vowel it is before.
chart = """
  syl main
ˈ +   +
ˌ +   -
"""
'''


class LearnAlternationsRequest(AlternationSettings, Saving):
    data: NeededFile
    """Bases with their derived forms: pairs, UniMorph's triples, or a table of paradigms."""
    features: Upload = None
    """The feature chart. Without it, the words are read as IPA."""
    tag: str | None = Field(None, max_length=255)
    """In UniMorph's triples, the tag of the derived forms, such as `V;PST`."""
    base: Annotated[str | None, Option("--from", value="HEADING")] = Field(None, max_length=255)
    """The heading of the bases' column or, in triples, their tag in place of the lemma."""
    derived: Annotated[str | None, Option("--to", value="HEADING")] = Field(None, max_length=255)
    """The heading of the derived forms' column."""


@operation(
    LearnAlternationsRequest,
    LearnAlternationsResult,
    rpc="AlternationsService/LearnAlternations",
    route="POST /v1/alternations/learn",
    command="alternations learn DATA",
    long=True,
)
def learn_alternations(
    request: LearnAlternationsRequest, context: Context
) -> LearnAlternationsResult:
    """Learn a MaxEnt grammar that inflects new words, from bases and their derived forms."""
    pairs = read_pairs(source_of(request.data), request.tag, request.base, request.derived)
    outputs, counts = pairs.outputs or [], pairs.frequencies or []
    segments, notes, warnings = _segments(request, pairs, outputs)
    head, names = _with_vowels(segments)
    with at(pairs.name):
        found = _core.learn_alternations(
            Grammar(head, segments.name).compiled,
            (pairs.inputs, pairs.lines),
            (outputs, pairs.lines),
            counts,
            request.for_core(len(outputs)) | names,
            context.control,
        )
        if not found["changes"]:
            raise InvalidInput("no pair shows a change: each base needs a part of it in its form")
    changes = [
        LearnedChange(
            rule=it["rule"],
            count=it["hits"],
            share=it["hits"] / (sum(counts) if request.tokens else found["bases"]),
            scope=it["scope"],
            examples=[f"{pairs.inputs[row]} → {outputs[row]}" for row in it["examples"]],
        )
        for it in found["changes"]
    ]
    kept = _constraints(found)
    text = _grammar_file(head, changes, kept)

    def pair(row: int, probability: float = 0.0, expected: int | None = None) -> IrregularPair:
        return IrregularPair(
            line=pairs.lines[row],
            input=pairs.inputs[row],
            output=outputs[row],
            probability=probability,
            expected=None if expected is None else changes[expected].rule,
        )

    result = LearnAlternationsResult(
        constraints=[name for name, _, _ in kept],
        details=[AlternationConstraint(name=n, weight=w, importance=i) for n, w, i in kept],
        changes=sorted(changes, key=lambda it: -it.count),
        islands=islands_of(found["constraints"], changes),
        exceptions=[pair(*it) for it in sorted(found["exceptions"], key=lambda it: it[1])],
        unaligned=list(map(pair, found["unaligned"])),
        accuracy=found["accuracy"],
        held_out=found["held_out"],
        bases=found["bases"],
        sigma=found["sigma"],
        log_likelihood=found["log_likelihood"],
        grammar=text,
        notes=pairs.notes + notes,
        warnings=warnings,
    )
    lexicon = _stored_forms(pairs, outputs, counts) if request.listed else None
    grammar = Grammar(text, "alternations", lexicon)
    weights = grammar.weights | ({USE_LISTED: _use_listed(result)} if lexicon else {})
    data_hash = hashlib.sha256(repr((pairs.inputs, outputs, counts)).encode()).hexdigest()
    training = request.training(AlternationSettings, data_hash, "constraints", warnings)
    training.log_likelihood = result.log_likelihood
    request.save_model(Model(grammar, weights, 1.0, training), result, context)
    return result


def _segments(
    request: LearnAlternationsRequest, pairs: WordList, outputs: list[str]
) -> tuple[Grammar, list[str], list[str]]:
    """A grammar with nothing but segments, and the chart's notes and warnings."""
    if request.features is None:
        words = pairs.inputs + outputs
        letters = set("".join(words))
        # Listing the IPA's own g keeps it in outputs, where the keyboard's would stand.
        head = f'wugd = 1\n\nipa = "{"ɡ " * ("ɡ" in letters)}..."\n'
        bare = Grammar(head + _STRESS * bool(letters & {"ˈ", "ˌ"}), pairs.name)
        return bare.rewritten(bare.compiled.text_for((words, []))), [], []
    lists = (Forms(pairs.name, pairs.lines, words) for words in (pairs.inputs, outputs))
    chart, bare = open_chart(source_of(request.features), *lists)
    return bare, chart.notes, chart.warnings


def _with_vowels(segments: Grammar) -> tuple[str, dict[str, str]]:
    """The start of the grammar file, and its names for vowels and consonants."""
    if (vowels := _core.vowel_term(segments.compiled)) is None:
        raise InvalidInput(
            f"{segments.name}: no feature tells the vowels; add one that is named syllabic"
        )
    head = segments.text.removesuffix("\n[constraints]\n")
    taken = set(segments.compiled.segments)
    vowel, consonant = ("Vowel", "Consonant") if taken & {"V", "C"} else ("V", "C")
    classes = f'\n[classes]\n{vowel} = {toml_value(vowels)}\n{consonant} = "!{vowel}"\n'
    return head + classes, {"vowel": vowel, "consonant": consonant}


def _constraints(found: "_core._Alternations") -> list[tuple[str, float, float]]:
    """Each with its weight, which is positive, and its importance."""
    merged: dict[str, tuple[float, float]] = {}
    for it in found["constraints"]:
        # A short word's whole output may have been chosen from either edge.
        weight, importance = merged.get(it["rule"], (0.0, 0.0))
        merged[it["rule"]] = weight + it["weight"], importance + it["importance"]
    kept = [("*" * (w < 0) + rule, round(abs(w), 5), it) for rule, (w, it) in merged.items()]
    # No base showed such a change, so it is less likely than one in all of them.
    return [*kept, (NEW_CHANGE, round(log(1 + found["bases"]), 5), 0.0)]


def _grammar_file(
    head: str, changes: list[LearnedChange], constraints: list[tuple[str, float, float]]
) -> str:
    lines = ["", "[gen]", "rewrite = [", *(f"  {toml_value(it.rule)}," for it in changes), "]"]
    lines += ["", "# A rule with * penalises what it matches, and one without favours it."]
    lines.append("[constraints]")
    for name, weight, _ in constraints:
        keys = f"{{ rule = {toml_value('*' + name)}, reward = true, weight = {weight} }}"
        is_plain = name.startswith("*") or " > " in name
        lines.append(f"{toml_value(name)} = {weight if is_plain else keys}")
    return head + "\n".join(lines) + "\n"


def _stored_forms(
    pairs: WordList, outputs: list[str], counts: list[float]
) -> list[tuple[str, str]]:
    """Each base with its most frequent form, or with each of those that tie."""
    totals: dict[str, dict[str, float]] = {}
    for word, form, count in zip(pairs.inputs, outputs, counts, strict=True):
        forms = totals.setdefault(word, {})
        forms[form] = forms.get(form, 0.0) + count
    return [
        (word, form)
        for word, forms in totals.items()
        for form, count in forms.items()
        if count == max(forms.values()) > 0
    ]


def _use_listed(result: LearnAlternationsResult) -> float:
    """Enough to give the least probable stored form odds of 100 to 1."""
    least = min((it.probability for it in result.exceptions if it.probability), default=0.1)
    return log(100 / least)
