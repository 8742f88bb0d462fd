"""Long results, which the core writes as bytes and the library builds only when they are read."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, Self

from pydantic import SerializerFunctionWrapHandler, model_serializer
from pydantic_core import to_json

from wugd.messages.base import M, Message


@dataclass(slots=True)
class Encoded(Generic[M]):
    """A result whose one long list, field 1 in its `.proto`, the Rust core writes as bytes."""

    result: type[M]
    fields: dict[str, Any]
    name: str
    json: Callable[[], bytes]
    protobuf: Callable[[], bytes]
    table: Callable[[], dict[str, list[Any]]] | None = None
    """The list as the result's main table."""

    def to_json(self) -> bytes:
        head = to_json(self.fields, exclude_none=True)[:-1]
        comma = b"," if len(head) > 1 else b""
        return b'%b%b"%b":%b}' % (head, comma, self.name.encode(), self.json())

    def __call__(self) -> dict[str, Any]:
        """The list as messages, under its name."""
        with building_many():
            return {self.name: getattr(self.result.model_validate_json(self.to_json()), self.name)}


class Lazy(Message):
    # A result whose costly fields are worked out when one of them, or the whole, is first read.

    __slots__ = ("_alone", "_compute")

    def put_off(
        self,
        names: Iterable[str],
        compute: Callable[[], dict[str, Any]],
        **alone: Callable[[], Any],
    ) -> Self:
        """`alone` has quicker ways to some of the fields, for when no other is read."""
        object.__setattr__(self, "_alone", alone)
        for name in names:
            del vars(self)[name]
        object.__setattr__(self, "_compute", compute)
        return self

    @property
    def unread(self) -> "Encoded[Self] | None":
        """The result as the core writes it, for as long as its list has not been read."""
        compute, fields = getattr(self, "_compute", None), vars(self)
        if not isinstance(compute, Encoded) or compute.name in fields:
            return None
        return replace(compute, fields={name: it for name, it in fields.items() if it is not None})

    def to_json(self) -> bytes:
        unread = self.unread
        # In its other lists the core leaves out empty fields, which pydantic writes.
        return unread.to_json() if unread and unread.name == "predictions" else super().to_json()

    def _completed(self) -> Self:
        if compute := getattr(self, "_compute", None):
            fields = vars(self)
            found = compute() | fields
            # Added in the class's order, which is the order that they are written in.
            for name in type(self).model_fields:
                fields.pop(name, None)
                fields[name] = found[name]
            object.__setattr__(self, "_compute", None)
        return self

    @model_serializer(mode="wrap")
    def _serialize(self, write: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # An annotated return type would replace the result's JSON schema.
        return write(self._completed())

    # Type checkers would take any misspelt field for one that is put off.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in type(self).model_fields:
                return super().__getattr__(name)
            if compute := getattr(self, "_alone", {}).get(name):
                return vars(self).setdefault(name, compute())
            return vars(self._completed())[name]

        def __eq__(self, other):
            other = other._completed() if isinstance(other, Lazy) else other
            return super(Lazy, self._completed()).__eq__(other)

        def __iter__(self):
            return Message.__iter__(self._completed())

        def __copy__(self):
            return Message.__copy__(self._completed())

        def __deepcopy__(self, memo=None):
            return Message.__deepcopy__(self._completed(), memo)

        def __getstate__(self):
            return Message.__getstate__(self._completed())


def decoded(result: M | Encoded[M]) -> M:
    """The result as a message, whose list is built when it is first read."""
    if not isinstance(result, Encoded):
        return result
    message = result.result.model_validate(result.fields | {result.name: []})
    assert isinstance(message, Lazy)
    return message.put_off([result.name], result)


@contextmanager
def building_many() -> Iterator[None]:
    """Messages hold no cycles, yet looking for them takes longer than building a long list."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
