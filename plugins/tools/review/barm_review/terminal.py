"""An explanation in plain words. The user's text is never read as markup or as a control code."""

import io
from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from barm_questions import printable

from . import wording
from .explaining import Explanation, Link
from .waterfall import by_column, lines
from .wording import chance, likelihood


def show(explanation: Explanation, console: Console, details: bool = False) -> None:
    for block in [*_in_words(explanation), *(_details(explanation) if details else ())]:
        console.print(block)


def as_text(explanation: Explanation, details: bool = False) -> str:
    show(
        explanation,
        Console(file=(text := io.StringIO()), width=100, force_terminal=False, force_jupyter=False),
        details,
    )
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _in_words(explanation: Explanation) -> Iterator[RenderableType]:
    left, right = explanation.left, explanation.right
    verdict, colour = ("match", "green") if explanation.matched else ("do not match", "red")
    yield _text(f"{left.name} and {right.name} {verdict}.", f"bold {colour}")
    yield _text(explanation.reason)
    for record, preferred in explanation.preferred:
        yield _text(f"{record.name} was matched to", "bold")
        yield _links([preferred], [""])
    table = Table(box=box.SIMPLE, pad_edge=False, collapse_padding=True, padding=(0, 1, 0, 0))
    table.add_column(max_width=20, overflow="fold")
    for record in (left, right):
        source = [_text(record.source)] * (record.name != record.id)
        table.add_column(Text("\n").join([*source, _text(record.id)]), overflow="fold")
    table.add_column("speaks", no_wrap=True)
    for *cells, say in by_column(explanation.evidence, left.cells, right.cells):
        colour = "green" if say.endswith("for") else "red" if say.endswith("against") else "dim"
        table.add_row(*map(_text, cells), Text(say, colour))
    yield table
    if explanation.path:
        yield _text(f"The records that lead from {left.name} to {right.name}, with each step's score", "bold")
        yield _links(explanation.path, ["labelled a match" * step.labelled for step in explanation.path])
        yield ""
    yield _text(likelihood(explanation.score))


def _details(explanation: Explanation) -> Iterator[RenderableType]:
    left, right = explanation.left, explanation.right
    yield _text(explanation.blocking)
    yield _evidence(explanation)
    for record, rivals in zip((left, right), explanation.rivals, strict=True):
        if rivals:
            yield _text(f"Other candidates for {record.name}", "bold")
            yield _links(rivals, ["matched" if rival.matched else "not matched" for rival in rivals])
        else:
            yield _text(f"{record.name} has no other candidate.")


def _evidence(explanation: Explanation) -> Table:
    evidence = explanation.evidence
    table = Table(box=box.SIMPLE, pad_edge=False, collapse_padding=True, padding=(0, 1, 0, 0))
    table.add_column(max_width=20, overflow="fold")
    table.add_column("log odds", justify="right", no_wrap=True)
    table.add_column("from", overflow="fold")
    table.add_row("Start", _signed(evidence.start), "", style="dim")
    for line in lines(evidence, explanation.left.cells, explanation.right.cells):
        table.add_row(_text(line.term.name), _signed(line.term.weight), _text(line.measures))
    table.add_row("Total", _signed(evidence.log_odds), f"score {chance(evidence.score)}", style="bold")
    return table


def _links(links: Sequence[Link], notes: Sequence[str]) -> Table:
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for link, note in zip(links, notes, strict=True):
        record = Text.assemble(
            _text(link.record.name), "  ", _text(link.record.brief * (link.record.brief != link.record.name), "dim")
        )
        table.add_row(chance(link.score), note, record)
    return table


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _signed(weight: float) -> str:
    """With a hyphen, which every code page has."""
    return wording.signed(weight).replace("−", "-")
