"""Progress bars, shown only on a terminal."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from .. import registry
from ..hookspecs import hookimpl

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


class Bars:
    """One bar per stage. A stage is finished when the next one starts."""

    def __init__(self, display: "Progress") -> None:
        self._display = display
        self._tasks: dict[str, TaskID] = {}
        self._current = ""
        self._lock = threading.Lock()

    @hookimpl
    def barm_progress(self, stage: str, done: int, total: int) -> None:
        with self._lock:
            if stage != self._current and self._current:
                self._display.update(self._tasks[self._current], total=1, completed=1)
            if stage not in self._tasks:
                self._tasks[stage] = self._display.add_task(stage, total=None)
            if total:
                self._display.update(self._tasks[stage], total=total, completed=done)
            self._current = stage


@contextmanager
def progress_bars(shown: bool = True) -> Iterator[None]:
    if not (shown and sys.stderr.isatty()):
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as display:
        registry.manager().register(bars := Bars(display))
        try:
            yield
        finally:
            registry.manager().unregister(bars)
