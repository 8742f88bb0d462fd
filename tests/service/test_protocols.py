"""What each protocol offers beside the operations."""

import json
import re
import shlex

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from running import command
from samples import ENDLESS
from workers import until
from wugd.v1.grammar_pb2 import PredictRequest, PredictResult
from wugd.v1.ranking_pb2 import LearnRequest


def test_the_printed_request_works(server):
    _, url, _, body = shlex.split(server.greeting.splitlines()[-1])
    [prediction] = server.http.post(url, content=body).json()["predictions"]
    assert prediction["input"] == json.loads(body)["inputs"][0]


def test_health_and_metrics(server):
    assert [server.http.get(path).status_code for path in ("/healthz", "/readyz", "/metrics")] == [
        200,
        200,
        401,
    ]
    server.http.post("/v1/models/hungarian/predict", json={"inputs": ["x"]})
    metrics = server.http.get("/metrics", headers=server.authorization).text
    assert (
        'wugd_request_seconds_count{code="invalid_input",operation="predict",protocol="rest"}'
        in metrics
    )


def test_the_documents_work_offline(server):
    assets = re.findall(r'(?:src|href)="([^"]+)"', server.http.get("/docs").text)
    assert assets
    assert all(path.startswith("/") and server.http.get(path).status_code == 200 for path in assets)
    document = server.http.get("/openapi.json").json()
    body = document["paths"]["/v1/models/{name}/predict"]["post"]["requestBody"]
    name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    fields = document["components"]["schemas"][name]["properties"]
    assert "inputs" in fields and "model" not in fields


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"{", "not JSON"),
        (b"\xff", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "should be a valid dictionary"),
        (b'{"inputs": "bab"}', "inputs: should be a valid list"),
        (b'{"inputs": ["bab", 1]}', r"inputs\[1\]: should be a valid string"),
        (b'{"input": ["bab"]}', "input: there is no such field"),
        (b'{"inputs": ["bab"], "temperature": NaN}', "temperature: should be a finite number"),
        (b'{"inputs": [""]}', "input 1, '': it is empty"),
    ],
    ids=range(9),
)
def test_malformed_requests(server, body, message):
    reply = server.http.post("/v1/models/hungarian/predict", content=body)
    assert reply.status_code == 422
    assert re.search(message, reply.json()["error"]["message"])


def test_a_field_in_the_address_is_never_passed_over(server):
    warm = server.http.post("/v1/models/hungarian/predict?temperature=2", json={"inputs": ["bab"]})
    assert warm.status_code == 422 and "in a JSON body" in warm.text
    for name in "stat", "text", "cls":
        unknown = server.http.get(f"/v1/jobs?{name}=failed", headers=server.authorization)
        assert unknown.status_code == 422 and f"{name}: there is no such field" in unknown.text


def test_a_large_batch_matches_small_ones(server):
    def predictions(words):
        return server.http.post("/v1/models/hungarian/predict", json={"inputs": words}).json()[
            "predictions"
        ]

    words = ["híd", "hádél", "bab"]
    assert predictions(words * 3000) == predictions(words) * 3000


def test_a_stream_answers_in_order_until_an_error(server):
    stream = server.channel.stream_stream(
        "/wugd.v1.GrammarService/PredictStream",
        PredictRequest.SerializeToString,
        PredictResult.FromString,
    )
    replies = stream(
        PredictRequest(model="hungarian", inputs=[word]) for word in ["híd", "bab", "x"]
    )
    assert [next(replies).predictions[0].input for _ in range(2)] == ["híd", "bab"]
    with pytest.raises(grpc.RpcError) as refusal:
        next(replies)
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_grpc_health_and_reflection(server):
    request = health_pb2.HealthCheckRequest(service="wugd.v1.GrammarService")
    assert (
        health_pb2_grpc.HealthStub(server.channel).Check(request).status
        == health_pb2.HealthCheckResponse.SERVING
    )
    database = ProtoReflectionDescriptorDatabase(server.channel)
    assert {"wugd.v1.GrammarService", "wugd.v1.ModelService"} <= set(database.get_services())
    assert (
        database.FindFileContainingSymbol("wugd.v1.GrammarService").name == "wugd/v1/grammar.proto"
    )


def test_a_taken_port_is_reported(server):
    rest_port, grpc_port = (
        address.rpartition(":")[2] for address in (server.url, server.grpc_address)
    )
    for ports, advice in [((rest_port, 0), "try --port"), ((0, grpc_port), "try --grpc-port")]:
        done = command("serve", "--port", ports[0], "--grpc-port", ports[1])
        assert (done.returncode, advice in done.stderr, "Traceback" in done.stderr) == (
            2,
            True,
            False,
        )


def test_a_stream_that_outruns_its_reader_loses_nothing(server):
    """Both ways, this is several times what HTTP/2's windows hold."""
    words = ["bab" + "".join("ai"[int(bit)] for bit in f"{number:b}") for number in range(4000)]
    replies = server.channel.stream_stream("/wugd.v1.GrammarService/PredictStream")(
        PredictRequest(model="hungarian", inputs=[word] * 9).SerializeToString() for word in words
    )
    assert [PredictResult.FromString(reply).predictions[8].input for reply in replies] == words


def test_grpc_takes_compressed_requests_and_names_an_unknown_method(server):
    wire = PredictRequest(model="hungarian", inputs=["híd"] * 100).SerializeToString()
    predict = server.channel.unary_unary("/wugd.v1.GrammarService/Predict")
    for compression in (grpc.Compression.Gzip, grpc.Compression.Deflate):
        assert predict(wire, compression=compression) == predict(wire)
    with pytest.raises(grpc.RpcError) as refusal:
        server.channel.unary_unary("/wugd.v1.GrammarService/Nonesuch")(wire)
    assert refusal.value.code() == grpc.StatusCode.UNIMPLEMENTED


def test_a_call_that_its_client_gives_up_stops_its_work(server):
    def heavy_requests(count):
        metrics = server.http.get("/metrics", headers=server.authorization).text
        return f"wugd_heavy_requests {count}.0" in metrics

    request = LearnRequest(**ENDLESS).SerializeToString()
    learn = server.channel.unary_unary("/wugd.v1.RankingService/Learn")
    call = learn.future(request, metadata=list(server.authorization.items()))
    until(lambda: heavy_requests(1))
    call.cancel()
    until(lambda: heavy_requests(0))


@pytest.mark.parametrize(
    "body", ['{"inputs":["h\\u00edd", "b a b"]}', '{"inputs": []}', '{"inputs": ["bab", "x"]}']
)
def test_the_core_reads_a_plain_request_as_pydantic_does(server, body):
    # After a space, the core leaves it to pydantic.
    quick, usual = (
        server.http.post("/v1/models/hungarian/predict", content=text)
        for text in (body, f" {body}")
    )
    assert (quick.status_code, quick.content) == (usual.status_code, usual.content)
