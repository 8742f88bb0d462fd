"""Drawing and reporting, through every door."""

import re
from functools import cache

import pytest
import wugd
from doors import Refused
from wugd import plots

PICTURE = plots.weights({"*ɡ": 0.0, "Ident": 2.0}, {"*ɡ": (0.0, 1.0)})


@cache
def expected_svg():
    return wugd.draw(PICTURE).text


def test_a_picture_is_drawn_alike(door):
    assert (
        door.call("draw", pictures=[PICTURE.model_dump(exclude_none=True)])["text"]
        == expected_svg()
    )


def test_one_models_weights_are_drawn_against_anothers(door):
    drawn = door.call("draw", models=["final-devoicing"] * 2, format="png", dpi=40)
    assert drawn["content"].startswith(b"\x89PNG")
    with pytest.raises(Refused, match="no constraint in common"):
        door.call("draw", models=["hungarian", "lexical-stress"])


def test_a_result_comes_back_as_a_report(door):
    figures = [{"name": "Zero", "value": 0.0, "holds": False}, {"name": "Text", "value": "a ≫ b"}]
    result = {"name": "s", "about": "", "figures": figures, "warnings": []}
    result["pictures"] = [PICTURE.model_dump(exclude_none=True)]
    report = door.call("report", operation="study", result=result, title="<Listed>")
    assert report["pictures"] == result["pictures"]
    assert "<h1>&lt;Listed&gt;</h1>" in report["html"]
    cells = re.findall(r"<td.*?>(.*?)</td>", report["html"])
    assert cells == ["Zero", "0", "NO", "Text", "a ≫ b", ""]
