"""What it means that only one of two records holds a word: "upgrade" sets products apart, and "new" does not."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

import barm_textkit as textkit
from barm_core import Floats, Mask, PositioningMatrix, Table

Keys = NDArray[np.uint64]

_FOLDS = 4
_FREEDOM = 0.5  # scikit-learn's C


class Words(NamedTuple):
    """The log odds that each word adds to a pair whose records do not share it. Words are known by ascending keys."""

    keys: Keys
    odds: Floats

    @classmethod
    def learn(cls, pairs: PositioningMatrix, labels: Mask, weights: Floats, known: Floats) -> tuple["Words", Floats]:
        """What the words add to the log odds already `known`, and each pair's score by words learnt without it.

        The trees learn from that score, which is no better on these pairs than it will be on others.
        """
        from sklearn.linear_model import LogisticRegression  # slow to import, and a saved model does without it

        keys = np.sort(_bags(pairs.table).seen.keys)
        unshared = _unshared(pairs, keys)
        recurring = np.flatnonzero(weights @ unshared > 1)
        unshared, odds, held_out = unshared[:, recurring], np.zeros(len(recurring)), np.zeros(len(pairs))
        features = hstack([unshared, csr_array(known[:, None])], "csr")
        folds = np.unique(pairs.keys, return_inverse=True)[1] % _FOLDS  # a pair may come twice, once with each label
        for fold in range(_FOLDS):
            rest = folds != fold
            if labels[rest].any() and not labels[rest].all():
                model = LogisticRegression(C=_FREEDOM, solver="liblinear", tol=0.01, random_state=0)
                learnt = model.fit(features[rest], labels[rest], weights[rest]).coef_[0, :-1]
                held_out[~rest] = unshared[~rest] @ learnt
                odds += learnt / _FOLDS
        return cls(keys[recurring], odds), held_out

    def score(self, pairs: PositioningMatrix) -> Floats:
        return np.asarray(_unshared(pairs, self.keys) @ self.odds)


def _bags(table: Table) -> textkit.Bags:
    """Free text and prices would only add noise."""
    telling = [name for name in table.chosen() if table.attribute(name).kind not in ("text", "price")]
    return textkit.words(table, table.chosen(telling))


def _unshared(pairs: PositioningMatrix, keys: Keys) -> "csr_array[np.float64]":
    """A row per pair, with a 1 for each of these words that one record holds and the other does not."""
    bags = _bags(pairs.table)

    def held() -> "csr_array[np.float64]":
        kept = np.isin(bags.seen.keys, keys)[bags.tokens]
        words = np.searchsorted(keys, bags.seen.keys[bags.tokens[kept]]).astype(np.int32)
        ends = np.append(0, np.cumsum(kept))[np.append(bags.offsets, bags.offsets[-1])].astype(np.int32)
        values = csr_array((np.ones(len(words)), words, ends), shape=(len(ends) - 1, len(keys)))
        return values.sorted_indices()  # the last row is empty, for the code -1

    values = pairs.table.view(("boosted", "words", keys.tobytes()), held)
    return abs(values[bags.codes[pairs.left]] - values[bags.codes[pairs.right]])
