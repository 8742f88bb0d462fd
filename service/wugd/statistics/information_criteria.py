"""Likelihood, with a penalty for each parameter."""

import math


def criteria(log_likelihood: float, parameters: int, tokens: float) -> dict[str, float]:
    """AIC and BIC, and AICc if there are enough tokens for it."""
    aic, spare = 2 * parameters - 2 * log_likelihood, tokens - parameters - 1
    found = {"aic": aic, "bic": parameters * math.log(tokens) - 2 * log_likelihood}
    if spare > 0:
        found["aicc"] = aic + 2 * parameters * (parameters + 1) / spare
    return found
