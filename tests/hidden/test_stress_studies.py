import pytest
import wugd
from wugd.studies.metrical_stress import INPUTS


def by_parse(tableaux):
    """Each parse's output and marks, with feet written as in Prickett and Pater's files."""
    columns = tableaux.columns()
    pairs = zip(columns["outputs"], columns["parses_per_output"], strict=True)
    outputs = [output for output, count in pairs for _ in range(count)]
    rows = zip(columns["parses"], outputs, tableaux.violations.tolist(), strict=True)
    return {parse.strip("[]"): (output.strip("[]"), marks) for parse, output, marks in rows}


def test_the_metrical_grammar_generates_the_recorded_parses_and_violations(public_data):
    recorded = wugd.read_tableaux(public_data / "hidden-structure/blprickett__ts1.csv")
    generated = wugd.tableau("metrical-stress", INPUTS)
    assert generated.constraints == recorded.constraints
    assert len(by_parse(generated)) == generated.candidate_count == 15_344
    assert by_parse(generated) == by_parse(recorded)


@pytest.mark.parametrize(("name", "checked"), [("lexical-stress", 44), ("listed-forms", 5)])
def test_the_figures_are_in_their_bands(name, checked):
    figures = wugd.study(name).figures
    assert [figure for figure in figures if figure.holds is False] == []
    assert sum(figure.holds is True for figure in figures) == checked


def test_all_124_languages_are_learned(public_data):
    figures = wugd.study("metrical-stress", data=public_data).figures
    assert [(figure.value, figure.holds) for figure in figures[:3]] == [
        (3824, True),
        ("15,344", True),
        (124, True),
    ]
