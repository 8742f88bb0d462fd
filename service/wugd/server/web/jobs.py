"""Learning from a file, and studies. Each is a job, so its result has an address and outlasts
the page."""

from asyncio import to_thread
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any, get_args

from starlette.responses import Response

from wugd import examples
from wugd.errors import InvalidInput, NotFound
from wugd.formats import Source
from wugd.frameworks import FrameworkName
from wugd.operations.admin.jobs import ShowJobResult, cancel_job, list_jobs, show_job, submit_job
from wugd.operations.files.draw import ReportRequest, draw, report
from wugd.presentation.files import table_file
from wugd.server.web.grammars import grammar_names
from wugd.server.web.request import PageRequest, attachment, redirect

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
    return redirect("jobs", job.job, of=request["data"]["name"])


async def submit_study(page_request: PageRequest) -> Response:
    job = await page_request.call(submit_job, operation="study", request=page_request.texts("name"))
    return redirect("jobs", job.job, of=page_request.text("name"))


async def list_page(page_request: PageRequest) -> Response:
    from wugd.studies.catalogue import STUDIES

    return page_request.show(
        "jobs", jobs=(await page_request.call(list_jobs)).jobs, studies=STUDIES
    )


async def page(page_request: PageRequest) -> Response:
    job, result, error = await page_request.call(show_job), "", ""
    try:
        result = await page_request.set_out(job.operation, job.result) if job.result else ""
    except InvalidInput as cause:
        # Its downloads may still serve.
        error = str(cause)
    return page_request.show("job", job=job, result=result, error=error, of=page_request.text("of"))


async def cancel(page_request: PageRequest) -> Response:
    return redirect("jobs", (await page_request.call(cancel_job)).job, of=page_request.text("of"))


async def download(page_request: PageRequest) -> Response:
    job, asked = await page_request.call(show_job), page_request.request.path_params
    if job.result is None:
        raise NotFound(f"this job has no result: it is {job.state}")
    name = f"{job.operation}-{asked['what']}.{asked['format']}"
    return attachment(name, await _file(page_request, job, asked["what"], asked["format"]))


async def _file(
    page_request: PageRequest, job: ShowJobResult, what: str, format: str
) -> str | bytes:
    fields = {"operation": job.operation, "result": job.result}
    result = await to_thread(ReportRequest.checked(fields).loaded)
    match what, format:
        case "result", "json":
            return await to_thread(result.to_json)
        case "report", "html":
            return (await page_request.call(report, operation=job.operation, result=result)).html
        case "pictures", _:
            pictures = await to_thread(result.all_pictures)
            return (await page_request.call(draw, pictures=pictures, format=format)).to_bytes()
        case "grammar" | "predictions", "csv" | "xlsx":
            if what == "grammar":
                result = result.model_copy(update={"predictions": None})
            content = await to_thread(table_file, result, format)
            # Without the mark, Excel reads IPA in a code page of its own.
            return BOM_UTF8 + content if format == "csv" else content
    raise NotFound("a job has no such file")
