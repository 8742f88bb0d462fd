"""What an experiment is worth, in independent trials, when its speakers and items differ.

A weight's variance is that of generalised least squares on the harmonies: what the items leave
unknown, however many people answer them, plus the speakers' variance over their number.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from wugd._core import Tableaux
from wugd.models.averaging import Harmonies
from wugd.models.hierarchy import Hierarchy

Numbers = NDArray[np.float64]

# An item's less likely candidates tell next to nothing.
_LIKELIEST = 8
_PAIRS_OF_DRAWS = 100
_FLAT = 1e-10


class DesignEffect:
    def __init__(
        self,
        items: Tableaux,
        weights: Mapping[str, float],
        hierarchy: Hierarchy,
        item_sd: float,
        trials_each: int,
    ) -> None:
        """`item_sd` is that of an intercept, besides any variation in the `hierarchy`."""

        def harmonies(by_participant: bool) -> Harmonies:
            groups = hierarchy.variation.items()
            own = {
                name: it for name, it in groups if (name == hierarchy.participant) == by_participant
            }
            return Harmonies(Hierarchy(variation=own), weights, items, {})

        people, words = harmonies(True), harmonies(False)
        parses = iter(items.columns()["parses_per_output"])
        sizes = [sum(next(parses) for _ in range(size)) for size in items.outputs_per_input]
        width = min(max(sizes), _LIKELIEST)
        rows = np.full((len(sizes), width), -1)
        for own, end, size in zip(rows, np.cumsum(sizes), sizes, strict=True):
            own[:size] = end - size + np.argsort(-people.mean[end - size : end])[:width]
        mean = np.where(rows < 0, -np.inf, people.mean[rows])
        intercepts = np.broadcast_to(np.eye(width) * item_sd / 2**0.5, (len(rows), width, width))
        by_person, by_item = people.loadings[rows], np.dstack([words.loadings[rows], intercepts])

        self._marks, self._trials_each = items.violations[rows], trials_each / len(rows)
        self._item_covariances = by_item @ by_item.transpose(0, 2, 1)
        loadings = np.dstack([by_person, by_item])
        draws = np.random.default_rng(0).standard_normal((_PAIRS_OF_DRAWS, loadings.shape[2]))
        curvatures = (_curvatures(mean + loadings @ z) for z in np.vstack([draws, -draws]))
        self._curvatures = sum(curvatures, np.zeros((width, width))) / (2 * _PAIRS_OF_DRAWS)
        self._weights = np.array(list(weights.values()))
        self._plain = self._information(_curvatures(mean) / len(rows))
        # Each speaker's deviations, as the change of weights that would best imitate them.
        pulls = np.einsum("ick,icd->kd", self._marks, self._curvatures @ by_person)
        changes = np.linalg.pinv(self._information(self._curvatures), _FLAT, hermitian=True) @ pulls
        self._among_people = changes @ changes.T

    def _information(self, curvatures: Numbers) -> Numbers:
        return np.tensordot(self._marks, curvatures @ self._marks, ([0, 1], [0, 1]))

    def trials(self, constraint: int, participants: int) -> float:
        """As many independent trials would expect the same χ² for this constraint."""
        own = self._curvatures * participants * self._trials_each
        items = self._information(_with_added_variance(own, self._item_covariances))
        whole = _with_added_variance(items, self._among_people / participants)
        plain = self._chi_squared(self._plain, constraint)
        return self._chi_squared(whole, constraint) / plain if plain > 0 else 0.0

    def _chi_squared(self, information: Numbers, constraint: int) -> float:
        """The squared distance from the weights to the nearest ones without this constraint."""
        values, vectors = np.linalg.eigh(information)
        # Without a floor, rounding in a flat direction could stand in for the constraint.
        root = (vectors * np.sqrt(values.clip(_FLAT * values.max()))).T
        others = root * (np.arange(len(root)) != constraint)
        if self._weights.min() < 0:
            others = np.hstack([others, -others])
        return float(nnls(others, root @ self._weights)[1] ** 2)


def _with_added_variance(information: Numbers, covariance: Numbers) -> Numbers:
    """What is left of it after noise with this covariance: (information⁻¹ + covariance)⁻¹."""
    identity = np.eye(information.shape[-1])
    return np.asarray(np.linalg.solve(identity + information @ covariance, information), float)


def _curvatures(harmonies: Numbers) -> Numbers:
    """For each item, diag p − ppᵀ."""
    odds = np.exp(harmonies - harmonies.max(axis=1, keepdims=True))
    p = odds / odds.sum(axis=1, keepdims=True)
    return np.asarray(p[:, :, None] * (np.eye(p.shape[1]) - p[:, None, :]))
