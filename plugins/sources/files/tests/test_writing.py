import csv
import datetime as dt

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from barm_core import BarmError
from barm_files import Delimited, Json, Parquet

TABLE = pl.DataFrame({"id": ["007", "8"], "name": ["Holm, Petra", None]})
FORMATS = pytest.mark.parametrize(
    ("source", "ending"),
    [
        (Delimited(), "csv"),
        (Delimited(), "csv.gz"),
        (Json(), "jsonl"),
        (Json(), "jsonl.gz"),
        (Json(), "json"),
        (Parquet(), "parquet"),
    ],
)


def written(frame, path):
    Delimited().write(frame, str(path))
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_the_ending_chooses_the_separator(tmp_path):
    for name, text in [("a.csv", 'id,name\n007,"Holm, Petra"\n8,\n'), ("b.TSV", "id\tname\n007\tHolm, Petra\n8\t\n")]:
        Delimited().write(TABLE, str(tmp_path / name))
        assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize(
    "value", ["=1+1", "+A1", "-2+3", "@SUM(1)", " =1", "\t=1", "\r=1", "＝1", "'=1", "-1-cmd|x!A0"]
)
@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_formulas_are_made_inert_and_restored(tmp_path, value, dtype):
    frame = pl.DataFrame({"=name": pl.Series([value, None], dtype=dtype), "id": ["1", "2"]})
    assert written(frame, tmp_path / "a.csv") == [["'=name", "id"], [f"'{value}", "1"], ["", "2"]]
    assert_frame_equal(Delimited().read(str(tmp_path / "a.csv")), frame.cast(pl.String))


@pytest.mark.parametrize(
    "value", ["-5", "-1,234.50", "+1.5e-3", "-12%", "-$4", "-", "+1 (202) 555-0141", "+44 20 7946 0000 x12", "'t Hoff"]
)
def test_numbers_and_phone_numbers_are_left_alone(tmp_path, value):
    assert written(pl.DataFrame({"value": [value]}), tmp_path / "a.csv") == [["value"], [value]]
    assert Delimited().read(str(tmp_path / "a.csv")).item() == value


def test_every_type_of_column_can_be_written(tmp_path):
    columns = {
        "list": (pl.Series([["Zoë", None]]), '["Zoë", null]'),
        "struct": (pl.Series([{"born": dt.date(2001, 6, 14), "tags": [1]}]), '{"born": "2001-06-14", "tags": [1]}'),
        "array": (pl.Series([[1, 2]], dtype=pl.Array(pl.Int8, 2)), "[1, 2]"),
        "no list": (pl.Series([None], dtype=pl.List(pl.String)), ""),
        "object": (pl.Series([range(2)], dtype=pl.Object), "range(0, 2)"),
        "bytes": (pl.Series([b"\xff\0"]), "ff00"),
        "duration": (pl.Series([dt.timedelta(days=2)]), "P2D"),
        "date": (pl.Series([dt.date(2001, 6, 14)]), "2001-06-14"),
        "number": (pl.Series([-0.5]), "-0.5"),
        "null": (pl.Series([None]), ""),
    }
    frame = pl.DataFrame({name: values for name, (values, _) in columns.items()})
    assert written(frame, tmp_path / "a.csv") == [list(columns), [text for _, text in columns.values()]]
    Json().write(frame, str(tmp_path / "a.jsonl"))
    assert Json().read(str(tmp_path / "a.jsonl")).columns == frame.columns
    Parquet().write(frame, str(tmp_path / "a.parquet"))
    assert_frame_equal(Parquet().read(str(tmp_path / "a.parquet")).drop("object"), frame.drop("object"))


cells = st.text(st.sampled_from("a1 ,;|\t\"\n\r'=+-@é"), min_size=1, max_size=5).filter(str.strip)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(cells, max_size=6), st.integers(1, 3), st.sampled_from(["csv", "tsv"]))
def test_what_is_written_is_read_back(tmp_path_factory, values, width, ending):
    frame = pl.DataFrame({name: pl.Series(values, dtype=pl.String) for name in "xyz"[:width]})
    path = str(tmp_path_factory.getbasetemp() / f"any.{ending}")
    Delimited().write(frame, path)
    assert_frame_equal(Delimited().read(path), frame)


@FORMATS
@pytest.mark.parametrize("stem", ["list [1]", "~", "a%20b"])
def test_paths_are_literal(tmp_path, monkeypatch, source, ending, stem):
    monkeypatch.chdir(tmp_path)
    source.write(TABLE, f"{stem}.{ending}")
    assert [path.name for path in tmp_path.iterdir()] == [f"{stem}.{ending}"]
    assert_frame_equal(source.read(f"{stem}.{ending}"), TABLE)
    with pytest.raises(BarmError, match=r"cannot open \*.*; check the path"):
        source.read(f"*.{ending}")
    with pytest.raises(BarmError, match="is a folder; name a file"):
        source.read(str(tmp_path))


@FORMATS
def test_a_write_that_fails_leaves_the_earlier_file(tmp_path, source, ending):
    resource = pytest.importorskip("resource")
    path, limits = tmp_path / f"a.{ending}", resource.getrlimit(resource.RLIMIT_FSIZE)
    source.write(TABLE, str(path))
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(BarmError, match=r"cannot write .*too large"):
            source.write(pl.DataFrame({"number": pl.int_range(50_000, eager=True).hash()}), str(path))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path]
    assert_frame_equal(source.read(str(path)), TABLE)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:4] + bytes(60) + data[64:]]
)
def test_damaged_parquet_is_refused(tmp_path, damage):
    path = tmp_path / "a.parquet"
    TABLE.write_parquet(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(BarmError, match=r"a\.parquet is damaged.*; export"):
        Parquet().read(str(path))
