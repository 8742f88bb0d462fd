"""Following jobs, and their results with the files of each."""

import re
from asyncio import to_thread
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

from starlette.responses import Response

from wugd.errors import InvalidInput, NotFound
from wugd.formats.writing import SUFFIXES, Format
from wugd.operations.admin.jobs import JobStatus, cancel_job, delete_job, list_jobs, show_job
from wugd.operations.files.draw import draw, report
from wugd.presentation import BaseResult, FileResult, Table
from wugd.presentation.cells import heading, settings
from wugd.presentation.files import shown_table_file
from wugd.server.web.analyses import analyses
from wugd.server.web.forms import fields_of, in_page_words, located
from wugd.server.web.request import PageRequest, attachment, redirect

_TABLE_FORMATS: dict[str, Format] = {"csv": "csv", "xlsx": "xlsx", "tex": "latex"}
_WORKER_STARTS_SECONDS = 30


async def list_page(page_request: PageRequest) -> Response:
    return page_request.show("jobs", jobs=(await page_request.call(list_jobs)).jobs)


async def page(page_request: PageRequest) -> Response:
    job = await page_request.call(show_job)
    fields = fields_of(analyses()[job.operation]) if job.operation in analyses() else {}
    values: dict[str, Any] = {"job": job, "has_form": bool(fields)}
    if job.error:
        values["field"], values["error"] = located(job.error.message, fields)
    if job.state == "queued":
        values["running"] = len((await page_request.call(list_jobs, state="running")).jobs)
        waited = datetime.now(UTC) - datetime.fromisoformat(job.created)
        values["is_late"] = waited.total_seconds() > _WORKER_STARTS_SECONDS
    if result := await to_thread(job.loaded):
        for name in vars(result).keys() & {"warnings", "notes"}:
            vars(result)[name] = [in_page_words(it, fields) for it in vars(result)[name]]
        values["ending"] = _ending(job) if isinstance(result, FileResult) else None
        values["tables"] = [table.title for table in await to_thread(_tables, result)]
        try:
            values["result"] = await page_request.result_html(job.operation, result)
        except InvalidInput as cause:
            # Its downloads may still serve.
            values["error"] = str(cause)
    return page_request.show("job", **values)


async def cancel(page_request: PageRequest) -> Response:
    return redirect("jobs", (await page_request.call(cancel_job)).job)


async def delete(page_request: PageRequest) -> Response:
    job = await page_request.call(show_job)
    what = heading(job.operation) + (f" of {job.data}" if job.data else "")
    page_request.confirm(job.job, f"Delete the job “{what}”, with its result?", "Delete")
    await page_request.call(delete_job)
    return redirect("jobs")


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
    elif what == "file" and isinstance(result, FileResult):
        content = result.to_bytes()
    elif what == "pictures":
        pictures = await to_thread(result.all_pictures)
        content = (await page_request.call(draw, pictures=pictures, format=format)).to_bytes()
    else:
        raise NotFound("a job has no such file")
    return attachment(f"{_file_name(job, what)}.{format}", content)


def _tables(result: BaseResult) -> list[Table]:
    return [part for part in result.parts() if isinstance(part, Table)]


def _ending(job: JobStatus) -> str:
    """Of the file that a job has made."""
    usual = "csv" if job.operation == "import_responses" else "txt"
    return next((it[1:] for it, to in SUFFIXES.items() if to == job.settings.get("to")), usual)


def _file_name(job: JobStatus, what: str) -> str:
    """As `turkish-fit-sigma-10-weights`, short enough for any file system."""
    about = " ".join([PurePath(job.data or "").stem[:40], job.operation, settings(job.settings)])
    words = re.findall(r"\w+(?:\.\d+)?", f"{about:.80} {what.lower():.30}".replace("_", " "))
    return "-".join(words)
