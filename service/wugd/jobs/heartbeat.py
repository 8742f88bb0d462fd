"""Which workers are alive. DBOS recovers a dead one's work, but does not notice its death."""

from collections.abc import Callable
from time import monotonic

from wugd.store.workers import Workers


class HeartbeatMonitor:
    def __init__(
        self, workers: Workers, me: str, timeout: float, clock: Callable[[], float] = monotonic
    ) -> None:
        self._workers, self._me, self._timeout, self._clock = workers, me, timeout, clock
        self._since: dict[tuple[str, int], float] = {}
        self._last_heard = clock()

    def living(self) -> set[str]:
        """A worker whose count of beats has stood still for the timeout is struck off."""
        beats, now = self._workers.beats(), self._clock()
        if now - self._last_heard > self._timeout / 2:
            # The database was away or this machine slept, which says nothing about the others.
            self._since.clear()
        self._last_heard = now
        self._since = {beat: self._since.get(beat, now) for beat in beats.items()}
        for (worker, _), since in self._since.items():
            if now - since > self._timeout and worker != self._me:
                self._workers.remove(worker)
                del beats[worker]
        return {*beats, self._me}
