"""A result as HTML: one page that needs no other file, or its body for the workbench."""

from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

import jinja2

from wugd._core import VERSION, Control
from wugd.errors import TooLarge
from wugd.messages import column_notes
from wugd.plots import Picture
from wugd.presentation.parts import Facts, Table, Text
from wugd.presentation.result import BaseResult

MAX_PICTURES = 60
MAX_ROWS = 1000
_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("wugd.presentation"), autoescape=True)


class Image(NamedTuple):
    """An SVG for an `img`, inside which nothing can run."""

    title: str
    caption: str
    svg: bytes

    @property
    def url(self) -> str:
        return f"data:image/svg+xml;base64,{b64encode(self.svg).decode()}"


class Contents(NamedTuple):
    summary: str
    warnings: list[str]
    notes: list[str]
    texts: list[Text]
    facts: dict[str, str]
    images: list[Image]
    tables: list[Table]
    most_rows: int


def contents(
    result: BaseResult,
    pictures: Sequence[Picture] = (),
    control: Control | None = None,
    most_rows: int = MAX_ROWS,
) -> Contents:
    if len(pictures) > MAX_PICTURES:
        raise TooLarge(f"there are {len(pictures):,} pictures; the limit is {MAX_PICTURES}")
    warnings = list(getattr(result, "warnings", []))
    notes = [*getattr(result, "notes", []), *column_notes(getattr(result, "columns", []))]
    shown = Contents(result.summary(), warnings, notes, [], {}, [], [], most_rows)
    for part in result.parts():
        match part:
            case Text():
                shown.texts.append(part)
            case Facts():
                shown.facts.update(part.cells())
            case Table():
                shown.tables.append(part)
    for picture in pictures:
        from wugd.plots import drawing

        drawn = drawing.draw([picture], "svg", dpi=150, control=control)
        shown.images.append(Image(picture.title, picture.caption, drawn.content))
        warnings += (it for it in drawn.warnings if it not in warnings)
    return shown


def page(title: str, shown: Contents) -> str:
    return _TEMPLATES.get_template("report.html").render(title=title, shown=shown, version=VERSION)


def fragment(shown: Contents) -> str:
    return _TEMPLATES.get_template("result.html").render(shown=shown)
