"""One process that serves REST and gRPC on one event loop, and drains before it stops."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from time import monotonic
from types import FrameType

import uvicorn

from wugd.logs import Log
from wugd.server import grpc, rest
from wugd.server.core import Service
from wugd.server.listening import Listener, Ports, tls_context
from wugd.settings import Settings

# Longer than proxies keep an idle connection, so that it is never closed as they send on it.
_KEEP_ALIVE_SECONDS = 75
_TICKS_A_SECOND = 10


def serve_on(ports: Ports, log: Log, on_start: Callable[[int], None]) -> None:
    """`on_start` is told gRPC's port."""
    with closing(Service(Settings.from_environment(), log)) as service:
        _Server(service, ports, on_start).run()


class _Server(uvicorn.Server):
    """uvicorn's loop and signals, around both protocols."""

    def __init__(self, service: Service, ports: Ports, on_start: Callable[[int], None]) -> None:
        config = uvicorn.Config(
            rest.create_app(service),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            # `Callers` does this for both protocols.
            proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        )
        super().__init__(config)
        self._service, self._ports, self._on_start = service, ports, on_start
        self._drain_seconds: float | None = service.settings.drain_seconds
        self._listener = Listener(ports.rest, self._rest_connection, tls_context(service.settings))

    def _rest_connection(self) -> rest.Connection:
        connection = rest.Connection(self.config, self.server_state, {})
        connection.read_timeout = self._service.settings.read_timeout
        return connection

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self._grpc = grpc.Server(self._service, self._ports.is_shared)
        grpc_port = await self._grpc.start(self._ports.host, self._ports.grpc)
        await self._listener.start()
        # What start-up made is never garbage, and scanning it would stall requests.
        gc.freeze()
        # The loop gives up the GIL at every read and write, and must win it back from heavy work.
        sys.setswitchinterval(0.0002)
        self._service.metrics.share()
        self._on_start(grpc_port)

    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_A_SECOND == 0:
            self._service.metrics.share()
        return await super().on_tick(counter)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Ctrl-C waits for no balancer, and a second one for no request."""
        if sig == signal.SIGINT:
            self.force_exit, self._drain_seconds = self._drain_seconds is None, None
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        service, state = self._service, self.server_state
        logging.getLogger("wugd").info("draining")
        # Balancers learn of it from the health checks, and clients from their next replies.
        service.is_draining = True
        await self._grpc.drain()
        state.lame_duck = True
        for connection in state.connections:
            connection.retire(within=0)
        await self._wait_while(lambda: self._drain_seconds is not None, self._drain_seconds or 0)

        calls_ended = asyncio.create_task(self._grpc.stop(service.settings.grace_seconds))
        await self._listener.stop()
        service.is_stopping = True
        for connection in list(state.connections):
            connection.shutdown()
        await self._wait_while(
            lambda: bool(state.connections or state.tasks or not calls_ended.done()),
            service.settings.grace_seconds,
        )
        for task in state.tasks:
            task.cancel()
        await self._grpc.stop(0)

    async def _wait_while(self, condition: Callable[[], bool], seconds: float) -> None:
        deadline = monotonic() + seconds
        while condition() and monotonic() < deadline and not self.force_exit:
            await asyncio.sleep(0.02)
