"""Where a result may be written."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from ..basics.errors import BarmError
from ..basics.storage import Location, cannot_write, file_path, private_inputs
from ..plugins import registry
from ..plugins.capabilities import FileBackedSource, OutputCheckingSource
from .sources import load_source, plugin_for, table_name


def check_outputs(
    outputs: Iterable[Location | None], inputs: Iterable[Location | None], resuming: bool = False
) -> None:
    """Refuse, before any work, an output that has nowhere to go, or would replace what a run cannot make again.

    That is an input, another output or, unless the command is `resuming` from it, a person's work.
    From now on, `whole_file` keeps these outputs as private as these inputs.
    """

    def files_behind(location: str) -> list[Path]:
        if "://" not in location:
            return [file_path(location)]
        return [source.file(location)] if isinstance(source := load_source(location, {}), FileBackedSource) else []

    def may_be_one(url: str, other: str) -> bool:
        """Two tables in one place are surely two only if both are named, and differently."""
        places = [[path.resolve() for path in files_behind(each)] or each.partition("?")[0] for each in (url, other)]
        names = {table_name(load_source(each, {}), each).lower() for each in (url, other)}
        return places[0] == places[1] and (len(names) == 1 or "?" not in url or "?" not in other)

    read = [os.fspath(location) for location in inputs if location]
    taken = [path for location in read for path in files_behind(location)]
    private = [found for path in taken if path.is_file() and not (found := path.stat()).st_mode & stat.S_IROTH]
    written = [os.fspath(location) for location in outputs if location]
    for place, output in enumerate(written):
        if "://" not in output:
            _check_file(file_path(output), taken)
        elif any("://" in other and may_be_one(output, other) for other in written[:place]):
            raise BarmError(f"one output would replace another in {output}; give each its own name")
        replacing = not resuming and os.path.isfile(output) and plugin_for(output) in registry.installed("source")
        if ("://" in output or replacing) and isinstance(source := load_source(output, {}), OutputCheckingSource):
            source.check_output(output, read)
        for path in files_behind(output):
            taken.append(path)
            private_inputs.setdefault(path.resolve(), []).extend(private)


def _check_file(path: Path, taken: Iterable[Path]) -> None:
    for other in taken:
        if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
            raise BarmError(f"writing {path} would replace a file that this run needs; choose another name")
    if path.is_dir() or not path.parent.is_dir():
        raise BarmError(f"cannot write {path}; name a file in a folder that exists")
    try:
        if path.is_file():  # on Windows, a file that is open in Excel cannot be replaced
            path.open("r+b").close()
    except OSError as error:
        raise cannot_write(path, error) from error
