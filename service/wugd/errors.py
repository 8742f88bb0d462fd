"""One set of errors. Each door maps `code` to its own statuses, in one place."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

_MAX_CHARACTERS = 4000


class WugdError(Exception):
    """Its message is written for the user, and names the place and the cause."""

    code: ClassVar[str] = "internal"

    def __str__(self) -> str:
        """It may quote input of any length. The place is at its start, and the cause at its end."""
        text, half = super().__str__(), _MAX_CHARACTERS // 2
        return text if len(text) <= _MAX_CHARACTERS else f"{text[:half]}…{text[1 - half :]}"


class InvalidInput(WugdError, ValueError):
    code = "invalid_input"


class TooLarge(InvalidInput):
    code = "too_large"


class NotFound(WugdError, LookupError):
    code = "not_found"


class Unauthenticated(WugdError):
    code = "unauthenticated"


class Forbidden(WugdError):
    code = "forbidden"


class RateLimited(WugdError):
    code = "rate_limited"


class Unavailable(WugdError):
    """The service is full or its database is out of reach. Trying again may work."""

    code = "unavailable"


class Unreachable(Unavailable):
    """The database does not answer for now, as opposed to refusing what it was asked."""

    def __init__(self, message: str = "the database is out of reach; try again shortly") -> None:
        super().__init__(message)


class TimedOut(WugdError):
    code = "timed_out"


class Cancelled(WugdError):
    code = "cancelled"


def with_code(code: str, message: str) -> WugdError:
    """The error that a job kept as its code and message."""
    kinds = {kind.code: kind for kind in (InvalidInput, TooLarge, NotFound, Unavailable)}
    return kinds.get(code, WugdError)(message)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put a place, such as a file's name, before the message of any bad input found inside."""
    try:
        yield
    except InvalidInput as error:
        raise type(error)(f"{place}: {error}") from None
