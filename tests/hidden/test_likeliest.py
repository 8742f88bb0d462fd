"""The likeliest outputs of a lattice, against a list of all its candidates."""

from pathlib import Path

import numpy as np
import pytest
import wugd
from pytest import approx

BEAM = Path(__file__).parents[1] / "faults/numbers/beam-model.json"


def random_model(name, seed, scale, old="", new=""):
    grammar = wugd.Grammar(wugd.load_grammar(name).text.replace(old, new))
    weights = np.random.default_rng(seed).random(len(grammar.constraints)) * scale
    return wugd.Model(grammar, dict(zip(grammar.constraints, weights, strict=True)))


def test_the_likeliest_output_may_have_an_unlikely_beginning():
    [found] = wugd.predict(BEAM, "0" * 12, top=1).predictions
    assert (list(found.probabilities), found.unproven) == (["002020202010"], None)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("name", "word", "change"),
    [
        ("ngram-stress", "0" * 11, ()),
        ("metrical-stress", "LHLLHLLL", ()),
        ("final-devoicing", "badtapdabbad", ("edits = 2", "edits = 4")),
    ],
)
def test_the_list_is_that_of_enumeration(name, word, change, seed):
    model = random_model(name, seed, 0.3 * (1 + seed), *change)
    everything = model.evaluate(model.tableaux([word], [], None), None, None).probabilities
    for top in 1, 7, 60:
        [found] = wugd.predict(model, word, top=top).predictions
        assert not found.unproven
        assert list(found.probabilities.values()) == approx(np.sort(everything)[::-1][:top])


def test_outputs_that_all_tie_need_no_long_search():
    [found] = wugd.predict(random_model("ngram-stress", 0, 0), "0" * 40).predictions
    assert not found.unproven and len(found.candidates) == 10


def test_a_list_that_is_too_costly_to_prove_says_so(doors):
    wugd.save_model("flat", random_model("metrical-stress", 0, 0.05))
    for door in doors.values():
        long, short = door.call("predict", model="flat", inputs=["L" * 40, "LLL"])["predictions"]
        assert long["unproven"] and len(long["candidates"]) == 10 and "unproven" not in short
