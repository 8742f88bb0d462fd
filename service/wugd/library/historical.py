"""Four small models of where constraints come from. They belong to the library alone."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import NormalDist, fmean, median
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from wugd import _core
from wugd._core import Control
from wugd.errors import InvalidInput, TooLarge
from wugd.formats import FeatureChart
from wugd.frameworks import Seed
from wugd.messages import Message

_MAX_KEPT = 5_000_000

Number = Annotated[float, Field(ge=-1e100, le=1e100)]
Cues = Annotated[
    list[Number],
    BeforeValidator(lambda it: [it] if isinstance(it, int | float) else it),
    Field(min_length=1),
]
Form = str | Sequence[str]
"""Its symbols, with spaces between them or with none, or in a list."""


class Sound(Message):
    """A segment in one context."""

    segment: str
    context: str = ""
    group: str = ""
    """Only sounds of one group are mistaken for each other."""
    prototype: Cues
    """What the listener expects of each cue."""
    mean: Cues | None = None
    """What speakers produce on average; by default the prototype."""
    spread: Number = Field(0.5, ge=0)
    frequency: Number = Field(1.0, ge=0)


class Listening(Message):
    sounds: list[Sound] = Field(min_length=1, max_length=5000)
    tokens: int = Field(10_000, ge=1, le=10**9)
    noise: Number = Field(0.7, ge=0)
    memory: int = Field(400, ge=1, le=100_000)
    threshold: float = Field(0.9, ge=0, le=1)
    alpha: float = Field(0.01, gt=0, lt=1)
    runs: int = Field(1, ge=1)
    seed: Seed = 0

    @model_validator(mode="after")
    def _is_one_table(self) -> Self:
        cues, seen = len(self.sounds[0].prototype), set()
        for sound in self.sounds:
            if {len(sound.prototype), len(sound.mean or sound.prototype)} != {cues}:
                raise ValueError(f"{_ban(sound)[1:]} should have {cues} cues, like the first sound")
            if _ban(sound) in seen:
                raise ValueError(f"{_ban(sound)[1:]} is listed twice")
            seen.add(_ban(sound))
        return self


def _ban(sound: Sound) -> str:
    return f"*{sound.segment}/{sound.context}" if sound.context else f"*{sound.segment}"


class Perceived(Message):
    constraint: str
    hits: float
    false_alarms: float
    induced: float
    """The share of the runs that induce it."""


class Confusion(Message):
    constraints: list[list[str]]
    """By run, those that it induces."""
    sounds: list[Perceived]
    """With means over the runs."""

    def rows(self) -> list[dict[str, object]]:
        return [dict(sound) for sound in self.sounds]


def induce_from_confusion(
    sounds: Iterable[Sound | Mapping[str, Any]], control: Control | None = None, **settings: Any
) -> Confusion:
    """Ban the sounds that a listener cannot hear well in a context (Flack 2007).

    The settings are `tokens`, `noise`, `memory`, `threshold`, `alpha`, `runs` and `seed`.
    """
    asked = Listening.checked({"sounds": list(sounds), **settings})
    _check_kept(asked.runs * len(asked.sounds))
    contexts: dict[str, list[Sound]] = {}
    for sound in asked.sounds:
        contexts.setdefault(sound.context, []).append(sound)
    found = _core.induce_from_confusion(
        [[dict(it) | {"mean": it.mean or it.prototype} for it in own] for own in contexts.values()],
        asked.model_dump(exclude={"sounds"}) | {"critical": -NormalDist().inv_cdf(asked.alpha / 2)},
        control,
    )
    names = [_ban(sound) for own in contexts.values() for sound in own]
    runs = [dict(zip(names, (it for own in run for it in own), strict=True)) for run in found]
    return Confusion(
        constraints=[[name for name in names if run[name]["is_banned"]] for run in runs],
        sounds=[
            Perceived(
                constraint=name,
                hits=fmean(run[name]["hits"] for run in runs),
                false_alarms=fmean(run[name]["false_alarms"] for run in runs),
                induced=fmean(run[name]["is_banned"] for run in runs),
            )
            for name in names
        ],
    )


class DifficultyMap(Message):
    difficulty: dict[tuple[str, ...], float] = Field(min_length=2)


class Grounded(Message):
    values: list[str | None]
    """By dimension, the value that it bans, or None for any."""
    effectiveness: float
    is_grounded: bool

    @property
    def name(self) -> str:
        return " ".join(filter(None, self.values))


def ground_constraints(
    difficulty: Mapping[tuple[str, ...], float], control: Control | None = None
) -> list[Grounded]:
    """Judge every constraint against a map of phonetic difficulty (Hayes 1999), best first.

    A key has a value for each dimension, such as a context, a place and a voicing.
    """
    cells = DifficultyMap.checked({"difficulty": difficulty}).difficulty
    _check_lengths("difficulty", list(cells))
    found = map(Grounded.checked, _core.ground_constraints(list(cells.items()), control))
    return sorted(found, key=lambda constraint: -constraint.effectiveness)


class Breeding(Message):
    population: int = Field(50, ge=1, le=100_000)
    mutation: float = Field(0.1, ge=0, le=1)
    trials: int = Field(5000, ge=0, le=10**10)
    runs: int = Field(1, ge=1)
    seed: Seed = 0


class Evolution(Message):
    trials: list[int | None]
    """By run, those until every legal form beat every illegal one, or None if they never did."""
    success: float
    """The share of the runs that got there."""
    median: float | None
    """Of the trials, unless half the runs failed."""
    constraints: dict[str, int]
    """The first run's last population, with `_` for any value, and the copies of each."""


def evolve_constraints(
    legal: Iterable[Form], illegal: Iterable[Form], control: Control | None = None, **settings: Any
) -> Evolution:
    """Breed constraints, which are parts of forms, until they sort the forms (Moreton 2010).

    The settings are `population`, `mutation`, `trials`, `runs` and `seed`.
    """
    asked = Breeding.checked(settings)
    good, bad = [*map(_symbols, legal)], [*map(_symbols, illegal)]
    _check_lengths("forms", good + bad)
    if both := {*good} & {*bad}:
        raise InvalidInput(f"'{' '.join(min(both))}' is both legal and illegal")
    slots = [sorted({*values}) for values in zip(*good, *bad, strict=True)]
    _check_kept(asked.runs * asked.population * len(slots))

    def numbered(forms: list[tuple[str, ...]]) -> list[list[int]]:
        return [[*map(list.index, slots, form)] for form in forms]

    sizes = [*map(len, slots)]
    runs = _core.evolve_constraints(numbered(good), numbered(bad), sizes, dict(asked), control)
    trials = [run["trials"] for run in runs]
    middle = median(float("inf") if it is None else it for it in trials)
    population = Counter(
        " ".join("_" if it is None else slot[it] for slot, it in zip(slots, own, strict=True))
        for own in runs[0]["constraints"]
    )
    return Evolution(
        trials=trials,
        success=fmean(it is not None for it in trials),
        median=middle if middle <= asked.trials else None,
        constraints=dict(population.most_common()),
    )


class Wiring(Message):
    features: dict[str, list[Annotated[float, Field(ge=-1e6, le=1e6)]]] = Field(min_length=1)
    hidden: int = Field(5, ge=1, le=1000)
    steps: int = Field(20_000, ge=0, le=10**10)
    rate: float = Field(0.02, gt=0, le=100)
    spread: float = Field(0.5, ge=0, le=100)
    seed: Seed = 0


class Network(Message):
    scores: list[float]
    """Of the test roots, from −1 for the worst to 1 for the best."""
    hidden: list[list[float]]
    """By hidden unit: its weight for each feature of each position, and last its bias."""
    output: list[float]


def train_network(
    roots: Iterable[Form],
    features: FeatureChart | Mapping[str, Sequence[float]],
    tests: Iterable[Form] = (),
    control: Control | None = None,
    **settings: Any,
) -> Network:
    """Train a network on roots of one length, and score others (Alderete, Tupper & Frisch 2013).

    A chart's +, − and 0 are 1, −1 and 0. The settings are `hidden`, `steps`, `rate`, `spread` and
    `seed`.
    """
    if isinstance(features, FeatureChart):
        rows = features.segments.items()
        features = {name: ["-0+".index(sign) - 1 for sign in row] for name, row in rows}
    asked = Wiring.checked({"features": features, **settings})
    if len({*map(len, asked.features.values())}) > 1:
        raise InvalidInput("features: every segment needs the same number of values")
    known, unknown = [*map(_symbols, roots)], [*map(_symbols, tests)]
    _check_lengths("roots", known + unknown)
    rows_of = {name: row for row, name in enumerate(asked.features)}
    if odd := next((it for root in known + unknown for it in root if it not in rows_of), None):
        raise InvalidInput(f"features: the segment '{odd:.60}' has none")
    numbered = ([[rows_of[it] for it in root] for root in own] for own in (known, unknown))
    return Network.checked(
        _core.train_network(
            [*asked.features.values()], next(numbered), next(numbered), dict(asked), control
        )
    )


def _symbols(form: Form) -> tuple[str, ...]:
    return tuple(form.split() if isinstance(form, str) and " " in form else map(str, form))


def _check_lengths(field: str, forms: Sequence[tuple[str, ...]]) -> None:
    if odd := [form for form in forms if len(form) != len(forms[0])]:
        raise InvalidInput(
            f"{field}: '{' '.join(odd[0]):.60}' has {len(odd[0])} parts, "
            f"but '{' '.join(forms[0]):.60}' has {len(forms[0])}"
        )


def _check_kept(values: int) -> None:
    if values > _MAX_KEPT:
        raise TooLarge(f"runs: they would give {values:,} values; the limit is {_MAX_KEPT:,}")
