"""The comparisons and priors of `priors.toml`."""

import tomllib
from importlib import resources
from typing import Any

from barm_core import Comparison, Margin, Prior

Recipe = list[Comparison]  # whose attributes are still to be filled in


def _comparison(
    by: str, agreement: float, conflict: float, neutral: float = 0.5, margin: Any = None, **options: Any
) -> Comparison:
    prior = Prior(float(neutral), float(agreement), float(conflict))
    return Comparison(by, ("",), prior, options, margin and Margin(**margin))


_WRITTEN = tomllib.loads(resources.files(__package__).joinpath("priors.toml").read_text(encoding="utf-8"))
RECIPES: dict[str, dict[str, Recipe]] = {
    section: {name: [_comparison(**line) for line in lines] for name, lines in recipes.items()}
    for section, recipes in _WRITTEN.items()
}
