"""The workbench's routes, and what every request to them passes."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles

from wugd import presentation
from wugd.errors import NotFound, Unauthenticated
from wugd.server.core import Service, as_wugd_error
from wugd.server.web import experiments, grammars, guard, jobs, models, sessions, words
from wugd.server.web.request import PageRequest, session_path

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
    "GET /grammar": grammars.page,
    "POST /grammar": grammars.check,
    "POST /grammar/file": grammars.download,
    "GET /data": jobs.data_page,
    "POST /data": jobs.submit_data,
    "GET /jobs": jobs.list_page,
    "POST /jobs": jobs.submit_study,
    "GET /jobs/{job}": jobs.page,
    "POST /jobs/{job}/cancel": jobs.cancel,
    "GET /jobs/{job}/{what}.{format}": jobs.download,
    "GET /models": models.list_page,
    "GET /models/{model}": models.page,
    "GET /models/{model}/file": models.download,
    "GET /experiments": experiments.list_page,
    "POST /experiments": experiments.create,
    "GET /experiments/{experiment}": experiments.page,
    "POST /experiments/{experiment}": experiments.update,
    "POST /experiments/{experiment}/fit": experiments.fit,
    "GET /experiments/{experiment}/{table}.csv": experiments.download,
    "GET /{path:path}": _missing,
}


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
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    in_session = Mount("/~{session_path}", routes=pages)
    return Router([Route("/static/report.css", _report_style), static, in_session, *pages])


async def _report_style(_: Request) -> Response:
    return FileResponse(Path(presentation.__file__).with_name("templates") / "report.css")
