"""Workers that die, and workers that lack something."""

import os
import signal
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import barm_core as barm
import barm_dask

PLUGIN = {
    "initials.py": "def same(left, right): return float(left[0] == right[0])",
    "barm_initials-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: barm-initials\nVersion: 1.0\n",
    "barm_initials-1.0.dist-info/entry_points.txt": "[barm.value_matchers]\ninitials = initials:same\n",
}


def test_a_worker_killed_midway_changes_nothing(cluster, people, saved, tmp_path):
    fuse, client = tmp_path / "fuse", os.getpid()

    class Lethal:
        """Kills the first worker that uses it on under half of the rows, as happens while entities are formed."""

        def prepare(self, table, attributes, statistics):
            def compare(left, right):
                if os.getpid() != client and len(table) < len(people) / 2 and len(left):
                    try:
                        fuse.unlink()
                    except FileNotFoundError:
                        pass
                    else:
                        os.kill(os.getpid(), signal.SIGKILL)
                return left * 0.0 + 0.5

            return compare

    fuse.touch()
    options = {"blocker": "key", "measure": {"city": Lethal()}}
    barm_dask.dedupe(
        saved(people, "people"), output=tmp_path / "out", scheduler=cluster.client, partition_rows=700, **options
    )
    (dead,) = (name for name, process in cluster.processes.items() if process.poll() == -signal.SIGKILL)
    cluster.kill(dead)
    cluster.add_workers(dead)
    assert_frame_equal(pl.read_parquet(tmp_path / "out"), barm.dedupe(people, **options).entities)
    assert sorted(os.listdir(tmp_path)) == ["out", "people"]


def test_a_worker_that_lacks_a_plugin_is_named(cluster, people, saved, tmp_path, monkeypatch):
    for name, text in PLUGIN.items():
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / name).write_text(text)
    site = str(tmp_path / "site")
    monkeypatch.syspath_prepend(site)
    cluster.client.run(lambda dask_worker: sys.path.append(site) if dask_worker.name == "first" else None)
    complaint = (
        r"^the worker 'second' at tcp://127.0.0.1:\d+ lacks the value matcher 'initials'; install barm-initials 1.0"
    )
    with pytest.raises(barm.BarmError, match=complaint):
        barm_dask.dedupe(
            saved(people, "people"), output=tmp_path / "out", scheduler=cluster.client, measure="surname=initials"
        )
    assert sorted(os.listdir(tmp_path)) == ["people", "site"]


def test_a_run_ends_when_its_last_worker_dies(cluster, people, saved, tmp_path, monkeypatch):
    client = os.getpid()

    def lethal(left, right):
        return 0.5 if os.getpid() == client else os.kill(os.getpid(), signal.SIGKILL)

    monkeypatch.setattr("barm_dask.executor.PATIENCE", 1)
    try:
        with pytest.raises(barm.BarmError, match="has lost its last worker"):
            barm_dask.dedupe(
                saved(people[:50], "people"),
                output=tmp_path / "out",
                scheduler=cluster.client,
                measure={"city": lethal},
            )
    finally:
        cluster.kill("first")
        cluster.kill("second")
        cluster.add_workers("first", "second")
    assert os.listdir(tmp_path) == ["people"]


def test_a_worker_on_another_python_is_named(cluster, people, saved, tmp_path, monkeypatch):
    versions = cluster.client.get_versions()
    next(iter(versions["workers"].values()))["packages"]["python"] = "3.1.4.final.0"
    monkeypatch.setattr(cluster.client, "get_versions", lambda: versions)
    with pytest.raises(barm.BarmError, match=r"the worker at tcp.* runs Python 3\.1; start it with Python 3\.\d\d"):
        barm_dask.dedupe(saved(people, "people"), output=tmp_path / "out", scheduler=cluster.client)


def test_the_output_is_as_private_as_the_input(cluster, people, saved, tmp_path):
    (folder := saved(people[:50], "people")).chmod(0o700)
    barm_dask.dedupe(folder, output=tmp_path / "out", scheduler=cluster.client)
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o700
