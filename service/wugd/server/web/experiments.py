"""Starting, following and deleting experiments."""

from ipaddress import ip_address

from starlette.responses import Response

from wugd.errors import InvalidInput
from wugd.experiments.bundle import BUNDLED
from wugd.formats import Source
from wugd.messages import listing
from wugd.operations.experiments.experiments import (
    ExperimentSummary,
    create_experiment,
    delete_experiment,
    list_experiments,
    show_experiment,
    update_experiment,
)
from wugd.operations.experiments.responses import export_experiment
from wugd.presentation.cells import plural
from wugd.server.web.request import PageRequest, attachment, redirect
from wugd.server.web.submission import utf8


async def list_page(page_request: PageRequest, made: ExperimentSummary | None = None) -> Response:
    experiments = (await page_request.call(list_experiments)).experiments
    return page_request.show(
        "experiments", experiments=experiments, bundled=list(BUNDLED), made=made
    )


async def create(page_request: PageRequest) -> Response:
    fields: dict[str, object] = {**page_request.texts("name", "experiment")}
    if "experiment" not in fields:
        files = await page_request.files("files")
        own = _experiment_file(files)
        fields |= {"text": own, "files": [it for it in files if it is not own]}
    if lexicon := await page_request.files("lexicon"):
        fields["lexicon"] = lexicon[0]
    made = await page_request.call(create_experiment, **fields)
    if made.warnings or not made.open:
        return await list_page(page_request, made)
    return redirect("experiments", made.name)


def _experiment_file(files: list[Source]) -> Source:
    """The TOML file that no other names, as it may name a grammar."""
    texts = {it.name: utf8(it) for it in files if it.name.lower().endswith(".toml")}
    found = [
        it
        for it in files
        if it.name in texts and not any(it.name in texts[name] for name in texts.keys() - {it.name})
    ]
    if len(found) != 1:
        cause = f"{listing([it.name for it in found])} may each be it" if found else "it is missing"
        raise InvalidInput(f"choose one experiment file, which ends in .toml: {cause}")
    return found[0]


async def page(page_request: PageRequest) -> Response:
    limit = page_request.texts("limit")
    progress = await page_request.call(show_experiment, **limit)
    link = page_request.request.url.replace(path=progress.experiment.page, query="")
    return page_request.show(
        "experiment",
        progress=progress,
        link=link,
        is_loopback=_is_loopback(link.hostname or ""),
        everyone=progress.running + progress.finished + progress.screened_out,
        limit=limit.get("limit"),
    )


def _is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


async def update(page_request: PageRequest) -> Response:
    changed = await page_request.call(update_experiment, **page_request.texts("open"))
    return redirect("experiments", changed.name)


async def delete(page_request: PageRequest) -> Response:
    progress = await page_request.call(show_experiment, limit=0)
    name, people = progress.experiment.name, progress.experiment.arrivals
    held = f", with its participants and {plural(progress.responses, 'response')}" * bool(people)
    page_request.confirm(f"{people}", f"Delete {name}{held}? This cannot be undone.", "Delete")
    await page_request.call(delete_experiment, with_participants=bool(people))
    return redirect("experiments")


async def download(page_request: PageRequest) -> Response:
    name = "{experiment}-{table}.csv".format_map(page_request.request.path_params)
    return attachment(name, (await page_request.call(export_experiment)).text)
