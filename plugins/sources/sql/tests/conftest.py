"""A database of each kind per test. The PostgreSQL server is the tests' own, on a socket in a temporary folder."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

import barm_core as barm

PASSWORD = "tr0ub4dor"


class Database:
    """`run` goes through the bare driver, so it sees what any other program would."""

    def __init__(self, url, connect):
        self.url, self.connect, self.source = url, connect, barm.source_for(url)

    def table(self, name):
        return f"{self.url}?table={quote(name)}"

    def query(self, sql):
        return f"{self.url}?query={sql}"

    def run(self, *statements):
        with closing(self.connect()) as connection:
            cursor = [connection.execute(statement) for statement in statements][-1]
            return cursor.fetchall() if cursor.description else None


@pytest.fixture(scope="session")
def server():
    """The folder of the server's socket, where ann may log in with her password."""
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    if not initdb:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *words):
            command = [Path(initdb).with_name(program), "-D", "data", *words]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        for path in [folder, Path(folder, "password")] if user else []:
            shutil.chown(path, user)
        run("initdb", "-U", "ann", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-k {folder} -h '' -p 5432 -F -c timezone=Asia/Kolkata", "start")
        try:
            yield folder
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def postgresql(server):
    url = f"postgresql://ann:{PASSWORD}@{quote(server, safe='')}:5432/postgres"
    database = Database(url, lambda: psycopg.connect(url, autocommit=True))
    database.run("DROP SCHEMA IF EXISTS public, sales CASCADE", "CREATE SCHEMA public")
    return database


@pytest.fixture
def sqlite(tmp_path):
    (path := tmp_path / "crm.db").touch()
    return Database(f"sqlite:///{quote(str(path))}", lambda: sqlite3.connect(path, isolation_level=None))


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return request.getfixturevalue(request.param)
