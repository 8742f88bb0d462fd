"""The one object under both protocols. A door brings it bytes and a way to decode them."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial
from time import monotonic
from typing import Any

from wugd._core import BRIEF, Control
from wugd.errors import TimedOut, TooLarge, Unavailable, WugdError
from wugd.logs import Log
from wugd.messages import Encoded, Message
from wugd.models import Model
from wugd.operations import Context, Operation
from wugd.operations.admin.jobs import WATCH_SECONDS, JobStatus, status_of
from wugd.operations.grammars.predict import PredictRequest, predict, result_of
from wugd.scopes import covers
from wugd.server.core.access import Access
from wugd.server.core.callers import Caller, Callers
from wugd.server.core.catalogue import Catalogue
from wugd.server.core.metrics import Metrics
from wugd.server.core.pool import Lane, Pool, T
from wugd.server.core.rates import Backlog
from wugd.settings import Settings
from wugd.store import Store

Encoder = Callable[[Message | Encoded[Any]], bytes]

STOPPING = "the server is stopping; try again"
LAST_CALL_SECONDS = 2
"""How long a stopping server waits for a request that may be on its way."""

_PROBES = ("health", "readiness")
# A prediction this small is answered on the event loop, which is quicker than handing it over.
_BRIEF_BYTES = 16 << 10
# A larger request is large work from its start.
_SMALL_BYTES = 1 << 20
_KEYLESS_BYTES = 4 << 20
# Responses that wait in them share one commit.
_QUICK_THREADS = 8
_QUICK_QUEUE_LENGTH = 1000
# Proxies close a stream that stays silent.
_REPEAT_SECONDS = 15


class Service:
    def __init__(self, settings: Settings, log: Log) -> None:
        self.settings, self._log = settings, log
        self.store = Store(settings)
        self.metrics = metrics = Metrics()
        self._pool = Pool()
        # Callers with and without a key share no lane. Nor do two operations, until they are large.
        heavy = partial(Lane, metrics.heavy_requests, settings.queue_length)
        quick = partial(Lane, metrics.quick_requests, _QUICK_QUEUE_LENGTH, _QUICK_THREADS)
        self._large = {True: heavy(settings.workers), False: heavy(1)}
        self._small = defaultdict[object, Lane](lambda: heavy(settings.workers))
        self._quick = {True: quick(), False: quick()}
        self.backlog = Backlog(settings.max_backlog)
        self.callers = Callers(settings.trusted_proxies)
        self.access = Access(self.store.keys, settings)
        self._brief_control = Control(budget=min(BRIEF, settings.max_candidates), brief=True)
        self._brief = Context(self._brief_control, self.store)
        self.models = Catalogue(self._brief)
        self.is_draining = False
        """Whether it wants no more requests, though it still takes them."""
        self.is_stopping = False

    def max_bytes(self, has_key: bool) -> int:
        most = self.settings.max_request_bytes
        return most if has_key or most < _KEYLESS_BYTES else _KEYLESS_BYTES

    def check_size(self, size: int, has_key: bool) -> None:
        if size > (most := self.max_bytes(has_key)):
            why = "without a key " if most < self.settings.max_request_bytes else ""
            raise TooLarge(f"the request is too large: {why}the limit is {most:,} bytes")

    def check_room(self, operation: Operation[Any, Any], has_key: bool, size: int = 0) -> None:
        """Before a request is read, so that refusing it costs little."""
        self._lanes_for(operation, has_key, size)[0].check_room()

    async def run(
        self,
        operation: Operation[Any, Any],
        read: Callable[[Control], object],
        encode: Callable[[Any], T],
        *,
        has_key: bool,
        size: int = 0,
        budget: int | None = None,
    ) -> T:
        """Read a request's fields, check them, run it and encode, all off the event loop."""

        def work(control: Control) -> T:
            request = operation.request.checked(read(control))
            return encode(operation.run(request, Context(control, self.store)))

        return await self.in_pool(operation, work, has_key=has_key, size=size, budget=budget)

    async def in_pool(
        self,
        operation: Operation[Any, Any],
        work: Callable[[Control], T],
        *,
        has_key: bool,
        size: int = 0,
        budget: int | None = None,
    ) -> T:
        """Any work for an operation, within the caller's limits. A `budget` can only lower them."""
        settings = self.settings
        most, seconds = settings.max_candidates, settings.request_timeout
        if not has_key:
            most = min(most, settings.max_keyless_candidates)
            seconds = min(seconds, settings.keyless_timeout)
        lanes = self._lanes_for(operation, has_key, size)
        try:
            async with asyncio.timeout(seconds) as limit:
                return await self._pool.run(work, min(budget or most, most), *lanes)
        except TooLarge as error:
            raise error if has_key else TooLarge(f"without a key: {error}") from None
        except TimeoutError:
            if not limit.expired():
                raise
            who = "a request" if has_key else "without a key, a request"
            advice = "; submit it as a job" if operation.long else ""
            raise TimedOut(f"{who} may take {seconds:g} seconds{advice}") from None
        finally:
            if covers(operation.scope, "write"):
                self.models.expire()
            if operation.scope == "admin":
                self.access.expire()

    def _lanes_for(
        self, operation: Operation[Any, Any], has_key: bool, size: int
    ) -> tuple[Lane, Lane]:
        """Where a request starts, and where it goes if it proves large."""
        large = self._large[has_key]
        if size > _SMALL_BYTES:
            return large, large
        if operation.quick:
            return self._quick[has_key], large
        return self._small[operation, has_key, size > _BRIEF_BYTES], large

    def predict_plainly(
        self, model: Model, size: int, words: bytes | Sequence[str], encode: Encoder
    ) -> bytes | None:
        """The commonest request: a few words, or their JSON, and no options. Otherwise None."""
        if size > _BRIEF_BYTES or model.hierarchy:
            return None
        control = self._brief_control
        try:
            predictions = (
                model.predict_json(words, control)
                if isinstance(words, bytes)
                else model.predict(words[:], (), None, None, control)
            )
        except TooLarge:
            return None
        return None if predictions is None else encode(result_of(model, predictions))

    def predict_briefly(
        self, size: int, read: Callable[[Control], object], encode: Encoder
    ) -> bytes | None:
        """A small prediction, at once; None if it should be `run`."""
        if size > _BRIEF_BYTES:
            return None
        try:
            request = PredictRequest.checked(read(self._brief_control))
            return encode(predict.run(request, self._brief))
        except TooLarge:
            return None

    async def predict_json(
        self, model: Model, body: bytes, read: Callable[[Control], object], has_key: bool
    ) -> bytes:
        """In the pool. The core reads a plain list of words itself, if that is soon done."""

        def work(control: Control) -> bytes:
            if len(body) <= _SMALL_BYTES and (found := model.predict_json(body, control)):
                return result_of(model, found).to_json()
            request = PredictRequest.checked(read(control))
            return predict.run(request, Context(control, self.store)).to_json()

        return await self.in_pool(predict, work, has_key=has_key, size=len(body))

    async def watch(self, job: str) -> AsyncIterator[JobStatus]:
        """A job's status at once and at each change, until it ends. It holds no thread."""
        last, sent = None, monotonic()
        while True:
            status = await asyncio.to_thread(status_of, job, self._brief)
            if status != last or monotonic() - sent > _REPEAT_SECONDS:
                last, sent = status, monotonic()
                yield status
            if status.finished:
                return
            await asyncio.sleep(WATCH_SECONDS)
            if self.is_stopping:
                raise Unavailable(STOPPING)

    def record(self, protocol: str, caller: Caller, seconds: float) -> None:
        """Count and log a request that has ended."""
        code, wanted = caller.code, self.settings.log_requests
        self.metrics.record(protocol, caller.operation, code, seconds)
        if (wanted == "all" and caller.operation not in _PROBES) or (
            code != "ok" and wanted != "none"
        ):
            # With the time of a response, a participant's address would say whose it is.
            address = "" if caller.authorization is None else caller.address
            self._log.add(
                f'"level":"info","request_id":"{caller.request_id}","protocol":"{protocol}",'
                f'"operation":"{caller.operation}","code":"{code}","ms":{seconds * 1000:.2f},'
                f'"address":"{address}","key":"{caller.key}"'
            )

    def close(self) -> None:
        self._pool.close()
        self.store.database.close()


def as_wugd_error(error: Exception) -> WugdError:
    """A fault of wugd's own is logged in full, and tells the caller nothing more."""
    if isinstance(error, WugdError):
        return error
    logging.getLogger("wugd").error("a request failed", exc_info=error)
    return WugdError("wugd failed on this request; the server's log has the cause")
