"""A hierarchical model's predictions: with the deviations of the levels that it knows, and
averaged over those of any others."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from wugd import _core
from wugd._core import Control, Predictions, Tableaux
from wugd.errors import InvalidInput, TooLarge
from wugd.messages import Names, listing
from wugd.models.hierarchy import INTERCEPT, Deviation, Hierarchy, Variation
from wugd.models.kinds import kinds_by
from wugd.models.model import Given

Numbers = NDArray[np.float64]
_MAX_NUMBERS = 50_000_000


class Harmonies:
    """Each parse's harmony is `mean` + `loadings` × z, for a standard normal z."""

    def __init__(
        self,
        hierarchy: Hierarchy,
        weights: Mapping[str, float],
        tableaux: Tableaux,
        given: Given,
        temperature: float = 1,
    ) -> None:
        """The `temperature` of the fit divides the weights, and not the intercepts."""
        if tableaux.candidate_count * len(weights) > _MAX_NUMBERS:
            raise TooLarge("there are too many candidates to average over; send fewer inputs")
        self._hierarchy, self._weights, self._tableaux = hierarchy, weights, tableaux
        self._given, self._names = _checked(given, hierarchy), Names.of(tableaux)
        self._marks, self._temperature = tableaux.violations / temperature, temperature
        has_parses = tableaux.candidate_count > len(tableaux.outputs)
        sizes = tableaux.columns()["parses_per_output"] if has_parses else 1
        self._outputs = np.repeat(np.arange(len(tableaux.outputs)), sizes)
        self._owners = np.repeat(np.arange(len(tableaux)), tableaux.outputs_per_input).tolist()
        self.mean: Numbers = -self._marks @ np.array(list(weights.values()))
        loadings = [np.zeros((len(self.mean), 0))]
        for effect in hierarchy.effects:
            values, reference = self._values(effect.covariate), effect.reference
            if isinstance(reference, str):
                units = [float(value == effect.level) for value in values]
            else:
                units = [0.0 if value is None else float(value) - reference for value in values]
            self.mean += (
                effect.change * np.array(units)[self._outputs] * self._of(effect.constraint)
            )
        for group, variation in hierarchy.variation.items():
            known = hierarchy.deviations.get(group, {})
            levels = [None if it is None else known.get(str(it)) for it in self._values(group)]
            loadings.append(self._add(variation, levels))
        self.loadings = np.hstack(loadings)

    def _of(self, constraint: str) -> Numbers:
        """What a unit of its weight adds to harmony."""
        return -self._marks[:, self._names.position(constraint, "the model")]

    def _values(self, column: str) -> Sequence[float | str | None]:
        """By output."""
        if column in self._given:
            return [self._given[column]] * len(self._owners)
        if column == "output":
            return self._tableaux.outputs
        own = list(map(self._hierarchy.by_input.get(column, {}).get, self._tableaux.inputs))
        return [own[tableau] for tableau in self._owners]

    def _add(self, variation: Variation, levels: list[Deviation | None]) -> Numbers:
        """Adds the known levels' deviations to the mean, and gives the others' loadings."""
        terms, apart = {}, np.zeros((len(self.mean), 0))
        for name, sd in variation.sd.items():
            typical = self._weights[self._names.full[self._names.position(name, "the model")]]
            shifts = [it.weights.get(name, typical) - typical if it else 0.0 for it in levels]
            self.mean += np.array(shifts)[self._outputs] * self._of(name)
            terms[name] = sd * self._of(name)
        if (spread := variation.intercept_sd) is not None and variation.kind_rule is None:
            self.mean += np.array([(it and it.intercept) or 0.0 for it in levels])[self._outputs]
            terms[INTERCEPT] = np.full(len(self.mean), spread)
        elif spread is not None and variation.kind_rule:
            by_tableau = list(kinds_by(variation.kind_rule, self._tableaux))
            kinds = list(chain.from_iterable(by_tableau))
            pairs = zip(levels, kinds, strict=True)
            shifts = [it.intercepts.get(kind, 0.0) if it else 0.0 for it, kind in pairs]
            self.mean += np.array(shifts)[self._outputs]
            places = np.array([k for own in by_tableau for k in range(len(own))], int)
            if places.max(initial=0) > 1:
                if len(self.mean) * places.max() > _MAX_NUMBERS:
                    raise TooLarge("an input has too many candidates for a random intercept")
                apart = np.equal.outer(places[self._outputs], range(places.max() + 1))
                apart = apart * spread / math.sqrt(2)
            else:
                is_first = np.isin(kinds, variation.kinds[:1]) | np.isin(
                    kinds, variation.kinds, invert=True
                ) & (places == 0)
                terms[INTERCEPT] = spread * is_first[self._outputs]
        correlations, names = np.eye(len(terms)), list(terms)
        for it in variation.correlations:
            if it.first in terms and it.second in terms:
                a, b = names.index(it.first), names.index(it.second)
                correlations[a, b] = correlations[b, a] = it.value
        values, vectors = np.linalg.eigh(correlations)
        root = vectors * np.sqrt(values.clip(0))
        together = np.array(list(terms.values())).reshape(len(terms), len(self.mean)).T @ root
        is_new = np.array([it is None for it in levels], bool)[self._outputs]
        return np.asarray(np.hstack([together, apart]) * is_new[:, None])

    def probabilities(self, temperature: float, control: Control | None) -> Predictions:
        scale = self._temperature / temperature
        mean, loadings = self.mean * scale, self.loadings.ravel() * scale
        return _core.averaged_predictions(self._tableaux, mean, loadings, control)

    def mean_ratings(self, temperature: float) -> Numbers:
        scale, points = np.array(self._hierarchy.scale), np.linspace(-6, 6, 61)
        shares = np.exp(-(points**2) / 2) / np.exp(-(points**2) / 2).sum()
        spreads = np.linalg.norm(self.loadings, axis=1)
        harmonies = (
            (self.mean[:, None] + spreads[:, None] * points) * self._temperature / temperature
        )
        means = np.full(len(self.mean), scale[0])
        for threshold, step in zip(self._hierarchy.thresholds, np.diff(scale), strict=True):
            means += step * (1 + np.tanh((harmonies - threshold) / 2)) @ shares / 2
        return means


def _checked(given: Given, hierarchy: Hierarchy) -> Given:
    """With the model's own spelling of each column and level."""
    columns: dict[str, list[str] | None] = {
        group: list(hierarchy.deviations.get(group, {})) for group in hierarchy.variation
    }
    for effect in hierarchy.effects:
        if isinstance(effect.reference, str) and effect.level is not None:
            columns[effect.covariate] = [
                *(columns.get(effect.covariate) or [effect.reference]),
                effect.level,
            ]
        else:
            columns[effect.covariate] = None
    spelled, found = {it.casefold(): it for it in columns}, dict[str, float | str]()
    if hierarchy.participant:
        spelled["participant"] = hierarchy.participant
    for name, value in given.items():
        if (column := spelled.get(name.casefold())) is None:
            if name == "participant":
                continue
            known = f"it knows {listing(list(columns))}" if columns else "it knows none"
            raise InvalidInput(f"given: the model has no column '{name:.60}'; {known}")
        text = value if isinstance(value, str) else f"{value:.15g}"
        if (levels := columns[column]) is None:
            if (number := _core.cell_number(text)) is None:
                raise InvalidInput(f"given: {column} is a number, not '{text:.60}'")
            found[column] = number
            continue
        alike = (
            [text] if text in levels else [it for it in levels if it.casefold() == text.casefold()]
        )
        if not alike and column not in hierarchy.variation:
            known = listing(list(dict.fromkeys(levels)))
            raise InvalidInput(f"given: {column} has no level '{text:.60}'; it has {known}")
        found[column] = alike[0] if len(set(alike)) == 1 else text
    return found
