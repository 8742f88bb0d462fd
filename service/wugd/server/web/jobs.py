"""Learning from a file, and studies. Each is a job, so its result has an address and outlasts
the page."""

import re
from asyncio import to_thread
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any, get_args

from starlette.responses import Response

from wugd import examples
from wugd.errors import InvalidInput, NotFound
from wugd.formats import Source
from wugd.formats.writing import Format
from wugd.frameworks import FrameworkName
from wugd.operations.admin.jobs import JobStatus, cancel_job, list_jobs, show_job, submit_job
from wugd.operations.files.draw import draw, report
from wugd.presentation import BaseResult, Table
from wugd.presentation.cells import settings
from wugd.presentation.files import shown_table_file
from wugd.server.web.grammars import grammar_names
from wugd.server.web.request import PageRequest, attachment, redirect

_TABLE_FORMATS: dict[str, Format] = {"csv": "csv", "xlsx": "xlsx", "tex": "latex"}
_WORKER_STARTS_SECONDS = 30
_SETTINGS = {
    "fit": ("sigma", "per_input", "allow_negative"),
    "rank": ("algorithm", "most_frequent"),
    "learn": ("framework", "trials", "seed"),
}
_FOR_PICTURES: dict[str, dict[str, Any]] = {
    "fit": {"predictions": True},
    "rank": {},
    "learn": {"checkpoints": 100},
}
_EXAMPLES = {"fit": "turkish.txt", "rank": "azba.txt", "learn": "sashi-variable.txt"}


async def data_page(page_request: PageRequest) -> Response:
    frameworks = get_args(FrameworkName)
    return page_request.show(
        "data", grammars=await grammar_names(page_request), frameworks=frameworks
    )


async def submit_data(page_request: PageRequest) -> Response:
    if (operation := page_request.text("operation") or "") not in _SETTINGS:
        raise InvalidInput("choose whether to fit, rank or learn")
    request: dict[str, Any] = (
        page_request.texts("save", *_SETTINGS[operation]) | _FOR_PICTURES[operation]
    )
    if page_request.text("example"):
        path = Path(examples.__file__).with_name("cases") / _EXAMPLES[operation]
        request["data"] = {"name": path.name, "content": path.read_bytes()}
        if operation == "fit":
            # Its constraints overlap, and only a prior determines their weights.
            request.setdefault("sigma", 10)
    elif files := await page_request.files("data"):
        request["data"] = files[0] | page_request.texts("sheet", "range", "encoding", "decimal")
        if own := await page_request.files("grammar_file"):
            request["grammar_text"] = await to_thread(Source(**own[0]).text)
        else:
            request |= page_request.texts("grammar")
    else:
        raise InvalidInput("choose a file, or try the example")
    job = await page_request.call(submit_job, operation=operation, request=request)
    return redirect("jobs", job.job)


async def submit_study(page_request: PageRequest) -> Response:
    job = await page_request.call(submit_job, operation="study", request=page_request.texts("name"))
    return redirect("jobs", job.job)


async def list_page(page_request: PageRequest) -> Response:
    from wugd.studies.catalogue import STUDIES

    jobs = (await page_request.call(list_jobs)).jobs
    return page_request.show("jobs", jobs=jobs, studies=STUDIES)


async def page(page_request: PageRequest) -> Response:
    job = await page_request.call(show_job)
    values: dict[str, Any] = {"job": job, "error": job.error and job.error.message}
    if job.state == "queued":
        values["running"] = len((await page_request.call(list_jobs, state="running")).jobs)
        waited = datetime.now(UTC) - datetime.fromisoformat(job.created)
        values["is_late"] = waited.total_seconds() > _WORKER_STARTS_SECONDS
    if result := await to_thread(job.loaded):
        values["tables"] = [table.title for table in await to_thread(_tables, result)]
        try:
            values["result"] = await page_request.set_out(job.operation, result)
        except InvalidInput as cause:
            # Its downloads may still serve.
            values["error"] = str(cause)
    return page_request.show("job", **values)


async def cancel(page_request: PageRequest) -> Response:
    return redirect("jobs", (await page_request.call(cancel_job)).job)


async def download(page_request: PageRequest) -> Response:
    job, asked = await page_request.call(show_job), page_request.request.path_params
    if (result := await to_thread(job.loaded)) is None:
        raise NotFound(f"this job has no result: it is {job.state}")
    what, format = asked["what"], asked["format"]
    tables = {f"table-{n}": it for n, it in enumerate(await to_thread(_tables, result), 1)}
    content: str | bytes
    if what in tables and format in _TABLE_FORMATS:
        content = await to_thread(shown_table_file, tables[what], _TABLE_FORMATS[format])
        what = tables[what].title
    elif (what, format) == ("result", "json"):
        content = await to_thread(result.to_json)
    elif (what, format) == ("report", "html"):
        content = (await page_request.call(report, operation=job.operation, result=result)).html
    elif what == "pictures":
        pictures = await to_thread(result.all_pictures)
        content = (await page_request.call(draw, pictures=pictures, format=format)).to_bytes()
    else:
        raise NotFound("a job has no such file")
    return attachment(f"{_file_name(job, what)}.{format}", content)


def _tables(result: BaseResult) -> list[Table]:
    return [part for part in result.parts() if isinstance(part, Table)]


def _file_name(job: JobStatus, what: str) -> str:
    """As `turkish-fit-sigma-10-weights`, short enough for any file system."""
    about = " ".join([PurePath(job.data or "").stem[:40], job.operation, settings(job.settings)])
    words = re.findall(r"\w+(?:\.\d+)?", f"{about:.80} {what.lower():.30}".replace("_", " "))
    return "-".join(words)
