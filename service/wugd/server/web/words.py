"""Type a word, and see its tableau under a model, or under another ranking of its constraints."""

import re
from asyncio import to_thread
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from starlette.responses import Response

from wugd import examples
from wugd.errors import InvalidInput, NotFound, TooLarge
from wugd.grammar import Grammar
from wugd.messages import listing
from wugd.models import Model
from wugd.operations.grammars.models import list_models
from wugd.operations.grammars.predict import predict
from wugd.operations.grammars.tableau import tableau
from wugd.server.web import models, tableaux
from wugd.server.web.request import PageRequest
from wugd.server.web.tableaux import Evaluation, Shown

_EXAMPLES = {
    "hungarian": "hádél, hádém",
    "final-devoicing": "bad, bad+a",
    "lexical-stress": "tapaaˈta",
    "metrical-stress": "L H L",
}


class Answers(NamedTuple):
    tableaux: list[Shown]
    faults: list[str]
    """Of the words that have no tableau."""


async def page(page_request: PageRequest) -> Response:
    name, query = page_request.text("model") or "hungarian", page_request.request.query_params
    listed, model = await page_request.call(list_models), await models.load(page_request, name)
    has_grammar = isinstance(model.source, Grammar)
    inputs = list(dict.fromkeys(model.source.inputs))[:1000]
    example = example_words(name, model.grammar) if has_grammar else "".join(inputs[:1])
    typed = page_request.text("words") or ("" if "words" in query else example)
    usual = Evaluation(model.framework, model.weights)
    values: dict[str, Any] = {"name": name, "words": typed, "inputs": inputs, **usual.controls()}
    values |= {"names": list(dict.fromkeys([*(it.name for it in listed.models), name]))}
    values |= {"has_grammar": has_grammar, "is_first": not query, "evaluation": usual}
    try:
        asked = values["evaluation"] = usual.as_asked(page_request)
        if (asked.framework, asked.values) != (usual.framework, usual.values):
            values["is_changed"] = True
            temperature = model.temperature if asked.framework == usual.framework else 1
            model = await to_thread(
                replace,
                model,
                weights=asked.values,
                framework=asked.framework,
                temperature=temperature,
            )
        # A label of a model's own may hold a comma.
        words = split(typed) if has_grammar or not typed else [typed]
        found = await answers(page_request, model, words, asked.is_comparative)
    except InvalidInput as error:
        found = Answers([], [str(error)])
    values |= {"copies": tableaux.copies(found.tableaux), **found._asdict()}
    return page_request.show("words", 422 if found.faults else 200, **values)


def example_words(name: str, grammar: Grammar) -> str:
    own = _EXAMPLES.get(name) if name in examples.NAMES else None
    return own or ", ".join(grammar.inputs[:2])


def split(typed: str | None) -> list[str]:
    """At commas, but not at those between a morpheme's tags, as in `bad<loan,verb>`."""
    pieces = re.findall("(?:<[^<>]*>|[^,،，、])+", typed or "")
    words = [word.strip() for word in pieces if word.strip()]
    if len(words) > tableaux.MAX_WORDS:
        raise TooLarge(f"a page shows {tableaux.MAX_WORDS} words; `wugd predict` takes any number")
    return words


async def answers(
    page_request: PageRequest,
    model: Model | Grammar,
    words: list[str],
    is_comparative: bool = False,
) -> Answers:
    """Each word by itself, so that a fault in one hides no other."""
    found = Answers([], [])
    for word in words:
        try:
            found.tableaux.append(await _answer(page_request, model, word, is_comparative))
        except (InvalidInput, NotFound) as error:
            message = re.sub(r"^input 1, ", "", str(error))
            if "unknown segment" in message:
                grammar = model if isinstance(model, Grammar) else model.grammar
                message += f". The grammar knows {listing(grammar.compiled.segments, 100)}"
            found.faults.append(message)
    return found


async def _answer(
    page_request: PageRequest, model: Model | Grammar, word: str, is_comparative: bool
) -> Shown:
    marks = partial(page_request.call, tableau, tableaux.BUDGET, grammar=model, inputs=[word])
    if isinstance(model, Grammar):
        return await to_thread(tableaux.unweighted, await marks())
    predicted = await page_request.call(predict, model=model, inputs=[word], top=tableaux.TOP)
    prediction = predicted.predictions[0]
    try:
        marked = await marks(show=[it.output or "∅" for it in prediction.candidates])
    except TooLarge:
        return tableaux.bare(prediction)
    if vars(marked).get("steps"):
        steps = await page_request.result_html(tableau.name, marked)
        return replace(tableaux.bare(prediction), derivation=steps)

    def shortlisted() -> Shown:
        evaluation = Evaluation(model.framework, model.weights, is_comparative)
        (own,) = marked.contenders or marked.tableaux
        shown = tableaux.shortlisted(marked.constraints, own, prediction, evaluation)
        return replace(shown, has_more=bool(marked.contenders))

    return await to_thread(shortlisted)
