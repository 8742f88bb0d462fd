"""Learning phonotactic grammars, and scoring and drawing words with them."""

import re
from collections.abc import Iterable
from os import PathLike
from typing import Any, TypeAlias

from wugd.formats import Source
from wugd.library.calls import ModelLike, call, is_path
from wugd.library.files import FileLike
from wugd.models import Model
from wugd.operations.phonotactics import evaluate, export, learn, sample, score

WordsLike: TypeAlias = FileLike | Iterable[str]
"""A word list's path, a data frame, or the words themselves in a list."""
PhonotacticsLike: TypeAlias = ModelLike | Source


def learn_phonotactics(
    data: WordsLike, features: FileLike, **settings: Any
) -> learn.LearnPhonotacticsResult:
    """Learn constraints and their weights from words. The result's `model` is ready for use.

    The settings are `selection`, `grams`, `complements`, `tiers`, `projections`, `discover`,
    `tier_grams`, `sigma`, `min_gain`, `term_cost`, `handicap`, `max_constraints`, `save`, `public`
    and `control`.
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

    The other settings are `item`, `rating`, `temperature` and `control`.
    """
    return call(evaluate.evaluate_phonotactics, **fields(model, data, **settings))


def export_phonotactics(
    model: PhonotacticsLike, to: str = "grammar", data: WordsLike | None = None, **settings: Any
) -> export.ExportPhonotacticsResult:
    """The UCLA learner's `grammar`, `projections`, `features`, `classes` or `scores`, or `wugd`."""
    return call(export.export_phonotactics, **fields(model, data, to=to, **settings))


def fields(model: PhonotacticsLike | None, data: Any, **settings: Any) -> dict[str, Any]:
    """A request's fields, from whichever kind of model and of words is given."""
    if model is not None and (ucla := _as_ucla(model)):
        settings["ucla_grammar"] = ucla
    elif isinstance(model, Source):
        settings["model"] = Model.parse(model.text(), model.name)
    elif model is not None:
        settings["model"] = model
    is_file = isinstance(data, str | PathLike | Source | dict | None) or hasattr(data, "columns")
    return settings | ({"data": data} if is_file else {"words": list(data)})


def _as_ucla(model: PhonotacticsLike) -> Source | None:
    """The file, unless it is one of wugd's own."""
    if isinstance(model, Model) or not (isinstance(model, Source) or is_path(model)):
        return None
    source = model if isinstance(model, Source) else Source.open(model)
    is_own = not source.is_workbook and re.search(r"\A\s*\{|(^|[\r\n])\s*wugd *=", source.text())
    return None if is_own else source
