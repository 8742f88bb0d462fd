"""Every operation as an RPC, with a stream of predictions, health and reflection."""

from collections.abc import AsyncIterator
from time import perf_counter
from typing import Any, NoReturn, TypeAlias

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from wugd.errors import WugdError
from wugd.grpc.codec import Codec, fields_of, method_of
from wugd.operations import Operation, all_operations
from wugd.operations.jobs import JobRequest, cancel_job
from wugd.operations.predict import PredictRequest, predict
from wugd.serving import Caller, Service, as_wugd_error

Call: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"

_STATUSES = {
    "invalid_input": grpc.StatusCode.INVALID_ARGUMENT,
    "too_large": grpc.StatusCode.INVALID_ARGUMENT,
    "not_found": grpc.StatusCode.NOT_FOUND,
    "unauthenticated": grpc.StatusCode.UNAUTHENTICATED,
    "forbidden": grpc.StatusCode.PERMISSION_DENIED,
    "rate_limited": grpc.StatusCode.RESOURCE_EXHAUSTED,
    "unavailable": grpc.StatusCode.UNAVAILABLE,
    "cancelled": grpc.StatusCode.CANCELLED,
    "internal": grpc.StatusCode.INTERNAL,
}
# A status message travels, percent-encoded, in a header of at most 8 KiB.
_MAX_MESSAGE_BYTES = 2000


async def create_server(service: Service) -> grpc.aio.Server:
    server = grpc.aio.server(
        options=[
            # Above wugd's own limit, so that a request just past it gets wugd's own message.
            (
                "grpc.max_receive_message_length",
                min(2 * service.settings.max_request_bytes, 2**31 - 1),
            ),
            # Otherwise a second server would share the port without a word.
            ("grpc.so_reuseport", 0),
        ]
    )
    services: dict[str, dict[str, grpc.RpcMethodHandler[bytes, bytes]]] = {}
    for operation in all_operations():
        method, handler = method_of(operation), _Handler(operation, service)
        methods = services.setdefault(method.containing_service.full_name, {})
        methods[method.name] = grpc.unary_unary_rpc_method_handler(handler.unary)
        if operation is predict:
            methods["PredictStream"] = grpc.stream_stream_rpc_method_handler(handler.stream)
        if operation is cancel_job:
            # It takes and gives the same messages.
            methods["WatchJob"] = grpc.unary_stream_rpc_method_handler(handler.watch)
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(*service) for service in services.items()]
    )
    status = health.aio.HealthServicer()
    for name in services:
        await status.set(name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(status, server)
    reflection.enable_server_reflection(
        [*services, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    return server


class _Handler:
    def __init__(self, operation: Operation[Any, Any], service: Service) -> None:
        self._operation = operation
        self._service = service
        self._codec = Codec(operation)
        self._answer = self._predict if operation is predict else self._run

    async def unary(self, wire: bytes, call: Call) -> bytes:
        return await self._respond(wire, _caller_of(call), call)

    async def stream(self, requests: AsyncIterator[bytes], call: Call) -> None:
        """One reply for each request, in order. An error ends the stream."""
        caller = _caller_of(call)
        async for wire in requests:
            await call.write(await self._respond(wire, caller, call))

    async def watch(self, wire: bytes, call: Call) -> None:
        try:
            await self._service.require_key(_caller_of(call))
            job = JobRequest.checked(self._codec.decode(wire)).job
            async for status in self._service.watch(job):
                await call.write(self._codec.encode(status))
        except WugdError as error:
            await _abort(call, error)

    async def _respond(self, wire: bytes, caller: Caller, call: Call) -> bytes:
        started, code = perf_counter(), "cancelled"
        try:
            reply = await self._answer(wire, caller)
            code = "ok"
            return reply
        except Exception as cause:
            error = as_wugd_error(cause)
            code = error.code
            await _abort(call, error)
        finally:
            self._service.metrics.record(
                "grpc", self._operation.name, code, perf_counter() - started
            )

    async def _run(self, wire: bytes, caller: Caller) -> bytes:
        has_key = await self._service.require_key(caller, self._operation.scope)
        self._service.check_size(len(wire), has_key)
        return await self._service.run(
            self._operation,
            lambda: self._operation.request.checked(self._codec.decode(wire)),
            self._codec.encode,
        )

    async def _predict(self, wire: bytes, caller: Caller) -> bytes:
        service, encode = self._service, self._codec.encode
        has_key = await service.access.admit(*caller)
        service.check_size(len(wire), has_key)
        request = self._codec.parse(wire)
        model = await service.models.get(request.model, has_key)

        def decode() -> PredictRequest:
            return PredictRequest.checked(fields_of(request) | {"model": model})

        return service.predict_briefly(len(wire), decode, encode) or await service.run(
            predict, decode, encode
        )


async def _abort(call: Call, error: WugdError) -> NoReturn:
    message = str(error).encode()[:_MAX_MESSAGE_BYTES].decode(errors="ignore")
    await call.abort(_STATUSES[error.code], message, (("wugd-code", error.code),))


def _caller_of(call: Call) -> Caller:
    authorization = dict(call.invocation_metadata() or ()).get("authorization")
    address = call.peer().rpartition(":")[0]
    return Caller(None if authorization is None else str(authorization), address)
