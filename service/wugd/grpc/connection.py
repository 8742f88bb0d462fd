"""A gRPC connection on the event loop. The Rust core speaks HTTP/2, and each call is a task."""

import asyncio
import zlib
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any, cast

from wugd._core import GrpcConnection, GrpcStream
from wugd.errors import InvalidInput, TimedOut, Unavailable
from wugd.serving import LAST_CALL_SECONDS, STOPPING, Caller, Service

# For this long, a stream whose requests are all there may keep the loop from other callers.
_TURN_SECONDS = 0.002
_IDLE_SECONDS = 300
_GZIP_OR_DEFLATE = 32 + zlib.MAX_WBITS


class Connection(asyncio.Protocol):
    def __init__(
        self,
        answer: Callable[["Call"], Coroutine[Any, Any, None]],
        service: Service,
        connections: set["Connection"],
    ) -> None:
        self.service, self.loop = service, asyncio.get_running_loop()
        self._answer, self._connections = answer, connections
        self._http2 = GrpcConnection()
        self._calls: dict[int, tuple[Call, asyncio.Task[None]]] = {}
        self._last_sent = monotonic()
        self._is_leaving = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.peer: str = (transport.get_extra_info("peername") or [""])[0]
        self._connections.add(self)
        self._timer = self.loop.call_later(_IDLE_SECONDS, self._check_idle)
        self.exchange()

    def connection_lost(self, exc: Exception | None) -> None:
        self._connections.discard(self)
        self._timer.cancel()
        for _, task in self._calls.values():
            task.cancel()

    def data_received(self, data: bytes) -> None:
        self.exchange(data)

    def pause_writing(self) -> None:
        self._transport.pause_reading()

    def resume_writing(self) -> None:
        self._transport.resume_reading()

    def exchange(self, incoming: bytes = b"") -> None:
        """Send what the calls have written, start new calls, and wake those that can go on."""
        if self._transport.is_closing():
            return
        outgoing, opened, woken, is_over = self._http2.exchange(incoming)
        if outgoing:
            self._transport.write(outgoing)
            self._last_sent = monotonic()
        for number, path, metadata, stream in opened:
            if not stream.is_reset():
                call = Call(self, stream, path, dict(metadata))
                task = self.loop.create_task(self._answer(call))
                task.add_done_callback(partial(self._forget, number))
                self._calls[number] = call, task
        for call, task in filter(None, map(self._calls.get, woken)):
            if call.stream.is_reset():
                task.cancel()
            else:
                call.wake()
        if is_over:
            self._transport.close()

    def shutdown(self) -> None:
        """Tell the client to go elsewhere, and close once its calls have ended."""
        self._is_leaving = True
        self._http2.go_away()
        self.exchange()
        for call, _ in self._calls.values():
            call.wake()
        self._timer.cancel()
        self._timer = self.loop.call_later(LAST_CALL_SECONDS, self._check_idle)

    def _forget(self, number: int, _: object) -> None:
        call = self._calls.pop(number)[0]
        # Only dropping it frees the stream, and an exception's traceback may still hold the call.
        del call.stream
        self.exchange()

    def _check_idle(self) -> None:
        patience = LAST_CALL_SECONDS if self._is_leaving else _IDLE_SECONDS
        if self._calls or monotonic() - self._last_sent < patience:
            self._timer = self.loop.call_later(patience / 4, self._check_idle)
        elif self._is_leaving:
            self._transport.close()
        else:
            self.shutdown()


class Call:
    def __init__(
        self, connection: Connection, stream: GrpcStream, path: str, metadata: dict[str, str]
    ) -> None:
        self.stream, self.path = stream, path
        self._connection, self._service = connection, connection.service
        self._metadata = metadata
        self._headers: dict[str, str] = {}
        self._waiter: asyncio.Future[bool] | None = None
        self._turn_ends = monotonic() + _TURN_SECONDS

    def greet(self) -> Caller:
        """The first step of the call's task."""
        header = self._metadata.get
        self.caller = self._service.callers.new(
            self._connection.peer,
            header("authorization"),
            header("x-forwarded-for", ""),
            header("x-request-id", ""),
        )
        self._headers = {"x-request-id": self.caller.request_id}
        return self.caller

    async def only_request(self) -> bytes:
        patience = self._service.settings.read_timeout
        request = await self.next_request(patience)
        if request is None or await self.next_request(patience) is not None:
            raise InvalidInput("this call takes exactly one request")
        return request

    async def next_request(self, patience: float | None = None) -> bytes | None:
        """None after the last. Its size is checked before it is read."""
        service, has_key = self._service, bool(self.caller.key)
        try:
            while (announced := self.stream.peek()) is None:
                if patience or not service.is_stopping:
                    await self._wait_for_request(patience)
                elif not await self._wait(LAST_CALL_SECONDS):
                    raise Unavailable(STOPPING)
        except EOFError:
            return None
        size, is_compressed = announced
        service.check_size(size, has_key)
        while (request := self.stream.read(size)) is None:
            await self._wait_for_request(service.settings.read_timeout)
        if is_compressed:
            request = await asyncio.to_thread(_inflated, request, service.max_bytes(has_key) + 1)
            service.check_size(len(request), has_key)
        return request

    def reply(self, message: bytes) -> None:
        if self._headers:
            self.stream.begin(self._headers)
            self._headers = {}
        self.stream.write(message)

    async def reply_and_go_on(self, message: bytes) -> None:
        """For one of many replies. It waits for a client that reads slowly."""
        self.reply(message)
        while not self.stream.has_room():
            await self._wait(None)
        if monotonic() > self._turn_ends:
            await self.flush()

    async def flush(self) -> None:
        self._connection.exchange()
        await asyncio.sleep(0)
        self._turn_ends = monotonic() + _TURN_SECONDS

    def end(self, trailers: dict[str, str]) -> None:
        self.stream.end(self._headers | trailers)

    def wake(self, in_time: bool = True) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(in_time)

    async def _wait_for_request(self, patience: float | None) -> None:
        if not await self._wait(patience):
            raise TimedOut(f"no more of the request came for {patience:g} seconds")

    async def _wait(self, seconds: float | None) -> bool:
        """Whether anything happened in time."""
        loop = self._connection.loop
        self._waiter = loop.create_future()
        self._connection.exchange()
        timer = seconds and loop.call_later(seconds, self.wake, False)
        try:
            return await self._waiter
        finally:
            self._turn_ends = monotonic() + _TURN_SECONDS
            if timer:
                timer.cancel()


def _inflated(compressed: bytes, most: int) -> bytes:
    inflater = zlib.decompressobj(_GZIP_OR_DEFLATE)
    with suppress(zlib.error):
        request = inflater.decompress(compressed, most)
        if inflater.eof or len(request) == most:
            return request
    raise InvalidInput("the request is compressed, but not by gzip or deflate")
