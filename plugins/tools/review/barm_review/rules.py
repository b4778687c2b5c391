"""The rules that choose a column's value for an entity, as users write them. Every run's command imports this."""

from collections.abc import Iterable
from typing import Self

from attrs import frozen

from barm_core import BarmError, unknown

_RULES = dict.fromkeys(["common", "longest", "any", "all", "min", "max"], "")
_RULES |= {"newest": "COLUMN", "oldest": "COLUMN", "source": "TABLE"}  # with what each one names


@frozen
class Rule:
    name: str
    argument: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, argument = str(text).partition(":")
        if name not in _RULES:
            raise unknown("merge rule", name, _RULES)
        if bool(argument) != bool(_RULES[name]):
            raise BarmError(
                f"cannot read the merge rule {text!r}; write {name}{':' * bool(_RULES[name])}{_RULES[name]}"
            )
        return cls(name, argument)


def split(options: Iterable[str]) -> tuple[dict[str, str], str]:
    """The values of `--merge`, checked, as rules by column and a rule for the rest."""
    rules, default = {}, "common"
    for option in options:
        column, is_for_one, rule = option.rpartition("=")
        if is_for_one and not option.startswith("source:"):
            rules[column] = rule
        else:
            default = rule = option
        Rule.parse(rule)
    return rules, default
