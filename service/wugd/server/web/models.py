"""Saved and bundled models."""

from starlette.responses import Response

from wugd.operations.files.draw import draw
from wugd.operations.grammars.models import export_model, list_models, show_model
from wugd.presentation.report import Image
from wugd.server.web.request import Visit, attachment


async def list_page(visit: Visit) -> Response:
    return visit.show("models", models=(await visit.call(list_models)).models)


async def page(visit: Visit) -> Response:
    name, against = visit.request.path_params["model"], visit.text("against")
    model, listed = await visit.call(show_model), await visit.call(list_models)
    image = None
    if model.weights:
        drawn = await visit.call(draw, models=[against, name] if against else [name])
        image = Image(f"The weights of {name}", "", drawn.to_bytes())
    others = [it.name for it in listed.models if it.name != name]
    return visit.show("model", name=name, model=model, image=image, others=others, against=against)


async def download(visit: Visit) -> Response:
    name = visit.request.path_params["model"]
    return attachment(f"{name}.json", (await visit.call(export_model)).text)
