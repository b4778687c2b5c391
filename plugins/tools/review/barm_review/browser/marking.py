"""Which parts of a value differ from another."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import groupby

Piece = tuple[str, str]

_WORD = re.compile(r"(\w+)")
_MOST_RESPELT = 30  # past so many unshared words, a likeness between two of them is chance
_LONGEST = 60  # characters in a word that is compared letter by letter


def marked(value: str, other: str) -> list[Piece]:
    """The value in pieces, each with its kind.

    A word that the other lacks `differs`. If the other has it in another spelling, only the changed letters do, and
    the rest are `near`. Case, order and punctuation are no difference, and nor is anything when the other is missing.
    """
    if not other:
        return [(value, "")]
    ours, theirs = ({word.lower() for word in _WORD.findall(text)} for text in (value, other))
    spare = sorted(theirs - ours) if len(ours ^ theirs) <= _MOST_RESPELT else []
    pieces: list[Piece] = []
    for place, part in enumerate(_WORD.split(value)):
        if place % 2 and part.lower() not in theirs:
            pieces.extend(_letters(part, spare))
        elif part:
            pieces.append((part, ""))
    return list(_runs(pieces))


def shared(values: Sequence[str]) -> str:
    """The words that most of these values have, leaving out those that are missing. If none, a space: all differ."""
    counts = Counter(word for value in values for word in {word.lower() for word in _WORD.findall(value)})
    present = sum(map(bool, values))
    return " ".join(sorted(word for word, count in counts.items() if 2 * count > present)) or " "


def _runs(pieces: list[Piece]) -> Iterator[Piece]:
    """One mark for words that differ one after another."""
    for place in range(1, len(pieces) - 1):
        if pieces[place][0].isspace() and pieces[place - 1][1] == pieces[place + 1][1] == "differs":
            pieces[place] = pieces[place][0], "differs"
    for kind, run in groupby(pieces, key=lambda piece: piece[1]):
        yield "".join(text for text, _ in run), kind


def _letters(word: str, spare: list[str]) -> Iterator[Piece]:
    close = get_close_matches(word.lower(), spare, n=1) if len(word) <= _LONGEST else []
    if not close:
        yield word, "differs"
        return
    letters = [letter.lower() for letter in word]  # one by one, since lower case can be longer
    for change, start, stop, _, _ in SequenceMatcher(None, letters, list(close[0])).get_opcodes():
        if stop > start:
            yield word[start:stop], "near" if change == "equal" else "differs"
