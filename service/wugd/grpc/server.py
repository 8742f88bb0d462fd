"""Every operation as an RPC, with a stream of predictions and one of a job's progress."""

from time import perf_counter
from typing import Any
from urllib.parse import quote

from grpc import StatusCode

from wugd.grpc.codec import Codec, fields_of, method_of
from wugd.grpc.connection import Call, Connection
from wugd.grpc.upkeep import Method, upkeep_methods
from wugd.operations import Operation, all_operations
from wugd.operations.jobs import JobRequest, cancel_job
from wugd.operations.predict import PredictRequest, predict
from wugd.serving import Service, as_wugd_error

_STATUSES = {
    "invalid_input": StatusCode.INVALID_ARGUMENT,
    "too_large": StatusCode.INVALID_ARGUMENT,
    "not_found": StatusCode.NOT_FOUND,
    "unauthenticated": StatusCode.UNAUTHENTICATED,
    "forbidden": StatusCode.PERMISSION_DENIED,
    "rate_limited": StatusCode.RESOURCE_EXHAUSTED,
    "unavailable": StatusCode.UNAVAILABLE,
    "timed_out": StatusCode.DEADLINE_EXCEEDED,
    "cancelled": StatusCode.CANCELLED,
    "unimplemented": StatusCode.UNIMPLEMENTED,
    "internal": StatusCode.INTERNAL,
}
_OK = {"grpc-status": "0"}
# A status message travels, percent-encoded, in a header of at most 8 KiB.
_MAX_MESSAGE_BYTES = 2000


class Server:
    def __init__(self, service: Service) -> None:
        self._service = service
        self.connections: set[Connection] = set()
        self._methods: dict[str, Method] = {}
        services = set[str]()
        for operation in all_operations():
            method, handler = method_of(operation), _Handler(operation, service)
            services.add(name := method.containing_service.full_name)
            self._methods[f"/{name}/{method.name}"] = operation.name, handler.unary
            if operation is predict:
                self._methods[f"/{name}/PredictStream"] = "predict_stream", handler.stream
            if operation is cancel_job:
                # It takes and gives the same messages.
                self._methods[f"/{name}/WatchJob"] = "watch_job", handler.watch
        self._methods |= upkeep_methods(service, sorted(services))

    def connection(self) -> Connection:
        return Connection(self._answer, self._service, self.connections)

    async def _answer(self, call: Call) -> None:
        started, caller = perf_counter(), call.greet()
        caller.operation, method = self._methods.get(call.path, ("other", None))
        caller.code = "cancelled"
        try:
            if method is None:
                return _refuse(call, "unimplemented", "there is no such method")
            await method(call)
            call.end(_OK)
            caller.code = "ok"
        except Exception as cause:
            error = as_wugd_error(cause)
            _refuse(call, error.code, str(error))
        finally:
            self._service.record("grpc", caller, perf_counter() - started)


class _Handler:
    def __init__(self, operation: Operation[Any, Any], service: Service) -> None:
        self._operation = operation
        self._service = service
        self._codec = Codec(operation)

    async def unary(self, call: Call) -> None:
        operation, service = self._operation, self._service
        has_key = await service.access.admit(call.caller, operation.scope)
        if operation is predict:
            return call.reply(await self._predict(await call.only_request(), has_key, True))
        service.check_room(operation)
        wire = await call.only_request()
        return call.reply(
            await service.run(
                operation,
                lambda: operation.request.checked(self._codec.decode(wire)),
                self._codec.encode,
            )
        )

    async def stream(self, call: Call) -> None:
        """One reply for each request, in order. An error ends the stream."""
        service, is_first = self._service, True
        has_key = await service.access.admit(call.caller, "public")
        while (wire := await call.next_request()) is not None:
            started = perf_counter()
            if not is_first:
                await service.access.admit(call.caller, "public")
            # Once it has begun, a stream that sends too fast is slowed down, and not refused.
            reply, is_first = await self._predict(wire, has_key, is_first), False
            service.metrics.record("grpc", predict.name, "ok", perf_counter() - started)
            await call.reply_and_go_on(reply)

    async def watch(self, call: Call) -> None:
        await self._service.access.admit(call.caller, self._operation.scope)
        job = JobRequest.checked(self._codec.decode(await call.only_request())).job
        async for status in self._service.watch(job):
            await call.reply_and_go_on(self._codec.encode(status))
            await call.flush()

    async def _predict(self, wire: bytes, has_key: bool, may_refuse: bool) -> bytes:
        service, encode = self._service, self._codec.encode
        request = self._codec.parse(wire)
        model = await service.models.get(request.model, has_key)
        if may_refuse:
            service.backlog.join()

        def decode() -> PredictRequest:
            return PredictRequest.checked(fields_of(request) | {"model": model})

        return service.predict_briefly(len(wire), decode, encode) or await service.run(
            predict, decode, encode
        )


def _refuse(call: Call, code: str, message: str) -> None:
    call.caller.code = code
    message = message.encode()[:_MAX_MESSAGE_BYTES].decode(errors="ignore")
    status = str(_STATUSES[code].value[0])
    call.end({"grpc-status": status, "grpc-message": quote(message, " ,:;'"), "wugd-code": code})
