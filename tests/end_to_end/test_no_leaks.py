"""What is private going in is private coming out."""

import os
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import barm_core as barm
import barm_textkit as textkit

OTHER_GROUP = next((group for group in os.getgroups() if group != os.getgid()), 1 if os.getuid() == 0 else None)
needs_a_group = pytest.mark.skipif(OTHER_GROUP is None, reason="this user has one group")


def access(path):
    return os.stat(path).st_mode & 0o777, os.stat(path).st_gid


@pytest.fixture
def table(cli, books):
    earlier = os.umask(0o022)
    yield Path(shutil.copyfile(books[0], "shop.csv"))
    os.umask(earlier)


@pytest.mark.parametrize(
    ("mode", "group"),
    [(0o600, os.getgid()), (0o644, os.getgid()), pytest.param(0o640, OTHER_GROUP, marks=needs_a_group)],
)
def test_outputs_are_as_private_as_the_input(cli, table, mode, group):
    table.chmod(mode)
    os.chown(table, -1, group)
    cli("dedupe", table, "-o", "a.csv", "--merged", "sqlite:///b.db", "--report", "c.html", "--save-model", "d.barm")
    result = barm.dedupe(table)
    result.write("e.xlsx")
    result.model.save("f.barm")
    assert [access(path) for path in Path().iterdir()] == [(mode, group)] * 7


@needs_a_group
@pytest.mark.parametrize(("mode", "expected"), [(0o644, 0o664), (0o600, 0o660)])
def test_a_replaced_output_keeps_its_group(cli, table, mode, expected):
    table.chmod(mode)
    (output := Path("out.csv")).touch()
    output.chmod(0o664)
    os.chown(output, -1, OTHER_GROUP)
    cli("dedupe", table, "-o", output)
    assert (access(output), output.stat().st_size > 0) == ((expected, OTHER_GROUP), True)


@pytest.mark.parametrize(
    "location",
    [
        "host=db user=ann password=hunter2 dbname=crm",
        "host=db password = 'my hunter2' dbname=crm",
        "password=hunter2",
        "Server=db;User Id=ann;Password=my hunter2;",
        "DRIVER={SQL};PWD={a;hunter2}",
        "ann:hunter2@db/crm",
    ],
)
@pytest.mark.parametrize(
    "command", ["dedupe {} -o out.csv", "dedupe shop.csv -o {}", "dedupe shop.csv -o a --model {}"]
)
def test_a_connection_string_is_not_quoted(cli, table, command, location):
    run = cli(*(location if word == "{}" else word for word in command.split()))
    assert (run.exit_code, "hunter2" in run.output, "connection string" in run.output) == (1, False, True)


@pytest.mark.parametrize("options", [{}, {"matcher": "boosted:trees=5"}], ids=["default", "boosted"])
def test_no_phone_number_can_be_guessed_from_a_model(people, tmp_path, options):
    busy = people.head(1).select(pl.all().repeat_by(30).explode()).with_row_index("copy")
    busy = busy.with_columns(id=pl.format("busy{}", "copy"), street=pl.format("{} Elm Road", "copy")).drop("copy")
    table = pl.concat([people, busy]).with_columns(phone=(pl.col("person").rank("dense") + 2025550000).cast(pl.String))
    result = barm.dedupe(table.drop("person"), **options)
    result.model.save(tmp_path / "model")
    with np.load(tmp_path / "model") as arrays:
        stored = np.concatenate([array for array in arrays.values() if array.dtype == np.uint64])
    guesses = textkit.words(result.table, ("phone",)).seen.keys
    assert len(stored)
    assert not np.isin(guesses, stored).any()
    assert barm.dedupe(table.drop("person"), model=tmp_path / "model").members.equals(result.members)
