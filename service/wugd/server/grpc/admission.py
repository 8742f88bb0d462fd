"""Letting the service see how many predictions are waiting, so that it can refuse the excess.

`grpc.aio` hands over one call per turn of the loop, and keeps the others where nobody can count
them. Its own limit on those cancels them, which tells a client nothing.
"""

import asyncio
from time import monotonic, thread_time

_QUIET_SECONDS = 0.001
_MOST_HELD_SECONDS = 0.25
_CROWD = 32


class CallBatcher:
    """After each `seconds` of work, holds calls back until no more come, then lets all go on.

    They then share one turn, as REST's requests do. While it finds a crowd, it keeps doing so.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._next_look = self._last_arrival = 0.0
        self._held: list[asyncio.Future[None]] = []

    async def join(self) -> None:
        if self._held or thread_time() >= self._next_look:
            loop, self._last_arrival = asyncio.get_running_loop(), monotonic()
            if not self._held:
                loop.call_later(_QUIET_SECONDS, self._release, monotonic() + _MOST_HELD_SECONDS)
            self._held.append(turn := loop.create_future())
            await turn

    def _release(self, deadline: float) -> None:
        if monotonic() < min(deadline, self._last_arrival + _QUIET_SECONDS):
            asyncio.get_running_loop().call_later(_QUIET_SECONDS, self._release, deadline)
            return
        held, self._held = self._held, []
        self._next_look = thread_time() + (self._seconds if len(held) < _CROWD else 0)
        for turn in held:
            if not turn.done():
                turn.set_result(None)
