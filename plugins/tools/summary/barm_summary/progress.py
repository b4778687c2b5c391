"""Progress bars on a terminal, and a word anywhere on why a first run is slow."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_COMPILING = "Compiling"


class FirstRun:
    """Speaks once, and not before the input has been accepted, so that a refusal stays one line."""

    def __init__(self) -> None:
        self._accepted = self._said = False

    def update(self, stage: str, done: int, total: int) -> None:
        self._accepted |= stage not in ("Reading", "Preparing the columns", _COMPILING)
        if stage == _COMPILING and self._accepted and not self._said:
            self._said = True
            print("Compiling for this machine, which takes some seconds and is kept for later runs.", file=sys.stderr)


class Bars:
    """One bar per stage. A stage is finished when the next one starts."""

    def __init__(self, display: "Progress") -> None:
        self._display = display
        self._tasks: dict[str, TaskID] = {}
        self._current = ""
        self._lock = threading.Lock()

    def update(self, stage: str, done: int, total: int) -> None:
        if stage == _COMPILING:
            return
        with self._lock:
            if stage != self._current and self._current:
                self._display.update(self._tasks[self._current], total=1, completed=1)
            if stage not in self._tasks:
                self._tasks[stage] = self._display.add_task(stage, total=None)
            if total:
                self._display.update(self._tasks[stage], total=total, completed=done)
            self._current = stage


watchers: list[FirstRun | Bars] = []


@contextmanager
def shown() -> Iterator[None]:
    with ExitStack() as stack:
        stack.callback(watchers.clear)
        watchers.append(FirstRun())
        if sys.stderr.isatty():
            watchers.append(Bars(stack.enter_context(_display())))
        yield


def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True)
