"""Four small models of where constraints come from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wugd.formats import Source
from wugd.library.calls import call
from wugd.library.files import FileLike
from wugd.library.phonotactic_files import fields, is_file
from wugd.library.phonotactics import WordsLike
from wugd.operations.induction import confusion, evolution, grounding, network


def induce_from_confusion(
    data: FileLike | Sequence[Mapping[str, Any]], **settings: Any
) -> confusion.InduceFromConfusionResult:
    """Ban the sounds that a listener cannot hear well in a context (Flack 2007).

    `data` is a table of sounds, or its rows by heading. The settings are `tokens`, `noise`,
    `memory`, `threshold`, `alpha`, `runs`, `seed` and `control`.
    """
    if isinstance(data, list | tuple):
        headings = list({heading: 0 for row in data for heading in row})
        data = _table("sounds", headings, ([row.get(it, "") for it in headings] for row in data))
    return call(confusion.induce_from_confusion, data=data, **settings)


def ground_constraints(
    data: FileLike | Mapping[tuple[str, ...], float], **settings: Any
) -> grounding.GroundConstraintsResult:
    """Judge every constraint against a map of phonetic difficulty (Hayes 1999).

    `data` is a table, or each difficulty by its values, such as a context, a place and a voicing.
    """
    if isinstance(data, Mapping):
        headings = [*["value"] * len(next(iter(data), ())), "difficulty"]
        data = _table("difficulty", headings, ([*values, it] for values, it in data.items()))
    return call(grounding.ground_constraints, data=data, **settings)


def evolve_constraints(
    legal: WordsLike, illegal: WordsLike, **settings: Any
) -> evolution.EvolveConstraintsResult:
    """Breed constraints, which are parts of forms, until they sort the forms (Moreton 2010).

    The settings are `population`, `mutation`, `trials`, `runs`, `seed` and `control`.
    """
    lists = {"legal": _listed("legal", legal), "illegal": _listed("illegal", illegal)}
    return call(evolution.evolve_constraints, **lists, **settings)


def train_network(
    data: WordsLike, features: FileLike, tests: WordsLike | None = None, **settings: Any
) -> network.TrainNetworkResult:
    """Train a network on roots of one length, and score others (Alderete, Tupper & Frisch 2013).

    The settings are `hidden`, `steps`, `rate`, `spread`, `seed` and `control`.
    """
    given = fields(None, data, features=features, tests=_listed("tests", tests), **settings)
    return call(network.train_network, **given)


def _listed(name: str, words: Any) -> Any:
    return words if is_file(words) else _table(name, ["word"], ([word] for word in words))


def _table(name: str, headings: list[str], rows: Iterable[list[Any]]) -> Source:
    return Source("".join("\t".join(map(str, row)) + "\n" for row in [headings, *rows]), name)
