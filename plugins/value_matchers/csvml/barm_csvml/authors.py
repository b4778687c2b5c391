"""Lists of people, however their names are ordered, shortened and separated."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Compare, Rows, Scores, Statistics, Table

_INITIALS = r"[\p{Lu}\p{Ll}]{1,2}"  # in a script without capitals, two letters may be a whole name
_NOT_NAMES = rf"(?i)\b(?:and|et al|with|eds?|editors?|(?:joint )?authors?|illustrator|translator|phd|{_INITIALS})\b"
_MOST_WORDS = 24


@frozen
class SharedAuthors:
    """The share of the shorter list's names that the other holds, slips forgiven and initials left aside."""

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        lists = table.text(*attributes)
        names = lists.str.replace_all(_NOT_NAMES, " ")
        names = names.zip_with(names.str.contains(r"\p{L}").fill_null(True), lists)  # initials serve if they are all
        bags = textkit.words_of(textkit.Values.of("", names))
        words = bags.vocabulary

        def compare(left: Rows, right: Rows) -> Scores:
            one, other, scores = bags.codes[left], bags.codes[right], np.empty(len(left), np.float32)
            _share(bags.offsets, bags.tokens, words.data, words.offsets, textkit.slip_scratch(), one, other, scores)
            return scores

        return compare


@textkit.kernel
def _share(
    offsets: NDArray[np.int64],
    tokens: Rows,
    data: NDArray[np.uint8],
    spans: NDArray[np.int64],
    scratch: NDArray[np.int64],
    left: Rows,
    right: Rows,
    scores: Scores,
) -> None:
    for pair in range(len(scores)):
        if left[pair] < 0 or right[pair] < 0:
            scores[pair] = np.nan
            continue
        one = tokens[offsets[left[pair]] : offsets[left[pair] + 1]][:_MOST_WORDS]
        other = tokens[offsets[right[pair]] : offsets[right[pair] + 1]][:_MOST_WORDS]
        shared = 0
        for word in one:
            start, end = spans[word], spans[word + 1]
            for partner in other:
                at, until = spans[partner], spans[partner + 1]
                close = data[start] == data[at] and abs(end - start - until + at) <= 2
                if word == partner or (close and textkit.slip_score(data, start, end, at, until, 3.0, scratch) > 0.65):
                    shared += 1
                    break
        scores[pair] = min(shared / min(len(one), len(other)), 1.0)
