"""The examples of docs/explaining.md run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / "explaining.md").read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def among_the_examples(cli):
    shutil.copytree(DOCS / "examples", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("line", "".join(examples("sh")).splitlines())
def test_commands(line, cli):
    _, *words = shlex.split(line)
    run = cli(*words)
    assert run.exit_code == 0, run.stderr
    assert Path(words[-1]).stat().st_size > 1000


def test_python():
    (example,) = examples("python")
    exec(example, {})
    assert Path("books.csv").exists()
