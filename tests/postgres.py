"""A real PostgreSQL of the tests' own, on a free loopback port."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg


class Postgres:
    """`programs` is the folder that holds initdb and pg_ctl."""

    def __init__(self, programs):
        self._programs = Path(programs)
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.getuid() == 0 else None

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="wugd-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        password = secrets.token_hex(8)
        (self._folder / "password").write_text(password)
        (self._folder / "password").chmod(0o644)
        options = "-U wugd -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        self._run("initdb", *options.split())
        self._port = next(free_ports())
        self._url = f"postgresql://wugd:{password}@127.0.0.1:{self._port}"
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        # A zone other than UTC shows whether times are converted.
        settings = "-c fsync=off -c max_connections=200 -c timezone=Asia/Tokyo"
        options = f"-h 127.0.0.1 -p {self._port} -k '' {settings}"
        self._run("pg_ctl", "start", "--wait", "--timeout=120", "--log=log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--timeout=120", "--mode=fast")

    def new_database(self):
        """Its URL."""
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(f"{self._url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._url}/{name}"

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self._programs / program, "--pgdata=data", *arguments],
            user=self._user,
            cwd=self._folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr


def free_ports():
    """Below the range that the system gives to clients, one of which could take it in a restart."""
    return filter(_is_free, range(20_000 + os.getpid() % 500 * 20, 32_000))


def _is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True
