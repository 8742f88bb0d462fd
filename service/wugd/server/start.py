"""`wugd serve`: one process that serves REST and gRPC, or several that share the ports."""

import sys
from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import NamedTuple

from wugd.errors import InvalidInput
from wugd.jobs.process import attached_worker
from wugd.logs import Log
from wugd.server.listening import Ports, allow_more_connections, listen, tls_context
from wugd.settings import Settings
from wugd.store import Store


class Addresses(NamedTuple):
    rest: str
    grpc: str
    key_file: str | None
    sign_in: str | None
    """A code for the workbench, which works once."""


def serve(
    host: str,
    port: int,
    grpc_port: int,
    processes: int,
    run_jobs: bool,
    on_start: Callable[[Addresses], None],
) -> None:
    """Serve until SIGINT or SIGTERM. Port 0 takes any free one."""
    if processes > 1 and sys.platform == "win32":
        raise InvalidInput("--processes: on Windows, processes cannot share a port; leave it at 1")
    allow_more_connections()
    settings = Settings.from_environment()
    scheme = "https" if tls_context(settings) else "http"
    store = Store(settings)
    store.database.keep_purging()
    key_file = settings.key_file() if settings.owner_key else None
    sign_in = store.sessions.link(store.keys.owner_key(key_file)) if key_file else None
    rest = listen(host, port, processes, "--port")
    # Processes that share a port would also share it with another service, if one had it.
    listen(host, grpc_port, 1, "--grpc-port")[0].close()
    name = f"[{host}]" if ":" in host else host
    url = f"{scheme}://{name}:{rest[0].getsockname()[1]}"
    ports = [Ports(own, name, grpc_port, is_shared=processes > 1) for own in rest]

    def announce(port: int) -> None:
        on_start(Addresses(url, f"{name}:{port}", str(key_file) if key_file else None, sign_in))

    with closing(Log()) as log, attached_worker(store, settings) if run_jobs else nullcontext():
        log.start()
        # Neither needs what the other imports.
        if processes == 1:
            from wugd.server.process import serve_on

            serve_on(ports[0], log, announce)
        else:
            from wugd.server.supervisor import supervise

            supervise(ports, announce)
