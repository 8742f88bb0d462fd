"""One operation as a bare ASGI application: the request is validated once, and bytes go out."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import Any, get_origin

from starlette.datastructures import QueryParams
from starlette.types import Receive, Scope, Send

from wugd.errors import Cancelled, InvalidInput, WugdError
from wugd.messages import Fault, Message
from wugd.operations import Operation
from wugd.operations.grammars.predict import predict
from wugd.server.core import Service, as_wugd_error
from wugd.server.core.leaving import while_connected
from wugd.server.rest.middleware import caller_of
from wugd.server.rest.reading import read_json

STATUSES = {
    "invalid_input": 422,
    "too_large": 413,
    "not_found": 404,
    "unauthenticated": 401,
    "forbidden": 403,
    "rate_limited": 429,
    "unavailable": 503,
    "timed_out": 504,
    "cancelled": 499,
    "internal": 500,
}
_ADVICE = {
    401: {"www-authenticate": "Bearer"},
    429: {"retry-after": "1"},
    503: {"retry-after": "1"},
}
WITH_BODY = ("POST", "PUT", "PATCH")
"""Other methods take their fields in the query."""
_JSON = (b"content-type", b"application/json")
_to_json: Callable[[object], bytes] = methodcaller("to_json")


class ErrorResult(Message):
    error: Fault


def refusal(error: WugdError) -> tuple[bytes, int, dict[str, str]]:
    """An error's body, status and headers."""
    body = ErrorResult(error=Fault(code=error.code, message=str(error))).to_json()
    return body, STATUSES[error.code], _ADVICE.get(STATUSES[error.code], {})


def _in_query(operation: Operation[Any, Any], scope: Scope) -> dict[str, Any]:
    """Unknown names are kept, for the request to refuse as it does in a body."""
    query = QueryParams(scope["query_string"])
    fields = operation.request.model_fields.items()
    lists = [name for name, field in fields if get_origin(field.annotation) is list]
    return {name: query.getlist(name) if name in lists else query[name] for name in query}


class Endpoint:
    def __init__(self, operation: Operation[Any, Any], service: Service) -> None:
        self._operation, self._name = operation, operation.name
        self._service = service
        self._answer = self._predict if operation is predict else self._run

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller = caller_of(scope)
        caller.operation, status, headers = self._name, 200, [_JSON]
        try:
            has_key = await self._service.access.admit(caller, self._operation.scope)
            if scope["query_string"] and scope["method"] in WITH_BODY:
                raise InvalidInput("this route takes its fields in a JSON body, and none after ?")
            body = await self._answer(scope, receive, has_key)
        except Exception as cause:
            error = as_wugd_error(cause)
            (body, status, advice), caller.code = refusal(error), error.code
            headers += [(name.encode(), value.encode()) for name, value in advice.items()]
        headers.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async def _run(self, scope: Scope, receive: Receive, has_key: bool) -> bytes:
        operation = self._operation
        self._service.check_room(operation, has_key, _announced_size(scope))
        body = await self._read(scope, receive, has_key)
        in_url = _in_query(operation, scope)
        in_url |= {operation.in_path[name]: value for name, value in scope["path_params"].items()}
        read = partial(read_json, body or b"{}", in_url)
        work = self._service.run(operation, read, _to_json, has_key=has_key, size=len(body))
        return await while_connected(work, receive)

    async def _predict(self, scope: Scope, receive: Receive, has_key: bool) -> bytes:
        service = self._service
        model = await service.models.get(scope["path_params"]["name"], has_key)
        body = await self._read(scope, receive, has_key)
        service.backlog.join()
        if reply := service.predict_plainly(model, len(body), body, _to_json):
            return reply
        read = partial(read_json, body, {"model": model})
        if reply := service.predict_briefly(len(body), read, _to_json):
            return reply
        return await while_connected(service.predict_json(model, body, read, has_key), receive)

    async def _read(self, scope: Scope, receive: Receive, has_key: bool) -> bytes:
        chunks, size = [], 0
        while True:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise Cancelled("the client went away")
            chunks.append(message["body"])
            size += len(message["body"])
            self._service.check_size(size, has_key)
            if not message.get("more_body"):
                return b"".join(chunks)
            if len(chunks) == 1:
                self._service.check_size(_announced_size(scope), has_key)


def _announced_size(scope: Scope) -> int:
    return int(dict(scope["headers"]).get(b"content-length", 0))
