"""A large request's long lists and wide objects, which are parsed only as they are checked.

Checking stops at the first fault, so the rest is never built. Other threads run between pieces.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Generic, TypeVar

from wugd.errors import WugdError

T = TypeVar("T")

MAX_FIELDS = 1000
"""More than any message has."""


class InPieces(Generic[T]):
    def __init__(self, pieces: Sequence[Callable[[], T]]) -> None:
        self._pieces = pieces
        self.error: WugdError | None = None
        """Why reading stopped. Pydantic keeps only the text of an error that a value raises."""

    def _read(self) -> Iterator[T]:
        try:
            for read in self._pieces:
                yield read()
        except WugdError as error:
            self.error = error
            raise


class LongList(InPieces[list[Any]]):
    """To a validator it is like a NumPy array: no `list`, but it can be iterated."""

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self._read())

    def tolist(self) -> list[Any]:
        return list(self)


class WideObject(InPieces[dict[str, Any]], Mapping[str, Any]):
    """One of over `MAX_FIELDS` members. A `dict` field takes it; a message refuses it unread."""

    _members: dict[str, Any] | None = None

    def _whole(self) -> dict[str, Any]:
        if self._members is None:
            self._members = {key: it for piece in self._read() for key, it in piece.items()}
        return self._members

    def __getitem__(self, key: str) -> Any:
        return self._whole()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())
