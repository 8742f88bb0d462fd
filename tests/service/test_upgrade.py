"""A request that offers another protocol, as Java's client does, is read whole as HTTP/1.1."""

import json
import socket
from http.client import HTTPResponse

import httpx
import pytest
import wugd

OFFER = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAMAAABk"}
HEAD = b"POST /v1/models/hungarian/predict HTTP/1.1\r\n" + b"".join(
    f"{name}: {value}\r\n".encode() for name, value in OFFER.items()
)
BODY = b'{"inputs": ["bab"]}'


@pytest.fixture
def client(server):
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), 60) as connection:
        yield connection


def reply_to(client):
    reply = HTTPResponse(client)
    reply.begin()
    return reply.status, reply.read()


@pytest.mark.parametrize(
    "rest",
    [
        b"content-length: %d\r\n\r\n%b" % (len(BODY), BODY),
        b"transfer-encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(BODY), BODY),
    ],
    ids=["whole", "chunked"],
)
def test_the_body_is_read_and_the_connection_goes_on(client, rest):
    for _ in range(2):
        client.sendall(HEAD + rest)
        status, body = reply_to(client)
        assert (status, json.loads(body)["predictions"][0]["input"]) == (200, "bab")


def test_the_body_may_come_later(client):
    client.sendall(HEAD + b"expect: 100-continue\r\ncontent-length: %d\r\n\r\n" % len(BODY))
    assert b"100 Continue" in client.recv(999)
    client.sendall(BODY)
    assert b"babnak" in reply_to(client)[1]


def test_a_tunnel_is_refused(client):
    client.sendall(b"CONNECT /healthz HTTP/1.1\r\n\r\n")
    assert reply_to(client)[0] == 405


def test_an_experiment_is_closed_only_by_a_whole_request(server, client):
    wugd.create_experiment("hungarian", name="upgraded")
    path, key = "/v1/experiments/upgraded", server.authorization
    head = f"PATCH {path} HTTP/1.1\r\nauthorization: Bearer {server.key}\r\n"
    client.sendall(
        f"{head}connection: upgrade\r\nupgrade: h2c\r\ncontent-length: 15\r\n\r\n".encode()
    )
    client.shutdown(socket.SHUT_WR)
    assert client.recv(999) == b""
    assert server.http.get(f"{path}/welcome").status_code == 200
    assert server.http.patch(path, json={"open": False}, headers=key | OFFER).status_code == 200
    assert server.http.get(f"{path}/welcome").status_code == 404
    wugd.delete_experiment("upgraded")
