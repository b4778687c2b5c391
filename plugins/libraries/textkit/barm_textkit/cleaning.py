"""Text in any script becomes lower-case ASCII words, packed in one buffer for compiled loops."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import polars as pl
from anyascii import anyascii
from attrs import frozen
from numpy.typing import NDArray

from .batches import in_batches
from .compiling import kernel

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]
SPACE = 32
LONGEST = 1000  # cleaned characters kept of a value, which bounds the work on a pair

_END, _DROPPED = 0, 1  # what a byte may become, besides a letter, a digit or a space
_FOLD = np.array(
    [ord(sign.lower()) if sign.isascii() and sign.isalnum() else SPACE for sign in map(chr, range(256))], np.uint8
)
_FOLD[list(b"\0'`")] = _END, _DROPPED, _DROPPED


@frozen(eq=False)
class Texts:
    """Text `i` is `data[offsets[i] : offsets[i + 1]]`: words of a-z and 0-9 with one space between."""

    data: Bytes
    offsets: Offsets

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def stacked(cls, parts: Sequence["Texts"]) -> "Texts":
        if len(parts) == 1:
            return parts[0]
        return cls(np.concatenate([part.data for part in parts]), stacked_offsets([part.offsets for part in parts]))

    def to_list(self) -> list[str]:
        return np.insert(self.data, self.offsets[1:], 0).tobytes().decode().split("\0")[:-1]


def stacked_offsets(parts: Sequence[Offsets]) -> Offsets:
    """The offsets of lists whose items are laid end to end, one part after another."""
    starts = np.cumsum([0, *(part[-1] for part in parts[:-1])])
    return np.concatenate([[0], *(part[1:] + start for part, start in zip(parts, starts, strict=True))])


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
    return Texts.stacked(in_batches(lambda part: _clean(values[part]), len(values)))


def _clean(values: pl.Series) -> Texts:
    values = values.fill_null("") if values.has_nulls() else values
    written = _joined(values)
    if written.max() > 127 or np.count_nonzero(written) < len(written) - len(values) - values.is_empty():
        foreign = (values.str.len_bytes() != values.str.len_chars()) | values.str.contains("\0", literal=True)
        joined = values.filter(foreign).str.replace_all("\0", " ", literal=True).str.join("\0").item()
        latin = unicodedata.normalize("NFC", joined).translate(_LATIN).split("\0")
        written = _joined(values.clone().scatter(foreign.arg_true(), latin))
    data, offsets = np.empty(len(written), np.uint8), np.zeros(len(values) + 1, np.int64)
    if len(values):
        _squeeze(written, _FOLD, data, offsets)
    return Texts(data[: offsets[-1]], offsets)


def _joined(values: pl.Series) -> Bytes:
    """Each value, and a zero after it."""
    return np.frombuffer(values.str.join("\0").cast(pl.Binary).item() + b"\0", np.uint8)


@kernel
def _squeeze(written: Bytes, fold: Bytes, data: Bytes, offsets: Offsets) -> None:
    """Every byte is stored, and a useless one overwritten: a test for spaces would be mispredicted at each word."""
    text = end = 0
    last = SPACE
    for byte in written:
        letter = fold[byte]
        if letter == _END:
            end = min(end, offsets[text] + LONGEST)
            end -= end > offsets[text] and data[end - 1] == SPACE
            text, last = text + 1, SPACE
            offsets[text] = end
        elif letter != _DROPPED:
            data[np.uint64(end)] = letter
            end += (letter != SPACE) | (last != SPACE)
            last = letter
