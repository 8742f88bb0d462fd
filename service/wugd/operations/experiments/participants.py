"""What a participant's page calls. None of it needs a key, and none of it reveals a prediction."""

from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import quote

from pydantic import Field
from pydantic_core import from_json

from wugd.errors import InvalidInput
from wugd.experiments.audio import media_type
from wugd.experiments.experiment import load
from wugd.experiments.file import (
    MAX_TRIALS,
    Ending,
    ExperimentFile,
    Label,
    Labels,
    Name,
    Question,
    Ratings,
    Task,
)
from wugd.experiments.trials import Response
from wugd.messages import Binary, Message, Option
from wugd.operations.base import Context, operation
from wugd.presentation import BaseResult, Facts, FileResult, Parts, Shown, Table, Text, cells

if TYPE_CHECKING:
    from wugd.experiments.sessions import Session
    from wugd.store.participants import StoredTrial

State = Literal["running", "finished", "screened_out"]


class ExperimentRequest(Message):
    experiment: Name = Field(examples=["hungarian"])
    """An experiment's name."""


class Welcome(BaseResult):
    """All of it is plain text, never markup."""

    title: str
    language: str
    direction: Literal["ltr", "rtl"] | None = None
    """Absent where it follows the language."""
    consent: str
    instructions: str
    screening: list[Question]
    labels: Labels
    ratings: Ratings | None = None
    """The scale on which options are rated, if they are."""
    recruiter_id: str | None = None
    """If the experiment collects a recruiter's id, the parameter of the link that has it."""

    def summary(self) -> str:
        return "This is what a participant reads first."

    def present(self) -> Parts:
        asked = (f"{it.name}: {it.question} {' | '.join(it.options)}" for it in self.screening)
        parts = [self.title, self.consent, *asked, self.instructions]
        yield Text("\n\n".join(part.strip() for part in parts if part), is_verbatim=True)


def _welcome(file: ExperimentFile) -> Welcome:
    fields = {name: getattr(file, name) for name in Welcome.model_fields}
    asked = [Question(name=q.name, question=q.question, options=q.options) for q in file.screening]
    return Welcome(**fields | {"screening": asked})


@operation(
    ExperimentRequest,
    Welcome,
    rpc="ParticipantService/ShowWelcome",
    route="GET /v1/experiments/{name}/welcome",
    command="participant welcome EXPERIMENT",
    scope="public",
    quick=True,
)
def show_welcome(request: ExperimentRequest, context: Context) -> Welcome:
    """Give an open experiment's consent form, screening questions and instructions."""
    from wugd.experiments.sessions import open_experiment

    saved = open_experiment(context.store, request.experiment)
    return _welcome(load(context.store.experiments, saved.experiment).file)


class AdmissionRequest(ExperimentRequest):
    recruiter_id: Label | None = None
    """An id to look for. It is not stored."""


class Admission(BaseResult):
    state: Literal["open", "full", "closed"]
    """Whether a newcomer may join."""
    participant: str | None = None
    """The token of the one who has joined with that recruiter's id. They may go on in any state."""
    recruiter_id: str | None = None
    """If the experiment collects a recruiter's id, the parameter of the link that has it."""
    title: str | None = None
    """Absent if the experiment is closed."""
    language: str
    """A tag, such as `he` or `pt-BR`."""
    direction: Literal["ltr", "rtl"] | None = None
    """Absent where it follows the language."""
    labels: Labels
    """The page's own words, with its notices."""

    def summary(self) -> str:
        has_joined = " That recruiter's id has joined it." * bool(self.participant)
        return f"The experiment is {self.state}.{has_joined}"

    def present(self) -> Parts:
        if self.participant:
            yield Facts({"Token": self.participant})


@operation(
    AdmissionRequest,
    Admission,
    rpc="ParticipantService/CheckAdmission",
    # Not GET, which would put the recruiter's id into an address.
    route="POST /v1/experiments/{name}/admission",
    command="participant admission EXPERIMENT",
    scope="public",
    quick=True,
)
def check_admission(request: AdmissionRequest, context: Context) -> Admission:
    """Say whether an experiment is open, full or closed, and find a recruiter's id in it."""
    from wugd.experiments.sessions import admission

    file, state, token = admission(context.store, request.experiment, request.recruiter_id)
    return Admission(
        state=state,
        participant=token,
        recruiter_id=file.recruiter_id,
        title=None if state == "closed" else file.title,
        language=file.language,
        direction=file.direction,
        labels=file.labels,
    )


class Trial(Message):
    trial: int
    """Its number, from 1."""
    input: str
    options: list[str]
    """To be shown in this order, which is random and is stored. A typed answer has none."""
    task: Task
    frame: str | None = None
    """What to show in place of the input. `___` is the gap for the answer."""
    audio: str | None = None
    """The id of the input's recording."""
    option_audio: dict[str, str] = {}
    """Those of the options' recordings."""
    answered: bool


_SHOWN = ("input", "options", "task", "frame", "audio")


def _shown(stored: "StoredTrial") -> Trial:
    plan = from_json(stored.plan)
    shown = {field: plan[field] for field in _SHOWN if field in plan}
    # In the file's order they would tell how the options were written down.
    shown["option_audio"] = dict(sorted(plan["option_audio"].items()))
    return Trial(trial=stored.trial, answered=stored.response is not None, **shown)


def _ending(session: "Session") -> Ending | None:
    who, file = session.participant, session.experiment.file
    if who.state == "running":
        return None
    ending = file.completion if who.state == "finished" else file.screened_out
    redirect = ending.redirect and ending.redirect.replace(
        "{participant}", who.participant
    ).replace("{recruiter_id}", quote(who.recruiter_id or "", safe=""))
    return ending.model_copy(update={"redirect": redirect})


class Participation(BaseResult):
    participant: str
    """The secret token that opens these trials. Only a recruiter's id can find it again."""
    id: str
    """What exports call the participant: the start of the token, which opens nothing."""
    state: State
    trials: list[Trial]
    """In an adaptive experiment, those so far."""
    total: int
    """How many trials there will be."""
    ending: Ending | None = None
    """Once there is nothing left to answer."""
    welcome: Welcome

    def summary(self) -> str:
        answered = sum(trial.answered for trial in self.trials)
        return f"{answered} of {cells.plural(self.total, 'trial')} answered."

    def present(self) -> Parts:
        yield Facts({"Token": self.participant, "Id": self.id, "State": self.state})
        yield from _trial_parts(self.trials, self.ending)


def _participation(token: str, session: "Session", trials: "list[StoredTrial]") -> Participation:
    return Participation(
        participant=token,
        id=session.participant.participant,
        state=session.participant.state,
        trials=list(map(_shown, trials)),
        total=session.participant.total,
        ending=_ending(session),
        welcome=_welcome(session.experiment.file),
    )


class JoinRequest(ExperimentRequest):
    consent: bool = False
    """Must be true."""
    screening: Annotated[dict[str, Label], Option(value="NAME=ANSWER")] = Field({}, max_length=50)
    """An answer to each question, by its name."""
    recruiter_id: Label | None = None
    """Only for an experiment that collects one. An id that has joined gets its own record again."""
    idempotency_key: str | None = Field(None, min_length=32, max_length=255)
    """Random and secret, such as a UUID. Sending it again gives the same participant."""


@operation(
    JoinRequest,
    Participation,
    rpc="ParticipantService/JoinExperiment",
    route="POST /v1/experiments/{name}/participants",
    command="participant join EXPERIMENT",
    scope="public",
    quick=True,
)
def join_experiment(request: JoinRequest, context: Context) -> Participation:
    """Take part in an open experiment: get a token and trials."""
    from wugd.experiments.sessions import join

    if not request.consent:
        raise InvalidInput("consent: nobody can take part without giving it")
    return _participation(
        *join(
            context.store,
            request.experiment,
            request.screening,
            request.recruiter_id,
            request.idempotency_key,
        )
    )


class ParticipantRequest(Message):
    participant: str
    """The token that joining gave."""


@operation(
    ParticipantRequest,
    Participation,
    rpc="ParticipantService/ShowParticipant",
    route="GET /v1/participants/{participant}",
    command="participant show PARTICIPANT",
    scope="public",
    quick=True,
)
def show_participant(request: ParticipantRequest, context: Context) -> Participation:
    """Give a participant's trials again, and say which are answered."""
    from wugd.experiments.sessions import Session

    session = Session.open(context.store, request.participant)
    return _participation(request.participant, session, session.trials())


class RespondRequest(Response, ParticipantRequest):
    trial: Annotated[int, Field(ge=1, le=MAX_TRIALS)]
    """The trial's number."""


class Receipt(BaseResult):
    trial: int
    repeated: bool
    """Whether this response was stored already."""
    remaining: int
    """How many trials are left to answer."""
    next: Trial | None = None
    """In an adaptive experiment, the trial to show now."""
    ending: Ending | None = None
    """Once there is nothing left to answer."""

    def summary(self) -> str:
        return f"Trial {self.trial} is stored; {self.remaining} to go."

    def present(self) -> Parts:
        yield from _trial_parts([self.next] if self.next else [], self.ending)
        yield Facts()


@operation(
    RespondRequest,
    Receipt,
    rpc="ParticipantService/Respond",
    route="POST /v1/participants/{participant}/responses",
    command="participant respond PARTICIPANT TRIAL CHOICE",
    scope="public",
    quick=True,
)
def respond(request: RespondRequest, context: Context) -> Receipt:
    """Answer a trial. The response is on disk before the reply, and is safe to send again."""
    from wugd.experiments.sessions import Session

    session = Session.open(context.store, request.participant, request.trial)
    repeated = session.answer(
        Response(choice=request.choice, ratings=request.ratings, rt=request.rt)
    )
    is_adaptive = session.experiment.item_selector and session.participant.state == "running"
    return Receipt(
        trial=request.trial,
        repeated=repeated,
        remaining=session.participant.total - session.participant.answered,
        next=_shown(session.trials()[-1]) if is_adaptive else None,
        ending=_ending(session),
    )


class RecordingRequest(ExperimentRequest):
    audio: str = Field(pattern="^[0-9a-f]{64}$")
    """A recording's id, from a trial."""


class Recording(FileResult):
    content: Binary
    media_type: str

    def to_bytes(self) -> bytes:
        return self.content


@operation(
    RecordingRequest,
    Recording,
    rpc="ParticipantService/GetRecording",
    route="GET /v1/experiments/{name}/audio/{audio}",
    command="participant recording EXPERIMENT AUDIO",
    scope="public",
    quick=True,
)
def get_recording(request: RecordingRequest, context: Context) -> Recording:
    """Give a recording. `/experiments/{name}/audio/{audio}` serves the same as a file."""
    content = context.store.experiments.recording(request.experiment, request.audio)
    return Recording(content=content, media_type=media_type(content))


def _trial_parts(trials: list[Trial], ending: Ending | None) -> Parts:
    shown: Shown = {"Trial": "trial", "Task": "task", "Input": "input"}
    shown |= {"Options": ("options", " | ".join), "Answered": "answered"}
    if trials:
        yield Table("Trials", trials, shown)
    if ending:
        yield Text("\n\n".join(filter(None, [ending.message, ending.code, ending.redirect])))
