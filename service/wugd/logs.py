"""The log of a server or a worker: one JSON object a line, on standard error."""

import json
import logging
import os
import re
import threading
from collections import deque
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import lru_cache
from time import time

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_WRITE_SECONDS = 0.1
_MAX_WAITING = 50_000
# Up to this size, one write to a pipe is never mixed with another process's.
_ATOMIC_BYTES = 4096
# An exception's text may quote a key, a token or a database's address.
_SECRET = re.compile(r"wugd_[\w-]{43}|(?<=://)[^/\s]*(?=@)|(?=[\w-]*[\dA-Z])[\w-]{22,}", re.ASCII)


class Log(logging.Handler):
    """A thread writes the lines. If nobody reads them, the oldest are lost, and nothing waits."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: deque[str] = deque(maxlen=_MAX_WAITING)
        self._is_closing = threading.Event()
        self._writer = threading.Thread(target=self._write_until_closed, daemon=True)

    def start(self) -> None:
        """Take over the process's logging, that of libraries included."""
        logging.basicConfig(handlers=[self], force=True)
        logging.captureWarnings(True)
        logging.getLogger("wugd").setLevel(logging.INFO)
        self._writer.start()

    def add(self, fields: str) -> None:
        """A line from an object's members, which are JSON already."""
        seconds, thousandths = divmod(int(time() * 1000), 1000)
        self._lines.append(f'{{"time":"{_to_the_second(seconds)}.{thousandths:03}Z",{fields}}}\n')

    def emit(self, record: logging.LogRecord) -> None:
        fields = {"level": record.levelname.lower(), "message": _masked(record.getMessage())}
        if request := request_id.get():
            fields["request_id"] = request
        if record.exc_info:
            fields["exception"] = _masked(logging.Formatter().formatException(record.exc_info))
        self.add(json.dumps(fields, separators=(",", ":"))[1:-1])

    def close(self) -> None:
        self._is_closing.set()
        if self._writer.is_alive():
            self._writer.join(1)
        super().close()

    def _write_until_closed(self) -> None:
        while not self._is_closing.wait(_WRITE_SECONDS):
            self._write()
        self._write()

    def _write(self) -> None:
        lines = "".join([self._lines.popleft() for _ in range(len(self._lines))]).encode()
        start = 0
        with suppress(OSError):
            while start < len(lines):
                end = lines.rfind(b"\n", start, start + _ATOMIC_BYTES) + 1 or len(lines)
                start += os.write(2, lines[start:end])


def _masked(text: str) -> str:
    return _SECRET.sub("***", text)


@lru_cache(1)
def _to_the_second(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}"
