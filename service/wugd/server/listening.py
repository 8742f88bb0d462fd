"""Listening sockets, and TLS on them."""

import asyncio
import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from wugd.errors import InvalidInput
from wugd.serving import LAST_CALL_SECONDS
from wugd.settings import Settings

_BACKLOG = 4096
# uvloop accepts one connection on a socket in each turn. Under overload turns are long, and a crowd
# would wait for seconds to be refused. Windows has no uvloop.
_COPIES = 1 if sys.platform == "win32" else 16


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

    async def start(self) -> None:
        serve = asyncio.get_running_loop().create_server
        self._servers = [
            await serve(self._protocol, sock=self._socket.dup(), ssl=self._tls, backlog=_BACKLOG)
            for _ in range(_COPIES)
        ]

    async def stop(self) -> None:
        """Take the connections that the system has already accepted, which closing would reset."""
        for server in self._servers:
            server.close()
        waiting = []
        with self._socket, suppress(OSError):
            self._socket.setblocking(False)
            while True:
                waiting.append(self._socket.accept()[0])
        adopt = asyncio.get_running_loop().connect_accepted_socket
        adoptions = (adopt(self._protocol, client, ssl=self._tls) for client in waiting)
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_CALL_SECONDS):
                await asyncio.gather(*adoptions, return_exceptions=True)
