"""What is particular to R."""

import re
from math import log
from pathlib import Path

import pytest
from system.clients.installed import CLIENTS, code_in, reaching


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_data_frames_in_and_out(installed, server, locale):
    checks = Path(__file__).with_name("frames.R").read_text()
    installed("r").run(checks, LC_ALL=locale, **reaching(server))


def test_the_page_for_users_of_maxent_ot_runs(installed, server):
    printed = installed("r").run(code_in(CLIENTS / "r/maxent-ot.md"), **reaching(server))
    # Two weights reproduce the two odds exactly.
    weights = dict(re.findall(r"^(Max|Sonority) +([\d.]+) ", printed, re.M)[:2])
    assert float(weights["Max"]) == pytest.approx(log(70 / 30), abs=1e-6)
    assert float(weights["Sonority"]) == pytest.approx(log(70 / 30 * 60 / 40), abs=1e-6)
    # A field that a result no longer has would print so.
    assert "NULL" not in printed
