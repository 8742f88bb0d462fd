"""Keys, public models and limits, on a real server."""

import grpc
import wugd
from running import command, is_private, predicting
from samples import PLURALS

Code = grpc.StatusCode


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


def test_a_probe_needs_no_key_and_refuses_a_wrong_one(server):
    for path in ("/healthz", "/readyz"):
        sent = {}, server.authorization, {"authorization": "Bearer wrong"}
        assert [server.http.get(path, headers=it).status_code for it in sent] == [200, 200, 401]


def test_the_key_is_for_its_owner_alone(server, home):
    assert is_private(home / "key")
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
