"""A job's progress as server-sent events."""

from collections.abc import AsyncIterator

from fastapi import FastAPI, Request
from fastapi.responses import StreamingResponse

from wugd.errors import WugdError
from wugd.operations.admin.jobs import JobRequest, show_job
from wugd.server.core import Service
from wugd.server.rest.endpoint import refusal
from wugd.server.rest.middleware import caller_of
from wugd.server.rest.openapi import ERRORS, KEY

_EVENTS = "text/event-stream"


def add_events(api: FastAPI, service: Service) -> None:
    @api.get(
        "/v1/jobs/{job}/events",
        tags=["Job"],
        operation_id="watch_job",
        dependencies=[KEY],
        response_class=StreamingResponse,
        responses={200: {"content": {_EVENTS: {}}}, **ERRORS},
    )
    async def watch_job(job: str, request: Request) -> StreamingResponse:
        """A JobStatus at once and at each change, until the job ends."""
        await service.access.admit(caller_of(request.scope), show_job.scope)
        statuses = service.watch(JobRequest.checked({"job": job}).job)
        # Before the headers go out, so that an unknown job gets its 404.
        first = await anext(statuses)

        async def events() -> AsyncIterator[bytes]:
            yield b"data: %b\n\n" % first.to_json()
            try:
                async for status in statuses:
                    yield b"data: %b\n\n" % status.to_json()
            except WugdError as error:
                yield b"event: error\ndata: %b\n\n" % refusal(error)[0]

        headers = {"cache-control": "no-store", "x-accel-buffering": "no"}
        return StreamingResponse(events(), headers=headers, media_type=_EVENTS)
