"""Which parts of a value differ from another."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import groupby

import numpy as np

from barm_core import Table

Piece = tuple[str, str]

# Python's \w leaves out combining marks, such as Hindi's vowel signs.
_MARKS = "".join(letter for letter in map(chr, range(0x300, 0x3100)) if unicodedata.category(letter)[0] == "M")
_NUMBER = r"(?:(?<![\w)])[-−])?\d+(?:[-./:,]\d+)*\b"  # with its sign, and its parts in order
_WORD = re.compile(rf"({_NUMBER}|[\w{_MARKS}]+(?:[+#]+(?!\w))?)")
_LETTER = re.compile(rf".(?:[\u094d\u09cd]\w|[{_MARKS}])*")  # as readers see one: a mark within it would break it up
_SEPARATOR = re.compile(r"(?<=\d)[-./:,](?=\d)")
_MOST_RESPELT = 30  # past so many unshared words, a likeness between two of them is chance
_LONGEST = 60  # characters in a word that is compared letter by letter
_WRITTEN_MANY_WAYS = "phone", "date", "birth_date", "year", "number", "price", "postcode", "identifier", "gender"


def means_the_same(table: Table, attribute: str, row: int, others: Sequence[int]) -> bool:
    """Whether most of the other rows hold this row's number, date or phone, however each is written."""
    if not any(known.name == attribute and known.kind in _WRITTEN_MANY_WAYS for known in table.attributes):
        return False
    own, *theirs = table.coded(attribute).take(np.array([row, *others], np.int32)).column.to_list()
    return own is not None and 2 * theirs.count(own) > len(theirs) - theirs.count(None)


def marked(value: str, other: str) -> list[Piece]:
    """The value in pieces, each with its kind.

    A word that the other lacks `differs`. If the other has it in another spelling, only the changed letters do, and
    the rest are `near`. Case, order and punctuation are no difference, and nor is anything when the other is missing.
    """
    if not other:
        return [(value, "")]
    ours, theirs = _words(value), _words(other)
    spare = sorted(theirs - ours) if len(ours ^ theirs) <= _MOST_RESPELT else []
    pieces: list[Piece] = []
    for place, part in enumerate(_WORD.split(value)):
        if place % 2 and _plain(part) not in theirs:
            pieces.extend(_letters(part, spare))
        elif part:
            pieces.append((part, ""))
    return list(_runs(pieces))


def shared(values: Sequence[str]) -> str:
    """The words that most of these values have, leaving out those that are missing. If none, a space: all differ."""
    counts = Counter(word for value in values for word in _words(value))
    present = sum(map(bool, values))
    return " ".join(sorted(word for word, count in counts.items() if 2 * count > present)) or " "


def _words(text: str) -> set[str]:
    return set(map(_plain, _WORD.findall(text)))


def _plain(word: str) -> str:
    return _SEPARATOR.sub("-", unicodedata.normalize("NFC", word.lower()).replace("−", "-"))


def _runs(pieces: list[Piece]) -> Iterator[Piece]:
    """One mark for words that differ one after another."""
    for place in range(1, len(pieces) - 1):
        if pieces[place][0].isspace() and pieces[place - 1][1] == pieces[place + 1][1] == "differs":
            pieces[place] = pieces[place][0], "differs"
    for kind, run in groupby(pieces, key=lambda piece: piece[1]):
        yield "".join(text for text, _ in run), kind


def _extends(word: str, other: str) -> bool:
    """As a date does its year."""
    return word.startswith(f"{other}-")


def _letters(word: str, spare: list[str]) -> Iterator[Piece]:
    close = get_close_matches(_plain(word), spare, n=1) if len(word) <= _LONGEST else []
    close = close or [other for other in spare if _extends(_plain(word), other) or _extends(other, _plain(word))]
    if not close:
        yield word, "differs"
        return
    letters = _LETTER.findall(word)
    plain = [_plain(letter) for letter in _LETTER.findall(_SEPARATOR.sub("-", word))]
    for change, start, stop, _, _ in SequenceMatcher(None, plain, _LETTER.findall(close[0])).get_opcodes():
        if stop > start:
            yield "".join(letters[start:stop]), "near" if change == "equal" else "differs"
