"""What an operation is, and what it is given to work with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from os import environ
from typing import TYPE_CHECKING, Generic, TypeVar

from wugd import examples
from wugd._core import Control
from wugd.grammar import Grammar
from wugd.messages import Encoded, Message
from wugd.models import Model, Reference

if TYPE_CHECKING:
    from wugd.store import Store

Request = TypeVar("Request", bound=Message)
Result = TypeVar("Result", bound=Message)


class Context:
    """The store, and the caller's hold on long work: its budget, progress and cancellation."""

    def __init__(self, control: Control | None = None, store: "Store | None" = None) -> None:
        self.control = control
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
        return self.store.models.load(Reference.parse(model))

    def grammar(self, grammar: str | Grammar) -> Grammar:
        """A bundled grammar, or a saved model's."""
        if isinstance(grammar, Grammar):
            return grammar
        return (
            examples.grammar(grammar) if grammar in examples.NAMES else self.model(grammar).grammar
        )


@cache
def _local_store(*_environment: str | None) -> "Store":
    from wugd.settings import Settings
    from wugd.store import Store

    return Store(Settings.from_environment())


@dataclass(frozen=True, eq=False)
class Operation(Generic[Request, Result]):
    run: Callable[[Request, Context], Result | Encoded[Result]]
    request: type[Request]
    result: type[Result]
    rpc: str
    """Its gRPC service and method, as "GrammarService/Fit"."""
    route: str
    """Its HTTP method and path. `{name}` in a path is the request's field `model`."""

    @property
    def name(self) -> str:
        return self.run.__name__


def operation(
    request: type[Request], result: type[Result], *, rpc: str, route: str
) -> Callable[[Callable[[Request, Context], Result | Encoded[Result]]], Operation[Request, Result]]:
    """Make a function an operation. Its docstring describes it in the API's documents."""
    return lambda run: Operation(run, request, result, rpc, route)
