"""Saved and bundled models."""

from starlette.responses import Response

from wugd.operations.files.draw import draw
from wugd.operations.grammars.models import export_model, list_models, show_model
from wugd.presentation.report import Image
from wugd.server.web.request import PageRequest, attachment


async def list_page(page_request: PageRequest) -> Response:
    return page_request.show("models", models=(await page_request.call(list_models)).models)


async def page(page_request: PageRequest) -> Response:
    name, against = page_request.request.path_params["model"], page_request.text("against")
    model, listed = await page_request.call(show_model), await page_request.call(list_models)
    image = None
    if model.weights:
        drawn = await page_request.call(draw, models=[against, name] if against else [name])
        image = Image(f"The weights of {name}", "", drawn.to_bytes())
    others = [it.name for it in listed.models if it.name != name]
    return page_request.show(
        "model", name=name, model=model, image=image, others=others, against=against
    )


async def download(page_request: PageRequest) -> Response:
    name = page_request.request.path_params["model"]
    return attachment(f"{name}.json", (await page_request.call(export_model)).text)
