"""Whether Markov chains have converged, after Vehtari, Gelman, Simpson, Carpenter and Bürkner
(2021). Draws come as an array of chains × draws."""

import math
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Draws = NDArray[np.float64]


class Diagnostics(NamedTuple):
    r_hat: float
    ess_bulk: float
    ess_tail: float


def diagnostics(draws: Draws) -> Diagnostics:
    """Rank-normalised split R-hat, and the effective sizes for the centre and for the 5% tails."""
    half = draws.shape[1] // 2
    split = np.vstack([draws[:, :half], draws[:, -half:]])
    bulk, folded = _normal_scores(split), _normal_scores(abs(split - np.median(split)))
    tails = (
        _effective_size((split <= it).astype(float)) for it in np.quantile(draws, [0.05, 0.95])
    )
    return Diagnostics(max(_r_hat(bulk), _r_hat(folded)), _effective_size(bulk), min(tails))


@lru_cache(1)
def _scores_by_half_rank(count: int) -> Draws:
    shares = (np.arange(2, 2 * count + 1) / 2 - 3 / 8) / (count + 1 / 4)
    return np.array(list(map(NormalDist().inv_cdf, shares.tolist())))


def _normal_scores(draws: Draws) -> Draws:
    _, places, counts = np.unique(draws, return_inverse=True, return_counts=True)
    # Ties share their mean rank, which may end in a half.
    half_ranks = 2 * np.cumsum(counts) - counts - 1
    return np.asarray(_scores_by_half_rank(draws.size)[half_ranks][places].reshape(draws.shape))


def _variances(chains: Draws) -> tuple[float, float]:
    """Within the chains, and in all."""
    within, length = float(chains.var(axis=1, ddof=1).mean()), chains.shape[1]
    return within, within * (length - 1) / length + float(chains.mean(axis=1).var(ddof=1))


def _r_hat(chains: Draws) -> float:
    within, total = _variances(chains)
    # Chains that never move have not converged, and a result cannot hold infinity.
    return math.sqrt(total / within) if within > 1e-12 * total else 1e6


def _effective_size(chains: Draws) -> float:
    """By Geyer's initial monotone sequence of autocorrelations."""
    (within, total), length = _variances(chains), chains.shape[1]
    if not total:
        return 1.0
    spectrum = abs(np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), 2 * length)) ** 2
    covariances = np.fft.irfft(spectrum.mean(axis=0))[:length] / length
    correlations = 1 - (within - covariances) / total
    correlations[0] = 1
    pairs = correlations[: length // 2 * 2].reshape(-1, 2).sum(axis=1)[: max(length // 2 - 1, 1)]
    end = int(np.argmax(pairs <= 0)) if (pairs <= 0).any() else len(pairs) - 1
    time = 2 * np.minimum.accumulate(pairs[:end]).sum() - 1 + max(correlations[2 * end], 0)
    return float(chains.size / max(time, 1 / math.log10(chains.size)))
