"""Hasse diagrams of ranking arguments, as DOT, as SVG and as a picture.

A solid line means "dominates". Dashed lines that meet at a constraint mean "one of these does".
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from wugd.plots.messages import MAX_LINKS, MAX_ROWS, Picture

_ROW, _GAP, _LETTER, _HEIGHT = 72, 28, 8.5, 26


class Edge(NamedTuple):
    higher: str
    lower: str
    choice: int
    """0 if it must hold. Otherwise, of the edges into `lower` with this number, one must."""


@dataclass(frozen=True)
class Hasse:
    strata: Sequence[Sequence[str]]
    """Any that meet the arguments, so that every solid edge points down."""
    arguments: Sequence[tuple[Sequence[str], Sequence[str]]]
    """One of the first must dominate all of the second."""

    def _edges(self) -> Iterator[Edge]:
        choices = 0
        for highers, lowers in self.arguments:
            choices += len(highers) > 1
            choice = choices if len(highers) > 1 else 0
            yield from (Edge(higher, lower, choice) for higher in highers for lower in lowers)

    def dot(self) -> str:
        names = [name for stratum in self.strata for name in stratum]
        node = {name: f"c{number}" for number, name in enumerate(names)}
        lines = ["digraph hasse {", "  node [shape=plaintext];", "  edge [arrowhead=none];"]
        lines += [f'  {node[name]} [label="{_in_dot(name)}"];' for name in names]
        for higher, lower, choice in self._edges():
            style = f' [style=dashed, label="or {choice}"]' if choice else ""
            lines.append(f"  {node[higher]} -> {node[lower]}{style};")
        return "\n".join([*lines, "}\n"])

    def _choices(self) -> dict[tuple[str, str], list[int]]:
        choices: dict[tuple[str, str], list[int]] = {}
        for higher, lower, choice in self._edges():
            choices.setdefault((higher, lower), []).append(choice)
        return choices

    def pictures(self) -> Iterator[Picture]:
        """Nothing, if it is too large to read."""
        (places, _), choices = self._layout(), self._choices()
        if not 0 < len(places) <= MAX_ROWS or len(choices) > MAX_LINKS:
            return
        at = {name: number for number, name in enumerate(places)}
        nodes = [{"label": name, "x": 0.7 * x, "y": y // _ROW} for name, (x, y) in places.items()]
        links = [
            {"source": at[high], "target": at[low], "dashed": 0 not in its, "label": _or(its)}
            for (high, low), its in choices.items()
        ]
        caption = "A solid line means “dominates”. Of dashed lines with one number, one must hold."
        graph = {"nodes": nodes, "links": links}
        yield Picture.checked({"title": "Ranking arguments", "caption": caption, "graph": graph})

    def svg(self) -> str:
        (places, width), choices = self._layout(), self._choices()
        height = _ROW * len(self.strata)
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height}" '
            f'viewBox="0 0 {width:g} {height}" font-family="sans-serif" font-size="14" '
            'text-anchor="middle">',
            '<rect width="100%" height="100%" fill="white"/>',
            *(_line(places[high], places[low], its) for (high, low), its in choices.items()),
        ]
        for name, (x, y) in places.items():
            parts += [
                f'<rect x="{x - _width(name) / 2:g}" y="{y - _HEIGHT / 2:g}" '
                f'width="{_width(name):g}" height="{_HEIGHT}" rx="4" fill="white" stroke="#999"/>',
                f'<text x="{x:g}" y="{y + 5:g}">{escape(_printable(name))}</text>',
            ]
        return "\n".join([*parts, "</svg>\n"])

    def _layout(self) -> tuple[dict[str, tuple[float, float]], float]:
        """A row per stratum, with each constraint as near as may be under its dominators."""
        above: dict[str, list[str]] = {}
        for edge in self._edges():
            above.setdefault(edge.lower, []).append(edge.higher)
        spans = [sum(_width(name) + _GAP for name in stratum) for stratum in self.strata]
        width = max(spans, default=0) + _GAP
        places: dict[str, tuple[float, float]] = {}

        def pull(name: str) -> float:
            dominators = [places[higher][0] for higher in above.get(name, []) if higher in places]
            return sum(dominators) / len(dominators) if dominators else width

        for row, (stratum, span) in enumerate(zip(self.strata, spans, strict=True)):
            left = (width - span) / 2
            for name in sorted(stratum, key=pull):
                places[name] = (left + (_width(name) + _GAP) / 2, _ROW * (row + 0.5))
                left += _width(name) + _GAP
        return places, width


def _line(start: tuple[float, float], end: tuple[float, float], choices: list[int]) -> str:
    (x1, y1), (x2, y2) = (start[0], start[1] + _HEIGHT / 2), (end[0], end[1] - _HEIGHT / 2)
    # A line that passes other rows bows, so that it is not taken for two shorter ones.
    bow = 0 if 0 < y2 - y1 < _ROW else 2 * _GAP
    x, y = (x1 + x2) / 2, (y1 + y2) / 2
    path = f'<path d="M{x1:g} {y1:g} Q{x + bow:g} {y:g} {x2:g} {y2:g}" fill="none" stroke="black"'
    if 0 in choices:
        return f"{path}/>"
    # A third of the way down, since lines cross in the middle.
    place = f'x="{(2 * x1 + x2) / 3 + 4 * bow / 9:g}" y="{(2 * y1 + y2) / 3 + 4:g}"'
    halo = 'stroke="white" stroke-width="4" paint-order="stroke"'
    label = f'<text {place} font-size="11" {halo}>{_or(choices)}</text>'
    return f'{path} stroke-dasharray="4 3"/>{label}'


def _or(choices: list[int]) -> str:
    return "" if 0 in choices else f"or {', '.join(map(str, choices))}"


def _width(name: str) -> float:
    return _LETTER * len(name) + 16


def _printable(name: str) -> str:
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", name)


def _in_dot(name: str) -> str:
    """Graphviz reads both backslash escapes and HTML entities in a quoted label."""
    return _printable(name).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
