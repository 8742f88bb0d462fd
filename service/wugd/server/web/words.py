"""Type a word, and see its tableau."""

import re
from typing import Any

from starlette.responses import Response

from wugd.errors import InvalidInput, NotFound, TooLarge
from wugd.frameworks import Framework
from wugd.models import Model
from wugd.operations.grammars.models import list_models, show_model
from wugd.operations.grammars.predict import predict
from wugd.operations.grammars.tableau import tableau
from wugd.server.web import tableaux
from wugd.server.web.request import PageRequest

EXAMPLES = {
    "hungarian": "hádél, hádém",
    "final-devoicing": "bad, bad+a",
    "lexical-stress": "tapaaˈta",
    "metrical-stress": "L H L",
}


async def page(page_request: PageRequest) -> Response:
    name = page_request.text("model") or "hungarian"
    listed, model = (
        await page_request.call(list_models),
        await page_request.call(show_model, model=name),
    )
    example = EXAMPLES.get(name) or "".join(model.inputs[:1])
    typed = page_request.text("words") or (
        "" if "words" in page_request.request.query_params else example
    )
    names = list(dict.fromkeys([*(it.name for it in listed.models), name]))
    values: dict[str, Any] = {"names": names, "name": name, "model": model, "words": typed}
    try:
        # A label of a model's own may hold a comma.
        words = split(typed) if model.has_grammar or not typed else [typed]
        framework = Framework(framework=model.framework)
        values["tableaux"] = await answers(page_request, name, words, model.weights, framework)
    except (InvalidInput, NotFound) as error:
        return page_request.show("words", 422, error=str(error), **values)
    return page_request.show("words", **values)


def split(typed: str | None) -> list[str]:
    words = [word.strip() for word in re.split("[,،，、]", typed or "") if word.strip()]
    if len(words) > tableaux.MAX_WORDS:
        raise TooLarge(f"a page shows {tableaux.MAX_WORDS} words; `wugd predict` takes any number")
    return words


async def answers(
    page_request: PageRequest,
    model: str | Model,
    words: list[str],
    weights: dict[str, float],
    framework: Framework,
) -> list[tableaux.Shown]:
    if not words:
        return []
    predicted = await page_request.call(predict, model=model, inputs=words, top=tableaux.TOP)
    grammar = model if isinstance(model, str) else model.grammar
    try:
        found = await page_request.call(tableau, tableaux.BUDGET, grammar=grammar, inputs=words)
    except TooLarge:
        return list(map(tableaux.bare, predicted.predictions))
    return list(tableaux.scored(found, predicted.predictions, weights, framework.kind))
