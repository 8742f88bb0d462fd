"""One run of a command: its operation, its progress bar, and what becomes of its result."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any

from wugd._core import Control
from wugd.cli import pictures
from wugd.cli.output import check_output, result_writer
from wugd.errors import InvalidInput, WugdError
from wugd.formats import Source
from wugd.library.calls import request
from wugd.library.opening import open_data
from wugd.messages import column_notes, decoded
from wugd.operations import Context, Operation
from wugd.operations.parameters import LocalReading
from wugd.presentation import BaseResult, FileResult, terminal

_QUIET_SECONDS = 0.5


@dataclass
class Invocation:
    operation: Operation[Any, Any]
    fields: dict[str, Any]
    """As the library takes them."""
    as_json: bool | None = None
    output_file: str | None = None
    plots: list[str] | None = None
    report: str | None = None
    background: bool | None = None
    job_key: str | None = None

    def open(self, path: str) -> Source:
        """A file that is no field of the request, with the command's options for reading."""
        given = {name: self.fields.pop(name) for name in LocalReading.model_fields}
        source: Source = open_data(path, **{k: it for k, it in given.items() if it is not None})
        return source

    def run(self) -> Any:
        if self.background or self.job_key is not None:
            return self._submit()
        # A path that cannot serve is refused before the work, which may take hours.
        pictures.check(self.plots or [], self.report)
        is_file = issubclass(self.operation.result, FileResult)
        write = result_writer(self.output_file) if self.output_file and not is_file else None
        if self.output_file and is_file:
            check_output(self.output_file)
            self.fields["output"] = self.output_file
        with progress_bar() as control:
            asked = request(self.operation, **self.fields)
            is_drawn = (self.plots or self.report) and hasattr(asked, "for_pictures")
            added = asked.for_pictures() if is_drawn else {}
            own = {name: getattr(asked, name) for name in added}
            # In place, since the request gathers notes as it is read.
            vars(asked).update(added)
            whole = decoded(self.operation.run(asked, Context(control)))
            vars(asked).update(own)
        result = whole.as_asked(added) if added else whole
        remark("Note", getattr(result, "notes", []))
        if is_file:
            self._deliver(result)
        else:
            self._show(result, partial(write, asked, result) if write else None)
        if is_file or not self.as_json:
            remark("Warning", getattr(result, "warnings", []))
        if not self.as_json:
            remark("Note", column_notes(getattr(result, "columns", [])))
        # Last, so that a picture which cannot be written does not cost the result.
        remark("Warning", pictures.write(self.operation.name, whole, self.plots or [], self.report))
        return result

    def _submit(self) -> None:
        from wugd.operations.admin.jobs import submit

        if not self.background:
            raise InvalidInput("--idempotency-key goes with --background")
        files = {"output": self.output_file, "plot": self.plots, "report": self.report}
        refuse_in_background(name for name, path in files.items() if path)
        asked = request(self.operation, **self.fields)
        status = submit(self.operation, asked, self.job_key, Context())
        print(status.to_json().decode() if self.as_json else status.job)
        if not self.as_json:
            advice = f"`wugd worker` or `wugd serve` runs it; `wugd jobs watch {status.job}` waits."
            print(advice, file=sys.stderr)

    def _deliver(self, result: FileResult) -> None:
        if self.output_file:
            from wugd.formats.writing import save

            save(self.output_file, result.to_bytes())
        if self.as_json or not self.output_file:
            sys.stdout.buffer.write(result.to_json() + b"\n" if self.as_json else result.to_bytes())

    def _show(self, result: BaseResult, write: Callable[[], None] | None) -> None:
        if write:
            try:
                write()
            except WugdError:
                if not self.as_json:
                    print(terminal.render(result), flush=True)
                raise
        if self.as_json:
            sys.stdout.buffer.write(result.to_json() + b"\n")
        elif not (write and _lists_candidates(result)):
            print(terminal.render(result), flush=True)


def refuse_in_background(options: Iterable[str]) -> None:
    for option in options:
        advice = "`wugd jobs show ID` gives its result, and takes -o, --plot and --report"
        raise InvalidInput(f"--{option}: a job writes no file; {advice}")


def remark(kind: str, remarks: Iterable[str]) -> None:
    """A result goes to standard output, and remarks on it to standard error."""
    sys.stderr.writelines(f"{kind}: {it}\n" for it in remarks)


def _lists_candidates(result: BaseResult) -> bool:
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
