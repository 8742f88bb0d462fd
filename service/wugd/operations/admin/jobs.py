"""Submitting, listing, showing, cancelling and deleting jobs. `wugd.jobs` runs them."""

import json
from collections.abc import Iterator
from time import sleep
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field
from pydantic_core import from_json

from wugd import examples
from wugd._core import Control
from wugd.errors import InvalidInput, at
from wugd.frameworks import is_recipe
from wugd.messages import Fault, Message, iso_8601, listing
from wugd.models import Reference
from wugd.operations import all_operations
from wugd.operations.base import Context, Operation, Request, operation
from wugd.operations.provenance import provenance
from wugd.presentation import BaseResult, Facts, Parts, Pictures, Table, Text, cells

if TYPE_CHECKING:
    from wugd.store.jobs import Status

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
WATCH_SECONDS = 0.2


class JobStatus(BaseResult):
    job: str
    """Its ID."""
    operation: str
    state: State
    stage: str | None = None
    """What `done` and `total` count."""
    done: int
    total: int | None = None
    error: Fault | None = None
    """Why it failed."""
    created: str
    """In ISO 8601."""
    finished: str | None = None
    data: str | None = None
    """The name of its data, without the folder."""
    settings: dict[str, str] = {}
    """Those that were not left at their defaults, as text."""
    command: str | None = None
    """The command that repeats it, if one was submitted with it."""
    shortfall: str | None = None
    """If it succeeded without finding what it looked for, such as "no ranking found"."""

    @property
    def progress(self) -> str | None:
        total = "" if self.total is None else f" of {self.total:,}"
        return self.stage and f"{self.stage}: {self.done:,}{total}"

    def summary(self) -> str:
        return f"Job {self.job}: {self.state}."


def _status(status: "Status") -> JobStatus:
    error = status.error and json.loads(status.error)
    times = {
        "created": iso_8601(status.created),
        "finished": status.finished and iso_8601(status.finished),
    }
    fields = status._asdict() | times | {"error": error}
    description = json.loads(fields.pop("description") or "{}")
    return JobStatus.checked(fields | description)


def status_of(job: str, context: Context) -> JobStatus:
    return _status(context.store.jobs.status(job))


def watch(job: str, context: Context) -> Iterator[JobStatus]:
    """A job's status, again and again, until it has ended."""
    while not (status := status_of(job, context)).finished:
        yield status
        sleep(WATCH_SECONDS)
    yield status


def long_operation(name: str) -> Operation[Any, Any]:
    long = {operation.name: operation for operation in all_operations() if operation.can_be_job}
    if name not in long:
        raise InvalidInput(f"operation: '{name:.80}' cannot be a job; {listing(list(long))} can")
    return long[name]


class Submission(Message):
    idempotency_key: str | None = Field(None, min_length=1, max_length=255)
    """Any text of your choice. Sending it again with the same request gives the same job."""


def submit(
    operation: Operation[Request, Any],
    request: Request,
    key: str | None,
    context: Context,
    command: str | None = None,
) -> JobStatus:
    from wugd.store import requests
    from wugd.store.jobs import Task

    key = Submission.checked({"idempotency_key": key}).idempotency_key
    as_asked, pins = requests.dump(request), _pins(request, context)
    pinned = requests.dump(request.model_copy(update=pins)) if pins else as_asked
    task = Task(operation.name, pinned, (context.control or Control()).budget)
    description = json.dumps(provenance(request) | {"command": command})
    return status_of(context.store.jobs.add(task, key, as_asked, description), context)


def _pins(request: Message, context: Context) -> dict[str, object]:
    """The versions that saved names mean now, so that a later save cannot change the job."""

    def pinned(given: object) -> object:
        if not isinstance(given, str) or given in examples.NAMES:
            return given
        reference = Reference.parse(given)
        return str(Reference(reference.name, context.store.models.find(reference)[0]))

    pins: dict[str, object] = {}
    for field, given in request:
        if field in ("grammar", "model") and isinstance(given, str):
            pins[field] = pinned(given)
        elif field in ("models", "rivals") and given:
            pins[field] = [it if is_recipe(it) else pinned(it) for it in given]
        elif field == "design" and given and given.phonotactics:
            pins[field] = given.model_copy(update={"phonotactics": pinned(given.phonotactics)})
    return pins


class SubmitJobRequest(Submission):
    operation: str
    """Such as fit, rank, learn, typology or study."""
    request: dict[str, Any]
    """What that operation takes."""
    command: str | None = Field(None, max_length=100_000)
    """The command that would repeat it. It is only kept, to be shown with the job."""


@operation(SubmitJobRequest, JobStatus, rpc="JobService/SubmitJob", route="POST /v1/jobs")
def submit_job(request: SubmitJobRequest, context: Context) -> JobStatus:
    """Queue a long operation. Once this has answered, the job survives any crash."""
    wanted = long_operation(request.operation)
    with at("request"):
        asked = wanted.request.checked(request.request)
    return submit(wanted, asked, request.idempotency_key, context, request.command)


class ListJobsRequest(Message):
    state: State | None = None
    """List only the jobs in this state."""
    limit: int = Field(100, ge=1, le=10_000)
    """The most jobs to list."""


class ListJobsResult(BaseResult):
    jobs: list[JobStatus]

    def summary(self) -> str:
        return f"{cells.plural(self.jobs, 'job')}."

    def present(self) -> Parts:
        rows = (vars(it) | {"_progress": it.progress} for it in self.jobs)
        shown = {"Job": "job", "Operation": "operation", "State": "state", "Created": "created"}
        shown |= {"Progress": "_progress", "Data": "data", "Result": "shortfall"}
        yield Table("Jobs", rows, shown)


@operation(
    ListJobsRequest,
    ListJobsResult,
    rpc="JobService/ListJobs",
    route="GET /v1/jobs",
    command="jobs list",
    returns="jobs",
    quick=True,
)
def list_jobs(request: ListJobsRequest, context: Context) -> ListJobsResult:
    """List jobs, newest first."""
    newest = context.store.jobs.newest(request.state, request.limit)
    return ListJobsResult(jobs=list(map(_status, newest)))


class JobRequest(Message):
    job: str = Field(min_length=1, max_length=64)
    """The ID that submitting it gave."""


class ShowJobResult(JobStatus):
    result: dict[str, Any] | None = None
    """What its operation gives, once it has succeeded."""

    def loaded(self) -> BaseResult | None:
        """The result, as its operation gave it."""
        kind: type[BaseResult] = long_operation(self.operation).result
        return None if self.result is None else kind.checked(self.result)

    def present(self) -> Parts:
        yield Facts(
            {
                "Job": self.job,
                "Operation": self.operation,
                "State": self.state,
                "Progress": self.progress,
                "Created": self.created,
                "Finished": self.finished,
                "Cause": self.error and self.error.message,
            }
        )
        if result := self.loaded():
            yield from result.present()
            yield Text(result.summary())

    def illustrate(self) -> Pictures:
        if (result := self.loaded()) is None:
            raise InvalidInput(f"job {self.job} has no result to draw: it is {self.state}")
        yield from result.illustrate()


@operation(
    JobRequest,
    ShowJobResult,
    rpc="JobService/ShowJob",
    route="GET /v1/jobs/{job}",
    command="jobs show JOB",
)
def show_job(request: JobRequest, context: Context) -> ShowJobResult:
    """Give a job's state and progress, and its result or the cause of its failure."""
    shown = ShowJobResult(**dict(status_of(request.job, context)))
    if shown.state == "succeeded":
        shown.result = from_json(context.store.jobs.result(request.job))
    return shown


@operation(
    JobRequest,
    JobStatus,
    rpc="JobService/CancelJob",
    route="DELETE /v1/jobs/{job}",
    command="jobs cancel JOB",
    quick=True,
)
def cancel_job(request: JobRequest, context: Context) -> JobStatus:
    """Stop a job. One that has ended, or has already saved its model, is left as it is."""
    context.store.jobs.cancel(request.job)
    return status_of(request.job, context)


class DeleteJobResult(BaseResult):
    job: str

    def summary(self) -> str:
        return f"Deleted job {self.job}."


@operation(
    JobRequest,
    DeleteJobResult,
    rpc="JobService/DeleteJob",
    route="DELETE /v1/jobs/{job}/record",
    command="jobs delete JOB",
    quick=True,
)
def delete_job(request: JobRequest, context: Context) -> DeleteJobResult:
    """Delete a job that has ended, with its result. A model that it saved stays."""
    context.store.jobs.erase(status_of(request.job, context).job)
    return DeleteJobResult(job=request.job)
