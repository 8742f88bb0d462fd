"""Every field of every operation, at its largest and malformed, on a server capped at 4 GB.

The fields come from the requests' models, and each request starts from the operation's benchmark,
so a new operation or option is covered by itself. A request must be refused, answered or stopped
at the time limit, within `MEGABYTES`. A count that is refused is lowered until it is taken.
The budget is a tenth of the usual one, so that work which ignores it soon shows.
WUGD_TEST_SECONDS sets a longer time limit, which finds more.
"""

import json
import os
import random
import sys
from contextlib import ExitStack
from unittest.mock import patch

import grpc
import pytest
import wugd
from capped import CappedServer
from doors import OPERATIONS
from google.protobuf.internal.encoder import _VarintBytes
from wugd.server.grpc.codec import method_of
from wugd.server.rest.endpoint import WITH_BODY

from benchmarks.operations.cases import CASES
from benchmarks.operations.inputs import TURKISH

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads memory from /proc")
each_operation = pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)

BUDGET = 200_000
MEGABYTES = 150
"""Three times what that budget is worth."""
MEGABYTES_TO_REFUSE = 40
ENDINGS = 200, 404, 413, 422, 504
LONG = 20_000
MANY_UNKNOWN = {str(key): [[]] for key in range(LONG)}
# Fields that are no counts are tried with only this many of the operations that share them.
SHARED_TRIES = 2
# For operations without a benchmark.
USUAL = {"model": "hungarian", "experiment": "hungarian", "operation": "fit"}


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """Gives a running server: a new one if the last has died, so that one fault is one failure."""
    settings = {
        "WUGD_MAX_CANDIDATES": str(BUDGET),
        "WUGD_REQUEST_TIMEOUT": os.environ.get("WUGD_TEST_SECONDS", "0.25"),
        "WUGD_LOG_REQUESTS": "none",
    }

    def running(stack):
        while True:
            home = tmp_path_factory.mktemp("extremes")
            (grammar := home / "turkish.toml").write_text(TURKISH, "utf-8")
            with patch.dict(os.environ, WUGD_HOME=str(home)):
                wugd.save_model("turkish-harmony", grammar)
                wugd.create_experiment("hungarian")
            server = stack.enter_context(CappedServer(home, **settings))
            while server.process.poll() is None:
                yield server

    with ExitStack() as stack:
        yield running(stack)


@pytest.fixture
def server(servers):
    return next(servers)


def usual_request(operation):
    if case := next((it for it in CASES if it.operation == operation.name), None):
        return case.request(case.small)
    fields = operation.request.model_fields.items()
    return {name: USUAL.get(name, "x") for name, field in fields if field.is_required()}


def places(schema, definitions, path=()):
    """Each field at any depth: its path, and each type that it takes."""
    if reference := schema.get("$ref"):
        schema = definitions[reference.rpartition("/")[2]]
    for option in schema.get("anyOf", ()):
        yield from places(option, definitions, path)
    if path and schema.get("type") not in (None, "null"):
        yield path, schema
    if len(path) < 6:
        for name, field in schema.get("properties", {}).items():
            yield from places(field, definitions, (*path, name))
        if "items" in schema:
            yield from places(schema["items"], definitions, (*path, 0))


def places_of(operation):
    schema = operation.request.model_json_schema()
    return list(places(schema, schema.get("$defs", {})))


def value_at(request, path):
    try:
        for step in path:
            request = request[step]
    except (LookupError, TypeError):
        return None
    return request


def with_value(request, path, value):
    if not path:
        return value
    step, *rest = path
    inner = with_value(value_at(request, [step]), rest, value)
    if isinstance(step, int):
        return [inner]
    return (request if isinstance(request, dict) else {}) | {step: inner}


def largest(schema, usual):
    """With no stated limit, a count is tried at sizes that would fit an integer but not memory."""
    match schema["type"]:
        case "integer" if "maximum" in schema:
            return [int(schema["maximum"])]
        case "integer":
            return [10**8, 2**63 - 1, 2**64]
        case "number":
            return [schema.get("maximum", 1e308)]
        case "string" if "enum" not in schema:
            return ["ba" * (schema.get("maxLength", 5 * LONG) // 2)]
        case "array":
            plain = 1 if schema["items"].get("type") in ("number", "integer") else "ba"
            item = usual[0] if usual and isinstance(usual, list) else plain
            return [[item] * min(schema.get("maxItems", LONG), 2_000_000 // len(json.dumps(item)))]
    return []


def malformed(schema):
    """No field takes lists of lists of empty lists."""
    return [[[[[]]]] * LONG, MANY_UNKNOWN] if schema["type"] in ("array", "object") else [[[[]]]]


def chosen_places(operation):
    """A seeded share of those that many operations have, and every count."""
    for path, schema in places_of(operation):
        sharing = sorted(SHARING[path, schema["type"]])
        some = random.Random(repr(path)).sample(sharing, min(SHARED_TRIES, len(sharing)))
        if operation.name in some or (schema["type"] == "integer" and path != ("seed",)):
            yield path, schema


SHARING = {}
for _operation in OPERATIONS.values():
    for _path, _schema in places_of(_operation):
        SHARING.setdefault((_path, _schema["type"]), set()).add(_operation.name)


def send(server, operation, request):
    method, path = operation.route.split()
    request = dict(request)
    in_path = {name: str(request.pop(field))[:1000] for name, field in operation.in_path.items()}
    if method in WITH_BODY:
        content = {"content": json.dumps(request)}
    else:
        content = {"params": {name: str(it)[:1000] for name, it in request.items()}}
    url = path.format_map(in_path)
    return server.http.request(method, url, headers=server.authorization, **content)


def attempt(server, operation, request, statuses, megabytes):
    """Its status, and what was wrong with how it went."""
    with server.measuring() as used:
        reply = send(server, operation, request)
        if reply.status_code == 504:
            server.wait_until_idle()
    faults = []
    if reply.status_code not in statuses:
        faults.append(f"{reply.status_code}: {reply.text:.200}")
    if reply.status_code != 200 and len(reply.text) > 5000:
        faults.append(f"a message of {len(reply.text)} characters: {reply.text:.200}")
    if used.megabytes > megabytes:
        faults.append(f"{used.megabytes:.0f} MB")
    return reply.status_code, faults


@each_operation
def test_the_largest_value_of_each_field(server, operation):
    usual, faults = usual_request(operation), []
    if any(case.operation == operation.name for case in CASES):
        assert send(server, operation, usual).status_code in (200, 504)
        server.wait_until_idle()
    # With little to do in each, a million runs reach the building of their result.
    least = {
        path[0]: int(schema["minimum"])
        for path, schema in places_of(operation)
        if len(path) == 1 and schema["type"] == "integer" and "minimum" in schema
    }
    least = {name: max(it, 1) for name, it in least.items()}
    for path, schema in chosen_places(operation):
        starts = [usual, usual | least] if schema["type"] == "integer" and least else [usual]
        for start in starts:
            values = largest(schema, value_at(usual, path))
            for value in values:
                request = with_value(start, path, value)
                status, found = attempt(server, operation, request, ENDINGS, MEGABYTES)
                faults += [f"{path} = {value!r:.30}: {fault}" for fault in found]
                if status == 413 and isinstance(value, int) and 1 < value <= 10**12:
                    values.append(value // 2)
    assert faults == []


@each_operation
def test_a_malformed_value_of_each_field(server, operation):
    usual, faults = usual_request(operation), []
    requests = [("unknown fields", usual | MANY_UNKNOWN)] * (
        operation.route.split()[0] in WITH_BODY
    )
    requests += [
        (path, with_value(usual, path, value))
        for path, schema in chosen_places(operation)
        for value in malformed(schema)
        if path[0] not in operation.in_path.values()
    ]
    for what, request in requests:
        _, found = attempt(server, operation, request, (413, 422, 504), MEGABYTES_TO_REFUSE)
        faults += [f"{what}: {fault}" for fault in found]
    assert faults == []


def record(number, payload):
    return _VarintBytes(number << 3 | 2) + _VarintBytes(len(payload)) + payload


def long_lists(message, depth=0):
    """For each list of messages, a request with over a million empty ones there."""
    for field in message.fields:
        if field.message_type and depth < 3:
            if field.is_repeated:
                yield field.full_name, record(field.number, b"") * 1_400_000
            for name, inner in long_lists(field.message_type, depth + 1):
                yield name, record(field.number, inner)


def test_long_lists_of_empty_messages_over_grpc(server):
    tried, faults = set(), []
    for operation in OPERATIONS.values():
        call = server.channel.unary_unary(f"/wugd.v1.{operation.rpc}")
        for name, wire in long_lists(method_of(operation).input_type):
            if name in tried:
                continue
            tried.add(name)
            with server.measuring() as used, pytest.raises(grpc.RpcError) as refusal:
                call(wire, metadata=list(server.authorization.items()))
            server.wait_until_idle()
            code = dict(refusal.value.trailing_metadata())["wugd-code"]
            if code == "internal" or used.megabytes > 2 * MEGABYTES_TO_REFUSE:
                faults.append(f"{name}: {code}, {used.megabytes:.0f} MB")
    assert len(tried) > 10 and faults == []
