"""Jobs on DBOS, which gives each piece of work to one worker and keeps it until it is done.

A workflow's ID is its job's, with a suffix, so that queueing it twice queues it once. DBOS holds
only IDs and counts: requests, parts and results are in the store.
"""

import json
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from dbos import DBOS, Serializer

from wugd.errors import WugdError
from wugd.jobs.runner import Runner
from wugd.store import Store

T = TypeVar("T")

_QUEUE = "wugd"
# DBOS would otherwise take a digest of the code, and a new release would strand waiting jobs.
# It must change if the workflows below come to take other steps.
_VERSION = "1"
WINDOW = 256
"""How many of a job's chunks are queued at once. Each that ends queues one more, so that no one
worker has to queue them all, and a cancelled job leaves few behind."""
MAX_DEATHS = 25
_LOST = "MAX_RECOVERY_ATTEMPTS_EXCEEDED"


class _Json(Serializer):
    """In place of pickle. An exception is kept as its text."""

    def serialize(self, data: Any) -> str:
        return json.dumps(data, default=repr)

    def deserialize(self, serialized_data: str) -> Any:
        return json.loads(serialized_data)

    def name(self) -> str:
        return "json"


class Workflows:
    """DBOS is global, so a process has one of these."""

    def __init__(self, store: Store, runner: Runner, worker: str) -> None:
        self._store = store
        self._is_busy = threading.Event()
        DBOS(
            config={
                "name": "wugd",
                "system_database_url": store.database.url.render_as_string(hide_password=False),
                "db_engine_kwargs": {"connect_args": dict(store.database.connect_args)},
                "application_version": _VERSION,
                "executor_id": worker,
                "serializer": _Json(),
                "enable_otlp": False,
                "use_listen_notify": False,
                "sys_db_pool_size": 4,
                "log_level": "ERROR",
            }
        )

        @DBOS.workflow(name="start", max_recovery_attempts=MAX_DEATHS - 1)
        def start(job: str) -> None:
            count = self._step(runner.start, job)
            for index in range(min(count, WINDOW)):
                _enqueue_part(job, index, count)
            self._ask_for_more()

        @DBOS.workflow(name="part", max_recovery_attempts=MAX_DEATHS - 1)
        def part(job: str, index: int, count: int) -> None:
            missing = self._step(runner.part, job, index)
            if missing == 0:
                _enqueue("combine", job)
            elif missing and index + WINDOW < count:
                _enqueue_part(job, index + WINDOW, count)
            self._ask_for_more()

        @DBOS.workflow(name="combine", max_recovery_attempts=MAX_DEATHS - 1)
        def combine(job: str) -> None:
            self._step(runner.combine, job)
            self._ask_for_more()

        DBOS.launch()
        # One at a time, since a step uses all the worker's threads.
        DBOS.register_queue(_QUEUE, worker_concurrency=1, polling_interval_sec=0.5)

    def hand_over(self) -> None:
        """Queue the jobs that were submitted. Callers thus need only the store, and no DBOS."""
        for job in self._store.jobs.waiting():
            _enqueue("start", job)
            self._store.jobs.update(job, handed_over=True)
            DBOS.wake_queue(_QUEUE)

    def take_over(self, living: Callable[[], set[str]]) -> None:
        """Queue again what dead workers held, and fail the jobs that cannot go on."""
        held = DBOS.list_workflows(status=["PENDING", "ERROR", _LOST], load_input=False)
        # In this order: a worker that took work before the listing had shown itself by then.
        dead = {w.executor_id or "" for w in held if w.status == "PENDING"} - living()
        if dead and DBOS.recover_workflows(sorted(dead)):
            DBOS.wake_queue(_QUEUE)
        for workflow in (w for w in held if w.status != "PENDING"):
            cause = (
                f"{MAX_DEATHS} workers in turn died on this job, perhaps for lack of memory"
                if workflow.status == _LOST
                else f"wugd failed on this job: {workflow.error}"
            )
            self._store.jobs.fail(workflow.workflow_id.partition("/")[0], WugdError(cause))
            DBOS.delete_workflow(workflow.workflow_id)

    def forget(self, job: str) -> None:
        DBOS.delete_workflow(_id("start", job), delete_children=True)
        self._store.jobs.delete(job)

    def _step(self, work: Callable[..., T], *arguments: object) -> T:
        self._is_busy.set()
        return DBOS.run_step({"name": work.__name__}, work, *arguments)

    def _ask_for_more(self) -> None:
        """Without waiting for the next poll. DBOS frees the worker just after a workflow ends."""

        def ask() -> None:
            for milliseconds in (2, 2, 4, 8, 16, 32, 64):
                if self._is_busy.wait(milliseconds / 1000):
                    return
                DBOS.wake_queue(_QUEUE)

        self._is_busy.clear()
        threading.Thread(target=ask, daemon=True).start()


def _id(workflow: str, job: str, *arguments: int) -> str:
    return "/".join([job, workflow, *map(str, arguments)])


def _enqueue_part(job: str, index: int, count: int) -> None:
    # By their index, the chunks of a new job go before the later ones of an old job.
    _enqueue("part", job, index, count, priority=2 + index)


def _enqueue(workflow: str, job: str, *arguments: int, priority: int = 1) -> None:
    DBOS.enqueue_workflow_with_options(
        {
            "workflow_name": workflow,
            "queue_name": _QUEUE,
            "workflow_id": _id(workflow, job, *arguments),
            "app_version": _VERSION,
            "priority": priority,
        },
        job,
        *arguments,
    )
