"""uvicorn's HTTP connection, with limits on a request's arrival, and a safer way to stop.

It relies on uvicorn's internals, so pyproject.toml allows only the versions that were tested.
"""

import asyncio

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from wugd.server.core import LAST_CALL_SECONDS

_MAX_HEAD_BYTES = 64 << 10
# In each period of `read_timeout`, a request must end or bring this much.
_MIN_PROGRESS_BYTES = 64 << 10


class Connection(HttpToolsProtocol):
    read_timeout: float
    _timer: asyncio.TimerHandle | None = None
    _head_bytes = _progress = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect(self.read_timeout)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._expect_nothing()

    def data_received(self, data: bytes) -> None:
        was_in_head = self._is_in_head()
        self._unset_keepalive_if_required()
        self._parse(data)
        if self._is_in_head():
            self._head_bytes = self._head_bytes + len(data) if was_in_head else 0
            if self._head_bytes > _MAX_HEAD_BYTES:
                self.send_400_response("The request's headers are too large.")
        elif self.cycle and not self.cycle.more_body:
            return self._expect_nothing()
        self._progress += len(data)
        if self._timer is None:
            self._expect(self.read_timeout)
        return None

    def _parse(self, data: bytes) -> None:
        while data:
            try:
                self.parser.feed_data(data)
                return
            except HttpParserUpgrade as upgrade:
                data = self._decline_upgrade() + data[upgrade.args[0] :]
            except HttpParserError:
                self.send_400_response("This is not a valid HTTP/1.1 request.")
                return

    def _should_upgrade(self) -> bool:
        """uvicorn then starts no request from the headers, which leaves it to `_parse`."""
        return self.parser.get_method() != b"CONNECT"

    def _decline_upgrade(self) -> bytes:
        """The same request's head without `Upgrade`, for a new parser to read.

        Java's client and `curl --http2` offer HTTP/2 in this way, and the parser skips their body.
        """
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        self.parser = HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)
        if method == b"CONNECT":
            return b""
        headers = b"".join(b"%b: %b\r\n" % it for it in self.headers if it[0] != b"upgrade")
        return b"%b %b HTTP/%b\r\n%b\r\n" % (method, self.url, version, headers)

    def shutdown(self) -> None:
        """A client that has just connected is about to send, and could not tell it went unread."""
        self.retire(LAST_CALL_SECONDS)
        if self.cycle is None or self._is_in_head():
            self._expect_nothing()
            self._expect(LAST_CALL_SECONDS)
        else:
            super().shutdown()

    def _is_in_head(self) -> bool:
        return self.scope is not None and "method" not in self.scope

    def _expect(self, seconds: float) -> None:
        self._progress, self._timer = 0, self.loop.call_later(seconds, self._check_progress)

    def _expect_nothing(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _check_progress(self) -> None:
        if self._progress < _MIN_PROGRESS_BYTES:
            self.transport.close()
        else:
            self._expect(self.read_timeout)
