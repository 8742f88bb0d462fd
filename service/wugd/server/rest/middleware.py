"""What every request passes: it gets an ID and its real address, and is counted and logged."""

from collections.abc import Awaitable
from http import HTTPStatus
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wugd.errors import WugdError
from wugd.server.core import Caller, Service


def caller_of(scope: Scope) -> Caller:
    caller: Caller = scope["caller"]
    return caller


def with_request_logging(inner: ASGIApp, service: Service) -> ASGIApp:
    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        started, headers = perf_counter(), dict(scope["headers"])
        peer = scope["client"][0] if scope["client"] else ""
        authorization = headers.get(b"authorization")
        caller = scope["caller"] = service.callers.new(
            peer,
            authorization and authorization.decode("latin-1"),
            headers.get(b"x-forwarded-for", b"").decode("latin-1"),
            headers.get(b"x-request-id", b"").decode("latin-1"),
        )
        if headers.get(b"x-forwarded-proto") == b"https" and service.callers.is_proxy(peer):
            scope["scheme"] = "https"

        def send_with_id(message: Message) -> Awaitable[None]:
            if status := message.get("status"):
                own = (b"x-request-id", caller.request_id.encode())
                message["headers"] = [*message["headers"], own]
                if status >= 400 and caller.code == "ok":
                    caller.code = HTTPStatus(status).name.lower()
            return send(message)

        try:
            await inner(scope, receive, send_with_id)
        except Exception:
            # FastAPI raises again what its handler has logged and answered.
            if caller.code != WugdError.code:
                raise
        finally:
            # A route's name, and never its path, which may hold a participant's token.
            caller.operation = (
                caller.operation or getattr(scope.get("route"), "name", "") or "other"
            )
            service.record("rest", caller, perf_counter() - started)

    return app
