"""Listening sockets, and TLS on them."""

import asyncio
import socket
import ssl
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple

from wugd.errors import InvalidInput
from wugd.server.core import LAST_CALL_SECONDS
from wugd.settings import Settings

_BACKLOG = 4096


class Ports(NamedTuple):
    """One process's. gRPC opens its own socket."""

    rest: socket.socket
    host: str
    grpc: int
    is_shared: bool


def listen(host: str, port: int, processes: int, option: str) -> list[socket.socket]:
    """A socket for each process, all on one port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # Without SO_REUSEPORT, under which a second service would share the port without a word.
        first = socket.create_server((host, port), family=family, backlog=_BACKLOG)
        if processes == 1 or sys.platform != "linux":
            return [first] * processes
        # Linux deals connections out evenly, but only among separate sockets.
        with first:
            address = host, first.getsockname()[1]
        return [
            socket.create_server(address, family=family, backlog=_BACKLOG, reuse_port=True)
            for _ in range(processes)
        ]
    except OSError as error:
        raise InvalidInput(
            f"cannot listen on {host}, port {port}: {error.strerror}; try {option}"
        ) from None


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    if settings.tls_certificate is None:
        if settings.tls_key is not None:
            raise InvalidInput("WUGD_TLS_KEY needs WUGD_TLS_CERTIFICATE")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # With no password given, OpenSSL would ask for one at the terminal.
        context.load_cert_chain(settings.tls_certificate, settings.tls_key, password="")
    except OSError as error:
        raise InvalidInput(
            "WUGD_TLS_CERTIFICATE and WUGD_TLS_KEY should name a PEM certificate and its "
            f"unencrypted key: {error.strerror}"
        ) from None
    return context


class Listener:
    def __init__(
        self,
        on: socket.socket,
        protocol: Callable[[], asyncio.Protocol],
        tls: ssl.SSLContext | None,
    ) -> None:
        self._socket, self._protocol, self._tls = on, protocol, tls
        self._adoptions: set[asyncio.Future[Any]] = set()

    async def start(self) -> None:
        self._socket.setblocking(False)
        self._server = await asyncio.get_running_loop().create_server(
            self._first_of_crowd, sock=self._socket.dup(), ssl=self._tls, backlog=_BACKLOG
        )

    async def stop(self) -> None:
        """Take the connections that the system has already accepted, which closing would reset."""
        self._server.close()
        with self._socket:
            self._adopt_waiting()
        if self._adoptions:
            await asyncio.wait(self._adoptions, timeout=LAST_CALL_SECONDS)

    def _first_of_crowd(self) -> asyncio.Protocol:
        """uvloop accepts one connection in each turn. Under overload turns are long, and the rest
        would wait for seconds to be refused."""
        self._adopt_waiting()
        return self._protocol()

    def _adopt_waiting(self) -> None:
        adopt = asyncio.get_running_loop().connect_accepted_socket
        waiting: list[Awaitable[object]] = []
        with suppress(OSError):
            while len(waiting) < _BACKLOG:
                waiting.append(adopt(self._protocol, self._socket.accept()[0], ssl=self._tls))
        if waiting:
            self._adoptions.add(all_done := asyncio.gather(*waiting, return_exceptions=True))
            all_done.add_done_callback(self._adoptions.discard)
