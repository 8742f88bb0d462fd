"""Each operation's entry in the OpenAPI document."""

import inspect
import warnings
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Path, Query, Security
from fastapi.security import HTTPBearer
from pydantic import create_model
from pydantic.warnings import UnsupportedFieldAttributeWarning

from wugd.messages import Message
from wugd.operations import Operation
from wugd.operations.predict import predict
from wugd.rest.endpoint import ErrorResult

# FastAPI silences this about its own fields while it builds a route, but our schemas are deferred.
warnings.filterwarnings("ignore", "The 'alias' attribute", UnsupportedFieldAttributeWarning)

KEY = Security(HTTPBearer(scheme_name="key", description="`wugd key` prints it.", auto_error=False))
_ERROR = {"model": ErrorResult, "description": "The error's code, and its place and cause"}
ERRORS: dict[int | str, dict[str, Any]] = {"4XX": _ERROR, "5XX": _ERROR}
_JOB = Annotated[str, Path(description="A job's ID.")]
_NAME = Annotated[str, Path(description="A model's name.", examples=["hungarian"])]


def route_options(operation: Operation[Any, Any]) -> dict[str, Any]:
    """Arguments for FastAPI's `add_api_route`."""
    method, path = operation.route.split()
    # A server builds its schemas now, so that no request waits for one.
    operation.request.model_rebuild()
    return {
        "path": path,
        "endpoint": _signature_of(operation, has_body=method in ("POST", "PUT")),
        "methods": [method],
        "name": operation.name,
        "operation_id": operation.name,
        "description": inspect.getdoc(operation.run),
        "tags": [operation.rpc.partition("Service")[0]],
        "response_model": operation.result,
        "responses": ERRORS,
        "dependencies": [KEY],
        # An empty requirement makes the key optional.
        "openapi_extra": {"security": [{}]} if operation is predict else None,
    }


def _signature_of(operation: Operation[Any, Any], has_body: bool) -> Callable[..., None]:
    """FastAPI documents a route from a function's signature. It never calls this one."""
    has_name = "{name}" in operation.route
    types: dict[str, object] = {"name": _NAME} if has_name else {}
    if "{job}" in operation.route:
        types["job"] = _JOB
    if has_body:
        types["body"] = _without_model(operation.request) if has_name else operation.request
    elif not types and operation.request.model_fields:
        types["query"] = Annotated[operation.request, Query()]

    def documented() -> None: ...

    kind = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter(name, kind, annotation=type) for name, type in types.items()]
    documented.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return documented


def _without_model(request: type[Message]) -> type[Message]:
    fields: dict[str, Any] = {
        name: (field.annotation, field)
        for name, field in request.model_fields.items()
        if name != "model"
    }
    return create_model(request.__name__, __base__=Message, **fields)
