"""The workbench's routes, and what every request to them passes."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles

from wugd import presentation
from wugd.errors import NotFound, Unauthenticated
from wugd.server.core import Service, as_wugd_error
from wugd.server.web import (
    analyses,
    data,
    experiments,
    grammars,
    grid,
    guard,
    jobs,
    manual,
    models,
    sessions,
    words,
)
from wugd.server.web.request import PageRequest, Question, session_path

Page = Callable[[PageRequest], Awaitable[Response]]


async def _missing(_: PageRequest) -> Response:
    raise NotFound("there is no such page")


_OPEN: dict[str, Page] = {
    "GET /sign-in": sessions.follow_link,
    "POST /sign-in": sessions.sign_in,
}
_PAGES: dict[str, Page] = {
    "POST /sign-out": sessions.sign_out,
    "GET /": words.page,
    "GET /tableau": grid.page,
    "POST /tableau": grid.page,
    "POST /tableau/read": grid.read,
    "GET /grammar": grammars.page,
    "POST /grammar": grammars.check,
    "POST /grammar/file": grammars.download,
    "GET /data": data.page,
    "POST /data": data.page,
    "GET /analyses": analyses.list_page,
    "GET /analyses/{analysis}": analyses.page,
    "POST /analyses/{analysis}": analyses.submit,
    "GET /analyses/{analysis}/example": analyses.download_example,
    "POST /analyses/{analysis}/example": analyses.submit_example,
    "GET /jobs": jobs.list_page,
    "GET /jobs/{job}": jobs.page,
    "POST /jobs/{job}/cancel": jobs.cancel,
    "POST /jobs/{job}/delete": jobs.delete,
    "GET /jobs/{job}/{what}.{format}": jobs.download,
    "GET /models": models.list_page,
    "POST /models": models.upload,
    "GET /models/{model}": models.page,
    "GET /models/{model}/file": models.download,
    "POST /models/{model}/delete": models.delete,
    "GET /comparison": models.compare,
    "GET /experiments": experiments.list_page,
    "POST /experiments": experiments.create,
    "GET /experiments/{experiment}": experiments.page,
    "POST /experiments/{experiment}": experiments.update,
    "POST /experiments/{experiment}/delete": experiments.delete,
    "GET /experiments/{experiment}/{table}.csv": experiments.download,
    "GET /manual": manual.page,
    "GET /manual/{page}": manual.page,
    "GET /{path:path}": _missing,
}


class _Static(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        """Scripts import each other, so after an upgrade none may come from a browser's cache."""
        response = super().file_response(*arguments, **options)
        response.headers["cache-control"] = "no-cache"
        return response


def create_workbench(service: Service, statuses: Mapping[str, int]) -> Router:
    """`statuses` gives each error's code its HTTP status."""

    async def answer(page: Page, needs_session: bool, request: Request) -> Response:
        page_request = PageRequest(request, service)
        session_path.set(request.path_params.get("session_path", ""))
        try:
            guard.check_origin(request)
            await sessions.admit(page_request, needs_session)
            if request.method == "POST":
                await page_request.read_form()
            response = await page(page_request)
        except Question as question:
            response = page_request.show("question", 409, question=question)
        except Exception as cause:
            error = as_wugd_error(cause)
            page_request.caller.code = error.code
            template = "sign-in" if isinstance(error, Unauthenticated) else "error"
            response = page_request.show(template, statuses[error.code], error=str(error))
        finally:
            await page_request.form.close()
        response.headers.update(guard.HEADERS)
        return response

    pages = [
        Route(path, partial(answer, page, route not in _OPEN), methods=[method])
        for route, page in (_OPEN | _PAGES).items()
        for method, path in [route.split()]
    ]
    static = Mount("/static", _Static(directory=Path(__file__).with_name("static")))
    in_session = Mount("/~{session_path}", routes=pages)
    return Router([Route("/static/report.css", _report_style), static, in_session, *pages])


async def _report_style(_: Request) -> Response:
    return FileResponse(Path(presentation.__file__).with_name("templates") / "report.css")
