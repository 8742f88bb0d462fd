"""An operation as an RPC; also the stream of predictions, and that of a job's progress."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from time import perf_counter
from typing import Any, TypeAlias, TypeVar
from urllib.parse import unquote

import grpc

from wugd._core import Control
from wugd.errors import InvalidInput, TimedOut, Unavailable
from wugd.operations import Operation
from wugd.operations.admin.jobs import JobRequest
from wugd.operations.grammars.predict import predict
from wugd.server.core import LAST_CALL_SECONDS, STOPPING, Caller, Service, as_wugd_error
from wugd.server.grpc.admission import CallBatcher
from wugd.server.grpc.codec import Codec
from wugd.server.grpc.reading import WHOLE_BYTES

Call: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"
Reply = TypeVar("Reply")

_STATUSES = {
    "invalid_input": grpc.StatusCode.INVALID_ARGUMENT,
    "too_large": grpc.StatusCode.INVALID_ARGUMENT,
    "not_found": grpc.StatusCode.NOT_FOUND,
    "unauthenticated": grpc.StatusCode.UNAUTHENTICATED,
    "forbidden": grpc.StatusCode.PERMISSION_DENIED,
    "rate_limited": grpc.StatusCode.RESOURCE_EXHAUSTED,
    "unavailable": grpc.StatusCode.UNAVAILABLE,
    "timed_out": grpc.StatusCode.DEADLINE_EXCEEDED,
    "cancelled": grpc.StatusCode.CANCELLED,
    "internal": grpc.StatusCode.INTERNAL,
}
# A status message travels, percent-encoded, in a header of at most 8 KiB.
_MAX_MESSAGE_BYTES = 2000


class Handler:
    def __init__(self, operation: Operation[Any, Any], service: Service) -> None:
        self.operation = operation
        self._service = service
        self._codec = Codec(operation)
        self._batcher = CallBatcher(service.settings.max_backlog)
        self._streams: set[asyncio.Timeout] = set()

    async def unary(self, _requests: object, call: Call) -> bytes:
        return await self._recorded(self.operation.name, self._answer, call)

    async def stream(self, _requests: object, call: Call) -> None:
        """One reply for each request, in order. An error ends the stream."""
        await self._recorded("predict_stream", self._stream, call)

    async def watch(self, _requests: object, call: Call) -> None:
        await self._recorded("watch_job", self._watch, call)

    def end_streams(self) -> None:
        """A stream has no end of its own for a stopping server to wait for."""
        while self._streams:
            self._streams.pop().reschedule(asyncio.get_running_loop().time() + LAST_CALL_SECONDS)

    async def _recorded(
        self, name: str, answer: Callable[[Call, Caller], Awaitable[Reply]], call: Call
    ) -> Reply:
        started, caller = perf_counter(), self._caller(call)
        caller.operation, caller.code = name, "cancelled"
        identity = "x-request-id", caller.request_id
        try:
            reply = await answer(call, caller)
            call.set_trailing_metadata([identity])
            caller.code = "ok"
            return reply
        except Exception as cause:
            error = as_wugd_error(cause)
            caller.code = error.code
            message = str(error).encode()[:_MAX_MESSAGE_BYTES].decode(errors="ignore")
            await call.abort(_STATUSES[error.code], message, (identity, ("wugd-code", error.code)))
        finally:
            self._service.record("grpc", caller, perf_counter() - started)

    def _caller(self, call: Call) -> Caller:
        header: Any = dict(call.invocation_metadata() or ()).get
        # As in ipv4:127.0.0.1:4000 and ipv6:%5B::1%5D:4000.
        address = unquote(call.peer()).partition(":")[2].rpartition(":")[0].strip("[]")
        return self._service.callers.new(
            address,
            header("authorization"),
            header("x-forwarded-for", ""),
            header("x-request-id", ""),
        )

    async def _answer(self, call: Call, caller: Caller) -> bytes:
        operation, service = self.operation, self._service
        has_key = await service.access.admit(caller, operation.scope)
        if operation is predict:
            return await self._predict(await self._request(call, has_key), has_key, True)
        service.check_room(operation, has_key)
        wire = await self._request(call, has_key)
        read, encode = partial(self._codec.decode, wire), self._codec.encode
        return await service.run(operation, read, encode, has_key=has_key, size=len(wire))

    async def _request(self, call: Call, has_key: bool) -> bytes:
        patience = self._service.settings.read_timeout
        try:
            async with asyncio.timeout(patience):
                wire = await call.read()
        except TimeoutError:
            raise TimedOut(f"the request did not arrive within {patience:g} seconds") from None
        if not isinstance(wire, bytes):
            raise InvalidInput("this call takes one request")
        self._service.check_size(len(wire), has_key)
        return wire

    async def _stream(self, call: Call, caller: Caller) -> None:
        try:
            async with asyncio.timeout(None) as stream:
                self._streams.add(stream)
                await self._predict_each(call, caller)
        except TimeoutError:
            raise Unavailable(STOPPING) from None
        finally:
            self._streams.discard(stream)

    async def _predict_each(self, call: Call, caller: Caller) -> None:
        service, is_first = self._service, True
        has_key = await service.access.admit(caller, "public")
        while isinstance(wire := await call.read(), bytes):
            started = perf_counter()
            if not is_first:
                await service.access.admit(caller, "public")
            service.check_size(len(wire), has_key)
            # Once it has begun, a stream that sends too fast is slowed down, and not refused.
            reply, is_first = await self._predict(wire, has_key, is_first), False
            service.metrics.record("grpc", predict.name, "ok", perf_counter() - started)
            await call.write(reply)

    async def _watch(self, call: Call, caller: Caller) -> None:
        has_key = await self._service.access.admit(caller, self.operation.scope)
        wire = await self._request(call, has_key)
        job = JobRequest.checked(self._codec.decode(wire, Control())).job
        async for status in self._service.watch(job):
            await call.write(self._codec.encode(status))

    async def _predict(self, wire: bytes, has_key: bool, may_refuse: bool) -> bytes:
        service, codec, size = self._service, self._codec, len(wire)
        if size <= WHOLE_BYTES:
            request = codec.parse(wire)
            name = request.model
        else:

            def read_name(control: Control) -> object:
                return codec.decode(wire, control).get("model", "")

            request, name = None, await service.in_pool(predict, read_name, has_key=has_key)
        model = await service.models.get(name, has_key)
        if may_refuse:
            await self._batcher.join()
            service.backlog.join()
        is_plain = request is not None and request.inputs and len(request.ListFields()) == 2
        if is_plain and (
            reply := service.predict_plainly(model, size, request.inputs, codec.encode)
        ):
            return reply

        def read(control: Control) -> dict[str, Any]:
            return codec.decode(wire, control) | {"model": model}

        return service.predict_briefly(size, read, codec.encode) or await service.run(
            predict, read, codec.encode, has_key=has_key, size=size
        )
