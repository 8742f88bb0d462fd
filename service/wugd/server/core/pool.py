"""Heavy work, off the event loop. A full queue refuses at once."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from prometheus_client import Gauge

from wugd._core import Control
from wugd.errors import Unavailable
from wugd.server.core.rates import BUSY

T = TypeVar("T")


class Pool:
    def __init__(self, workers: int, queue_length: int, gauge: Gauge) -> None:
        self._threads = ThreadPoolExecutor(workers, thread_name_prefix="wugd")
        # The loop starts each piece of work. Threads that took the next by themselves would keep
        # the GIL from it, and it would fall seconds behind with its refusals.
        self._free = asyncio.Semaphore(workers)
        self._capacity = workers + queue_length
        self._controls: set[Control] = set()
        self._gauge = gauge

    def check_room(self) -> None:
        if len(self._controls) >= self._capacity:
            raise Unavailable(BUSY)

    async def run(self, work: Callable[[Control], T], budget: int) -> T:
        """Cancelling the wait cancels the work."""
        self.check_room()
        control = Control(budget=budget)
        self._controls.add(control)
        self._gauge.inc()
        try:
            async with self._free:
                return await asyncio.wrap_future(self._threads.submit(work, control))
        finally:
            control.cancel()
            self._controls.remove(control)
            self._gauge.dec()

    def close(self) -> None:
        for control in self._controls:
            control.cancel()
        self._threads.shutdown(cancel_futures=True)
