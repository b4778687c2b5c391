"""Values that have slid into the column that names the thing, as an album does into a song's title."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from barm_core import Attribute, Input

from .pairing import Group
from .sampling import sample_of

_FEWEST_ROWS = 30  # with the value, and without it
_CLEAR = 5  # standard errors


def slid_into(name: Attribute, attributes: dict[Attribute, Group], inputs: Sequence[Input]) -> list[Attribute]:
    """The short attributes whose gaps go with a name that is longer by half their length or more.

    One alone is chance, and so are those with few gaps or few values.
    """
    slid = set()
    for source, column in attributes[name].columns.items():
        sample = sample_of(inputs[source])
        names = _lengths(sample, column.headers)
        for attribute, group in attributes.items():
            may_slide = attribute != name and attribute.kind != "text" and source in group.columns
            if may_slide and _lengthens(_lengths(sample, group.columns[source].headers), names):
                slid.add(attribute)
    return [attribute for attribute in attributes if attribute in slid] if len(slid) > 1 else []


def _lengths(sample: Input, headers: tuple[str, ...]) -> np.ndarray:
    lengths = np.zeros(sample.frame.height)
    for text in map(sample.text, headers):
        lengths += text.str.len_chars().fill_null(0).to_numpy() if text.dtype == pl.String else 0
    return lengths


def _lengthens(values: np.ndarray, names: np.ndarray) -> bool:
    without, beside = names[(values == 0) & (names > 0)], names[(values > 0) & (names > 0)]
    if len(without) < max(_FEWEST_ROWS, len(beside) / 9) or len(beside) < max(_FEWEST_ROWS, len(without) / 2):
        return False
    error = np.sqrt(without.var() / len(without) + beside.var() / len(beside))
    return bool(without.mean() - beside.mean() > max(_CLEAR * error, values[values > 0].mean() / 2))
