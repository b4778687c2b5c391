"""Ways to rewrite a column that several kinds share."""

from collections.abc import Callable, Mapping

import polars as pl

from barm_core import OR

Respell = Callable[[pl.Series], pl.Series]


def without(text: pl.Series, unwanted: pl.Series) -> pl.Series:
    return text.set(unwanted, None) if unwanted.any() else text


def only_where(text: pl.Series, wanted: pl.Series, change: Respell) -> pl.Series:
    """Spare the other values a slow change."""
    return text.clone().scatter(wanted.arg_true(), change(text.filter(wanted))) if wanted.any() else text


def replace_words(text: pl.Series, spellings: Mapping[str, str]) -> pl.Series:
    """Whole words only. Full stops, commas and colons become spaces."""
    # Doubling the spaces gives each word its own two, so that neighbours can both be replaced.
    spaced = (" " + text + " ").str.replace_many([" ", ".", ",", ":"], ["  ", "  ", "  ", "  "])
    replaced = spaced.str.replace_many({f" {word} ": f" {short} " for word, short in spellings.items()})
    return replaced.str.replace_many(["    ", "  "], [" ", " "], leftmost=True).str.strip_chars()


def each_alternative(text: pl.Series, respell: Respell) -> pl.Series:
    """Respell one by one the values that `OR` parts in a cell. Repeats and missing ones go."""
    several = text.str.contains(OR, literal=True)
    if not several.any():
        return respell(text)

    def respell_items(cells: pl.Series) -> pl.Series:
        items = cells.str.split(OR).to_frame("item").with_row_index().explode("item")
        items = items.with_columns(item=respell(items["item"].str.strip_chars(" ,;").replace("", None)))
        kept = items.group_by("index", maintain_order=True).agg(pl.col("item").drop_nulls().unique(maintain_order=True))
        return kept["item"].list.join(OR).replace("", None)

    return only_where(only_where(text, ~several, respell), several, respell_items)
