"""Delimited tableaux, as people and spreadsheets save them."""

import csv
import io
import unicodedata
from random import Random

import pytest
import wugd
from wugd import InvalidInput, Source, TooLarge, formats

ROWS = [
    ["Input", "Output", "Frequency", "No Coda", "Agree(back,round)"],
    ["hát", "há", "2.5", "", "1"],
    ["hát", "hát", "1500", "1", "0"],
    ["an pa", "am pa", "1", "0.25", "12"],
    ["an pa", "ampa", "", "", "-1"],
]


def text(rows, separator="\t", **dialect):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **({"lineterminator": "\n"} | dialect)).writerows(rows)
    return out.getvalue()


def read(content, **options):
    return formats.read_tableaux(Source(content, "f.txt", **options))


def changed(change):
    return [[change(cell) for cell in row] for row in ROWS]


def with_cell(row, column, cell):
    rows = changed(str)
    rows[row][column : column + 1] = [cell]
    return text(rows)


def test_the_clean_file():
    tableaux = read(text(ROWS))
    assert tableaux.constraints == ["No Coda", "Agree(back,round)"]
    assert tableaux.inputs == ["hát", "an pa"]
    assert tableaux.outputs == ["há", "hát", "am pa", "ampa"]
    assert tableaux.frequencies.tolist() == [2.5, 1500, 1, 0]
    assert tableaux.violations.tolist() == [[0, 1], [1, 0], [0.25, 12], [0, -1]]


NAMES = ["", "", "", *ROWS[0][3:]]
STAIRS = [[("" if n % 2 else row[0]), *row[1:]] for n, row in enumerate(ROWS[1:])]
SAME = {
    "commas": text(ROWS, ","),
    "semicolons": text(ROWS, ";"),
    "all quoted": text(ROWS, ",", quoting=csv.QUOTE_ALL),
    "tabs, quoted as Excel does": text(ROWS).replace("Agree(back,round)", '"Agree(back,round)"'),
    "decimal commas": text(changed(lambda cell: cell.replace(".", ",")), ";"),
    "quoted decimal commas": text(changed(lambda cell: cell.replace(".", ",")), ","),
    "thousands commas": text(ROWS).replace("1500", "1,500"),
    "thousands points": text(ROWS, ";").replace(".", ",").replace("1500", "1.500"),
    "thousands spaces": text(ROWS).replace("1500", "1\xa0500"),
    "exponents": text(ROWS).replace("1500", "1.5E+03"),
    "minus sign": text(ROWS).replace("-1", "−1"),
    "asterisks": with_cell(1, 4, "*!"),
    "padding": text(changed(lambda cell: f" {cell}\xa0")),
    "no-break space": with_cell(3, 0, "an\xa0pa"),
    "CRLF": text(ROWS, lineterminator="\r\n"),
    "CR": text(ROWS, lineterminator="\r"),
    "no final newline": text(ROWS).rstrip("\n"),
    "empty rows": "\n" + text(ROWS, lineterminator="\n\t\t\n \n"),
    "byte-order mark": text(ROWS).encode("utf-8-sig"),
    "UTF-16": text(ROWS).encode("utf-16"),
    "Windows-1252": text(ROWS).encode("cp1252"),
    "one decomposed accent": with_cell(2, 0, unicodedata.normalize("NFD", "hát")),
    "capitals": text([[cell.upper() for cell in ROWS[0][:3]] + ROWS[0][3:], *ROWS[1:]]),
    "other titles": text([["Eingabe", "Ausgabe", "Anzahl", *ROWS[0][3:]], *ROWS[1:]]),
    "title rows": "Table 1; codas, etc.\n\n# Source: me\n" + text(ROWS),
    "separator hint": "sep=;\n" + text(ROWS, ";"),
    "code fence": f"```csv\n{text(ROWS, ',')}```\n",
    "offset": text([["", *row, ""] for row in ROWS], ","),
    "R's row numbers": text([[n or "", *row] for n, row in enumerate(ROWS)], ","),
    "remarks": text([[*row, "a\nb" if n else "Remarks"] for n, row in enumerate(ROWS)], ","),
    "frequency last": text([[*row[:2], *row[3:], row[2]] for row in ROWS]),
    "labels last": text([[*row[3:], *row[2::-1]] for row in ROWS]),
    "computed": text([[*row, *(["-2.1", "0.3"] if n else "Hp")] for n, row in enumerate(ROWS)]),
    "totals": text([*ROWS, ["Total", "", "1503.5", "1.25", "12"]]),
    "OTSoft": text([NAMES, NAMES, *STAIRS]),
    "OTSoft without short names": text([NAMES, *STAIRS], ","),
    "OTSoft under a title": text([["My tableaux"], [], NAMES, NAMES, *STAIRS], ";"),
    "OT-Help": text([NAMES, NAMES, *STAIRS, ["[end of tableaux]"], ["[minimal weight]", "1"]]),
}


@pytest.mark.parametrize("way", SAME)
def test_saved_in_another_way(way):
    assert read(SAME[way]) == read(text(ROWS))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_cell(2, 2, "-3"), r"f.txt: line 3, column 3 \(Frequency\): the frequency -3 is neg"),
        (with_cell(3, 3, "x"), r"line 4, column 4 \(No Coda\): 'x' is not a number"),
        (with_cell(1, 3, "NaN"), "line 2, column 4 .* 'NaN' is not a number"),
        (with_cell(1, 2, "1e999"), "'1e999' is not a number"),
        (with_cell(2, 5, "1"), "line 3, column 6: '1' stands in a column that has no heading"),
        (with_cell(0, 3, ""), "line 3, column 4: '1' stands in a column that has no heading"),
        (with_cell(0, 3, ROWS[0][4]), "two constraints are named"),
        (with_cell(2, 1, ""), "line 3, column 2 .* numbers but no candidate"),
        (with_cell(1, 0, ""), "line 2, column 1 .* no input"),
        (with_cell(1, 1, "a\nb"), "line 2, column 2 .* a line break"),
        (text(ROWS) + "\n" + text(ROWS), "line 7.* a second table starts here.* --range"),
        (text([[*row, "", *row] for row in ROWS]), "line 1, column 7: a second table"),
        ("input,output,count,A\nx,a,1,1\n,b,1\ny,a,1\nx,c,1", "'c' of input 'x' stands apart"),
        ('input,output,count,A\nx,a,"1,234",1\n', "'1,234' could be 1234 or 1.234.* --decimal"),
        ("input,output,count,A\nx,a,1.234,1\nx,b,56,0\n", "'1.234' could be 1.234 or 1234"),
        (text(ROWS[:1]), "a header but no candidates"),
        ("item\tnak\tnek\tshare\nház\t5\t0\t1\n", r"needs a grammar \(--grammar\)"),
        ("input,output,frequency\nház,háznak,5\n", r"needs a grammar \(--grammar\)"),
        (text(ROWS[1:]), "no columns of violations"),
        (" \n", "it is empty"),
        (text(ROWS).encode("utf-16-le"), "--encoding"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither text nor a workbook"),
        ('{"constraints": ' + "[" * 10**5, "not JSON"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_a_fault_is_named_with_its_place(content, message):
    with pytest.raises(InvalidInput, match=message):
        read(content)


def test_options_settle_what_content_cannot():
    ambiguous = "input;output;count;A\nx;ñ;1.234;1\n"
    assert read(ambiguous, decimal="comma").total_frequency == 1234
    assert read(ambiguous, decimal="point").total_frequency == 1.234
    assert read(ambiguous.encode("mac-roman"), encoding="mac-roman", decimal="point").outputs == [
        "ñ"
    ]
    assert read(text(ROWS) + "\n" + text(ROWS[:3]), range="A7:E9").inputs == ["hát"]
    with pytest.raises(InvalidInput, match="'klingon' is not the name of an encoding"):
        read(b"x", encoding="klingon")


def test_ipa_in_utf8_is_never_taken_for_windows_1252():
    for first in "\t*/ʃ\u0301é€":
        assert Source(f"{first}ʧ$\tɯ̯\n".encode()).text() == f"{first}ʧ$\tɯ̯\n"


def test_a_repeated_candidate_opens_a_new_trial():
    tableaux = read("input,output,n,A\nx,a,1,1\nx,b,0,0\nx,b,1,0\nx,a,0,1\nX,a,1,1\n")
    assert tableaux.inputs == ["x", "x", "X"]
    assert tableaux.columns()["outputs_per_input"] == [2, 2, 1]


def named(rows):
    return "input,output,frequency,A\n" + "".join(f"{row},1\n" for row in rows.split())


@pytest.mark.parametrize(
    ("rows", "frequencies"),
    [
        ("x,a,3 x,b,1 x,a,2", [5, 1]),
        ("x,a,1 x,b,0 y,a,2 y,b,3 x,c,4 x,d,0", [1, 0, 4, 0, 2, 3]),
        ("x,a,1 x,b,0 x,a,0 x,b,1", [1, 0, 0, 1]),
    ],
)
def test_the_rows_of_an_input_are_gathered_unless_they_are_whole_trials(rows, frequencies):
    text = "input,output,frequency,A\n" + "".join(f"{row},1\n" for row in rows.split())
    assert read(text).frequencies.tolist() == frequencies


@pytest.mark.parametrize(
    ("rows", "cause"),
    [('x,a,3,0 ",b,1,1', "ditto mark"), ("x,a,3,0 x,b,1,1 x,a,2,1", "line 4.*other numbers")],
)
def test_a_row_that_fits_no_tableau_is_refused(rows, cause):
    with pytest.raises(InvalidInput, match=cause):
        read("\n".join(["input,output,frequency,A", *rows.split()]))


@pytest.mark.parametrize("rows", ["bada,bada,1 bada,bata,0 bad,bat,0", "in1,a,1 in1,b,0 in2,c,1"])
def test_an_input_may_really_have_one_candidate(rows):
    reading = formats.read(Source(named(rows)))
    assert reading.tableaux.outputs_per_input == [2, 1]
    assert "just one candidate" in reading.notes[0]


@pytest.mark.parametrize("rows", ["tad,tat,1\ntab,tap,2\n", "x,a,1\nx,b,1\nx,a,1\n"])
def test_a_word_list_has_no_tableaux_to_leave(rows):
    assert wugd.inspect(Source(f"input,output,frequency\n{rows}")).total_frequency == 3


def test_tableaux_of_one_input_are_written_so_that_they_read_back():
    tableaux = read("input,output,frequency,A\ntat,ta,1,1\n,tat,0,0\ntat,ta,0,1\n,t,1,0\n")
    assert read(wugd.convert(tableaux, to="csv").text).columns() == tableaux.columns()


def test_shares_beside_the_frequencies_are_no_constraint():
    reading = formats.read(Source("input,output,count,proportion,A\nx,a,3,0.75,1\nx,b,1,0.25,0\n"))
    assert reading.tableaux.constraints == ["A"]


def test_an_otsoft_constraint_may_be_named_like_a_count():
    tableaux = read("\t\t\tFrequency\tMax\n\t\t\tFreq\tMax\nx\ta\t1\t1\t0\n\tb\t0\t0\t1\n")
    assert tableaux.constraints == ["Frequency", "Max"]


def test_a_quote_that_marks_stress_is_text():
    assert read('\t\t\tA\n"pata\t"pa.ta\t1\t1\n\tpa."ta\t0\t0\n').outputs == ['"pa.ta', 'pa."ta']


def test_constraints_may_have_the_names_of_computed_columns():
    assert read("input,output,n,H,Parse,N,Harmony\nx,a,1,1,1,1,2\n").violations.shape == (1, 4)


def test_tableau_frequencies_scale_the_shares_and_negative_marks_are_violations():
    content = "input\toutput\tprobability\ttab.prob\tA\nx\ta\t3\t10\t-1\nx\tb\t1\t10\t0\n"
    reading = formats.read(Source(content))
    assert reading.tableaux.frequencies.tolist() == [7.5, 2.5]
    assert reading.tableaux.violations.tolist() == [[1], [0]]
    assert reading.written_frequency == 4
    assert "−1 is read as one violation" in reading.notes[0]
    assert read("\t\t\tA\nx\ta\t1\t-1\n").violations.tolist() == [[-1]]
    with pytest.raises(InvalidInput, match=r"line 3, column 4 .* 9 follows 10"):
        read(content.replace("1\t10\t0", "1\t9\t0"))


HGR = """input,output,hidden,probability,Iamb,Trochee
kata,KAta,(KAta),0.75,1,0
kata,kaTA,(kaTA),0.25,0,1
kata,KAta,(KA)ta,0.75,0,2
"""
STAIRCASE = """UR,SR,p,HR,Iamb,Trochee
"kata"
,KAta,0.75
,,,"(KAta)",1,0
,,,(KA)ta,0,2
,kaTA,0.25
,,,(kaTA),0,1
"""


@pytest.mark.parametrize("content", [HGR, STAIRCASE])
def test_an_overt_form_counts_once_however_many_parses_it_has(content):
    tableaux = read(content)
    assert tableaux.outputs == ["KAta", "kaTA"]
    assert tableaux.frequencies.tolist() == [0.75, 0.25]
    assert tableaux.columns()["parses"] == ["(KAta)", "(KA)ta", "(kaTA)"]
    assert tableaux.violations.tolist() == [[1, 0], [0, 2], [0, 1]]


def test_faults_in_hidden_structure():
    with pytest.raises(InvalidInput, match=r"line 4, column 4 .* share one frequency"):
        read(HGR.replace("ta,0.75", "ta,0.5"))
    with pytest.raises(InvalidInput, match=r"line 6, column 4 .* no parse"):
        read(STAIRCASE.replace(",,,(kaTA),0,1\n", ""))


@pytest.mark.parametrize(
    "content",
    [
        "/tat/,,*Coda,Max\n,,100,90\nta,1,,*\ntat,,*!,\n/tatt/,,*Coda,Max\nta,1,,**\ntat,,*!,*\n",
        "/tat/\t*Coda\tMax\n☞ ta\t\t*\ntat\t*!\n\n/tatt/\t*Coda\tMax\n☞ ta\t\t**\ntat\t*!\t*\n",
        "/tat/,*Coda,Max\n-> ta,,*\ntat,*!\n/tatt/,*Coda,Max\na. ☞ ta,,**\nb. tat,*!,*\n",
    ],
)
def test_drawn_tableaux(content):
    tableaux = read(content)
    assert (tableaux.inputs, tableaux.constraints) == (["/tat/", "/tatt/"], ["*Coda", "Max"])
    assert tableaux.frequencies.tolist() == [1, 0, 1, 0]
    assert tableaux.violations.tolist() == [[0, 1], [1, 0], [0, 2], [1, 1]]
    with pytest.raises(InvalidInput, match="each tableau needs the constraints of line 1"):
        read("Dep".join(content.rsplit("Max", 1)))
    with pytest.raises(InvalidInput, match="'oops' is not a number"):
        read(content.replace("*!", "oops"))


def test_a_file_of_many_pieces_keeps_its_order_and_its_line_numbers():
    rows = [[f"x{n // 7}", f"c{n % 7}", n, n % 3, "two\nlines"] for n in range(70_000)]
    content = text([["input", "output", "count", "A", "note"], *rows], ",")
    tableaux = read(content)
    assert tableaux.columns()["outputs_per_input"] == [7] * 10_000
    assert tableaux.frequencies.tolist() == list(range(70_000))
    with pytest.raises(InvalidInput, match="line 140002, column 3"):
        read(content + "y,a,?\n")


def test_limits(tmp_path):
    huge = tmp_path / "huge.txt"
    with huge.open("wb") as file:
        file.truncate(formats.source.MAX_BYTES + 1)
    with pytest.raises(TooLarge, match="limit of 500 MB"):
        Source.open(huge)
    with pytest.raises(TooLarge, match="more than 20000000 lines"):
        read(text(ROWS) + "\n" * 20_000_000)
    with pytest.raises(TooLarge, match="line 1 has more than 100100 columns"):
        read("," * 200_000 + "A\n")
    with pytest.raises(InvalidInput, match="cannot read the file"):
        Source.open(tmp_path / "missing.txt")


CELLS = [
    *["", "", "", "0", "1", "-1", "0,5", "1.234", "*", "+", "-", "#", '"', "a", "b", "/a/", "☞"],
    *["input", "output", "count", "hidden", "tab.prob", "word", "UR", "SR", "nak", "nek", "H", "p"],
    *["name", "mu", "sigma", "weight", "M", "Total", "note", "a >> b", "a: 1", "a b", "Input:"],
]
READERS = [
    formats.read_tableaux,
    formats.read_words,
    lambda source: formats.read_words(source, [["nak", "nek"]]),
    formats.read_chart,
    lambda source: formats.read_prior(source, "sigma"),
    formats.read_weights,
    formats.read_classes,
    formats.read_rankings,
]


def test_any_table_is_read_or_refused_with_its_name():
    random = Random(1)
    for _ in range(1000):
        words = [*random.sample(CELLS, 8), ""]
        rows = [random.choices(words, k=random.randint(1, 6)) for _ in range(random.randint(1, 5))]
        source = Source("\n".join(map("\t".join, rows)), "f.txt")
        for reader in READERS:
            try:
                reader(source)
            except InvalidInput as error:
                assert str(error).startswith("f.txt: ")
