"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    *ROOT.glob("docs/*.md"),
    *ROOT.glob("docs/examples/*.md"),
    *ROOT.glob("plugins/*/*/README.md"),
]


def examples(language, *pages):
    text = "".join((ROOT / f"docs/{page}.md").read_text(encoding="utf-8") for page in pages)
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture
def among_the_examples(cli, books):
    for path in books:
        shutil.copy(path, ".")


@pytest.mark.usefixtures("among_the_examples")
@pytest.mark.parametrize("example", examples("sh", "using", "files"), ids=lambda example: example[:40])
def test_commands(example, cli):
    for line in example.splitlines():
        program, *words = shlex.split(line)
        if program != "barm":
            subprocess.run(line, shell=True, check=True)
            continue
        run = cli(*words)
        assert run.exit_code == 0, run.stderr
        assert Path(words[-1]).stat().st_size > 1000


@pytest.mark.usefixtures("among_the_examples")
def test_python():
    (example,) = examples("python", "using")
    exec(example, {})
    assert Path("matches.csv").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
