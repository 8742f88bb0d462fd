"""One process that serves REST and gRPC on one event loop."""

import asyncio
import gc
import socket
from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple

import uvicorn

from wugd.errors import InvalidInput
from wugd.grpc import create_server
from wugd.jobs.process import attached_worker
from wugd.rest import create_app
from wugd.serving import Service
from wugd.settings import Settings

_GRACE_SECONDS = 5


class Addresses(NamedTuple):
    rest: str
    grpc: str
    key_file: str


def serve(
    host: str, port: int, grpc_port: int, run_jobs: bool, on_start: Callable[[Addresses], None]
) -> None:
    """Serve until SIGINT or SIGTERM. Port 0 takes any free one."""
    settings = Settings.from_environment()
    service = Service(settings)
    service.store.keys.owner_key(settings.key_file())
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InvalidInput(
            f"cannot listen on {host}, port {port}: {error.strerror}; try --port"
        ) from None
    with attached_worker(service.store, settings) if run_jobs else nullcontext():
        _Server(service, f"[{host}]" if ":" in host else host, grpc_port, on_start).run([listener])


class _Server(uvicorn.Server):
    """uvicorn, which starts and stops the gRPC server with itself."""

    def __init__(
        self, service: Service, host: str, grpc_port: int, on_start: Callable[[Addresses], None]
    ) -> None:
        config = uvicorn.Config(
            create_app(service),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            server_header=False,
            # Any local caller could otherwise choose the address that its rate is counted under.
            proxy_headers=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)
        self._service, self._host, self._grpc_port, self._on_start = (
            service,
            host,
            grpc_port,
            on_start,
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._grpc = await create_server(self._service)
        try:
            grpc_port = self._grpc.add_insecure_port(f"{self._host}:{self._grpc_port}")
        except RuntimeError:
            raise InvalidInput(
                f"cannot listen on {self._host}, port {self._grpc_port}; try --grpc-port"
            ) from None
        await self._grpc.start()
        await super().startup(sockets)
        # What start-up made is never garbage, and scanning it would stall requests.
        gc.freeze()
        port = self.servers[0].sockets[0].getsockname()[1]
        key_file = str(self._service.settings.key_file())
        self._on_start(
            Addresses(f"http://{self._host}:{port}", f"{self._host}:{grpc_port}", key_file)
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.gather(super().shutdown(sockets), self._grpc.stop(_GRACE_SECONDS))
        self._service.close()
