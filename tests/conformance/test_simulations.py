"""Simulations give the same answers through every door."""

import pytest
from doors import Refused

STRESS = """language,input,output
initial,00,10
initial,000,100
peninitial,00,01
peninitial,000,010
final,00,01
final,000,001
"""
REQUEST = {
    "languages": [{"data": {"text": STRESS, "name": "stress.csv"}}],
    "grammar": "ngram-stress",
    "allow_negative": True,
    "plasticity": [0.01],
    "trials": 200,
    "runs": 20,
    "seed": 3,
}


def test_learnability(doors):
    settings = {"checkpoints": 2, "compare": [{"first": "final", "second": "initial"}]}
    first, *others = (door.call("learnability", **REQUEST, **settings) for door in doors.values())
    assert others == [first] * 3
    initial, _, final = first["languages"]
    assert [point["trial"] for point in final["curve"]] == [100, 200]
    assert final["curve"][0]["sse"]["low"] > final["sse"]["high"]
    assert first["differences"][0]["sse"]["mean"] == final["sse"]["mean"] - initial["sse"]["mean"]


def test_iterate(doors):
    settings = {"generations": 3, "scored": ["000"], "endings": 1}
    first, *others = (door.call("iterate", **REQUEST, **settings) for door in doors.values())
    assert others == [first] * 3
    initial = first["languages"][0]
    assert (initial["inputs"], initial["outputs"]) == (["000"], ["100"])
    assert initial["endings"] == [
        {"outputs": ["100"], "runs": 20, "share": 1, "language": "initial"}
    ]


def test_a_fault_names_its_language_and_line(door):
    faulty = [{"data": {"text": STRESS + "final,0000,00x1\n", "name": "stress.csv"}}]
    with pytest.raises(Refused, match=r"language 'final'.*stress.csv.*line 8"):
        door.call("learnability", **REQUEST | {"languages": faulty})
