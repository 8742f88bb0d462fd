"""Every operation in the server's OpenAPI document, as a method."""

import json
import re
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from itertools import takewhile
from math import inf
from pathlib import Path
from random import SystemRandom
from ssl import SSLContext
from threading import Thread
from time import monotonic, sleep
from typing import Any, NamedTuple, Self
from urllib.parse import quote
from uuid import uuid4

import httpx

from wugd_client.errors import RateLimited, Unavailable, error, refusal

_ATTEMPTS = 4
_OUTAGE_SECONDS = 120
# A socket cannot wait for ever, as `timeout=inf` would have it.
_LONGEST_SECONDS = 2e6
_PARAMETER = re.compile(r"{\w+}")
# The caller's seeded stream must not depend on the network.
_uniform = SystemRandom().uniform


class _Route(NamedTuple):
    method: str
    path: str
    is_repeatable: bool


class Client:
    """Threads may share one. `timeout` is each call's deadline in seconds, retries included."""

    def __init__(
        self, url: str, key: str | None = None, timeout: float = 120, tls: SSLContext | None = None
    ) -> None:
        if httpx.URL(url).scheme not in ("http", "https"):
            raise error("invalid_input", f"'{url}' should start with http:// or https://")
        headers = {"authorization": f"Bearer {key.strip()}"} if key else {}
        self._http = httpx.Client(base_url=url, headers=headers, verify=tls or True)
        self._timeout = timeout
        self._routes: dict[str, _Route] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def __getattr__(self, operation: str) -> Callable[..., Any]:
        if operation.startswith("_"):
            raise AttributeError(operation)
        return partial(self.call, operation)

    def call(
        self, operation: str, /, *in_path: str | int, timeout: float | None = None, **fields: Any
    ) -> Any:
        """An operation's result. A `Path` in `fields` is sent as that file's name and content."""
        deadline = monotonic() + (self._timeout if timeout is None else timeout)
        route = self._route(operation, deadline)
        if len(in_path) != (wanted := len(_PARAMETER.findall(route.path))):
            raise TypeError(f"{operation} takes {wanted} by position, for {route.path}")
        parts = iter(in_path)
        path = _PARAMETER.sub(lambda _: _segment(next(parts)), route.path)
        fields = {name: value for name, value in fields.items() if value is not None}
        if operation == "submit_job":
            fields.setdefault("idempotency_key", str(uuid4()))
        is_repeatable = route.is_repeatable or "idempotency_key" in fields
        return self._send(_Route(route.method, path, is_repeatable), fields, deadline)

    def wait(
        self,
        job: str,
        timeout: float = inf,
        on_progress: Callable[[dict[str, Any]], object] | None = None,
    ) -> Any:
        """A job's result, or its error. The job goes on if `timeout` passes."""
        deadline, pause = monotonic() + timeout, 0.05
        while status := self._poll(job, deadline):
            if status["state"] == "succeeded":
                return status["result"]
            if status["state"] == "failed":
                raise error(status["error"]["code"], status["error"]["message"])
            if status["state"] == "cancelled":
                raise error("cancelled", f"job {job} was cancelled")
            if on_progress:
                on_progress(status)
            sleep(max(0, min(pause, deadline - monotonic())))
            pause = min(1.5 * pause, 2)
        raise error("deadline_exceeded", f"job {job} has not ended yet")

    def _poll(self, job: str, deadline: float) -> Any:
        """None after the deadline. The job outlives a restart of the server, and so does this."""
        start = monotonic()
        while (left := deadline - monotonic()) > 0:
            try:
                return self.call("show_job", job, timeout=min(left, self._timeout))
            except (Unavailable, RateLimited):
                if monotonic() - start > _OUTAGE_SECONDS:
                    raise
            sleep(max(0, min(0.5, deadline - monotonic())))
        return None

    def _route(self, operation: str, deadline: float) -> _Route:
        # Not `cached_property`, since reading the document counts against this call's deadline.
        if not self._routes:
            paths = self._send(_Route("GET", "/openapi.json", True), {}, deadline)["paths"]
            self._routes = {
                entry["operationId"]: _Route(method.upper(), path, entry.get("x-repeatable", False))
                for path, methods in paths.items()
                for method, entry in methods.items()
            }
        if operation not in self._routes:
            known = ", ".join(sorted(self._routes))
            raise error("not_found", f"the server has no operation '{operation}'; it has {known}")
        return self._routes[operation]

    def _send(self, route: _Route, fields: dict[str, Any], deadline: float) -> Any:
        request: dict[str, Any] = {"params": fields}
        if route.method not in ("GET", "DELETE"):
            body = json.dumps(fields, default=_as_json)
            request = {"content": body, "headers": {"content-type": "application/json"}}
        for attempt in range(_ATTEMPTS):
            pause = _uniform(0.1, 0.2) * 2**attempt
            try:
                reply = self._exchange(route, request, deadline)
            except (httpx.TimeoutException, TimeoutError):
                raise error("deadline_exceeded", "no answer in time") from None
            except httpx.TransportError as cause:
                failure = error("unavailable", f"no answer from {self._http.base_url}: {cause}")
                may_repeat = route.is_repeatable or isinstance(cause, httpx.ConnectError)
            else:
                if reply.is_success:
                    is_json = "json" in reply.headers.get("content-type", "")
                    return reply.json() if is_json else reply.text
                failure = refusal(reply)
                may_repeat = failure.code == "rate_limited" or (
                    route.is_repeatable and failure.code == "unavailable"
                )
                if (advised := reply.headers.get("retry-after", "")).isdecimal():
                    pause += int(advised)
            if not may_repeat or attempt + 1 == _ATTEMPTS or monotonic() + pause > deadline:
                break
            sleep(pause)
        raise failure

    def _exchange(self, route: _Route, options: dict[str, Any], deadline: float) -> httpx.Response:
        """In another thread, since httpx limits each read and write, but not their sum."""
        left = min(max(deadline - monotonic(), 0.001), _LONGEST_SECONDS)
        request = self._http.build_request(route.method, route.path, timeout=left, **options)
        outcome = Future[httpx.Response]()

        def exchange() -> None:
            try:
                with closing(self._http.send(request, stream=True)) as reply:
                    body = b"".join(takewhile(lambda _: monotonic() < deadline, reply.iter_raw()))
                if monotonic() >= deadline:
                    raise TimeoutError
                whole = httpx.Response(reply.status_code, headers=reply.headers, content=body)
                whole.request = request
                outcome.set_result(whole)
            except Exception as cause:
                outcome.set_exception(cause)

        Thread(target=exchange, daemon=True).start()
        return outcome.result(left)


def _segment(part: str | int) -> str:
    """One that is empty, a dot or two, or has a slash would reach another operation."""
    if (text := str(part)) in ("", ".", "..") or "/" in text:
        raise error("invalid_input", f"'{text}' is not a name or an ID")
    return quote(text, safe="")


def _as_json(value: object) -> object:
    if isinstance(value, Path):
        return {"name": value.name, "content": value.read_bytes()}
    if isinstance(value, bytes):
        return b64encode(value).decode()
    # NumPy's arrays and numbers, and pandas' columns.
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a request cannot hold a {type(value).__name__}")
