"""Data sets: tables with their truth, as the user passes them or as a folder holds them."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from attrs import frozen

from barm_core import BarmError, Input

_LAYOUT = "left.csv and right.csv, or records.csv, beside matches.csv, clusters.csv or labels.csv"


@frozen
class Benchmark:
    """One table to deduplicate or two to link. The tables and the truth are paths or frames."""

    name: str
    tables: tuple[Any, ...]
    truth: Any
    credit: str = ""

    @classmethod
    def in_folder(cls, folder: Path) -> Self | None:
        def files(*stems: str) -> list[Path]:
            found = [sorted(folder.glob(f"{stem}.*")) for stem in stems]
            return [paths[0] for paths in found if paths]

        tables = files("left", "right") if len(files("left", "right")) == 2 else files("records")
        truths = files("matches", "clusters", "labels")
        return cls(folder.resolve().name, tuple(tables), truths[0]) if tables and truths else None

    @property
    def paths(self) -> list[str]:
        return [os.fspath(part) for part in (*self.tables, self.truth) if _is_path(part)]

    def hashes(self, names: Sequence[str]) -> dict[str, str]:
        """The SHA-256 of each table, under these names, and of the truth. A frame's is that of its rows as JSON."""
        truth = Path(self.truth).name if _is_path(self.truth) else "truth"
        named = zip([*names, f"truth {truth}" if truth in names else truth], [*self.tables, self.truth], strict=True)
        return {name: _hash(part) for name, part in named}


def gather(given: Sequence[Any], truth: Any) -> list[Benchmark]:
    """Tables with a truth are one set. Without it, each is a set, a set's folder or a folder of those."""
    if truth is not None:
        if not given or any(map(_is_folder, given)):
            raise BarmError("--truth goes with table files; a folder brings its own truth")
        names = [Path(table).stem for table in given if _is_path(table)]
        return [Benchmark(" and ".join(names) or "your data", tuple(given), truth)]
    if not given:
        raise BarmError("there is nothing to compare on; give tables with --truth, a folder of sets, or --set NAME")
    return [found for each in given for found in _sets(each)]


def _sets(given: Any) -> list[Benchmark]:
    if isinstance(given, Benchmark):
        return [given]
    if _is_path(given) and not Path(given).exists():
        raise BarmError(f"there is no file or folder {given}; check the path")
    if not _is_folder(given):
        raise BarmError("comparing needs to know some answers; give the true matches or some labels with --truth")
    own, folders = Benchmark.in_folder(Path(given)), sorted(filter(Path.is_dir, Path(given).iterdir()))
    if found := [own] if own else list(filter(None, map(Benchmark.in_folder, folders))):
        return found
    raise BarmError(f"{given} holds no data set; a set is a folder with {_LAYOUT}")


def _is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _is_folder(given: Any) -> bool:
    return _is_path(given) and Path(given).is_dir()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash(data: Any) -> str:
    if _is_path(data) and Path(data).is_file():
        return sha256(Path(data))
    return hashlib.sha256(Input.read(data, "the table").frame.write_ndjson().encode()).hexdigest()
