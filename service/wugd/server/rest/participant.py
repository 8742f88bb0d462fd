"""The participant's page, which is the same for every experiment, and recordings as files."""

import mimetypes
from operator import attrgetter
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

import wugd
from wugd.experiments.audio import media_type
from wugd.operations.experiments.participants import get_recording
from wugd.server.core import Service
from wugd.server.rest.middleware import caller_of

_FOLDER = Path(wugd.__file__).parent / "server" / "web" / "participant"
_PAGE = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; media-src blob:; img-src data:; base-uri 'none'; form-action 'none'",
    # The link may hold a recruiter's id.
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}
_RECORDING = {
    "content-security-policy": "default-src 'none'; media-src 'self'; sandbox allow-same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "private, max-age=86400, immutable",
    "vary": "Origin",
}


def add_participant_page(api: FastAPI, service: Service) -> None:
    page = (_FOLDER / "page.html").read_bytes()
    # Windows' registry may call scripts plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    api.mount("/participant", StaticFiles(directory=_FOLDER))

    @api.get("/experiments/{name}", include_in_schema=False)
    async def participant_page() -> Response:
        return Response(page, headers=_PAGE, media_type="text/html")

    @api.get("/experiments/{name}/audio/{audio}", include_in_schema=False)
    async def recording(name: str, audio: str, request: Request) -> Response:
        has_key = await service.access.admit(caller_of(request.scope), get_recording.scope)
        asked, encode = {"experiment": name, "audio": audio}, attrgetter("content")
        content = await service.run(get_recording, lambda _: asked, encode, has_key=has_key)
        return Response(content, headers=_RECORDING, media_type=media_type(content))
