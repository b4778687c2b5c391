"""Each record's nearest neighbours by tf-idf cosine of words and 3-grams, at a fixed cost per record."""

import numpy as np
from attrs import field, frozen, validators

import barm_textkit as textkit
from barm_core import BlockingMatrix, Rows, Scores, Table, in_parallel, slices, thread_count

_BATCH, _MOST_BATCHES = (
    5000,
    64,
)  # records whose tokens are sorted in the cache, at the cost of a pass over the vocabulary


@frozen
class TopK:
    """Pairs each record with its `k` nearest. In linking, the larger side's records get `k_larger` each.

    A record looks up its rarest tokens until it has read `budget` index entries, and the best of the records found
    are then ranked by their exact cosine. A small table fits the budget whole, and its neighbours are exact.
    """

    attributes: tuple[str, ...] = ()
    k: int = field(default=10, validator=validators.gt(0))
    k_larger: int = field(default=4, validator=validators.ge(0))
    budget: int = field(default=2000, validator=validators.gt(0))

    def block(self, table: Table) -> BlockingMatrix:
        vectors, width = _vectors(table, table.chosen(self.attributes))
        smaller, larger = sorted(table.sides, key=lambda side: side.stop - side.start)
        searches = [(smaller, larger, self.k), (larger, smaller, self.k_larger)][: 1 + table.linking]
        rows, found = [], []
        for askers, among, k in searches:
            nearest = self._nearest(vectors, width, askers, among, min(k, among.stop - among.start))
            rows.append(np.nonzero(nearest >= 0)[0] + askers.start)
            found.append(nearest[nearest >= 0])
        return BlockingMatrix.from_pairs(table, np.concatenate(rows), np.concatenate(found))

    def _nearest(self, vectors: textkit.Vectors, width: int, askers: slice, among: slice, k: int) -> Rows:
        index = vectors.transposed(np.arange(among.start, among.stop, dtype=np.int32), width)
        nearest = np.full((askers.stop - askers.start, k), -1, np.int32)

        def search(part: slice) -> None:
            partial, own = np.zeros(among.stop - among.start, np.float32), np.zeros(width, np.float32)
            _search(vectors, index, askers.start + part.start, among.start, self.budget, partial, own, nearest[part])

        if k:
            in_parallel(search, slices(len(nearest), 4 * thread_count()))
        return nearest


def _vectors(table: Table, attributes: tuple[str, ...]) -> tuple[textkit.Vectors, int]:
    """A row per record, with the rarest tokens first, and the number of tokens."""

    def weighed(bags: textkit.Bags) -> textkit.Vectors:
        weights = textkit.idf(bags.seen)
        weights = weights.take(bags.tokens) / np.repeat(np.sqrt(bags.sums(weights**2)), np.diff(bags.offsets))
        return textkit.Vectors(bags.offsets.view(np.uint64), bags.tokens.view(np.uint32), weights)

    def rarest_first(part: slice) -> textkit.Vectors:
        by_token = [
            own.transposed(bags.codes[part], len(bags.vocabulary)) for bags, own in zip(both, by_value, strict=True)
        ]
        return textkit.Vectors.stacked(by_token).transposed(order, part.stop - part.start)

    both = textkit.words(table, attributes), textkit.qgrams(table, attributes, pad=1, spaces=False)
    by_value, counts = in_parallel(weighed, both), np.concatenate([bags.seen.counts for bags in both])
    shared = np.flatnonzero(counts > 1).astype(np.int32)
    order = shared[np.argsort(counts[shared], kind="stable")]
    batches = slices(len(table), min(len(table) // _BATCH + 1, _MOST_BATCHES))
    return textkit.Vectors.stacked(in_parallel(rarest_first, batches)), len(shared)


@textkit.kernel
def _search(
    vectors: textkit.Vectors,
    index: textkit.Vectors,
    first_asker: int,
    first_indexed: int,
    budget: int,
    partial: Scores,
    own: Scores,
    nearest: Rows,
) -> None:
    """`partial` and `own` are working space: a zero per indexed row, and a zero per token."""
    k = nearest.shape[1]
    touched, cosines = np.empty(len(partial) + 1, np.int32), np.empty(k, np.float32)
    likely, estimates = np.empty(2 * k + 10, np.int32), np.empty(2 * k + 10, np.float32)
    for place in range(len(nearest)):
        asker = first_asker + place
        listed, _ = textkit.shortlist(
            vectors, index, asker, asker - first_indexed, budget, partial, touched, likely, estimates
        )
        for at in range(listed):
            likely[at] += first_indexed
        textkit.closest(vectors, asker, likely[:listed], 0.0, own, nearest[place], cosines)
