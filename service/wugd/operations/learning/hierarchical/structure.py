"""From options and trials to the terms of a model, with the default where none is given."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from wugd import _core
from wugd.errors import InvalidInput, at
from wugd.formats.headings import fold
from wugd.messages import Names, listing
from wugd.models.hierarchy import KindRule
from wugd.models.kinds import kinds_by, shared_rule
from wugd.operations.inputs.candidates import Indices, numbered
from wugd.operations.learning.hierarchical.covariates import Covariate, covariates_in, steps_of
from wugd.operations.learning.hierarchical.options import NO_PENALTY, Structure
from wugd.operations.learning.hierarchical.trials import IMPLICIT, Trials

SD_SIGMA = 2.0
MOST_SLOPES = 20
"""With more constraints, the default has pooled weights and clustered errors."""
# With more candidates than this, the default gives items slopes, which are then fewer terms.
_MOST_KINDS = 8
# Past these, the default would take minutes or gigabytes.
_MOST_NUMBERS = 10_000_000
_MOST_CROSSED = 2500


@dataclass
class Group:
    name: str
    levels: list[str]
    places: Indices
    """Each trial's level."""
    slopes: list[int] = field(default_factory=list)
    has_intercept: bool = False
    is_correlated: bool = False
    kind_rule: KindRule | None = None
    kinds: list[list[str]] = field(default_factory=list)
    """One list for all the levels, or one for each."""
    kind_places: Indices | None = None
    """Each output's kind."""

    @property
    def intercept_count(self) -> int:
        """The numbers that the engine gives for a level's intercept."""
        most = max(map(len, self.kinds), default=0)
        return most if most > 2 else int(self.has_intercept)


class Plan:
    """A model's terms. It has none if the fit is plain, though its errors may be clustered."""

    def __init__(
        self,
        asked: Structure,
        trials: Trials,
        settings: "_core._FitSettings",
        is_bayesian: bool = False,
    ) -> None:
        self.trials, self.names, self.is_bayesian = trials, Names.of(trials.tableaux), is_bayesian
        self.notes, self.groups = list(trials.notes), dict[str, Group]()
        self.scale, steps = steps_of(trials.ratings, self.notes) if trials.ratings else ([], None)
        covariates = self._covariates(asked)
        values = [it.values for own in covariates.values() for it in own]
        outputs = trials.outputs.astype(np.uint32)
        self.core = _core.Trials(trials.tableaux, outputs, trials.counts, steps, values)
        self.typical_marks = self.core.typical_marks()
        if self.scale:
            # What all the rated forms share only shifts the thresholds.
            differ = np.ptp(trials.tableaux.violations[np.unique(trials.outputs)], axis=0) > 0
            self.typical_marks = (differ * self.typical_marks).tolist()
        self._deciding = [k for k, marks in enumerate(self.typical_marks) if marks]
        self._free = [k for k in self._deciding if settings["fixed"][k] is None]
        self.effects = self._effects(asked, covariates)
        self.is_clustered = False
        self.structure = Structure(**{it: getattr(asked, it) for it in Structure.model_fields})
        is_whole = not (settings["per_input"] or (trials.counts % 1).any())
        if not (asked.has_random_effects or asked.independent) and trials.has_participants:
            if is_whole:
                self._choose_default()
            else:
                self.notes.append(
                    "Responses were treated as independent, since the counts are not whole."
                )
        self._add_groups()
        if self.groups and not is_whole:
            raise InvalidInput(
                "random effects need whole counts of responses, so neither fractions nor per_input"
            )
        if is_bayesian and self.groups and self.structure.sd_sigma is None:
            self.structure.sd_sigma = SD_SIGMA
        if is_bayesian and self.structure.sd_sigma == NO_PENALTY:
            raise InvalidInput("sd_sigma: a Bayesian fit needs a prior on the standard deviations")
        if settings["per_input"] and self.has_terms:
            raise InvalidInput("per_input: it does not go with covariates, ratings or bayes")

    @property
    def has_terms(self) -> bool:
        return bool(self.groups) or self.needs_engine

    @property
    def needs_engine(self) -> bool:
        """Whether a plain fit would not do, even without random effects."""
        return bool(self.effects or self.scale) or self.is_bayesian

    def terms(self, effect_sigma: float | None) -> "_core._Terms":
        sd_sigma = self.structure.sd_sigma
        return {
            "groupings": [
                {
                    "levels": it.places.astype(np.uint32),
                    "slopes": it.slopes,
                    "kinds": None if it.kind_places is None else it.kind_places.astype(np.uint32),
                    "correlated": it.is_correlated,
                }
                for it in self.groups.values()
            ],
            "effects": [
                {"constraint": k, "covariate": place, "sigma": effect_sigma}
                for k, place, _ in self.effects
            ],
            "sd_sigma": None if sd_sigma == NO_PENALTY else sd_sigma,
        }

    def _idle(self, settings: "_core._FitSettings") -> list[int]:
        """The weights that neither the data nor the settings say anything about."""
        given = zip(self.typical_marks, settings["fixed"], settings["sigma"], strict=True)
        return [k for k, own in enumerate(given) if own == (0, None, None)]

    def after(self, pooled: "_core._Fit", settings: "_core._FitSettings") -> "_core._FitSettings":
        """The settings that go on from the pooled fit."""
        start, fixed = list(settings["start"]), list(settings["fixed"])
        for k, weight in enumerate(pooled["weights"]):
            start[k] = weight if start[k] is None else start[k]
        for k in self._idle(settings):
            fixed[k] = pooled["weights"][k]
        return settings | {"start": start, "fixed": fixed}

    def pooled(self, settings: "_core._FitSettings", control: _core.Control | None) -> "_core._Fit":
        """The plain fit, which gives a start and finds separation. Ratings have none."""
        idle = self._idle(settings)
        if self.scale:
            settings = settings | {"fixed": [0.0] * len(self.names.full)}
        with at(self.trials.name):
            found = _core.fit(
                self.trials.tableaux, settings | {"method": None, "max_iterations": 1000}, control
            )
        if self.scale:
            found["findings"] = [("rated_alike", idle)] if idle else []
        return found

    def _covariates(self, asked: Structure) -> dict[str, list[Covariate]]:
        parts = (text.partition("=") for text in asked.reference)
        references = {fold(column): value.strip() for column, _, value in parts}
        names = {fold(term.column): term.column for term in asked.covariates}
        if strays := [key for key, value in references.items() if key not in names or not value]:
            raise InvalidInput(
                f"reference: '{strays[0]:.60}' needs a value, and must be a covariate too"
            )
        return {
            key: list(covariates_in(self.trials.column(name), references.get(key), self.trials))
            for key, name in names.items()
        }

    def _effects(
        self, asked: Structure, covariates: dict[str, list[Covariate]]
    ) -> list[tuple[int, int, Covariate]]:
        """Each with its constraint, and its covariate's place among them all."""
        every = [(key, it) for key, own in covariates.items() for it in own]
        pairs = dict.fromkeys(
            (k, place)
            for term in asked.covariates
            for k in self._constraints(term.constraints, "covariate")
            for place, (key, _) in enumerate(every)
            if key == fold(term.column)
        )
        return [(k, place, every[place][1]) for k, place in pairs]

    def _constraints(self, text: str, option: str) -> list[int]:
        named = self.names.listed(text, option) if text.strip() else self._free
        if idle := [self.names.full[k] for k in named if k not in self._deciding]:
            raise InvalidInput(
                f"{option}: the marks of {listing(idle)} make no difference in any trial, so the "
                "weight cannot vary; leave it out"
            )
        if not named:
            raise InvalidInput(f"{option}: no weight is fitted, so name those that should vary")
        return named

    def _choose_default(self) -> None:
        tableaux, structure = self.trials.tableaux, self.structure
        if not self.needs_engine and (reason := self._reason_to_pool()):
            self.is_clustered, self.structure = True, Structure()
            self.notes.append(
                f"Because {reason}, the weights are pooled over participants. Their errors are "
                "clustered by participant and by item. --independent gives the plain errors."
            )
            return
        structure.slope = ["participant"] * bool(self._free)
        # People use a scale differently, and each form that they rate is an item.
        structure.intercept = ["participant"] * bool(self.scale)
        has_forms = self.scale and len(set(self.trials.outputs)) > len(set(self.trials.owners))
        item = "output" if has_forms else "item"
        responses = np.bincount(numbered(self.trials.column(item).cells)[1], self.trials.counts)
        if len(responses) > 1 and 2 * np.count_nonzero(responses > 1) > len(responses):
            is_narrow = self.scale or max(tableaux.outputs_per_input) <= _MOST_KINDS
            if is_narrow and (self.scale or self._is_one_input(item) or shared_rule(tableaux)):
                structure.intercept.append(item)
            elif self._free:
                structure.slope.append(item)
        if structure.has_random_effects:
            structure.sd_sigma = structure.sd_sigma or SD_SIGMA
            self.notes.append(
                f"The table has participants, so the model is {structure.as_options()}. With "
                "--independent, all responses count as independent."
            )

    def _reason_to_pool(self) -> str | None:
        if self.trials.tableaux.candidate_count > len(self.trials.tableaux.outputs):
            return "there is hidden structure"
        if len(self._free) > MOST_SLOPES:
            return f"there are over {MOST_SLOPES} constraints"
        sizes, width = np.array(self.trials.tableaux.outputs_per_input), len(self._free)
        people, items = (Counter(self.trials.column(it).cells) for it in ("participant", "item"))
        each = sizes.max() - 1 if sizes.max() <= _MOST_KINDS else width
        crossed = min(len(people) * width, len(items) * each)
        has_items = 2 * sum(count > 1 for count in items.values()) > len(items)
        numbers = (sizes[self.trials.owners] - 1).sum() * (width + each)
        is_large = numbers > _MOST_NUMBERS or (has_items and crossed > _MOST_CROSSED)
        return "the model would be very large" if is_large else None

    def _is_one_input(self, column: str) -> bool:
        """Whether each of its levels has just one."""
        cells = self.trials.column(column).cells
        return len(set(zip(cells, self.inputs, strict=True))) == len(set(cells))

    @property
    def inputs(self) -> list[str]:
        """Each trial's."""
        return list(map(self.trials.tableaux.inputs.__getitem__, self.trials.owners.tolist()))

    def _add_groups(self) -> None:
        for term in self.structure.slopes:
            group = self._group(term.column, "slope")
            group.slopes = sorted({*group.slopes, *self._constraints(term.constraints, "slope")})
        for column in self.structure.intercept:
            with at(f"intercept: {column:.60}"):
                self._add_intercept(self._group(column, "intercept"))
        for column in self.structure.correlated:
            group = self.groups.get(fold(column), Group(column, [], self.trials.outputs))
            if len(group.slopes) + (group.intercept_count == 1) < 2:
                raise InvalidInput(
                    f"correlated: '{column:.60}' needs two slopes, or a slope and an intercept "
                    "between two candidates"
                )
            group.is_correlated = True

    def _group(self, column: str, option: str) -> Group:
        if (key := fold(column)) not in self.groups:
            heading, cells = self.trials.column(column)
            levels, places = numbered(cells)
            if len(levels) < 2:
                raise InvalidInput(f"{option}: {heading} is '{levels[0]:.60}' in every row")
            self.groups[key] = Group(
                key if key in ("participant", *IMPLICIT) else heading, levels, places
            )
        return self.groups[key]

    def _add_intercept(self, group: Group) -> None:
        tableaux, group.has_intercept = self.trials.tableaux, True
        if self.scale:
            group.kind_places = np.zeros(len(tableaux.outputs), np.intp)
            return
        is_own, rule = self._is_one_input(group.name), shared_rule(tableaux)
        if rule and not (is_own and rule == "position"):
            kinds, group.kind_places = numbered(list(chain.from_iterable(kinds_by(rule, tableaux))))
            group.kind_rule, group.kinds = rule, [kinds]
            if rule == "position":
                self.notes.append(
                    f"The intercept by {group.name} favours each input's first candidate, such as "
                    f"'{tableaux.outputs[0]:.60}', or its second."
                )
            return
        if not is_own:
            raise InvalidInput(
                "it needs kinds of candidate that the inputs share, such as allomorphs, and these "
                f"have none; try --slope {group.name}"
            )
        # An input's outputs keep their numbers, whichever of them a trial offered.
        numbers, places = dict[str, dict[str, int]](), list[int]()
        for word, forms in zip(tableaux.inputs, kinds_by("output", tableaux), strict=True):
            own = numbers.setdefault(word, {})
            places += [own.setdefault(form, len(own)) for form in forms]
        input_of = dict(zip(group.places.tolist(), self.inputs, strict=True))
        group.kind_rule, group.kind_places = "output", np.array(places)
        group.kinds = [list(numbers[input_of[place]]) for place in range(len(group.levels))]
