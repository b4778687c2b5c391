"""What goes in comes out, and text stays text."""

from datetime import UTC, date, datetime
from decimal import Decimal
from urllib.parse import quote_plus

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import barm_core as barm
from barm_core.testing import check_plugin
from barm_sql.columns import distinct

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.sampled_from(["\\.", "\\N", "\r", "NULL"])


def test_it_keeps_a_sources_contract(database):
    check_plugin("source", database.url.partition(":")[0], location=database.table("sample"))


def test_leading_zeros_and_long_ids_survive(database):
    rows = [("007", "1" * 30, 2**63 - 1), ("1e3", "0.10", None), (None, "", 2**53 + 1)]
    database.run(
        "CREATE TABLE people (zip text, account text, id bigint)",
        f"INSERT INTO people VALUES ('007', '{'1' * 30}', {2**63 - 1}), ('1e3', '0.10', NULL), (NULL, '', {2**53 + 1})",
    )
    frame = database.source.read(database.table("people"))
    database.source.write(frame, database.table("copy"))
    assert frame.rows() == rows == database.run("SELECT * FROM copy")


def test_an_id_too_long_for_an_integer_column_keeps_its_digits(database):
    database.source.write(pl.DataFrame({"id": pl.Series([2**64 - 1], dtype=pl.UInt64)}), database.table("out"))
    assert database.source.read(database.table("out")).rows() == [(str(2**64 - 1),)]


@settings(derandomize=True, deadline=None, database=None, max_examples=15, suppress_health_check=list(HealthCheck))
@given(cells=st.lists(st.none() | TEXT, max_size=20))
def test_any_text_comes_back(database, cells):
    database.source.write(pl.DataFrame({"a": cells}, {"a": pl.String}), database.table("out"))
    assert [cell for (cell,) in database.run("SELECT a FROM out")] == cells
    assert database.source.read(database.table("out"))["a"].to_list() == cells


def test_names_and_values_that_look_like_sql_stay_text(database):
    database.run("CREATE TABLE people (name text)")
    texts = [
        'x" text); DROP TABLE people; --',
        "'); DROP TABLE people; --",
        "100%s",
        "$1 ?",
        "*/",
        "*",
        "^a$",
        "select",
    ]
    frame, table = pl.DataFrame(dict.fromkeys(texts, texts)), database.table("""a"; DROP TABLE 'people' %s""")
    for _ in range(2):
        barm.check_outputs([table], [database.table("people")])
        database.source.write(frame, table)
    found = database.source.read(table)
    assert (found.columns, found.rows()) == (texts, frame.rows())
    assert database.run("SELECT * FROM people") == []


def test_columns_that_the_database_would_confuse_are_told_apart(database):
    names = ["Name", "name", "", "é" * 40 + "1", "é" * 40 + "2"]
    database.source.write(pl.DataFrame({name: [place] for place, name in enumerate(names)}), database.table("out"))
    found = database.source.read(database.table("out"))
    assert (found.columns[:3], found.rows()) == (["Name", "name_2", "column"], [(0, 1, 2, 3, 4)])


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("aAé_2", max_size=6)))
def test_distinct_names_fit_and_differ(names):
    fitted = distinct(names, 5)
    assert len({name.lower() for name in fitted}) == len(names)
    assert all(0 < len(name.encode()) <= 5 for name in fitted)


def test_a_query_needs_no_escapes_and_may_have_them(database):
    database.run("CREATE TABLE t (id int, note text)", "INSERT INTO t VALUES (1, '5%20 a+b&c?table=x'), (2, 'no')")
    sql = "SELECT a.id, b.id FROM t a JOIN t b ON b.id = a.id + 1 WHERE a.note LIKE '5%20 a+b&c?table=x' -- #\n;"
    for spelling in (sql, quote_plus(sql)):
        assert database.source.read(database.query(spelling)).rows() == [(1, 2)]


@pytest.mark.parametrize("sql", ["DELETE FROM t RETURNING *", "SELECT 1) AS a; COMMIT; DELETE FROM t; SELECT (1"])
def test_a_query_changes_nothing(database, sql):
    database.run("CREATE TABLE t (id int)", "INSERT INTO t VALUES (1)")
    with pytest.raises(barm.BarmError, match="mend the query"):
        database.source.read(database.query(sql))
    assert database.run("SELECT * FROM t") == [(1,)]


def test_a_mistyped_or_missing_table_name_gets_the_right_one(database):
    database.run("CREATE TABLE people (id int)")
    assert database.source.read(database.url).columns == database.source.read(database.table("PEOPLE")).columns
    database.run("CREATE VIEW adults AS SELECT * FROM people")
    with pytest.raises(barm.BarmError, match="did you mean 'adults'"):
        database.source.read(database.table("adluts"))
    with pytest.raises(barm.BarmError, match=r"\?table=NAME.*people"):
        database.source.read(database.url)
    with pytest.raises(barm.BarmError, match=r"\?table=NAME"):
        database.source.read(f"{database.url}?tabel=people")


def test_a_sqlite_column_of_mixed_types_is_read_as_text(sqlite, monkeypatch):
    sqlite.run("CREATE TABLE t (a)", f"INSERT INTO t VALUES (NULL), ({2**53 + 1}), (1.5), ('007'), (x'ff')")
    for batch in (1, 2, 5):
        monkeypatch.setattr("barm_sql.sqlite._BATCH", batch)
        assert sqlite.source.read(sqlite.table("t"))["a"].to_list() == [None, str(2**53 + 1), "1.5", "007", "ff"]


def test_a_file_that_is_missing_or_no_database_is_left_as_it_is(tmp_path):
    (tmp_path / "notes.db").write_text("not a database, but long enough to have a header")
    with pytest.raises(barm.BarmError, match="check the path"):
        barm.Input.read(tmp_path / "absent.db", "")
    with pytest.raises(barm.BarmError, match="name a SQLite file"):
        barm.source_for("notes.db").write(pl.DataFrame({"a": [1]}), str(tmp_path / "notes.db"))
    assert [path.read_text()[:5] for path in tmp_path.iterdir()] == ["not a"]


def test_postgresqls_types_come_back(postgresql):
    values = {
        "true": True,
        "0.1::float8 + 0.2": 0.1 + 0.2,
        "1.50::numeric(5, 2)": Decimal("1.50"),
        "'1980-02-03'::date": date(1980, 2, 3),
        "'1980-02-03 04:05:06.7'::timestamp": datetime(1980, 2, 3, 4, 5, 6, 700_000),
        "'1980-02-03 04:05:06Z'::timestamptz": datetime(1980, 2, 3, 4, 5, 6, tzinfo=UTC),
        "'\\x00ff'::bytea": b"\0\xff",
        "NULL::bytea": None,
        "'infinity'::date": "infinity",
        "123456789012345678901234567890::numeric": "123456789012345678901234567890",
    }
    frame = postgresql.source.read(postgresql.query(f"SELECT {', '.join(values)}"))
    postgresql.source.write(frame, postgresql.table("out"))
    assert frame.rows() == [tuple(values.values())] == postgresql.run("SELECT * FROM out")


def test_an_array_of_text_is_a_list(postgresql):
    aliases = postgresql.query("""SELECT ARRAY['Bo', 'a,"b'] AS a, ARRAY['x']::varchar(9)[] AS b""")
    assert postgresql.source.read(aliases).rows() == [(["Bo", 'a,"b'], ["x"])]


def test_a_table_may_be_in_a_schema_and_come_before_other_options(postgresql):
    postgresql.run("CREATE SCHEMA sales")
    postgresql.source.write(pl.DataFrame({"a": [1]}), f"{postgresql.url}?table=sales.out&sslmode=disable")
    assert postgresql.run("SELECT a FROM sales.out") == [(1,)]
    assert postgresql.source.read(f"{postgresql.url}?sslmode=disable&table=sales.out").rows() == [(1,)]


def test_columns_may_have_the_names_of_system_columns(postgresql):
    for _ in range(2):
        postgresql.source.write(pl.DataFrame({"xmin": [1], "xmax": [2], "ymin": [3]}), postgresql.table("boxes"))
    assert postgresql.run("SELECT xmin_2, xmax_2, ymin FROM boxes") == [(1, 2, 3)]
