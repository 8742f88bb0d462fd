"""Each kind of picture, on matplotlib's axes."""

from collections.abc import Iterable, Sequence
from textwrap import fill
from typing import TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from wugd.plots.messages import (
    MAX_SERIES,
    Curve,
    Graph,
    Histogram,
    Interval,
    Point,
    Rankings,
    Scatter,
)
from wugd.plots.style import INK, MUTED, colour, dashes, label, shape

_Grouped = TypeVar("_Grouped", Point, Interval)
# More marks than this make a vector file slow to open, and so are drawn as an image in it.
_MAX_VECTOR_MARKS = 3000
_WIDEST_ROW = 40
_LEAST_AREA = 9
_MAX_LEVELS = 25
WIDEST_BESIDE = 24
"""A legend with longer names goes beneath its axes."""


def scatter(axes: Axes, found: Scatter) -> None:
    sizes = [point.size for point in found.points if point.size]
    largest = max(sizes) if len(set(sizes)) > 1 else None
    is_crowded = len(found.points) > 150
    widest = 50 if is_crowded else 170
    jitter = _jitter(found.points)
    random = np.random.default_rng(0)
    keys: list[tuple[Artist, str]] = []
    for series, (group, points) in enumerate(_groups(found.points).items()):
        places = np.array([complex(point.x, point.y) for point in points])
        places += 1j * random.uniform(-jitter, jitter, len(points))
        areas = np.full(len(points), 12.0 if is_crowded else 36.0)
        if largest:
            areas = np.array([point.size or 0 for point in points]) / largest * widest + _LEAST_AREA
        # Marks of one size are drawn ten times as fast, so there are only some twenty sizes.
        widths = np.round(2 * np.sqrt(areas)) / 2
        layers = {width: np.unique(places[widths == width]) for width in np.unique(widths)[::-1]}
        is_image = sum(map(len, layers.values())) > _MAX_VECTOR_MARKS
        for width, own in layers.items():
            marks = axes.scatter(own.real, own.imag, width**2, colour(series), marker=shape(series))
            marks.set(alpha=0.35 if is_crowded else 0.85, linewidth=0, clip_on=False, zorder=3)
            marks.set_rasterized(is_image)
        key = Line2D([], [], linestyle="", color=colour(series), marker=shape(series))
        keys.append((key, f"{group} (jittered)".strip() if jitter else group))
    for size in (min(sizes), largest) if largest else ():
        width = (size / max(sizes) * widest + _LEAST_AREA) ** 0.5
        key = Line2D([], [], linestyle="", color=MUTED, marker="o", markersize=width, mew=0)
        keys.append((key, f"{found.size_label or 'n'} = {round(size, 2):,.10g}"))
    axes.grid()
    axes.margins(0.07)
    if found.diagonal:
        ends = [*axes.get_xlim(), *axes.get_ylim()]
        scale = min(ends), max(ends)
        axes.plot(scale, scale, color=MUTED, linewidth=0.8, linestyle=(0, (4, 3)))
        axes.set(xlim=scale, ylim=scale)
    if found.trend:
        keys += _trend(axes, found.points)
    _legend(axes, keys)


def _jitter(points: Sequence[Point]) -> float:
    """How far to move each up or down, where many lie on the few levels of a rating scale."""
    levels = np.unique([point.y for point in points])
    if not 1 < len(levels) <= _MAX_LEVELS or len(points) <= 40:
        return 0.0
    return float(min(np.diff(levels).min() / 4, np.ptp(levels) / 25))


def _trend(axes: Axes, points: Sequence[Point]) -> list[tuple[Artist, str]]:
    x, y = np.array([point.x for point in points]), np.array([point.y for point in points])
    if len(x) < 3 or min(x.std(), y.std()) < 1e-9:
        return []
    r = np.corrcoef(x, y)[0, 1]
    slope, ends = r * y.std() / x.std(), np.array([x.min(), x.max()])
    (line,) = axes.plot(ends, y.mean() + slope * (ends - x.mean()), color=INK, linewidth=1.1)
    return [(line, f"r = {r:.3f}, slope {slope:.3g}".replace("-", "−"))]


def intervals(axes: Axes, found: Sequence[Interval], baseline: float) -> None:
    rows = {name: row for row, name in enumerate(dict.fromkeys(it.label for it in found))}
    groups = _groups(found)
    step = 0 if len(rows) == len(found) else min(0.28, 0.7 / len(groups))
    has_ends = any(it.low is not None or it.high is not None for it in found)
    keys: list[tuple[Artist, str]] = []
    for series, (group, items) in enumerate(groups.items()):
        y = [rows[it.label] + step * (series - (len(groups) - 1) / 2) for it in items]
        ends = [(it.low, it.high) if has_ends else (baseline, it.value) for it in items]
        if bars := [(at, *pair) for at, pair in zip(y, ends, strict=True) if None not in pair]:
            heights, lows, highs = np.array(bars).T
            axes.hlines(heights, lows, highs, colour(series), lw=2, alpha=0.8 if has_ends else 0.3)
        for at, it in zip(y, items, strict=True):
            if (it.low is None) != (it.high is None):
                _open_bar(axes, at, it, colour(series))
        values = [it.value for it in items]
        keys += [
            (axes.scatter(values, y, 34, colour(series), marker=shape(series), zorder=3), group)
        ]
    if has_ends and len(groups) == 1:
        # A dot without a bar would look like a value that is known exactly.
        is_bare = [it.low is None and it.high is None for it in found]
        keys[0][0].set(facecolor=np.where(is_bare, "white", colour(0)), edgecolor=colour(0))
    if not has_ends and all(it.value.is_integer() for it in found):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    # Ranking values, far from a zero that means nothing, would be squeezed into a corner.
    low, high = axes.get_xlim()
    if baseline or max(low, -high) < high - low:
        axes.axvline(baseline, color=MUTED, linewidth=0.8)
    _rows(axes, rows)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    _legend(axes, keys)


def _open_bar(axes: Axes, height: float, found: Interval, ink: str) -> None:
    """From its one end to the edge, with an arrowhead."""
    end, edge = (found.high, 0) if found.low is None else (found.low, 1)
    assert end is not None
    axes.update_datalim([(end, height)])
    arrow = {"arrowstyle": "-|>", "color": ink, "alpha": 0.8, "lw": 2, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (edge, height), (end, height), axes.get_yaxis_transform(), "data", arrow)


def rankings(axes: Axes, found: Rankings) -> None:
    """A row for each, since on one line the names of close constraints would collide."""
    ranked = sorted(found.values, key=lambda name: -found.values[name])
    z = np.linspace(-3.5, 3.5, 71)
    for row, name in enumerate(ranked):
        value = found.values[name]
        x, y = value + z * found.noise, row - 0.85 * np.exp(-(z**2) / 2)
        axes.fill_between(x, row, y, color=colour(0), alpha=0.22, linewidth=0)
        axes.plot(x, y, color=colour(0), linewidth=1.2)
        axes.annotate(_number(value), (x[0], row), (0, 4), textcoords="offset points", size=8.5)
    _rows(axes, ranked)
    axes.grid(axis="y")
    axes.margins(x=0.1)
    axes.locator_params("x", nbins=6)
    axes.set_ylim(len(ranked) - 0.7, -1)
    # By the field's custom, higher constraints stand to the left.
    axes.invert_xaxis()


def curves(axes: Axes, found: Sequence[Curve]) -> None:
    keys: list[tuple[Artist, str]] = []
    for series, curve in enumerate(sorted(found, key=lambda curve: -curve.y[-1])):
        (line,) = axes.plot(curve.x, curve.y, color=colour(series), linestyle=dashes(series))
        line.set(linewidth=1.6, marker=shape(series) if len(curve.x) <= 12 else "", markersize=4)
        if curve.low:
            axes.fill_between(
                curve.x, curve.low, curve.high, color=colour(series), alpha=0.16, lw=0
            )
        keys.append((line, curve.name))
    axes.grid(axis="y")
    if all(x.is_integer() for curve in found for x in curve.x):
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    _legend(axes, keys, most_beneath=4)


def histogram(axes: Axes, found: Histogram) -> None:
    axes.stairs(found.counts, found.edges, fill=True, color=colour(0), alpha=0.6)
    axes.grid(axis="y")
    if all(count.is_integer() for count in found.counts):
        axes.locator_params("y", integer=True)
    lines = (
        (axes.axvline(x, color=colour(n), linewidth=2), f"{label(name)}: {_number(x)}")
        for n, (name, x) in enumerate(found.marks.items(), 1)
    )
    _legend(axes, lines)


def graph(axes: Axes, found: Graph) -> None:
    box = {"boxstyle": "round,pad=0.35", "facecolor": "white", "edgecolor": MUTED}
    for node in found.nodes:
        axes.text(node.x, node.y, label(node.label or ""), ha="center", va="center", bbox=box)
    for link in found.links:
        start, end = found.nodes[link.source], found.nodes[link.target]
        # A line that passes other rows bows, so that it is not taken for two shorter ones.
        bow = 0 if abs(end.y - start.y) == 1 else -40 if start.x < end.x else 40
        t = np.linspace(0, 1, 31)
        x = start.x + (end.x - start.x) * t + 2 * bow * t * (1 - t)
        y = start.y + (end.y - start.y) * t
        axes.plot(x, y, color=INK, linewidth=1, linestyle=(0, (4, 3)) if link.dashed else "-")
        if link.label:
            halo = {"color": "white", "pad": 1}
            axes.text(x[12], y[12], label(link.label), ha="center", size=8, bbox=halo)
    left = min(node.x - 4 * len(node.label or "") for node in found.nodes)
    right = max(node.x + 4 * len(node.label or "") for node in found.nodes)
    rows = [node.y for node in found.nodes]
    axes.set(xlim=(left - 30, right + 30), ylim=(max(rows) + 0.4, min(rows) - 0.4))
    axes.set_axis_off()


def _number(value: float) -> str:
    return f"{value:.4g}".replace("-", "−")


def _groups(items: Iterable[_Grouped]) -> dict[str, list[_Grouped]]:
    groups: dict[str, list[_Grouped]] = {}
    for item in items:
        group = item.group or ""
        is_full = group not in groups and len(groups) >= MAX_SERIES
        groups.setdefault("(others)" if is_full else group, []).append(item)
    return groups


def _rows(axes: Axes, names: Iterable[str]) -> None:
    labels = [fill(label(name, 200), _WIDEST_ROW, max_lines=2, placeholder="…") for name in names]
    axes.set_yticks(range(len(labels)), labels)
    for text in axes.get_yticklabels():
        if "\n" in text.get_text():
            text.set(size=8.5, linespacing=0.95)
    axes.tick_params(axis="y", length=0)
    axes.tick_params(axis="x", labeltop=len(labels) > 40)
    axes.spines.left.set_visible(False)
    axes.grid(axis="x")


def _legend(axes: Axes, keys: Iterable[tuple[Artist, str]], most_beneath: int = 6) -> None:
    """Outside the axes, where it hides no data."""
    if not (named := [(mark, label(name, 64)) for mark, name in keys if name]):
        return
    marks, names = zip(*named, strict=True)
    widest = max(map(len, names))
    if len(named) > most_beneath and widest <= WIDEST_BESIDE:
        axes.legend(marks, names, loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)
    else:
        beneath = axes.transAxes + ScaledTranslation(0, -0.56, axes.figure.dpi_scale_trans)
        fits_a_line = sum(len(name) + 6 for name in names) <= 66
        columns = len(names) if fits_a_line else max(1, 66 // (widest + 6))
        place = {"bbox_to_anchor": (0.5, 0), "bbox_transform": beneath, "borderaxespad": 0}
        axes.legend(marks, names, loc="upper center", ncols=columns, columnspacing=1.2, **place)
