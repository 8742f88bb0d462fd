"""Edit a grammar, and see what it does to some words or where it is at fault."""

import json
import re
from asyncio import to_thread
from typing import Any

from starlette.responses import Response

from wugd import examples
from wugd.errors import InvalidInput
from wugd.models import Model
from wugd.operations.files.inspect import inspect
from wugd.operations.grammars.models import export_model, list_models, save_model
from wugd.operations.grammars.tableau import tableau
from wugd.server.web import tableaux, words
from wugd.server.web.request import PageRequest, attachment

_NAME = "grammar"


async def grammar_names(page_request: PageRequest) -> list[str]:
    listed = (await page_request.call(list_models)).models
    return [*examples.NAMES, *(it.name for it in listed if it.has_grammar and it.version)]


async def page(page_request: PageRequest) -> Response:
    name = page_request.text("model") or "final-devoicing"
    if name in examples.NAMES:
        text = examples.grammar(name).text
    elif not (
        text := json.loads((await page_request.call(export_model, model=name)).text).get("grammar")
    ):
        raise InvalidInput(f"{name} was fitted to tableaux alone, and has no grammar")
    own = examples.grammar(name).inputs[:2] if name in examples.NAMES else []
    return await _checked(page_request, name, text, words.EXAMPLES.get(name, ", ".join(own)))


async def check(page_request: PageRequest) -> Response:
    return await _checked(
        page_request,
        page_request.text("model") or "",
        _text(page_request),
        page_request.text("words") or "",
    )


async def download(page_request: PageRequest) -> Response:
    return attachment(f"{page_request.text('name') or _NAME}.toml", _text(page_request))


def _text(page_request: PageRequest) -> str:
    """Not stripped, which would shift its lines."""
    return str(page_request.form.get("text", "")).replace("\r\n", "\n")


async def _checked(page_request: PageRequest, start: str, text: str, typed: str) -> Response:
    values: dict[str, Any] = {"start": start, "text": text, "words": typed}
    values |= {"names": await grammar_names(page_request), "is_saved": start not in examples.NAMES}
    try:
        file = {"text": text, "name": _NAME}
        found = values["found"] = await page_request.call(inspect, data=file, kind="grammar")
        if page_request.form.get("save"):
            values["saved"] = await page_request.call(
                save_model, model=page_request.text("name") or "", text=text
            )
        inputs = words.split(typed)
        if len(found.weights) == len(found.constraints):
            model = await to_thread(Model.parse, text, _NAME)
            shown = await words.answers(page_request, model, inputs, found.weights, model.framework)
        else:
            marked = await page_request.call(
                tableau, tableaux.BUDGET, grammar_text=text, inputs=inputs
            )
            shown = list(tableaux.unweighted(marked))
    except InvalidInput as error:
        return page_request.show("grammar", 422, **values, **_located(str(error)))
    return page_request.show("grammar", tableaux=shown, **values)


def _located(message: str) -> dict[str, Any]:
    """A fault in a grammar gives its line and column, and then the line with ^ under the fault."""
    pattern = rf"{_NAME}: line (\d+), column (\d+): (.*?)(?:\n[^\n]*\n *(\^+))?"
    if not (found := re.fullmatch(pattern, message, re.DOTALL)):
        return {"error": message}
    place = {"line": found[1], "column": found[2], "length": len(found[4] or "^")}
    return {"error": found[3], "place": place}
