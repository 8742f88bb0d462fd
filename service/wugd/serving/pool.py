"""Heavy work, off the event loop. A full queue refuses at once."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from wugd._core import Control
from wugd.errors import Unavailable

T = TypeVar("T")


class Pool:
    def __init__(self, workers: int, queue_length: int) -> None:
        self._threads = ThreadPoolExecutor(workers, thread_name_prefix="wugd")
        self._capacity = workers + queue_length
        self._controls: set[Control] = set()

    def __len__(self) -> int:
        return len(self._controls)

    async def run(self, work: Callable[[Control], T], budget: int) -> T:
        """Cancelling the wait cancels the work."""
        if len(self._controls) >= self._capacity:
            raise Unavailable("the service is busy; try again shortly")
        control = Control(budget=budget)
        self._controls.add(control)
        try:
            return await asyncio.wrap_future(self._threads.submit(work, control))
        finally:
            control.cancel()
            self._controls.remove(control)

    def close(self) -> None:
        for control in self._controls:
            control.cancel()
        self._threads.shutdown(cancel_futures=True)
