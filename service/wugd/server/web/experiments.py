"""Starting and following experiments."""

from starlette.responses import Response

from wugd.errors import InvalidInput
from wugd.experiments.bundle import BUNDLED
from wugd.formats import Source
from wugd.operations.admin.jobs import submit_job
from wugd.operations.experiments.experiments import (
    ExperimentSummary,
    create_experiment,
    list_experiments,
    show_experiment,
    update_experiment,
)
from wugd.operations.experiments.responses import export_experiment, fit_responses
from wugd.server.web.request import PageRequest, attachment, redirect


async def list_page(page_request: PageRequest, made: ExperimentSummary | None = None) -> Response:
    experiments = (await page_request.call(list_experiments)).experiments
    return page_request.show(
        "experiments", experiments=experiments, bundled=list(BUNDLED), made=made
    )


async def create(page_request: PageRequest) -> Response:
    fields: dict[str, object] = {**page_request.texts("name")}
    if own := await page_request.files("file"):
        fields |= {"text": Source(**own[0]), "files": await page_request.files("files")}
    elif not (fields := fields | page_request.texts("experiment")).get("experiment"):
        raise InvalidInput("choose a bundled experiment, or a file")
    if lexicon := await page_request.files("lexicon"):
        fields["lexicon"] = lexicon[0]
    made = await page_request.call(create_experiment, **fields)
    return (
        await list_page(page_request, made) if made.warnings else redirect("experiments", made.name)
    )


async def page(page_request: PageRequest) -> Response:
    progress = await page_request.call(show_experiment)
    link = page_request.request.url.replace(path=progress.experiment.page, query="")
    return page_request.show("experiment", progress=progress, link=link)


async def update(page_request: PageRequest) -> Response:
    changed = await page_request.call(update_experiment, **page_request.texts("open"))
    return redirect("experiments", changed.name)


async def fit(page_request: PageRequest) -> Response:
    name = page_request.request.path_params["experiment"]
    request = page_request.texts("sigma", "finished_only", "save") | {
        "experiment": name,
        "predictions": True,
    }
    job = await page_request.call(submit_job, operation=fit_responses.name, request=request)
    return redirect("jobs", job.job)


async def download(page_request: PageRequest) -> Response:
    name = "{experiment}-{table}.csv".format_map(page_request.request.path_params)
    return attachment(name, (await page_request.call(export_experiment)).text)
