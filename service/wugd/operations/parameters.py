"""A request's fields, as a command's options, a function's parameters and a form's inputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from wugd.docstrings import field_docstring
from wugd.formats import Source
from wugd.grammar import Grammar
from wugd.messages import ConstraintValues, Message, Option
from wugd.models import Model
from wugd.operations.inputs.reading import ReadingOptions

Kind = Literal["file", "grammar", "model", "values", "flag", "integer", "number", "text", "other"]
# A field that takes several types has the kind of the first that stands here.
_KINDS: dict[type, Kind] = {
    Source: "file",
    Grammar: "grammar",
    Model: "model",
    ConstraintValues: "values",
    bool: "flag",
    float: "number",
    int: "integer",
    str: "text",
}
MAIN_FILES = (
    "exclude",
    "data",
    "files",
    "languages",
    "tableaux",
    "items",
    "lexicon",
    "ngrams",
    "legal",
    "illegal",
)
"""The fields to which a call's options for reading apply."""


class LocalReading(ReadingOptions):
    """The options for reading, which a local caller gives beside a path."""

    distribution: Annotated[Any, Option(value="FILE")] = None
    """A file of frequencies, such as Praat's PairDistribution."""


@dataclass(frozen=True)
class Parameter:
    owner: type[Message]
    name: str
    kind: Kind
    """Of its value or, in a list or a mapping, of each one."""
    shape: Literal["one", "list", "mapping"]
    choices: tuple[str, ...]
    is_required: bool
    default: object
    option: Option

    @property
    def help(self) -> str:
        text = " ".join((field_docstring(self.owner, self.name) or "").split())
        if self.kind in ("integer", "number", "text") and "default" not in text:
            if isinstance(self.default, str):
                return f"{text} By default {self.default}."
            if isinstance(self.default, int | float):
                return f"{text} By default {self.default:,.10g}."
        return text


def parameters(request: type[Message]) -> dict[str, Parameter]:
    return {name: _parameter(request, name) for name in request.model_fields}


def reading_parameters(own: dict[str, Parameter]) -> dict[str, Parameter]:
    """The options for reading that go with these parameters, if they read any table."""
    names = {name for name, it in own.items() if it.kind != "flag"}
    if names.isdisjoint(("inputs", *MAIN_FILES)):
        return {}
    return {name: it for name, it in parameters(LocalReading).items() if name not in own}


def _parameter(owner: type[Message], name: str) -> Parameter:
    field = owner.model_fields[name]
    types = list(_alternatives(field.annotation))
    shape: Literal["one", "list", "mapping"] = "one"
    if (origin := get_origin(types[0])) in (list, dict):
        shape = "list" if origin is list else "mapping"
        types = list(_alternatives(get_args(types[0])[-1]))
    choices = tuple(c for it in types if get_origin(it) is Literal for c in get_args(it))
    kind = next(
        (kind for own, kind in _KINDS.items() if own in types), "text" if choices else "other"
    )
    option = next((it for it in field.metadata if isinstance(it, Option)), Option())
    default = None if field.is_required() or field.default_factory else field.default
    return Parameter(owner, name, kind, shape, choices, field.is_required(), default, option)


def _alternatives(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from _alternatives(member)
    elif annotation is not NoneType:
        yield annotation
