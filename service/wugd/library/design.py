"""Designing a wug test: its words, its size, and adaptive items."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from wugd.experiments.words import WugDesign
from wugd.formats import Source
from wugd.library.calls import DataLike, GrammarLike, ModelLike, PathOrName, call
from wugd.operations.experiments import adaptive as _adaptive
from wugd.operations.experiments import power as _power
from wugd.operations.experiments import wugs as _wugs

DesignLike: TypeAlias = PathOrName | Mapping[str, Any] | WugDesign
Items: TypeAlias = PathOrName | Source | Iterable[str]


def wugs(
    grammar: GrammarLike, design: DesignLike | None = None, **settings: Any
) -> _wugs.WugsResult:
    """Draw words that resemble a lexicon, are not in it, and fill a design's cells.

    `design` is a TOML file, a bundled name or a mapping. The settings are the files `lexicon` and
    `ngrams`, and `batches`, `seed` and `control`.
    """
    return call(_wugs.wugs, grammar=grammar, design=design, **settings)


def power(
    model: ModelLike, constraints: str | Iterable[str] = (), **settings: Any
) -> _power.PowerResult:
    """Find how many participants it takes to detect each constraint.

    Give `items`, a list or a file, or a `design` as in `wugs`. The other settings are
    `trials_each`, `power`, `alpha`, `runs`, `seed` and `control`.
    """
    names = [constraints] if isinstance(constraints, str) else list(constraints)
    return call(_power.power, constraints=names, model=model, **settings)


def next_items(
    model: ModelLike, items: Items, data: DataLike | None = None, **settings: Any
) -> _adaptive.NextItemsResult:
    """Choose the items whose answers will say most, given the answers in `data`.

    The settings are `rivals`, `sigma`, `seen`, `count`, `seed` and `control`.
    """
    return call(_adaptive.next_items, data=data, model=model, items=items, **settings)


def rehearse(model: ModelLike, **settings: Any) -> _adaptive.RehearseResult:
    """Simulate an experiment with adaptive and with random items, and compare their errors.

    Give `items` or a `design`, as in `power`. The other settings are `rivals`, `sigma`, `truth`,
    `trials`, `trials_each`, `runs`, `seed` and `control`.
    """
    return call(_adaptive.rehearse, model=model, **settings)
