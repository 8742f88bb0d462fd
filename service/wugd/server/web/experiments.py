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
from wugd.server.web.request import Visit, attachment, redirect


async def list_page(visit: Visit, made: ExperimentSummary | None = None) -> Response:
    experiments = (await visit.call(list_experiments)).experiments
    return visit.show("experiments", experiments=experiments, bundled=list(BUNDLED), made=made)


async def create(visit: Visit) -> Response:
    fields: dict[str, object] = {**visit.texts("name")}
    if own := await visit.files("file"):
        fields |= {"text": Source(**own[0]), "files": await visit.files("files")}
    elif not (fields := fields | visit.texts("experiment")).get("experiment"):
        raise InvalidInput("choose a bundled experiment, or a file")
    if lexicon := await visit.files("lexicon"):
        fields["lexicon"] = lexicon[0]
    made = await visit.call(create_experiment, **fields)
    return await list_page(visit, made) if made.warnings else redirect("experiments", made.name)


async def page(visit: Visit) -> Response:
    progress = await visit.call(show_experiment)
    link = visit.request.url.replace(path=progress.experiment.page, query="")
    return visit.show("experiment", progress=progress, link=link)


async def update(visit: Visit) -> Response:
    changed = await visit.call(update_experiment, **visit.texts("open"))
    return redirect("experiments", changed.name)


async def fit(visit: Visit) -> Response:
    name = visit.request.path_params["experiment"]
    request = visit.texts("sigma", "finished_only", "save") | {
        "experiment": name,
        "predictions": True,
    }
    job = await visit.call(submit_job, operation=fit_responses.name, request=request)
    return redirect("jobs", job.job, of=name)


async def download(visit: Visit) -> Response:
    name = "{experiment}-{table}.csv".format_map(visit.request.path_params)
    # Without the mark, Excel takes UTF-8 for the local code page.
    return attachment(name, (await visit.call(export_experiment)).text.encode("utf-8-sig"))
