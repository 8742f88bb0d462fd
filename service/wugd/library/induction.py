"""Inducing constraints from errors and from observed contexts."""

from typing import Any

from wugd.library.calls import DataLike, GrammarLike, call
from wugd.library.files import FileLike
from wugd.library.phonotactic_files import fields
from wugd.library.phonotactics import WordsLike
from wugd.operations.induction import alternations, neighbours
from wugd.operations.induction.induced import InductionResult


def induce_from_neighbours(data: WordsLike, features: FileLike, **settings: Any) -> InductionResult:
    """Induce phonotactic constraints from errors (Naradowsky, Pater & Smith 2011).

    The settings are `ratings`, `trials`, `by_frequency`, `closeness`, `memory`, `per_error`,
    `max_constraints`, `initial`, `rate`, `seed`, `save`, `public` and `control`.
    """
    given = fields(None, data, features=features, **settings)
    return call(neighbours.induce_from_neighbours, **given)


def induce_from_templates(data: DataLike, grammar: GrammarLike, **settings: Any) -> InductionResult:
    """On each error, write a random constraint against the wrong winner (Pizzo 2013).

    The settings are `passes`, `rate`, `tries`, `faithfulness`, `tagged`, `tiers`, `on_tier`,
    `width`, `keep`, `seed`, `own_candidates`, `save`, `public` and `control`.
    """
    return call(alternations.induce_from_templates, data=data, grammar=grammar, **settings)


def induce_from_contexts(data: DataLike, grammar: GrammarLike, **settings: Any) -> InductionResult:
    """Construct constraints from observed contexts (Boersma & Pater 2007; Pater 2014).

    The settings are `marks`, `alternating`, `contexts`, `passes`, `rate`, `own_candidates`, `save`,
    `public` and `control`.
    """
    return call(alternations.induce_from_contexts, data=data, grammar=grammar, **settings)
