"""Limits on how fast requests come, and on how many wait for the event loop."""

import asyncio
from time import monotonic, thread_time
from typing import Literal

from wugd.errors import RateLimited, Unavailable

BUSY = "the service is busy; try again shortly"

_BURST_SECONDS = 10.0
_MAX_SENDERS = 100_000
# Reading the thread's clock is a system call.
_CHECK_EVERY = 8
_OVERLOAD_SECONDS = 1.0


class Rate:
    def __init__(self, per_second: float | Literal["off"], who: str) -> None:
        self._per_second = None if per_second == "off" else per_second
        self._who = who
        # By sender, when its requests so far will have been paid for at the allowed rate.
        self._paid_until: dict[str, float] = {}

    def charge(self, sender: str) -> None:
        if self._per_second is None:
            return
        now = monotonic()
        paid_until = max(now, self._paid_until.get(sender, now))
        if paid_until >= now + _BURST_SECONDS:
            raise RateLimited(f"{self._who} may send {self._per_second:g} requests a second")
        if len(self._paid_until) >= _MAX_SENDERS:
            self._paid_until.clear()
        self._paid_until[sender] = paid_until + 1 / self._per_second


class Backlog:
    """Refuses small predictions when too many have arrived at once.

    They have no queue but the event loop, each turn of which takes all that has arrived. Once a
    turn has worked for `seconds`, the rest of it is refused. That allows for a burst; while the
    overload lasts, turns are a fifth as long, so that both answers and refusals come promptly.
    The clock is the thread's own, so that a machine that pauses does not look overloaded.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._count, self._is_full = 0, False
        self._deadline = self._overloaded_until = 0.0

    def join(self) -> None:
        self._count += 1
        if self._count == 1:
            asyncio.get_running_loop().call_soon(self._next_turn)
        elif self._count == _CHECK_EVERY:
            is_overloaded = monotonic() < self._overloaded_until
            self._deadline = thread_time() + self._seconds / (5 if is_overloaded else 1)
        elif self._is_full or (self._count % _CHECK_EVERY == 0 and thread_time() > self._deadline):
            self._is_full, self._overloaded_until = True, monotonic() + _OVERLOAD_SECONDS
            raise Unavailable(BUSY)

    def _next_turn(self) -> None:
        self._count, self._is_full = 0, False
