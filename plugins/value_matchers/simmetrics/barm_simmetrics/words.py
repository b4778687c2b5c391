"""Bags of words."""

from . import bags


class WordJaccard(bags.Words, bags.Jaccard):
    """Shared words over the words of either."""


class WordDice(bags.Words, bags.Dice):
    """Shared words over the mean number of words."""


class WordCosine(bags.Words, bags.SetCosine):
    """Shared words over the geometric mean of the numbers of words."""


class WordOverlap(bags.Words, bags.Overlap):
    """Shared words over the words of the value that has fewer."""


class SharedWordCount(bags.Words, bags.Count):
    """The number of shared words."""


class WordMatching(bags.Words, bags.Matching):
    """Shared words over the words of the value that has more, repeats counted."""


class WordBlock(bags.Words, bags.Block):
    """1 - the L1 distance of the word counts over the number of words in both."""


class WordEuclidean(bags.Words, bags.Euclidean):
    """1 - the L2 distance of the word counts over the L2 norm of the two numbers of words."""


class WordTfidf(bags.Words, bags.Tfidf):
    """The cosine of the words' tf-idf vectors."""


class WordIdfJaccard(bags.Words, bags.IdfJaccard):
    """The idf of the shared words over the idf of the words of either."""
