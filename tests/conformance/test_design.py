import pytest
import wugd
from doors import Refused

HUNGARIAN = {"bundled": "hungarian"}
ITEMS = ["hádél", "vádém", "szik", "bontért", "kám"]


def test_wugs_are_the_same_through_every_door(door):
    asked = {"grammar": "hungarian", "design": HUNGARIAN, "batches": 2, "seed": 7}
    result = door.call("wugs", **asked)
    assert result == wugd.wugs(**asked).model_dump()
    assert [len(batch["words"]) for batch in result["batches"]] == [13, 13]


def test_wugs_resemble_a_file_of_ngrams_and_avoid_a_lexicon(door):
    ngrams = {"text": "ngram;count\n# p;2\np a;1\np e;1,5\na #;1\ne #;1\n"}
    asked = {"grammar": "hungarian", "ngrams": ngrams, "lexicon": {"text": "PA\n"}}
    result = door.call("wugs", **asked, design={"cells": [{"name": "open", "must": ["V #"]}]})
    assert result["batches"] == [{"words": [{"word": "pe", "cell": "open"}]}]
    with pytest.raises(Refused, match="cell 'two': it cannot be filled: it needs 2 words"):
        door.call("wugs", **asked, design={"cells": [{"name": "two", "count": 2}]})


def test_power(door):
    asked = {"model": "hungarian", "constraints": ["Bilabial"], "items": ITEMS, "runs": 100}
    result = door.call("power", **asked, power=0.6)
    assert result == wugd.power(**asked, power=0.6).model_dump(exclude_none=True)
    assert result["trials_each"] == 5
    with pytest.raises(Refused, match="did you mean 'Bilabial'"):
        door.call("power", **asked | {"constraints": ["bilabial"]})


def test_next_items(door):
    data = {"text": "input,nak,nek\nhádél,300,300\n"}
    result = door.call(
        "next_items", model="hungarian", items=ITEMS, data=data, seen=["kám"], count=9
    )
    assert sorted(result["items"]) == sorted(ITEMS[:4])
    assert result["items"][-1] == "hádél"


def test_rehearse(door):
    asked = {"model": "hungarian", "items": ITEMS, "trials_each": 2, "trials": 40, "runs": 4}
    result = door.call("rehearse", **asked, truth={"Bilabial": 0})
    assert result == wugd.rehearse(**asked, truth={"Bilabial": 0}).model_dump(exclude_none=True)
    with pytest.raises(Refused, match="the models agree"):
        door.call("rehearse", **asked, rivals=["hungarian"])
