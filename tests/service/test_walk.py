"""Every route and RPC refuses a missing, wrong or under-scoped key, but for those listed here."""

import re
from contextlib import closing
from itertools import filterfalse

import grpc
import httpx
import pytest
import wugd
from doors import OPERATIONS
from fastapi.routing import iter_route_contexts
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from wugd.logs import Log
from wugd.server.core import Service
from wugd.server.rest.app import create_api
from wugd.settings import Settings

# By route and by RPC. Whatever is not named needs the scope write.
NEEDS = {
    "public": """
        GET /healthz, GET /readyz, Health/Check, Health/List, Health/Watch,
        GET /, GET /docs, GET /docs/oauth2-redirect, GET /openapi.json, GET /static-offline-docs/x,
        ServerReflection/ServerReflectionInfo,
        GET /workbench/sign-in, GET /workbench/~x/sign-in,
        GET /workbench/static/x, GET /workbench/static/report.css,
        POST /v1/models/x/predict, GrammarService/Predict, GrammarService/PredictStream,
        POST /v1/experiments/x/admission, ParticipantService/CheckAdmission,
        GET /v1/experiments/x/welcome, ParticipantService/ShowWelcome,
        GET /v1/experiments/x/audio/x, ParticipantService/GetRecording,
        POST /v1/experiments/x/participants, ParticipantService/JoinExperiment,
        GET /experiments/x, GET /experiments/x/audio/x, GET /participant/x,
        GET /v1/participants/x, ParticipantService/ShowParticipant,
        POST /v1/participants/x/responses, ParticipantService/Respond,
    """,
    "predict": """
        GET /metrics, GET /v1/models, ModelService/ListModels,
        POST /v1/models/x/parse, HiddenService/Parse,
        POST /v1/models/x/sample, HiddenService/Sample,
        POST /v1/phonotactics/score, PhonotacticsService/ScorePhonotactics,
        POST /v1/phonotactics/sample, PhonotacticsService/SamplePhonotactics,
    """,
    "admin": """
        POST /v1/keys, GET /v1/keys, DELETE /v1/keys/x,
        KeyService/CreateKey, KeyService/ListKeys, KeyService/RevokeKey,
    """,
}
NAMED = {name.strip(): needs for needs, names in NEEDS.items() for name in names.split(",")[:-1]}
REFUSALS = {
    grpc.StatusCode.UNAUTHENTICATED: "unauthenticated",
    grpc.StatusCode.PERMISSION_DENIED: "forbidden",
}
OWN_PAGE = {"sec-fetch-site": "same-origin"}
SCOPES = ["public", "predict", "write", "admin"]


@pytest.fixture(scope="module")
def keys(server):
    """The headers of a caller with each scope."""
    made = {scope: wugd.create_key(f"walk-{scope}", scope=scope).key for scope in SCOPES[1:]}
    return {"public": {}} | {scope: {"authorization": f"Bearer {made[scope]}"} for scope in made}


def routes_in(table, prefix=""):
    for route in iter_route_contexts(table):
        path = prefix + re.sub(r"{.*?}", "x", route.path)
        if inner := getattr(route, "routes", None):
            yield from routes_in(inner, path)
        elif route.methods:
            yield from (f"{method} {path}" for method in route.methods - {"HEAD"})
        else:
            # A folder of files, which takes every path below its own.
            yield f"GET {path}/x"


@pytest.fixture(scope="module")
def routes():
    with closing(Service(Settings(), Log())) as service:
        return set(routes_in(create_api(service).routes))


def takes_a_session(route):
    return " /workbench/" in route and route not in NAMED


def rpcs(server):
    database = ProtoReflectionDescriptorDatabase(server.channel)
    for service in map(DescriptorPool(database).FindServiceByName, database.get_services()):
        for method in service.methods:
            yield f"{service.name}/{method.name}", f"/{service.full_name}/{method.name}"


def wrong_answers(name, ask, keys):
    """`ask` gives "unauthenticated" or "forbidden" for those refusals."""
    needed = SCOPES.index(NAMED.get(name, "write"))
    expected = dict.fromkeys(SCOPES[1:needed], "forbidden") | {SCOPES[needed]: None}
    if needed:
        expected |= {"public": "unauthenticated", "wrong": "unauthenticated"}
    headers = keys | {"wrong": {"authorization": "Bearer wrong"}}
    answers = {who: ask(headers[who]) for who in expected}
    return [] if answers == expected else [(name, answers)]


def test_every_route(server, keys, routes):
    def ask(headers):
        method, path = name.split()
        # What is let in is then refused as malformed, and so changes nothing.
        path = path.replace("/x/predict", "/hungarian/predict")
        reply = server.http.request(method, path, headers=headers | OWN_PAGE, content=b"{")
        return {401: "unauthenticated", 403: "forbidden"}.get(reply.status_code)

    wrong = []
    for name in sorted(filterfalse(takes_a_session, routes)):
        wrong += wrong_answers(name, ask, keys)
    assert not wrong
    assert routes >= {re.sub(r"{.*?}", "x", it.route) for it in OPERATIONS.values()}
    assert routes >= {name for name in NAMED if " " in name}


def test_every_page_of_the_workbench(server, keys, routes):
    def sign_in(scope):
        key = keys[scope]["authorization"].split()[1]
        return browser.post("/workbench/sign-in", data={"key": key})

    pages = list(filter(takes_a_session, routes))
    with httpx.Client(base_url=server.url, headers=OWN_PAGE, trust_env=False) as browser:
        assert sign_in("predict").status_code == 401
        assert len(pages) > 15
        assert [page for page in pages if browser.request(*page.split()).status_code != 401] == []
        assert browser.get(sign_in("write").headers["location"] + "models").status_code == 200


def test_every_rpc(server, keys):
    def ask(headers):
        try:
            next(server.channel.unary_stream(path)(b"\xff", metadata=list(headers.items())))
        except grpc.RpcError as error:
            return REFUSALS.get(error.code())

    paths, wrong = dict(rpcs(server)), []
    for name, path in paths.items():  # noqa: B007
        wrong += wrong_answers(name, ask, keys)
    assert not wrong
    assert paths.keys() >= {it.rpc for it in OPERATIONS.values()}
    assert paths.keys() >= {name for name in NAMED if " " not in name}


def test_a_job_is_no_way_round_a_scope():
    assert not [it.name for it in OPERATIONS.values() if it.can_be_job and it.scope == "admin"]
