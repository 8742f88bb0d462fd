"""Setting a grammar against an experiment, and searching a lexicon for what it has missed."""

from collections.abc import Mapping, Sequence
from typing import Any

from wugd.library.calls import DataLike, GrammarLike, ModelLike, call
from wugd.operations.experiments import scale as _scale
from wugd.operations.experiments import score as _score
from wugd.operations.induction import environments as _environments


def score(model: ModelLike, data: DataLike, **settings: Any) -> _score.ScoreResult:
    """Correlate a model's probabilities with wug choices or ratings.

    `item`, `choice`, `rating`, `versus`, `rated` and `group` name columns. The other settings are
    `where`, `target`, `rating_scale`, `temperature`, `per_input` and `control`.
    """
    return call(_score.score, model=model, data=data, **settings)


def scale(
    model: ModelLike,
    data: DataLike,
    multipliers: Mapping[str, Sequence[str]] | None = None,
    **settings: Any,
) -> _scale.ScaleResult:
    """Fit a temperature, and a multiplier for each named group of constraints, to responses.

    `item`, `choice`, `rating`, `versus` and `rated` name columns. The other settings are `by`,
    `keep_temperature`, `where`, `target`, `per_input`, `save`, `public` and `control`.
    """
    return call(_scale.scale, model=model, data=data, multipliers=multipliers, **settings)


def environments(
    data: DataLike, grammar: GrammarLike, *, frames: str | Sequence[str] = (), **settings: Any
) -> _environments.EnvironmentsResult:
    """Rank the contexts that would add most to a grammar's account of a word list.

    The other settings are `features`, `tier`, `max_features`, `permutations`, `seed`, `top`,
    `steps`, `alpha`, `sigma`, `own_candidates` and `control`.
    """
    frames = [frames] if isinstance(frames, str) else frames
    return call(_environments.environments, data=data, grammar=grammar, frames=frames, **settings)
