"""Scores, multipliers and the environment search, through every door."""

import pytest
import wugd
from doors import Refused
from findings.lexicons import CHART, GRAMMAR, lexicon, table
from pytest import approx
from workers import until

TRIALS = "who,stem,choice,rating\n" + "".join(
    f"{n % 3},{stem},{'nak' if n < share else 'nek'},{share}\n"
    for stem, share in [("hádél", 6), ("híd", 5), ("fánedeg", 2), ("pozéb", 5), ("hádest", 3)]
    for n in range(7)
)


def test_score(door):
    settings = {"rating": "rating", "group": "who", "rating_scale": [1, 7]}
    found = door.call("score", model="hungarian", data={"text": TRIALS}, **settings)
    assert found == wugd.score("hungarian", wugd.Source(TRIALS), **settings).model_dump(
        exclude_none=True
    )
    assert (found["by_item"]["count"], found["items"][1]["observed"]) == (5, approx(4 / 6))
    one = door.call("score", model="hungarian", data={"text": TRIALS}, where={"who": "0"})
    assert (one["measure"], one["by_response"]["count"]) == ("choices", 15)
    with pytest.raises(Refused, match="no column is headed 'age'"):
        door.call("score", model="hungarian", data={"text": TRIALS}, group="age")


def test_scale_saves_the_weakened_model(door):
    groups = [{"name": "unnatural", "constraints": ["Bilabial", "Cluster"]}]
    data, name = {"text": TRIALS}, f"weak-{type(door).__name__}"
    found = door.call("scale", model="hungarian", data=data, multipliers=groups, save=name)
    assert found["weights"]["Cluster"] == approx(1.75 * found["multipliers"]["unnatural"]["value"])
    scored = door.call("score", model=found["saved"], data=data)
    assert scored["log_likelihood"] == approx(found["after"]["log_likelihood"])
    assert scored["log_likelihood"] > found["before"]["log_likelihood"]


def test_environments(door):
    words = table(*lexicon(1, 600, lambda stem: -3 * (stem[-1] in "pbm")))
    request = {"data": {"text": words}, "grammar_text": GRAMMAR, "features": {"text": CHART}}
    found = door.call("environments", **request, frames=["*t a / {} + _"], permutations=99, top=2)
    assert [(it["rule"], it["p"]) for it in found["added"]] == [("*t a / {p b m} + _", 0.01)]
    assert found["added"][0]["gain"] in [it["gain"] for it in found["contexts"]]


def test_the_search_as_a_job(doors):
    door, words = doors["command"], {"text": table(*lexicon(1, 100))}
    request = {"data": words, "grammar_text": GRAMMAR, "features": {"text": CHART}, "steps": 0}
    job = door.call("submit_job", operation="environments", request=dict(request))["job"]
    until(lambda: "finished" in door.call("show_job", job=job))
    assert door.call("show_job", job=job)["result"] == door.call("environments", **request)
