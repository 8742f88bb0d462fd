"""The fastest fits that we know how to write with other tools. Each starts from a sparse matrix.

Each gives the objective and the standard errors. All but the last let weights be negative, since
bounds would slow them.
"""

from collections.abc import Callable

import numba
import numpy as np
from glum import GeneralizedLinearRegressor
from scipy import optimize, special

from benchmarks.shapes import GENERAL, Shape

Fitted = tuple[float, np.ndarray | None]
_SMALL_STEP = 1e-5


def _binary_loss(odds: np.ndarray, first: np.ndarray, tokens: np.ndarray) -> float:
    softplus = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))
    return float(tokens @ softplus - first @ odds)


def with_glum(shape: Shape, sigma: float) -> Fitted:
    """Two candidates, as logistic regression."""
    design = (shape.marks[1::2] - shape.marks[::2]).toarray()
    first, tokens = shape.frequencies[::2], shape.frequencies[::2] + shape.frequencies[1::2]
    model = GeneralizedLinearRegressor(
        family="binomial", alpha=sigma**-2 / tokens.sum(), fit_intercept=False, gradient_tol=1e-7
    )
    weights = model.fit(design, first / tokens, sample_weight=tokens).coef_
    odds = design @ weights
    share = special.expit(odds)
    hessian = design.T * (tokens * share * (1 - share)) @ design + np.eye(len(weights)) / sigma**2
    objective = _binary_loss(odds, first, tokens) + weights @ weights / sigma**2 / 2
    return objective, np.sqrt(np.diag(np.linalg.inv(hessian)))


def _newton(
    weights: np.ndarray,
    objective: Callable[[np.ndarray], float],
    step_at: Callable[[np.ndarray], np.ndarray],
) -> float:
    value = objective(weights)
    while np.abs(step := step_at(weights)).max() > _SMALL_STEP:
        while (tried := objective(weights + step)) > value + 1e-12 * value:
            step /= 2
        weights, value = weights + step, tried
    return value


def with_block_newton(shape: Shape, sigma: float) -> Fitted:
    """An indexed lexicon in NumPy, with the diagonal block eliminated."""
    general, precision = shape.marks[:, :GENERAL].toarray(), sigma**-2
    design = general[1::2] - general[::2]
    first, tokens = shape.frequencies[::2], shape.frequencies[::2] + shape.frequencies[1::2]
    latest: list[np.ndarray] = []

    def objective(weights: np.ndarray) -> float:
        odds = design @ weights[:GENERAL] + weights[GENERAL:]
        latest[:] = [odds]
        return _binary_loss(odds, first, tokens) + precision * weights @ weights / 2

    def step_at(weights: np.ndarray) -> np.ndarray:
        share = special.expit(latest[0])
        misses, variances = tokens * share - first, tokens * share * (1 - share)
        diagonal, slopes = variances + precision, misses + precision * weights[GENERAL:]
        follows = variances / diagonal
        complement = design.T * (follows * precision) @ design + precision * np.eye(GENERAL)
        pull = (misses - follows * slopes) @ design + precision * weights[:GENERAL]
        shared = -np.linalg.solve(complement, pull)
        latest[1:] = complement, diagonal, follows
        return np.r_[shared, -slopes / diagonal - follows * (design @ shared)]

    value = _newton(np.zeros(shape.marks.shape[1]), objective, step_at)
    _, complement, diagonal, follows = latest
    inverse = np.linalg.inv(complement)
    own = 1 / diagonal + follows**2 * np.einsum("ij,ij->i", design @ inverse, design)
    return value, np.sqrt(np.r_[np.diag(inverse), own])


@numba.njit(fastmath=True)
def _pass(rows, columns, counts, sizes, frequencies, weights, gradient, hessian):
    """−log likelihood. It adds to the gradient and the Hessian's lower half, unless empty."""
    loss, start, odds, means = 0.0, 0, np.empty(sizes.max()), np.zeros(len(hessian))
    for size in sizes:
        tokens, total = 0.0, 0.0
        for i in range(size):
            harmony = 0.0
            for at in range(rows[start + i], rows[start + i + 1]):
                harmony -= counts[at] * weights[columns[at]]
            odds[i] = harmony
            loss -= frequencies[start + i] * harmony
            tokens += frequencies[start + i]
        top = odds[:size].max()
        for i in range(size):
            odds[i] = np.exp(odds[i] - top)
            total += odds[i]
        loss += tokens * (top + np.log(total))
        for i in range(size if len(gradient) else 0):
            expected, first = tokens * odds[i] / total, rows[start + i]
            miss = frequencies[start + i] - expected
            for at in range(first, rows[start + i + 1]):
                k = columns[at]
                gradient[k] += miss * counts[at]
                if len(hessian):
                    means[k] += expected * counts[at]
                    for other in range(first, at + 1):
                        hessian[k, columns[other]] += expected * counts[at] * counts[other]
        for k in range(len(hessian)):
            mean = means[k] / tokens
            if mean:
                for j in range(k + 1):
                    hessian[k, j] -= mean * means[j]
        means[:] = 0
        start += size
    return loss


def _passes(shape: Shape, sigma: float) -> Callable[..., float]:
    marks = shape.marks
    arrays = marks.indptr.astype(np.uint32), marks.indices.astype(np.uint32), marks.data
    nothing, no_matrix = np.zeros(0), np.zeros((0, 0))

    def run(
        weights: np.ndarray, gradient: np.ndarray = nothing, hessian: np.ndarray = no_matrix
    ) -> float:
        loss = _pass(*arrays, shape.sizes, shape.frequencies, weights, gradient, hessian)
        return float(loss + weights @ weights / sigma**2 / 2)

    return run


def with_numba_newton(shape: Shape, sigma: float) -> Fitted:
    run, width = _passes(shape, sigma), shape.marks.shape[1]
    hessian = np.empty((width, width))

    def step_at(weights: np.ndarray) -> np.ndarray:
        gradient, hessian[:] = weights / sigma**2, np.eye(width) / sigma**2
        run(weights, gradient, hessian)
        hessian[:] += np.tril(hessian, -1).T
        return -np.linalg.solve(hessian, gradient)

    return _newton(np.zeros(width), run, step_at), np.sqrt(np.diag(np.linalg.inv(hessian)))


def with_numba_lbfgs(shape: Shape, sigma: float) -> Fitted:
    """Weights stay at or above 0, and are scaled by their observed violations."""
    run, scales = _passes(shape, sigma), (shape.frequencies @ shape.marks + 1) ** -0.5

    def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * scales
        gradient = weights / sigma**2
        return run(weights, gradient), gradient * scales

    found = optimize.minimize(
        objective,
        np.zeros(len(scales)),
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(0),
        options={"ftol": 1e-11},
    )
    return found.fun, None
