import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner

from barm_core.cli import main

EXAMPLES = Path(__file__).parents[4] / "docs/examples"


@pytest.fixture(scope="session")
def shop():
    return pl.read_csv(EXAMPLES / "shop.csv", infer_schema=False)


@pytest.fixture(scope="session")
def library():
    return pl.read_csv(EXAMPLES / "library.csv", infer_schema=False)


@pytest.fixture(scope="session")
def f1(shop):
    truth = set(pl.read_csv(EXAMPLES / "true_matches.csv", infer_schema=False).rows())

    def f1(joined):
        found = set(joined.select(shop.columns[0], "match_id").drop_nulls().rows())
        return 2 * len(found & truth) / (len(found) + len(truth))

    return f1


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command line among the example tables."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    return lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
