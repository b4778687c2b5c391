"""Files written whole or not at all, and the versioned archive that models and matrices are stored in."""

import io
import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from operator import and_
from pathlib import Path
from typing import Any

import numpy as np

from .errors import BarmError, without_passwords

Location = str | os.PathLike[str]
ARCHIVE_VERSION = 2  # from which a model may hold a correction

private_inputs: dict[Path, list[os.stat_result]] = {}  # for each output, its inputs that not everyone may read


def file_path(location: Location) -> Path:
    """Where only a file will do. The system's own error for a URL would quote its password."""
    if "://" in (text := os.fspath(location)):
        raise BarmError(f"{text} is a URL, and this needs a file; name one")
    if without_passwords(text) != text or (re.match(r"\w{2,}:.+@", text) and not os.path.exists(text)):
        raise BarmError(  # it is not quoted, since nothing says where its password ends
            "a connection string is neither a file nor a URL; write a URL as text, such as postgresql://USER@HOST/NAME"
        )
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
        _create(draft, final)
        yield draft
        draft.replace(final)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def cannot_write(path: Location, error: OSError) -> BarmError:
    locked = "close it in any program that has it open, or choose another place"
    remedy = locked if isinstance(error, PermissionError) else "check the folder and its free space"
    return BarmError(f"cannot write {path}: {error.strerror or error}; {remedy}")


def _create(draft: Path, final: Path) -> None:
    """With the group and mode of the file that it replaces, or else of its private inputs, if there are any."""
    private = private_inputs.get(final, [])
    models = [final.stat()] if final.exists() else private
    draft.touch(mode=0o600 if models else 0o666, exist_ok=False)
    if models and os.name == "posix":
        mode = reduce(and_, (model.st_mode for model in models), 0o660 if private else 0o777)
        with suppress(OSError):  # only a group of one's own can be given, and some file systems have no modes
            os.chown(draft, -1, models[0].st_gid)
        if any(model.st_gid != draft.stat().st_gid for model in models):
            mode &= 0o707 | mode << 3  # another group gets no more than everyone
        with suppress(OSError):
            draft.chmod(mode | 0o600)


def save_archive(path: Location, holds: str, content: dict[str, Any]) -> None:
    """Store JSON data, with numpy arrays anywhere in it, as a zip file that loads without running code."""
    arrays: dict[str, Any] = {}

    def set_aside(value: np.ndarray | np.generic) -> object:
        if isinstance(value, np.generic):
            return value.item()
        arrays[name := f"array{len(arrays)}"] = value
        return {"$array": name}

    text = json.dumps({"holds": holds, "version": ARCHIVE_VERSION, **content}, default=set_aside)
    if any(array.dtype.hasobject for array in arrays.values()):
        raise ValueError("an array of Python objects cannot be stored without pickling")
    np.savez_compressed(packed := io.BytesIO(), json=np.frombuffer(text.encode(), np.uint8), **arrays)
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
