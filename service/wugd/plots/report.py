"""A result as HTML: one page that needs no other file, or its body for the workbench."""

from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

import jinja2

from wugd._core import VERSION, Control
from wugd.errors import TooLarge
from wugd.messages import Message
from wugd.plots import drawing, tables
from wugd.plots.messages import Picture

MAX_PICTURES = 60
_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("wugd.plots"), autoescape=True)


class Image(NamedTuple):
    """An SVG for an `img`, inside which nothing can run."""

    title: str
    caption: str
    svg: bytes

    @property
    def url(self) -> str:
        return f"data:image/svg+xml;base64,{b64encode(self.svg).decode()}"


class Contents(NamedTuple):
    about: list[str]
    warnings: list[str]
    notes: list[str]
    facts: dict[str, str]
    images: list[Image]
    tables: list[tables.Table]


def contents(result: Message, pictures: Sequence[Picture], control: Control | None) -> Contents:
    if len(pictures) > MAX_PICTURES:
        raise TooLarge(f"there are {len(pictures):,} pictures; the limit is {MAX_PICTURES}")
    found = dict(result)
    images, warnings = [], [*found.get("warnings", [])]
    if diagram := found.get("svg"):
        caption = "Each dominates those below it. Of dashed lines that meet, one must hold."
        images.append(Image("Ranking arguments", caption, diagram.encode()))
    for picture in pictures:
        drawn = drawing.draw([picture], "svg", dpi=150, control=control)
        images.append(Image(picture.title, picture.caption, drawn.content))
        warnings += drawn.warnings
    return Contents(
        about=found["about"].split("\n\n") if found.get("about") else [],
        warnings=list(dict.fromkeys(warnings)),
        notes=found.get("notes", []),
        facts=tables.facts(result),
        images=images,
        tables=list(tables.tables(result)),
    )


def page(title: str, shown: Contents) -> str:
    return _TEMPLATES.get_template("report.html").render(title=title, shown=shown, version=VERSION)


def fragment(shown: Contents) -> str:
    return _TEMPLATES.get_template("result.html").render(shown=shown)
