"""Limits, the log and draining, on a real server whose limits are low."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import grpc
import httpx
import psutil
import pytest
from running import Server, needs_sigterm, predicting
from samples import ENDLESS
from workers import until
from wugd.v1.grammar_pb2 import PredictRequest

Code = grpc.StatusCode
PREDICT = "/v1/models/hungarian/predict"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("limits")
    limits = {
        "WUGD_RATE_LIMIT": "0.1",
        "WUGD_TRUSTED_PROXIES": "10.0.0.0/8, 127.0.0.1",
        "WUGD_MAX_REQUEST_BYTES": "50000",
        "WUGD_MAX_CANDIDATES": "1000",
        "WUGD_WORKERS": "1",
        "WUGD_QUEUE_LENGTH": "1",
        "WUGD_REQUEST_TIMEOUT": "2",
        "WUGD_READ_TIMEOUT": "2",
        "WUGD_MAX_BACKLOG": "0.0001",
    }
    with (home / "log").open("w") as log, Server(home, log=log, **limits) as running:
        yield running


def connect(server):
    return socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), timeout=60)


def logged(server, request_id):
    lines = (server.home / "log").read_text().split("\n")[:-1]
    return [line for line in map(json.loads, lines) if line.get("request_id") == request_id]


def test_size(server):
    key, too_large = server.authorization, (413, Code.INVALID_ARGUMENT)
    assert predicting(server, "hungarian", ["a" * 600] * 100, **key) == too_large
    assert predicting(server, "hungarian", ["a"] * 501, **key) == too_large
    assert predicting(server, "hungarian", ["a"] * 500, **key) == (200, Code.OK)
    wire = PredictRequest(model="hungarian", inputs=["a" * 600] * 100).SerializeToString()
    with pytest.raises(grpc.RpcError, match="50,000 bytes"):
        predict = server.channel.unary_unary("/wugd.v1.GrammarService/Predict")
        predict(wire, metadata=list(key.items()), compression=grpc.Compression.Gzip)


def test_each_address_behind_a_proxy_has_its_own_rate(server):
    def from_behind(chain, **more):
        return predicting(server, "hungarian", **{"x-forwarded-for": chain}, **more)

    assert from_behind("192.0.2.1")[0] == 200
    until(lambda: from_behind("192.0.2.1") == (429, Code.RESOURCE_EXHAUSTED))
    # The first address is the caller's own claim, and the last is another proxy.
    assert from_behind("192.0.2.9, 192.0.2.1, 10.1.1.1") == (429, Code.RESOURCE_EXHAUSTED)
    assert from_behind("192.0.2.2")[0] == 200
    assert from_behind("192.0.2.1", **server.authorization) == (200, Code.OK)


def test_the_queue_is_bounded_in_length_and_time_and_holds_up_nothing_else(server):
    def learn(_):
        return server.http.post("/v1/learn", json=ENDLESS, headers=server.authorization)

    with ThreadPoolExecutor(3) as threads, connect(server) as stalled, connect(server) as silent:
        stalled.sendall(f"POST {PREDICT} HTTP/1.1\r\ncontent-length: 99\r\n\r\n{{".encode())
        replies = threads.map(learn, range(3))
        assert server.http.get("/v1/jobs", headers=server.authorization).status_code == 200
        assert predicting(server, "hungarian", **server.authorization) == (200, Code.OK)
        replies = sorted(replies, key=lambda reply: reply.status_code)
        assert [reply.status_code for reply in replies] == [503, 504, 504]
        assert "as a job" in replies[1].text
        assert stalled.recv(99) == silent.recv(99) == b""


def test_endless_headers_are_cut_off(server):
    with connect(server) as client, pytest.raises(ConnectionError):
        client.sendall(b"GET /healthz HTTP/1.1\r\nlong: ")
        for _ in range(400):
            client.sendall(b"x" * 100_000)


@contextmanager
def paused(server):
    """Whatever is sent meanwhile arrives at once."""
    process = psutil.Process(server.process.pid)
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def test_small_predictions_are_shed_and_the_server_recovers(server):
    words, key = ["bab"] * 100, server.authorization
    body = json.dumps({"inputs": words})
    head = f"POST {PREDICT} HTTP/1.1\r\nauthorization: Bearer {server.key}\r\n"
    wire = PredictRequest(model="hungarian", inputs=words).SerializeToString()
    predict = server.channel.unary_unary("/wugd.v1.GrammarService/Predict")

    def over_rest():
        with ExitStack() as stack:
            with paused(server):
                clients = [stack.enter_context(connect(server)) for _ in range(100)]
                for client in clients:
                    client.sendall(f"{head}content-length: {len(body)}\r\n\r\n{body}".encode())
            return {client.recv(12) for client in clients}

    def over_grpc():
        with paused(server):
            calls = [predict.future(wire, metadata=list(key.items())) for _ in range(100)]
        return {call.code() for call in calls}

    until(lambda: over_rest() == {b"HTTP/1.1 200", b"HTTP/1.1 503"})
    until(lambda: over_grpc() == {Code.OK, Code.UNAVAILABLE})
    assert predicting(server, "hungarian", **key) == (200, Code.OK)


def test_the_log_has_no_participants_address(server):
    headers = {"x-forwarded-for": "192.0.2.88", "x-request-id": "keyless"}
    server.http.get(f"/v1/participants/{'0' * 48}", headers=headers)
    until(lambda: logged(server, "keyless"))
    assert "192.0.2.88" not in (server.home / "log").read_text()


def test_the_log_has_each_request_and_no_secret(server):
    token = "0123456789abcdef" * 3
    headers = server.authorization | {"x-forwarded-for": "192.0.2.7", "x-request-id": "mine"}
    for path in (f"/v1/participants/{token}", f"/nowhere/{token}?key={token}"):
        assert server.http.get(path, headers=headers).headers["x-request-id"] == "mine"
    predicting(server, "hungarian", **headers)
    until(lambda: len(logged(server, "mine")) == 4)
    lines = logged(server, "mine")
    assert [(line["protocol"], line["operation"], line["code"]) for line in lines] == [
        ("rest", "show_participant", "not_found"),
        ("rest", "other", "not_found"),
        ("rest", "predict", "ok"),
        ("grpc", "predict", "ok"),
    ]
    assert {line["address"] for line in lines} == {"192.0.2.7"}
    assert lines[2]["key"].startswith("owner-")
    odd = {"x-request-id": '"', "x-forwarded-for": 'fe80::1%"'}
    own = server.http.get("/metrics", headers=server.authorization | odd)
    until(lambda: logged(server, own.headers["x-request-id"]))
    for text in (own.text, (server.home / "log").read_text()):
        assert token not in text and server.key not in text


@needs_sigterm
def test_what_was_begun_is_answered_after_sigterm(server):
    """The module's last test."""
    body = b'{"inputs": ["bab"]}'
    head = f"POST {PREDICT} HTTP/1.1\r\nauthorization: Bearer {server.key}\r\n"
    head += f"expect: 100-continue\r\ncontent-length: {len(body)}\r\n\r\n"
    with connect(server) as client:
        client.sendall(head.encode())
        assert b"100 Continue" in client.recv(999)
        server.process.terminate()
        until(lambda: '"draining"' in (server.home / "log").read_text())
        client.sendall(body)
        reply = client.makefile("rb").read()
    assert b"200 OK" in reply and b"connection: close" in reply and b"babnak" in reply
    assert server.process.wait(60) == 0
