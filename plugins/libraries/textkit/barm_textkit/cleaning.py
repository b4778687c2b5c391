"""Text in any script becomes lower-case ASCII words, packed in one buffer for compiled loops."""

import unicodedata

import numpy as np
import polars as pl
from anyascii import anyascii
from attrs import frozen
from numpy.typing import NDArray

from .compiling import kernel

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]
SPACE = 32
LONGEST = 1000  # cleaned characters kept of a value, which bounds the work on a pair

_FOLD = bytes(
    ord(chr(byte).lower()) if byte < 128 and chr(byte).isalnum() else SPACE * (byte > 0) for byte in range(256)
)


@frozen(eq=False)
class Texts:
    """Text `i` is `data[offsets[i] : offsets[i + 1]]`: words of a-z and 0-9 with one space between."""

    data: Bytes
    offsets: Offsets

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def to_list(self) -> list[str]:
        return np.insert(self.data, self.offsets[1:], 0).tobytes().decode().split("\0")[:-1]


class _Latin(dict[int, str]):
    def __missing__(self, point: int) -> str:
        letter = chr(point)
        if point < 128:
            spelling = letter
        elif unicodedata.name(letter, "").startswith("CJK"):
            # Many ideographs share a sound, so each is a word of its sound and two letters that tell it apart.
            spelling = f" {anyascii(letter)}{chr(97 + point % 26)}{chr(97 + point // 26 % 26)} "
        elif unicodedata.category(letter) == "So":  # trade marks, emoji and the like
            spelling = " "
        else:
            spelling = anyascii(letter)
        self[point] = spelling
        return spelling


_LATIN = _Latin()


def clean(values: pl.Series) -> Texts:
    """Transliterate, lower the case, drop apostrophes and turn other punctuation into spaces. Null becomes empty."""
    values = values.fill_null("") if values.has_nulls() else values
    foreign = values.str.contains(r"[^\x01-\x7f]")
    if foreign.any():
        joined = values.filter(foreign).str.replace_all("\0", " ", literal=True).str.join("\0").item()
        latin = unicodedata.normalize("NFC", joined).translate(_LATIN).split("\0")
        values = values.clone().scatter(foreign.arg_true(), latin)
    folded = values.str.join("\0").cast(pl.Binary).item().translate(_FOLD, b"'`")
    data, offsets = np.empty(len(folded), np.uint8), np.zeros(len(values) + 1, np.int64)
    if len(values):
        _squeeze(np.frombuffer(folded + b"\0", np.uint8), data, offsets)
    return Texts(data[: offsets[-1]], offsets)


@kernel
def _squeeze(folded: Bytes, data: Bytes, offsets: Offsets) -> None:
    text = start = end = 0
    gap = False
    for byte in folded:
        if byte == 0:
            text += 1
            offsets[text] = start = end
        elif byte == SPACE:
            gap = True
        elif end - start + gap < LONGEST:
            if gap and end > start:
                data[end] = SPACE
                end += 1
            data[end] = byte
            end += 1
            gap = False
