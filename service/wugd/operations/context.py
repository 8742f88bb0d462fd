"""What an operation is given to work with."""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import cache, cached_property
from os import environ
from typing import TYPE_CHECKING, TypeVar

from wugd import examples
from wugd._core import Control
from wugd.errors import NotFound, TooLarge
from wugd.grammar import Grammar
from wugd.messages import listing
from wugd.models import Model, Reference

if TYPE_CHECKING:
    from wugd.store import Store

T = TypeVar("T")

_BYTES_PER_CANDIDATE = 250
"""What one candidate of the budget is worth in other memory."""
_REPORT_EVERY = 1000


class Context:
    """The store, and the caller's hold on long work: its budget, progress and cancellation."""

    is_lazy = False
    """Whether costly fields of a result may wait until they are read."""

    def __init__(self, control: Control | None = None, store: "Store | None" = None) -> None:
        self.control = control
        self.makers: dict[str, Callable[[], object]] = {}
        """What a `Learned` result gives only to a local caller, such as its model."""
        self._is_local = store is None
        if store is not None:
            self.store = store

    @cached_property
    def store(self) -> "Store":
        """Opened on first use, since most work needs none and SQLAlchemy is slow to import."""
        return _local_store(environ.get("WUGD_HOME"), environ.get("WUGD_DATABASE_URL"))

    def check_memory(self, fields: str, size: int) -> None:
        """Refuse work before it starts, if these fields would make it take too many bytes."""
        if size > (most := (self.control or Control()).budget * _BYTES_PER_CANDIDATE):
            source = "" if self._is_local else ", which follows from WUGD_MAX_CANDIDATES"
            raise TooLarge(
                f"{fields}: this would take about {size / 1e6:,.0f} MB of memory, "
                f"and the limit is {most / 1e6:,g} MB{source}"
            )

    def each(self, stage: str, items: Iterable[T]) -> Iterator[T]:
        """The items, for a long loop in Python. It reports its progress, and can be cancelled."""
        for done, item in enumerate(items, 1):
            if self.control and not done % _REPORT_EVERY:
                self.control.report(stage, done, None)
            yield item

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

    return Store(Location.from_environment())
