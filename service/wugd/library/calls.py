"""From a local caller's arguments, where a string may be a path, to an operation's request."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, get_args

from wugd import formats
from wugd._core import Tableaux
from wugd.errors import InvalidInput, at
from wugd.formats import Source
from wugd.formats.columns import has_heading
from wugd.frameworks import is_recipe
from wugd.grammar import Grammar
from wugd.messages import decoded
from wugd.models.model import Model, is_model_file
from wugd.operations.base import Context, Operation, Request, Result

if TYPE_CHECKING:
    from wugd.experiments.words import WugDesign


class Frame(Protocol):
    """A pandas or polars frame, or a NumPy array with named fields."""

    @property
    def shape(self) -> tuple[int, ...]: ...


PathOrName: TypeAlias = str | PathLike[str]
DataLike: TypeAlias = PathOrName | Source | Tableaux | dict[str, Any] | Frame
GrammarLike: TypeAlias = PathOrName | Grammar | Model
ModelLike: TypeAlias = PathOrName | Model


def call(operation: Operation[Request, Result], /, **fields: Any) -> Result:
    """Run an operation. A `control` field watches or cancels it; fields that are None are unset."""
    context = Context(fields.pop("control", None))
    return decoded(operation.run(request(operation, **fields), context))


def request(operation: Operation[Request, Result], /, **fields: Any) -> Request:
    given = {name: value for name, value in fields.items() if value is not None}
    if isinstance(given.get("weights"), str | PathLike | Source) or hasattr(
        given.get("weights"), "columns"
    ):
        given["weights_file"] = given.pop("weights")
    for name in given.keys() & operation.request.model_fields.keys():
        if opener := _opener(name, operation.request.model_fields[name].annotation):
            given[name] = opener(given[name])
    return operation.request.checked(_with_columns(given))


def _with_columns(fields: dict[str, Any]) -> dict[str, Any]:
    """A call has one choice of `columns`, however many tables it reads. Each heading goes to the
    first table that has it, starting with the data."""
    names = [name for name, value in fields.items() if isinstance(value, Source)]
    names.sort(key=lambda name: name != "data")
    columns = fields.pop("columns", None)
    if columns and not names:
        if not (fields.get("files") or fields.get("languages")):
            raise InvalidInput("columns: they can be named only for a file or a data frame")
        for file in fields.get("languages", ()):
            file["data"] = _with_columns({"data": file["data"], "columns": columns})["data"]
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


def _opener(field: str, annotation: object) -> Callable[[Any], object] | None:
    """A field that takes a file or a model is opened as one, whatever its operation."""
    if field in _OPENERS:
        return _OPENERS[field]
    kinds = get_args(annotation)
    return open_data if Source in kinds else open_model if Model in kinds else None


def open_data(data: DataLike) -> object:
    """A path or a data frame as a `Source`. Anything else is left for the request to check."""
    if isinstance(data, str | PathLike):
        return Source.open(data)
    if hasattr(data, "shape"):
        from wugd.formats.frames import frame_source

        return frame_source(data)
    return data


def open_languages(languages: Any) -> object:
    """From data by name, from several data, or from one. A typology's `languages` is a flag."""
    if isinstance(languages, bool):
        return languages
    if isinstance(languages, Mapping):
        return [{"name": name, "data": open_data(data)} for name, data in languages.items()]
    is_one = hasattr(languages, "shape") or not isinstance(languages, Iterable)
    return [{"data": open_data(data)} for data in ([languages] if is_one else _items(languages))]


def open_grammar(grammar: GrammarLike) -> Grammar | Model | str:
    """The grammar or the model in a file, or else the name."""
    if isinstance(grammar, Grammar | Model):
        return grammar
    if not is_path(grammar):
        return fspath(grammar)
    text, name = Source.open(grammar).text(), fspath(grammar)
    return Model.parse(text, name) if is_model_file(text) else Grammar(text, name).checked()


def open_model(model: ModelLike) -> Model | str:
    """The model in a file, or else the name."""
    if isinstance(model, Model):
        return model
    return (
        Model.parse(Source.open(model).text(), fspath(model)) if is_path(model) else fspath(model)
    )


def open_models(models: Any) -> list[Model | str]:
    """Models, and recipes for them, in which a constraint's name may look like a path."""
    return [item if is_recipe(item) else open_model(item) for item in _items(models)]


def open_rankings(rankings: Any) -> list[object]:
    """Pairs, chains such as "A >> B", and files of either."""
    opened: list[object] = []
    for item in _items(rankings):
        if not isinstance(item, str | PathLike) or re.search(">>|≫", fspath(item)):
            opened.append(item)
        elif os.path.lexists(item):
            opened += formats.read_rankings(Source.open(item))
        else:
            raise InvalidInput(f"'{fspath(item)}' is neither a file nor a ranking, as 'A >> B'")
    return opened


def open_classes(classes: Any) -> object:
    """Classes by name, from a mapping, from files, or from strings such as "Ident=F"."""
    if isinstance(classes, Mapping):
        return classes
    opened: dict[str, str] = {}
    for item in _items(classes):
        name, _, kind = fspath(item).rpartition("=")
        is_listed = not name or is_file(item)
        opened |= formats.read_classes(
            Source.open(item) if is_listed else Source(f"{name}\t{kind}", item)
        )
    return opened


def open_items(items: Any) -> list[str]:
    """Inputs, from a word list or as they are."""
    items = open_data(items) if isinstance(items, str | PathLike) else items
    return formats.read_inputs(items) if isinstance(items, Source) else list(items)


def open_design(design: Any) -> "WugDesign":
    """From a TOML file, a bundled name or a mapping."""
    from wugd.experiments.file import DesignFile
    from wugd.experiments.words import BUNDLED, WugDesign, read_ngrams

    if not isinstance(design, str | PathLike):
        with at("design"):
            return WugDesign.checked(design)
    if design in BUNDLED:
        return WugDesign.checked({"bundled": design})
    text = Source.open(design).text()
    with at(fspath(design)):
        written = DesignFile.from_toml(text)
        fields = written.model_dump(exclude={"files"}, exclude_unset=True)
        for key, name in written.files.items():
            source = Source.open(Path(design).parent / name)
            fields[key] = open_items(source) if key == "lexicon" else read_ngrams(source)
        return WugDesign.checked(fields)


def _items(given: Any) -> Iterable[Any]:
    return [given] if isinstance(given, str | PathLike | Model) else given


def is_path(given: PathOrName) -> bool:
    return not isinstance(given, str) or Path(given).name != given or is_file(given)


def is_file(path: PathOrName) -> bool:
    """Unlike `Path.is_file`, it does not fail on text that is too long to be a path."""
    return os.path.isfile(path)  # noqa: PTH113


_OPENERS: dict[str, Callable[[Any], object]] = {
    "languages": open_languages,
    "grammar": open_grammar,
    "a_priori": open_rankings,
    "specificity": open_rankings,
    "classes": open_classes,
    "models": open_models,
    "rivals": open_models,
    "design": open_design,
    "items": open_items,
}
