"""The few operations whose local arguments need more than opening. Each edits them in place."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any, get_args

from wugd._core import Tableaux
from wugd.errors import InvalidInput, at
from wugd.formats import Source
from wugd.grammar import Grammar
from wugd.library.opening import as_other_file, is_file, is_path, open_data, open_grammar
from wugd.library.types import PathOrName
from wugd.models import Model
from wugd.plots.messages import Format, Picture
from wugd.presentation import BaseResult

Fields = dict[str, Any]


def _convert(given: Fields) -> None:
    from wugd.formats.writing import format_of

    if "output" in given and not given.get("to"):
        given["to"] = format_of(given["output"])


def _predict(given: Fields) -> None:
    """With a ranking, a grammar file needs no weights, and a file of tableaux serves as well."""
    from wugd.formats import read_tableaux
    from wugd.operations.parameters import LocalReading

    if "ranking" not in given or "model" not in given:
        return
    found = given["model"]
    if as_other_file(found):
        options = {it: given.pop(it) for it in LocalReading.model_fields if it in given}
        found = read_tableaux(open_data(found, **options))
    elif not isinstance(found, Tableaux):
        found = open_grammar(found)
    if isinstance(found, Grammar | Tableaux):
        name = fspath(given["model"]) if isinstance(given["model"], str | PathLike) else "model"
        found = Model.of_ranking(found, given.pop("ranking"), name)
    given["model"] = found


def _grammar_for_data(given: Fields) -> None:
    """A grammar in the place of the data brings its own inputs."""
    from wugd import examples

    data = given.get("data")
    if isinstance(data, str | PathLike):
        is_grammar = not as_other_file(data) if is_file(data) else data in examples.NAMES
    else:
        is_grammar = isinstance(data, Grammar | Model)
    if is_grammar and "grammar" not in given:
        given["grammar"] = given.pop("data")


def _draw(given: Fields) -> None:
    pictures = given.get("pictures", [])
    if isinstance(pictures, BaseResult):
        pictures = pictures.all_pictures()
    given["pictures"] = [pictures] if isinstance(pictures, Picture) else list(pictures)
    if "output" in given and not given.get("format"):
        given["format"] = picture_format(given["output"])


def picture_format(path: PathOrName) -> str:
    if (format := Path(path).suffix.lower().removeprefix(".")) not in get_args(Format):
        raise InvalidInput(f"{fspath(path)}: a picture's name should end in .svg, .png or .pdf")
    return format


def _report(given: Fields) -> None:
    from wugd.operations import all_operations

    if "operation" not in given:
        kind = type(given.get("result"))
        given["operation"] = next((it.name for it in all_operations() if it.result is kind), None)


def _create_experiment(given: Fields) -> None:
    """The files that an experiment file names are read from its folder."""
    from wugd.experiments.file import ExperimentFile
    from wugd.experiments.items import read_items

    path = given.get("experiment", "")
    if not is_path(path) and not fspath(path).endswith(".toml"):
        return
    source, folder = Source.open(given.pop("experiment")), Path(path).parent
    text, files = source.text(), dict[str, Source]()

    def attached(own: str) -> Source:
        return files.setdefault(own, replace(Source.open(folder / own), name=own))

    with at(source.name):
        file = ExperimentFile.parse(text, lambda own: read_items(attached(own)))
        for own in [*file.attachments, *(it for it in file.models if is_file(folder / it))]:
            attached(own)
    given |= {"text": source, "files": list(files.values())}


PREPARERS: dict[str, Callable[[Fields], None]] = {
    "convert": _convert,
    "predict": _predict,
    "typology": _grammar_for_data,
    "bounding": _grammar_for_data,
    "draw": _draw,
    "report": _report,
    "create_experiment": _create_experiment,
}
