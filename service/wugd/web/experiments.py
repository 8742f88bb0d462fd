"""Starting and following experiments."""

from starlette.responses import Response

from wugd.errors import InvalidInput
from wugd.experiments.bundle import BUNDLED
from wugd.formats import Source
from wugd.operations.experiments import (
    create_experiment,
    list_experiments,
    show_experiment,
    update_experiment,
)
from wugd.operations.responses import export_experiment, fit_responses
from wugd.web.visit import Visit, attachment, redirect


async def list_page(visit: Visit) -> Response:
    experiments = (await visit.call(list_experiments)).experiments
    return visit.show("experiments", experiments=experiments, bundled=list(BUNDLED))


async def create(visit: Visit) -> Response:
    fields: dict[str, object] = {**visit.texts("name")}
    if own := await visit.files("file"):
        fields |= {"text": Source(**own[0]), "files": await visit.files("files")}
    elif not (fields := fields | visit.texts("experiment")).get("experiment"):
        raise InvalidInput("choose a bundled experiment, or a file")
    made = await visit.call(create_experiment, **fields)
    if made.warnings:
        return await _progress(visit, made.name, made.warnings)
    return redirect("experiments", made.name)


async def page(visit: Visit) -> Response:
    return await _progress(visit, visit.request.path_params["experiment"], [])


async def _progress(visit: Visit, name: str, warnings: list[str]) -> Response:
    progress = await visit.call(show_experiment, experiment=name)
    link = visit.request.url.replace(path=progress.experiment.page, query="")
    return visit.show("experiment", progress=progress, link=link, warnings=warnings)


async def update(visit: Visit) -> Response:
    changed = await visit.call(update_experiment, **visit.texts("open"))
    return redirect("experiments", changed.name)


async def fit(visit: Visit) -> Response:
    fitted = await visit.call(
        fit_responses, predictions=True, **visit.texts("sigma", "finished_only", "save")
    )
    return visit.show("fitted", result=await visit.set_out("fit", fitted), saved=fitted.saved)


async def download(visit: Visit) -> Response:
    name = "{experiment}-{table}.csv".format_map(visit.request.path_params)
    return attachment(name, (await visit.call(export_experiment)).text)
