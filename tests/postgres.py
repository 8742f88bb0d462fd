"""A real PostgreSQL of the tests' own, on a free loopback port."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

_PGBOUNCER = """
[databases]
* = host=127.0.0.1 port={}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
"""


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
        self._password = password = secrets.token_hex(8)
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

    @contextmanager
    def paused(self):
        """Its machine still accepts connections and packets, but nothing answers."""
        first = psutil.Process(int((self._folder / "data/postmaster.pid").read_text().split()[0]))
        first.suspend()
        processes = [first, *first.children()]
        try:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield
        finally:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    @contextmanager
    def behind_pgbouncer(self, url):
        """The URL of that database through PgBouncer, which shares three sessions in rotation."""
        port = next(free_ports())
        (self._folder / "users").write_text(f'"wugd" "{self._password}"')
        (self._folder / "pgbouncer.ini").write_text(_PGBOUNCER.format(self._port, port))
        command = [shutil.which("pgbouncer") or "/usr/sbin/pgbouncer", "--quiet", "pgbouncer.ini"]
        with subprocess.Popen(command, user=self._user, cwd=self._folder) as process:
            try:
                while not _listens(port):
                    assert process.poll() is None
                    time.sleep(0.05)
                yield url.replace(f":{self._port}/", f":{port}/")
            finally:
                process.terminate()

    def new_database(self, encoding="UTF8", name=None):
        """Its URL."""
        name = name or f"test_{secrets.token_hex(4)}"
        with psycopg.connect(f"{self._url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} ENCODING {encoding} TEMPLATE template0")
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


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def _is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True
