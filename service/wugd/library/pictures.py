"""Pictures and reports."""

from collections.abc import Iterable
from os import fspath
from pathlib import Path
from typing import Any, get_args

from wugd.errors import InvalidInput
from wugd.formats import writing
from wugd.library.calls import ModelLike, PathOrName, call
from wugd.messages import Message
from wugd.operations import all_operations
from wugd.operations.files import draw as _draw
from wugd.operations.pictures import pictures_of
from wugd.plots import Picture
from wugd.plots.messages import Format


def pictures(result: Message) -> list[Picture]:
    """The pictures that suit a result. A fit has more with `predictions`, and learning with
    `checkpoints`."""
    return pictures_of(result)


def draw(
    pictures: Message | Iterable[Picture | dict[str, Any]] = (),
    output: PathOrName | None = None,
    *,
    models: Iterable[ModelLike] = (),
    **settings: Any,
) -> _draw.DrawResult:
    """Draw a picture, several, or a result's, and write them to any `output`.

    The settings are `format`, which by default the output's ending names, `width`, `height`, `dpi`
    and `control`.
    """
    if isinstance(pictures, Message):
        pictures = [pictures] if isinstance(pictures, Picture) else pictures_of(pictures)
    if output is not None and not settings.get("format"):
        settings["format"] = picture_format(output)
    result = call(_draw.draw, pictures=list(pictures), models=models, **settings)
    if output is not None:
        writing.save(output, result.to_bytes())
    return result


def report(
    result: Message | dict[str, Any],
    output: PathOrName | None = None,
    *,
    operation: str | None = None,
    **settings: Any,
) -> _draw.ReportResult:
    """Give a result as one HTML page, and write it to any `output`.

    A result that is still JSON needs its `operation`. The settings are `title`, `fragment` and
    `control`.
    """
    names = (it.name for it in all_operations() if isinstance(result, it.result))
    made = call(_draw.report, operation=operation or next(names, None), result=result, **settings)
    if output is not None:
        writing.save(output, made.html.encode())
    return made


def picture_format(path: PathOrName) -> str:
    if (format := Path(path).suffix.lower().removeprefix(".")) not in get_args(Format):
        raise InvalidInput(f"{fspath(path)}: a picture's name should end in .svg, .png or .pdf")
    return format
