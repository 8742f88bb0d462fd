"""A request that is read in pieces gives what it would if it were parsed whole."""

import json
from collections.abc import Mapping
from unittest.mock import patch

import pytest
from doors import OPERATIONS, Refused
from google.protobuf import json_format
from hypothesis import given
from hypothesis import strategies as st
from wugd._core import Control
from wugd.errors import Cancelled, InvalidInput, TooLarge
from wugd.messages.pieces import LongList
from wugd.operations.grammars.predict import PredictRequest
from wugd.server.grpc import reading as protobuf
from wugd.server.grpc.codec import Codec
from wugd.server.rest import reading as rest
from wugd.v1.grammar_pb2 import FitRequest

TEXTS = st.text('a,:"\\[]{}é\n', max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-99, 99) | TEXTS,
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(TEXTS, inner, max_size=5),
    max_leaves=25,
)
SIZES = st.integers(0, 40)


def whole(value):
    if isinstance(value, Mapping):
        return {key: whole(item) for key, item in value.items()}
    return list(map(whole, value)) if isinstance(value, list | LongList) else value


@given(VALUES, SIZES, st.sampled_from([None, 0, 2]))
def test_json(value, size, indent):
    with patch.object(rest, "PIECE_BYTES", size), patch.object(rest, "MAX_FIELDS", 2):
        text = f" {json.dumps(value, indent=indent, ensure_ascii=False)}\n".encode()
        assert whole(rest.read_json(text, {}, Control())) == value


NUMBERS = st.lists(st.integers(0, 3), max_size=9)
CANDIDATES = st.lists(st.fixed_dictionaries({"output": TEXTS, "violations": NUMBERS}), max_size=4)
TABLEAUX = st.lists(st.fixed_dictionaries({"input": TEXTS, "candidates": CANDIDATES}), max_size=4)
DATA = st.fixed_dictionaries({"tableaux": TABLEAUX, "constraints": st.lists(TEXTS)})
SIGMA = st.fixed_dictionaries({"by_name": st.dictionaries(TEXTS, st.just(1)), "in_order": NUMBERS})


@given(st.fixed_dictionaries({"data": DATA, "sigma": SIGMA, "grammar": TEXTS}), SIZES)
def test_protobuf(request, size):
    wire = json_format.ParseDict(request, FitRequest()).SerializeToString()
    codec = Codec(OPERATIONS["fit"])
    expected = codec.decode(wire, Control())
    with patch.object(protobuf, "PIECE_BYTES", size), patch.object(protobuf, "WHOLE_BYTES", size):
        assert whole(codec.decode(wire, Control())) == expected


def checked(body, control=None):
    return PredictRequest.checked(rest.read_json(body, {"model": "m"}, control or Control()))


WORDS = b'"bab",' * 20_000


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"inputs": [%b 1, 2]}' % WORDS, r"^inputs\[20000\]: should be a valid string, not 1$"),
        (b'{"inputs": [%b]}' % WORDS, "not JSON: .* column 120013"),
        (b'{"inputs": [%b "\xff"]}' % WORDS, "not JSON"),
        (b"[" * 50_000 + b"]" * 50_000, "valid dictionary"),
        (b'{"a":' * 50_000 + b"1" + b"}" * 50_000, "nested too deeply"),
        (
            json.dumps({"tableaux": [dict.fromkeys(range(9000))]}).encode(),
            r"^tableaux\[0\]: there are over 1,000 fields",
        ),
    ],
    ids=["type", "comma", "encoding", "lists", "objects", "fields"],
)
def test_a_fault_far_into_a_request_is_named(body, cause):
    with pytest.raises(InvalidInput, match=cause):
        checked(body)


def test_reading_keeps_to_the_budget_and_can_be_cancelled():
    body = b'{"tableaux": [%b]}' % b",".join([b'{"input": "a", "candidates": ["b", "c"]}'] * 5000)
    assert len(checked(body, Control(budget=15_001)).tableaux) == 5000
    with pytest.raises(TooLarge, match="over 15,000 words"):
        checked(body, Control(budget=15_000))
    (control := Control()).cancel()
    with pytest.raises(Cancelled):
        checked(body, control)


@pytest.mark.parametrize("name", ["rest", "grpc"])
def test_long_lists_and_wide_objects_reach_their_operation(doors, name):
    names = [f"Constraint{k}" for k in range(40_000)]
    marks = [{"output": "a", "violations": [0] * len(names)}]
    marks.append({"output": "b", "violations": [0] * (len(names) - 1) + [1]})
    data = {"constraints": names, "tableaux": [{"input": "x", "candidates": marks}]}
    for weights in ([800.5] * len(names), dict.fromkeys(names, 800.5)):
        [found] = doors[name].call("evaluate", data=data, weights=weights)["predictions"]
        assert [it["probability"] for it in found["candidates"]] == [1, 0]
    with pytest.raises(Refused, match=r"data.words\[30000\].frequency"):
        words = [{"input": "bab", "output": "babnak", "frequency": k} for k in [1] * 30_000 + [-1]]
        doors[name].call("fit", grammar="hungarian", data={"words": words})
