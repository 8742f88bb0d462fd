import pytest
import wugd


def failing(result):
    return [figure for figure in result.figures if not figure.holds]


@pytest.mark.parametrize("name", ["ranking", "frameworks"])
def test_the_figures_are_in_their_bands(name):
    result = wugd.study(name)
    assert len(result.figures) > 15 and failing(result) == []


def test_a_part_that_needs_data_runs_with_it_and_is_named_without(public_data):
    without, given = wugd.study("frameworks"), wugd.study("frameworks", data=public_data)
    assert "kuzum99__turkish_testing.txt" in without.warnings[0] and not given.warnings
    assert len(given.figures) == len(without.figures) + 11 and failing(given) == []


def test_unknown_studies_and_missing_data_are_refused(tmp_path):
    with pytest.raises(wugd.InvalidInput, match=r"no study is named '\.\.os'; there are .*ranking"):
        wugd.study("..os")
    with pytest.raises(wugd.InvalidInput, match=r"turkish_testing\.txt: cannot read"):
        wugd.study("frameworks", data=tmp_path)
