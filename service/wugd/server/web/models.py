"""Saved and bundled models: listing, loading, comparing and deleting them."""

import re
from asyncio import to_thread
from difflib import unified_diff
from pathlib import PurePath
from typing import Any

from starlette.responses import Response

from wugd.errors import InvalidInput
from wugd.grammar import Grammar
from wugd.messages import listing
from wugd.models import Model, Reference
from wugd.operations.files.draw import draw
from wugd.operations.grammars.models import (
    ShowModelResult,
    delete_model,
    export_model,
    list_models,
    save_model,
    show_model,
)
from wugd.presentation.grammars import value_name
from wugd.presentation.report import Image
from wugd.server.web.request import PageRequest, attachment, redirect
from wugd.server.web.submission import read_model


async def load(page_request: PageRequest, name: str) -> Model:
    text = (await page_request.call(export_model, model=name)).text
    return await to_thread(Model.parse, text, name)


async def confirm_name(page_request: PageRequest, name: str) -> None:
    """Saving under a name in use changes what that name answers."""
    for it in (await page_request.call(list_models)).models:
        if it.name == name and it.version:
            who = "It is public, so anyone who asks it" if it.public else "Whoever asks it"
            question = (
                f"There is already a model named {name}. {who} will get the new version. "
                f"The old one stays, as {it.label}."
            )
            page_request.confirm(it.label, question, "Save a new version")


async def list_page(page_request: PageRequest) -> Response:
    return page_request.show("models", models=(await page_request.call(list_models)).models)


async def upload(page_request: PageRequest) -> Response:
    if not (files := await page_request.files("file")):
        raise InvalidInput("choose a model file, or a grammar file with weights")
    model = await to_thread(read_model, files[0])
    stem = re.sub(r"[^A-Za-z0-9._-]+", "-", PurePath(files[0].name).stem.partition("@")[0])
    name = page_request.text("name") or stem.strip("-")
    await confirm_name(page_request, name)
    return redirect("models", (await page_request.call(save_model, model=name, text=model)).label)


async def page(page_request: PageRequest) -> Response:
    name, model = page_request.request.path_params["model"], await page_request.call(show_model)
    image = None
    if model.weights:
        drawn = await page_request.call(draw, models=[name])
        image = Image(f"The weights of {name}", "", drawn.to_bytes())
    earlier = [it for it in model.versions if it < (model.version or 0)]
    return page_request.show(
        "model",
        name=name,
        model=model,
        image=image,
        value_name=value_name(model.framework),
        previous=f"{model.name}@{earlier[-1]}" if earlier else None,
    )


async def compare(page_request: PageRequest) -> Response:
    names = [it.label for it in (await page_request.call(list_models)).models]
    asked = [page_request.text("first"), page_request.text("second")]
    shown = [await page_request.call(show_model, model=name) for name in asked if name]
    names += (f"{it.name}@{version}" for it in shown for version in it.versions)
    labels = [it.label for it in shown]
    values: dict[str, Any] = {"names": sorted(set(names), key=_by_version), "labels": labels}
    if len(shown) < 2:
        return page_request.show("comparison", **values)
    first, second = shown
    image = None
    if first.weights.keys() & second.weights.keys():
        drawn = await page_request.call(draw, models=labels)
        image = Image(f"The values of {second.label} against {first.label}", "", drawn.to_bytes())
    weights = {
        name: (first.weights.get(name), second.weights.get(name))
        for name in first.weights | second.weights
    }
    old, new = [_text(await load(page_request, label)) for label in labels]
    return page_request.show(
        "comparison",
        **values,
        image=image,
        weights=weights,
        facts={
            fact: pair
            for fact, value in _facts(first).items()
            if len(set(pair := (value, _facts(second)[fact]))) > 1
        },
        changes=await to_thread(lambda: list(unified_diff(old, new, n=0, lineterm=""))[2:]),
    )


def _by_version(label: str) -> tuple[str, int]:
    reference = Reference.parse(label)
    return reference.name.casefold(), reference.version or 0


def _text(model: Model) -> list[str]:
    return model.source.text.splitlines() if isinstance(model.source, Grammar) else []


def _facts(model: ShowModelResult) -> dict[str, object]:
    training = model.training
    return {
        "Framework": model.framework,
        "Noise": model.noise,
        "Temperature": model.temperature,
        "Public": model.public,
        "Predicts any word": model.has_grammar,
        "Data's fingerprint": training and training.data_hash[:12],
        "Settings": training and training.settings,
        "Log likelihood": training and training.log_likelihood,
    }


async def download(page_request: PageRequest) -> Response:
    name = page_request.request.path_params["model"]
    return attachment(f"{name}.json", (await page_request.call(export_model)).text)


async def delete(page_request: PageRequest) -> Response:
    name, model = page_request.request.path_params["model"], await page_request.call(show_model)
    versions = [model.version] if "@" in name else model.versions
    doomed = listing([f"{model.name}@{version}" for version in versions])
    page_request.confirm(doomed, f"Delete {doomed}? This cannot be undone.", "Delete")
    await page_request.call(delete_model)
    return redirect("models")
