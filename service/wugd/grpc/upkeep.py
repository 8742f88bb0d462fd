"""gRPC's standard services of health and reflection."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from typing import Any

from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse, HealthListResponse
from grpc_reflection.v1alpha import reflection
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from wugd.errors import NotFound
from wugd.grpc.codec import parse
from wugd.grpc.connection import Call
from wugd.serving import Service

Method = tuple[str, Callable[[Call], Awaitable[None]]]
"""An RPC's name in logs and metrics, and what answers it."""

_HEALTH = "grpc.health.v1.Health"


def upkeep_methods(service: Service, services: Collection[str]) -> dict[str, Method]:
    # The asynchronous servicer has no stubs.
    mirror: Any = vars(reflection)["aio"].ReflectionServicer(
        [*services, _HEALTH, reflection.SERVICE_NAME]
    )

    def status() -> HealthCheckResponse:
        return HealthCheckResponse(status="NOT_SERVING" if service.draining.is_set() else "SERVING")

    async def check(call: Call) -> None:
        name = parse(HealthCheckRequest, await call.only_request()).service
        if name and name not in services:
            raise NotFound(f"there is no service '{name:.80}'")
        call.reply(status().SerializeToString())

    async def watch(call: Call) -> None:
        await check(call)
        await call.flush()
        await service.draining.wait()
        call.reply(status().SerializeToString())

    async def list_all(call: Call) -> None:
        await call.only_request()
        statuses = dict.fromkeys(services, status())
        call.reply(HealthListResponse(statuses=statuses).SerializeToString())

    async def reflect(call: Call) -> None:
        async def requests() -> AsyncIterator[ServerReflectionRequest]:
            while (wire := await call.next_request()) is not None:
                yield parse(ServerReflectionRequest, wire)

        async for reply in mirror.ServerReflectionInfo(requests(), None):
            await call.reply_and_go_on(reply.SerializeToString())

    return {
        f"/{_HEALTH}/Check": ("health", check),
        f"/{_HEALTH}/List": ("health", list_all),
        f"/{_HEALTH}/Watch": ("watch_health", watch),
        f"/{reflection.SERVICE_NAME}/ServerReflectionInfo": ("reflection", reflect),
    }
