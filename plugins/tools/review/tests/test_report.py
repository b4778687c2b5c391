import re
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
from attrs import evolve
from click.testing import CliRunner
from playwright.sync_api import expect

import barm_core as barm
from barm_core.cli import main
from barm_review import pages

EXAMPLES = Path(__file__).parents[4] / "docs" / "examples"
BOOKS = EXAMPLES / "shop.csv", EXAMPLES / "library.csv"
NEWS = EXAMPLES / "news" / "documents.jsonl", "--spans", EXAMPLES / "news" / "spans.csv"
MARKUP = "<script>document.title='x'</script><img src=x>$\\frac{$"


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture
def show(page, tmp_path):
    """Puts a result's report in the browser, with every pair open."""

    def show(result):
        result.report(tmp_path / "report.html")
        page.set_content((tmp_path / "report.html").read_text(encoding="utf-8").replace("<details", "<details open"))
        return page

    return show


def test_the_figures_are_those_of_the_result(show):
    result = barm.link(*BOOKS)
    page, sizes = show(result), result.entities["cluster"].unique_counts()
    figures = [415, len(result.pairs), len(sizes), result.pairs["review"].count(), len(result.blocking)]
    expect(page.locator("#run")).to_contain_text(f"Doubtful: {figures[3]} match")
    assert page.locator(".tile b").all_inner_texts() == [f"{figure:,}" for figure in figures]
    assert page.locator("#columns .column").nth(1).inner_text().split()[:4] == ["Title", "=", "book_title", "title"]
    assert f"cut-off {result.plan.threshold:g}" in page.locator(".chart").first.text_content()
    assert str((sizes == 2).sum()) in page.locator(".chart").last.text_content().split()

    def listed(section):
        names = [name.partition(":")[2] for name in page.locator(f"{section} .head .value").all_inner_texts()]
        return set(zip(names[::2], names[1::2], strict=True))

    matches = result.pairs.sort("score").select("left_id", "right_id").rows()
    assert matches[0] in listed("#doubtful") <= set(matches)
    assert listed("#near") | listed("#apart")
    assert (listed("#near") | listed("#apart")).isdisjoint(matches)

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_placeholders_are_counted(show):
    names = ["Orla Venn", "Ivo Lund", "Mara Quill", "Tom Reed", "Ada Frost"]
    born = ["1984-03-17", "N/A", "N/A", "1900-01-01", None]
    row = show(barm.dedupe({"name": names, "born": born})).locator("#columns .column", has_text="born")
    assert " ".join(row.inner_text().split()) == "born birth date 20% 1 N/A × 2 1900-01-01 × 1"


def test_record_text_stays_text(show):
    table = {"id": [MARKUP, "b", "c"], MARKUP: [f"{MARKUP} red kite{end}" for end in ("", "s", " x")]}
    job = barm.Job.of(table, id="id", labels={"left_id": [MARKUP], "right_id": ["b"], "label": [1]})
    result = evolve(job, inputs=(evolve(job.inputs[0], name=MARKUP),)).run()
    page = show(result)
    assert page.locator("h1").inner_text() == MARKUP
    expect(page.locator("main")).to_contain_text("The run was given 1 label")
    assert page.locator("script, img").count() == 0
    page.set_content(result._repr_html_() + result.explain(MARKUP, "b")._repr_html_())
    assert f"{MARKUP} red kites" in page.locator(".explanation .sides").inner_text()
    assert page.locator("script, img").count() == 0


def test_a_notebook_keeps_its_own_styles(page):
    around = '<h3>t</h3><p class="soft tag card"><mark>m</mark></p><svg><text>s</text></svg>'
    styles = """[document.body, ...document.querySelectorAll('#host *')].map(element => {
        const style = getComputedStyle(element)
        return ['color', 'background', 'font', 'margin', 'padding', 'boxSizing', 'display'].map(name => style[name])
    })"""
    page.set_content(f'<div id="host">{around}</div>')
    before = page.evaluate(styles)
    page.set_content(f'<div id="host">{around}</div>{barm.link(*BOOKS)._repr_html_()}')
    assert page.locator(".tile").count() == 5
    assert page.evaluate(styles) == before
    selectors = re.findall(r"^\s*([^@\s/}][^{]*)\{", pages.STYLE, re.MULTILINE)
    assert [selector for selector in selectors if not selector.startswith(".barm")] == []


@pytest.mark.parametrize("names", [[], ["Orla Venn"], ["Orla Venn"] * 2, ["李明", "أحمد"]])
@pytest.mark.parametrize("job", [barm.dedupe, lambda table: barm.link(table, table)])
def test_tiny_and_empty_results(tmp_path, job, names):
    result = job(pl.DataFrame({"name": names}, {"name": pl.String}))
    result.report(tmp_path / "report.html")
    count = f"<b>{len(result.entities)}</b>"
    assert count in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert count in result._repr_html_()


def test_the_command_and_the_option_write_the_same_file(cli):
    assert cli("report", *BOOKS, "--threshold", 0.8, "-o", "alone.html").exit_code == 0
    assert cli("link", *BOOKS, "--threshold", 0.8, "-o", "out.csv", "--report", "beside.html").exit_code == 0
    assert Path("alone.html").read_bytes() == Path("beside.html").read_bytes()
    assert "Linked at a cut-off of 0.8." in Path("alone.html").read_text(encoding="utf-8")


def test_names_in_text(cli):
    assert cli("report", *NEWS, "-o", "alone.html").exit_code == 0
    assert cli("mentions", *NEWS, "-o", "out.csv", "--report", "beside.html").exit_code == 0
    assert Path("alone.html").read_bytes() == Path("beside.html").read_bytes()
    assert "<span>spellings</span>" in Path("alone.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("line", ["report in.csv -o in.csv", "dedupe in.csv -o out.csv --report in.csv"])
def test_a_report_never_replaces_an_input(cli, line):
    Path("in.csv").write_text("name\nOrla Venn\n")
    assert "would replace" in cli(*line.split()).stderr
    assert Path("in.csv").read_text() == "name\nOrla Venn\n"


@pytest.mark.parametrize("url", ["mock://me:hunter2@shop", "mock://shop/people?password=hunter2"])
def test_a_password_stays_out(tmp_path, monkeypatch, url):
    table = pl.DataFrame({"name": ["Orla Venn", "Orla Ven", "Ivo Lund"]})
    for module in "inputs", "outputs":
        monkeypatch.setattr(f"barm_core.io.{module}.load_source", lambda *_: SimpleNamespace(read=lambda _: table))
    result = barm.link(url, table)
    result.report(tmp_path / "report.html")
    shown = (tmp_path / "report.html").read_text(encoding="utf-8") + result.merged().write_csv()
    assert "Orla Venn" in shown
    assert "hunter2" not in shown + repr(result.explain(1, 1))
