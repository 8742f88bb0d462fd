"""Several server processes, each of which is replaced if it dies."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from multiprocessing.connection import Connection, wait
from tempfile import TemporaryDirectory
from time import sleep

from prometheus_client.multiprocess import mark_process_dead

from wugd.errors import WugdError
from wugd.logs import Log
from wugd.server.core import metrics
from wugd.server.listening import Ports

# A fork would copy the locks of other threads.
_spawn = multiprocessing.get_context("spawn")
_LOOK_SECONDS = 0.1
_RESTART_SECONDS = 1


def supervise(ports: Sequence[Ports], on_start: Callable[[int], None]) -> None:
    """Until SIGINT or SIGTERM. REST's sockets stay open here, to await a replacement."""
    signals: list[int] = []
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda received, _: signals.append(received))
    with TemporaryDirectory(prefix="wugd-metrics-") as folder:
        os.environ[metrics.FOLDER] = folder
        children = [first := _Child(ports[0])]
        try:
            # Only now is it known which port gRPC's port 0 stands for.
            if first.has_started():
                children += [_Child(own._replace(grpc=first.ports.grpc)) for own in ports[1:]]
            if children[1:] and all(child.has_started() for child in children[1:]):
                on_start(first.ports.grpc)
            elif not signals:
                raise WugdError("a server process failed to start")
            while not signals:
                _replace_the_dead(children)
        finally:
            for own in ports:
                own.rest.close()
            for child in children:
                child.process.terminate()
            for child in children:
                child.process.join()
            del os.environ[metrics.FOLDER]


def _replace_the_dead(children: list["_Child"]) -> None:
    wait([child.process.sentinel for child in children], _LOOK_SECONDS)
    for place, child in enumerate(children):
        if (status := child.process.exitcode) is not None:
            logging.getLogger("wugd").warning("a server process ended with status %d", status)
            mark_process_dead(child.process.pid)  # type: ignore[no-untyped-call]
            children[place] = _Child(child.ports)
            if not children[place].has_started():
                sleep(_RESTART_SECONDS)


class _Child:
    def __init__(self, ports: Ports) -> None:
        self.ports = ports
        self._pipe, other_end = _spawn.Pipe()
        self.process = _spawn.Process(target=_serve, args=(ports, other_end))
        with other_end:
            self.process.start()

    def has_started(self) -> bool:
        try:
            self.ports = self.ports._replace(grpc=self._pipe.recv())
        except EOFError:
            return False
        return True


def _serve(ports: Ports, parent: Connection) -> None:
    from wugd.server.process import serve_on

    def follow_parent() -> None:
        # The system closes the parent's end of the pipe, however the parent dies.
        wait([parent])
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=follow_parent, daemon=True).start()
    with closing(Log()) as log:
        log.start()
        serve_on(ports, log, parent.send)
