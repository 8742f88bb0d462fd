"""Running an operation for a command: its progress bar, and its result as text or JSON."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import TYPE_CHECKING, Any

from wugd._core import Control
from wugd.cli import background, pictures, printing
from wugd.cli.output import result_writer
from wugd.errors import WugdError

if TYPE_CHECKING:
    from wugd.messages import Encoded, Message
    from wugd.operations.base import Operation, Request, Result

_QUIET_SECONDS = 0.5


def run_and_print(
    operation: "Operation[Request, Result]",
    show: "Callable[[Result], str]",
    as_json: bool,
    output: str | None = None,
    /,
    **fields: Any,
) -> "Result":
    from wugd.library.calls import request
    from wugd.messages import decoded
    from wugd.operations import Context

    if job := background.asked.get():
        job.submit(operation, request(operation, **fields), as_json)
    write = result_writer(output) if output else None
    given: Result | Encoded[Result]
    draw = None
    with progress_bar() as control:
        asked = request(operation, **fields)
        if wanted := pictures.wanted.get():
            given, draw = wanted.run(operation, asked, Context(control))
        else:
            given = operation.run(asked, Context(control))
    result = decoded(given)
    printing.notes(getattr(asked, "notes", None) or getattr(result, "notes", []))
    if write:
        try:
            write(asked, result)
        except WugdError:
            # The work may have taken hours.
            if not as_json:
                print(show(result), flush=True)
            raise
    if as_json:
        printing.result(given, as_json)
    else:
        if not (write and _lists_candidates(result)):
            print(show(result), flush=True)
        printing.warnings(getattr(result, "warnings", []))
    # Last, so that a picture which cannot be written does not cost the result.
    if draw:
        draw()
    return result


def _lists_candidates(result: "Message") -> bool:
    """Whether it is too long to print as well as to write."""
    names = ("predictions", "tableaux")
    if unread := getattr(result, "unread", None):
        return unread.name in names
    return any(getattr(result, name, None) for name in names)


@contextmanager
def progress_bar() -> Iterator[Control]:
    """A control that shows a bar on a terminal, once the work has proved to be long."""
    started = monotonic()
    update: Callable[..., None] | None = None

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal update
        if monotonic() - started > _QUIET_SECONDS:
            update = update or _start_bar(stack)
            update(description=stage.capitalize(), completed=done, total=total)

    with ExitStack() as stack:
        yield Control(progress=report if sys.stderr.isatty() else None)


def _start_bar(stack: ExitStack) -> Callable[..., None]:
    from rich import console, progress

    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    terminal = console.Console(stderr=True)
    bar = stack.enter_context(
        progress.Progress("{task.description}", *columns, console=terminal, transient=True)
    )
    task = bar.add_task("", total=None)

    def update(total: int | None, **changes: Any) -> None:
        # `update` takes None to mean no change, so an unknown total is set directly.
        bar.tasks[0].total = total
        bar.update(task, **changes)

    return update
