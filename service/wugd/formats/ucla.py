"""The UCLA Phonotactic Learner's grammars and projections, in both its dialects."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

from wugd import _core
from wugd.errors import InvalidInput, at
from wugd.formats.charts import FeatureChart, feature_name, is_boundary
from wugd.formats.source import Source
from wugd.formats.table import Row, Table, is_number, read_table
from wugd.messages import listing

_BOUNDARY = "word_boundary"
_MATRICES = re.compile(r"\*?\s*(\[[^][]*\]\s*)+")
_MAX_TERMS = 20
_MAX_TIERS = 32


@dataclass(frozen=True)
class Term:
    """A class, by its signed features. With none, it is any segment."""

    values: tuple[str, ...] = ()
    is_complement: bool = False

    def __str__(self) -> str:
        return f"[{'^' * self.is_complement}{','.join(self.values) or '-' + _BOUNDARY}]"


EDGE = Term((f"+{_BOUNDARY}",))


@dataclass(frozen=True)
class Projection:
    """A tier: the segments that have these signed features, and the word's edges."""

    name: str = "default"
    values: tuple[str, ...] = ()
    features: tuple[str, ...] | None = None
    """Those that its classes may mention; by default all."""
    grams: int = 3

    @classmethod
    def of(cls, values: Iterable[str], grams: int = 3) -> Self:
        """Named after its values."""
        values = tuple(values)
        return cls("".join(values) or "default", values, grams=grams)


@dataclass(frozen=True)
class Ngram:
    terms: tuple[Term, ...]
    tier: Projection
    weight: float

    def __str__(self) -> str:
        return "*" + "".join(map(str, self.terms))


def signed_features(text: str, chart: FeatureChart) -> tuple[str, ...]:
    """`+high, -back` or `[+high -back]`, as the chart names them."""
    pieces = re.split(r"(?:\s*,\s*|\s+)(?=[-+])", re.sub("[−–]", "-", text).strip("[] "))
    if not all(len(piece) > 1 and piece[0] in "+-" for piece in pieces):
        raise InvalidInput(f"'{text:.60}' is not a list of signed features, such as +high,-back")
    return tuple(piece[0] + _feature(piece[1:], chart) for piece in pieces)


def _feature(name: str, chart: FeatureChart) -> str:
    name = feature_name(name)
    if is_boundary(name):
        return _BOUNDARY
    if name in chart.names:
        return name
    alike = [own for own in chart.names if own.casefold() == name.casefold()]
    if len(alike) != 1:
        raise InvalidInput(f"the chart has no feature '{name:.60}'; it has {listing(chart.names)}")
    return alike[0]


def tier_values(text: str, chart: FeatureChart) -> tuple[str, ...]:
    values = tuple(value for value in signed_features(text, chart) if value != f"-{_BOUNDARY}")
    if EDGE.values[0] in values or not chart.matching(values):
        raise InvalidInput(f"no segment is {text:.60}")
    return values


def read_projections(source: Source, chart: FeatureChart) -> list[Projection]:
    """A tier a line: `Vowel +syllabic : high, back  Grams: 3`, or the same in cells."""
    found: dict[str, Projection] = {}
    for number, line in enumerate(source.text().splitlines(), 1):
        with at(f"{source.name}: line {number}"):
            if (line := line.strip().strip(",;")) and (tier := _projection(line[:2000], chart)):
                if found.setdefault(tier.name, tier) is not tier:
                    raise InvalidInput(f"the tier '{tier.name:.60}' is listed twice")
                if len(found) > _MAX_TIERS:
                    raise InvalidInput(f"there may be at most {_MAX_TIERS} tiers")
    return list(found.values())


def _projection(line: str, chart: FeatureChart) -> Projection | None:
    line, *grams = re.split(r"(?i)\bgrams:|\t(?=\d)", line)
    name, rest = [*line.split(maxsplit=1), "", ""][:2]
    defining, kept = [*re.split(r"[:\t]", rest.strip(), maxsplit=1), ""][:2]
    if name.casefold() == "default":
        return None
    if not defining.strip() or not all(size.strip().isdecimal() for size in grams):
        raise InvalidInput("write a tier as: Vowel +syllabic : high, back  Grams: 3")
    names = [name for name in kept.strip(": \t").split(",") if name.strip() not in ("", "all")]
    features = tuple(it for it in (_feature(name, chart) for name in names) if it != _BOUNDARY)
    most = max((int(size[:9]) for size in grams), default=3)
    return Projection(name, tier_values(defining, chart), features if names else None, most)


def read_ngrams(source: Source, chart: FeatureChart, tiers: Sequence[Projection]) -> list[Ngram]:
    """A grammar: rows of constraint, `(tier=Name)` and weight, or of tier, constraint, weight."""
    by_name = {tier.name: tier for tier in [Projection(), *tiers]}
    return read_table(source, lambda table: list(_ngrams(table, chart, by_name)))


def _ngrams(table: Table, chart: FeatureChart, tiers: dict[str, Projection]) -> Iterator[Ngram]:
    rows = [_as_cells(row, table.separator) for row in table.rows()]
    # Titles and headings have neither a class nor a weight.
    is_body = (any("[" in it or is_number(it) for it in row.cells) for row in rows)
    first = next(compress(range(len(rows)), is_body), None)
    if first is None:
        raise InvalidInput("it has no constraint, such as *[+nasal][-voice]")
    for row in rows[first:]:
        with at(f"line {row.line}"):
            written, tier, number = map(row.cell, range(row.indent, row.indent + 3))
            if "[" not in written:
                written, tier = tier, written
            name = tier.removeprefix("(tier=").removesuffix(")").strip()
            name = "default" if name.casefold() == "default" else name
            weight = _core.cell_number(number)
            if not _MATRICES.fullmatch(written) or weight is None or not math.isfinite(weight):
                raise InvalidInput("a row has a constraint, its tier and its weight")
            if name not in tiers:
                raise InvalidInput(f"the tier '{name:.60}' is not defined; give its --projections")
            terms = [_term(it, chart, tiers[name]) for it in re.findall(r"\[(.*?)\]", written)]
            yield _without_wildcards(terms, tiers[name], weight)


def _as_cells(row: Row, separator: str) -> Row:
    """Typed with spaces for tabs, a row is whole or is cut at the commas inside its classes."""
    typed = re.fullmatch(r"(\*.*\]) +(\(tier=.*\)) +(\S+)", separator.join(row.cells)[:2000])
    return row._replace(cells=list(typed.groups())) if typed else row


def _term(text: str, chart: FeatureChart, tier: Projection) -> Term | None:
    """None for `[]`, which matches an edge too."""
    if not (text := text.strip()):
        return None
    is_complement = text.startswith("^")
    values = signed_features(text.removeprefix("^"), chart)
    if values == EDGE.values:
        return Term() if is_complement else EDGE
    term = Term(tuple(value for value in values if value != f"-{_BOUNDARY}"), is_complement)
    on_tier = chart.matching(tier.values)
    members = set() if EDGE.values[0] in values else chart.matching(term.values)
    if not (on_tier - members if is_complement else on_tier & members):
        raise InvalidInput(f"no segment on the tier '{tier.name}' is [{text:.60}]")
    return term


def _without_wildcards(given: list[Term | None], tier: Projection, weight: float) -> Ngram:
    """Outermost, `[]` always matches beside a segment, and elsewhere it can only be a segment."""
    terms = [term or Term() for term in given]
    if len(terms) > _MAX_TERMS or EDGE in terms[1:-1] or terms == [EDGE]:
        raise InvalidInput(
            f"a constraint has at most {_MAX_TERMS} classes, with boundaries only at its ends"
        )
    if given in ([EDGE, None], [None, EDGE]):
        return Ngram(tuple(terms), Projection(), weight)
    for end in (0, -1):
        if given[end] is None and len(terms) > 1:
            del terms[end]
    return Ngram(tuple(terms), tier, weight)


def write_ngrams(ngrams: Iterable[Ngram]) -> str:
    return "".join(f"{it}\t(tier={it.tier.name})\t{it.weight!r}\n" for it in ngrams)


def write_projections(ngrams: Sequence[Ngram], chart: FeatureChart) -> str:
    lines = []
    for tier in dict.fromkeys(ngram.tier for ngram in ngrams if ngram.tier.values):
        grams = max(len(ngram.terms) for ngram in ngrams if ngram.tier == tier)
        kept = ", ".join([*chart.names, _BOUNDARY])
        lines.append(f"{tier.name} {','.join(tier.values)} : {kept}  Grams: {grams}\n")
    return "".join(lines)


def write_chart(chart: FeatureChart) -> str:
    return _lines([["", *chart.names], *([name, *row] for name, row in chart.segments.items())])


def write_classes(classes: Iterable[tuple[Term, Sequence[str]]]) -> str:
    return "".join(
        f"Novel of size {len(term.values) or 1}: {str(term)[1:-1]}\t{','.join(segments)}\n"
        for term, segments in [(EDGE, ["#"]), *classes]
    )


def write_scores(ngrams: Sequence[Ngram], words: Iterable[tuple[str, float, str, str]]) -> str:
    """Each word has its penalty, its violations with a tab after each, and its label."""
    headers = [
        ["word", "score", *map(str, ngrams), "annotation"],
        ["word", "score", *(ngram.tier.name for ngram in ngrams), "annotation"],
        ["word", "score", *(repr(ngram.weight) for ngram in ngrams), "annotation"],
    ]
    rows = (
        [f"{form} ", f"{penalty:.12g}", counts + " ".join(label.split())]
        for form, penalty, counts, label in words
    )
    return _lines([*headers, *rows])


def _lines(rows: Iterable[Sequence[str]]) -> str:
    return "".join("\t".join(row) + "\n" for row in rows)
