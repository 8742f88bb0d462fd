"""Keys, public models and limits, on a real server."""

import re
import stat

import grpc
import pytest
import wugd
from doors import OPERATIONS
from running import Server, command
from samples import PLURALS
from wugd.v1.grammar_pb2 import PredictRequest

Code = grpc.StatusCode


def status_of(server, rpc, wire=b"", **metadata):
    try:
        server.channel.unary_unary(f"/wugd.v1.{rpc}")(wire, metadata=list(metadata.items()))
    except grpc.RpcError as error:
        return error.code()
    return Code.OK


def predicting(server, model, inputs=("dog",), **headers):
    """The statuses of one prediction over REST and over gRPC."""
    rest = server.http.post(f"/v1/models/{model}/predict", json={"inputs": inputs}, headers=headers)
    wire = PredictRequest(model=model, inputs=inputs).SerializeToString()
    return rest.status_code, status_of(server, "GrammarService/Predict", wire, **headers)


@pytest.mark.parametrize("name", [name for name, it in OPERATIONS.items() if it.scope != "public"])
@pytest.mark.parametrize("headers", [{}, {"authorization": "Bearer wrong"}], ids=["none", "wrong"])
def test_every_operation_needs_a_key(server, name, headers):
    method, path = re.sub(r"{\w+}", "hungarian", OPERATIONS[name].route).split()
    reply = server.http.request(method, path, headers=headers)
    assert (reply.status_code, reply.json()["error"]["code"]) == (401, "unauthenticated")
    assert status_of(server, OPERATIONS[name].rpc, **headers) == Code.UNAUTHENTICATED


def test_only_public_models_predict_without_a_key(server):
    allowed, refused = (200, Code.OK), (401, Code.UNAUTHENTICATED)

    def save(**request):
        request["text"] = PLURALS
        server.http.put(
            "/v1/models/plurals", json=request, headers=server.authorization
        ).raise_for_status()

    save()
    assert predicting(server, "plurals", **server.authorization) == allowed
    assert predicting(server, "plurals") == predicting(server, "nonesuch") == refused
    assert predicting(server, "nonesuch", **server.authorization) == (404, Code.NOT_FOUND)
    save(public=True)
    save()
    assert predicting(server, "plurals") == predicting(server, "hungarian") == allowed
    assert predicting(server, "plurals@1") == refused
    assert predicting(server, "plurals", authorization="Bearer wrong") == refused
    save(public=False)
    assert predicting(server, "plurals") == refused


def test_the_key_is_for_its_owner_alone(server, home):
    assert stat.S_IMODE((home / "key").stat().st_mode) == 0o600
    assert command("key").stdout.strip() == server.key
    assert server.key not in server.greeting
    assert all(server.key.encode() not in path.read_bytes() for path in home.glob("*.sqlite*"))


def test_a_request_never_names_a_file(server, tmp_path):
    (tmp_path / "own.toml").write_text(PLURALS)
    assert wugd.tableau(str(tmp_path / "own.toml"), "dog").outputs == ["dogs", "dogz"]
    for path, body in [
        ("/v1/tableau", {"grammar": str(tmp_path / "own.toml"), "inputs": ["dog"]}),
        ("/v1/fit", {"data": str(tmp_path / "own.toml")}),
    ]:
        assert server.http.post(path, json=body, headers=server.authorization).status_code == 422


def test_limits_of_size_and_rate(tmp_path):
    limits = {
        "WUGD_RATE_LIMIT": "0.5",
        "WUGD_MAX_REQUEST_BYTES": "50000",
        "WUGD_MAX_CANDIDATES": "1000",
    }
    with Server(tmp_path, **limits) as server:
        key, too_large = server.authorization, (413, Code.INVALID_ARGUMENT)
        assert predicting(server, "hungarian", ["a" * 600] * 100, **key) == too_large
        assert predicting(server, "hungarian", ["a"] * 501, **key) == too_large
        assert predicting(server, "hungarian", ["a"] * 500, **key) == (200, Code.OK)
        statuses = [predicting(server, "hungarian") for _ in range(30)]
        assert statuses[0] == (200, Code.OK)
        assert 429 in {rest for rest, _ in statuses}
        assert Code.RESOURCE_EXHAUSTED in {over_grpc for _, over_grpc in statuses}
        assert predicting(server, "hungarian", **key) == (200, Code.OK)
