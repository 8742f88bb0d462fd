"""A worker as a process: `wugd worker`, and the one that `wugd serve` keeps beside itself."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from time import monotonic, sleep
from typing import Any, NoReturn

from wugd.errors import Unavailable
from wugd.logs import Log
from wugd.operations import Operation
from wugd.settings import Settings
from wugd.store import Store

_LOOK_SECONDS = 0.25
_CHECK_SECONDS = 1
_IDLE_SECONDS = 300
_LEAVE_SECONDS = 10


def work(
    operations: Iterable[Operation[Any, Any]], on_start: Callable[[], None], attached: bool = False
) -> NoReturn:
    """Run jobs until SIGINT or SIGTERM or, if `attached`, until standard input closes."""
    # Unlike an Event, it is safe in a signal handler.
    stops: SimpleQueue[None] = SimpleQueue()

    def stop(*_: object) -> None:
        stops.put(None)
        # Even if the database does not answer.
        threading.Timer(_LEAVE_SECONDS, os._exit, [0]).start()

    if attached:
        _follow_parent(stop)
    from wugd.jobs.worker import Worker

    log = Log()
    log.start()
    worker = Worker(Settings.from_environment(), operations)
    if attached and sys.platform != "win32":
        # Predictions come first.
        os.nice(10)
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, stop)
    if stops.empty():
        worker.start()
        on_start()
    # On Windows, Ctrl-C interrupts a sleep but not a wait.
    while stops.empty():
        sleep(_LOOK_SECONDS)
    with suppress(Unavailable):
        worker.leave()
    log.close()
    # A step may have hours to go, and whoever takes over will run it again.
    os._exit(0)


def _follow_parent(stop: Callable[[], None]) -> None:
    """The system closes the parent's end of the pipe, however the parent dies."""
    # On Windows, loading NumPy's libraries hangs while a read of standard input is pending.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def follow() -> None:
        os.read(pipe, 1)
        stop()

    threading.Thread(target=follow, daemon=True).start()


@contextmanager
def attached_worker(store: Store, settings: Settings) -> Iterator[None]:
    """Keep a worker process while there is work for it, and start another if it dies."""
    stop = threading.Event()
    # One core is left for predictions.
    environment = {"RAYON_NUM_THREADS": str(max(1, (os.cpu_count() or 1) - 1))} | dict(os.environ)
    # -P: a folder named wugd in the current one must not be imported in place of the package.
    command = [sys.executable, "-P", "-m", "wugd", "worker", "--attached"]

    def has_work() -> bool | None:
        """None if the database cannot say."""
        try:
            return store.jobs.need_a_worker(settings.keep_jobs)
        except Unavailable:
            return None

    def run_until_idle() -> None:
        # Leaving this block closes the worker's standard input, and waits for it to end.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, env=environment, start_new_session=True
        ) as process:
            needed = monotonic()
            while not stop.wait(_CHECK_SECONDS) and process.poll() is None:
                if has_work() is not False:
                    needed = monotonic()
                elif monotonic() - needed > _IDLE_SECONDS:
                    return

    def keep() -> None:
        while not stop.wait(_LOOK_SECONDS):
            if has_work():
                run_until_idle()

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stop.set()
        keeper.join(_LEAVE_SECONDS)
