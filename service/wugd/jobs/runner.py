"""What a worker does for a job: all of it, or else its count of chunks, a chunk, or their sum."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from time import sleep
from typing import Any, TypeVar

from wugd._core import Control
from wugd.errors import Cancelled, Unreachable, WugdError
from wugd.messages import Encoded, Message, decoded
from wugd.operations import Context, Operation
from wugd.presentation import BaseResult
from wugd.store import Store, requests

T = TypeVar("T")

log = logging.getLogger("wugd")


def patiently(work: Callable[[], T]) -> T:
    """Work that waits for the database to come back."""
    while True:
        try:
            return work()
        except Unreachable:
            sleep(0.5)


@dataclass
class _Step:
    job: str
    operation: Operation[Any, Any]
    request: Message
    context: Context
    progress: dict[str, Any] = field(default_factory=dict)


class Runner:
    def __init__(self, store: Store, operations: Iterable[Operation[Any, Any]]) -> None:
        self._store, self._jobs = store, store.jobs
        self._operations = {operation.name: operation for operation in operations}
        self._steps: dict[Control, _Step] = {}
        # Chunks share a request, with whatever they have loaded into it.
        self._shared = lru_cache(maxsize=4)(self._load)

    def start(self, job: str) -> int:
        """Run the job, or return the number of chunks that must run first."""

        def work(step: _Step) -> int:
            self._jobs.update(job, state="running")
            chunks = step.operation.chunks
            if chunks and (count := chunks.count(step.request, step.context)):
                self._jobs.update(job, stage="chunks", total=count)
                return count
            self._succeed(job, step.operation.run(step.request, step.context))
            return 0

        return self._attempt(job, work, self._load) or 0

    def part(self, job: str, index: int) -> int | None:
        """How many of the job's parts are still missing; None if it has ended."""

        def work(step: _Step) -> int:
            assert step.operation.chunks
            if not self._jobs.has_part(job, index):
                part = step.operation.chunks.part(step.request, step.context, index)
                patiently(partial(self._jobs.add_part, job, index, part.model_dump_json()))
            status = self._jobs.status(job)
            return (status.total or 0) - status.done

        return self._attempt(job, work, self._shared)

    def combine(self, job: str) -> None:
        def work(step: _Step) -> None:
            chunks = step.operation.chunks
            assert chunks
            parts = list(map(chunks.part_type.model_validate_json, self._jobs.parts(job)))
            self._succeed(job, chunks.combine(step.request, step.context, parts))

        self._attempt(job, work, self._load)

    def sync_progress(self) -> None:
        """From another thread: publish progress, and stop work on a job that has ended."""
        for control, step in self._steps.copy().items():
            progress, step.progress = step.progress, {}
            if not self._jobs.is_open(step.job):
                control.cancel()
            elif progress and not step.operation.chunks:
                self._jobs.update(step.job, **progress)

    def _load(self, job: str) -> tuple[Operation[Any, Any], Message, int]:
        name, request, budget = self._jobs.task(job)
        if name not in self._operations:
            raise WugdError(f"a worker does not know the operation '{name}'; upgrade it")
        operation = self._operations[name]
        return operation, requests.load(operation.request, request), budget

    def _attempt(
        self,
        job: str,
        work: Callable[[_Step], T],
        load: Callable[[str], tuple[Operation[Any, Any], Message, int]],
    ) -> T | None:
        """None if the job has ended, or fails here."""

        def once() -> T | None:
            if not self._jobs.is_open(job):
                return None
            operation, request, budget = load(job)

            def report(stage: str, done: int, total: int | None) -> None:
                step.progress = {"stage": stage, "done": done, "total": total}

            control = Control(budget=budget, progress=report)
            step = _Step(job, operation, request, Context(control, self._store.for_job(job)))
            self._steps[control] = step
            try:
                return work(step)
            finally:
                del self._steps[control]

        try:
            return patiently(once)
        except Cancelled:
            return None
        except WugdError as error:
            fault = error
        # A panic in Rust is no Exception, and must not leave the job running for ever.
        except BaseException as error:
            log.error("job %s failed", job, exc_info=error)
            fault = WugdError(f"wugd failed on this job: {type(error).__name__}: {error}")
        patiently(partial(self._jobs.fail, job, fault))
        return None

    def _succeed(self, job: str, result: Message | Encoded[Any]) -> None:
        text, found = result.to_json().decode(), decoded(result)
        shortfall = found.find_shortfall() if isinstance(found, BaseResult) else None
        patiently(partial(self._jobs.succeed, job, text, shortfall))
