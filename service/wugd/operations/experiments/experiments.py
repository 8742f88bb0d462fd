"""Creating, following, closing and deleting experiments."""

from collections import Counter
from pathlib import PurePath
from statistics import median
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from wugd.errors import InvalidInput, at
from wugd.experiments.bundle import BUNDLED, Attached, Bundle
from wugd.experiments.experiment import Experiment, load
from wugd.experiments.file import Name, Origin
from wugd.experiments.trials import option_warnings
from wugd.formats import Source
from wugd.messages import Message, Option, iso_8601, sent_as
from wugd.models import Model
from wugd.operations.base import Context, operation
from wugd.operations.experiments.participants import ExperimentRequest, State
from wugd.operations.inputs.data import File, Upload, source_of
from wugd.presentation import BaseResult, Facts, Parts, Shown, Table, cells

if TYPE_CHECKING:
    from wugd.store.experiments import Saved
    from wugd.store.participants import Participant

Files = list[Annotated[File | Source, sent_as(File, Source)]]


class ExperimentSummary(BaseResult):
    name: str
    title: str
    model: str
    """The name and version of the model that it keeps a copy of."""
    created: str
    """In ISO 8601."""
    open: bool
    """Whether anyone may join."""
    origins: list[str]
    """The web sites whose pages may call its participants' routes."""
    page: str
    """The path of the participant's page."""
    arrivals: int
    """How many have ever joined."""
    warnings: list[str] = []

    def summary(self) -> str:
        return f"{self.name} is {_state(self.open)}."

    def present(self) -> Parts:
        yield self.facts()

    def facts(self) -> Facts:
        return Facts(
            {
                "Experiment": self.name,
                "Model": self.model,
                "State": _state(self.open),
                "Page": f"{self.page}, at the address of `wugd serve`",
                "Origins": self.origins,
            }
        )


def _summary(saved: "Saved") -> ExperimentSummary:
    own = {"created": iso_8601(saved.created), "page": f"/experiments/{saved.name}"}
    fields = {k: v for k, v in saved._asdict().items() if k in ExperimentSummary.model_fields}
    return ExperimentSummary(**fields | own)


class CreateExperimentRequest(Message):
    experiment: Name | None = None
    """A bundled experiment, such as `hungarian`, or a saved one to copy without its responses."""
    text: Annotated[str | Source | None, sent_as(str | None, Source), Option(hidden=True)] = None
    """An experiment file, in place of `experiment`."""
    name: Name | None = None
    """By default, the one in the file."""
    files: Annotated[Files, Option(hidden=True)] = Field([], max_length=10_000)
    """The recordings, tables, word lists and model files that it names, under those names."""
    model: Annotated[str | Model | None, sent_as(str | None, Model)] = None
    """In place of the file's."""
    lexicon: Upload = None
    """Real words, which are never generated. In place of the file's."""
    origins: Annotated[list[Origin], Option("--origin", value="ORIGIN")] = Field([], max_length=100)
    """Beside the file's."""


@operation(
    CreateExperimentRequest,
    ExperimentSummary,
    rpc="ExperimentService/CreateExperiment",
    route="POST /v1/experiments",
    command="experiment create EXPERIMENT",
)
def create_experiment(request: CreateExperimentRequest, context: Context) -> ExperimentSummary:
    """Save an experiment with a copy of its model, and open it. Doing so twice saves it once."""
    store, given = context.store.experiments, request.text
    if (request.experiment is None) == (given is None):
        raise InvalidInput("give one of experiment and text")
    if request.experiment in BUNDLED:
        given = Source.open(BUNDLED[request.experiment])
    text = given.text() if isinstance(given, Source) else given
    with at(request.experiment or (given.name if isinstance(given, Source) else "text")):
        if text is None:
            if request.model or request.lexicon or request.files:
                raise InvalidInput("a copy keeps the original's model, lexicon and files")
            original = store.get(request.experiment or "")
            bundle, label = Bundle(*store.files(original.experiment, True)), original.model
        else:
            attached = Attached(map(source_of, request.files))
            model = None if request.model is None else context.model(request.model)
            lexicon = source_of(request.lexicon) if request.lexicon else None
            bundle, label = Bundle.gather(text, attached, context.model, model, lexicon)
        experiment = Experiment(bundle)
        file = experiment.file
        stem = PurePath(given.name).stem if isinstance(given, Source) else None
        if not (name := request.name or request.experiment or file.name or stem):
            raise InvalidInput('it has no name; give it one, as name = "wugs"')
        ExperimentRequest.checked({"experiment": name})
    origins = list(dict.fromkeys([*file.origins, *request.origins]))
    saved = store.add(name, bundle.files, bundle.audio, label, file.title, origins)
    warnings = experiment.warnings + option_warnings(file.items, experiment.model)
    return _summary(saved).model_copy(update={"warnings": warnings})


class ListExperimentsRequest(Message):
    pass


class ListExperimentsResult(BaseResult):
    experiments: list[ExperimentSummary]

    def summary(self) -> str:
        return f"{cells.plural(self.experiments, 'experiment')}."

    def present(self) -> Parts:
        shown: Shown = {"Experiment": "name", "Model": "model", "Created": "created"}
        shown |= {"State": ("open", _state), "Joined": "arrivals"}
        yield Table("Experiments", self.experiments, shown)


@operation(
    ListExperimentsRequest,
    ListExperimentsResult,
    rpc="ExperimentService/ListExperiments",
    route="GET /v1/experiments",
    command="experiment list",
    returns="experiments",
    quick=True,
)
def list_experiments(request: ListExperimentsRequest, context: Context) -> ListExperimentsResult:
    """List the saved experiments."""
    return ListExperimentsResult(experiments=list(map(_summary, context.store.experiments.all())))


class ParticipantSummary(Message):
    id: str
    state: State
    share: int | None = None
    answered: int
    total: int
    passed_checks: bool
    """False once they have missed more checks than are allowed."""
    checks: int
    """How many checks they have answered."""
    joined: str
    """In ISO 8601."""
    active: str
    """When they last answered."""


def _participant(who: "Participant", experiment: Experiment) -> ParticipantSummary:
    return ParticipantSummary(
        id=who.participant,
        state=who.state,
        share=who.share,
        answered=who.answered,
        total=who.total,
        passed_checks=who.misses <= experiment.file.allowed_misses,
        checks=who.checks,
        joined=iso_8601(who.joined),
        active=iso_8601(who.active),
    )


class ShowExperimentRequest(ExperimentRequest):
    limit: int = Field(20, ge=0, le=100_000)
    """How many participants to list."""


class Progress(BaseResult):
    experiment: ExperimentSummary
    trials: int
    """The most that one participant gets."""
    max_participants: int | None = None
    running: int
    """Participants who have trials left, whether or not they are still there."""
    finished: int
    screened_out: int
    failed_checks: int
    """Of those who are running or finished."""
    responses: int
    finished_by_share: list[int]
    median_minutes: float | None = None
    """From joining to finishing."""
    participants: list[ParticipantSummary]
    """The newest first."""

    def summary(self) -> str:
        return f"{self.experiment.summary()} {cells.plural(self.finished, 'participant')} finished."

    def present(self) -> Parts:
        shares, minutes = self.finished_by_share, self.median_minutes
        counts = {
            "Finished": self.finished,
            "By share": shares if len(shares) > 1 else None,
            "Running": self.running,
            "Screened out": self.screened_out or None,
            "Failed checks": self.failed_checks or None,
            "Responses": self.responses,
            "Median time": None if minutes is None else f"{minutes:.1f} minutes",
        }
        yield Facts(self.experiment.facts() | counts)
        shown: Shown = {
            "Participant": "id",
            "State": "state",
            "Checks": ("passed_checks", lambda passed: "" if passed else "failed"),
            "Joined": "joined",
            "Answered": lambda row: f"{row['answered']}/{row['total']}",
        }
        if self.participants:
            yield Table("Participants", self.participants, shown)


@operation(
    ShowExperimentRequest,
    Progress,
    rpc="ExperimentService/ShowExperiment",
    route="GET /v1/experiments/{name}",
    command="experiment show EXPERIMENT",
    quick=True,
)
def show_experiment(request: ShowExperimentRequest, context: Context) -> Progress:
    """Say how far an experiment and its participants have come."""
    saved = context.store.experiments.get(request.experiment)
    experiment = load(context.store.experiments, saved.experiment)
    file, everyone = experiment.file, context.store.participants.of(saved.experiment)
    states = Counter(who.state for who in everyone)
    finished = [who for who in everyone if who.state == "finished"]
    shares = Counter(who.share for who in finished)
    minutes = [(who.active - who.joined).total_seconds() / 60 for who in finished]
    return Progress(
        experiment=_summary(saved),
        trials=experiment.trials,
        max_participants=file.max_participants,
        running=states["running"],
        finished=states["finished"],
        screened_out=states["screened_out"],
        failed_checks=sum(who.misses > file.allowed_misses for who in everyone),
        responses=sum(who.answered for who in everyone),
        finished_by_share=[shares[share] for share in range(1, file.shares + 1)],
        median_minutes=median(minutes) if minutes else None,
        participants=[_participant(who, experiment) for who in everyone[::-1][: request.limit]],
    )


class UpdateExperimentRequest(ExperimentRequest):
    open: Annotated[bool | None, Option("--open/--close")] = None
    """Whether anyone may join. Those who have begun can always finish."""
    allow: Annotated[list[Origin], Option(value="ORIGIN")] = Field([], max_length=100)
    """Origins to add."""
    disallow: Annotated[list[Origin], Option(value="ORIGIN")] = Field([], max_length=100)
    """Origins to remove."""


@operation(
    UpdateExperimentRequest,
    ExperimentSummary,
    rpc="ExperimentService/UpdateExperiment",
    route="PATCH /v1/experiments/{name}",
    command="experiment update EXPERIMENT",
    quick=True,
)
def update_experiment(request: UpdateExperimentRequest, context: Context) -> ExperimentSummary:
    """Close or open an experiment, or change its origins. Nothing else about it can change."""

    def change(saved: "Saved") -> "Saved":
        origins = dict.fromkeys([*saved.origins, *request.allow])
        return saved._replace(
            open=saved.open if request.open is None else request.open,
            origins=[origin for origin in origins if origin not in request.disallow],
        )

    return _summary(context.store.experiments.update(request.experiment, change))


class DeleteExperimentRequest(ExperimentRequest):
    with_participants: bool = False
    """Needed if it has any, since their responses go too."""


class DeleteExperimentResult(BaseResult):
    name: str
    participants: int

    def summary(self) -> str:
        return f"Deleted {self.name}, and participants: {self.participants:,}."


@operation(
    DeleteExperimentRequest,
    DeleteExperimentResult,
    rpc="ExperimentService/DeleteExperiment",
    route="DELETE /v1/experiments/{name}",
    command="experiment delete EXPERIMENT",
)
def delete_experiment(request: DeleteExperimentRequest, context: Context) -> DeleteExperimentResult:
    """Delete an experiment."""
    count = context.store.experiments.delete(request.experiment, request.with_participants)
    return DeleteExperimentResult(name=request.experiment, participants=count)


class DeleteParticipantRequest(Message):
    participant: str = Field(pattern="^[a-z0-9]{1,64}$")
    """A participant's id, as in the export, or their token."""


class DeleteParticipantResult(BaseResult):
    id: str
    responses: int

    def summary(self) -> str:
        return f"Deleted {self.id}, and responses: {self.responses:,}."


@operation(
    DeleteParticipantRequest,
    DeleteParticipantResult,
    rpc="ExperimentService/DeleteParticipant",
    route="DELETE /v1/participants/{participant}",
    command="participant delete PARTICIPANT",
    quick=True,
)
def delete_participant(
    request: DeleteParticipantRequest, context: Context
) -> DeleteParticipantResult:
    """Delete a participant, with all their answers."""
    from wugd.experiments.sessions import ID_LENGTH

    gone = context.store.participants.delete(request.participant[:ID_LENGTH])
    return DeleteParticipantResult(id=gone.participant, responses=gone.answered)


def _state(is_open: bool) -> str:
    return "open" if is_open else "closed"
