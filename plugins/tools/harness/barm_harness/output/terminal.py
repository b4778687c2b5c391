"""Tables in the terminal. The user's text is never read as markup or as a control code."""

import io
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ..rows import Row, Section
from . import cells

if TYPE_CHECKING:
    from ..report import Findings, Report

_SHOWN = 3  # of each column's value matchers, when there are many
_MANY = 8
_WIDE = 200  # where there is no terminal to fit
_COLOURS = {
    "best": "bold green",
    "better": "green",
    "holds": "green",
    "worse": "dim",
    "failed": "red",
    "reversed": "red",
}


def show(report: "Report") -> None:
    _print(report, Console(width=None if sys.stdout.isatty() else _WIDE))


def as_text(report: "Report") -> str:
    _print(report, Console(file=(text := io.StringIO()), width=_WIDE, force_jupyter=False, color_system=None))
    return text.getvalue()


def _print(report: "Report", console: Console) -> None:
    for found in report.findings:
        for part in _parts(found):
            console.print(part)
    versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    console.print(_text(f"{cells.INTERVALS}\nSeed {report.seed}. {versions}.", "dim"))


def _parts(found: "Findings") -> Iterator[RenderableType]:
    yield _text(found.name, "bold underline")
    yield _text(f"{found.description} {found.credit}".strip())
    yield _text("SHA-256: " + ", ".join(f"{name} {digest[:12]}" for name, digest in found.hashes.items()), "dim")
    for section in found.sections.values():
        yield _text(f"\n{section.title}", "bold")
        yield _text(section.method, "dim")
        yield from _section(section)
    if found.checks:
        table = _table("Claim", "Comparison", "Difference", "Outcome")
        for check in found.checks:
            outcome = _text(check.outcome, _COLOURS.get(check.outcome, ""))
            table.add_row(check.claim, _text(check.comparison), _text(cells.gap(check.difference)), outcome)
        yield from (_text("\nThe paper's claims", "bold"), table)
    yield _text(f"\n{found.conclusion}\n" if found.conclusion else "", "bold")


def _section(section: Section) -> Iterator[RenderableType]:
    if not section.rows:
        yield _text("None is installed.")
        return
    name, setting, group = section.labels
    by_column = not setting
    table = _table(*([group, name] if by_column else [name, setting]))
    for title in cells.titles(section):
        table.add_column(title, justify="right", no_wrap=True)
    table.add_column(f"Difference in {section.score}")
    shown = _shortlist(section) if by_column else section.rows
    for row in shown:
        labels = [row.group, row.name] if by_column else [row.name, row.setting]
        verdict = _text(f"{row.verdict} {cells.gap(row.difference)}".strip(), _COLOURS.get(row.verdict, ""))
        table.add_row(*map(_text, [*labels, *cells.figures(section, row)]), verdict)
    yield table
    if len(shown) < len(section.rows):
        others = sorted({row.name for row in section.rows} - {row.name for row in shown})
        also = f" Also compared: {', '.join(others)}." if others else ""
        yield _text(f"These are each column's best; -o writes all {len(section.rows):,} rows.{also}", "dim")
    for name, note in dict.fromkeys((row.name, row.note) for row in section.rows if row.verdict == "failed"):
        yield _text(f"Failed, {name}: {note}", "red")


def _shortlist(section: Section) -> list[Row]:
    return [
        row
        for rows in section.groups.values()
        for place, row in enumerate(rows)
        if place < _SHOWN or len(rows) <= _MANY or row.verdict == "failed"
    ]


def _table(*titles: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for title in titles:
        table.add_column(title, overflow="fold")
    return table


def _text(text: str, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text), style)
