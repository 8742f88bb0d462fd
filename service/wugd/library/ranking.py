"""Ranking, online learning, typology, and the standing of candidates."""

from collections.abc import Mapping, Sequence
from typing import Any

from wugd.frameworks import FrameworkName
from wugd.library.calls import DataLike, call
from wugd.library.maxent import Values
from wugd.operations.learning import learn as _learn
from wugd.operations.learning import rank as _rank
from wugd.operations.typology import candidates as _candidates
from wugd.operations.typology import typology as _typology


def rank(data: DataLike, algorithm: _rank.Algorithm = "rcd", **settings: Any) -> _rank.RankResult:
    """Find a ranking, or HG weights, that gives the observed winners, or show why none does.

    The other settings are `grammar`, `a_priori`, `classes`, `specificity`, `most_frequent`,
    `error_rate`, `seed`, `diagram`, `predictions`, `save`, `public` and `control`.
    """
    return call(_rank.rank, data=data, algorithm=algorithm, **settings)


def learn(
    data: DataLike,
    framework: FrameworkName | None = None,
    rule: _learn.Rule | None = None,
    *,
    trials: int | None = None,
    seed: int | None = None,
    **settings: Any,
) -> _learn.LearnResult:
    """Learn weights or ranking values from one datum at a time, as the GLA does.

    The other settings are the fields of `LearnRequest`, such as `grammar`,
    `plasticity`, `noise`, `initial`, `a_priori`, `runs`, `checkpoints` and `save`, and `control`.
    """
    chosen = {"framework": framework, "rule": rule, "trials": trials, "seed": seed}
    return call(_learn.learn, data=data, **chosen, **settings)


def typology(
    data: DataLike, framework: _typology.Theory = "ot", **settings: Any
) -> _typology.TypologyResult:
    """Find every language that some ranking, or some positive weights, can give.

    The other settings are `grammar`, `a_priori`, `merge_ties`, `max_languages` and `control`.
    """
    return call(_typology.typology, data=data, framework=framework, **settings)


def bounding(data: DataLike, **settings: Any) -> list[_candidates.Standing]:
    """Say which candidates are harmonically bounded, and by which rivals."""
    return call(_candidates.bounding, data=data, **settings).candidates


def acceptability(
    data: DataLike, weights: Values | None = None, **settings: Any
) -> list[_candidates.Score]:
    """Give Boersma's pairwise acceptability. The settings are those of `evaluate`."""
    return call(_candidates.acceptability, data=data, weights=weights, **settings).candidates


def bands(
    data: DataLike, cores: Mapping[str, Sequence[float]], **settings: Any
) -> list[_candidates.Judgment]:
    """Grade each output by Hayes's strictness bands, from each constraint's (low, high) core.

    The other settings are `inner_fringe`, `outer_fringe`, `grammar` and `control`.
    """
    return call(_candidates.bands, data=data, cores=cores, **settings).candidates
