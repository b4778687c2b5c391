import re

from attrs import field, frozen, validators

import barm_core as barm


@frozen
class AbbreviationMeasure(barm.Measure):
    """The share of the shorter text's words that the other has. Only the first `letters` of each word count."""

    letters: int = field(default=2, validator=validators.gt(0))

    def score(self, one: str, other: str) -> float | None:
        starts = [{word[: self.letters] for word in re.findall(r"\w+", text.casefold())} for text in (one, other)]
        fewer, more = sorted(starts, key=len)
        return len(fewer & more) / len(fewer) if fewer else None
