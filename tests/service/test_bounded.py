"""Requests that could freeze or abort a server. This one has the usual limits, and 4 GB."""

import json
import socket
import sys
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from capped import CappedServer
from samples import ENDLESS
from workers import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads memory from /proc")

PREDICT = "models/hungarian/predict"
# With three candidates there is no formula for Stochastic OT.
SAMPLED = "input,output,frequency,A,B,C\nx,a,1,1,0,0\nx,b,1,0,1,0\nx,c,1,0,0,1\n"
SLOW_WORDS = {"inputs": ["x"] * 1000}
QUICK_LEARNER = {"data": ENDLESS["data"], "trials": 4}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("bounded")
    with CappedServer(home, WUGD_LOG_REQUESTS="none") as running:
        noisy = {"data": {"text": SAMPLED}, "trials": 1000, "public": True, "predictions": False}
        for saved in {"save": "noisy"}, {"save": "slow", "samples": 10**10}:
            assert post(running, "learn", noisy | saved).status_code == 200
        assert post(running, "experiments", {"experiment": "hungarian"}).status_code == 200
        yield running


def post(server, path, fields, has_key=True):
    headers = server.authorization if has_key else {}
    return server.http.post(f"/v1/{path}", headers=headers, json=fields)


@contextmanager
def waiting_for(server, path, fields, count, has_key=True):
    """So many clients send a request, and leave at the end of the block."""
    body = json.dumps(fields)
    head = f"POST /v1/{path} HTTP/1.1\r\ncontent-length: {len(body)}\r\n"
    head += f"authorization: Bearer {server.key}\r\n" * has_key
    before = server.heavy_requests()
    with ExitStack() as clients:
        for _ in range(count):
            client = socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), 60)
            clients.enter_context(client).sendall(f"{head}\r\n{body}".encode())
        until(lambda: server.heavy_requests() == before + count)
        yield


@pytest.mark.parametrize(
    ("path", "fields", "has_key", "cause"),
    [
        (PREDICT, lambda: {"tableaux": [{}] * 1_000_000}, False, "tableaux[0].input"),
        (PREDICT, lambda: {"inputs": [1] * 1_300_000}, False, "inputs[0]"),
        (
            "experiments/hungarian/participants",
            lambda: dict.fromkeys(range(300_000), 1),
            False,
            "most are unknown",
        ),
        (
            "fit",
            lambda: {"grammar": "hungarian", "data": {"words": [{"in": "a", "to": "b"}] * 900_000}},
            True,
            "data.words[0]",
        ),
    ],
    ids=["tableaux", "inputs", "join", "words"],
)
def test_a_malformed_request_is_refused_at_its_first_faults(server, path, fields, has_key, cause):
    with server.measuring() as used:
        reply = post(server, path, fields(), has_key)
    assert reply.status_code == 422 and cause in reply.text and len(reply.text) < 500
    assert used.megabytes < 10 + 4 * len(reply.request.content) / 1e6


def test_small_work_is_done_beside_long_requests_which_stop_when_their_clients_leave(server):
    with (
        waiting_for(server, "learn", ENDLESS, 5),
        waiting_for(server, "models/slow/predict", SLOW_WORDS, 5, has_key=False),
    ):
        for has_key in True, False:
            assert post(server, "models/noisy/predict", {"inputs": ["x"]}, has_key).is_success
        assert post(server, "models/hungarian/sample", {"inputs": ["bab"]}).is_success
        assert post(server, "learn", QUICK_LEARNER).is_success
        for path in "jobs", "experiments/hungarian/export":
            assert server.http.get(f"/v1/{path}", headers=server.authorization).is_success
        assert server.heavy_requests() >= 10
    server.wait_until_idle()


def test_callers_without_a_key_have_a_small_budget_and_cannot_fill_the_pool(server):
    reply = post(server, "models/noisy/predict", {"inputs": ["x"] * 500_000}, has_key=False)
    assert reply.status_code == 413 and "without a key" in reply.text
    with waiting_for(server, "models/slow/predict", SLOW_WORDS, 8, has_key=False):
        # Over a megabyte, so that it is large work from its start.
        assert post(server, PREDICT, {"inputs": ["babababababab"] * 70_000}).is_success
    server.wait_until_idle()


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("learn", QUICK_LEARNER | {"runs": 10**6}),
        ("learn", QUICK_LEARNER | {"trials": 10**6, "checkpoints": 10**6}),
        ("iterate", {"languages": [{"data": ENDLESS["data"]}], "generations": 10**5}),
        (
            "design/rehearse",
            {"model": "hungarian", "items": ["bab", "híd"], "trials": 1, "runs": 10**8},
        ),
    ],
    ids=["runs", "checkpoints", "generations", "rehearsals"],
)
def test_a_result_that_would_not_fit_is_refused_before_the_work(server, path, fields):
    with server.measuring() as used:
        reply = post(server, path, fields)
    assert reply.status_code == 413 and "the limit is 500 MB" in reply.text
    assert used.megabytes < 50
