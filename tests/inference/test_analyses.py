"""What all the analyses share: jobs, tables, pictures and odd data."""

from itertools import count

import numpy as np
import pytest
import wugd
from doors import OPERATIONS
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import data
from small_tableaux import make
from workers import until

# The second weight is unbounded and the third undetermined, which JSON has no numbers for.
DATA = data(
    {
        "x": [("a", 5, 0, 0, 0), ("b", 1, 1, 0, 0)],
        "y": [("a", 3, 0, 0, 0), ("b", 0, 0, 1, 0)],
        "z": [("a", 2, 0, 0, 0), ("b", 2, 1, 0, 0)],
    }
)
REQUESTS = {
    "drop_one": {"data": DATA},
    "stepwise": {"data": DATA},
    "compare": {"data": DATA, "models": ["maxent", "maxent with C1", "ot"], "trials": 100},
    "bootstrap": {"data": DATA, "replicates": 50},
    "monte_carlo": {"data": DATA, "weights": [1, 1, 1], "replicates": 50, "keep": True},
    "cross_validate": {"data": DATA, "sigmas": [1, 10]},
    "varbrul": {"data": {"text": "a,b\nx,1\nx,0\ny,1\ny,0\ny,1\nz,1\n"}, "response": "b"},
}


@pytest.mark.parametrize("name", REQUESTS)
def test_a_job_gives_what_the_analysis_gives(doors, name):
    door = doors["rest"]
    job = door.call("submit_job", operation=name, request=REQUESTS[name])["job"]
    until(lambda: "finished" in door.call("show_job", job=job))
    result = OPERATIONS[name].result.model_validate(door.call("show_job", job=job)["result"])
    assert result == getattr(wugd, name)(**REQUESTS[name])


@pytest.mark.parametrize("name", REQUESTS)
def test_each_result_has_a_picture_and_a_table_with_blanks_for_what_is_absent(name, tmp_path):
    result = getattr(wugd, name)(**REQUESTS[name])
    assert wugd.pictures(result)
    wugd.write(result, tmp_path / "table.md")
    lines = (tmp_path / "table.md").read_text().splitlines()
    wugd.write(result, tmp_path / "table.csv")
    rows = (tmp_path / "table.csv").read_text().splitlines()[1:]
    assert len(lines) - 2 >= len(rows) == len(result.to_frame())
    assert not any("| nan" in line for line in lines)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([None, 1e-3, 1e3]))
def test_odd_little_data_get_an_answer_or_a_clear_refusal(seed, allow_negative, sigma):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 5, 3)
    marks = rng.choice([0, 0, 0, 1, 1, 2, -1, 0.5, 1000], shape)
    tableaux = make(marks, rng.choice([0, 0, 1, 3, 10**6], shape[:2]))
    analyses = {
        wugd.fit: {},
        wugd.stepwise: {"criterion": "aicc"},
        wugd.compare: {"models": ["maxent", "maxent with C0"]},
        wugd.bootstrap: {"replicates": 9},
        wugd.monte_carlo: {"weights": [1] * shape[2], "replicates": 9},
        wugd.cross_validate: {"unit": "token", "folds": 2},
    }
    for analysis, own in analyses.items():
        try:
            result = analysis(tableaux, allow_negative=allow_negative, sigma=sigma, **own)
        except wugd.InvalidInput:
            assert tableaux.total_frequency < 2
        else:
            assert type(result).from_json(result.to_json()) == result


@pytest.mark.parametrize(
    ("name", "long"),
    [
        ("bootstrap", {"replicates": 5 * 10**6}),
        ("cross_validate", {"framework": "hg", "trials": 10**12}),
    ],
)
def test_an_error_in_the_progress_callback_stops_the_work(name, long):
    calls = count()

    def progress(*_):
        if next(calls) > 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        getattr(wugd, name)(DATA, control=wugd.Control(progress=progress), **long)
