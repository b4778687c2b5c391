"""The workbooks here are made by openpyxl, and read by Calamine."""

import datetime as dt
import zipfile

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barm_core import BarmError
from barm_excel import Excel, Workbook
from barm_excel.formats import apply_formats

HEADER = ["id", "name", "born"]
ROWS = [("007", "Müller, Zoë", dt.date(1984, 3, 17)), ("8", "Wu Zhao", None), ("9", "Peña", dt.date(2001, 6, 14))]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def read(tmp_path):
    def read(book, sheet=None):
        book.save(tmp_path / "book.xlsx")
        table = Excel(sheet).read(str(tmp_path / "book.xlsx"))
        return [tuple(table.columns), *table.rows()]

    return read


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([HEADER, *ROWS], id="clean"),
        pytest.param([["Members"], HEADER, *ROWS], id="title"),
        pytest.param([["Members"], ["Printed", dt.date(2024, 5, 1)], [], HEADER, *ROWS], id="two titles"),
        pytest.param([*[[]] * 300, *([None, None, *row] for row in [HEADER, *ROWS])], id="away from the corner"),
        pytest.param([["Members"], [], *([None, *row] for row in [HEADER, *ROWS])], id="title to the left"),
        pytest.param([HEADER, [], ROWS[0], [None, " "], *ROWS[1:]], id="empty rows"),
        pytest.param([[" id", "name ", "born"], *ROWS], id="padded header"),
    ],
)
def test_layouts_give_the_clean_table(read, rows):
    assert read(workbook(Data=rows)) == [tuple(HEADER), *ROWS]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([1001.0, None, 447946000123.0], pl.Series([1001, None, 447946000123])),
        ([1.5, 2], pl.Series([1.5, 2.0])),
        ([1001.0, "007", 2.5, True], pl.Series(["1001", "007", "2.5", "True"])),
        ([dt.date(1984, 3, 17), "17 March 1850"], pl.Series(["1984-03-17", "17 March 1850"])),
        ([dt.date(2001, 6, 14), dt.datetime(2001, 6, 14, 9)], pl.Series([dt.datetime(2001, 6, 14, h) for h in (0, 9)])),
        ([dt.time(9, 30)], pl.Series([dt.time(9, 30)])),
        ([True, False], pl.Series([True, False])),
        (["#N/A", 5], pl.Series(["#N/A", "5"])),
    ],
)
def test_a_column_takes_the_type_of_its_cells(tmp_path, cells, expected):
    workbook(Data=[["name", "value"], *(["Ann", cell] for cell in cells)]).save(tmp_path / "book.xlsx")
    found = Excel().read(str(tmp_path / "book.xlsx"))["value"]
    assert (found.dtype, found.to_list()) == (expected.dtype, expected.to_list())


def test_the_calendar_of_1904(read):
    book = workbook(Data=[HEADER, *ROWS])
    book.epoch = dt.datetime(1904, 1, 1)
    assert read(book)[1:] == ROWS


def test_zeros_that_a_format_shows_are_kept(read):
    book = workbook(Data=[[], [None, "zip", "count"], [None, 2134, 7], [], [None, 90210, 8]])
    book["Data"]["B3"].number_format = book["Data"]["B5"].number_format = "00000"
    assert read(book) == [("zip", "count"), ("02134", 7), ("90210", 8)]


def test_merged_cells(read):
    book = workbook(Data=[["Staff"], ["firm", "name", "city"], ["Marlow", "Ann", "Oslo"], [None, "Bo", "Rome"]])
    book["Data"].merge_cells("A1:C1")
    book["Data"].merge_cells("A3:A4")
    assert read(book)[1:] == [("Marlow", "Ann", "Oslo"), ("Marlow", "Bo", "Rome")]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["phone", "phone", None], ["1", "2", "3"]], [("phone", "phone_2", "column_3"), ("1", "2", "3")]),
        ([["country", 2019], ["Chad", 5]], [("country", "2019"), ("Chad", 5)]),
        ([["Orla Venn"], ["Wu Zhao"]], [("column_1",), ("Orla Venn",), ("Wu Zhao",)]),
        ([HEADER], [tuple(HEADER)]),
    ],
)
def test_headers(read, rows, expected):
    assert read(workbook(Data=rows)) == expected


def test_one_of_several_sheets_must_be_chosen(read):
    book = workbook(Empty=[], Staff=[HEADER, ROWS[0]], Leads=[HEADER, ROWS[1]])
    with pytest.raises(BarmError, match=r"book\.xlsx has several sheets: 'Staff', 'Leads'; choose one with --sheet"):
        read(book)
    with pytest.raises(BarmError, match="did you mean 'Leads'"):
        read(book, "Laeds")
    with pytest.raises(BarmError, match=r"book\.xlsx\[Empty\] is empty; choose another"):
        read(book, "Empty")
    assert read(book, "leads")[1:] == [ROWS[1]]


def test_a_note_or_a_hidden_sheet_is_named_and_passed_over(read, caplog):
    book = workbook(About=[["Exported in May"]], Old=[HEADER, ROWS[0]], Data=[HEADER, *ROWS], Empty=[])
    book["Old"].sheet_state = "hidden"
    assert read(book)[1:] == ROWS
    assert "read the sheet 'Data' and not 'About', 'Old'" in caplog.text


def test_opendocument(tmp_path):
    def row(*texts):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(map(cell.format, texts))}</table:table-row>"

    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        rows = row("id", "name") + row("007", "Zoë")
        book.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    assert Workbook().read(str(tmp_path / "book.ods")).to_dicts() == [{"id": "007", "name": "Zoë"}]


def rewrite(path, change):
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile(path, "w") as book:
        for name, part in parts.items():
            book.writestr(name, change(part) if "sheet1" in name else part)


def changed(path):
    rewrite(path, lambda sheet: sheet)
    path.write_bytes(path.read_bytes().replace(b"30758", b"30759"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:-99]),
        lambda path: path.write_text("id,name\n"),
        lambda path: rewrite(path, lambda sheet: sheet[: sheet.find(b'<row r="3"')]),
        changed,
    ],
)
def test_a_damaged_workbook_is_refused(tmp_path, damage):
    workbook(Data=[HEADER, *ROWS]).save(tmp_path / "book.xlsx")
    damage(tmp_path / "book.xlsx")
    with pytest.raises(BarmError, match=r"book\.xlsx is damaged or is not a workbook .*; save it again"):
        Excel().read(str(tmp_path / "book.xlsx"))


def test_an_empty_workbook_is_refused(read):
    with pytest.raises(BarmError, match=r"book\.xlsx is empty; name a workbook"):
        read(workbook(Data=[]))


texts = st.text("a7 é青,'\"<&\n", min_size=1, max_size=5).filter(str.strip)
rows = st.tuples(texts, st.none() | st.integers(-(10**15), 10**15), st.none() | st.dates(dt.date(1900, 3, 1)))


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.lists(rows, max_size=5), st.sampled_from([[], [["Members"], []]]))
def test_whatever_openpyxl_writes_is_read(tmp_path_factory, records, title):
    path = tmp_path_factory.getbasetemp() / "any.xlsx"
    workbook(Data=[*title, HEADER, *records]).save(path)
    table = Excel().read(str(path))
    assert (table.columns, table.rows()) == (HEADER, records)


@pytest.mark.parametrize("epoch", [dt.datetime(1899, 12, 30), dt.datetime(1904, 1, 1)])
def test_dates_before_the_calendar_begins(read, epoch):
    rows = [
        ("Ann", dt.date(1851, 3, 4), dt.datetime(1888, 1, 2, 9, 30), dt.time(0)),
        ("Bo", dt.date(1903, 1, 2), dt.datetime(1988, 1, 2, 9, 30), dt.time(9, 30)),
    ]
    book = workbook(Data=[["name", "born", "seen", "opens"], *rows])
    book.epoch = epoch
    assert read(book)[1:] == rows


def test_early_dates_in_a_binary_workbook_are_refused():
    rows = [["born", "opens"], [dt.date(1950, 1, 2), dt.time(9)], [None, dt.time(0)]]
    apply_formats(rows, b"", "book.xls", "Data")
    with pytest.raises(BarmError, match=r"before 1900 in row 4.*save it as \.xlsx"):
        apply_formats([*rows, [dt.time(0), None]], b"", "book.xls", "Data")


def test_a_header_of_two_rows_and_a_row_of_totals(read):
    rows = [(1, "Ann", "Holm", 5), (2, "Bo", "Venn", 7)]
    book = workbook(Data=[["id", "Name", None, "spend"], [None, "First", "Last"], *rows, [None, "Total", None, 12]])
    for cells in "A1:A2", "B1:C1", "D1:D2":
        book["Data"].merge_cells(cells)
    assert read(book) == [("id", "First", "Last", "spend"), *rows]


def test_a_formula_with_no_stored_value_is_named(read, caplog):
    read(workbook(Data=[["name", "first"], ["Ann Holm", "=LEFT(A2,3)"]]))
    assert "formulas such as that in B2 have no stored value" in caplog.text
