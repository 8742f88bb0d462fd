"""Designing a wug test: its words, its size, and adaptive items."""

import tomllib
from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Any, TypeAlias

from wugd import formats
from wugd.errors import InvalidInput, at
from wugd.experiments.words import BUNDLED, WugDesign
from wugd.formats import Source
from wugd.library.calls import DataLike, GrammarLike, ModelLike, PathOrName, call, open_model
from wugd.models import Model
from wugd.operations import adaptive as _adaptive
from wugd.operations import power as _power
from wugd.operations import wugs as _wugs

DesignLike: TypeAlias = PathOrName | Mapping[str, Any] | WugDesign
Items: TypeAlias = PathOrName | Source | Iterable[str]


def wugs(
    grammar: GrammarLike, design: DesignLike | None = None, **settings: Any
) -> _wugs.WugsResult:
    """Draw words that resemble a lexicon, are not in it, and fill a design's cells.

    `design` is a TOML file, a bundled name or a mapping. The settings are the files `lexicon` and
    `ngrams`, and `batches`, `seed` and `control`.
    """
    return call(_wugs.wugs, grammar=grammar, **opened(design=design, **settings))


def power(
    model: ModelLike, constraints: str | Iterable[str] = (), **settings: Any
) -> _power.PowerResult:
    """Find how many participants it takes to detect each constraint.

    Give `items`, a list or a file, or a `design` as in `wugs`. The other settings are
    `trials_each`, `power`, `alpha`, `runs`, `seed` and `control`.
    """
    names = [constraints] if isinstance(constraints, str) else list(constraints)
    return call(_power.power, constraints=names, **opened(model=model, **settings))


def next_items(
    model: ModelLike, items: Items, data: DataLike | None = None, **settings: Any
) -> _adaptive.NextItemsResult:
    """Choose the items whose answers will say most, given the answers in `data`.

    The settings are `rivals`, `sigma`, `seen`, `count`, `seed` and `control`.
    """
    return call(_adaptive.next_items, data=data, **opened(model=model, items=items, **settings))


def rehearse(model: ModelLike, **settings: Any) -> _adaptive.RehearseResult:
    """Simulate an experiment with adaptive and with random items, and compare their errors.

    Give `items` or a `design`, as in `power`. The other settings are `rivals`, `sigma`, `truth`,
    `trials`, `trials_each`, `runs`, `seed` and `control`.
    """
    return call(_adaptive.rehearse, **opened(model=model, **settings))


def opened(**fields: Any) -> dict[str, Any]:
    """A request's fields, with the files that they name read."""
    return {
        name: _OPENERS[name](value) if name in _OPENERS and value is not None else value
        for name, value in fields.items()
    }


def open_design(design: DesignLike) -> WugDesign:
    if not isinstance(design, str | PathLike):
        with at("design"):
            return WugDesign.checked(design)
    if design in BUNDLED:
        return WugDesign.checked({"bundled": design})
    text = Source.open(design).text()
    with at(fspath(design)):
        try:
            return WugDesign.checked(tomllib.loads(text))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InvalidInput(f"it is not TOML: {error}") from None


def _open_file(file: object) -> object:
    return Source.open(file) if isinstance(file, str | PathLike) else file


def _open_items(items: Items) -> list[str]:
    if isinstance(items, str | PathLike):
        items = Source.open(items)
    return formats.read_words(items).inputs if isinstance(items, Source) else list(items)


def _open_rivals(rivals: ModelLike | Iterable[ModelLike]) -> list[Model | str]:
    return list(map(open_model, [rivals] if isinstance(rivals, str | PathLike | Model) else rivals))


_OPENERS: dict[str, Any] = {
    "model": open_model,
    "rivals": _open_rivals,
    "design": open_design,
    "items": _open_items,
    "lexicon": _open_file,
    "ngrams": _open_file,
}
