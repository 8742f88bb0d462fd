"""What a picture holds."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from wugd.messages import Message, listing

MAX_PANELS = 24
MAX_POINTS = 200_000
MAX_ROWS = 200
MAX_SERIES = 40
MAX_BINS = 1000
MAX_LINKS = 2000

Format = Literal["svg", "png", "pdf"]
# Beyond this the width of an axis overflows.
Number = Annotated[float, Field(ge=-1e100, le=1e100)]


class Point(Message):
    x: Number
    y: Number
    label: str | None = None
    """Written beside it, where there is room."""
    group: str | None = None
    """Each group has a colour and a shape."""
    size: Annotated[Number, Field(ge=0)] | None = None
    """Its area grows with this, such as a count of tokens."""


class Scatter(Message):
    points: list[Point] = Field(min_length=1, max_length=MAX_POINTS)
    diagonal: bool = False
    """Give both axes one scale, and draw y = x."""
    trend: bool = False
    """Draw the least-squares line, and give its slope and Pearson's r."""
    size_label: str = ""
    """What a point's `size` counts, for the legend."""


class Interval(Message):
    """A value, and any interval. One that has only one end runs on without bound."""

    label: str
    value: Number
    low: Number | None = None
    high: Number | None = None
    group: str | None = None
    """Values with one label and different groups share a row."""


class Curve(Message):
    name: str = ""
    x: list[Number] = Field(min_length=1, max_length=MAX_POINTS)
    y: list[Number]
    low: list[Number] = []
    """With `high`, a band around the curve."""
    high: list[Number] = []

    @model_validator(mode="after")
    def _has_equal_lengths(self) -> Self:
        given = [self.y, *([self.low, self.high] if self.low or self.high else [])]
        if any(len(values) != len(self.x) for values in given):
            raise ValueError("y, and low and high if they are given, need one value for each x")
        return self


class Rankings(Message):
    """Stochastic OT: a normal distribution around each ranking value."""

    values: dict[str, Number] = Field(min_length=1, max_length=MAX_ROWS)
    noise: Annotated[Number, Field(ge=1e-100)]
    """Their standard deviation."""


class Histogram(Message):
    edges: list[Number] = Field(min_length=2, max_length=MAX_BINS + 1)
    counts: list[Annotated[Number, Field(ge=0)]]
    marks: dict[str, Number] = Field({}, max_length=MAX_SERIES)
    """Values to point out, such as the observed one."""

    @model_validator(mode="after")
    def _has_bins(self) -> Self:
        if len(self.edges) != len(self.counts) + 1 or any(a >= b for a, b in pairwise(self.edges)):
            raise ValueError("edges must rise, and be one more than the counts")
        return self


class Link(Message):
    source: int = Field(ge=0)
    """A node's position in the list, from 0."""
    target: int = Field(ge=0)
    label: str = ""
    dashed: bool = False


class Graph(Message):
    """Labelled boxes and the lines between them, such as a Hasse diagram."""

    nodes: list[Point] = Field(min_length=1, max_length=MAX_ROWS)
    """`x` is in points (1/72 inch), and `y` counts the rows from the top."""
    links: list[Link] = Field([], max_length=MAX_LINKS)

    @model_validator(mode="after")
    def _links_its_nodes(self) -> Self:
        if any(max(it.source, it.target) >= len(self.nodes) for it in self.links):
            raise ValueError("a link names a node that is not there")
        return self


_KINDS = ("scatter", "intervals", "curves", "rankings", "histogram", "graph")


class Picture(Message):
    """Has exactly one of `scatter`, `intervals`, `curves`, `rankings`, `histogram` and `graph`."""

    title: str = ""
    caption: str = ""
    """Stands under it in a report."""
    x_label: str = ""
    y_label: str = ""
    scatter: Scatter | None = None
    intervals: list[Interval] = Field([], max_length=MAX_ROWS)
    curves: list[Curve] = Field([], max_length=MAX_SERIES)
    rankings: Rankings | None = None
    histogram: Histogram | None = None
    graph: Graph | None = None
    baseline: Number = 0
    """For `intervals`: the value that means no effect, which gets a line."""

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if sum(bool(getattr(self, kind)) for kind in _KINDS) != 1:
            raise ValueError(f"a picture has exactly one of {listing(_KINDS)}")
        return self


def file_names(pictures: Iterable[Picture]) -> list[str]:
    """Their numbers and titles, in letters that any file system takes."""
    words = (re.findall(r"[^\W_]+", picture.title.lower()[:50]) for picture in pictures)
    return ["-".join([str(number), *title]) for number, title in enumerate(words, 1)]
