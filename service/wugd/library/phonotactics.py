"""Learning phonotactic grammars, and scoring and drawing words with them."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from wugd.library.calls import call
from wugd.library.files import FileLike
from wugd.library.phonotactic_files import PhonotacticsLike, fields
from wugd.operations.induction.phonotactics import evaluate, export, learn, sample, score

WordsLike: TypeAlias = FileLike | Iterable[str]
"""A word list's path, a data frame, or the words themselves in a list."""


def learn_phonotactics(
    data: WordsLike, features: FileLike, **settings: Any
) -> learn.LearnPhonotacticsResult:
    """Learn constraints and their weights from words. The result's `model` is ready for use.

    The settings are `selection`, `grams`, `complements`, `tiers`, `projections`, `discover`,
    `tier_grams`, `sigma`, `min_gain`, `term_cost`, `handicap`, `max_constraints`, `types`, `save`,
    `public` and `control`.
    """
    return call(learn.learn_phonotactics, **fields(None, data, features=features, **settings))


def score_phonotactics(
    model: PhonotacticsLike, data: WordsLike, **settings: Any
) -> score.ScorePhonotacticsResult:
    """Each word's penalty. The settings are `explain`, `probabilities` and `control`.

    Here and below, `model` may be a UCLA grammar file, with its `features` and `projections`.
    """
    return call(score.score_phonotactics, **fields(model, data, **settings))


def sample_phonotactics(
    model: PhonotacticsLike, count: int = 10, **settings: Any
) -> sample.SamplePhonotacticsResult:
    """Draw words. The settings are `seed`, `shortest`, `longest`, `distinct` and `exclude`."""
    return call(sample.sample_phonotactics, **fields(model, None, count=count, **settings))


def evaluate_phonotactics(
    model: PhonotacticsLike, data: WordsLike, **settings: Any
) -> evaluate.EvaluatePhonotacticsResult:
    """Compare a grammar that was learned from `data` with `ratings` or `held_out` words.

    The other settings are `item`, `rating`, `temperature`, `types` and `control`.
    """
    return call(evaluate.evaluate_phonotactics, **fields(model, data, **settings))


def export_phonotactics(
    model: PhonotacticsLike, to: str = "grammar", data: WordsLike | None = None, **settings: Any
) -> export.ExportPhonotacticsResult:
    """The UCLA learner's `grammar`, `projections`, `features`, `classes` or `scores`, or `wugd`."""
    return call(export.export_phonotactics, **fields(model, data, to=to, **settings))
