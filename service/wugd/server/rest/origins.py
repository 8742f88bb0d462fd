"""CORS for the participants' routes: each experiment lists the web sites that may run it."""

import asyncio
import re
from contextlib import suppress
from time import monotonic

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from wugd.errors import WugdError
from wugd.experiments.sessions import ID_LENGTH
from wugd.server.core import Caller, Service
from wugd.server.rest.middleware import caller_of

_ROUTES = re.compile(
    r"(?:/v1)?/experiments/(?P<name>[\w.-]{1,64})/(?:admission|welcome|participants|audio/\w+)"
    rf"|/v1/participants/(?P<who>\w{{{ID_LENGTH}}})\w*(?:/responses)?",
    re.ASCII,
)
_FRESH_SECONDS = 1.0
_MAX_KNOWN = 10_000


def with_origins(api: ASGIApp, service: Service) -> ASGIApp:
    known: dict[tuple[str | None, str | None], tuple[list[str], float]] = {}

    def look_up(name: str | None, who: str | None) -> list[str]:
        if who:
            origins = service.store.participants.origins(who)
            # Any page may learn that its token opens nothing, or it would retry for ever.
            return ["*"] if origins is None else origins
        saved = service.store.experiments.find(name or "")
        return saved.origins if saved else []

    async def allowed(caller: Caller, name: str | None, who: str | None) -> list[str]:
        origins, fresh_until = known.get((name, who), ([], 0))
        if monotonic() >= fresh_until:
            # Past the caller's rate, or while the database is away, the last answer stands.
            with suppress(WugdError):
                await service.access.admit(caller, "public")
                origins = await asyncio.to_thread(look_up, name, who)
                if len(known) >= _MAX_KNOWN:
                    known.clear()
                known[name, who] = origins, monotonic() + _FRESH_SECONDS
        return origins

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        inner = api
        if scope["type"] == "http" and (route := _ROUTES.fullmatch(scope["path"])):
            headers = Headers(scope=scope)
            if "origin" in headers and headers.get("sec-fetch-site") != "same-origin":
                origins = await allowed(caller_of(scope), route["name"], route["who"])
                inner = CORSMiddleware(
                    api, origins, ["GET", "POST"], ["Content-Type"], expose_headers=["Retry-After"]
                )
        await inner(scope, receive, send)

    return app
