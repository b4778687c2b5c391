import csv
import io
import re

import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from barm_core import BarmError
from barm_files import Delimited

HEADER = ["id", "name", "note"]
ROWS = [("007", "Müller, Zoë", 'says "hi"; often'), ("8", "O’Dallow", None), ("9", "Peña", "two\nlines")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        table = Delimited().read(str(tmp_path / name))
        assert set(table.dtypes) == {pl.String}
        return [tuple(table.columns), *table.rows()]

    return read


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_separators_and_line_endings(read, encoding, separator, ending):
    text = saved([HEADER, *ROWS], delimiter=separator).replace("\r\n", ending)
    assert read(text.encode(encoding)) == [tuple(HEADER), *ROWS]


@pytest.mark.parametrize("cells", [("Müller", "€5"), ("Ann", "\x91"), ("Ã©Ã¨Ã¼", "§¤¦¬")])
def test_utf8_is_never_taken_for_windows_1252(read, cells):
    assert read(saved([HEADER, ["0", *cells]]))[1] == ("0", *cells)


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([["Members"], HEADER, *ROWS], id="title"),
        pytest.param([["Members", "", ""], ["", "", ""], HEADER, *ROWS], id="padded title"),
        pytest.param([["Members, May; all"], ["Printed", "2024-05-01"], [], HEADER, *ROWS], id="two titles"),
        pytest.param([[], [""] * 3, HEADER, [], ROWS[0], [" "] * 3, *ROWS[1:], [], [""] * 9], id="empty rows"),
        pytest.param([*[[]] * 500, HEADER, *ROWS], id="many empty rows"),
        pytest.param([[" id", "name  ", "\xa0note"], *ROWS], id="padded header"),
        pytest.param([[*row, ""] for row in [HEADER, *ROWS]], id="trailing separators"),
        pytest.param([HEADER, *([*row, "", " "] for row in ROWS)], id="trailing separators in the body"),
        pytest.param([[*HEADER, "", ""], *ROWS], id="trailing separators in the header"),
        pytest.param([HEADER, ROWS[0], ROWS[1][:2], ROWS[2]], id="short row"),
    ],
)
def test_layouts_give_the_clean_table(read, rows, separator):
    assert read(saved(rows, delimiter=separator)) == [tuple(HEADER), *ROWS]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sep=;\na,b;c,d\n1,2;3,4\n", [("a,b", "c,d"), ("1,2", "3,4")]),
        ("sep=^\r\na^b\r\n1^2", [("a", "b"), ("1", "2")]),
        ("a,a,,a_2\n1,2,3,4\n", [("a", "a_3", "column_3", "a_2"), ("1", "2", "3", "4")]),
        (",name\n0,Ann\n1,Bo\n", [("column_1", "name"), ("0", "Ann"), ("1", "Bo")]),
        (
            "name,city,\nAnn,Oslo,x\nBo,Rome,y\n",
            [("name", "city", "column_3"), ("Ann", "Oslo", "x"), ("Bo", "Rome", "y")],
        ),
        ('*,^a.*$,b\n1,2,"3"\n\n', [("*", "^a.*$", "b"), ("1", "2", "3")]),
        ("x^,b\n1,2\n", [("x^", "b"), ("1", "2")]),
        ("id,name\n", [("id", "name")]),
        ("name", [("name",)]),
        ('id,name\n1,""\n2,NA\n3, Ann \n', [("id", "name"), ("1", None), ("2", "NA"), ("3", " Ann ")]),
        ("name;price\nAnn;1,5\nBo;2,5\n", [("name", "price"), ("Ann", "1,5"), ("Bo", "2,5")]),
        ("name;city, land\nAnn;Oslo, NO\n", [("name", "city, land"), ("Ann", "Oslo, NO")]),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", [("id", "tags"), ("1", "a;b;c"), ("2", "d;e;f")]),
        ("Members\n\nname,city\nAnn,Oslo\n", [("name", "city"), ("Ann", "Oslo")]),
        ("Members\nname,city,land\nAnn,Oslo,NO\n", [("name", "city", "land"), ("Ann", "Oslo", "NO")]),
        ("Who,,,Where\nid,a,b,c\n1,x,y,z\n2,u,v,w\n", [("id", *"abc"), ("1", *"xyz"), ("2", *"uvw")]),
        ("name,tags,x\n" + "Ann,a;b;c\n" * 9, [("name", "tags", "x"), *[("Ann", "a;b;c", None)] * 9]),
        ('id,a,b\r1, x,"y, "\r', [("id", "a", "b"), ("1", " x", "y, ")]),
        ("Members, May\nid,name\n1,Ann\n", [("id", "name"), ("1", "Ann")]),
        ("name, city\nAnn,Oslo\nBo,Rome\n", [("name", "city"), ("Ann", "Oslo"), ("Bo", "Rome")]),
        ("Members, May\nid;name\n1;Ann\n", [("id", "name"), ("1", "Ann")]),
        ('id, name\n1, "Holm, Petra"\n', [("id", "name"), ("1", "Holm, Petra")]),
        ('id,name\n1,"Holm, ""P""" \n', [("id", "name"), ("1", 'Holm, "P"')]),
        ('id,item\n1,5" disk\n2,3" disk\n', [("id", "item"), ("1", '5" disk'), ("2", '3" disk')]),
        ('id\tname\n1\t"Red" Oakes\n2\t"a"b"c"\n', [("id", "name"), ("1", '"Red" Oakes'), ("2", '"a"b"c"')]),
        ("id,name\n1,Ann\r2,Bo\r\n", [("id", "name"), ("1", "Ann"), ("2", "Bo")]),
        ("id,name\n1,Ann\n#2,Bo\n", [("id", "name"), ("1", "Ann"), ("#2", "Bo")]),
    ],
)
def test_small_files(read, text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["name", "Holm, Petra", "Adair, Yusuf", "Venn, Orla"],
        ["name", "", "Holm, Petra", "Adair, Yusuf"],
        ["name", "Petra Holm", "Kestrel Marine, Ltd", "Orla Venn"],
        ["authors", "Holm, P.; Adair, Y.", "Venn, O.; Lund, I."],
        ["authors", "Holm;Adair", "Venn", "Lund;Bell;Wren", "Pell"],
        ["address", "8 Alder Row, Oslo, 0150", "2 Elm Way, Rome, 00100"],
        ["address", "Elm House, Oslo, N1", "2 Elm Way, Rome, E2", "Larch Court, Quito"],
        ["Company, legal name", "Marlow", "Kestrel, Ltd", "Brightwell"],
    ],
)
def test_one_column_is_not_split(read, lines):
    assert read("\n".join(lines)) == [(line,) for line in lines if line]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        ("\ufeff\n \n,,\n", "is empty"),
        ("sep=;\n", "is empty"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00" + bytes(range(256)), "is a workbook or a zip file"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "is not text"),
        (b"PAR1\x15\x04", "is a Parquet file"),
        ("id,name\n1,Ann\n".encode("utf-16-le"), "is not text"),
        ('id,name\n1,Ann\n2,"Bo\n3,Cy\n', "line 3 has an unclosed quote"),
        ('id,name\n1,"Ann\n2,"Bo"\n3,"Cy\n4,"Di"\n', "line 2 has an unclosed quote"),
        ('id,name\n1,"a\nb"\n2,"Bo', "line 4 has an unclosed quote"),
        ('id,"name\n1,Ann\n', "line 1 has an unclosed quote"),
        ('name\n"Ann\nBo\n', "line 2 has an unclosed quote"),
        ("id,name\n1,Ann\n\n2,Holm, Petra\n", "line 4 has 3 cells"),
        ("id,name\n1,Holm,Petra\n2,Venn,Orla\n", "line 2 has 3 cells"),
        ("name,city\nHolm,Petra,Oslo\nVenn,Orla,Rome\n", "line 2 has 3 cells"),
        ("id,name\n" + "1,Ann\n" * 30_000 + "2,Holm, Petra\n", "line 30002 has 3 cells"),
        ("name\nHolm,Petra\nVenn,Orla\n", "line 2 has more cells"),
        ("Members\nwho,where\n" + "Ann,Oslo\n" * 20 + "The end\n", "line 2 has more cells"),
        ("id,name\n1,A\0nn\n", "line 2 holds a NUL"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_gets_one_line_with_a_remedy(read, content, words):
    with pytest.raises(BarmError, match=rf"\A.*table\.csv.*{words}.*; .*\Z"):
        read(content)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Members\n\nid,name\n1,Ann\n", "Members"),
        ("id,name\n1,Ann\nid,name\n2,Bo\n", "the header where it comes again, first after record 1"),
        ('id,city,name\n1,Oslo,Ann\n2,"Rome,Bo\n3,Bern",Cy\n', "'city' of record 2 seems to hold whole rows"),
    ],
)
def test_lines_that_do_not_become_records_are_named(read, caplog, text, words):
    read(saved([HEADER, *ROWS]))
    assert not caplog.text
    read(text)
    assert words in caplog.text


@pytest.mark.parametrize("ending", ["\n", "\r"])
def test_a_cell_of_a_megabyte(read, ending):
    assert read(f'id,text{ending}1,"{"ab, " * 250_000}"{ending}')[1] == ("1", "ab, " * 250_000)


def test_a_stray_quote_far_down_a_quoted_file_is_kept(read):
    assert read('"id","name"\n' + '"1","Anna"\n' * 60_000 + '"2","a"b"c"\n')[-2:] == [("1", "Anna"), ("2", '"a"b"c"')]


cells = st.text(st.sampled_from('ab1 ,;|\t"\n\ré青'), max_size=6)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.tuples(cells, cells), max_size=8), st.sampled_from(",;\t|"), st.booleans())
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, pairs, separator, quote_all):
    # Such a cell is spelt exactly as two rows with a ditto mark each are.
    assume(
        not any(
            re.fullmatch(r"(?s)[,;\t|\r\n].*[,;\t|\r\n]", cell) and cell.count(separator) == 2
            for pair in pairs
            for cell in pair
        )
    )
    rows = [(str(number), *pair) for number, pair in enumerate(pairs)]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    path.write_bytes(saved([HEADER, *rows], delimiter=separator, quoting=quoting).encode())
    table = Delimited().read(str(path))
    assert (table.columns, table.fill_null("").rows()) == (HEADER, rows)


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(st.text(st.sampled_from('xxx ,,;\t"\n\n\r'), max_size=30))
def test_any_text_is_read_with_no_letter_lost_or_refused(tmp_path_factory, body):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(("id,name,note\n" + "1,a,b\n" * 20 + body).encode())
    try:
        table = Delimited().read(str(path))
    except BarmError:
        return
    assert str(table.rows()).count("x") == body.count("x")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("line", ["Rohr {};1,50 €", "Väinö Hämäläinen {};Jyväskylä", "§{};½ ¼ ±"])
def test_signs_and_accents_are_no_reason_to_refuse_a_file(read, line, encoding):
    lines = ["name;note", *map(line.format, range(400))]
    assert read("\r\n".join(lines).encode(encoding)) == [tuple(line.split(";")) for line in lines]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "lines",
    [
        ["name,city", "Ann,Oslo", 'Bo,"', "Cy,Rome", "Di,Bern", 'Ed,"', "Fay,Graz"],
        ["name,city", "Ann,Oslo", 'Bo,"'],
        ["firm,name", "Marlow,Ann", '",Bo', '",Cy', '",Di'],
        ["id,city,land,name", "1,Oslo,NO,Ann", '2,",",Bo', '3,",NO,Cy'],
    ],
)
def test_ditto_marks_are_text(read, lines, ending):
    assert read(ending.join(lines)) == [tuple(line.split(",")) for line in lines]


@pytest.mark.parametrize("cell", ["\nOslo\n", ",", "\nOslo", "Oslo\nNorway,"])
def test_a_quoted_cell_is_no_pair_of_ditto_marks(read, cell):
    assert read(saved([("name", "city"), ("Ann", cell), ("Bo", "Rome")]))[1:] == [("Ann", cell), ("Bo", "Rome")]


SALES = "name;city;spend\nAnn;Oslo;1.000,50\nBo;Rome;20\n"


@pytest.mark.parametrize(
    "footer",
    [
        "Total;;1.020,50",
        ";Grand total:;1.020,50 €",
        "\nSumme;2;1020,5",
        ";;1.020,50",
        "Subtotal;;1.020,50\nTOTAL;;1.020,50\nSource: the ledger",
        ";;\nPrinted on 1 May 2024\n* before tax",
    ],
)
def test_totals_and_notes_are_no_records(read, caplog, footer):
    assert read(SALES + footer) == read(SALES)
    assert "left out as totals or notes" in caplog.text


@pytest.mark.parametrize("last", ["Total;Paris;1.020,50", "Cy;;1.020,50", ";;7", "\nOrla Venn", "Bank of the West"])
def test_a_record_that_is_like_a_footer_stays(read, last):
    assert len(read(SALES + last)) == 4


def test_a_company_called_total_stays(read):
    assert read("name,staff\nShell,90\nEni,30\nTotal,100")[-1] == ("Total", "100")
