import os
import random
import subprocess
import sys

import polars as pl
import pytest
from distributed import Client

ON_LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


class Cluster:
    """A scheduler and workers on loopback, each a process of its own."""

    def __init__(self, folder):
        self.folder, self.processes = folder, {}

    def start(self, name, *words, **environment):
        command = [sys.executable, "-m", "dask", *words, *ON_LOOPBACK, "--scheduler-file", self.folder / "scheduler"]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder), **environment}
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(command, env=environment, stdout=log, stderr=log, cwd=self.folder)

    def add_workers(self, *names, **environment):
        for name in names:
            self.start(name, "worker", "--name", name, "--nthreads", "1", "--no-nanny", **environment)
        self.client.wait_for_workers(len(self.processes) - 1, timeout=120)

    def kill(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.start("scheduler", "scheduler", "--port", "0")
        with Client(scheduler_file=cluster.folder / "scheduler", set_as_default=False) as cluster.client:
            cluster.address = cluster.client.scheduler.address
            cluster.add_workers("first", "second")
            yield cluster
    finally:
        for name in list(cluster.processes):
            cluster.kill(name)


@pytest.fixture
def saved(tmp_path):
    """Saves a frame as a folder of so many Parquet files."""

    def saved(frame, name, files=3):
        (folder := tmp_path / name).mkdir()
        for number in range(files):
            part = frame[len(frame) * number // files : len(frame) * (number + 1) // files]
            part.write_parquet(folder / f"part.{number}.parquet")
        return folder

    return saved


def word(rng, syllables):
    return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(syllables)).title()


def slip(rng, text):
    at = rng.randrange(len(text))
    return text[:at] + text[at + 1 :]


@pytest.fixture(scope="session")
def people():
    """Invented people with common names, some entered many times: as they were, or with slips and gaps."""
    rng, rows = random.Random(7), []
    given, surnames, cities = ([word(rng, 3) for _ in range(count)] for count in (25, 60, 12))
    for _ in range(500):
        home = {"surname": rng.choice(surnames), "street": f"{rng.randrange(1, 200)} {word(rng, 3)} Road"}
        home["city"] = rng.choice(cities)
        for _ in range(rng.choice([1, 1, 2, 3])):
            born = f"{rng.randrange(1, 29):02}/{rng.randrange(1, 13):02}/{rng.randrange(1940, 2005)}"
            person = {"given_name": rng.choice(given), **home, "born": born}
            rows.append(person)
            for _ in range(rng.choice([0] * 12 + [1] * 6 + [2, 3, 14])):
                changed, lost = rng.choice(["given_name", "surname", "street"]), rng.choice(list(person))
                rows.append(person | rng.choice([{}, *[{changed: slip(rng, person[changed]), lost: None}] * 4]))
    rows += [dict.fromkeys(rows[0])] * 3
    rng.shuffle(rows)
    return pl.DataFrame(rows).with_row_index("id")


@pytest.fixture(scope="session")
def products():
    """Two shops' lists, without ids. Their titles are compared with a margin over rivals."""
    rng = random.Random(3)
    makers, words = [word(rng, 2) for _ in range(15)], [word(rng, 3) for _ in range(150)]
    titles = [[rng.choice(makers), *rng.sample(words, 4), f"X{rng.randrange(999)}"] for _ in range(700)]
    prices = [rng.randrange(500, 50_000) / 100 for _ in titles]
    left = pl.DataFrame({"title": list(map(" ".join, titles)), "price": prices})
    reworded = [" ".join(slip(rng, part) if rng.random() < 0.2 else part for part in rng.sample(t, 5)) for t in titles]
    right = pl.DataFrame({"name": reworded, "price": [round(price * rng.uniform(0.9, 1.1), 2) for price in prices]})
    return pl.concat([left[:600], left[:5]]), right[150:].sample(fraction=1, shuffle=True, seed=1)
