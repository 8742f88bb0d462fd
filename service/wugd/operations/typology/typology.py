"""Factorial typology: every language that the constraints allow."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, compress
from operator import itemgetter
from typing import Annotated, Any, Literal

from pydantic import Field

from wugd._core import Typology
from wugd.errors import at
from wugd.frameworks import Rankings, positions
from wugd.grammar import LISTED_IN_RESULTS
from wugd.messages import Encoded, Lazy, Message, Names, Option, listing
from wugd.operations.base import Context, operation
from wugd.operations.inputs.competing import WithCandidates
from wugd.operations.typology.candidates import Mapping, parse_labels
from wugd.presentation import Analysis, Column, Facts, Parts, Row, Table, cells

Theory = Literal["ot", "hg"]


class TypologyRequest(WithCandidates):
    framework: Theory = "ot"
    """Rankings (ot) or weights (hg)."""
    a_priori: Annotated[Rankings | None, Option(value="FILE|'A >> B'")] = None
    """Rankings that hold in every language."""
    merge_ties: bool = False
    """Count outputs that have the same marks as one winner, and not as one language each."""
    max_languages: int = Field(250_000, ge=1, le=50_000_000)
    """A larger typology is refused."""
    languages: bool = True
    """List the languages, as well as counting them."""


class Language(Message):
    winners: list[str]
    """One per input."""
    strata: list[list[str]] = Field(default_factory=list)
    """In OT, a ranking that gives it, highest first."""
    weights: dict[str, float] = Field(default_factory=dict)
    """In HG, the lightest weights that give it."""
    r_volume: float | None = None
    """The share of all total rankings that give it: 0 for a language that only HG has."""


class Implication(Message):
    """Every language that has the first mapping has the second."""

    premise: Mapping
    consequence: Mapping


class TypologyResult(Lazy, Analysis):
    framework: Theory
    count: int
    inputs: list[str]
    never_win: list[Mapping]
    """Of an input's very many candidates, only those that no one rival bounds."""
    t_order: list[Implication]
    """Leaving out the mappings that every language has."""
    warnings: list[str]
    languages: list[Language] | None = None
    output_sets: int | None = None
    """For a serial grammar, whose winners are derivations: how many languages differ in outputs."""

    def summary(self) -> str:
        sets = (
            f", with {cells.plural(self.output_sets, 'set')} of outputs" if self.output_sets else ""
        )
        return f"Languages in {self.framework.upper()}: {self.count:,}{sets}"

    def present(self) -> Parts:
        unread = self.unread
        if unread or self.languages:
            winners = [
                (f"/{label}/", ("_winners", itemgetter(at))) for at, label in enumerate(self.inputs)
            ]
            volume = "R-volume", ("_volume", lambda share: cells.Numeral(f"{share:.4g}"))
            shown: list[tuple[str, Column]] = [
                ("#", "_number"),
                *winners,
                volume,
                ("Grammar", "_grammar"),
            ]
            yield Table(
                "Languages",
                self._rows(),
                shown,
                quick_data=unread.table if unread and unread.table else self._winners,
            )
        if self.t_order:
            rows = (
                {"premise": str(it.premise), "consequence": str(it.consequence)}
                for it in self.t_order
            )
            yield Table(
                "Implications", rows, {"A language with": "premise", "also has": "consequence"}
            )
        if self.never_win:
            lost = (
                {"input": it.input, "never wins": it.output, "_both": str(it)}
                for it in self.never_win
            )
            yield Table("Never win", lost, {"Never win": "_both"})
        yield Facts()

    def _rows(self) -> Iterator[Row]:
        for number, it in enumerate(self.languages or [], 1):
            weights = ", ".join(f"{name} {weight:g}" for name, weight in it.weights.items())
            row = {"_number": str(number), "_winners": it.winners, "_volume": it.r_volume}
            yield {**row, "_grammar": weights or it.strata}

    def _winners(self) -> dict[str, list[Any]]:
        languages = self.languages or []
        return {
            "language": [number for number in range(1, len(languages) + 1) for _ in self.inputs],
            "input": self.inputs * len(languages),
            "winner": [winner for language in languages for winner in language.winners],
        }


@operation(
    TypologyRequest,
    TypologyResult,
    rpc="TypologyService/Typology",
    route="POST /v1/typology",
    command="typology DATA INPUTS",
    positional="data framework",
    long=True,
)
def typology(
    request: TypologyRequest, context: Context
) -> TypologyResult | Encoded[TypologyResult]:
    """Find every language that some ranking, or some positive weights, can give."""
    # Of a grammar's own candidates, nobody expects to be told each one that never wins.
    has_data = request.data is not None
    grammar, omitted, output_sets = request.keep_grammar(context), list[str](), None
    serial = grammar if grammar and grammar.has_derivations else None
    if not serial:
        tableaux, grammar, omitted = request.candidates(context, LISTED_IN_RESULTS * has_data)
    names = Names.of(serial or tableaux)
    a_priori = positions(request.rankings(request.a_priori), names, "a_priori")
    a_priori += grammar.compiled.fixed_rankings if grammar else []
    settings = request.framework == "hg", a_priori, request.merge_ties, request.max_languages
    if serial:
        corpus = request.corpus(context) if has_data else None
        inputs = corpus.inputs if corpus else serial.inputs_or(request.inputs)
        found, tableaux, output_sets = Typology.serial(
            serial.compiled, inputs, settings, context.control
        )
    else:
        with at(request.data_name):
            found = Typology(tableaux, *settings, context.control)

    candidates, contenders = parse_labels(tableaux), found.contenders

    def label(parses: list[int]) -> str:
        return " ~ ".join(candidates[parse][1] for parse in parses)

    def together(parses: list[int]) -> Mapping:
        return Mapping(input=candidates[parses[0]][0], output=label(parses))

    @cache
    def contender(number: int) -> Mapping:
        return together(contenders[number])

    never_wins = [True] * len(candidates)
    for parse in chain.from_iterable(contenders):
        never_wins[parse] = False
    t_order = found.t_order(context.control)
    result = TypologyResult(
        framework=request.framework,
        count=len(found),
        output_sets=output_sets,
        inputs=tableaux.inputs,
        never_win=[Mapping(input=a, output=b) for a, b in compress(candidates, never_wins)],
        t_order=[
            Implication(premise=contender(a), consequence=contender(b)) for a, b in t_order or []
        ],
        warnings=omitted if has_data else [],
    )
    if ties := [str(together(parses)) for parses in found.ties]:
        result.warnings.append(
            f"Outputs with the same marks tie, and each counts as a language: {listing(ties, 10)}. "
            "Merge ties to count them as one."
        )
    if t_order is None:
        result.warnings.append("The t-order is too large to list.")
    if not found.has_volumes:
        result.warnings.append("The rankings are too many to count, so there are no r-volumes.")
    if not request.languages:
        return result
    labels = list(map(label, contenders))
    fields = result.model_dump(exclude={"languages"}, exclude_none=True)
    json, protobuf = partial(found.json, labels), partial(found.protobuf, labels)
    return Encoded(TypologyResult, fields, "languages", json, protobuf)
