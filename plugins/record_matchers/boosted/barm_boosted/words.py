"""What a word means for a pair: "upgrade" in one record alone sets two products apart, and "new" does not."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

import barm_textkit as textkit
from barm_core import Floats, Mask, PositioningMatrix, Table

Keys = NDArray[np.uint64]

_FOLDS = 4
_FREEDOM = 0.3  # the weight of a pair against the penalty, whose own option differs between scikit-learn's versions
_IDENTIFYING = "phone", "email", "identifier", "birth_date"
_NAMING = "person_name", "given_name", "middle_name", "surname", "address", "postcode"
_COMMON = 10  # records


class Words(NamedTuple):
    """Words are known by ascending keys. `odds` has what each adds if one record holds it, then if both do."""

    keys: Keys
    odds: Floats

    @classmethod
    def learn(cls, pairs: PositioningMatrix, labels: Mask, weights: Floats, known: Floats) -> tuple["Words", Floats]:
        """What the words add to the log odds already `known`, and each pair's score by words learnt without it.

        The trees learn from that score, which is no better on these pairs than it will be on others.
        """
        # Slow to import, and a saved model does without it.
        from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]

        keys = np.setdiff1d(_bags(pairs.table).seen.keys, _personal(pairs.table))
        keys = keys[np.asarray(weights @ _holders(pairs, keys)).reshape(2, -1).sum(axis=0) > 1]
        holders, odds, held_out = _holders(pairs, keys), np.zeros(2 * len(keys)), np.zeros(len(pairs))
        features = csr_array(hstack([holders, csr_array(known[:, None])]))
        folds = np.unique(pairs.keys, return_inverse=True)[1] % _FOLDS  # a pair may come twice, once with each label
        for fold in range(_FOLDS):
            rest = folds != fold
            if labels[rest].any() and not labels[rest].all():
                model = LogisticRegression(solver="newton-cg")
                learnt = model.fit(features[rest], labels[rest], _FREEDOM * weights[rest]).coef_[0, :-1]
                held_out[~rest] = holders[~rest] @ learnt
                odds += learnt / _FOLDS
        return cls(keys, odds), held_out

    def score(self, pairs: PositioningMatrix) -> Floats:
        return np.asarray(_holders(pairs, self.keys) @ self.odds)


def _bags(table: Table) -> textkit.Bags:
    """Free text and prices would only add noise."""
    telling = [name for name in table.chosen() if table.attribute(name).kind not in ("text", "price")]
    return textkit.words(table, table.chosen(telling))


def _personal(table: Table) -> Keys:
    """Words that point to one person. They say nothing of other pairs, and could be guessed from a model's hashes."""
    found = [np.empty(0, np.uint64)]
    for name in table.chosen():
        if (kind := table.attribute(name).kind) in (*_IDENTIFYING, *_NAMING):
            seen = textkit.words(table, (name,)).seen
            found.append(seen.keys if kind in _IDENTIFYING else seen.keys[seen.counts < _COMMON])
    return np.concatenate(found)


def _holders(pairs: PositioningMatrix, keys: Keys) -> "csr_array[np.float64]":
    """A row per pair, with a 1 for each of these words that one record holds, then for each that both hold."""
    bags = _bags(pairs.table)

    def words_by_value() -> "csr_array[np.float64]":
        kept = np.isin(bags.seen.keys, keys)[bags.tokens]
        words = np.searchsorted(keys, bags.seen.keys[bags.tokens[kept]]).astype(np.int32)
        offsets = np.append(bags.offsets, bags.offsets[-1])  # an empty last row, for the code -1
        ends = np.append(0, np.cumsum(kept))[offsets].astype(np.int32)
        return csr_array((np.ones(len(words)), words, ends), shape=(len(ends) - 1, len(keys))).sorted_indices()

    values = pairs.table.view(("boosted", "words", keys.tobytes()), words_by_value)
    one, other = values[bags.codes[pairs.left]], values[bags.codes[pairs.right]]
    return csr_array(hstack([abs(one - other), one * other], "csr"))
