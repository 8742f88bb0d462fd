"""The service's error codes as exceptions."""

import httpx


class WugdError(Exception):
    """Its message names the place and the cause."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return self.message


class InvalidInput(WugdError, ValueError): ...


class TooLarge(InvalidInput): ...


class NotFound(WugdError, LookupError): ...


class Unauthenticated(WugdError): ...


class Forbidden(WugdError): ...


class RateLimited(WugdError): ...


class Unavailable(WugdError): ...


class Cancelled(WugdError): ...


class DeadlineExceeded(WugdError, TimeoutError): ...


class TimedOut(WugdError, TimeoutError):
    """The server's own limit on time, where `DeadlineExceeded` is the caller's."""


_KINDS: dict[str, type[WugdError]] = {
    "invalid_input": InvalidInput,
    "too_large": TooLarge,
    "not_found": NotFound,
    "unauthenticated": Unauthenticated,
    "forbidden": Forbidden,
    "rate_limited": RateLimited,
    "unavailable": Unavailable,
    "timed_out": TimedOut,
    "cancelled": Cancelled,
    "deadline_exceeded": DeadlineExceeded,
}
_FROM_PROXY = {413: "too_large", 429: "rate_limited"} | dict.fromkeys(
    (502, 503, 504), "unavailable"
)


def error(code: str, message: str) -> WugdError:
    return _KINDS.get(code, WugdError)(code, message)


def refusal(reply: httpx.Response) -> WugdError:
    try:
        fault = reply.json()["error"]
        return error(fault["code"], fault["message"])
    except (ValueError, LookupError, TypeError):
        code = _FROM_PROXY.get(reply.status_code, "internal")
        return error(code, f"{reply.url.host} answered {reply.status_code} {reply.reason_phrase}")
