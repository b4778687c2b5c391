from attrs import field, frozen, validators

import barm_core as barm


@frozen
class YoursMeasure(barm.Measure):
    """The share of words that two texts have in common. Only the first `letters` of each word count."""

    letters: int = field(default=6, validator=validators.gt(0))

    def score(self, one: str, other: str) -> float | None:
        words, other_words = ({word[: self.letters] for word in text.casefold().split()} for text in (one, other))
        return len(words & other_words) / len(words | other_words) if words and other_words else None
