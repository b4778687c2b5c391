"""The example tables, saved again as people and programs save them, give the same matches or say why not."""

import csv
import datetime as dt
import gzip
import html
import io
import json
import re
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

import barm_core as barm

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
ISO_DATE, AMOUNT = r"\d{4}-\d\d-\d\d", r"\$?\d+\.\d\d"


def rows_of(name):
    with (EXAMPLES / name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def text(rows, **dialect):
    csv.writer(saved := io.StringIO(), **dialect).writerows(rows)
    return saved.getvalue()


def respelt(rows, pattern, spell):
    return [rows[0], *([spell(cell) if re.fullmatch(pattern, cell) else cell for cell in row] for row in rows[1:])]


def dated(rows, spell):
    return respelt(rows, ISO_DATE, lambda cell: spell(dt.date.fromisoformat(cell)))


def priced(rows, spell):
    return respelt(rows, AMOUNT, lambda cell: spell(cell.lstrip("$")))


def listed(rows, spell):
    return [rows[0], *([*row[:2], spell([row[2]] if row[2] else []), *row[3:]] for row in rows[1:])]


def records(rows):
    return [{name: None if cell == "" else cell for name, cell in zip(rows[0], row, strict=True)} for row in rows[1:]]


def workbook(**sheets):
    with xlsxwriter.Workbook(saved := io.BytesIO(), {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return saved.getvalue()


def typed(rows):
    rows = [[float(cell) if re.fullmatch(r"\d{4}|\d+\.\d\d", cell) else cell for cell in row] for row in rows]
    return [[dt.date.fromisoformat(c) if re.fullmatch(ISO_DATE, str(c)) else c for c in row] for row in rows]


def escaped(cell):
    return html.escape(cell).encode("ascii", "xmlcharrefreplace").decode()


FORMS = {
    "Windows-1252.csv": lambda rows: text(rows).encode("cp1252"),
    "UTF-16 with tabs.txt": lambda rows: text(rows, delimiter="\t").encode("utf-16"),
    "byte-order mark.csv": lambda rows: text(rows).encode("utf-8-sig"),
    "semicolons.csv": lambda rows: text(rows, delimiter=";"),
    "pipes.csv": lambda rows: text(rows, delimiter="|"),
    "packed.csv.gz": lambda rows: gzip.compress(text(rows).encode()),
    "packed.tsv.gz": lambda rows: gzip.compress(text(rows, delimiter="\t").encode()),
    "title.csv": lambda rows: text([["Stock list", "", ""], [], *rows]),
    "empty rows.csv": lambda rows: text([*rows[:9], [], [""] * 6, *rows[9:], []]),
    "padded cells.csv": lambda rows: text([[f" {cell}  " for cell in row] for row in rows]),
    "headers in capitals.csv": lambda rows: text([[name.upper().replace("_", " ") for name in rows[0]], *rows[1:]]),
    "a header twice.csv": lambda rows: text([[*rows[0], rows[0][1]], *([*row, ""] for row in rows[1:])]),
    "the header again.csv": lambda rows: text([*rows[:50], rows[0], *rows[50:]]),
    "decimal commas.csv": lambda rows: text(priced(rows, lambda price: f"{price.replace('.', ',')} €"), delimiter=";"),
    "day first.csv": lambda rows: text(dated(rows, "{:%d/%m/%Y}".format)),
    "month first.csv": lambda rows: text(dated(rows, "{0.month}/{0.day}/{0:%y}".format)),
    "serial dates.csv": lambda rows: text(dated(rows, lambda day: (day - dt.date(1899, 12, 30)).days)),
    "floats.csv": lambda rows: text(respelt(rows, r"\d{4}", "{}.0".format)),
    "HTML references.csv": lambda rows: text(respelt(rows, ".+", escaped)),
    "JSON lists.csv": lambda rows: text(listed(rows, json.dumps)),
    "Python lists.csv": lambda rows: text(listed(rows, repr)),
    "records.jsonl": lambda rows: "\n".join(map(json.dumps, records(rows))),
    "lists.jsonl": lambda rows: "\n".join(map(json.dumps, records(listed(rows, list)))),
    "typed cells.xlsx": lambda rows: workbook(Stock=[["Stock list"], [], *typed(rows)]),
}


def matches(result):
    return set(pl.DataFrame(result.pairs).select("left_id", "right_id").rows())


@pytest.fixture(scope="module")
def clean(books):
    return matches(barm.link(*books))


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_matches(save, clean, form):
    tables = (save(f"{name} {form}", FORMS[form](rows_of(f"{name}.csv"))) for name in ("shop", "library"))
    assert matches(barm.link(*tables)) == clean


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist])
def test_frames_with_lists_give_the_clean_matches_in_their_own_kind(clean, convert):
    left, right = (convert(records(listed(rows_of(name), list))) for name in ("shop.csv", "library.csv"))
    result = barm.link(left, right)
    assert type(result.pairs) is type(result.entities) is type(left)
    assert matches(result) == clean


def test_each_source_has_its_own_order_of_dates(save):
    def born(*days):
        return text([["name", "born"], *zip(["Orla Venn", "Wu Zhao"], days, strict=True)])

    job = barm.Job.of(save("a.csv", born("01/02/1990", "25/12/1984")), save("b.csv", born("02/01/1990", "12/25/1984")))
    assert sorted(job.table.text("born")) == ["1984-12-25"] * 2 + ["1990-02-01"] * 2


def test_a_sheet_beside_a_text_file_in_another_encoding(cli, save):
    save("book.xlsx", workbook(Staff=[["id", "name"], [1, "Пётр Волков"]], Other=[["id", "name"], [2, "Wu Zhao"]]))
    save("old.csv", "id,name\n7,Пётр Волков\n".encode("cp1251"))
    run = cli("link", "book.xlsx", "old.csv", "--sheet", "Staff", "--encoding", "cp1251", "-o", "out.csv")
    assert run.exit_code == 0, run.stderr
    assert pl.read_csv("out.csv").select("left_id", "right_id", "right_name").rows() == [(1, 7, "Пётр Волков")]


def test_two_sheets_of_one_workbook_under_one_header(save):
    book = save("book.xlsx", workbook(May=[["full name"], ["Orla Venn"]], June=[["FULL_NAME"], ["Orla Venn"]]))
    entities = barm.dedupe(book, book, sheet=["May", "June"]).entities
    assert entities[:, :3].to_dicts() == [
        {"source": f"book.xlsx[{sheet}]", "full name": "Orla Venn", "cluster": 1} for sheet in ("May", "June")
    ]


@pytest.mark.parametrize("ending", ["csv", "tsv.gz", "xlsx", "parquet", "jsonl"])
def test_values_come_out_as_they_went_in(cli, save, ending):
    rows = [["id", "name", "note"], ["007", "Zoë Venn", "=1+1"], [str(10**24 + 1), "Wu Zhao", "+1 202 555 0141"]]
    assert cli("dedupe", save("in.csv", text(rows)), "-o", f"out.{ending}").exit_code == 0
    assert barm.Input.read(f"out.{ending}", "").frame[:, :3].to_dicts() == records(rows)


@pytest.mark.parametrize(("flags", "cell"), [([], ",'=1+1,"), (["--verbatim"], ",=1+1,")])
def test_a_formula_is_inert_unless_verbatim(cli, save, flags, cell):
    cli("dedupe", save("in.csv", "name,note\nOrla Venn,=1+1\n"), "-o", "out.csv", *flags)
    assert cell in Path("out.csv").read_text()


TWO_SHEETS = workbook(A=[["id", "name"]], B=[["id", "name"]])
FAULTS = [
    ("a.csv", 'id,name\n1,"Ann\n2,Bo\n', "a.csv: the row on line 2 has an unclosed quote; close it"),
    ("a.csv", "id,name\n1,Ann\n2,Holm, Bo\n", "a.csv: the row on line 3 has 3 cells"),
    ("a.csv", bytes(range(256)), "a.csv is not text"),
    ("a.csv", TWO_SHEETS, "a.csv is a workbook or a zip file; give"),
    ("a.csv", "id,name\n7,Ann\n8,Bo\n7,Cy\n", "a.csv uses the id '7' twice, in rows 1 and 3 of the column 'id'; mend"),
    ("a.csv.gz", gzip.compress(b"id,name\n1,Ann\n")[:-9], "a.csv.gz is a damaged or incomplete gzip file; copy"),
    ("a.jsonl", '{"name": "Ann"}\n{"name": "B', "a.jsonl: line 2 is not valid JSON"),
    ("a.xlsx", TWO_SHEETS[:-99], "a.xlsx is damaged or is not a workbook ("),
    ("a.xlsx", TWO_SHEETS, "a.xlsx has several sheets: 'A', 'B'; choose one with --sheet"),
]


@pytest.mark.parametrize(("name", "content", "cause"), FAULTS, ids=[cause for _, _, cause in FAULTS])
def test_a_bad_file_gets_one_line(cli, save, name, content, cause):
    run = cli("dedupe", save(name, content).name, "-o", "out.csv")
    assert (run.exit_code, len(run.stderr.splitlines())) == (1, 1)
    assert cause in run.stderr
    assert not Path("out.csv").exists()


def test_a_format_that_is_only_read_is_refused_as_an_output_before_any_work(cli):
    assert "cannot write out.xls" in cli("dedupe", "nowhere.csv", "-o", "out.xls").stderr


def test_an_object_is_compared_by_its_values():
    given = barm.Input.read({"name": [{"first": "Orla", "last": "Venn"}, None], "codes": [[7, 8], None]}, "")
    assert (given.text("name").to_list(), given.text("codes").to_list()) == (["Orla Venn", None], [["7", "8"], []])


def test_pandas_gets_whole_numbers_back_beside_gaps():
    given = barm.Input.read(pd.DataFrame({"name": ["Orla Venn"]}), "")
    frame = given.hand_back(pl.DataFrame({"account": [2**60 + 1, None], "paid": [True, None]}))
    assert (frame["account"].to_list(), frame["paid"].to_list()) == ([2**60 + 1, pd.NA], [True, pd.NA])


def test_pandas_frames_share_headers_that_differ_in_case():
    result = barm.dedupe(pd.DataFrame({"Name": ["Orla Venn"]}), pd.DataFrame({"name": ["Orla Venn"]}))
    assert result.entities["Name"].to_list() == ["Orla Venn"] * 2
    assert result.pairs["right_Name"].to_list() == ["Orla Venn"]
    with pytest.raises(barm.BarmError, match="two columns named 'name'; rename one"):
        barm.dedupe(pd.DataFrame([["a", "b"]], columns=["name", "name"]))
