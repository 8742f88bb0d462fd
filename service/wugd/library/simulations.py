"""Learnability and iterated learning."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from wugd.library.calls import DataLike, GrammarLike, call
from wugd.operations.typology import iterate as _iterate
from wugd.operations.typology import learnability as _learnability

Languages: TypeAlias = Mapping[str, DataLike] | Iterable[DataLike] | DataLike


def learnability(
    languages: Languages, grammar: GrammarLike | None = None, **settings: Any
) -> _learnability.LearnabilityResult:
    """Run many online learners on each language, and compare their errors over time.

    `languages` is data by name, or files, or one word list with a column `language`. The settings
    are `runs`, `checkpoints`, `compare`, `scored`, `control`, and the learner's, as in `learn`.
    """
    return call(_learnability.learnability, languages=languages, grammar=grammar, **settings)


def iterate(
    languages: Languages, grammar: GrammarLike | None = None, **settings: Any
) -> _iterate.IterateResult:
    """Pass each language down chains of learners, and see what is kept and what it becomes.

    `languages` is as in `learnability`. The settings are `runs`, `generations`, `endings`,
    `scored`, `control`, and the learner's, as in `learn`.
    """
    return call(_iterate.iterate, languages=languages, grammar=grammar, **settings)
