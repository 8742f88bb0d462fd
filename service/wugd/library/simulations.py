"""Learnability and iterated learning."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, TypeAlias

from wugd._core import Tableaux
from wugd.formats import Source
from wugd.library.calls import DataLike, GrammarLike, call, open_data
from wugd.operations import iterate as _iterate
from wugd.operations import learnability as _learnability

Languages: TypeAlias = Mapping[str, DataLike] | Iterable[DataLike] | DataLike


def learnability(
    languages: Languages, grammar: GrammarLike | None = None, **settings: Any
) -> _learnability.LearnabilityResult:
    """Run many online learners on each language, and compare their errors over time.

    `languages` is data by name, or files, or one word list with a column `language`. The settings
    are `runs`, `checkpoints`, `compare`, `scored`, `control`, and the learner's, as in `learn`.
    """
    named = _named(languages)
    return call(_learnability.learnability, languages=named, grammar=grammar, **settings)


def iterate(
    languages: Languages, grammar: GrammarLike | None = None, **settings: Any
) -> _iterate.IterateResult:
    """Pass each language down chains of learners, and see what is kept and what it becomes.

    `languages` is as in `learnability`. The settings are `runs`, `generations`, `endings`,
    `scored`, `control`, and the learner's, as in `learn`.
    """
    return call(_iterate.iterate, languages=_named(languages), grammar=grammar, **settings)


def _named(languages: Any) -> list[dict[str, object]]:
    if isinstance(languages, Mapping):
        return [{"name": name, "data": open_data(data)} for name, data in languages.items()]
    is_one = isinstance(languages, str | PathLike | Source | Tableaux) or hasattr(
        languages, "shape"
    )
    return [{"data": open_data(data)} for data in ([languages] if is_one else languages)]
