"""Bags of character n-grams."""

from . import bags


class _Unigrams(bags.Grams):
    q = 1


class _Bigrams(bags.Grams):
    q = 2


class _Trigrams(bags.Grams):
    q = 3


class BagDistance(_Unigrams, bags.Matching):
    """1 - the bag distance over the longer length: shared characters, repeats counted, in any order."""


class UnigramJaccard(_Unigrams, bags.Jaccard):
    """Jaccard of the sets of characters."""


class UnigramDice(_Unigrams, bags.Dice):
    """Dice of the sets of characters."""


class UnigramOverlap(_Unigrams, bags.Overlap):
    """The overlap coefficient of the sets of characters."""


class UnigramCosine(_Unigrams, bags.Cosine):
    """The cosine of the counts of characters."""


class UnigramTfidf(_Unigrams, bags.Tfidf):
    """The cosine of the tf-idf vectors of characters."""


class BigramJaccard(_Bigrams, bags.Jaccard):
    """Jaccard of the sets of 2-grams."""


class BigramDice(_Bigrams, bags.Dice):
    """Dice of the sets of 2-grams."""


class BigramOverlap(_Bigrams, bags.Overlap):
    """The overlap coefficient of the sets of 2-grams."""


class BigramCosine(_Bigrams, bags.Cosine):
    """The cosine of the counts of 2-grams."""


class BigramTfidf(_Bigrams, bags.Tfidf):
    """The cosine of the tf-idf vectors of 2-grams."""


class TrigramJaccard(_Trigrams, bags.Jaccard):
    """Jaccard of the sets of 3-grams."""


class TrigramDice(_Trigrams, bags.Dice):
    """Dice of the sets of 3-grams."""


class TrigramOverlap(_Trigrams, bags.Overlap):
    """The overlap coefficient of the sets of 3-grams."""


class TrigramCosine(_Trigrams, bags.Cosine):
    """The cosine of the counts of 3-grams."""


class TrigramTfidf(_Trigrams, bags.Tfidf):
    """The cosine of the tf-idf vectors of 3-grams."""


class TrigramBlock(_Trigrams, bags.Block):
    """1 - the L1 distance of the counts of 3-grams over the number in both."""
