"""Folders of Parquet files, read a slice at a time and written whole or not at all."""

import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Self
from urllib.parse import unquote

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import BarmError, installed

from .executor import Executor
from .partitioned_frame import drafted

_PART = "barm-{:05}.parquet"
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@frozen(eq=False)
class Folder:
    """One table. File `n` holds its rows from `bounds[n]` up to `bounds[n + 1]`."""

    name: str
    root: Path
    files: tuple[str, ...]  # within the root
    bounds: np.ndarray
    empty: pl.DataFrame

    @classmethod
    def survey(cls, executor: Executor, location: Path, name: str) -> Self:
        root = location if location.is_dir() else location.parent
        files = tuple(_parquet_files(location))

        def measure(file: str) -> tuple[int, pl.DataFrame]:
            with _scanning(root, file) as scan:
                return scan.select(pl.len()).collect().item(), scan.head(0).collect()

        heights, empties = zip(*executor.map(measure, files), strict=True)
        return cls(name, root, files, np.cumsum([0, *heights]), _common_columns(location, empties))

    def __len__(self) -> int:
        return int(self.bounds[-1])

    def read(self, rows: slice) -> pl.DataFrame:
        frames = [self.empty]
        for number in np.flatnonzero((self.bounds[1:] > rows.start) & (self.bounds[:-1] < rows.stop)):
            first = int(self.bounds[number])
            with _scanning(self.root, self.files[number]) as scan:
                frames.append(scan[max(rows.start - first, 0) : rows.stop - first].collect())
        return pl.concat(frames, how="diagonal_relaxed", rechunk=True)


def _parquet_files(location: Path) -> list[str]:
    """In the order of their names, with 2 before 10. As in Arrow, those that begin with . or _ are no data."""
    if location.is_file():
        return [location.name]
    paths = [path.relative_to(location) for path in location.rglob("*") if path.is_file()]
    files = [path.as_posix() for path in paths if not any(name.startswith((".", "_")) for name in path.parts)]
    if not files:
        raise BarmError(f"{location} holds no files; name a folder of Parquet files")
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), file), file))


@contextmanager
def _scanning(root: Path, file: str) -> Iterator[pl.LazyFrame]:
    """The file's columns, then one of text for each folder above it that is named `column=value`."""
    named = [map(unquote, folder.split("=", 1)) for folder in Path(file).parent.parts if "=" in folder]
    try:
        scan = pl.scan_parquet(root / file, glob=False, hive_partitioning=False)
        own = scan.collect_schema()
        yield scan.with_columns(
            pl.lit(None if value == _HIVE_NULL else value, pl.String).alias(column)
            for column, value in named
            if column not in own
        )
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise BarmError(
            f"{root / file} is damaged or is not a Parquet file, and a cluster reads no other kind; convert or move it"
        ) from error


def _common_columns(location: Path, empties: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Files may lack a column, or leave it empty and so without a type. A wider integer holds a narrower one."""
    types: dict[str, set[pl.DataType]] = {}
    for column in (column for empty in empties for column in empty if column.dtype != pl.Null):
        types.setdefault(column.name, set()).add(column.dtype)
    for name, found in types.items():
        if len(found) > 1 and not all(kind.is_numeric() for kind in found):
            kinds = " and ".join(sorted(map(str, found)))
            raise BarmError(f"the files in {location} hold {name!r} as {kinds}; export them again with one type")
    return pl.concat(empties, how="diagonal_relaxed")


def write_part(frame: pl.DataFrame, folder: Path, part: int) -> None:
    """Empty parts are left out, but for the first, which tells a reader the columns."""
    if frame.height or not part:
        with drafted(folder / _PART.format(part)) as file:
            frame.write_parquet(file)


def check_output(output: Path, inputs: Sequence[Path]) -> None:
    """Only an earlier run's folder is ever replaced."""
    if output.suffix[1:].lower() in installed("source").keys() - {"parquet"}:
        raise BarmError(f"a cluster writes a folder of Parquet files, not {output.name}; name a folder")
    if any(output.is_relative_to(given) or given.is_relative_to(output) for given in inputs):
        raise BarmError(f"writing {output} would change a table that this run needs; choose another folder")
    if not output.parent.is_dir():
        raise BarmError(f"cannot write {output}; name a folder within one that exists")
    ours = output.is_dir() and all(re.fullmatch(r"barm-\d+\.parquet", name) for name in os.listdir(output))
    if output.exists() and not ours:
        raise BarmError(f"{output} exists and is not an earlier run's folder; move it, or choose another name")


@contextmanager
def scratch_beside(output: Path, inputs: Sequence[Path]) -> Iterator[Path]:
    """A hidden folder for all that a run writes, on the output's storage."""
    scratch = output.with_name(f".barm-{secrets.token_hex(4)}")
    try:
        scratch.mkdir()
    except OSError as error:
        raise BarmError(f"cannot write {output}: {error.strerror}; choose another place") from error
    try:
        _restrict(scratch, output, inputs)
        yield scratch
    finally:
        # Under another name, it is safe from tasks that are still running.
        shutil.rmtree(scratch.rename(scratch.with_suffix(".old")), ignore_errors=True)


def _restrict(scratch: Path, output: Path, inputs: Sequence[Path]) -> None:
    """As on one machine: with the earlier output's group and mode, and closed to those who cannot read an input."""
    files = (path.stat() for given in inputs for path in (given, *islice(given.rglob("*.parquet"), 1)))
    private = [found for found in files if not found.st_mode & stat.S_IROTH]
    if output.exists():
        mode, group = output.stat().st_mode & (0o7770 if private else 0o7777), output.stat().st_gid
    elif private:
        group = private[0].st_gid
        is_shared = all(found.st_gid == group and found.st_mode & stat.S_IRGRP for found in private)
        mode = (0o2770 if is_shared else 0o700) & (scratch.stat().st_mode | 0o2000)
    else:
        return
    try:
        shutil.chown(scratch, group=group)
    except (OSError, AttributeError):  # not a group of ours, or Windows
        mode &= 0o7707
    scratch.chmod(mode)


def publish(draft: Path, output: Path) -> None:
    check_output(output, [])  # files may have been put there during a long run
    earlier = draft.with_name("replaced")
    try:
        if output.exists():
            output.rename(earlier)
        draft.rename(output)
    finally:
        if earlier.exists() and not output.exists():  # or it would go with the scratch folder
            earlier.rename(output)
