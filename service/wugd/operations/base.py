"""What an operation is."""

import re
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial, update_wrapper, wraps
from typing import Any, Generic, NotRequired, TypedDict, TypeVar, Unpack, cast

from wugd._core import Control
from wugd.messages import Encoded, Message
from wugd.messages.column_use import recording_uses
from wugd.operations.context import Context as Context
from wugd.operations.provenance import provenance
from wugd.presentation import Analysis, FileResult
from wugd.scopes import Needs

Request = TypeVar("Request", bound=Message)
Result = TypeVar("Result", bound=Message)
Part = TypeVar("Part", bound=Message)
Run = TypeVar("Run", bound=Callable[..., Any])


@dataclass(frozen=True)
class Chunks(Generic[Request, Result, Part]):
    """Work in pieces that may run in any order, on any machine. See `chunked_operation`."""

    count: Callable[[Request, Context], int]
    part: Callable[[Request, Context, int], Part]
    combine: Callable[[Request, Context, list[Part]], Result | Encoded[Result]]
    part_type: type[Part]

    def in_order(self, request: Request, context: Context) -> Result | Encoded[Result]:
        total, parts = self.count(request, context), list[Part]()
        whole, within = context.control or Control(), copy(context)

        def report(*_: object) -> None:
            whole.report("chunks", len(parts), total)

        # A chunk's own progress would send the bar back to the start each time.
        within.control = Control(budget=whole.budget, progress=report)
        for index in range(total):
            report()
            parts.append(self.part(request, within, index))
        return self.combine(request, context, parts)


@dataclass(frozen=True, eq=False)
class Operation(Generic[Request, Result]):
    run: Callable[[Request, Context], Result | Encoded[Result]]
    request: type[Request]
    result: type[Result]
    rpc: str
    """Its gRPC service and method, as "GrammarService/Fit"."""
    route: str
    """Its HTTP method and path. Any field of the request may stand in the path: see `in_path`."""
    command: str = ""
    """Its command, with the fields that are its arguments in capitals: "design power MODEL". The
    other fields are its options."""
    positional: str | None = None
    """The fields that its library function takes by position, unless they are those arguments."""
    returns: str | None = None
    """The field that its library function gives, in place of the whole result."""
    long: bool = False
    """Whether it may take so long that its command offers to run it as a job."""
    chunks: Chunks[Request, Result, Any] | None = None
    scope: Needs = "write"
    """Who may call it remotely. A "public" one is open to anyone, with or without a key, so it
    must itself keep private models and data from them. "admin" is for what grants access."""
    quick: bool = False
    """Whether it is only a few queries of the store. It then does not wait behind fits."""

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def summary(self) -> str:
        return " ".join((self.run.__doc__ or "").partition("\n\n")[0].split())

    @property
    def words(self) -> list[str]:
        """Its command, without the arguments."""
        return [word for word in self.command.split() if not word.isupper()]

    @property
    def arguments(self) -> list[str]:
        return [word.lower() for word in self.command.split() if word.isupper()]

    @property
    def can_be_job(self) -> bool:
        """So can quick work on data, whose result then has an address."""
        is_work = self.route.startswith("POST") and issubclass(self.result, Analysis | FileResult)
        return self.long or is_work

    @property
    def is_repeatable(self) -> bool:
        """Whether a client that got no answer may send it again, with no second effect.

        For `submit_job`, the clients add an idempotency key.
        """
        only_reads = self.route.startswith("GET") or self.scope == "predict"
        return only_reads or self.name in ("predict", "submit_job", "respond")

    @cached_property
    def in_path(self) -> dict[str, str]:
        """The field that each parameter of the path gives, which is the one of the same name.

        Failing that, it is named after what comes before: in `/models/{name}`, `model`.
        """
        return {
            parameter: parameter if parameter in self.request.model_fields else before[:-1]
            for before, parameter in re.findall(r"([^/]*)/(?={(\w+)})", self.route)
        }


class Doors(TypedDict):
    """The fields of `Operation` that say how each door offers it."""

    rpc: str
    route: str
    command: NotRequired[str]
    positional: NotRequired[str]
    returns: NotRequired[str]
    scope: NotRequired[Needs]
    quick: NotRequired[bool]


def operation(
    request: type[Request], result: type[Result], *, long: bool = False, **doors: Unpack[Doors]
) -> Callable[[Callable[[Request, Context], Result | Encoded[Result]]], Operation[Request, Result]]:
    """Make a function an operation. Its docstring describes it in every door."""
    return lambda run: Operation(_recording(run, result), request, result, long=long, **doors)


def _recording(run: Run, result: type[Message]) -> Run:
    """Fills in what the result says of its data, its settings, and how they were read."""
    if "columns" not in result.model_fields:
        return run

    @wraps(run)
    def recorded(request: Message, *more: Any) -> Any:
        # First, since running may fill in the request.
        said = provenance(request) if "settings" in result.model_fields else {}
        with recording_uses() as uses:
            given = run(request, *more)
        fields = given.fields if isinstance(given, Encoded) else vars(given)
        if "notes" in result.model_fields and not fields.get("notes"):
            said["notes"] = list(getattr(request, "notes", []))
        if isinstance(given, Encoded):
            given.fields |= {name: it for name, it in said.items() if it is not None}
            given.fields["columns"] = [use.model_dump() for use in uses.listed(request)]
        else:
            vars(given).update(said, columns=uses.listed(request))
        return given

    return cast(Run, recorded)


def chunked_operation(
    request: type[Request],
    result: type[Result],
    part_type: type[Part],
    *,
    count: Callable[[Request, Context], int],
    part: Callable[[Request, Context, int], Part],
    **doors: Unpack[Doors],
) -> Callable[
    [Callable[[Request, Context, list[Part]], Result | Encoded[Result]]], Operation[Request, Result]
]:
    """Make an operation of the function that combines its parts, which also names and describes it.

    Run directly, it does its chunks in order. As a job, any worker may take any chunk. For both to
    give one result, `count` depends on the request alone, and `part` on the request and the index,
    from which it derives its random streams. A part goes through JSON, so its numbers are finite.
    Only the combining may save a model. A chunk should take from a tenth of a second to a minute.

    One process gives all its chunks the same request object, which may thus keep what is costly
    to load in a private attribute.
    """

    def bind(
        combine: Callable[[Request, Context, list[Part]], Result | Encoded[Result]],
    ) -> Operation[Request, Result]:
        def finish(asked: Request, context: Context, parts: list[Part]) -> Result | Encoded[Result]:
            # A job's last step may run where the tables have not been read yet.
            count(asked, context)
            return combine(asked, context, parts)

        chunks = Chunks(count, part, _recording(finish, result), part_type)
        run = _recording(update_wrapper(partial(chunks.in_order), combine), result)
        return Operation(run, request, result, long=True, chunks=chunks, **doors)

    return bind
