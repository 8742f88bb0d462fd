"""What an environment search tries: frames, or rules with holes, and classes to fill them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wugd.errors import InvalidInput, TooLarge
from wugd.formats import FeatureChart
from wugd.grammar import Grammar, ipa_chart, ipa_grammar
from wugd.messages import listing

HOLE = "{}"
MAX_CLASSES = 20_000
_GENERAL = [
    "*{}",
    "*{} {}",
    *(f"{head} {rest}" for head in ("Ident", "Max", "Dep") for rest in ("{}", "/ {} _", "/ _ {}")),
]


def default_frames(grammar: Grammar) -> list[str]:
    """Each allomorph beside one or two classes or, without allomorphs, rules of every kind."""
    frames = []
    for rivals in grammar.compiled.allomorph_segments:
        for own in rivals:
            others, focus = [it for it in rivals if it is not own], " ".join(own)
            # An allomorph that is part of a rival needs its far edge too.
            end = " {+ #}" * any(it[: len(own)] == own for it in others)
            start = "{+ #} " * any(it[len(it) - len(own) :] == own for it in others)
            for holes in (HOLE, f"{HOLE} {HOLE}"):
                after, before = f"*{focus} / {holes} + _{end}", f"*{focus} / {start}_ + {holes}"
                frames += [after, before] if own else [f"*{holes} / _ + #", f"*{holes} / # + _"]
    return list(dict.fromkeys(frames)) or _GENERAL


def filled(frame: str, terms: Sequence[str]) -> str:
    pieces = frame.split(HOLE)
    return "".join(piece + term for piece, term in zip(pieces, [*terms, ""], strict=True))


class Class(NamedTuple):
    term: str
    """As a rule of this grammar can have it."""
    features: str
    """The same with any features of the separate chart."""
    members: list[int]
    terms: int
    """How many feature values or names it takes."""


@dataclass
class Alphabet:
    """The segments that can fill a hole, and their classes, simplest first."""

    segments: list[str]
    classes: list[Class]
    warnings: list[str]


def alphabet(
    grammar: Grammar, chart: FeatureChart | None, tier: str | None, max_features: int
) -> Alphabet:
    """Single segments, and whatever a few feature values and named classes have in common."""
    [segments] = grammar.compiled.members([tier or "[]"])
    if not segments:
        raise InvalidInput(f"tier: '{tier:.60}' is not a class of the grammar's segments")
    bits = {segment: 1 << number for number, segment in enumerate(segments)}
    terms = grammar.compiled.class_terms()
    own = dict(zip(terms, grammar.compiled.members(terms), strict=True))
    charted, warnings = _charted(grammar, chart, segments) if chart else ({}, [])
    # The grammar's own names come first, since a rule can use them as they are.
    basics = {
        term: sum(bits.get(segment, 0) for segment in set(members))
        for term, members in (own | {t: m for t, m in charted.items() if t not in own}).items()
    }
    everything = sum(bits.values())
    found: dict[int, tuple[str, ...]] = {everything: ()}
    for mask, parts in _intersections(basics, everything, max_features):
        found[mask] = parts
        if len(found) > MAX_CLASSES:
            raise TooLarge(f"there are over {MAX_CLASSES:,} classes; lower max_features")
    found |= {bit: (segment,) for segment, bit in bits.items()}
    classes = []
    for mask, parts in sorted(found.items(), key=lambda it: (len(it[1]), it[0].bit_count())):
        members = [number for number in range(len(segments)) if mask >> number & 1]
        features = parts[0] if len(parts) == 1 else f"[{' '.join(p.strip('[]') for p in parts)}]"
        is_own = all(part in own or part in bits for part in parts)
        listed = "{" + " ".join(segments[number] for number in members) + "}"
        classes.append(Class(features if is_own else listed, features, members, len(parts)))
    return Alphabet(segments, classes, warnings)


def default_chart(grammar: Grammar) -> FeatureChart | None:
    """The built-in features, for a grammar that has none, if all its segments are IPA."""
    if any(term.startswith("[") for term in grammar.compiled.class_terms()):
        return None
    try:
        return ipa_chart(ipa_grammar(grammar.compiled.segments))
    except InvalidInput:
        return None


def _intersections(
    basics: dict[str, int], everything: int, most: int
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each distinct set of segments, as a mask, with the fewest terms that pick it out."""
    seen, level = {0, everything}, [(everything, tuple[str, ...]())]
    for _ in range(most):
        shorter, level = level, []
        for mask, parts in shorter:
            for term, members in basics.items():
                if (shared := mask & members) not in seen:
                    seen.add(shared)
                    level.append((shared, (*parts, term)))
                    yield level[-1]


def _charted(
    grammar: Grammar, chart: FeatureChart, segments: list[str]
) -> tuple[dict[str, list[str]], list[str]]:
    """The segments that have each feature value, and a warning of those that the chart lacks."""
    found = zip(
        chart.segments.values(), grammar.compiled.members(list(chart.segments)), strict=True
    )
    rows = {members[0]: values for values, members in found if len(members) == 1}
    if not rows:
        raise InvalidInput("features: the chart has none of the grammar's segments")
    values = {
        f"[{sign}{feature}]": [segment for segment, row in rows.items() if row[k] == sign]
        for k, feature in enumerate(chart.features)
        for sign in "+-"
    }
    lacking = listing([segment for segment in segments if segment not in rows])
    return values, [f"The chart has no row for {lacking}, so no feature picks them out."] * bool(
        lacking
    )
