"""Tests of constraints, comparisons of models, resampling and VARBRUL."""

from collections.abc import Iterable, Sequence
from typing import Any

from wugd.library.calls import DataLike, GrammarLike, ModelLike, PathOrName, call
from wugd.library.maxent import Values
from wugd.operations.inference import bootstrap as _bootstrap
from wugd.operations.inference import compare as _compare
from wugd.operations.inference import cross_validate as _cross_validate
from wugd.operations.inference import monte_carlo as _monte_carlo
from wugd.operations.inference import selection as _selection
from wugd.operations.inference import varbrul as _varbrul


def drop_one(
    data: DataLike, grammar: GrammarLike | None = None, **settings: Any
) -> _selection.DropOneResult:
    """Refit MaxEnt without each constraint, and test what is lost by likelihood ratio.

    This and the other analyses take `fit`'s `sigma`, `mu`, `prior`, `prior_spread`, `fixed`,
    `allow_negative`, `per_input`, `seed`, `own_candidates` and `control`.
    """
    return call(_selection.drop_one, data=data, grammar=grammar, **settings)


def stepwise(
    data: DataLike, grammar: GrammarLike | None = None, **settings: Any
) -> _selection.StepwiseResult:
    """Drop or add one constraint at a time, for as long as an information criterion falls.

    The settings are `criterion`, `direction`, `always`, and those of `drop_one`.
    """
    return call(_selection.stepwise, data=data, grammar=grammar, **settings)


def compare(data: DataLike, models: Iterable[ModelLike], **settings: Any) -> _compare.CompareResult:
    """Compare models of the same data by information criteria, and test those that are nested.

    Each model is a framework to fit, as "noisy-hg" or "maxent without A, B", or a ready model.
    The settings are `grammar`, `trials`, and those of `drop_one`.
    """
    return call(_compare.compare, data=data, models=models, **settings)


def bootstrap(
    data: DataLike, grammar: GrammarLike | None = None, **settings: Any
) -> _bootstrap.BootstrapResult:
    """Refit MaxEnt weights to data drawn with replacement, and give percentile intervals.

    The settings are `unit`, `replicates`, `level`, `keep`, `choices`, `participant`, and those of
    `drop_one`.
    """
    return call(_bootstrap.bootstrap, data=data, grammar=grammar, **settings)


def cross_validate(
    data: DataLike, grammar: GrammarLike | None = None, **settings: Any
) -> _cross_validate.CrossValidateResult:
    """Learn without each fold of tokens, inputs or participants, and score it.

    The settings are `unit`, `folds`, `leave_one_out`, `in_order`, `sigmas`, `predictions`,
    `choices`, `participant`, and those of `drop_one`. For another learner than batch MaxEnt, give
    `rank`'s `algorithm`, or `learn`'s `framework`, `rule` and other settings.
    """
    return call(_cross_validate.cross_validate, data=data, grammar=grammar, **settings)


def monte_carlo(
    data: DataLike, weights: Values | PathOrName | None = None, **settings: Any
) -> _monte_carlo.MonteCarloResult:
    """Simulate an experiment from `weights`, refit, and place its real weights among those.

    The weights may come from `grammar`. The other settings are `temperature`, `replicates`,
    `level`, `keep`, and those of `drop_one` but `per_input`.
    """
    return call(_monte_carlo.monte_carlo, data=data, weights=weights, **settings)


def varbrul(
    data: DataLike, response: str, groups: Sequence[str] = (), **settings: Any
) -> _varbrul.VarbrulResult:
    """Give factor weights, as VARBRUL and Goldvarb do, from a table of coded tokens.

    `response` and `groups` are headings. The settings are `application`, `count`, `select` and
    `control`.
    """
    headings = [groups] if isinstance(groups, str) else groups
    return call(_varbrul.varbrul, data=data, response=response, groups=headings, **settings)
