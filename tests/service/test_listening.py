"""Ports and connections, under the limits that Windows and macOS have."""

import asyncio
import errno
import socket
import struct
import sys
from contextlib import ExitStack

import pytest
from running import Server, command_in_process
from wugd.server import listening


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on open files")
def test_more_connections_are_served_than_the_soft_limit_on_files(tmp_path):
    import resource

    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
        try:
            server = stack.enter_context(Server(tmp_path, "--no-worker"))
        finally:
            listening.allow_more_connections()
        for _ in range(400):
            address = "127.0.0.1", server.http.base_url.port
            client = stack.enter_context(socket.create_connection(address, timeout=60))
            client.sendall(b"GET /readyz HTTP/1.1\r\nHost: wugd\r\n\r\n")
            assert client.recv(4096).startswith(b"HTTP/1.1 200")


def test_the_listener_for_windows_outlives_connections_that_reset(monkeypatch):
    class Resetting(socket.socket):
        resets = 100

        def accept(self):
            accepted = super().accept()
            if self.resets:
                self.resets -= 1
                accepted[0].close()
                raise ConnectionResetError
            return accepted

    class Greeter(asyncio.Protocol):
        def connection_made(self, transport):
            transport.write(b"hello")
            transport.close()

    async def greeting():
        own = Resetting(fileno=listening.listen("127.0.0.1", 0, 1, "--port")[0].detach())
        listener = listening.Listener(own, Greeter, None)
        await listener.start()
        for _ in range(110):
            with socket.create_connection(own.getsockname()) as client:
                linger = struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        while own.resets:
            socket.create_connection(own.getsockname()).close()
            await asyncio.sleep(0.001)
        reader, writer = await asyncio.open_connection(*own.getsockname())
        heard = await reader.read()
        writer.close()
        await listener.stop()
        return heard

    monkeypatch.setattr(listening, "POLLS_LISTENER", True)
    assert asyncio.run(asyncio.wait_for(greeting(), 60)) == b"hello"


def test_several_processes_are_refused_on_windows(monkeypatch):
    import wugd.server.start

    monkeypatch.setattr(wugd.server.start.sys, "platform", "win32")
    with pytest.raises(wugd.InvalidInput, match="--processes: on Windows"):
        wugd.server.start.serve("127.0.0.1", 0, 0, 2, False, print)


def test_a_reserved_port_is_named_with_its_option(monkeypatch):
    def create_server(address, **options):
        if address[1]:
            raise OSError(errno.EACCES, "An attempt was made to access a socket in a way forbidden")
        return real(address, **options)

    real = socket.create_server
    monkeypatch.setattr(socket, "create_server", create_server)
    done = command_in_process("serve", "--port", 0)
    assert done.returncode == 2
    assert "port 50051: the system reserves that port; try --grpc-port" in done.stderr
