import numpy as np
import pytest
import wugd
from pytest import approx
from wugd.studies import Setting, stress_bias
from wugd.studies.stress_bias import COUNTS, DIFFERENCES, PATTERNS

SHORT = b"First;1, 10, 100\n\nSecond (a remark);1, 01, 010\n\nThird;1, 01, 001, 201\n"


def attested(**files):
    setting = Setting(0, None, {COUNTS: files["counts"]} if "counts" in files else {})
    return list(stress_bias._attested(setting, files.get("patterns", wugd.Source(SHORT))))


def test_the_footings_give_the_talks_words():
    words = "1020200 1020202 0202010 2202010 0102020 0102022 0020201 2020201"
    assert [footing.word(7) for footing in DIFFERENCES] == words.split()


def test_the_figures_are_in_their_bands():
    result = wugd.study("stress-bias")
    assert [figure for figure in result.figures if figure.holds is False] == []
    assert sum(figure.holds is True for figure in result.figures) == 35
    assert "is fitted" in result.about
    assert PATTERNS in result.warnings[0]


def test_frequency_is_regressed_on_learnability():
    *patterns, slope, fit, _, _ = attested(
        counts=b"pattern,languages\nFirst,9\nThird,1\nSecond,4\n"
    )
    errors = {figure.name.removesuffix(": SSE"): figure.value for figure in patterns}
    x, y = [errors[name] for name in ("First", "Second", "Third")], [9, 4, 1]
    assert slope.value == approx(np.polyfit(x, y, 1)[0])
    assert fit.value == approx(np.corrcoef(x, y)[0, 1] ** 2)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        (b"First,9\nFourth,1\n", "line 2: 'Fourth' is not one of the patterns"),
        (b"First,9\nSecond,2\nFirst,1\n", "line 3: 'First' is listed twice"),
        (b"First,9\nSecond,1\n", "three patterns or more"),
    ],
)
def test_faulty_counts_are_refused(counts, message):
    with pytest.raises(wugd.InvalidInput, match=message):
        attested(counts=counts)


def test_the_attested_patterns(public_data):
    figures = attested(patterns=wugd.Source.open(public_data / PATTERNS))
    errors = {figure.name.removesuffix(": SSE"): figure.value for figure in figures}
    assert len(errors) == 33
    # These two are also among the further predictions.
    assert (errors["Chitimacha"], errors["Lakota"]) == approx((0.09, 0.79), abs=0.15)
