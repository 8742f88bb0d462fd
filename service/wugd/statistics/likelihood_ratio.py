"""Likelihood-ratio tests, also where weights cannot go below the 0 that is tested."""

import math
from collections.abc import Sequence

from wugd.messages import Message

_DRAWS = 20_000
_MAX_SIMULATED = 30


class LikelihoodRatio(Message):
    chi_squared: float
    degrees_of_freedom: int
    p: float
    """From the χ² distribution, with no correction."""
    boundary_p: float | None = None
    """Where weights cannot be negative, the right one. For one weight it is half of `p`."""


def likelihood_ratio(
    fuller: float, simpler: float, freedom: int, mixture: Sequence[float] | None
) -> LikelihoodRatio:
    """From log likelihoods. At a boundary, `mixture` has the share of each χ², from χ²₀ on."""
    gain = fuller - simpler
    statistic = 2 * gain if gain > 1e-9 + 1e-13 * abs(fuller) else 0.0
    test = LikelihoodRatio(
        chi_squared=statistic, degrees_of_freedom=freedom, p=_tail(freedom, statistic)
    )
    if mixture is not None:
        tails = (share * _tail(n, statistic) for n, share in enumerate(mixture) if n)
        test.boundary_p = sum(tails) if statistic else 1.0
    return test


def _tail(freedom: int, statistic: float) -> float:
    """P(χ² ≥ statistic). The usual test, of one weight, need not wait for SciPy to load."""
    if freedom == 1:
        return math.erfc(math.sqrt(statistic / 2))
    from scipy.special import chdtrc

    return float(chdtrc(freedom, statistic))


def boundary_mixture(covariances: Sequence[Sequence[float]]) -> list[float]:
    """The chances that 0, 1, … of some weights come out above 0 when all truly are 0.

    The statistic is then χ² with that many degrees of freedom (Self & Liang 1987). For very many
    weights this gives Kodde & Palm's (1986) bound, which errs towards a large p.
    """
    count = len(covariances)
    if count == 1 or count > _MAX_SIMULATED:
        return [0.0] * (count - 1) + [0.5, 0.5]
    import numpy as np

    errors = np.sqrt(np.diag(covariances))
    correlations = np.array(covariances) / errors / errors[:, None]
    if count == 2:
        neither = float(np.arccos(np.clip(correlations[0, 1], -1, 1)) / (2 * np.pi))
        return [neither, 0.5, 0.5 - neither]
    from scipy.optimize import nnls

    whitening = np.linalg.inv(np.linalg.cholesky(correlations))
    draws = np.random.default_rng(0).standard_normal((_DRAWS, count))
    positive = [np.count_nonzero(nnls(whitening, draw)[0]) for draw in draws]
    return [float(n / _DRAWS) for n in np.bincount(positive, minlength=count + 1)]
