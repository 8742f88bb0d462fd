"""Proxies in front of the test's own server, which spoil chosen requests."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc

LIMITED = b'{"error": {"code": "rate_limited", "message": "slow down"}}'


class Faulty:
    """The server at another `url` and `address`. `sent` counts no reads."""

    def __init__(self, server, faults, lost_polls):
        self.server, self.faults, self.sent = server, faults, 0
        self.poll_faults = iter(["lost"] * lost_polls)
        self.closed = threading.Event()

    def next_fault(self):
        self.sent += 1
        fault = self.faults[self.sent - 1] if self.sent <= len(self.faults) else None
        if fault == "silent":
            self.closed.wait()
        return fault

    def __enter__(self):
        self._rest = ThreadingHTTPServer(("127.0.0.1", 0), _Rest)
        self._rest.proxy = self
        threading.Thread(target=self._rest.serve_forever, args=[0.02]).start()
        self._grpc = grpc.server(ThreadPoolExecutor(2), [_Grpc(self)])
        self.url = f"http://127.0.0.1:{self._rest.server_port}"
        self.address = f"127.0.0.1:{self._grpc.add_insecure_port('127.0.0.1:0')}"
        self._grpc.start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._grpc.stop(0).wait()
        self._rest.shutdown()
        self._rest.server_close()


class _Rest(BaseHTTPRequestHandler):
    # With connections kept alive, an HTTP library's own retries show too.
    protocol_version = "HTTP/1.1"

    def forward(self):
        proxy = self.server.proxy
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        fault = proxy.next_fault() if self.command == "POST" else None
        if self.path.startswith("/v1/jobs/"):
            fault = next(proxy.poll_faults, None)
        self.close_connection = fault in ("lost", "silent", "slow")
        if fault == "limited":
            self.answer(429, LIMITED)
        elif fault == "slow":
            with suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: 1000000\r\n\r\n")
                while not proxy.closed.wait(0.05):
                    self.wfile.write(b" ")
        elif fault != "silent":
            headers = {"authorization": self.headers["authorization"]}
            reply = proxy.server.http.request(
                self.command, self.path, content=body, headers=headers
            )
            if fault != "lost":
                self.answer(reply.status_code, reply.content)

    do_GET = do_POST = forward

    def answer(self, status, body):
        self.send_response_only(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class _Grpc(grpc.GenericRpcHandler):
    def __init__(self, proxy):
        self.proxy = proxy

    def service(self, details):
        def forward(request, call):
            is_poll = details.method.endswith("/ShowJob")
            fault = next(self.proxy.poll_faults, None) if is_poll else self.proxy.next_fault()
            if fault == "slow":
                self.proxy.closed.wait()
            if fault == "limited":
                call.set_trailing_metadata([("wugd-code", "rate_limited")])
                call.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "slow down")
            if fault not in ("silent", "slow"):
                key = [pair for pair in details.invocation_metadata if pair.key == "authorization"]
                reply = self.proxy.server.channel.unary_unary(details.method)(request, metadata=key)
            if fault:
                call.abort(grpc.StatusCode.UNAVAILABLE, "the connection was lost")
            return reply

        return grpc.unary_unary_rpc_method_handler(forward)
