"""Turning what a local caller gives, such as a path, into what a request holds."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wugd import formats
from wugd.errors import InvalidInput, at
from wugd.formats import Source
from wugd.frameworks import is_recipe
from wugd.grammar import Grammar
from wugd.library.types import GrammarLike, ModelLike, PathOrName
from wugd.messages import Message
from wugd.models.model import Model, is_model_file

if TYPE_CHECKING:
    from wugd.experiments.words import WugDesign


def open_data(data: Any, **options: Any) -> Any:
    """A path, a data frame, words or rows as a `Source`, with these options for reading it.

    Anything else is left for the request to check.
    """
    if "distribution" in options:
        shared = {name: options[name] for name in ("encoding", "decimal") if name in options}
        options["distribution"] = open_data(options["distribution"], **shared)
    if isinstance(data, str | PathLike):
        return Source.open(data, **options)
    if hasattr(data, "shape"):
        from wugd.formats.frames import frame_source

        data = frame_source(data)
    elif isinstance(data, Mapping) and isinstance(key := next(iter(data), None), tuple):
        rows = ([*values, number] for values, number in data.items())
        data = _table([*["value"] * len(key), "difficulty"], rows)
    elif is_listed(data):
        records = [it if isinstance(it, Mapping) else {"word": it} for it in data]
        headings = list(dict.fromkeys(heading for record in records for heading in record)) or [
            "word"
        ]
        data = _table(headings, ([it.get(heading, "") for heading in headings] for it in records))
    if options and not isinstance(data, Source):
        raise InvalidInput(f"{next(iter(options))}: this applies only to a file or a data frame")
    return replace(data, **options) if options else data


def is_listed(data: object) -> bool:
    """Whether these are words or rows themselves, and not a file of them."""
    is_whole = isinstance(data, str | bytes | Mapping | Message) or hasattr(data, "columns")
    return isinstance(data, Iterable) and not is_whole


def _table(headings: list[str], rows: Iterable[list[Any]]) -> Source:
    return Source("".join("\t".join(map(str, row)) + "\n" for row in [headings, *rows]))


def open_files(files: Any, **options: Any) -> list[object]:
    is_many = is_listed(files) and not hasattr(files, "shape")
    return [open_data(file, **options) for file in (files if is_many else [files])]


def open_languages(languages: Any, **options: Any) -> list[object]:
    """From data by name, from several data, or from one."""
    if isinstance(languages, Mapping):
        return [{"name": name, "data": open_data(it, **options)} for name, it in languages.items()]
    return [{"data": data} for data in open_files(languages, **options)]


def open_items(items: Any, **options: Any) -> list[str]:
    """Inputs, from a word list or as they are."""
    return list(items) if is_listed(items) else formats.read_inputs(open_data(items, **options))


def open_tableaux(tableaux: Any, **options: Any) -> object:
    opened = tableaux if isinstance(tableaux, list | tuple) else open_data(tableaux, **options)
    return formats.read_tableaux(opened) if isinstance(opened, Source) else opened


def open_grammar(grammar: GrammarLike) -> Grammar | Model | str:
    """The grammar or the model in a file, or else the name."""
    if not isinstance(grammar, str | PathLike):
        return grammar if isinstance(grammar, Grammar) else open_model(grammar)
    if not is_path(grammar):
        return fspath(grammar)
    text, name = Source.open(grammar).text(), fspath(grammar)
    return Model.parse(text, name) if is_model_file(text) else Grammar(text, name).checked()


def open_model(model: ModelLike) -> Model | str:
    """The model in a file or in a result, or else the name."""
    if isinstance(model, str | PathLike):
        if not is_path(model):
            return fspath(model)
        model = Source.open(model)
    if isinstance(model, Source):
        return Model.parse(model.text(), model.name)
    if not isinstance(found := getattr(model, "model", model), Model):
        raise InvalidInput(f"give a model's name or file, or a fit, not a {type(model).__name__}")
    return found


def open_models(models: Any) -> list[Model | str]:
    """Models, and recipes for them, in which a constraint's name may look like a path."""
    return [item if is_recipe(item) else open_model(item) for item in as_list(models)]


def as_other_file(model: object) -> Source | None:
    """The file, unless it is a grammar file or a model file of wugd's own."""
    if isinstance(model, str | PathLike) and is_path(model):
        model = Source.open(model)
    if not isinstance(model, Source):
        return None
    signs = rb'"wugd-model"|(^|[\r\n\xbf])\s*wugd *='
    content = model.content.encode() if isinstance(model.content, str) else model.content
    # Without decoding, since the options for reading the file are not known here.
    is_own = not model.is_workbook and re.search(signs, content.replace(b"\0", b""))
    return None if is_own else model


def open_rankings(rankings: Any) -> list[object]:
    """Pairs, chains such as "A >> B", and files of either."""
    opened: list[object] = []
    for item in as_list(rankings):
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
    for item in as_list(classes):
        name, _, kind = fspath(item).rpartition("=")
        is_own_file = not name or is_file(item)
        opened |= formats.read_classes(
            Source.open(item) if is_own_file else Source(f"{name}\t{kind}", item)
        )
    return opened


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


def as_list(given: Any) -> Any:
    """One name or one model, in a list of its own."""
    return (
        [given] if isinstance(given, str | PathLike | Model) or hasattr(given, "model") else given
    )


def is_path(given: PathOrName) -> bool:
    return not isinstance(given, str) or Path(given).name != given or is_file(given)


def is_file(path: PathOrName) -> bool:
    """Unlike `Path.is_file`, it does not fail on text that is too long to be a path."""
    return os.path.isfile(path)  # noqa: PTH113
