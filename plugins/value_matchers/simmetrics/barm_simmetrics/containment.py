"""What one record says, sought anywhere in the other: a brand may stand in a title, and a code in a description."""

from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from attrs import frozen

import barm_textkit as textkit
from barm_core import Compare, Rows, Scores, Statistics, Table

from .scoring import Bytes, Longs

SPACE = textkit.SPACE
_LONGEST = 62  # characters of a word that are sought
_SHORTEST_CODE, _RARE = 4, 0.75
_FREE = np.empty(0, np.float32)


class _Sought(NamedTuple):
    """Value `v` seeks `tokens[offsets[v] : offsets[v + 1]]`, and token `t` is `letters[spans[t] : spans[t + 1]]`."""

    offsets: Longs
    tokens: Rows
    letters: Bytes
    spans: Longs


@frozen
class _Seeking:
    within: tuple[str, ...] = ()
    of: Literal["worse", "better"] = "worse"

    def _compare(
        self, table: Table, attributes: tuple[str, ...], codes: Rows, sought: _Sought, costs: Scores = _FREE
    ) -> Compare:
        """Without `costs`, a record scores as its best-found token. With them, it pays for its dearest lost one."""
        hosts = textkit.values(table, self.within or attributes)
        seek = partial(_seek, sought, costs, hosts.texts.data, hosts.texts.offsets)

        def compare(left: Rows, right: Rows) -> Scores:
            found = np.full((2, len(left)), np.nan, np.float32)
            seek(codes[left], hosts.codes[right], found[0])
            seek(codes[right], hosts.codes[left], found[1])
            return np.asarray((np.fmin if self.of == "worse" else np.fmax)(*found))

        return compare


@frozen
class FoundValue(_Seeking):
    """How nearly one record's value occurs in the other's attributes `within`: 1 - edits / its length, spaces aside.

    `of` chooses between the two directions. One is enough, so only one of the records needs the value.
    """

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        column = textkit.values(table, attributes)
        each = np.arange(len(column.texts) + 1)
        sought = _Sought(each, each[:-1].astype(np.int32), column.texts.data, column.texts.offsets)
        return self._compare(table, attributes, column.codes, sought)


@frozen
class FoundCode(_Seeking):
    """As `found_value`, for the best of a record's rare codes: words of four or more characters with a digit."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        def joined_words() -> textkit.Bags:
            joined = table.text(*attributes).str.replace_all(r"(\w)[-/.]\b", "${1}")
            return textkit.words_of(textkit.Values.of(f"codes of {' + '.join(attributes)}", joined))

        bags = table.view(("simmetrics", "joined words", attributes), joined_words)
        wanted = _hold_digits(bags) & (np.diff(bags.vocabulary.offsets) >= _SHORTEST_CODE)
        wanted &= textkit.rarity(bags.counts(statistics)) >= _RARE
        return self._compare(table, attributes, bags.codes, _only(bags, wanted))


@frozen
class FoundWords(_Seeking):
    """1 - the rarity of a record's rarest word that occurs nowhere in the other's attributes `within`.

    With `digits` it seeks the words that hold a digit, and otherwise the rest. `of` chooses between the two directions.
    """

    digits: bool = False

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        bags = textkit.words(table, attributes)
        sought = _only(bags, _hold_digits(bags) == self.digits)
        return self._compare(table, attributes, bags.codes, sought, textkit.rarity(bags.counts(statistics)))


def _hold_digits(bags: textkit.Bags) -> np.ndarray:
    return pl.Series(bags.vocabulary.to_list(), dtype=pl.String).str.contains("[0-9]").to_numpy()


def _only(bags: textkit.Bags, wanted: np.ndarray) -> _Sought:
    kept = wanted[bags.tokens]
    offsets = np.append(0, np.cumsum(kept))[bags.offsets]
    return _Sought(offsets, bags.tokens[kept], bags.vocabulary.data, bags.vocabulary.offsets)


@textkit.kernel
def _seek(
    sought: _Sought, costs: Scores, data: Bytes, bounds: Longs, seekers: Rows, hosts: Rows, found: Scores
) -> None:
    places = np.zeros(128, np.int64)
    for pair in range(len(found)):
        seeker, host = seekers[pair], hosts[pair]
        if seeker < 0 or host < 0 or sought.offsets[seeker] == sought.offsets[seeker + 1]:
            continue
        text, most = data[bounds[host] : bounds[host + 1]], 0.0
        for token in sought.tokens[sought.offsets[seeker] : sought.offsets[seeker + 1]]:
            word = sought.letters[sought.spans[token] : sought.spans[token + 1]]
            if len(costs) == 0:
                most = max(most, _nearness(word, text, places))
            elif costs[token] > most and not _occurs(word, text):
                most = costs[token]
        found[pair] = 1 - most if len(costs) else most


@textkit.kernel
def _occurs(word: Bytes, text: Bytes) -> bool:
    """However it is spaced. One or two characters occur by chance, so they must be a word of their own."""
    for start in range(len(text)):
        at, letter = start, 0
        while letter < len(word) and at < len(text) and (text[at] == word[letter] or (letter and text[at] == SPACE)):
            letter += text[at] != SPACE
            at += 1
        if letter == len(word):
            stands_alone = (start == 0 or text[start - 1] == SPACE) and (at == len(text) or text[at] == SPACE)
            if len(word) > 2 or stands_alone:
                return True
    return False


@textkit.kernel
def _nearness(word: Bytes, text: Bytes, places: Longs) -> float:
    """By Myers's bit-parallel search for the closest substring. `places` is all zero before and after."""
    length = 0
    for letter in word:
        if letter != SPACE and length < _LONGEST:
            places[letter] |= 1 << length
            length += 1
    rising, falling, edits, fewest = -1, 0, length, length
    for letter in text:
        if letter != SPACE:
            same = places[letter] | falling
            same |= ((same & rising) + rising) ^ rising
            up, down = falling | ~(same | rising), rising & same
            edits += (up >> length - 1 & 1) - (down >> length - 1 & 1)
            rising, falling = down << 1 | ~(same | up << 1), up << 1 & same
            fewest = min(fewest, edits)
    for letter in word:
        places[letter] = 0
    return 1 - fewest / length
