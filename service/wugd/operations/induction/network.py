"""A network whose connections are the constraints (Alderete, Tupper & Frisch 2013)."""

from pydantic import Field

from wugd import _core
from wugd.formats.words import read_labelled
from wugd.frameworks import Seed
from wugd.messages import Message
from wugd.operations.base import Context, operation
from wugd.operations.induction.induced import check_lengths
from wugd.operations.induction.phonotactics.inputs import WithWords, open_chart, segmented
from wugd.operations.inputs.data import NeededFile, Upload, source_of
from wugd.presentation import Analysis, Parts, Shown, Table, cells


class NetworkSettings(Message):
    hidden: int = Field(5, ge=1, le=1000)
    """Units."""
    steps: int = Field(20_000, ge=0, le=10**10)
    """How many updates training makes."""
    rate: float = Field(0.02, gt=0, le=100)
    """The learning rate."""
    spread: float = Field(0.5, ge=0, le=100)
    """The standard deviation of the first weights."""
    seed: Seed = 0
    """For the random numbers. The same seed gives the same result."""


class TrainNetworkRequest(NetworkSettings, WithWords):
    """Its words are roots, all of one length."""

    features: NeededFile
    """The feature chart, whose +, - and 0 are 1, −1 and 0."""
    tests: Upload = None
    """Roots to score; by default those that it learns from."""


class RootScore(Message):
    form: str
    label: str | None = None
    """What follows the root in its file."""
    score: float
    """From −1 for the worst to 1 for the best."""


class NetworkUnit(Message):
    weights: list[float]
    """One for each of its inputs, and last its bias."""


class TrainNetworkResult(Analysis):
    scores: list[RootScore]
    hidden: list[NetworkUnit]
    """Their inputs are the features of each position in turn."""
    output: NetworkUnit
    warnings: list[str]

    def summary(self) -> str:
        return f"Scores for {cells.plural(self.scores, 'root')}, from −1 to 1."

    def present(self) -> Parts:
        shown: Shown = {"Root": "form", "Label": "label"}
        yield Table("Scores", self.scores, shown | {"Score": ("score", cells.decimals(3))})


@operation(
    TrainNetworkRequest,
    TrainNetworkResult,
    rpc="InductionService/TrainNetwork",
    route="POST /v1/induce/network",
    command="induce network DATA",
    positional="data features tests",
    long=True,
)
def train_network(request: TrainNetworkRequest, context: Context) -> TrainNetworkResult:
    """Train a network on roots of one length, and score others (Alderete, Tupper & Frisch 2013)."""
    roots, control = request.forms(), context.control
    tests = roots if request.tests is None else read_labelled(source_of(request.tests))
    chart, bare = open_chart(source_of(request.features), roots, tests)
    lists = [[word.split() for word in segmented(bare, it, control)] for it in (roots, tests)]
    check_lengths(zip([roots, tests], lists, strict=True))
    rows = {name: row for row, name in enumerate(bare.compiled.segments)}
    known, unknown = ([[rows[it] for it in root] for root in own] for own in lists)
    features = [["-0+".index(sign) - 1.0 for sign in row] for row in chart.segments.values()]
    settings = request.model_dump(include=set(NetworkSettings.model_fields))
    found = _core.train_network(features, known, unknown, settings, control)
    scored = zip(tests.forms, tests.labels, found["scores"], strict=True)
    return TrainNetworkResult(
        scores=[RootScore(form=form, label=label or None, score=it) for form, label, it in scored],
        hidden=[NetworkUnit(weights=unit) for unit in found["hidden"]],
        output=NetworkUnit(weights=found["output"]),
        warnings=chart.warnings,
    )
