"""The lists of `lexicon.toml`."""

import tomllib
from importlib import resources

LEXICON = tomllib.loads(resources.files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))


def word_list(*names: str) -> list[str]:
    """The words of these lists, such as `legal_forms` or `connectives`."""
    return [word for name in names for word in LEXICON["words"][name].split()]
