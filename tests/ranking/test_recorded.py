"""Results that OTSoft and OT-Help recorded on public files."""

import csv

import pytest
import wugd

ILOKANO = "otsoft/peterkhayes__IlokanoHiatusResolution.txt"
MARKEDNESS = {"*VV", "*Nonhigh glide"}
FAITHFULNESS = {"Dep(h)", "Dep(+cons)", "Max-stem", "Ident(low)"}
LOWEST = [{"Dep"}, {"Ident(syllabic)", "Ident(high)"}]


@pytest.mark.parametrize(
    ("algorithm", "highest"),
    [
        ("rcd", [MARKEDNESS | FAITHFULNESS | {"Max"}]),
        ("bcd", [MARKEDNESS, FAITHFULNESS | {"Max"}]),
        ("lfcd", [MARKEDNESS, FAITHFULNESS, {"Max"}]),
    ],
)
def test_ilokano(public_data, algorithm, highest):
    result = wugd.rank(public_data / ILOKANO, algorithm)
    assert list(map(set, result.strata)) == highest + LOWEST
    assert set(result.necessary) == MARKEDNESS | FAITHFULNESS - {"Max-stem"} | {"Max", "Dep"}
    assert set(map(str, result.arguments)) == {
        "Dep ≫ Ident(syllabic), Ident(high)",
        *(f"{name} ≫ Dep" for name in [*MARKEDNESS, "Ident(low)", "Max"]),
    }


def test_the_larger_lfcd_case(public_data):
    result = wugd.rank(public_data / "otsoft/kvesik__simpleNEst_LFCD.txt", "lfcd")
    assert result.strata[1:] == [["Id(Bk)Syl1"], ["*F3", "*B2"], ["Id(Bk)"]]
    assert len(result.strata[0]) == 9


@pytest.mark.parametrize(
    ("name", "count"), [("otsoft/peterkhayes__TinyIllustrativeFile.txt", 4), (ILOKANO, 12)]
)
def test_otsoft_typologies(public_data, name, count):
    assert wugd.typology(public_data / name).count == count


@pytest.mark.parametrize(
    ("name", "counts"),
    [("trochaic_quantity", (474, 877)), ("amp_baseline", (32, 32)), ("amp_lcc", (45, 46))],
)
def test_ot_help_typologies(public_data, name, counts):
    stem = public_data / "othelp" / f"AljosaMilenkovic__{name}"
    with stem.with_suffix(".grammars.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    # One recorded winner has lost its bracket.
    recorded = {
        tuple("(A)" if w == "A)" else w for w in row[1:-1]): row[-1].lower() for row in rows
    }
    ot, hg = (wugd.typology(stem.with_suffix(".txt"), framework) for framework in ("ot", "hg"))
    assert (ot.count, hg.count) == counts and ot.inputs == header[1:-1]
    assert {tuple(language.winners) for language in hg.languages} == set(recorded)
    assert {tuple(x.winners) for x in ot.languages} == {x for x in recorded if recorded[x] != "hg"}
