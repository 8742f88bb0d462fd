"""Long work takes turns, so that no more threads are busy than there are cores.

The event loop must often wait for another thread to take and return the GIL. Among a dozen busy
threads that one is long in being scheduled. Lowering their priority makes that wait longer still.
"""

import os
from itertools import islice
from threading import Event, Lock

TURN_SECONDS = 0.02
"""Of a thread's own time. The first is free, so brief work never waits."""
# Those whose turn it is may be waiting too: for the database, or for a lock that this one holds.
_MOST_WAIT_SECONDS = 1.0


class Turns:
    def __init__(self, cores: int = os.cpu_count() or 1) -> None:
        self._cores, self._lock = cores, Lock()
        self._queue: dict[Event, None] = {}

    def wait(self, turn: Event) -> None:
        """Go to the end of the queue, and wait to be among its first."""
        with self._lock:
            self._queue.pop(turn, None)
            turn.clear()
            self._queue[turn] = None
            self._wake()
        turn.wait(_MOST_WAIT_SECONDS)

    def leave(self, turn: Event) -> None:
        with self._lock:
            self._queue.pop(turn, None)
            self._wake()

    def _wake(self) -> None:
        for turn in islice(self._queue, self._cores):
            turn.set()
