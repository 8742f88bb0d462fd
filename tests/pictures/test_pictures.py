"""Pictures hold the right numbers, and are drawn with their text intact."""

import json
import re
from base64 import b64decode
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
import wugd
from running import command_in_process
from scipy.stats import linregress
from wugd import plots
from wugd.plots.predictions import against_data

IPA = "t͡ʃ ɡ̊ʕ ˈɛ̃́ː ˥˩ ≫"
ODD = r"_$\frac{$ --><script>&"
TABLEAUX = f"""\t\t\t*Voice\t{ODD}
\t\t\t*Voice\tOdd
bad\tbad\t1\t1\t
\tbat\t3\t\t1
<i>x\ta\t2\t1\t
\tb\t2\t1\t1
"""


@pytest.fixture
def data(tmp_path):
    (path := tmp_path / "data.txt").write_text(TABLEAUX, encoding="utf-8")
    return path


def texts(svg):
    """Letters are drawn as outlines, each run after a comment that holds it."""
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    comments = ElementTree.fromstring(svg, parser).iter(ElementTree.Comment)
    return [comment.text.strip() for comment in comments]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.text.append(text)


def test_every_kind_keeps_ipa_and_markup_as_text():
    values = {IPA: 2.0, ODD: -1.0, "\x00日": 0.0}
    drawn = wugd.draw(
        [
            plots.weights(values, {IPA: (1, 3)}),
            plots.versus(values, values, groups={ODD: ODD}),
            plots.rankings(values),
            plots.curves(
                [plots.Curve(name=name, x=[1, 2], y=[0, y]) for name, y in values.items()]
            ),
            plots.histogram([1, 2, 2, float("inf")], {IPA: 2}),
        ]
    )
    found = texts(drawn.text)
    assert sum(IPA in text for text in found) == 5
    assert sum(text.startswith(r"_$\frac{$") for text in found) == 5
    assert "<script" not in drawn.text
    assert drawn.warnings == ["The fonts lack 日, so boxes stand in their place."]
    assert "NotoSans" in drawn.text


@pytest.mark.parametrize(
    ("format", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?")]
)
def test_a_files_ending_names_its_format_and_it_holds_no_date(tmp_path, format, start):
    picture, path = plots.weights({IPA: 1}), tmp_path / f"weights.{format.upper()}"
    wugd.draw(picture, path, dpi=50)
    assert path.read_bytes().startswith(start)
    assert b"Date" not in path.read_bytes()


def test_the_trend_is_scipys():
    x, y = np.random.default_rng(0).normal(size=(2, 70))
    line = linregress(x, x - y)
    legend = f"r = {line.rvalue:.3f}, slope {line.slope:.3g}"
    assert legend in texts(wugd.draw(plots.observed_predicted(x - y, x)).text)


def test_extreme_and_degenerate_numbers_are_drawn():
    pictures = [
        plots.observed_predicted([1, 1, 1], [1, 1, 1], sizes=[0, 0, 0], labels="abc"),
        plots.observed_predicted([1e100, -1e100, 0], [1e-300, 1e100, 0]),
        plots.histogram([1e17] * 3),
        plots.histogram([]),
        plots.rankings({"a": 1e100}, 1e-100),
    ]
    assert wugd.draw(pictures).text.count('id="axes_') == len(pictures)


def test_a_fits_pictures_hold_its_numbers(data):
    fit = wugd.fit(data, sigma=3, predictions=True)
    weights, scatter = wugd.pictures(fit)
    assert {(it.label, it.value, it.low, it.high) for it in weights.intervals} == {
        (name, fit.weights[name], it.low, it.high) for name, it in fit.intervals.items()
    }
    firsts = [it.candidates[0].probability for it in fit.predictions]
    assert [(p.x, p.y, p.size) for p in scatter.scatter.points] == [
        (firsts[0], 0.25, 4),
        (firsts[1], 0.5, 4),
    ]


def test_trials_of_one_input_are_pooled_and_other_inputs_are_not():
    def trial(word, first):
        outcomes = [("a", first), ("b", 1 - first)]
        candidates = [{"output": o, "probability": 0.5, "frequency": f} for o, f in outcomes]
        return wugd.messages.Prediction(input=word, candidates=candidates)

    (picture,) = against_data([trial("x", 1), trial("x", 0), trial("y", 1), trial("z", 0)])
    assert [(p.y, p.size) for p in picture.scatter.points] == [(0.5, 2), (1, 1), (0, 1)]
    _, bands = against_data([trial(str(n), n % 4 == 0) for n in range(400)])
    assert [(p.x, p.y) for p in bands.scatter.points] == [(0.5, 0.25)]


def test_too_many_weights_are_cut_and_the_caption_says_so():
    picture = plots.weights({str(n): n - 100.0 for n in range(1000)})
    assert [it.value for it in picture.intervals] == list(range(899, 699, -1))
    assert "200 of 1,000" in picture.caption


@pytest.mark.parametrize("command", [["fit", "--sigma=3"], ["learn", "--runs=2"], ["rank"]])
def test_pictures_change_nothing_that_a_command_prints(data, tmp_path, command):
    page = tmp_path / "report.html"
    plain = command_in_process(*command, data, "--json")
    drawn = command_in_process(*command, data, "--json", "--report", page)
    assert drawn.returncode == 0, drawn.stderr
    assert json.loads(drawn.stdout) == json.loads(plain.stdout)
    found = Page(page.read_text(encoding="utf-8"))
    assert any(ODD in text for text in found.text)
    assert not found.tags & {"script", "i", "link"}
    assert len(found.links) == {"fit": 2, "learn": 4, "rank": 0}[command[0]]
    for link in found.links:
        assert texts(b64decode(link.removeprefix("data:image/svg+xml;base64,")))


def test_a_reports_tables_name_their_rows_and_keep_nested_figures():
    counts = [[6, 4], [7, 3], [9, 1], [8, 2]]
    data = wugd.tableaux_from_arrays([[[0], [n]] for n in range(4)], counts)
    dropped = wugd.drop_one(data).table().grid()
    assert (dropped.header[0], dropped.columns[0]) == ("Model", ["(none dropped)", "drop C1"])
    rows = "".join(f"g,{word},{n % 3}\n" for n, word in enumerate(data.inputs))
    rated = wugd.Source(f"group,input,rating\n{rows}")
    score = wugd.score(wugd.Model(data, {"C1": 1}), rated, group="group")
    grids = {it.title: it.grid() for it in score.tables()}
    found = {k: dict(zip(it.header, it.columns, strict=True)) for k, it in grids.items()}
    r = score.by_item.pearson
    assert found["Correlations"]["Ratings, by"][-1] == "group"
    assert found["Groups"]["Pearson's r"] == [f"{r.value:.3f} [{r.low:.3f}, {r.high:.3f}]"]


def test_a_study_writes_a_file_for_each_picture(tmp_path):
    done = command_in_process("study", "listed-forms", "--plot", tmp_path / "{name}.svg")
    assert done.returncode == 0, done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["1-how-often-a-new-word-alternates.svg"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--plot", "a.jpg"], "should end in .svg, .png or .pdf"),
        (["--report", "a.txt"], "should end in .html"),
        (["--plot", "no/such/a.svg"], "no such folder"),
        (["--plot", "a.svg", "--background"], "a job writes no file"),
    ],
)
def test_a_bad_path_is_refused_before_the_work(data, options, message):
    done = command_in_process("fit", data, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        ({}, "exactly one of"),
        ({"curves": [{"x": [1, 2], "y": [1]}]}, "one value for each x"),
        ({"histogram": {"edges": [2, 1], "counts": [1]}}, "edges must rise"),
        ({"intervals": [{"label": "a", "value": 1e308}]}, "pictures[0].intervals[0].value"),
    ],
)
def test_a_bad_picture_is_refused(picture, message):
    with pytest.raises(wugd.InvalidInput, match=re.escape(message)):
        wugd.draw([picture])


def test_a_tall_panel_does_not_stretch_the_others():
    tall, short = plots.weights({str(n): n for n in range(45)}), plots.histogram([1, 2])
    svg = wugd.draw([tall, short]).text
    # Each panel is clipped to its axes.
    first, second = map(float, re.findall(r'<rect x="[^>]* height="([\d.]+)"', svg))
    assert (first > 72 * 11, second < 72 * 4) == (True, True)


def test_long_names_that_end_differently_can_be_told_apart():
    stem = "Ident(place) in the onset of a stressed syllable of a "
    found = texts(wugd.draw(plots.weights({f"{stem}root": 2, f"{stem}suffix": 1})).text)
    assert [it.split()[-1] for it in found if "syllable" in it] == ["root", "suffix"]


def test_a_huge_sheet_is_refused():
    with pytest.raises(wugd.TooLarge, match="pixels"):
        wugd.draw(plots.weights({"a": 1}), format="png", width=100, height=100, dpi=200)
