"""A write is all or nothing, and replaces only BARM's own results."""

import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import barm_core as barm

OLD = pl.DataFrame({"name": ["old"]})
# Enough rows that SQLite has spilled some into the file before the end comes.
WRITER = """
import os, resource, sys
import polars as pl
import barm_core as barm

location, column, end = sys.argv[1:]
source = barm.source_for(location)
fill = source.fill

def fill_and_end(*arguments):
    fill(*arguments)
    os.kill(os.getpid(), int(end))

if end == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
else:
    source.fill = fill_and_end
source.write(pl.DataFrame({column: ["new" * 200] * 10_000}), location)
"""


def write_until(end, location, column="name"):
    return subprocess.run([sys.executable, "-c", WRITER, location, column, str(end)], capture_output=True, text=True)


@pytest.mark.parametrize(("end", "column"), [(signal.SIGKILL, "name"), (signal.SIGKILL, "new"), (signal.SIGINT, "new")])
def test_a_killed_write_leaves_the_earlier_table(database, end, column):
    database.source.write(OLD, database.table("out"))
    assert write_until(int(end), database.table("out"), column).returncode == -end
    assert database.source.read(database.table("out")).equals(OLD)


def test_a_full_disk_leaves_the_earlier_table_and_no_new_file(sqlite, tmp_path):
    sqlite.source.write(OLD, sqlite.table("out"))
    for location in (sqlite.table("out"), tmp_path / "new.db"):
        assert "free some space" in write_until("full", location).stderr.splitlines()[-1]
    assert sqlite.source.read(sqlite.table("out")).equals(OLD)
    assert [path.name for path in tmp_path.iterdir()] == ["crm.db"]


def test_a_value_that_the_server_refuses_leaves_the_earlier_table(postgresql):
    postgresql.source.write(OLD, postgresql.table("out"))
    with pytest.raises(barm.BarmError, match=r"0x00.*mend that value"):
        postgresql.source.write(pl.DataFrame({"new": ["fine", "a\0b"]}), postgresql.table("out"))
    assert postgresql.run("SELECT name FROM out") == [("old",)]


def test_a_rerun_keeps_the_users_views_and_indexes(database):
    database.source.write(OLD, database.table("out"))
    database.run("CREATE VIEW mine AS SELECT name FROM out", "CREATE INDEX by_name ON out (name)")
    database.source.write(pl.DataFrame({"name": ["new"]}), database.table("out"))
    assert database.run("DROP INDEX by_name", "SELECT * FROM mine") == [("new",)]


@pytest.mark.parametrize(
    "making",
    [
        "CREATE TABLE mine AS SELECT * FROM out",
        "CREATE VIEW mine AS SELECT * FROM out",
        "ALTER TABLE out RENAME TO mine",
    ],
)
def test_a_table_that_is_not_ours_is_never_replaced(database, making):
    database.source.write(OLD, database.table("out"))
    database.run(making)
    for name in ("mine", "MINE"):
        with pytest.raises(barm.BarmError, match="not written by BARM"):
            barm.check_outputs([database.table(name)], [])
        with pytest.raises(barm.BarmError, match="not written by BARM"):
            database.source.write(OLD.clear(), database.table(name))
    assert database.run("SELECT * FROM mine") == [("old",)]


def test_results_with_a_column_of_the_users_are_theirs(database):
    database.source.write(OLD, database.table("out"))
    database.run("ALTER TABLE out ADD COLUMN verdict text")
    with pytest.raises(barm.BarmError, match="altered since"):
        database.source.write(OLD, database.table("out"))


def other_spellings(database, folder):
    if database.url.startswith("sqlite"):
        (folder / "link.sqlite").symlink_to(folder / "crm.db")
        return [f"sqlite:///{folder}/link.sqlite?table=out", f"SQLITE:///{folder}/../{folder.name}/crm.db?table=out"]
    start, _, name = database.url.rpartition("/")
    return [
        f"{start.replace('postgresql', 'postgres+psycopg', 1)}?dbname={name}&table=out",
        database.table("public.out"),
    ]


def test_an_input_is_never_replaced_however_it_is_spelt(database, tmp_path):
    for name in ("out", "other"):
        database.source.write(OLD, database.table(name))
    database.run("CREATE VIEW recent AS SELECT name FROM out")
    readings = [database.table(name) for name in ("out", "OUT", "recent")] + other_spellings(database, tmp_path)
    readings += [database.query(f"SELECT {what} FROM out") for what in ("name", "count(*)")]
    for reading in readings:
        with pytest.raises(barm.BarmError, match="would replace a table that this run reads"):
            barm.check_outputs([database.table("out")], ["labels.csv", reading])
        barm.check_outputs([database.table("other")], [reading])


def test_no_file_replaces_a_database_that_is_read_or_written(sqlite, tmp_path):
    with pytest.raises(barm.BarmError, match="would replace a file"):
        barm.check_outputs([tmp_path / "crm.db"], [sqlite.table("people")])
    with pytest.raises(barm.BarmError, match="would replace a file"):
        barm.check_outputs([sqlite.table("out"), tmp_path / "crm.db"], [])


def test_checking_an_output_leaves_no_trace(database, tmp_path):
    barm.check_outputs([database.table("out"), f"sqlite:///{tmp_path}/new.db"], [])
    database.run("CREATE TABLE out (a int)")
    assert not Path(tmp_path, "new.db").exists()


def test_an_output_that_cannot_be_written_is_refused_before_any_work(postgresql):
    refusals = {
        postgresql.query("SELECT 1"): "cannot be written to a query",
        postgresql.table("nowhere.out"): 'schema "nowhere" does not exist',
        postgresql.table("x" * 64): "choose a shorter one",
        postgresql.table("out") + "&options=-cdefault_transaction_read_only%3Don": "read-only",
    }
    for location, cause in refusals.items():
        with pytest.raises(barm.BarmError, match=cause):
            barm.check_outputs([location], [])


def test_a_table_with_the_first_version_of_the_mark_is_still_ours(sqlite):
    mark = "Results of BARM, which a later run may replace: v1-b714611b-0166f00fb177f9c7"
    sqlite.run(f'CREATE TABLE "out" (/* {mark} */ "name" TEXT)')
    sqlite.source.write(OLD, sqlite.table("out"))
    assert sqlite.run("SELECT * FROM out") == [("old",)]
