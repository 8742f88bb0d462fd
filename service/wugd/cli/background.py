"""`--background`: a command's operation as a job."""

import inspect
import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, NoReturn

import typer

from wugd.cli.signatures import with_parameters
from wugd.errors import InvalidInput

if TYPE_CHECKING:
    from wugd.operations.base import Operation, Request


class Background(NamedTuple):
    idempotency_key: str | None

    def submit(
        self, operation: "Operation[Request, Any]", request: "Request", as_json: bool
    ) -> NoReturn:
        from wugd.operations import Context
        from wugd.operations.admin.jobs import submit

        status = submit(operation, request, self.idempotency_key, Context())
        print(status.to_json().decode() if as_json else status.job)
        if not as_json:
            advice = f"`wugd worker` or `wugd serve` runs it; `wugd jobs watch {status.job}` waits."
            print(advice, file=sys.stderr)
        raise typer.Exit


asked: ContextVar[Background | None] = ContextVar("background", default=None)

_WRITING = ("output", "hasse", "plot", "report")
_FLAG = typer.Option("--background", help="Queue it as a job, and print the job's ID.")
_KEY = typer.Option(metavar="TEXT", help="With --background: the same key gives the same job.")


def long(command: Callable[..., None]) -> Callable[..., None]:
    """Give `--background` to a command that calls `run_and_print` with a long operation."""

    @wraps(command)
    def run(background: bool, idempotency_key: str | None, **given: Any) -> None:
        if idempotency_key is not None and not background:
            raise InvalidInput("--idempotency-key goes with --background")
        if background and (files := [name for name in _WRITING if given.get(name)]):
            raise InvalidInput(
                f"--{files[0]}: a job writes no file; `wugd jobs show ID --json` gives its result"
            )
        token = asked.set(Background(idempotency_key) if background else None)
        try:
            command(**given)
        finally:
            asked.reset(token)

    added = {
        "background": (Annotated[bool, _FLAG], False),
        "idempotency_key": (Annotated[str | None, _KEY], None),
    }
    return with_parameters(run, inspect.signature(command).parameters.values(), added)
