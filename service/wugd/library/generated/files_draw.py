# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Iterable
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import ModelLike, PathOrName, Pictures, Result
from wugd.operations.files import draw as _operations
from wugd.operations.files.draw import DrawResult, ReportResult


def draw(
    pictures: Pictures | None = None,
    output: PathOrName | None = None,
    *,
    models: ModelLike | Iterable[ModelLike] | None = None,
    format: Literal["svg", "png", "pdf"] | None = None,
    width: float | None = None,
    height: float | None = None,
    dpi: float | None = None,
    control: Control | None = None,
) -> DrawResult:
    """Draw pictures, such as a study's or a report's, as SVG, PNG or PDF.

    Args:
        pictures: Several become the panels of one sheet.
        output: A file to write it to.
        models: One name, to draw its weights or ranking; or two, for the second's against the
            first's.
        format: The kind of file. By default svg.
        width: In inches. By default, 5.6 for each column of panels.
        height: In inches.
        dpi: For PNG, and for thousands of points otherwise. By default 200, or less on a huge
            sheet.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.draw, **locals())


def report(
    result: Result,
    output: PathOrName | None = None,
    *,
    operation: str | None = None,
    title: str | None = None,
    fragment: bool = False,
    control: Control | None = None,
) -> ReportResult:
    """Set out any operation's result as one HTML page, with its tables and pictures.

    Args:
        result: As it came. A job that has succeeded shows both of these fields.
        output: A file to write it to.
        operation: The one that gave the result, such as fit or study.
        title: The page's title.
        fragment: Give only what stands under the title, without styles, to set into a page of
            your own.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.report, **locals())
