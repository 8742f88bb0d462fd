"""A page for every analysis. Each runs as a job, so that its result has an address."""

from asyncio import to_thread
from functools import cache
from pathlib import Path
from typing import Any

from starlette.responses import Response

from wugd import examples
from wugd.errors import InvalidInput, NotFound
from wugd.formats import Source
from wugd.operations import Operation, all_operations
from wugd.operations.admin.jobs import submit_job
from wugd.operations.experiments.experiments import list_experiments
from wugd.operations.grammars.models import list_models
from wugd.presentation.cells import heading
from wugd.server.web import manual
from wugd.server.web.forms import fields_of, located
from wugd.server.web.models import confirm_name
from wugd.server.web.request import PageRequest, attachment, redirect
from wugd.server.web.submission import Submission

# By the package of their operations, in order.
_SECTIONS = {
    "learning": "Weights and rankings",
    "inference": "Statistics",
    "typology": "Typology and learnability",
    "grammars": "Given grammars",
    "induction": "Phonotactics and constraints",
    "experiments": "Wug tests",
    "files": "Files",
    "study": "Published studies",
}
# A job's page and the page Data do these.
_ELSEWHERE = ("draw", "report", "inspect")
_CASES = Path(examples.__file__).with_name("cases")
# Turkish has constraints that overlap, so only a prior determines their weights.
EXAMPLES = {
    "fit": {"data": "turkish.txt", "sigma": "10"},
    "rank": {"data": "azba.txt"},
    "learn": {"data": "sashi-variable.txt", "framework": "stochastic-ot"},
    "bootstrap": {"data": "dutch.txt", "sigma": "10"},
    "compare": {"data": "sashi-variable.txt", "models": "maxent\nstochastic-ot"},
    "drop_one": {"data": "dutch.txt", "sigma": "10"},
    "typology": {"data": "azba.txt"},
    "bounding": {"data": "bounding.txt"},
    "wugs": {"grammar": "hungarian", "design": "hungarian"},
}


@cache
def analyses() -> dict[str, Operation[Any, Any]]:
    found = (it for it in all_operations() if it.can_be_job and it.command)
    return {it.name: it for it in found if it.name not in _ELSEWHERE}


async def list_page(page_request: PageRequest) -> Response:
    sections: dict[str, list[Operation[Any, Any]]] = {title: [] for title in _SECTIONS.values()}
    first = list(EXAMPLES)
    for it in sorted(analyses().values(), key=lambda it: [*first, it.name].index(it.name)):
        package = it.run.__module__.split(".")[2]
        sections.setdefault(_SECTIONS.get(package) or heading(package), []).append(it)
    return page_request.show("analyses", sections=sections)


async def page(page_request: PageRequest) -> Response:
    operation = _named(page_request)
    return page_request.show(
        "analysis",
        operation=operation,
        example=EXAMPLES.get(operation.name),
        help=await to_thread(manual.page_about, operation),
        **await form_values(page_request, operation),
    )


async def form_values(page_request: PageRequest, operation: Operation[Any, Any]) -> dict[str, Any]:
    """What form.html needs. An address may fill in fields."""
    fields, models = fields_of(operation), (await page_request.call(list_models)).models
    names = {
        "grammar": [*examples.NAMES, *(it.name for it in models if it.has_grammar and it.version)],
        "model": [it.name for it in models],
    }
    if "experiment" in fields:
        saved = (await page_request.call(list_experiments)).experiments
        names["experiment"] = [it.name for it in saved]
    if operation.name == "study":
        from wugd.studies.catalogue import STUDIES

        names["name"] = list(STUDIES)
    return {"fields": fields, "names": names, "given": page_request.texts(*fields)}


async def submission_of(page_request: PageRequest, operation: Operation[Any, Any]) -> Submission:
    fields = fields_of(operation)
    files = {
        name: await page_request.files(f"{name}-file")
        for name, field in fields.items()
        if field.takes_files
    }
    return Submission(operation, page_request.texts(*fields), files)


async def submit(page_request: PageRequest) -> Response:
    operation = _named(page_request)
    return await _run(page_request, await submission_of(page_request, operation))


async def submit_example(page_request: PageRequest) -> Response:
    """It takes nothing from the form, so it saves nothing."""
    operation = _named(page_request)
    if not (texts := dict(EXAMPLES.get(operation.name, {}))):
        raise NotFound("this analysis has no example")
    name = texts.pop("data", None)
    files = {"data": [Source((_CASES / name).read_bytes(), name)]} if name else {}
    return await _run(page_request, Submission(operation, texts, files))


async def download_example(page_request: PageRequest) -> Response:
    if not (name := EXAMPLES.get(_named(page_request).name, {}).get("data")):
        raise NotFound("this analysis has no example file")
    return attachment(name, (_CASES / name).read_bytes())


async def _run(page_request: PageRequest, submission: Submission) -> Response:
    operation = submission.operation
    try:
        request = await to_thread(_with_pictures, submission)
        if name := request.get("save"):
            await confirm_name(page_request, name)
        job = await page_request.call(
            submit_job, operation=operation.name, request=request, command=submission.command()
        )
    except (InvalidInput, NotFound) as error:
        field, message = located(str(error), fields_of(operation))
        return page_request.show("error", 422, error=message, field=field)
    return redirect("jobs", job.job)


def _with_pictures(submission: Submission) -> dict[str, Any]:
    request = submission.request()
    checked = submission.operation.request.checked(request)
    added: dict[str, Any] = checked.for_pictures() if hasattr(checked, "for_pictures") else {}
    return request | added


def _named(page_request: PageRequest) -> Operation[Any, Any]:
    if operation := analyses().get(page_request.request.path_params["analysis"]):
        return operation
    raise NotFound("there is no such analysis")
