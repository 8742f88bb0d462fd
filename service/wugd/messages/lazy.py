"""Long results, which the core writes as bytes and the library builds only when they are read."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, Self

from pydantic import (
    BaseModel,
)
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


_as_they_stand = vars(BaseModel)["__dict__"]


class Lazy(Message):
    # A result whose costly fields are worked out when one of them, or the whole, is first read.
    # Pydantic prints, compares, copies, pickles and serialises a message through its `__dict__`.

    def put_off(self, names: Iterable[str], compute: Callable[[], dict[str, Any]]) -> Self:
        fields = vars(self)
        for name in names:
            del fields[name]
        fields["_compute"] = compute
        return self

    @property
    def unread(self) -> "Encoded[Self] | None":
        """The result as the core writes it, for as long as its list has not been read."""
        fields = dict(_as_they_stand.__get__(self))
        compute = fields.pop("_compute", None)
        if not isinstance(compute, Encoded):
            return None
        return replace(compute, fields={name: it for name, it in fields.items() if it is not None})

    def to_json(self) -> bytes:
        unread = self.unread
        # In its other lists the core leaves out empty fields, which pydantic writes.
        return unread.to_json() if unread and unread.name == "predictions" else super().to_json()

    def _whole(self) -> dict[str, Any]:
        fields: dict[str, Any] = _as_they_stand.__get__(self)
        if compute := fields.get("_compute"):
            found = fields | compute()
            fields = {name: found[name] for name in type(self).model_fields}
            _as_they_stand.__set__(self, fields)
        return fields

    # Type checkers would take any misspelt field for one that is put off.
    if not TYPE_CHECKING:
        __dict__ = property(_whole, _as_they_stand.__set__)

        def __getattr__(self, name):
            is_field = name in type(self).model_fields
            return self._whole()[name] if is_field else super().__getattr__(name)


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
