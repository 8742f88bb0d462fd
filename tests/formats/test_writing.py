"""Written files read back equal, and every label stays whole and stays text."""

import csv
import io
import re
import unicodedata
import zipfile
from html.parser import HTMLParser

import numpy as np
import pytest
import wugd
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from python_calamine import CalamineWorkbook
from wugd import InvalidInput, Source, Tableaux

AWKWARD = [
    "=1+1", "-nak", "<b>", "a_b&c", "+x", "@x", "am pa", "ampa", "'stad", '"pa', 'a"', "a,b;c",
    "*C|[x](y)", "\\x{$%#~^}", "1.50", "&amp;", "<r>x</r>", "_x0041_", "`a`", "http://a.b",
]  # fmt: skip
LONG_NAME = "Ident(place)/onset of stressed syllable"

labels = st.sampled_from(AWKWARD) | st.text(
    st.characters(categories=["L", "M", "N", "P", "S"]) | st.sampled_from(' ",;='),
    min_size=1,
    max_size=5,
).map(lambda text: unicodedata.normalize("NFC", text.strip()) or "x")
sizes = st.integers(0, 12).map(float) | st.floats(0, 1e25) | st.just(1.234)


@st.composite
def tableaux(draw, hidden=False, whole=False, repeats=True):
    def some(most, least=1):
        return draw(st.lists(labels, min_size=least, max_size=most, unique=True))

    names = [f"{name}{k}" for k, name in enumerate(some(3))]
    inputs = some(3)
    inputs += inputs[-1:] * (repeats and draw(st.integers(0, 1)))
    outputs = [some(3, least=2) for _ in inputs]
    parses = [some(2) if hidden else [""] for group in outputs for _ in group]
    count = st.integers(-2, 9).map(float) if whole else sizes | sizes.map(lambda size: -size)
    marks = [[draw(count) for _ in names] for group in parses for _ in group]
    return Tableaux(
        {
            "constraints": names,
            "short_names": names,
            "inputs": inputs,
            "outputs_per_input": list(map(len, outputs)),
            "outputs": [output for group in outputs for output in group],
            "frequencies": [draw(sizes) for _ in parses],
            "parses_per_output": list(map(len, parses)),
            "parses": [parse for group in parses for parse in group],
            "multiplicities": [1.0] * len(marks),
            "marks_per_parse": [len(names)] * len(marks),
            "mark_constraints": list(range(len(names))) * len(marks),
            "mark_counts": [count for row in marks for count in row],
        }
    )


def written(data, to, **settings):
    return wugd.convert(data, to=to, **settings).to_bytes()


def read_back(data, to):
    return wugd.read_tableaux(Source(written(data, to)))


@given(tableaux())
def test_tableaux_read_back_equal(original):
    for to in ("otsoft", "csv", "tsv", "json"):
        assert read_back(original, to) == original, to


@given(tableaux(hidden=True))
def test_hidden_structure_reads_back_equal(original):
    for to in ("csv", "tsv", "json"):
        assert read_back(original, to) == original, to


@settings(max_examples=20)
@given(tableaux() | tableaux(hidden=True))
def test_workbooks_read_back_equal(original):
    assert read_back(original, "xlsx") == original


@given(tableaux(whole=True, repeats=False) | tableaux(hidden=True, whole=True, repeats=False))
def test_praat_files_read_back_equal(original):
    pairs = Source(written(original, "praat-distribution"))
    assert wugd.read_tableaux(Source(written(original, "praat")), distribution=pairs) == original


def test_short_names_and_multiplicities_read_back():
    short = wugd.read_tableaux(Source("\t\t\tNo Coda\n\t\t\tNC\nx\ta\t1\t1\n"))
    for to in ("otsoft", "xlsx", "json"):
        assert read_back(short, to).short_names == ["NC"]
    many = wugd.read_tableaux(Source("input,output,n,multiplicity,A\nx,a,1,3,1\nx,b,1,1,0\n"))
    for to in ("csv", "xlsx"):
        assert read_back(many, to).columns()["multiplicities"] == [3, 1]
    part = wugd.read_tableaux(Source("input,output,n,multiplicity,A\nx,a,12,1.1250,1\nx,b,1,1,0\n"))
    assert read_back(part, "csv").columns()["multiplicities"] == [1.125, 1]
    for to in ("otsoft", "praat", "json"):
        with pytest.raises(InvalidInput, match=r"no place for .*multiplicity"):
            written(many, to)


def test_what_would_not_read_back_is_refused():
    with pytest.raises(InvalidInput, match="holds a tab"):
        written(wugd.tableaux_from_arrays([[1]], outputs=["a\tb"]), "otsoft")
    with pytest.raises(InvalidInput, match="'Hidden' would not be read back as a constraint"):
        written(wugd.tableaux_from_arrays([[1]], constraints=["Hidden"]), "csv")


AWKWARD_TABLEAU = wugd.tableaux_from_arrays(
    np.ones((len(AWKWARD), 2)),
    inputs=["an pa"] * len(AWKWARD),
    outputs=AWKWARD,
    constraints=[LONG_NAME, "=A1"],
)


def test_no_cell_of_a_delimited_file_is_a_formula():
    rows = list(csv.reader(io.StringIO(written(AWKWARD_TABLEAU, "csv").decode())))
    assert [row[1].strip() for row in rows[1:]] == AWKWARD
    assert rows[0][3] == LONG_NAME
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    assert not re.search(r'(^|[\t\n])"?[=+@-]', written(AWKWARD_TABLEAU, "otsoft").decode())


class Cells(HTMLParser):
    """A page's rows of text, and the tags that it uses."""

    def __init__(self, page):
        super().__init__()
        self.rows, self.tags, self.is_open = [], set(), False
        self.feed(page[page.index("<table") :])

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.rows += [[]] * (tag == "tr")
        if tag in ("td", "th"):
            self.is_open = True
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        self.is_open &= tag not in ("td", "th")

    def handle_data(self, data):
        if self.is_open:
            self.rows[-1][-1] += data


def drawn(data, to, **settings):
    text = written(data, to, **settings).decode()
    return Cells(MarkdownIt().enable("table").render(text) if to == "markdown" else text)


@pytest.mark.parametrize("to", ["html", "markdown"])
def test_labels_stay_text_on_a_page(to):
    page = drawn(AWKWARD_TABLEAU, to)
    assert page.tags == {"table", "thead", "tbody", "tr", "th", "td"}
    assert page.rows[0] == ["", "an pa", LONG_NAME, "=A1"]
    assert [row[1] for row in page.rows[1:]] == AWKWARD


def test_labels_stay_text_in_latex():
    text = written(AWKWARD_TABLEAU, "latex").decode()
    for expected in (
        LONG_NAME,
        "& am pa &",
        r"a\_b\&c",
        r"\textless{}b\textgreater{}",
        r"\textbackslash{}x\{\$\%\#",
    ):
        assert expected in text
    rows = [line for line in text.splitlines() if r"\\" in line]
    assert {len(re.findall(r"(?<!\\)&", row)) for row in rows} == {3}


def test_latex_joins_no_letters_and_gives_numbers_a_minus():
    data = wugd.tableaux_from_arrays([[-1.5], [0]], outputs=["<<a--b", "-nak\x7f1"])
    lines = written(data, "latex", weights=[2], framework="hg").decode().splitlines()
    assert {
        r"\wugdwinner & \textless{}\kern0pt{}\textless{}a-\kern0pt{}-b & $-$1.5 & 3 \\ \hline",
        r" & -nak 1 &  & 0 \\ \hline",
    } <= set(lines)


RANKED = Source("\t\t\tA\tB\tC\nx\ta\t0\t1\t1\t5\n\tb\t1\t3\n\tc\t0\t1\t2\n\td\t0\t1\t1.5\n")


@pytest.mark.parametrize("to", ["html", "markdown"])
def test_winners_and_fatal_marks(to):
    assert drawn(RANKED, to).rows[1:] == [
        ["☞", "a", "*", "*", "*****"],
        ["☹", "b", "**!*", "", ""],
        ["", "c", "*", "**!", ""],
        ["", "d", "*", "1.5!", ""],
    ]
    assert drawn(RANKED, to, weights=[1, 1, 2], framework="ot").rows == [
        ["", "x", "C", "A", "B"],
        ["", "a", "*!****", "*", "*"],
        ["☹", "b", "", "***!", ""],
        ["", "c", "", "*", "**!"],
        ["☞", "d", "", "*", "1.5"],
    ]


def test_scores_recompute_from_the_printed_weights():
    data = wugd.tableaux_from_arrays([[1, 1, 1], [0, 0, 0]])
    _, weights, first, second = drawn(data, "html", weights=[1.004] * 3).rows
    assert (weights[2:5], first[5], second[0]) == (["1.004"] * 3, "-3.012", "☞")
    assert float(first[6]) == pytest.approx(1 / (1 + np.exp(3.012)), rel=1e-14)
    assert drawn(data, "html", weights=[1.004] * 3, digits=2).rows[2][5] == "-3.01"
    exact = [0.1 + 0.2, 1 / 3, 1e-17]
    for to in ("xlsx", "json", "praat"):
        assert list(wugd.read_weights(Source(written(data, to, weights=exact))).values()) == exact
    assert "0.30000000000000004" in written(data, "latex", weights=exact).decode()


def test_a_workbook_has_live_formulas_and_their_values():
    data = wugd.tableaux_from_arrays([[[1, 0], [0, 2]]], outputs=["=1+1", "-nak"])
    content = written(data, "xlsx", weights=[800, 400.5], temperature=2)
    xml = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml").decode()
    assert re.findall(r'<c r="(\w+)"[^>]*><f>(.*?)</f>', xml) == [
        ("G3", "-SUMPRODUCT($D$2:$E$2,D3:E3)"),
        ("H3", "EXP((G3-MAX(G$3:G$4))/2)"),
        ("I3", "H3/SUM(H$3:H$4)"),
        ("G4", "-SUMPRODUCT($D$2:$E$2,D4:E4)"),
        ("H4", "EXP((G4-MAX(G$3:G$4))/2)"),
        ("I4", "H4/SUM(H$3:H$4)"),
    ]
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(
        0, load_merged_cells=False
    )
    *_, first, second = sheet.to_python()
    assert (first[1], second[1], first[6], second[6]) == ("=1+1", "-nak", -800, -801)
    assert first[8] == pytest.approx(1 / (1 + np.exp(-0.5)), rel=1e-14)


def test_a_failed_conversion_leaves_the_old_file(tmp_path):
    target = tmp_path / "old.OTGrammar"
    target.write_text("old")
    with pytest.raises(InvalidInput, match="whole numbers"):
        wugd.convert(wugd.tableaux_from_arrays([[0.5]]), target)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(target.name, "old")]
