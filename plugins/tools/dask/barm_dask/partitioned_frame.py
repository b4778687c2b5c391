"""A frame in parts, on storage that every worker sees. Workers keep nothing, so losing one loses only its task.

Each task writes one file: where each part's share begins, then the shares, each as Arrow data. Compressing
them would take a third of a run's processor time.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

_OFFSET = np.dtype("<i8")
_TEXT_IN_PLACE = pl.CompatLevel.oldest()  # the newer views of text can bring along all that they point into


@frozen(eq=False)
class PartitionedFrame:
    """`sizes` has each part's rows. Unless it is `shuffled`, a part comes from the task of its own number alone."""

    folder: Path
    sizes: NDArray[np.int64]
    columns: list[str]
    shuffled: bool

    def __len__(self) -> int:
        return int(self.sizes.sum())

    @property
    def starts(self) -> NDArray[np.int64]:
        """The number of each part's first row, counting through all the parts."""
        return np.cumsum(self.sizes) - self.sizes

    def read(self, part: int) -> pl.DataFrame:
        """What was sent to this part, in the order of its senders."""
        senders = range(len(self.sizes)) if self.shuffled else [part]
        shares = (_share(self.folder / str(sender), part) for sender in senders)
        return pl.concat([share for share in shares if share is not None], how="diagonal", rechunk=True)

    def whole(self) -> pl.DataFrame:
        return pl.concat(map(self.read, range(len(self.sizes))), rechunk=True)

    def numbered(self, part: int) -> pl.DataFrame:
        """With a column `row` that counts from 0 through all the parts."""
        return self.read(part).with_row_index("row", int(self.starts[part])).cast({"row": pl.Int32})


def send(folder: Path, sender: int, parts: int, frame: pl.DataFrame, to: ArrayLike) -> tuple[NDArray[np.int64], int]:
    """Write each row for the part that it goes `to`. Returns the rows for each part, and the bytes in all."""
    to = np.broadcast_to(np.asarray(to, np.min_scalar_type(parts)), frame.height)
    sizes = np.bincount(to, minlength=parts)
    order, ends = np.argsort(to, kind="stable"), np.cumsum(sizes)
    offsets = np.full(parts + 1, (parts + 1) * _OFFSET.itemsize, _OFFSET)
    with drafted(folder / str(sender)) as file:
        file.seek(offsets[0])
        for part, (size, end) in enumerate(zip(sizes, ends, strict=True)):
            if size or part == sender:  # its own share, however empty, tells a part what the columns are
                share = frame if size == frame.height else frame[order[end - size : end]]
                share.write_ipc_stream(file, compression="uncompressed", compat_level=_TEXT_IN_PLACE)
            offsets[part + 1] = file.tell()
        file.seek(0)
        offsets.tofile(file)
    return sizes, int(offsets[-1])


@contextmanager
def drafted(path: Path) -> Iterator[IO[bytes]]:
    """A file that appears whole. The draft lies outside its folder, where a killed worker leaves no trace."""
    draft = path.parent.with_name(f"draft-{secrets.token_hex(8)}")
    with draft.open("wb", buffering=0) as file:
        yield file
    draft.replace(path)


def _share(path: Path, part: int) -> pl.DataFrame | None:
    with path.open("rb", buffering=0) as file:
        file.seek(part * _OFFSET.itemsize)
        start, end = np.frombuffer(file.read(2 * _OFFSET.itemsize), _OFFSET)
        file.seek(start)
        return pl.read_ipc_stream(file) if end > start else None
