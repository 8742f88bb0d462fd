"""Edit a grammar, and see what it does to some words or where it is at fault."""

import re
from asyncio import to_thread
from dataclasses import replace
from functools import cache
from typing import Any

from starlette.responses import Response

from wugd import examples
from wugd.errors import InvalidInput, NotFound
from wugd.grammar import Grammar
from wugd.messages.toml_advice import advising
from wugd.models import Model
from wugd.operations.grammars.models import list_models, save_model, show_model
from wugd.server.web import models, words
from wugd.server.web.request import PageRequest, attachment, redirect

_NAME = "grammar"


@cache
def _gallery() -> dict[str, str]:
    """Each bundled grammar, with the first line of its opening comment, to a sentence's end."""
    texts = {name: examples.grammar(name).text for name in examples.NAMES}
    comments = {name: re.match(r"(# .*\n)*", text) for name, text in texts.items()}
    joined = {
        name: " ".join(it[0].split()).replace("# ", "") for name, it in comments.items() if it
    }
    return {name: re.split(r"(?<=[.?]) (?=[A-Z])", text)[0] for name, text in joined.items()}


async def page(page_request: PageRequest) -> Response:
    name = page_request.text("model") or "final-devoicing"
    if name in examples.NAMES:
        grammar, start = examples.grammar(name), None
    else:
        # A draft belongs to one version, whatever is saved later.
        name = (await page_request.call(show_model, model=name)).label
        start = await models.load(page_request, name)
        grammar = start.grammar
    typed = page_request.text("words") or words.example_words(name, grammar)
    return await _checked(page_request, name, start, grammar.text, typed)


async def check(page_request: PageRequest) -> Response:
    name, start = page_request.text("model") or "", None
    if page_request.text("keep_fit"):
        try:
            start = await models.load(page_request, name)
        except NotFound:
            raise InvalidInput(f"{name} has been deleted, so its fit cannot be kept") from None
    typed = page_request.text("words") or ""
    return await _checked(page_request, name, start, _text(page_request), typed)


async def download(page_request: PageRequest) -> Response:
    return attachment(f"{page_request.text('name') or _NAME}.toml", _text(page_request))


def _text(page_request: PageRequest) -> str:
    """Not stripped, which would shift its lines."""
    return str(page_request.form.get("text", "")).replace("\r\n", "\n")


async def _checked(
    page_request: PageRequest, name: str, start: Model | None, text: str, typed: str
) -> Response:
    listed = (await page_request.call(list_models)).models
    own = [it.label for it in listed if it.has_grammar and it.version]
    fitted = start if start and _is_fitted(start) else None
    values: dict[str, Any] = {"start": name, "text": text, "words": typed, "fitted": fitted}
    values |= {"names": list(dict.fromkeys([*examples.NAMES, *own, name])), "gallery": _gallery()}
    try:
        grammar, model = await to_thread(_compiled, text, fitted)
        values |= {"grammar": grammar, "model": model, "terms": grammar.compiled.class_terms()}
        if page_request.form.get("save"):
            return await _save(page_request, model or Model.of_grammar(grammar), typed)
        found = await words.answers(page_request, model or grammar, words.split(typed))
    except InvalidInput as error:
        return page_request.show("grammar", 422, **values, **_located(str(error)))
    saved = page_request.text("saved") and name
    return page_request.show("grammar", saved=saved, **found._asdict(), **values)


async def _save(page_request: PageRequest, model: Model, typed: str) -> Response:
    if not (name := page_request.text("name")):
        raise InvalidInput("give the model a name")
    await models.confirm_name(page_request, name)
    saved = await page_request.call(save_model, model=name, text=model)
    return redirect("grammar", model=saved.label, words=typed, saved="yes")


def _is_fitted(model: Model) -> bool:
    """Whether it holds anything that its grammar file does not."""
    own = model.grammar
    is_same = (model.weights, model.framework) == (own.weights, own.framework)
    return not is_same or bool(model.training or own.lexicon) or model.temperature != 1


def _compiled(text: str, fitted: Model | None) -> tuple[Grammar, Model | None]:
    """The model is None while a constraint lacks a weight."""
    if fitted and text == fitted.grammar.text.replace("\r\n", "\n"):
        return fitted.grammar, fitted
    with advising(text):
        grammar = Grammar(text, _NAME, fitted.grammar.lexicon if fitted else None).checked()
    weights = dict(grammar.weights)
    if fitted:
        # A weight that has been changed in the file was meant.
        written = fitted.grammar.weights
        kept = (it for it in grammar.constraints if weights.get(it) == written.get(it))
        weights |= {name: fitted.weights[name] for name in kept if name in fitted.weights}
    if len(weights) < len(grammar.constraints):
        return grammar, None
    if fitted is None:
        return grammar, Model.of_grammar(grammar)
    is_same = grammar.framework == fitted.grammar.framework
    framework = fitted.framework if is_same else grammar.framework
    return grammar, replace(
        fitted, source=grammar, weights=weights, framework=framework, training=None
    )


def _located(message: str) -> dict[str, Any]:
    """A fault in a grammar gives its line and column, and then the line with ^ under the fault."""
    pattern = rf"{_NAME}: line (\d+), column (\d+): (.*?)(?:\n[^\n]*\n *(\^+))?"
    if not (found := re.fullmatch(pattern, message, re.DOTALL)):
        return {"error": message.removeprefix(f"{_NAME}: ").removeprefix("model: ")}
    place = {"line": found[1], "column": found[2], "length": len(found[4] or "^")}
    return {"error": found[3], "place": place}
