"""Workbooks: finding the table, and refusing those that would exhaust memory."""

import io
import zipfile

import pytest
import wugd
import xlsxwriter
from wugd import InvalidInput, Source

TABLE = [["input", "candidate", "obs.prob", "A", "B"], [12, "a", 3, 1], [12, "b", 0.5, None, 2]]


def workbook(edit=None, **sheets):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
        if edit:
            edit(sheet)
    return file.getvalue()


def archive(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as made:
        for name, content in members.items():
            made.writestr(name, content, zipfile.ZIP_DEFLATED * (name != "mimetype"), 1)
    return file.getvalue()


def ods(rows):
    office = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{office}:{name}:1.0"' for name in ("office", "table", "text"))
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def ods_cell(value, repeats=1):
    start = f'<table:table-cell table:number-columns-repeated="{repeats}"'
    if isinstance(value, str):
        return f'{start} office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
    return start + (
        "/>" if value is None else f' office:value-type="float" office:value="{value}"/>'
    )


def assert_is_the_table(tableaux):
    assert (tableaux.inputs, tableaux.constraints) == (["12"], ["A", "B"])
    assert tableaux.frequencies.tolist() == [3, 0.5]
    assert tableaux.violations.tolist() == [[1, 0], [0, 2]]


def test_the_table_is_found_among_notes_weights_and_calculations():
    rows = [
        ["Fit of 3 May"],
        [None, None, None, "weights:", 2, 0.5],
        [None, *TABLE[0], None, "H", "p"],
        ["a note", *TABLE[1], None, None, -2, 0.27],
        [None, *TABLE[2], None, -1, 0.73],
    ]
    source = Source(workbook(Readme=[["About"], ["this"]], Empty=[], Data=rows))
    assert_is_the_table(wugd.read_tableaux(source))
    found = wugd.inspect(source)
    assert (found.sheet, found.range, found.weights) == ("Data", "B3:F5", {"A": 2, "B": 0.5})
    assert wugd.fit(source).notes[0] == "Read cells B3:F5 of the sheet 'Data'."


def test_open_document():
    rows = (f"<table:table-row>{''.join(map(ods_cell, row))}</table:table-row>" for row in TABLE)
    assert_is_the_table(wugd.read_tableaux(Source(ods("".join(rows)))))


def test_several_tables_are_never_chosen_among():
    faulty = [*TABLE, [12, "c", "oops"]]
    source = Source(workbook(One=faulty, Two=[*TABLE, [], *TABLE]))
    with pytest.raises(InvalidInput, match="choose with --sheet: 'One', 'Two'"):
        wugd.read_tableaux(source)
    with pytest.raises(InvalidInput, match="no sheet is named 'Three'; there are 'One', 'Two'"):
        wugd.read_tableaux(source, sheet="Three")
    with pytest.raises(InvalidInput, match=r"sheet 'Two': cell C5 .* second table .* --range"):
        wugd.read_tableaux(source, sheet="Two")
    assert_is_the_table(wugd.read_tableaux(source, sheet="two", range="A5:E7"))
    assert_is_the_table(wugd.read_tableaux(source, range="One!A1:E3"))


@pytest.mark.parametrize(
    ("value", "message"), [("#DIV/0!", "'#DIV/0!?' is not a number"), ("", "never calculated")]
)
def test_a_formula_without_a_number_is_not_a_blank(value, message):
    content = workbook(lambda sheet: sheet.write_formula("E2", "=1/0", None, value), S=TABLE)
    with pytest.raises(InvalidInput, match=rf"cell E2 \(B\): .*{message}"):
        wugd.read_tableaux(Source(content))


def test_other_kinds_of_table():
    lexicon = workbook(Notes=[["Counted by me"]], Words=[["stem", "nak", "nek"], ["ház", 5, 0]])
    assert wugd.read_words(Source(lexicon), [["nak", "nek"]]).counts == {"nak": [5], "nek": [0]}
    chart = workbook(S=[[None, "voice", "nasal"], ["p", "-", 0], ["m", "+", "+"]])
    assert wugd.inspect(Source(chart)).segments == {"p": "-0", "m": "++"}


@pytest.mark.parametrize(
    "make",
    [
        lambda: workbook(lambda sheet: sheet.write("XFD1048576", 1), S=TABLE),
        lambda: workbook(lambda sheet: sheet.write("Z300000", 1), S=TABLE),
        lambda: archive({"xl/worksheets/sheet1.xml": bytes(151_000_000)}),
        lambda: ods(
            '<table:table-row table:number-rows-repeated="1000000">'
            f"{ods_cell(1, 16_000)}</table:table-row>"
        ),
    ],
    ids=["far corner", "many cells", "unpacked size", "repeated cells"],
)
def test_limits(make):
    with pytest.raises(InvalidInput, match="5,000,000 cells"):
        wugd.read_tableaux(Source(make()))


@pytest.mark.parametrize(
    "content",
    [workbook(S=TABLE)[:-200], archive({"word/document.xml": ""})],
    ids=["cut short", "docx"],
)
def test_other_archives(content):
    with pytest.raises(InvalidInput, match="cannot be read as an xlsx, xls or ods workbook"):
        wugd.read_tableaux(Source(content))
