"""Tones and their association lines: read from a parse, and drawn."""

import html
import re
from collections.abc import Callable

from wugd.messages import Message

_TIERS = " ‖ "
_NUMBERS = re.compile(r"[₀-₉]+(?:,[₀-₉]+)*")
_STRUCTURE = re.compile(r"\[\+[^\]]*\]|⟨.*⟩|.*→|[&⇄]")
# In ems: the width of a segment and of a tone, and the height of each tier's baseline.
_SEGMENT, _TONE, _TONES_AT, _SEGMENTS_AT = 0.9, 1.6, 2.0, 0.0


class AssociationLine(Message):
    tone: int
    segment: int
    """From 0, as `tone` is."""


class Associations(Message):
    """The two tiers of a candidate with tones."""

    parse: str
    segments: list[str]
    """The output's segments and edges."""
    tones: list[str]
    """The output's tones. One that has no line floats."""
    lines: list[AssociationLine]


def read(parse: str) -> Associations | None:
    """`m b â₁,₂ ‖ H₁ L₂ (H)` as its tiers; None for a parse without tones."""
    below, _, above = parse.partition(_TIERS)
    if not above:
        return None
    tones: list[str] = []
    places: dict[str, int] = {}
    for tone in above.split():
        if not tone.endswith("∅"):
            places |= dict.fromkeys(_NUMBERS.findall(tone), len(tones))
            tones.append(_NUMBERS.sub("", tone).removeprefix("∅→"))
    segments: list[str] = []
    lines = []
    for written in below.split():
        numbers = ",".join(_NUMBERS.findall(written)).split(",")
        lines += [{"tone": places[it], "segment": len(segments)} for it in numbers if it in places]
        if segment := _STRUCTURE.sub("", _NUMBERS.sub("", written)).replace("∅", ""):
            segments.append(segment)
    if not tones or not segments or any(it["segment"] == len(segments) for it in lines):
        return None
    fields = {"parse": parse, "segments": segments, "tones": tones, "lines": lines}
    return Associations.model_validate(fields)


def _layout(found: Associations) -> tuple[list[float], list[float], float]:
    """Where each segment's centre is, each tone's, and the width. A tone is over its bearers."""
    below = [_SEGMENT * at for at in range(len(found.segments))]
    above: list[float] = []
    for tone in range(len(found.tones)):
        own = [below[line.segment] for line in found.lines if line.tone == tone]
        least = above[-1] + _TONE if above else -_TONE
        above.append(max(least, sum(own) / len(own)) if own else least)
    # Tones that were pushed aside all went right, so the tier moves back by their mean push.
    pushes = [above[line.tone] - below[line.segment] for line in found.lines]
    shift = sum(pushes) / len(pushes) if pushes else above[0]
    above = [it - shift for it in above]
    left = min(above[0], 0) - _TONE / 2
    width = max(above[-1], below[-1]) + _TONE / 2 - left
    return [it - left for it in below], [it - left for it in above], width


def latex(found: Associations, escape: Callable[[str], str]) -> str:
    """A `picture`, which needs no package."""
    below, above, width = _layout(found)
    tiers = [(below, found.segments, _SEGMENTS_AT), (above, found.tones, _TONES_AT)]
    parts = [
        rf"\put({x:.2f},{y}){{\makebox[0pt]{{{escape(label)}}}}}"
        for places, labels, y in tiers
        for x, label in zip(places, labels, strict=True)
    ]
    for line in found.lines:
        start, end = below[line.segment], above[line.tone]
        parts.append(rf"\qbezier({start:.2f},1)({(start + end) / 2:.2f},1.4)({end:.2f},1.8)")
    begin = rf"{{\setlength{{\unitlength}}{{1em}}\begin{{picture}}({width:.2f},3)"
    return begin + "".join(parts) + r"\end{picture}}"


def svg(found: Associations) -> str:
    below, above, width = _layout(found)
    tiers = [(below, found.segments, _SEGMENTS_AT), (above, found.tones, _TONES_AT)]
    parts = [
        f'<text x="{x:.2f}em" y="{3 - y}em" text-anchor="middle">{html.escape(label)}</text>'
        for places, labels, y in tiers
        for x, label in zip(places, labels, strict=True)
    ]
    parts += [
        f'<line x1="{below[line.segment]:.2f}em" y1="2em" x2="{above[line.tone]:.2f}em" y2="1.2em" '
        'stroke="currentColor"/>'
        for line in found.lines
    ]
    name = f'role="img" aria-label="{html.escape(found.parse)}" fill="currentColor"'
    return f'<svg width="{width:.2f}em" height="3.4em" {name}>{"".join(parts)}</svg>'
