"""Questions in the terminal, one key to an answer. The user's text is never read as markup or as a control code."""

import contextlib
import re
import sys
from collections.abc import Iterator

import click
from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from barm_core import BarmError

from .display import printable, shortened
from .loop import LabellingLoop, Pair
from .session import Session

_VERDICTS = {"y": "match", "n": "non-match", "u": "uncertain"}
_KEYS = _VERDICTS | {"l": "discard left", "r": "discard right", "b": "back", "g": "guidelines", "q": "quit"}
_LONGEST = 400  # characters shown of a value
_CONTRADICTIONS = 5  # shown
_WORD = re.compile(r"\w+")


def ask(loop: LabellingLoop, introduction: str) -> None:
    """Until the labeller quits. Even when nothing is left to ask, the last answer can still be taken back."""
    console, session = Console(highlight=False), loop.session
    console.print(_text(introduction))
    with contextlib.suppress(KeyboardInterrupt, EOFError), console.screen() as screen:
        pair, guided, notice = loop.question(), not session.answers.given.height, introduction
        while pair or session.history:
            shown = Group(*_screen(loop, pair, guided, notice))
            if console.is_terminal:
                screen.update(_fitted(console, shown))
            else:
                console.print(shown)
            while (key := _key()) not in (_KEYS if pair else ("b", "q")):
                pass
            if key == "q":
                break
            guided = key == "g" and not guided
            if key != "g":
                try:
                    notice = _act(loop, pair, key)
                except BarmError as error:
                    notice = f"Not saved: {error}."
                pair = loop.question()


def take_leave(loop: LabellingLoop) -> None:
    console, session = Console(highlight=False), loop.session
    for line in _contradictions(session):
        console.print(line)
    console.print(_text(_tally(loop)))
    if session.history:
        console.print(_text(f"Saved in {session.path}. Pass it as --labels, or run this command again to go on."))


def _key() -> str:
    if key := click.getchar() if sys.stdin.isatty() else sys.stdin.read(1):
        return key.lower()
    raise EOFError


def _act(loop: LabellingLoop, pair: Pair | None, key: str) -> str:
    if key == "b" or not pair:
        return "Taken back." if loop.undo() else "There is no answer of this session to take back."
    ids = loop.session.dataset.ids
    if key in _VERDICTS:
        loop.answer(pair, _VERDICTS[key])
        return f"Saved as {_VERDICTS[key]}: {ids[pair[0]]} / {ids[pair[1]]}"
    loop.discard(row := pair[key == "r"])
    return f"Discarded: {ids[row]}"


def _screen(loop: LabellingLoop, pair: Pair | None, guided: bool, notice: str) -> Iterator[RenderableType]:
    """The keys come before the records, so that a short window cuts off only the end of those."""
    session = loop.session
    yield _text(_tally(loop), "dim")
    yield _text(notice, "dim")
    if advice := loop.advice:
        yield _text(f"{loop.changes or ''} {advice.text}", "green" if advice.enough else "dim")
    if contradictions := session.answers.contradictions.height:
        yield _text(f"Contradictions: {contradictions:,}. They are listed when you quit.", "yellow")
    keys = [Text.assemble((key, "bold cyan"), f" {meaning}") for key, meaning in _KEYS.items() if pair or key in "bq"]
    yield Text("  ").join(keys)
    if not pair:
        yield Text("\nNothing is left to ask.", "bold green")
        return
    if guided:
        rules = Table.grid(padding=(0, 2))
        for verdict, rule in loop.rules.items():
            rules.add_row(_text(verdict, "bold"), _text(rule))
        yield from (Text(f"\nThe {session.guidelines} guidelines", "bold underline"), rules)
    yield _side_by_side(session, pair)


def _fitted(console: Console, shown: RenderableType) -> RenderableType:
    lines = console.render_lines(shown, pad=False)
    if len(lines) <= console.height:
        return shown
    kept = [Text.assemble(*((part.text, part.style or "") for part in line)) for line in lines[: console.height - 1]]
    return Group(*kept, Text(f"… {len(lines) - len(kept)} more lines: enlarge the window, then press g", "yellow"))


def _side_by_side(session: Session, pair: Pair) -> Table:
    dataset = session.dataset
    left, right = map(dataset.describe, pair)
    table = Table(box=box.SIMPLE_HEAD, expand=True, pad_edge=False)
    table.add_column(style="dim", max_width=20, overflow="fold")
    for side, row in zip(["left", "right"], pair, strict=True):
        source = f": {dataset.sources[dataset.table.source[row]]}" if len(dataset.sources) > 1 else ""
        table.add_column(_text(side + source), ratio=1, overflow="fold")
    if dataset.corpus is None:
        table.add_row("id", *(_text(dataset.ids[row]) for row in pair))
    for heading in left | right:
        one, other = left.get(heading, ""), right.get(heading, "")
        if one or other:
            compared = dataset.is_compared(heading)
            table.add_row(_text(heading), _cell(one, other * compared), _cell(other, one * compared))
    return table


def _cell(value: str, other: str) -> Text:
    """Words that the other value lacks stand out, as does a name in its passage."""
    text = _text(shortened(value, _LONGEST))
    shared = set(_WORD.findall(other.casefold()))
    for word in _WORD.finditer(text.plain if other else ""):
        text.stylize("bold" if word[0].casefold() in shared else "bold yellow", *word.span())
    text.highlight_regex("⟦.*?⟧", "bold cyan")
    return text


def _tally(loop: LabellingLoop) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in loop.tally.items())


def _contradictions(session: Session) -> Iterator[Text]:
    answers, ids = session.answers, session.dataset.ids
    for low, high, _ in answers.contradictions.head(_CONTRADICTIONS).iter_rows():
        chain = " = ".join(repr(ids[row]) for row in answers.chain(low, high))
        yield _text(f"Contradiction: {chain}, but {ids[low]!r} ≠ {ids[high]!r}.", "yellow")
    if count := answers.contradictions.height:
        yield _text(f"Contradictions: {count:,}. To mend one, change one of its labels in {session.path}.", "yellow")


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text.strip()), style)
