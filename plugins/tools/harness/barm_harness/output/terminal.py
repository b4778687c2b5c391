"""Tables in the terminal. The user's text is never read as markup or as a control code."""

import io
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import evolve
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
_NARROW = 130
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
        for part in _parts(found, narrow=console.width < _NARROW):
            console.print(part)
    versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    console.print(_text(f"{cells.INTERVALS}\nSeed {report.seed}. {versions}.", "dim"))


def _parts(found: "Findings", narrow: bool) -> Iterator[RenderableType]:
    yield _text(found.name, "bold underline")
    yield _text(f"{found.description} {found.credit}".strip())
    yield _text("SHA-256: " + ", ".join(f"{name} {digest[:12]}" for name, digest in found.hashes.items()), "dim")
    for section in found.sections.values():
        yield _text(f"\n{section.title}", "bold")
        yield _text(section.method, "dim")
        yield from _section(section, narrow)
    if found.checks:
        table = _table(narrow, "Claim", "Comparison", "Difference", "Outcome")
        for check in found.checks:
            outcome = _text(check.outcome, _COLOURS.get(check.outcome, ""))
            table.add_row(check.claim, _text(check.comparison), _text(cells.gap(check.difference)), outcome)
        yield from (_text("\nThe paper's claims", "bold"), table)
    yield _text(f"\n{found.conclusion}\n" if found.conclusion else "", "bold")


def _section(section: Section, narrow: bool) -> Iterator[RenderableType]:
    if not section.rows:
        yield _text("None is installed.")
        return
    section = evolve(section, headings=tuple(each for each in section.headings if not (narrow and each.minor)))
    name, setting, group = section.labels
    shown = section.rows if setting else _shortlist(section)
    table = _table(narrow, *([name] if setting and narrow else [name, setting] if setting else [group, name]))
    for title in cells.titles(section):
        table.add_column(title, justify="right", no_wrap=True)
    table.add_column(f"Difference in {section.score}", width=14 if narrow else None)
    for row in shown:
        labels = [row.label] if setting and narrow else [row.name, row.setting] if setting else [row.group, row.name]
        verdict = _text(f"{row.verdict} {cells.gap(row.difference)}".strip(), _COLOURS.get(row.verdict, ""))
        table.add_row(*map(_text, [*labels, *cells.figures(section, row)]), verdict)
    yield table
    if len(shown) < len(section.rows):
        others = sorted({row.name for row in section.rows} - {row.name for row in shown})
        also = f" Also compared: {', '.join(others)}." if others else ""
        yield _text(f"These are each column's best; -o writes all {len(section.rows):,} rows.{also}", "dim")
    for note, label in {row.note: row.label for row in reversed(section.rows) if row.verdict == "failed"}.items():
        yield _text(f"{label} failed: {note}", "red")


def _shortlist(section: Section) -> list[Row]:
    return [
        row
        for rows in section.groups.values()
        for place, row in enumerate(rows)
        if place < _SHOWN or len(rows) <= _MANY or row.verdict == "failed"
    ]


def _table(narrow: bool, *titles: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, int(not narrow), 0, 0))
    for title in titles:
        table.add_column(title, overflow="fold")
    return table


def _text(text: str, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text), style)
