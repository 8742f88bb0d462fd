"""What callers without a key can reach."""

import grpc
import pytest
import wugd
from designs import HEAD, create, items, silence
from wugd.v1 import experiments_pb2

LAB = "https://lab.example"


@pytest.fixture
def name(tmp_path):
    (tmp_path / "back-vowel.wav").write_bytes(silence())
    checks = 'checks = [{ input = "x", options = ["a", "b"], answer = "a" }]\n'
    listed = items(["hádél"]) + 'audio = "back-vowel.wav"\ncondition = "zone"\n'
    return create(tmp_path, HEAD + 'completion.code = "C0DE"\n' + checks + listed, origins=[LAB])


def join(server, name, **options):
    path = f"/v1/experiments/{name}/participants"
    return server.http.post(path, json={"consent": True}, **options)


def test_a_token_opens_only_its_own_trials_and_they_reveal_nothing(server, name):
    reply, other = join(server, name), join(server, name).json()
    own = reply.json()
    shown = {"trial", "input", "options", "task", "audio", "option_audio", "answered"}
    assert {key for trial in own["trials"] for key in trial} == shown
    assert not any(secret in reply.text for secret in ("C0DE", "zone", "back-vowel", "check"))
    assert server.http.get(f"/v1/participants/{own['participant']}").json() == own
    for wrong in (own["id"], own["id"] + other["participant"][12:], "%00"):
        assert server.http.get(f"/v1/participants/{wrong}").status_code == 404
        answer = {"trial": 1, "choice": own["trials"][0]["options"][0]}
        assert (
            server.http.post(f"/v1/participants/{wrong}/responses", json=answer).status_code == 404
        )
    for route in (
        "GET /v1/experiments",
        "POST /v1/experiments",
        f"GET /v1/experiments/{name}",
        f"GET /v1/experiments/{name}/export",
        f"PATCH /v1/experiments/{name}",
        f"DELETE /v1/experiments/{name}",
        f"DELETE /v1/participants/{own['participant']}",
        "POST /v1/responses/fit",
    ):
        assert server.http.request(*route.split()).status_code == 401, route


def test_grpc_is_as_public(server, name):
    def call(rpc, request):
        return server.channel.unary_unary(f"/wugd.v1.{rpc}")(request.SerializeToString())

    asked = experiments_pb2.JoinRequest(experiment=name, consent=True)
    own = experiments_pb2.Participation.FromString(call("ParticipantService/JoinExperiment", asked))
    assert own.total == 2
    with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
        call(
            "ExperimentService/ExportExperiment", experiments_pb2.ExperimentRequest(experiment=name)
        )


def test_origins_are_set_per_experiment(server, name, tmp_path):
    def allowed(path, origin=LAB):
        asking = {"access-control-request-method": "POST"}
        asking |= {"access-control-request-headers": "content-type", "origin": origin}
        return server.http.options(path, headers=asking).headers.get("access-control-allow-origin")

    other = create(tmp_path, HEAD + items())
    reply = join(server, name, headers={"origin": LAB})
    assert reply.headers["access-control-allow-origin"] == LAB
    responses = f"/v1/participants/{reply.json()['participant']}/responses"
    assert allowed(f"/v1/experiments/{name}/participants") == allowed(responses) == LAB
    refused = server.http.post(responses, json={}, headers={"origin": LAB})
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (422, LAB)
    assert allowed(responses, "https://other.example") is None
    assert allowed(f"/v1/experiments/{other}/participants") is None
    assert allowed(f"/v1/participants/{join(server, other).json()['participant']}") is None
    assert allowed(f"/v1/experiments/{name}/export") is None


def test_a_recording_is_served_as_audio(server, name):
    (audio,) = (
        trial.audio for trial in wugd.join_experiment(name, consent=True).trials if trial.audio
    )
    reply = server.http.get(f"/experiments/{name}/audio/{audio}")
    assert reply.content == silence()
    assert reply.headers["content-type"] == "audio/wav"
    assert reply.headers["x-content-type-options"] == "nosniff"
    assert server.http.get(f"/experiments/{name}/audio/{'0' * 64}").status_code == 404
