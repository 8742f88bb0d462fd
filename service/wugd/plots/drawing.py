"""Pictures as SVG, PNG or PDF."""

import io
import math
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from textwrap import fill
from typing import Any, NamedTuple

import fontpkg
import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from wugd._core import Control
from wugd.errors import TooLarge
from wugd.messages import listing
from wugd.plots import panels, style
from wugd.plots.messages import Format, Picture, Point

_WIDTH = 5.6
_TALL = 12
_MAX_PIXELS = 60_000_000
_MAX_LABELLED = 40
# Without dates, the same pictures give the same bytes.
_METADATA = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}
# matplotlib's settings are global.
_LOCK = threading.Lock()

font_manager.fontManager.ttflist.append(
    font_manager.FontEntry(str(fontpkg.path("Noto Sans")), name=style.NOTO, size="scalable")
)


class Drawn(NamedTuple):
    content: bytes
    warnings: list[str]


def draw(
    pictures: Sequence[Picture],
    format: Format,
    width: float | None = None,
    height: float | None = None,
    dpi: float | None = None,
    control: Control | None = None,
) -> Drawn:
    """One sheet, with a panel for each picture. Its sizes are in inches."""
    sheet = figure(pictures, width, height, control)
    area = math.prod(sheet.get_size_inches())
    dpi = dpi or min(200, int(math.sqrt(_MAX_PIXELS / area)))
    if (pixels := area * dpi**2) > _MAX_PIXELS:
        raise TooLarge(f"this would be {pixels:,.0f} pixels, above {_MAX_PIXELS:,}; lower the dpi")
    file = io.BytesIO()
    sheet.savefig(file, format=format, dpi=dpi, metadata=_METADATA[format])
    with _styled():
        return Drawn(file.getvalue(), _missing_letters(sheet))


class _Sheet(Figure):
    """Keeps its style when it is saved, and shows in a notebook without pyplot."""

    def savefig(self, *arguments: Any, **settings: Any) -> None:
        with _styled():
            super().savefig(*arguments, **settings)

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()


@contextmanager
def _styled() -> Iterator[None]:
    with _LOCK, matplotlib.style.context(["default", style.SETTINGS]), warnings.catch_warnings():
        # Its remarks, as on missing glyphs and crowded layouts, are for a programmer.
        warnings.simplefilter("ignore")
        yield


def figure(
    pictures: Sequence[Picture],
    width: float | None = None,
    height: float | None = None,
    control: Control | None = None,
) -> Figure:
    """The sheet that `draw` saves."""
    sides = _sides(pictures)
    widths = [len(rows[0]) for rows in sides]
    heights = [[max(map(_height, row)) for row in rows] for rows in sides]
    tallest = max(map(sum, heights))
    size = width or max(map(_width, pictures)) * sum(widths), height or tallest
    with _styled():
        figure = _Sheet(size)
        FigureCanvasAgg(figure)
        drawn = []
        parts = figure.subfigures(1, len(sides), width_ratios=widths, squeeze=False).flat
        for part, rows, own in zip(parts, sides, heights, strict=True):
            # Rows are laid out apart, so that one panel's long names do not narrow those below it.
            ratios = [*own, tallest - sum(own)] if sum(own) < tallest else own
            bands = part.subfigures(len(ratios), height_ratios=ratios, squeeze=False).flat
            for band, row in zip(bands, rows, strict=False):
                grid = band.add_gridspec(1, len(rows[0]))
                drawn += [(band.add_subplot(grid[at]), picture) for at, picture in enumerate(row)]
        for done, (axes, picture) in enumerate(drawn):
            (control or Control()).report("pictures", done, len(drawn))
            _panel(axes, picture, size[0] / sum(widths))
        # Laid out once, here: a figure that has its own engine is drawn twice to be saved.
        ConstrainedLayoutEngine().execute(figure)
        for axes, picture in drawn:
            if picture.scatter and len(picture.scatter.points) <= _MAX_LABELLED:
                _label_points(axes, picture.scatter.points)
        return figure


def _sides(pictures: Sequence[Picture]) -> list[list[list[Picture]]]:
    """Rows of panels. A tall one stands beside the others, which in its row would be stretched."""
    tall = [it for it in pictures if _height(it) > _TALL]
    rest = [it for it in pictures if _height(it) <= _TALL]
    columns = 3 if len(rest) == 3 or len(rest) > 6 else 2
    if tall and sum(map(_height, rest)) <= 1.5 * max(map(_height, tall)):
        columns = 1
    rows = [rest[at : at + columns] for at in range(0, len(rest), columns)]
    return [[[it]] for it in tall] + ([rows] if rows else [])


def _width(picture: Picture) -> float:
    places = [node.x for node in picture.graph.nodes] if picture.graph else [0]
    return min(max(_WIDTH, 2 + (max(places) - min(places)) / 72), 8 * _WIDTH)


def _height(picture: Picture) -> float:
    if picture.intervals:
        rows = len({it.label for it in picture.intervals})
        return 1.5 + 0.17 * rows + 0.09 * len({(it.label, it.group) for it in picture.intervals})
    if picture.rankings:
        return 1.4 + 0.26 * len(values := picture.rankings.values) + 0.14 * min(len(values), 20)
    if picture.scatter:
        return 5.2
    if picture.graph:
        return 0.8 + 0.75 * len({node.y for node in picture.graph.nodes})
    legend = 0.24 * len(picture.curves)
    is_beside = all(len(curve.name) <= panels.WIDEST_BESIDE for curve in picture.curves)
    return max(3.9, 1.5 + legend) if is_beside else 3.6 + legend


def _panel(axes: Axes, picture: Picture, inches: float) -> None:
    if picture.scatter:
        panels.scatter(axes, picture.scatter)
    elif picture.rankings:
        panels.rankings(axes, picture.rankings)
    elif picture.graph:
        panels.graph(axes, picture.graph)
    elif picture.histogram:
        panels.histogram(axes, picture.histogram)
    elif picture.curves:
        panels.curves(axes, picture.curves)
    else:
        panels.intervals(axes, picture.intervals, picture.baseline)
    axes.set_xlabel(style.label(picture.x_label, 70))
    axes.set_ylabel(style.label(picture.y_label, 70))
    # Long names of rows leave the axes too narrow for their title.
    lines = (line for name in axes.get_yticklabels() for line in name.get_text().splitlines())
    letters = int(9.5 * (inches - 0.5) - 0.6 * max(map(len, lines), default=0))
    axes.set_title(fill(style.label(picture.title, 140), max(letters, 16)))


def _label_points(axes: Axes, points: Sequence[Point]) -> None:
    """Each label takes the first free place around its point. One that finds none is left out."""
    spots = axes.transData.transform([(point.x, point.y) for point in points])
    unit = axes.figure.dpi / 72
    taken = [Bbox([spot - 3 * unit, spot + 3 * unit]) for spot in spots]
    for line in axes.get_lines():
        start, end = axes.transData.transform(line.get_xydata())
        taken += [Bbox([at - unit, at + unit]) for at in np.linspace(start, end, 150)]
    reach = 9 if len({point.size for point in points}) > 1 else 7
    around = [(1, 0), (-1, 0), (1, -1), (-1, 1), (0, -1), (0, 1), (1, 1), (-1, -1)]
    # The outliers are the ones that a reader asks about.
    apart = np.abs(np.subtract(*axes.transAxes.inverted().transform(spots).T))
    for at in np.argsort(-apart, kind="stable"):
        if not (name := points[at].label):
            continue
        text = axes.text(0, 0, style.label(name, 32), ha="center", va="center", size=8.5)
        text.set_position((points[at].x, points[at].y))
        box = text.get_window_extent()
        for direction in around:
            gap = (reach if 0 in direction else reach / 2) * unit
            shift = np.multiply(direction, np.divide(box.size, 2) + gap)
            place = box.translated(*shift)
            is_inside = axes.bbox.padded(2 * unit).count_contains(place.corners()) == 4
            if is_inside and not place.count_overlaps(taken):
                text.set(position=axes.transData.inverted().transform(spots[at] + shift))
                text.set(bbox={"color": "white", "alpha": 0.8, "pad": 0, "lw": 0}, zorder=2.5)
                taken.append(place)
                break
        else:
            text.remove()


def _missing_letters(figure: Figure) -> list[str]:
    fonts = [font_manager.get_font(font_manager.findfont(name)) for name in style.FONTS]
    used = {letter for text in figure.findobj(Text) for letter in text.get_text()}
    missing = [
        it for it in sorted(used - {"\n"}) if not any(f.get_char_index(ord(it)) for f in fonts)
    ]
    return [f"The fonts lack {listing(missing)}, so boxes stand in their place."] if missing else []
