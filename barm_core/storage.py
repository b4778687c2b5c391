"""Files written whole or not at all, and the versioned archive that models and matrices are stored in."""

import json
import os
import secrets
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .errors import BarmError

Location = str | os.PathLike[str]
ARCHIVE_VERSION = 1


@contextmanager
def whole_file(path: Location) -> Iterator[Path]:
    """Yield a draft to write to. It takes the final name only once it is complete."""
    if Path(path).exists() and not Path(path).is_file():  # a pipe or device must not be replaced
        yield Path(path)
        return
    final = Path(path).resolve()
    draft = final.with_name(f".barm-{secrets.token_hex(4)}.part")
    try:
        draft.touch(mode=final.stat().st_mode & 0o777 if final.exists() else 0o666, exist_ok=False)
        yield draft
        draft.replace(final)
    except OSError as error:
        raise BarmError(f"cannot write {path}: {error.strerror or error}; choose another place") from error
    finally:
        draft.unlink(missing_ok=True)


def check_outputs(outputs: Iterable[Location | None], inputs: Iterable[Location | None]) -> None:
    """Refuse, before any work, an output that would replace an input or another output, or has nowhere to go."""
    taken = [Path(path) for path in inputs if path]
    for path in (Path(path) for path in outputs if path and "://" not in os.fspath(path)):
        for other in taken:
            if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
                raise BarmError(f"writing {path} would replace a file that this run needs; choose another name")
        if path.is_dir() or not path.parent.is_dir():
            raise BarmError(f"cannot write {path}; name a file in a folder that exists")
        taken.append(path)


def save_archive(path: Location, holds: str, content: dict[str, Any]) -> None:
    """Store JSON data, with numpy arrays anywhere in it, as a zip file that loads without running code."""
    arrays: dict[str, Any] = {}

    def set_aside(value: np.ndarray | np.generic) -> object:
        if isinstance(value, np.generic):
            return value.item()
        arrays[name := f"array{len(arrays)}"] = value
        return {"$array": name}

    text = json.dumps({"holds": holds, "version": ARCHIVE_VERSION, **content}, default=set_aside)
    with whole_file(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, json=np.frombuffer(text.encode(), np.uint8), **arrays)


def load_archive(path: Location, holds: str) -> dict[str, Any]:
    with open(path, "rb") as file:
        try:
            arrays = np.lib.npyio.NpzFile(file, allow_pickle=False)
            content: dict[str, Any] = json.loads(
                arrays["json"].tobytes(), object_hook=lambda item: arrays[item["$array"]] if "$array" in item else item
            )
            found, version = content["holds"], int(content["version"])
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
            raise BarmError(f"{path} is damaged or is not a BARM {holds}; save it again") from error
    if found != holds:
        raise BarmError(f"{path} holds a {found}; name a {holds} instead")
    if version > ARCHIVE_VERSION:
        raise BarmError(f"{path} was saved by a newer BARM (format {version}); upgrade to open it")
    return content
