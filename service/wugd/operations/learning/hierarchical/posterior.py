"""Summaries of a posterior's draws, and warnings where they cannot be trusted."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from wugd import _core
from wugd.messages import listing
from wugd.operations.learning.hierarchical.options import Sampling
from wugd.operations.learning.hierarchical.results import Loo, PosteriorParameter, PosteriorSample
from wugd.statistics.mcmc import Draws, diagnostics

_HIGHEST_R_HAT = 1.01
_FEWEST_EFFECTIVE = 400


def summarise(
    draws: Mapping[str, Draws], found: "_core._Draws", asked: Sampling, lines: Sequence[int]
) -> dict[str, Any]:
    """Fields of a fit's result."""
    diverged = np.flatnonzero(found["diverged"]).tolist()
    sample = PosteriorSample(
        parameters={name: _parameter(own, asked) for name, own in draws.items()},
        chains=asked.chains,
        draws=asked.draws,
        divergences=len(diverged),
        diverged=diverged if asked.keep else [],
    )
    high = [lines[trial] if lines else trial + 1 for trial in found["loo"]["high_k"]]
    have_met = all(it.r_hat <= _HIGHEST_R_HAT for it in sample.parameters.values())
    return {
        "errors": "posterior",
        "posterior": sample,
        "loo": Loo.checked({**found["loo"], "high_k": high}),
        "log_likelihood": found["log_likelihood"],
        "objective": found["objective"],
        "iterations": asked.warmup + asked.draws,
        "stopped": "converged" if have_met else "iteration_limit",
        "method": "nuts",
        "warnings": list(_warnings(sample)),
    }


def _parameter(draws: Draws, asked: Sampling) -> PosteriorParameter:
    low, median, high = np.quantile(draws, [0.025, 0.5, 0.975]).tolist()
    return PosteriorParameter(
        mean=float(draws.mean()),
        sd=float(draws.std(ddof=1)),
        median=median,
        low=low,
        high=high,
        **diagnostics(draws.reshape(asked.chains, asked.draws))._asdict(),
        values=draws.tolist() if asked.keep else [],
    )


def _warnings(sample: PosteriorSample) -> Iterator[str]:
    each = sample.parameters.items()
    if apart := [name for name, it in each if it.r_hat > _HIGHEST_R_HAT]:
        yield (
            f"The chains disagree on {listing(apart, most=5)}: R-hat is over {_HIGHEST_R_HAT}. "
            "Raise --warmup and --draws."
        )
    if few := [name for name, it in each if min(it.ess_bulk, it.ess_tail) < _FEWEST_EFFECTIVE]:
        yield (
            f"There are under {_FEWEST_EFFECTIVE} effective draws of {listing(few, most=5)}. "
            "Raise --draws."
        )
    if sample.divergences:
        yield (
            f"{sample.divergences:,} of {sample.chains * sample.draws:,} draws diverged, so part "
            "of the posterior may be missing. Raise --warmup, or lower --sigma or --sd-sigma."
        )
