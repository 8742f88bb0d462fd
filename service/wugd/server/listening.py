"""Listening sockets, and TLS on them."""

import asyncio
import errno
import select
import socket
import ssl
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from wugd.errors import InvalidInput
from wugd.server.core import LAST_CALL_SECONDS
from wugd.settings import Settings

_BACKLOG = 4096
# macOS claims to have no hard limit, but may refuse more than the second.
_OPEN_FILES = (65_536, 10_240)
# On Windows, asyncio's own server stops listening if a client resets before it is accepted.
POLLS_LISTENER = sys.platform == "win32"
_POLL_SECONDS = 0.1


class Ports(NamedTuple):
    """One process's. gRPC opens its own socket."""

    rest: socket.socket
    host: str
    grpc: int
    is_shared: bool


def allow_more_connections() -> None:
    """Each is an open file, and macOS's soft limit on those is 256. Child processes inherit it."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for most in _OPEN_FILES:
            wanted = most if hard == resource.RLIM_INFINITY else min(most, hard)
            with suppress(ValueError, OSError):
                if soft != resource.RLIM_INFINITY and soft < wanted:
                    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                return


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
        cause = _explained(error, option)
        raise InvalidInput(f"cannot listen on {host}, port {port}: {cause}") from None


def _explained(error: OSError, option: str) -> str:
    if error.errno == errno.EADDRINUSE:
        return f"another program is using that port; try {option} with another number"
    # As Hyper-V does with ranges of ports, which often include 50051.
    if error.errno in (errno.EACCES, getattr(errno, "WSAEACCES", errno.EACCES)):
        return f"the system reserves that port; try {option} with another number"
    return f"{error.strerror}; check --host and {option}"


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
        self._stop_accepting: Callable[[], object]
        if POLLS_LISTENER:
            self._stop_accepting = asyncio.create_task(self._poll()).cancel
        else:
            server = await asyncio.get_running_loop().create_server(
                self._accept_all, sock=self._socket.dup(), ssl=self._tls, backlog=_BACKLOG
            )
            self._stop_accepting = server.close

    async def stop(self) -> None:
        """Take the connections that the system has already accepted, which closing would reset."""
        self._stop_accepting()
        with self._socket:
            self._adopt_waiting()
        if self._adoptions:
            await asyncio.wait(self._adoptions, timeout=LAST_CALL_SECONDS)

    async def _poll(self) -> None:
        run = asyncio.get_running_loop().run_in_executor
        # The loop's own threads may all be waiting for the database.
        with ThreadPoolExecutor(1) as thread:
            while True:
                await run(thread, select.select, [self._socket], [], [], _POLL_SECONDS)
                self._adopt_waiting()

    def _accept_all(self) -> asyncio.Protocol:
        """uvloop accepts one connection in each turn. Under overload turns are long, and the rest
        would wait for seconds to be refused."""
        self._adopt_waiting()
        return self._protocol()

    def _adopt_waiting(self) -> None:
        adopt = asyncio.get_running_loop().connect_accepted_socket
        waiting: list[Awaitable[object]] = []
        with suppress(OSError):
            while len(waiting) < _BACKLOG:
                accepted, _ = self._socket.accept()
                waiting.append(adopt(self._protocol, accepted, ssl=self._tls))
                # uvloop sets this by itself, but asyncio does not for these sockets.
                accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if waiting:
            self._adoptions.add(all_done := asyncio.gather(*waiting, return_exceptions=True))
            all_done.add_done_callback(self._adoptions.discard)
