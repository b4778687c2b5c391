"""How numbers are put, in the terminal and on a page alike."""

_STRENGTHS = (3.0, "strongly "), (1.0, ""), (0.1, "slightly ")  # from these log odds up


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def chance(score: float) -> str:
    """With the digits that it takes to tell a score from 0 and from 1."""
    doubt = min(score, 1 - score)
    if 0 < doubt < 0.0001:
        return ">0.9999" if score > 0.5 else "<0.0001"
    return f"{round(score, 4 if doubt < 0.001 else 3):g}"


def share(fraction: float) -> str:
    """A percentage that is 0 or 100 only if it is exactly that."""
    return "<1%" if 0 < fraction < 0.01 else ">99%" if 0.99 < fraction < 1 else f"{fraction:.0%}"


def likelihood(score: float) -> str:
    never_certain = share(min(max(score, 1e-9), 1 - 1e-9))
    return f"By the evidence, the chance that they are the same is {never_certain}."


def signed(weight: float) -> str:
    return f"{weight:+.1f}".replace("-", "−") if round(weight, 1) else "0.0"


def strength(weight: float) -> str:
    for least, word in _STRENGTHS:
        if abs(round(weight, 1)) >= least:
            return word + ("for" if weight > 0 else "against")
    return "neither way"
