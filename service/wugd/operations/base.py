"""What an operation is, and what it is given to work with."""

import atexit
import re
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property, partial, update_wrapper
from os import environ
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from wugd import examples
from wugd._core import Control
from wugd.errors import NotFound
from wugd.grammar import Grammar
from wugd.messages import Encoded, Message, listing
from wugd.models import Model, Reference
from wugd.scopes import Needs

if TYPE_CHECKING:
    from wugd.store import Store

Request = TypeVar("Request", bound=Message)
Result = TypeVar("Result", bound=Message)
Part = TypeVar("Part", bound=Message)


class Context:
    """The store, and the caller's hold on long work: its budget, progress and cancellation."""

    def __init__(self, control: Control | None = None, store: "Store | None" = None) -> None:
        self.control = control
        self._is_local = store is None
        if store is not None:
            self.store = store

    @cached_property
    def store(self) -> "Store":
        """Opened on first use, since most work needs none and SQLAlchemy is slow to import."""
        return _local_store(environ.get("WUGD_HOME"), environ.get("WUGD_DATABASE_URL"))

    def model(self, model: str | Model) -> Model:
        """A model by its bundled or saved name. A name is never taken for a path."""
        if isinstance(model, Model):
            return model
        if model in examples.NAMES:
            return Model.of_grammar(examples.grammar(model), public=True)
        reference = Reference.parse(model)
        try:
            return self.store.models.load(reference)
        except NotFound as error:
            # A remote caller names no file, and may not be one to learn the saved names.
            if not self._is_local:
                raise
            raise NotFound(f"{error}{self._hint(reference.name)}") from None

    def _hint(self, name: str) -> str:
        saved = self.store.models.summaries()
        if versions := [str(it.version) for it in saved if it.name == name]:
            return f"; the versions of {name} are {listing(versions)}"
        names = {it.casefold(): it for it in (*examples.NAMES, *(it.name for it in saved))}
        close = get_close_matches(name.casefold(), names, n=1)
        return ", and no file" + (f"; did you mean '{names[close[0]]}'?" if close else "")

    def grammar(self, grammar: str | Grammar | Model) -> Grammar:
        """A bundled grammar, or a model's."""
        if isinstance(grammar, Grammar):
            return grammar
        if isinstance(grammar, str) and grammar in examples.NAMES:
            return examples.grammar(grammar)
        return self.model(grammar).grammar


@cache
def _local_store(*_environment: str | None) -> "Store":
    from wugd.location import Location
    from wugd.store import Store

    store = Store(Location.from_environment())
    # Closing folds SQLite's log into its file, which can then be copied alone.
    atexit.register(store.database.close)
    return store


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
    long: bool = False
    """Whether it can run as a job."""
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


def operation(
    request: type[Request],
    result: type[Result],
    *,
    rpc: str,
    route: str,
    long: bool = False,
    scope: Needs = "write",
    quick: bool = False,
) -> Callable[[Callable[[Request, Context], Result | Encoded[Result]]], Operation[Request, Result]]:
    """Make a function an operation. Its docstring describes it in the API's documents."""
    return lambda run: Operation(run, request, result, rpc, route, long, scope=scope, quick=quick)


def chunked_operation(
    request: type[Request],
    result: type[Result],
    part_type: type[Part],
    *,
    count: Callable[[Request, Context], int],
    part: Callable[[Request, Context, int], Part],
    rpc: str,
    route: str,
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
        chunks = Chunks(count, part, combine, part_type)
        run = update_wrapper(partial(chunks.in_order), combine)
        return Operation(run, request, result, rpc, route, long=True, chunks=chunks)

    return bind
