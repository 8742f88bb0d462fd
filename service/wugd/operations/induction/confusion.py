"""Constraints against what is hard to hear (Flack 2007)."""

from statistics import NormalDist, fmean
from typing import Annotated

from pydantic import Field

from wugd import _core
from wugd.errors import InvalidInput, TooLarge, at
from wugd.formats import Source
from wugd.formats.phonetics import read_sounds
from wugd.frameworks import Seed
from wugd.messages import Message
from wugd.operations.base import Context, operation
from wugd.operations.inputs.data import NeededFile, source_of
from wugd.presentation import Analysis, Parts, Shown, Table, cells

_MAX_SOUNDS = 5000

Number = Annotated[float, Field(ge=-1e100, le=1e100)]


class Sound(Message):
    """A segment in one context."""

    segment: str
    context: str = ""
    group: str = ""
    """Only sounds of one group are mistaken for each other."""
    prototype: list[Number]
    """What the listener expects of each cue."""
    mean: list[Number] = []
    """What speakers produce on average; by default the prototype."""
    spread: Number = Field(0.5, ge=0)
    frequency: Number = Field(1.0, ge=0)

    @property
    def ban(self) -> str:
        return f"*{self.segment}/{self.context}" if self.context else f"*{self.segment}"


class InduceFromConfusionRequest(Message):
    data: NeededFile
    """A row for each sound: segment and prototype, and any context, group, mean, spread and
    frequency."""
    tokens: int = Field(10_000, ge=1, le=10**9)
    """Heard in each context."""
    noise: float = Field(0.7, ge=0, le=1e100)
    """The standard deviation that perception adds to each cue."""
    memory: int = Field(400, ge=1, le=100_000)
    """The last tokens that a rate is taken over."""
    learning_rate: float = Field(0.0, ge=0, le=1)
    """The share of the way that a prototype moves towards each token of its sound. At 0 the
    prototypes stay as they are given."""
    threshold: float = Field(0.9, ge=0, le=1)
    """The rate of hits below which a sound may be banned."""
    alpha: float = Field(0.01, ge=1e-15, lt=1)
    """The level of the test of hits."""
    runs: int = Field(1, ge=1)
    """How many listeners to simulate."""
    seed: Seed = 0
    """For the random numbers. The same seed gives the same result."""


class Perceived(Message):
    constraint: str
    hits: float
    false_alarms: float
    induced: float
    """The share of the runs that induce it."""


class InduceFromConfusionResult(Analysis):
    constraints: list[list[str]]
    """By run, those that it induces."""
    sounds: list[Perceived]
    """With means over the runs."""

    def summary(self) -> str:
        induced = sum(it.induced > 0 for it in self.sounds)
        return f"Of {cells.plural(self.sounds, 'constraint')}, {induced} were induced in some run."

    def present(self) -> Parts:
        shown: Shown = {
            "Constraint": "constraint",
            "Hits": ("hits", cells.decimals(3)),
            "False alarms": ("false_alarms", cells.decimals(3)),
            "Induced": ("induced", lambda share: cells.percent(share, 0)),
        }
        yield Table("Sounds", self.sounds, shown)


@operation(
    InduceFromConfusionRequest,
    InduceFromConfusionResult,
    rpc="InductionService/InduceFromConfusion",
    route="POST /v1/induce/confusion",
    command="induce confusion DATA",
    long=True,
)
def induce_from_confusion(
    request: InduceFromConfusionRequest, context: Context
) -> InduceFromConfusionResult:
    """Ban the sounds that a listener cannot hear well in a context (Flack 2007)."""
    by_context: dict[str, list[Sound]] = {}
    for sound in _sounds(source_of(request.data)):
        by_context.setdefault(sound.context, []).append(sound)
    names = [sound.ban for own in by_context.values() for sound in own]
    bytes_per_run = 600 + 400 * len(names)
    context.check_memory("runs", request.runs * bytes_per_run)
    sounds = [
        [dict(it) | {"mean": it.mean or it.prototype} for it in own] for own in by_context.values()
    ]
    settings = request.model_dump(exclude={"data"})
    settings["critical"] = -NormalDist().inv_cdf(request.alpha / 2)
    found = _core.induce_from_confusion(sounds, settings, context.control)
    runs = [dict(zip(names, (it for own in run for it in own), strict=True)) for run in found]
    return InduceFromConfusionResult(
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


def _sounds(source: Source) -> list[Sound]:
    rows, sounds = read_sounds(source), dict[str, Sound]()
    if not rows:
        raise InvalidInput(f"{source.name}: it has a header but no sounds")
    if len(rows) > _MAX_SOUNDS:
        raise TooLarge(f"{source.name}: there may be at most {_MAX_SOUNDS:,} sounds")
    for line, fields in rows.items():
        with at(f"{source.name}: line {line}"):
            sound = Sound.checked(fields)
            if sounds.setdefault(sound.ban, sound) is not sound:
                raise InvalidInput(f"{sound.ban[1:]:.60} is listed twice")
            cues = len(next(iter(sounds.values())).prototype)
            if len(sound.prototype) != cues or len(sound.mean) not in (0, cues):
                raise InvalidInput(f"every prototype, and any mean, needs {cues} cues")
    return list(sounds.values())
