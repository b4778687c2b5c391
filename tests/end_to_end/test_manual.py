"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest

import barm_core as barm

ROOT = Path(__file__).parents[2]
PLUGINS = sorted(ROOT.glob("plugins/**/README.md"))
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *PLUGINS]


def blocks(language, page):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def examples(language, *pages):
    return [block for page in pages for block in blocks(language, ROOT / f"docs/{page}.md")]


@pytest.fixture
def among_the_examples(cli, books):
    for path in books:
        shutil.copy(path, ".")


@pytest.mark.usefixtures("among_the_examples")
@pytest.mark.parametrize("example", examples("sh", "rules", "using", "files"), ids=lambda example: example[:40])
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
@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/jobs/[a-z]*.md")), ids=lambda page: page.stem)
def test_a_common_job(page, cli, monkeypatch):
    monkeypatch.setattr("barm_review.browser.server.serve", lambda *_, **__: None)
    lines = "".join(blocks("sh", page) + blocks("console", page)).splitlines()
    for _, command, *words in map(shlex.split, lines):
        run = cli(command, *words, *["--terminal"] * (command == "label"), keys="u")
        assert run.exit_code == 0, run.stderr
        assert Path(words[-1]).stat().st_size if "-o" in words else run.stdout
    for example in blocks("python", page):
        exec(example, {})


@pytest.mark.usefixtures("among_the_examples")
def test_python():
    (example,) = examples("python", "using")
    exec(example, {})
    assert Path("matches.csv").exists()


@pytest.mark.usefixtures("among_the_examples")
@pytest.mark.parametrize("page", [page for page in PLUGINS if blocks("sh", page)], ids=lambda page: page.parent.name)
def test_a_plugins_commands(page, cli):
    matches = pl.read_csv(ROOT / "docs/examples/true_matches.csv", infer_schema=False).with_columns(label=1)
    others = matches.with_columns(pl.col("right_id").shift(20), label=0).drop_nulls()
    pl.concat([matches, others]).write_csv("labels.csv")
    for line in "".join(blocks("sh", page)).splitlines():
        words = shlex.split(line)[1:]
        run = cli(*words)
        assert run.exit_code == 0, run.stderr
        assert Path(words[words.index("-o") + 1]).stat().st_size > 200 if "-o" in words else run.stdout


def test_the_clusterers_example(books):
    (example,) = blocks("toml", ROOT / "plugins/clusterers/linkage/README.md")
    plan = barm.Plan.from_toml(barm.infer_plan(*books).to_toml().partition("[clusterer]")[0] + example)
    pairs = barm.link(*books, plan=plan).pairs
    assert plan.clusterer.plugin == "assignment"
    assert pairs["left_id"].n_unique() > 150


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    def is_dead(link):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        return not target.exists() or (anchor and anchor not in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text(encoding="utf-8"))
    assert list(filter(is_dead, links)) == []
