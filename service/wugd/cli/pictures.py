"""`--plot` and `--report`: a command's result as pictures."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from wugd.cli import printing
from wugd.cli.output import check_output
from wugd.cli.signatures import with_parameters
from wugd.errors import InvalidInput, TooLarge

if TYPE_CHECKING:
    from wugd.operations.base import Context, Operation, Request, Result
    from wugd.plots import Picture

_EACH = "{name}"
_PLOT = typer.Option(
    metavar="FILE",
    help=f"Draw the result as .svg, .png or .pdf. With {_EACH} in FILE, a file for each picture.",
)
_REPORT = typer.Option(metavar="FILE", help="Write one HTML page with its tables and pictures.")


class Wanted(NamedTuple):
    plots: list[str]
    report: str | None

    def check(self) -> None:
        """A path that cannot serve is refused before the work."""
        from wugd.library.pictures import picture_format

        for path in self.plots:
            picture_format(path)
            check_output(path)
        if self.report:
            check_report(self.report)

    def run(
        self, operation: "Operation[Request, Result]", request: "Request", context: "Context"
    ) -> "tuple[Result, Callable[[], None]]":
        """The result as it was asked for, and what writes its pictures."""
        from wugd.messages import decoded
        from wugd.operations.pictures import as_asked, for_pictures
        from wugd.plots.tables import heading

        added = for_pictures(request)
        own = {name: getattr(request, name) for name in added}
        # In place, since the request gathers notes as it is read.
        vars(request).update(added)
        result = decoded(operation.run(request, context))
        vars(request).update(own)
        title = getattr(request, "data_name", None)
        title = title and f"{heading(operation.name)}: {Path(title).name:.150}"
        return as_asked(result, added), lambda: self._write(operation.name, result, title)

    def _write(self, operation: str, result: Any, title: str | None) -> None:
        from wugd.library.pictures import pictures, report
        from wugd.operations.files.draw import ReportRequest

        if operation == "show_job":
            if result.result is None:
                raise InvalidInput(f"job {result.job} has no result to draw: it is {result.state}")
            operation = result.operation
            result = ReportRequest(operation=operation, result=result.result).loaded()
        if self.report:
            report(result, self.report, operation=operation, title=title)
        for path in self.plots:
            _plot(pictures(result), path)


wanted: ContextVar[Wanted | None] = ContextVar("pictures", default=None)


def pictured(command: Callable[..., None]) -> Callable[..., None]:
    """Give `--plot` and `--report` to a command that calls `run_and_print`; under `long`."""

    @wraps(command)
    def run(plot: list[str] | None = None, report: str | None = None, **given: Any) -> None:
        asked = Wanted(plot or [], report) if plot or report else None
        if asked:
            asked.check()
        token = wanted.set(asked)
        try:
            command(**given)
        finally:
            wanted.reset(token)

    added = {
        "plot": (Annotated[list[str] | None, _PLOT], None),
        "report": (Annotated[str | None, _REPORT], None),
    }
    return with_parameters(run, inspect.signature(command).parameters.values(), added)


def check_report(path: str) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InvalidInput(f"{path}: a report's name should end in .html")
    check_output(path)


def _plot(pictures: "list[Picture]", path: str) -> None:
    from wugd.library.pictures import draw
    from wugd.plots.messages import MAX_PANELS, file_names

    if not pictures:
        printing.warnings([f"This result has no picture, so {path} was not written."])
    elif _EACH in path:
        for name, picture in zip(file_names(pictures), pictures, strict=True):
            printing.warnings(draw(picture, path.replace(_EACH, name)).warnings)
    elif len(pictures) > MAX_PANELS:
        raise TooLarge(f"{path}: one file takes {MAX_PANELS} pictures; put {_EACH} in its name")
    else:
        printing.warnings(draw(pictures, path).warnings)
