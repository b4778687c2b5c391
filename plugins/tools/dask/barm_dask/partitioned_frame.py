"""A frame in parts, on storage that every worker sees. Workers keep nothing, so losing one loses only its task.

Each task writes one file: where each part's share begins, then the shares, each as compressed Arrow data.
"""

import io
import secrets
from pathlib import Path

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
        return pl.concat([pl.read_ipc_stream(share) for share in shares if share], how="diagonal", rechunk=True)

    def numbered(self, part: int) -> pl.DataFrame:
        """With a column `row` that counts from 0 through all the parts."""
        return self.read(part).with_row_index("row", int(self.starts[part])).cast({"row": pl.Int32})


def send(folder: Path, sender: int, parts: int, frame: pl.DataFrame, to: ArrayLike) -> tuple[NDArray[np.int64], int]:
    """Write each row for the part that it goes `to`. Returns the rows for each part, and the bytes in all."""
    to = np.broadcast_to(np.asarray(to, np.min_scalar_type(parts)), frame.height)
    sizes = np.bincount(to, minlength=parts)
    order, ends = np.argsort(to, kind="stable"), np.cumsum(sizes)
    content, offsets = io.BytesIO(), np.full(parts + 1, (parts + 1) * _OFFSET.itemsize, _OFFSET)
    content.seek(offsets[0])
    for part, (size, end) in enumerate(zip(sizes, ends, strict=True)):
        if size or part == sender:  # its own share, however empty, tells a part what the columns are
            share = frame[order[end - size : end]]
            share.write_ipc_stream(content, compression="zstd", compat_level=_TEXT_IN_PLACE)
        offsets[part + 1] = content.tell()
    content.seek(0)
    content.write(offsets.tobytes())
    put(content, folder / str(sender))
    return sizes, int(offsets[-1])


def put(content: io.BytesIO, path: Path) -> None:
    """Write a file whole. The draft lies outside its folder, where a killed worker leaves no trace."""
    draft = path.parent.with_name(f"draft-{secrets.token_hex(8)}")
    draft.write_bytes(content.getbuffer())
    draft.replace(path)


def _share(path: Path, part: int) -> bytes:
    with path.open("rb") as file:
        file.seek(part * _OFFSET.itemsize)
        start, end = np.frombuffer(file.read(2 * _OFFSET.itemsize), _OFFSET)
        file.seek(start)
        return file.read(end - start)
