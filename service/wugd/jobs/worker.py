"""A worker's threads: its heartbeat, and the upkeep that all workers share."""

import secrets
import threading
from collections.abc import Callable, Iterable
from time import sleep
from typing import Any

from wugd.errors import Unavailable
from wugd.jobs.heartbeat import HeartbeatMonitor
from wugd.jobs.runner import Runner, log
from wugd.jobs.workflows import Workflows
from wugd.operations import Operation
from wugd.settings import Settings
from wugd.store import Store

_ATTEND_SECONDS = 0.25
_EXPIRE_SECONDS = 60


class Worker:
    def __init__(self, settings: Settings, operations: Iterable[Operation[Any, Any]]) -> None:
        self.name = secrets.token_hex(8)
        self._settings, self._store = settings, Store(settings)
        self._runner = Runner(self._store, operations)
        self._has_left = False

    def start(self) -> None:
        """Take work, in other threads, until the process ends."""
        store, timeout = self._store, self._settings.worker_timeout
        store.database.keep_purging()
        store.workers.beat(self.name)
        self._repeat(lambda: store.workers.beat(self.name), timeout / 5)
        workflows = Workflows(store, self._runner, self.name)
        monitor = HeartbeatMonitor(store.workers, self.name, timeout)

        def expire() -> None:
            while jobs := store.jobs.expired(self._settings.keep_jobs):
                for job in jobs:
                    workflows.forget(job)

        self._repeat(workflows.hand_over, _ATTEND_SECONDS)
        self._repeat(self._runner.sync_progress, _ATTEND_SECONDS)
        self._repeat(lambda: workflows.take_over(monitor.living), min(1, timeout / 10))
        self._repeat(expire, _EXPIRE_SECONDS)

    def leave(self) -> None:
        """Just before the process ends, so that others take over without waiting."""
        self._has_left = True
        self._store.workers.remove(self.name)

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        def loop() -> None:
            is_failing = False
            while not self._has_left:
                try:
                    chore()
                    is_failing = False
                except Exception as error:
                    if not is_failing:
                        log.warning("%s", error, exc_info=not isinstance(error, Unavailable))
                    is_failing = True
                sleep(seconds)

        threading.Thread(target=loop, daemon=True).start()
