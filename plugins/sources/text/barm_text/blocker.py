"""Pairs a short name with the long ones that it may stand for, which share too few letters for `topk` to find."""

import polars as pl
from attrs import field, frozen, validators

import barm_textkit as textkit
from barm_core import BlockingMatrix, Table

from .names import known, names


@frozen
class ShortNames:
    """Pairs equal names, a name with those that have its first or last word, and an acronym with its expansions.

    Where more than `largest` names fit, only those are kept that share one of its `documents`, if as few do.
    """

    attributes: tuple[str, ...] = ()
    types: str = ""
    documents: str = ""
    largest: int = field(default=20, validator=validators.gt(0))

    def block(self, table: Table) -> BlockingMatrix:
        parsed = names(table, table.chosen(self.attributes), self.types)
        rows = pl.DataFrame({"code": parsed.codes, "abbreviated": parsed.abbreviated}).with_row_index("row")
        rows = rows.filter(pl.col("code") >= 0)
        rows = rows.with_columns(name=parsed.texts.gather(rows["code"]))
        letters, words = pl.col("name").str.replace_all(" ", ""), pl.col("name").str.split(" ")
        words = words.list.filter(~pl.element().is_in(known("connectives")))
        short, made = rows.filter("abbreviated"), [pl.lit(way) for way in textkit.initials(rows["name"])]
        searches = [
            (_keys(rows, letters), _keys(rows, letters)),
            (_keys(rows, words.list.first(), words.list.last()), _keys(rows, words)),
            (_keys(short, letters, letters.str.head(-1)), _keys(rows, *made)),
            (_keys(short, letters.str.head(1)), _keys(rows, letters.str.head(1))),
        ]
        pairs = [self._meet(askers, holders, "key") for askers, holders in searches]
        if self.documents:
            places = table.values.select(place=table.attribute(self.documents).name).with_row_index("row")
            places = places.explode("place") if places["place"].dtype == pl.List else places
            for search in searches:
                askers, holders = (keys.join(places, on="row") for keys in search)
                pairs.append(self._meet(askers, holders, "key", "place"))
        return BlockingMatrix.from_pairs(table, *pl.concat(pairs))

    def _meet(self, askers: pl.DataFrame, holders: pl.DataFrame, *on: str) -> pl.DataFrame:
        return askers.join(holders.filter(pl.len().over(on) <= self.largest), on=on).select("row", "row_right")


def _keys(rows: pl.DataFrame, *keys: pl.Expr) -> pl.DataFrame:
    return rows.select("row", key=pl.concat_list(keys)).explode("key").drop_nulls().unique()
