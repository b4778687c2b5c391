"""Names compared by the words around their occurrences."""

import numpy as np
import polars as pl
from attrs import field, frozen, validators
from numpy.typing import NDArray
from scipy.sparse import csr_array

import barm_textkit as textkit
from barm_core import Compare, Counts, Floats, Rows, Scores, Statistics, Table, slices

NAME = "<>"  # where the name stood
_BATCH = 10_000  # texts that are split into words at once


@frozen
class Context:
    """The cosine of the tf-idf vectors of the words within `window` words of each occurrence."""

    window: int = field(default=10, validator=validators.gt(0))

    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        counts, seen = table.view(("context", attributes, self.window), lambda: _count(table, attributes, self.window))
        idf = textkit.idf(statistics.counts(f"words within {self.window} in {' + '.join(attributes)}", seen))
        weights, sizes = np.log1p(counts.data) * idf.astype(np.float64)[counts.indices], np.diff(counts.indptr)
        owners = np.repeat(np.arange(len(table)), sizes)
        weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
        offsets, words = counts.indptr.astype(np.int64), counts.indices.astype(np.int32)

        def compare(left: Rows, right: Rows) -> Scores:
            scores = np.empty(len(left), np.float32)
            _cosines(offsets, words, weights, np.zeros(len(idf)), left, right, scores)
            scores[(sizes[left] == 0) | (sizes[right] == 0)] = np.nan
            return scores

        return compare


@frozen
class NarrowContext(Context):
    """The cosine of the tf-idf vectors of the words within 3 words of each occurrence."""

    window: int = field(default=3, validator=validators.gt(0))


@frozen
class WideContext(Context):
    """The cosine of the tf-idf vectors of the words within 25 words of each occurrence."""

    window: int = field(default=25, validator=validators.gt(0))


def _count(table: Table, attributes: tuple[str, ...], window: int) -> tuple["csr_array[np.float64]", Counts]:
    """How often each row has each word, and how many rows have it.

    Words stand in the order of their stable keys, so that a sum over them is the same in any partition.
    """
    found = pl.concat(_words_near(table.values[name], window) for name in attributes)
    written = found["word"].unique().sort()
    cleaned = textkit.words_of(textkit.Values.of("words", written), repeats=True)
    order = np.argsort(cleaned.seen.keys)
    parts = csr_array(
        (np.ones(len(cleaned.tokens)), np.argsort(order)[cleaned.tokens], cleaned.offsets),
        shape=(len(cleaned.offsets) - 1, len(order)),
    )
    codes = cleaned.codes[found["word"].cast(pl.Enum(written)).to_physical().to_numpy()]
    rows, codes = found["row"].to_numpy()[codes >= 0], codes[codes >= 0]
    counts = csr_array((np.ones(len(rows)), (rows, codes)), shape=(len(table), parts.shape[0])) @ parts
    counts.sort_indices()
    return counts, Counts(cleaned.seen.keys[order], np.bincount(counts.indices, minlength=len(order)), len(table))


def _words_near(column: pl.Series, window: int) -> pl.DataFrame:
    texts = column.to_frame("text").with_row_index("row")
    texts = texts.explode("text") if column.dtype == pl.List else texts
    sides = pl.col("text").str.splitn(NAME, 2).struct
    before, after = (sides[side].str.extract_all(r"\S+") for side in (0, 1))
    near = pl.concat_list(before.list.tail(window), after.list.head(window))
    word = pl.when(after.is_null()).then(before).otherwise(near)
    batches = (texts[part] for part in slices(len(texts), len(texts) // _BATCH + 1))
    return pl.concat(batch.select("row", word=word).explode("word").drop_nulls() for batch in batches)


@textkit.kernel
def _cosines(
    offsets: NDArray[np.int64], words: Rows, weights: Floats, dense: Floats, left: Rows, right: Rows, scores: Scores
) -> None:
    """Pairs come sorted by their left row, so its vector is spread out once and serves many."""
    start = end = 0
    for pair in range(len(scores)):
        if pair == 0 or left[pair] != left[pair - 1]:
            for at in range(start, end):
                dense[words[at]] = 0.0
            start, end = offsets[left[pair]], offsets[left[pair] + 1]
            for at in range(start, end):
                dense[words[at]] = weights[at]
        total = 0.0
        for at in range(offsets[right[pair]], offsets[right[pair] + 1]):
            total += weights[at] * dense[np.uint32(words[at])]
        scores[pair] = min(total, 1.0)
