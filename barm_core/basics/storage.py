"""Files written whole or not at all, and the versioned archive that models and matrices are stored in."""

import io
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from .errors import BarmError, without_passwords

Location = str | os.PathLike[str]
ARCHIVE_VERSION = 1


def file_path(location: Location) -> Path:
    """Where only a file will do. The system's own error for a URL would quote its password."""
    if "://" in (text := os.fspath(location)):
        raise BarmError(f"{text} is a URL, and this needs a file; name one")
    if without_passwords(text) != text:
        raise BarmError(f"{text} is neither a file nor a URL; write a URL as text, with :// after its scheme")
    return Path(location)


@contextmanager
def whole_file(path: Location) -> Iterator[Path]:
    """Yield a draft to write to. It takes the final name only once it is complete."""
    if file_path(path).exists() and not Path(path).is_file():  # a pipe or device must not be replaced
        yield Path(path)
        return
    final = Path(path).resolve()
    draft = final.with_name(f".barm-{secrets.token_hex(4)}.part")
    try:
        draft.touch(mode=final.stat().st_mode & 0o777 if final.exists() else 0o666, exist_ok=False)
        yield draft
        draft.replace(final)
    except OSError as error:
        remedy = "choose another place" if isinstance(error, PermissionError) else "check the folder and its free space"
        raise BarmError(f"cannot write {path}: {error.strerror or error}; {remedy}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def save_archive(path: Location, holds: str, content: dict[str, Any]) -> None:
    """Store JSON data, with numpy arrays anywhere in it, as a zip file that loads without running code."""
    arrays: dict[str, Any] = {}

    def set_aside(value: np.ndarray | np.generic) -> object:
        if isinstance(value, np.generic):
            return value.item()
        arrays[name := f"array{len(arrays)}"] = value
        return {"$array": name}

    text = json.dumps({"holds": holds, "version": ARCHIVE_VERSION, **content}, default=set_aside)
    np.savez_compressed(
        packed := io.BytesIO(), allow_pickle=False, json=np.frombuffer(text.encode(), np.uint8), **arrays
    )
    with whole_file(path) as draft:
        draft.write_bytes(packed.getbuffer())


def load_archive(path: Location, holds: str) -> dict[str, Any]:
    with file_path(path).open("rb") as file:
        try:
            arrays = np.lib.npyio.NpzFile(file, allow_pickle=False)
            if arrays.zip is None or arrays.zip.testzip():  # numpy can stop short of a part's checksum
                raise ValueError("a checksum does not fit")
            content: dict[str, Any] = json.loads(
                arrays["json"].tobytes(), object_hook=lambda item: arrays[item["$array"]] if "$array" in item else item
            )
            found, version = content["holds"], int(content["version"])
        except MemoryError:
            raise
        except Exception as error:  # zipfile raises a dozen kinds, by which byte is wrong
            raise BarmError(f"{path} is damaged or is not a BARM {holds}; copy or save it again") from error
    if found != holds:
        raise BarmError(f"{path} holds a {found}; name a {holds} instead")
    if version > ARCHIVE_VERSION:
        raise BarmError(f"{path} was saved by a newer BARM (format {version}); upgrade to open it")
    return content
