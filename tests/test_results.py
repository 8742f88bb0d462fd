"""A result whose long list has not been read behaves as one whose list has."""

import copy
import json
import pickle

import pytest
import wugd
from pydantic import TypeAdapter
from samples import otsoft

DATA = wugd.Source(
    otsoft({"x": [("a", 3, 0, 1), ("b", 1, 1, 0)], 'ʃ"': [("c", 2, 0, 0), ("d", 0, 2, 0)]})
)
CALLS = {
    "predict": lambda: wugd.predict("hungarian", ["hádél", "bab"]),
    "top": lambda: wugd.predict("hungarian", ["hádél", "bab"], top=1),
    "evaluate": lambda: wugd.evaluate(DATA, [1, 2]),
    "sampled": lambda: wugd.evaluate(DATA, [1, 2], framework="noisy-hg", samples=100),
    "fit": lambda: wugd.fit(DATA, sigma=1, predictions=True),
    "errors": lambda: wugd.fit(DATA, sigma=1),
    "typology": lambda: wugd.typology(DATA),
}
USES = {
    "itself": lambda result: result,
    "repr": repr,
    "dict": lambda result: list(dict(result).items()),
    "dump": lambda result: result.model_dump(),
    "json": lambda result: json.loads(result.to_json()),
    "nested": lambda result: TypeAdapter(list[type(result)]).dump_json([result]),
    "pickle": lambda result: pickle.loads(pickle.dumps(result)),
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "table": lambda result: list(result.table().data().items()),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_use_gives_the_whole_result(call):
    plain = type(call()).model_validate_json(call().to_json())
    for name, use in USES.items():
        assert use(call()) == use(plain), name


def test_only_reading_the_list_builds_it():
    result = CALLS["fit"]()
    result.warnings.append("added")
    assert json.loads(result.to_json())["warnings"][-1] == "added"
    assert result.table().data()["frequency"] == [3, 1, 2, 0]
    assert result.converged and not hasattr(result, "absent") and result.unread
    del result.predictions[0]
    assert not result.unread and result.table().data()["output"] == ["c", "d"]
    assert len(json.loads(result.to_json())["predictions"]) == 1


def test_sampling_needs_inputs_unless_the_grammar_is_phonotactic():
    with pytest.raises(wugd.InvalidInput, match="give at least one"):
        wugd.sample("hungarian")


def test_every_door_gives_the_frequencies_of_tableaux(door):
    name = f"counted-{type(door).__name__.lower()}"
    door.call("fit", data={"text": "input,output,frequency,A\nx,a,3,0\nx,b,1,1\n"}, save=name)
    (found,) = door.call("tableau", grammar=name, inputs=["x"])["tableaux"]
    assert [it["frequency"] for it in found["candidates"]] == [3, 1]


def test_inputs_are_not_dropped_beside_a_file_of_tableaux():
    tableaux = wugd.tableaux_from_arrays([[0], [1]])
    with pytest.raises(wugd.InvalidInput, match="not both"):
        wugd.predict(wugd.fit(tableaux.with_frequencies([3, 1])).model, ["x"], tableaux=tableaux)
