"""The routes: every operation, health, metrics and the API's documents."""

import json
import re
from functools import cache
from http import HTTPStatus
from threading import Lock
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from wugd._core import VERSION
from wugd.errors import Unavailable, WugdError
from wugd.messages import Fault
from wugd.operations import Operation, all_operations
from wugd.operations.experiments.participants import respond
from wugd.operations.grammars.predict import predict
from wugd.server.core import STOPPING, Service, as_wugd_error
from wugd.server.core.lookups import look_up
from wugd.server.rest.endpoint import STATUSES, Endpoint, ErrorResult, refusal
from wugd.server.rest.events import add_events
from wugd.server.rest.middleware import caller_of, with_request_logging
from wugd.server.rest.openapi import ERRORS, KEY, route_options
from wugd.server.rest.origins import with_origins
from wugd.server.rest.participant import add_participant_page
from wugd.server.web import ROOT, create_workbench

_JSON = "application/json"


def create_app(service: Service) -> ASGIApp:
    api = with_origins(_with_shortcut(create_api(service), respond, service), service)
    return with_request_logging(_with_shortcut(api, predict, service), service)


def create_api(service: Service) -> FastAPI:
    api: FastAPI = FastAPIOffline(
        title="wugd",
        version=VERSION,
        summary="Constraint-based phonology: tableaux, fits and live predictions.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        separate_input_output_schemas=False,
        exception_handlers={WugdError: _refuse, Exception: _refuse, HTTPException: _refuse_route},
    )
    for operation in all_operations():
        # The first route answers; the second only describes it.
        options = route_options(operation)
        endpoint = Endpoint(operation, service)
        api.router.routes.append(Route(options["path"], endpoint, methods=options["methods"]))
        api.add_api_route(**options)
    add_events(api, service)
    add_participant_page(api, service)
    _add_upkeep(api, service)
    _add_document(api)
    api.mount(ROOT, create_workbench(service, STATUSES))
    return api


def _with_shortcut(api: ASGIApp, operation: Operation[Any, Any], service: Service) -> ASGIApp:
    """The commonest requests skip FastAPI's middleware and router, which cost more than they do."""
    match = re.compile(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", operation.route)).fullmatch
    endpoint = Endpoint(operation, service)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (found := match(f"{scope['method']} {scope['path']}")):
            scope["path_params"] = found.groupdict()
            await endpoint(scope, receive, send)
        else:
            await api(scope, receive, send)

    return app


def _add_document(api: FastAPI) -> None:
    """Before FastAPI's own route, which would hold the loop for the second that this takes."""
    written, one_at_a_time = cache(lambda: json.dumps(api.openapi())), Lock()

    def document(_: Request) -> Response:
        with one_at_a_time:
            return Response(written(), media_type=_JSON)

    api.router.routes.insert(0, Route("/openapi.json", document))


def _add_upkeep(api: FastAPI, service: Service) -> None:
    async def refuse_wrong_key(request: Request) -> None:
        """A probe without a key is not counted against its address's rate."""
        if (caller := caller_of(request.scope)).authorization is not None:
            await service.access.admit(caller, "public")

    probe: dict[str, Any] = {"tags": ["Upkeep"], "dependencies": [Depends(refuse_wrong_key)]}

    @api.get("/healthz", operation_id="health", **probe)
    async def health() -> dict[str, str]:
        """The process is up."""
        return {"status": "ok"}

    @api.get("/readyz", operation_id="readiness", responses=ERRORS, **probe)
    async def readiness() -> dict[str, str]:
        """The database answers too, and the server is not draining."""
        if service.is_draining:
            raise Unavailable(STOPPING)
        await look_up(service.store.database.check)
        return {"status": "ok"}

    @api.get(
        "/metrics",
        tags=["Upkeep"],
        operation_id="metrics",
        dependencies=[KEY],
        response_class=PlainTextResponse,
        responses={"4XX": {"description": "An error", "content": {_JSON: {}}}},
    )
    async def metrics(request: Request) -> Response:
        """In Prometheus's text format."""
        await service.access.admit(caller_of(request.scope), "predict")
        return Response(service.metrics.render(), media_type=service.metrics.content_type)

    @api.get("/", include_in_schema=False)
    async def home() -> Response:
        return RedirectResponse(f"{ROOT}/")


async def _refuse(request: Request, cause: Exception) -> Response:
    error = as_wugd_error(cause)
    caller_of(request.scope).code = error.code
    return Response(*refusal(error), media_type=_JSON)


async def _refuse_route(_: Request, error: HTTPException) -> Response:
    code = HTTPStatus(error.status_code).name.lower()
    body = ErrorResult(error=Fault(code=code, message=f"{error.detail}; /docs lists the routes"))
    return Response(body.to_json(), error.status_code, error.headers, _JSON)
