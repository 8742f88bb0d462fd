"""From a local caller's arguments to an operation's request, and its result."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from os import PathLike
from typing import Any, NamedTuple

from wugd._core import Tableaux
from wugd.errors import InvalidInput
from wugd.formats import Source
from wugd.formats.columns import has_heading
from wugd.library import opening
from wugd.library.preparing import PREPARERS
from wugd.messages import Message, decoded
from wugd.models import Model
from wugd.operations.base import Context, Operation, Request, Result
from wugd.operations.learned import Learned
from wugd.operations.parameters import MAIN_FILES, Parameter, parameters, reading_parameters
from wugd.presentation import FileResult


def call(operation: Operation[Request, Result], /, **fields: Any) -> Result:
    """Run an operation. A `control` watches or cancels it; a file is written to any `output`."""
    context = Context(fields.pop("control", None))
    context.is_lazy = True
    result = decoded(operation.run(request(operation, **fields), context))
    if isinstance(result, FileResult) and fields.get("output") is not None:
        from wugd.formats.writing import save

        save(fields["output"], result.to_bytes())
    if isinstance(result, Learned):
        result.with_makers(context.makers)
    return result


def request(operation: Operation[Request, Result], /, **fields: Any) -> Request:
    """Fields that are None are unset."""
    given = {name: value for name, value in fields.items() if value is not None}
    if prepare := PREPARERS.get(operation.name):
        prepare(given)
    if issubclass(operation.result, FileResult):
        given.pop("output", None)
    own, openers, reading = _plan(operation.request)
    _move(given, own)
    options = {name: given.pop(name) for name in reading if name in given}
    for name in given.keys() & openers.keys():
        is_listed = own[name].kind == "file" and opening.is_listed(given[name])
        given[name] = openers[name](given[name], **options if name in MAIN_FILES else {})
        if is_listed and isinstance(given[name], Source):
            given[name] = replace(given[name], name=name)
    return operation.request.checked(with_columns(given))


@cache
def _plan(
    request: type[Message],
) -> tuple[dict[str, Parameter], dict[str, Callable[..., object]], list[str]]:
    own = parameters(request)
    openers = {name: found.open for name, it in own.items() if (found := opener(it))}
    return own, openers, [name for name in reading_parameters(own) if name != "columns"]


def _move(given: dict[str, Any], own: dict[str, Parameter]) -> None:
    """Some things that a local caller gives under one name are different fields of a request."""
    if isinstance(given.get("inputs"), Tableaux):
        given["tableaux"] = given.pop("inputs")
    if "candidates" not in own and (candidates := given.pop("candidates", None)):
        given["tableaux"] = [{"input": word, "candidates": it} for word, it in candidates.items()]
    if "weights_file" in own and (weights := given.get("weights")) is not None:
        if isinstance(weights, Learned | Model):
            given["weights"] = vars(weights)["weights"]
        elif isinstance(weights, str | PathLike | Source) or hasattr(weights, "columns"):
            given["weights_file"] = given.pop("weights")
    if "words" in own and opening.is_listed(given.get("data")):
        given["words"] = list(given.pop("data"))
    if "ucla_grammar" in own and (ucla := opening.as_other_file(given.get("model"))):
        given["ucla_grammar"] = ucla
        del given["model"]


def with_columns(fields: dict[str, Any]) -> dict[str, Any]:
    """A call has one choice of `columns`, however many tables it reads. Each heading goes to the
    first table that has it, starting with the data."""
    names = [name for name, value in fields.items() if isinstance(value, Source)]
    names.sort(key=lambda name: name != "data")
    columns = fields.pop("columns", None)
    if columns and not names:
        if not (fields.get("files") or fields.get("languages")):
            raise InvalidInput("columns: they can be named only for a file or a data frame")
        for file in fields.get("languages", ()):
            file["data"] = with_columns({"data": file["data"], "columns": columns})["data"]
        if files := fields.get("files"):
            fields["files"] = [replace(file, columns=columns) for file in files]
    elif columns:
        fields[names[0]] = replace(fields[names[0]], columns=columns)
    if len(names) > 1 and (first := fields[names[0]]).columns:
        own: dict[str, dict[str, str]] = {name: dict(fields[name].columns) for name in names}
        for role, heading in first.columns.items():
            home = next((name for name in names if has_heading(fields[name], heading)), names[0])
            own[home][role] = own[names[0]].pop(role)
        fields |= {name: replace(fields[name], columns=own[name]) for name in names}
    return fields


class Opener(NamedTuple):
    takes: str
    """Its type, in the words of `wugd.library.types`."""
    open: Callable[..., object]


_BY_NAME = {
    "a_priori": Opener("Rankings", opening.open_rankings),
    "classes": Opener("Classes", opening.open_classes),
    "design": Opener("Design", opening.open_design),
    "inputs": Opener("Inputs", opening.as_list),
    "items": Opener("Items", opening.open_items),
    "languages": Opener("SeveralData", opening.open_languages),
    "specificity": Opener("Rankings", opening.open_rankings),
    "tableaux": Opener("DataLike", opening.open_tableaux),
}
_BY_KIND = {
    ("file", "one"): Opener("DataLike", opening.open_data),
    ("file", "list"): Opener("SeveralData", opening.open_files),
    ("grammar", "one"): Opener("GrammarLike", opening.open_grammar),
    ("model", "one"): Opener("ModelLike", opening.open_model),
    ("model", "list"): Opener("ModelLike | Iterable[ModelLike]", opening.open_models),
    ("text", "list"): Opener("Texts", opening.as_list),
}


def opener(parameter: Parameter) -> Opener | None:
    """A field that takes a file or a model is opened as one, whatever its operation."""
    by_name = None if parameter.kind == "flag" else _BY_NAME.get(parameter.name)
    return by_name or _BY_KIND.get((parameter.kind, parameter.shape))
