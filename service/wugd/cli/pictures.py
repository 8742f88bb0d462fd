"""`--plot` and `--report`: a command's result as pictures."""

from collections.abc import Iterator
from pathlib import Path

from wugd.cli.output import check_output
from wugd.errors import InvalidInput, TooLarge
from wugd.library.calls import call
from wugd.library.preparing import picture_format
from wugd.plots.messages import MAX_PANELS, file_names
from wugd.presentation import BaseResult

_EACH = "{name}"


def check(plots: list[str], report: str | None) -> None:
    for path in plots:
        picture_format(path)
        check_output(path)
    if report:
        if Path(report).suffix.lower() not in (".html", ".htm"):
            raise InvalidInput(f"{report}: a report's name should end in .html")
        check_output(report)


def write(operation: str, result: BaseResult, plots: list[str], page: str | None) -> Iterator[str]:
    """Gives any warnings."""
    if not (plots or page):
        return
    from wugd.operations.admin.jobs import ShowJobResult
    from wugd.operations.files.draw import draw, report

    if isinstance(result, ShowJobResult) and (own := result.loaded()):
        operation, result = result.operation, own
    if page:
        call(report, operation=operation, result=result, output=page)
    pictures = result.all_pictures()
    for path in plots:
        if not pictures:
            yield f"This result has no picture, so {path} was not written."
        elif _EACH in path:
            for name, picture in zip(file_names(pictures), pictures, strict=True):
                yield from call(draw, pictures=picture, output=path.replace(_EACH, name)).warnings
        elif len(pictures) > MAX_PANELS:
            raise TooLarge(f"{path}: one file takes {MAX_PANELS} pictures; put {_EACH} in its name")
        else:
            yield from call(draw, pictures=pictures, output=path).warnings
