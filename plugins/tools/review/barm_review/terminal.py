"""An explanation in plain words. The user's text is never read as markup or as a control code."""

import io
from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from barm_questions import printable

from .explaining import Explanation, Link
from .waterfall import lines, unweighed
from .wording import chance, signed, strength


def show(explanation: Explanation, console: Console) -> None:
    for block in _blocks(explanation):
        console.print(block)


def as_text(explanation: Explanation) -> str:
    show(explanation, Console(file=(text := io.StringIO()), width=100, force_terminal=False, force_jupyter=False))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _blocks(explanation: Explanation) -> Iterator[RenderableType]:
    left, right = explanation.left, explanation.right
    verdict, colour = ("match", "green") if explanation.matched else ("do not match", "red")
    yield _text(f"{left.name} and {right.name} {verdict}.", f"bold {colour}")
    yield _text(explanation.reason)
    yield _text(explanation.blocking)
    yield _evidence(explanation)
    if explanation.path:
        yield _text(f"The path from {left.name}, with each step's score", "bold")
        yield _links(explanation.path, ["labelled a match" * step.labelled for step in explanation.path])
        yield ""
    for record, rivals in zip((left, right), explanation.rivals, strict=True):
        if rivals:
            yield _text(f"Other candidates for {record.name}", "bold")
            yield _links(rivals, ["matched" if rival.matched else "not matched" for rival in rivals])
        else:
            yield _text(f"{record.name} has no other candidate.")


def _evidence(explanation: Explanation) -> Table:
    evidence, cells = explanation.evidence, (explanation.left.cells, explanation.right.cells)
    table = Table(box=box.SIMPLE, pad_edge=False, collapse_padding=True, padding=(0, 1, 0, 0))
    table.add_column(max_width=20, overflow="fold")
    for record in (explanation.left, explanation.right):
        source = [_text(record.source)] * (record.name != record.id)
        table.add_column(Text("\n").join([*source, _text(record.id)]), overflow="fold")
    table.add_column("log\nodds", justify="right", no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_row("Start", "", "", signed(evidence.start), "", style="dim")
    for line in lines(evidence, *cells):
        weight = round(line.term.weight, 1)
        colour = "green" if weight > 0 else "red" if weight < 0 else "dim"
        judged = Text(signed(weight), colour), Text(strength(weight), colour)
        table.add_row(*map(_text, (line.term.name, line.left, line.right)), *judged)
    table.add_row("Total", "", "", signed(evidence.log_odds), f"score {chance(evidence.score)}", style="bold")
    for *row, note in unweighed(evidence, *cells):
        table.add_row(*map(_text, row), "", note, style="dim")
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
