"""What XlsxWriter writes here is checked by openpyxl."""

import datetime as dt
from decimal import Decimal

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barm_core import BarmError
from barm_excel import Excel


def written(frame, path):
    Excel().write(frame, str(path))
    return [[(cell.value, cell.data_type) for cell in row] for row in openpyxl.load_workbook(path).active]


@pytest.mark.parametrize(
    "text", ["=1+1", "{=A1}", "007", "1e5", "http://example.org", "#N/A", "<r>a & b</r>", " a\nb "]
)
def test_text_is_typed_as_text(tmp_path, text):
    assert written(pl.DataFrame({text: [text]}), tmp_path / "a.xlsx") == [[(text, "s")]] * 2


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pl.Series([123456789012345]), (123456789012345, "n")),
        (pl.Series([2**60 + 1]), (str(2**60 + 1), "s")),
        (pl.Series([0.1], dtype=pl.Float32), (0.1, "n")),
        (pl.Series([float("inf")]), ("inf", "s")),
        (pl.Series([float("nan")]), (None, "n")),
        (pl.Series([Decimal("1.10")]), (1.1, "n")),
        (pl.Series([Decimal("1.1234567890123456789")]), ("1.1234567890123456789", "s")),
        (pl.Series([True]), (True, "b")),
        (pl.Series([dt.date(1984, 3, 17)]), (dt.datetime(1984, 3, 17), "d")),
        (pl.Series([dt.date(1850, 3, 17)]), ("1850-03-17", "s")),
        (pl.Series([dt.datetime(2001, 6, 14, 9)]), (dt.datetime(2001, 6, 14, 9), "d")),
        (pl.Series([dt.datetime(2001, 6, 14, 9, tzinfo=dt.UTC)]), ("2001-06-14 09:00:00.000000+00:00", "s")),
        (pl.Series([dt.time(9, 30)]), (dt.time(9, 30), "d")),
        (pl.Series([["a", "b"]]), ('["a", "b"]', "s")),
        (pl.Series(["=1"], dtype=pl.Categorical), ("=1", "s")),
        (pl.Series([None]), (None, "n")),
    ],
    ids=repr,
)
def test_a_value_keeps_its_type_unless_a_sheet_would_change_it(tmp_path, column, expected):
    assert written(pl.DataFrame({"value": column, "id": ["1"]}), tmp_path / "a.xlsx")[1][0] == expected


@pytest.mark.parametrize(
    ("frame", "complaint"),
    [
        (lambda: pl.select(id=pl.int_range(1_048_576)), "holds 1,048,575 rows, not 1,048,576"),
        (lambda: pl.DataFrame({str(at): [] for at in range(16_385)}), "holds 16,384 columns"),
        (lambda: pl.DataFrame({"note": ["a" * 32_767, "a" * 32_768]}), "'note' of row 2 has 32,768 characters"),
        (lambda: pl.DataFrame({"note": ["😀" * 16_384]}), "'note' of row 1 has 32,768 characters"),
    ],
)
def test_what_a_sheet_would_cut_is_refused(tmp_path, frame, complaint):
    with pytest.raises(BarmError, match=rf"a\.xlsx: .*{complaint}.*; write a \.csv"):
        Excel().write(frame(), str(tmp_path / "a.xlsx"))
    assert not list(tmp_path.iterdir())


pieces = st.sampled_from(["_x0041_", "=", "\r", "\x01", "😀", " ", "<", "é", "7"])


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.lists(pieces, min_size=1, max_size=4).map("".join), max_size=5))
def test_any_text_comes_back(tmp_path_factory, texts):
    frame, path = pl.DataFrame({"id": range(len(texts)), "name": texts}), tmp_path_factory.getbasetemp() / "any.xlsx"
    Excel().write(frame, str(path))
    assert Excel().read(str(path)).rows() == frame.rows()


@pytest.mark.parametrize("rows", [1, 2000])
def test_a_write_that_fails_leaves_the_earlier_file(tmp_path, rows):
    resource = pytest.importorskip("resource")
    path, limits = tmp_path / "a.xlsx", resource.getrlimit(resource.RLIMIT_FSIZE)
    path.write_text("earlier")
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
    try:
        with pytest.raises(BarmError, match=r"cannot write .*too large"):
            Excel().write(pl.select(id=pl.int_range(rows)), str(path))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {file: file.read_text() for file in tmp_path.iterdir()} == {path: "earlier"}
