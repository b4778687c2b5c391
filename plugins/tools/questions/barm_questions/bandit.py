"""Which kind of question to ask next: a greedy multi-armed bandit, rewarded by answers that contradict the run."""

from collections.abc import Sequence

from .probes import LOOK_ALIKE, SURE_MATCH, UNCOMPARED, VETOED

IN_DOUBT = "in doubt"

_RECENT, _REMEMBERED = 20, 3  # answers to questions in doubt, and to probes
_LEAST_IN_DOUBT = 0.4  # these are chosen by the pairs at stake, and teach even where they confirm the run
# A confident mistake is seldom alone, so finding one is worth more. Finding a pair that was never compared is not.
_WORTH = {LOOK_ALIKE: 2.0, SURE_MATCH: 2.0, VETOED: 1.5, UNCOMPARED: 1.0}


def promise(kind: str, contradicted: Sequence[bool]) -> float:
    """The expected reward of one more question of this kind, from whether each earlier one contradicted the run."""
    if kind == IN_DOUBT:
        recent = contradicted[-_RECENT:]
        return max((1 + sum(recent)) / (1 + len(recent)), _LEAST_IN_DOUBT)
    # Laplace's rule of succession. Old mistakes are forgotten, since the run has learnt from them.
    mistakes, confirmations = sum(contradicted[-_REMEMBERED:]), contradicted.count(False)
    return _WORTH[kind] * (1 + mistakes) / (2 + mistakes + confirmations)
