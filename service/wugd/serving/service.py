"""The one object under both protocols. A door brings it bytes and a way to decode them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from time import monotonic
from typing import Any, NamedTuple

from wugd._core import BRIEF, Control
from wugd.errors import TooLarge, Unauthenticated, WugdError
from wugd.messages import Encoded, Message
from wugd.operations import Context, Operation
from wugd.operations.jobs import WATCH_SECONDS, JobStatus, status_of
from wugd.operations.predict import PredictRequest, predict
from wugd.scopes import Needs, covers
from wugd.serving.access import NEEDS_KEY, Access
from wugd.serving.catalogue import Catalogue
from wugd.serving.metrics import Metrics
from wugd.serving.pool import Pool
from wugd.settings import Settings
from wugd.store import Store

Encoder = Callable[[Message | Encoded[Any]], bytes]

# A prediction this small is answered on the event loop, which is quicker than handing it over.
_BRIEF_BYTES = 16 << 10
_KEYLESS_BYTES = 4 << 20
_QUICK_THREADS = 4
_QUICK_QUEUE_LENGTH = 1000
# Proxies close a stream that stays silent.
_REPEAT_SECONDS = 15


class Caller(NamedTuple):
    authorization: str | None
    address: str


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings)
        self._pool = Pool(settings.workers, settings.queue_length)
        self._quick_pool = Pool(_QUICK_THREADS, _QUICK_QUEUE_LENGTH)
        self.metrics = Metrics(self._pool.__len__)
        rate = None if settings.rate_limit == "off" else settings.rate_limit
        self.access = Access(self.store.keys, rate)
        self._brief = Context(Control(budget=min(BRIEF, settings.max_candidates)), self.store)
        self.models = Catalogue(self._brief)

    async def require_key(self, caller: Caller, scope: Needs = "write") -> bool:
        """Refuse a caller who lacks the scope. Whether it has a key, which "public" leaves open."""
        has_key = await self.access.admit(*caller)
        if not has_key and scope != "public":
            raise Unauthenticated(NEEDS_KEY)
        return has_key

    def check_size(self, size: int, has_key: bool) -> None:
        most = self.settings.max_request_bytes
        if size > most:
            raise TooLarge(f"the request is too large: the limit is {most:,} bytes")
        if size > _KEYLESS_BYTES and not has_key:
            raise TooLarge(
                f"the request is too large: without a key the limit is {_KEYLESS_BYTES:,} bytes"
            )

    async def run(
        self, operation: Operation[Any, Any], decode: Callable[[], Message], encode: Encoder
    ) -> bytes:
        """Decode, run and encode, all off the event loop."""

        def work(control: Control) -> bytes:
            return encode(operation.run(decode(), Context(control, self.store)))

        pool = self._quick_pool if operation.quick else self._pool
        try:
            return await pool.run(work, self.settings.max_candidates)
        finally:
            if covers(operation.scope, "write"):
                self.models.expire()

    def predict_briefly(
        self, size: int, decode: Callable[[], PredictRequest], encode: Encoder
    ) -> bytes | None:
        """A small prediction, at once; None if it should be `run`."""
        if size > _BRIEF_BYTES:
            return None
        try:
            return encode(predict.run(decode(), self._brief))
        except TooLarge:
            return None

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

    def close(self) -> None:
        self._pool.close()
        self._quick_pool.close()
        self.store.database.close()


def as_wugd_error(error: Exception) -> WugdError:
    """A fault of wugd's own is logged in full, and tells the caller nothing more."""
    if isinstance(error, WugdError):
        return error
    logging.getLogger("wugd").error("a request failed", exc_info=error)
    return WugdError("wugd failed on this request; the server's log has the cause")
