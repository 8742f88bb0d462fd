"""The frameworks by name, and the settings that go with them."""

import math
import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import BeforeValidator, Field

from wugd import _core
from wugd.errors import InvalidInput, at
from wugd.messages import Message, Names, Option, listing

FrameworkName = Literal[
    "maxent",
    "ot",
    "strata",
    "stochastic-ot",
    "hg",
    "noisy-hg",
    "linear-ot",
    "positive-hg",
    "exponential-hg",
    "exponential-maxent",
]
FRAMEWORKS = get_args(FrameworkName)
RECIPE = re.compile(rf"({'|'.join(FRAMEWORKS)})(?:\s+(with|without)\s(.+))?", re.I | re.S)
"""A model to be learned: a framework, perhaps with or without some constraints."""
Basic = Literal["maxent", "hg", "ot"]
"""The frameworks in which tableaux are typeset, and into which all others can be put."""

Seed = Annotated[int, Field(ge=0, lt=2**63)]


def is_recipe(model: object) -> bool:
    return isinstance(model, str) and bool(RECIPE.fullmatch(model.strip()))


class Kind(NamedTuple):
    decision: Literal["ranking", "strata", "weighting", "odds"]
    noise: float = 0.0
    link: Literal["identity", "at_least_zero", "at_least_one", "exponential"] = "identity"

    @property
    def is_weighted(self) -> bool:
        return self.decision in ("weighting", "odds")

    @property
    def is_categorical(self) -> bool:
        return self.decision in ("ranking", "weighting") and not self.noise

    @property
    def has_losers(self) -> bool:
        """Whether some candidates have no chance, as in every framework but MaxEnt."""
        return self.decision != "odds"

    @property
    def basic(self) -> Basic:
        """The same without noise, given each value's `weight`."""
        return "maxent" if self.decision == "odds" else "hg" if self.is_weighted else "ot"

    def weight(self, value: float) -> float:
        """What a constraint with this value counts for in evaluation."""
        if self.link != "exponential":
            return max(value, {"at_least_zero": 0.0, "at_least_one": 1.0}.get(self.link, value))
        if value > 700:
            raise InvalidInput(
                "in an exponential framework, a value above 700 is an infinite weight"
            )
        return math.exp(value)


KINDS: dict[FrameworkName, Kind] = {
    "maxent": Kind("odds"),
    "ot": Kind("ranking"),
    "strata": Kind("strata"),
    "stochastic-ot": Kind("ranking", 2.0),
    "hg": Kind("weighting"),
    "noisy-hg": Kind("weighting", 1.0),
    "linear-ot": Kind("weighting", 1.0, "at_least_zero"),
    "positive-hg": Kind("weighting", 1.0, "at_least_one"),
    "exponential-hg": Kind("weighting", 1.0, "exponential"),
    "exponential-maxent": Kind("odds", 0.0, "exponential"),
}


class Dominance(Message):
    """One constraint ranked over another, by full or short names. In JSON it may be "A >> B"."""

    higher: str
    lower: str


def _dominances(value: object) -> object:
    if not isinstance(value, str | list | tuple):
        return value
    pairs: list[object] = []
    for item in [value] if isinstance(value, str) else value:
        names = re.split(r">>|≫", item) if isinstance(item, str) else item
        if not isinstance(names, list | tuple):
            pairs.append(item)
        elif len(names) < 2:
            raise ValueError(f"write a ranking as 'A >> B', not {item!r:.80}")
        else:
            trimmed = (name.strip() if isinstance(name, str) else name for name in names)
            pairs += [{"higher": higher, "lower": lower} for higher, lower in pairwise(trimmed)]
    return pairs


Rankings = Annotated[
    list[Dominance], BeforeValidator(_dominances, json_schema_input_type=list[Dominance | str])
]


def positions(
    rankings: Sequence[Dominance] | None, names: Names, field: str
) -> list[tuple[int, int]]:
    position = partial(names.position, field=field)
    return [(position(pair.higher), position(pair.lower)) for pair in rankings or []]


def ranking_values(ranking: str, names: Names) -> dict[str, float]:
    """From `A >> B, C`: 1 for the lowest stratum, and so on up."""
    with at("ranking"):
        strata = _core.split_ranking(ranking)
    values: dict[str, float] = {}
    for height, stratum in enumerate(reversed(strata), 1):
        for name in (names.full[names.position(it, "ranking")] for it in stratum):
            if name in values:
                raise InvalidInput(f"ranking: it has '{name}' twice")
            values[name] = float(height)
    if missing := [name for name in names.full if name not in values]:
        raise InvalidInput(f"ranking: it leaves out {listing(missing)}; rank every constraint")
    return values


class Framework(Message):
    """How weights, or ranking values, turn into probabilities."""

    framework: FrameworkName = "maxent"
    """What turns violations into probabilities."""
    noise: float | None = Field(None, ge=0)
    """The standard deviation added to each value: by default 2 in Stochastic OT, 1 in Noisy HG."""
    samples: int | None = Field(None, ge=1, le=10**10)
    """Evaluations per input, where probabilities must be sampled. By default, up to 100,000."""
    seed: Seed | None = None
    """0 by default."""
    a_priori: Annotated[Rankings | None, Option(value="FILE|'A >> B'")] = None
    """Fixed rankings. With `strata`, a partial order within them."""

    @property
    def kind(self) -> Kind:
        kind = KINDS[self.framework]
        return kind if self.noise is None else kind._replace(noise=self.noise)

    @property
    def is_plain_maxent(self) -> bool:
        return self.framework == "maxent" and not self.noise and not self.a_priori

    def for_core(self, names: Names, temperature: float) -> "_core._Framework":
        decision, noise, link = self.kind
        if decision != "odds" and temperature != 1:
            raise InvalidInput(f"temperature: MaxEnt has one, but {self.framework} does not")
        if decision == "strata" and noise:
            raise InvalidInput("noise: strata are counted exactly; stochastic-ot has noise")
        if decision != "strata" and self.a_priori:
            raise InvalidInput(
                f"a_priori: {self.framework} evaluates by its weights alone; "
                "the framework strata takes a partial order"
            )
        return {
            "decision": decision,
            "link": link,
            "noise": noise,
            "temperature": temperature,
            "partial_order": positions(self.a_priori, names, "a_priori"),
        }

    def evaluator(self, names: Names, values: list[float], temperature: float) -> _core.Evaluator:
        framework = self.for_core(names, temperature)
        return _core.Evaluator(framework, values, self.samples, self.seed or 0)
