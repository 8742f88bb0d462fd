"""Work off the event loop, in which small work never waits for large.

Nobody can tell from a request how long it will take. So each starts in a lane for small work, and
leaves that lane if it uses more than `SMALL_SECONDS`. If the lane for large work has a free place,
it goes on there. If not, it is stopped, joins that lane's queue, and later starts again.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from math import inf
from threading import Event
from time import thread_time
from typing import TypeVar

from prometheus_client import Gauge

from wugd._core import Control
from wugd.errors import Cancelled, Unavailable
from wugd.server.core.rates import BUSY
from wugd.server.core.turns import TURN_SECONDS, Turns

T = TypeVar("T")

SMALL_SECONDS = 0.1
"""Of its thread's own time, so that work does not look large on a busy machine."""
# The lanes are the real limit: a thread is made only when none is idle.
_MAX_THREADS = 4096


class Lane:
    """Lets `width` pieces of work run and `queue_length` wait, and refuses more at once.

    The loop starts each piece. Threads that took the next by themselves would keep the GIL from it,
    and it would fall seconds behind with its refusals.
    """

    def __init__(self, gauge: Gauge, queue_length: int, width: int) -> None:
        self._places = asyncio.Semaphore(width)
        self._room = width + queue_length
        self._gauge = gauge

    @property
    def is_busy(self) -> bool:
        return self._places.locked()

    def check_room(self) -> None:
        if not self._room:
            raise Unavailable(BUSY)

    async def enter(self) -> None:
        self.check_room()
        self._count(1)
        try:
            await self._places.acquire()
        except asyncio.CancelledError:
            self._count(-1)
            raise

    def leave(self) -> None:
        self._places.release()
        self._count(-1)

    def _count(self, change: int) -> None:
        self._room -= change
        self._gauge.inc(change)


class _MustQueue(Cancelled):
    pass


class _Place:
    """One piece of work's place in a lane, for as long as its thread is busy."""

    def __init__(self, lane: Lane, large: Lane, turns: Turns) -> None:
        self._lane: Lane | None = lane
        self._large, self._loop = large, asyncio.get_running_loop()
        self._deadline: float | None = inf if lane is large else None
        self._must_queue = False
        self._turns, self._turn, self._turn_end = turns, Event(), inf

    def run(self, work: Callable[[Control], T], control: Control) -> T:
        self._turn_end = thread_time() + TURN_SECONDS
        try:
            return work(control)
        finally:
            self._turns.leave(self._turn)

    def on_progress(self, *_: object) -> None:
        """On the work's thread. The clock starts at its first report, which is after imports."""
        if self._must_queue:
            raise _MustQueue
        if self._deadline is None:
            self._deadline = thread_time() + SMALL_SECONDS
        elif thread_time() > self._deadline:
            self._deadline = inf
            asyncio.run_coroutine_threadsafe(self._move(), self._loop)
        if thread_time() > self._turn_end:
            self._turns.wait(self._turn)
            self._turn_end = thread_time() + TURN_SECONDS

    async def _move(self) -> None:
        if self._large.is_busy:
            self._must_queue = True
        elif self._lane is not None:
            # With a free place this does not wait, so the work cannot end meanwhile.
            await self._large.enter()
            self._lane.leave()
            self._lane = self._large

    def leave(self) -> None:
        if self._lane is not None:
            self._lane.leave()
            self._lane = None

    def leave_from_thread(self, _: object) -> None:
        # The loop may have closed.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self.leave)


class Pool:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_MAX_THREADS, thread_name_prefix="wugd")
        self._controls: set[Control] = set()
        self._turns = Turns()

    async def run(self, work: Callable[[Control], T], budget: int, lane: Lane, large: Lane) -> T:
        """Cancelling the wait cancels the work."""
        with suppress(_MustQueue):
            return await self._attempt(work, budget, lane, large)
        return await self._attempt(work, budget, large, large)

    async def _attempt(
        self, work: Callable[[Control], T], budget: int, lane: Lane, large: Lane
    ) -> T:
        await lane.enter()
        place, thread = _Place(lane, large, self._turns), None
        control = Control(budget=budget, progress=place.on_progress)
        self._controls.add(control)
        try:
            thread = self._threads.submit(place.run, work, control)
            return await asyncio.wrap_future(thread)
        finally:
            control.cancel()
            self._controls.remove(control)
            if thread is None or thread.done():
                place.leave()
            else:
                thread.add_done_callback(place.leave_from_thread)
            # It holds any error, whose traceback holds this frame and a request's memory.
            del thread

    def close(self) -> None:
        for control in self._controls:
            control.cancel()
        self._threads.shutdown(cancel_futures=True)
