"""Frames and arrays, in and out."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import wugd
from samples import PLURALS
from scipy import sparse
from wugd import InvalidInput, Source

OTSOFT = "\t\t\tNo Coda\tMax\n\t\t\tNC\tMax\ntat\tta\t3\t\t1\n\t-tat\t1\t0.1\t\n"
COLUMNS = {
    "Input": ["tat", None],
    "Output": ["ta", "-tat"],
    "Frequency": [3, 1],
    "No Coda": [None, 0.1],
    "Max": [True, False],
}
EXPECTED = wugd.read_tableaux(Source(OTSOFT))


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).ffill().set_index(["Input", "Output"]),
        pd.read_csv(io.StringIO(OTSOFT), sep="\t"),
        pl.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).to_records(index=False),
    ],
)
def test_frames_in(frame):
    assert wugd.read_tableaux(frame).fingerprint() == EXPECTED.fingerprint()
    assert wugd.fit(frame, sigma=1).weights == wugd.fit(EXPECTED, sigma=1).weights


def test_a_word_list_a_prior_and_weights_as_frames():
    words = pl.DataFrame({"stem": ["bat", "bad"], "s": [9, 1], "z": [1, 9]})
    prior = pd.DataFrame({"name": ["AgreeVoiced", "AgreeVoiceless"], "mu": 0, "sigma": 1})
    fit = wugd.fit(words, wugd.Grammar(PLURALS), prior=prior)
    assert list(fit.weights.values()) == pytest.approx([1.24159] * 2, abs=1e-5)
    again = wugd.evaluate(words, wugd.to_frame(fit), grammar=wugd.Grammar(PLURALS))
    assert again.log_likelihood == pytest.approx(fit.log_likelihood)


def test_arrays_in():
    names = {"outputs": ["ta", "-tat"], "constraints": ["No Coda", "Max"]}
    marks = np.array([[0, 1], [0.1, 0]])
    flat = wugd.tableaux_from_arrays(marks, [3, 1], inputs=["tat", "tat"], **names)
    stacked = wugd.tableaux_from_arrays(marks[None], [[3, 1]], inputs=["tat"], **names)
    assert flat.fingerprint() == stacked.fingerprint() == EXPECTED.fingerprint()
    for arguments, message in [
        (([1, 2],), "two or three axes"),
        ((marks, [1]), r"frequencies: its shape is \(1,\)"),
        (([[np.nan]],), "NaN marks"),
        (([["x"]],), "not an array of numbers"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            wugd.tableaux_from_arrays(*arguments)
    with pytest.raises(InvalidInput, match="use tableaux_from_arrays"):
        wugd.fit(marks)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames_out(library):
    assert (
        wugd.read_tableaux(wugd.to_frame(EXPECTED, library)).fingerprint() == EXPECTED.fingerprint()
    )
    frame = wugd.to_frame(wugd.evaluate(EXPECTED, [0, 0]), library)
    assert {name: list(frame[name]) for name in frame.columns} == {
        "input": ["tat", "tat"],
        "output": ["ta", "-tat"],
        "probability": [0.5, 0.5],
        "frequency": [3, 1],
    }


def test_reading_a_file_imports_no_frame_or_workbook_library():
    script = (
        f"import sys, wugd; wugd.fit(wugd.read_tableaux(wugd.Source({OTSOFT!r})));"
        "print({'pandas', 'polars', 'numpy', 'xlsxwriter', 'python_calamine'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    "kind", ["csr_matrix", "csc_array", "coo_array", "lil_matrix", "dok_array"]
)
def test_sparse_matrices_give_the_same_tableaux_as_dense_ones(kind):
    marks = np.random.default_rng(0).integers(-1, 3, (9, 4))
    marks[-1] = 0
    counts, labels = np.arange(9), list("aabbbcccc")
    dense = wugd.tableaux_from_arrays(marks, counts, inputs=labels)
    given = getattr(sparse, kind)(marks)
    assert wugd.tableaux_from_arrays(given, counts, sizes=[2, 3, 4], inputs=list("abc")) == dense
    assert wugd.tableaux_from_arrays(given, counts, inputs=labels) == dense
    assert wugd.tableaux_from_arrays(marks, sizes=np.array([4, 5])).inputs == ["1", "2"]


def test_a_sparse_matrix_may_have_zeros_and_repeats_in_any_order_and_is_not_changed():
    given = sparse.csr_matrix(([1.0, 0, 2, 3], [2, 1, 0, 2], [0, 4, 4]), (2, 3))
    tableaux = wugd.tableaux_from_arrays(given, sizes=[2])
    assert tableaux.violations.tolist() == [[2, 0, 4], [0, 0, 0]]
    assert given.indices.tolist() == [2, 1, 0, 2]


@pytest.mark.parametrize("sizes", [[2, 1], [4, 0], [2.5, 1.5], [5, -1], 4, [np.nan], "many"])
def test_sizes_must_cover_the_rows(sizes):
    with pytest.raises(wugd.InvalidInput, match=r"^sizes: "):
        wugd.tableaux_from_arrays(sparse.eye(4), sizes=sizes)
