"""From a local caller's arguments, where a string may be a path, to an operation's request."""

from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

from wugd._core import Control, Tableaux
from wugd.formats import Source
from wugd.grammar import Grammar
from wugd.messages import Encoded, decoded
from wugd.models.model import Model, is_model_file
from wugd.operations.base import Context, Operation, Request, Result

PathOrName: TypeAlias = str | PathLike[str]
DataLike: TypeAlias = PathOrName | Source | Tableaux | dict[str, Any]
GrammarLike: TypeAlias = PathOrName | Grammar | Model
ModelLike: TypeAlias = PathOrName | Model


def call(operation: Operation[Request, Result], **fields: Any) -> Result:
    """Run an operation. A `control` field watches or cancels it; fields that are None are unset."""
    return decoded(run(operation, **fields))


def run(
    operation: Operation[Request, Result], control: Control | None = None, **fields: Any
) -> Result | Encoded[Result]:
    return operation.run(request(operation, **fields), Context(control))


def request(operation: Operation[Request, Result], **fields: Any) -> Request:
    given = {name: value for name, value in fields.items() if value is not None}
    for name in _OPENERS.keys() & given.keys():
        given[name] = _OPENERS[name](given[name])
    return operation.request.checked(given)


def open_data(data: DataLike) -> object:
    return Source.open(data) if isinstance(data, str | PathLike) else data


def open_grammar(grammar: GrammarLike) -> Grammar | str:
    """The grammar in a file, or else the name."""
    if isinstance(grammar, Grammar | Model):
        return grammar.grammar if isinstance(grammar, Model) else grammar
    if not _is_path(grammar):
        return fspath(grammar)
    text, name = Source.open(grammar).text(), fspath(grammar)
    return Model.parse(text, name).grammar if is_model_file(text) else Grammar(text, name)


def open_model(model: ModelLike) -> Model | str:
    """The model in a file, or else the name."""
    if isinstance(model, Model):
        return model
    return (
        Model.parse(Source.open(model).text(), fspath(model)) if _is_path(model) else fspath(model)
    )


def _is_path(given: PathOrName) -> bool:
    path = Path(given)
    return not isinstance(given, str) or path.name != given or path.is_file()


_OPENERS: dict[str, Callable[[Any], object]] = {"data": open_data, "grammar": open_grammar}
