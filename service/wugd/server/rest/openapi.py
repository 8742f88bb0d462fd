"""Each operation's entry in the OpenAPI document."""

import inspect
import warnings
from collections.abc import Callable
from copy import copy
from typing import Annotated, Any

from fastapi import Path, Query, Security
from fastapi.security import HTTPBearer
from pydantic import create_model
from pydantic.fields import FieldInfo
from pydantic.warnings import UnsupportedFieldAttributeWarning

from wugd.docstrings import field_docstring
from wugd.messages import Message
from wugd.operations import Operation
from wugd.server.rest.endpoint import WITH_BODY, ErrorResult

# FastAPI silences this about its own fields while it builds a route, but our schemas are deferred.
warnings.filterwarnings("ignore", "The 'alias' attribute", UnsupportedFieldAttributeWarning)

KEY = Security(HTTPBearer(scheme_name="key", description="`wugd key` prints it.", auto_error=False))
_ERROR = {"model": ErrorResult, "description": "The error's code, and its place and cause"}
ERRORS: dict[int | str, dict[str, Any]] = {"4XX": _ERROR, "5XX": _ERROR}


def route_options(operation: Operation[Any, Any]) -> dict[str, Any]:
    """Arguments for FastAPI's `add_api_route`."""
    method, path = operation.route.split()
    # A server builds its schemas now, so that no request waits for one.
    operation.request.model_rebuild()
    return {
        "path": path,
        "endpoint": _signature_of(operation, has_body=method in WITH_BODY),
        "methods": [method],
        "name": operation.name,
        "operation_id": operation.name,
        "description": inspect.getdoc(operation.run),
        "tags": [operation.rpc.partition("Service")[0]],
        "response_model": operation.result,
        "responses": ERRORS,
        "dependencies": [KEY],
        # An empty requirement makes the key optional.
        "openapi_extra": ({"security": [{}]} if operation.scope == "public" else {})
        | {"x-repeatable": operation.is_repeatable, "x-scope": operation.scope},
    }


def _signature_of(operation: Operation[Any, Any], has_body: bool) -> Callable[..., None]:
    """FastAPI documents a route from a function's signature. It never calls this one."""
    fields = {name: copy(field) for name, field in operation.request.model_fields.items()}
    for name, field in fields.items():
        field.description = field.description or field_docstring(operation.request, name)
    types: dict[str, object] = {
        parameter: _in_path(field, fields[field]) for parameter, field in operation.in_path.items()
    }
    others = {name: fields[name] for name in fields if name not in operation.in_path.values()}
    if others and has_body:
        types["body"] = _only(operation.request, others) if types else operation.request
    elif others:
        types["query"] = Annotated[_only(operation.request, others), Query()]

    def documented() -> None: ...

    kind = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter(name, kind, annotation=type) for name, type in types.items()]
    documented.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return documented


def _in_path(name: str, field: FieldInfo) -> object:
    examples = ["hungarian"] if name == "model" else field.examples
    kind = int if field.annotation is int else str
    return Annotated[kind, Path(description=field.description, examples=examples)]


def _only(request: type[Message], fields: dict[str, FieldInfo]) -> type[Message]:
    kept: dict[str, Any] = {name: (field.annotation, field) for name, field in fields.items()}
    return create_model(request.__name__, __base__=Message, **kept)
