"""The user's own words for things: read from a table, and put in place of the values that they stand for."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from ..basics.errors import BarmError
from ..contracts.plan import Synonym
from ..io.inputs import Input

_EDGES = "\x02", "\x03"  # put around each word, so that only whole ones are replaced
_WORD = r"\p{Han}|[\w--\p{Han}]+"


def read_synonyms(data: Any) -> tuple[Synonym, ...]:
    """Take `{value: means}`, or a file or frame of `value`, `means` and perhaps `column`, which stays a header."""
    if data is None or (isinstance(data, tuple) and all(isinstance(item, Synonym) for item in data)):
        return data or ()
    if isinstance(data, Mapping) and all(isinstance(means, str) for means in data.values()):
        data = pl.DataFrame(
            [list(data), list(data.values())], dict.fromkeys(["value", "means"], pl.String), orient="col"
        )
    given = Input.read(data, "the synonyms")
    given = Input(given.name, given.frame.rename(lambda name: name.strip().lower()))
    columns = given.text("column") if "column" in given.frame.columns else [None] * given.frame.height
    rows = zip(given.text("value"), given.text("means").fill_null(""), columns, strict=True)
    return tuple(Synonym(*row) for row in rows if row[0])


def in_other_words(values: pl.Series, synonyms: Iterable[Synonym], attribute: str) -> pl.Series:
    """The values with this attribute's synonyms in place, whatever their case. The longest that fits comes first."""
    meanings = _meanings(synonym for synonym in synonyms if synonym.attribute in (None, attribute))
    if not meanings:
        return values
    # A meaning stands for itself, so that IBM, which means IBM Corp, is left alone in IBM Corp.
    meanings = {means: means for means in meanings.values() if means} | meanings
    longest_first = pl.Series(sorted(meanings, key=len, reverse=True))
    patterns = pl.select(_marked(pl.lit(longest_first))).to_series().to_list()

    def replaced(cell: pl.Expr) -> pl.Expr:
        meant = _marked(cell).str.replace_many(patterns, [meanings[value] for value in longest_first], leftmost=True)
        meant = meant.str.replace_many(list(_EDGES), [""]).str.strip_chars()
        return pl.when(meant == cell.str.to_lowercase()).then(cell).when(meant != "").then(meant)

    cell = pl.first().list.eval(replaced(pl.element())) if values.dtype == pl.List else replaced(pl.first())
    return values.to_frame().select(cell).to_series().rename(values.name)


def _marked(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_all(_WORD, "${0}".join(_EDGES))


def _meanings(synonyms: Iterable[Synonym]) -> dict[str, str]:
    """What each value means in the end, in lower case."""
    meanings: dict[str, str] = {}
    for value, means in ((synonym.value.lower(), synonym.means.lower()) for synonym in synonyms):
        if value and value != means and meanings.setdefault(value, means) != means:
            raise BarmError(f"among the synonyms, {value!r} means both {meanings[value]!r} and {means!r}; keep one")
    for value in meanings:
        seen = {value}
        while (means := meanings[value]) in meanings:
            if means in seen:
                raise BarmError(f"among the synonyms, {means!r} ends up meaning itself; remove one of its rows")
            seen.add(means)
            meanings[value] = meanings[means]
    return meanings
